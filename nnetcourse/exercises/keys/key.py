"""A key, as a notebook or the sandbox reads it: public declarations as code, and private ones as records."""

import base64
import inspect
import json
import zlib
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any

from nnetcourse.exercises import registry
from nnetcourse.exercises.bundles import PRIVATE_PREFIX, Bundle
from nnetcourse.exercises.declaration import (
    DeclarationError,
    Exercise,
    Function,
    Given,
    Mistake,
    RecordedCase,
    Rules,
)
from nnetcourse.exercises.keys import shipping
from nnetcourse.exercises.keys.variants import RecordedQuestion
from nnetcourse.exercises.protocol import reply, wire
from nnetcourse.exercises.running.classes import Members
from nnetcourse.exercises.running.tape import Tape, withheld_class
from nnetcourse.notebook import calls
from nnetcourse.notebook.cells import Cell
from nnetcourse.questions import Question

#: The first line of its cell.
HEADING = "# La clave de la autocomprobación. Ejecuta esta celda, y no la cambies."
_FORMAT = 1
#: Gives a reference that runs elsewhere, by its name and, if it is a class, its methods.
Borrow = Callable[[str, Members | None], Function]


def cell_source(text: str) -> str:
    return f'{HEADING}\nfrom nnetcourse.exercises import usar_clave\n\nusar_clave("{text}")'


def is_key(cell: Cell) -> bool:
    """Whether it holds a key, and nothing that a student has added."""
    return any(
        cell.source.strip() == cell_source(call.text("clave"))
        for call in calls.find(cell.source, "usar_clave")
    )


def written(content: dict[str, Any]) -> str:
    return base64.b64encode(zlib.compress(json.dumps({"format": _FORMAT} | content).encode(), 9)).decode()


class Key:
    """What it does not mention is taken from the package's course.

    Without a way to ``borrow`` the private references, there are only their tapes.
    """

    def __init__(self, text: str, borrow: Borrow | None = None) -> None:
        try:
            self._content = json.loads(zlib.decompress(base64.b64decode(text)))
            is_known = self._content["format"] == _FORMAT
        except (ValueError, TypeError, KeyError, zlib.error) as error:
            raise DeclarationError(
                "La clave está dañada. Copia esta celda, entera, del cuaderno que te dieron."
            ) from error
        if not is_known:
            raise DeclarationError("Esta clave es de otra versión de nnetcourse: instala la de tu curso.")
        self.exam: bool = self._content["exam"]
        #: By the exercises that the notebook checks, in its order.
        self.points: dict[str, float] = self._content["points"]
        self.other_points: float = self._content["other_points"]
        #: By the name that the notebook's calls give as their assignment.
        self._public: dict[str, list[Any]] = self._content.get("public", {})
        self._borrow = borrow
        self._known: dict[str, dict[str, Exercise]] = {}

    @property
    def assignments(self) -> list[str]:
        return list(self._public)

    @property
    def rules(self) -> Rules:
        if "rules" not in self._content:
            return registry.packaged().rules
        return tuple(map(tuple, self._content["rules"]))

    def bundles(self, assignment: str) -> tuple[Bundle, ...]:
        if assignment not in self._public:
            return registry.packaged().bundles(assignment)
        return tuple(map(Bundle.restored, self._public[assignment]))

    def is_lesson(self, assignment: str) -> bool:
        return bool(self._content.get("lesson"))

    def question(self, name: str) -> Question | RecordedQuestion:
        if recorded := self._content.get("recorded_questions", {}).get(name):
            return RecordedQuestion(name, **recorded)
        for stored in self._content.get("public_questions", ()):
            if name in stored["names"]:
                return registry.questions_in(Bundle.restored(stored))[name]
        return registry.packaged().question(name)

    def exercises(self, assignment: str) -> dict[str, Exercise]:
        """Those with points, and then the others, which a notebook may check for practice."""
        if assignment not in self._known:
            every = registry.load(assignment, self.bundles(assignment), self.rules) | self._private
            every = {
                name: replace(each, assignment=assignment, rules=self.rules, earlier=())
                for name, each in every.items()
            }
            scored = registry.among(every, self.points)
            self._known[assignment] = scored | {name: every[name] for name in every if name not in scored}
        return self._known[assignment]

    @cached_property
    def _tapes(self) -> list[Tape]:
        return list(map(shipping.unpack, self._content["tapes"]))

    @cached_property
    def _private(self) -> dict[str, Exercise]:
        factories = {name: self._factory(code) for name, code in self._content["factories"].items()}
        return {
            name: self._exercise(name, each, factories) for name, each in self._content["exercises"].items()
        }

    def _code(self, packed: str | int) -> Function:
        try:
            return self._tapes[packed] if isinstance(packed, int) else shipping.unpack(packed, self._tapes)
        except Exception:  # it needs a library that this computer lacks
            return Tape()

    def _factory(self, packed: str | int) -> Function:
        """Where the student's half will look for it."""
        module = shipping.module_named(shipping.renamed(f"{PRIVATE_PREFIX}{id(self)}"))
        factory = _named(self._code(packed), f"factory{len(vars(module))}")
        factory.__module__ = module.__name__
        setattr(module, factory.__name__, factory)
        return factory

    def _reference(self, name: str, shipped: Function, members: Members | None) -> Function:
        """Only a class has ``members``."""
        if members is None:
            return _named(self._borrow(name, None) if self._borrow else shipped, name)
        return self._borrow(name, members) if self._borrow else withheld_class(name)

    def _exercise(self, name: str, stored: dict[str, Any], factories: dict[str, Function]) -> Exercise:
        code = {field: self._code(packed) for field, packed in stored["code"].items()}
        code["expected"] = expected = self._reference(name, code["expected"], stored.get("members"))
        expected.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
            [
                inspect.Parameter(each, inspect.Parameter.POSITIONAL_OR_KEYWORD)
                for each in stored["parameters"]
            ]
        )
        mistakes = [
            Mistake(
                **each
                | {
                    "variant": [Tape() for _ in range(each["variant"])],
                    "when": None if each["when"] is None else self._code(each["when"]),
                }
            )
            for each in stored["mistakes"]
        ]
        functions = [expected, *(variant for mistake in mistakes for variant in mistake.variants)]
        draws = {
            draw: [_case(case, functions, factories) for case in cases]
            for draw, cases in stored["draws"].items()
        }
        return Exercise(
            **stored["plain"] | code,
            example=next((case.args for case in draws.get("visible", ())), ()),
            cases=Tape(),
            mistakes=mistakes,
            recorded=draws,
        )


def _named(function: Function, name: str) -> Function:
    def named(*args: Any, **keywords: Any) -> Any:
        return function(*args, **keywords)

    named.__name__ = named.__qualname__ = name
    return named


def _case(stored: dict[str, Any], functions: list[Function], factories: dict[str, Function]) -> RecordedCase:
    labels = iter(stored["labels"])
    args = wire.decode(stored["args"], lambda name, args: Given(factories[name], *args, label=next(labels)))
    results = [reply.restored(*each) for each in stored["results"]]
    hidden = shipping.unpack(stored["hidden"]) if "hidden" in stored else None
    return RecordedCase(tuple(args), stored["note"], hidden, dict(zip(functions, results, strict=True)))
