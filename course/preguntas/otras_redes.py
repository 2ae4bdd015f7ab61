"""Today's networks, radial bases and self-organising maps."""

import math
from itertools import pairwise

import numpy as np
from wrong_lines import wrong_line

from nnetcourse.network import logistic
from nnetcourse.questions import Dice, Slip, Variant, question
from nnetcourse.questions.writing import factor, num, products, vec

PUBLIC = True

DEEP, DISTANCES = "13_redes_de_hoy", "14_rbf_y_som"


@question(DEEP, "Una capa ReLU")
def relu(dice: Dice) -> Variant:
    b, w, v = (dice.numbers(3, -3, 3, 1) for _ in range(3))
    x, c = dice.number(-2, 2, 0.5), dice.number(-2, 2, 0.5)
    z = b + w * x
    h = np.maximum(z, 0)
    return Variant(
        f"Una red 1-3-1 tiene neuronas ocultas ReLU, con sesgos $b={vec(b)}$ y pesos $w={vec(w)}$. La "
        f"salida es lineal, con sesgo $c={num(c)}$ y pesos $v={vec(v)}$. ¿Qué predice para $x={num(x)}$?",
        c + v @ h,
        f"Las sumas son $z={vec(z)}$, y la ReLU anula las negativas: $h={vec(h)}$. La salida es "
        f"${num(c)}+{products(v, h)}={num(c + v @ h)}$.",
        [
            Slip("sin activación", c + v @ z, r"La ReLU, $\max(0,z)$, anula las sumas negativas."),
            Slip("un umbral", c + v @ (z > 0), "Una suma positiva pasa entera: no se convierte en 1."),
            Slip(
                "el valor absoluto",
                c + v @ np.abs(z),
                "Una suma negativa se convierte en 0, no en su opuesta.",
            ),
            Slip("la logística", c + v @ logistic(z), r"Estas neuronas calculan $\max(0,z)$."),
        ],
        decimals=2,
    )


@question(DEEP, "Los pesos de una red profunda")
def pesos_en_profundidad(dice: Dice) -> Variant:
    sizes = [
        dice.integer(3, 12),
        *(dice.choice([4, 5, 8, 10, 16, 20]) for _ in range(dice.integer(2, 3))),
        dice.integer(2, 5),
    ]
    layers = [(1 + before) * after for before, after in pairwise(sizes)]
    hidden, biases = sum(sizes[1:-1]), sum(sizes[1:])
    return Variant(
        f"En una red {'-'.join(map(str, sizes))}, cada capa se conecta entera con la siguiente. ¿Cuántos "
        "pesos tiene, sesgos incluidos?",
        sum(layers),
        "Cada neurona recibe un sesgo y toda la capa anterior: "
        f"${products(sizes[1:], [1 + n for n in sizes[:-1]])}={sum(layers)}$.",
        [
            Slip("sin sesgos", sum(layers) - biases, "Cada neurona, salvo las de entrada, tiene su sesgo."),
            Slip(
                "un sesgo por capa",
                sum(layers) - biases + len(layers),
                "Hay un sesgo por neurona, no por capa.",
            ),
            Slip(
                "una sola capa oculta",
                hidden * (1 + sizes[0]) + sizes[-1] * (1 + hidden),
                "Las capas ocultas van una tras otra: cada una recibe solo la anterior.",
            ),
        ],
    )


@question(DEEP, "Épocas y minilotes")
def minilotes(dice: Dice) -> Variant:
    rows, size, epochs = dice.integer(30, 200) * 10, dice.choice([16, 32, 64, 128]), dice.integer(3, 30)
    batches = math.ceil(rows / size)
    return Variant(
        f"Se entrena con $n={rows}$ patrones durante $T={epochs}$ épocas, en minilotes de $m={size}$; el "
        "último de cada época se usa aunque no esté completo. ¿Cuántas veces se actualizan los pesos?",
        batches * epochs,
        f"${rows}/{size}={num(rows / size, 2)}$, así que hay {batches} minilotes por época: "
        rf"${batches}\cdot {epochs}={batches * epochs}$.",
        [
            Slip(
                "una vez por época", epochs, "Eso es el descenso por lotes. Aquí se da un paso por minilote."
            ),
            Slip(
                "una vez por patrón",
                rows * epochs,
                "Eso es el descenso en línea. Aquí se da un paso por minilote.",
            ),
            Slip(
                "sin el último minilote",
                rows // size * epochs,
                "Los patrones que sobran forman un minilote más.",
            ),
            Slip("una sola época", batches, "Esos son los pasos de una época."),
        ],
    )


@question(DEEP, "El primer paso de Adam")
def adam(dice: Dice) -> Variant:
    w, g, rate = dice.number(-2, 2), dice.number(-8, 8, 0.5), dice.choice([0.01, 0.02, 0.05, 0.1])
    m, v = 0.1 * g, 0.001 * g**2
    new = w - rate * np.sign(g)
    return Variant(
        f"Un peso vale $w={num(w)}$, y su derivada, $g={num(g)}$. ¿Cuánto vale tras el **primer** paso de "
        rf"Adam, con tasa $\eta={rate}$, $\beta_1=0.9$ y $\beta_2=0.999$? "
        r"Las dos medias empiezan en 0 y se corrigen, y $\varepsilon$ es despreciable.",
        new,
        f"Las medias son $m={num(m)}$ y $v={num(v, 6)}$; corregidas, $g$ y $g^2$. El paso es "
        rf"$\eta\,g/|g|$: mide $\eta$, sea cual sea la derivada, y deja el peso en {num(new)}.",
        [
            Slip(
                "el descenso de siempre",
                w - rate * g,
                "Adam divide por la raíz de la media de los cuadrados.",
            ),
            Slip(
                "sin corregir el sesgo",
                w - rate * m / v**0.5,
                r"Las medias se dividen antes por $1-\beta_1^n$ y $1-\beta_2^n$.",
            ),
            Slip(
                "sin la raíz",
                w - rate / g,
                "Se divide por la raíz de la media de los cuadrados, no por la media.",
            ),
            Slip("subir por el gradiente", 2 * w - new, "El paso va contra la derivada: se resta."),
        ],
        decimals=3,
    )


@question(DEEP, "¿Qué línea de Adam falla?")
def linea_de_adam(dice: Dice) -> Variant:
    b1, b2, rate = (
        dice.choice([0.8, 0.85, 0.9, 0.95]),
        dice.choice([0.98, 0.99, 0.999]),
        dice.choice([0.001, 0.003, 0.01, 0.03]),
    )
    c1, c2 = num(1 - b1), num(1 - b2)
    lines = [
        (
            f"m = {b1} * m + {c1} * g",
            [f"m = {c1} * m + {b1} * g", f"m = {b1} * m + {c1} * w"],
            "la media del gradiente",
            r"`m` conserva una parte $\beta_1$ de lo que valía, y toma el resto del gradiente",
        ),
        (
            f"v = {b2} * v + {c2} * g**2",
            [f"v = {b2} * v + {c2} * g", f"v = {b2} * v + {c2} * m**2"],
            "la media de los cuadrados",
            "`v` promedia los cuadrados del gradiente",
        ),
        (
            f"m_c = m / (1 - {b1}**n)",
            [f"m_c = m * (1 - {b1}**n)", f"m_c = m / (1 - {b1}) ** n"],
            "la corrección de m",
            r"`m` empieza en 0, y se corrige dividiendo por $1-\beta_1^n$",
        ),
        (
            f"v_c = v / (1 - {b2}**n)",
            [f"v_c = v / (1 - {b1}**n)", f"v_c = v / (1 - {b2})"],
            "la corrección de v",
            r"`v` empieza en 0, y se corrige dividiendo por $1-\beta_2^n$",
        ),
        (
            f"w = w - {rate} * m_c / (np.sqrt(v_c) + 1e-8)",
            [f"w = w - {rate} * m_c / (v_c + 1e-8)", f"w = w + {rate} * m_c / (np.sqrt(v_c) + 1e-8)"],
            "el paso",
            "se resta la media del gradiente, dividida por la raíz de la de sus cuadrados",
        ),
    ]
    return wrong_line(
        dice,
        rf"Este es el paso `n` de Adam, con gradiente `g`, $\beta_1={b1}$, $\beta_2={b2}$ y $\eta={rate}$. "
        "¿Qué línea está mal?",
        lines,
    )


@question(DISTANCES, "Una red de base radial")
def base_radial(dice: Dice) -> Variant | None:
    x, centres = dice.numbers(2, -2, 2, 1), np.array([dice.numbers(2, -2, 2, 1) for _ in range(2)])
    width, v, bias = dice.choice([1.5, 2, 2.5]), dice.numbers(2, -3, 3, 1), dice.number(-1, 1, 0.5)
    squares = ((x - centres) ** 2).sum(axis=1)
    h = np.exp(-squares / (2 * width**2))
    if not squares.all():
        return None
    return Variant(
        r"Una red de base radial tiene dos neuronas, $h_j=\exp(-\Vert x-c_j\Vert^2/(2\sigma^2))$, con "
        rf"centros $c_1={vec(centres[0])}$ y $c_2={vec(centres[1])}$, y anchura $\sigma={width}$. "
        rf"La salida es lineal, con sesgo $\alpha={num(bias)}$ y pesos $v={vec(v)}$. ¿Qué predice para "
        f"$x={vec(x)}$?",
        bias + v @ h,
        f"Las distancias al cuadrado son ${vec(squares)}$, y $h={vec(h)}$. La salida es "
        f"${num(bias)}+{products(v, h)}={num(bias + v @ h)}$.",
        [
            Slip(
                "la distancia sin elevar",
                bias + v @ np.exp(-np.sqrt(squares) / (2 * width**2)),
                "En el exponente va el cuadrado de la distancia.",
            ),
            Slip("sin el 2", bias + v @ h**2, r"El denominador es $2\sigma^2$."),
            Slip("la anchura sin elevar", bias + v @ h**width, r"La anchura va al cuadrado: $2\sigma^2$."),
            Slip("sin sesgo", v @ h, "La salida suma también su sesgo."),
        ],
        decimals=3,
    )


@question(DISTANCES, "La neurona ganadora")
def ganadora(dice: Dice) -> Variant | None:
    x, units = dice.numbers(2, 1, 6, 1), np.array([dice.numbers(2, -2, 9, 1) for _ in range(4)])
    squares = ((x - units) ** 2).sum(axis=1)
    scores = [squares, -units @ x, np.abs(x - units)[:, 0]]
    if any(np.sort(score)[0] == np.sort(score)[1] for score in scores) or not squares.all():
        return None
    nearest, aligned, partial = (f"$m_{score.argmin() + 1}$" for score in scores)
    others = sorted({f"$m_{n}$" for n in range(1, 5)} - {nearest, aligned, partial})
    return Variant(
        "Las neuronas de un mapa autoorganizado tienen los prototipos "
        + "$m_1={}$, $m_2={}$, $m_3={}$ y $m_4={}$. ".format(*map(vec, units))
        + f"¿Cuál gana con el patrón $x={vec(x)}$?",
        nearest,
        f"Gana la más cercana. Las distancias al cuadrado son ${vec(squares)}$.",
        [
            Slip(
                "la mayor suma ponderada",
                aligned,
                "Eso haría un perceptrón. En un mapa gana la menor distancia.",
            ),
            Slip("una sola coordenada", partial, "La distancia suma los cuadrados de todas las diferencias."),
            Slip("otra distancia", others[0], "Calcula las cuatro distancias euclídeas: hay una menor."),
        ],
        shuffle=False,
    )


@question(DISTANCES, "Arrastrar a una vecina")
def paso_del_mapa(dice: Dice) -> Variant:
    m, x, rate = dice.number(-3, 3, 0.5), dice.number(-4, 4, 0.5), dice.number(0.2, 0.8)
    steps, width = dice.integer(1, 3), dice.choice([1, 1.5, 2])
    near = math.exp(-(steps**2) / (2 * width**2))
    new = m + rate * near * (x - m)
    return Variant(
        f"Un mapa autoorganizado con una sola entrada recibe el patrón $x={num(x)}$, con tasa "
        rf"$\eta={num(rate)}$. Una neurona de prototipo $m={num(m)}$ está a distancia $d={steps}$ de la "
        "ganadora, en la rejilla. "
        rf"La vecindad es $\exp(-d^2/(2\sigma^2))$, con $\sigma={width}$. ¿Cuál es su nuevo prototipo?",
        new,
        f"La vecindad vale {num(near)}, y el prototipo se acerca al patrón: "
        rf"${num(m)}+{num(rate)}\cdot {num(near)}\cdot {factor(x - m)}={num(new)}$.",
        [
            Slip("solo se mueve la ganadora", m, "Las vecinas también se mueven: así se ordena el mapa."),
            Slip(
                "sin la vecindad", m + rate * (x - m), "Así se mueve la ganadora. Una vecina se mueve menos."
            ),
            Slip(
                "alejarse del patrón",
                2 * m - new,
                "El prototipo se acerca al patrón: se suma una parte de $x-m$.",
            ),
            Slip(
                "sumar el patrón", m + rate * near * x, "Se suma una parte de la diferencia $x-m$, no de $x$."
            ),
        ],
        decimals=3,
    )
