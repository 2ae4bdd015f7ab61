"""Scaling, overfitting, and choosing a model fairly."""

from typing import Any

import numpy as np
from wrong_lines import wrong_line

from nnetcourse.network import penalty
from nnetcourse.questions import Dice, Slip, Variant, question
from nnetcourse.questions.writing import added, num, table, vec

PUBLIC = True

OVERFITTING, FOLDS, LABORATORY = "05_sobreajuste", "06_validacion_cruzada", "11_laboratorio"


def _errors(axes: Any, x: Any, training: Any, other: Any, names: tuple[str, str]) -> None:
    axes.plot(x, training, "k--", label="entrenamiento")
    axes.plot(x, other, "k", label=names[1])
    axes.set(xlabel=names[0], ylabel="error", ylim=(0, 1.3 * max(other)))
    axes.legend(ncols=2, loc="upper center", frameon=False, borderaxespad=0)
    axes.grid(color="0.85")


def _errors_in_words(x: Any, training: Any, other: Any, names: tuple[str, str]) -> str:
    """The text of the figure that ``_errors`` draws, at the few places that it is given."""
    readings = [
        f"{names[0]} = {num(place, 5)}: {num(one, 2)} y {num(another, 2)}"
        for place, one, another in zip(x, training, other, strict=True)
    ]
    return f"Dos curvas de error, «entrenamiento» y «{names[1]}», en ese orden. {'; '.join(readings)}."


@question(OVERFITTING, "Tipificar un dato nuevo")
def tipificar(dice: Dice) -> Variant:
    x, new = np.array(dice.sample(range(1, 16), 4), dtype=float), dice.integer(1, 20)
    gap, spread, both = new - x.mean(), x.std(ddof=1), np.append(x, new)
    return Variant(
        f"Una red se ha entrenado con la variable $x={vec(x)}$, tipificada como lo hace `scale`. Llega un "
        f"dato nuevo, $x_0={new}$. ¿Qué valor hay que darle a la red?",
        gap / spread,
        f"En el entrenamiento, la media es {num(x.mean())} y $s^2={num(3 * spread**2)}/3$, así que "
        f"$s={num(spread)}$. Queda $({new}-{num(x.mean())})/{num(spread)}={num(gap / spread)}$.",
        [
            Slip("dividir entre n", gap / x.std(), "La varianza de `scale` divide entre $n-1$."),
            Slip(
                "dividir por la varianza",
                gap / spread**2,
                "Se divide por la desviación típica, que es su raíz.",
            ),
            Slip(
                "contar el dato nuevo",
                (new - both.mean()) / both.std(ddof=1),
                "La media y la desviación son las del entrenamiento: el dato nuevo no las cambia.",
            ),
        ],
        decimals=3,
    )


@question(OVERFITTING, "Volver a las unidades")
def unidades(dice: Dice) -> Variant:
    mean, spread, error = dice.integer(10, 40), dice.number(2, 8, 0.5), dice.number(0.1, 0.6, 0.01)
    return Variant(
        f"Una respuesta de media $m={mean}$ y desviación típica $s={num(spread)}$ se ha tipificado, y así "
        f"la red tiene un error cuadrático medio $e={num(error)}$. ¿Cuál es ese error en las unidades "
        "originales?",
        error * spread**2,
        "Cada residuo se multiplica por $s$, y su cuadrado, por $s^2$: "
        rf"${num(error)}\cdot {num(spread**2)}={num(error * spread**2)}$.",
        [
            Slip("multiplicar por s", error * spread, "El error es cuadrático: se multiplica por $s^2$."),
            Slip(
                "tratarlo como una predicción",
                mean + error * spread,
                "Así se deshace una predicción. En un residuo, la media se cancela.",
            ),
            Slip(
                "sumar la media",
                mean + error * spread**2,
                "La media se cancela al restar la predicción del objetivo.",
            ),
        ],
        decimals=2,
    )


@question(OVERFITTING, "Qué hay en value")
def penalizacion(dice: Dice) -> Variant:
    w, decay = dice.numbers(4, -3, 3, 0.5), dice.choice([0.01, 0.02, 0.05, 0.1])
    value, cost = dice.number(4, 9, 0.01), float(penalty(w, decay))
    return Variant(
        rf"Una red 1-1-1, ajustada con decaimiento $\lambda={decay}$, acaba con `value` = {num(value)}. Sus "
        f"pesos, en el orden de `wts`, son $w={vec(w)}$. ¿Cuánto suman los cuadrados de sus residuos?",
        value - cost,
        rf"`value` es $E+\lambda\sum w^2$, con $\sum w^2={added(w**2)}={num(w @ w)}$. Luego "
        f"$E={num(value)}-{num(cost)}={num(value - cost)}$.",
        [
            Slip("tomar value por el error", value, "Con decaimiento, `value` incluye la penalización."),
            Slip("sumar la penalización", value + cost, "`value` ya la incluye: hay que restarla."),
            Slip(
                "no penalizar los sesgos",
                value - float(penalty(w[1::2], decay)),
                "La suma recorre todos los pesos, también los sesgos.",
            ),
            Slip("el factor ½", value - cost / 2, r"La penalización es $\lambda\sum w^2$, sin ½."),
        ],
        decimals=3,
    )


@question(OVERFITTING, "Elegir el decaimiento")
def curva_en_u(dice: Dice) -> Variant:
    best, rows = dice.integer(-4, -1), dice.integer(20, 80)
    powers = np.linspace(-5, 1, 61)
    training = dice.number(0.2, 0.4, 0.01) + 0.9 * ((powers + 5) / 6) ** 3
    # A valley at ``best``, above the training error everywhere.
    new = (
        np.maximum(training, np.interp(best, powers, training))
        + 0.1
        + 0.35 * np.tanh(0.4 * (powers - best) ** 2)
    )
    new += 0.2 * np.maximum(best - powers, 0) + 0.06 * np.maximum(powers - best, 0)

    names = "λ", "datos nuevos"

    def figure(axes: Any) -> None:
        _errors(axes, powers, training, new, names)
        axes.set_xticks(range(-5, 2), [num(10.0**power, 5) for power in range(-5, 2)])

    def decay(power: int) -> str:
        return rf"$\lambda={num(10.0**power, 5)}$"

    return Variant(
        rf"Una red se ha ajustado a {rows} patrones con varios decaimientos $\lambda$. ¿Cuál eliges?",
        decay(best),
        "El que da menos error con datos nuevos. A su izquierda hay sobreajuste; a su derecha, la red es "
        "demasiado rígida.",
        [
            Slip(
                "mirar el entrenamiento",
                decay(-5),
                "El error de entrenamiento siempre prefiere no penalizar.",
            ),
            Slip(
                "cuanto más, mejor",
                decay(1),
                "Con tanto decaimiento suben los dos errores: la red es demasiado rígida.",
            ),
            Slip(
                "pasarse del mínimo", decay(best + 1), "Ahí el error con datos nuevos ya ha vuelto a subir."
            ),
        ],
        figure=figure,
        alt=_errors_in_words(10 ** powers[::10], training[::10], new[::10], names),
    )


@question(FOLDS, "El error de validación cruzada")
def error_de_validacion(dice: Dice) -> Variant:
    parts = [dice.numbers(size, -4, 4, 1) for size in dice.shuffled([3, 2, 2])]
    errors, every = np.array([np.mean(part**2) for part in parts]), np.concatenate(parts)
    return Variant(
        "Siete filas se reparten en tres partes. Los residuos de cada una, con el modelo que no la vio, son "
        + "$r_1={}$, $r_2={}$ y $r_3={}$. ".format(*map(vec, parts))
        + "¿Cuánto vale VC, el promedio de los errores cuadráticos medios de las partes?",
        errors.mean(),
        f"Los tres errores cuadráticos medios son ${vec(errors)}$, y su media, {num(errors.mean())}.",
        [
            Slip(
                "juntar las partes",
                np.mean(every**2),
                "Se promedia cada parte, y después las tres: no tienen el mismo tamaño.",
            ),
            Slip(
                "sumas en vez de medias",
                every @ every / 3,
                "El error de una parte se divide por su número de filas.",
            ),
            Slip(
                "quedarse con la mejor", errors.min(), "Cuentan todas las partes, no solo la que sale mejor."
            ),
            Slip("sin promediar", errors.sum(), "Falta dividir por el número de partes."),
        ],
        decimals=2,
    )


@question(FOLDS, "Cuánto cuesta validar")
def numero_de_ajustes(dice: Dice) -> Variant:
    sizes, decays = (
        sorted(dice.sample(range(1, 9), dice.integer(2, 4))),
        [0, 0.001, 0.01, 0.1][-dice.integer(2, 4) :],
    )
    folds, repeats = dice.choice([4, 5, 8, 10]), dice.integer(2, 6)
    each = folds * repeats
    count = len(sizes) * len(decays) * each
    return Variant(
        f"Pruebas todas las combinaciones de `size={sizes}` y `decay={decays}` por validación cruzada, con "
        f"$K={folds}$ partes y $R={repeats}$ repeticiones. "
        "Después ajustas el modelo final. Con un solo arranque por ajuste, ¿cuántas redes ajustas en total?",
        count + 1,
        "Una por candidato, parte y repetición, y la final: "
        rf"${len(sizes)}\cdot {len(decays)}\cdot {folds}\cdot {repeats}+1={count + 1}$.",
        [
            Slip(
                "sin el modelo final",
                count,
                "Las redes de los turnos se tiran: la final se ajusta con todos los datos.",
            ),
            Slip(
                "una red por reparto",
                count // folds + 1,
                "Cada parte se examina con una red ajustada desde cero.",
            ),
            Slip(
                "sumar en vez de combinar",
                (len(sizes) + len(decays)) * each + 1,
                "Cada tamaño se prueba con cada decaimiento.",
            ),
        ],
    )


@question(FOLDS, "¿Dónde está la fuga?")
def fuga(dice: Dice) -> Variant:
    part, size, decay = dice.integer(1, 10), dice.integer(2, 8), dice.choice([0.001, 0.01, 0.1])
    fit = f'red = nnet("y ~ .", {{}}, size={size}, decay={decay}, linout=True)'
    # Each line, its faulty forms, what doubting it is called, and what it must do.
    lines = [
        (
            f"ent, pru = datos[parte != {part}], datos[parte == {part}]",
            [
                f"ent, pru = datos, datos[parte == {part}]",
                f"ent, pru = datos[parte >= {part}], datos[parte == {part}]",
            ],
            "el reparto",
            "ninguna fila puede estar en los dos lados",
        ),
        (
            "ent01 = scale(ent)",
            ["ent01 = scale(ent, datos)", "ent01 = scale(ent, pru)"],
            "tipificar el entrenamiento",
            "el entrenamiento se tipifica con su propia media y su desviación",
        ),
        (
            "pru01 = scale(pru, ent)",
            ["pru01 = scale(pru)", "pru01 = scale(pru, datos)"],
            "tipificar la prueba",
            "la prueba se tipifica con la media y la desviación del entrenamiento",
        ),
        (
            fit.format("ent01"),
            [fit.format("scale(datos, ent)"), fit.format("pru01")],
            "el ajuste",
            "la red solo puede ver el entrenamiento",
        ),
    ]
    return wrong_line(
        dice,
        "Este es un turno de validación cruzada; `scale(a, b)` tipifica `a` con la media y la desviación de "
        "`b`. Un error deja que la parte de prueba influya en lo que se aprende. ¿Qué línea está mal?",
        lines,
    )


@question(LABORATORY, "Diagnosticar un ajuste")
def diagnostico(dice: Dice) -> Variant:
    state, size, last = dice.integer(0, 3), dice.integer(2, 12), dice.choice([60, 80, 100, 150, 200])
    floor, pace, t = dice.number(0.1, 0.2, 0.01), dice.number(9, 14, 1), np.linspace(0, 1, 61)
    fall = np.exp(-pace * t)
    curves: list[tuple[Any, Any]] = [
        (0.02 + 0.9 * fall, floor + 0.7 * t**1.5),
        (0.65 + 0.3 * fall, 0.04),
        (0.95 - 0.5 * t**0.9, 0.04),
        (0.55 + 0.3 * fall + 0.3 * t * (-1) ** np.arange(61), 0.04),
    ]
    training, gap = curves[state]
    test, names = training + gap, ("iteración", "prueba")
    readings = [
        (
            "Más decaimiento",
            "ver sobreajuste",
            "En el sobreajuste, el error de entrenamiento baja mientras el de prueba sube.",
        ),
        (
            "Más neuronas",
            "ver falta de capacidad",
            "Cuando falta capacidad, los dos errores se estabilizan juntos, y altos.",
        ),
        (
            "Más iteraciones",
            "ver un ajuste sin terminar",
            "Faltan iteraciones si los dos errores siguen bajando al parar.",
        ),
        (
            "Una tasa menor",
            "culpar a la tasa",
            "Con una tasa demasiado grande, el error oscila o se dispara.",
        ),
    ]

    def figure(axes: Any) -> None:
        _errors(axes, t * last, training, test, names)

    return Variant(
        f"Una red de {size} neuronas ocultas da estas curvas con cualquier semilla, por descenso por "
        f"gradiente. Un buen modelo tendría un error de {num(floor)}. ¿Qué pruebas primero?",
        readings[state][0],
        readings[state][2],
        [Slip(name, text, why) for text, name, why in readings if text != readings[state][0]],
        figure=figure,
        # An odd stride, so that an oscillation shows.
        alt=_errors_in_words(np.round(t * last)[::15], training[::15], test[::15], names),
    )


@question(LABORATORY, "Elegir, y después examinar")
def cifra_honesta(dice: Dice) -> Variant | None:
    sizes = sorted(dice.sample(range(1, 13), 4))
    training = sorted(dice.sample(range(30, 70), 4), reverse=True)
    errors = np.column_stack([training, dice.sample(range(75, 120), 4), dice.sample(range(75, 130), 4)]) / 10
    by_training, chosen, by_test = errors.argmin(axis=0)
    if np.sort(errors[:, 1])[1] - errors[chosen, 1] < 0.75:
        return None
    return Variant(
        "Alguien ha calculado tres errores para cada candidato. Si eliges el modelo como es debido, ¿qué "
        "cifra publicas como su error con datos nuevos?"
        + table(
            ["`size`", "Entrenamiento", "Validación cruzada", "Prueba"],
            *([size, *row] for size, row in zip(sizes, errors, strict=True)),
        ),
        errors[chosen, 2],
        f"La validación cruzada elige `size={sizes[chosen]}`, y se publica su error de prueba, que no ha "
        "intervenido en la elección.",
        [
            Slip(
                "elegir con la prueba",
                errors[by_test, 2],
                "Si la prueba sirve para elegir, ya no es una prueba.",
            ),
            Slip(
                "publicar la validación",
                errors[chosen, 1],
                "Es optimista: ese modelo ha ganado precisamente por tenerla baja.",
            ),
            Slip(
                "elegir con el entrenamiento",
                errors[by_training, 2],
                "El entrenamiento siempre prefiere la red mayor.",
            ),
        ],
        decimals=2,
    )
