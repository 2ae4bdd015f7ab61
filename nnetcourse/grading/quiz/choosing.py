"""Which questions there are, the instructor's included, and which of them and of their variants go in."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain, islice, zip_longest
from pathlib import Path

from nnetcourse.errors import CourseError
from nnetcourse.exercises import Catalogue, DeclarationError, bundles, registry
from nnetcourse.questions import Dice, Question, QuestionError, Variant
from nnetcourse.questions.showing import picture
from nnetcourse.spanish import counted, listed

#: Seeds on which an instructor's question is tried; repeats in a row that show that no variant is left.
_TRIALS, _PATIENCE = 20, 200


def available(catalogue: Catalogue, own: Path | None) -> dict[str, Question]:
    """By name. One of the file ``own`` replaces the course's of the same name."""
    with blamed():
        questions = catalogue.questions | (_declared_in(own) if own else {})
        for each in questions.values():
            if each.private:
                rehearse(each)
    if not questions:
        raise CourseError(f"El curso no tiene preguntas. Decláralas en su carpeta {registry.QUESTIONS}/.")
    return questions


def _declared_in(own: Path) -> dict[str, Question]:
    if own.suffix != ".py" or not own.is_file():
        raise CourseError(f"«{own}» no es un archivo .py con preguntas.")
    beside = {path.name: path for path in own.parent.iterdir() if path.is_file()}
    if not (found := registry.questions_in(bundles.gather(own.name, beside))):
        raise CourseError(f"«{own}» no declara ninguna pregunta: cada una lleva @question(lección, título).")
    return found


@contextmanager
def blamed() -> Iterator[None]:
    """An error in a declaration's code is told with its line."""
    try:
        yield
    except (QuestionError, DeclarationError) as error:
        raise CourseError(str(error)) from error
    except (Exception, SystemExit) as error:
        if fault := bundles.blame(error):
            raise CourseError(str(fault)) from error
        raise


def rehearse(question: Question) -> None:
    """Raises ``QuestionError``, or whatever its code does, if it cannot be relied on."""
    if not all(isinstance(text, str) and text.strip() for text in (question.lesson, question.title)):
        raise QuestionError(f"A la pregunta «{question.name}» le falta la lección o el título.")
    for seed in range(_TRIALS):
        variant = question.variant(seed)
        if look(variant) != look(question.variant(seed)):
            raise QuestionError(
                f"La pregunta «{question.name}» cambia aunque la semilla no cambie, y su examen no se podría "
                "imprimir otra vez. Saca todo su azar de «dice»."
            )
    if variant.figure:
        picture(variant)


def look(variant: Variant) -> tuple[str, str]:
    """What tells two variants apart. A figure shows in the answer."""
    return variant.statement, variant.answer if variant.options else variant.written(variant.answer)


def named(questions: Mapping[str, Question], lessons: str, only: str) -> list[Question]:
    """Those of the ``lessons`` and those in ``only``, which are lists with commas; or else all."""
    chosen, known = set(), sorted({each.lesson for each in questions.values()})
    for word in lessons.replace(",", " ").split():
        if not (found := [name for name in known if word == name or name.startswith(f"{word.zfill(2)}_")]):
            raise CourseError(f"No hay preguntas de la lección «{word}». Las hay de: {listed(known, 30)}.")
        chosen |= {name for name, each in questions.items() if each.lesson in found}
    for name in only.replace(",", " ").split():
        if name not in questions:
            raise CourseError(f"No existe la pregunta «{name}». «nnetcourse quiz» muestra las que hay.")
        chosen.add(name)
    ordered = sorted(questions.values(), key=lambda each: each.lesson)
    return [each for each in ordered if each.name in chosen or not chosen]


def spread(questions: Sequence[Question], count: int, seed: str) -> list[Question]:
    """At random, with no second question of a lesson until every lesson has one."""
    if count > len(questions):
        raise CourseError(f"Pides {count} preguntas, y has elegido {counted(len(questions), 'pregunta')}.")
    dice, lessons = Dice(f"{seed}/preguntas"), sorted({each.lesson for each in questions})
    piles = [
        dice.shuffled(each for each in questions if each.lesson == name) for name in dice.shuffled(lessons)
    ]
    drawn = list(islice(filter(None, chain(*zip_longest(*piles))), count))
    return [each for each in questions if each in drawn]


def distinct(question: Question, count: int, seed: str) -> list[Variant]:
    """As many as it has, up to ``count``. Asking for more leaves the first ones as they were."""
    found: dict[tuple[str, str], Variant] = {}
    number = last = 0
    while len(found) < count and number - last < _PATIENCE:
        variant = question.variant(f"{seed}/{(number := number + 1)}")
        if found.setdefault(look(variant), variant) is variant:
            last = number
    return list(found.values())
