"""``nnetcourse accept``."""

from nnetcourse import console
from nnetcourse.errors import CourseError
from nnetcourse.grading.autograde import blueprint, corrections
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.events import Acceptance, Accepted
from nnetcourse.grading.course.released import Part
from nnetcourse.grading.course.term import Term
from nnetcourse.grading.results import acceptance
from nnetcourse.grading.results.changes import Settled, opened, settle, simulate
from nnetcourse.grading.results.standings import Standings
from nnetcourse.spanish import listed


def accept(
    course: Course,
    assignment: str,
    exercise: str,
    *,
    everyone: bool = False,
    previous: bool = False,
    undo: bool = False,
    dry_run: bool = False,
) -> Settled[str]:
    """Give an exercise's points to ``everyone``, or to the answers that a ``previous`` reference accepted.

    On a terminal it shows the effect and asks, with the course unlocked meanwhile.
    """
    answers = _chosen(everyone, previous, undo)
    if dry_run or console.can_ask():
        with opened(course, "accept", assignment) as term:
            decision, summary = _proposal(term, assignment, exercise, answers)
            effect = simulate(term, decision, summary)
        if dry_run:
            return effect
        console.say(effect)
        if not console.confirm("¿Lo guardo?"):
            raise CourseError("No se ha guardado nada. Para guardar sin preguntar, añade --yes.")
    with opened(course, "accept", assignment) as term:
        decision, summary = _proposal(term, assignment, exercise, answers)
        term.guard = None  # it has been asked already
        term.add([decision])
        return settle(term, summary)


def _chosen(everyone: bool, previous: bool, undo: bool) -> Accepted | None:
    if [everyone, previous, undo].count(True) != 1:
        raise CourseError(
            "Elige una opción: --previous (vale también lo que aceptaba la referencia anterior), "
            "--all (sus puntos, para todos) o --undo."
        )
    if everyone:
        return "all"
    if previous:
        return "previous"
    return None


def _proposal(term: Term, assignment: str, exercise: str, answers: Accepted | None) -> tuple[Acceptance, str]:
    """The decision, and what to say of it."""
    standings = Standings(term, assignment)
    part = standings.released.find(exercise)
    if answers == "previous":
        _require_correction(standings, part)
    decision = Acceptance(assignment=assignment, part=part.cell, answers=answers)
    lines = [acceptance.in_words(part.name, answers)]
    if answers and part.points and not standings.worth[part.cell]:
        lines.append(f"Está anulado, y no contará hasta «nnetcourse void {assignment} {part.name} --undo».")
    elif marked := _held_by_hand(Standings(term.supposing(decision), assignment), part):
        lines.append(f"Conservan lo que les pusiste a mano, hasta «mark … --clear»: {listed(marked)}.")
    return decision, "\n".join(lines)


def _require_correction(standings: Standings, part: Part) -> None:
    """Refuse unless the part's reference has changed, and the hand-ins have been graded since."""
    assignment = standings.assignment
    give_all = f"Para dar sus puntos a todos, usa «nnetcourse accept {assignment} {part.name} --all»."
    if part.written:
        raise CourseError(f"«{part.name}» se puntúa a mano, y no tiene referencia. {give_all}")
    plan = blueprint.load(standings.course, standings.released)
    if not any(part.cell in correction.parts for correction in corrections.found_in(plan)):
        raise CourseError(
            f"No consta ninguna referencia anterior de «{part.name}» que dé otros resultados. Corrígela, y "
            f"ejecuta antes «nnetcourse build» y «nnetcourse grade {assignment}». {give_all}"
        )
    records = filter(None, map(standings.record, standings.submitters))
    if any(record.cells and not record.grader.startswith(plan.version) for record in records):
        raise CourseError(
            "Hay entregas sin corregir con la referencia nueva. "
            f"Ejecuta antes «nnetcourse grade {assignment}»."
        )


def _held_by_hand(after: Standings, part: Part) -> list[str]:
    """Those whom the decision would favour, but for a mark or a whole grade given by hand."""
    held = []
    for student in after.students():
        if student.id not in after.submitters or not (record := after.record(student.id)):
            continue
        result = after.results(record).get(part.cell)
        if result and result.accepted and after.is_set_by_hand(record, part):
            held.append(str(student))
    return held
