"""A table, however it was saved, reads as the clean one or gets a clear message."""

import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from nnetcourse.widgets.lab.sources import own_table
from nnetcourse.widgets.lab.tables import MAX_BYTES, parse_table, read_table
from tests.sheets import workbook

CLEAN = "año,precio medio,región\n1.5,1200.25,León\n-2,,Ávila\n3.25,950,León\n4,13,Cádiz\n"
SPANISH = CLEAN.replace(",", ";").replace(".", ",")


def excel():
    file = io.BytesIO()
    pd.read_csv(io.StringIO(CLEAN)).to_excel(file, index=False, startrow=2)
    return file.getvalue()


SAVED = {
    "semicolons and decimal commas": SPANISH,
    "semicolons and decimal points": CLEAN.replace(",", ";"),
    "tabs": SPANISH.replace(";", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces after commas": CLEAN.replace(",", ", "),
    "quoted decimal commas": "\n".join(
        '"' + line.replace(";", '","') + '"' for line in SPANISH.split("\n") if line
    ),
    "Windows": SPANISH.replace("\n", "\r\n").encode("cp1252"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": SPANISH.replace(";", "\t").encode("utf-16"),
    "title": "Precios, de 2024\n\n" + SPANISH,
    "title with a comma": "Precios, de 2024\n" + CLEAN,
    "padded title": "Precios;;\n;;\n" + SPANISH,
    "Excel's hint": "sep=;\n" + SPANISH,
    "empty rows": SPANISH.replace("\n", "\n\n;;\n"),
    "empty columns": SPANISH.replace("\n", ";;\n"),
    "separator after the data only": CLEAN.replace("\n", ",\n").replace("región,", "región"),
    "thousands": SPANISH.replace("1200", "1.200"),
    "euros": SPANISH.replace("950", "950 €").replace("1200", "1\xa0200"),
    "NA": CLEAN.replace(",,", ",NA,"),
    "dash": SPANISH.replace(";;", ";-;"),
    "a formula's error": SPANISH.replace(";;", ";#¡DIV/0!;"),
    "totals": SPANISH + "Total;2163,25;\nMedia:;721,08;\n",
    "xlsx": excel(),
}


def parse(content):
    return parse_table(content if isinstance(content, bytes) else content.encode(), "tabla.csv")


@pytest.mark.parametrize("way", SAVED)
def test_as_people_save_it(way):
    assert_frame_equal(
        parse(SAVED[way]), pd.read_csv(io.StringIO(CLEAN)), check_dtype=False, check_column_type=False
    )


@settings(max_examples=30, deadline=None, derandomize=True)
@given(
    st.lists(st.tuples(*[st.floats(-1e9, 1e9)] * 2), min_size=1, max_size=6),
    st.sampled_from([(",", "."), (";", ","), (";", "."), ("\t", ","), (" ", ".")]),
)
def test_any_numbers_come_back(rows, style):
    text = pd.DataFrame(rows, columns=["a", "b"]).to_csv(sep=style[0], decimal=style[1], index=False)
    np.testing.assert_allclose(parse(text), rows, rtol=1e-12, atol=1e-15)


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("1,2,a\n3,4,b\n", {"columna1": [1, 3], "columna2": [2, 4], "columna3": ["a", "b"]}),
        ("país,2020\nPerú,2\n", {"país": ["Perú"], "2020": [2]}),
        ("talla,x\nmedia,1\nmedia,2\n", {"talla": ["media", "media"], "x": [1, 2]}),
        ("x,x\n1,2\n3,4\n", {"x": [1, 3], "x_2": [2, 4]}),
        ('"","x"\n"a",1\n"b",2\n', {"columna1": ["a", "b"], "x": [1, 2]}),
        ('"x" "y"\n"a" 1 5\n"b" 2 6\n', {"columna1": ["a", "b"], "x": [1, 2], "y": [5, 6]}),
        ("x;y\n1.200;0,5\n950;1\n", {"x": [1200, 950], "y": [0.5, 1]}),
        ("x,y\n1.200,0\n950,1\n", {"x": [1.2, 950], "y": [0, 1]}),
    ],
    ids=[
        "no header",
        "years",
        "no totals",
        "repeated name",
        "write.csv",
        "write.table",
        "thousands",
        "decimals",
    ],
)
def test_headers_and_doubtful_numbers(text, columns):
    assert parse(text).to_dict("list") == columns


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no tiene datos"),
        ("a;b\n", "no tiene datos"),
        ("a\n1\n2\n", "una sola columna"),
        ("a,b\n1,5,2,5\n3,5,4,5\n", "más campos que la cabecera"),
        ("a,b\n1,5,2\n3,5,4\n", "más campos que la cabecera"),
        ("a,b,c\n1,5,2,5,x\n3,4,y\n3,5,4,5,x\n", "más campos que la cabecera"),
        ("x;y\n1.200;0\n950;1\n", "no se sabe si «1.200»"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500), "no parece una tabla"),
        (excel().replace(b"[Content_Types]", b"[Something_Els]"), "No sé leer"),
        (b"a" * (MAX_BYTES + 1), "pasa de 10 MB"),
        (("1," * 1001 + "\n") * 2, "más de 1000 columnas"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_what_cannot_be_read_says_why(content, cause):
    with pytest.raises(ValueError, match=cause):
        parse(content)


def prices(*cells, separator=";"):
    return f"m{separator}precio\n" + "".join(f"{i * i}{separator}{cell}\n" for i, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (prices("611", "1.601", "1.669", "1.317", "824"), [611, 1601, 1669, 1317, 824]),
        (prices("61", "1.600", "1.669", "1.317"), [61, 1600, 1669, 1317]),
        (prices("1.122.245", "320.181"), [1122245, 320181]),
        (prices(" 122.244,98 € ", " -   € ", "(5,00 €)", "-€ 7").encode("cp1252"), [122244.98, 0, -5, -7]),
        (prices("122.244,98 €", "s/d", "3 €"), [122244.98, np.nan, 3]),
        (workbook([["m", "precio"], [1, 1.125], [2, "1,5"], [3, 2000]]), [1.125, 1.5, 2000]),
        (workbook([["m", "precio"], [1, 0.25], [2, "7 %"]], formats={"B2": "0%"}), [25, 7]),
        ('"m" "precio"\n"1" 1,5 2,125\n"2" 3 4,375\n"3" 5,1 6\n', [2.125, 4.375, 6]),
        ("m precio\n1,5 2,5\n3,5 4\n", [2.5, 4]),
        (prices("+", "-", "+", "NA"), ["+", "-", "+", np.nan]),
        (prices("None", "leve", "-"), ["None", "leve", "-"]),
        (prices("7'5", "–2,25", "3,"), [7.5, -2.25, 3]),
        (prices("'5", "'6", "7"), ["'5", "'6", "7"]),
        (prices(1, 2) + prices(3), [1, 2, 3]),
    ],
    ids=lambda value: "",
)
def test_each_cell_is_what_its_author_meant(content, expected):
    assert parse(content)["precio"].tolist() == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (prices("122.245", "320.181", "164.790"), "no se sabe si «122.245»"),
        (prices("1.125", "2.250", separator="\t"), "no se sabe si «1.125»"),
        (workbook([["m", "precio"], [1, 2.5], [2, "1,125"]]), "no se sabe si «1,125»"),
        (prices("5 %", "0,07"), "mezcla unidades"),
        (prices(1, '"2', 3, 4), "comillas sin cerrar, en la línea 3"),
        (prices(1, '"2', 3, '"4'), "comillas sin cerrar, en la línea 3"),
        (prices(1, '"', 3, '"', 5), "comillas sin cerrar, en la línea 3"),
        ("precio\n1,5\n2,5\n3,5\n", "más campos que la cabecera"),
    ],
    ids=lambda value: "",
)
def test_a_doubt_is_a_message(content, cause):
    with pytest.raises(ValueError, match=cause):
        parse(content)


@pytest.mark.parametrize(
    ("last", "said"),
    [
        ("Total general;21;210\n", "Total general 21 210"),
        ("Total;21;210\nFuente: INE\n", "«Total 21 210», «Fuente: INE»"),
        ("Subtotal;1;2\nSubtotal;3;4\nNota: en euros; corrientes\n", "Subtotal 3 4"),
        (";21;210\n", "21 210"),
    ],
)
def test_totals_and_footnotes_are_left_out_and_said(tmp_path, capsys, last, said):
    path = tmp_path / "tabla.csv"
    path.write_text("mes;x;y\n" + "".join(f"m{i};{i};{10 * i}\n" for i in range(1, 7)) + last, "utf-8")
    assert read_table(path)["y"].tolist() == [10, 20, 30, 40, 50, 60]
    assert said in capsys.readouterr().out
    table = own_table(path)
    assert said in table.data(table.choose(), 0, 1).note


@pytest.mark.parametrize("cell", ["a consultar", "7.5", "=B2*2"])
def test_the_cell_that_spoils_a_column_is_named(tmp_path, cell):
    rows = [["x", "y", "precio"], *([i, i * i, f"{i},5 €"] for i in range(12)), [3, 4, cell]]
    (path := tmp_path / "tabla.xlsx").write_bytes(workbook(rows))
    table = own_table(path)
    assert f"«precio» no es numérica: contiene «{cell}»" in table.data(table.choose(), 0, 1).note


def test_the_decimal_mark_can_be_given(tmp_path):
    (path := tmp_path / "tabla.csv").write_text(prices("122.245", "320.181"))
    assert [read_table(path, mark)["precio"][0] for mark in ",."] == [122245, 122.245]
