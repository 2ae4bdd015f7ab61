"""Tells which of its arguments a function has changed."""

from collections.abc import Sequence
from typing import Any

from nnetcourse.exercises.protocol import wire


def snapshots(args: Sequence[Any]) -> list[Any]:
    """What ``positions`` needs to know of the arguments, before the call."""
    return [wire.encode(arg) for arg in args]


def positions(args: Sequence[Any], before: Sequence[Any]) -> list[int]:
    return [position for position, arg in enumerate(args) if _has_changed(arg, before[position])]


def _has_changed(arg: Any, before: Any) -> bool:
    try:
        return wire.encode(arg) != before
    except wire.Malformed:
        return True
