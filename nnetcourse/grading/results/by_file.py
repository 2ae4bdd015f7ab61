"""Returning grades as the two files that Moodle imports: its worksheet, and a zip of pages."""

import zipfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from nnetcourse.files import write_atomically
from nnetcourse.grading.course.events import Sent
from nnetcourse.grading.course.roster import Student
from nnetcourse.grading.moodle import names
from nnetcourse.grading.moodle.participants import Participant
from nnetcourse.grading.moodle.worksheet import Worksheet
from nnetcourse.grading.results import feedback
from nnetcourse.grading.results.returns import Returns
from nnetcourse.grading.results.standings import Standing, Standings

_STALE = (
    "Estas notas han cambiado desde la última exportación, que la hoja no refleja. Si ya la subiste, Moodle "
    "las pasará por alto: descarga la hoja de nuevo, y repite la orden con --worksheet"
)
_UNNUMBERED = (
    "Moodle no admite comentarios por zip para el grupo predeterminado; usa --moodle, o envíalos a mano"
)
_PERSONAL = (
    "Conservan la página personal que les envió --moodle, que el zip no actualiza; la de su grupo se añade "
    "con otro nombre"
)


def write_worksheet(path: Path, sheet: Worksheet, returns: Returns) -> None:
    """Fill in the sheet with the grades that go, and note them in the journal."""
    standings, events, points = returns.standings, [], {}
    rounds = sheet.rounds_grades
    for going in returns.going:
        about, last, one = going.event(standings.assignment), going.last, going.participant
        unseen = {old.points for old in going.sent if not old.seen and not one.has(old.points)}
        if last and one.has(last.points):
            if not last.seen:
                events.append(replace(about, points=last.points, seen=True, modified=0))
        elif unseen - {going.points} and not one.has(going.points):
            returns.left[_STALE].append(str(going.standing.student))
        if not last or last.points != going.points:
            events.append(about)
        is_there = last and last.points == going.points and one.has(going.points)
        if not (is_there and rounds):  # to write it again would undo an 8,4 that shows as 8
            points[one.number] = going.points
    standings.term.add(events)
    write_atomically(path, sheet.filled(points, standings.policy.zone))


def write_pages(path: Path, returns: Returns, going: list[Standing]) -> None:
    """Zip the pages of ``going``. A team's goes to all its members, so it has nothing personal."""
    standings = returns.standings
    owners: dict[str, list[Standing]] = defaultdict(list)
    for one in filter(lambda one: one.has_page, going):
        origin = standings.hand_in(one.student.id)
        if origin.number == names.DEFAULT_GROUP:
            returns.left[_UNNUMBERED].append(str(one.student))
            continue
        owners[_name_in_zip(returns, one.student)].append(one)
        if origin.team and _has_personal_page(standings, one.student.id):
            returns.left[_PERSONAL].append(str(one.student))
    draft = path.with_suffix(".tmp")
    with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, members in owners.items():
            id = members[0].student.id
            if not (standings.hand_in(id).team and standings.hand_in(id).number):
                archive.write(standings.course.feedback(id, standings.assignment), name)
            elif shared := _impersonal(standings, members, returns.participants.get(id)):
                archive.writestr(name, feedback.page(standings, shared))
    draft.replace(path)


def _name_in_zip(returns: Returns, student: Student) -> str:
    """Moodle gives a file to the owner of the number in its name, in place of any that is called the same."""
    standings = returns.standings
    origin, listed = standings.hand_in(student.id), returns.participants.get(student.id)
    number = listed.number if listed and not (origin.team or listed.group) else origin.number
    if not number:  # with no underscore, in which Moodle might find a number
        return f"{student.id.replace('_', '-') if returns.participants else student.id}.html"
    file = f"comentarios-{standings.assignment}.html"
    if origin.team and any(_has_personal_page(standings, id) for id in standings.team(student.id)):
        file = f"comentarios-{standings.assignment}-grupo.html"
    return names.feedback_name(origin.label if origin.number else student.name, number, file)


def _has_personal_page(standings: Standings, student: str) -> bool:
    """Whether the web services have sent them one."""
    return any(isinstance(event, Sent) and event.page for event in standings.events(student))


def _impersonal(standings: Standings, members: list[Standing], listed: Participant | None) -> Standing | None:
    """The team's work, with its lateness only if that is the same for all."""
    ids = [one.student.id for one in members]
    one = next((one for one in map(standings.of, ids) if one.items or one.cause), None)
    if not one:
        return None
    days = one.days_late if len({member.days_late for member in members}) == 1 else 0
    name = standings.hand_in(ids[0]).label
    if listed and names.likeness(name, listed.group):
        name = listed.group  # a folder's name has lost some characters
    team = Student("", f"{name}: el trabajo del grupo. Tu nota es la que figura en Moodle.")
    shared = standings.totalled(replace(one, student=team, days_late=days, due=None, override=None))
    return replace(shared, state="revisar") if one.cause else shared
