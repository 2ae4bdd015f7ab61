"""``nnetcourse moodle``: a teacher's token, and which of Moodle's assignments each of ours is."""

import re
from collections.abc import Sequence
from contextlib import suppress
from urllib.parse import parse_qs, urlsplit

from nnetcourse.errors import CourseError
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.events import MoodleLink
from nnetcourse.grading.course.journal import latest
from nnetcourse.grading.moodle import tokens
from nnetcourse.grading.moodle.activity import activities
from nnetcourse.grading.moodle.site import Json, Site, Unreachable, root_of
from nnetcourse.grading.results.changes import Settled, opened, settle
from nnetcourse.spanish import folded, listed


def moodle(
    course: Course, url: str, user: str | None = None, paste: bool = False, links: Sequence[str] = ()
) -> Settled[str]:
    """If ``url`` is a course's page, only that course is searched."""
    site = _sign_in(root_of(url), user, paste)
    name = site.ask("core_webservice_get_site_info")["fullname"]
    page, everything = urlsplit(url), activities(site)
    wanted = parse_qs(page.query).get("id", []) if page.path.endswith("/course/view.php") else []
    offered = [one for one in everything if not wanted or str(one["course"]) in wanted]
    if not offered:
        raise CourseError(f"{name} no puede calificar ninguna tarea de ese Moodle, o de ese curso.")
    chosen = dict(_given(course, link, everything) for link in links)
    with opened(course, "moodle") as term:
        old = {ours: latest(term.journal.about(ours), MoodleLink) for ours in course.assignments()}
        for ours, link in old.items():
            for one in everything:
                if link and (link.site, link.activity) == (site.url, one["id"]):
                    chosen.setdefault(ours, one)
        # A name alone never leads out of the Moodle courses that already have a link.
        homes = {one["course"] for one in chosen.values()}
        near = [one for one in offered if wanted or not homes or one["course"] in homes]
        for ours in old:
            if ours not in chosen and len(found := _namesakes(ours, near)) == 1:
                chosen[ours] = found[0]
        if len({one["id"] for one in chosen.values()}) < len(chosen):
            raise CourseError(
                "Dos tareas quedarían enlazadas con la misma de Moodle. Usa --link para cada una."
            )
        new = (_link(ours, site, one) for ours, one in chosen.items())
        term.add(link for link in new if link != old[link.assignment])
        where = "no se guarda." if tokens.is_shared_account() else f"está en {tokens.path(site.url)}"
        lines = [f"Conectado a {site.url} como {name}. El token {where}"]
        lines += [f"  {ours} ↔ {chosen[ours]['title'] if ours in chosen else 'sin enlazar'}" for ours in old]
        if len(chosen) < len(old) and (free := [one for one in offered if one not in chosen.values()]):
            lines.append("Para enlazar una, repite la orden con --link TAREA=NÚMERO. En Moodle hay:")
            lines.append(listed((f"  {one['cmid']}  {one['title']}" for one in free), 40, "\n"))
        return settle(term, "\n".join(lines), decided=False)


def _link(ours: str, site: Site, one: Json) -> MoodleLink:
    return MoodleLink(
        assignment=ours, site=site.url, course=one["course"], activity=one["id"], title=one["title"]
    )


def _sign_in(url: str, user: str | None, paste: bool) -> Site:
    """With the stored token if it still works, and no other way is asked for."""
    if user or paste or tokens.is_shared_account():
        return tokens.sign_in(url, user, paste)
    try:
        site = tokens.site(url)
        site.ask("core_webservice_get_site_info")
    except Unreachable:
        raise
    except CourseError:
        return tokens.sign_in(url)
    return site


def _given(course: Course, link: str, offered: list[Json]) -> tuple[str, Json]:
    """From ``TAREA=NÚMERO``, with the number in the address of its page, or that whole address."""
    ours, _, theirs = link.partition("=")
    course.require(ours)
    with suppress(StopIteration):
        return ours, next(
            one for one in offered if re.fullmatch(rf"(.*[?&]id=)?{one['cmid']}([&#].*)?", theirs)
        )
    raise CourseError(
        f"No puedes calificar en Moodle ninguna tarea con el número «{theirs}», el «id» de su dirección."
    )


def _namesakes(ours: str, offered: list[Json]) -> list[Json]:
    """Those that have our whole name; or, within one course, start with its number, as «Tarea 1» does."""

    def words(name: str) -> str:
        return f" {' '.join(re.findall(r'[0-9]+|[^0-9 ]+', folded(name)))} "

    whole = [one for one in offered if words(ours) in words(one["name"])]
    start, alone = re.match(r" \w+ \d+ ", words(ours)), len({one["course"] for one in offered}) == 1
    if not alone and not start:  # any course may have a «Proyecto»
        return []
    return whole or [one for one in offered if start and alone and words(one["name"]).startswith(start[0])]
