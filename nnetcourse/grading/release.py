"""For maintainers: ``python -m nnetcourse.grading.release [TAREA ...]``, in a checkout.

It regenerates ``course/tareas/`` from ``solutions/``, and the lessons' index and links.
"""

import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from nnetcourse.errors import CourseError
from nnetcourse.files import write_together
from nnetcourse.grading.commands.init import init
from nnetcourse.grading.course import outline
from nnetcourse.grading.handout import lessons, prose
from nnetcourse.notebook import cells
from nnetcourse.paths import COURSE


def packaged_notebooks(only: Sequence[str] = ()) -> dict[Path, bytes]:
    """What a new course hands out, without the cells that head each notebook. With ``only``, no lessons."""
    with TemporaryDirectory() as scratch:
        course = init(Path(scratch), COURSE.parent / "solutions", only=only).course
        notebooks = {
            f"tareas/{name}/{name}": prose.read(course.release(name)) for name in course.assignments()
        }
        if not only:
            rewritten = lessons.rewritten(course, outline.read(course))
            notebooks |= {f"lecciones/{name}": lesson for name, lesson in rewritten.items()}
    return {COURSE / f"{name}.ipynb": cells.dump(prose.headless(one)) for name, one in notebooks.items()}


if __name__ == "__main__":
    try:
        write_together(packaged_notebooks(sys.argv[1:]))
    except CourseError as error:
        sys.exit(str(error))
