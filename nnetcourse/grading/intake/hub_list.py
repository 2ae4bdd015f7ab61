"""The list of a Hub's administrator, as a change to the course's class list.

The administrator imports theirs at every set-up, and instructors import others with ``roster``. So only what
has changed in it since the last set-up counts, and what the instructors have said meanwhile stays.
"""

import json
from collections.abc import Sequence
from dataclasses import replace

from nnetcourse.files import write_atomically
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.roster import Roster
from nnetcourse.grading.intake import class_lists, people
from nnetcourse.grading.intake.class_lists import ClassList, Row

_FILE = "hub_list.json"


def news(course: Course, roster: Roster, whole: ClassList) -> ClassList:
    """The part of the administrator's ``whole`` list that the course has not taken in.

    ``whole.gone`` has all the logins that the Hub has ever had, and no longer has.
    """
    try:
        rows, gone = json.loads((course.private / _FILE).read_bytes())
    except (FileNotFoundError, ValueError):
        rows, gone = _known(roster, whole), []
    changed = {place: row for place, row in whole.rows.items() if row not in rows}
    return replace(whole, rows=changed, gone=[one for one in whole.gone if one not in gone], partial=True)


def remember(course: Course, whole: ClassList) -> None:
    """Note that the course has taken in all of this list."""
    write_atomically(course.private / _FILE, json.dumps([list(whole.rows.values()), whole.gone]))


def _known(roster: Roster, whole: ClassList) -> Sequence[Row]:
    """The rows of those whom the course's list already has, with the same role."""
    known = []
    for row in whole.rows.values():
        id = roster.id_of(people.login(row))
        if id and roster[id].person in roster.registered and roster.role(id) == class_lists.role(row):
            known.append(row)
    return known
