"""First steps in NumPy, each with a trap. It is practice, so its references are plain."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from nnetcourse.arrays import Floats
from nnetcourse.exercises import Exercise, Function, Given, Mistake, edge, numbers

PUBLIC = True

_LESSON = "00_numpy"
_MARKS = np.array([[4.0, 6.0, 8.0], [9.0, 9.0, 6.0]])


def masa_corporal(peso: Floats, talla: Floats) -> Floats:
    return peso / np.square(talla)


def tramo(x: Floats, desde: int, hasta: int) -> Floats:
    return np.take(x, range(desde - 1, hasta))


def rellenar(x: Floats) -> Floats:
    return _filled(x, x < 0, np.mean(x, where=x >= 0))


def centrar_filas(notas: Floats) -> Floats:
    return np.apply_along_axis(lambda row: row - row.mean(), 1, notas)


def mejor_estudiante(notas: Floats, pesos: Floats) -> tuple[int, float]:
    return max(enumerate(np.inner(notas, pesos)), key=lambda pair: pair[1])


def repetir_hasta(f: Function, x: float, meta: float, maximo: int) -> float:
    return x if x >= meta or maximo < 1 else repetir_hasta(f, f(x), meta, maximo - 1)


def area_de_parabola(integrar: Function, a: float, b: float) -> float:
    return integrar(np.polynomial.Polynomial([b, 0, a]))


def _filled(x: Floats, gaps: Any, value: Any) -> Floats:
    return np.where(gaps, value, x)


def times(factor: float) -> Function:
    return lambda x: factor * x


def simpson(low: float, high: float) -> Function:
    """The rule is exact for a parabola."""
    return lambda f: (high - low) * (f(low) + 4 * f((low + high) / 2) + f(high)) / 6


def _times(factor: float) -> Given:
    return Given(times, factor, label=f"la función x ↦ {factor:g}·x")


def _between(low: float, high: float) -> Given:
    return Given(simpson, low, high, label=f"el área entre {low:g} y {high:g}")


def _people(rng: np.random.Generator) -> Iterator[Any]:
    for count in (2, 3, 4, 5):
        yield numbers(rng, count, low=45, high=95), numbers(rng, count, low=1.5, high=1.95)


def _stretches(rng: np.random.Generator) -> Iterator[Any]:
    for first, last in (2, 3), (3, 5), (2, 5), (4, 6):
        yield numbers(rng, last + 2), first, last
    yield edge("el vector entero", numbers(rng, 3), 1, 3)
    yield edge("un solo elemento", numbers(rng, 3), 2, 2)


def _surveys(rng: np.random.Generator) -> Iterator[Any]:
    for valid, missing in (2, 1), (3, 1), (3, 2), (4, 2):
        yield (rng.permutation([*numbers(rng, valid, low=1, high=9), *-rng.integers(1, 9, missing)]),)
    yield edge("un array de enteros", np.array([1, -1, 2]))
    yield edge("una respuesta que vale 0", np.array([0.0, -1.0, 3.0]))
    yield edge("no falta ninguna", numbers(rng, 3, low=1))


def _classes(rng: np.random.Generator) -> Iterator[Any]:
    return ((numbers(rng, *shape, low=0, high=10),) for shape in [(2, 3), (3, 2), (4, 3), (5, 2)])


def _with_a_square(rng: np.random.Generator) -> Iterator[Any]:
    yield from _classes(rng)
    yield edge("tantos estudiantes como exámenes", numbers(rng, 2, 2, low=0, high=10))


def _weighted(rng: np.random.Generator) -> Iterator[Any]:
    for (marks,) in _classes(rng):
        weights = numbers(rng, marks.shape[1], low=0.1, high=0.6)
        marks[(marks @ weights).argmax(), 0] += 0.01  # no ties
        yield marks.round(2), weights


def _growths(rng: np.random.Generator) -> Iterator[Any]:
    for goal, most in (20.0, 12), (900.0, 3), (30.0, 15), (500.0, 2):
        yield _times(float(numbers(rng, low=1.5, high=2.5))), float(numbers(rng, low=1, high=3)), goal, most
    yield edge("x ya está en la meta", _times(2), 7.0, 5.0, 4)
    yield edge("x cae justo en la meta", _times(2), 1.0, 4.0, 9)
    yield edge("la meta no se alcanza nunca", _times(0.5), 8.0, 10.0, 3)


def _parabolas(rng: np.random.Generator) -> Iterator[Any]:
    for low, high in (0, 2), (1, 2), (-1, 3), (1, 4):
        yield _between(low, high), *numbers(rng, 2, low=1.2, high=4).tolist()


EXERCISES = [
    Exercise(
        expected=masa_corporal,
        title="Una fórmula, para todos a la vez",
        lesson=_LESSON,
        example=(np.array([80.0, 45.0]), np.array([2.0, 1.5])),
        cases=_people,
        mistakes=[
            Mistake(
                "todo el cociente al cuadrado",
                "Elevas al cuadrado también el peso, y el cuadrado es solo de la talla.",
                variant=lambda peso, talla: masa_corporal(peso**2, talla),
            ),
            Mistake(
                "falta el cuadrado",
                "Divides entre la talla, y no entre su cuadrado. La potencia se escribe con dos asteriscos.",
                variant=(lambda peso, talla: peso / talla, lambda peso, talla: peso / talla * 2),
            ),
        ],
        hints=[
            "Las operaciones entre arrays van elemento a elemento: basta una línea, con `return`.",
            "En Python la potencia es `**`, y se calcula antes que la división.",
        ],
    ),
    Exercise(
        expected=tramo,
        title="Contar desde 1",
        lesson=_LESSON,
        example=(np.array([10.0, 20.0, 30.0, 40.0, 50.0]), 2, 4),
        cases=_stretches,
        mistakes=[
            Mistake(
                "falta el primero",
                "Empiezas un elemento tarde. Python cuenta desde 0: el primer elemento es `x[0]`.",
                variant=lambda x, desde, hasta: x[desde:hasta],
            ),
            Mistake(
                "falta el último",
                "Terminas un elemento pronto. Un tramo de Python ya excluye su final, y eso compensa que se "
                "cuente desde 0.",
                variant=lambda x, desde, hasta: x[desde - 1 : hasta - 1],
            ),
            Mistake(
                "todo desplazado",
                "La longitud es la correcta, pero todo está un lugar a la derecha: Python cuenta desde 0.",
                variant=lambda x, desde, hasta: x[desde : hasta + 1],
            ),
        ],
        hints=[
            "En el ejemplo, ¿qué índices tienen en Python el 20 y el 40?",
            "`x[a:b]` va del índice `a` al `b - 1`. Solo uno de los dos extremos necesita un ajuste.",
        ],
    ),
    Exercise(
        expected=rellenar,
        title="Datos que faltan",
        lesson=_LESSON,
        example=(np.array([2.0, -1.0, 5.0, -9.0]),),
        cases=_surveys,
        mistakes=[
            Mistake(
                "media de todos",
                "En tu media entran también los negativos, que no son respuestas. Elige antes las válidas.",
                variant=lambda x: _filled(x, x < 0, x.mean()),
            ),
            Mistake(
                "el 0 no cuenta",
                "Tratas el 0 como si faltara, y es una respuesta válida: revisa tus comparaciones.",
                variant=[
                    lambda x: _filled(x, x <= 0, x[x > 0].mean()),
                    lambda x: _filled(x, x < 0, x[x > 0].mean()),
                    lambda x: _filled(x, x <= 0, x[x >= 0].mean()),
                ],
            ),
            Mistake(
                "decimales perdidos",
                "En un array de enteros, o en su copia, solo caben enteros: al guardar allí la media se "
                "pierden los decimales. `astype(float)` da una copia que los admite.",
                variant=lambda x: rellenar(x).astype(x.dtype),
            ),
        ],
        hints=[
            "Haz una máscara con las que faltan. Su negación elige las válidas.",
            "Calcula la media de las válidas, y elige con `np.where` entre ella y `x`.",
        ],
    ),
    Exercise(
        expected=centrar_filas,
        title="Cada fila, con su media",
        lesson=_LESSON,
        example=(_MARKS,),
        cases=_with_a_square,
        mistakes=[
            Mistake(
                "media de las columnas",
                "Restas la media de cada examen. `axis` es el eje que desaparece, y para tener una media por "
                "fila deben desaparecer las columnas.",
                variant=lambda notas: centrar_filas(notas.T).T,
            ),
            Mistake(
                "una sola media",
                "Restas lo mismo a todas las notas: sin `axis`, la media es la de toda la matriz.",
                variant=lambda notas: notas - notas.mean(),
            ),
            Mistake(
                "las medias no son una columna",
                "NumPy alinea las formas por la derecha, así que intenta restar una media a cada columna. "
                "Para restar una a cada fila, las medias deben formar una columna: mira `keepdims`.",
                raises=r"could not be broadcast",
            ),
        ],
        hints=[
            "Calcula primero las medias, y mira su `shape`: debe haber una por estudiante.",
            "A una matriz de forma (2, 3) se le puede restar una de forma (2, 1), pero no una de forma (2,).",
        ],
    ),
    Exercise(
        expected=mejor_estudiante,
        title="Una suma ponderada",
        lesson=_LESSON,
        example=(_MARKS, np.array([0.1, 0.1, 0.8])),
        cases=_weighted,
        mistakes=[
            Mistake(
                "fila contada desde 1",
                "La nota es la correcta, pero la fila se pide contada desde 0, como la da NumPy.",
                variant=lambda notas, pesos: tuple(np.add(mejor_estudiante(notas, pesos), (1, 0))),
            ),
            Mistake(
                "producto sin sumar",
                "`*` multiplica elemento a elemento, y deja una matriz. Falta sumar cada fila, que es lo que "
                "hace el producto de matrices.",
                variant=lambda notas, pesos: ((notas * pesos).argmax(), (notas * pesos).max()),
            ),
            Mistake(
                "resultados en otro orden",
                "Devuelves la nota y después la fila, y se piden al revés.",
                variant=lambda notas, pesos: mejor_estudiante(notas, pesos)[::-1],
            ),
        ],
        hints=[
            "El producto de la matriz por el vector de pesos da todas las notas finales.",
            "`argmax` dice dónde está el máximo y `max`, cuánto vale. Devuelve los dos, con una coma.",
        ],
    ),
    Exercise(
        expected=repetir_hasta,
        title="Un bucle con dos salidas",
        lesson=_LESSON,
        example=(_times(2), 3.0, 20.0, 10),
        cases=_growths,
        mistakes=[
            Mistake(
                "un paso de menos",
                "Cuando no llega a la meta, das un paso menos de los permitidos. `range(1, n)` excluye el "
                "final, y solo da n − 1 vueltas.",
                variant=lambda f, x, meta, maximo: repetir_hasta(f, x, meta, maximo - 1),
            ),
            Mistake(
                "no se detiene en la meta",
                "Das siempre todos los pasos. Al alcanzar la meta hay que salir del bucle.",
                variant=lambda f, x, meta, maximo: repetir_hasta(f, x, np.inf, maximo),
            ),
            Mistake(
                "mira la meta después del paso",
                "Das un paso aunque `x` ya esté en la meta. Compruébalo antes de cada paso, y no después.",
                variant=lambda f, x, meta, maximo: repetir_hasta(f, f(x), meta, maximo - 1),
            ),
            Mistake(
                "igualar la meta no basta",
                "Sigues cuando `x` es igual a la meta, y ahí ya hay que parar.",
                variant=lambda f, x, meta, maximo: repetir_hasta(f, x, np.nextafter(meta, np.inf), maximo),
            ),
        ],
        hints=[
            "Un `for` sobre `range` pone el máximo de pasos, y un `break` permite salir antes.",
            "En cada vuelta, mira si `x` ha llegado; si no, da el paso. El `return` va tras el bucle.",
        ],
    ),
    Exercise(
        expected=area_de_parabola,
        title="Una función para otra función",
        lesson=_LESSON,
        example=(_between(0, 1), 3.0, 4.0),
        cases=_parabolas,
        mistakes=[
            Mistake(
                "un valor en vez de una función",
                "`integrar` necesita la función misma, para llamarla con los `x` que quiera, y le pasas el "
                "resultado de una cuenta. Define la función, y pásale su nombre sin paréntesis.",
                raises=r"object is not callable|name 'x' is not defined",
            ),
            Mistake(
                "la función pide más argumentos",
                "`integrar` solo le da `x` a tu función. Si la defines dentro de `area_de_parabola`, ya "
                "conoce `a` y `b` sin recibirlos.",
                raises=r"missing \d required positional",
            ),
        ],
        hints=[
            "Necesitas una función de un solo argumento, `x`, que calcule la parábola.",
            "Defínela dentro de la tuya, con `def` o con `lambda`, y devuelve lo que dé `integrar` con ella.",
        ],
    ),
]
