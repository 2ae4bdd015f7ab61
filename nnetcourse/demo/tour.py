"""``nnetcourse demo``: an instructor's whole job, on a fictional class."""

from itertools import count
from pathlib import Path

from nnetcourse.demo import sample_class
from nnetcourse.demo.sample_class import ASSIGNMENT, DUE, QUESTION, SampleStudent
from nnetcourse.errors import CourseError
from nnetcourse.exercises.verdict import HEADINGS
from nnetcourse.grading.commands.collect import collect
from nnetcourse.grading.commands.due import due
from nnetcourse.grading.commands.export import export
from nnetcourse.grading.commands.grade import grade
from nnetcourse.grading.commands.init import init
from nnetcourse.grading.commands.late import late
from nnetcourse.grading.commands.mark import mark
from nnetcourse.grading.course import records
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.results.changes import opened
from nnetcourse.grading.results.standings import Standings
from nnetcourse.grading.sandbox.launcher import CannotIsolate

_FOLDER = "demo_nnetcourse"
_LATE_PERCENT = 10


def demo(directory: Path | None = None) -> None:
    """Run the cycle in a new or empty ``directory``, telling each step."""
    root = _unused(directory)
    print(f"Demostración con una clase ficticia, en {root}\n", flush=True)

    _step(f"1. Crear el curso, con la práctica {ASSIGNMENT}", "init")
    course = init(root, only=[ASSIGNMENT]).course
    due(course, ASSIGNMENT, DUE)
    late(course, per_day=_LATE_PERCENT)
    print(f"   Plazo: {DUE}. Cada día de retraso resta un {_LATE_PERCENT} %.")

    _step("2. Recoger las entregas del zip y la hoja de Moodle", "collect")
    students = sample_class.students(course.release(ASSIGNMENT), course.source(ASSIGNMENT))
    archive, worksheet = sample_class.write_moodle_files(root / "moodle", students)
    collect(course, ASSIGNMENT, archive, worksheet)

    _step("3. Corregirlas, cada una aislada de tus archivos y de la red", "grade")
    try:
        published = grade(course, ASSIGNMENT).result.published
    except CannotIsolate:
        print("   Este sistema no puede aislarlas. Como estas son nuestras, se corrigen sin aislamiento.")
        published = grade(course, ASSIGNMENT, isolate=False).result.published

    _step("4. Puntuar las respuestas escritas, aquí o en Formgrader", "mark")
    for student in students:
        if student.written:
            points, comment = student.written
            mark(course, ASSIGNMENT, student.email, points, exercise=QUESTION, comment=comment)

    _step("5. Exportar las notas", "export")
    exported = [*export(course, ASSIGNMENT, worksheet).result.files, *export(course).result.files]

    _show(course, students)
    print(f"\nNotas:        {published.grades}")
    print(f"Comentarios:  {published.feedback}")
    print(f"  por ejemplo {course.feedback(students[1].email, ASSIGNMENT)}")
    print(f"Informe:      {published.report}")
    print(
        "Exportado:    " + "\n              ".join(str(path) for path in exported if path != published.grades)
    )


def _unused(directory: Path | None) -> Path:
    if directory is None:
        names = (_FOLDER if number == 1 else f"{_FOLDER}_{number}" for number in count(1))
        return next(path for name in names if not (path := Path.cwd() / name).exists())
    root = Path(directory).expanduser().resolve()
    if root.is_file() or (root.exists() and any(root.iterdir())):
        raise CourseError(
            f"«{root}» ya tiene algo, y la demostración no sobrescribe nada. Elige otra carpeta."
        )
    return root


def _step(what: str, command: str) -> None:
    print(f"{what} (nnetcourse {command})", flush=True)


def _show(course: Course, students: list[SampleStudent]) -> None:
    with opened(course, "demo") as term:
        standings = Standings(term, ASSIGNMENT)
    print(f"\n{'Estudiante':22}{'Nota':>6}  {'Estado':13}Qué entregó, y qué encontró el corrector")
    for student in students:
        standing = standings.of(student.email)
        grade_text = "-" if standing.grade is None else f"{standing.grade:.1f}".replace(".", ",")
        print(f"{student.name:22}{grade_text:>6}  {standing.state:13}{student.story}")
        record = records.load(course, student.email, ASSIGNMENT)
        for finding in _findings(record) if record else []:
            print(f"{'':43}· {finding}")


def _findings(record: records.Record) -> list[str]:
    found = [record.cause] if record.cause else []
    for cell in record.cells:
        if cell.kind == "exercise" and cell.verdict not in ("right", "not_attempted"):
            found.append(f"{cell.cell.removesuffix('-test')}: {cell.mistake or HEADINGS[cell.verdict]}")
    return [*found, "se reparó antes de corregirla"] if record.repairs else found
