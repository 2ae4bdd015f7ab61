# From the root of a checkout: micromamba create -f environment.yml && micromamba activate nnetcourse
# pyproject.toml lists every dependency. pip adds the course, and whatever conda-forge does not supply here.
name: nnetcourse
channels:
  - conda-forge
dependencies:
  - python>=3.11
  - configurable-http-proxy>=5
  - formulaic>=1.2,<2
  - ipywidgets>=8.1,<9
  - jupyter_client>=8.6,<9
  - jupyterlab>=4.4,<5
  - matplotlib-base>=3.10
  - nbclient>=0.10
  - nbgrader>=0.9.5,<0.10
  - nbval>=0.11
  - numpy>=2.2
  - pandas>=2.2.2
  - pytest>=8
  - scikit-learn>=1.6
  - scipy>=1.13
  - pip
  - pip:
      - .[dev]
