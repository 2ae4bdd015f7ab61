"""The one scanner of the checker's calls, and what a text asks for."""

import ast

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from nnetcourse.notebook import calls, mentions


@pytest.mark.parametrize(
    "source",
    [
        'comprobar("ta", "f")',
        "comprobar ( 'ta' , 'f' , )  # mi prueba",
        'comprobar(\n    "ta",  # la tarea\n    "f",\n)',
        'comprobar(ejercicio="f", tarea="ta")',
        'x = 1; exercises.comprobar("ta", ejercicio = "f")',
        '%time x = 0,5\ncomprobar("ta", "f")\nno compila (',
    ],
)
def test_a_check_is_found_however_it_is_typed(source):
    assert calls.named(source, "comprobar") == [("ta", "f")]


@pytest.mark.parametrize(
    "source",
    [
        '# comprobar("ta", "f")',
        """print('comprobar("ta", "f")')""",
        '"""\ncomprobar("ta", "f")\n"""',
        'if False:\n    comprobar("ta", "f")',
        'mi_comprobar("ta", "f")',
        'comprobar(tarea, "f")',
    ],
)
def test_what_would_not_run_as_that_check_is_none(source):
    assert calls.named(source, "comprobar") == []


@seed(1)
@given(st.lists(st.text(st.characters(codec="ascii"), max_size=12), min_size=3, max_size=3))
def test_arguments_are_those_that_python_reads(texts):
    (call,) = calls.find("responder({!r}, [{!r}, (1, 2)], respuesta={!r})".format(*texts))
    found = [ast.literal_eval(call.written(name)) for name in calls.PARAMETERS["responder"]]
    assert found == [texts[0], [texts[1], (1, 2)], texts[2]]


FILES = ["ventas.csv", "datos/ventas.csv", "año 1.pdf", "notas", "util.py", "paquete/__init__.py"]


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ('pd.read_csv("ventas.csv")', ["ventas.csv"]),
        ('open("./datos/ventas.csv")', ["datos/ventas.csv"]),
        ("[El tema](a%C3%B1o%201.pdf).", ["año 1.pdf"]),
        ("Las ventas, las notas y mis_ventas.csv, ventas.csv.bak o https://x.example/ventas.csv", []),
    ],
)
def test_a_file_is_named_only_in_full(text, named):
    assert mentions.named(text, FILES) == named


def test_a_module_is_asked_for_by_an_import_alone():
    assert mentions.imported("import os, util as u\nfrom paquete import algo", FILES) == FILES[-2:]
    assert mentions.imported("# import util\npaquete = util", FILES) == []


@pytest.mark.parametrize(
    "code",
    [
        "t.to_csv('r.csv', index=False)",
        'plt.savefig(fname="./r.csv")',
        "with open('r.csv', 'wb') as f:",
        'Path("r.csv").write_text(x)',
        "joblib.dump(modelo, 'r.csv')",
    ],
)
def test_what_is_written_is_told_from_what_is_read(code):
    assert mentions.written(f"open('a.csv'); open('b.csv', 'r'); np.load('c.csv')\n{code}") == ["r.csv"]
