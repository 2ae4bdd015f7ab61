"""The text of the student's function, and what its names stand for. Nothing here calls it."""

import ast
import inspect
import itertools
import linecache
import re
import textwrap
import warnings
from collections.abc import Collection
from types import FunctionType, ModuleType
from typing import Any

from nnetcourse.exercises.protocol.reply import MAX_NAMES, MAX_SOURCE, MAX_TEXT
from nnetcourse.exercises.running import classes, rehearsal

#: The most functions that an edit may bring in, besides those that the code already calls.
_MAX_TOOLS = 30


def listing(
    namespace: dict[str, Any], name: str, exercises: Collection[str], rules: dict[str, bool]
) -> dict[str, Any]:
    """The function or class, and its helpers, as one text. Other ``exercises`` have their own check."""
    sources, names, pending = [], {name}, [name]
    while pending:
        source, used = _definition(namespace, pending.pop(0))
        if source:
            sources.append(source)
            found = sorted(used & namespace.keys() - names)
            names.update(found)
            pending += [each for each in found if each not in exercises]
    text = "\n".join(sources)
    later = list(itertools.dropwhile(name.__ne__, exercises))
    tools = [
        key
        for key, value in list(namespace.items())
        if isinstance(value, FunctionType)
        and key not in later
        and (rehearsal.is_own(value, namespace) or rehearsal.is_allowed(value, rules))
        and rehearsal.is_safe(namespace, [key], rules)
    ]
    return {
        "source": text if len(text) <= MAX_SOURCE else "",
        "data": [key for key in sorted(names - {name}) if _is_data(namespace[key])][:MAX_NAMES],
        "tools": tools[:_MAX_TOOLS],
        "arguments": [namespace[key].__code__.co_argcount for key in tools[:_MAX_TOOLS]],
        "safe": rehearsal.is_safe(namespace, [name], rules),
        **_uncompiled(namespace, name),
    }


def _definition(namespace: dict[str, Any], name: str) -> tuple[str, set[str]]:
    """The text of one of the notebook's functions or classes, if it has one, and the names that it uses."""
    value = namespace.get(name)
    if rehearsal.is_own(value, namespace):
        return _source(value, name), rehearsal.names_in(value.__code__)
    if classes.is_own(value, namespace) and value.__name__ == name and (source := classes.source(value)):
        at_once, later = rehearsal.names_in_class(source)
        return source, {*at_once, *later} - {"__name__"}
    return "", set()


def _is_data(value: Any) -> bool:
    return not callable(value) and not isinstance(value, ModuleType)


def _source(function: FunctionType, name: str) -> str:
    """Its definition, if that is a ``def`` of this name that can stand alone."""
    code = function.__code__
    if code.co_name != name or code.co_freevars:
        return ""
    try:
        lines = inspect.getblock(linecache.getlines(code.co_filename)[code.co_firstlineno - 1 :])
    except Exception:  # the file is no longer the text that was compiled
        return ""
    text = textwrap.dedent("".join(lines).expandtabs(4)).rstrip() + "\n"
    return text if re.match(rf"def\s+{name}\b", text) else ""


def _uncompiled(namespace: dict[str, Any], name: str) -> dict[str, Any]:
    """The syntax error of the last cell that was meant to define the function, if it has one."""
    cells = namespace.get("In")
    if not isinstance(cells, list) or not any(cells):  # a shell that keeps no history still caches its cells
        cells = [
            "".join(linecache.getlines(file))
            for file in list(linecache.cache)
            if file.startswith("<ipython-input")
        ]
    defines = re.compile(rf"(?m)^\s*((def|class)\s+{name}\b|{name}\s*(=|<-)\s*(function|lambda)\b)")
    cell = next((cell for cell in reversed(cells) if isinstance(cell, str) and defines.search(cell)), "")
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(cell, "", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    except SyntaxError as error:
        line = "".join(cell.split("\n")[(error.lineno or 1) - 1 :][:1])
        start = max((error.offset or 1) - 1 - (len(line) - len(line.lstrip())), 0)
        return {
            "syntax": {
                "error": type(error).__name__,
                "message": error.msg,
                "line": line.strip()[:MAX_TEXT],
                "columns": [start, start + 1],
            }
        }
    except (ValueError, RecursionError, MemoryError):
        pass
    return {}
