"""Students get a file only if a notebook asks for it or ``curso.toml`` lists it, by whichever route."""

import json
import random
import shutil
import sqlite3
import sys
import tarfile
from contextlib import closing
from datetime import date

import pytest
from nbformat import v4
from nbgrader.apps import NbGraderAPI
from traitlets.config import PyFileConfigLoader

from nnetcourse import workspace
from nnetcourse.errors import CourseError
from nnetcourse.grading.commands.build import build
from nnetcourse.grading.commands.init import init
from nnetcourse.grading.course import issued, material, outline
from nnetcourse.grading.course.directory import DraftCourse
from nnetcourse.grading.handout import doubts, file_doubts, footprint, lesson_code, making, proof
from nnetcourse.grading.handout.labels import labelled
from nnetcourse.grading.handout.lesson_files import LessonFiles
from nnetcourse.notebook import cells
from tests.grading.helpers import contents, needs_isolation, submit
from tests.handout.helpers import OWN, all_given, append, edit, given, notebook, rule, solution_of, text
from tests.office.helpers import XOR, written, zipped
from tests.term.helpers import Office

MARK = b"MARCA_QUE_NO_DEBE_SALIR"
SECRET = b"# " + MARK * 3
LESSON = "lecciones/04_regresion.ipynb"
STEMS = (
    *("acta", "clase", "datos", "ejercicios", "error", "examen", "modelo", "notas", "numpy_", "red"),
    *(
        "respuestas",
        "solucion",
        "Soluciones 2026",
        "año",
        "README",
        "Untitled",
        OWN,
        XOR,
        "08_xor",
        "leccion08",
    ),
)
ENDINGS = ("", ".csv", ".txt", ".py", ".pdf", ".xlsx", ".png", ".ipynb", ".json", ".md", ".py.bak", ".tar.gz")
FOLDERS = (
    *(
        "",
        "lecciones",
        "lecciones/declaraciones",
        "lecciones/datos",
        "lecciones/.ipynb_checkpoints",
        "source",
    ),
    *(f"source/{OWN}", f"source/{OWN}/viejo", f"source/{XOR}", f"source/{XOR}/declaraciones", "preguntas"),
    *("declaraciones", f"release/{OWN}", f"release/{XOR}/viejo"),
)


def stray(course, name):
    return written(course.root / name, notebook(SECRET.decode()) if name.endswith(".ipynb") else SECRET)


@pytest.mark.parametrize(
    "names",
    [
        [
            f"lecciones/{n}"
            for n in ("ejercicios.py", "acta.xlsx", "examen.pdf", "soluciones.pdf", "clase.csv")
        ],
        [f"source/{OWN}/{n}" for n in ("solucion.py", "soluciones_2026.pdf", "Untitled.ipynb")],
    ],
)
def test_what_no_notebook_names_is_kept_back_and_named(course, names):
    for name in names:
        stray(course, name)
    built = build(course)
    assert MARK not in all_given(course)
    assert set(names) <= set(built.kept)
    assert [name for name in names if name.rpartition("/")[2] not in str(built)] == []


@needs_isolation
def test_a_marking_sheet_saved_beside_the_master_is_kept_back(course, tmp_path):
    submit(course, "ana", solution_of(course, OWN, **{"pregunta-1": MARK.decode()}), OWN)
    office, sheet = Office(course, tmp_path), course.source(OWN).with_name("respuestas.xlsx")
    office.run("grade", OWN)
    office.run("mark", OWN, "--to", sheet)
    assert MARK in given(sheet)
    assert f"source/{OWN}/respuestas.xlsx" in build(course).kept
    assert MARK not in all_given(course)


@needs_isolation
def test_a_duplicate_of_the_master_adds_no_points(course, tmp_path):
    shutil.copy(course.source(OWN), course.source(OWN).with_stem(f"{OWN}-Copy1"))
    assert any(f"{OWN}-Copy1.ipynb" in warning for warning in build(course).warnings)
    submit(course, "ana", solution_of(course, OWN, **{"pregunta-1": ""}), OWN)
    (office := Office(course, tmp_path)).run("grade", OWN)
    assert office.grades(OWN) == {"ana": 8}


def test_a_duplicate_among_notebooks_that_nothing_lists_is_refused(course):
    first = course.source(OWN).rename(course.source(OWN).with_stem("problema1"))
    shutil.copy(first, first.with_stem("problema1-Copy1"))
    with pytest.raises(CourseError, match="copias de un mismo cuaderno"):
        build(course)
    rule(course, "tareas", OWN, archivos=["problema1.ipynb"])
    build(course)
    assert [path.name for path in course.release(OWN).parent.iterdir()] == ["problema1.ipynb"]


def formgrader_of(course, exchange):
    exchange.mkdir()
    config = PyFileConfigLoader(str(course.root / "nbgrader_config.py")).load_config()
    config.Exchange.root = str(exchange)
    return NbGraderAPI(config=config)


def released_on_a_hub(course, exchange):
    formgrader = formgrader_of(course, exchange)
    for name in (OWN, XOR):
        assert formgrader.generate_assignment(name)["success"]
        stray(course, f"release/{name}/tardio.pdf")
        if not formgrader.release_assignment(name)["success"]:
            (course.root / f"release/{name}/tardio.pdf").unlink()
            assert formgrader.release_assignment(name)["success"]
    return exchange


@pytest.mark.parametrize("seed", range(3))
def test_files_dropped_anywhere_reach_nobody_and_declared_ones_arrive(course, tmp_path, seed):
    dice = random.Random(seed)
    for _ in range(150):
        name = f"{dice.choice(FOLDERS)}/{dice.choice(STEMS)}{dice.choice(ENDINGS)}".lstrip("/")
        if (
            not any(path.is_file() for path in (course.root / name / "x").parents)
            and not (course.root / name).exists()
        ):
            stray(course, name)
    declared = {
        "lecciones": ("medidas uno.csv", "apoyo_1.py", "figuras/uno.txt"),
        f"source/{OWN}": ("medidas dos.csv", "apoyo_2.py", "figuras/dos.txt"),
    }
    for (folder, (data, module, listed)), master in zip(
        declared.items(), (LESSON, course.source(OWN)), strict=True
    ):
        for name in (data, module, listed):
            written(course.root / folder / name, f"# declarado: {name}")
        append(course.root / master, [f"import {module[:-3]}\nopen({data!r}).close()"])
    rule(course, "lecciones", "04_regresion", archivos=["figuras"])
    rule(course, "tareas", OWN, archivos=["figuras/*.txt"])

    built = build(course)
    assert sorted(built.new) == sorted(f"{folder}/{name}" for folder in declared for name in declared[folder])
    workspace.update(tmp_path / "alumna", source=built.folder)
    of_lessons, of_assignment = declared.values()
    routes = {
        course.root / "release": of_assignment,
        built.folder.with_suffix(".zip"): of_lessons + of_assignment,
        built.folder / "cuadernos": of_lessons + of_assignment,
        tmp_path / "alumna": of_lessons + of_assignment,
    }
    found = {place: given(place) for place in routes}
    if sys.platform != "win32":
        hub = released_on_a_hub(course, tmp_path / "exchange")
        routes[hub], found[hub] = of_assignment, given(hub)
    for place, names in routes.items():
        assert MARK not in found[place], place
        assert [name for name in names if f"# declarado: {name}".encode() not in found[place]] == []


def test_a_file_that_only_the_solution_names_stays_and_the_proof_says_so(course):
    stray(course, f"source/{OWN}/resultados.txt")
    stray(course, f"source/{OWN}/soluciones.txt")
    edit(course.source(OWN), "    return np.mean", "    open('resultados.txt').close()\n    return np.mean")
    with pytest.raises(CourseError, match=rf'\[tareas.{OWN}\], archivos = \["resultados.txt"\]'):
        build(course)


def test_a_hidden_tests_file_reaches_the_grader_alone(course):
    stray(course, f"source/{OWN}/esperado.txt")
    hidden = "### BEGIN HIDDEN TESTS\nassert open('esperado.txt').read()\n### END HIDDEN TESTS"
    append(course.source(OWN), "### 2. Uno (1 punto)", ["### BEGIN SOLUTION\nuno = 1\n### END SOLUTION"])
    append(course.source(OWN), [f"assert uno == 1\n{hidden}"])
    written(course.source(OWN).with_name("datos.txt"), "1")
    rule(course, "tareas", OWN, archivos=["*.txt"])
    assert build(course).proved == [OWN]
    assert course.release(OWN).with_name("datos.txt").exists()
    assert MARK not in all_given(course)


@needs_isolation
def test_a_file_that_has_gone_missing_costs_students_nothing(course, tmp_path):
    hidden, public = (written(course.source(OWN).with_name(name), "1") for name in ("oculto.txt", "dato.txt"))
    test = "assert uno == 1\n### BEGIN HIDDEN TESTS\nassert open('oculto.txt').read()\n### END HIDDEN TESTS"
    answer = "texto = open('dato.txt').read()\n### BEGIN SOLUTION\nuno = int(texto)\n### END SOLUTION"
    append(course.source(OWN), "### 2. Uno (10 puntos)", [answer], [test])
    build(course)
    submit(course, "ana", solution_of(course, OWN, **{"pregunta-1": ""}), OWN)
    public.unlink()
    (office := Office(course, tmp_path)).run("grade", OWN)
    hidden.unlink()
    assert "oculto.txt" in office.run("grade", OWN, status=1)
    assert office.grades(OWN) == {"ana": 9}


WRITING = {
    "resultados.txt": "np.savetxt('resultados.txt', [uno])",
    "variable.txt": "ruta = 'variable.txt'\nnp.savetxt(ruta, [uno])",
    "matriz.npy": "np.save('matriz', [uno])",
    "cache.txt": "if not (ruta := Path('cache.txt')).exists():\n    ruta.write_text('1')",
}


def with_exercise(course, statement, solution, hidden):
    append(
        course.source(OWN),
        f"### 2. Guardar (1 punto)\n\n{statement}",
        [f"### BEGIN SOLUTION\n{solution}\n### END SOLUTION"],
        [f"assert uno == 1\n### BEGIN HIDDEN TESTS\n{hidden}\n### END HIDDEN TESTS"],
    )


@pytest.mark.parametrize("listed", [[], ["datos"]])
def test_a_hidden_tests_file_stays_though_its_path_is_put_together(course, listed):
    stray(course, f"source/{OWN}/datos/esperado.txt")
    written(course.source(OWN).parent / "datos" / "dato.txt", "1")
    with_exercise(
        course, "Da 1.", "uno = 1", "import os\nopen(os.path.join('datos', 'esperado.txt')).close()"
    )
    rule(course, "tareas", OWN, archivos=listed)
    assert f"source/{OWN}/datos/esperado.txt" in build(course).kept
    assert MARK not in all_given(course)


@pytest.mark.parametrize("mention", ["Se compara con `esperado.txt`.", ["print('Se usa', 'esperado.txt')"]])
def test_a_file_that_the_text_names_and_only_a_hidden_test_reads_waits_to_be_listed(course, mention):
    written(course.source(OWN).with_name("esperado.txt"), "1")
    append(course.source(OWN), "## Datos", mention)
    with_exercise(course, "Da 1.", "uno = 1", "open('esperado.txt').close()")
    with pytest.raises(CourseError, match=r"nombra esperado\.txt, y solo lo usa una prueba oculta"):
        build(course)
    rule(course, "tareas", OWN, archivos=["esperado.txt"])
    assert f"source/{OWN}/esperado.txt" in build(course).new


def test_the_instructors_own_results_and_what_only_a_hidden_comment_names_stay(course, tmp_path):
    names = [f"source/{OWN}/{name}" for name in (*WRITING, "examen.txt")]
    for name in names:
        stray(course, name)
    with closing(sqlite3.connect(course.source(OWN).with_name("datos.db"))) as data:
        data.executescript("create table t (x); insert into t values (1)")
    reading = "import sqlite3\n(uno,) = sqlite3.connect('datos.db').execute('select x from t').fetchone()"
    solution = "\n".join(["from pathlib import Path", reading, *WRITING.values()])
    statement = f"De datos.db a {', '.join(WRITING)}. <!-- como en examen.txt -->"
    test = "open('variable.txt').close(); open('resultados.txt').close()"
    with_exercise(course, statement, solution, test)
    append(course.source(OWN), ["# open('examen.txt')"], f"## Fin <!-- {MARK.decode()} -->")
    master = cells.document(course.source(OWN))
    master["cells"].append(v4.new_raw_cell("Texto sin formato"))
    course.source(OWN).write_bytes(cells.dump(master))

    assert set(names) <= set(build(course).kept)
    assert MARK not in all_given(course)
    assert sorted(material.present(course.release(OWN).parent)) == ["datos.db", f"{OWN}.ipynb"]
    assert cells.read(course.release(OWN))[-1].source == "Texto sin formato"
    assert list(issued.for_grading(course, OWN, [cells.Cell("code", test)])) == ["datos.db"]
    assert issued.observed(DraftCourse(course.root, tmp_path / "draft"), OWN) == set(WRITING)


@needs_isolation
def test_trying_the_students_version_in_its_folder_changes_no_grade_and_goes_to_nobody(course, tmp_path):
    with_exercise(course, "Escribe r.txt.", "uno = 1; np.savetxt('r.txt', [1])", "open('r.txt').close()")
    build(course)
    lazy = json.dumps(solution_of(course, OWN, **{"pregunta-1": ""})).replace("np.savetxt", "print")
    submit(course, "ana", json.loads(lazy), OWN)
    written(course.release(OWN).with_name("r.txt"), "1")
    (office := Office(course, tmp_path)).run("grade", OWN)
    assert office.grades(OWN) == {"ana": 7.27}

    edit(course.release(OWN), "raise NotImplementedError", MARK.decode())
    tried = course.release(OWN).read_bytes()
    assert "en release/" in office.run("grade", OWN, status=1)
    assert not formgrader_of(course, tmp_path / "exchange").release_assignment(OWN)["success"]
    build(course)
    assert MARK not in all_given(course) + given(tmp_path / "exchange")
    shelf = course.private / "editados" / OWN / "1"
    assert contents(shelf) == {shelf / f"{OWN}.ipynb": tried, shelf / "r.txt": b"1"}


def test_what_has_become_an_exam_is_not_released_with_its_hints(course, tmp_path):
    formgrader = formgrader_of(course, tmp_path / "exchange")
    rule(course, "tareas", OWN, examen=True)
    assert not formgrader.release_assignment(OWN)["success"]
    assert formgrader.generate_assignment(OWN)["success"]
    assert formgrader.release_assignment(OWN)["success"]


def test_a_pasted_picture_goes_only_while_its_cell_shows_it(course):
    scheme = "=== BEGIN MARK SCHEME ===\n![](attachment:c.png)\n=== END MARK SCHEME ==="
    for path, rest in ((course.root / LESSON, ""), (course.source(OWN), scheme)):
        append(path, f"## Fin\n\n![](attachment:a%201.png) <!-- ![](attachment:b.png) -->\n{rest}")
        content = cells.document(path)
        pictures = {name: {"image/png": "AAAA"} for name in ("a 1.png", "b.png", "c.png")}
        content["cells"][-1]["attachments"] = pictures
        if rest:
            task = {"task": True, "points": 1, "grade_id": "fin", "locked": True, "schema_version": 3}
            content["cells"][-1]["metadata"]["nbgrader"] = {"grade": False, "solution": False, **task}
        path.write_bytes(cells.dump(content))
    folder = build(course).folder
    for path in (folder / LESSON, course.release(OWN)):
        assert list(cells.read(path)[-1].attachments) == ["a 1.png"]


def test_a_file_that_the_solution_both_needs_and_overwrites_stops_the_build(course):
    written(course.source(OWN).with_name("cifra.txt"), "1")
    solution = "ruta = 'cifra.txt'\nuno = int(open(ruta).read())\nnp.savetxt(ruta, [uno], '%d')"
    with_exercise(course, "Cambia cifra.txt.", solution, "pass")
    with pytest.raises(CourseError, match=r"escribe en cifra\.txt.*otro nombre"):
        build(course)


def test_a_result_that_a_test_reads_must_be_asked_for(course):
    with_exercise(course, "Calcula.", "guarda('esperado.txt')", "open('esperado.txt').close()")
    issued.set_observed(course, OWN, ["esperado.txt"])
    (fault,) = proof._unasked_results(course, OWN)
    assert "esperado.txt, que escribe tu solución y que el enunciado no pide" in fault


def test_a_renamed_assignment_still_knows_its_results(course, tmp_path):
    issued.set_observed(course, OWN, ["salida.txt"])
    Office(course, tmp_path).run("rename", OWN, "otra")
    assert issued.observed(course, "otra") == {"salida.txt"}


def test_a_file_that_a_lessons_solution_writes_stops_the_build(tmp_path):
    solution = "### BEGIN SOLUTION\nruta = 'r.txt'\nopen(ruta, 'w').close()\n### END SOLUTION"
    files = {"r.txt": written(tmp_path / "r.txt", SECRET)}
    assert "Escribe en r.txt" in lesson_code.failure(cells.loads(notebook([solution])), "", files, [])


def test_a_module_that_answers_an_exercise_does_not_go_for_being_named(course):
    written(course.source(OWN).with_name("mia.py"), "def error_absoluto(t, y):\n    return abs(t - y).mean()")
    append(course.source(OWN), "## Fin\n\nComo en mia.py.")
    with pytest.raises(CourseError, match="py define «error_absoluto»"):
        build(course)


@needs_isolation
def test_a_module_that_students_are_to_write_stays_and_theirs_is_graded(course):
    written(course.source(OWN).with_name("mio.py"), SECRET + b"\nuno = 1")
    test = "import mio\nassert mio.uno == 1"
    with_exercise(course, "Escribe `mio.py`.", "from mio import uno", test)
    assert any('archivos = ["mio.py"]' in warning for warning in build(course).warnings)
    assert MARK not in all_given(course)
    assert issued.for_grading(course, OWN, [cells.Cell("code", test)]) == {}


def test_nor_does_that_module_go_inside_a_zip(course):
    written(course.source(OWN).with_name("mio.py"), module := SECRET + b"\nuno = 1")
    written(course.source(OWN).with_name("codigo.zip"), zipped({"mio.py": module}))
    with_exercise(course, "Escribe `mio.py`, y mira codigo.zip.", "from mio import uno", "pass")
    with pytest.raises(CourseError, match=r"codigo\.zip lleva una copia de mio\.py"):
        build(course)


@needs_isolation
def test_an_answer_that_needs_the_students_edit_of_our_module_is_looked_at(course, tmp_path):
    written(course.source(OWN).with_name("util.py"), "cero = 0")
    append(course.source(OWN), ["import util"])
    with_exercise(course, "Da 1.", "uno = util.cero + 1", "pass")
    build(course)
    work = json.loads(json.dumps(solution_of(course, OWN, **{"pregunta-1": ""})).replace("cero + 1", "uno"))
    submit(course, "ana", {f"{OWN}.ipynb": work, "util.py": b"cero, uno = 0, 1"}, OWN)
    (office := Office(course, tmp_path)).run("grade", OWN)
    assert office.grades(OWN) == {"ana": "revisar"}


@pytest.mark.parametrize(
    ("code", "listed", "sent"),
    [
        ("", [], []),
        ("", ["util.py"], ["base.py", "util.py"]),
        ("import util", [], ["base.py", "util.py"]),
        ("%run util.py", [], ["base.py", "util.py"]),
        ("import util", ["sol.py"], ["base.py", "sol.py", "util.py"]),
    ],
)
def test_a_module_goes_only_if_students_would_run_it(code, listed, sent, tmp_path):
    written(
        tmp_path / "util.py", "if __name__ == '__main__':\n    x = 1\n\n# Prueba\n    import sol\nimport base"
    )
    for name in ("base.py", "sol.py"):
        written(tmp_path / name, "")
    shown = [cells.Cell("markdown", "Sobre util.py."), cells.Cell("code", code)]
    assert list(material.asked_for(tmp_path, shown, listed, [cells.Cell("code", "import util")])) == sent


@pytest.mark.parametrize(
    ("shown", "solution"),
    [
        ("!python mio.py", "import mio"),
        ("import pruebas", "import mio"),
        ("", "%run mio.py"),
        ("", "!python mio.py"),
        ("", "open('mio.sql')"),
    ],
)
def test_code_that_students_are_to_write_stays_however_it_is_tried(shown, solution, tmp_path):
    for name, code in {"pruebas.py": "import mio", "mio.py": "", "mio.sql": ""}.items():
        written(tmp_path / name, code)
    own = "mio.sql" if "sql" in solution else "mio.py"
    given = [cells.Cell("markdown", f"Escribe {own}."), cells.Cell("code", shown)]
    sent = material.asked_for(tmp_path, given, [], [*given, cells.Cell("code", solution)])
    assert list(sent) == (["pruebas.py"] if "pruebas" in shown else [])


def test_nor_does_a_copy_go_with_a_lesson_or_with_other_line_ends(course):
    written(course.source(OWN).with_name("y.txt"), MARK + b"\n" + MARK)
    with_exercise(course, "Da 1.", "uno = 1", "open('y.txt').close()")
    written(course.lessons_folder / "datos" / "z.txt", MARK + b"\r\n" + MARK + b"\r\n")
    rule(course, "lecciones", "04_regresion", archivos=["datos"])
    with pytest.raises(CourseError, match=rf"datos/z\.txt lleva una copia de source/{OWN}/y\.txt"):
        build(course)


def test_with_no_list_a_copy_of_what_waits_for_its_date_stops_the_build(course):
    shutil.copy(course.root / LESSON, (course.root / LESSON).with_stem("04_regresion-Copy1"))
    rule(course, "lecciones", "04_regresion", desde=date(2199, 1, 1))
    rule(course, "curso", lecciones=None)
    with pytest.raises(CourseError, match=r"Copy1\.ipynb es una copia de lecciones/04_regresion\.ipynb"):
        build(course)


def test_an_exercise_that_is_added_to_a_public_declaration_is_named(course):
    path = course.source(XOR).parent / "declaraciones" / f"{XOR}.py"
    new = "\ndef mia(x):\n    return x\n"
    new += "EXERCISES = [*EXERCISES, Exercise(expected=mia, example=(1,), cases=list)]\n"
    path.write_text(path.read_text("utf-8") + new, "utf-8")
    (warning,) = making._added_to_public(course.catalogue(XOR), [f'comprobar("{XOR}", "epoca")'])
    assert "«mia» se reparte como código" in warning


def hidden_test(code):
    source = f"assert D\n### BEGIN HIDDEN TESTS\n{code}\n### END HIDDEN TESTS"
    return cells.Cell("code", source, flags={"grade": True, "points": 1})


@pytest.mark.parametrize(
    "hidden",
    [
        "open(f'datos/y_{1}.csv')",
        "for f in D.glob('y*'):\n    f.read_text()",
        "for n in ['y_1']:\n    lee(D / (n + '.csv'))",
        "import juez",
    ],
)
def test_a_listed_folder_brings_nothing_of_a_hidden_tests_or_a_model_answers(hidden, tmp_path):
    for name in ("datos/x.csv", "datos/y_1.csv", "datos/z.csv", "datos/sol.png"):
        written(tmp_path / name, "1")
    written(tmp_path / "juez.py", "open('datos/y_1.csv')")
    given = [cells.Cell("code", "from pathlib import Path\nD, lee = Path('datos'), open\nlee(D / 'x.csv')")]
    test = hidden_test(f"open('datos/x.csv')\n{hidden}")
    solved = [*given, test, cells.Cell("markdown", "**Respuesta modelo.** ![](datos/sol.png)")]
    opened = footprint.opened(tmp_path, [solved])
    sent = material.asked_for(tmp_path, given, ["datos"], solved, opened=opened)
    assert list(sent) == ["datos/x.csv", "datos/z.csv"]
    assert opened.by_tests - {"juez.py"} == {"datos/x.csv", "datos/y_1.csv"}


@needs_isolation
def test_the_grader_has_the_files_that_a_hidden_test_goes_through(course, tmp_path):
    for name, content in {"casos/a": f"1 {MARK}", "casos/b": "1", "dato.txt": "1"}.items():
        written(course.source(OWN).parent / "datos" / name, content)
    loop = "import glob\nfor f in glob.glob('datos/casos/*'):\n    assert open(f).read(1) == str(uno)"
    with_exercise(course, "Da 1.", "uno = 1", loop)
    rule(course, "tareas", OWN, archivos=["datos"])
    assert build(course).new == [f"source/{OWN}/datos/dato.txt"]
    assert MARK not in all_given(course)
    right = json.dumps(solution_of(course, OWN, **{"pregunta-1": ""}))
    # Her code finds the folder as she has it.
    submit(
        course, "ana", json.loads(right.replace("uno = 1", "import os; uno = len(os.listdir('datos'))")), OWN
    )
    submit(course, "eva", json.loads(right.replace("uno = 1", "uno = 1.0")), OWN)
    (office := Office(course, tmp_path)).run("grade", OWN)
    assert office.grades(OWN) == {"ana": 8.18, "eva": 7.27}


@pytest.mark.parametrize("name", ["entrega.zip", "entrega.tar.gz", "entrega.html"])
def test_a_solved_copy_that_is_zipped_or_exported_stops_the_build(course, name):
    master = course.source(OWN)
    page = "<pre><span>### BEGIN SOLUTION</span>\n<span>return</span> 1</pre>"
    written(master.with_name(name), zipped({master.name: master.read_bytes()}) if "zip" in name else page)
    if "tar" in name:
        with tarfile.open(master.with_name(name), "w:gz") as tar:
            tar.add(master, master.name)
    append(master, f"## Entrega\n\nSube `{name}`.")
    with pytest.raises(CourseError, match=f"{name} contiene la marca"):
        build(course)


@pytest.mark.parametrize("copy", ["copia.txt", "datos.zip"])
def test_a_copy_of_a_hidden_tests_file_stops_the_build(course, copy):
    written(course.source(OWN).with_name("y.txt"), MARK * 2)
    written(course.source(OWN).with_name(copy), zipped({"y": MARK * 2}) if "zip" in copy else MARK * 2)
    with_exercise(course, f"Usa {copy}.", "uno = 1", "open('y.txt').close()")
    with pytest.raises(CourseError, match=f"{copy} lleva una copia de y.txt"):
        build(course)


@pytest.mark.parametrize(
    ("listing", "refused"),
    [("D.glob('*.txt')", 0), ("D.glob('*.csv')", 1), ("[*D.glob('*.txt'), *D.glob('../*.txt')]", 1)],
)
def test_a_loop_over_files_that_the_grader_would_lack_is_refused(listing, refused, tmp_path):
    written(tmp_path / "casos" / "caso1.txt", "1")
    test = hidden_test(f"for f in {listing}:\n    assert f.read_text()")
    opened = footprint.opened(
        tmp_path, [[cells.Cell("code", "import pathlib\nD = pathlib.Path('casos')"), test]]
    )
    assert len(file_doubts.blind_loops([test], opened)) == refused


def test_a_database_that_has_what_the_solution_creates_is_refused(tmp_path):
    view = "CREATE VIEW IF NOT EXISTS resumen AS SELECT 1"
    solved = [cells.Cell("code", f"### BEGIN SOLUTION\ndb.execute('{view}')\n### END SOLUTION")]
    found = []
    for statement in ("create table ventas (x)", view):
        with closing(sqlite3.connect(path := tmp_path / "tienda.db")) as data:
            data.executescript(statement)
        found.append(len(file_doubts.answered_databases({"tienda.db": path.read_bytes()}, solved)))
    assert found == [0, 1]


def test_a_lesson_that_was_solved_in_class_does_not_go_out_so(course):
    answer = "def empeoran(antes, despues, t):\n    return abs(despues - t) > abs(antes - t)"
    check = 'from nnetcourse.exercises import comprobar\ncomprobar("leccion08", "empeoran")'
    (course.root / LESSON).write_bytes(notebook("# Regresión", [answer], [check]))
    with pytest.raises(CourseError, match="«empeoran» está resuelto"):
        build(course)


def test_a_cell_of_asserts_that_gets_none_of_its_headings_points_is_named():
    check = ["def f():\n    ### BEGIN SOLUTION\n    return 1\n    ### END SOLUTION"], ['comprobar("t", "f")']
    master = labelled(cells.loads(notebook("### 1. Uno (1 punto)", *check, ["assert r == 21"])))
    (warning,) = doubts.worthless(master)
    assert "«assert r == 21» no puntúa" in warning


def test_what_one_lessons_solution_saves_or_a_later_one_names_goes_with_no_other(course):
    for name in ("limpio.csv", "crudo.csv", "examen.csv"):
        written(course.lessons_folder / "datos" / name, "1")
    append(course.root / LESSON, ["### BEGIN SOLUTION\nt.to_csv('datos/limpio.csv')\n### END SOLUTION"])
    append(course.root / LESSON, ["open('datos/examen.csv')"])
    rule(course, "lecciones", "04_regresion", desde=date(2199, 1, 1))
    rule(course, "lecciones", "08_xor", archivos=["datos"])
    files = LessonFiles(course, outline.read(course)).of("08_xor", cells.loads(notebook("# XOR")))
    assert list(files) == ["datos/crudo.csv"]


def test_formgrader_hands_out_no_file_that_the_solution_writes_or_that_earns_points(course, tmp_path):
    stray(course, f"source/{OWN}/limpio.txt")
    with_exercise(course, "Escribe limpio.txt.", "uno, ruta = 1, 'limpio.txt'\nnp.savetxt(ruta, [1])", "pass")
    formgrader = formgrader_of(course, tmp_path / "exchange")
    assert formgrader.generate_assignment(OWN)["success"]
    written(course.source(OWN).with_name("pila.py"), SECRET + b"\nuno = 1")
    edit(course.source(OWN), "assert uno == 1", "from pila import uno\nassert uno == 1")
    assert not formgrader.generate_assignment(OWN)["success"]
    assert MARK not in all_given(course)


def test_nor_the_cases_that_a_failing_test_has_not_reached(course, tmp_path):
    for number in (1, 2):
        stray(course, f"source/{OWN}/datos/caso{number}.txt")
    with_exercise(
        course, "Da 1.", "uno = 1", "for k in (1, 2):\n    assert not open(f'datos/caso{k}.txt').read()"
    )
    rule(course, "tareas", OWN, archivos=["datos"])
    assert not formgrader_of(course, tmp_path / "exchange").generate_assignment(OWN)["success"]


def test_nor_one_that_a_failing_solution_might_have_written(course, tmp_path):
    stray(course, f"source/{OWN}/limpio.txt")
    solution = "### BEGIN SOLUTION\nnp.savetxt(RUTA, 1 / 0)\n### END SOLUTION"
    append(course.source(OWN), "### 2. Guardar (1 punto)", ["RUTA = 'limpio.txt'"], [solution])
    assert not formgrader_of(course, tmp_path / "exchange").generate_assignment(OWN)["success"]


@needs_isolation
def test_a_skeleton_that_the_solution_completes_is_graded_as_each_student_has_it(course, tmp_path):
    written(course.source(OWN).with_name("pila.py"), "dos = None")
    solution = "uno = 1; open('pila.py', 'w').write('dos = 2'); "
    with_exercise(course, "Completa pila.py.", solution, "import pila\nassert pila.dos == 2")
    rule(course, "tareas", OWN, archivos=["pila.py"])
    build(course)
    work = json.loads(json.dumps(solution_of(course, OWN, **{"pregunta-1": ""})).replace(solution, "uno = 1"))
    submit(course, "ana", {f"{OWN}.ipynb": work, "pila.py": b"dos = 1 + 1"}, OWN)
    submit(course, "eva", work, OWN)
    (office := Office(course, tmp_path)).run("grade", OWN)
    assert office.grades(OWN) == {"ana": 8.18, "eva": 7.27}


def test_a_result_is_not_offered_for_listing_when_its_folder_is_missing(course):
    stray(course, f"source/{OWN}/salida/r.txt")
    with_exercise(course, "Guárdalo.", "uno = 1; np.savetxt('salida/r.txt', [1])", "pass")
    with pytest.raises(CourseError, match=r"guarda salida/r\.txt en una carpeta.*mkdir\(exist_ok=True\)»\.$"):
        build(course)


def test_a_model_answer_is_found_without_its_label(course):
    append(course.source(OWN), "### Pregunta 2 (1 punto)", f"**Respuesta modelo.** {SECRET[2:].decode()}")
    append(course.source(OWN), "## Fin\n\nLee guion.txt.")
    written(course.source(OWN).with_name("guion.txt"), SECRET[2:])
    with pytest.raises(CourseError, match=r"guion\.txt contiene lo reservado"):
        build(course)


def test_a_question_that_is_added_to_a_public_file_does_not_go_unasked(course):
    path = course.root / "preguntas" / "retropropagacion.py"
    new = '\n\n@question(XOR, "Del parcial")\ndef parcial(dice):\n    return derivada.draw(dice)\n'
    path.write_text(path.read_text("utf-8") + new, "utf-8")
    append(course.root / LESSON, ['from nnetcourse.questions import pregunta\npregunta("parcial")'])
    rule(course, "lecciones", "04_regresion", desde=date(2199, 1, 1))
    with pytest.raises(CourseError, match="Ningún cuaderno usa aún la pregunta «parcial»"):
        build(course)


def test_data_that_reaches_students_inside_the_cases_is_named(course):
    written(course.source(OWN).with_name("notas.txt"), "1 2 3")
    cases = "\n### BEGIN CASES\nerror_absoluto(np.loadtxt('notas.txt'), 4 * rng.random(3))\n### END CASES"
    edit(course.source(OWN), '"error_absoluto")', f'"error_absoluto"){cases}')
    written(course.source(OWN).with_name("otras.txt"), "4")
    rule(course, "tareas", OWN, archivos=["*.txt"])
    built = build(course)
    assert len([text for text in built.warnings if "notas.txt" in text]) == 1
    assert built.new == [f"source/{OWN}/otras.txt"]


def test_an_emptied_policy_hands_nothing_out(course):
    (course.root / "curso.toml").write_text("\n")
    with pytest.raises(CourseError, match="vacío"):
        build(course)


def test_a_listed_folder_brings_only_data(tmp_path):
    for name in (
        "a.csv",
        "b/c.png",
        "SOL.PY",
        "sol.R",
        "sol.py.txt",
        "a.csv~",
        "a.csv.bak",
        "#a.csv#",
        "~$a.xlsx",
    ):
        written(tmp_path / "ta/series" / name, "1")
    (tmp_path / "ta/series/enlace.csv").symlink_to(written(tmp_path / "notas.csv", "1"))
    assert list(material.asked_for(tmp_path / "ta", [], ["series"])) == ["series/a.csv", "series/b/c.png"]


def test_a_lesson_that_needs_a_file_which_it_does_not_name_is_refused(course):
    written(course.root / "lecciones/serie_1.csv", "1")
    append(course.root / LESSON, ["open(f'serie_{1}.csv').close()"])
    with pytest.raises(CourseError, match=r'\[lecciones.04_regresion\], archivos = \["serie_1.csv"\]'):
        build(course)


@pytest.mark.parametrize("name", ["ejercicios.py", "falta.csv", "../../curso.toml", "/etc/hostname"])
def test_a_list_cannot_name_a_private_declaration_or_what_is_not_there(course, name):
    rule(course, "tareas", OWN, archivos=[name])
    with pytest.raises(CourseError, match="archivos"):
        build(course)


def test_on_a_hub_the_advice_is_to_release(course, monkeypatch):
    assert str(build(course)).splitlines()[-1].startswith("Da al alumnado")
    monkeypatch.setenv("NNETCOURSE_EXCHANGE", "exchange")
    assert "Release en Formgrader" in str(build(course)).splitlines()[-1]


def test_a_renamed_course_without_the_comparisons_names_neither_the_old_one_nor_its_slides(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(proof, "faults", lambda *_: [])  # only the text is in question, and proving is slow
    course = init(tmp_path / "curso").course
    rule(course, "curso", nombre="Aprendizaje profundo", comparaciones=False)
    folder = build(course).folder
    read = {}
    for path in [*folder.glob("lecciones/*.ipynb"), *folder.glob("tareas/*/*.ipynb")]:
        cells = [cell for cell in json.loads(path.read_bytes())["cells"] if cell["id"] != "clave"]
        read[path.stem] = json.dumps(
            [[c["source"], c.get("outputs")] for c in cells], ensure_ascii=False
        ).lower()
    assert len(read) > 20
    assert [name for name in read if "aprendizaje profundo" not in read[name]] == []
    for words in (
        "diapositiva",
        "neuronas artificiales»",
        "*neuronas artificiales*",
        "técnicas estadísticas",
    ):
        assert {name: read[name].count(words) for name in read if words in read[name]} == {}


def test_an_old_handout_at_hand_takes_no_lesson_back(course, tmp_path, monkeypatch):
    shutil.copytree(course.root / "reparto", tmp_path / "casa" / "reparto")
    edit(course.root / LESSON, "## Resumen", "## Resumen nuevo")
    newer = shutil.copytree(build(course).folder, tmp_path / "descargas" / "reparto")
    workspace.update(own := tmp_path / "casa" / "redes-neuronales", source=newer)
    monkeypatch.chdir(own)
    home, handout = workspace.locate(None)
    for source in (handout, tmp_path / "casa" / "reparto"):
        workspace.update(home, source=source)
        assert "## Resumen nuevo" in text(own / LESSON)


def test_no_saved_output_of_a_lesson_repeats_a_line_of_a_solution():
    solution = (
        "def f(x):\n    ### BEGIN SOLUTION\n    m = 1 / len(x)  # media\n    m += 1\n    ### END SOLUTION"
    )
    lesson = cells.loads(notebook([solution], ["f([])"]))
    coloured = "----> 3 m \x1b[38;5;241m=\x1b[39m 1 / \x1b[43mlen\x1b[49m(x)"
    harmless = v4.new_output("stream", text="La media es 3\n")
    lesson["cells"][1]["outputs"] = [
        harmless,
        v4.new_output("stream", name="stderr", text="RuntimeWarning: overflow\n  m += 1\n"),
        v4.new_output("display_data", {"text/html": "<b>m</b>&nbsp;= <i>1</i> / len(x)"}),
        v4.new_output("execute_result", {"text/plain": repr(solution)}),
        v4.new_output("error", ename="ZeroDivisionError", evalue="division by zero", traceback=[coloured]),
    ]
    lesson["metadata"]["widgets"] = {"state": {"outputs": [{"traceback": [coloured]}]}}
    lesson_code.clear(lesson)
    kept, error = lesson["cells"][1]["outputs"]
    assert (kept, error["traceback"]) == (harmless, ["ZeroDivisionError: division by zero"])
    assert "widgets" not in lesson["metadata"]
