"""A declaration that is written in its notebook: the solution is the reference, and some calls are the cases.

It becomes an ordinary private declaration, whose code is the part of the notebook that the exercise needs.
"""

import ast
import re
import symtable
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from nnetcourse.exercises.declaration import DeclarationError
from nnetcourse.notebook import calls
from nnetcourse.notebook.cells import Cell, statements

_BEGIN, _END = (rf"^[ \t]*#+ *{word} CAS(?:ES?|OS?)\b.*" for word in ("BEGIN", "END"))
MARKER = re.compile(f"{_BEGIN}|{_END}", re.MULTILINE | re.IGNORECASE)
_REGION = re.compile(rf"{_BEGIN}\n((?s:.*?)){_END}\n?", re.MULTILINE | re.IGNORECASE)
_TITLE = re.compile(r"^#+ +(?:\d+\. +)?(.*?) *(?:[(\[][^()]*punt[^()]*[)\]])? *$", re.MULTILINE)
#: The fields of ``Exercise`` that the cases may set, as variables.
OPTIONS = (
    "allowed",
    "atol",
    "check",
    "forbidden",
    "hints",
    "lesson",
    "mistakes",
    "ordered",
    "rtol",
    "seconds",
    "title",
)
#: The methods that change their object.
CHANGING = frozenset(
    [
        "add",
        "append",
        "clear",
        "extend",
        "fill",
        "fit",
        "insert",
        "pop",
        "remove",
        "reverse",
        "seed",
        "setdefault",
        "shuffle",
        "sort",
        "update",
    ]
)


@dataclass(frozen=True)
class WrittenExercise:
    assignment: str
    name: str
    #: The text of a module that defines ``EXERCISES``.
    module: str


def without_cases(source: str) -> str:
    """A cell as students get it."""
    return _REGION.sub("", source).rstrip() if MARKER.search(source) else source


def found_in(notebook: Sequence[Cell]) -> Iterator[WrittenExercise]:
    """One for each check that has its cases beside it. Raises ``DeclarationError``."""
    title, checked, declared = "", list[str](), set[str]()
    for position, cell in enumerate(notebook):
        if cell.kind != "code":
            title = (_TITLE.findall(cell.source) or [title])[-1]
            continue
        checks = calls.named(without_cases(cell.source), "comprobar")
        if regions := _regions(cell, has_check=bool(checks)):
            for assignment, name in checks:
                if name in declared:
                    raise DeclarationError(
                        f"Hay dos celdas con casos de «{name}». Si has copiado una, cambia el nombre en su "
                        "«comprobar»; si no, júntalas."
                    )
                declared.add(name)
                above = [each.source for each in notebook[:position] if each.kind == "code"]
                beside = [other for _, other in checks if other != name]
                module = _module(above, name, regions, title, checked, beside)
                yield WrittenExercise(assignment, name, module)
        checked += [name for _, name in checks]


def _regions(cell: Cell, *, has_check: bool) -> list[str]:
    start = cell.source.strip().split("\n")[0][:60]
    if MARKER.search(without_cases(cell.source)):
        raise DeclarationError(
            f"En la celda que empieza por «{start}», cada «### BEGIN CASES» necesita su «### END CASES»."
        )
    regions = [textwrap.dedent(text) for text in _REGION.findall(cell.source)]
    if not regions:
        return []
    outside = [_variable(each) for each in statements(without_cases(cell.source))]
    if options := [name for name in outside if name in OPTIONS]:
        raise DeclarationError(
            f"En la celda que empieza por «{start}», «{options[0]}» va antes de «### END CASES», entre las "
            "marcas."
        )
    if not has_check:
        raise DeclarationError(
            f'La celda que empieza por «{start}» tiene casos, pero le falta comprobar("TAREA", "nombre").'
        )
    return regions


def _module(
    above: Sequence[str], name: str, regions: list[str], title: str, earlier: list[str], beside: list[str]
) -> str:
    try:
        bodies = [ast.parse(text).body for text in regions]
    except SyntaxError as error:
        line = (error.text or "").strip()
        raise DeclarationError(f"Los casos de «{name}» no se entienden, en «{line}»: {error.msg}.") from error
    _refuse_unused(name, [statement for body in bodies for statement in body])
    options = [statement for body in bodies for statement in body if _variable(statement) in OPTIONS]
    cases = [[each for each in body if _variable(each) not in (*OPTIONS, "rng")] for body in bodies]
    wanted = {name}.union(*(_names(statement)[1] for body in bodies for statement in body)) - {"rng"}
    needed = needed_for(wanted, above)
    if not any(name in _names(statement)[0] for statement in needed):
        raise DeclarationError(
            f"Ninguna celda anterior a sus casos define «{name}». La solución y los casos van en dos celdas."
        )
    helpers = _needed(
        [each for body in cases for each in body], set().union(*(_names(o)[1] for o in options))
    )
    texts = ["\n".join(map(ast.unparse, body)) for body in cases]
    fields = {"title": repr(title)} | {_variable(each): _variable(each) for each in options}
    if beside:
        fields["beside"] = repr(beside)
    given = "".join(f", {field}={value}" for field, value in fields.items())
    return "\n".join(
        [
            *map(ast.unparse, [*needed, *helpers, *options]),
            "from nnetcourse.exercises.examples import declare as _declare",
            f"EXERCISES = [_declare(globals(), {name!r}, {texts!r}, {earlier!r}{given})]",
        ]
    )


def _variable(statement: ast.stmt) -> str:
    """The one that a plain assignment sets, or that a function is defined as."""
    match statement:
        case ast.Assign([ast.Name(name)]) | ast.FunctionDef(name):
            return name
    return ""


def _refuse_unused(name: str, body: list[ast.stmt]) -> None:
    """A misspelt option would do nothing."""
    used = set().union(*(_names(statement)[1] for statement in body))
    for statement in body:
        match statement:
            case ast.Assign([ast.Name(variable)], value) if variable not in (*used, *OPTIONS, "rng"):
                if not any(isinstance(node, ast.Call) for node in ast.walk(value)) or name not in used:
                    raise DeclarationError(
                        f"Los casos de «{name}» no usan «{variable}». Las opciones son: {', '.join(OPTIONS)}."
                    )


def needed_for(names: set[str], code: Sequence[str]) -> list[ast.stmt]:
    """The statements of these cells on which the variables ``names`` depend, in their order."""
    return _needed([each for source in code for each in statements(without_cases(source))], names)


def _needed(every: list[ast.stmt], names: set[str]) -> list[ast.stmt]:
    effects = {statement: _names(statement) for statement in every}
    chosen: set[ast.stmt] = set()
    wanted = {*names, "*"}
    while more := [each for each in every if each not in chosen and effects[each][0] & wanted]:
        chosen.update(more)
        wanted = wanted.union(*(effects[each][1] for each in more))
    return [each for each in every if each in chosen]


def _names(statement: ast.stmt) -> tuple[set[str], set[str]]:
    """The global variables that it sets or changes, and those that it reads."""
    changed, read = set(_changed(statement)), set[str]()
    with suppress(SyntaxError):  # as a ``return`` or an ``await`` outside a function
        tables = [top := symtable.symtable(ast.unparse(statement), "", "exec")]
        changed |= {each.get_name() for each in top.get_symbols() if each.is_assigned() or each.is_imported()}
        while tables:
            table = tables.pop()
            tables += table.get_children()
            symbols = (each for each in table.get_symbols() if table is top or each.is_global())
            read |= {each.get_name() for each in symbols if each.is_referenced()}
    return changed, read | set(_changed(statement))


def _changed(node: ast.AST) -> Iterator[str]:
    """The variables whose contents it changes in place. An import of everything is named ``*``."""
    match node:
        case ast.FunctionDef() | ast.ClassDef() | ast.Lambda():
            return
        case ast.alias("*"):
            yield "*"
        case ast.Subscript(ctx=ast.Store() | ast.Del()) | ast.Attribute(ctx=ast.Store()) | ast.AugAssign():
            yield root_of(getattr(node, "target", node))
        case ast.Call(ast.Attribute(holder, method), _, keywords):
            if method in CHANGING or any(keyword.arg == "inplace" for keyword in keywords):
                is_module = root_of(holder) in ("np", "pd") and method != "seed"
                yield from () if is_module else [root_of(holder)]
    for child in ast.iter_child_nodes(node):
        yield from _changed(child)


def root_of(node: ast.AST) -> str:
    """``a``, of ``a.b[0].c(1)``."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""
