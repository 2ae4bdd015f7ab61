"""The worksheet as people save it."""

import csv
import io
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nnetcourse import tables
from nnetcourse.errors import CourseError
from nnetcourse.grading.course import dates
from nnetcourse.grading.moodle.worksheet import Worksheet
from tests.office.helpers import ANA, CLASS, HEADER, MONDAY, sheet_text, written

MADRID = ZoneInfo("Europe/Madrid")
CLEAN = sheet_text(CLASS)


def separated(separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(csv.reader(io.StringIO(CLEAN)))
    return text.getvalue()


@pytest.fixture
def read(tmp_path):
    return lambda content: Worksheet.read(written(tmp_path / "hoja.csv", content))


SAVED = {
    "clean": CLEAN,
    "bom": CLEAN.encode("utf-8-sig"),
    "excel": separated(";").encode("cp1252"),
    "unicode-text": separated("\t").encode("utf-16"),
    "sep-line": f"sep=;\r\n{separated(';')}",
    "title": f"Notas de la tarea,,\r\n\r\n{CLEAN}",
    "empty-rows": CLEAN.replace("\r\n", "\r\n,,,,,,,,,\r\n\r\n"),
    "empty-columns": CLEAN.replace("\r\n", ",,\r\n"),
    "old-mac": CLEAN.replace("\r\n", "\r"),
    "no-last-newline": CLEAN.rstrip(),
    "capitals": CLEAN.replace(HEADER, HEADER.upper()).replace(ANA, ANA.upper()),
    "spaced-id": CLEAN.replace("Participante", "Participante "),
    "total": f"{CLEAN}Total,3\r\n",
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_however_it_was_saved(read, content):
    sheet = read(content)
    assert [(row.participant, row.name, row.email) for row in sheet.rows] == CLASS
    assert sheet.times(MADRID)[102] == datetime(2026, 10, 5, 8, tzinfo=UTC)
    header, _, second, _ = csv.reader(io.StringIO(sheet.filled({102: 7.25}, MADRID).lstrip("\ufeff")))
    assert (header, second[4]) == (HEADER.split(",")[:-1], "7,25")


@pytest.mark.parametrize(
    "text",
    [
        "martes, 13 de octubre de 2026, 22:05",
        "Martes, 13 de Octubre de 2026, 10:05 p. m.",
        "13 de octubre de 2026 a las 22:05",
        "Tuesday, 13 October 2026, 10:05 PM",
        "dimarts, 13 d'octubre 2026, 22:05",
        "Dimarts, 13 d’octubre de 2026, a les 22:05",
        "13/10/2026 22:05",
        "10/13/2026 10:05 PM",
        "13-oct-26 22:05",
        "mie\u0301rcoles, 14 de octubre de 2026, 00:05 UTC+4",
        "2026-10-13 22:05:00",
        "46308,9201388889",
        "2026-10-13T20:05:00Z",
    ],
)
def test_spellings_of_a_date(read, text):
    assert read(sheet_text([(*CLASS[0], text)])).times(MADRID) == {
        101: datetime(2026, 10, 13, 20, 5, tzinfo=UTC)
    }


def test_one_day_above_twelve_settles_the_order(read):
    sheet = read(sheet_text([(*CLASS[0], "05/10/2026 10:00"), (*CLASS[1], "13/10/2026 10:00")]))
    assert sheet.times(MADRID)[101].month == 10


@given(st.datetimes(datetime(2020, 1, 1), datetime(2090, 1, 1), timezones=st.just(UTC)))
def test_a_date_survives_being_written(moment):
    assert dates.parse(dates.timestamp(moment), MADRID) == moment
    assert dates.parse(dates.spoken(moment, UTC), UTC) == moment.replace(second=0, microsecond=0)


WRONG = {
    "no es la hoja": "nombre,nota\nAna,5\n",
    "libro de Excel": b"PK\x03\x04",
    "ningún participante": HEADER,
    "líneas 2 y 3": sheet_text([CLASS[0], (102, "Otra", ANA)]),
    "línea 2.*el día y cuál el mes": CLEAN.replace(MONDAY, "05/10/2026 10:00"),
    "línea 2.*«5 de octubre» no se entiende": CLEAN.replace(MONDAY, "5 de octubre"),
    "línea 2.*más celdas": CLEAN.replace('"', ""),
    "comillas sin cerrar": CLEAN.replace('"10,00"', "10")
    .replace(f'"{MONDAY}"', "-")
    .replace("Luis", '"Luis'),
    "línea 3.*«»": CLEAN.replace("Participante102", ""),
    "idioma": CLEAN.replace("Calificación", "Cualificación"),
    "que Moodle exige": CLEAN.replace("(calificación)", "(otra)"),
    "«Tipo».*«Escala»": CLEAN.replace("Calificación máxima", "Escala"),
    "«1.000»": sheet_text(CLASS, "1.000"),
}


@pytest.mark.parametrize("cause", WRONG)
def test_what_is_unclear_is_refused_with_its_cause(read, cause):
    with pytest.raises(CourseError, match=cause):
        sheet = read(WRONG[cause])
        sheet.listing(MADRID, grades=True)
        sheet.filled({101: 5}, MADRID)


@pytest.mark.parametrize(
    ("maximum", "expected"),
    [("10,00", "7,25"), ("100.00", "72.50"), ("2,5", "1,81"), ("20", "14.50"), ("10,000", "7,25")],
)
def test_grades_are_scaled_in_the_sheets_own_style(read, maximum, expected):
    sheet = read(sheet_text(CLASS, maximum))
    points = sheet.listing(MADRID, grades=True).participants[0].scaled(7.25)
    rows = csv.DictReader(io.StringIO(sheet.filled({101: points}, MADRID)))
    assert [row["Calificación"] for row in rows] == [expected, "", ""]


@given(st.sampled_from(["=", "+", "-", "@", "\t=", " ="]), st.text('1+A(",\n'))
def test_no_cell_starts_a_formula(sign, rest):
    ((cell,),) = csv.reader(io.StringIO(tables.as_csv([[f"{sign}x{rest}"]])))
    assert cell == f"'{sign}x{rest}"


CATALAN = """\
Identificador,"Nom complet","Adreça electrònica",Estat,Grup,"Data de venciment",Qualificació,\
"Qualificació màxima","Estat del flux d'avaluació","Es pot canviar la qualificació",\
"Darrera modificació (tramesa)","Darrera modificació (qualificació)","Comentaris de retroalimentació"
Participant8,"Anna Puig",anna@example.org,"S'ha tramès per qualificar - Qualificada",Roig,\
"dilluns, 5 d'octubre 2026, 23:59","62,50","100,00",Publicada,Sí,"dilluns, 5 d'octubre 2026, 10:00",\
"dimecres, 30 de desembre 2026, 17:07",Bé
Participant6,"Biel Roca",biel@example.org,\
"S'ha tramés per a qualificar - Pròrroga concedida fins: dissabte, 2 de gener 2027, 01:41",Roig,\
"dilluns, 5 d'octubre 2026, 23:59",,"100,00",,Sí,"dijous, 31 de desembre 2026, 19:07",-,
Participant5,"Carla Mas",carla@example.org,"Esborrany (no s'ha tramès la versió definitiva)",,\
"dilluns, 1 de març 2027, 12:00",,"100,00",,No,"dilluns, 5 d'octubre 2026, 11:00",-,
Participant7,"Dídac Pla",didac@example.org,"No s'ha tramès - La tasca ha vençut fa: 2 dies 3 hores",,\
"dilluns, 5 d'octubre 2026, 23:59",,"100,00",,Sí,-,-,
Participant9,"Eloi Bou",eloi@example.org,Reoberta,,,,"100,00",,Sí,-,-,
"""


@pytest.mark.parametrize(
    "content", [CATALAN, CATALAN.replace("'", "’").encode("cp1252")], ids=["own", "excel"]
)
def test_a_worksheet_in_catalan(read, content):
    listing = read(content).listing(MADRID, grades=True)
    anna, *_ = everyone = listing.participants
    assert (anna.name, anna.email, anna.group) == ("Anna Puig", "anna@example.org", "Roig")
    assert (anna.grade, anna.maximum, anna.time) == (62.5, 100, datetime(2026, 10, 5, 8, tzinfo=UTC))
    assert [one.number for one in everyone if one.submitted] == [8, 6, 9]
    assert [one.number for one in everyone if one.draft] == [5]
    assert [one.number for one in everyone if one.locked] == [5]
    assert [one.due for one in everyone] == [
        datetime(2026, 10, 5, 23, 59, tzinfo=MADRID),
        datetime(2027, 1, 2, 1, 41, tzinfo=MADRID),
        datetime(2027, 3, 1, 12, tzinfo=MADRID),
        datetime(2026, 10, 5, 23, 59, tzinfo=MADRID),
        dates.NEVER,
    ]
    assert listing.workflow


def test_the_deadline_of_someone_late_whose_row_shows_none_is_not_guessed(read):
    rows = [
        "Identificador,Nombre completo,Estado,Fecha de entrega,Última modificación (entrega),Calificación",
        "Participante1,Ana,Enviado para calificar - 3 días 10 horas después -  - ,,2026-12-18 10:00,",
        "Participante2,Luis,Enviado para calificar -  - ,,2026-12-18 10:00,",
        "Participante3,Noa,Enviado para calificar - 5 días 1 hora después -  - ,,2026-12-18 10:00,",
        "Participante4,Eva,Enviado para calificar -  - ,2026-12-14 23:59,2026-12-13 10:00,",
        "Participante5,Pau,Enviado para calificar -  - ,2026-12-14 23:59,2026-12-13 10:00,",
    ]
    ana, luis, noa, eva, _ = read("\n".join(rows)).listing(MADRID).participants
    assert (eva.due, luis.due) == (datetime(2026, 12, 14, 23, 59, tzinfo=MADRID), dates.NEVER)
    assert [(one.due, one.due_hidden) for one in (ana, noa)] == [(None, True)] * 2


def test_a_catalan_worksheet_goes_back_with_what_its_importer_needs(read):
    text = read(CATALAN.upper()).filled({8: 72.5, 6: 100}, MADRID)
    needed = ("Qualificació", "Darrera modificació (qualificació)")
    rows = list(csv.DictReader(io.StringIO(text.lstrip("\ufeff"))))
    assert [[row[title] for title in needed] for row in rows[:2]] == [
        ["72,50", "2026-12-30T17:07:00+01:00"],
        ["100,00", "2026-12-31T19:07:00+01:00"],
    ]
    assert int(rows[0]["Identificador"][len("Participant") :]) == 8
    assert "Comentaris" not in text


def test_every_month_in_catalan():
    first = ["de gener", "de febrer", "de març", "d'abril", "de maig", "de juny", "de juliol", "d'agost"]
    months = [*first, "de setembre", "d'octubre", "de novembre", "de desembre"]
    assert [dates.parse(f"3 {month} 2027, 09:05", UTC) for month in months] == [
        datetime(2027, month, 3, 9, 5, tzinfo=UTC) for month in range(1, 13)
    ]
