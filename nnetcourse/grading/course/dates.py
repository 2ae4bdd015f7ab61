"""Dates as Moodle, spreadsheets and people write them."""

import re
import unicodedata
from datetime import UTC, datetime, time, timedelta, tzinfo
from typing import ClassVar
from zoneinfo import ZoneInfo, available_timezones

from dateutil import parser

from nnetcourse.spanish import folded, parse_number

MONTHS = "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre".split()  # noqa: SIM905
WEEKDAYS = ("lunes", "martes", "miércoles", "jueves", "viernes", "sábado", "domingo")
_CATALAN_MONTHS = "gener febrer març abril maig juny juliol agost setembre octubre novembre desembre".split()  # noqa: SIM905
_CATALAN_WEEKDAYS = ("dilluns", "dimarts", "dimecres", "dijous", "divendres", "dissabte", "diumenge")
#: A date whose day and month are both numbers, and could be in either order.
NUMERIC = re.compile(r"(?<![\d:./-])(\d{1,2})[/. -]+(\d{1,2})[/. -]+(?:\d{4}|\d{2})(?![\d:])")
#: The deadline of someone whom Moodle has freed from it.
NEVER = datetime(2199, 1, 1, tzinfo=UTC)
_TIMESTAMP = "%Y-%m-%d %H:%M:%S.%f UTC"


class _Words(parser.parserinfo):
    """Those of a date in English, Spanish and Catalan."""

    JUMP: ClassVar = [*parser.parserinfo.JUMP, "de", "del", "las", "la", "les"]
    MONTHS: ClassVar = [
        (*english, spanish, spanish[:3], catalan, catalan[:3], catalan[:4], folded(catalan))
        for english, spanish, catalan in zip(parser.parserinfo.MONTHS, MONTHS, _CATALAN_MONTHS, strict=True)
    ]
    WEEKDAYS: ClassVar = [
        (*english, spanish, folded(spanish), catalan)
        for english, spanish, catalan in zip(
            parser.parserinfo.WEEKDAYS, WEEKDAYS, _CATALAN_WEEKDAYS, strict=True
        )
    ]


_PARSER = parser.parser(_Words())


def parse(text: str, zone: tzinfo, *, day_first: bool = True, otherwise: time = time.min) -> datetime:
    """The instant that ``text`` names, read in ``zone`` unless it gives its own, at ``otherwise`` if no hour.

    Raises ValueError unless it has a day, a month and a year.
    """
    if re.fullmatch(r"[4-9]\d{4}([.,]\d+)?", text, re.ASCII):  # a spreadsheet's count of days
        seconds = round(parse_number(text) * 86400)
        text = (datetime(1899, 12, 30) + timedelta(seconds=seconds)).isoformat()
    if (named := re.fullmatch(r"(.*) ([A-Z]\w+/[\w/-]+)\s*", text[:100])) and named[
        2
    ] in available_timezones():
        text, zone = named[1], ZoneInfo(named[2])
    text = " ".join(unicodedata.normalize("NFC", text[:100]).lower().split())
    text = re.sub(r"\b([ap])\. ?m\b\.?", r"\1m", text)
    text = re.sub(r" a (?=l[ae])", " ", text)  # «a las 10» is not 10 a.m.
    text = re.sub(r"\bd['’´]", "de ", text)
    text = re.sub(r"(utc|gmt) ?(?=[+-])", "", text)  # dateutil would give UTC+2 the opposite sign
    order = day_first and bool(NUMERIC.search(text)) and not re.match(r"\d{4}", text)

    def offset(name: str | None, seconds: int | None) -> tzinfo | int:
        if seconds is None and name not in (
            None,
            *(datetime(2026, m, 1, tzinfo=zone).tzname() for m in (1, 7)),
        ):
            raise ValueError(text)
        return zone if seconds is None else seconds

    try:
        # Whatever the text leaves out comes from the default, and so differs between the two readings.
        one, other = (
            _PARSER.parse(text.upper(), default=default, dayfirst=order, tzinfos=offset)
            for default in (datetime(2000, 1, 1, 0), datetime(2004, 3, 3, 1))
        )
    except OverflowError as error:
        raise ValueError(text) from error
    if one.date() != other.date() or not 2000 <= one.year < 2200:
        raise ValueError(text)
    if one.hour != other.hour:
        one = datetime.combine(one.date(), otherwise, one.tzinfo)
    return one.astimezone(UTC)


def spoken(moment: datetime, zone: tzinfo) -> str:
    """``lunes, 5 de octubre de 2026, 10:00``."""
    if moment == NEVER:
        return "sin plazo"
    local = moment.astimezone(zone)
    day = f"{local.day} de {MONTHS[local.month - 1]} de {local.year}"
    return f"{WEEKDAYS[local.weekday()]}, {day}, {local:%H:%M}"


def timestamp(moment: datetime) -> str:
    """The text of nbgrader's ``timestamp.txt``."""
    return moment.astimezone(UTC).strftime(_TIMESTAMP)
