"""NumPy's indices, axes, shapes and views."""

import numpy as np

from nnetcourse.questions import Dice, Slip, Variant, question
from nnetcourse.questions.writing import added, code

PUBLIC = True

LESSON = "00_numpy"
_PRINTS = "¿Qué escribe este código?"


@question(LESSON, "Un trozo de un vector")
def trozo(dice: Dice) -> Variant:
    x, start = dice.sample(range(1, 20), 7), dice.integer(1, 3)
    stop = start + dice.integer(2, 3)
    return Variant(
        _PRINTS + code(f"x = np.array({x})\nprint(x[{start}:{stop}].sum())"),
        sum(x[start:stop]),
        f"Entran las posiciones de la {start} a la {stop - 1}, contando desde 0: ${added(x[start:stop])}$.",
        [
            Slip(
                "contar desde 1 e incluir el final",
                sum(x[start - 1 : stop]),
                "Python cuenta desde 0, y deja fuera el final.",
            ),
            Slip("incluir el final", sum(x[start : stop + 1]), "`a:b` llega hasta `b - 1`: `b` queda fuera."),
            Slip("contar desde 1", sum(x[start - 1 : stop - 1]), "El primer elemento es `x[0]`, no `x[1]`."),
        ],
    )


@question(LESSON, "Un índice negativo")
def indice_negativo(dice: Dice) -> Variant:
    x, i = dice.sample(range(1, 20), 6), dice.integer(1, 3)
    return Variant(
        _PRINTS + code(f"x = np.array({x})\nprint(np.sum(x[-{i}]))"),
        x[-i],
        f"`x[-{i}]` es un solo elemento: el {i}.º empezando por el final, {x[-i]}.",
        [
            Slip(
                "quitar un elemento",
                sum(x) - x[i - 1],
                "En Python un índice negativo no quita nada: cuenta desde el final.",
            ),
            Slip("contar desde −0", x[-i - 1], "El último elemento es `x[-1]`; el penúltimo, `x[-2]`."),
        ],
    )


@question(LESSON, "Sumar por un eje")
def eje(dice: Dice) -> Variant:
    X, axis, i = np.reshape(dice.sample(range(1, 13), 9), (3, 3)), dice.integer(0, 1), dice.integer(1, 2)
    return Variant(
        _PRINTS + code(f"X = np.array({X.tolist()})\nprint(X.sum(axis={axis})[{i}])"),
        X.sum(axis)[i],
        f"`axis={axis}` da una suma por {('columna', 'fila')[axis]}, y `[{i}]` es la {i + 1}.ª: "
        f"${added(X.take(i, 1 - axis))}$.",
        [
            Slip(
                "el otro eje",
                X.sum(1 - axis)[i],
                "`axis` es el eje que desaparece: con 0 queda una suma por columna y con 1, una por fila.",
            ),
            Slip("contar desde 1", X.sum(axis)[i - 1], "La primera suma es la `[0]`."),
        ],
    )


@question(LESSON, "La forma del resultado")
def forma(dice: Dice) -> Variant:
    rows, columns = dice.sample(range(2, 13), 2)
    names = dice.choice([("t", "y"), ("y", "t")])
    column = dice.choice([f"X @ np.ones(({columns}, 1))", "X[:, :1]", "X.sum(axis=1, keepdims=True)"])
    return Variant(
        _PRINTS
        + code(
            f"X = np.ones(({rows}, {columns}))\nt = np.ones({rows})\ny = {column}\n"
            f"print(({' - '.join(names)}).shape)"
        ),
        f"`({rows}, {rows})`",
        f"`y` es una columna, `({rows}, 1)`, y `t` hace de fila, `(1, {rows})`. Cada una se repite hasta "
        "igualar a la otra, y salen todas las diferencias posibles. Se evita con `y.ravel()`.",
        [
            Slip(
                "tomar la columna por un vector", f"`({rows},)`", "`y` conserva sus dos ejes: es una columna."
            ),
            Slip(
                "tomar el vector por una columna",
                f"`({rows}, 1)`",
                "Las formas se alinean por la derecha, así que un vector hace de fila, no de columna.",
            ),
            Slip(
                "esperar un error",
                "Da un error",
                "Un eje de tamaño 1 se estira sin avisar: ese es el peligro.",
            ),
        ],
    )


@question(LESSON, "Dos nombres, ¿dos vectores?")
def copia(dice: Dice) -> Variant:
    w, (first, second) = dice.sample(range(1, 10), 3), dice.sample(range(10, 100, 10), 2)
    shared, apart = dice.sample("uv", 2)
    made = sorted(
        [f"{shared} = {dice.choice(['w', 'w[:2]'])}", f"{apart} = {dice.choice(['w.copy()', 'w + 0'])}"]
    )
    changes = sorted([f"{shared}[0] += {first}", f"{apart}[1] += {second}"])
    return Variant(
        _PRINTS + code("\n".join([f"w = np.array({w})", *made, *changes, "print(w.sum())"])),
        sum(w) + first,
        f"`{shared}` comparte sus números con `w`, y `{apart}` es un array nuevo: ${added([*w, first])}$.",
        [
            Slip(
                "creer que asignar copia",
                sum(w),
                "Ni asignar ni tomar un trozo copian: son los mismos números.",
            ),
            Slip(
                "nada copia", sum(w) + first + second, "`.copy()` y las operaciones sí crean un array nuevo."
            ),
            Slip(
                "copia y vista al revés",
                sum(w) + second,
                "Asignar comparte; `.copy()` u operar crean otro array.",
            ),
        ],
    )
