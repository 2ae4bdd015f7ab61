"""What is in nbgrader's exchange, whose it is, and when it arrived. It does not load nbgrader."""

import errno
import logging
import os
import stat
import sys
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from jupyter_core.paths import jupyter_config_path
from traitlets.config import Application, Config

from nnetcourse.errors import CourseError
from nnetcourse.files import files_in
from nnetcourse.grading.course import assignments, dates, layouts, works
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.events import HandIn
from nnetcourse.grading.course.roster import safe_id
from nnetcourse.grading.course.term import Term
from nnetcourse.grading.intake import arrivals
from nnetcourse.grading.intake.arrivals import Arrival
from nnetcourse.grading.intake.sources import DAMAGED, Member, Refused, Unpacker, in_folder
from nnetcourse.notebook import cells
from nnetcourse.notebook.cells import text

#: nbgrader's own default.
_ROOT = "/usr/local/share/nbgrader/exchange"


@dataclass(frozen=True)
class Envelope:
    """One submission's folder."""

    folder: Path
    student: str
    status: os.stat_result
    #: When the folder appeared, whatever has been done to its files since.
    appeared: datetime
    #: The time in the folder's name, which the student's process wrote; never later than that.
    claimed: datetime
    record: Arrival | None

    def time_of(self, parcel: str) -> datetime:
        """When the files with this hash arrived. Ask after reading them, to cover any change meanwhile."""
        if self.record and self.record.parcel == parcel != "":
            return self.record.time
        return _last_change(self.folder)


def configuration(course: Course) -> Config:
    """nbgrader's, as its commands read it in the course's directory."""
    log = logging.Logger("nbgrader")
    log.addHandler(logging.NullHandler())
    application = Application(log=log)
    application.load_config_file("nbgrader_config", [str(course.root), *jupyter_config_path()])
    return application.config


def envelopes(
    term: Term, inbound: Path, assignment: str, *, check_owner: bool
) -> tuple[list[Envelope], list[Path]]:
    """Those sent under any name that the assignment has had; and the folders that are not to be believed.

    If a name has been that of several assignments, each submission's notebook says which it is for.
    """
    former, in_use = assignments.former_bearers(term.journal), term.course.assignments()
    names = [assignment, *(old for old, bearers in former.items() if assignment in bearers)]
    found, ignored = [], []
    for folder in sorted(inbound.iterdir()):
        if not (name := next((name for name in names if f"+{name}+" in folder.name), None)):
            continue
        student, _, rest = folder.name.partition(f"+{name}+")
        bearers = [name] if name in in_use else []
        bearers += sorted(former.get(name, set()) - {name})
        if len(bearers) > 1 and _likest(term, folder, bearers) != assignment:
            continue
        try:
            status = folder.lstat()
            claimed = dates.parse(rest.rsplit("+", 1)[0], term.policy.zone)
        except (OSError, ValueError):
            ignored.append(folder)
            continue
        record = arrivals.load(term.course, folder)
        is_forged = _is_forged(student, status.st_uid) or (record and record.is_forged)
        if safe_id(student) != student or (check_owner and is_forged):
            ignored.append(folder)
        else:
            appeared = record.time if record else _changed(status)
            found.append(Envelope(folder, student, status, appeared, min(claimed, appeared), record))
    return found, ignored


def _likest(term: Term, folder: Path, candidates: list[str]) -> str:
    """The assignment whose releases a submission's notebooks are most like; in a tie, the first."""
    signs: set[str] = set()
    with suppress(Refused, OSError, cells.Unreadable):
        for member in members(folder, folder.lstat()):
            if member.open and member.parts[-1].endswith(".ipynb"):
                with member.open() as stream:
                    signs |= layouts.signs(cells.of(cells.loads(stream.read(cells.MAX_NOTEBOOK_MB << 20))))

    def shared(assignment: str) -> int:
        with suppress(CourseError):  # it has gone, or has not been generated
            return max(
                len(signs.intersection(release.signs)) for release in term.released(assignment).layouts
            )
        return 0

    return max(candidates, key=shared)


def members(folder: Path, status: os.stat_result) -> list[Member]:
    """The files of a submission, given its folder's ``lstat``. Raises ``Refused`` if that is a link."""
    if not stat.S_ISDIR(status.st_mode):
        raise Refused("link-for-folder")
    return [member for member in in_folder(folder, status.st_uid) if member.parts != (works.TIMESTAMP,)]


def record_arrivals(course: Course, inbound: Path) -> None:
    """Record each submission that has no record yet. It needs neither the course's lock nor its rules."""
    for folder in inbound.glob("[!.]*+*+*"):
        if not arrivals.is_recorded(course, folder) and (arrival := _examined(folder)):
            arrivals.save(course, folder, arrival)


def _examined(folder: Path) -> Arrival | None:
    """None if it has gone meanwhile."""
    try:
        status = folder.lstat()
    except FileNotFoundError:
        return None
    is_forged = _is_forged(folder.name.partition("+")[0], status.st_uid)
    unpacker = Unpacker()
    try:
        with TemporaryDirectory() as scratch:
            unpacker.unpack(members(folder, status), Path(scratch))
        return Arrival(_last_change(folder), unpacker.digest, is_forged)
    except (Refused, OSError, *DAMAGED) as error:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise
        return Arrival(_changed(status), "", is_forged)


def uncollected(term: Term, names: Collection[str]) -> Iterator[tuple[str, str]]:
    """The assignment and the student of each submission that is newer than all of theirs in the journal."""
    config = configuration(term.course)
    roots = (config[section].get("root") for section in ("ExchangeCollect", "Exchange"))
    inbound = Path(next(filter(None, roots), _ROOT), term.course.identity.course_id, "inbound")
    if not os.access(inbound, os.R_OK | os.X_OK):
        return
    for assignment in names:
        sent, _ = envelopes(
            term, inbound, assignment, check_owner=config.ExchangeCollect.get("check_owner", True)
        )
        last = {one.student: one for one in sorted(sent, key=lambda one: one.claimed)}
        for student, one in last.items():
            known = [event for event in term.journal.about(assignment, student) if isinstance(event, HandIn)]
            label = text(one.folder.name)
            if not any(old.label == label or (old.time and old.time >= one.claimed) for old in known):
                yield assignment, student


def _last_change(folder: Path) -> datetime:
    """The kernel sets ``ctime`` at every write, rename or ``touch``, and no user can put it back."""
    paths = {above for path in files_in(folder) for above in (path, *path.parents)}
    return max(_changed(path.lstat()) for path in {folder, *paths} if path.is_relative_to(folder))


def _changed(status: os.stat_result) -> datetime:
    return datetime.fromtimestamp(status.st_ctime, UTC)


def _is_forged(student: str, owner: int) -> bool:
    """Whether another user made the folder. Where all share one account, ownership says nothing."""
    if sys.platform == "win32" or owner in (0, os.getuid()):
        return False
    import pwd

    try:
        return pwd.getpwnam(student).pw_uid != owner
    except KeyError:
        pass
    try:
        # Some hubs put a prefix before the login, as in jupyter-ana.
        return not pwd.getpwuid(owner).pw_name.endswith(f"-{student}")
    except KeyError:
        return False
