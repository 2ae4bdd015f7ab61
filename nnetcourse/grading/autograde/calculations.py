"""Judging the answer to a question on the student's own numbers. Nothing of the submission runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from nnetcourse.exercises import Catalogue, Verdict, replies
from nnetcourse.exercises.selfcheck.personal import is_unset, seed_of
from nnetcourse.grading.autograde.names import belongs, words
from nnetcourse.notebook.cells import Cell
from nnetcourse.questions import Question, marking
from nnetcourse.questions.writing import plain


@dataclass(frozen=True)
class Authors:
    """The names of those who handed the work in, if all are known; and by student, everyone's."""

    names: Sequence[str] = ()
    everyone: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def own(self, written: str) -> bool:
        return belongs(written, seed_of(written), self.names)

    def classmates(self, written: str) -> bool:
        near = (name for names in self.everyone.values() for name in names if words(name) & words(written))
        return any(belongs(written, seed_of(written), [name]) for name in near)


def judge(assignment: str, asked: Question, cells: Sequence[Cell], authors: Authors) -> tuple[Verdict, str]:
    """The verdict; and why a person must confirm it, if one must, as a record's ``doubt``."""
    code, question = [cell for cell in cells if cell.kind == "code"], asked.name
    if not (places := [n for n, cell in enumerate(code) if replies.reply(cell.source, question)]):
        return Verdict(
            "not_attempted", explanation="La llamada a `responder` falta, o no lleva respuesta."
        ), ""
    given = replies.reply(code[places[-1]].source, question)
    typed = _name(code[: places[-1] + 1]) or _name(code)
    noted = replies.answered_as((cell.printed for cell in code), question, given)
    if is_unset(person := typed or noted):
        text = "Los números de este cálculo salen de tu nombre, y en `semilla(...)` no está."
        unsigned = Verdict("wrong", 0, text, "sin nombre")
        if any(replies.signatures(cell.source) for cell in code):
            return unsigned, ""
        return unsigned, "tiene respuesta, pero no se sabe con qué nombre."
    verdict = _verdict(assignment, asked, person, given)
    # Whoever completes their name after answering has still done their own numbers.
    if (
        not verdict.passed
        and authors.own(noted)
        and (old := _verdict(assignment, asked, noted, given)).passed
    ):
        person, verdict = noted, old
    if not verdict.passed or not authors.names or authors.own(person):
        return verdict, ""
    if authors.classmates(person):
        text = (
            "Esos números no son los tuyos: salen del nombre de otra persona. Usa el tuyo en `semilla(...)`."
        )
        doubt = f"está hecho con los números de «{person}», de esta clase: confirma su 0."
        return Verdict("mistake", 0, text, "los números de otra persona"), doubt
    if words(person) & words(" ".join(authors.names)):
        return verdict, ""
    return verdict, f"está bien para los números de «{person}», que no parece su nombre."


def _name(code: Sequence[Cell]) -> str:
    found = [call.written("nombre")[1:-1] for cell in code for call in replies.signatures(cell.source)]
    return found[-1] if found and not is_unset(found[-1]) else ""


def _verdict(assignment: str, question: Question, person: str, given: str) -> Verdict:
    """It does not give the answer: there may be another hand-in."""
    variant = replies.personal(question, assignment, seed_of(person))
    asked = f"Con los números de «{person}» respondiste {given} a esto: {plain(variant.statement)}"
    try:
        reply = marking.read(variant, given)
    except marking.IllFormed as error:
        return Verdict("wrong_shape", 0, str(error))
    if marking.matches(variant, reply, variant.answer):
        return Verdict("right", 1)
    if slip := marking.slip_behind(variant, reply):
        return Verdict("mistake", 0, f"{plain(slip.explanation)}\n\n{asked}", slip.name)
    return Verdict("wrong", 0, f"{marking.advice(variant, reply)}\n\n{asked}")


def solved(source: str, person: str, catalogue: Catalogue) -> str:
    """A cell with this name in its seed, and the right answers for it."""
    filled = [(call.places["nombre"], person) for call in replies.signatures(source)]
    for call in replies.answers(source):
        if "respuesta" in call.places:
            question = catalogue.question(call.text("pregunta"))
            variant = replies.personal(question, call.text("tarea"), seed_of(person))
            filled.append((call.places["respuesta"], variant.written(variant.answer)))
    for place, text in sorted(filled, key=lambda each: -each[0].start):
        source = f'{source[: place.start]}"{text}"{source[place.stop :]}'
    return source
