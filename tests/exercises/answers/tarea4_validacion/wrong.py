"""How students make each known mistake, as edits to ``first.py``."""

_MEDIA = ("return errores", "return np.mean(errores)")
_ETIQUETAS = "[1 + i % partes for i in range(n)]"
_CUADRADOS = "(residuos**2).mean()"
_ARRANQUES = "reinicios(red, ZX[dentro], ZT[dentro], veces, rng)[0]"
_FILA = "[np.mean(validar(j, d, iparte)) for d in decaimientos]"

EDITS = {
    "medir": {
        "n en vez de n − 1": (", ddof=1", ""),
        "varianza en vez de desviación": ("np.std", "np.var"),
        "mide las filas": "def medir(X): return X.mean(axis=1), X.std(axis=1, ddof=1)",
        "mide toda la tabla junta": "def medir(X): return X.mean(), X.std(ddof=1)",
        "columna constante": ("np.where(constantes, 1, desviaciones)", "desviaciones"),
        "compara la desviación con 0": ("(X[0] == X).all(axis=0)", "desviaciones == 0"),
    },
    "tipificar": {
        "usa sus propias medias": [("medir(referencia)", "medir(X)"), ("(X, referencia)", "(referencia, X)")],
        "mide las dos tablas juntas": ("medir(referencia)", "medir(np.vstack([referencia, X]))"),
        "n en vez de n − 1": ("/ s", "/ referencia.std(axis=0)"),
        "solo centra o solo divide": [(" / s", ""), (" - m", "")],
        "paréntesis del numerador": ("(X - m)", "X - m"),
        "columna constante": ("/ s", "/ referencia.std(axis=0, ddof=1)"),
    },
    "destipificar": {
        "deshace en el mismo orden": ("m + s * Z", "(Z + m) * s"),
        "solo deshace una operación": [("m + ", ""), ("s * ", "")],
        "repite una operación en vez de invertirla": [
            ("m + s * Z", other) for other in ("(Z - m) / s", "Z * s - m", "Z / s + m")
        ],
        "mide los datos tipificados": ("medir(referencia)", "medir(Z)"),
    },
    "repartir": {
        "partes numeradas desde 0": ("1 + ", ""),
        "sortea cada fila por separado": ("(etiquetas)", "(partes, n, replace=True)"),
        "partes sin barajar": [
            ("return rng.sample(etiquetas)", "rng.sample(etiquetas)\n    return etiquetas"),
            ("rng.sample", "sorted"),
        ],
        "pierde las filas que sobran": (_ETIQUETAS, "list(range(1, partes + 1)) * (n // partes)"),
        "otro reparto que el pedido": [
            ("(etiquetas)", "(sorted(etiquetas))"),
            ("rng.sample", "np.random.default_rng(0).permutation"),
        ],
    },
    "validacion_cruzada": {
        "empieza en la parte 0": [("1, max(iparte) + 1", "max(iparte)"), ("range(1, ", "range(")],
        "return dentro del bucle": ("\n    return errores", "\n        return errores"),
        "error de entrenamiento": [("[fuera]", "[dentro]"), ("[dentro]", "[fuera]")],
        "ajusta con todas las filas": ("[dentro]", ""),
        "entrenamiento y prueba intercambiados": ("dentro, fuera =", "fuera, dentro ="),
        "suma en vez de media": (".mean()", ".sum()"),
        "otra medida del error": [
            (_CUADRADOS, other)
            for other in (f"{_CUADRADOS} ** 0.5", "abs(residuos).mean()", "residuos.mean() ** 2")
        ],
        "fila contra columna": ("T[fuera]", "T[fuera, 0]"),
        "falta la última parte": (") + 1)", "))"),
        "devuelve solo la media": _MEDIA,
    },
    "validacion_tipificada": {
        "empieza en la parte 0": [("1, max(iparte) + 1", "max(iparte)"), ("range(1, ", "range(")],
        "return dentro del bucle": ("\n    return errores", "\n        return errores"),
        "tipifica antes de partir": [
            ("RX, RT = X[dentro], T[dentro]", "RX, RT = X, T"),
            ("RX, RT = X[dentro]", "RX, RT = X"),
            """
            def validacion_tipificada(ajustar, X, T, iparte):
                return validacion_cruzada(ajustar, tipificar(X, X), tipificar(T, T), iparte)
            """,
        ],
        "la prueba se tipifica con sus propios datos": [
            ("X[fuera], RX", "X[fuera], X[fuera]"),
            ("(Y, RT)", "(Y, T[fuera])"),
        ],
        "la prueba no se tipifica": [
            ("tipificar(X[fuera], RX)", "X[fuera]"),
            ("        Y = ", "        RX, RT = tipificar(RX, RX), tipificar(RT, RT)\n        Y = "),
        ],
        "predicciones sin destipificar": ("destipificar(Y, RT)", "Y"),
        "error en unidades tipificadas": ("destipificar(Y, RT) - T[fuera]", "Y - tipificar(T[fuera], RT)"),
        "falta tipificar una de las tablas": [
            ("tipificar(T[dentro], RT)", "RT", "destipificar(Y, RT)", "Y"),
            ("tipificar(X[dentro], RX)", "RX", "tipificar(X[fuera], RX)", "X[fuera]"),
        ],
        "n en vez de n − 1": (
            "    errores = []\n",
            "    errores = []\n"
            "    tipificar = lambda A, R: (A - R.mean(axis=0)) / R.std(axis=0)\n"
            "    destipificar = lambda A, R: A * R.std(axis=0) + R.mean(axis=0)\n",
        ),
        "devuelve solo la media": _MEDIA,
    },
    "reinicios": {
        "el mejor valor empieza en un número finito": [
            ("[], []", f"[{w}], [{value}]") for w, value in (("None", 100), ("np.zeros(red.n_pesos)", 1e10))
        ],
        "se queda con el último": ("pesos[i], valores[i]", "w, valor"),
        "se queda con el peor": ("nanargmin", "argmax"),
        "siempre el mismo arranque": ("-0.7, 0.7)", "-0.7, 0.7) if not pesos else w0"),
        "cada arranque continúa el anterior": ("-0.7, 0.7)", "-0.7, 0.7) if not pesos else w"),
        "pesos iniciales en otro intervalo": [(", -0.7, 0.7", ""), ("-0.7", "0")],
        "un arranque de más o de menos": [("(veces)", "(veces + 1)"), ("(veces)", "(1, veces)")],
        "los pesos no son los del mejor valor": [("append(w)", "append(w0)"), ("pesos[i]", "w")],
        "elige un ajuste que ha divergido": [
            ("nanargmin", "argmin"),
            ("np.nanargmin(valores)", "valores.index(min(valores))"),
        ],
    },
    "validar_red": {
        "empieza en la parte 0": [("1, max(iparte) + 1", "max(iparte)"), ("range(1, ", "range(")],
        "return dentro del bucle": ("\n    return errores", "\n        return errores"),
        "los pesos pasan de una parte a otra": (
            _ARRANQUES,
            f"{_ARRANQUES} if k == 1 else red.entrenar(ZX[dentro], ZT[dentro], w)[0]",
        ),
        "arranca con todas las filas": [
            ("ZX[dentro], ZT[dentro]", "ZX, ZT"),
            (
                _ARRANQUES,
                "red.entrenar(ZX[dentro], ZT[dentro], w0)[0]",
                "errores = []",
                "errores, w0 = [], reinicios(red, tipificar(X, X), tipificar(T, T), veces, rng)[0]",
            ),
        ],
        "elige el arranque con la prueba": (
            _ARRANQUES,
            "min([reinicios(red, ZX[dentro], ZT[dentro], 1, rng)[0] for _ in range(veces)], key=error)",
        ),
        "un solo arranque": ("veces, rng)[0]", "1, rng)[0]"),
        "red sin tipificar": (
            "tipificar(X, X[dentro]), tipificar(T, T[dentro])",
            "X, T",
            "destipificar(red.predecir(w, ZX[filas]), T[dentro])",
            "red.predecir(w, ZX[filas])",
        ),
        "error de entrenamiento": ("append(error(w))", "append(error(w, dentro))"),
        "devuelve solo la media": _MEDIA,
    },
    "rejilla": {
        "return dentro del bucle": ("\n    return tabla", "\n        return tabla"),
        "un reparto para cada candidato": [
            ("iparte = repartir(n, partes, rng)", "pass", "iparte)", "repartir(n, partes, rng))"),
            (
                "    iparte = repartir(n, partes, rng)\n",
                "",
                "tamanos:",
                "tamanos:\n        iparte = repartir(n, partes, rng)",
            ),
        ],
        "tabla traspuesta": ("return tabla", "return np.transpose(tabla)"),
        "tabla aplanada": ("tabla.append", "tabla.extend"),
        "no cruza tamaños y decaimientos": (
            "j in tamanos",
            "j, d in zip(tamanos, decaimientos)",
            _FILA,
            "np.mean(validar(j, d, iparte))",
        ),
        "todas las filas son la misma": (
            "tabla = []",
            "tabla = [[0] * len(decaimientos)] * len(tamanos)",
            "tabla.append",
            "tabla[tamanos.index(j)][:] = ",
        ),
        "no promedia las partes": [("np.mean", other) for other in ("min", "sum", "")],
        "tamaño y decaimiento intercambiados": ("(j, d, ", "(d, j, "),
    },
    "elegir": {
        "el mejor valor empieza en un número finito": (
            "tabla.min()",
            "min(100, tabla.min())",
            "np.argwhere(tabla == menor)[0]",
            "[*np.argwhere(tabla == menor), (0, 0)][0]",
        ),
        "no compara con el modelo lineal": ("error_lineal - menor > margen", "True"),
        "no usa el margen": ("> margen", "> 0"),
        "margen a favor de la red": ("error_lineal - menor > margen", "menor < error_lineal + margen"),
        "el empate es para la red": ("> margen", ">= margen"),
        "elige el mayor error": ("tabla.min()", "tabla.max()"),
        "devuelve posiciones": ("tamanos[i], decaimientos[j]", "i, j"),
        "entre iguales, la última": ("menor)[0]", "menor)[-1]"),
    },
}
