"""One collection: its hand-ins enter the journal all at once, or not at all."""

import errno
from collections import defaultdict
from dataclasses import dataclass, field, replace
from datetime import timedelta

from nnetcourse.grading.course import handins, works
from nnetcourse.grading.course.events import FOLDER, Event, HandIn, Withdrawal
from nnetcourse.grading.course.journal import latest
from nnetcourse.grading.course.notes import Note
from nnetcourse.grading.course.term import Term
from nnetcourse.grading.intake import folders
from nnetcourse.grading.intake.sources import DAMAGED, Member, Refused, Unpacker
from nnetcourse.spanish import counted

_KEPT = (
    "Sigue contando la entrega que había: esta es anterior, o su hora es la de otra. "
    "Si debe contar esta, repite la orden con --replace."
)


@dataclass
class Collected:
    """What became of each student's submission."""

    new: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def summary(self) -> str:
        parts = [
            counted(len(self.new), "nueva"),
            counted(len(self.updated), "actualizada")
            + " (las previas quedan en anteriores/)" * bool(self.updated),
            f"{len(self.unchanged)} sin cambios",
            counted(len(self.refused), "rechazada"),
        ]
        return f"Entregas: {', '.join(parts)}."

    def __str__(self) -> str:
        return "\n".join([self.summary, *(f"Aviso: {warning}" for warning in self.warnings)])


class Store:
    """With ``overrule``, what is brought counts whatever was collected before."""

    def __init__(self, term: Term, assignment: str, overrule: bool = False) -> None:
        self.term, self.assignment, self.overrule = term, assignment, overrule
        self.before = term.submitters(assignment)
        self.collected = Collected()
        self._events: dict[str, list[Event]] = defaultdict(list)
        self._brought: dict[str, HandIn] = {}

    def _history(self, student: str) -> list[Event]:
        return [*self.term.journal.about(self.assignment, student), *self._events[student]]

    def arrivals(self, student: str) -> list[HandIn]:
        return handins.arrivals(self._history(student))

    def unpack(self, members: list[Member], origin: HandIn) -> HandIn:
        """Keep the files. Whatever is wrong with them is the hand-in's refusal, and stops no other."""
        for old in self.arrivals(origin.student):
            if old.files and old.listed == origin.listed != "":  # not downloaded again
                return replace(origin, parcel=old.parcel, files=old.files, work=old.work, notes=old.notes)
        draft, unpacker = works.scratch(self.term.course, "unpack"), Unpacker()
        try:
            unpacker.unpack(members, draft)
        except (Refused, OSError, *DAMAGED) as error:
            return refused(origin, error)
        # The same files again are what they were taken for, which in a migrated course may be a repair.
        known = (old for old in self.arrivals(origin.student) if old.parcel == unpacker.digest)
        kept = works.keep(self.term.course, draft)
        kept, notes = next(known, kept), (*origin.notes, *unpacker.notes[:10])
        return replace(
            origin, parcel=unpacker.digest, files=kept.files, work=kept.work, secret=kept.secret, notes=notes
        )

    def put(self, hand_in: HandIn, *, reported: bool = True) -> None:
        """What the journal already has is not added again, so old files change nothing."""
        student, hand_in = hand_in.student, replace(hand_in, assignment=self.assignment)
        events, arrived = self._events[student], self.arrivals(student)
        if reported:
            self._brought[student] = hand_in
        retried = arrived and arrived[-1].refusal and hand_in.files and arrived[-1].time == hand_in.time
        is_gone_again = hand_in.refusal == Note("gone-from-moodle") and arrived[-1:] != [hand_in]
        if fresh := (hand_in not in arrived and not self._set_aside(hand_in)) or retried or is_gone_again:
            events.append(hand_in)
        now = handins.counting(self._history(student))
        assert now
        # The web services give what Moodle holds now, whatever it gave before.
        of_moodle = any(old.work == now.hand_in.work and old.from_moodle for old in arrived)
        news = fresh or now.doubt or (hand_in.team and hand_in.number != now.hand_in.number)
        live = hand_in.listed and news and of_moodle and not now.hand_in.by_hand
        over_a_draft = (
            handins.is_draft(now.hand_in) and not now.hand_in.by_hand and handins.is_submitted(hand_in)
        )
        prevails = self.overrule or live or over_a_draft
        if prevails and hand_in.files and (now.doubt or now.hand_in.work != hand_in.work):
            # It keeps its earlier arrivals, where nothing else claims their time.
            rivals = {old.time for old in arrived if old.work != hand_in.work}
            sure = [old for old in arrived if old.time not in rivals and not old.by_hand and old != hand_in]
            events += [Withdrawal(assignment=self.assignment, student=student), *sure, hand_in]

    def put_earlier(self, hand_in: HandIn) -> None:
        """An attempt before the one that was ``put``. It takes its place in time, and displaces nothing."""
        student, hand_in = hand_in.student, replace(hand_in, assignment=self.assignment)
        if hand_in.refusal:
            self.collected.warnings.append(
                f"{student}: No se recogió un intento anterior: {hand_in.refusal.cause}."
            )
        elif hand_in not in self.arrivals(student) and not self._set_aside(hand_in):
            self._events[student].append(hand_in)

    def _set_aside(self, hand_in: HandIn) -> bool:
        """Whether ``--replace`` put earlier work in its place. Collecting does restore a deleted folder."""
        history, arrived = self._history(hand_in.student), self.arrivals(hand_in.student)
        later = all(old.time and hand_in.time and old.time < hand_in.time for old in arrived if old.files)
        same = (old for old in history if isinstance(old, HandIn) and old.files == hand_in.files != "")
        withdrawal = latest(history, Withdrawal)
        if not (withdrawal and withdrawal.via != FOLDER and arrived and later and hand_in.time):
            return False
        return any(old.time and abs(old.time - hand_in.time) < timedelta(minutes=1) for old in same)

    def withdraw(self, student: str) -> None:
        self._events[student].append(Withdrawal(assignment=self.assignment, student=student))

    def commit(self) -> Collected:
        self.term.add(event for events in self._events.values() for event in events)
        folders.file(self.term, self.assignment)
        said = self.collected
        for student, brought in self._brought.items():
            after = self.term.counting(self.assignment, student)
            assert after
            old, new = self.before[student].hand_in if student in self.before else HandIn(), after.hand_in
            outcome = said.unchanged
            notes: list[object] = [after.doubt]
            if brought.refusal and new.refusal:
                outcome, notes = said.refused, [new.refusal]
            elif new.files != old.files:
                outcome, notes = said.updated if old.files else said.new, [after.doubt, *new.notes]
            elif brought.work != new.work and new.via != FOLDER and not after.doubt:
                notes = [handins.TOO_LATE if after.instead else _KEPT]
            outcome.append(student)
            said.warnings += [f"{student}: {note}" for note in notes if note]
        return said


def refused(origin: HandIn, error: Exception) -> HandIn:
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EROFS, errno.EDQUOT):
        raise error
    cause = error.cause if isinstance(error, Refused) else Note("unreadable")
    return replace(origin, refusal=Note("refused", cause=cause))
