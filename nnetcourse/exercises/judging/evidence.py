"""Puts what is known of a failure in order, the surest first, and says no more than it shows.

1. A cell that did not compile: the function that was checked is not the one that the student sees.
2. A slip that is certain from the code. It displaces a declared mistake, whose numbers may merely coincide.
3. A declared mistake, with the place if an edit mends it.
4. The place where an edit mends it.
5. Facts about the code that may explain it.

The exception, the difference between the results and the failing case follow any of the last four.
"""

from collections.abc import Sequence
from dataclasses import replace

from nnetcourse.exercises.declaration import Exercise
from nnetcourse.exercises.judging import errors, reading, search, trials
from nnetcourse.exercises.judging.code import Code
from nnetcourse.exercises.judging.conclusions import conclude
from nnetcourse.exercises.judging.edits.kinds import FACTOR, GLOBAL
from nnetcourse.exercises.judging.explanations import paragraphs
from nnetcourse.exercises.judging.reading import Finding
from nnetcourse.exercises.judging.search import Ask, Repair
from nnetcourse.exercises.judging.trials import Probe
from nnetcourse.exercises.protocol import reply
from nnetcourse.exercises.protocol.reply import Outcome, Reply
from nnetcourse.exercises.running import student
from nnetcourse.exercises.verdict import Verdict

_MAX_FINDINGS = 3


def explain(
    exercise: Exercise, ask: Ask, probes: list[Probe], got: Reply, verdict: Verdict, replaced: Sequence[str]
) -> Verdict:
    """The ``verdict`` that the reply earned, with what the code adds to it."""
    listing = reply.read_listing(ask(student.request(exercise, []) | {"task": "list"}))
    if listing.syntax.error and not verdict.score:
        text = errors.uncompiled(exercise.name, listing.syntax)
        return Verdict("raised", explanation=text, mistake="error de sintaxis")
    if not listing.source or verdict.kind == "not_attempted" or got.stop not in ("", "timeout"):
        return verdict
    code, tried = Code(listing, exercise.example), trials.tried(exercise, probes, got.outcomes)
    raised = [trial for trial in tried if trial.outcome.error]
    stopped = trials.smallest(raised).outcome if raised else Outcome()
    found = reading.findings(code, stopped, exercise.constants)
    declared = next(
        (
            m.explanation
            for m in exercise.mistakes
            if m.name == verdict.mistake and verdict.explanation.startswith(m.explanation)
        ),
        "",
    )

    sure = [finding for finding in found if finding.certain]
    repairs: list[Repair] = []
    # Another run of a model takes too long, and one that never ended, or ate the memory, might do it again.
    if listing.safe and not (sure or exercise.bands or got.stop) and len(tried) == len(probes):
        repairs = search.RepairSearch(exercise, ask, code, tried, replaced).repairs(several=not declared)
    borrowed = [finding for finding in found if finding.name == GLOBAL.name]
    unused = [finding for finding in found if finding.name == reading.UNUSED]
    if (
        borrowed
        and not borrowed[0].certain
        and (any(edit.kind is GLOBAL for edit in repairs[0]) if repairs else unused)
    ):
        sure += borrowed + unused if not repairs else _by_kind(repairs[0])

    if sure:
        if not verdict.score:
            verdict = conclude(replace(exercise, mistakes=()), probes, got)
        # A guess at what the exception means could only repeat it, or mislead.
        guess = errors.meaning(trials.smallest(raised)) if raised else ""
        rest = verdict.explanation.replace(f"\n\n{guess}\n\n", "\n\n")
        return replace(verdict, explanation=paragraphs(_said(code, sure), rest), mistake=sure[0].name)
    if declared:
        place = _located(code, repairs, brief=True) if repairs else _said(code, [f for f in found if f.spans])
        return replace(
            verdict,
            explanation=paragraphs(declared, place, verdict.explanation.removeprefix(declared).strip()),
        )
    if repairs:
        text = paragraphs(_located(code, repairs), _said(code, unused), verdict.explanation)
        return replace(
            verdict, explanation=text, mistake="" if _rewrites(repairs[0]) else repairs[0][0].kind.name
        )
    name = verdict.mistake or (found[0].name if found and verdict.kind in ("wrong", "wrong_shape") else "")
    return replace(verdict, explanation=paragraphs(_said(code, found), verdict.explanation), mistake=name)


def _said(code: Code, findings: list[Finding]) -> str:
    return paragraphs(*(f"{f.text}\n{code.show(f.spans)}".rstrip() for f in findings[:_MAX_FINDINGS]))


def _rewrites(repair: Repair) -> bool:
    """Several added factors are more often another way to write the formula than the slips that were made."""
    return sum(edit.kind is FACTOR for edit in repair) > 1


def _by_kind(repair: Repair) -> list[Finding]:
    return [
        Finding(*kind, tuple(mark for edit in repair if edit.kind is kind for mark in edit.marks))
        for kind in dict.fromkeys(edit.kind for edit in repair)
    ]


def _located(code: Code, repairs: list[Repair], *, brief: bool = False) -> str:
    """Where the likeliest repair is, and another line that can make up for the same slip."""
    best, other = repairs[0], repairs[-1]
    mends = f"Cambiando solo lo señalado, tu {code.noun} supera todos los casos"
    if other is not best:
        # Either may be the slip, so neither is called wrong.
        first, second = (code.show(search.marks(repair)) for repair in (best, other))
        text = f"{mends}:\n{first}\nTambién los supera cambiando, en su lugar, esto otro:\n{second}"
        shared = {edit.kind.name for edit in best + other}
        if len(shared) == 1 and not brief:
            text += f"\nEl cambio es del mismo tipo en los dos sitios: {min(shared)}."
        return text
    brief = brief or _rewrites(best)
    parts = [code.show(each.spans) + ("" if brief else f"\n{each.text}") for each in _by_kind(best)]
    return "\n".join([f"{mends}:", *parts])
