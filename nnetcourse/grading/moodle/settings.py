"""The settings of one of Moodle's assignments, and those with which work cannot come or grades cannot go.

Each refusal names its setting as Moodle does in Spanish.
"""

import re

from nnetcourse.errors import CourseError
from nnetcourse.grading.moodle.site import Json

NO_POINTS = "En Moodle, el «Tipo» de calificación de la tarea es «{kind}», y debe ser «Puntuación»."
_METHODS = {"rubric": "Rúbrica", "guide": "Guía de evaluación"}
_REOPENING = {"automatic": "Automáticamente", "untilpass": "Automática hasta aprobar"}


def is_enabled(assignment: Json, subtype: str, plugin: str) -> bool:
    """Whether an assignment, as ``mod_assign_get_assignments`` gives it, uses this plugin."""
    return any(
        (one["subtype"], one["plugin"], one["name"], one["value"]) == (subtype, plugin, "enabled", "1")
        for one in assignment.get("configs", ())
    )


def require_files(assignment: Json) -> None:
    """Raises CourseError if students cannot hand in files."""
    if not is_enabled(assignment, "assignsubmission", "file"):
        raise CourseError(
            "En Moodle, la tarea no admite archivos: marca «Archivos enviados» en sus «Tipos de entrega»."
        )


def shows_method(module: Json) -> bool:
    """Whether ``core_course_get_course_module`` gave the grading method, as it does to editing teachers."""
    return "advancedgrading" in module


def is_direct(displayed: str) -> bool | None:
    """Whether a grade, as a student's status displays it, was given with no rubric or marking guide.

    Moodle writes «7,00 / 10,00» with unbreakable spaces only then. None if it shows a letter, or nothing.
    """
    if found := re.search(r"( / |&nbsp;/&nbsp;)[\d.,]+$", displayed.strip()):
        return found[1] != " / "
    return None


def require_plain_grades(assignment: Json, module: Json) -> None:
    """Raises CourseError if Moodle would drop a number that is sent as a grade, or do more than store it."""
    if cause := _obstacle(assignment, module):
        raise CourseError(f"{cause} No se ha enviado nada.")


def _obstacle(assignment: Json, module: Json) -> str:
    if assignment["grade"] <= 0:
        return NO_POINTS.format(kind="Escala" if assignment["grade"] else "Ninguna")
    for area in module.get("advancedgrading", ()):
        if method := area["method"]:
            return (
                f"En Moodle, el «Método de calificación» de la tarea es «{_METHODS.get(method, method)}», "
                "que no admite notas de fuera. Cámbialo a «Calificación simple directa»."
            )
    if _reopens(assignment, module):
        return (
            "En Moodle, «Conceder intentos» (o «Intentos adicionales») está en "
            f"«{_REOPENING[assignment['attemptreopenmethod']]}», así que cada nota enviada podría gastar un "
            "intento. Cámbialo a «Manual»."
        )
    return ""


def _reopens(assignment: Json, module: Json) -> bool:
    """Whether saving a grade may open another attempt."""
    if assignment["maxattempts"] == 1:
        return False
    if assignment["attemptreopenmethod"] == "untilpass" and "gradepass" in module:
        # It comes written in the teacher's language, as «0,00». Nobody fails if it is 0.
        return any(digit in str(module["gradepass"]) for digit in "123456789")
    return assignment["attemptreopenmethod"] in _REOPENING
