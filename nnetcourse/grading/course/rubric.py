"""A question's rubric: a list in the master, which enters the journal and may be edited from there on."""

import math
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import count
from string import ascii_uppercase

from nnetcourse.errors import CourseError
from nnetcourse.grading.course.events import MASTER, Event, Mark, RubricItem
from nnetcourse.spanish import NUMBER, parse_number

#: By their ids, in the order in which they were made.
Rubric = dict[str, RubricItem]
_START = re.compile(r"^\W*(r[úu]brica|BEGIN MARK SCHEME)", re.IGNORECASE | re.MULTILINE)
#: Students read an item, so no list that somebody wrote for markers alone may pass for one: hence brackets.
ITEM = re.compile(
    rf"^[# ]*(?:[-*+]|\d+[.)]) +\[ *({NUMBER}) *\] +(\S.*(?:\n {{2,}}(?![-*+] )\S.*)*)\n?",
    re.MULTILINE,
)


def parse(source: str) -> tuple[str, dict[str, float]]:
    """A master's cell without its items; and the points of each, by its words."""
    if not (start := _START.search(source)):
        return source, {}
    head, rest = source[: start.start()], source[start.start() :]
    items = {" ".join(words.split()): parse_number(points) for points, words in ITEM.findall(rest)}
    for words, worth in items.items():
        if math.isinf(worth):
            raise CourseError(f"En la rúbrica, los puntos de «{words}» son un número demasiado grande.")
    rest = ITEM.sub("", rest)
    if rest.strip("*#.: \n").lower() == "rúbrica":  # only the list's heading is left
        rest = ""
    return (head + rest).strip(), items


def by_part(events: Iterable[Event]) -> dict[str, Rubric]:
    rubrics: dict[str, Rubric] = {}
    for event in events:
        if isinstance(event, RubricItem):
            rubrics.setdefault(event.part, {})[event.id] = event
    return rubrics


def applied(mark: Mark | None, rubric: Rubric) -> list[RubricItem]:
    return [item for id, item in rubric.items() if mark and id in mark.items]


def points(mark: Mark, rubric: Rubric, scale: float) -> float | None:
    """Out of ``scale``, with its items at what they are now worth."""
    if not mark.items:
        return mark.on(scale)
    total = sum(item.on(scale) for item in applied(mark, rubric))
    total += mark.adjustment * (scale / mark.out_of if mark.out_of else 1)
    return round(min(max(total, 0), scale), 9)


def new_id(taken: Collection[str]) -> str:
    """A letter, which no spreadsheet takes for a number or a date."""
    ids = (f"{letter}{lap if lap > 1 else ''}" for lap in count(1) for letter in ascii_uppercase)
    return next(id for id in ids if id not in taken)


def news(rubric: Rubric, listed: dict[str, float], blank: RubricItem) -> Iterator[RubricItem]:
    """What has changed in the master's list. ``blank`` has the part, and its points there.

    An item is known by its words. Reworded, it is another: a word may reverse its sense. The one that left
    is retired, and still counts for those who have it. An edit on the page stands until the list changes.

    A list that keeps its total keeps its scale, so its items follow the part's points. With any other
    total, all of them are out of the points that the part now has.
    """
    left, taken = dict(rubric), set(rubric)
    before = [item.listed[1] for item in rubric.values() if item.listed]
    has_new_total = not math.isclose(_total(before), _total(listed.values()))
    if not has_new_total:
        scales = (item.out_of for item in rubric.values() if item.listed and item.via == MASTER)
        blank = replace(blank, out_of=next(scales, blank.out_of))
    for words, worth in listed.items():
        old = next((item for item in left.values() if item.listed and item.listed[0] == words), None)
        old = old or next((i for i in left.values() if i.text == words and not _among(i, listed)), None)
        if old:
            del left[old.id]
        if not old or old.listed != (words, worth) or (has_new_total and old.out_of != blank.out_of):
            taken.add(id := old.id if old else new_id(taken))
            yield replace(blank, id=id, text=old.text if old else words, points=worth, listed=(words, worth))
    for old in left.values():
        if old.listed:
            yield replace(blank, id=old.id, text=old.text, points=old.on(blank.out_of), retired=True)


def _total(points: Iterable[float]) -> float:
    """What the best answer earns."""
    return sum(max(0, each) for each in points)


def _among(item: RubricItem, listed: dict[str, float]) -> bool:
    return bool(item.listed and item.listed[0] in listed)
