"""The marking page, as a Jupyter Server extension. Every server loads this file, so it imports nothing."""

import re
from functools import partial
from typing import Any

#: Under the server's base URL.
PAGE = "nnetcourse/puntuar"


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    """Formgrader and the reports work anywhere. The page needs the server's folder to be a course."""
    from nnetcourse.grading.web import base, formgrader, reports

    application = server.web_app
    application.add_transform(partial(formgrader.Scripts, application.settings))
    routes: list[tuple] = [*formgrader.ROUTES, *reports.ROUTES]
    if base.is_course(server.root_dir):
        from nnetcourse.grading.web import handlers

        routes += handlers.routes(server)
    prefix = re.escape(server.base_url)
    application.add_handlers(".*$", [(prefix + path, *rest) for path, *rest in routes])
