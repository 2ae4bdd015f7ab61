"""The final grades as they were last exported, so that none changes unannounced, whatever the cause."""

from dataclasses import dataclass, field

from nnetcourse.grading.course import stored
from nnetcourse.grading.course.events import Stated
from nnetcourse.grading.results.consent import Change
from nnetcourse.grading.results.finals import Finals
from nnetcourse.grading.results.standings import in_words


@dataclass(frozen=True)
class _Exported(stored.Versioned):
    #: By id, the last that was closed.
    grades: dict[str, Stated] = field(default_factory=dict)
    #: Those of these ids that were out of the list.
    out: tuple[str, ...] = ()


def changes(finals: Finals) -> list[Change]:
    """Each closed grade that is not the last one exported, or has left the list. It stores the new ones."""
    path = finals.term.course.private / "cache" / "finals.json"
    exported = stored.cached(_Exported, path) or _Exported()
    last, found = exported.grades, []
    for row in finals.rows:
        if row.final.value is None:
            continue
        student = row.member.student
        now = Stated("absent") if row.final.absent else Stated("final", row.final.grade)
        ids = finals.term.roster.ids(student.id)
        before = next((last[id] for id in ids if id in last), now)
        if before != now:
            found.append(Change("Nota final", student, in_words(before), in_words(now)))
        last.update(dict.fromkeys(ids, now))
    listed = {id for row in finals.rows for id in finals.term.roster.ids(row.member.student.id)}
    out = sorted(last.keys() - listed)
    gone = {finals.term.roster[id].person: id for id in out if id not in exported.out}
    for id in gone.values():
        found.append(Change("Nota final", finals.term.roster[id], in_words(last[id]), "fuera del acta"))
    stored.save(path, _Exported(last, tuple(out)))
    return found
