"""What is in nbgrader's exchange, as far as the names of its folders tell. It does not load nbgrader."""

import logging
import os
import sys
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from jupyter_core.paths import jupyter_config_path
from traitlets.config import Application, Config

from nnetcourse.grading.course import assignments, dates
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.events import HandIn
from nnetcourse.grading.course.roster import safe_id
from nnetcourse.grading.course.term import Term
from nnetcourse.notebook.cells import text

#: nbgrader's own default.
_ROOT = "/usr/local/share/nbgrader/exchange"


@dataclass(frozen=True)
class Envelope:
    """One submission's folder."""

    folder: Path
    student: str
    status: os.stat_result
    #: The time in the folder's name, which the student's process wrote; never later than the folder's own.
    claimed: datetime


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
    """Those sent under any name that the assignment has had; and the folders that are not to be believed."""
    former = assignments.present_names(term.journal)
    found, ignored = [], []
    for folder in sorted(inbound.iterdir()):
        for name in (assignment, *(old for old, now in former.items() if now == assignment)):
            student, is_its, rest = folder.name.partition(f"+{name}+")
            if is_its:
                break
        else:
            continue
        try:
            status = folder.lstat()
            claimed = dates.parse(rest.rsplit("+", 1)[0], term.policy.zone)
        except (OSError, ValueError):
            ignored.append(folder)
            continue
        if safe_id(student) != student or (check_owner and _is_forged(student, status.st_uid)):
            ignored.append(folder)
        else:
            found.append(Envelope(folder, student, status, min(claimed, changed(status))))
    return found, ignored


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


def changed(status: os.stat_result) -> datetime:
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
