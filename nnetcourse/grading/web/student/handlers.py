"""The addresses of «Mis tareas». What they need beyond the lessons is loaded at the first visit."""

import errno
import hashlib
import json
import logging
import re
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, unquote

from jupyter_server.base.handlers import JupyterHandler
from tornado import web

from nnetcourse import workspace
from nnetcourse.errors import CourseError
from nnetcourse.grading.web.places import Places
from nnetcourse.grading.web.student.home import Home, News

if TYPE_CHECKING:
    from nnetcourse.grading.web.student.agenda import Task

PAGE = "mis-tareas"


def load(server: Any) -> None:
    base = re.escape(server.base_url)
    routes = [(f"{base}inicio", _Landing), (f"{base}{PAGE}(?:/([^/]+)/([^/]+))?/?", _Assignments)]
    server.web_app.add_handlers(".*$", routes)
    _update_lessons(server.log)


def _update_lessons(log: logging.Logger) -> None:
    """The server works even if they cannot be written."""
    try:
        _home().update_lessons()
    except OSError as error:
        log.warning("No se pueden actualizar las lecciones: %s", error)


def _home() -> Home:
    return Home(Path.home(), Places.of_this_hub())


class _Landing(JupyterHandler):
    """Leads to the first lesson; or to «Mis tareas», if it has a correction to tell of."""

    @web.authenticated
    def get(self) -> None:
        _update_lessons(self.log)
        first = workspace.Index.of(Places.of_this_hub().lessons).first
        page = PAGE
        with suppress(OSError):
            if (Path.home() / unquote(first)).is_file() and not _home().has_corrections_to_tell():
                page = f"lab/tree/{first}"
        self.redirect(self.base_url + page)


class _Assignments(JupyterHandler):
    @web.authenticated
    def get(self, name: str | None, action: str | None) -> None:
        pages: dict[str | None, Any] = {
            "entregar": self._confirm,
            "recibo": self._receipt,
            "correccion": self._feedback,
        }
        self._answer(name, {None: self._list, **pages}, action)

    @web.authenticated
    def post(self, name: str | None, action: str | None) -> None:
        if name is None:  # before sending a form, the page asks whether it would be let in
            self.set_status(204)
            return
        self._answer(name, {"traer": self._fetch, "entregar": self._send}, action)

    def _answer(self, name: str | None, actions: dict[str | None, Any], action: str | None) -> None:
        from nnetcourse.grading.web.student.agenda import Agenda
        from nnetcourse.grading.web.student.mailbox import Mailbox

        self.agenda = Agenda(Mailbox.of_this_user())
        self.set_header("Cache-Control", "no-store")
        if action not in actions or (name and name not in self.agenda.tasks):
            return self._fail(404, "Esa página no existe, o la tarea ya no está publicada.")
        try:
            actions[action](self.agenda.tasks.get(name or ""))
        except CourseError as error:
            self._fail(409, str(error))
        except OSError as error:
            self.log.exception("Mis tareas")
            full = error.errno in (errno.ENOSPC, errno.EDQUOT)
            cause = "no queda sitio en el disco" if full else f"no se puede usar «{error.filename}»"
            what = {"entregar": "No se ha entregado nada", "traer": "No se ha traído"}.get(
                action or "", "Error"
            )
            self._fail(500, f"{what}: {cause}. Si no puedes arreglarlo, avisa al profesorado.")

    def _fail(self, status: int, message: str) -> None:
        self.set_status(status)
        self._show("refusal.html", message=message)

    def _show(self, template: str, **values: object) -> None:
        xsrf = self.xsrf_token.decode()
        self.finish(self.agenda.page(template, url=self._url, lab=self._lab, xsrf=xsrf, **values))

    def _url(self, *steps: str) -> str:
        return self.base_url + quote("/".join([PAGE, *steps]))

    def _lab(self, path: Path | str) -> str:
        """The address that opens a file of the home in JupyterLab."""
        name = (Path.home() / path).relative_to(Path.home()).as_posix()
        return f"{self.base_url}lab/tree/{quote(name, errors='replace')}"

    def _list(self, _: None) -> None:
        _update_lessons(self.log)
        self._show("list.html", news=self._news(), fetched=self.get_argument("traida", ""))

    def _news(self) -> list[News]:
        """If the disk is full, they are told again the next time."""
        home = _home()
        news = home.take_news()
        with suppress(OSError):
            home.save()
        return news

    def _fetch(self, task: "Task") -> None:
        self.agenda.mailbox.fetch(task.name)
        self.redirect(f"{self._url()}?traida={quote(task.name)}#{quote(task.name)}", status=303)

    def _confirm(self, task: "Task") -> None:
        warnings = task.warnings(files := self.agenda.mailbox.parcel(task.name))
        self._show("confirm.html", task=task, files=files, warnings=warnings, told=_digest(warnings))

    def _send(self, task: "Task") -> None:
        """The deadline may have passed, or the files changed, since the student was told."""
        warnings = task.warnings(self.agenda.mailbox.parcel(task.name))
        if warnings and self.get_argument("avisos", "") != _digest(warnings):
            return self._confirm(task)
        receipt = self.agenda.mailbox.send(task.name)
        self.redirect(f"{self._url(task.name, 'recibo')}?n={receipt.key}", status=303)

    def _receipt(self, task: "Task") -> None:
        if not (found := [one for one in task.receipts if one.key == self.get_argument("n", "")]):
            return self._fail(404, "No existe ese recibo.")
        self._show("receipt.html", task=task, receipt=found[0])

    def _feedback(self, task: "Task") -> None:
        if not task.feedback:
            return self._fail(404, "Aún no hay corrección de esta tarea.")
        self.set_header("Content-Security-Policy", f"{self.content_security_policy}; sandbox allow-popups")
        heading = self.agenda.page("way_back.html", task=task, url=self._url)
        self.finish(task.feedback.page.replace(b"<main>", b"<main>" + heading.encode(), 1))


def _digest(warnings: list[str]) -> str:
    return hashlib.sha256(json.dumps(warnings).encode()).hexdigest()
