"""The student's reply as the trusted half reads it: every field checked and bounded."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from nnetcourse.exercises.declaration import MAX_STEPS
from nnetcourse.exercises.protocol import wire

#: Characters kept of any text of the student's: what one call prints, a line, an exception's message.
MAX_TEXT = 400
MAX_LITERALS = 2000
MAX_SHAPES = 6
MAX_BASES = 20
#: Characters of a function with its helpers, and notebook variables in them. Longer code is not read.
MAX_SOURCE = 8000
MAX_NAMES = 100


@dataclass(frozen=True, eq=False)
class Outcome:
    """One call or step: its value, or the exception with the student's function and line."""

    value: Any = None
    error: str = ""
    message: str = ""
    function: str = ""
    line: str = ""
    printed: str = ""
    #: The positions of the arguments that it changed.
    changed: tuple[int, ...] = ()
    #: The number of that line in its cell.
    number: int = 0
    #: Where in ``line`` the expression that failed starts and ends, and the arrays that it names.
    columns: tuple[int, ...] = ()
    shapes: tuple[str, ...] = ()
    #: Whether the exception came out of a function of ours that the line calls.
    inside: bool = False
    #: The names of the exception's base classes.
    bases: tuple[str, ...] = ()
    #: Of a scenario, the steps that ended. Its own ``error`` is what cut it short, such as the time limit.
    steps: tuple["Outcome", ...] = ()


@dataclass(frozen=True, eq=False)
class Reply:
    #: Why it ended early: ``missing``, ``signature``, ``delegated`` or ``timeout``.
    stop: str
    library: str
    outcomes: tuple[Outcome, ...]
    #: The earlier exercises that may have run, or the references that did in their place.
    used: tuple[str, ...]
    literals: tuple[float, ...]


@dataclass(frozen=True, eq=False)
class Transcript:
    """The student's function and its helpers, as text."""

    source: str
    #: The notebook's variables that it uses, and the functions that it might, by their number of arguments.
    data: tuple[str, ...]
    tools: dict[str, int]
    #: Whether it can be run again and again without leaving a trace.
    safe: bool
    #: The error that kept its cell from compiling, if any.
    syntax: Outcome


def read_listing(data: Any) -> Transcript:
    variables, tools = (
        tuple(filter(str.isidentifier, _items(data, key, str, MAX_NAMES))) for key in ("data", "tools")
    )
    if not isinstance(syntax := data.get("syntax", {}), dict):
        raise wire.Malformed("syntax")
    source, counts = _text(data, "source", MAX_SOURCE), _items(data, "arguments", int, MAX_NAMES)
    return Transcript(
        source, variables, dict(zip(tools, counts, strict=False)), data.get("safe") is True, _outcome(syntax)
    )


def read_runs(data: Any, sources: int, cases: int) -> tuple[list[list[Outcome]], int]:
    """The outcomes of the first few of so many edited ``sources``, and the work that they took."""
    runs, work = _items(data, "runs", dict, sources), _items(data, "work", int, 1)
    if not runs or not work or not all(run.get("outcomes") for run in runs):
        raise wire.Malformed("the rehearsal was cut short")
    return [list(map(_outcome, _items(run, "outcomes", dict, cases))) for run in runs], max(
        work[0], len(runs)
    )


def read(data: Any, cases: int) -> Reply:
    """Read the reply to a request of so many ``cases``, or raise ``wire.Malformed``."""
    outcomes = tuple(map(_outcome, _items(data, "outcomes", dict, cases)))
    reply = Reply(
        _text(data, "stop"),
        _text(data, "library"),
        outcomes,
        _items(data, "used", str, 1000),
        _items(data, "literals", float, MAX_LITERALS),
    )
    if reply.stop not in {"missing", "signature"} and not (
        len(outcomes) == cases
        or (outcomes and (reply.stop in {"delegated", "timeout"} or outcomes[-1].error))
    ):
        raise wire.Malformed("cases are missing")
    return reply


def stored(outcome: Outcome) -> list[Any]:
    """What a key keeps of a reference's outcome, or a variant's."""
    kept = [wire.encode_result(outcome.value), outcome.error]
    if outcome.steps:
        kept += [[stored(step) for step in outcome.steps], list(outcome.changed)]
    return kept


def restored(value: Any, error: str, steps: Sequence[Any] = (), changed: Sequence[int] = ()) -> Outcome:
    """The outcome whose parts ``stored`` gave."""
    played = tuple(restored(*step) for step in steps)
    return Outcome(wire.decode_result(value), error, changed=tuple(changed), steps=played)


def _outcome(data: dict[str, Any], most_steps: int = MAX_STEPS) -> Outcome:
    texts = {name: _text(data, name) for name in ("error", "message", "function", "line", "printed")}
    return Outcome(
        wire.decode_result(data.get("value")),
        changed=_items(data, "changed", int, 100),
        number=min(abs(sum(_items(data, "number", int, 1))), MAX_SOURCE),
        columns=_items(data, "columns", int, 2),
        shapes=tuple(_cleaned(text[:80]) for text in _items(data, "shapes", str, MAX_SHAPES)),
        inside=data.get("inside") is True,
        bases=_items(data, "bases", str, MAX_BASES),
        steps=tuple(_outcome(step, 0) for step in _items(data, "steps", dict, most_steps)),
        **texts,
    )


def _text(data: dict[str, Any], name: str, most: int = MAX_TEXT) -> str:
    text = data.get(name, "")
    if not isinstance(text, str):
        raise wire.Malformed(name)
    return _cleaned(text[:most])


def _cleaned(text: str) -> str:
    """Control characters would move a terminal's cursor, and lone surrogates cannot be saved."""
    return text if text.isprintable() else "".join(c if c.isprintable() or c == "\n" else " " for c in text)


def _items(data: Any, name: str, kind: type, most: int) -> tuple[Any, ...]:
    items = data.get(name, []) if isinstance(data, dict) else None
    if not isinstance(items, list) or len(items) > most or any(type(item) is not kind for item in items):
        raise wire.Malformed(name)
    return tuple(items)
