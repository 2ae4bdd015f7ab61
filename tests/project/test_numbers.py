"""A typed number is read the same wherever it is typed."""

import argparse
import csv
import io
import re
from zoneinfo import ZoneInfo

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from nnetcourse import cli
from nnetcourse.errors import CourseError
from nnetcourse.grading.course import rubric
from nnetcourse.grading.intake import mark_columns
from nnetcourse.grading.moodle.worksheet import Worksheet
from nnetcourse.grading.web import papers
from nnetcourse.questions import Variant, marking
from nnetcourse.spanish import NotANumber, parse_number
from tests.office.helpers import CLASS, sheet_text, written

seeded = settings(max_examples=500, derandomize=True, deadline=None, database=None)
REFUSALS = (ValueError, CourseError, argparse.ArgumentTypeError)
QUESTION = Variant("¿?", 7, "Cuenta.", [])


@pytest.fixture
def readers(tmp_path):
    """Each place where a number is typed, as a function of the text."""

    def worksheet(text):
        rows = list(csv.reader(io.StringIO(sheet_text(CLASS))))
        rows[1][rows[0].index("Calificación")] = text
        csv.writer(content := io.StringIO()).writerows(rows)
        sheet = Worksheet.read(written(tmp_path / "hoja.csv", content.getvalue()))
        return sheet.listing(ZoneInfo("UTC"), grades=True).participants[0].grade

    return {
        "parser": parse_number,
        "command": cli._number,
        "reply": lambda text: marking.read(QUESTION, text),
        "marking page": papers.decimal,
        "table of marks": lambda text: mark_columns._grade(text, 10),
        "worksheet": worksheet,
    }


def in_a_rubric(text):
    return rubric.parse(f"Rúbrica\n- [{text}] Bien.")[1].get("Bien.")


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *((text, 7) for text in ("7", "7,", "7.", "07", "+7", "+ 7", " 7 ", "7,000", "7.000")),
        *((text, 7.5) for text in ("7,5", "7.5", "7'5", "7’5", "7´5", "7,50", "75e-1", "0,75E+1")),
        *((text, 0.5) for text in (",5", ".5")),
        ("-0", 0),
    ],
)
def test_every_entry_point_reads_the_same(readers, text, value):
    assert {name: read(text) for name, read in readers.items()} == dict.fromkeys(readers, value)
    assert in_a_rubric(text) == value


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        *((text, "de decimales, de miles") for text in ("1.000,5", "1,000.5", "1.000.000", "1 000", "7, 5")),
        *((text, "en cifras") for text in ("siete", "7/10", "7%", "1_0", "inf", "٧", "7,,5", "--7", "7e")),
    ],
)
def test_every_entry_point_refuses_the_same_and_says_why(readers, text, cause):
    for read in readers.values():
        with pytest.raises(REFUSALS, match=cause):
            read(text)
    assert in_a_rubric(text) is None


@pytest.mark.parametrize("text", ["-0,5", "−0,5", "–0.5", "- ,5"])
def test_each_keeps_its_own_range(readers, text):
    assert readers["reply"](text) == readers["marking page"](text) == in_a_rubric(text) == -0.5
    for name in ("command", "table of marks", "worksheet"):
        with pytest.raises(REFUSALS):
            readers[name](text)


def test_no_infinite_number_becomes_points(readers):
    limited = [read for name, read in readers.items() if name not in ("parser", "reply")]
    for read in (*limited, in_a_rubric):
        with pytest.raises(REFUSALS):
            read("1e999")


def test_a_leading_apostrophe_is_read_only_where_its_sense_is_known(readers):
    assert readers["reply"]("'5") == 0.5
    assert readers["table of marks"]("'5") == readers["worksheet"]("'5") == 5
    for name in ("parser", "command", "marking page"):
        with pytest.raises(REFUSALS, match="apóstrofo"):
            readers[name]("'5")


@seeded
@given(st.floats(allow_nan=False, allow_infinity=False), st.sampled_from(".,'’´"), st.sampled_from("-−–"))
def test_any_number_comes_back_however_it_is_written(value, mark, minus):
    assert parse_number(repr(value).replace(".", mark).replace("-", minus)) == value


@seeded
@given(st.text() | st.text("019.,'´+-−eE _\n", max_size=6))
def test_any_text_is_a_number_or_is_refused_with_a_cause(text):
    try:
        value = parse_number(text)
    except NotANumber as cause:
        assert str(cause)
    else:
        assert value == value


#: The replies that grades already given rest on.
REPLY = r"([-+−–] {0,2})?([0-9]{1,4}[.,'’]?[0-9]{0,4}|[.,'’][0-9]{1,4})([eE][-+−–]?[0-9]{1,3})?"


@seeded
@given(st.from_regex(REPLY, fullmatch=True))
@example("1.000")
def test_a_students_reply_keeps_its_value(reply):
    plain = re.sub("[−–]", "-", re.sub("[,'’]", ".", reply)).replace(" ", "")
    assert marking.read(QUESTION, reply) == float(plain)
