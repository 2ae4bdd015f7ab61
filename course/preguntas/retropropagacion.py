"""Deltas, derivatives and epochs, by hand."""

import numpy as np
from wrong_lines import wrong_line

from nnetcourse.network import (
    ENTROPY,
    LOGISTIC_SQUARES,
    Network,
    error_gradient,
    logistic,
    logistic_slope,
    numerical_gradient,
    penalty_gradient,
)
from nnetcourse.questions import Dice, Slip, Variant, question
from nnetcourse.questions.writing import added, num, products, vec

PUBLIC = True

CHAIN, XOR = "07_retropropagacion", "08_xor"
_UPHILL = "subir por el gradiente"
_DOWNHILL = "El gradiente apunta hacia donde el error crece: el paso se resta."


@question(CHAIN, "Una derivada del perceptrón")
def derivada(dice: Dice) -> Variant:
    w, x, t = (
        dice.numbers(2, -1, 1, 0.5),
        np.array(dice.sample([-3, -2, -1, 1, 2, 3], 2)),
        np.array(dice.shuffled([0, 1])),
    )
    of_bias, slope = error_gradient(Network(1, 0, 1, ENTROPY, skip=True), w, x[:, None], t[:, None])
    y = logistic(w[0] + w[1] * x)
    return Variant(
        f"Una neurona logística tiene sesgo $w_0={num(w[0])}$ y peso $w_1={num(w[1])}$. Hay dos patrones, "
        f"con entradas $x={vec(x)}$ y objetivos $t={vec(t)}$. "
        r"Si $E$ es la entropía cruzada, sumada sobre los dos, ¿cuánto vale $\partial E/\partial w_1$?",
        slope,
        rf"Las salidas son $y={vec(y)}$, y $\sum(y-t)\,x={products(y - t, x)}={num(slope)}$.",
        [
            Slip("el delta al revés", -slope, "El delta es predicción menos objetivo, $y-t$."),
            Slip(
                "sin la entrada",
                of_bias,
                "Esa es la derivada del sesgo. La de un peso lleva además su entrada.",
            ),
            Slip(
                "sobra la pendiente",
                (y - t) * logistic_slope(y) @ x,
                "Con la entropía, el factor $y(1-y)$ se cancela.",
            ),
            Slip("la media", slope / 2, "El criterio suma los patrones, y su derivada también."),
        ],
        decimals=3,
    )


@question(CHAIN, "Un delta oculto")
def delta_oculto(dice: Dice) -> Variant:
    h, v = dice.number(0.1, 0.9), dice.numbers(2, -3, 3, 0.5)
    y, t = dice.numbers(2, 0.1, 0.9), np.array(dice.shuffled([0, 1]))
    output = ENTROPY.delta(y, t)
    back, slope = output @ v, h * (1 - h)
    return Variant(
        f"En un patrón, una neurona oculta logística vale $h={num(h)}$, y llega a dos salidas logísticas "
        f"con pesos $v={vec(v)}$. "
        f"Las salidas valen $y={vec(y)}$, y sus objetivos, $t={vec(t)}$. Con la entropía cruzada, "
        r"¿cuál es el delta de la neurona oculta, $\partial E/\partial z$?",
        slope * back,
        rf"Los deltas de salida son $y-t={vec(output)}$, y $\sum\delta_kv_k={num(back)}$. Por "
        f"$h(1-h)={num(slope)}$, da {num(slope * back)}.",
        [
            Slip("sin la pendiente", back, "Falta la derivada de la activación oculta, $h(1-h)$."),
            Slip(
                "sin los pesos",
                slope * output.sum(),
                "Cada delta vuelve multiplicado por el peso de su conexión.",
            ),
            Slip(
                "el delta al revés", -slope * back, "El delta de salida es predicción menos objetivo, $y-t$."
            ),
            Slip(
                "sobra la pendiente de la salida",
                slope * (output * logistic_slope(y) @ v),
                "Con la entropía, el factor $y(1-y)$ se cancela.",
            ),
        ],
        decimals=3,
    )


@question(CHAIN, "Un paso con decaimiento")
def paso_con_decaimiento(dice: Dice) -> Variant:
    w, g, rate, decay = (
        dice.number(-3, 3),
        dice.number(-2, 2),
        dice.number(0.1, 0.5),
        dice.choice([0.01, 0.05, 0.1]),
    )
    pull = penalty_gradient(np.array([w]), decay).item()
    return Variant(
        f"Un peso vale $w={num(w)}$, y la derivada del error sin penalizar respecto a él, $g={num(g)}$. Se "
        rf"minimiza $E+\lambda\sum w^2$, con $\lambda={decay}$ y tasa $\eta={num(rate)}$. ¿Cuánto vale el "
        "peso tras un paso?",
        w - rate * (g + pull),
        rf"La derivada total es $g+2\lambda w={num(g + pull)}$, y el peso queda en "
        f"${num(w)}-{products([rate], [g + pull])}={num(w - rate * (g + pull))}$.",
        [
            Slip("sin decaimiento", w - rate * g, "La penalización también tiene derivada."),
            Slip("sin el 2", w - rate * (g + pull / 2), r"La derivada de $\lambda w^2$ es $2\lambda w$."),
            Slip(
                "decaimiento sin tasa",
                w - rate * g - pull,
                "La tasa multiplica toda la derivada, con la penalización.",
            ),
            Slip(_UPHILL, w + rate * (g + pull), _DOWNHILL),
        ],
        decimals=3,
    )


@question(CHAIN, "Diferencias finitas")
def diferencias_finitas(dice: Dice) -> Variant:
    a, w, step = dice.integer(2, 6), dice.number(-3, 3, 0.5), dice.number(0.1, 0.5)
    slope = numerical_gradient(lambda v: a * v[0] ** 3, [w], step).item()
    above, below = a * (w + step) ** 3, a * (w - step) ** 3
    return Variant(
        f"¿Qué derivada dan las diferencias finitas **centradas** para $E(w)={a}w^3$, en $w={num(w)}$ y "
        rf"con paso $\varepsilon={num(step)}$?",
        slope,
        f"$E({num(w + step)})={num(above)}$ y $E({num(w - step)})={num(below)}$. Su diferencia, entre "
        rf"$2\varepsilon$, da {num(slope)}.",
        [
            Slip("dividir entre ε", 2 * slope, r"Los dos puntos distan $2\varepsilon$."),
            Slip(
                "solo hacia delante",
                (above - a * w**3) / step,
                r"Las centradas comparan $w+\varepsilon$ con $w-\varepsilon$.",
            ),
            Slip(
                "la derivada exacta",
                3 * a * w**2,
                "Esa es la exacta. Con un paso tan grande, la aproximación se aparta de ella.",
            ),
        ],
        decimals=3,
    )


@question(CHAIN, "¿Qué línea falla?")
def linea_del_gradiente(dice: Dice) -> Variant:
    (b, w, c, v), x, t = map(num, dice.numbers(4, 0.2, 0.9)), dice.integer(2, 5), dice.integer(2, 9)
    lines = [
        (
            f"h = logistic({b} + {w} * {x})",
            [f"h = logistic({w} * {x})", f"h = {b} + logistic({w} * {x})"],
            "la capa oculta",
            "el sesgo se suma antes de activar",
        ),
        (
            f"y = {c} + {v} * h",
            [f"y = logistic({c} + {v} * h)", f"y = {c} + {v} * {x}"],
            "la salida",
            "la salida es lineal en `h`",
        ),
        (
            f"delta_y = 2 * (y - {t})",
            [f"delta_y = y - {t}", f"delta_y = 2 * ({t} - y)", f"delta_y = 2 * (y - {t}) * y * (1 - y)"],
            "el delta de salida",
            "con salida lineal, el delta de $(t-y)^2$ es $2(y-t)$",
        ),
        (
            f"delta_h = delta_y * {v} * h * (1 - h)",
            [
                f"delta_h = delta_y * {w} * h * (1 - h)" if w != v else "delta_h = delta_y * h * (1 - h)",
                f"delta_h = delta_y * {v} * y * (1 - y)",
            ],
            "el delta oculto",
            "el delta vuelve por el peso de salida, y se multiplica por $h(1-h)$",
        ),
        (
            f"derivada = delta_h * {x}",
            ["derivada = delta_h * h", f"derivada = delta_y * {x}"],
            "la derivada",
            "la derivada es el delta de la neurona a la que llega el peso, por lo que entra por él",
        ),
    ]
    return wrong_line(
        dice,
        f"Una red 1-1-1 con salida lineal tiene pesos $w={vec(map(float, (b, w, c, v)))}$, en el orden de "
        f"`wts`. Se busca la derivada de $(t-y)^2$ respecto a `i1->h1`, con $x={x}$ y $t={t}$. ¿Qué línea "
        "está mal?",
        lines,
    )


@question(XOR, "Una derivada de la salida")
def derivada_xor(dice: Dice) -> Variant:
    h, w, t = dice.numbers(2, 0.1, 0.9), dice.numbers(2, -1.5, 1.5), dice.integer(0, 1)
    o = logistic(h @ w)
    delta = float(LOGISTIC_SQUARES.delta(o, np.array(t))) / 2
    return Variant(
        f"En la red del XOR, un patrón con objetivo $t={t}$ da $h_1={num(h[0])}$ y $h_2={num(h[1])}$. La "
        f"salida $o$ es logística, sin sesgo, y las recibe con pesos $w_5={num(w[0])}$ y $w_6={num(w[1])}$. "
        r"Si $E_p=\frac{1}{2}(t-o)^2$, ¿cuánto vale $\partial E_p/\partial w_5$?",
        delta * h[0],
        rf"$o=\ell({num(h @ w)})={num(float(o))}$, y $\delta=(o-t)\,o\,(1-o)={num(delta, 5)}$. Por $h_1$, "
        f"da {num(delta * h[0], 5)}.",
        [
            Slip(
                "sin la pendiente",
                (o - t) * h[0],
                "Con mínimos cuadrados, el delta lleva el factor $o(1-o)$.",
            ),
            Slip(
                "sin la entrada", delta, "Ese es el delta. Falta multiplicarlo por lo que entra por el peso."
            ),
            Slip(
                "el peso por la entrada",
                delta * w[0],
                "El delta se multiplica por $h_1$, no por el propio peso.",
            ),
            Slip("el delta al revés", -delta * h[0], "La derivada lleva $o-t$: predicción menos objetivo."),
        ],
        decimals=4,
    )


@question(XOR, "Una época por lotes")
def epoca_por_lotes(dice: Dice) -> Variant:
    w, g, rate = dice.number(-1, 1), dice.numbers(4, -0.12, 0.12, 0.01), dice.choice([0.25, 0.5, 2, 2.5])
    new = w - rate * g.mean()
    return Variant(
        f"Un peso vale $w={num(w)}$, y las derivadas de los cuatro patrones respecto a él son "
        rf"$g={vec(g)}$. ¿Cuánto vale tras una época por lotes, con el gradiente medio y $\eta={rate}$?",
        new,
        f"La media es ${num(g.sum())}/4={num(g.mean())}$, y el peso queda en "
        f"${num(w)}-{products([rate], [g.mean()])}={num(new, 6)}$.",
        [
            Slip(
                "sumar sin promediar",
                w - rate * g.sum(),
                "La suma de las derivadas se divide entre los cuatro patrones.",
            ),
            Slip(_UPHILL, w + rate * g.mean(), _DOWNHILL),
            Slip("sin la tasa", w - g.mean(), r"El gradiente medio se multiplica por $\eta$."),
            Slip(
                "solo el último patrón",
                w - rate * g[-1],
                "Por lotes, se acumulan las derivadas de todos los patrones.",
            ),
        ],
        decimals=4,
    )


@question(XOR, "¿Mejor que no saber nada?")
def error_medio(dice: Dice) -> Variant:
    o, t = dice.numbers(4, 0.3, 0.7, 0.01), np.array([0, 1, 0, 1])
    error = float(LOGISTIC_SQUARES.error(o[:, None], t[:, None])) / 8
    return Variant(
        f"Una red responde $o={vec(o)}$ a los patrones del XOR, cuyos objetivos son $t={vec(t)}$. Con "
        r"$E_p=\frac{1}{2}(t-o)^2$, ¿cuál es su error medio?",
        error,
        f"Los cuadrados suman ${added((t - o) ** 2)}={num(8 * error)}$. La mitad, entre cuatro, es "
        f"{num(error, 5)}: "
        f"{'menos' if error < 0.125 else 'no menos'} que el 0.125 de responder siempre 0.5.",
        [
            Slip("sin el ½", 2 * error, "Aquí el error de cada patrón lleva un ½."),
            Slip("sumar sin promediar", 4 * error, "El error medio divide entre los cuatro patrones."),
            Slip("el criterio de nnet", 8 * error, "Esa es la suma de cuadrados: faltan el ½ y la media."),
        ],
        decimals=4,
    )
