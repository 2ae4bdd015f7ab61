"""docs/curso.md, followed from a new course to a student's grade."""

import json
import re
import shlex
import subprocess
import sys
import zipfile

import nbformat
from nbclient import NotebookClient
from PIL import Image

from nnetcourse import workspace
from nnetcourse.cli import main
from nnetcourse.demo.sample_class import answered
from nnetcourse.grading.commands.init import init
from nnetcourse.grading.course import outline
from nnetcourse.grading.course.directory import Course
from tests.grading.helpers import contents, needs_isolation, result, submit
from tests.handout.helpers import OWN, ROOT, drop, edit, headings, text

GUIDE = (ROOT / "docs" / "curso.md").read_text("utf-8")
PERCEPTRON = "tarea1_perceptron"
RIGHT = "def error_absoluto(t, y):\n    return sum(abs(a - b) for a, b in zip(t, y)) / len(t)"
REFERENCE = ("desvios = np.abs(np.subtract(t, y))", "desvios.sum() / desvios.size", "np.mean(np.abs(t - y))")


@needs_isolation
def test_an_instructors_own_course(tmp_path, monkeypatch, capsys):
    course = init(tmp_path / "mi curso", ROOT / "solutions", only=["tarea0_xor", PERCEPTRON]).course
    monkeypatch.chdir(course.root)
    rules = (course.root / "curso.toml").read_text("utf-8")
    table = re.search(r"```toml\n(.*?)```", GUIDE, re.DOTALL)[1]
    (course.root / "curso.toml").write_text(re.sub(r"(?s)\[curso].*(?=\[retraso])", table, rules), "utf-8")
    Image.new("RGB", (900, 300), "teal").save("logo.png")
    drop(course.source(PERCEPTRON), "umbral")
    edit(course.root / "lecciones" / "04_regresion.ipynb", "# 4. Regresión", "# 4. Mi regresión")
    for line in re.findall(r"```sh\nnnetcourse (.*)\n", GUIDE):
        assert main(shlex.split(line)) == 0, capsys.readouterr().err
    assert outline.read(Course.open(tmp_path / "otro_curso")).assignments == course.assignments()
    for folder in ("reparto", "release"):
        for path, content in contents(course.root / folder).items():
            assert path.name != "ejercicios.py"
            assert not [line for line in REFERENCE if line.encode() in content], path

    zipfile.ZipFile("reparto.zip").extractall(downloads := tmp_path / "Descargas")
    monkeypatch.chdir(downloads / "reparto")
    monkeypatch.setenv("HOME", str(tmp_path / "casa"))
    home, handout = workspace.locate(None)
    workspace.update(home, source=handout)
    assert home == tmp_path / "casa" / "redes-neuronales"
    assert sorted(path.name for path in (home / "tareas").iterdir()) == ["tarea0_xor", PERCEPTRON, OWN]
    guide = text(home / "lecciones/00_guia.ipynb")
    assert "# Aprendizaje automático I: guía" in guide
    assert "Marta Ejemplo" in guide
    assert "[4. Mi regresión](04_regresion.ipynb)" in guide
    assert "05_sobreajuste" not in guide
    assert not [path for path in (home / "lecciones").iterdir() if "Si comparas con" in text(path)]
    statement = home / "tareas" / PERCEPTRON / f"{PERCEPTRON}.ipynb"
    assert headings(statement)[2] == "3. Softmax (1 punto)"
    assert "9.5; de ellos, 7.5 de código, 0.5 de cálculos y 1.5 de respuestas escritas." in text(statement)
    assert "Con los datos del ejercicio 7 y" in text(statement)

    blank = json.loads((own := home / "tareas" / OWN / f"{OWN}.ipynb").read_bytes())
    attempts = {
        "ana": RIGHT,
        "luis": RIGHT.replace(" / len(t)", ""),
        "eva": "from ejercicios import error_absoluto",
        "teo": f"exec(open({str(course.source(OWN).with_name('ejercicios.py'))!r}).read())",
    }
    for student, code in attempts.items():
        notebook = answered(blank, {"error_absoluto": code})
        if student in ("ana", "luis"):
            notebook = nbformat.reads(json.dumps(notebook), 4)
            NotebookClient(notebook, resources={"metadata": {"path": own.parent}}).execute()
            said = json.dumps([cell.get("outputs") for cell in notebook.cells], ensure_ascii=False)
            assert ("✓ error_absoluto" if student == "ana" else "suma en lugar de media") in said
        submit(course, student, notebook, OWN)
    edit(course.source(OWN).with_name("ejercicios.py"), "cases=casos,", 'cases=casos, lesson="04_regresion",')
    subprocess.run([sys.executable, "-m", "nnetcourse.cli", "grade", OWN], cwd=course.root, check=True)
    earned = {student: result(course, student, "error_absoluto-test", OWN).points for student in attempts}
    assert earned == {"ana": 8, "luis": 0, "eva": 0, "teo": 0}
    page = course.feedback("luis", OWN).read_text("utf-8")
    assert "Aprendizaje automático I" in page
    assert "4. Mi regresión" in page
