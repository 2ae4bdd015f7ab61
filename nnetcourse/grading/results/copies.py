"""Leads of copying, for a person to follow: they never change a mark, and no student sees them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from nnetcourse.grading.course.released import Part
from nnetcourse.grading.results import traits
from nnetcourse.grading.results.library import Library, Original
from nnetcourse.grading.results.similarity import Bar, Pool, groups

#: The name under which all of a student's code is compared at once: short answers add up.
WHOLE = "todo el código"
_FOR_WHOLE = Bar(shortest=50, kin=0.8, evidence=13, forfeit=7)
#: Two students often write one function in the same way: alone, it has to be a long one.
_FOR_CODE = Bar(shortest=30, kin=0.8, evidence=40, forfeit=4)
_FOR_PROSE = Bar(shortest=20, kin=0.45, evidence=10, forfeit=0.7)


@dataclass
class Lead:
    """Students whose answers are alike, or like the same functions of ours."""

    students: list[str] = field(default_factory=list)
    #: The names of the parts in which they are.
    parts: list[str] = field(default_factory=list)
    #: The closest pairs that join them all; or else, by part, the function of ours.
    pairs: list[tuple[str, str]] = field(default_factory=list)
    library: dict[str, str] = field(default_factory=dict)


class Copies:
    """Give it each student's answers with ``add``, then ask for the ``leads``."""

    def __init__(self, parts: Iterable[Part], library: Library) -> None:
        self._library = library
        self.parts = {part.name: part for part in parts}
        #: By student, and by the name of their part.
        self.answers: dict[str, dict[str, str]] = {}
        self.pasted: dict[str, dict[str, Original]] = defaultdict(dict)
        given = {
            name: traits.of_code(part.stub) if part.code else traits.of_prose(f"{part.statement} {part.stub}")
            for name, part in self.parts.items()
        }
        code = [given[name] for name, part in self.parts.items() if part.code]
        self._given = {trait for one in code for trait in one.shape}
        text = " ".join(f"{part.statement} {part.stub}" for part in self.parts.values())
        self._public = set(re.findall(r"\w+", text))
        self._pools = {WHOLE: Pool(_FOR_WHOLE, code)} | {
            name: Pool(_FOR_CODE, code) if part.code else Pool(_FOR_PROSE, [given[name]])
            for name, part in self.parts.items()
        }

    def traits(self, part: str, source: str) -> traits.Traits:
        if self.parts[part].code:
            return traits.of_code(source, part.rpartition("/")[2])
        return traits.of_prose(source)

    def add(self, student: str, answers: dict[str, str]) -> None:
        self.answers[student], code = answers, []
        for part, source in answers.items():
            self._pools[part].add(student, [own := self.traits(part, source)])
            if self.parts[part].code:
                code.append(own)
                if ours := self._library.origin(own, self._given, self._public):
                    self.pasted[student][part] = ours
        self._pools[WHOLE].add(student, code)

    def leads(self) -> list[Lead]:
        """First, those that cover most of the assignment and most students."""
        found = [*self._among_students(), *self._from_the_library()]
        order = {student: number for number, student in enumerate(self.answers)}
        for lead in found:
            lead.students.sort(key=order.__getitem__)
        return sorted(found, key=lambda one: (WHOLE not in one.parts, -len(one.parts), -len(one.students)))

    def _among_students(self) -> list[Lead]:
        """A group that is mostly in a lead already adds to it; any other is a lead of its own."""
        found: list[Lead] = []
        places: dict[str, list[int]] = defaultdict(list)
        for part, pool in self._pools.items():
            for links in groups(pool.links()):
                members = sorted({student for link in links for student in link[1:]})
                known = Counter(place for student in members for place in places[student])
                place, count = known.most_common(1)[0] if known else (0, 0)
                if 2 * count <= len(members):
                    place = len(found)
                    found.append(Lead())
                lead, new = found[place], {student for student in members if place not in places[student]}
                lead.parts += [part] * (part not in lead.parts)
                lead.students += new
                lead.pairs += [(one, other) for _, one, other in links if one in new or other in new]
                for student in new:
                    places[student].append(place)
        return found

    def _from_the_library(self) -> Iterable[Lead]:
        found: dict[object, Lead] = {}
        for student, pasted in self.pasted.items():
            names = {part: ours.name for part, ours in pasted.items()}
            lead = found.setdefault(tuple(names.items()), Lead(parts=list(names), library=names))
            lead.students.append(student)
        return found.values()
