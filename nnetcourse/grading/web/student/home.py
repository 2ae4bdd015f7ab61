"""A student's lessons and assignments on a Hub, which take corrections while they are being worked on."""

import os
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from nnetcourse import workspace
from nnetcourse.grading.web.places import Places
from nnetcourse.notebook import merging
from nnetcourse.notebook.editions import Copy, essence, exact_hash, free_name

LESSONS, ASSIGNMENTS = "lecciones", "tareas"


@dataclass(frozen=True)
class News:
    """What became of one file. Names are from the home."""

    name: str
    how: Literal["added", "replaced", "merged", "beside"]
    #: The headings under which a notebook changed.
    sections: list[str] = field(default_factory=list)
    #: Where the new edition is, if it went beside the file.
    beside: str = ""

    @property
    def assignment(self) -> str:
        """Empty for a lesson."""
        part, folder, *_ = self.name.split("/")
        return folder if part == ASSIGNMENTS else ""


class Home(Copy):
    """A copy that merges a new edition into the student's own, where that loses nothing.

    Lessons follow the course by themselves. An assignment waits to be fetched again, since its correction may
    add an exercise, which counts only for those who have it. Nothing is written until it is saved.
    """

    def __init__(self, directory: Path, places: Places) -> None:
        super().__init__(directory, directory / workspace.MANIFEST)
        self.places = places
        self._is_first = not self.notes["files"]
        #: For each file rewritten here: its hash now, and the one that an open tab knows it by.
        self._rewritten: dict[str, list[str]] = self.notes.setdefault("rewritten", {})
        self._news: dict[str, dict[str, Any]] = self.notes.setdefault("news", {})
        #: The editions of assignments' files that the student has been told they can fetch.
        self._announced: dict[str, str] = self.notes.setdefault("announced", {})

    def update_lessons(self) -> None:
        workspace.follow(self, (LESSONS,), self.places.lessons)

    def offer(self, name: str, content: bytes, *, hold: bool = False, apart: bool = False) -> None:
        if not (self.is_latest(name, content) and os.path.lexists(self.directory / name)):
            self._bring(name, content)

    def outdated(self, assignment: str) -> dict[str, bytes]:
        """By name, the released files that have been corrected or added since the student fetched them."""
        if not (self.directory / ASSIGNMENTS / assignment).is_dir():
            return {}
        released, found = self._released(assignment), {}
        is_recorded = any(map(self.given, released))
        for name, original in released.items():
            content = original.read_bytes()
            if not self.is_latest(name, content) and (is_recorded or self._is_behind(name, content)):
                found[name] = content
        return found

    def fetch(self, assignment: str) -> None:
        """Bring its corrections and what is missing; or, if it has none, a blank copy of what is edited."""
        corrected = self.outdated(assignment)
        for name, original in self._released(assignment).items():
            content = original.read_bytes()
            if name in corrected or not os.path.lexists(self.directory / name):
                self._bring(name, content)
            elif corrected:
                self.note(name, content)
            elif self._is_behind(name, content):
                self._bring(name, content)
            else:
                self._put_beside(name, content, [])
                self.note(name, content)

    def mend(self, name: str) -> None:
        """After a save: a tab that was open during an update has written the older edition over it."""
        original = self._original(name)
        if name not in self._rewritten or not original.is_file():
            return
        content = original.read_bytes()
        if self.is_latest(name, content) and self._is_behind(name, content):
            self._bring(name, content)
            if not self.done.replaced:  # it has gone beside, and once is enough
                del self._rewritten[name]
            self.save()

    def known_hash(self, name: str, present: str) -> str:
        """The hash that the file had before any update rewrote it, unless it has been saved since."""
        now, before = self._rewritten.get(name, (present, present))
        return before if now == present else present

    def has_corrections_to_tell(self) -> bool:
        if any(news["how"] != "added" for news in self._news.values()):
            return True
        return not self._corrections().items() <= self._announced.items()

    def take_news(self) -> list[News]:
        """What has been written since the last call. The student is now told, also of what is outdated."""
        news = [News(**stored) for stored in self._news.values()]
        self._news.clear()
        self._announced |= self._corrections()
        return news

    def _corrections(self) -> dict[str, str]:
        every = (self.outdated(assignment) for assignment in self.places.released())
        return {name: exact_hash(content) for files in every for name, content in files.items()}

    def _released(self, assignment: str) -> dict[str, Path]:
        """The assignment's files in the exchange, by their name in the home."""
        originals = self.places.originals(assignment)
        return {f"{ASSIGNMENTS}/{assignment}/{name}": path for name, path in originals.items()}

    def _is_behind(self, name: str, content: bytes) -> bool:
        """Whether the student has the file, and it does not come from this edition."""
        own = self.directory / name
        return own.is_file() and not merging.comes_from(own.read_bytes(), content)

    def _original(self, name: str) -> Path:
        part, _, rest = name.partition("/")
        return self.places.lessons / name if part == LESSONS else self.places.exchange / "outbound" / rest

    def _bring(self, name: str, content: bytes) -> None:
        target = self.directory / name
        if not os.path.lexists(target):
            self.done.added.append(self._write(target, merging.stamped(content)))
            if not (self._is_first and name.startswith(LESSONS)):
                self._tell(News(name, "added"))
        elif target.is_file():
            self._update(name, target.read_bytes(), content)
        else:
            self._put_beside(name, content, [])
        self.note(name, content)

    def _update(self, name: str, own: bytes, content: bytes) -> None:
        if content == own or merging.stamped(content) == own:
            return
        sections = merging.changed_sections(own, content)
        if not self.is_edited(name):
            self._rewrite(News(name, "replaced", sections), own, merging.stamped(content))
        elif merging.comes_from(own, content):
            return
        elif both := merging.merged(own, content):
            self._rewrite(News(name, "merged", sections), own, both)
        else:
            self._put_beside(name, content, sections)

    def _rewrite(self, news: News, old: bytes, new: bytes) -> None:
        self._rewritten[news.name] = [exact_hash(new), self.known_hash(news.name, exact_hash(old))]
        self.done.replaced.append(self._write(self.directory / news.name, new))
        self._tell(news)

    def _put_beside(self, name: str, content: bytes, sections: list[str]) -> None:
        """Unless the file, or a copy beside it, is this edition with no edits."""
        own = self.directory / name
        for path in (own, *own.parent.glob(f"{own.stem}_nueva*")):
            if path.is_file() and essence(path.read_bytes()) == essence(content):
                return
        self.done.beside.append(copy := self._write(free_name(own), merging.stamped(content)))
        self._tell(News(name, "beside", sections, copy.relative_to(self.directory).as_posix()))

    def _tell(self, news: News) -> None:
        self._news[news.name] = asdict(news)
