"""The rules of a grade, written from the docs and from what the students really did. Times are minutes."""

import math
from fractions import Fraction
from typing import NamedTuple

#: Each part by a name that it never changes: those in code, and then the questions.
CODE, WRITTEN = ("uno", "dos", "tres", "cuatro"), ("media", "moda", "mediana")
POINTS = {"uno": 1, "dos": 2, "tres": 3, "cuatro": 2, "media": 2, "moda": 4, "mediana": 1}


class Edition(NamedTuple):
    """The assignment as it is handed out."""

    parts: tuple[str, ...]
    #: Of every part in ``POINTS``, in its order.
    points: tuple[Fraction, ...] = tuple(POINTS.values())
    #: The parts whose function has a second name.
    renamed: frozenset[str] = frozenset()

    def worth(self, part):
        return self.points[list(POINTS).index(part)]

    def name(self, part):
        """What the commands call it."""
        if part in WRITTEN:
            return f"pregunta-{[each for each in self.parts if each in WRITTEN].index(part) + 1}"
        return f"{part}_bis" if part in self.renamed else part

    def shown(self):
        """All that a notebook has of it."""
        return tuple((part, self.name(part), self.worth(part)) for part in self.parts)


class Work(NamedTuple):
    #: How many quarters of each exercise's points the code earns.
    quarters: tuple[int, ...]
    text: str
    #: ``Edition.shown``.
    edition: tuple = ()

    def has(self, part):
        return any(part == each for each, *_ in self.edition)

    def share(self, part):
        if not self.has(part):
            return 0
        return None if part in WRITTEN else Fraction(self.quarters[CODE.index(part)], 4)


def rounded(value, decimals=2):
    return None if value is None else math.floor(value * 10**decimals + Fraction(1, 2)) / 10**decimals


class Model:
    def __init__(self, authors, edition):
        #: By student, who hands in for them: their team, or they themselves.
        self.authors = authors
        #: By author, the true (time, work) that were collected, and the false ones of mixed downloads.
        self.true = {author: set() for author in authors.values()}
        self.false = {author: set() for author in authors.values()}
        #: By author and work, a false time that was collected before any true one.
        self.early = {}
        #: By student: the work with automatic points, the grade by hand of each work, and the extension.
        self.graded, self.whole, self.extensions = {}, {}, {}
        #: By answer.
        self.marks, self.comments = {}, {}
        self.edition, self.weights = edition, {}
        #: By student, the group whose deadline is theirs; and by group, its deadline. All have passed.
        self.groups, self.group_deadlines = {}, {}
        self.deadline, self.per_day, self.grace, self.max_days = None, 0, 0, math.inf

    def collect(self, author, time, work):
        self.true[author].add((time, work))

    def overrule(self, student):
        """``collect --replace``, with the latest hand-in: only its undisputed arrivals are left."""
        author, work = self.authors[student], max(self.true[self.authors[student]])[1]
        disputed = {time for time, other in self.false[author] if other != work}
        earlier = {claim for claim in self.true[author] if claim[1] == work and claim[0] not in disputed}
        self.true[author], self.false[author] = earlier | {max(self.true[author])}, set()
        self.early = {key: time for key, time in self.early.items() if key[0] != author}

    def work(self, student):
        return max(self.steps(student)[-1], default=(None, None))[1]

    def steps(self, student):
        """The hand-ins; and again without each last work that is worth nothing, while any other is left."""
        steps = [true := sorted(self.true[self.authors[student]])]
        while true and not self.doubtful(student, true):
            first, last = min(claim for claim in true if claim[1] == true[-1][1])
            if self.left_of(student, first):
                break
            steps.append(true := [(time, work) for time, work in true if time < first and work != last])
        return steps if true else steps[:1]

    def in_doubt(self, student):
        return self.doubtful(student, self.steps(student)[-1])

    def doubtful(self, student, true):
        """Whether a mixed download could as well be true, and another work or time count."""
        false = self.false[self.authors[student]]
        if len(true) < 3:
            return False
        if (early := self.early.get((self.authors[student], true[-1][1]))) is not None:
            rivals = [time for time, work in true if work == dict(true).get(early)]
            if rivals and rivals[0] < early < min(time for time, work in true if work == true[-1][1]):
                return True
        *earlier, before, last = (work for _, work in true)
        return last in earlier and (true[-1][0], before) in false

    def answer(self, student, part, work):
        return self.authors[student], part, work.text if part in WRITTEN and work.has(part) else work

    def worth(self):
        points = {part: self.weights.get(part, self.edition.worth(part)) for part in self.edition.parts}
        return {part: Fraction(points[part]) for part in points if points[part]}

    def due(self, student):
        """Without any extension."""
        return self.group_deadlines.get(self.groups.get(student), self.deadline)

    def move(self, student, group):
        """Once any group has a deadline, one that has passed stays with the student, or away from them."""
        is_dated = self.due(student) is not None or self.group_deadlines.get(group) is not None
        if student not in self.groups or not (self.group_deadlines and is_dated):
            self.groups[student] = group

    def kept(self, student):
        """The share of the total that lateness leaves."""
        return self.left_of(student, self.arrival(student))

    def arrival(self, student):
        return min(time for time, work in self.true[self.authors[student]] if work == self.work(student))

    def left_of(self, student, arrived):
        if (due := self.due(student)) is None:
            return 1
        return self.left_after(arrived - max(due, self.extensions.get(student, due)))

    def lacks_deadline(self, student):
        """Whether they have none, and would lose something by some group's."""
        dues = self.group_deadlines.values() if self.due(student) is None else ()
        return any(self.left_after(self.arrival(student) - due) < 1 for due in dues)

    def left_after(self, minutes):
        days = math.ceil(minutes / 1440) if minutes > self.grace else 0
        return 0 if days > self.max_days else max(0, 1 - Fraction(days * self.per_day, 100))

    def row(self, student):
        """The state; and, unrounded, the grade and the points. One given by hand has no points of its own."""
        work = self.work(student)
        if student in self.whole:
            grade = self.whole[student].get(work)
            return "revisar" if grade is None else "calificada", grade and Fraction(grade), None
        if not work:
            return "sin_entrega", None, None
        if self.in_doubt(student) or self.graded.get(student) != work or self.lacks_deadline(student):
            return "revisar", None, None
        marks = {part: self.marks.get(self.answer(student, part, work)) for part in self.worth()}
        worth = {
            part: points for part, points in self.worth().items() if work.has(part) or marks[part] is not None
        }
        if not worth:
            return "revisar", None, None
        shares = {part: work.share(part) if marks[part] is None else marks[part] for part in worth}
        total = self.kept(student) * sum(worth[part] * (share or 0) for part, share in shares.items())
        if None in shares.values():
            return "pendiente", None, total
        return "calificada", 10 * total / sum(worth.values()), total
