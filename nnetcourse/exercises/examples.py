"""The exercise whose cases are a notebook's example calls. They run anew for each draw, with its ``rng``."""

import ast
import copy
import importlib
import inspect
import linecache
import random
import traceback
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from nnetcourse.exercises import usage
from nnetcourse.exercises.declaration import DeclarationError, Exercise, Function, Given, scenario_in
from nnetcourse.exercises.protocol import wire
from nnetcourse.exercises.running import changes
from nnetcourse.exercises.running.quiet import quiet
from nnetcourse.exercises.running.rehearsal import generators_kept, names_in
from nnetcourse.exercises.shown import ShownLines
from nnetcourse.exercises.transcribing import Transcriber

Scope = dict[str, Any]


def declare(
    notebook: Scope,
    name: str,
    regions: Sequence[str],
    earlier: Sequence[str],
    beside: Sequence[str] = (),
    **fields: Any,
) -> Exercise:
    """``notebook`` has the solution's variables. The first call, or a class's first region, is shown.

    The exercises that are checked ``beside`` it, in its cell, have the same cases.
    """
    reference = notebook[name]
    if not (inspect.isfunction(reference) or inspect.isclass(reference)) or reference.__name__ != name:
        raise DeclarationError(
            f"«{name}» debe ser una función definida con def, o una clase. Para una variable, usa «assert»."
        )
    if isinstance(fields.get("hints"), str):
        fields["hints"] = [fields["hints"]]
    if any(usage.mentions(ast.parse(region), [name]) for region in regions):
        for region in regions:
            _require_checked(notebook, name, region, earlier, beside)
    draw = partial(_draw, notebook, name, regions, earlier)
    example, *_ = draw(np.random.default_rng(0))

    def cases(rng: np.random.Generator) -> list[Any]:
        first, *rest = draw(rng)
        repeats_example = not scenario_in(first) and wire.encode(first) == wire.encode(example)
        return rest if rest and repeats_example else [first, *rest]

    fields["constants"] = _constants(notebook)
    return Exercise(expected=reference, example=example, example_is_stated=False, cases=cases, **fields)


def _constants(notebook: Scope) -> list[str]:
    """The variables that its functions and methods read."""
    own = [each for each in notebook.values() if getattr(each, "__module__", "") == notebook["__name__"]]
    members = [member for each in own if inspect.isclass(each) for member in vars(each).values()]
    functions = filter(inspect.isfunction, [*own, *members])
    read = {name for function in functions for name in names_in(function.__code__)} & notebook.keys()
    return sorted(name for name in read if not callable(notebook[name]))


def _require_checked(
    notebook: Scope, name: str, region: str, earlier: Sequence[str], beside: Sequence[str]
) -> None:
    """Refuse cases that seem to check more than they do."""
    tree = usage.with_results_shown(region, name)
    code = {key for key, value in notebook.items() if callable(value) or isinstance(value, ModuleType)}
    lines = ShownLines(tree, [name, *beside], notebook.keys() - code)
    helpers = {key for key in code if getattr(notebook[key], "__module__", "") == notebook["__name__"]}
    imported = {node.asname or node.name for node in ast.walk(tree) if isinstance(node, ast.alias)}
    _refuse_unchecked(name, lines, tools={*(code - helpers), *imported, *earlier})
    if inspect.isclass(notebook[name]) or not usage.shows_only_results(tree, name):
        return
    try:
        with _seeded(rng := np.random.default_rng(0)), quiet():
            _calls(name, _fresh(notebook, region) | {"rng": rng}, region)
    except _ChangesAndReturns:
        if not lines.show_an_argument():
            raise DeclarationError(
                f"Tu solución de «{name}» cambia un argumento, y sus casos no lo miran. Si es lo que pides, "
                "guárdalo en una variable y muéstrala tras la llamada; si no, trabaja sobre una copia."
            ) from None
    except _NeedsSteps:
        pass
    else:  # only the calls reach the student's process
        _refuse_unchecked(name, lines, tools=())


def _refuse_unchecked(name: str, lines: ShownLines, tools: Collection[str]) -> None:
    if line := lines.unchecked(tools):
        raise DeclarationError(
            f"En los casos de «{name}», «{ast.unparse(line)}» no se comprobaría: solo se compara lo que "
            f"«{name}» devuelve, y lo que hace con sus argumentos. Si es otra función del alumnado, añade "
            "su «comprobar» a esa celda. Para archivos o variables globales, usa una celda con «assert» en "
            "lugar de los casos. Si es una función auxiliar, defínela entre los casos; y si sobra, quítala."
        )


def _draw(
    notebook: Scope, name: str, regions: Sequence[str], earlier: Sequence[str], rng: np.random.Generator
) -> list[Any]:
    found: list[Any] = []
    with _seeded(rng), quiet():
        for region in regions:
            found += _cases(notebook, name, region, earlier, rng)
    if not found:
        raise DeclarationError(
            f"Entre «### BEGIN CASES» y «### END CASES» no hay ninguna llamada a «{name}»."
        )
    return found


def _cases(
    notebook: Scope, name: str, region: str, earlier: Sequence[str], rng: np.random.Generator
) -> list[Any]:
    """Each call of a function is a case, if arguments and results tell all. Else they are one scenario."""
    if not inspect.isclass(notebook[name]):
        tree = usage.with_results_shown(region, name)
        if usage.shows_only_results(tree, name):
            with suppress(_NeedsSteps):
                return _calls(name, _fresh(notebook, region) | {"rng": rng}, region)
        region = ast.unparse(tree)
    return [Transcriber(name, _fresh(notebook, region) | {"rng": rng}, earlier).scenario(region)]


class _NeedsSteps(BaseException):
    """A call raises on purpose, changes its arguments, has keywords, or has more than data in or out."""


class _ChangesAndReturns(_NeedsSteps):
    """A call changes an argument, and has a result too."""


@contextmanager
def _seeded(rng: np.random.Generator) -> Iterator[None]:
    """The global generators follow ``rng``, so that the whole class gets the same cases from them too."""
    with generators_kept():
        random.seed(seed := int(rng.integers(2**32)))
        np.random.seed(seed)  # noqa: NPY002
        yield


def _fresh(notebook: Scope, region: str) -> Scope:
    """With copies of the data that the region names, which it may change."""
    named = {node.id for node in ast.walk(ast.parse(region)) if isinstance(node, ast.Name)}
    data = [name for name in named & notebook.keys() if not isinstance(notebook[name], ModuleType)]
    return notebook | {name: copy.deepcopy(notebook[name]) for name in data}


def _calls(name: str, scope: Scope, region: str) -> list[tuple[Any, ...]]:
    """The arguments of each call to the function, as the region runs."""
    reference, found = scope[name], []

    def recorded(*args: Any, **keywords: Any) -> Any:
        given = [*args, *keywords.values()]
        if _has_objects(given, scope):
            raise _NeedsSteps
        found.append(tuple(_argument(each, scope) for each in args))
        before = changes.snapshots(given)
        try:
            result = reference(*args, **keywords)
        except Exception as error:
            if _is_deliberate(error, scope):
                raise _NeedsSteps from error
            raise
        if changes.positions(given, before):
            raise _NeedsSteps if result is None else _ChangesAndReturns
        if keywords or callable(result) or isinstance(result, Iterator) or _has_objects(result, scope):
            raise _NeedsSteps
        return result

    scope |= {name: recorded, "_with_text": _with_text}
    for statement in ast.parse(region).body:
        line, module = (
            ast.unparse(statement).split("\n")[0],
            _KeepingText().visit(ast.Module([statement], [])),
        )
        try:
            exec(compile(ast.fix_missing_locations(module), "<casos>", "exec"), scope)
        except DeclarationError as error:
            raise DeclarationError(f"Los casos de «{name}» fallan en «{line}». {error}") from error
        except Exception as error:
            text = f"Los casos de «{name}» fallan en «{line}» ({type(error).__name__}: {error})."
            if isinstance(error, NameError):
                text += " Conocen las celdas anteriores, pero no lo que definen otros casos."
            raise DeclarationError(text) from error
    return found


def _has_objects(value: Any, scope: Scope) -> bool:
    if isinstance(value, list | tuple | dict) and type(value).__module__ == "builtins":
        items = value.values() if isinstance(value, dict) else value
        return any(_has_objects(item, scope) for item in items)
    return type(value).__module__ == scope["__name__"] and not isinstance(value, tuple)


def _is_deliberate(error: Exception, scope: Scope) -> bool:
    """Whether a ``raise`` or an ``assert`` of the notebook's gave it."""
    *_, (frame, number) = traceback.walk_tb(error.__traceback__)
    line = linecache.getline(frame.f_code.co_filename, number).lstrip()
    return frame.f_globals.get("__name__") == scope["__name__"] and line.startswith(("raise ", "assert "))


def _argument(value: Any, scope: Scope) -> Any:
    """Data is copied. A function goes to the student's process as its text, or by its name in a library."""
    if not callable(value):
        return copy.deepcopy(value)
    if isinstance(value, FunctionType) and value.__globals__ is scope and hasattr(value, "text"):
        return _written_function(value, scope)
    home = "numpy" if isinstance(value, np.ufunc) else getattr(value, "__module__", None) or ""
    name = getattr(value, "__name__", "")
    if not name:
        raise DeclarationError(
            f"Un objeto de tipo `{type(value).__name__}` no puede ser un argumento. Pasa los datos con que "
            "se crea, o declara el ejercicio en ejercicios.py, con Given."
        )
    if (
        home == scope["__name__"]
        or not home
        or getattr(importlib.import_module(home), name, None) is not value
    ):
        raise DeclarationError(
            f"Un caso pasa «{name}» como argumento. Vale una función de una biblioteca, o una escrita entre "
            "los casos, como lambda x: x**2; para otra, declara el ejercicio en ejercicios.py, con Given."
        )
    return Given(library_function, home, name, label=name)


def _written_function(function: FunctionType, scope: Scope) -> Given:
    code: CodeType = function.__code__
    enclosed = (cell.cell_contents for cell in function.__closure__ or ())
    used = {name: scope[name] for name in sorted(names_in(code) & scope.keys())}
    used |= dict(zip(code.co_freevars, enclosed, strict=True))
    modules = {name: value.__name__ for name, value in used.items() if isinstance(value, ModuleType)}
    values = {name: _argument(value, scope) for name, value in used.items() if name not in modules}
    shown = ", ".join(f"{name} = {getattr(value, 'label', value)}" for name, value in values.items())
    text: str = vars(function)["text"]
    label = f"{text}, con {shown}" if shown else text
    return Given(written_function, text, modules, values, function.__defaults__, label=label)


def library_function(module: str, name: str) -> Function:
    return getattr(importlib.import_module(module), name)


def written_function(text: str, modules: dict[str, str], values: Scope, defaults: Any) -> Function:
    """The function that ``text`` defines, which uses these ``modules``, ``values`` and default arguments."""
    scope: Scope = values | {name: importlib.import_module(module) for name, module in modules.items()}
    tree = ast.parse(text if text.startswith("def ") else f"función = {text}")
    next(node for node in ast.walk(tree) if isinstance(node, ast.arguments)).defaults = []
    exec(compile(tree, "<argumento>", "exec"), scope)
    function = scope[getattr(tree.body[0], "name", "función")]
    function.__defaults__ = defaults
    return function


def _with_text(text: str, function: Function) -> Function:
    vars(function)["text"] = text
    return function


class _KeepingText(ast.NodeTransformer):
    """Gives each function that a statement defines its own text."""

    def visit_Lambda(self, node: ast.Lambda) -> ast.expr:
        return ast.Call(ast.Name("_with_text", ast.Load()), [ast.Constant(ast.unparse(node)), node], [])

    def visit_FunctionDef(self, node: ast.FunctionDef) -> list[ast.stmt]:
        return [node, *ast.parse(f"_with_text({ast.unparse(node)!r}, {node.name})").body]
