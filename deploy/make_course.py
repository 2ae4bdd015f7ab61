"""Run by the set-up as the grader, never as root: makes or updates the course, and its class list.

It is passed to Python as text, because the grader cannot read the checkout. Its request comes on stdin.
"""

import json
import shlex
import sys
from importlib import metadata
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement

from nnetcourse import subject
from nnetcourse.errors import CourseError
from nnetcourse.files import files_in, hash_files
from nnetcourse.grading.commands.build import build
from nnetcourse.grading.commands.init import init
from nnetcourse.grading.commands.roster import from_hub
from nnetcourse.grading.intake.class_lists import ClassList
from nnetcourse.paths import HANDOUT


def main() -> None:
    request = json.load(sys.stdin)
    root, solutions = Path(request["directory"]), request["solutions"] and Path(request["solutions"])
    before = _material(root)
    try:
        done = init(root, solutions, course_id=request["course"])
    except CourseError as error:
        sys.exit(str(error))
    parts = (("nuevas", done.created), ("actualizadas", done.updated), ("sin cambios", done.kept))
    lines = [*(f"Tareas {label}: {', '.join(names)}." for label, names in parts if names), *done.notes]
    if missing := [line for line in subject.settings(root).get("bibliotecas", []) if not is_installed(line)]:
        command = shlex.join([sys.executable, "-m", "pip", "install", *missing])
        lines.append(f"Aviso: faltan bibliotecas que pide curso.toml. Revísalas, e instálalas con: {command}")
    # Adding a person to the list must not hand out what an instructor is still writing.
    if _material(root) != before or not (root / f"{HANDOUT}.zip").exists():
        try:
            lines += [f"Aviso: {warning}" for warning in build(done.course).warnings]
        except CourseError as error:
            lines.append(
                "Aviso: el alumnado no recibirá lecciones nuevas hasta que el profesorado arregle esto y "
                f"ejecute «nnetcourse build». {error}"
            )
    try:
        lines.append(str(from_hub(done.course, ClassList(**request["class_list"]))))
    except CourseError as error:
        lines.append(
            f"{error}\nLas cuentas están listas, pero el acta no seguirá la lista hasta que la corrijas."
        )
        sys.exit("\n".join(lines))
    print("\n".join(lines))


def is_installed(library: str) -> bool:
    """Whether this Python has a package such as ``seaborn>=0.13``, in a version that fits."""
    try:
        wanted = Requirement(library)
        return wanted.specifier.contains(metadata.version(wanted.name), prereleases=True)
    except (InvalidRequirement, metadata.PackageNotFoundError):
        return False


def _material(root: Path) -> str:
    folders = filter(Path.is_dir, (root / "lecciones", root / "source"))
    return hash_files(root, [path for folder in folders for path in files_in(folder)])


if __name__ == "__main__":
    main()
