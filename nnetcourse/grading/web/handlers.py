"""The marking page's routes."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from jupyter_server.auth.decorator import allow_unauthenticated, authorized
from jupyter_server.utils import url_path_join
from tornado import web

from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.journal import author
from nnetcourse.grading.results.markup import as_typed, render
from nnetcourse.grading.web import PAGE, clerk
from nnetcourse.grading.web.base import MAX_REQUEST, Handler
from nnetcourse.grading.web.desk import PageRequest

_STATIC = Path(__file__).parent / "static"


class _Page(Handler):
    def initialize(self, clerk: clerk.Clerk) -> None:
        self.clerk = clerk

    @web.authenticated
    @authorized
    def get(self, assignment: str | None) -> None:
        course = self.clerk.desk.course
        if assignment and assignment not in course.assignments():
            raise web.HTTPError(404)
        values = {
            "base": url_path_join(self.base_url, "nnetcourse"),
            "assignment": assignment,
            "assignments": {name: len(course.students(name)) for name in course.assignments()},
            "course": course.identity.course_id,
            "login": self.login,
            "marker": self.login or author(),
            "xsrf": self.xsrf_token.decode(),
        }
        self.finish(render("marking.html" if assignment else "assignments.html", __package__, **values))

    @web.authenticated
    @authorized
    async def post(self, assignment: str) -> None:
        with self.refusing():
            request = self.body_as(PageRequest)
            request = replace(request, marker=self.login or request.marker)
            reply = await self.clerk.do(self.clerk.desk.answer, assignment, request)
            self.finish(reply | {"trouble": self.clerk.trouble})


class _Preview(Handler):
    @web.authenticated
    @authorized
    def post(self) -> None:
        self.finish({"html": as_typed(self.request.body[:MAX_REQUEST].decode(errors="replace").strip())})


class _Static(web.RequestHandler):
    """The package's own scripts and styles. They need no login: a Hub would refuse a module's request."""

    @allow_unauthenticated
    def get(self, name: str, kind: str) -> None:
        if not (_STATIC / name).is_file():
            raise web.HTTPError(404)
        self.set_header("Content-Type", f"text/{'javascript' if kind == 'js' else kind}; charset=utf-8")
        self.set_header("Cache-Control", "no-cache")
        self.finish((_STATIC / name).read_bytes())


def routes(server: Any) -> list[tuple]:
    """Under the base URL of a server whose folder is a course."""
    own = clerk.of(Course.open(server.root_dir), server.log)
    # A server that was killed may have left marks that the views do not have.
    own.soon()
    return [
        (rf"{PAGE}(?:/([^/]+))?/?", _Page, {"clerk": own}),
        ("nnetcourse/vista", _Preview),
        (r"nnetcourse/static/([a-z]+\.(js|css))", _Static),
    ]
