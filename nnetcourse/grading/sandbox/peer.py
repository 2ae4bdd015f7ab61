"""Calls between a worker and its lender, in both directions. Data goes by value, and the rest by number.

Each message gets exactly one back, a result or another call, so the grader only has to pass lines along.
"""

import builtins
import json
import threading
from collections.abc import Callable, Iterator
from itertools import count
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from nnetcourse.exercises.protocol import wire
from nnetcourse.exercises.protocol.reply import MAX_TEXT
from nnetcourse.exercises.running.classes import OPERATORS

#: How a worker's line begins if it is for the lender.
MARK = b"@"


class Remote:
    """An object of the other process."""

    _peer: "Peer"
    _handle: int | str

    def __init__(self, peer: "Peer", handle: int | str) -> None:
        self._peer, self._handle = peer, handle

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self._peer.ask_elsewhere({"on": self._handle, "get": name})


class RemoteFunction(Remote):
    def __call__(self, *args: Any, **keywords: Any) -> Any:
        return self._peer.call(self._handle, args, keywords)


class RemoteIterator(Remote):
    def __iter__(self) -> "RemoteIterator":
        return self

    def __next__(self) -> Any:
        return self._peer.call(self._handle, (), {}, "__next__")


_REMOTES = {"object": Remote, "function": RemoteFunction, "iterator": RemoteIterator}


class Peer:
    """``exchange`` sends a line and returns the next. The other side may look into what it ``shows``."""

    def __init__(self, exchange: Callable[[str], str | bytes], shows: Callable[[Any], bool]) -> None:
        self._exchange, self._shows, self._lock = exchange, shows, threading.RLock()
        #: All that the other side may use.
        self.offered: dict[int | str, Any] = {}
        #: By name, the classes that stand here for the other side's; and by handle, their instances.
        self.mirrors: dict[str, type[Remote]] = {}
        self.instances: WeakValueDictionary[int | str, Remote] = WeakValueDictionary()
        self._numbers = count()
        self._handles: dict[int, int] = {}

    def call(self, handle: int | str, args: Any, keywords: Any, method: str = "") -> Any:
        """Call an object of the other side's, or one of its methods."""
        given = [args, keywords]
        return self.ask_elsewhere({"on": handle, "method": method, "call": self.written(given)}, given)

    def ask_elsewhere(self, message: dict[str, Any], given: Any = None) -> Any:
        """The checker knows this name: the wait is not the student's time.

        What the other side changes in its copy of what it was ``given`` is changed here too.
        """
        with self._lock:
            reply = json.loads(self._exchange(json.dumps(message)))
            while "on" in reply:
                reply = json.loads(self._exchange(self.serve(reply)))
        if "error" in reply:
            raise _exception(*reply["error"])
        if "changed" in reply:
            _overwrite(given, self._read(reply["changed"]))
        return self._read(reply["value"])

    def serve(self, message: dict[str, Any]) -> str:
        try:
            return json.dumps(self._served(message))
        except Exception as error:
            base = next(kind for kind in type(error).__mro__ if kind.__module__ == "builtins")
            return json.dumps({"error": [type(error).__name__, str(error)[:MAX_TEXT], base.__name__]})

    def _served(self, message: dict[str, Any]) -> dict[str, Any]:
        if message["on"] not in self.offered:
            raise PermissionError("La versión de referencia no se puede usar aquí.")
        target = self.offered[message["on"]]
        if "get" in message:
            return {"value": self.written(self._member(target, message["get"]))}
        if "set" in message:
            self._member(target, message["set"])
            if isinstance(target, type):  # it would outlive the loan
                raise AttributeError(message["set"])
            setattr(target, message["set"], self._read(message["to"]))
            return {"value": self.written(None)}
        if method := message.get("method"):
            is_operator = method in OPERATORS and not isinstance(target, type)
            target = getattr(target, method) if is_operator else self._member(target, method)
        args, keywords = self._read(message["call"])
        before = self.written([args, keywords]) if method else None
        reply = {"value": self.written(target(*args, **keywords))}
        if method and (after := self.written([args, keywords])) != before:
            reply["changed"] = after
        return reply

    def _member(self, target: Any, name: str) -> Any:
        if name.startswith("_") or not self._shows(target):
            raise AttributeError(name)
        return getattr(target, name)

    def written(self, value: Any) -> Any:
        if isinstance(value, Remote):
            return {"yours": value._handle}
        if self.offered.get(name := type(value).__name__) is type(value):
            return {"instance": [name, self._offer(value)]}
        match value:
            case list() | tuple():
                return {"tuple" if isinstance(value, tuple) else "list": list(map(self.written, value))}
            case dict():
                return {"dict": list(map(self.written, value.items()))}
            case slice():
                return {"slice": list(map(self.written, (value.start, value.stop, value.step)))}
            case np.number() | np.bool_():
                return {"scalar": wire.encode(np.asarray(value))}
        if value is NotImplemented:
            return {"not implemented": None}
        if isinstance(plain := wire.encode(value), dict) and "other" in plain:
            kind = "function" if callable(value) else "iterator" if isinstance(value, Iterator) else "object"
            return {kind: self._offer(value)}
        return {"plain": plain}

    def _offer(self, value: Any) -> int:
        """An object keeps its number for as long as it is offered, and no other ever has it."""
        handle = self._handles.get(id(value), -1)
        if self.offered.get(handle) is not value:
            handle = self._handles[id(value)] = next(self._numbers)
            self.offered[handle] = value
        return handle

    def _read(self, data: dict[str, Any]) -> Any:
        ((kind, content),) = data.items()
        match kind:
            case "list" | "tuple" | "dict":
                return getattr(builtins, kind)(map(self._read, content))
            case "slice":
                return slice(*map(self._read, content))
            case "function" | "iterator" | "object":
                return _REMOTES[kind](self, content)
            case "instance":
                return self._instance(*content)
            case "yours":
                return self.offered[content]
            case "not implemented":
                return NotImplemented
        value = wire.decode(content, None)
        return value[()] if kind == "scalar" else value

    def _instance(self, name: str, handle: int) -> Remote:
        if (instance := self.instances.get(handle)) is None:
            instance = self.instances[handle] = object.__new__(self.mirrors.get(name, Remote))
            Remote.__init__(instance, self, handle)
        return instance


def _exception(name: str, text: str, base: str = "") -> Exception:
    """One like the other side's: the same built-in one, or one of its name that derives from it."""
    kind = getattr(builtins, base or name, None)
    if not (isinstance(kind, type) and issubclass(kind, Exception)) or issubclass(kind, UnicodeError):
        kind = Exception
    return kind(text) if kind.__name__ == name else type(name, (kind,), {})(text)


def _overwrite(old: Any, new: Any) -> bool:
    """Give ``old`` the content of ``new``, in place and at any depth. False if it cannot take it."""
    if isinstance(old, np.ndarray) and isinstance(new, np.ndarray) and old.shape == new.shape:
        old[...] = new
    elif isinstance(old, tuple) and isinstance(new, tuple) and len(old) == len(new):
        taken = [_overwrite(*pair) for pair in zip(old, new, strict=True)]
        return all(taken)
    elif isinstance(old, list) and isinstance(new, list):
        kept = [a if _overwrite(a, b) else b for a, b in zip(old, new, strict=False)]
        old[:] = kept + new[len(kept) :]
    elif isinstance(old, dict) and isinstance(new, dict):
        items = {key: old[key] if _overwrite(old.get(key), item) else item for key, item in new.items()}
        old.clear()
        old.update(items)
    else:
        return False
    return True
