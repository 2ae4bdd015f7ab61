"""Releasing to nbgrader's exchange; and collecting from it, where its student still controls everything."""

import logging
import os
from collections import defaultdict
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange import ExchangeError
from nbgrader.exchange.default import ExchangeCollect, ExchangeReleaseAssignment

from nnetcourse.errors import CourseError
from nnetcourse.files import write_together
from nnetcourse.grading.course import dates, gradebook, issued, material, outline, policy, released
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.events import HandIn, Withdrawal
from nnetcourse.grading.course.notes import Note
from nnetcourse.grading.course.term import Term, bring_up_to_date
from nnetcourse.grading.intake import folders, inbox
from nnetcourse.grading.intake.inbox import Envelope
from nnetcourse.grading.intake.sources import Refused
from nnetcourse.grading.intake.store import Collected, Store, refused
from nnetcourse.notebook.cells import text
from nnetcourse.spanish import listed

#: Submitting takes a moment, and clocks differ; more than this is worth a note.
_SLACK = timedelta(minutes=5)
#: Of one student's submissions, only the latest are read.
_MOST = 20


class Release(ExchangeReleaseAssignment):
    """``nbgrader release_assignment`` and Formgrader's button. They act at once, so not before ``desde``."""

    def init_src(self) -> None:
        name = self.coursedir.assignment_id
        try:
            bring_up_to_date(course := Course.open(self.coursedir.root))
            rules = policy.load(course)
            self._declared = _declared(course, name, rules)
        except CourseError as error:
            self.fail(str(error))
        if date := outline.waiting(rules).get(name):
            self.fail(
                f"«{name}» no se reparte hasta el {dates.spoken(date, rules.zone)}. Publícala entonces, "
                "o cambia su «desde» en curso.toml."
            )
        super().init_src()

    def do_copy(self, src: str, dest: str, log: object = None) -> None:
        """Only what the assignment declares, whatever else is in ``release/``."""
        there = material.present(Path(src))
        write_together({Path(dest, name): there[name].read_bytes() for name in self._declared})
        if kept := [name for name in there if name not in self._declared]:
            self.log.warning(
                "No se publica, porque la tarea no lo nombra o ya no está en source/: %s.", ", ".join(kept)
            )


def _declared(course: Course, assignment: str, rules: policy.Policy) -> list[str]:
    """The assignment's notebooks in ``release/``, and the files there that go with them.

    Raises ``CourseError`` if they are not fit to go out.
    """
    issued.require_as_generated(course, assignment)
    if rules.of(assignment).exam and issued.was_generated_with_hints(course, assignment):
        raise CourseError(
            f"«{assignment}» es ahora un examen, y se generó con pistas. Rehazla con «nnetcourse build», o "
            "con Generate."
        )
    with gradebook.opened(course) as tables:
        notebooks = released.read(course, tables, assignment).notebooks
    cells = [slot.cell for notebook in notebooks for slot in notebook.slots]
    wanted = material.asked_for(course.source(assignment).parent, cells, rules.of(assignment).files)
    there = issued.generated(course, assignment)
    return [
        *(f"{notebook.name}.ipynb" for notebook in notebooks),
        *(name for name in wanted if name in there),
    ]


class Collect(ExchangeCollect):
    """``nbgrader collect`` and Formgrader's button: no links followed, no time taken from the student."""

    def init_src(self) -> None:
        self.inbound_path = Path(self.root, self.coursedir.course_id, "inbound")
        if not os.access(self.inbound_path, os.R_OK | os.X_OK):
            self.fail(
                f"No se puede leer el buzón «{self.inbound_path}»: la tarea no se ha publicado desde esta "
                "cuenta. Si las entregas están en Moodle, indica su zip."
            )

    def ensure_root(self) -> None:
        """``init_src`` says it, in Spanish."""

    def copy_files(self) -> None:
        """nbgrader's way in. The next command says which grades have changed."""
        try:
            course, assignment = Course.open(self.coursedir.root), self.coursedir.assignment_id
            course.require(assignment)
            with Term(course, "nbgrader collect").locked() as term:
                folders.reconcile(term, assignment)
                collected = self.gather(Store(term, assignment, self.before_duedate))
        except CourseError as error:
            self.fail(str(error))
        self.log.info("%s", collected.summary)
        if collected.updated:
            self.log.warning("Sin nota hasta que las corrijas de nuevo: %s.", listed(collected.updated))
        for warning in collected.warnings:
            self.log.warning("%s", warning)

    def gather(self, store: Store) -> Collected:
        for student, sent in sorted(self._sent(store).items()):
            due = store.term.conditions(store.assignment, student).due if self.before_duedate else None
            sent = [one for one in sent if due and one.appeared <= due] or sent
            sent.sort(key=lambda one: (one.claimed, one.appeared))
            *earlier, last = (self._read(store, student, one) for one in sent[-_MOST:])
            if student in store.before and not (self.update or self.before_duedate):
                if all(old.parcel != last.parcel for old in store.arrivals(student)):
                    store.collected.warnings.append(
                        f"{student}: Hay una entrega más reciente: recógela con --update."
                    )
                store.collected.unchanged.append(student)
                continue
            for one in earlier:  # one of them may be where the last work first arrived
                if one.files and one.time and last.time and one.time < last.time:
                    store.put(one, reported=False)
            store.put(last)
        return store.commit()

    def _sent(self, store: Store) -> dict[str, list[Envelope]]:
        """By student."""
        found, ignored = inbox.envelopes(
            store.term, self.inbound_path, store.assignment, check_owner=self.check_owner
        )
        if ignored:
            names = listed(repr(folder.name) for folder in ignored)
            store.collected.warnings.append(
                f"Se ignora, por su nombre o porque no lo envió el usuario que dice: {names}."
            )
        sent = defaultdict(list)
        for one in found:
            if self.coursedir.student_id in ("", "*", one.student) and not _was_ruled_out(store, one):
                sent[one.student].append(one)
        return sent

    def _read(self, store: Store, student: str, sent: Envelope) -> HandIn:
        origin, zone = HandIn(student=student, label=text(sent.folder.name)), store.term.policy.zone
        try:
            hand_in = store.unpack(inbox.members(sent.folder, sent.status), origin)
            time = sent.time_of(hand_in.parcel)
        except (Refused, OSError) as error:
            return refused(origin, error)
        for old in store.arrivals(student):
            if old.parcel and old.parcel == hand_in.parcel and old.label in ("", origin.label):
                return replace(
                    old, via=""
                )  # ``chmod``, or a restored backup, moves the time and nothing else
        notes = hand_in.notes
        if time - sent.claimed > _SLACK:
            notes += (Note("changed-later", times=(sent.claimed.astimezone(zone), time.astimezone(zone))),)
        return replace(hand_in, time=time, notes=notes)


def _was_ruled_out(store: Store, sent: Envelope) -> bool:
    """Whether it was deleted from ``submitted/``, leaving a hand-in that its author made as another user."""
    others = set(store.term.roster.ids(sent.student)) - {sent.student}
    if others.isdisjoint(store.before):
        return False
    history = store.term.journal.about(store.assignment, sent.student)
    deleted = max((place for place, event in enumerate(history) if isinstance(event, Withdrawal)), default=0)
    collected = [event for event in history[:deleted] if isinstance(event, HandIn)]
    return any(
        old.label == text(sent.folder.name) or (old.time and old.time >= sent.claimed) for old in collected
    )


def collect_exchange(store: Store) -> Collected:
    """What ``nbgrader collect --update`` does in the course's directory."""
    course, log = store.term.course, logging.Logger("nbgrader")
    log.addHandler(logging.NullHandler())
    config, name = inbox.configuration(course), course.identity.course_id
    directory = CourseDirectory(
        config=config, root=str(course.root), course_id=name, assignment_id=store.assignment
    )
    collector = Collect(directory, config=config, log=log, update=True)
    try:
        collector.init_src()
    except ExchangeError as error:
        raise CourseError(str(error)) from error
    return collector.gather(store)
