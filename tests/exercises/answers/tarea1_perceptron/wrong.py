"""How students make each known mistake, as edits to ``first.py``."""

CLIP = "    y = np.clip(y, 1e-12, 1 - 1e-12)\n"
STEP = "v -= eta * gradiente(v, X, t)"
LOG = "errores.append(entropia(predecir(v, X), t))"
LOGARITHMIC = {
    "media en vez de suma": ("np.sum", "np.mean"),
    "falta sumar": ("np.sum", ""),
    "falta el signo menos": ("-np.sum", "np.sum"),
    "logaritmo en otra base": [("np.log", "np.log10"), ("np.log", "np.log2")],
}

EDITS = {
    "logistica": {
        "signo del exponente": [("-z", "z"), ("1 / (1", "e / (1")],
        "paréntesis del denominador": [("(1 + e)", "1 + e"), ("-z", "z", "1 / (1 + e)", "e / 1 + e")],
        "desbordamiento de la exponencial": [
            ("-z", "z", "1 / (1", "e / (1"),
            "import math\nlogistica = np.vectorize(lambda z: 1 / (1 + math.exp(-z)))",
        ],
        "solo sirve para un número": [
            "import math\ndef logistica(z): return 1 / (1 + math.exp(-z))",
            ("    e = ", "    if z < -700: return 0\n    e = "),
        ],
        "solo sirve para arrays": "def logistica(z): return np.array([1 / (1 + np.exp(-v)) for v in z])",
    },
    "derivada_logistica": {
        "logística aplicada dos veces": ("y - y**2", "logistica(y) * (1 - logistica(y))"),
        "derivada negativa": ("y - y**2", "y * (y - 1)"),
        "derivada de la tangente hiperbólica": ("y - y**2", "1 - y * y"),
    },
    "umbral": {
        "valor en z = 0": [(">=", ">"), ("(z >= 0) * 1", "(np.sign(z) + 1) / 2")],
        "−1 en vez de 0": [("(z >= 0) * 1", "np.where(z >= 0, 1, -1)"), ("(z >= 0) * 1", "np.sign(z)")],
        "salto en 0.5": [(">= 0", ">= 0.5"), (">= 0", "> 0.5")],
        "solo sirve para un número": ("(z >= 0) * 1", "1 if z >= 0 else 0"),
        "solo sirve para arrays": (" * 1", ".astype(float)"),
    },
    "softmax": {
        "resta otro valor que el máximo": [("np.max", "np.min"), ("np.max", "np.mean")],
        "recorta los valores": [
            ("Z - np.max(Z, axis=1, keepdims=True)", f"np.clip(Z, -{limit}, {limit})") for limit in (50, 500)
        ],
        "return dentro del bucle": (
            "return e / np.sum(e, axis=1, keepdims=True)",
            "for f in e: return [f / f.sum()]",
        ),
        "softmax sin restar el máximo": (" - np.max(Z, axis=1, keepdims=True)", ""),
        "máximo de toda la matriz": ("np.max(Z, axis=1, keepdims=True)", "Z.max()"),
        "normaliza por columnas": [("axis=1", "axis=0"), ("np.sum(e, axis=1, keepdims=True)", "sum(e)")],
        "normaliza toda la matriz": [(", axis=1, keepdims=True", ""), ("e, axis=1, keepdims=True", "e")],
        "máximo de cada columna": ("Z, axis=1", "Z, axis=0"),
        "falta keepdims": [(", keepdims=True", ""), ("e, axis=1, keepdims=True", "e, axis=1")],
    },
    "suma_cuadrados": {
        "return dentro del bucle": ("return np.sum(d**2)", "for e in d.ravel(): return e**2"),
        "media en vez de suma": [("np.sum", "np.mean"), ("d**2)", "d**2) / len(t)")],
        "falta sumar": [("np.sum", ""), ("np.sum", "sum")],
        "sobra el ½": ("np.sum", "0.5 * np.sum"),
        "sobra la raíz": ("np.sum(d**2)", "np.linalg.norm(d)"),
        "cuadrado de la suma": ("d**2)", "d) ** 2"),
        "columna menos vector": (".reshape(t.shape)", ""),
    },
    "entropia": LOGARITHMIC
    | {
        "return dentro del bucle": ("return -np.sum", "for y, t in zip(y, t): return -np.sum"),
        "solo los patrones con t = 1": (" + (1 - t) * np.log(1 - y)", ""),
        "y en lugar de t": ("t * np", "y * np", "(1 - t)", "(1 - y)"),
        "0 · ln 0 con predicciones de 0 o 1": (CLIP, ""),
        "logaritmo de 0 o de un negativo": (
            "-np.sum(t * np.log(y) + (1 - t) * np.log(1 - y))",
            "np.sum(t * np.log(t / y) + (1 - t) * np.log((1 - t) / (1 - y)))",
        ),
    },
    "error_softmax": LOGARITHMIC
    | {
        "return dentro del bucle": ("return -np.sum", "for p, t in zip(p, t): return -np.sum"),
        "softmax aplicado dos veces": ("p + 1e-9", "softmax(p)"),
        "p en lugar de t": ("t * np", "p * np"),
        "entropía dicótoma en cada clase": ("-np.sum(t * np.log(p + 1e-9))", "entropia(p, t)"),
        "logaritmo de una probabilidad nula": (" + 1e-9", ""),
    },
    "predecir": {
        "falta el sesgo": ("con_unos(X) @ w", "X @ w[1:]"),
        "sesgo al final": ("con_unos(X) @ w", "X @ w[:-1] + w[-1]"),
        "sesgo fuera de la activación": ("con_unos(X) @ w)", "X @ w[1:]) + w[0]"),
        "falta la activación": ("logistica", ""),
        "* en lugar de @": [("@", "*"), ("con_unos(X) @ w", "w[0] + X * w[1:]")],
        "el sesgo no tiene columna": [("con_unos(X)", "X"), ("con_unos(X) @ w", "np.dot(X, w)")],
    },
    "probabilidades": {
        "pesos en otro orden": [
            ("-1, X.shape[1] + 1", "X.shape[1] + 1, -1", "W.T", "W"),
            ("con_unos(X) @ W.T", "X @ W[:, :-1].T + W[:, -1]"),
        ],
        "faltan los sesgos": ("con_unos(X) @ W.T", "X @ W[:, 1:].T"),
        "falta softmax": ("softmax", ""),
        "logística en cada salida": [
            ("softmax", "logistica"),
            ("softmax(", "softmax(logistica(", "W.T", "W.T)"),
        ],
        "patrones en las columnas": ("con_unos(X) @ W.T", "W @ con_unos(X).T"),
        "tamaños fijos": [("-1, X.shape[1] + 1", "3, 5"), ("-1, X.shape[1] + 1", "3, X.shape[1] + 1")],
    },
    "gradiente": {
        "t − y en vez de y − t": ("y - t", "t - y"),
        "gradiente medio": ("(y - t)", "(y - t) / len(t)"),
        "delta de otro criterio": ("(y - t)", "((y - t) * derivada_logistica(y))"),
        "falta la derivada del sesgo": ("con_unos(X)", "X"),
        "derivada del sesgo al final": ("con_unos(X).T @ (y - t)", "np.append(X.T @ (y - t), sum(y - t))"),
        "derivada del sesgo sin sumar": ("con_unos(X).T @ (y - t)", "np.append(y - t, X.T @ (y - t))"),
    },
    "entrenar": {
        "return dentro del bucle": ("\n    return v", "\n        return v"),
        "falta el error inicial o el final": [
            ("[entropia(predecir(v, X), t)]", "[]"),
            ("np.array(errores)", "errores[:-1]"),
        ],
        "errores con una época de retraso": (f"{STEP}\n        {LOG}", f"{LOG}\n        {STEP}"),
        "solo devuelve los pesos": (", np.array(errores)", ""),
        "sube en vez de bajar": ("-=", "+="),
        "una época de más o de menos": [("range(epocas)", "range(epocas + 1)"), ("range(", "range(1, ")],
        "paso con el gradiente medio": (STEP, f"{STEP} / len(X)"),
        "actualiza tras cada patrón": (
            STEP,
            "for p in range(len(X)): v -= eta * gradiente(v, X[[p]], t[[p]])",
        ),
        "el gradiente no se recalcula": [
            ("gradiente(v", "gradiente(w"),
            (STEP, "v = w - eta * gradiente(w, X, t)"),
        ],
        "acumulador sin poner a cero": (
            "v = w.copy()",
            "v, g = w.copy(), 0",
            STEP,
            "g = g + gradiente(v, X, t); v -= eta * g",
        ),
    },
}
