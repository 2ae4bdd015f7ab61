"""Compares a table with the expected one, by its labels and columns, and says how they differ."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nnetcourse.exercises.judging import layout, matching
from nnetcourse.exercises.judging.layout import quoted
from nnetcourse.exercises.judging.matching import Field
from nnetcourse.exercises.protocol.frames import Frame, Labels
from nnetcourse.spanish import counted, joined, listed

#: Labels that are numbers may differ only by rounding.
_LABEL_RTOL, _LABEL_ATOL = 1e-9, 1e-12
_MAX_NAMED = 5


class Unlike(Exception):
    """A table with other columns or labels than the expected ones. The message is a Spanish sentence."""


def conform(got: Frame, expected: Frame, *, free_rows: bool) -> Frame:
    """``got`` with its rows and columns in the expected order, unless order counts. Raises ``Unlike``.

    Rows that share a label, or have none that counts, are left for ``same`` to pair.
    """
    if not expected.is_series:
        got = _with_expected_columns(got, expected)
    if free_rows:
        return got
    if expected.numbered:
        if len(got) != len(expected):
            raise Unlike(f"Tu tabla tiene {counted(len(got), 'fila')}, y debe tener {len(expected)}.")
        return got
    if len(got.index.levels) != len(expected.index.levels):
        levels = counted(len(got.index.levels), "nivel", "niveles")
        raise Unlike(f"El índice de tu tabla tiene {levels}, y debe tener {len(expected.index.levels)}.")
    got = replace(got, index=_with_levels_in_order(got.index, expected.index, expected.ordered is True))
    found = _partners(got.index, expected.index)
    if len(got) != len(expected) or (found < 0).any():
        raise Unlike(_wrong_labels(got, expected, found))
    return got if expected.ordered else got.rows(found)


def same(got: Frame, expected: Frame, rtol: float, atol: float) -> bool:
    """Whether a conformed table is the expected one."""
    fields = _fields(got, expected, rtol, atol)
    if expected.ordered:
        return not _misplaced_columns(got, expected) and bool(matching.in_order(fields, len(got)).all())
    return bool((matching.partners(fields, len(expected), len(got)) >= 0).all())


def _label_fields(got: Labels, expected: Labels) -> list[Field]:
    pairs = zip(expected.levels, got.levels, strict=True)
    return [matching.field(wanted, found, _LABEL_RTOL, _LABEL_ATOL) for wanted, found in pairs]


def _value_fields(got: Frame, expected: Frame, rtol: float, atol: float) -> list[Field]:
    return [matching.field(*pair, rtol, atol) for pair in zip(expected.data, got.data, strict=True)]


def _fields(got: Frame, expected: Frame, rtol: float, atol: float) -> list[Field]:
    labels = [] if expected.numbered else _label_fields(got.index, expected.index)
    return labels + _value_fields(got, expected, rtol, atol)


def _partners(got: Labels, expected: Labels) -> np.ndarray:
    """For each expected label, its position in ``got``, or -1."""
    if len(got.levels) != len(expected.levels):
        return np.full(len(expected), -1)
    return matching.partners(_label_fields(got, expected), len(expected), len(got))


def _unpaired(found: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The positions of what is missing from the expected table, and of what is extra among ``count``."""
    return np.flatnonzero(found < 0), np.setdiff1d(np.arange(count), found)


def _with_levels_in_order(got: Labels, expected: Labels, ordered: bool) -> Labels:
    """Grouping by two columns in the other order gives the same labels, if their names say which is which."""
    ours, theirs = ([repr(name) for name in labels.names] for labels in (expected, got))
    if ordered or len(set(ours)) < len(ours) or sorted(ours) != sorted(theirs):
        return got
    return Labels(tuple(got.levels[theirs.index(name)] for name in ours), expected.names, got.frequency)


def _with_expected_columns(got: Frame, expected: Frame) -> Frame:
    got = replace(got, columns=_with_levels_in_order(got.columns, expected.columns, expected.ordered is True))
    found = _partners(got.columns, expected.columns)
    missing, extra = _unpaired(found, len(got.data))
    if not len(missing) and not len(extra):
        return got if expected.ordered is True else got.with_columns(found)
    sentences = []
    if len(missing):
        sentences.append(f"A tu tabla le {_named('falta', 'columna', expected.columns, missing)}.")
        sentences += _in_the_index(
            expected.columns, missing, got, "está en tu índice, y debe ser una columna"
        )
    if len(extra):
        start = "Le" if len(missing) else "A tu tabla le"
        sentences.append(f"{start} {_named('sobra', 'columna', got.columns, extra)}.")
        sentences += _in_the_index(got.columns, extra, expected, "debe ir en el índice")
    raise Unlike(" ".join(sentences))


def _in_the_index(columns: Labels, positions: np.ndarray, other: Frame, predicate: str) -> list[str]:
    """A sentence for each of these columns that is a level of the other table's index."""
    levels = {quoted(name) for name in other.index.names if name is not None}
    labels = (quoted(columns.label(each)) for each in positions[:_MAX_NAMED])
    return [f"Fíjate en que {label} {predicate}." for label in labels if label in levels]


def _named(verb: str, noun: str, labels: Labels, positions: np.ndarray) -> str:
    """``falta la columna `a` ``, ``faltan las columnas `a` y `b` ``."""
    names = [quoted(labels.label(each)) for each in positions[:_MAX_NAMED]]
    if len(positions) == 1:
        return f"{verb} la {noun} {names[0]}"
    if len(positions) > len(names):
        return f"{verb}n las {noun}s {listed(names)} y {len(positions) - len(names)} más"
    return f"{verb}n las {noun}s {joined(names)}"


def _wrong_labels(got: Frame, expected: Frame, found: np.ndarray) -> str:
    missing, extra = _unpaired(found, len(got))
    fields = _label_fields(got.index, expected.index)
    rows = np.arange(len(expected)), np.arange(len(got))
    if len(missing):
        times = int(matching.agree(fields, missing[0], rows[1]).sum())
        label, wanted = expected.index.label(missing[0]), _times(expected.index, missing[0])
    else:
        wanted = int(matching.agree(fields, rows[0], extra[0]).sum())
        label, times = got.index.label(extra[0]), _times(got.index, extra[0])
    if times and wanted:
        return (
            f"Tu tabla tiene {counted(times, 'fila')} con la etiqueta {quoted(label)}, y debe tener {wanted}."
        )
    parts = []
    if len(missing):
        parts.append(f"le {_named('falta', 'etiqueta', expected.index, missing)}")
    if len(extra):
        parts.append(f"le {_named('sobra', 'etiqueta', got.index, extra)}")
    return f"Al índice de tu tabla {', y '.join(parts)}."


def _times(labels: Labels, position: int) -> int:
    """How many rows have the label of this one."""
    return int(matching.agree(_label_fields(labels, labels), position, np.arange(len(labels))).sum())


def _misplaced_columns(got: Frame, expected: Frame) -> bool:
    if expected.is_series or expected.ordered is not True:
        return False
    return not matching.in_order(_label_fields(got.columns, expected.columns), len(got.data)).all()


def difference(got: Frame, expected: Frame, rtol: float, atol: float) -> tuple[str, str]:
    """A short name for how a table differs from the expected one, and what to tell the student.

    It adds to what ``conform`` says, and is empty if there is nothing to add.
    """
    loose = replace(expected, ordered=False)
    try:
        aligned = conform(got, loose, free_rows=True)
    except Unlike:
        return "columnas equivocadas", ""
    try:
        conform(aligned, loose, free_rows=False)
    except Unlike:
        if expected.numbered:
            return "faltan o sobran filas", _odd_row(aligned, expected, rtol, atol)
        return "etiquetas equivocadas", _only_the_labels(aligned, expected, rtol, atol)
    aligned = replace(aligned, index=_with_levels_in_order(aligned.index, expected.index, False))
    if not same(aligned, loose, rtol, atol):
        if text := _only_the_labels(aligned, expected, rtol, atol):
            return "etiquetas equivocadas", f"{text} {_first_row(aligned, expected, rtol, atol)}"
        return "", _first_row(aligned, expected, rtol, atol)
    if _misplaced_columns(got, expected):
        order = listed(quoted(expected.columns.label(each)) for each in range(len(expected.data)))
        return "columnas en otro orden", f"Aquí cuenta el orden de las columnas, que debe ser: {order}."
    misplaced = np.flatnonzero(~matching.in_order(_fields(aligned, expected, rtol, atol), len(expected)))
    if not len(misplaced):
        return "", ""
    row = int(misplaced[0])
    text = (
        "Tu tabla tiene las filas correctas, pero aquí cuenta su orden. La primera que no está en su sitio "
        f"es la de la posición {row} (contando desde 0):"
    )
    return "filas en otro orden", _with_rows(
        text, [(expected, row, "← se esperaba"), (aligned, row, "← la tuya")]
    )


def _only_the_labels(got: Frame, expected: Frame, rtol: float, atol: float) -> str:
    if expected.numbered or len(got) != len(expected):
        return ""
    if not same(got, replace(expected, numbered=True, ordered=False), rtol, atol):
        return ""
    return "Los valores son los correctos, pero no cada uno con su etiqueta."


def _odd_row(got: Frame, expected: Frame, rtol: float, atol: float) -> str:
    """One that is missing or, if none is, one that is extra."""
    found = matching.partners(_value_fields(got, expected, rtol, atol), len(expected), len(got))
    missing, extra = _unpaired(found, len(got))
    if len(missing):
        return _with_rows("La primera fila que le falta es esta:", [(expected, int(missing[0]), "")])
    return _with_rows("La primera fila que le sobra es esta:", [(got, int(extra[0]), "")])


def _first_row(got: Frame, expected: Frame, rtol: float, atol: float) -> str:
    """The first expected row that has no partner, beside the likest of those that are left over."""
    values = _value_fields(got, expected, rtol, atol)
    labels = [] if expected.numbered else _label_fields(got.index, expected.index)
    missing, extra = _unpaired(matching.partners(labels + values, len(expected), len(got)), len(got))
    row = int(missing[0])
    candidates = extra[matching.agree(labels, row, extra)]
    likeness = np.sum([each.agrees(row, candidates) for each in values], axis=0)
    own = int(candidates[np.argmax(likeness)])
    column = next(position for position, each in enumerate(values) if not each.agrees(row, own))

    pair = [frame.data[column].cell(position) for frame, position in ((got, own), (expected, row))]
    digits = next((each for each in (4, 7) if quoted(pair[0], each) != quoted(pair[1], each)), 12)
    found, wanted = (quoted(value, digits) for value in pair)
    where = "" if expected.is_series else f"en la columna {quoted(expected.columns.label(column))} "
    if expected.numbered:
        start = "Una de las filas esperadas no está en tu tabla. Mira la que más se le parece"
    else:
        start = f"La primera fila que no coincide es la de etiqueta {quoted(expected.index.label(row))}"
    text = f"{start}: {where}tiene {found}, y se esperaba {wanted}."
    if len(expected.data) == 1:
        return text
    return _with_rows(text, [(expected, row, "← se esperaba"), (got, own, "← la tuya")], digits, column)


def _with_rows(text: str, rows: Sequence[tuple[Frame, int, str]], digits: int = 4, column: int = 0) -> str:
    lines = layout.grid(rows, rows[0][0], digits, column)
    return "\n".join([text, *(f"    {line}" for line in lines)])
