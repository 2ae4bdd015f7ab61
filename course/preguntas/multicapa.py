"""A hidden layer, and regression with it."""

import numpy as np

from nnetcourse.network import LINEAR_SQUARES, Network, logistic, predict
from nnetcourse.questions import Dice, Slip, Variant, question
from nnetcourse.questions.writing import added, code, factor, num, products, table, vec

PUBLIC = True

LAYERS, REGRESSION = "03_perceptron_multicapa", "04_regresion"


@question(LAYERS, "Contar los pesos")
def numero_de_pesos(dice: Dice) -> Variant:
    inputs, hidden, outputs = dice.integer(2, 9), dice.integer(2, 9), dice.integer(2, 5)
    skip = dice.choice([True, False])
    count, direct = Network(inputs, hidden, outputs, skip=skip).n_weights, inputs * outputs
    other = Network(inputs, hidden, outputs, skip=not skip).n_weights
    return Variant(
        f"¿Cuántos pesos, sesgos incluidos, tiene una red {inputs}-{hidden}-{outputs} "
        f"**{'con' if skip else 'sin'}** conexiones *skip*?",
        count,
        f"Cada neurona oculta recibe {1 + inputs}, y cada salida, {1 + hidden + skip * inputs}: "
        f"${products([hidden, outputs], [1 + inputs, 1 + hidden + skip * inputs])}={count}$.",
        [
            Slip(
                "sin sesgos", count - hidden - outputs, "Cada neurona oculta y cada salida tienen su sesgo."
            ),
            Slip("un sesgo por capa", count - hidden - outputs + 2, "Hay un sesgo por neurona, no por capa."),
            Slip(
                "las conexiones skip",
                other,
                f"Con *skip*, y solo entonces, cada entrada llega a cada salida: {direct} pesos más.",
            ),
        ],
    )


@question(LAYERS, "Hacia delante")
def propagacion(dice: Dice) -> Variant:
    w, x = dice.numbers(7, -2, 2, 0.5), dice.number(-2, 2, 1)
    y = predict(Network(1, 2, 1), w, np.array([[x]])).item()
    z = w[[0, 2]] + w[[1, 3]] * x
    h = logistic(z)
    return Variant(
        "Una red 1-2-1 tiene neuronas ocultas logísticas y salida lineal. Sus pesos, en el orden de `wts`, "
        f"son $w={vec(w)}$. "
        f"¿Qué predice para $x={num(x)}$?",
        y,
        f"Las sumas ocultas son $z={vec(z)}$, y sus logísticas, $h={vec(h)}$. La salida es "
        f"${num(w[4])}+{products(w[5:], h)}={num(y)}$.",
        [
            Slip("ocultas sin activación", w[4] + w[5:] @ z, "Las sumas ocultas pasan por la logística."),
            Slip("salida logística", float(logistic(y)), "La salida es lineal: su suma se queda como está."),
            Slip(
                "sin el sesgo de la salida", y - w[4], "El quinto peso es el sesgo de la salida, y se suma."
            ),
            Slip(
                "el sesgo al final",
                w[6] + w[4:6] @ logistic(w[[1, 3]] + w[[0, 2]] * x),
                "En `wts`, el sesgo de cada neurona va delante de sus pesos.",
            ),
        ],
        decimals=3,
    )


@question(LAYERS, "Buscar un peso")
def posicion_del_peso(dice: Dice) -> Variant:
    inputs, hidden, outputs = dice.integer(2, 6), dice.integer(2, 6), dice.integer(2, 3)
    h, k = dice.integer(1, hidden), dice.integer(1, outputs)
    names = [name for unit in Network(inputs, hidden, outputs).connections() for name in unit]
    index = names.index(f"h{h}->o{k}")
    return Variant(
        f"En una red {inputs}-{hidden}-{outputs} sin *skip*, el peso `h{h}->o{k}` es `wts[i]`. ¿Cuánto vale "
        "`i` en Python?",
        index,
        f"Delante van los {hidden * (1 + inputs)} pesos de la capa oculta, {(k - 1) * (1 + hidden)} de "
        f"otras salidas, el sesgo de `o{k}` y "
        f"{h - 1} de otras neuronas ocultas. Son {index}, y se cuenta desde 0.",
        [
            Slip("contar desde 1", index + 1, "En Python, el primer peso es `wts[0]`."),
            Slip(
                "sin sesgos", index - hidden - k, "Los sesgos también están en `wts`: uno abre cada neurona."
            ),
            Slip(
                "la salida primero",
                index - hidden * (1 + inputs),
                "Antes van todos los pesos de la capa oculta.",
            ),
        ],
    )


@question(REGRESSION, "El centro de un escalón")
def escalon(dice: Dice) -> Variant:
    bias, slope, level, height = dice.numbers(4, -9, 9)
    return Variant(
        "Este es el resumen de una red 1-1-1 con salida lineal, cuya curva es un escalón suave."
        + table(["`b->h1`", "`i1->h1`", "`b->o`", "`h1->o`"], [bias, slope, level, height])
        + "¿En qué valor de la entrada está centrado el escalón?",
        -bias / slope,
        f"Donde la suma de la neurona oculta vale 0: ${num(bias)}+{factor(slope)}x=0$, es decir, "
        f"$x={num(-bias / slope)}$.",
        [
            Slip("el signo", bias / slope, r"Al despejar $\alpha_h+w_{1h}x=0$, el sesgo cambia de signo."),
            Slip(
                "el cociente al revés",
                -slope / bias,
                r"Es el sesgo lo que se divide por el peso de la entrada.",
            ),
            Slip(
                "los pesos de la salida",
                -level / height,
                "Esos dan el nivel y la altura del escalón, no su posición.",
            ),
        ],
        decimals=2,
    )


@question(REGRESSION, "El valor del criterio")
def suma_de_cuadrados(dice: Dice) -> Variant:
    t = dice.numbers(4, 12, 32, 1)
    y = t + dice.numbers(4, -3, 3)
    error = float(LINEAR_SQUARES.error(y[:, None], t[:, None]))
    return Variant(
        f"Una red con `linout=True` y sin decaimiento predice $y={vec(y)}$ para sus cuatro patrones, cuyos "
        f"objetivos son $t={vec(t)}$. ¿Cuánto vale su `value`?",
        error,
        f"Los residuos son ${vec(t - y)}$, y sus cuadrados suman ${added((t - y) ** 2)}={num(error)}$.",
        [
            Slip("la media", error / 4, "`nnet` suma los cuadrados, sin dividir por el número de patrones."),
            Slip("el factor ½", error / 2, "El criterio de `nnet` no lleva el ½."),
            Slip("sin elevar al cuadrado", np.abs(t - y).sum(), "Cada residuo se eleva al cuadrado."),
            Slip(
                "el cuadrado de la suma",
                (t - y).sum() ** 2,
                "Primero se eleva cada residuo, y después se suma.",
            ),
        ],
        decimals=2,
    )


@question(REGRESSION, "Leer una traza")
def traza(dice: Dice) -> Variant:
    rows, variance = dice.integer(20, 60), dice.integer(10, 50)
    total, state = (rows - 1) * variance, dice.integer(0, 2)
    line = round(total * dice.number(0.2, 0.4, 0.01))
    final = (total + dice.number(0, 0.01, 0.001), line * dice.number(0.6, 0.85, 0.001))[state > 0]
    lines = [f"initial  value {total * dice.number(9, 13, 0.001):.6f}"]
    lines += [f"iter  10 value {final * dice.number(1.2, 1.4, 0.001):.6f}"] * (state > 0)
    lines += [f"final  value {final:.6f}", "stopped after 15 iterations" if state == 2 else "converged"]
    readings = [
        (
            "Se ha atascado: predice una constante",
            "ver un atasco",
            "Una red que predice la media deja un error de $(n-1)s^2$, y este es mucho menor.",
        ),
        (
            "Ha convergido, y ajusta mejor que la recta",
            "dar el ajuste por bueno",
            "Hacen falta dos cosas: que diga `converged`, y que el valor final sea menor que el de la recta.",
        ),
        (
            "Ha agotado las iteraciones: hay que subir `maxit`",
            "echar en falta iteraciones",
            "Eso lo anuncia `stopped after`. Con `converged`, el error ya no baja.",
        ),
        (
            "Predice datos nuevos mejor que la recta",
            "confundir ajustar con predecir",
            "La traza solo habla de los datos de entrenamiento.",
        ),
    ]
    return Variant(
        f"Una respuesta tiene varianza $s^2={variance}$ en $n={rows}$ patrones, y la recta de regresión "
        f"deja una suma de cuadrados $E={line}$. Esta es la traza de una red. ¿Qué puedes asegurar?"
        + code("\n".join(lines), language="text"),
        readings[state][0],
        f"Predecir siempre la media deja $(n-1)s^2={total}$; la recta, {line}; y la red, {num(final, 1)}. "
        + (
            "No mejora a la media, aunque diga `converged`.",
            "Y termina con `converged`.",
            "Pero `stopped after` dice que no ha terminado.",
        )[state],
        [Slip(name, text, why) for text, name, why in readings if text != readings[state][0]],
    )
