"""nbgrader's labels for a master's cells, taken from their text and from the heading above them."""

import copy
import re
from collections.abc import Collection
from itertools import count

from nnetcourse.errors import CourseError
from nnetcourse.exercises import replies
from nnetcourse.exercises.written import without_cases
from nnetcourse.grading.handout import prose, sections
from nnetcourse.grading.handout.prose import flags
from nnetcourse.grading.handout.sections import ScoredSection
from nnetcourse.notebook import calls
from nnetcourse.notebook.cells import Json
from nnetcourse.spanish import slug

MODEL_ANSWER = re.compile(r"\s*\*\*Respuesta modelo", re.IGNORECASE)
_SOLUTION, _SOLUTION_END, _HIDDEN = "BEGIN SOLUTION", "END SOLUTION", "BEGIN HIDDEN TESTS"
ASSERT = re.compile(rf"^\s*(?:assert\b|[\w.]*assert\w+\()|{_HIDDEN}", re.MULTILINE)
#: nbgrader must still find one that is in a comment.
_MARKER = re.compile(r"(?:BEGIN|END) (?:SOLUTION|HIDDEN TESTS|MARK SCHEME)")
_NO_FLAGS = {"grade": False, "locked": False, "schema_version": 3, "solution": False, "task": False}


def labelled(master: Json) -> Json:
    """A copy in which each cell with no labels, or with those of a cell that it was copied from, has its own.

    A check's cases are taken out, and a rubric in a cell of its own joins the answer that it is for. In a
    master with no labels at all, every cell that students are not to edit is locked.
    """
    notebook = copy.deepcopy(master)
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            cell["source"] = without_cases(cell["source"])
        else:
            cell["source"] = prose.uncommented(cell["source"], keep=_MARKER)
    _Labeller(notebook).run()
    for cell in notebook["cells"]:
        if cell["cell_type"] == "raw":
            _unlabel_or_convert(cell)
    return notebook


def _unlabel_or_convert(raw: Json) -> None:
    """The gradebook takes no raw cell. An answer or a task becomes text, and any other is left free."""
    if any(flags(raw).get(role) for role in ("solution", "grade", "task")):
        raw["cell_type"] = "markdown"
    else:
        raw["metadata"].pop("nbgrader", None)


class _Labeller:
    def __init__(self, notebook: Json) -> None:
        self._cells = notebook["cells"]
        self._position = {id(cell): number for number, cell in enumerate(self._cells, 1)}
        self._has_checks = any(calls.named(source, "comprobar") for source in prose.code(notebook))
        self._taken: set[str] = set()
        #: The cells that were copied from earlier ones. In a notebook with no check, nbgrader names them.
        self._copies: set[int] = set()
        for cell in self._cells:
            if (name := flags(cell).get("grade_id")) in self._taken and self._has_checks:
                self._copies.add(id(cell))
                cell["metadata"]["nbgrader"] = {"solution": flags(cell).get("solution")}
            elif name:
                self._taken.add(name)
        self._is_plain = not self._taken
        self._sections = sections.of(notebook, lambda cell: sections.worth(cell) or self._earner(cell))

    def run(self) -> None:
        above = {id(cell): section for section in self._sections for cell in section.cells}
        for cell in self._unlabelled(self._cells):
            self._label_by_text(cell, above.get(id(cell)))
        spent = [self._spend(section) for section in self._sections if not self._is_spent(section)]
        for cell in filter(sections.is_rubric, list(self._cells)):
            self._keep_back(cell, above.get(id(cell)))
        for cell in self._unlabelled(self._cells):
            if cell["cell_type"] == "code" and _HIDDEN in cell["source"]:
                raise CourseError(
                    f"la celda {self._position[id(cell)]} tiene pruebas ocultas, pero no puntos. Empieza por "
                    f"«{prose.start(cell)}». Júntalas con la de «comprobar», o ponles encima un título como "
                    "«### 1. La media (2 puntos)»."
                )
            if id(cell) in self._copies or (self._is_plain and (self._has_checks or any(spent))):
                self._lock(cell)
        if self._has_checks:
            self._renumber("question", "pregunta")
            self._renumber("calculation", "calculo")

    def _unlabelled(self, cells: list[Json]) -> list[Json]:
        return [cell for cell in cells if not flags(cell).get("grade_id")]

    def _is_spent(self, section: ScoredSection) -> bool:
        return bool(section.earned or not section.stated)

    def _earner(self, cell: Json) -> str:
        """The kind of cell that takes its heading's points, if its text makes it one."""
        source = cell["source"]
        if cell["cell_type"] != "code":
            is_answer = MODEL_ANSWER.match(source) or flags(cell).get("solution") or _SOLUTION in source
            return "answer" if is_answer else ""
        if _SOLUTION in source:
            return ""
        if calls.named(source, "comprobar"):
            return "check"
        return "calculation" if replies.asked(source) else ""

    def _label_by_text(self, cell: Json, section: ScoredSection | None) -> None:
        kind, position = self._earner(cell), self._position[id(cell)]
        if not kind:
            if _SOLUTION in cell["source"]:
                name = _last_defined(cell) or f"respuesta-{position}"
                self._label(cell, name, solution=True)
            return
        if not section or section.earned:
            if kind == "check" and not self._is_plain and id(cell) not in self._copies:
                return  # it is for practice
            raise CourseError(
                f"la celda {position} no tiene puntos. Empieza por «{prose.start(cell)}». Ponle encima su "
                "enunciado, con un título como «### 1. La media (2 puntos)» o «### Pregunta 1 (2 puntos)». "
                "Si es otro apartado del título anterior, dale uno propio; o pon los dos «comprobar», con "
                "sus casos, en una sola celda, y se repartirán los puntos."
            )
        if kind == "check":
            (_, name), *_ = calls.named(cell["source"], "comprobar")
            self._label(cell, f"{name}-test", grade=True, locked=True, points=section.stated)
        elif kind == "calculation":
            number = (section.heading["calculation"] or "1").strip()
            self._label(cell, f"calculo-{number}", grade=True, locked=True, points=section.stated)
        else:
            self._label_answer(cell, section)

    def _label_answer(self, cell: Json, section: ScoredSection) -> None:
        number = (section.heading["question"] or "1").strip()
        self._label(cell, f"pregunta-{number}", grade=True, solution=True, points=section.stated)

    def _renumber(self, kind: str, stem: str) -> None:
        """Give these parts the numbers that students will read, since their headings are put in order."""
        headed = (section for section in self._sections if section.heading[kind])
        wanted = {
            flags(cell)["grade_id"]: f"{stem}-{number}"
            for number, section in enumerate(headed, 1)
            for cell in section.cells
            if re.fullmatch(rf"{stem}-\d+", flags(cell).get("grade_id", ""))
        }
        names = [wanted.get(name, name) for name in self._taken]
        if len(set(names)) < len(names):  # a heading has two, or a part with no heading has the number
            return
        for labels in map(flags, self._cells):
            if labels.get("grade_id") in wanted:
                labels["grade_id"] = wanted[labels["grade_id"]]

    def _spend(self, section: ScoredSection) -> bool:
        """Give its points to its asserts, or else to an answer that a person marks. Whether it has either."""
        code = [cell for cell in section.cells if cell["cell_type"] == "code"]
        solutions = [cell for cell in code if flags(cell).get("solution")]
        after = code[code.index(solutions[0]) :] if solutions else []
        tests = [cell for cell in self._unlabelled(after) if ASSERT.search(cell["source"])]
        rubrics = list(filter(sections.is_rubric, self._unlabelled(section.cells)))
        if tests:
            defined, share = _last_defined(solutions[-1]), section.stated / len(tests)
            for cell in tests:
                name = f"{defined or _words(section)}-test"
                self._label(cell, name, grade=True, locked=True, points=share)
        elif solutions:
            answer = solutions[-1]
            self._taken.remove(flags(answer)["grade_id"])
            name = _last_defined(answer) or _words(section)
            self._label(answer, name, grade=True, solution=True, points=section.stated)
        elif rubrics:
            self._label_answer(rubrics[0], section)
        return bool(section.earned)

    def _keep_back(self, rubric: Json, section: ScoredSection | None) -> None:
        """Move it into the part of its section's answer that students do not get, if there is one."""
        del self._cells[list(map(id, self._cells)).index(id(rubric))]
        answers = (
            [c for c in section.cells if sections.worth(c) and flags(c).get("solution")] if section else []
        )
        if not answers:
            return
        answer, text = answers[0], rubric["source"]
        if answer["cell_type"] == "code":
            text = "\n".join(f"# {line}" for line in text.split("\n"))
        lines = answer["source"].split("\n")
        ends = [number for number, line in enumerate(lines) if _SOLUTION_END in line]
        lines.insert(ends[-1] if ends else len(lines), f"\n{text}")
        answer["source"] = "\n".join(lines)

    def _lock(self, cell: Json) -> None:
        is_editable = cell["cell_type"] == "code" and calls.find(cell["source"], "semilla", "responder")
        if id(cell) in self._copies or (cell["source"].strip() and not is_editable):
            self._label(cell, cell.get("id") or f"celda-{self._position[id(cell)]}", locked=True)

    def _label(self, cell: Json, wanted: str, **labels: object) -> None:
        wanted = wanted if wanted.isascii() else "_".join(map(slug, wanted.split("_")))
        name = _free(wanted, self._taken)
        self._taken.add(name)
        cell["metadata"]["nbgrader"] = _NO_FLAGS | labels | {"grade_id": name}


def _free(wanted: str, taken: Collection[str]) -> str:
    stem = re.sub(r"-\d+$", "", wanted)
    names = (wanted if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(name for name in names if name not in taken)


def _words(section: ScoredSection) -> str:
    """Those of its heading, without its number and its points."""
    return slug(re.sub(r"^\d+\. |[(\[][^()]*$|[(\[][^(\[]*[)\]]$", "", section.title))


def _last_defined(cell: Json) -> str:
    defined = re.findall(r"^(?:def|class) (\w+)", cell["source"], re.MULTILINE)
    return defined[-1] if defined else ""
