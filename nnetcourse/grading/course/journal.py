"""The journal: a line of JSON for each step, which holds all its events or, if it was cut short, none."""

import getpass
import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO, TypeVar

from nnetcourse.errors import CourseError
from nnetcourse.grading.course import renaming, stored
from nnetcourse.grading.course.events import Announced, AnyEvent, Event, Renaming

E = TypeVar("E", bound=Event)
LINE = list[AnyEvent]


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
        #: The bytes and lines read so far; and how those bytes end, with the last line that has events.
        self._size, self._lines, self._end = 0, 0, b""

    def read(self) -> None:
        """Catch up with the file. If another has been put in its place, read that from its start."""
        if not self.path.exists():
            raise CourseError(f"Falta «{self.path}», con las entregas y las notas. Recupéralo de una copia.")
        with self.path.open("rb") as stream:
            if not self._is_continued(stream):
                self._size, self._lines, self._end = 0, 0, b""
                self._restart([])
                stream.seek(0)
            self.take_lines(stream)

    def _is_continued(self, stream: BinaryIO) -> bool:
        """Whether the file still has what was read. If so, the stream is left just after that."""
        stream.seek(self._size - len(self._end))
        return stream.read(len(self._end)) == self._end

    def take_lines(self, lines: Iterable[bytes]) -> None:
        """The file's next lines. A last one that was cut short is left out."""
        for line in lines:
            where = f"{self.path}, línea {self._lines + 1}"
            try:
                events = stored.parse(LINE, line, where) if line.strip() else []
            except CourseError:
                if line.endswith(b"\n"):
                    raise
            else:
                self._take(events)
                self._advance(line)

    def add(self, events: Iterable[Event], via: str) -> None:
        """Store them for good, all or none. Those that do not say where they came from are this user's."""
        user = author()
        signed = [event if event.via else replace(event, by=user, via=via) for event in events]
        if not signed:
            return
        line = stored.dump(LINE, signed) + b"\n"
        if self._end and not self._end.endswith(b"\n"):  # an editor has dropped the last line's end
            line = b"\n" + line
        with self.path.open("r+b") as stream:
            if not self._is_continued(stream) or b"\n" in stream.read():
                raise CourseError("Otro programa acaba de cambiar el diario del curso. Repítelo.")
            stream.truncate(self._size)
            stream.seek(self._size)
            stream.write(line)
            stream.flush()
            os.fsync(stream.fileno())
        self._take(signed)
        self._advance(line)

    def supposing(self, events: Iterable[Event]) -> "Journal":
        """A copy as it would be with these events too, which is only for reading."""
        other = Journal(self.path)
        other._restart(self.events)
        other._take(events)
        return other

    def has(self, event: Event) -> bool:
        """Whether this very event was stored, as by a command that was killed before it could say so."""
        return any(old == event and old.at == event.at for old in self.about(event.assignment, event.student))

    def _take(self, events: Iterable[Event]) -> None:
        for event in events:
            if isinstance(event, Renaming):
                self._restart([renaming.applied(event, earlier) for earlier in self.events])
            self._append(event)

    def _advance(self, line: bytes) -> None:
        self._size += len(line)
        self._lines += 1
        self._end = line if line.strip() else self._end + line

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
