"""The package's course, and an instructor's folder, as the loader reads them."""

from nnetcourse import exercises as checker
from nnetcourse.exercises import Catalogue, bundles, registry, replies
from nnetcourse.exercises.keys import recording
from nnetcourse.notebook import calls, cells
from nnetcourse.paths import COURSE

ASSIGNMENTS = tuple(sorted(path.name for path in (COURSE / "tareas").iterdir()))
LESSONS = tuple(sorted(path.stem for path in COURSE.glob("lecciones/declaraciones/*.py")))
QUESTIONS = registry.packaged().questions


def catalogue(folder=None):
    return Catalogue.of(folder) if folder else registry.packaged()


def exercises(assignment, folder=None):
    return catalogue(folder).exercises(assignment)


def module(assignment):
    """That of one of the package's declarations."""
    return bundles.run(*registry.packaged().bundles(assignment))


def answer(namespace, request, known=None, **options):
    return checker.answer(namespace, request, known or exercises(request["assignment"]), **options)


def key_cell(assignment, folder, points, other_points=0, *, exam=False, also=()):
    """For a notebook that checks the exercises in ``points``, and has ``also`` these cells."""
    code = [*(f'comprobar("{assignment}", "{name}")' for name in points), *also]
    return recording.key_cell(catalogue(folder), code, points, other_points, exam=exam)


def checked(source):
    """The assignment and function that a cell checks first."""
    return next(iter(calls.named(source, "comprobar")), None)


def declared(source):
    return catalogue().exercise(*check) if (check := checked(source)) else None


def variant(assignment, question, seed):
    return replies.personal(QUESTIONS[question], assignment, seed)


def is_as_shipped(path):
    """Whether a released notebook is the package's, under the course's name and its key."""
    released, shipped = cells.document(path), cells.document(COURSE / "tareas" / path.stem / path.name)
    banner, key, *rest = released["cells"]
    return (banner["id"], key["id"]) == ("cabecera", "clave") and released | {"cells": rest} == shipped
