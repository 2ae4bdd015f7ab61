"""The parts of the lessons that follow the course's outline: the index, the route, before and after."""

import re
from collections.abc import Callable, Iterator, Mapping
from urllib.parse import quote, unquote

from nnetcourse import subject
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.outline import Outline
from nnetcourse.grading.handout import prose
from nnetcourse.notebook.cells import Json
from nnetcourse.spanish import joined

_TABLE = r"^\| *{} *\|.*\|.*\| *\n\|[-:| ]+\n?((?:\|.*\n?)*)"
_ROUTE = re.compile(
    r"^(?P<head>\| Semana \| Lecciones \| Después, la tarea \|\n\|[-:| ]+\n).*(?:\n\|.*)*", re.M
)
_AFTER = prose.field("Tareas?|Siguiente")


def rewritten(course: Course, outline: Outline) -> dict[str, Json]:
    """By name, the outline's lessons as students are to read them. Its assignments must be generated."""
    notebooks = {name: _own(course, outline, name) for name in outline.lessons}
    needs = {
        name: [
            unquote(lesson)
            for path in sorted(course.release(name).parent.glob("*.ipynb"))
            for cell in prose.markdown(prose.read(path))
            for line in prose.field("Lecciones").findall(cell["source"])
            for lesson in prose.linked(line)
        ]
        for name in outline.assignments
    }
    syllabus = _Syllabus(course, outline, notebooks, needs)
    for name, notebook in notebooks.items():
        syllabus.rewrite(name, notebook)
    return notebooks


def _own(course: Course, outline: Outline, name: str) -> Json:
    """Without asides, if the course wants none; and with the course's name where a title had its first."""
    notebook = prose.headless(prose.read(course.lessons_folder / f"{name}.ipynb"))
    own, first_name = outline.rules.subject, subject.inherited(course.root).get("nombre")
    if not own.asides:
        prose.drop_asides(notebook)
    for cell in prose.markdown(notebook):
        cell["source"] = cell["source"].replace(f"# {first_name}:", f"# {prose.literal(own.name)}:")
    return notebook


def weeks(lessons: list[str], needs: Mapping[str, list[str]]) -> Iterator[tuple[list[str], str | None]]:
    """Each week's lessons and assignment, both in their order, with no assignment before its lessons.

    A week has two lessons, or one if an assignment is already waiting; and then that assignment, if it can.
    """
    left, tasks = list(lessons), list(needs)

    def ready() -> bool:
        return bool(tasks) and not set(needs[tasks[0]]) & set(left)

    while left or tasks:
        count = 1 if ready() else 2
        taught, left = left[:count], left[count:]
        yield taught, tasks.pop(0) if ready() else None


class _Syllabus:
    """``notebooks`` has every lesson of the outline, and ``needs`` the lessons of each of its assignments."""

    def __init__(
        self, course: Course, outline: Outline, notebooks: Mapping[str, Json], needs: Mapping[str, list[str]]
    ) -> None:
        self._course, self._outline, self._order = course, outline, outline.lessons
        self._titles = {name: prose.title(notebook, name) for name, notebook in notebooks.items()}
        self._needs = {task: [name for name in self._order if name in needs[task]] for task in needs}

    def rewrite(self, name: str, notebook: Json) -> None:
        texts, order = list(prose.markdown(notebook)), self._order
        self._index(texts, "Lección", [other for other in order if other != name], self._lesson_row)
        self._index(texts, "Tarea", self._outline.assignments, self._assignment_row)
        for cell in texts:
            text = prose.field("Antes").sub(lambda match: self._before(name, match[0]), cell["source"])
            cell["source"] = _ROUTE.sub(self._route, text)
        closing = next((cell for cell in reversed(texts) if _AFTER.search(cell["source"])), None)
        if closing is None:
            closing = {"cell_type": "markdown", "metadata": {}, "source": ""}
            closing |= {"id": "siguiente"} if notebook.get("nbformat_minor", 0) > 4 else {}
            notebook["cells"].append(closing)
        closing["source"] = f"{_AFTER.sub('', closing['source']).rstrip()}\n\n{self._after(name)}".strip()
        notebook["cells"] = [c for c in notebook["cells"] if c["source"] or c["cell_type"] != "markdown"]

    def _short(self, lesson: str) -> str:
        """Its number, if it has one."""
        number = re.match(r"(\d+)\. ", self._titles[lesson])
        return number[1] if number else f"«{self._titles[lesson]}»"

    def _when(self, name: str) -> str:
        date = self._outline.later.get(name)
        return f" (desde el {date.day}/{date.month}/{date.year})" if date else ""

    def _lesson(self, name: str) -> str:
        return f"[{self._titles[name]}]({quote(name)}.ipynb){self._when(name)}"

    def _assignment(self, name: str) -> str:
        own = self._course.release(name)
        first = own if own.exists() else min(own.parent.glob("*.ipynb"), default=own)
        return f"[{name}](../tareas/{quote(name)}/{quote(first.name)}){self._when(name)}"

    def _lesson_row(self, name: str) -> tuple[str, str]:
        tasks = [task for task, needs in self._needs.items() if name in needs]
        return self._lesson(name), joined([re.sub(r"^tarea(\d+)_.*", r"\1", task) for task in tasks])

    def _assignment_row(self, name: str) -> tuple[str, str]:
        return self._labelled(name), joined(list(map(self._short, self._needs[name])))

    def _labelled(self, name: str) -> str:
        if self._outline.rules.weight(name):
            return self._assignment(name)
        return f"{self._assignment(name)} (práctica, sin nota)"

    def _route(self, table: re.Match[str]) -> str:
        rows = (
            (str(number), " · ".join(map(self._lesson, taught)), self._labelled(task) if task else "")
            for number, (taught, task) in enumerate(weeks(self._order, self._needs), 1)
        )
        lines = (f"| {' | '.join(part.replace('|', '&#124;') for part in row)} |" for row in rows)
        return table["head"] + "\n".join(lines)

    def _index(
        self, texts: list[Json], header: str, names: list[str], row: Callable[[str], tuple[str, str]]
    ) -> None:
        """Refill the tables of links under this header. Their middle column, and where they part, stay."""
        pattern = re.compile(_TABLE.format(header), re.MULTILINE)
        tables = [(c, m) for c in texts if (m := pattern.search(c["source"])) and prose.linked(m[1])]
        homes = {
            unquote(name): (number, line.split("|")[2].strip())
            for number, (_, table) in enumerate(tables)
            for line in table[1].splitlines()
            for name in prose.linked(line)[:1]
            if line.count("|") > 2
        }
        rows, current = [""] * len(tables), 0
        for name in names if tables else ():
            home, description = homes.get(name, (current, ""))
            first, last = (part.replace("|", "&#124;") for part in row(name))
            rows[current := max(current, home)] += f"| {first} | {description} | {last} |\n"
        for (cell, table), lines in zip(tables, rows, strict=True):
            text = cell["source"]
            cell["source"] = (text[: table.start(1)] + lines + text[table.end(1) :]).rstrip() if lines else ""

    def _before(self, name: str, written: str) -> str:
        """What the author asks for, as far as it still comes earlier; else, the lesson before."""
        earlier, wanted = self._order[: self._order.index(name)], list(map(unquote, prose.linked(written)))
        if set(wanted) <= set(earlier):
            return written
        kept = [other for other in earlier if other in wanted] or earlier[-1:]
        return f"**Antes:** {joined(list(map(self._lesson, kept))) or 'nada'}."

    def _after(self, name: str) -> str:
        tasks = []
        for task, needs in self._needs.items():
            if name in needs:
                wait = "" if needs[-1] == name else f", tras la lección {self._short(needs[-1])}"
                tasks.append(self._assignment(task) + wait)
        following = self._order[self._order.index(name) + 1 :][:1]
        fields = [f"**Siguiente:** {self._lesson(other)}." for other in following]
        if tasks:
            fields.insert(0, f"**{'Tareas' if len(tasks) > 1 else 'Tarea'}:** {'; '.join(tasks)}.")
        return " ".join(fields)
