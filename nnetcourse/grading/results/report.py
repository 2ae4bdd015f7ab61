"""The class report: how the marks fall, what went wrong most, and whom to look at."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from functools import partial
from statistics import fmean, median
from urllib.parse import quote

from nnetcourse.grading.course import dates
from nnetcourse.grading.results.feedback import diagnosis
from nnetcourse.grading.results.markup import render
from nnetcourse.grading.results.similarity import Lead, Similarity
from nnetcourse.grading.results.standings import Item, Standing, Standings

_COMMONEST = 15


@dataclass
class _Tally:
    """One part, over the class. ``marked`` leaves out the answers that await a person."""

    title: str
    maximum: float
    voided: bool
    lesson: str
    waiting: int = 0
    marked: int = 0
    passed: int = 0
    blank: int = 0
    points: float = 0
    mistakes: Counter[str] = field(default_factory=Counter)

    def add(self, item: Item) -> None:
        if item.points is None:
            self.waiting += 1
            return
        right = item.result.verdict == "right" if item.voided else item.points >= item.maximum - 1e-9
        self.marked += 1
        self.passed += right
        self.points += item.points
        if item.result.verdict == "not_attempted":
            self.blank += 1
        elif not right and not item.part.written:
            self.mistakes[diagnosis(item)] += 1


class ClassReport:
    """Give it every mark with ``add``. It keeps none of the students' answers."""

    def __init__(self, marks: Standings) -> None:
        self._marks = marks
        self._tallies: dict[str, _Tally] = {}
        self._similarity = Similarity(marks.outline.parts)
        #: The marks, without their items.
        self.rows: list[Standing] = []

    def add(self, mark: Standing) -> None:
        self.rows.append(replace(mark, items=()))
        answers = {}
        for item in mark.items:
            name, result = item.part.name, item.result
            if name not in self._tallies:
                self._tallies[name] = _Tally(result.title, item.maximum, item.voided, result.lesson)
            self._tallies[name].add(item)
            if result.verdict != "not_attempted":
                answers[name] = result.source
        if mark.student.id == min(self._marks.team(mark.student.id)):  # a team counts once
            self._similarity.add(mark.student.id, answers)

    def page(self) -> str:
        marks = self._marks
        grades = [mark.so_far for mark in self.rows if mark.so_far is not None]
        bins = Counter(
            (min(9, int(mark.so_far)), mark.state) for mark in self.rows if mark.so_far is not None
        )
        bars = [(low, bins[low, "calificada"], bins[low, "pendiente"]) for low in range(10)]
        mistakes = [
            (count, mistake, name, tally)
            for name, tally in self._tallies.items()
            for mistake, count in tally.mistakes.items()
        ]
        return render(
            "report.html",
            title=marks.outline.title,
            rows=self.rows,
            states=Counter(mark.state for mark in self.rows),
            grades=grades,
            mean=fmean(grades or [0]),
            median=median(grades or [0]),
            bars=bars,
            tallest=max(1, *(final + waiting for _, final, waiting in bars)),
            tallies=self._tallies,
            mistakes=sorted(mistakes, key=lambda row: -row[0])[:_COMMONEST],
            leads=self._leads(),
            roster=marks.roster,
            due=marks.ledger.due,
            policy=marks.settings.late,
            spoken=partial(dates.spoken, zone=marks.settings.zone),
            link=lambda student: quote(
                f"../feedback/{student.id}/{marks.assignment}/{marks.assignment}.html"
            ),
        )

    def _leads(self) -> list[list[Lead]]:
        """Gathered by who they are about; first, those who coincide in most answers."""
        gathered = defaultdict(list)
        for lead in self._similarity.leads():
            gathered[frozenset(lead.students), bool(lead.library)].append(lead)
        return sorted(gathered.values(), key=lambda leads: -len(leads))
