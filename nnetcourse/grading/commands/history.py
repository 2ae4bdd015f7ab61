"""``nnetcourse history``: the journal, in words."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

from nnetcourse.errors import CourseError
from nnetcourse.grading.course import dates, policy, works
from nnetcourse.grading.course import events as ev
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.renaming import GONE
from nnetcourse.grading.course.term import Term
from nnetcourse.grading.results import acceptance, outside
from nnetcourse.grading.results.changes import Settled, opened, settle
from nnetcourse.grading.results.standings import Standings, in_words
from nnetcourse.spanish import counted, number

_WAYS = {ev.MIGRATION: "migración", ev.PAGE: "página de puntuar", ev.MASTER: "cuaderno de source/"}


def history(course: Course, assignment: str | None = None, student: str | None = None) -> Settled[str]:
    """For a student: their own events, the marks given to their team, and what was decided for everyone."""
    elsewhere = bool(assignment and outside.is_outside(course, assignment))
    with opened(course, "history", *([assignment] if assignment and not elsewhere else [])) as term:
        own = team = set(term.roster.students)
        closing = []
        if assignment and student and elsewhere:
            own = team = set(term.roster.ids(id := term.roster.find(student).id))
            closing = [f"Ahora, {term.roster[id]}: {outside.said(outside.grade(term, assignment, id))}."]
        elif assignment and student:
            standings = Standings(term, assignment)
            id = standings.id_of(term.roster.find(student).id)
            own, team, now = set(term.roster.ids(id)), standings.team(id), standings.of(id)
            closing = [f"Ahora, {now.student}: {now}. {now.motive}".strip()]
            closing += [
                f"  {i.part.name}: {'?' if i.points is None else number(i.points)} de {number(i.maximum)}"
                for i in now.items
            ]
        lines, heading = [], None
        for event in term.journal.events:
            shared = isinstance(event, ev.Judgement) and event.student in team
            if assignment and event.assignment not in ("", assignment):
                continue
            if student and event.student not in ("", *own) and not shared:
                continue
            for id, text in _told(term, event):
                if student and id not in ("", *own) and not shared:
                    continue
                if heading != (
                    heading := f"{event.at.astimezone(term.policy.zone):%Y-%m-%d %H:%M:%S}, {_source(event)}"
                ):
                    lines.append(heading)
                task, who = (
                    "" if assignment else event.assignment,
                    "" if student and id in own else id and term.roster[id],
                )
                about = ", ".join(str(part) for part in (task, who) if part)
                lines.append(f"  {about}{': ' * bool(about)}{text}".replace("\n", "\n      "))
        return settle(term, "\n".join([*lines, *closing]), decided=False)


def _source(event: ev.Event) -> str:
    if isinstance(event, ev.Announced) and event.via == ev.PAGE:  # the server's own work, for every marker
        return "se ponen al día las notas"
    via = _WAYS.get(event.via, event.via)
    return f"{event.by} ({via})" if event.by else via


def _told(term: Term, event: ev.Event) -> Iterator[tuple[str, str]]:
    if isinstance(event, ev.Announced):
        yield from (
            (id, f"Nota: {' → '.join(map(in_words, dict.fromkeys(move)))}")
            for id, move in event.grades.items()
        )
    elif text := _words(term, event):
        yield event.student, text


def _part_name(term: Term, event: ev.Event) -> str:
    """Of the part that it is about, if any. A comment is filed under the cell of the part's answer."""
    if not (key := getattr(event, "part", "")):
        return ""
    with suppress(CourseError):
        for notebook in term.released(event.assignment).notebooks:
            if key in notebook.part_names:
                return notebook.part_names[key]
    return key.removesuffix("-test")


def _words(term: Term, event: ev.Event) -> str:
    zone, part = term.policy.zone, f"«{_part_name(term, event)}»"
    match event:
        case ev.HandIn():
            when = f"del {dates.spoken(event.time, zone)}" if event.time else "sin hora"
            where = works.kept(term.course, event.files).relative_to(term.course.root)
            origin = ""
            if event.by_hand:
                origin = " puesta a mano"
            elif event.label:
                origin = f" desde «{event.label}»"
            return f"Entrega {event.work[:6]}{origin}, {when}. {event.refusal or f'Sus archivos: {where}'}"
        case ev.Withdrawal():
            return "Se retira lo entregado hasta ahora."
        case ev.Enrolment():
            details = ", ".join(filter(None, (event.name, event.email))) or event.student
            return "Baja en la lista." if event.removed else f"En la lista: {details}."
        case ev.Registration(role="staff"):
            return "Es del profesorado."
        case ev.Registration(withdrawn=True):
            return "Baja en la lista de la clase."
        case ev.Registration():
            details = ", ".join(filter(None, (event.surnames, event.given_name, event.document)))
            return f"En la lista de la clase: {details or event.student}; {event.group or 'sin grupo'}."
        case ev.GroupDeadline():
            when = dates.spoken(event.moment, zone) if event.moment else "se quita"
            return f"Plazo de «{event.group}»: {when}."
        case ev.Deadline():
            when = dates.spoken(event.moment, zone) if event.moment else "se quita"
            return f"{'Prórroga' if event.student else 'Plazo'}: {when}."
        case ev.MoodleDeadline(moment=datetime() as moment):
            whose = "Su plazo" if event.student else "Plazo más temprano"
            return f"{whose} en Moodle: {dates.spoken(moment, zone)}."
        case ev.MoodleLink():
            return f"Enlazada con «{event.title}», en {event.site}."
        case ev.Sent():
            return f"{'Comprobado en' if event.seen else 'Exportado a'} Moodle: {number(event.points)}."
        case ev.Delay():
            return f"Prórroga de nbgrader: {counted((event.seconds or 0) / 3600, 'hora')}."
        case ev.Worth(points=None):
            return f"{part} vuelve a valer lo que dice el cuaderno."
        case ev.Worth():
            return (
                f"{part} vale {counted(event.points, 'punto')}." if event.points else f"{part} queda anulado."
            )
        case ev.Acceptance():
            return acceptance.in_words(_part_name(term, event), event.answers)
        case ev.Mark():
            points = (
                "sin puntuar a mano"
                if event.points is None
                else f"{number(event.points)} de {number(event.out_of)}"
            )
            items = f" Criterios: {', '.join(event.items)}." if event.items else ""
            return f"{part}, en la entrega {event.work[:6]}: {points}.{items}"
        case ev.RubricItem():
            worth = f"{number(event.points)} de {number(event.out_of)}"
            if event.retired:
                worth += ", retirado"
            return f"Criterio {event.id} de {part} ({worth}): {event.text}"
        case ev.Bonus():
            return f"{part}, en la entrega {event.work[:6]}: {number(event.points or 0)} de puntuación extra."
        case ev.Remark():
            return f"Comentario a {part}: {event.text or 'se quita.'}"
        case ev.WholeGrade():
            grade = "se quita" if event.grade is None else number(event.grade)
            comment = f" Comentario: {event.comment}" if event.comment else ""
            return f"Nota puesta a mano: {grade}.{comment}"
        case ev.Flag():
            return f"Se {'pone' if event.raised else 'quita'} la bandera de «{event.notebook}»."
        case ev.Rules():
            return event.settings.get("text") or str(policy.Policy.model_validate(event.settings))
        case ev.Sameness():
            return f"{'Es' if event.same else 'No es'} la misma persona que {event.other}."
        case ev.Renaming():
            return " ".join(_renamed(old, new) for old, new in event.names.items())
        case ev.Dropping():
            return "Se quita del curso: sus notas no cuentan."
        case ev.Returned():
            return f"Se devuelve la nota: {number(event.grade)}."
        case ev.Merger():
            return f"Se une al diario «{event.file}»."
    return ""


def _renamed(old: str, new: str) -> str:
    return f"Se quita «{old}»." if GONE in new else f"«{old}» pasa a llamarse «{new}»."
