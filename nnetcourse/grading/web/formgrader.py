"""What Formgrader's pages get in a course of ours: its time zone, names, decimal commas and versioned writes.

Every server loads this file, so the course's modules are imported only when a page needs them.
"""

import html
import json
import re
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jupyter_server.auth.decorator import authorized
from tornado import web
from tornado.httputil import HTTPHeaders, HTTPServerRequest

from nnetcourse.errors import CourseError
from nnetcourse.grading.web.base import Handler, is_course

if TYPE_CHECKING:
    from nnetcourse.grading.course.directory import Course

_PAGES = re.compile(
    r"/formgrader(/submissions/(?P<submission>[^/]+)/|/manage_assignments/?|/?"
    r"|/(?P<students>manage_students)/?|/(?P<submissions>manage_submissions)/[^/]+/?)$"
)
_STATIC = Path(__file__).parent / "static" / "formgrader"


def _course(settings: dict[str, Any]) -> "Course | None":
    """The course that Formgrader has been switched to, if it is one of ours."""
    from nnetcourse.grading.course.directory import Course

    formgrader = settings.get("nbgrader_formgrader")
    if formgrader and is_course(formgrader.coursedir.root):
        return Course.open(formgrader.coursedir.root)
    return None


def _script(name: str, **values: object) -> bytes:
    """The script's tag, from which it reads its ``values``."""
    data = html.escape(json.dumps(values))
    return f'<script data-values="{data}">{(_STATIC / name).read_text("utf-8")}</script>'.encode()


class Scripts(web.OutputTransform):
    """Sees each of Formgrader's requests, and adds our scripts to the pages that need them."""

    def __init__(self, settings: dict[str, Any], request: HTTPServerRequest) -> None:
        self._settings, self._page = settings, _PAGES.search(request.path)
        if self._page:  # a copy that the browser has kept is of the hand-in of that time
            request.headers.pop("If-None-Match", None)
        # Formgrader keeps the rows that it has read, as if nobody else wrote to the gradebook.
        if "/formgrader/" in request.path and (tables := settings.get("nbgrader_gradebook")):
            tables.db.expire_all()

    def transform_first_chunk(
        self, status_code: int, headers: HTTPHeaders, chunk: bytes, finishing: bool
    ) -> Any:
        if self._page and status_code == 200 and finishing:
            chunk += b"".join(self._scripts(self._page))
            headers["Content-Length"] = str(len(chunk))
            headers["Cache-Control"] = "no-store"
        return status_code, headers, chunk

    def _scripts(self, page: re.Match[str]) -> list[bytes]:
        from nnetcourse.grading.course import policy
        from nnetcourse.grading.web import scores

        if page["students"]:
            return [_script("names.js", view="StudentUI", cell=".name", id="id")]
        if page["submissions"]:
            return [_script("names.js", view="SubmissionUI", cell=".student-name", id="student")]
        course = _course(self._settings)
        if submission := page["submission"]:
            scripts = [_script("commas.js")]
            if course:
                address = f"{self._settings['base_url']}nnetcourse/casilla"
                work = scores.shown_work(course, submission)
                scripts.append(_script("writes.js", address=address, work=work))
            return scripts
        if not course:
            return []
        with suppress(CourseError):  # with no rules to read, the page goes on saying UTC
            return [_script("deadlines.js", zone=policy.load(course).zone.key)]
        return []


class _Score(Handler):
    @web.authenticated
    @authorized
    async def post(self) -> None:
        from nnetcourse.grading.web import clerk, scores

        with self.refusing():
            if not (course := _course(self.settings)):
                raise CourseError("Formgrader ha cambiado de curso: recarga la página.")
            own = clerk.of(course, self.log)
            await own.do(scores.store, own.desk, self.body_as(scores.BoxEdit), self.login)
            self.finish({"saved": True})


ROUTES = [("nnetcourse/casilla", _Score)]
