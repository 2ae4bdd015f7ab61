"""Returning grades as the two files that Moodle imports: its worksheet, and a zip of pages."""

import zipfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from nnetcourse.files import write_atomically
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


def write_worksheet(path: Path, sheet: Worksheet, returns: Returns) -> None:
    standings, events = returns.standings, []
    for going in returns.going:
        about = going.event(standings.assignment)
        last, one = going.last, going.participant
        unseen = {old.points for old in going.sent if not old.seen and not one.has(old.points)} - {
            going.points
        }
        if last and one.has(last.points):
            events += [replace(about, points=last.points, seen=True)] * (not last.seen)
        elif unseen and not one.has(going.points):
            returns.left[_STALE].append(str(going.standing.student))
        events += [about] * (not last or last.points != going.points)
    standings.term.add(events)
    write_atomically(
        path,
        sheet.filled(
            {going.participant.number: going.points for going in returns.going}, standings.policy.zone
        ),
    )


def write_pages(path: Path, returns: Returns, going: list[Standing]) -> None:
    """Zip the pages of ``going``. A team's goes to all its members, so it has nothing personal."""
    standings, file = returns.standings, f"comentarios-{returns.standings.assignment}.html"
    owners: dict[str, list[Standing]] = defaultdict(list)
    for one in filter(lambda one: one.has_page, going):
        origin, listed = standings.hand_in(one.student.id), returns.participants.get(one.student.id)
        number = listed.number if listed and not (origin.team or listed.group) else origin.number
        if number:
            owners[
                names.feedback_name(origin.label if origin.number else one.student.name, number, file)
            ].append(one)
        else:  # with no underscore, in which Moodle might find a number
            owners[
                f"{one.student.id.replace('_', '-') if returns.participants else one.student.id}.html"
            ].append(one)
        if origin.number == names.DEFAULT_GROUP:
            returns.left[_UNNUMBERED].append(str(one.student))
    with zipfile.ZipFile(
        draft := path.with_suffix(".tmp"), "w", zipfile.ZIP_DEFLATED, compresslevel=1
    ) as archive:
        for name, members in owners.items():
            id = members[0].student.id
            if not (standings.hand_in(id).team and standings.hand_in(id).number):
                archive.write(standings.course.feedback(id, standings.assignment), name)
            elif shared := _impersonal(standings, members, returns.participants.get(id)):
                archive.writestr(name, feedback.page(standings, shared))
    draft.replace(path)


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
