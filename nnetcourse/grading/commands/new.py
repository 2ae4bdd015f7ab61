"""``nnetcourse new``: a small assignment that works, to edit."""

import re
from pathlib import Path

from nnetcourse.errors import CourseError
from nnetcourse.exercises.registry import OWN_FILE
from nnetcourse.files import DEVICE, files_in, write_together
from nnetcourse.grading import handout
from nnetcourse.grading.course import outline, policy, policy_edits
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.term import bring_up_to_date
from nnetcourse.notebook.editions import Copy

_STARTER = Path(handout.__file__).with_name("starter")


def require_good_name(assignment: str) -> None:
    if not re.fullmatch(r"[A-Za-z0-9]\w{0,59}", assignment, re.ASCII) or DEVICE.match(assignment):
        raise CourseError(
            f"«{assignment}» no vale como nombre. Usa hasta 60 letras sin tilde, cifras y guiones bajos, "
            "como en tarea5_repaso."
        )


def new(course: Course, assignment: str) -> str:
    require_good_name(assignment)
    bring_up_to_date(course)
    master = course.source(assignment)
    files = {
        target: (_STARTER / name).read_text("utf-8").replace("TAREA", assignment).encode()
        for target, name in ((master.with_name(OWN_FILE), "ejercicios.py.txt"), (master, "TAREA.ipynb"))
    }
    if assignment.lower() in map(str.lower, policy.outside_tokens(course)):
        raise CourseError(f"«{assignment}» ya es una tarea externa en curso.toml. Elige otro nombre.")
    if changes := outline.including(policy.load(course, adding=assignment), "tareas", [assignment]):
        files[policy.path(course)] = policy_edits.edited(course, changes).encode()
    _refuse_if_taken(course, assignment, files)
    write_together(files)
    if changes:
        policy.path(course).chmod(0o600)
    return (
        f"El enunciado, tu solución y la rúbrica están en {master}\n"
        f"La referencia, los casos y las pistas, en {master.with_name(OWN_FILE)}\n"
        "Tus ejercicios no necesitan ese archivo si escribes sus casos en el cuaderno, como dice "
        "docs/ejercicios.md.\nDespués, ejecuta «nnetcourse build»."
    )


def _refuse_if_taken(course: Course, assignment: str, files: dict[Path, bytes]) -> None:
    """A folder with only some of these very ``files`` is what an interrupted ``new`` leaves."""
    folder = course.source(assignment).parent
    taken = {
        name.lower() for name in (*(path.name for path in course.root.glob("source/*")), *course.lessons())
    }
    if folder.is_dir():
        written = [path for path in files if path.is_file() and path.read_bytes() == files[path]]
        if set(files_in(folder)) <= set(written) and len(written) < len(files):
            return
    if assignment.lower() in taken:
        raise CourseError(f"El curso ya tiene «{assignment}», y no se sobrescribe. Elige otro nombre.")
    if Copy(course.root, course.editions_file).given(f"source/{assignment}/{assignment}.ipynb"):
        raise CourseError(
            f"«{assignment}» es una tarea de nnetcourse que borraste. Elige otro nombre, o recupérala con "
            f"«nnetcourse init . --restore {assignment}»."
        )
