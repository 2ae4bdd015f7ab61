"""``nnetcourse quiz``: a bank of questions for Moodle, or exams to print."""

import secrets
from dataclasses import dataclass, replace
from pathlib import Path

from nnetcourse import subject
from nnetcourse.errors import CourseError
from nnetcourse.exercises import Catalogue, registry
from nnetcourse.files import files_in, write_atomically
from nnetcourse.grading.course import policy, stored
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.term import bring_up_to_date
from nnetcourse.grading.quiz import choosing, exam
from nnetcourse.grading.quiz.bank import moodle_xml
from nnetcourse.questions import Question
from nnetcourse.spanish import counted, listed

VARIANTS, QUESTIONS_A_SHEET = 30, 8
MOST_IN_MOODLE, MOST_SHEETS = 100, 500
RECORD = Path("profesorado", "semilla.json")
#: The folders of a course that are given to students as they are.
_HANDED_OUT = ("release", "reparto")
#: Those from which a folder in ``archivos`` would take an exam.
_MATERIAL = (registry.LESSONS, "source")


@dataclass(frozen=True)
class PrintedExam(stored.Versioned):
    """All that it takes to print an exam again, and to know that it is the same."""

    seed: str
    title: str
    questions: list[str]
    #: The instructor's file of questions.
    own: str
    fingerprints: list[str]


def quiz(
    *,
    variants: int | None = None,
    moodle: Path | None = None,
    folder: Path | None = None,
    lessons: str = "",
    only: str = "",
    count: int | None = None,
    own: Path | None = None,
    title: str = "",
    directory: Path | None = None,
) -> str:
    catalogue = _catalogue(directory)
    if own:
        _keep_out(own, _HANDED_OUT)
    for path in filter(None, (moodle, folder)):
        _keep_out(path, (*_HANDED_OUT, *_MATERIAL))
    if moodle and folder:
        raise CourseError("Elige entre --moodle y --print.")
    most = MOST_IN_MOODLE if moodle else MOST_SHEETS
    if (variants or 0) > most:
        raise CourseError(f"El máximo es de {most} {'variantes por pregunta' if moodle else 'modelos'}.")
    if not title.isprintable():
        raise CourseError("El título debe ser una sola línea de texto.")
    if folder:
        return _print(catalogue, folder, variants, lessons, only, count, own, title)
    questions = choosing.named(choosing.available(catalogue, own), lessons, only)
    if moodle:
        return _bank(moodle, questions, variants or VARIANTS, count, title or _name(catalogue))
    if variants:
        raise CourseError("Di qué hacer con las variantes: --moodle ARCHIVO.xml o --print DIR.")
    return "\n".join(f"{each.lesson:24} {each.name:22} {each.title}" for each in questions)


def _catalogue(directory: Path | None) -> Catalogue:
    """Outside a course, the package's."""
    if not directory and not Course(Path.cwd()).identity_file.is_file():
        return registry.packaged()
    bring_up_to_date(course := Course.open(directory or "."))
    policy.load(course)
    return course.catalogue()


def _name(catalogue: Catalogue) -> str:
    return subject.settings(catalogue.root)["nombre"]


def _keep_out(path: Path, folders: tuple[str, ...]) -> None:
    for place in (whole := path.resolve(), *whole.parents):
        if place.name in folders and Course(place.parent).identity_file.is_file():
            raise CourseError(
                f"«{path}» está en {place.name}/, y de ahí sale lo que llega al alumnado. Ponlo en otro "
                f"sitio, como «{place.parent}»."
            )


def _bank(path: Path, questions: list[Question], variants: int, count: int | None, title: str) -> str:
    if path.suffix.lower() != ".xml":
        raise CourseError(f"El banco es un archivo .xml, y «{path}» no lo es.")
    seed = secrets.token_hex(16)
    with choosing.blamed():
        chosen = choosing.spread(questions, count or len(questions), seed)
        drawn = {each: choosing.distinct(each, variants, seed) for each in chosen}
        write_atomically(path, moodle_xml(drawn, title))
    total = counted(sum(map(len, drawn.values())), "variante")
    lines = [f"{path}: {counted(len(drawn), 'pregunta')}, y {total} en total."]
    short = [f"{each.name} ({len(found)})" for each, found in drawn.items() if len(found) < variants]
    if short:
        lines.append(f"No tienen {variants} variantes distintas: {listed(short)}.")
    return "\n".join([*lines, "Impórtalo en un banco de preguntas de Moodle, con el formato «Moodle XML»."])


def _print(
    catalogue: Catalogue,
    folder: Path,
    variants: int | None,
    lessons: str,
    only: str,
    count: int | None,
    own: Path | None,
    title: str,
) -> str:
    """A folder holds one exam for good, so that no key is lost to sheets that are already on paper."""
    record = PrintedExam(secrets.token_hex(16), _name(catalogue), [], "", [])
    if again := (folder / RECORD).is_file():
        record = stored.load(PrintedExam, folder / RECORD)
    elif folder.exists() and files_in(folder):
        raise CourseError(f"«{folder}» ya tiene otros archivos. Indica una carpeta nueva para el examen.")
    own = own or (Path(record.own) if record.own else None)
    known = choosing.available(catalogue, own)
    if again and not (lessons or only or count):
        by_name = {each.name: each for each in choosing.named(known, "", ",".join(record.questions))}
        questions = [by_name[name] for name in record.questions]
    else:
        questions = choosing.named(known, lessons, only)
        usual = len(questions) if only and not lessons else min(QUESTIONS_A_SHEET, len(questions))
        questions = choosing.spread(questions, count or len(record.questions) or usual, record.seed)
    number = max(variants or 0, len(record.fingerprints)) or VARIANTS
    with choosing.blamed():
        drawn = {each: choosing.distinct(each, number, record.seed) for each in questions}
        sheets = exam.sheets(drawn, number, record.seed)
        fingerprints = [sheet.fingerprint for sheet in sheets]
        if fingerprints[: len(record.fingerprints)] != record.fingerprints:
            raise CourseError(
                f"«{folder}» guarda un examen, y ahora saldría otro: has elegido otras preguntas, o alguna "
                "ha "
                "cambiado. Sus archivos siguen como estaban. Para un examen nuevo, indica otra carpeta."
            )
        files = exam.files(sheets, title or record.title)
    record = replace(
        record,
        title=title or record.title,
        questions=[each.name for each in questions],
        own=str(own.resolve()) if own else "",
        fingerprints=fingerprints,
    )
    (folder / RECORD).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    stored.save(folder / RECORD, record)
    for name, content in files.items():
        write_atomically(folder / name, content)
    return (
        f"{'El mismo examen' if again else 'Un examen nuevo'}: {counted(number, 'modelo')} con "
        f"{counted(len(questions), 'pregunta')} ({listed(record.questions, 12)}).\n"
        f"Para imprimir:  {folder / 'examen.html'}\n"
        f"Solo para ti:   {folder / RECORD.parent}, con las soluciones y la semilla"
    )
