"""«Mis tareas»: the extension of a student's Jupyter Server on a Hub. Nothing here imports nbgrader."""

from typing import Any


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _link_jupyter_server_extension(server: Any) -> None:
    from nnetcourse.grading.web.student.contents import HomeContents

    server.contents_manager_class = HomeContents


def _load_jupyter_server_extension(server: Any) -> None:
    from nnetcourse.grading.web.student import handlers

    handlers.load(server)
