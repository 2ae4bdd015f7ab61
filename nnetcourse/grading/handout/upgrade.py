"""Our lessons and masters in an instructor's course: put there once, and then kept up to date."""

import json
import shutil
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from nnetcourse.files import files_in, hash_files
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.handout import generation, masters, prose, statements
from nnetcourse.notebook.editions import Copy, essence
from nnetcourse.paths import COURSE
from nnetcourse.spanish import listed

RECORD, OLD_RECORDS = "editions.json", "sources"


@dataclass
class Upgrade:
    course: Course
    #: Names that were deleted or held back, and are wanted.
    restore: Collection[str] = ()
    is_new_year: bool = False
    #: By lesson or assignment: ``created``, ``updated``, ``kept`` or ``deleted``.
    outcomes: dict[str, str] = field(default_factory=dict)
    #: What is new and has not been put in place, and why.
    skipped: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._copy = Copy(self.course.root, self.course.private / RECORD)
        for receipt in sorted((self.course.private / OLD_RECORDS).glob("*.json")):
            self._adopt(receipt.stem, json.loads(receipt.read_bytes())["hash"])

    def _adopt(self, name: str, digest: str) -> None:
        """Versions up to 0.2.0 kept one hash of each assignment's bytes."""
        folder = self.course.source(name).parent
        if not self._copy.given(master := f"source/{name}/{name}.ipynb"):
            self._copy.given(master).append(digest)
            if folder.is_dir() and hash_files(folder, files := files_in(folder)) == digest:
                for path in files:
                    self._copy.note(path.relative_to(self.course.root).as_posix(), path.read_bytes())

    def lessons(self) -> None:
        for path in files_in(COURSE / "lecciones"):
            self._offer(path.stem, {f"lecciones/{path.name}": path.read_bytes()})

    def assignment(self, origin: Path, has_solutions: bool) -> None:
        name, master = origin.name, self.course.source(origin.name)
        with TemporaryDirectory(dir=self.course.private) as scratch:
            draft = Path(scratch, "source", name)
            generation.copy_assignment(origin, draft)
            if not has_solutions:
                generation.restore_markers(draft / master.name)
            files = {path.relative_to(scratch).as_posix(): path.read_bytes() for path in files_in(draft)}
            news, hold = any(self._copy.is_news(*file) for file in files.items()), ""
            if not has_solutions and master.exists() and not masters.unsolved(prose.read(master)):
                self.outcomes[name] = "kept"
                if self._copy.notes.get("public", {}).get(name) != self._public(name):
                    self.skipped.append(f"«{name}» tiene soluciones: para ponerla al día, añade --solutions.")
                return
            if (
                news
                or not master.exists()
                or essence(master.read_bytes()) != essence((draft / master.name).read_bytes())
            ):
                # A trial run, so that a master that nbgrader refuses replaces nothing.
                generation.student_versions(draft.parent, Path(scratch, "new"))
                hold = self._in_use(name, draft, Path(scratch)) if master.exists() else ""
        self._offer(name, files, hold)
        self._copy.notes.setdefault("public", {})[name] = self._public(name)
        if self.outcomes[name] in ("created", "updated"):
            shutil.rmtree(self.course.release(name).parent, ignore_errors=True)

    def _public(self, name: str) -> str | None:
        """The package's student version, by which news is known without the solutions."""
        path = COURSE / "tareas" / name / f"{name}.ipynb"
        return essence(path.read_bytes()) if path.exists() else None

    def _in_use(self, name: str, draft: Path, scratch: Path) -> str:
        """Why students' notebooks might not fit the new master."""
        if self._copy.is_edited(f"source/{name}/{name}.ipynb"):
            return ""
        if self.course.students(name):
            generation.student_versions(self.course.root / "source", scratch / "old", [name])
            old, new = (scratch / which / name for which in ("old", "new"))
            return "ya tiene entregas" * (hash_files(old, files_in(old)) != hash_files(new, files_in(new)))
        before, after = (
            {
                prose.flags(cell).get("grade_id"): points
                for cell in cells
                if (points := statements.worth(cell))
            }
            for cells in (
                masters.read(path)["cells"] for path in (self.course.source(name), draft / f"{name}.ipynb")
            )
        )
        if before == after or self.is_new_year or name in self.restore:
            return ""
        return f"cambian sus ejercicios o sus puntos, y quizá ya la repartiste; si no, añade --restore {name}"

    def _offer(self, name: str, files: dict[str, bytes], hold: str = "") -> None:
        """The files of one lesson or assignment go together: if one has been edited, none is replaced."""
        copy, root = self._copy, self.course.root
        main = next((file for file in files if file.endswith(f"/{name}.ipynb")), next(iter(files)))
        if copy.given(main) and not (root / main).exists() and name not in self.restore:
            self.outcomes[name] = "deleted"
            return
        existed, done = (root / main).exists(), copy.done
        if existed and any(map(copy.is_edited, files)):
            hold = "la has editado"
        counts = len(done.added + done.replaced), len(done.beside)
        for file, content in files.items():
            copy.offer(file, content, hold=bool(hold), apart=True)
        changed = len(done.added + done.replaced) > counts[0]
        self.outcomes[name] = "kept" if not changed else "updated" if existed else "created"
        for path in done.beside[counts[1] :]:
            cells = f" Cambian las celdas {listed(done.cells[path], 12)}." * bool(done.cells[path])
            self.skipped.append(f"«{name}» no se actualiza, porque {hold}.{cells} La versión nueva: {path}")

    def save(self) -> None:
        self._copy.save()
        shutil.rmtree(self.course.private / OLD_RECORDS, ignore_errors=True)
