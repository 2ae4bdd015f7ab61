"""Who is enrolled in one of Moodle's courses, read through the web services."""

import html
from dataclasses import dataclass
from itertools import count

from nnetcourse.grading.moodle.site import Json, Rejected, Site, understood

PAGE_SIZE = 500
_FIELDS = "id,firstname,lastname,fullname,email,idnumber,roles,groups"


@dataclass(frozen=True)
class Enrolled:
    """A text that Moodle does not show to this teacher is empty."""

    user: int
    name: str
    given_name: str
    surnames: str
    email: str
    document: str
    #: The short names of their roles.
    roles: tuple[str, ...]
    #: Either is None if Moodle does not tell it of anyone.
    groups: tuple[str, ...] | None
    suspended: bool | None


@understood()
def enrolled(site: Site, course: int) -> list[Enrolled]:
    """Everyone whom the token's owner can see, teachers included."""
    users = _users(site, course, userfields=_FIELDS)
    try:
        # A user's own ``suspended`` is about their account, and says nothing of the enrolment.
        active = {user["id"] for user in _users(site, course, userfields="id", onlyactive=1)}
    except Rejected as error:
        if error.code != "nopermissions":
            raise
        active = None
    has_groups = any("groups" in user for user in users)
    return [
        Enrolled(
            user=user["id"],
            name=_text(user["fullname"]),
            given_name=_text(user.get("firstname")),
            surnames=_text(user.get("lastname")),
            email=_text(user.get("email")).lower(),
            document=_text(user.get("idnumber")),
            roles=tuple(role["shortname"] for role in user.get("roles", ())),
            groups=tuple(_text(group["name"]) for group in user.get("groups", ())) if has_groups else None,
            suspended=None if active is None else user["id"] not in active,
        )
        for user in users
    ]


def _users(site: Site, course: int, **options: object) -> list[Json]:
    users: dict[int, Json] = {}
    # A page lacks those whom the teacher may not see, so a short one need not be the last.
    for start in count(0, PAGE_SIZE):
        wanted = options | {"limitfrom": start, "limitnumber": PAGE_SIZE}
        pairs = [{"name": name, "value": value} for name, value in wanted.items()]
        page = site.ask("core_enrol_get_enrolled_users", courseid=course, options=pairs)
        if not (new := {user["id"]: user for user in page if user["id"] not in users}):
            break
        users |= new
    return list(users.values())


def _text(value: str | None) -> str:
    return " ".join(html.unescape(value or "").split())
