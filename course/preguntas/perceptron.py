"""One neuron, and classifying with it."""

from typing import Any

import numpy as np

from nnetcourse.network import ENTROPY, logistic, softmax
from nnetcourse.questions import Dice, Slip, Variant, question
from nnetcourse.questions.writing import added, num, products, table, vec

PUBLIC = True

NEURON, CLASSIFYING = "01_perceptron_simple", "02_clasificacion"
SIGN = "signo del exponente", r"La logística es $1/(1+e^{-z})$: crece con $z$, y pasa de 0.5 si $z>0$."


@question(NEURON, "La salida de una neurona")
def neurona(dice: Dice) -> Variant:
    bias, w, x = dice.number(-1, 1), dice.numbers(2, -1, 1), dice.numbers(2, -3, 3, 1)
    z = bias + w @ x
    return Variant(
        rf"Una neurona logística tiene sesgo $\alpha={num(bias)}$ y pesos $w={vec(w)}$. "
        f"¿Cuál es su salida para la entrada $x={vec(x)}$?",
        float(logistic(z)),
        f"$z={num(bias)}+{products(w, x)}={num(z)}$, e $y=1/(1+e^{{{num(-z)}}})={num(float(logistic(z)))}$.",
        [
            Slip(
                "sin sesgo",
                float(logistic(z - bias)),
                r"La suma empieza por el sesgo: $z=\alpha+\sum w_ix_i$.",
            ),
            Slip("sin activación", z, "Esa es la suma $z$. Falta pasarla por la logística."),
            Slip(SIGN[0], float(logistic(-z)), SIGN[1]),
        ],
        decimals=3,
    )


@question(NEURON, "Leer una frontera")
def frontera(dice: Dice) -> Variant | None:
    a, b = dice.numbers(2, -4, 4, 1)
    if abs(a) == abs(b):
        return None
    # The line through (a, 0) and (0, b).
    bias, w1, w2 = dice.choice([-1, 1]) * np.array([-a * b, b, a])

    def figure(axes: Any) -> None:
        x = np.array([-5, 5])
        axes.fill_between(x, -(bias + w1 * x) / w2, 99 * np.sign(w2), color="0.56")
        axes.plot(x, -(bias + w1 * x) / w2, "k", [a, 0], [0, b], "ko")
        axes.set(xlim=x, ylim=x, xticks=range(-4, 5), yticks=range(-4, 5), xlabel="x₁", ylabel="x₂")
        axes.grid(color="0.25", linewidth=0.3)

    def neuron(bias: float, *w: float) -> str:
        return rf"$\alpha={num(bias)}$, $w={vec(w)}$"

    return Variant(
        "Una neurona con activación umbral vale 1 en la zona gris, y 0 en la blanca. ¿Cuáles son su sesgo y "
        "sus pesos?",
        neuron(bias, w1, w2),
        rf"La suma $\alpha+w_1x_1+w_2x_2$ debe anularse en ${vec([a, 0])}$ y en ${vec([0, b])}$. En el "
        "origen "
        r"vale $\alpha$, que es "
        f"{'positivo: el origen es gris' if bias > 0 else 'negativo: el origen es blanco'}.",
        [
            Slip(
                "el lado contrario",
                neuron(-bias, -w1, -w2),
                "La recta es esa, pero $w$ apunta hacia el lado del 1.",
            ),
            Slip(
                "los cortes como pesos, y el lado contrario",
                neuron(-bias, -w2, -w1),
                r"La recta corta el eje $x_1$ en $-\alpha/w_1$, y $w$ apunta hacia el lado del 1.",
            ),
            Slip(
                "los cortes como pesos",
                neuron(bias, w2, w1),
                r"La recta corta el eje $x_1$ en $-\alpha/w_1$.",
            ),
        ],
        figure=figure,
        alt=f"Una recta corta el eje x₁ en {num(a)} y el eje x₂ en {num(b)}, y parte el plano en dos zonas. "
        f"El origen queda en la {'gris' if bias > 0 else 'blanca'}.",
    )


@question(NEURON, "La entropía cruzada")
def entropia(dice: Dice) -> Variant:
    y, t = dice.numbers(3, 0.1, 0.9, 0.05), np.array(dice.shuffled([0, 1, dice.integer(0, 1)]))
    error, given = float(ENTROPY.error(y[:, None], t[:, None])), np.where(t, y, 1 - y)
    return Variant(
        f"Una salida logística da $y={vec(y)}$ en tres patrones cuyos objetivos son $t={vec(t)}$. "
        "¿Cuánto vale la entropía cruzada $E$, sumada sobre los tres?",
        error,
        "Cada patrón paga menos el logaritmo de la probabilidad dada a lo que ocurrió: "
        "$E=" + "".join(rf"-\ln {num(p)}" for p in given) + f"={num(error)}$.",
        [
            Slip("solo los unos", -np.log(y) @ t, r"Los patrones con $t=0$ también pagan: $-\ln(1-y)$."),
            Slip(
                "ignorar el objetivo",
                -np.log(y).sum(),
                "Si $t=0$, la probabilidad de lo que ocurrió es $1-y$.",
            ),
            Slip(
                "logaritmo decimal", error / np.log(10), "El logaritmo es el neperiano: la tecla ln, no log."
            ),
            Slip("la media", error / 3, "El criterio suma los patrones, sin dividir."),
        ],
        decimals=3,
    )


@question(NEURON, "De salidas a probabilidades")
def probabilidad_softmax(dice: Dice) -> Variant | None:
    y, k = dice.numbers(3, -2, 3, 0.5), dice.integer(0, 2)
    if not y.sum() or softmax(y)[k] < 0.05:
        return None
    return Variant(
        f"Las tres salidas lineales de una red valen $y={vec(y)}$. "
        f"¿Qué probabilidad da *softmax* a la clase $k={k + 1}$?",
        softmax(y)[k],
        "Su exponencial, entre la suma de las tres: "
        f"${num(np.exp(y[k]))}/({added(np.exp(y))})={num(softmax(y)[k])}$.",
        [
            Slip("sin exponenciales", y[k] / y.sum(), "Antes de dividir por la suma se toman exponenciales."),
            Slip(
                "una logística", float(logistic(y[k])), "Las clases compiten: el denominador suma las tres."
            ),
            Slip("signo del exponente", softmax(-y)[k], "Es $e^{y_k}$: a mayor salida, mayor probabilidad."),
        ],
        decimals=3,
    )


@question(CLASSIFYING, "Predecir con el resumen")
def prediccion(dice: Dice) -> Variant | None:
    bias, w, mpg = dice.number(-8, -5), dice.number(0.2, 0.4, 0.01), dice.integer(14, 32)
    z = bias + w * mpg
    if abs(z) > 2.5:
        return None
    manual = float(logistic(z))
    return Variant(
        'Este es el resumen de un perceptrón simple para `"factor(am) ~ mpg"`, donde `am` es 0 (automático) '
        "o 1 (manual)."
        + table(["`b->o`", "`i1->o`"], [bias, w])
        + f"¿Qué probabilidad de ser **automático** da a un coche con `mpg` = {mpg}?",
        1 - manual,
        rf"$z={num(bias)}+{num(w)}\cdot {mpg}={num(z)}$. La salida, $\ell(z)={num(manual)}$, es la "
        "probabilidad "
        f"de la segunda clase, manual. La de automático es ${num(1 - manual)}$.",
        [
            Slip("la otra clase", manual, "La salida es la probabilidad de la segunda clase, `am` = 1."),
            Slip("sin activación", z, "Esa es la suma $z$. Falta pasarla por la logística."),
            Slip("sin sesgo", float(logistic(-w * mpg)), "`b->o` es el sesgo, y se suma."),
        ],
        decimals=3,
    )


@question(CLASSIFYING, "El criterio, a mano")
def criterio_softmax(dice: Dice) -> Variant | None:
    names, classes = ["setosa", "versicolor", "virginica"], dice.shuffled(range(3))
    two = np.array([dice.numbers(2, 0.05, 0.7, 0.05) for _ in classes])
    p = np.column_stack([two, 1 - two.sum(axis=1)]).round(2)
    if p.min() < 0.05:
        return None
    own = p[range(3), classes]
    error = -np.log(own).sum()
    return Variant(
        "Una red *softmax* da estas probabilidades a tres flores. ¿Cuánto suman al criterio $E$?"
        + table(["Especie real", *names], *([names[k], *row] for k, row in zip(classes, p, strict=True))),
        error,
        "De cada fila cuenta solo la especie real: $E="
        + "".join(rf"-\ln {num(q)}" for q in own)
        + f"={num(error)}$.",
        [
            Slip(
                "la clase predicha",
                -np.log(p.max(axis=1)).sum(),
                "Cuenta la especie real, no la más probable.",
            ),
            Slip(
                "todas las columnas", -np.log(p).sum(), "Las otras especies tienen $t_k=0$, y no suman nada."
            ),
            Slip(
                "logaritmo decimal", error / np.log(10), "El logaritmo es el neperiano: la tecla ln, no log."
            ),
            Slip("la media", error / 3, "El criterio suma los patrones, sin dividir."),
        ],
        decimals=3,
    )


@question(CLASSIFYING, "El error de no saber nada")
def error_de_referencia(dice: Dice) -> Variant:
    rows, classes = dice.integer(20, 200), dice.integer(3, 6)
    error = -rows * np.log(softmax(np.zeros(classes))[0])
    return Variant(
        f"Una red *softmax* clasifica $n={rows}$ patrones en $K={classes}$ clases. "
        "Si todos sus pesos valen 0, ¿cuánto vale el criterio $E$?",
        error,
        f"Las salidas son iguales, y cada clase recibe $1/{classes}$: "
        rf"$E={rows}\ln {classes}={num(error, 2)}$.",
        [
            Slip("un solo patrón", error / rows, "Eso paga cada patrón. El criterio los suma todos."),
            Slip("probabilidad 0.5", rows * np.log(2), "Con *softmax*, las $K$ probabilidades suman 1."),
            Slip("todas las clases", error * classes, "De cada patrón cuenta solo su clase verdadera."),
            Slip(
                "logaritmo decimal", error / np.log(10), "El logaritmo es el neperiano: la tecla ln, no log."
            ),
        ],
        decimals=1,
    )
