"""The student's reply as the trusted half reads it: every field checked and bounded."""

from dataclasses import dataclass
from typing import Any

from nnetcourse.exercises.protocol import wire

#: Characters kept of any text of the student's: what one call prints, a line, an exception's message.
MAX_TEXT = 400
MAX_LITERALS = 2000


@dataclass(frozen=True, eq=False)
class Outcome:
    """One call: its value, or the exception with the student's function and line."""

    value: Any = None
    error: str = ""
    message: str = ""
    function: str = ""
    line: str = ""
    printed: str = ""
    #: The positions of the arguments that it changed.
    changed: tuple[int, ...] = ()


@dataclass(frozen=True, eq=False)
class Reply:
    #: Why it ended early: ``missing``, ``signature``, ``delegated`` or ``timeout``.
    stop: str
    library: str
    outcomes: tuple[Outcome, ...]
    #: The earlier exercises that may have run, or the references that did in their place.
    used: tuple[str, ...]
    unread: tuple[int, ...]
    literals: tuple[float, ...]


def read(data: Any, cases: int) -> Reply:
    """Read the reply to a request of so many ``cases``, or raise ``wire.Malformed``."""
    outcomes = tuple(map(_outcome, _items(data, "outcomes", dict, cases)))
    reply = Reply(
        _text(data, "stop"),
        _text(data, "library"),
        outcomes,
        _items(data, "used", str, 1000),
        _items(data, "unread", int, 1000),
        _items(data, "literals", float, MAX_LITERALS),
    )
    if reply.stop not in {"missing", "signature"} and not (
        len(outcomes) == cases
        or (outcomes and (reply.stop in {"delegated", "timeout"} or outcomes[-1].error))
    ):
        raise wire.Malformed("cases are missing")
    return reply


def _outcome(data: dict[str, Any]) -> Outcome:
    texts = {name: _text(data, name) for name in ("error", "message", "function", "line", "printed")}
    return Outcome(wire.decode_result(data.get("value")), changed=_items(data, "changed", int, 100), **texts)


def _text(data: dict[str, Any], name: str) -> str:
    text = data.get(name, "")
    if not isinstance(text, str):
        raise wire.Malformed(name)
    # Control characters would move a terminal's cursor, and lone surrogates cannot be saved.
    return "".join(c if c.isprintable() or c == "\n" else " " for c in text[:MAX_TEXT])


def _items(data: Any, name: str, kind: type, most: int) -> tuple[Any, ...]:
    items = data.get(name, []) if isinstance(data, dict) else None
    if not isinstance(items, list) or len(items) > most or any(type(item) is not kind for item in items):
        raise wire.Malformed(name)
    return tuple(items)
