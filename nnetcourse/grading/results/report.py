"""The class report: how the marks fall, what went wrong most, and whom to look at."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from statistics import fmean, median
from typing import Self
from urllib.parse import quote

from nnetcourse.grading.course import dates, stored
from nnetcourse.grading.course.events import Accepted
from nnetcourse.grading.course.roster import Student
from nnetcourse.grading.results.feedback import diagnosis
from nnetcourse.grading.results.findings import Findings, lead_page
from nnetcourse.grading.results.markup import render
from nnetcourse.grading.results.standings import Item, Standing, Standings

#: Of one answer: its points, whether they are all, whether it is blank, and its mistake.
#: None if the student was never given the part.
_Result = tuple[float | None, bool, bool, str] | None
_COMMONEST = 15


@dataclass
class _Tally:
    """One part, over the class. ``marked`` leaves out the answers that await a person."""

    title: str
    lesson: str
    maximum: float
    voided: bool
    accepted: Accepted | None
    waiting: int = 0
    marked: int = 0
    passed: int = 0
    blank: int = 0
    points: float = 0
    mistakes: Counter[str] = field(default_factory=Counter)

    def add(self, points: float | None, right: bool, blank: bool, mistake: str) -> None:
        if points is None:
            self.waiting += 1
            return
        self.marked += 1
        self.passed += right
        self.blank += blank
        self.points += points
        if mistake:
            self.mistakes[mistake] += 1


def _result(item: Item) -> _Result:
    if item.voided and not item.result.was_given:
        return None
    right = item.result.verdict == "right" if item.voided else (item.points or 0) >= item.maximum - 1e-9
    blank = item.result.verdict == "not_attempted"
    return item.points, right, blank, "" if right or blank or item.part.written else diagnosis(item)


@dataclass(frozen=True)
class ClassReport(stored.Versioned):
    """All that the page needs, and none of the answers. It is cached, so that a mark redoes one row."""

    #: Of the journal's announcement that it goes with; and the notebook's points then.
    position: int
    points: dict[str, float]
    findings: Findings
    #: By student, in order: their standing without its items, and what came of each part.
    rows: dict[str, Standing] = field(default_factory=dict)
    results: dict[str, list[_Result]] = field(default_factory=dict)
    #: By part, its title and its lesson.
    titles: dict[str, tuple[str, str]] = field(default_factory=dict)

    def fill(
        self, standings: Standings, students: list[Student], fresh: Iterable[Standing], old: Self | None
    ) -> None:
        """The rows that are not ``fresh`` come from ``old``."""
        rows = dict(old.rows) if old else {}
        self.results.update(old.results if old else {})
        self.titles.update(old.titles if old else {})
        for one in fresh:
            id = one.student.id
            rows[id], self.results[id] = replace(one, items=()), list(map(_result, one.items))
            self.titles.update(
                {item.part.cell: (item.result.title, item.result.lesson) for item in one.items}
            )
        self.rows.update({student.id: rows[student.id] for student in students})

    def page(self, standings: Standings) -> str:
        rows, tallies = list(self.rows.values()), {}
        for part, *results in zip(
            standings.released.parts, *filter(None, map(self.results.get, self.rows)), strict=True
        ):
            results = list(filter(None, results))
            if results:
                worth = standings.worth[part.cell]
                voided, accepted = bool(part.points and not worth), standings.accepted.get(part.cell)
                tallies[part.name] = _Tally(*self.titles[part.cell], worth, voided, accepted)
            for result in results:
                tallies[part.name].add(*result)
        scored = [(grade, one.state) for one in rows if (grade := one.so_far) is not None]
        grades, bins = (
            [grade for grade, _ in scored],
            Counter((min(9, int(grade)), state) for grade, state in scored),
        )
        bars = [(low, bins[low, "calificada"], bins[low, "pendiente"]) for low in range(10)]
        mistakes = [
            (count, mistake, name, tally)
            for name, tally in tallies.items()
            for mistake, count in tally.mistakes.items()
        ]
        return render(
            "report.html",
            title=standings.released.title,
            rows=rows,
            states=Counter(one.state for one in rows),
            grades=grades,
            mean=fmean(grades or [0]),
            median=median(grades or [0]),
            bars=bars,
            tallest=max(1, *(final + waiting for _, final, waiting in bars)),
            tallies=tallies,
            mistakes=sorted(mistakes, key=lambda row: -row[0])[:_COMMONEST],
            findings=self.findings,
            outdated=self.findings.outdated(standings, rows),
            assignment=standings.assignment,
            lead_page=partial(lead_page, standings.assignment),
            roster=standings.roster,
            due=standings.deadline,
            policy=standings.policy.late,
            spoken=partial(dates.spoken, zone=standings.policy.zone),
            link=lambda student: quote(
                f"../feedback/{student.id}/{standings.assignment}/{standings.assignment}.html"
            ),
        )
