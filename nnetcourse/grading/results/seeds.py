"""Whose name each notebook's personal seed comes from, read from its code without running it."""

import ast
import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from nnetcourse.exercises import semilla
from nnetcourse.files import files_in
from nnetcourse.grading.autograde.names import belongs
from nnetcourse.grading.course.released import Released
from nnetcourse.grading.results.traits import parsed
from nnetcourse.notebook import calls, cells

#: Nodes of a seed's code to follow, and characters to show.
_MOST_NODES, _MOST_SHOWN = 40, 120

#: In the order in which the report lists them.
Fault = Literal["shared", "foreign", "number", "unread", "default"]


@dataclass(frozen=True)
class SeedNotice:
    """Those who have one seed, each with what they wrote, and what is the matter with it."""

    fault: Fault
    written: dict[str, str]
    #: Of those who share it, the ones whose own name it is.
    owners: tuple[str, ...] = ()


class _Seed(NamedTuple):
    """What was written; the seed, if it can be told; and whether it comes from a call with that name."""

    text: str
    value: int | None = None
    named: bool = False

    def belongs_to(self, names: list[str]) -> bool:
        return belongs(self.text if self.named else "", self.value, names)


def _last(variable: str, sources: list[str]) -> ast.expr | None:
    """What the variable is last set to, outside any function or block."""
    setting = re.compile(rf"{variable}[ \t]*[:=]")
    for source in filter(setting.search, reversed(sources)):
        for node in reversed(parsed(source)):
            match node:
                case ast.Assign([ast.Name(name), *_], value) | ast.AnnAssign(ast.Name(name), _, value):
                    if name == variable:
                        return value
    return None


def _constant(node: ast.expr | None, sources: list[str]) -> object:
    """Of a literal, of joined texts, or of a variable set to one of those. Of anything else, None."""
    match node:
        case ast.Constant(value):
            return value
        case ast.Name(name):
            return _constant(_last(name, sources), [])
        case ast.FormattedValue(inner):
            return _constant(inner, sources)
        case ast.JoinedStr() | ast.BinOp(op=ast.Add()):
            parts = node.values if isinstance(node, ast.JoinedStr) else [node.left, node.right]
            texts = [_constant(part, sources) for part in parts]
            return "".join(map(str, texts)) if all(isinstance(text, str) for text in texts) else None
    return None


def _seed(variable: str, sources: list[str]) -> _Seed:
    with suppress(RecursionError, ValueError):
        match node := _last(variable, sources):
            case ast.expr() if sum(1 for _ in ast.walk(node)) > _MOST_NODES:
                pass
            case ast.Call(ast.Name("semilla") | ast.Attribute(_, "semilla"), given, named) if given or named:
                if (name := _constant(given[0] if given else named[0].value, sources)) is not None:
                    # Case does not count, and the default as typed would print a reminder.
                    return _Seed(str(name), semilla(str(name).casefold()), True)
            case _ if isinstance(number := _constant(node, sources), int):
                return _Seed(str(number), number)
    lines = re.findall(rf"(?m)^[ \t]*{variable}[ \t]*[:=].*", "\n".join(sources))
    return _Seed(lines[-1].strip() if lines else "")


class Seeds:
    """Give it each hand-in with ``add``, then ask for the ``notices``. Not every assignment has a seed."""

    def __init__(self, released: Released) -> None:
        given = [slot.cell for notebook in released.notebooks for slot in notebook.slots]
        sources = [cell.source for cell in given if cell.kind == "code"]
        found = (call for source in sources for call in calls.find(source, "semilla"))
        self._variable = next((call.variable for call in found if call.variable), "")
        self._default = _seed(self._variable, sources).value if self._variable else None
        self._uses = {cell.gist for cell in given if self._variable in cell.source and cell.grade_id}
        self._notebooks = {notebook.name for notebook in released.notebooks}
        self._found: dict[int | str, list[tuple[str, _Seed, bool | None]]] = defaultdict(list)

    def add(self, student: str, names: list[str], folder: Path) -> None:
        """``names`` are those of all who handed it in, and are empty where they are not known."""
        if self._default is not None and (seed := self._read(folder)):
            own = seed.value != self._default and seed.belongs_to(list(filter(None, names)))
            known = own or all(names)
            self._found[student if seed.value is None else seed.value].append(
                (student, seed, own if known else None)
            )

    def _read(self, folder: Path) -> _Seed | None:
        """Of several notebooks, one with a seed of its own comes first, and then the rightly named."""
        seeds = []
        with suppress(OSError):
            for path in sorted(files_in(folder), key=lambda path: path.stem not in self._notebooks):
                with suppress(cells.Unreadable):
                    if cells.is_notebook(path):
                        seeds.append(_seed(self._variable, self._before_use(cells.read(path))))
        return min(seeds, key=lambda one: (not one.text, one.value == self._default), default=None)

    def _before_use(self, notebook: list[cells.Cell]) -> list[str]:
        """The code up to the last of the assignment's cells to use the seed: what follows is scratch."""
        code = [cell for cell in notebook if cell.kind == "code"]
        uses = [n for n, cell in enumerate(code) if self._variable in cell.source and cell.gist in self._uses]
        return [cell.source for cell in (code[: uses[-1] + 1] if uses else code)]

    def notices(self) -> list[SeedNotice]:
        notices = []
        for value, found in self._found.items():
            _, seed, own = found[0]
            if value == self._default:
                fault: Fault = "default"
            elif len(found) > 1:
                fault = "shared"
            elif own or (seed.named and own is None):
                continue
            else:
                fault = "foreign" if seed.named else "unread" if seed.value is None else "number"
            written = {student: cells.text(seed.text[:_MOST_SHOWN]) for student, seed, _ in found}
            notices.append(SeedNotice(fault, written, tuple(student for student, _, own in found if own)))
        return sorted(notices, key=lambda notice: get_args(Fault).index(notice.fault))
