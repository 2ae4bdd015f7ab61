"""Set a class up, or bring it up to date. Root writes only in its own folders, never inside a user's."""

import json
import os
import pwd
import shutil
import sys
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from deploy import accounts, generated
from deploy.layout import Layout
from deploy.settings import Settings
from nnetcourse.errors import CourseError
from nnetcourse.grading.intake.class_lists import ClassList
from nnetcourse.paths import HANDOUT

_HERE = Path(__file__).resolve().parent


@dataclass(frozen=True)
class Installed:
    """The logins that got a new account, and what became of the assignments and the class list."""

    new_accounts: list[str]
    course: str


def install(layout: Layout, settings: Settings, people: ClassList, solutions: Path | None) -> Installed:
    """Every step can be repeated, so after a failure the same command finishes the job."""
    os.umask(0o022)
    _folder(layout.root, 0o755)
    _folder(layout.hub, 0o700)
    if not layout.settings.exists():
        generated.write(layout.settings, Settings(course=settings.course).to_json(), 0o600)
    _folder(layout.logs, 0o700)
    for folder in (layout.homes, layout.run):
        _folder(folder, 0o711)
    returning = layout.former_logins(Settings.load(layout.settings))
    new_accounts = accounts.create(layout, settings)
    grader = pwd.getpwnam(settings.grader)
    _make_exchange(layout, settings, grader)
    _make_notices(layout, settings, grader)
    # The Hub runs from copies, so the checkout can move or change.
    _copy(_HERE, layout.hub / "deploy")
    _copy(_HERE / "jupyter", layout.jupyter)
    generated.write_all(layout, settings, grader)
    # A former login has somebody's work, so it stays closed until the course agrees on whose it is.
    generated.write(layout.settings, _without(settings, returning).to_json(), 0o600)
    course = _make_course(layout, settings, grader, people, solutions)
    generated.write(layout.settings, settings.to_json(), 0o600)
    return Installed(new_accounts, course)


def _without(settings: Settings, logins: list[str]) -> Settings:
    return replace(
        settings,
        students=tuple(login for login in settings.students if login not in logins),
        instructors=tuple(login for login in settings.instructors if login not in logins),
    )


def _folder(path: Path, mode: int, owner: pwd.struct_passwd | None = None) -> None:
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    # Through a descriptor, since the grader could put a link in the place of a folder of the exchange.
    descriptor = os.open(path, os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        if owner:
            os.fchown(descriptor, owner.pw_uid, owner.pw_gid)
        os.fchmod(descriptor, mode)
    finally:
        os.close(descriptor)


def _make_exchange(layout: Layout, settings: Settings, grader: pwd.struct_passwd) -> None:
    """nbgrader wants a root that everyone can write. The sticky bits keep each user to their own entries."""
    course = layout.exchange / settings.course
    _folder(layout.exchange, 0o700 if not course.exists() else 0o1777)
    _folder(course, 0o755, grader)
    for name, mode in (("outbound", 0o755), ("inbound", 0o3733), ("feedback", 0o711), (HANDOUT, 0o755)):
        _folder(course / name, mode, grader)
    _folder(layout.exchange, 0o1777)


def _make_notices(layout: Layout, settings: Settings, grader: pwd.struct_passwd) -> None:
    """Its user reads each file and the grader writes it. The folder is root's, so neither can replace it."""
    _folder(layout.notices, 0o755)
    for login in settings.logins:
        (notice := layout.notices / login).touch(0o400)
        os.chown(notice, pwd.getpwnam(login).pw_uid, grader.pw_gid)
        notice.chmod(0o460)


def _copy(source: Path, target: Path) -> None:
    """Replace ``target`` with a copy that has ordinary permissions, whatever the source's are."""
    if source == target:
        return
    if target.exists():
        shutil.rmtree(target)
    for file in source.rglob("*"):
        if file.is_file() and "__pycache__" not in file.parts:
            copy = target / file.relative_to(source)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)


def _make_course(
    layout: Layout,
    settings: Settings,
    grader: pwd.struct_passwd,
    people: ClassList,
    solutions: Path | None,
) -> str:
    whole = replace(people, gone=layout.former_logins(settings))
    with TemporaryDirectory(dir=layout.run) as scratch:
        # The grader's group can read this copy of the solutions, and only root can change it.
        lent = Path(scratch, "solutions")
        if solutions:
            _copy(solutions, lent)
        os.chown(scratch, 0, grader.pw_gid)
        Path(scratch).chmod(0o750)
        request = {
            "directory": str(layout.course),
            "course": settings.course,
            "solutions": solutions and str(lent),
            "class_list": asdict(whole),
        }
        done = accounts.run_as(
            grader.pw_uid,
            grader.pw_gid,
            [sys.executable, "-I", "-c", (_HERE / "make_course.py").read_text(encoding="utf-8")],
            layout.environment(settings, settings.grader, grader.pw_uid),
            json.dumps(request),
        )
    if done.returncode:
        raise CourseError(f"No se pudo preparar el curso: {done.stderr.strip()}")
    return done.stdout.strip()
