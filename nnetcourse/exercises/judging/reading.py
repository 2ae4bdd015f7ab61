"""Slips that show in a failing function's code: R's habits, the notebook's variables, and the like."""

import ast
from collections.abc import Collection, Iterator
from typing import NamedTuple

from nnetcourse.exercises import usage
from nnetcourse.exercises.judging.code import Code, Span
from nnetcourse.exercises.judging.edits.kinds import GLOBAL, R_INDEX
from nnetcourse.exercises.judging.errors import ARROW, POWER, R_NAMES
from nnetcourse.exercises.judging.explanations import names
from nnetcourse.exercises.protocol.reply import Outcome

_IN_PLACE = {"append", "extend", "insert", "sort", "reverse", "shuffle", "fill"}
_PURE = {
    "reshape",
    "ravel",
    "flatten",
    "astype",
    "sample",
    "hstack",
    "vstack",
    "concatenate",
    "where",
    "delete",
}
UNUSED = "argumento sin usar"
_R_HABIT = "costumbre de R"


class Finding(NamedTuple):
    #: A few words, for the class report.
    name: str
    text: str
    spans: tuple[Span, ...] = ()
    #: Whether it is a fault whatever else is. If not, it is only a fact that may explain the failure.
    certain: bool = False


def findings(code: Code, failure: Outcome, constants: Collection[str]) -> list[Finding]:
    """One of each sort, with all its places. To read one of the notebook's ``constants`` is no slip."""
    merged: dict[str, Finding] = {}
    nodes = [node for node in code.nodes if not (isinstance(node, ast.Name) and node.id in constants)]
    for each in (*(found for node in nodes for found in _in(code, node, failure)), *_unused(code)):
        before = merged.get(each.text)
        merged[each.text] = each._replace(spans=before.spans + each.spans) if before else each
    return list(merged.values())


def _in(code: Code, node: ast.AST, failure: Outcome) -> Iterator[Finding]:
    here = (code.span(node),)
    match node:
        case ast.Compare(left, [ast.Lt(), *_], [right, *_]) if _is_discarded(code, node):
            start, end = code.between(left, right)
            if code.text[start : end + 1] == "<-":
                yield Finding(f"{_R_HABIT}: `<-`", ARROW, ((start, end + 1),), True)
        case ast.BinOp(left, ast.BitXor(), right):
            if "xor" in failure.message or "^" in failure.message or _is_number(left) or _is_number(right):
                yield Finding(f"{_R_HABIT}: `^`", POWER, (code.between(left, right),), True)
        case ast.Name(name, ast.Load()) if name in R_NAMES and _stopped_at(code, node, failure):
            yield _r_name(name, here)
        case ast.Attribute(ast.Name("np"), name) if (
            name in R_NAMES and f"attribute '{name}'" in failure.message
        ):
            yield _r_name(name, here)
        case ast.Call(ast.Name("list") as function, [_, _, *_]) if failure.message.startswith(
            "list expected"
        ):
            text = "En R, `list` agrupa sus argumentos. En Python no: basta separarlos con comas."
            yield Finding(f"{_R_HABIT}: `list`", text, (code.span(function),), True)
        case ast.Call(factor) if _is_number(factor):
            text = "Entre un número y un paréntesis falta el `*`: el producto no se sobrentiende."
            yield Finding("producto sin `*`", text, (code.span(factor),), True)
        case ast.Call(ast.Attribute(ast.Call(ast.Name("get_ipython")), "getoutput")):
            text = (
                "En un cuaderno, `!` ejecuta una orden del sistema. La negación es `not`, o `~` en un array."
            )
            yield Finding(f"{_R_HABIT}: `!`", text, (), True)
        case ast.Assign([ast.Name(name)], ast.Call(ast.Attribute(ast.Name(owner), method))) if (
            method in _IN_PLACE and owner == name
        ):
            text = f"`{method}` cambia `{name}` y devuelve `None`: al asignar su resultado, pierdes `{name}`."
            yield Finding("asigna el resultado de un método que no devuelve nada", text, here, True)
        case ast.Subscript(
            ast.Name(), ast.UnaryOp(ast.USub(), index) | ast.Tuple([ast.UnaryOp(ast.USub(), index), *_])
        ):
            if not _is_number(index):
                yield Finding(*R_INDEX, here)
        case ast.Name(name, ast.Load()) if name in code.data and not code.owner(node):
            # A constant of the student's own is no fault; one that takes an argument's place is.
            text = f"`{name}` no es un argumento ni se calcula en tu función: es una variable de otra celda."
            yield Finding(GLOBAL.name, text, here, _piles_up(code, name))
        case ast.Compare(_, [ast.Eq() | ast.NotEq()], [ast.Attribute(_, "nan")]):
            text = "`nan` no es igual a nada, ni a sí mismo: se reconoce con `np.isnan`."
            yield Finding("compara con `nan`", text, here)
        case ast.BoolOp(ast.Or(), [ast.Compare(), ast.Constant(str()) as other, *_]):
            text = "Tras `or` va otra comparación entera: un texto, solo, cuenta siempre como verdadero."
            yield Finding("`or` con un texto suelto", text, (code.span(other),), True)
        case ast.For() if not any(isinstance(each, ast.Continue) for each in ast.walk(node)):
            if returns := _always_returns(node.body):
                text = "El bucle siempre llega a un `return` en su primera vuelta: mira la sangría."
                yield Finding("return dentro del bucle", text, (code.span(returns),), True)
        case ast.Expr(value) if _is_pure(code, value) and "<-" not in code.source(node):
            yield Finding("resultado sin guardar", "Esta línea calcula un valor y no lo guarda.", here)


def _piles_up(code: Code, name: str) -> bool:
    """Whether the function returns a list of the notebook's that it appends to on every call."""
    uses = [node for node in code.nodes if isinstance(node, ast.Name) and node.id == name]
    return any(code.source(code.parents[use]) == f"{name}.append" for use in uses) and any(
        isinstance(each, ast.Return) for use in uses for each in code.above(use)
    )


def _r_name(name: str, spans: tuple[Span, ...]) -> Finding:
    text = f"`{name}` es de R. En Python se usa {R_NAMES[name]}."
    return Finding(f"{_R_HABIT}: un nombre que Python no tiene", text, spans, True)


def _always_returns(block: list[ast.stmt]) -> ast.Return | None:
    """The last ``return`` of a block that cannot end without one."""
    match block:
        case [*_, ast.Return() as last]:
            return last
        case [*_, ast.If(_, body, other)] if _always_returns(body):
            return _always_returns(other)
    return None


def _is_pure(code: Code, value: ast.expr) -> bool:
    match value:
        case ast.Call(ast.Attribute(owner, name)):
            return name in _PURE or (name in ("append", "insert") and code.source(owner) == "np")
    return isinstance(value, ast.BinOp | ast.Compare | ast.UnaryOp)


def _unused(code: Code) -> Iterator[Finding]:
    for function in code.own:
        # What is read only in a ``print`` or an f-string is used too.
        used = {"cls", *usage.variables(function, ast.Load)}
        unread = [name for name, read in code.parameters_of(function).items() if not (read or name in used)]
        if unread:
            subject = f"Tu método `{function.name}`" if code.noun == "clase" else "Tu función"
            yield Finding(UNUSED, f"{subject} no usa {names(unread, 'ni')}.")


def _is_discarded(code: Code, node: ast.AST) -> bool:
    return isinstance(
        next(n for n in code.above(node) if not isinstance(n, ast.Tuple | ast.IfExp | ast.BoolOp)), ast.Expr
    )


def _is_number(node: ast.AST) -> bool:
    match node:
        case ast.Constant(value):
            return type(value) in (int, float)
        case ast.UnaryOp(_, operand):
            return _is_number(operand)
    return False


def _stopped_at(code: Code, name: ast.Name, failure: Outcome) -> bool:
    """Whether the function failed because it calls, or reads, this name as R would."""
    parent = code.parents[name]
    called = isinstance(parent, ast.Call) and parent.func is name
    if failure.error == "NameError":
        return f"'{name.id}'" in failure.message and (called or name.id[0].isupper())
    failed = failure.line[slice(*failure.columns)] if failure.columns else ""
    return called and name.id == "t" and "not callable" in failure.message and failed == code.source(parent)
