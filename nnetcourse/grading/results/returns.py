"""Which grades go back to Moodle, and why the others do not. Files and web services both come here."""

from collections import defaultdict
from dataclasses import dataclass, field, replace

from nnetcourse.errors import CourseError
from nnetcourse.grading.course import handins
from nnetcourse.grading.course.events import Event, HandIn, Returned, Sent
from nnetcourse.grading.course.term import Term
from nnetcourse.grading.intake import agreement, due_dates
from nnetcourse.grading.intake.identities import Identities, check_names
from nnetcourse.grading.moodle.participants import Listing, Participant
from nnetcourse.grading.results.publish import Published, publish
from nnetcourse.grading.results.standings import Standing, Standings
from nnetcourse.spanish import listed, number

EDITED = "Sin nota, porque se cambió en Moodle (con --overwrite se sustituye)"
_ONLY_THERE = "No tienen entrega, pero sí nota en Moodle, que no llega al acta si no la pones con «mark»"
_HIDDEN_GRADE = (
    "Sin nota, porque tienen otro intento, y la hoja no dice qué nota tiene el anterior "
    "(con --overwrite se les pone)"
)
_LOCKED = "Sin nota, porque el libro de calificaciones de Moodle la tiene cambiada o bloqueada"
_ADOPT = (
    "Lo que cambies en Moodle no llega al acta. Para quedarte con una nota de allí, ponla aquí, sobre 10, "
    "con «nnetcourse mark {assignment} ESTUDIANTE NOTA»."
)


@dataclass(frozen=True)
class Return:
    standing: Standing
    participant: Participant
    #: On Moodle's scale.
    points: float
    #: What was sent for them before, since the last that Moodle was seen to hold.
    sent: list[Sent]

    @property
    def last(self) -> Sent | None:
        return self.sent[-1] if self.sent else None

    def event(self, assignment: str) -> Sent:
        """It notes when Moodle's grade had last changed, which tells later whether anything has since."""
        return Sent(
            assignment=assignment,
            student=self.standing.student.id,
            points=self.points,
            maximum=self.participant.maximum,
            modified=self.participant.modified,
        )

    def __str__(self) -> str:
        before = "sin nota" if self.participant.grade is None else number(self.participant.grade)
        if not self.participant.has(self.points):
            return f"{self.standing.student}: {before} → {number(self.points)}"
        why = "para su nuevo intento" if self.participant.awaits_grade else "con otros comentarios"
        return f"{self.standing.student}: {before}, {why}"


@dataclass
class Returns:
    standings: Standings
    published: Published
    notes: list[str]
    #: By student, their entry in Moodle; and those whose grade goes.
    participants: dict[str, Participant] = field(default_factory=dict)
    going: list[Return] = field(default_factory=list)
    #: By reason, who is left out.
    left: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    @property
    def warnings(self) -> list[str]:
        said = [*self.notes, *(f"{reason}: {listed(who, len(who))}." for reason, who in self.left.items())]
        if EDITED in self.left or _LOCKED in self.left:
            said.append(_ADOPT.format(assignment=self.standings.assignment))
        return said


def plan(
    term: Term, assignment: str, listing: Listing | None, overwrite: bool, is_kept: bool = False
) -> Returns:
    """Publish the assignment, and decide for each participant. ``is_kept`` is for the last sheet given."""
    if not term.submitters(assignment):
        raise CourseError(
            f"«{assignment}» no tiene entregas. Recógelas con «nnetcourse collect {assignment}»."
        )
    notes = []
    if listing:
        agreement.require_agreement(term, assignment, listing, is_for_export=True)
        check_names(term.roster, listing)
        dates = due_dates.MoodleDates(term, assignment, listing)
        if not (is_kept or agreement.is_outdated(term, assignment, listing)):
            dates.require_none_lost()
        notes = dates.take()
    published, standings = publish(term, assignment), Standings(term, assignment)
    standings.require_fresh()
    returns = Returns(standings, published, notes)
    if not listing:
        waiting = [str(one.student) for one in published.standings if one.state in ("pendiente", "revisar")]
        if waiting:
            notes.append(f"Aún sin nota, por corregir, puntuar o revisar: {listed(waiting)}.")
        return returns
    identities = Identities(term, assignment, listing)
    ours = {one.student.id: one for one in published.standings if one.state != "sin_entrega"}
    for one in listing.participants:
        ids = term.roster.ids(identities.student(one).id)
        if standing := next((ours[id] for id in ids if id in ours), None):
            returns.participants |= dict.fromkeys(ids, one)
            _decide(returns, listing, standing, one, overwrite)
        elif one.grade is not None and any(isinstance(e, Sent) for e in standings.events(ids[0])):
            returns.left["Ya no tienen nota aquí, pero sí en Moodle: quítala allí"].append(str(one))
        elif one.submitted:
            returns.left["Sin nota, porque entregaron en Moodle y falta recogerlo"].append(str(one))
        elif one.grade is not None:
            returns.left[_ONLY_THERE].append(f"{one}, {number(one.grade)}")
    for id in sorted(ours.keys() - returns.participants.keys()):
        reason = (
            "No están en la hoja o en Moodle (puede que sean de otro grupo; si es por su correo, añádelo en "
            "Formgrader, «Manage Students»)"
        )
        if listing.limits:
            reason = f"{listing.limits} Quedan fuera"
        returns.left[reason].append(str(standings.roster[id]))
    if listing.workflow:
        notes.append(
            "La tarea usa el flujo de trabajo: quien ya está en «Publicada» verá su nota enseguida; los "
            "demás no la verán hasta que la publiques en Moodle."
        )
    if listing.blind:
        notes.append(
            "La corrección es a ciegas: las notas pasarán al libro de Moodle al revelar las identidades."
        )
    return returns


def _decide(
    returns: Returns, listing: Listing, standing: Standing, one: Participant, overwrite: bool
) -> None:
    standings, id = returns.standings, standing.student.id
    if obstacle := _obstacle(standings, listing, standing, one):
        there = "" if one.grade is None else f", que en Moodle sigue con {number(one.grade)}"
        returns.left[obstacle].append(f"{standing.student}{there}")
        return
    assert standing.grade is not None
    sent = [_rescaled(event, one) for event in standings.events(id) if isinstance(event, Sent)]
    sent = sent[max((i for i, event in enumerate(sent) if event.seen), default=0) :]
    known = [event.points for event in sent]
    if sent[1:] and sent[0].seen and _has_changed_since(one, sent):
        del known[0]  # a later one may have replaced it, and then somebody typed it back
    if not sent:  # a grade that went out by another way may have been typed there
        known = [one.scaled(event.grade) for event in standings.events(id) if isinstance(event, Returned)]
    going = Return(standing, one, one.scaled(standing.grade), sent)
    # The web services can tell an erased grade from a new attempt's, and do so when they send.
    is_blank = one.grade is None and not (listing.live or overwrite)
    if one.locked:
        # A worksheet has the assignment's grade, and not the gradebook's.
        both = _both_grades(going) if listing.live else str(standing.student)
        returns.left[_LOCKED].append(both)
    elif is_blank and (_is_unsent(one, standings.hand_in(id)) or _has_resubmitted(one, standings.events(id))):
        returns.left[_HIDDEN_GRADE].append(str(standing.student))
    elif is_blank and sent and (sent[0].seen or _was_graded_since(one, sent)):
        returns.left[EDITED].append(_both_grades(going))
    elif one.grade is None or overwrite or any(map(one.has, (going.points, *known))):
        returns.going.append(going)
    else:
        returns.left[EDITED].append(_both_grades(going))


def _both_grades(going: Return) -> str:
    student, theirs = going.standing.student, going.participant.grade
    if theirs is None:
        return f"{student}, sin nota allí"
    return f"{student}, {number(theirs)} allí y {number(going.points)} aquí"


def _has_changed_since(one: Participant, sent: list[Sent]) -> bool:
    """Whether Moodle has saved their grade after the last time that these events know of."""
    last = max(sent, key=lambda event: event.modified)
    is_exact = last.record or last.page  # it came from the web services
    return one.modified >= last.modified + (1 if is_exact else 60)


def _was_graded_since(one: Participant, sent: list[Sent]) -> bool:
    """The same, but for the record that Moodle dates as the hand-in when somebody only looks at it."""
    return _has_changed_since(one, sent) and not (one.time and one.modified < one.time.timestamp() + 60)


def _rescaled(sent: Sent, one: Participant) -> Sent:
    """On today's scale, if Moodle took it there when the assignment's maximum was changed."""
    if sent.maximum in (0, one.maximum):
        return sent
    points = sent.points * one.maximum / sent.maximum
    return replace(sent, points=points) if one.has(points) else sent


def _has_resubmitted(one: Participant, events: list[Event]) -> bool:
    """Whether Moodle's hand-in is later than the one for which a grade was last sent."""
    last = max((position for position, event in enumerate(events) if isinstance(event, Sent)), default=0)
    times = [event.time for event in events[:last] if isinstance(event, HandIn) and event.time]
    return bool(times and one.time and one.time - max(times) >= agreement.MINUTE)


def _is_unsent(one: Participant, own: HandIn) -> bool:
    """Whether Moodle shows an attempt that was not submitted, and is not the hand-in that counts here."""
    return one.reopened or (one.draft and not handins.is_draft(own))


def _obstacle(standings: Standings, listing: Listing, standing: Standing, one: Participant) -> str:
    id = standing.student.id
    if standing.grade is None:
        return "Sin nota, " + (
            "a falta de puntuar a mano" if standing.state == "pendiente" else "hasta revisarlas"
        )
    if standing.override is None and due_dates.depends_on_who(standings.term, standings.assignment, id):
        return f"Sin nota, porque {due_dates.UNKNOWN_PERSON}"
    if standing.penalty and one.due_hidden:
        return "Sin nota, porque podrían tener otro plazo en Moodle" + (
            " (usa --worksheet)" if listing.live else ""
        )
    if standing.penalty and listing.penalises:
        return "Sin nota, porque Moodle descontaría el retraso otra vez (desactiva allí «Grade penalties»)"
    own = standings.hand_in(id)
    if id in standings.submitters and not (own.from_moodle or own.refusal):
        return ""  # it came by another way
    if agreement.is_of_another_assignment(own, one.number) and standing.override is None:
        return "Sin nota, porque su entrega se recogió de otra tarea de Moodle (recoge con --replace)"
    if agreement.has_left_team(own, one) and not own.by_hand and standing.override is None:
        return "Sin nota, porque su grupo ya no es el de la entrega recogida (repite «collect»)"
    if one.draft and own.files and not own.time:
        return "Sin nota, porque se recogió un borrador (repite «collect» con --worksheet)"
    if _is_unsent(one, own) and (handins.is_submitted(own) or own.by_hand or own.refusal):
        return ""  # its time is not that of a hand-in
    if not one.time:
        gone = own.files and not (one.submitted or own.by_hand) and standing.override is None
        return "Sin nota, porque su entrega ya no figura en Moodle" if gone else ""
    times = [e.time for e in standings.events(id) if isinstance(e, HandIn) and e.time]
    if (standing.submitted or not own.files) and all(one.time - time >= agreement.MINUTE for time in times):
        return "Sin nota, porque Moodle tiene una entrega más reciente que la recogida"
    if standing.override is not None:
        return ""
    late = standings.policy.late
    if not standing.submitted and standing.due and late.share(late.days(one.time, standing.due)):
        return "Sin nota, porque entregaron tarde y falta descontarlo (repite «collect» con --worksheet)"
    return ""
