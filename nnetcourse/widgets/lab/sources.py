"""Where the laboratory's data comes from, which columns it uses, and the Python that does the same."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from nnetcourse import datasets
from nnetcourse.models.scaling import scale
from nnetcourse.widgets.lab.numbers import stray_text
from nnetcourse.widgets.lab.tables import give_table, given_table, load_table, parse_table
from nnetcourse.widgets.lab.toys import split, toy_data
from nnetcourse.widgets.pasting import expression, literal

MAX_CLASSES = 8
#: A longer table is sampled, so that the controls stay quick.
MAX_ROWS = 2_000
MIN_ROWS = 4


class Columns(NamedTuple):
    """The response, one or two inputs, and whether a numeric response stands for classes."""

    response: str
    inputs: tuple[str, ...]
    classes: bool


@dataclass(frozen=True, eq=False)
class Data:
    """Rows ready to fit, and the lines of Python that leave them in ``entrenamiento`` and ``prueba``."""

    training: pd.DataFrame
    test: pd.DataFrame
    columns: Columns
    code: list[str]
    scaled: bool = False
    note: str = ""


def _split_code(test: float, seed: int) -> str:
    return f"entrenamiento, prueba = widgets.split(datos, test={test}, seed={seed})"


def _as_classes(frame: pd.DataFrame, response: str) -> tuple[pd.DataFrame, str]:
    """The frame with its response as categories, and the line of Python that does the same to ``datos``.

    A column of 0 and 1 that had a gap holds 0.0 and 1.0, and its classes are still called 0 and 1.
    """
    column = f"datos[{literal(response)}]"
    if pd.api.types.is_float_dtype(frame[response]):
        names, code = frame[response].map("{:.15g}".format), f'{column}.map("{{:.15g}}".format)'
    else:
        names, code = frame[response].astype(str), f"{column}.astype(str)"
    frame = frame.copy()
    frame[response] = names.astype("category")
    return frame, f'{column} = {code}.astype("category")'


def from_toy(name: str, noise: float, test: float, seed: int) -> Data:
    """One of the made-up data sets."""
    frame = toy_data(name, noise, seed)
    *inputs, response = frame.columns
    code = [f"datos = widgets.toy_data({literal(name)}, noise={noise}, seed={seed})", _split_code(test, seed)]
    return Data(*split(frame, test, seed), Columns(response, tuple(inputs), response == "clase"), code)


@dataclass(frozen=True, eq=False)
class Table:
    """A table of real data, and the expression that gives it."""

    frame: pd.DataFrame
    expression: str
    favourite: Columns | None = None

    def __post_init__(self) -> None:
        if not self.inputs or len(self.responses) < 2:
            raise ValueError(
                "La tabla necesita al menos una columna numérica que varíe, como entrada, y otra, numérica "
                f"o de hasta {MAX_CLASSES} clases, como respuesta. {self._unusable()}".strip()
            )

    @cached_property
    def inputs(self) -> list[str]:
        """The numeric columns that vary. One that only numbers the rows goes last."""
        numeric = [
            name for name, column in self.frame.select_dtypes("number").items() if column.nunique() > 1
        ]
        return sorted(map(str, numeric), key=lambda name: bool((self.frame[name].diff()[1:] == 1).all()))

    @cached_property
    def responses(self) -> list[str]:
        """The columns that can be predicted."""
        return [
            name
            for name in self.frame.columns
            if name in self.inputs or 1 < self.frame[name].nunique() <= MAX_CLASSES
        ]

    def _unusable(self) -> str:
        """Why columns that look numeric are not."""
        strays = {
            name: stray_text(column) for name, column in self.frame.select_dtypes(exclude="number").items()
        }
        return " ".join(
            f"«{name}» no es numérica: contiene «{cell}»." for name, cell in strays.items() if cell
        )

    def _well_filled(self, names: list[str]) -> list[str]:
        """Without the columns that are mostly gaps, such as one for remarks, unless all of them are."""
        return [name for name in names if 2 * self.frame[name].count() >= len(self.frame)] or names

    def _gaps(self, names: list[str]) -> str:
        """Which of these columns have gaps, and how many."""
        counts = self.frame[names].isna().sum()
        return " ".join(
            f"«{name}» está vacía en {count} de las {len(self.frame)} filas."
            for name, count in counts.items()
            if count
        )

    def choose(self, response: str | None = None, inputs: tuple[str, ...] | None = None) -> Columns:
        """The given columns, with a guess for what is not given."""
        if self.favourite and not (response or inputs):
            return self.favourite
        free = [name for name in self.responses if name not in (inputs or ()) and self.inputs != [name]]
        response = response or self._well_filled(free or self.responses)[-1]
        inputs = inputs or tuple(self._well_filled([name for name in self.inputs if name != response])[:2])
        for name, options in [(response, self.responses), *((name, self.inputs) for name in inputs)]:
            if name not in options:
                raise ValueError(
                    f"La columna «{name}» no existe o no sirve. Elige entre: {', '.join(options)}."
                )
        if not 1 <= len(inputs) <= 2:
            raise ValueError("El laboratorio dibuja una o dos entradas, distintas de la respuesta.")
        return Columns(response, inputs, response not in self.inputs or self.frame[response].nunique() == 2)

    def data(self, columns: Columns, test: float, seed: int) -> Data:
        """The chosen columns without gaps, split, and standardised by the training rows."""
        response, inputs, classes = columns
        names = [*inputs, response]
        if len(set(names)) < len(names):
            raise ValueError("Elige columnas distintas para la respuesta y para cada entrada.")
        frame, notes = self.frame[names].dropna(), [self.frame.attrs.get("note", ""), self._unusable()]
        code = [f"datos = {self.expression}[{literal(names)}].dropna()"]
        if len(frame) < len(self.frame):
            notes.append(f"Filas descartadas por tener huecos: {len(self.frame) - len(frame)}.")
        if len(frame) > MAX_ROWS:
            notes.append(f"Se usa una muestra de {MAX_ROWS} de las {len(frame)} filas.")
            frame = frame.sample(MAX_ROWS, random_state=seed)
            code.append(f"datos = datos.sample({MAX_ROWS}, random_state={seed})")
        classes = classes or response not in self.inputs
        if classes:
            if (count := frame[response].nunique()) > MAX_CLASSES:
                raise ValueError(
                    f"«{response}» tiene {count} valores distintos: son demasiados para ser clases."
                )
            frame, line = _as_classes(frame, response)
            code.append(line)
        training, held_out = split(frame, test, seed)
        if len(training) < MIN_ROWS:
            raise ValueError(
                f"Filas completas para entrenar: {len(training)}. Hacen falta al menos {MIN_ROWS}. "
                f"{self._gaps(names)}".strip()
            )
        code.append(_split_code(test, seed))
        if len(held_out):
            held_out = scale(held_out, training)
            code.append("entrenamiento, prueba = scale(entrenamiento), scale(prueba, entrenamiento)")
        else:
            code.append("entrenamiento = scale(entrenamiento)")
        chosen = Columns(response, inputs, classes)
        return Data(scale(training), held_out, chosen, code, True, " ".join(filter(None, notes)))


def lecture_tables() -> dict[str, Table]:
    """iris and mtcars."""
    return {
        "iris": Table(datasets.iris(), "datasets.iris()", Columns("Species", ("Lpet", "Apet"), True)),
        "mtcars": Table(datasets.mtcars(), "datasets.mtcars()", Columns("mpg", ("wt",), False)),
    }


def own_table(source: pd.DataFrame | str | Path) -> Table:
    """The student's frame, or their file."""
    if isinstance(source, str | Path):
        return Table(load_table(source), f"widgets.read_table({literal(str(source))})")
    frame = given_table(give_table(source))
    return Table(frame, expression(frame))


def uploaded_table(name: str, content: bytes) -> Table:
    """An upload, saved beside the notebook so that the code shown can read it. No file is overwritten."""
    frame, path = parse_table(content, name), Path(Path(name).name)
    stem, copies = path.stem, 1
    while path.exists() and not (path.is_file() and path.read_bytes() == content):
        copies += 1
        path = path.with_stem(f"{stem}-{copies}")
    table = Table(frame, f"widgets.read_table({literal(str(path))})")
    try:
        if not path.exists():
            path.write_bytes(content)
    except OSError:
        raise ValueError(f"No puedo guardar «{path}» en la carpeta de este cuaderno.") from None
    return table
