"""``nnetcourse mark TAREA``: a Jupyter server on the course, opened on the marking page."""

import os
from collections.abc import Sequence
from urllib.parse import quote

from nnetcourse.console import say
from nnetcourse.errors import CourseError
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.handout import rubrics
from nnetcourse.grading.results.changes import opened, settle
from nnetcourse.grading.web import PAGE, clerk

#: Not Jupyter's usual one, so that after a restart an open page finds its own server there.
PORT = 8878


def open_page(course: Course, assignment: str, jupyter_args: Sequence[str] = ()) -> str:
    """Serves until it is stopped. On the Hub, where the course has its server already, only says where."""
    with opened(course, "mark", assignment) as term:
        if not term.submitters(assignment):
            raise CourseError(f"«{assignment}» no tiene entregas: usa antes «nnetcourse collect» y «grade».")
        rubrics.take(term, assignment)
        if (settled := settle(term, "Al día con lo editado.")).changes:
            say(settled)
    path = f"{PAGE}/{quote(assignment)}"
    if prefix := os.environ.get("JUPYTERHUB_SERVICE_PREFIX"):
        return f"En este mismo servidor, abre {prefix}{path}"

    from jupyter_server.serverapp import ServerApp
    from traitlets.config import Config

    settings = {
        "root_dir": str(course.root),
        "default_url": f"/{path}",
        "ip": "127.0.0.1",
        "port": PORT,
        "open_browser": True,
        "allow_root": True,
        "log_level": "ERROR",
        "answer_yes": True,
        "jpserver_extensions": {__package__: True},
    }
    server = ServerApp.instance(config=Config({"ServerApp": settings}))
    os.chdir(course.root)
    server.initialize(list(jupyter_args), find_extensions=False)
    token = server.identity_provider.token
    address = f"{server.connection_url}{path}{f'?token={token}' if token else ''}"
    words = f"La página de puntuar está en {address}\nPara cerrarla, pulsa Ctrl+C en esta ventana."
    server.io_loop.add_callback(say, words)  # once it listens
    server.start()
    clerk.of(course, server.log).finish()
    return "Página cerrada."
