"""What an exercise's author writes. Texts are Spanish, with `code` in backticks, and give away no solution.

Students can read a public declaration, so there ``expected`` and the mistakes' variants should call a
forbidden library: pasted into an answer, they are caught as delegation. Of a private one they get a key.
"""

import ast
import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from nnetcourse.arrays import Floats

Function = Callable[..., Any]
#: Dotted names, each with whether an answer is forbidden to call it. A later one prevails.
Rules = tuple[tuple[str, bool], ...]
MAX_STEPS = 500


class DeclarationError(ValueError):
    """An exercise that does not exist, or a declaration that cannot be used."""


class Given:
    """An argument that is not plain data, such as an objective function or a random stream.

    Each call gets a new ``factory(*args)``. The factory is a module-level name of a library or of the
    declaration, and the student may freely call what it returns. ``label`` stands for it in messages.
    """

    def __init__(self, factory: Function, *args: Any, label: str) -> None:
        self.factory, self.args, self.label = factory, args, label


@dataclass(frozen=True, eq=False)
class Case:
    """One call. A plain tuple of arguments is an ordinary case."""

    args: tuple[Any, ...]
    #: What makes it an edge case ("valores muy grandes"). The student reads it if the case fails.
    note: str = ""
    #: What ``bands`` needs and the student's process must not get, such as the test labels.
    hidden: Any = None


@dataclass(frozen=True, eq=False)
class RecordedCase(Case):
    """A case of a key."""

    #: By the reference and each variant, its outcome.
    results: Mapping[Function, Any] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Scenario:
    """Statements to run one after another, in place of a call. It is a case's only argument."""

    lines: tuple[str, ...]
    #: By name, the values that they start with.
    values: dict[str, Any]
    note: str = ""


def steps(*lines: str, note: str = "", **values: Any) -> tuple[Scenario]:
    """A case made of steps, such as ``steps("p = Pila()", "p.meter(x)", "p.sacar()", x=3)``.

    Each step is one Python statement. It may use the exercise and the earlier ones by their names, ``np``,
    ``pd`` and the ``values``. The value of each expression is compared with the reference's, and so is the
    type of any exception that the reference raises. A ``note`` makes it an edge case.
    """
    if not 0 < len(lines) <= MAX_STEPS:
        raise DeclarationError(f"«steps» lleva de 1 a {MAX_STEPS} pasos, y aquí tiene {len(lines)}.")
    for line in lines:
        if not isinstance(line, str):
            raise DeclarationError(
                f"Cada paso de «steps» es un texto, entre comillas: {line!r:.60} no lo es."
            )
        try:
            count = len(ast.parse(line.strip()).body)
        except (SyntaxError, ValueError) as error:
            raise DeclarationError(f"Python no entiende el paso «{line}» ({error.args[0]}).") from error
        if count != 1:
            raise DeclarationError(f"El paso «{line}» debe ser una sola instrucción.")
    return (Scenario(tuple(line.strip() for line in lines), values, note),)


def scenario_in(args: Sequence[Any]) -> Scenario | None:
    """The scenario that these arguments are, if they are one."""
    return args[0] if len(args) == 1 and isinstance(args[0], Scenario) else None


def edge(note: str, *args: Any) -> Case:
    """An edge case."""
    return Case(args, note)


def numbers(rng: np.random.Generator, *shape: int, low: float = -2.0, high: float = 2.0) -> Floats:
    """Random numbers with two decimals, so that a failing case can be read and redone by hand."""
    return np.round(rng.uniform(low, high, shape), 2)


@dataclass(frozen=True, eq=False)
class Mistake:
    """A known mistake, and one or more ways to recognise it. They are tried in the order of these fields."""

    #: A few words, for the class report: "signo del exponente".
    name: str
    explanation: str
    #: The wrong function or class, or several. It must give the student's results on every ordinary case,
    #: and on a failing one. Among several that do, the one that agrees on most cases wins.
    variant: Function | Sequence[Function] = ()
    #: A regular expression found in the student's exception, as "TypeError: only length-1 arrays...".
    raises: str = ""
    #: ``when(result, *args)`` holds on every failing case. Lists of numbers arrive as arrays, and an
    #: exception counts as False. The first declared wins.
    when: Function | None = None
    #: The function never ends on the edge case with this note, having passed the ordinary ones.
    hangs_on: str = ""

    @property
    def variants(self) -> Sequence[Function]:
        return [self.variant] if callable(self.variant) else self.variant


class Score(NamedTuple):
    """What ``bands`` makes of the results."""

    share: float
    explanation: str
    #: General advice, left out if a mistake is recognised.
    advice: str = ""
    #: One of the exercise's mistakes, if it shows only when several results are compared.
    mistake: Mistake | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Exercise:
    """A function or a class for the student to write."""

    #: The reference. Its name and parameters are those of the student's function.
    #: It may return numbers, arrays, Booleans, strings, dates, Series, DataFrames and None, also inside
    #: tuples, lists, sets and dicts. It stands in for the student's version in later exercises, so it should
    #: take whatever they may pass it. If it is a class, the example and the cases are made with ``steps``.
    expected: Function
    title: str = ""
    #: The name of the lesson to reread.
    lesson: str = ""
    #: The arguments of the statement's worked example.
    example: tuple[Any, ...]
    #: Whether the statement does show it.
    example_is_stated: bool = True
    #: Yields at least four ordinary cases, then the edge cases. It is called once with a fixed generator,
    #: for the visible cases, and once with a fresh one. Arguments are as results are, or ``Given``.
    cases: Callable[[np.random.Generator], Iterable[Case | tuple[Any, ...]]]
    #: From a nudge to nearly the method.
    hints: Sequence[str] = ()
    mistakes: Sequence[Mistake] = ()
    #: Judges by properties in place of equality: ``check(result, *args)`` returns what is wrong, or None.
    #: The result has the structure of the expected one, but its lengths are free.
    check: Callable[..., str | None] | None = None
    #: Gives partial credit in place of equality: from the results and their cases (the fresh ones only) to
    #: their ``Score``. The results are finite and have the expected shape.
    bands: Callable[[list[Any], list[Case]], Score] | None = None
    #: Changes to what the course counts as delegation: functions, classes, or dotted names of
    #: those or of modules. The most specific entry decides.
    forbidden: Sequence[str | Function] = ()
    allowed: Sequence[str | Function] = ()
    #: Whether the order of a table's rows and columns counts; or ``"rows"``, for theirs alone. With either,
    #: that of a dict's keys counts too.
    ordered: bool | Literal["rows"] = False
    rtol: float = 1e-6
    atol: float = 1e-9
    #: CPU seconds for all the cases together.
    seconds: float = 2.0
    #: The notebook's variables that the reference reads, so that an answer is not blamed for doing so too.
    constants: Sequence[str] = ()

    # The registry fills in the rest.
    assignment: str = ""
    #: The exercises before this one, whose references may stand in for the student's functions.
    earlier: tuple["Exercise", ...] = field(default=(), repr=False)
    #: Its course's; whether its declaration is private; and the folder with that declaration's data.
    rules: Rules = field(default=(), repr=False)
    private: bool = False
    home: Path | None = None
    #: If it comes from a key, the cases by the name of their draw, in place of ``cases``.
    recorded: Mapping[str, Sequence[RecordedCase]] | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if self.ordered not in (True, False, "rows"):
            raise DeclarationError(f'«ordered» admite True, False o "rows", y no {self.ordered!r}.')

    @property
    def name(self) -> str:
        return self.expected.__name__

    @property
    def is_class(self) -> bool:
        return isinstance(self.expected, type)

    @property
    def noun(self) -> str:
        """What a message calls the answer."""
        return "clase" if self.is_class else "función"

    @cached_property
    def parameters(self) -> tuple[str, ...]:
        """Those of the function, or of the class's constructor."""
        try:
            return tuple(inspect.signature(self.expected).parameters)
        except ValueError:  # a class that keeps the constructor of a built-in one
            return ()

    @property
    def signature(self) -> str:
        return f"{self.name}({', '.join(self.parameters)})"
