"""A course directory: nbgrader's own layout, plus ``.nnetcourse/``. docs/grading-internals.md lists it."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from nnetcourse.errors import CourseError
from nnetcourse.grading.course import stored

if TYPE_CHECKING:
    from nnetcourse.exercises.registry import Catalogue


@dataclass(frozen=True)
class Identity(stored.Versioned):
    #: nbgrader's name for the course, in the gradebook and the exchange.
    course_id: str
    #: What the graded cases are drawn from.
    secret: str


@dataclass(frozen=True)
class Course:
    """Where each thing of a course is. ``Course.open`` checks the directory; the constructor does not."""

    root: Path

    @classmethod
    def open(cls, directory: str | Path) -> Self:
        """The course that ``nnetcourse init`` made in ``directory``."""
        course = cls(Path(directory).expanduser().resolve())
        if not course.identity_file.is_file():
            if (course.root / "submitted").is_dir() and (course.root / "curso.toml").is_file():
                raise CourseError(
                    f"A «{course.root}» le falta «.nnetcourse/course.json». Esa carpeta está oculta, y "
                    "guarda las notas: cópiala del curso original o de una copia de seguridad."
                )
            for above in map(cls, course.root.parents):
                if os.access(above.identity_file, os.R_OK):
                    raise CourseError(f"El curso está en «{above.root}»: ejecuta la orden allí.")
            raise CourseError(
                f"«{course.root}» no es el directorio de un curso. "
                "Indica el tuyo con --course, o crea uno con «nnetcourse init DIRECTORIO»."
            )
        return course

    @property
    def private(self) -> Path:
        """Our own files, which only the course's owner can read."""
        return self.root / ".nnetcourse"

    @property
    def identity_file(self) -> Path:
        return self.private / "course.json"

    @property
    def journal_file(self) -> Path:
        return self.private / "journal.jsonl"

    @property
    def gradebook_file(self) -> Path:
        return self.root / "gradebook.db"

    @property
    def release_folder(self) -> Path:
        return self.root / "release"

    @property
    def lessons_folder(self) -> Path:
        return self.root / "lecciones"

    @property
    def editions_file(self) -> Path:
        """What ``init`` has copied into the course."""
        return self.private / "editions.json"

    def catalogue(self, assignment: str = "", lesson: str = "") -> "Catalogue":
        """What is declared for an assignment, or else for the lessons or one of them."""
        from nnetcourse.exercises.registry import Catalogue
        from nnetcourse.grading.course import material

        if assignment:
            return Catalogue(self.source(assignment).parent, self.root, material.candidates(self, assignment))
        notebooks = (self.lessons_folder / f"{lesson}.ipynb",) if lesson else ()
        return Catalogue(self.lessons_folder, self.root, notebooks)

    @cached_property
    def identity(self) -> Identity:
        return stored.load(Identity, self.identity_file)

    def assignments(self) -> list[str]:
        """The folders of ``source/`` that have a notebook: the numbered ones first."""
        names = {path.parent.name for path in self.root.glob("source/[!.]*/[!.]*.ipynb")}
        return sorted(names, key=lambda name: (not name.startswith("tarea"), name))

    def lessons(self) -> list[str]:
        return sorted(path.stem for path in self.lessons_folder.glob("[!.]*.ipynb"))

    def require(self, assignment: str) -> None:
        """Refuse an assignment that the course does not have."""
        if assignment not in (known := self.assignments()):
            raise CourseError(f"El curso no tiene la tarea «{assignment}». Tiene: {', '.join(known)}.")

    def students(self, assignment: str) -> list[str]:
        """Those who have a folder for this assignment in ``submitted/``."""
        folders = self.root.glob("submitted/[!.]*")
        return sorted(path.name for path in folders if (path / assignment).is_dir())

    def source(self, assignment: str) -> Path:
        """The master notebook, if it has the assignment's name; the same goes for the next two."""
        return self.root / "source" / assignment / f"{assignment}.ipynb"

    def release(self, assignment: str) -> Path:
        """The notebook that students get."""
        return self.release_folder / assignment / f"{assignment}.ipynb"

    def autograded(self, student: str, assignment: str) -> Path:
        """The graded notebook, which Formgrader shows."""
        return self.root / "autograded" / student / assignment / f"{assignment}.ipynb"

    def submitted(self, student: str, assignment: str) -> Path:
        """The folder with a copy of the hand-in that counts."""
        return self.root / "submitted" / student / assignment

    def feedback(self, student: str, assignment: str) -> Path:
        """The student's feedback page, where nbgrader looks for it."""
        return self.root / "feedback" / student / assignment / f"{assignment}.html"

    def record(self, student: str, assignment: str) -> Path:
        """What the autograder found; see ``records``."""
        return self.private / "cache" / assignment / "records" / f"{student}.json"

    def edition_file(self, assignment: str) -> Path:
        """Holds the digest of the declarations and tests that were last generated, or graded with."""
        return self.private / "cache" / assignment / "edition"

    def draw_file(self, assignment: str) -> Path:
        """Holds a number, if ``build`` has had to draw the assignment's cases again."""
        return self.private / "draws" / assignment

    def first_name_file(self, assignment: str) -> Path:
        """Holds the name that it had at first, if it has been renamed."""
        return Course(self.root).private / "first_names" / assignment

    def first_name(self, assignment: str) -> str:
        path = self.first_name_file(assignment)
        return path.read_text("utf-8") if path.exists() else assignment

    def seed(self, assignment: str) -> str:
        """What its graded cases are drawn from."""
        again = f"/{path.read_text('ascii')}" if (path := self.draw_file(assignment)).exists() else ""
        return f"{self.identity.secret}/{self.first_name(assignment)}{again}"

    def worksheet(self, assignment: str) -> Path:
        """The last Moodle worksheet given for the assignment."""
        return self.private / "worksheets" / f"{assignment}.csv"


@dataclass(frozen=True)
class DraftCourse(Course):
    """A course's own sources and rules, with all that is made from them kept in ``scratch``."""

    scratch: Path

    @property
    def private(self) -> Path:
        return self.scratch

    @property
    def identity_file(self) -> Path:
        return Course(self.root).identity_file

    @property
    def gradebook_file(self) -> Path:
        return self.scratch / "gradebook.db"

    @property
    def release_folder(self) -> Path:
        return self.scratch / "release"
