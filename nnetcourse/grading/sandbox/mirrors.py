"""The class that stands in a worker for one of the lender's, whose objects stay there."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from nnetcourse.exercises.running.classes import Members
from nnetcourse.grading.sandbox.peer import Peer, Remote


class _MirrorType(type):
    """Looks elsewhere for what belongs to the class, such as a constant or a class method."""

    def __getattr__(cls, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(cls._original, name)


class _Mirror(Remote, metaclass=_MirrorType):
    """A student's class may derive from it. The attributes that this adds stay in the worker."""

    _original: Remote

    def __init__(self, *args: Any, **keywords: Any) -> None:
        peer = self._original._peer
        made = peer.call(self._original._handle, args, keywords)
        super().__init__(peer, made._handle)
        peer.instances[made._handle] = self

    def __getattr__(self, name: str) -> Any:
        if "_handle" not in vars(self):
            raise AttributeError(name)
        return super().__getattr__(name)

    def __setattr__(self, name: str, value: Any) -> None:
        if "_handle" in vars(self) and not name.startswith("_") and name not in vars(self):
            with suppress(AttributeError):
                self._peer.ask_elsewhere({"on": self._handle, "set": name, "to": self._peer.written(value)})
                return
        super().__setattr__(name, value)


def mirror(peer: Peer, name: str, members: Members) -> type:
    """For the class that the lender offers under this ``name``. ``super()`` finds only these ``members``."""
    body: dict[str, Any] = {method: _forwarder(method) for method in members["methods"]}
    body |= {each: _reader(each) for each in members["properties"]}
    peer.mirrors[name] = kind = type(name, (_Mirror,), body | {"_original": Remote(peer, name)})
    return kind


def _reader(name: str) -> property:
    return property(lambda self: Remote.__getattr__(self, name))


def _forwarder(method: str) -> Callable[..., Any]:
    def forward(self: Remote, *args: Any, **keywords: Any) -> Any:
        return self._peer.call(self._handle, args, keywords, method)

    return forward
