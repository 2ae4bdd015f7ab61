"""What only the whole class shows: leads of copying, each with its page, and seeds that are not personal."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from nnetcourse.exercises import DeclarationError
from nnetcourse.exercises.keys.recording import assignments_in
from nnetcourse.files import write_atomically
from nnetcourse.grading.course import works
from nnetcourse.grading.course.roster import Student
from nnetcourse.grading.results import library, side_by_side
from nnetcourse.grading.results.copies import Copies, Lead
from nnetcourse.grading.results.seeds import SeedNotice, Seeds
from nnetcourse.grading.results.standings import Standing, Standings


@dataclass(frozen=True)
class Findings:
    #: By student, the hash of the files that they are about.
    examined: dict[str, str]
    leads: list[Lead]
    seeds: list[SeedNotice]
    #: Those who stand for a team in them.
    teams: frozenset[str]

    def outdated(self, standings: Standings, rows: Iterable[Standing]) -> int:
        """How many hand-ins have been graded, replaced or withdrawn since."""
        graded = (one.student.id for one in rows if one.state in ("calificada", "pendiente"))
        unseen = sum(id in standings.submitters and id not in self.examined for id in graded)
        return unseen + sum(standings.hand_in(id).files != files for id, files in self.examined.items())


def lead_page(assignment: str, number: int) -> str:
    """Where it is, from the report's folder."""
    return f"{assignment}_parecidos/{number}.html"


def _authors(standings: Standings, students: list[Student]) -> Iterable[list[str]]:
    """The ids behind each work: a team's, or one person's. The latest to hand in comes first."""
    authors: dict[object, list[str]] = {}
    for student in students:
        if student.id in standings.submitters:
            own = standings.hand_in(student.id)
            authors.setdefault((own.label, own.number) if own.team else student.person, []).append(student.id)
    return (sorted(ids, key=lambda id: standings.hand_in(id).at, reverse=True) for ids in authors.values())


def _library(standings: Standings) -> library.Library:
    """A declaration that is being edited stops no report."""
    slots = (slot for notebook in standings.released.notebooks for slot in notebook.slots)
    assignments = assignments_in(slot.code for slot in slots if slot.cell.kind == "code")
    with suppress(DeclarationError):
        return library.of(standings.course.catalogue(standings.assignment), assignments)
    return library.Library([])


def examine(standings: Standings, students: list[Student], grades: Path) -> Findings:
    """Also leaves the leads' pages in the folder ``grades``, and no others."""
    copies, seeds, examined = (
        Copies(standings.released.parts, _library(standings)),
        Seeds(standings.released),
        {},
    )
    teams: dict[str, list[Student]] = {}
    for ids in _authors(standings, students):
        records = {id: record for id in ids if (record := standings.record(id))}
        examined.update({id: standings.hand_in(id).files for id in records})
        if id := next((id for id, record in records.items() if record.cells), ""):
            tried = {cell.cell: cell.source for cell in records[id].cells if cell.verdict != "not_attempted"}
            copies.add(
                id, {name: tried[part.cell] for name, part in copies.parts.items() if part.cell in tried}
            )
            teams[id] = [standings.roster[member] for member in ids]
            seeds.add(id, [one.name for one in teams[id]], works.kept(standings.course, examined[id]))
    leads = copies.leads()
    pages = {grades / lead_page(standings.assignment, number): lead for number, lead in enumerate(leads, 1)}
    for path, lead in pages.items():
        write_atomically(path, side_by_side.page(standings, copies, lead, teams))
    for path in (grades / lead_page(standings.assignment, 0)).parent.glob("*.html"):
        if path not in pages and re.fullmatch(r"\d+", path.stem):
            path.unlink()
    return Findings(examined, leads, seeds.notices(), frozenset(id for id in teams if len(teams[id]) > 1))
