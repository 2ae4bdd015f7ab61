"""The grader's side of lending: what a worker may use of the private declarations, and the line to them."""

import json
import subprocess
import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil

from nnetcourse.exercises import registry
from nnetcourse.exercises.bundles import PRIVATE_PREFIX, Bundle
from nnetcourse.exercises.keys import shipping
from nnetcourse.exercises.keys.source import Secrets
from nnetcourse.exercises.running import stand_ins
from nnetcourse.grading.sandbox.limits import MAX_MESSAGE

_REFUSAL = json.dumps({"error": ["PermissionError", "La versión de referencia no se puede usar aquí."]})


@dataclass(frozen=True)
class Terms:
    """What one request may borrow: references by name, and encoded ``Given`` arguments by token."""

    references: Sequence[str] = ()
    givens: dict[str, Any] = field(default_factory=dict)


class Private:
    """An assignment's private declarations, whose references may also read ``files``."""

    def __init__(self, private: Sequence[Bundle], files: Iterable[Path]) -> None:
        self.names = [each.name for bundle in private for each in registry.exercises_in(bundle)]
        stored = [bundle.stored() for bundle in private]
        self.greeting = json.dumps([stored, str(Path.cwd()), list(map(str, files))])
        self._secrets = Secrets(private)
        self._packed: dict[str, str] = {}

    def sent(self, request: dict[str, Any]) -> tuple[dict[str, Any], Terms]:
        """A checker's request for a process that lacks them."""
        givens: dict[str, Any] = {}

        def sent(data: Any) -> Any:
            match data:
                case {"given": [factory, args]} if factory.startswith(PRIVATE_PREFIX):
                    if packed := self._pack(factory):
                        return {"given": [f"{shipping.__name__}:made", [packed, *sent(args)]]}
                    givens[token := f"given {len(givens)}"] = data
                    return {"given": [f"{__package__}.borrowing:given", [token]]}
                case dict():
                    return {name: sent(item) for name, item in data.items()}
                case list():
                    return list(map(sent, data))
            return data

        rules = {shipping.renamed(name): rule for name, rule in request["rules"].items()}
        references = [name for name in request["replaced"] if name in self.names]
        if references:  # an answer calls what stands here for a class, even if its course forbids the package
            rules |= {f"{__package__}.{module}": False for module in ("mirrors", "peer")}
        return request | {"cases": sent(request["cases"]), "rules": rules}, Terms(references, givens)

    def _pack(self, factory: str) -> str:
        """A factory that needs no secret runs in the worker, which is much faster."""
        if factory not in self._packed:
            self._packed[factory] = ""
            with suppress(shipping.CannotTravel):
                self._packed[factory] = shipping.pack(stand_ins.factory_named(factory), self._secrets)
        return self._packed[factory]


class Lender:
    """One worker's lender, which starts when it is first needed."""

    def __init__(self, start: Callable[[], "subprocess.Popen[bytes]"], private: Private | None) -> None:
        self._start, self._private = start, private
        self._child: subprocess.Popen[bytes] | None = None
        self._terms, self._told = Terms(), False
        self._lock, self._closed = threading.Lock(), False
        self.process: psutil.Process | None = None
        #: The messages passed on while some reference was on loan.
        self.loans = 0

    def agree(self, terms: Terms) -> None:
        self._terms, self._told = terms, False

    def exchange(self, line: bytes) -> bytes:
        """Pass on a worker's line, unread, and return the reply. Raises ``OSError`` if the lender is gone."""
        if not (self._private and (self._terms.references or self._terms.givens)):
            return _REFUSAL.encode() + b"\n"
        if not line.startswith(b"{") or not line.endswith(b"\n"):  # only the grader sets the terms
            raise OSError("not a message")
        self.loans += bool(self._terms.references)
        before = [] if self._told else [f"={json.dumps(vars(self._terms))}"]
        with self._lock:
            if self._closed:
                raise OSError("closed")
            if not self._child:
                self._child = self._start()
                self.process = psutil.Process(self._child.pid)
                before.insert(0, self._private.greeting)
        assert self._child.stdin and self._child.stdout
        self._child.stdin.write("".join(f"{each}\n" for each in before).encode() + line)
        self._child.stdin.flush()
        self._told = True
        if not (reply := self._child.stdout.readline(MAX_MESSAGE)).endswith(b"\n"):
            raise OSError("no reply")
        return reply

    def kill(self) -> None:
        with self._lock:
            self._closed = True
        if self._child:
            self._child.kill()

    def close(self) -> None:
        """After ``kill``, once no thread waits on it."""
        if self._child:
            with suppress(OSError), self._child:
                pass
