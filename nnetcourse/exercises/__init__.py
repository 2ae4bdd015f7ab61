"""The checker. One declaration for each exercise gives its self-check, its grade and its diagnosis.

It has two halves joined by plain data: ``answer`` runs the student's function, and ``judge`` makes the cases
and reads the results. A notebook runs both in one process; grading puts a sandbox between them.
"""

from nnetcourse.exercises.declaration import (
    Case,
    DeclarationError,
    Exercise,
    Function,
    Given,
    Mistake,
    Score,
    edge,
    numbers,
    steps,
)
from nnetcourse.exercises.judging.audit import unrecognised
from nnetcourse.exercises.judging.judge import judge
from nnetcourse.exercises.registry import Catalogue
from nnetcourse.exercises.running.student import answer
from nnetcourse.exercises.selfcheck import (
    NoSuperado,
    comprobar,
    demostrar,
    enunciado,
    pista,
    responder,
    resumen,
    semilla,
    usar_clave,
)
from nnetcourse.exercises.verdict import Interrupted, Verdict, report

__all__ = [
    "Case",
    "Catalogue",
    "DeclarationError",
    "Exercise",
    "Function",
    "Given",
    "Interrupted",
    "Mistake",
    "NoSuperado",
    "Score",
    "Verdict",
    "answer",
    "comprobar",
    "demostrar",
    "edge",
    "enunciado",
    "judge",
    "numbers",
    "pista",
    "report",
    "responder",
    "resumen",
    "semilla",
    "steps",
    "unrecognised",
    "usar_clave",
]
