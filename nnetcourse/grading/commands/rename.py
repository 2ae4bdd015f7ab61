"""``nnetcourse rename``."""

from nnetcourse.errors import CourseError
from nnetcourse.grading.commands.new import require_good_name
from nnetcourse.grading.course import assignments, policy_edits
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.events import Renaming
from nnetcourse.grading.course.term import Term
from nnetcourse.grading.results import leftovers
from nnetcourse.grading.results.changes import Settled, opened, settle
from nnetcourse.spanish import listed


def rename(course: Course, assignment: str, name: str) -> Settled[str]:
    """Give an assignment another name; or say which name one that seems to have gone has now."""
    with Term(course, "rename", confirmed=(assignment, name)).locked() as term:
        if not _has_just_followed(term, assignment, name):
            term.stamp()
            _rename(term, assignment, name)
        term.stamp()
    with opened(course, "rename") as term:
        then = "Ejecuta «nnetcourse build» para repartirla con ese nombre."
        return settle(term, "Hecho." if name in term.policy.outside else then, decided=False)


def _has_just_followed(term: Term, old: str, new: str) -> bool:
    """Whether opening the course found that it had been done by hand."""
    renamings = (event for event in term.added if isinstance(event, Renaming) and event.what == "assignment")
    return any(event.names.get(old) == new for event in renamings)


def _rename(term: Term, old: str, new: str) -> None:
    there = assignments.written_tokens(term.course)
    if old in there:
        _move(term, old, new, there)
        term.rename(assignments.making_room(term.journal, {old: new}))
    elif new in there and term.journal.students(old):
        if both := sorted(_with_work(term, old) & _with_work(term, new)):
            raise CourseError(
                f"«{new}» ya tiene entregas o notas de quienes las tienen en «{old}» ({listed(both)}), así "
                f"que son dos tareas. Repón «{old}», con ese nombre o con otro que esté libre."
            )
        term.rename({old: new})
    elif assignments.present_names(term.journal).get(old) == new:
        policy_edits.follow(term.course, {old: new})  # an editor may have saved the old rules again
    else:
        raise CourseError(_neither(term, old, new, list(there)))


def _with_work(term: Term, assignment: str) -> set[str]:
    return {id for entry in leftovers.entries(term, assignment) for id in term.roster.ids(entry.student)}


def _move(term: Term, old: str, new: str, there: dict[str, str]) -> None:
    """Rename its folder, or its table in ``curso.toml``."""
    course = term.course
    require_good_name(new)
    taken = {*there, *course.lessons(), *(path.name for path in course.root.glob("source/*"))} - {old}
    if new == old or new.lower() in map(str.lower, taken):
        raise CourseError(f"El curso ya tiene «{new}». Elige otro nombre.")
    if old not in course.assignments():
        policy_edits.follow(course, {old: new})
        return
    master = course.source(old)
    master.parent.rename(course.source(new).parent)
    if (moved := course.source(new).with_name(master.name)).exists() and not course.source(new).exists():
        moved.rename(course.source(new))


def _neither(term: Term, old: str, new: str, there: list[str]) -> str:
    gone = [name for name in term.journal.assignments() if name not in there and term.journal.students(name)]
    lacking = old if old not in gone else new
    said = f"El curso no tiene la tarea «{lacking}». Tiene: {', '.join(there)}."
    return f"{said} Ya no están, pero tienen notas: {', '.join(gone)}." if gone else said
