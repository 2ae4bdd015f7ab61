"""What the instructors' routes share. Jupyter's login guards them, and its XSRF check whatever is posted."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from jupyter_server.base.handlers import JupyterHandler

from nnetcourse.errors import CourseError
from nnetcourse.grading.web.versions import Clash

MAX_REQUEST = 200_000
T = TypeVar("T")


def is_course(folder: str | Path) -> bool:
    return Path(folder, ".nnetcourse", "course.json").is_file()


class Handler(JupyterHandler):
    auth_resource = "contents"

    @property
    def content_security_policy(self) -> str:
        own = "script-src 'self'; connect-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:"
        return f"default-src 'none'; {own}; base-uri 'none'; form-action 'none'; frame-ancestors 'self'"

    @property
    def login(self) -> str:
        """The Hub knows who this is. A laptop's server makes a name up."""
        return self.current_user.username if hasattr(self.current_user, "hub_user") else ""

    def set_default_headers(self) -> None:
        super().set_default_headers()
        self.set_header("Cache-Control", "no-store")

    def body_as(self, kind: type[T]) -> T:
        """The request's JSON. Raises `CourseError`."""
        from nnetcourse.grading.course import stored

        if len(self.request.body) > MAX_REQUEST:
            raise CourseError("El texto es demasiado largo.")
        try:
            return stored.parse(kind, self.request.body, "la petición")
        except CourseError:
            raise CourseError("La petición no es válida: recarga la página.") from None

    @contextmanager
    def refusing(self) -> Iterator[None]:
        """Answer a write that fails with its cause, and a status that says whether to try it again."""
        try:
            yield
        except Clash as clash:
            self._refuse(409, str(clash))
        except CourseError as error:
            self._refuse(400, str(error))
        except OSError as error:
            self._refuse(503, f"No se puede escribir en el curso: {error}.")

    def _refuse(self, status: int, error: str) -> None:
        self.set_status(status)
        self.finish({"error": error})
