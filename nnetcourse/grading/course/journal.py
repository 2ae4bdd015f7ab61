"""The journal: a line of JSON for each step, which holds all its events or, if it was cut short, none."""

import getpass
import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from nnetcourse.errors import CourseError
from nnetcourse.grading.course import renaming, stored
from nnetcourse.grading.course.events import Announced, AnyEvent, Event, Renaming

E = TypeVar("E", bound=Event)
_LINE = list[AnyEvent]


def latest(events: Sequence[Event], kind: type[E]) -> E | None:
    return next((event for event in reversed(events) if isinstance(event, kind)), None)


def author() -> str:
    with suppress(KeyError, OSError):
        return os.environ.get("NNETCOURSE_AUTHOR") or os.environ.get("SUDO_USER") or getpass.getuser()
    return ""


class Journal:
    """Whoever reads or adds must hold the course's lock; see ``Term``."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.events: list[Event] = []
        #: It grows whenever events that had been read change. Whoever follows them must then start again.
        self.revision = 0
        #: By assignment and student, the positions of their events.
        self._places: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        #: The bytes and lines read so far, and whether an editor has dropped the last line's end.
        self._size, self._lines, self._unended = 0, 0, False

    def read(self) -> None:
        """Catch up with the file."""
        if not self.path.exists():
            raise CourseError(f"Falta «{self.path}», con las entregas y las notas. Recupéralo de una copia.")
        with self.path.open("rb") as stream:
            stream.seek(self._size)
            for line in stream:
                where, unended = f"{self.path}, línea {self._lines + 1}", not line.endswith(b"\n")
                try:
                    self._take(stored.parse(_LINE, line, where) if line.strip() else [], line)
                except CourseError:
                    if not unended:
                        raise

    def add(self, events: Iterable[Event], via: str) -> None:
        """Store them for good, all or none. Those that do not say where they came from are this user's."""
        user = author()
        if signed := [event if event.via else replace(event, by=user, via=via) for event in events]:
            line = b"\n" * self._unended + stored.dump(_LINE, signed) + b"\n"
            with self.path.open("ab") as stream:
                stream.truncate(self._size)
                stream.write(line)
                stream.flush()
                os.fsync(stream.fileno())
            self._take(signed, line)

    def suppose(self, events: Iterable[Event]) -> None:
        """As if they had been added, for a reader that will add nothing."""
        self._take(list(events), b"")

    def _take(self, events: list[Event], line: bytes) -> None:
        for event in events:
            if isinstance(event, Renaming):
                self._restart([renaming.applied(event, earlier) for earlier in self.events])
            self._append(event)
        self._size, self._lines = self._size + len(line), self._lines + 1
        self._unended = not line.endswith(b"\n")

    def _restart(self, events: list[Event]) -> None:
        self.revision += 1
        self.events = []
        self._places.clear()
        for event in events:
            self._append(event)

    def _append(self, event: Event) -> None:
        for student in ("", *event.grades) if isinstance(event, Announced) else (event.student,):
            self._places[event.assignment][student].append(len(self.events))
        self.events.append(event)

    def assignments(self) -> list[str]:
        return [name for name, students in self._places.items() if name and students]

    def students(self, assignment: str) -> list[str]:
        """Those with any event of their own in the assignment; or, for ``""``, in the class list."""
        return [student for student in self._places[assignment] if student]

    def about(self, assignment: str, *students: str) -> list[Event]:
        """These students' events, in order; with no student, those of the whole assignment."""
        places = self._places[assignment]
        return [self.events[i] for i in sorted({i for id in students or ("",) for i in places.get(id, ())})]

    def position(self, assignment: str, kind: type[Event]) -> int:
        """Where the assignment's last event of this kind is; -1 if it has none."""
        places = reversed(self._places[assignment].get("", ()))
        return next((i for i in places if isinstance(self.events[i], kind)), -1)

    def since(self, assignment: str, kind: type[Event]) -> list[Event]:
        """What has happened to the assignment, or to the course, after its last event of this kind."""
        later = self.events[self.position(assignment, kind) + 1 :]
        return [event for event in later if event.assignment in ("", assignment)]
