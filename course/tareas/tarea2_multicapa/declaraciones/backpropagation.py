"""The deltas and the gradient."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from nets import CRITERIA, EXAMPLE, NetProblem, network, problems

from nnetcourse.arrays import Floats
from nnetcourse.exercises import Exercise, Mistake, numbers
from nnetcourse.network import (
    ENTROPY,
    Network,
    Units,
    deltas,
    error_gradient,
    logistic,
    logistic_slope,
    with_bias,
)

_LESSON = "07_retropropagacion"


def delta_de_salida(Y: Floats, T: Floats, criterio: str) -> Floats:
    return CRITERIA[criterio].delta(Y, T)


def delta_oculto(delta_k: Floats, V: Floats, H: Floats) -> Floats:
    # The entropy's delta is y − t, so an output of delta_k with target 0 has the given one.
    hidden, (outputs, columns) = H.shape[-1], V.shape
    net = Network(columns - 1 - hidden, hidden, outputs, ENTROPY, skip=True)
    w = np.append(np.zeros(net.n_weights - V.size), V)
    return deltas(net, w, Units(*np.atleast_2d(H, delta_k)), np.zeros(1)).hidden.reshape(H.shape)


def gradiente(w: Floats, X: Floats, T: Floats, ocultas: int, skip: bool, criterio: str) -> Floats:
    return error_gradient(network(X, T, ocultas, skip, criterio), w, X, T)


def _outputs(rng: np.random.Generator) -> Iterator[Any]:
    return ((numbers(rng, *p.T.shape, low=0.05, high=0.95), p.T, p.criterion) for p in problems(rng))


def _delta_times(**factors: float) -> Callable[..., Floats]:
    return lambda Y, T, criterio: factors.get(criterio, 1) * delta_de_salida(Y, T, criterio)


def _delta_as(**other: str) -> Callable[..., Floats]:
    """The variant that takes some criteria for others."""
    return lambda Y, T, criterio: delta_de_salida(Y, T, other.get(criterio) or criterio)


def _unaware(*criteria: str) -> Callable[..., Floats | None]:
    """The variant with no branch for these criteria."""
    return lambda Y, T, criterio: None if criterio in criteria else delta_de_salida(Y, T, criterio)


def _slope(activation: Callable[[Floats], Floats | float]) -> Callable[..., Floats]:
    """The variant with another factor in place of h (1 − h)."""
    return lambda delta_k, V, H: delta_oculto(delta_k, V, H) / logistic_slope(H) * activation(H)


def _of_patterns(rows: slice, *case: Any) -> Floats:
    p = NetProblem(*case)
    return gradiente(*p._replace(X=p.X[rows], T=p.T[rows]))


def _with_biases(others: Callable[..., Floats | float]) -> Callable[..., Floats]:
    return lambda *case: np.where(NetProblem(*case).net.biases(), others(*case), gradiente(*case))


def _arranged(arrange: Callable[..., list[Floats]]) -> Callable[..., Floats]:
    """The variant that joins the layers' gradients in its own way."""

    def variant(*case: Any) -> Floats:
        layers = NetProblem(*case).net.layers(gradiente(*case))
        return np.concatenate([part.ravel() for part in arrange(*layers)])

    return variant


def _plain_delta(*case: Any) -> Floats:
    p = NetProblem(*case)
    return error_gradient(replace(p.net, criterion=replace(p.net.criterion, delta=ENTROPY.delta)), *p[:3])


EXERCISES = [
    Exercise(
        expected=delta_de_salida,
        title="Los deltas de salida",
        lesson=_LESSON,
        example=(np.array([[0.8], [0.4]]), np.array([[1.0], [0.0]]), "logistica"),
        cases=_outputs,
        mistakes=(
            Mistake(
                "t − y en vez de y − t",
                "El signo está cambiado. Si la salida se pasa del objetivo, subirla aumenta el error: el "
                "delta es positivo.",
                variant=(
                    _delta_times(lineal=-1, logistica=-1, entropia=-1),
                    _delta_times(lineal=-1, logistica=-1),
                ),
            ),
            Mistake(
                "la mitad del delta",
                "Con la suma de cuadrados obtienes la mitad. Aquí el error no lleva ½, así que el 2 que "
                "baja al derivar no se cancela. Si ya lo pones, mira qué rama se ejecuta con cada criterio.",
                variant=(
                    _delta_times(lineal=0.5, logistica=0.5),
                    _delta_times(lineal=0.5),
                    _delta_times(logistica=0.5),
                ),
            ),
            Mistake(
                "y − t para todos los criterios",
                "Usas el delta de la entropía con la suma de cuadrados. Cada criterio tiene el suyo.",
                variant=_delta_as(lineal="entropia", logistica="entropia"),
            ),
            Mistake(
                "salida logística sin su derivada",
                "Con cuadrados y salida logística, la regla de la cadena pasa también por la activación. "
                'Si ya lo haces, mira que `"logistica"` vaya sin tilde.',
                variant=_delta_as(logistica="lineal"),
            ),
            Mistake(
                "entropía con la derivada de la logística",
                "Con la entropía, la derivada de la logística ya se ha simplificado: no hay que ponerla "
                "otra vez.",
                variant=(
                    _delta_as(entropia="logistica"),
                    lambda Y, T, c: _delta_as(entropia="logistica")(Y, T, c) / (1 + (c == "entropia")),
                ),
            ),
            Mistake(
                "un 2 en la entropía",
                "El 2 sale de derivar un cuadrado, y la entropía no tiene ninguno.",
                variant=_delta_as(entropia="lineal"),
            ),
            Mistake(
                "logística aplicada dos veces",
                "Para la derivada vuelves a aplicar la logística a `Y`, que ya es la activación.",
                variant=lambda Y, T, c: (
                    delta_de_salida(Y, T, c)
                    * (logistic_slope(logistic(Y)) / logistic_slope(Y)) ** (c == "logistica")
                ),
            ),
            Mistake(
                "criterio sin reconocer",
                "Tu función no reconoce uno de los criterios. Cada uno necesita su caso, y sus nombres se "
                'escriben sin tilde: `"logistica"` y `"entropia"`.',
                variant=(
                    _delta_as(logistica="entropia"),
                    _unaware("logistica"),
                    _unaware("entropia"),
                    _unaware("logistica", "entropia"),
                ),
                raises=r"^KeyError: '(logistica|entropia)'",
            ),
        ),
        hints=(
            "Son tres casos, y cada uno es una fila de la tabla del enunciado.",
            "Todo va elemento a elemento: no hay sumas ni productos de matrices.",
        ),
    ),
    Exercise(
        expected=delta_oculto,
        title="Los deltas ocultos",
        lesson=_LESSON,
        example=(np.array([[0.4]]), np.array([[0.5, 2.0, -1.0]]), np.array([[0.5, 0.8]])),
        cases=lambda rng: ((numbers(rng, *p.T.shape), p.layers[1], p.active.hidden) for p in problems(rng)),
        mistakes=(
            Mistake(
                "sin los pesos de salida",
                "Sumas los deltas de salida sin más. Cada uno llega a la neurona oculta multiplicado por el "
                "peso que las une.",
                variant=lambda delta_k, V, H: delta_oculto(delta_k, np.ones_like(V), H),
            ),
            Mistake(
                "sin la derivada de la oculta",
                "El error llega bien hasta la salida de cada neurona oculta, pero falta atravesar su "
                "logística.",
                variant=_slope(lambda H: 1.0),
            ),
            Mistake(
                "logística aplicada dos veces",
                "Para la derivada vuelves a aplicar la logística a `H`, que ya contiene las activaciones.",
                variant=_slope(lambda H: logistic_slope(logistic(H))),
            ),
            Mistake(
                "derivada incompleta",
                "La derivada de la logística es un producto de dos factores, y solo has puesto uno.",
                variant=(_slope(lambda H: H), _slope(lambda H: 1 - H)),
            ),
            Mistake(
                "el sesgo se propaga hacia atrás",
                "Tratas la primera columna de `V` como si fuera de una neurona oculta. Son los sesgos: "
                "salen de una constante, a la que no vuelve ningún error.",
                variant=(
                    lambda delta_k, V, H: delta_oculto(delta_k, with_bias(V), H),
                    lambda delta_k, V, H: delta_oculto(delta_k, with_bias(V), with_bias(H)),
                ),
            ),
            Mistake(
                "usa los pesos skip",
                "Tomas las últimas columnas de `V`, que con `skip` son de las entradas. Las de las neuronas "
                "ocultas van justo después del sesgo.",
                variant=lambda delta_k, V, H: delta_oculto(delta_k, V[:, -1 - H.shape[1] :], H),
            ),
            Mistake(
                "solo cuenta una salida",
                "Con una salida está bien. Con varias, cada neurona oculta influye en todas y recibe error "
                "de todas.",
                variant=[
                    lambda delta_k, V, H, k=k: delta_oculto(delta_k[:, [k]], V[[k]], H) for k in (0, -1)
                ],
            ),
            Mistake(
                "formas que no encajan al retropropagar",
                "Las formas no encajan. De `V` solo intervienen las columnas de las neuronas ocultas: ni la "
                "del sesgo ni las de `skip`. La suma sobre las salidas es un producto de matrices, y la "
                "derivada multiplica elemento a elemento.",
                raises=r"could not be broadcast|matmul: Input operand|not aligned",
            ),
        ),
        hints=(
            "El número de neuronas ocultas se lee en la forma de `H`. Con él, recorta las columnas de `V`.",
            "La suma en k, para todos los patrones y neuronas a la vez, es un producto de una matriz P × K "
            "por otra K × J.",
        ),
    ),
    Exercise(
        expected=gradiente,
        title="El gradiente completo",
        lesson=_LESSON,
        example=tuple(EXAMPLE),
        cases=lambda rng: map(tuple, problems(rng)),
        mistakes=(
            Mistake(
                "gradiente cambiado de signo",
                "Devuelves la dirección de descenso. El gradiente apunta hacia donde el error crece; el "
                "signo menos lo pondrá el optimizador.",
                variant=lambda *case: -gradiente(*case),
            ),
            Mistake(
                "media en vez de suma",
                "Divides por el número de patrones. Aquí el error es una suma, y su gradiente también.",
                variant=lambda *case: gradiente(*case) / len(case[1]),
            ),
            Mistake(
                "solo cuenta un patrón",
                "Tu gradiente es el de un solo patrón. Hay que acumular los de todos.",
                variant=[
                    lambda *case, rows=rows: _of_patterns(rows, *case) for rows in (slice(1), slice(-1, None))
                ],
            ),
            Mistake(
                "delta de otro criterio",
                "La salida o su delta no corresponden al `criterio` que recibe la función.",
                variant=[
                    _plain_delta,
                    *(
                        lambda *case, c=c: gradiente(*NetProblem(*case)._replace(criterion=c))
                        for c in CRITERIA
                    ),
                ],
            ),
            Mistake(
                "sesgos sin gradiente",
                "Las derivadas de los sesgos te salen nulas. Son pesos como los demás, de una entrada que "
                "vale 1.",
                variant=_with_biases(lambda *case: 0.0),
            ),
            Mistake(
                "gradiente de los sesgos sin sumar",
                "Solo fallan los sesgos: su derivada es la suma de los deltas de todos los patrones.",
                variant=(
                    _with_biases(lambda *case: gradiente(*case) / len(case[1])),
                    _with_biases(lambda *case: _of_patterns(slice(1), *case)),
                    _with_biases(lambda *case: _of_patterns(slice(-1, None), *case)),
                ),
            ),
            Mistake(
                "faltan las derivadas de skip",
                "Sin `skip` está bien. Con él, los pesos de las conexiones directas también tienen derivada.",
                variant=(
                    _arranged(lambda w, b, v, direct: [w, np.hstack([b, v])]),
                    _arranged(lambda w, b, v, direct: [w, np.hstack([b, v, 0 * direct])]),
                ),
            ),
            Mistake(
                "derivadas en otro orden",
                "Los valores son correctos, pero no siguen el orden de `w`: primero la capa oculta, y "
                "seguidos todos los pesos que llegan a una misma neurona.",
                when=lambda got, *case: np.allclose(np.sort(got), np.sort(gradiente(*case))),
            ),
            Mistake(
                "devuelve dos matrices",
                "Devuelves las derivadas de cada capa por separado. Se pide un solo vector, ordenado como "
                "`w`.",
                when=lambda got, *case: len(got) == 2 and np.ndim(got[0]) == 2,
            ),
        ),
        hints=(
            "Encadena tus funciones: desempaquetar, las dos capas y los dos deltas. Las formas de `X` y `T` "
            "dicen cuántas entradas y salidas hay.",
            "Las derivadas de una capa forman una matriz como la de sus pesos. La suma en p es un producto "
            "entre sus deltas, traspuestos, y lo que le llega, con la constante 1.",
            "`ravel` convierte una matriz en un vector, fila a fila, y `np.concatenate` une vectores.",
        ),
    ),
]
