"""Exercises with tables and with classes. Each secret line has the word that the tests look for."""

import numpy as np
import pandas as pd

from nnetcourse.exercises import Exercise, Mistake, edge, numbers, steps

TIENDAS = ["Gijón", "Oviedo", "Avilés", "Mieres"]
EJEMPLO = pd.DataFrame(
    {
        "tienda": ["Gijón", "Oviedo", "Gijón", "Avilés"],
        "precio": [1.0, 5.0, 3.0, 4.0],
        "unidades": [2, 1, 4, 3],
    }
)
ZONAS = pd.DataFrame({"tienda": TIENDAS, "zona": ["costa", "centro", "costa", "cuenca"]})


def ventas(rng, filas):
    tiendas = rng.permutation(np.resize(TIENDAS, filas))
    return pd.DataFrame(
        {
            "tienda": tiendas,
            "precio": numbers(rng, filas, low=1, high=9),
            "unidades": rng.integers(1, 9, filas),
        }
    )


def tablas(rng):
    for filas in (7, 9, 10, 12):
        yield (ventas(rng, filas),)


def medias(df):
    secreto_medias = df.groupby("tienda")["precio"]
    return secreto_medias.mean()


def caras(df):
    secreto_caras = medias(df)
    return secreto_caras[secreto_caras > secreto_caras.mean()]


def con_zona(df, zonas):
    return df.merge(zonas, on="tienda")


def por_fecha(df):
    secreto_mes = df["fecha"].dt.to_period("M")
    return df.groupby([secreto_mes, "talla"], observed=True)["pagado"].sum(), df["fecha"].max()


def pedidos(rng):
    for filas in (5, 6, 7, 8):
        fechas = pd.Timestamp("2026-01-01") + pd.to_timedelta(rng.integers(0, 90, filas), "D")
        tallas = pd.Categorical(rng.choice(["S", "M"], filas), ["S", "M", "L"], ordered=True)
        yield (pd.DataFrame({"fecha": fechas, "talla": tallas, "pagado": rng.random(filas) < 0.7}),)


def una_por_tienda(df):
    return df.drop_duplicates("tienda")


def cubre_las_zonas(resultado, df):
    if sorted(resultado["tienda"]) != sorted(set(df["tienda"]) & set(ZONAS["tienda"])):
        return "Debe haber una fila de cada tienda."
    return None


class Momento:
    def __init__(self, eta, beta):
        self.eta, self.beta, self.velocidad = eta, beta, 0.0

    def paso(self, g):
        self.velocidad = secreto_v = self.beta * self.velocidad - self.eta * g
        return secreto_v


class SinMemoria(Momento):
    def paso(self, g):
        self.velocidad = secreto_olvido = -self.eta * g
        return secreto_olvido


def con_momento(eta, g, h, clase="Momento"):
    return steps(f"o = {clase}(eta, 0.75)", "o.paso(g)", "o.paso(h)", "o.velocidad", eta=eta, g=g, h=h)


def de_momento(clase):
    def casos(rng):
        for longitud in (1, 2, 3, 4):
            eta = float(numbers(rng, low=0.1, high=0.9))
            yield con_momento(eta, numbers(rng, longitud), numbers(rng, longitud), clase)

    return casos


def bajar(w, veces):
    secreto_o = Momento(0.1, 0.5)
    for _ in range(veces):
        w = w + secreto_o.paso(2 * w)
    return w


class Recortado(Momento):
    def paso(self, g):
        return super().paso(np.clip(g, -1, 1))


class Pila:
    def __init__(self):
        self._secreto_datos = []

    def meter(self, x):
        self._secreto_datos.append(x)

    def sacar(self):
        return self._secreto_datos.pop()

    def __len__(self):
        return len(self._secreto_datos)


def de_pila(rng):
    for _ in range(4):
        a, b = rng.integers(0, 1000, 2).tolist()
        yield steps("p = Pila()", "p.meter(a)", "p.meter(b)", "len(p)", "p.sacar()", "p.sacar()", a=a, b=b)
    yield steps("p = Pila()", "p.sacar()", "len(p)", note="una pila vacía")


class Dual:
    def __init__(self, valor, derivada=0.0):
        self.valor, self.derivada = valor, derivada

    @classmethod
    def variable(cls, valor):
        return cls(valor, 1.0)

    def __add__(self, otro):
        return Dual(self.valor + otro.valor, self.derivada + otro.derivada)

    def __mul__(self, otro):
        secreto_otro = otro if isinstance(otro, Dual) else Dual(otro)
        cruzado = self.derivada * secreto_otro.valor + self.valor * secreto_otro.derivada
        return Dual(self.valor * secreto_otro.valor, cruzado)


def duales(x, y):
    return steps(
        "a = Dual.variable(x)", "b = Dual(y, 2.0)", "a + b", "(a + b).valor", "(a * b).derivada", x=x, y=y
    )


def pendiente(x):
    secreto_x = Dual.variable(x)
    return (secreto_x * secreto_x * secreto_x + secreto_x).derivada


EXERCISES = [
    Exercise(
        expected=medias,
        example=(EJEMPLO,),
        cases=tablas,
        mistakes=[
            Mistake("suma", "Eso es el total.", variant=lambda df: df.groupby("tienda").precio.sum()),
            Mistake("céntimos", "Son euros.", when=lambda r, df: (r.loc[df.tienda] > 99).all()),
        ],
    ),
    Exercise(expected=caras, example=(EJEMPLO,), cases=tablas),
    Exercise(
        expected=con_zona, example=(EJEMPLO, ZONAS), cases=lambda rng: ((*c, ZONAS) for c in tablas(rng))
    ),
    Exercise(expected=por_fecha, example=next(pedidos(np.random.default_rng(0))), cases=pedidos),
    Exercise(
        expected=una_por_tienda,
        example=(EJEMPLO,),
        cases=lambda rng: [*tablas(rng), edge("sin filas", EJEMPLO[:0])],
        check=cubre_las_zonas,
    ),
    Exercise(
        expected=Momento,
        example=con_momento(0.1, 2.0, 4.0),
        cases=de_momento("Momento"),
        mistakes=[Mistake("sin memoria", "Cada paso olvida los anteriores.", variant=SinMemoria)],
        hints=["La velocidad se guarda en el objeto."],
        forbidden=["statistics"],
        seconds=0.5,
    ),
    Exercise(
        expected=bajar, example=(1.0, 2), cases=lambda rng: [(numbers(rng, 2), n) for n in (2, 3, 4, 5)]
    ),
    Exercise(
        expected=Recortado, example=con_momento(0.1, 2.0, 4.0, "Recortado"), cases=de_momento("Recortado")
    ),
    Exercise(expected=Pila, example=steps("p = Pila()", "p.meter(7)", "p.sacar()"), cases=de_pila),
    Exercise(
        expected=Dual,
        example=duales(3.0, 4.0),
        cases=lambda rng: [duales(*numbers(rng, 2).tolist()) for _ in range(4)],
    ),
    Exercise(expected=pendiente, example=(2.0,), cases=lambda rng: [(x,) for x in numbers(rng, 4).tolist()]),
]
