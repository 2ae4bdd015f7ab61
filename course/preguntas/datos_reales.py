"""Judging a classifier when the classes are uneven."""

import numpy as np

from nnetcourse.questions import Dice, Slip, Variant, question
from nnetcourse.questions.writing import num, table, vec

PUBLIC = True

LESSON = "12_datos_reales"


@question(LESSON, "Leer una matriz de confusión")
def matriz_de_confusion(dice: Dice) -> Variant:
    tp, fn, fp, tn = dice.integer(12, 45), dice.integer(4, 25), dice.integer(5, 40), dice.integer(120, 300)
    measures = [
        ("sensibilidad", tp, tp + fn, "los positivos reales que se detectan"),
        ("precisión", tp, tp + fp, "los positivos predichos que lo son de verdad"),
        ("especificidad", tn, tn + fp, "los negativos reales que se reconocen"),
        ("tasa de aciertos", tp + tn, tp + fn + fp + tn, "todos los casos que se clasifican bien"),
    ]
    asked, part, whole, meaning = dice.choice(measures[:3])
    return Variant(
        f"¿Cuál es la **{asked}**{' (valor predictivo positivo)' * (asked == 'precisión')} "
        "de este clasificador, entre 0 y 1?"
        + table(["Clase real", "Predice 0", "Predice 1"], ["0 (negativa)", tn, fp], ["1 (positiva)", fn, tp]),
        part / whole,
        f"Es la proporción de {meaning}: ${part}/{whole}={num(part / whole)}$.",
        [
            Slip(f"dar la {name}", a / b, f"Esa es la proporción de {what}. Se pide la de {meaning}.")
            for name, a, b, what in measures
            if name != asked
        ],
        decimals=3,
    )


@question(LESSON, "Mover el umbral")
def umbral(dice: Dice) -> Variant:
    p = np.array(sorted(dice.sample(range(5, 100, 10), 8))) / 100
    t = np.array([dice.integer(0, 100) < 15 + 70 * each for each in p])
    cut, price = dice.choice([0.2, 0.3, 0.4, 0.7]), dice.integer(3, 9)

    def faults(cut: float) -> tuple[int, int]:
        return int((t & (p < cut)).sum()), int((~t & (p >= cut)).sum())

    (missed, alarms), usual = faults(cut), faults(0.5)
    return Variant(
        f"Una red da las probabilidades $p={vec(p)}$ a ocho casos cuyas clases son $t={vec(t)}$. Se predice "
        f"1 desde el umbral $u={cut}$. "
        f"Un falso negativo cuesta $C={price}$, y un falso positivo, 1. ¿Cuál es el coste total?",
        price * missed + alarms,
        f"Falsos negativos (unos por debajo del umbral): {missed}. Falsos positivos (ceros por encima): "
        rf"{alarms}. El coste es ${price}\cdot {missed}+{alarms}$.",
        [
            Slip(
                "el umbral de siempre", price * usual[0] + usual[1], "Ese es el coste con el umbral en 0.5."
            ),
            Slip(
                "los dos fallos cambiados",
                price * alarms + missed,
                "Un falso negativo es un 1 real al que se le predice 0.",
            ),
            Slip("contar los fallos", missed + alarms, "Los dos tipos de fallo no cuestan lo mismo."),
        ],
    )


@question(LESSON, "Cuando la clase es rara")
def clase_rara(dice: Dice) -> Variant:
    share, found, cleared = (
        dice.number(0.01, 0.1, 0.01),
        dice.number(0.7, 0.95, 0.05),
        dice.number(0.8, 0.98, 0.02),
    )
    true, false = share * found, (1 - share) * (1 - cleared)
    return Variant(
        f"Un clasificador tiene sensibilidad $s={num(found)}$ y especificidad $e={num(cleared)}$. Se usa "
        f"donde la proporción de positivos es $p={num(share)}$. "
        "De los casos que declare positivos, ¿qué proporción lo será de verdad?",
        true / (true + false),
        f"De cada 10 000 casos hay {num(1e4 * true)} verdaderos positivos y {num(1e4 * false)} falsos: "
        f"${num(1e4 * true)}/{num(1e4 * (true + false))}={num(true / (true + false))}$.",
        [
            Slip(
                "dar la sensibilidad",
                found,
                "Esa parte de los positivos reales. Aquí se parte de los declarados.",
            ),
            Slip(
                "suponer clases iguales",
                found / (found + 1 - cleared),
                "Hay muchos más negativos, y sus falsas alarmas pesan más.",
            ),
            Slip(
                "dar la tasa de aciertos",
                true + (1 - share) * cleared,
                "Esa cuenta también los negativos bien clasificados.",
            ),
        ],
        decimals=3,
    )


@question(LESSON, "El rival que no mira los datos")
def clase_mayoritaria(dice: Dice) -> Variant:
    rare, common = dice.integer(4, 16) * 5, dice.integer(15, 45) * 10
    kept = dice.integer(8, 16) * 10
    return Variant(
        f"La prueba se aparta al principio, con $n_0={common}$ casos de la clase 0 y $n_1={rare}$ de la "
        f"clase 1. El entrenamiento se equilibra después, con {kept} de cada clase. "
        "¿Qué proporción de la prueba acierta quien responde siempre 0?",
        common / (common + rare),
        f"Acierta todos los ceros: ${common}/{common + rare}={num(common / (common + rare))}$. Y no detecta "
        "ningún 1: con una clase rara, la tasa de aciertos no basta para juzgar un clasificador. Uno que "
        "acierte menos puede ser mejor, si evita los fallos que más cuestan.",
        [
            Slip(
                "mirar el entrenamiento", 0.5, "La prueba no se equilibra: conserva las proporciones reales."
            ),
            Slip(
                "contar los fallos",
                rare / (common + rare),
                "Esos son los que falla: todos los de la clase 1.",
            ),
            Slip(
                "dividir por la otra clase",
                1 - rare / common,
                "La proporción se calcula sobre el total de la prueba.",
            ),
        ],
        decimals=3,
    )
