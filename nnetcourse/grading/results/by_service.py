"""Returning grades and pages through Moodle's web services."""

import hashlib
from dataclasses import dataclass, field, replace

from nnetcourse.errors import CourseError
from nnetcourse.grading.course.events import Sent
from nnetcourse.grading.moodle.activity import Activity, Json, points_of
from nnetcourse.grading.moodle.site import Rejected, each
from nnetcourse.grading.results.consent import note_returned
from nnetcourse.grading.results.returns import EDITED, Return, Returns

_NOT_SAVED = "Moodle no guardó la nota: estará bloqueada, o cambiada en su libro de calificaciones."
_CONCEALED = (
    "Sin nota, porque se tocó en Moodle, que no deja leer sus comentarios hasta publicarlos "
    "(con --overwrite se borran, y también sus archivos)"
)
_UNREADABLE = (
    "Sin nota, porque no enviaron con su grupo, y Moodle no deja leer la suya hasta publicarla "
    "(usa --worksheet)"
)
_UNKNOWN_METHOD = (
    "Sin permiso de edición, Moodle no deja ver el «Método de calificación» de la tarea, que debe ser "
    "«Calificación simple directa»."
)
_ADVANCED = (
    "En Moodle, el «Método de calificación» de la tarea es «Rúbrica» o «Guía de evaluación», que no admiten "
    "notas de fuera. Pide que lo cambien a «Calificación simple directa». No se ha enviado nada."
)
_CHANGED = "cambió, aquí o en Moodle, mientras confirmabas."
#: In place of a page's hash, for a grade that goes alone. A worksheet's has none.
_NO_PAGE = "-"
#: A grade that goes, with the event that will say it was sent.
Change = tuple[Return, Sent]


@dataclass
class Shipment:
    """What differs from Moodle. Sending it takes the course's lock only to write in the journal."""

    activity: Activity
    returns: Returns
    overwrite: bool
    changes: list[Change] = field(default_factory=list)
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
        if any(going.participant.locked is None for going in self.returns.going):
            self.returns.notes.append(
                "Moodle no te deja leer su libro de calificaciones: una nota cambiada o bloqueada allí solo "
                "se descubre al enviar otra."
            )
        is_direct = self.activity.is_graded_directly() if self.changes else True
        if is_direct is False:
            raise CourseError(_ADVANCED)
        #: When only saving a grade can show that the assignment takes them, those that may go first.
        self._trials = [] if is_direct else self._harmless()

    def _harmless(self) -> list[Change]:
        """Changes that erase nobody's marking if Moodle drops them. Raises CourseError if there is none."""
        blank, ours = [], []
        for going, event in self.changes:
            # Moodle has taken these grades, or has offered a worksheet, which it does only for plain ones.
            plain = [old.points for old in going.sent if old.seen or not old.page]
            if going.participant.grade is None:
                blank.append((going, event))
            elif any(map(going.participant.has, plain)):
                ours.append((going, event))
        if not (blank or ours):
            raise CourseError(
                f"{_UNKNOWN_METHOD} Con una rúbrica o una guía se borrarían las notas puestas allí, así que "
                "no se envía nada. Usa --worksheet, o que las envíe un profesor con permiso de edición."
            )
        # One that has failed before may be locked.
        return sorted(blank, key=lambda change: len(change[0].sent)) + ours

    def _try_a_grade(self) -> None:
        """Send one grade alone, before all else. Raises CourseError if Moodle does not store it.

        With a rubric or a marking guide, Moodle takes a save as an empty form, and removes the grade.
        """
        records = self.activity.grades()
        untouched = (change for change in self._trials if not self._has_changed(change[0], records))
        for student, cause in self._send_grades_alone([next(untouched, self._trials[0])]).items():
            if cause == _NOT_SAVED:
                cause = f"Moodle no la guardó. {_UNKNOWN_METHOD} Si lo es, repite la orden."
            raise CourseError(f"Falla la primera nota, así que no se envía nada más.\n  {student}: {cause}")

    def _send_grades_alone(self, changes: list[Change]) -> dict[str, str]:
        """Send these grades with no page. Returns why, for each student who was not saved.

        Moodle takes a page, and says nothing, even when it drops the grade that comes with it.
        """
        if not changes:
            return {}
        bare = []
        for going, event in changes:
            # So that it is saved even if Moodle has that same number.
            participant = replace(going.participant, awaits_grade=True)
            bare.append((replace(going, participant=participant), replace(event, page=_NO_PAGE)))
        failures, records = self._send(bare)
        for position, (going, event) in enumerate(self.changes):
            if (going, event) in changes and str(going.standing.student) not in failures:
                user = going.participant.user or 0
                self._records[user] = records[user]
                saved = replace(going.participant, grade=points_of(records[user]), awaits_grade=False)
                self.changes[position] = replace(going, participant=saved), event
        return failures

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
        is_since_sheet = last and not last.page and record["timemodified"] >= last.modified + 60
        if is_since_sheet and going.participant.grade is None:
            return EDITED
        ours = (
            last
            and not last.is_shared
            and (
                last.modified == record["timemodified"]
                if last.seen
                else last.page and going.participant.has(last.points)
            )
        )
        return _CONCEALED if self.activity.conceals(going.participant.user or 0) and not ours else ""

    def send(self) -> dict[str, str]:
        """Returns why, for each student who was not saved. Sending again does only what is left."""
        if self._trials:
            self._try_a_grade()
        maybe_locked = [
            (going, event)
            for going, event in self.changes
            if going.participant.locked is None and not going.participant.has(going.points)
        ]
        failures = self._send_grades_alone(maybe_locked)
        rest = [change for change in self.changes if str(change[0].standing.student) not in failures]
        return failures | self._send(rest)[0]

    def _send(self, changes: list[Change]) -> tuple[dict[str, str], dict[int, Json]]:
        """Save these, and read them back. Returns why each that failed did, and Moodle's records."""
        term, verdicts, stopped = self.returns.standings.term, [], ""
        with term.locked():
            term.add(event for _, event in changes)
        records = self.activity.grades()
        try:
            for verdict in each(lambda change: self._save(*change, records), changes, "Enviando"):
                verdicts.append(verdict)
        except CourseError as error:
            stopped = str(error)
        try:
            records = self.activity.grades()
        except CourseError as error:
            verdicts, stopped = [], str(error)
        confirmed, saved, failures = [], [], {}
        verdicts += [f"sin confirmar. {stopped}"] * (len(changes) - len(verdicts))
        for (going, event), verdict in zip(changes, verdicts, strict=True):
            user = going.participant.user or 0
            record = records.get(user, {})
            is_there = replace(going.participant, grade=points_of(record)).has(going.points)
            # An earlier attempt's record is still there if Moodle dropped the grade.
            is_dropped = going.participant.awaits_grade and record == self._records.get(user)
            if is_there and not (verdict or is_dropped):
                confirmed.append(replace(_confirmed(event, record), is_shared=user in self.activity.shared))
                saved.append(going.standing)
            else:
                failures[str(going.standing.student)] = verdict or _NOT_SAVED
        with term.locked():
            term.add(confirmed)
            note_returned(term, self.returns.standings.assignment, saved)
        return failures, records

    def _has_changed(self, going: Return, records: dict[int, Json]) -> bool:
        """Whether Moodle's record is no longer what this shipment was made from."""
        user = going.participant.user or 0
        before, now = (each.get(user, {"grader": -1}) for each in (self._records, records))
        return points_of(now) != going.participant.grade or (now["grader"] > 0 and now != before)

    def _save(self, going: Return, event: Sent, records: dict[int, Json]) -> str:
        """Returns why it was not saved, or nothing."""
        page = b"" if event.page == _NO_PAGE else self._page(going)
        if self._has_changed(going, records) or event.page not in (_NO_PAGE, _hash(page)):
            return _CHANGED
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
