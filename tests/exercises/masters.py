"""An exercise that is written once, in a master of a few cells."""

from nnetcourse.exercises import Catalogue
from tests.handout.helpers import notebook

IMPORTS = "import numpy as np\nimport pandas as pd"


def master(folder, name, solution, cases, *above):
    """Its catalogue and its cells of code."""
    check = f'comprobar("ta", "{name}")\n### BEGIN CASES\n{cases}\n### END CASES'
    code = [IMPORTS, *above, solution, check]
    path = folder / "ta.ipynb"
    path.write_bytes(notebook("### 1. El título (2 puntos)", *([each] for each in code)))
    return Catalogue(folder, folder, (path,)), code


def written(folder, name, solution, cases, *above):
    return master(folder, name, solution, cases, *above)[0].exercise("ta", name)
