"""A cell that may be an answer is never handed out on a guess."""

import nbformat
import pytest

from nnetcourse.errors import CourseError
from nnetcourse.grading.commands.build import build
from nnetcourse.grading.course import rubric
from nnetcourse.grading.handout import borrowed_names, doubts, labels, leaks, prose
from nnetcourse.notebook import cells
from tests.grading.helpers import contents, nbgrader
from tests.handout.helpers import OWN, all_given, append, notebook

QUESTION = "### Pregunta 2 (2 puntos)\n\n¿Por qué?"
MODEL = "**Respuesta modelo.** Porque sí."
HEADS = [
    "**Solución.**",
    "Respuesta modelo:",
    "SOLUCIÓN:",
    "#### Solución",
    "> *Respuesta:*",
    "<b>Solucion</b>:",
    "Una posible respuesta:",
    "**Resolución**",
    "<!-- Respuesta correcta:",
    "<details><summary>Solución</summary>",
    '<div class="alert alert-success"><b>Solución:</b>',
    "1. Solución:",
    "a) Respuesta:",
    "Model answer:",
    "**Nota para el profesor:**",
]


def loaded(content):
    return nbformat.reads(content.decode(), as_version=4)


def found(*sources):
    return doubts.found_in(loaded(notebook(*sources)))


@pytest.mark.parametrize("head", HEADS)
def test_an_answer_under_another_head_is_doubted_with_points_or_without(head):
    answer = f"{head} Porque sí." if head[-1] in ".:*" else f"{head}\n\nPorque sí."
    assert "con qué ganarlos" in found(QUESTION, answer)[-1]
    assert "puede ser una respuesta" in found("### Para pensar\n\n¿Por qué?", answer)[0]
    assert "puede ser una respuesta" in found(f"{QUESTION}\n\n{answer}", MODEL)[0]


@pytest.mark.parametrize(
    "sources",
    [
        ["La solución del sistema es única. Da tu respuesta con dos decimales.", QUESTION, MODEL],
        [f"{QUESTION}\n\n**Respuesta:**", MODEL],
        ["# Tarea (2 puntos)", QUESTION, MODEL, "## Antes de entregar"],
        ["## Parte A (2 puntos)", QUESTION, MODEL],
        ["### 1. Extra (0 puntos)"],
        ["**Respuesta:** _(escribe aquí)_"],
    ],
)
def test_ordinary_statements_raise_no_doubt(sources):
    assert found(*sources) == []


def test_the_rest_of_an_answer_in_another_cell_is_doubted_until_it_is_tagged():
    master = loaded(notebook(QUESTION, MODEL, "Además, el error crece."))
    assert len(doubts.found_in(master)) == 1
    master["cells"][-1]["metadata"]["tags"] = ["publicable"]
    assert doubts.found_in(master) == []


@pytest.mark.parametrize("head", HEADS[:2])
def test_neither_build_nor_formgrader_hands_it_out(course, head):
    before = contents(course.root / "release") | contents(course.root / "reparto")
    append(course.source(OWN), QUESTION, f"{head} Porque sí.")
    with pytest.raises(CourseError, match=r"«Pregunta 2 \(2 puntos\)» da puntos"):
        build(course)
    assert nbgrader(course, "generate_assignment", OWN, "--force").returncode != 0
    assert contents(course.root / "release") | contents(course.root / "reparto") == before


@pytest.mark.parametrize("head", ["### Rúbrica", "**Rúbrica.**", "Rubrica:"])
@pytest.mark.parametrize("answer", [MODEL, ["### BEGIN SOLUTION\nprint(1)\n### END SOLUTION"]])
def test_a_rubric_in_a_cell_of_its_own_joins_its_answer(head, answer):
    master = loaded(notebook(QUESTION, answer, f"{head}\n\n- [1,5] La causa.\n- [0,5] El ejemplo."))
    _, marked = cells.of(labels.labelled(master))
    assert (marked.points, len(rubric.ITEM.findall(marked.source))) == (2, 2)


def test_and_is_kept_back(course):
    append(course.source(OWN), QUESTION, MODEL, "### Rúbrica\n\n- [2] Nombras el rinoceronte.")
    build(course)
    assert b"rinoceronte" not in all_given(course)
    assert sum(cell.points for cell in cells.of(prose.read(course.release(OWN)))) == 12


SOLVED = "def {}():\n    ### BEGIN SOLUTION\n    return 1\n    ### END SOLUTION"


@pytest.mark.parametrize(
    ("following", "points"),
    [
        (["### Para practicar", [SOLVED.format("g")]], {"f": 2}),
        (["### Pruebas", ["assert f() == 1"]], {"f-test": 2}),
        (["#### Y además", [SOLVED.format("g")], ["assert g() == f()"]], {"g-test": 2}),
    ],
)
def test_a_headings_points_go_to_no_answer_under_another(following, points):
    master = loaded(notebook("### 1. Uno (2 puntos)", [SOLVED.format("f")], *following))
    assert {cell.grade_id: cell.points for cell in cells.of(labels.labelled(master)) if cell.points} == points


@pytest.mark.parametrize(
    ("title", "doubts"),
    [
        ("**2. Media (2 puntos)**", 1),
        ("**b)** (2 puntos) La media.", 1),
        ("### Ejercicio 2 - 5 puntos", 1),
        ("### 2. Media (medio punto)", 1),
        ("#### Ampliación (opcional, no puntúa)", 1),
        ("**b)** (4 puntos) La media.", 0),
        ("### Ampliación (no puntúa)", 0),
        ("### 2. Media (2 puntos)", 0),
        ("**Ahora** pasa por 3 puntos.", 0),
        ("### Ajuste de 3 puntos de control", 0),
    ],
)
def test_a_title_states_what_its_answer_is_worth(title, doubts):
    first = "### 1. Uno (8 puntos)", [SOLVED.format("f")], ["assert f()"]
    assert len(found(*first, title, [SOLVED.format("g")], ["assert g()"])) == doubts


@pytest.mark.parametrize(
    "source",
    [
        "| Rúbrica | Puntos |\n|---|---|\n| La causa | 2 |",
        ['"""Solución: la mediana."""'],
        ["x = 9  # SOLUTION"],
        ["# Solución alternativa\nx = 3 * 3"],
        "Nota para el corrector: da 42.",
        "La respuesta correcta es 42.",
        "| Pregunta | Solución |\n|---|---|\n| 1 | 42 |",
        ["# Pruebas ocultas\nassert x == 9"],
        ["### BEGIN SOLUTION\nx = 9\n### END SOLUTION\n# - [2] Da nueve."],
    ],
)
def test_other_ways_of_writing_what_is_private_are_doubted(source):
    assert len(found("# Tarea", source)) == 1


@pytest.mark.parametrize("tag", ["solution", "solucion", "remove-cell"])
def test_another_tools_tag_hides_nothing_so_it_is_refused(tag):
    master = loaded(notebook(["x = 9"]))
    master["cells"][0]["metadata"]["tags"] = [tag]
    assert len(leaks.found_in(master, [])) == 1


def test_a_solution_that_is_commented_out_is_still_one():
    secret = leaks.Secret("la solución", "mayor=np.max(x)returnmayor-np.min(x)")
    copy = "# def f(x):\n#     mayor = np.max(x)  # el mayor\n#     return mayor - np.min(x)"
    assert len(leaks.found_in(loaded(notebook([copy])), [secret])) == 1


@pytest.mark.parametrize(
    ("comment", "is_marker"),
    [
        ("### BEGIN HIDEN TESTS", True),
        ("### END HIDDEN_TESTS", True),
        ("### INICIO PRUEBAS OCULTAS", True),
        ("  ### BEGIN_SOLUTION", True),
        ("# begin soluton", True),
        ("# INICIO DE LA SOLUCIÓN", True),
        ("# SOLUTION BEGIN", True),
        ("### BEGIN ANSWER", True),
        ("# Al final, prueba tu solución", False),
        ("# start es el primer caso", False),
        ("# FIN", False),
    ],
)
def test_a_marker_that_is_left_is_found_however_it_is_spelt(comment, is_marker):
    assert bool(leaks.found_in(loaded(notebook([f"x = 1\n{comment}\ny = 2"])), [])) == is_marker


@pytest.mark.parametrize(
    ("answer", "code", "doubts"),
    [
        ("Vale -2, como sale de la cuenta siguiente.", "-20 / 10", 1),
        ("Sale de aquí:\n\n- [2] Da -2.", "-20 / 10", 1),
        ("Pasa a la capa siguiente.", "datos = [1, 2]", 0),
        ("Se ve a continuación.", "resumen('t')", 0),
    ],
)
def test_code_that_a_model_answer_announces_is_doubted(answer, code, doubts):
    assert len(found(QUESTION, f"**Respuesta modelo.** {answer}", [code])) == doubts


@pytest.mark.parametrize(
    ("comment", "doubts"),
    [
        ("otra forma: con un bucle", 1),
        ("return 2 ** 0", 1),
        ("más corto: y = abs(x)", 1),
        ("print(f(3))", 0),
        ("y = ...", 0),
        ("Pista: usa np.sum(x)", 0),
    ],
)
def test_another_solution_in_a_comment_is_doubted(comment, doubts):
    solved = SOLVED.format("f").replace("return 1", "y = 1\n    return y")
    assert len(found("# Tarea", [f"{solved}\n    # {comment}"])) == doubts


def test_a_cell_without_points_is_quoted():
    with pytest.raises(CourseError, match=r"Empieza por «\*\*Respuesta modelo"):
        found("# Tarea", MODEL)


def test_a_solution_that_has_been_commented_out_is_doubted():
    exercise = ["### 1. Uno (2 puntos)", [SOLVED.format("f")], ["comprobar('t', 'f')"]]
    assert (len(found(*exercise)), len(found(*exercise, ["# def f():\n#     return 1"]))) == (0, 1)


@pytest.mark.parametrize(
    ("first", "second", "names"),
    [
        ("assert media == 2", "assert media * n == 6", ["n"]),
        ("assert media == 2", "assert math.isclose(media, 2)", ["math"]),
        ("assert media == 2\ntol = 1", "assert abs(media - 2) < tol", ["tol"]),
        ("tol = 1\nassert media == 2", "assert abs(media - 2) < tol", []),
        ("assert media == 2", "import math\nassert all(math.isfinite(n) for n in xs)", []),
    ],
)
def test_a_test_uses_no_name_that_a_right_answer_may_lack(first, second, names):
    solution = "xs = [1, 2, 3]\n### BEGIN SOLUTION\nimport math\nn = 3\nmedia = sum(xs) / n\n### END SOLUTION"
    statement = "### 1. Guarda la `media` (2 puntos)"
    master = cells.of(labels.labelled(loaded(notebook(statement, [solution], [first], [second]))))
    given = [cells.Cell("markdown", statement), cells.Cell("code", "xs = [1, 2, 3]")]
    assert [text.split("«")[2].partition("»")[0] for text in borrowed_names.found_in(master, given)] == names
