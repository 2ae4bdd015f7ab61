"""When each of a student's works arrived, from the times that were claimed for them.

A zip of Moodle's has the files and its worksheet has the times. If the two were downloaded on different
days, one work's time is claimed for another, and so a time may have several claimants.
"""

from collections.abc import Iterable
from datetime import datetime

from nnetcourse.grading.course.events import HandIn


class Claims:
    def __init__(self, hand_ins: Iterable[HandIn]) -> None:
        #: By time, the works that claim it, in the order in which they were collected.
        self._claimants: dict[datetime, list[str]] = {}
        #: By work, in that same order, the first time that was claimed for it, if any was.
        self._first: dict[str, datetime | None] = {}
        for each in hand_ins:
            self._first[each.work] = self._first.get(each.work) or each.time
            if each.time:
                self._claimants.setdefault(each.time, []).append(each.work)
        #: By time, the work that really arrived then. It is the first to claim it, but for ``_place``.
        self.owners = {time: works[0] for time, works in self._claimants.items()}
        self._homeless: set[str] = set()
        for work in filter(self.is_timed, self._first):
            self._place(work)

    def _place(self, work: str) -> None:
        """A work that has no time takes the only one that it can have had, if its owner has another."""
        if self.times_of(work):
            return
        claimed = (time for time, works in self._claimants.items() if work in works)
        spare = [time for time in claimed if len(self.times_of(self.owners[time])) > 1]
        if len(spare) == 1:
            self.owners[spare[0]] = work
        else:
            self._homeless.add(work)

    def is_timed(self, work: str) -> bool:
        return self._first[work] is not None

    def times_of(self, work: str) -> list[datetime]:
        """In order."""
        return sorted(time for time, owner in self.owners.items() if owner == work)

    def is_latest_in_doubt(self) -> bool:
        """Whether the claims allow another work to be the latest, or it to have arrived earlier."""
        work = self.owners[max(self.owners)]
        return self._is_wanted(work) or self._may_not_be_a_return(work) or self._may_be_earlier(work)

    def _is_wanted(self, work: str) -> bool:
        """One of its times is claimed by a work that has no other."""
        return any(self._homeless.intersection(self._claimants[time]) for time in self.times_of(work))

    def _may_not_be_a_return(self, work: str) -> bool:
        """The student went back to it; or handed in again the work before, which claims that time too."""
        if len(self.times_of(work)) < 2:
            return False
        *_, before, last = sorted(self.owners)
        return self.owners[before] != work and self.owners[before] in self._claimants[last]

    def _may_be_earlier(self, work: str) -> bool:
        """An earlier time was claimed for it first, and the work that has that time had arrived before."""
        first = self._first[work]
        if not first or first >= self.times_of(work)[0]:
            return False
        return self.times_of(self.owners[first])[0] < first
