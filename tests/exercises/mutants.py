"""The search's edits, applied to right answers: those that still pass show where the cases are weak.

``python -m tests.exercises.mutants [tarea]`` lists them, leaving out the edits that can only add a no-op.
"""

import sys
from functools import partial

from nnetcourse.exercises.judging import search, trials
from nnetcourse.exercises.judging.code import Code
from nnetcourse.exercises.judging.edits import kinds
from nnetcourse.exercises.protocol import reply
from nnetcourse.exercises.running import student
from tests.declared import answer
from tests.exercises.helpers import EXERCISES, label, run, solution


def mutants(exercise, namespace, rank=kinds.REMOTE):
    """The function's code, and each edited text with its edit."""
    listing = reply.read_listing(answer(namespace, student.request(exercise, []) | {"task": "list"}))
    code = Code(listing, exercise.example)
    edits = [edit for edit in search.edits_of(code, trials.probes(exercise, 0)) if edit.rank <= rank]
    return code, {text: edit for edit in edits if (text := kinds.applied(code.text, [edit]))}


def passing(exercise, namespace, code, sources, probes):
    """The sources that pass all these cases."""
    for probe in probes:
        rehearse = partial(search.rehearse, exercise, partial(answer, namespace), code, work=10**9)
        runs = [
            each for i in range(0, len(sources), 100) for each in rehearse(sources[i : i + 100], [probe])[0]
        ]
        sources = [source for source, tried in runs if search.passes(tried[0])]
    return sources


def main(assignment=""):
    for exercise in EXERCISES:
        if exercise.assignment.startswith(assignment) and not exercise.bands:
            namespace = run(*solution(exercise.assignment, "master"))
            code, edited = mutants(exercise, namespace, kinds.POSSIBLE)
            alive = passing(exercise, namespace, code, list(edited), trials.probes(exercise, 0))
            print(f"{label(exercise)}: {len(alive)} of {len(edited)} pass")
            for text in alive:
                if edited[text].kind not in (kinds.TYPE, kinds.COPY, kinds.SHAPE, kinds.STEP):
                    changed = [line.strip() for line in text.split("\n") if line not in code.lines]
                    print(
                        "   ",
                        " | ".join(changed)
                        or f"{edited[text].kind.name}: {code.show(edited[text].marks).split(chr(10))[0]}",
                    )


if __name__ == "__main__":
    main(*sys.argv[1:])
