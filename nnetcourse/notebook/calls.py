"""The one scanner of a cell's calls to the checker.

It reads tokens and not a syntax tree, because a student's cell may not compile: ``respuesta=0,731``.
"""

import re
from dataclasses import dataclass, field
from functools import lru_cache

#: The checker's functions, each with its parameters.
PARAMETERS = {
    "comprobar": ("tarea", "ejercicio"),
    "demostrar": ("funcion",),
    "enunciado": ("tarea", "pregunta"),
    "pista": ("tarea", "ejercicio"),
    "pregunta": ("nombre",),
    "responder": ("tarea", "pregunta", "respuesta"),
    "resumen": ("tarea",),
    "semilla": ("nombre",),
    "usar_clave": ("clave",),
}
_STRING = r"""(?s:'{3}.*?'{3}|"{3}.*?"{3})|'(?:[^'\\\n]++|\\.)*+'|"(?:[^"\\\n]++|\\.)*+\""""
_TOKEN = re.compile(
    rf"(?P<comment>#.*)|{_STRING}|(?P<keyword>\w++) *+=(?!=)|(?P<called>\w++) *+\(|\w++|\\.|\S"
)
#: What may stand before a call in a line at the top level: other statements, a variable, and a module.
_BEFORE = re.compile(r"(?:[^\s#%!].*; *)?(?:(?P<variable>\w+) *= *)?(?:\w+\.)*")
_AFTER = re.compile(r"[ \t\r]*(?:[;#\n]|\Z)")
_LONGEST_PREFIX = 300


@dataclass(frozen=True)
class Call:
    name: str
    #: The cell's text, and where in it each argument is, by its parameter.
    source: str = field(repr=False)
    places: dict[str, slice]
    #: Whether it is a whole statement outside any block, and so runs once; and the variable that it sets.
    is_statement: bool
    variable: str

    def written(self, parameter: str) -> str:
        """An argument as it is typed, or nothing."""
        return self.source[self.places.get(parameter, slice(0))]

    def text(self, parameter: str) -> str:
        """An argument that is a plain string, without its quotes. Of any other, nothing."""
        written = self.written(parameter)
        return written.strip(written[0]) if re.fullmatch(_STRING, written) else ""


@dataclass
class _Bracket:
    """One that is open. If it is a call's, it gathers the arguments."""

    name: str
    start: int
    places: dict[str, slice] = field(default_factory=dict)
    parameter: str = ""

    def take(self, token: re.Match[str]) -> None:
        """Add a token to the argument being read. What follows the last parameter belongs to it."""
        if self.name not in PARAMETERS:
            return
        if token[0] == ",":
            self.parameter = ""
        elif token["keyword"] and not self.parameter:
            self.parameter = token["keyword"]
        else:
            parameters = PARAMETERS[self.name]
            free = (name for name in parameters if name not in self.places)
            self.parameter = self.parameter or next(free, parameters[-1])
            start = self.places[self.parameter].start if self.parameter in self.places else token.start()
            self.places[self.parameter] = slice(start, token.end())


def find(source: str, *names: str) -> list[Call]:
    """The calls to these functions, or else to any of the checker's, wherever they are in a cell's code."""
    names = names or tuple(PARAMETERS)
    if not any(name in source for name in names):
        return []
    return [call for call in _scan(source) if call.name in names]


def named(source: str, function: str) -> list[tuple[str, str]]:
    """The assignment, and the exercise or question, of each statement like ``comprobar("tarea", "f")``."""
    first, second = PARAMETERS[function][:2]
    found = ((call.text(first), call.text(second)) for call in find(source, function) if call.is_statement)
    return list(dict.fromkeys(filter(all, found)))


@lru_cache(maxsize=512)
def _scan(source: str) -> tuple[Call, ...]:
    calls: list[Call] = []
    opened = [_Bracket("", 0)]
    for token in _TOKEN.finditer(source):
        if token["comment"]:
            continue
        if token[0] in (")", "]", "}") and len(opened) > 1:
            closed = opened.pop()
            if closed.name in PARAMETERS and not source.endswith("def ", 0, closed.start):
                calls.append(_call(source, closed, token.end()))
        opened[-1].take(token)
        if token["called"] or token[0] in ("(", "[", "{"):
            opened.append(_Bracket(token["called"] or "", token.start()))
    return tuple(calls)


def _call(source: str, bracket: _Bracket, end: int) -> Call:
    line = source[max(bracket.start - _LONGEST_PREFIX, 0) : bracket.start].rpartition("\n")[2]
    before = _BEFORE.fullmatch(line)
    variable = (before["variable"] or "") if before else ""
    return Call(bracket.name, source, bracket.places, bool(before and _AFTER.match(source, end)), variable)
