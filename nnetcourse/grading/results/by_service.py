"""Returning grades and pages through Moodle's web services."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass, field, replace

from nnetcourse.errors import CourseError
from nnetcourse.grading.course.events import Sent
from nnetcourse.grading.moodle import settings
from nnetcourse.grading.moodle.activity import Activity, Json, points_of
from nnetcourse.grading.moodle.site import Rejected, each
from nnetcourse.grading.results.consent import note_returned
from nnetcourse.grading.results.returns import EDITED, Return, Returns

_NOT_SAVED = "Moodle no guardó la nota: estará bloqueada, o cambiada en su libro de calificaciones."
_CONCEALED = (
    "Sin nota, porque se tocó en Moodle, que no deja leer sus comentarios hasta publicarlos "
    "(con --overwrite se sustituyen)"
)
_UNREADABLE = (
    "Sin nota, porque no enviaron con su grupo, y Moodle no deja leer la suya hasta publicarla "
    "(usa --worksheet)"
)
_UNKNOWN_METHOD = (
    "Sin permiso de edición, Moodle no deja ver el «Método de calificación» de la tarea, que debe ser "
    "«Calificación simple directa»."
)


@dataclass
class Shipment:
    """What differs from Moodle. Sending it takes the course's lock only to write in the journal."""

    activity: Activity
    returns: Returns
    overwrite: bool
    #: Each with the event that will say it was sent.
    changes: list[tuple[Return, Sent]] = field(default_factory=list)
    unchanged: int = 0

    def __post_init__(self) -> None:
        self._records, assignment = self.activity.grades(), self.returns.standings.assignment
        for going in self.returns.going:
            user, last = going.participant.user or 0, going.last
            event = replace(going.event(assignment), page=_hash(self._page(going)))
            is_there = going.participant.has(going.points) and not going.participant.awaits_grade
            if last and last.seen and is_there and (last.page == event.page or not self.activity.takes_files):
                self.unchanged += 1
            elif self.activity.conceals_grade(user):
                self.returns.left[_UNREADABLE].append(str(going.standing.student))
            elif not self.overwrite and (reason := self._touched(going, self._records.get(user))):
                self.returns.left[reason].append(str(going.standing.student))
            else:
                self.changes.append((going, event))
        if not self.activity.takes_files:
            self.returns.notes.append(
                "Solo van las notas: marca «Fichero retroalimentación» en los ajustes de la tarea."
            )
        self._needs_trial = bool(self.changes) and not settings.shows_method(self.activity.module)
        if self._needs_trial and not self._harmless():
            raise CourseError(
                f"{_UNKNOWN_METHOD} Con una rúbrica o una guía se borrarían las notas puestas allí, así que "
                "no se envía nada. Usa --worksheet, o que las envíe un profesor con permiso de edición."
            )

    def _harmless(self) -> list[tuple[Return, Sent]]:
        """A few changes that erase nobody's marking if Moodle drops them, the ungraded first."""
        blank, ours = [], []
        for going, event in self.changes:
            # Moodle has taken these grades, or has offered a worksheet, which it does only for plain ones.
            plain = [old.points for old in going.sent if old.seen or not old.page]
            if going.participant.grade is None:
                blank.append((going, event))
            elif any(map(going.participant.has, plain)):
                ours.append((going, event))
        return blank[:2] + ours[:1]  # more than one, since the gradebook may have locked any

    def _try_a_grade(self) -> None:
        """Send one grade alone, before all else. Raises CourseError if Moodle does not store it.

        With a rubric or a marking guide, Moodle takes a save as an empty form, and removes the grade.
        """
        term = self.returns.standings.term
        for going, event in self._harmless():
            user = going.participant.user or 0
            if self._has_changed(going, event, self.activity.grades()):
                continue
            with suppress(Rejected):
                self.activity.save(
                    replace(going.participant, grade=None), going.points, "", None, self.overwrite
                )
            record = self.activity.grades().get(user)
            saved = replace(going.participant, grade=points_of(record))
            # An earlier attempt's record is still there if Moodle dropped the grade.
            if record and record != self._records.get(user) and saved.has(going.points):
                self._records[user] = record
                self.changes[self.changes.index((going, event))] = replace(going, participant=saved), event
                with term.locked():
                    term.add([replace(_confirmed(event, record), page="")])
                return
        raise CourseError(
            f"Moodle no ha guardado la primera nota, así que no se envía nada más. {_UNKNOWN_METHOD} "
            "Si lo es, esa nota estará bloqueada, o cambiada en el libro de calificaciones."
        )

    def _page(self, going: Return) -> bytes:
        standings = self.returns.standings
        path = standings.course.feedback(going.standing.student.id, standings.assignment)
        return path.read_bytes() if self.activity.takes_files and path.exists() else b""

    def _touched(self, going: Return, record: Json | None) -> str:
        """What only the record shows: a grade of ours that was erased, or feedback that cannot be read."""
        last = going.last
        if not record or record["grader"] <= 0:
            return ""
        if last and last.seen and last.record == record["id"] and going.participant.grade is None:
            return EDITED
        ours = last and (
            last.modified == record["timemodified"]
            if last.seen
            else last.page and going.participant.has(last.points)
        )
        return _CONCEALED if self.activity.conceals(going.participant.user or 0) and not ours else ""

    def send(self) -> dict[str, str]:
        """Returns why, for each student who was not saved. Sending again does only what is left."""
        term, verdicts, stopped = self.returns.standings.term, [], ""
        if self._needs_trial:
            self._try_a_grade()
        with term.locked():
            term.add(event for _, event in self.changes)
        records = self.activity.grades()
        try:
            for verdict in each(lambda change: self._save(*change, records), self.changes, "Enviando"):
                verdicts.append(verdict)
        except CourseError as error:
            stopped = str(error)
        try:
            records = self.activity.grades()
        except CourseError as error:
            verdicts, stopped = [], str(error)
        confirmed, failures = [], {}
        verdicts += [f"sin confirmar. {stopped}"] * (len(self.changes) - len(verdicts))
        for (going, event), verdict in zip(self.changes, verdicts, strict=True):
            record = records.get(going.participant.user or 0)
            if (
                record
                and not verdict
                and replace(going.participant, grade=points_of(record)).has(going.points)
            ):
                confirmed.append(_confirmed(event, record))
            else:
                failures[str(going.standing.student)] = verdict or _NOT_SAVED
        with term.locked():
            term.add(confirmed)
            saved = (
                going.standing for going, _ in self.changes if str(going.standing.student) not in failures
            )
            note_returned(term, self.returns.standings.assignment, saved)
        return failures

    def _has_changed(self, going: Return, event: Sent, records: dict[int, Json]) -> bool:
        """Whether the page, or Moodle's record, is no longer what this shipment was made from."""
        user = going.participant.user or 0
        before, now = (each.get(user, {"grader": -1}) for each in (self._records, records))
        return (
            _hash(self._page(going)) != event.page
            or points_of(now) != going.participant.grade
            or (now["grader"] > 0 and now != before)
        )

    def _save(self, going: Return, event: Sent, records: dict[int, Json]) -> str:
        if self._has_changed(going, event, records):
            return "cambió, aquí o en Moodle, mientras confirmabas."
        page = self._page(going)
        try:
            self.activity.save(
                going.participant, going.points, f"comentarios-{event.assignment}.html", page, self.overwrite
            )
        except Rejected as error:
            return str(error)
        return ""


def _confirmed(event: Sent, record: Json) -> Sent:
    return replace(event, seen=True, record=record["id"], modified=record["timemodified"])


def _hash(page: bytes) -> str:
    return hashlib.sha256(page).hexdigest()[:16]
