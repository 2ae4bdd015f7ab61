"""Naming a table's columns with ``--column``, and text that is safe in a cell."""

import shlex

import pytest

from nnetcourse import columns, tables
from tests.sheets import workbook

TITLES = {"email": ("correo", "e mail"), "login": ("usuario",), "group": ("grupo",)}
WORDS = {"correo": "email", "usuario": "login", "grupo": "group", "número": "number"}


@pytest.fixture
def read(tmp_path):
    def read(content, *options):
        path = tmp_path / "lista"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        named = columns.named_columns(options, WORDS)
        return list(columns.records(path, TITLES, {"email", "login"}, named=named, words=WORDS).values())

    return read


def test_a_named_column_wins_and_is_nothing_else(read):
    assert read("Correo;Usuario\nx@casa.es;a@uv.es\n", "CORREO=usuario") == [{"email": "a@uv.es"}]


def test_a_word_needs_no_accent_and_a_title_may_hold_any_sign(read):
    rows = read("usuario;a=b;#;%\nana;1;2;3\n", "numero=#", "grupo = a=b")
    assert rows == [{"login": "ana", "number": "2", "group": "1"}]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["correo"], 'como en --column correo="TÍTULO"'),
        (["correo="], "debe decir qué es la columna"),
        (["mail=A"], "no conoce «mail». Antes del «=» va «correo», «usuario», «grupo» o «número»"),
        (["correo=A", "correo=B"], "dos columnas para «correo»"),
        (["correo=A", "grupo=a"], "dos significados a la columna «A»"),
        (["grupo=C"], "no tiene la columna «C». Sus columnas son: «usuario», «A», «B», «B»."),
        (["grupo=B"], "tiene dos columnas «B»"),
    ],
)
def test_a_wrong_option_is_explained(read, options, message):
    with pytest.raises(tables.TableError, match=message):
        read("usuario;A;B;B\nana;1;2;3\n", *options)


ROWS = [["Redes, grupo A, enero, 2027"], [], ["Alumne", "E-mail UV", "Aula"], ["Gil, Ana", "a@uv.es"]]


@pytest.mark.parametrize(
    "content",
    [
        *("\n".join(separator.join(row) for row in ROWS) for separator in ";\t|"),
        'Redes\n\nAlumne,E-mail UV,Aula\n"Gil, Ana",a@uv.es,\n',
        workbook([["Léeme"], ["Una lista"]], ROWS),
    ],
    ids=["semicolon", "tab", "bar", "comma", "workbook"],
)
def test_the_error_lists_the_columns_and_its_example_works(read, content):
    with pytest.raises(tables.TableError, match="Sus columnas son: «Alumne», «E-mail UV», «Aula»") as error:
        read(content)
    example = str(error.value).split("Por ejemplo: ")[1]
    assert example == '--column correo="E-mail UV"'
    assert read(content, shlex.split(example)[1]) == [{"email": "a@uv.es"}]


def test_the_error_is_about_the_sheet_that_has_the_named_column(read):
    book = workbook(
        [["Alumne", "Aula"], ["Gil", "B"]], [["Tarea", "Puntos", "Nota", "Estado"], ["t", 1, 2, 3]]
    )
    with pytest.raises(tables.TableError, match=r"necesita una cabecera.*«Alumne», «Aula»"):
        read(book, "grupo=Aula")


def test_rival_columns_can_be_told_apart(read):
    content = "Correo;E-mail\nx@casa.es;a@uv.es\n"
    with pytest.raises(tables.TableError, match='--column correo="Correo" o --column correo="E-mail"'):
        read(content)
    assert read(content, "correo=E-mail") == [{"email": "a@uv.es"}]


def test_an_empty_file_is_called_so(read):
    with pytest.raises(tables.TableError, match="está vacío"):
        read("\n")


def test_cell_text_drops_only_what_xml_forbids():
    assert tables.cell_text("a\0\x0b\x1f\ud800\udfff\ufffe\uffff\tñ\n\ufffd😀") == "a\tñ\n\ufffd😀"


def test_cell_text_is_cut_as_excel_counts():
    assert tables.cell_text("a" + "😀" * 20_000) == "a" + "😀" * 15_999
