"""The BFGS update of the inverse Hessian."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from nnetcourse.arrays import Floats
from nnetcourse.exercises import Exercise, Mistake, edge, numbers
from nnetcourse.optimize import bfgs_update
from nnetcourse.optimize.directions import bfgs_term

Update = Callable[[Floats, Floats, Floats], Floats]


def _guarded(update: Update) -> Update:
    return lambda H, s, y: update(H, s, y) if np.vecdot(s, y) > 0 else np.identity(len(s))


def actualizar_bfgs(H_inv: Floats, s: Floats, y: Floats) -> Floats:
    return _guarded(bfgs_update)(H_inv, s, y)


def _secants(rng: np.random.Generator) -> Iterator[Any]:
    for size in (2, 2, 3, 4):
        noise, s = (
            numbers(rng, size, size, low=-0.1, high=0.1),
            numbers(rng, size, low=0.5) * rng.choice([-1, 1], size),
        )
        H = np.diag(numbers(rng, size, low=1, high=3)) + noise + noise.T
        yield H, s, np.round(s * np.linspace(0.5, 2, size), 2)
    H, s = np.array([[2.0, 0.5], [0.5, 1.0]]), np.array([1.0, 2.0])
    yield edge("curvatura negativa", H, s, np.array([1.0, -1.5]))
    yield edge("curvatura nula", H, s, np.array([2.0, -1.0]))
    yield edge("curvatura negativa, con tres pesos", 2 * np.identity(3), np.ones(3), np.array([1.0, -3, 1]))
    yield edge("curvatura positiva, pero diminuta", H, 1e-7 * s, np.array([2e-7, 1e-7]))


def _joined(product: Callable[[Floats, Floats], Any]) -> Update:
    """The variant with another product in place of the outer one."""
    return _guarded(lambda H, s, y: H + 2 * product(s, bfgs_term(s, y, H @ y)))


def _plus(term: Callable[[Floats, Floats], Floats]) -> Update:
    """The variant with one more ``term(s, u)`` inside the formula's bracket."""
    return _guarded(lambda H, s, y: bfgs_update(H, s, y) + term(s, H @ y) / np.vecdot(s, y))


def _inverted(H: Floats, s: Floats, y: Floats) -> Floats:
    hessian = np.linalg.inv(H).astype(float)
    return np.linalg.inv(bfgs_update(hessian, s, y)).astype(float)


EXERCISES = [
    Exercise(
        expected=actualizar_bfgs,
        title="La actualización de BFGS",
        lesson="09_gradiente_y_bfgs",
        example=(np.identity(2), np.array([1.0, 0.0]), np.array([2.0, 1.0])),
        cases=_secants,
        mistakes=(
            Mistake(
                "producto escalar en vez de exterior",
                "Sumas un mismo número a toda la matriz. En NumPy, trasponer un vector no lo cambia, y `@` "
                "entre dos vectores da siempre su producto escalar. Columna por fila es el producto "
                "exterior.",
                variant=_joined(np.vecdot),
            ),
            Mistake(
                "producto elemento a elemento",
                "Sumas un mismo vector a todas las filas: `*` entre dos vectores da otro vector. Columna "
                "por fila es el producto exterior, que da una matriz.",
                variant=_joined(np.multiply),
            ),
            Mistake(
                "s e y intercambiados",
                "Tu matriz lleva s a y, y eso lo hace el hessiano. Su inversa lleva el cambio del gradiente "
                "al desplazamiento.",
                variant=lambda H, s, y: actualizar_bfgs(H, y, s),
            ),
            Mistake(
                "fórmula del hessiano aplicada a su inversa",
                "Esa es la actualización de BFGS para el hessiano. Aquí se guarda su inversa, que tiene "
                "otra: la del enunciado.",
                variant=_guarded(_inverted),
            ),
            Mistake(
                "fórmula DFP",
                "Cumples la ecuación de la secante, pero con otro método, el de Davidon, Fletcher y Powell. "
                "Se pide la fórmula del enunciado.",
                variant=_guarded(lambda H, s, y: _inverted(H, y, s)),
            ),
            Mistake(
                "los dos términos cruzados iguales",
                "Tu matriz no es simétrica. Los dos términos que se restan no son iguales: uno es el "
                "traspuesto del otro.",
                variant=(
                    _plus(lambda s, u: np.outer(u, s) - np.outer(s, u)),
                    _plus(lambda s, u: np.outer(s, u) - np.outer(u, s)),
                ),
            ),
            Mistake(
                "falta el 1 del coeficiente",
                "Tu matriz lleva y al vector nulo, y debería llevarlo a s. Al coeficiente del primer "
                "término le falta un sumando.",
                variant=_plus(lambda s, u: -np.outer(s, s)),
            ),
            Mistake(
                "no comprueba la curvatura",
                "Aplicas la fórmula aunque la curvatura no sea positiva. La matriz deja de ser definida "
                "positiva, y la próxima dirección puede ser de subida.",
                variant=bfgs_update,
            ),
            Mistake(
                "curvatura nula sin tratar",
                "Tratas la curvatura negativa, pero no la nula, y con ella la fórmula divide por cero.",
                variant=lambda H, s, y: (actualizar_bfgs if np.vecdot(s, y) else bfgs_update)(H, s, y),
            ),
            Mistake(
                "conserva la matriz sin curvatura",
                "Sin curvatura positiva dejas la matriz como estaba. Hay programas que lo hacen; `nnet` "
                "olvida lo aprendido y vuelve a empezar.",
                variant=lambda H, s, y: bfgs_update(H, s, y) if np.vecdot(s, y) > 0 else H,
            ),
        ),
        hints=(
            "Calcula primero la curvatura, que es un número, y decide con ella si aplicas la fórmula.",
            "Cada término del corchete es una matriz: `np.outer` da el producto exterior de dos vectores.",
            "Para probar tu resultado, multiplícalo por `y`: tiene que salir `s`.",
        ),
    ),
]
