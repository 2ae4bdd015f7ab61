"""The laboratory: its shown call, its player and the student's tables."""

import contextlib
from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from nnetcourse import datasets, widgets
from nnetcourse.widgets.lab.toys import TOYS
from tests.visuals.panels import drawn, press, turn

pytestmark = pytest.mark.filterwarnings("ignore::nnetcourse.Aviso")


def assert_reproduced(lab):
    """Paste the code into an empty cell: it must give the network and the errors that are on screen."""
    assert not lab.report.warning
    cell = {}
    exec(lab.report.code, cell)
    assert widgets.score(cell["red"], cell["entrenamiento"], cell["prueba"]) in lab.message
    red, test = cell["red"], cell["prueba"]
    assert_array_equal(red.wts, lab.experiment.weights(lab.values["iteration"]))
    error = (red.value - red.decay * red.wts @ red.wts) / len(cell["entrenamiento"])
    assert drawn(lab, 1, "entrenamiento")[-1, 1] == pytest.approx(error, rel=1e-3)
    if len(test) and red.lev:
        hits = np.mean(red.predict(test, type="class").to_numpy() == test[red.sample.response].to_numpy())
        assert f"acierta el {100 * hits:.0f} %" in lab.message.partition("Prueba")[2]
    elif len(test):
        error = np.mean((red.predict(test) - test[red.sample.response]) ** 2)
        assert drawn(lab, 1, "prueba")[-1, 1] == pytest.approx(error, rel=1e-3)


def marks(rows=60):
    rng = np.random.default_rng(1)
    hours, previous = rng.uniform(0, 10, (2, rows)).round(2)
    columns = {"nº": np.arange(rows), "nombre": [f"persona {k}" for k in range(rows)]}
    columns |= {
        "horas (día)": hours,
        "nota previa": previous,
        "aprueba": np.where(hours + previous > 10, "sí", "no"),
    }
    frame = pd.DataFrame(columns)
    frame.loc[[3, 7], "horas (día)"] = np.nan
    return frame


def upload(lab, name, content):
    details = {"type": "text/csv", "size": len(content), "last_modified": datetime(2020, 1, 1, tzinfo=UTC)}
    lab.upload.value = ({"name": name, "content": memoryview(content)} | details,)


@pytest.mark.parametrize("optimizer", ["BFGS", "gradiente"])
def test_the_call_reproduces_every_data_set(optimizer):
    lab = widgets.laboratory(optimizer=optimizer, rate=0.002, iteration=12)
    for name in [*TOYS, "iris", "mtcars"]:
        turn(lab, data=name)
        assert_reproduced(lab)


@pytest.mark.parametrize("optimizer", ["BFGS", "gradiente"])
def test_the_call_reproduces_any_iteration_and_setting(optimizer):
    lab = widgets.laboratory(data="nubes", size=1, decay=0.1, optimizer=optimizer, iteration=1)
    assert_reproduced(lab)
    turn(lab, iteration=200)
    assert lab.experiment.ended(200) == (optimizer == "BFGS")
    last = lab.experiment.last
    for iteration in [2, 3, 17, last - 2, last - 1, last, last + 1]:
        turn(lab, iteration=iteration)
        assert_reproduced(lab)
    for values in {"size": 0}, {"size": 3, "skip": True, "decay": 0}, {"test": 0, "sample": 4, "seed": 9}:
        turn(lab, iteration=9, **values)
        assert_reproduced(lab)


@pytest.mark.parametrize("optimizer", ["BFGS", "gradiente"])
@pytest.mark.parametrize("way", ["frame", "path", "upload"])
def test_the_call_reproduces_the_students_table(tmp_path, way, optimizer):
    content = marks().to_csv(sep=";", decimal=",", index=False).encode("cp1252")
    with contextlib.chdir(tmp_path):
        (tmp_path / "mis notas.csv").write_bytes(content)
        lab = widgets.laboratory(
            {"frame": marks(), "path": "mis notas.csv", "upload": None}[way], optimizer=optimizer
        )
        if way == "upload":
            upload(lab, "subida.csv", content)
        assert "aprueba ~ `horas (día)` + `nota previa`" in lab.report.code
        assert "huecos: 2" in lab.message
        assert_reproduced(lab)
        turn(lab, response="nota previa", test=0)
        assert "linout=True" in lab.report.code
        assert_reproduced(lab)


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (datasets.mtcars(), {"response": "am", "inputs": ["wt", "hp"]}),
        (marks().assign(aprueba=lambda frame: frame["aprueba"] == "sí"), {}),
        (marks().astype({"aprueba": "category", "nota previa": "Float64"}), {"inputs": "nota previa"}),
        (marks().set_axis(["n", "if", "class", 'a"b', "$y_$"], axis=1), {}),
        (pd.DataFrame(marks()[["horas (día)", "nota previa"]].to_numpy()), {}),
        (marks(2500), {"iteration": 5}),
    ],
    ids=["0/1", "logical", "pandas types", "odd names", "no names", "long"],
)
def test_other_tables(table, options):
    assert_reproduced(widgets.laboratory(table, **options))


def class_list(tmp_path, passed, remarks=None):
    """A laboratory on a file with these cells under «Aprobado» and, by row, under «Observaciones»."""
    lines = [
        f"{k % 9},5;{50 + 7 * k % 50};{cell};{(remarks or {}).get(k, '')}" for k, cell in enumerate(passed)
    ]
    path = tmp_path / "clase.csv"
    path.write_text("\n".join(["Horas;Asistencia;Aprobado;Observaciones", *lines]), "utf-8")
    return widgets.laboratory(path, test=0, iteration=3)


@pytest.mark.parametrize(
    ("passed", "classes", "rows"),
    [
        (["0", "1", "", *"01" * 4], ("0", "1"), 10),
        (["0", "1,00", *"01" * 4], ("0", "1"), 10),
        (["0,5", "1,5"] * 4, ("0.5", "1.5"), 8),
        (["1", "2", "3+"] * 4, ("1", "2", "3+"), 12),
    ],
)
def test_classes_that_are_written_as_numbers(tmp_path, passed, classes, rows):
    lab = class_list(tmp_path, passed)
    assert (lab.experiment.model.lev, len(lab.experiment.training.x)) == (classes, rows)
    assert_reproduced(lab)


@pytest.mark.parametrize("remarks", [{1: "repite", 4: "tarde"}, {1: "2", 4: "3"}])
def test_a_nearly_empty_column_is_not_guessed_and_is_named_if_chosen(tmp_path, remarks):
    lab = class_list(tmp_path, "01" * 6, remarks)
    assert lab.experiment.data.columns == ("Aprobado", ("Horas", "Asistencia"), True)
    turn(lab, response="Observaciones")
    assert "«Observaciones» está vacía en 10 de las 12 filas" in lab.report.warning


def test_a_nearly_empty_column_is_no_input_either():
    table = marks()
    table.insert(0, "extra", [2, 1] + [np.nan] * 58)
    assert widgets.laboratory(table, iteration=2).experiment.data.columns.inputs == (
        "horas (día)",
        "nota previa",
    )


def test_a_hidden_units_map_is_its_activation():
    lab = widgets.laboratory(size=1, data="nubes")
    (image,), (left, right), (bottom, top) = (
        lab.canvas.axes[0].images,
        *(lab.canvas.axes[2].viewLim.get_points().T),
    )
    x1, x2 = np.meshgrid(np.linspace(left, right, 32), np.linspace(bottom, top, 32))
    bias, w1, w2 = lab.experiment.weights(30)[:3]
    darkness = (255 - image.get_array()[..., 1]) / (255 - 0x2A)
    assert_allclose(darkness, 1 / (1 + np.exp(-bias - w1 * x1 - w2 * x2)), atol=0.01)


def test_playing_stops_at_convergence_and_starts_again():
    lab = widgets.laboratory(data="nubes", size=0, iteration=5)
    press(lab, "Entrenar")
    press(lab, "Un paso")
    assert lab.values["iteration"] == 2
    press(lab, "Entrenar")
    while lab.player.clock.playing:
        lab.player.clock.value += 1
    assert f"Ha convergido en la iteración {lab.values['iteration']}." in lab.message
    press(lab, "Entrenar")
    press(lab, "Pausa")
    lab.player.clock.value += 1
    assert lab.values["iteration"] == 1


@pytest.mark.parametrize("data", ["onda", "colinas"])
def test_a_descent_that_diverges_is_said(data):
    lab = widgets.laboratory(data=data, optimizer="gradiente", rate=0.3, iteration=20)
    assert "Reduce la tasa" in lab.report.warning
    turn(lab, iteration=1000)
    assert "Reduce la tasa" in lab.report.warning


def test_gradient_descent_learns_every_data_set_at_the_default_rate():
    lab = widgets.laboratory(marks(2500), response="nota previa", optimizer="gradiente", iteration=60)
    for name in [lab.values["data"], *TOYS, "iris", "mtcars"]:
        for size in 0, 12:
            with lab.together():
                turn(lab, data=name, size=size)
            errors = drawn(lab, 1, "entrenamiento")[:, 1]
            assert not lab.report.warning, (name, size)
            assert errors[-1] < min(errors[0], 1.01 * errors.min()), (name, size)
    with lab.together():
        turn(lab, data="onda", size=4, iteration=3000)
    assert drawn(lab, 1, "entrenamiento")[-1, 1] < lab.experiment.baseline() / 4


@pytest.mark.parametrize("name", TOYS)
def test_the_test_rows_are_a_fair_sample(name):
    training, test = widgets.split(widgets.toy_data(name), 0.3)
    assert (len(training), len(test)) == (140, 60)
    for measure in (lambda rows: rows["x1"], lambda rows: np.square(rows.filter(like="x")).sum(axis=1)):
        assert abs(measure(test).mean() - measure(training).mean()) < 0.6 * measure(training).std()


@pytest.mark.parametrize(
    ("table", "options", "cause"),
    [
        ("no existe.csv", {}, "No encuentro"),
        ([1, 2], {}, "DataFrame"),
        (pd.DataFrame(), {}, "vacía"),
        (marks()[["nombre", "aprueba"]], {}, "al menos una columna numérica"),
        (pd.DataFrame({"peso": ["1", "2", "3 kg", "4"], "y": list("abab")}), {}, "contiene «3 kg»"),
        (marks(), {"response": "nota"}, "«nota» no existe"),
        (marks().iloc[[0, 1, 2, 4]].assign(aprueba=list("abab")), {}, "al menos 4"),
    ],
)
def test_a_bad_table_gets_a_message(table, options, cause):
    lab = widgets.laboratory(table, **options)
    assert cause in lab.report.warning
    turn(lab, data="lunas")
    assert not lab.report.warning


def test_bad_choices_of_columns_get_a_message():
    lab = widgets.laboratory(data="mtcars")
    turn(lab, classes=True)
    assert "demasiados para ser clases" in lab.report.warning
    turn(lab, classes=False, second="wt")
    assert "columnas distintas" in lab.report.warning


def test_an_upload_overwrites_nothing_and_a_bad_one_is_not_kept(tmp_path):
    (tmp_path / "notas.csv").write_text("otro trabajo")
    with contextlib.chdir(tmp_path):
        lab = widgets.laboratory()
        upload(lab, "foto.csv", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\x01")
        assert "no parece una tabla" in lab.report.warning
        for _ in range(2):
            upload(lab, "notas.csv", marks().to_csv().encode())
    assert 'read_table("notas-2.csv")' in lab.report.code
    assert sorted(path.name for path in tmp_path.iterdir()) == ["notas-2.csv", "notas.csv"]
    assert (tmp_path / "notas.csv").read_text() == "otro trabajo"
