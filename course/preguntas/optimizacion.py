"""Descent, BFGS and the line search."""

from typing import Any

import numpy as np

from nnetcourse.optimize import bfgs_update
from nnetcourse.questions import Dice, Slip, Variant, question
from nnetcourse.questions.writing import num, products, vec

PUBLIC = True

DESCENT, SEARCH = "09_gradiente_y_bfgs", "10_armijo"


@question(DESCENT, "Dos pasos de descenso")
def dos_pasos(dice: Dice) -> Variant:
    a, w, rate = dice.integer(2, 6), dice.number(-4, 4, 0.5), dice.number(0.05, 0.3, 0.05)
    shrink = 1 - 2 * a * rate
    return Variant(
        f"El descenso por gradiente minimiza $E(w)={a}w^2$ desde $w_0={num(w)}$, con tasa fija "
        rf"$\eta={num(rate)}$. ¿Cuánto vale $w$ tras dos pasos?",
        w * shrink**2,
        rf"El gradiente es ${2 * a}w$, y cada paso multiplica $w$ por $1-{2 * a}\eta={num(shrink)}$: da "
        f"{num(w * shrink)}, y después {num(w * shrink**2)}.",
        [
            Slip("un solo paso", w * shrink, "Ese es el primer paso. Falta el segundo."),
            Slip(
                "el mismo gradiente dos veces",
                w * (2 * shrink - 1),
                "El gradiente se calcula de nuevo en cada punto.",
            ),
            Slip("sin el 2", w * (1 - a * rate) ** 2, "La derivada de $w^2$ es $2w$."),
            Slip(
                "subir por el gradiente", w * (2 - shrink) ** 2, "El paso va contra el gradiente: se resta."
            ),
        ],
        decimals=3,
    )


@question(DESCENT, "La tasa límite")
def tasa_limite(dice: Dice) -> Variant:
    a, b = dice.sample(range(2, 26), 2)
    steep, gentle = max(a, b), min(a, b)
    return Variant(
        rf"El descenso por gradiente minimiza $E(w)={a}w_1^2+{b}w_2^2$ desde $(1,\ 1)$. ¿A partir de qué "
        "tasa fija deja de converger?",
        1 / steep,
        rf"Las curvaturas son {2 * a} y {2 * b}, y manda la mayor: hace falta $|1-{2 * steep}\eta|<1$, es "
        rf"decir, $\eta<2/{2 * steep}={num(1 / steep)}$.",
        [
            Slip(
                "la curvatura menor",
                1 / gentle,
                "Basta que diverja un peso: el límite lo pone la curvatura mayor.",
            ),
            Slip(
                "el coeficiente como curvatura",
                2 / steep,
                "La curvatura es la segunda derivada: el doble del coeficiente.",
            ),
            Slip(
                "confundir oscilar con divergir",
                1 / (2 * steep),
                "Desde ahí hay zigzag, pero cada rebote aún es menor que el anterior.",
            ),
        ],
        decimals=4,
    )


@question(DESCENT, "Una actualización de BFGS")
def actualizacion_bfgs(dice: Dice) -> Variant | None:
    s, y, i = dice.numbers(2, -3, 3, 1), dice.numbers(2, -4, 4, 1), dice.integer(0, 1)
    if (sy := s @ y) <= 0:
        return None
    entry, weight = bfgs_update(np.eye(2), s, y)[i, i], 1 + y @ y / sy
    return Variant(
        f"BFGS parte de la identidad. Da el paso $s={vec(s)}$, y el gradiente cambia en $y={vec(y)}$. Con "
        "$u=H^{-1}y$, la matriz nueva es"
        "\n\n"
        r"$$H^{-1}+\frac{1}{s^\top y}\left[\left(1+\frac{y^\top u}{s^\top y}\right)"
        r"s\,s^\top-s\,u^\top-u\,s^\top\right]$$"
        "\n\n"
        f"¿Cuánto vale el {('primer', 'segundo')[i]} elemento de su diagonal?",
        entry,
        rf"Aquí $u=y$, $s^\top y={num(sy)}$ e $y^\top u={num(y @ y)}$. El elemento es "
        f"$1+({products([weight], [s[i] ** 2])}-{products([2], [s[i] * y[i]])})/{num(sy)}={num(entry)}$.",
        [
            Slip(
                "solo la corrección",
                entry - 1,
                "La corrección se suma a la matriz anterior, que tiene unos en la diagonal.",
            ),
            Slip(
                "productos escalares",
                1 + (weight * (s @ s) - 2 * sy) / sy,
                r"$s\,s^\top$ y $s\,u^\top$ son matrices, no números: su elemento $(i,i)$ es $s_is_i$ y "
                "$s_iu_i$.",
            ),
            Slip(
                "s e y cambiados",
                bfgs_update(np.eye(2), y, s)[i, i],
                "$s$ es el cambio de los pesos, e $y$, el del gradiente.",
            ),
            Slip(
                "un solo término cruzado",
                entry + s[i] * y[i] / sy,
                r"Se restan dos términos, $s\,u^\top$ y $u\,s^\top$.",
            ),
        ],
        decimals=3,
    )


@question(SEARCH, "La cota de Armijo")
def cota_de_armijo(dice: Dice) -> Variant | None:
    g, d, error = dice.numbers(2, -5, 5, 1), dice.numbers(2, -4, 4, 1), dice.integer(8, 30)
    c, alpha = dice.number(0.1, 0.4), dice.choice([0.5, 0.25, 0.2])
    if (slope := g @ d) >= 0:
        return None
    return Variant(
        f"En un punto, el error es $E={error}$ y su gradiente, $g={vec(g)}$. Se prueba un paso "
        rf"$\alpha={alpha}$ en la dirección $d={vec(d)}$. Con $c={num(c)}$, ¿cuál es el mayor error que "
        "acepta la condición de Armijo?",
        error + c * alpha * slope,
        rf"La pendiente es $g^\top d={products(g, d)}={num(slope)}$, y la cota, "
        rf"$E+c\,\alpha\,g^\top d={num(error + c * alpha * slope)}$.",
        [
            Slip(
                "una cota que sube",
                error - c * alpha * slope,
                "La pendiente ya es negativa: la cota queda por debajo de $E$.",
            ),
            Slip("sin α", error + c * slope, r"El descenso que se exige es proporcional al paso $\alpha$."),
            Slip(
                "la tangente",
                error + alpha * slope,
                "Solo se exige una fracción $c$ de lo que promete la pendiente.",
            ),
            Slip(
                "la pendiente del gradiente",
                error - c * alpha * (g @ g),
                r"La pendiente es $g^\top d$, y aquí $d$ no es $-g$.",
            ),
        ],
        decimals=3,
    )


@question(SEARCH, "Una búsqueda con retroceso")
def retroceso(dice: Dice) -> Variant | None:
    a, w, c = dice.number(1.5, 7, 0.5), dice.number(-3, 3, 1), dice.number(0.2, 0.7)
    start, rho, g = dice.number(0.5, 2), dice.choice([0.6, 0.5, 0.4, 0.3, 0.2]), 2 * a * w
    steps = start * rho ** np.arange(12)
    errors, bounds = a * (w - steps * g) ** 2, a * w**2 - c * steps * g**2
    first, lower = np.argmax(errors <= bounds), np.argmax(errors < a * w**2)
    if first > 3 or np.isclose(errors, bounds).any() or np.isclose(errors, a * w**2).any():
        return None
    return Variant(
        f"Se minimiza $E(w)={num(a)}w^2$ desde $w_0={num(w)}$, en la dirección del gradiente negativo. El "
        rf"retroceso empieza en $\alpha_0={num(start)}$, con $\rho={rho}$ y $c={num(c)}$. ¿Con qué "
        r"$\alpha$ se queda la búsqueda de Armijo?",
        steps[first],
        rf"La dirección es $d={num(-g)}$, y la cota, ${num(a * w**2)}-{num(c * g**2)}\,\alpha$. "
        + "; ".join(
            rf"{'con' if n else 'Con'} $\alpha={num(steps[n])}$, "
            f"${num(errors[n], 3)}{'<' if n == first else '>'}{num(bounds[n], 3)}$"
            for n in range(first + 1)
        )
        + ".",
        [
            Slip(
                "basta con bajar",
                steps[lower],
                "Con ese paso el error baja, pero no lo suficiente: queda por encima de la cota.",
            ),
            Slip(
                "una prueba de más",
                steps[first + 1],
                "Ese paso también cumple, pero la búsqueda se detiene en el primero que vale.",
            ),
            Slip(
                "el mínimo exacto",
                1 / (2 * a),
                "El retroceso no busca el mejor paso: solo prueba "
                r"$\alpha_0,\ \rho\alpha_0,\ \rho^2\alpha_0$…",
            ),
        ],
        decimals=4,
    )


@question(SEARCH, "Armijo en un dibujo")
def dibujo_de_armijo(dice: Dice) -> Variant | None:
    rho, c, error = dice.choice([0.6, 0.7, 0.75]), dice.number(0.3, 0.6), dice.integer(5, 12)
    names = dice.shuffled("PQRSTU")
    # The parabola comes back to its first value at ``reach``.
    reach, steps = dice.number(0.5, 0.95, 0.01), rho ** np.arange(7)
    slope = -dice.number(1.5, 2.5) * error / reach

    def curve(alpha: Any) -> Any:
        return error + slope * alpha * (1 - alpha / reach)

    margins = curve(steps) - error - c * slope * steps
    first, lower = int(np.argmax(margins <= 0)), int(np.argmax(steps < reach))
    if first not in (2, 3, 4) or np.abs(margins[: first + 1]).min() < 0.06 * error or curve(1) > 2.2 * error:
        return None

    tried = steps[: first + 2]
    points = [
        f"{name}: α = {num(step, 2)}, error {num(curve(step), 1)}, cota {num(error + c * slope * step, 1)}."
        for name, step in zip(names, tried, strict=False)
    ]

    def figure(axes: Any) -> None:
        alpha = np.linspace(0, 1, 60)
        axes.plot(alpha, curve(alpha), "k", label="error")
        axes.plot(alpha, error + c * slope * alpha, "k--", label="cota de Armijo")
        axes.plot(tried, curve(tried), "ko", markersize=4)
        for name, step in zip(names, tried, strict=False):
            side = 6 if curve(step) > error + c * slope * step else -13
            axes.annotate(name, (step, curve(step)), (-3, side), textcoords="offset points")
        axes.set(xlabel="α", ylabel="E", ylim=(0, 1.2 * max(curve(1), 1.3 * error)))
        axes.legend(ncols=2, loc="upper left", frameon=False, borderaxespad=0)

    return Variant(
        rf"Una búsqueda con retroceso parte de un error $E={error}$, con $\alpha_0=1$, $\rho={rho}$ y "
        f"$c={num(c)}$. Los puntos son los pasos que podría probar. ¿Con cuál se queda?",
        names[first],
        "Prueba de derecha a izquierda, y se queda con el primer punto que está por debajo de la recta.",
        [
            Slip("el paso entero", names[0], "Ahí el error ha subido: está muy por encima de la cota."),
            Slip("basta con bajar", names[lower], "Ahí el error baja, pero sigue por encima de la cota."),
            Slip(
                "una prueba de más",
                names[first + 1],
                "También cumple, pero la búsqueda se detiene en el primero que vale.",
            ),
        ],
        figure=figure,
        alt=f"El error y la cota de Armijo según α. De izquierda a derecha: {' '.join(reversed(points))}",
        shuffle=False,
    )
