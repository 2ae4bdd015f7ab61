"""Where each part of a class is. Everything but the accounts' entries lives under one root."""

import sys
from dataclasses import dataclass
from pathlib import Path

from deploy.settings import Settings

#: The kernels' sockets are under the root, and a socket's whole path must fit in 107 bytes.
LONGEST_ROOT = 40


@dataclass(frozen=True)
class Layout:
    root: Path

    @property
    def hub(self) -> Path:
        """Root's alone: the Hub's configuration, database, secrets and logs."""
        return self.root / "hub"

    @property
    def settings(self) -> Path:
        return self.hub / "settings.json"

    @property
    def passwords(self) -> Path:
        return self.hub / "passwords.csv"

    @property
    def local_config(self) -> Path:
        return self.hub / "local_config.py"

    @property
    def logs(self) -> Path:
        return self.hub / "logs"

    @property
    def bin(self) -> Path:
        return self.root / "bin"

    @property
    def jupyter(self) -> Path:
        """Jupyter's and nbgrader's configuration, a folder for each role."""
        return self.root / "jupyter"

    @property
    def exchange(self) -> Path:
        return self.root / "exchange"

    @property
    def notices(self) -> Path:
        """A file for each user, with their own deadlines."""
        return self.root / "notices"

    @property
    def homes(self) -> Path:
        return self.root / "home"

    @property
    def run(self) -> Path:
        """A private folder for each user id, with the kernels' sockets."""
        return self.root / "run"

    @property
    def grader_home(self) -> Path:
        return self.root / "grader"

    @property
    def course(self) -> Path:
        return self.grader_home / "curso"

    def home(self, login: str) -> Path:
        return self.homes / login

    def former_logins(self, settings: Settings) -> list[str]:
        """Those who have a home here and are no longer in the list."""
        return sorted({home.name for home in self.homes.iterdir()} - set(settings.logins))

    def user_ids(self) -> list[int]:
        """Those of the grader, and of all who are or were in the list."""
        return [int(folder.name) for folder in self.run.iterdir() if folder.name.isdigit()]

    def unit(self, settings: Settings) -> Path:
        return self.root / f"nnetcourse-{settings.course}.service"

    def environment(self, settings: Settings, login: str, uid: int) -> dict[str, str]:
        """The variables of everything that runs as ``login``."""
        if login == settings.grader:
            # The course is on the path, so that its isolated autograder applies from any working directory.
            home, config = self.grader_home, [self.course, self.jupyter / "grader"]
        else:
            home, config = self.home(login), [self.jupyter / "learner"]
            if login in settings.instructors:
                config.insert(0, self.jupyter / "instructor")
        return {
            "USER": login,
            "HOME": str(home),
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            "PATH": f"{Path(sys.executable).parent}:/usr/local/bin:/usr/bin:/bin",
            "JUPYTER_CONFIG_PATH": ":".join(map(str, [*config, self.jupyter / "common"])),
            "JUPYTER_RUNTIME_DIR": str(self.run / str(uid)),
            "NNETCOURSE_COURSE_ID": settings.course,
            "NNETCOURSE_EXCHANGE": str(self.exchange),
            "NNETCOURSE_NOTICES": str(self.notices),
            "OMP_NUM_THREADS": "1",
            "OPENBLAS_NUM_THREADS": "1",
            "MKL_NUM_THREADS": "1",
        }
