"""``nnetcourse build``: prove the course, regenerate ``release/``, and write what students get."""

import hashlib
import json
import shutil
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from nnetcourse import exercises
from nnetcourse.console import say
from nnetcourse.errors import CourseError
from nnetcourse.files import files_in, hash_files, write_atomically
from nnetcourse.grading.course import dates, gradebook, outline, released, stored, works
from nnetcourse.grading.course.config import write_config
from nnetcourse.grading.course.directory import Course, DraftCourse
from nnetcourse.grading.course.outline import Outline
from nnetcourse.grading.course.term import Term, lock
from nnetcourse.grading.handout import kit, masters, prose
from nnetcourse.grading.handout.contents import Contents
from nnetcourse.notebook.editions import essence
from nnetcourse.paths import HANDOUT
from nnetcourse.spanish import counted, listed


@dataclass(frozen=True)
class _Made:
    """Hashes of what an assignment was proved from and generated from, and of the result."""

    proved: str = ""
    generated: str = ""
    release: str = ""
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class _LastBuild(stored.Versioned):
    assignments: dict[str, _Made] = field(default_factory=dict)
    #: The files of the handout, of which no others are ever deleted.
    files: tuple[str, ...] = ()


@dataclass(frozen=True)
class Built:
    folder: Path
    outline: Outline
    proved: list[str]
    generated: list[str]
    written: list[str]
    warnings: list[str]

    def __str__(self) -> str:
        plan = self.outline
        lessons, tasks = (
            [n for n in names if n not in plan.later] for names in (plan.lessons, plan.assignments)
        )
        later = [f"{name} ({dates.spoken(date, plan.rules.zone)})" for name, date in plan.later.items()]
        parts = {
            "Esperan a su fecha; repite entonces esta orden": later,
            "No están en las listas de curso.toml, y no se reparten": plan.unlisted,
            "Están en las listas de curso.toml, pero las has borrado": plan.deleted,
        }
        lines = [
            *(f"Aviso: {warning}" for warning in self.warnings),
            *(f"{label}: {', '.join(names)}." for label, names in parts.items() if names),
            f"Se reparten {counted(len(lessons), 'lección', 'lecciones')} y {counted(len(tasks), 'tarea')}"
            + f": {', '.join(tasks)}" * bool(tasks)
            + f". Archivos que cambian: {len(self.written)}.",
            f"Da al alumnado {self.folder}.zip, que es la carpeta {HANDOUT}/.",
        ]
        return "\n".join(lines)


def build(course: Course) -> Built:
    """Nothing that students get changes unless the whole course passes."""
    with lock(course.private / ".build.lock", 0, "Ya hay otro «nnetcourse build» en marcha."):
        write_config(course.root, course.identity.course_id)
        plan, record = outline.read(course), course.private / "build.json"
        last = stored.cached(_LastBuild, record) or _LastBuild()
        before = {name: last.assignments.get(name, _Made()) for name in plan.assignments}
        now = {name: _state(course, plan, name, before[name]) for name in plan.assignments}
        stale = [name for name in now if now[name] != before[name] or not now[name].release]
        unproved = [name for name in now if now[name].proved != before[name].proved]
        draft = DraftCourse(course.root, works.scratch(course, "build"))
        try:
            if stale:
                _try(draft, plan, stale, unproved)
            contents = Contents(draft if stale else course, plan)
            broken, dropped = contents.links()
            _refuse([*contents.leaks(), *broken])
            files = contents.handout()
        finally:
            shutil.rmtree(draft.scratch, ignore_errors=True)
        if stale:
            _generate(course, stale)
        for name in stale:
            now[name] = replace(now[name], release=_release(course, name), warnings=_warnings(course, name))
        stored.save(record, _LastBuild(last.assignments, (*last.files, *files)))
        written, foreign = _write(course.root / HANDOUT, files, last.files)
        stored.save(record, _LastBuild(last.assignments | now, tuple(files)))
    warnings = [*(warning for made in now.values() for warning in made.warnings), *dropped]
    warnings += [f"En {HANDOUT}/ hay archivos tuyos, que no van en el zip: {listed(foreign)}."] * bool(
        foreign
    )
    warnings += [
        f"«{name}» ya tiene entregas: corrígelas con esta versión, con «nnetcourse grade {name}»."
        for name in unproved
        if course.students(name)
    ]
    return Built(course.root / HANDOUT, plan, unproved, stale, written, warnings)


def _state(course: Course, plan: Outline, name: str, before: _Made) -> _Made:
    def hashed(*parts: object, files: list[Path]) -> str:
        own = [(path.name, essence(path.read_bytes())) for path in files if path.is_file()]
        return hashlib.sha256(json.dumps([parts, own]).encode()).hexdigest()

    rules, folder = plan.rules, course.source(name).parent
    settings = [*sorted(course.root.glob("nbgrader_config.*")), *sorted(course.root.glob("source/*.*"))]
    settings += [course.root / "limites.toml", course.root / "autotests.yml"]
    proved = hashed(exercises.version(), rules.of(name).exam, files=[*files_in(folder), *settings])
    heading = prose.banner(course.root, rules.subject)
    generated = hashed(proved, heading, plan.lessons, plan.unlisted, plan.deleted, files=[])
    return _Made(proved, generated, _release(course, name), before.warnings)


def _release(course: Course, name: str) -> str:
    """Empty unless both the files and the gradebook have it."""
    with suppress(CourseError), gradebook.opened(course) as tables:
        released.read(course, tables, name)
        return hash_files(folder := course.release(name).parent, files_in(folder))
    return ""


def _try(draft: DraftCourse, plan: Outline, stale: list[str], unproved: list[str]) -> None:
    from nnetcourse.grading.handout import generation, proof

    gradebook.create(draft)
    problems = []
    for name in plan.assignments:
        try:
            if name not in stale:
                generation.copy_assignment(
                    Course(draft.root).release(name).parent, draft.release(name).parent
                )
                continue
            if name in unproved:
                say(f"Probando {name}…")
            generation.generate(draft, name)
            problems += [
                f"{name}: {fault}" for fault in (proof.faults(draft, name) if name in unproved else ())
            ]
        except CourseError as error:
            problems.append(str(error) if name in str(error) else f"{name}: {error}")
    _refuse(problems)


def _refuse(problems: list[str]) -> None:
    if problems:
        lines = "".join("\n\n- " + problem.replace("\n", "\n  ") for problem in problems)
        raise CourseError(f"El curso no se puede repartir todavía, así que nada ha cambiado.{lines}")


def _generate(course: Course, names: list[str]) -> None:
    from nnetcourse.grading.handout import generation

    with Term(course, "build").locked():
        # Those with hand-ins first, as only they can still be refused.
        for name in sorted(names, key=lambda name: not course.students(name)):
            generation.generate(course, name)


def _warnings(course: Course, name: str) -> tuple[str, ...]:
    found = []
    for path in sorted(course.source(name).parent.glob("*.ipynb")):
        notebook = masters.read(path)
        if masters.unsolved(notebook):
            found.append(
                "Le faltan soluciones, que no se han podido probar: mira «nnetcourse init --solutions»."
            )
        found += masters.finish(notebook, course, name)
    return tuple(f"{name}: {warning}" for warning in found)


def _write(folder: Path, files: dict[str, bytes], earlier: tuple[str, ...]) -> tuple[list[str], list[str]]:
    """Returns the files that changed, and those that somebody else has put there."""
    written = [name for name in earlier if name not in files and (folder / name).is_file()]
    for name in written:
        (folder / name).unlink()
        with suppress(OSError):
            (folder / name).parent.rmdir()
    for name, content in files.items():
        if not (path := folder / name).is_file() or path.read_bytes() != content:
            write_atomically(path, content)
            path.chmod(0o755 if content.startswith(b"#!") else 0o644)
            written.append(name)
    for checkpoints in list(folder.rglob(".ipynb_checkpoints")):  # of a notebook that was tried there
        shutil.rmtree(checkpoints)
    archive = folder.with_suffix(".zip")
    if (
        written
        or not archive.exists()
        or archive.stat().st_mtime < max((folder / n).stat().st_mtime for n in files)
    ):
        write_atomically(archive, kit.zipped({f"{HANDOUT}/{name}": files[name] for name in files}))
    there = (path.relative_to(folder).as_posix() for path in files_in(folder))
    return written, [name for name in there if name not in files]
