"""Steepest descent and BFGS, with a line search. They share their loop, and its mistakes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from surfaces import (
    Error,
    Slope,
    descend,
    given_bowl,
    random_bowl,
)
from update import actualizar_bfgs

from nnetcourse.arrays import Floats
from nnetcourse.exercises import Exercise, Mistake, edge
from nnetcourse.optimize import Armijo, Fixed, Gradient, Objective
from nnetcourse.optimize.batch import Search


def _bfgs(
    learn: Callable[[Floats, Floats, Floats, Floats], Floats], turn: Callable[..., Floats] = np.matmul
) -> type[Gradient]:
    """BFGS with the whole matrix and no periodic reset. ``learn`` takes H, s, y and d."""

    class Direction(Gradient):
        def __init__(self, g: Floats) -> None:
            super().__init__(g)
            self._H = np.identity(g.size)

        def learn(self, s: Floats, y: Floats, g: Floats) -> None:
            self._H = learn(self._H, s[0], y[0], self.d[0])
            self.d = turn(self._H, -g[0])[None]

    return Direction


def _usual(H: Floats, s: Floats, y: Floats, d: Floats) -> Floats:
    return actualizar_bfgs(H, s, y)


def descenso_con_armijo(E: Error, gradiente: Slope, w: Floats, pasos: int, tol: float) -> Floats:
    return descend(E, gradiente, w, pasos, tol)


def bfgs(E: Error, gradiente: Slope, w: Floats, pasos: int, tol: float) -> Floats:
    return descend(E, gradiente, w, pasos, tol, _bfgs(_usual))


def _descents(rng: np.random.Generator) -> Iterator[Any]:
    for size, steps in ((2, 2), (3, 3), (2, 3), (4, 5)):
        a, ripple, w = random_bowl(rng, size)
        yield *given_bowl(a, ripple), w, steps, 1e-8
    valley = given_bowl(np.array([0.5, 2.0]))
    yield edge("ningún paso", *valley, np.array([2.0, 1.0]), 0, 1e-8)
    yield edge("el gradiente baja de tol tras el primer paso", *valley, np.array([2.0, 1.0]), 4, 2.0)
    yield edge("el gradiente inicial ya es menor que tol", *valley, np.array([0.2, 0.1]), 4, 0.5)
    yield edge("la norma del gradiente es justo tol", *valley, np.array([3.0, 1.0]), 4, 5.0)
    yield edge("la norma del gradiente supera por poco tol", *valley, np.array([0.3, 0.1]), 1, 0.49)
    yield edge("una zona cóncava", *given_bowl(np.array([0.1, 0.2]), 1.0), np.array([0.1, 0.05]), 4, 1e-8)
    # On a w², the step α is accepted if 1 − α a ≥ c.
    for note, steepness in (
        ("el paso entero baja algo menos de lo que exige c", 0.99991),
        ("el paso entero baja algo más de lo que exige c", 0.99989),
        ("hacen falta los 30 intentos", 1e20),
    ):
        yield edge(note, *given_bowl(np.array([steepness])), np.ones(1), 1, 1e-8)


@dataclass(frozen=True)
class _Carried(Armijo):
    """A search that starts from the step that the last one accepted."""

    accepted: list[float] = field(default_factory=lambda: [1.0])

    def search(self, objective: Objective, w: Floats, value: Floats, g: Floats, d: Floats) -> Search:
        found = Armijo(self.accepted[-1]).search(objective, w, value, g, d)
        self.accepted.append(found.alpha[0])
        return found


def _loop_mistakes(direction: type[Gradient]) -> tuple[Mistake, ...]:
    """What goes wrong in the loop, whatever its direction."""

    run = partial(descend, direction=direction)

    return (
        Mistake(
            "no se mueve",
            "Devuelves el punto inicial. Si la dirección es de subida, la búsqueda no acepta ningún paso: "
            "mira su signo, las condiciones de parada, y que guardas el punto nuevo.",
            variant=lambda E, gradient, w, steps, tol: w,
        ),
        Mistake(
            "un paso de más o de menos",
            "El recorrido es bueno, pero no acaba donde debe: el bucle da como mucho `pasos` vueltas, y se "
            "devuelve el último punto.",
            variant=[
                lambda E, gradient, w, steps, tol, extra=extra: run(
                    E, gradient, w, max(steps + extra, 0), tol
                )
                for extra in (1, -1)
            ],
        ),
        Mistake(
            "no para con la tolerancia",
            "Sigues dando pasos con un gradiente que ya es pequeño. Su norma se mira antes de cada paso, "
            "también del primero.",
            variant=lambda E, gradient, w, steps, tol: run(E, gradient, w, steps, 0.0),
        ),
        Mistake(
            "paso entero, sin búsqueda",
            "Avanzas la dirección entera. El paso es el que devuelve la búsqueda con retroceso.",
            variant=partial(run, step=Fixed(1.0)),
        ),
        Mistake(
            "otros parámetros de búsqueda",
            "La búsqueda no usa los valores de `nnet`. Revisa cuáles son, cuántos intentos hay y en qué "
            "orden los recibe `retroceso`. 10⁻⁴ se escribe `1e-4`; `10e-4` es diez veces más.",
            variant=[
                partial(run, step=rule)
                for rule in (Armijo(rho=0.5), Armijo(rho=1e-4, c=0.2), Armijo(c=0.01), Armijo(c=1e-3))
            ],
            # Only the cases that measure c and the attempts have a single weight.
            when=lambda got, E, gradient, w, steps, tol: got.shape == w.shape == (1,),
        ),
        Mistake(
            "hereda el paso anterior",
            "Cada búsqueda empieza por el paso que aceptó la anterior, así que nunca puede volver a crecer. "
            "Todas empiezan por el mismo.",
            variant=lambda *case: run(*case, step=_Carried()),
        ),
    )


_VALLEY = (*given_bowl(np.array([0.5, 2.0])), np.array([2.0, 1.0]), 2, 1e-8)

STEEPEST = Exercise(
    expected=descenso_con_armijo,
    title="El descenso por gradiente, sin tasa de aprendizaje",
    lesson="10_armijo",
    example=_VALLEY,
    cases=_descents,
    mistakes=(
        *_loop_mistakes(Gradient),
        Mistake(
            "gradiente sin recalcular",
            "Sigues siempre la primera dirección. En cada punto nuevo hay un gradiente nuevo.",
            variant=lambda E, gradient, w, steps, tol: descend(E, lambda _: gradient(w), w, steps, tol),
        ),
    ),
    hints=(
        "Cada vuelta del bucle es la lista del enunciado, en su orden. `break` sale del bucle.",
        "`np.linalg.norm` calcula la norma de un vector.",
    ),
)

QUASI_NEWTON = Exercise(
    expected=bfgs,
    title="BFGS completo",
    lesson="09_gradiente_y_bfgs",
    example=_VALLEY,
    cases=_descents,
    mistakes=(
        *_loop_mistakes(_bfgs(_usual)),
        Mistake(
            "la matriz no aprende",
            "Tu recorrido es el del descenso por gradiente: la matriz sigue siendo la identidad. Puede "
            "que no guardes la nueva, que la reinicies dentro del bucle, o que el desplazamiento o el "
            "cambio del gradiente te salgan nulos.",
            variant=descenso_con_armijo,
        ),
        Mistake(
            "s sin la longitud del paso",
            "Actualizas la matriz con la dirección entera. Necesita lo que de verdad se han movido los "
            "pesos.",
            variant=partial(descend, direction=_bfgs(lambda H, s, y, d: actualizar_bfgs(H, d, y))),
        ),
        Mistake(
            "s e y intercambiados",
            "A `actualizar_bfgs` le pasas el desplazamiento y el cambio del gradiente en orden inverso.",
            variant=partial(descend, direction=_bfgs(lambda H, s, y, d: actualizar_bfgs(H, y, s))),
        ),
        Mistake(
            "diferencia al revés",
            "Una de las dos diferencias tiene el signo cambiado, y la curvatura te sale negativa cuando "
            "es positiva. Las dos son lo nuevo menos lo anterior.",
            variant=partial(descend, direction=_bfgs(lambda H, s, y, d: actualizar_bfgs(H, s, -y))),
        ),
        Mistake(
            "solo recuerda el último paso",
            "Cada actualización parte de la identidad. Debe partir de la matriz anterior, para acumular "
            "la curvatura de todos los pasos.",
            variant=partial(
                descend, direction=_bfgs(lambda H, s, y, d: actualizar_bfgs(np.identity(len(s)), s, y))
            ),
        ),
        Mistake(
            "invierte la inversa",
            "Inviertes la matriz, o resuelves un sistema con ella. Ya es la inversa: basta multiplicar.",
            variant=partial(descend, direction=_bfgs(_usual, np.linalg.solve)),
        ),
    ),
    hints=(
        "Parte de tu `descenso_con_armijo`. Cambia la dirección, y se añade una actualización al final "
        "de cada vuelta.",
        "Para el cambio del gradiente necesitas a la vez el anterior y el nuevo. El nuevo te sirve para "
        "la vuelta siguiente, sin calcularlo otra vez.",
    ),
)
