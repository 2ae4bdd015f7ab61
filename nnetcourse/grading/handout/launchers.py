"""What opens the course on a student's computer: a wheel, scripts that have uv run it, and the steps."""

import sys
from collections.abc import Mapping
from pathlib import Path

import tomlkit

from nnetcourse.grading.course.policy import Subject
from nnetcourse.grading.handout.wheel import wheel
from nnetcourse.subject import POLICY_FILE

_OPENERS = Path(__file__).with_name("openers")


def files(subject: Subject, declarations: Mapping[str, bytes]) -> dict[str, bytes]:
    """The files for the top of ``reparto/``. Those that start with ``#!`` are to be made executable.

    Students get the version of Python that built the course, since the newest may have no libraries yet.
    The course's name is the instructor's text, so it goes into no script. The public ``declarations`` are for
    a student's notebook that has no key.
    """
    public = {"carpeta": subject.folder, "prohibidos": subject.forbidden, "permitidos": subject.allowed}
    rules = tomlkit.dumps({"curso": public}).encode()
    name, contents = wheel(subject.libraries, {POLICY_FILE: rules, **declarations})
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    posix, windows, steps = (
        (_OPENERS / file).read_text(encoding="utf-8").replace("@WHEEL@", name).replace("@PYTHON@", python)
        for file in ("posix.sh", "windows.cmd", "LEEME.txt")
    )
    steps = f"{' '.join(subject.name.split())}\n\n{steps.replace('@FOLDER@', subject.folder)}"
    return {
        "LEEME.txt": steps.replace("\n", "\r\n").encode("utf-8-sig"),
        "Abrir-en-Windows.cmd": windows.replace("\n", "\r\n").encode(),
        "Abrir-en-macOS.command": posix.encode(),
        "Abrir-en-Linux.sh": posix.encode(),
        name: contents,
    }
