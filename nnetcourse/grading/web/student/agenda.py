"""What «Mis tareas» says of each assignment, before handing it in, and afterwards."""

import secrets
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from nnetcourse.grading.course import dates, handins, works
from nnetcourse.grading.course.events import HandIn
from nnetcourse.grading.results import returned_page
from nnetcourse.grading.web import notices
from nnetcourse.grading.web.student.mailbox import Feedback, Mailbox
from nnetcourse.notebook import cells, merging
from nnetcourse.spanish import counted, listed, number

_HERE = Path(__file__).parent
_PAGES = Environment(
    loader=FileSystemLoader([_HERE / "templates", _HERE.parents[1] / "results" / "templates"]),
    autoescape=True,
    undefined=StrictUndefined,
)
#: By the state of the grade on the page that was returned: the assignment's words, and their colour.
_RETURNED = {
    "calificada": ("Corregida", "good"),
    "pendiente": ("Con nota provisional", "wait"),
    "revisar": ("Pendiente de revisión", "wait"),
}


class Agenda:
    """One student's assignments, as they are now."""

    def __init__(self, mailbox: Mailbox) -> None:
        self.mailbox, self.now = mailbox, datetime.now(UTC)
        self.notice = notices.read(mailbox.places.notices / mailbox.login)
        fetched = [name for name in self.notice.assignments if (mailbox.folder / name).is_dir()]
        known = [*mailbox.assignments(), *fetched]
        self.tasks = {name: Task(self, name) for name in (*self.notice.assignments, *known) if name in known}

    def spoken(self, moment: datetime) -> str:
        return dates.spoken(moment, self.notice.zone)

    def saved(self, path: Path) -> str:
        return self.spoken(datetime.fromtimestamp(path.stat().st_mtime, UTC))

    def page(self, template: str, **values: object) -> str:
        text = _PAGES.get_template(template).render(
            agenda=self, size=_size, nonce=secrets.token_urlsafe(), **values
        )
        return cells.text(text)  # a file's name may be no valid text


@dataclass
class Task:
    agenda: Agenda
    name: str

    def __post_init__(self) -> None:
        self.mailbox = self.agenda.mailbox
        self.folder = self.mailbox.folder / self.name
        self.released = self.name in self.mailbox.places.released()
        #: None until the course has told them.
        self.terms = self.agenda.notice.assignments.get(self.name)
        self.due = self.terms.due if self.terms and self.terms.due != dates.NEVER else None
        self.receipts = self.mailbox.receipts(self.name)

    @cached_property
    def feedback(self) -> Feedback | None:
        return next(self.mailbox.feedback(self.name), None)

    @property
    def is_feedback_current(self) -> bool:
        """Whether what has been returned is about the work that counts."""
        return bool(self.feedback and self.feedback.receipt.work == self.counting().hand_in.work)

    @cached_property
    def corrections(self) -> dict[str, list[str]]:
        """The files that have a newer edition than the student's, each with the headings that changed."""
        found = {}
        for name, content in self.mailbox.home().outdated(self.name).items():
            own = self.mailbox.folder.parent / name
            sections = merging.changed_sections(own.read_bytes(), content) if own.is_file() else []
            found[own.relative_to(self.folder).as_posix()] = sections
        return found

    @property
    def notebooks(self) -> list[Path]:
        return sorted(self.folder.glob("[!.]*.ipynb"))

    @property
    def state(self) -> tuple[str, str]:
        """Its words, and its colour."""
        if self.feedback and self.is_feedback_current:
            return _RETURNED.get(returned_page.state_of(self.feedback.page), ("Devuelta", "good"))
        if self.receipts:
            return ("Entregada con retraso", "part") if self.lateness(self.counts) else ("Entregada", "good")
        if self.lateness(self.agenda.now):
            return "Sin entregar, fuera de plazo", "bad"
        return "Sin entregar" if self.folder.is_dir() else "Sin traer", "wait"

    @property
    def left(self) -> str:
        """The time to the end of the deadline's minute, as a sentence. Empty if it cannot be handed in."""
        if not self.due or not self.released:
            return ""
        if (left := self.due + timedelta(minutes=1) - self.agenda.now) <= timedelta(0):
            return ""
        minutes = max(1, left // timedelta(minutes=1))
        if left.days > 1:
            return f"Quedan {left.days} días."
        if minutes >= 120:
            return f"Quedan {minutes // 60} horas."
        return f"Quedan {minutes} minutos." if minutes > 1 else "Queda 1 minuto."

    def first(self, work: str) -> datetime | None:
        """When this work first arrived, which is the time that it is graded by."""
        return next((receipt.time for receipt in self.receipts if receipt.work == work), None)

    def counting(self, *more: HandIn) -> handins.Counting:
        """The hand-in that grading will take, of these and the receipts."""
        sent = [HandIn(files=one.work, work=one.work, time=one.time) for one in self.receipts]
        found = handins.worthwhile(
            [*sent, *more], lambda time: bool(self.terms and self.terms.forfeits(time))
        )
        return found or handins.Counting(HandIn())

    @property
    def counts(self) -> datetime | None:
        return self.counting().hand_in.time

    def lateness(self, time: datetime | None) -> str:
        """Empty if it is in time."""
        if not self.terms or not (days := self.terms.days_late(time)):
            return ""
        share = self.terms.late.share(days)
        cost = f"se descuenta el {number(100 * share)} % de la nota" if share else "se anota, sin descuento"
        return f"{counted(days, 'día')} de retraso: {'la nota es 0' if share == 1 else cost}."

    def warnings(self, files: list[Path]) -> list[str]:
        """What the student should know before sending these."""
        found = list(self._about_notebooks(list(filter(cells.is_notebook, files))))
        if self.corrections:
            found.append(
                "Hay una versión nueva de esta tarea, y tu copia es de la anterior. Puedes entregarla así, o "
                "volver y pulsar «Actualizar mi copia»."
            )
        work = works.work_of(files)
        if not self.terms:
            found.append("Ahora no se puede consultar tu plazo, así que no sabemos si llegas a tiempo.")
        elif late := self.lateness(self.first(work) or self.agenda.now):
            found.append(f"El plazo ha terminado. Esta entrega lleva {late}")
            if self.counting(HandIn(files=work, work=work, time=self.agenda.now)).instead:
                found[-1] += " Se guarda, pero seguirá contando la anterior."
            elif self.receipts and (before := self.lateness(self.counts)) != late:
                found[-1] += (
                    f" Sustituye a la anterior, que llegó {f'con {before}' if before else 'a tiempo.'}"
                )
        return found

    def _about_notebooks(self, notebooks: list[Path]) -> Iterator[str]:
        originals = self.mailbox.originals(self.name)
        expected = list(filter(cells.is_notebook, originals))
        missing = self._names([path for path in expected if path not in notebooks])
        others = self._names([path for path in notebooks if path not in expected])
        if missing and others:
            yield f"Falta {missing}, y en cambio está {others}. Si es el mismo, devuélvele su nombre."
        elif missing:
            yield f"Falta {missing}, que puntuará 0. Tráelo de nuevo en «Mis tareas», y lo tendrás en blanco."
        elif others:
            yield (
                f"Sobra {others}: tu trabajo debe estar en {self._names(expected)}. Con dos versiones no se "
                "sabe cuál corregir. Saca de la carpeta la que no cuente, y da ese nombre a la otra."
            )
        for path in notebooks:
            try:
                cells.read(path)
            except cells.Unreadable as error:
                yield f"{self._names([path])} {error}. No se podrá corregir."
            if path in originals and self.mailbox.is_blank(self.name, path):
                yield f"{self._names([path])} está en blanco. Si has trabajado en él, guárdalo antes."

    def _names(self, paths: list[Path]) -> str:
        return listed(f"«{path.relative_to(self.folder)}»" for path in paths)


def _size(path: Path) -> str:
    size = path.stat().st_size
    return f"{number(size / 2**20)} MB" if size > 2**20 else f"{-(-size // 1024)} KB"
