"""An instructor's own assignment, made with ``init --empty`` and ``new``, and driven by the commands."""

import json
import shutil

from nnetcourse.grading.commands.init import init
from nnetcourse.grading.course.directory import Course
from tests.term.helpers import Office

TASK = "tarea"


def cell(source, kind="code"):
    outputs = {"outputs": [], "execution_count": None} if kind == "code" else {}
    return {"cell_type": kind, "metadata": {}, "source": source, **outputs}


def heading(text):
    return cell(f"### {text}", "markdown")


def solution(code, before=""):
    """``code`` is hidden from students. It is indented if there is a ``def`` line ``before`` it."""
    margin = "    " if before else ""
    lines = ["### BEGIN SOLUTION", *code.splitlines(), "### END SOLUTION"]
    return cell(before + "\n".join(margin + line for line in lines))


def replace_in(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


class OwnCourse(Office):
    @classmethod
    def started(cls, folder):
        office = cls(init(folder / "curso", empty=True).course, folder)
        office.run("new", TASK)
        return office

    def copied_to(self, folder):
        return type(self)(Course(shutil.copytree(self.course.root, folder / "curso")), folder)

    @property
    def master(self):
        return self.course.source(TASK)

    @property
    def declarations(self):
        return self.master.with_name("ejercicios.py")

    def add_to_master(self, *cells, before="pregunta"):
        """Above the starter's cell with this id."""
        notebook = json.loads(self.master.read_bytes())
        position = [each["id"] for each in notebook["cells"]].index(before)
        notebook["cells"][position:position] = [each | {"id": f"{before}{n}"} for n, each in enumerate(cells)]
        self.master.write_text(json.dumps(notebook), "utf-8")

    def handed_out(self):
        return Notebook(json.loads(self.course.release(TASK).read_bytes()))

    def receive(self, **notebooks):
        """Collect these notebooks, by their students' logins."""
        folder = self.folder / f"entregas{next(self._numbers)}"
        for student, notebook in notebooks.items():
            (folder / student).mkdir(parents=True)
            (folder / student / f"{TASK}.ipynb").write_text(json.dumps(notebook.content), "utf-8")
        self.run("collect", TASK, folder)

    def grades(self):
        return super().grades(TASK)

    def page(self, student):
        return self.course.feedback(student, TASK).read_text("utf-8")


class Notebook:
    """A student's copy. A cell is found by its name in nbgrader, or else by a piece of its text."""

    def __init__(self, content):
        self.content, self.cells = content, content["cells"]

    def position(self, name):
        names = [each["metadata"].get("nbgrader", {}).get("grade_id") for each in self.cells]
        if name in names:
            return names.index(name)
        return next(n for n, each in enumerate(self.cells) if name in "".join(each["source"]))

    def write(self, name, source):
        self.cells[self.position(name)]["source"] = source
        return self

    def add(self, name, source, offset=1):
        """A new cell of code, by default just below that one."""
        self.cells.insert(self.position(name) + offset, cell(source))
        return self

    def delete(self, name):
        del self.cells[self.position(name)]
        return self
