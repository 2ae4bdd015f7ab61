"""``nnetcourse roster``."""

from collections.abc import Sequence
from pathlib import Path

from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.roster import Roster
from nnetcourse.grading.course.term import Term
from nnetcourse.grading.intake import class_lists
from nnetcourse.grading.results.changes import Settled, opened, settle
from nnetcourse.grading.results.members import Classmate, members
from nnetcourse.spanish import counted, listed


def roster(
    course: Course,
    source: Path | None = None,
    partial: bool = False,
    *,
    columns: Sequence[str] = (),
    moodle: bool = False,
    staff: Sequence[str] = (),
    join: Sequence[str] | None = None,
    part: Sequence[str] | None = None,
) -> Settled[str]:
    """Import the class list, all or nothing; or show it."""
    if not source:
        with opened(course, "roster") as term:
            rows = [_row(term.roster, member) for member in members(term.roster)]
            widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
            lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
            return settle(term, "\n".join([*lines, _count(term.roster)]), decided=False)
    # curso.toml may name people whom this list brings, so it is read afterwards.
    with Term(course, "roster").locked() as term:
        found = class_lists.read(source, term.roster, partial)
        term.add(found.events)
        term.read_policy()
        lines = [_count(term.roster)]
        for what, names in found.news.items():
            lines.append(
                f"{what} ({len(names)}): {listed(names, 8 if what == 'Altas' else len(names), '; ')}."
            )
        everyone = members(term.roster)
        if others := [
            str(one.student) for one in everyone if one.student.person not in term.roster.registered
        ]:
            found.warnings.append(f"El curso los conoce, pero no están en la lista: {listed(others)}.")
        lines += ["La lista no cambia."] * (not found.events) + [f"Aviso: {text}" for text in found.warnings]
        return settle(term, "\n".join(lines), decided=False)


def _row(people: Roster, member: Classmate) -> list[str]:
    student = member.student
    state = "baja" if student.withdrawn else "" if people.in_class(student.id) else "no está en la lista"
    return [student.group, member.name, member.document, student.email or student.id, state]


def _count(people: Roster) -> str:
    if not people.registered:
        return "El curso no tiene lista de clase. Impórtala con «nnetcourse roster ARCHIVO»."
    gone = sum(entry.withdrawn for entry in people.registered.values())
    return f"En la lista: {counted(len(people.registered) - gone, 'estudiante')}, y {counted(gone, 'baja')}."
