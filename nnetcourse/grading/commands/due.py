"""``nnetcourse due``."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, time
from functools import partial

from nnetcourse.errors import CourseError
from nnetcourse.grading.commands.late import described
from nnetcourse.grading.course import dates, deadlines
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.events import Deadline, Event, GroupDeadline, MoodleDeadline
from nnetcourse.grading.course.term import Term
from nnetcourse.grading.intake.due_dates import UNKNOWN_PERSON, depends_on_who
from nnetcourse.grading.results.changes import Settled, opened, settle
from nnetcourse.grading.results.standings import Standings
from nnetcourse.spanish import listed


def due(
    course: Course,
    assignment: str,
    when: str | None = None,
    students: Sequence[str] = (),
    clear: bool = False,
    groups: Sequence[str] = (),
) -> Settled[str]:
    """Set the due date, or a group's or a student's. A day with no hour ends at 23:59."""
    if when and clear:
        raise CourseError("Da una fecha o usa --clear, pero no las dos cosas.")
    with opened(course, "due", assignment) as term:
        try:
            moment = None if when is None else dates.parse(when, term.policy.zone, otherwise=time(23, 59))
        except ValueError as error:
            raise CourseError(
                f"«{when}» no se entiende como fecha. Escríbela como «2026-10-05 23:59»."
            ) from error
        named, ids = [term.roster.group(text) for text in groups], [term.roster.find(t).id for t in students]
        for id in ids:
            shared = term.shared_deadline(assignment, id)
            if moment and (not shared or moment < shared):
                known = _deadlines(Standings(term, assignment))
                raise CourseError(f"Una prórroga debe ser posterior al plazo de la tarea. {known}")
        if decided := bool(moment or clear):
            whose = ids if ids or named else [""]
            events: list[Event] = [
                GroupDeadline(assignment=assignment, group=name, moment=moment) for name in named
            ]
            events += [Deadline(assignment=assignment, student=id, moment=moment) for id in whose]
            if clear:
                events += [MoodleDeadline(assignment=assignment, student=id) for id in whose]
            term.add(events)
        return settle(term, _deadlines(Standings(term, assignment)), decided=decided)


def _deadlines(standings: Standings) -> str:
    name, events = standings.assignment, standings.term.journal.about(standings.assignment)
    spoken, groups = partial(dates.spoken, zone=standings.policy.zone), deadlines.by_group(events).values()
    if not standings.deadline and not groups:
        return f"«{name}» no tiene plazo."
    lines = [f"«{name}» no tiene plazo fuera de estos grupos:"]
    if standings.deadline:
        lines = [f"Plazo de «{name}»: {spoken(standings.deadline)}."]
        if (here := deadlines.last(events, Deadline)) != standings.deadline:
            lines[0] += f" Es {_from_moodle(standings)}" + (
                ", posterior al que pusiste aquí." if here else "."
            )
    for one in groups:
        if moment := deadlines.shared(events, [one.group]):
            whose = "" if moment == one.moment else " Es el de Moodle, posterior al que pusiste aquí."
            lines.append(f"  Plazo de «{one.group}»: {spoken(moment)}.{whose}")
    for student in standings.students():
        own, shared = standings.due(student.id), standings.term.shared_deadline(name, student.id)
        if own and own != shared:
            lines.append(f"  Prórroga de {student}: {spoken(own)}.")
        elif shared != deadlines.shared(events, student.groups):
            kept = spoken(own) if own else "ninguno"
            lines.append(f"  {student} cambió de grupo con un plazo ya vencido, y conserva el suyo: {kept}.")
        elif groups and (former := _if_set_in_time(standings.term, events, student.id)) and former != shared:
            lines.append(
                f"  Aviso: {student} tiene el plazo de su grupo de ahora, pero cambió de grupo con un "
                f"plazo ya vencido. Si le corresponde el del anterior ({spoken(former)}), usa --student."
            )
    unsure = [one.name for one in standings.students() if depends_on_who(standings.term, name, one.id)]
    if unsure:
        lines.append(f"Aviso: No se exportarán, porque {UNKNOWN_PERSON}: {listed(unsure)}.")
    return "\n".join([*lines, described(standings.policy, name)])


def _if_set_in_time(term: Term, events: list[Event], student: str) -> datetime | None:
    """The deadline that someone would have kept, had these dates been set before they changed group."""
    if not (history := term.journal.about("", *term.roster.ids(student))):
        return None
    early = [replace(event, at=history[0].at) for event in events]
    return deadlines.shared(events, deadlines.groups_for(early, history))


def _from_moodle(standings: Standings) -> str:
    """What to call the date that Moodle gave the assignment, which is the earliest of all that it has."""
    if any(deadlines.last(standings.events(one.id), MoodleDeadline) for one in standings.students()):
        return "el más temprano de los de Moodle"
    return "el de Moodle"
