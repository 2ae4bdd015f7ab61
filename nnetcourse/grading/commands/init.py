"""``nnetcourse init``: make a course directory, or bring one up to date without losing anything."""

import re
import secrets
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from nnetcourse import subject
from nnetcourse.errors import CourseError
from nnetcourse.files import write_atomically
from nnetcourse.grading import handout
from nnetcourse.grading.course import gradebook, outline, packaged, policy, policy_edits, released, stored
from nnetcourse.grading.course.config import write_config
from nnetcourse.grading.course.directory import Course, Identity
from nnetcourse.grading.course.migration import to_decisions, to_own_declarations
from nnetcourse.grading.course.term import Term, bring_up_to_date
from nnetcourse.grading.handout import generation, workbench, years
from nnetcourse.grading.handout.upgrade import Upgrade
from nnetcourse.paths import COURSE
from nnetcourse.spanish import slug

_BLANK_RULES = Path(handout.__file__).with_name("starter") / subject.POLICY_FILE


@dataclass(frozen=True)
class Initialized:
    """The course, what became of each assignment, and the rest of what there is to say."""

    course: Course
    created: tuple[str, ...]
    updated: tuple[str, ...]
    kept: tuple[str, ...]
    notes: tuple[str, ...]

    def __str__(self) -> str:
        parts = {"Tareas creadas": self.created, "Actualizadas": self.updated, "Sin cambios": self.kept}
        lines = [f"{label}: {', '.join(names)}" for label, names in parts.items() if names]
        then = "Hazlo tuyo en curso.toml, y ejecuta en esa carpeta «nnetcourse build»."
        if not self.course.assignments():
            then = f"Crea su primera tarea con «nnetcourse new». {then}"
        return "\n".join(
            [f"Curso «{self.course.identity.course_id}» en {self.course.root}", *lines, *self.notes, then]
        )


@dataclass(frozen=True)
class _Offer:
    """What the course is to get."""

    #: The folder of the assignments, and whether it has their solutions.
    origin: Path
    has_solutions: bool
    assignments: Sequence[str]
    restore: Sequence[str]


def init(
    directory: Path,
    solutions: Path | None = None,
    *,
    course_id: str | None = None,
    only: Sequence[str] | None = None,
    previous: Path | None = None,
    restore: Sequence[str] = (),
    empty: bool = False,
) -> Initialized:
    """Make ``directory`` an nbgrader course with the package's material, and every assignment generated.

    The masters come from ``solutions`` or, without it, from the student versions that the package ships.
    What is already there is replaced only if that loses nothing. A course that starts ``empty`` gets none.
    """
    real, offer = Course(Path(directory).expanduser().resolve()), _offer(solutions, only, restore)
    old, is_new = Course.open(previous) if previous else None, not real.identity_file.exists()
    if empty and (solutions or old or restore):
        raise CourseError("--empty crea un curso sin material, y no va con --solutions, --from ni --restore.")
    _check_place(real, course_id, needs_empty=bool(old))
    if not is_new:
        _repair(real)
    original = old or real
    others = []
    if old or not is_new:
        logo = original.root / policy.load(original, to_decisions.rules_alone(original)).subject.logo
        others += [logo] if logo.is_file() else []
    if not is_new:
        others += [real.identity_file, real.gradebook_file]
    with workbench.bench(original, *others) as course:
        if is_new:
            _start(course, real.root.name, course_id, old, empty)
        write_config(course.root, course.identity.course_id)
        upgrade = Upgrade(course, real, restore, bool(old))
        if empty and not is_new and not upgrade.copy.notes.get("empty"):
            raise CourseError(
                f"«{real.root}» ya es un curso con material. Para uno vacío, elige otra carpeta."
            )
        if empty:
            upgrade.copy.notes["empty"] = True
        _fill(upgrade, offer)
        _list(course, offer)
        stale = _to_generate(upgrade)
        for name in stale:
            generation.generate(course, name)
        (workbench.create if is_new else workbench.update)(real, course)
    if not is_new:
        with Term(real, "init").locked() as term:
            for name in stale:
                generation.regenerate(term, name)
    return _report(real, upgrade, old)


def _offer(solutions: Path | None, only: Sequence[str] | None, restore: Sequence[str]) -> _Offer:
    origin = Path(solutions).expanduser() if solutions else COURSE / "tareas"
    if not (names := generation.assignments_in(origin)):
        raise CourseError(f"En «{origin}» no hay tareas: cada una debe estar en <tarea>/<tarea>.ipynb.")
    if unknown := {*(only or ()), *restore} - {*names, *packaged.lessons(), *packaged.questions()}:
        raise CourseError(f"En «{origin}» no está: {', '.join(sorted(unknown))}.")
    return _Offer(origin, bool(solutions), only or names, restore)


def _check_place(course: Course, course_id: str | None, *, needs_empty: bool) -> None:
    root = course.root
    if root.is_file():
        raise CourseError(f"«{root}» es un archivo, no un directorio.")
    if re.search(r"[*?\[]|%[0-9A-Fa-f]{2}", str(root)):
        raise CourseError(
            f"nbgrader no admite los signos *, ? y [, ni códigos como %20, en la ruta de un curso: «{root}»."
        )
    if workbench.is_unfinished(course):
        return
    if needs_empty and any(path != course.private or any(path.glob("[!.]*")) for path in root.glob("*")):
        raise CourseError(f"«{root}» ya tiene algo, y un año nuevo empieza en una carpeta vacía. Elige otra.")
    if not course.identity_file.exists():
        for name in ("nbgrader_config.py", "gradebook.db"):
            if (root / name).exists():
                raise CourseError(
                    f"En «{root}» ya hay otro curso de nbgrader ({name}). Elige otro directorio."
                )
    elif course_id not in (None, course.identity.course_id):
        raise CourseError(
            f"El curso de «{root}» ya se llama «{course.identity.course_id}», no «{course_id}»."
        )


def _repair(course: Course) -> None:
    """A lost gradebook is only a view of the journal."""
    if not course.gradebook_file.exists():
        gradebook.create(course)
    bring_up_to_date(course)


def _start(course: Course, name: str, course_id: str | None, old: Course | None, empty: bool) -> None:
    stored.save(
        course.identity_file, Identity(course_id or re.sub(r"[^\w.-]", "_", name), secrets.token_hex(32))
    )
    write_atomically(course.journal_file, "")
    gradebook.create(course)
    with gradebook.opened(course):  # which adds our tables
        pass
    first = course.root / subject.FIRST_POLICY
    if old:
        policy_edits.write(course, to_decisions.rules_alone(course))
        if not first.exists():
            to_own_declarations.migrate(course, old)
        years.renew(course)
    elif empty:
        write_atomically(first, _BLANK_RULES.read_bytes())
        names = {"nombre": " ".join(name.split()), "carpeta": slug(name).strip("-")}
        write_atomically(first, policy_edits.edited(course, {("curso", key): names[key] for key in names}))
    else:
        write_atomically(first, packaged.rules())


def _fill(upgrade: Upgrade, offer: _Offer) -> None:
    """A course that started empty gets only what it asks for by name, and the questions that go with it."""
    lessons, assignments = packaged.lessons(), offer.assignments
    if upgrade.copy.notes.get("empty"):
        wanted = {*offer.restore, *(Path(file).stem for file in upgrade.copy.notes["files"])}
        lessons, assignments = ([n for n in names if n in wanted] for names in (lessons, assignments))
    for name in assignments:
        upgrade.assignment(offer.origin / name, offer.has_solutions)
    for name in lessons:
        upgrade.lesson(name)
    if lessons or assignments:
        upgrade.questions()
    upgrade.copy.save()


def _list(course: Course, offer: _Offer) -> None:
    """Write the lists of a course that has never had them, and add to them what has been restored."""
    there = {"lecciones": course.lessons(), "tareas": course.assignments()}
    if not policy.path(course).exists() or not subject.own(course.root):
        policy_edits.edit(course, {("curso", kind): names for kind, names in there.items()})
    for kind, names in there.items():
        if changes := outline.including(policy.load(course), kind, [n for n in offer.restore if n in names]):
            policy_edits.edit(course, changes)


def _to_generate(upgrade: Upgrade) -> list[str]:
    """Those that have changed; and those with no release, if they are the package's or have hand-ins."""
    real, outcomes = upgrade.real, upgrade.outcomes
    return [
        name
        for name in upgrade.course.assignments()
        if outcomes.get(name) in ("created", "updated")
        or ((name in outcomes or real.students(name)) and not _is_generated(real, name))
    ]


def _is_generated(course: Course, name: str) -> bool:
    with suppress(CourseError), gradebook.opened(course) as tables:
        return bool(released.read(course, tables, name))
    return False


def _report(course: Course, upgrade: Upgrade, old: Course | None) -> Initialized:
    def having(outcome: str, among: Sequence[str]) -> tuple[str, ...]:
        return tuple(sorted(name for name in among if upgrade.outcomes.get(name) == outcome))

    parts = {
        "Lecciones actualizadas": having("updated", course.lessons()),
        "Preguntas actualizadas": having("updated", list(packaged.questions())),
        "Nuevas; se repartirán si las añades a curso.toml": having("created", outline.read(course).unlisted),
        "Las borraste, y solo vuelven con --restore": having("deleted", list(upgrade.outcomes)),
    }
    notes = [*(f"{label}: {', '.join(own)}" for label, own in parts.items() if own), *upgrade.skipped]
    created, updated, kept = (having(each, course.assignments()) for each in ("created", "updated", "kept"))
    if old:
        created, kept = tuple(sorted(set(course.assignments()) - set(updated))), ()
        notes += years.notes(old)
    return Initialized(course, created, updated, kept, tuple(notes))
