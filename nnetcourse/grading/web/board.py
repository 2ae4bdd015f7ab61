"""An assignment by question: every paper in it, kept in step with the journal a student at a time."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from nnetcourse.grading.course import events as ev
from nnetcourse.grading.course import layouts, rubric
from nnetcourse.grading.course.records import CellResult, Record
from nnetcourse.grading.course.released import Part
from nnetcourse.grading.course.roster import Student
from nnetcourse.grading.course.term import Term
from nnetcourse.grading.handout import rubrics
from nnetcourse.grading.results.standings import Standings
from nnetcourse.grading.web import likeness
from nnetcourse.grading.web.papers import Marking, Paper, digest

#: The pile of what is in ``revisar``. No part has this key.
REVIEW = "?"


class _Remembering(Standings):
    """It reads each record once, and keeps none of its pictures."""

    def __init__(self, term: Term, assignment: str) -> None:
        super().__init__(term, assignment)
        self._records: dict[str, Record | None] = {}

    def record(self, student: str) -> Record | None:
        if student not in self._records:
            whole = self.whole_record(student)
            self._records[student] = whole and replace(
                whole, cells=tuple(replace(cell, exhibits=(), pictures={}) for cell in whole.cells)
            )
        return self._records[student]

    def whole_record(self, student: str) -> Record | None:
        return super().record(student)


class Board:
    """Use it while the term is locked, and ``follow`` first."""

    def __init__(self, term: Term, assignment: str) -> None:
        self.term, self.assignment = term, assignment
        self._stamp: object = None
        self._followed = 0

    def follow(self) -> "Board":
        course, journal = self.term.course, self.term.journal
        files = [
            course.record("any", self.assignment).parent,
            course.root / "curso.toml",
            *course.source(self.assignment).parent.glob("*.ipynb"),
            *course.release(self.assignment).parent.glob("*.ipynb"),
        ]
        stamp = journal.revision, [(path, path.stat().st_mtime_ns) for path in files if path.exists()]
        news = [e for e in journal.events[self._followed :] if e.assignment in ("", self.assignment)]
        news = [event for event in news if not isinstance(event, ev.Bookkeeping)]
        light = ev.Judgement | ev.Flag | ev.WholeGrade | ev.RubricItem
        if stamp != self._stamp or not all(isinstance(event, light) for event in news):
            self._stamp = None
            self._read()
        else:
            ids = {id for event in news for id in self.term.roster.ids(event.student)}
            ids = {id for one in ids for id in self.standings.team(one)}
            if "" in ids:
                self.standings.rubrics = rubric.by_part(journal.about(self.assignment))
            self._place(self._teams if "" in ids else ids & self._teams.keys())
        self._stamp, self._followed = stamp, len(journal.events)
        return self

    def _read(self) -> None:
        self.term.released.cache_clear()
        self.term.read_policy()
        #: By part, its model answer.
        self.models = rubrics.read(self.term, self.assignment)
        self.standings = standings = _Remembering(self.term, self.assignment)
        self._first_name = self.term.course.first_name(self.assignment)
        self._first_keys = layouts.first_keys(standings.released.layouts)
        #: Those that a person marks, and that count.
        self.parts = {p.cell: p for p in standings.released.parts if p.written and not self._void(p)}
        teams: dict[object, list[Student]] = defaultdict(list)
        self._teams = {}
        for student in sorted(standings.students(), key=lambda student: student.id):
            own = standings.hand_in(student.id)
            (team := teams[(own.label, own.number, own.work) if own.team else student.id]).append(student)
            self._teams[student.id] = team
        #: By pile and key.
        self._piles: dict[str, dict[str, Paper]] = {name: {} for name in (*self.parts, REVIEW)}
        self._sorted: set[str] = set()
        #: By student, the paper for their whole hand-in, whether or not it is in a pile.
        self._wholes: dict[str, Paper] = {}
        self._place(self._teams)

    def _void(self, part: Part) -> bool:
        return bool(part.points and not self.standings.worth[part.cell])

    def _place(self, students: Iterable[str]) -> None:
        """A paper that has been under review stays in that pile, settled, until the board is read again."""
        for id in students:
            for pile, paper in self._papers(id):
                paper = replace(paper, key=self._key(pile, paper))
                if pile != REVIEW or paper.waiting or paper.marking.given or paper.key in self._piles[pile]:
                    self._piles[pile][paper.key] = paper
                if not paper.part:
                    self._wholes[id] = paper

    def _key(self, pile: str, paper: Paper) -> str:
        """It has the first names of the assignment and the part, so a sheet that is out survives a rename."""
        part = paper.part and self._first_keys[paper.part.cell]
        answer = (paper.result and paper.result.answer) or paper.work
        return digest(
            pile if pile == REVIEW else part, paper.students[0].id, part, (self._first_name, answer)
        )

    def _papers(self, id: str) -> Iterator[tuple[str, Paper]]:
        standings, team, own = self.standings, tuple(self._teams[id]), self.standings.hand_in(id)
        record = None if own.refusal else standings.record(id)
        flagged, doubted = any(standings.flagged(member.id) for member in team), False
        blank = Paper(self.assignment, team, own.work, None, None, Marking(), None, "", flagged, False)
        standing, whole = standings.of(id), standings.whole_grade(id)
        if record and not record.cause:
            said, results = standings.said(record), standings.results(record)
            for part in standings.released.parts:
                result = results[part.cell]
                if (part.written or result.doubt) and not self._void(part):
                    paper = self._answer(blank, part, result, said)
                    doubted |= bool(result.doubt) and paper.waiting and result.doubt in standing.reasons
                    if id == team[0].id:
                        yield part.cell if part.written else REVIEW, paper
        paper = replace(blank, students=(standing.student,), motive=standing.motive)
        if whole and whole.work == own.work:
            marking = Marking(points=whole.grade, comment=whole.comment)
            paper = replace(paper, marking=marking, points=whole.grade, by=whole.by or whole.via)
        elif whole:
            paper = replace(paper, outdated=whole.grade)
        yield REVIEW, replace(paper, waiting=standing.state == "revisar" and not doubted)

    def _answer(self, blank: Paper, part: Part, result: CellResult, said: dict) -> Paper:
        mark, remark = said.get((ev.Mark, part.cell)), said.get((ev.Remark, (part.answers or ("",))[-1]))
        bonus = said.get((ev.Bonus, part.cell))
        marking, points = Marking(comment=(remark and remark.text) or ""), result.points
        if mark and mark.points is not None:
            points = rubric.points(mark, self.rubric(part), part.points)
            extra = replace(mark, points=mark.adjustment or None) if mark.items else mark
            marking = Marking(mark.items, extra.on(part.points), marking.comment)
        return replace(
            blank,
            part=part,
            result=result,
            marking=marking,
            points=points,
            by=(mark.by or mark.via) if mark and marking.given else "",
            waiting=not marking.given and (points is None or bool(result.doubt)),
            motive=result.doubt,
            bonus=(bonus and bonus.points) or 0,
        )

    def rubric(self, part: Part | None) -> rubric.Rubric:
        return self.standings.rubrics.get(part.cell, {}) if part else {}

    def waiting(self) -> dict[str, int]:
        return {name: sum(paper.waiting for paper in pile.values()) for name, pile in self._piles.items()}

    def pile(self, name: str) -> dict[str, Paper]:
        """By key, with like answers together, and in no order of names."""
        if name not in self._sorted:
            papers = sorted(self._piles[name].values(), key=lambda paper: paper.key)
            places = likeness.order([p.result.source if p.result else p.motive for p in papers])
            self._piles[name] = {papers[place].key: papers[place] for place in places}
            self._sorted.add(name)
        return self._piles[name]

    def find(self, key: str) -> Paper | None:
        for pile in self._piles.values():
            if key in pile:
                return pile[key]
        return next((paper for paper in self._wholes.values() if paper.key == key), None)

    def whole_grades(self, paper: Paper) -> list[Paper]:
        """The papers of its students' whole hand-ins that have been given a grade."""
        wholes = (self._wholes[student.id] for student in paper.students)
        return [whole for whole in wholes if whole.marking.given or whole.outdated is not None]

    def in_full(self, paper: Paper) -> CellResult | None:
        """With its tables and pictures."""
        record = self.standings.whole_record(paper.students[0].id) if paper.result else None
        found = (
            (cell for cell in record.cells if paper.part and cell.cell == paper.part.cell) if record else ()
        )
        return next(iter(found), paper.result)
