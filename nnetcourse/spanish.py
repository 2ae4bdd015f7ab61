"""Numbers, names and lists as Spanish text."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Decimal

#: The signs that people type before the decimals. By hand, many write 7'5.
DECIMAL_MARKS = ".,'’´"
#: What `parse_number` reads, as a pattern with no groups, for finding a number in a longer text.
NUMBER = rf"(?:[-+−–] *)?(?:[0-9]+(?:[{DECIMAL_MARKS}][0-9]*)?|[.,][0-9]+)(?:[eE][-+−–]?[0-9]+)?"
_AS_PYTHON = str.maketrans({" ": "", "−": "-", "–": "-"} | dict.fromkeys(DECIMAL_MARKS, "."))


class NotANumber(ValueError):
    """Text that is not one number. The message is the cause, as a clause for the caller's own sentence."""


def parse_number(text: str) -> float:
    """The number that a person typed: 7.5 for ``7,5``, ``7.5`` or ``7'5``, and 7 for ``7,``.

    A single mark is always the decimal one, so ``1.000`` is 1. Raises `NotANumber` for anything else, such as
    grouped thousands. The caller checks the range: ``1e999`` is infinite.
    """
    text = text.strip()
    plain = text.translate(_AS_PYTHON)
    if re.fullmatch(NUMBER, text):
        return float(plain) + 0.0  # -0 is 0
    if re.fullmatch(r"[-+]?\.[0-9]+", plain) and " " not in text:
        raise NotANumber("no se sabe si el apóstrofo inicial es una coma decimal")
    if re.fullmatch(r"[-+]?[0-9]+(\.[0-9]+)*", plain):
        raise NotANumber("no se sabe si sus separadores son de decimales, de miles o de varios números")
    raise NotANumber("debe ir en cifras, con una coma o un punto como mucho")


def rounded(value: float, decimals: int = 2) -> float:
    """As a teacher rounds: 4.995 is 5, whatever its nearest binary fraction is."""
    return float(Decimal(f"{value:.9f}").quantize(Decimal(10) ** -decimals, ROUND_HALF_UP))


def number(value: float) -> str:
    """``7,5`` for 7.5."""
    return f"{rounded(value):.2f}".rstrip("0").rstrip(".").replace(".", ",")


def counted(count: float, one: str, many: str = "") -> str:
    """``1 día``, ``2 días``."""
    return f"{number(count)} {one if count == 1 else many or one + 's'}"


def listed(names: Iterable[str], most: int = 8, separator: str = ", ") -> str:
    """The first few names, and how many more there are."""
    names = list(names)
    return separator.join(names[:most]) + (f" y {len(names) - most} más" if len(names) > most else "")


def joined(items: Iterable[str], conjunction: str = "y") -> str:
    """``a, b y c``."""
    *first, last = list(items) or [""]
    return f"{', '.join(first)} {conjunction} {last}" if first else last


def folded(text: str) -> str:
    """The words of ``text``, without case, accents or punctuation, to compare or sort by."""
    plain = re.sub(r"[^\w\s-]", "", unicodedata.normalize("NFKD", text).casefold())
    return " ".join(re.split(r"[\s_-]+", plain)).strip()


def alphabetical(text: str) -> list[tuple[int, str]]:
    """A key to sort by: accents aside, ñ after n, and group 2 before group 10."""
    letters = folded(unicodedata.normalize("NFC", text).lower().replace("ñ", "n\u0292"))
    return [(int(digits or 0), word) for digits, word in re.findall(r"(\d{1,9})|([^\d ]+)", letters)]


def slug(text: str) -> str:
    """``ana-garcia`` for ``Ana García``: safe in a file's name on any system."""
    return "-".join(re.findall(r"[a-z0-9]+", folded(text)))[:60] or "sin-nombre"
