"""What the checks of one notebook have found so far, and whether it still holds."""

import gc
import hashlib
import reprlib
import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

from nnetcourse.exercises.declaration import Exercise
from nnetcourse.exercises.judging.judge import judge
from nnetcourse.exercises.keys.key import Key
from nnetcourse.exercises.registry import Catalogue
from nnetcourse.exercises.replies import Asked
from nnetcourse.exercises.running import classes
from nnetcourse.exercises.running.student import answer
from nnetcourse.exercises.selfcheck import saved
from nnetcourse.exercises.verdict import Verdict

_BRIEF = reprlib.Repr()
_BRIEF.maxother = _BRIEF.maxstring = _BRIEF.maxlist = _BRIEF.maxdict = 200
_BRIEF.maxlevel = 2
_MEMORIES: dict[int, "Memory"] = {}


@dataclass
class Memory:
    namespace: dict[str, Any] = field(repr=False)
    assignment: str = ""
    #: What ``semilla`` was last given.
    name: str | None = None
    #: By question, the answer that was given, and the name whose numbers it was for.
    replies: dict[str, tuple[str, str]] = field(default_factory=dict)
    #: By exercise, the fingerprint of the answer that was last judged, and its verdict.
    verdicts: dict[str, tuple[str, Verdict]] = field(default_factory=dict)
    #: The exercises that passed their last ``comprobar``, with how many cells had run by then.
    passes: dict[str, tuple[int, Verdict]] = field(default_factory=dict)
    #: Whether the grader is running the notebook, and does the checking itself.
    graded: bool = False
    #: From the notebook's first cell; or from the grader, and then it is ``sealed`` against that cell.
    key: Key | None = None
    sealed: bool = False
    #: The assignments and questions for which a key has been sought in the saved notebook.
    sought: set[str] = field(default_factory=set)

    @classmethod
    def of(cls, namespace: dict[str, Any]) -> "Memory":
        """It is kept apart from the namespace, which ``%reset`` empties."""
        return _MEMORIES.setdefault(id(namespace), cls(namespace))

    @property
    def exam(self) -> bool:
        return bool(self.key and self.key.exam)

    def use(self, key: Key) -> None:
        self.key, self.verdicts, self.passes = key, {}, {}
        self.assignment = next(iter(key.assignments), self.assignment)

    def declared(self, name: str) -> Key | Catalogue:
        """Where to find the assignment or question of this name: in the key, even if its cell has not run.

        A notebook with no key, such as a master, has the declarations of its folder.
        """
        if not self.key and name not in self.sought:
            self.sought.add(name)
            notebook = saved.find(self.namespace, name)
            if notebook and notebook.key:
                self.use(Key(notebook.key))
        return self.key or Catalogue.of(Path.cwd())

    def exercises(self, assignment: str) -> dict[str, Exercise]:
        return self.declared(assignment).exercises(assignment)

    def question(self, name: str) -> Asked:
        return self.declared(name).question(name)

    def ask(self, request: dict[str, Any], *, impatient: bool = True) -> dict[str, Any]:
        return answer(self.namespace, request, self.exercises(request["assignment"]), impatient=impatient)

    def check(self, exercise: Exercise, *, diagnose: bool = False) -> Verdict:
        verdict = judge(exercise, self.ask, secrets.token_hex(), diagnose=diagnose)
        self.assignment = exercise.assignment
        self.verdicts[exercise.name] = self.fingerprint(exercise.name), verdict
        return verdict

    def recall(self, exercise: Exercise) -> Verdict:
        """Check it only if it has changed."""
        known = self.verdicts.get(exercise.name)
        return known[1] if known and known[0] == self.fingerprint(exercise.name) else self.check(exercise)

    def fingerprint(self, name: str) -> str:
        """Changes with the answer of this name, and with the notebook's variables that it leads to."""
        values = [self.namespace.get(each) for each in (name, *self.reach([self.namespace.get(name)]))]
        parts = [[_identity(code) for code in self._codes(value)] or _BRIEF.repr(value) for value in values]
        parts += [_BRIEF.repr(_settings(value)) for value in values if classes.is_own(value, self.namespace)]
        return hashlib.sha256(ascii(parts).encode()).hexdigest()

    def reach(self, values: Sequence[Any]) -> list[str]:
        """The names that these functions mention, themselves or through others of the notebook.

        A class mentions its bases.
        """
        names: dict[str, None] = {}
        pending = [code for value in values for code in self._codes(value)]
        while pending:
            code = pending.pop()
            pending += [inner for inner in code.co_consts if isinstance(inner, CodeType)]
            for name in code.co_names:
                if name not in names:
                    names[name] = None
                    pending += self._codes(self.namespace.get(name))
        for value in [*values, *map(self.namespace.get, names)]:
            if classes.is_own(value, self.namespace):
                names |= dict.fromkeys(base.__name__ for base in value.__mro__[1:-1])
        return list(names)

    def _codes(self, value: Any, depth: int = 3) -> Iterator[CodeType]:
        """The notebook's code in a function, a class, an instance or a wrapper of any of them."""
        inner: list[Any] = []
        if isinstance(value, FunctionType):
            if value.__globals__ is self.namespace:
                yield value.__code__
            inner = [*gc.get_referents(*value.__closure__ or ()), *(value.__defaults__ or ())]
        elif isinstance(value, partial):
            inner = [value.func]
        elif isinstance(value, type):
            if classes.is_own(value, self.namespace):
                inner = [*vars(value).values(), *classes.functions(value)]
        elif callable(value) or type(value).__module__ == "__main__":
            inner = [type(value), *getattr(value, "__dict__", {}).values()]
        for part in inner if depth else ():
            yield from self._codes(part, depth - 1)


def _identity(code: CodeType) -> list[Any]:
    """Python 3.11 leaves the instructions out of a code's hash, so it is the same after `+` becomes `-`."""
    inner = [_identity(each) for each in code.co_consts if isinstance(each, CodeType)]
    return [hash(code), code.co_code, *inner]


def _settings(kind: type) -> list[Any]:
    """What a class has besides its code: its constants, and its methods' defaults."""
    constants = [each for each in vars(kind).items() if isinstance(each[1], int | float | str | tuple | None)]
    return [*constants, *(function.__defaults__ for function in classes.functions(kind))]
