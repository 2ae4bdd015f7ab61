"""An exam's check, which says only whether the statement's example comes out."""

from nnetcourse.exercises.declaration import Exercise
from nnetcourse.exercises.judging import trials
from nnetcourse.exercises.judging.conclusions import is_stub
from nnetcourse.exercises.protocol import reply
from nnetcourse.exercises.selfcheck.memory import Memory

MATCHES = "coincide con el ejemplo del enunciado"
NOTICE = "Es un examen: aquí solo se prueba el ejemplo del enunciado, y la nota se pone con otros casos."


def tried(memory: Memory, exercise: Exercise) -> tuple[bool, str]:
    """Whether it is known not to match, and the line that says how it went."""
    if exercise.bands:
        return False, f"? {exercise.name}: no tiene un resultado con el que compararla."
    probe = trials.example(exercise)
    got = reply.read(memory.ask(trials.request(exercise, [probe]) | {"rules": {}}), 1)
    results = [] if got.stop else trials.tried(exercise, [probe], got.outcomes)
    if got.stop == "missing" or is_stub(results):
        return True, f"○ {exercise.name}: sin hacer."
    for trial in results:
        if trial.passed:
            return False, f"= {exercise.name}: {MATCHES}."
        if trial.undecided:
            return False, f"? {exercise.name}: aquí no se puede saber si vale para el ejemplo del enunciado."
    return True, f"≠ {exercise.name}: no {MATCHES}."
