"""One thread for each course that a server works on."""

import asyncio
import atexit
import logging
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

from tornado.ioloop import IOLoop

from nnetcourse.errors import CourseError
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.web.desk import Desk

#: The views follow after this many seconds without a request, and never later than the second figure.
_QUIET, _AT_MOST = 1.0, 30.0


class Clerk:
    """Works the desk in a thread of its own, and publishes between one request and the next."""

    def __init__(self, course: Course, log: logging.Logger) -> None:
        self.desk, self._log, self._thread = Desk(course), log, ThreadPoolExecutor(1)
        self._timer: Any = None
        self._since: float | None = None
        #: Why the views could not be brought in step, the last time.
        self.trouble = ""

    async def do(self, work: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return await asyncio.wrap_future(self._thread.submit(work, *arguments))
        finally:
            self.soon()

    def soon(self) -> None:
        loop, self._since = IOLoop.current(), self._since or time.monotonic()
        if self._timer:
            loop.remove_timeout(self._timer)
        wait = min(_QUIET, self._since + _AT_MOST - time.monotonic())
        self._timer = loop.call_later(wait, self._thread.submit, self._publish)

    def finish(self) -> None:
        if self._since:
            self._publish()

    def _publish(self) -> None:
        self._since = None
        try:
            self.desk.publish()
            self.trouble = ""
        except Exception as error:  # the marks are stored, and the next command will try again
            self.trouble = f"Lo puntuado está guardado, pero aún no ha llegado a las notas. {error}"
            self._log.warning(self.trouble, exc_info=not isinstance(error, CourseError))


@cache
def of(course: Course, log: logging.Logger) -> Clerk:
    clerk = Clerk(course, log)
    atexit.register(clerk.finish)
    return clerk
