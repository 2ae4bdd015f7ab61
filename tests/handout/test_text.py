"""Numbers, totals, labels and links follow the cells and the outline."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from nbformat import v4

from nnetcourse.grading.course import outline
from nnetcourse.grading.course.released import first_heading
from nnetcourse.grading.handout import lessons, prose, statements
from nnetcourse.grading.handout.labels import labelled
from nnetcourse.notebook import cells
from nnetcourse.notebook.cells import dump
from nnetcourse.paths import COURSE
from tests.handout.helpers import ROOT, notebook, rule

text, code = v4.new_markdown_cell, v4.new_code_cell
LESSONS = sorted(path.stem for path in COURSE.glob("lecciones/*.ipynb"))


def exercise(name, number, points, words=""):
    solution = f"def {name}(x):\n    ### BEGIN SOLUTION\n    return x\n    ### END SOLUTION"
    return [
        text(f"### {number}. {name} ({points} puntos)\n\n{words}"),
        code(solution),
        code(f'comprobar("t", "{name}")'),
    ]


def labels(notebook):
    return {(f := prose.flags(cell)).get("grade_id"): f.get("points") for cell in notebook["cells"]}


@given(st.lists(st.integers(1, 12), min_size=1, max_size=8), st.randoms())
def test_numbers_totals_and_mentions_follow_any_order(quarters, random):
    blocks = [exercise(f"f{n}", n, q / 4, "Como el ejercicio 1.") for n, q in enumerate(quarters, 1)]
    random.shuffle(order := list(range(len(blocks))))
    notebook = labelled({"cells": [text("**Puntos:** 0."), *(c for at in order for c in blocks[at])]})
    assert statements.rewrite(notebook, ["f1"], []) == []
    whole = "\n".join(cell["source"] for cell in notebook["cells"])
    found = re.findall(r"### (\d+)\. f(\d+) \(([\d.]+) puntos?\)", whole)
    assert [(int(a), int(b), float(c)) for a, b, c in found] == [
        (place, at + 1, quarters[at] / 4) for place, at in enumerate(order, 1)
    ]
    assert f"**Puntos:** {sum(quarters) / 4:g}." in whole
    assert set(re.findall(r"ejercicio (\d+)", whole)) == {str(order.index(0) + 1)}


def test_what_refers_to_a_deleted_exercise_is_named():
    cells = [
        text('Prueba `pista("t", "f")`.'),
        *exercise("g", 2, "0,5", "Usa el ejercicio 1."),
    ]
    notebook = labelled({"cells": cells})
    warnings = statements.rewrite(notebook, ["g"], [])
    assert notebook["cells"][0]["source"] == 'Prueba `pista("t", "g")`.'
    assert notebook["cells"][1]["source"] == "### 1. g (0.5 puntos)\n\nUsa el ejercicio suprimido."
    assert warnings == ["El texto dice «ejercicio 1», pero ya no hay un número 1."]


def test_cells_typed_or_copied_into_one_of_our_masters_get_their_own_labels():
    master = prose.read(ROOT / "solutions/tarea0_xor/tarea0_xor.ipynb")
    before = labels(master)
    copied = [
        c | {"source": c["source"].replace("sigmoide", "señal").replace("(1 punto)", "(3 puntos)")}
        for c in master["cells"][4:7]
    ]
    copied = [cell | {"metadata": dict(cell["metadata"])} for cell in copied]
    typed = [*exercise("relu", 9, 1.5), text("### Pregunta (1 punto)"), text("**Respuesta modelo.** Sí.")]
    master["cells"] += [*copied, *typed]
    after = labels(labelled(master))
    assert {name: after[name] for name in before} == before
    new = {name: points for name, points in after.items() if points and name not in before}
    assert new == {"senal-test": 3, "relu-test": 1.5, "pregunta-2": 1}


def test_links_are_not_sought_in_code_or_formulas():
    source = (
        "`f[i](x)`, $g[1](y)$, [a](b.ipynb), [web](https://example.org), ![c](<d e.png>)\n```\nh[0](z)\n```"
    )
    assert prose.relink(source, lambda _: None) == source.replace("[a](b.ipynb)", "a").replace(
        "![c](<d e.png>)", "c"
    )


@pytest.mark.parametrize(
    "texts", [["![](logo.png)\n\n# Tarea"], ["<img src='a'>", "```\n# no\n```", "# Tarea\n# Otra"]]
)
def test_a_logo_above_the_title_does_not_hide_it(texts):
    assert first_heading(texts) == "Tarea"


@given(chosen=st.lists(st.sampled_from(LESSONS[1:]), unique=True, min_size=1, max_size=5))
def test_the_index_and_the_way_through_follow_the_list(built, chosen):
    plan = outline.read(built)
    plan = outline.Outline(plan.rules, ["00_guia", *chosen], plan.assignments, [], [], {})
    made = {
        name: "\n".join(c["source"] for c in one["cells"])
        for name, one in lessons.rewritten(built, plan).items()
    }
    assert re.findall(r"^\| \[\d+\. .*?]\((\w+)\.ipynb\)", made["00_guia"], re.MULTILINE) == chosen
    for at, name in enumerate(plan.lessons):
        assert (
            prose.linked("".join(prose.field("Siguiente").findall(made[name])))
            == plan.lessons[at + 1 : at + 2]
        )
        assert set(prose.linked(prose.field("Antes").search(made[name])[0])) <= set(plan.lessons[:at])


def test_a_lesson_of_ones_own_joins_the_index(course):
    own = v4.new_notebook(cells=[text("# Árboles | bosques")])
    (course.root / "lecciones" / "mi lección.ipynb").write_bytes(dump(own))
    rule(course, "curso", lecciones=["00_guia", "mi lección", "08_xor"])
    made = lessons.rewritten(course, outline.read(course))
    assert (
        "| [Árboles &#124; bosques](mi%20lecci%C3%B3n.ipynb) |  |  |" in made["00_guia"]["cells"][1]["source"]
    )
    assert prose.linked(made["mi lección"]["cells"][-1]["source"]) == ["08_xor"]


@pytest.mark.parametrize(
    "comment",
    [
        "[//]: # (privado: f(x) = 3)",
        '[//]: # "privado"',
        "[comentario]: <> (privado)",
        "[//]: #(privado,\ny privado)",
        "[//]: privado",
        "<!-- privado -->",
    ],
)
def test_no_kind_of_comment_reaches_students(comment):
    shown = "[a]: #seccion (Título)\n\n```\n[//]: # (código)\n```\n<!-- BEGIN MARK SCHEME -->"
    master = cells.loads(notebook(f"Uno (dos).\n\n{comment}\n\nTres (cuatro)\n\n{shown}"))
    assert labelled(master)["cells"][0]["source"] == f"Uno (dos).\n\n\n\nTres (cuatro)\n\n{shown}"


def test_a_raw_cell_has_labels_only_as_text():
    master = cells.loads(notebook("### Pregunta 1 (1 punto)", "**Respuesta modelo.** Sí.", "# Fin"))
    for cell in master["cells"][1:]:
        cell["cell_type"] = "raw"
    master["cells"][2]["metadata"]["nbgrader"] = {"grade_id": "fin", "locked": True}
    found = [(cell.kind, cell.grade_id) for cell in cells.of(labelled(master))]
    assert found[1:] == [("markdown", "pregunta-1"), ("raw", "")]
