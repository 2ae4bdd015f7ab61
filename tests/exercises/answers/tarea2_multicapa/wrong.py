"""How students make each known mistake, as edits to ``first.py``."""

_SESGOS = "sesgos = ocultas + salidas"
_CRITERIO = ("delta = y - t", "delta = (y - t) * y * (1 - y)")
_PRONTO = ("V[0].copy()", "None", "antes[", "V[0, ")
_INDICE = ("j + 1] * x1", "j] * x1")
_SIN_DERIVADA = ("h * (1 - h) * ", "")

EDITS = {
    "numero_de_pesos": {
        "no cuenta los sesgos": (_SESGOS, "sesgos = 0"),
        "faltan los sesgos de una capa": [(_SESGOS, "sesgos = ocultas"), (_SESGOS, "sesgos = salidas")],
        "un sesgo por capa": (_SESGOS, "sesgos = 2"),
        "no atiende a skip": [(" + directas", ""), (" if skip else 0", "")],
        "segundo sesgo con skip": ("entradas * salidas", "(entradas + 1) * salidas"),
        "skip hacia una sola salida": ("entradas * salidas", "entradas"),
    },
    "desempaquetar": {
        "rellena por columnas": ("1))", '1), order="F")'),
        "una columna por neurona": [
            ("[W, V]", "W.T, V.T"),
            ("(ocultas, entradas + 1)", "(entradas + 1, ocultas)", "(salidas, -1)", "(-1, salidas)"),
        ],
        "capas en otro orden": [("[W, V]", "V, W"), ("w[:n]", "w[-n:]", "w[n:]", "w[:-n]")],
        "V desde el principio del vector": ("w[n:]", "w[: len(w) - n]"),
        "pierde los pesos skip": ("w[n:]", "w[n : n + salidas * (ocultas + 1)]"),
        "el trozo no tiene el tamaño de la matriz": [
            ("ocultas * (entradas + 1)", "ocultas * entradas"),
            ("-1)", "ocultas + 1)"),
        ],
    },
    "capa_oculta": {
        "falta el sesgo": (" + W[:, 0]", ""),
        "sesgo al final": ("W[:, 1:]", "W[:, :-1]", "W[:, 0]", "W[:, -1]"),
        "ocultas sin activar": ("logistic(Z)", "Z"),
        "sesgo fuera de la logística": (" + W[:, 0]", "", "logistic(Z)", "logistic(Z) + W[:, 0]"),
        "patrones en columnas": "def capa_oculta(W, X): return logistic(W @ unos(X).T)",
        "devuelve también la constante": ("logistic(Z)", "unos(logistic(Z))"),
        "producto elemento a elemento": "def capa_oculta(W, X): return logistic(unos(X) * W.T)",
        "matrices que no encajan": [(".T", ""), "def capa_oculta(W, X): return logistic(X @ W.T)"],
    },
    "capa_de_salida": {
        "falta el sesgo de salida": ("V[:, 0] + ", ""),
        "sesgo al final": ("V[:, 0]", "V[:, -1]", "1 : J + 1", ":J", "J + 1 :", "J:-1"),
        "falta el término skip": (" + directas", ""),
        "entradas antes que ocultas": [
            ("1 : J + 1", "-J:", "J + 1 :", "1:-J"),
            ("V[:, 0]", "V[:, -J - 1]", "1 : J + 1", "-J:", "J + 1 :", ": -J - 1"),
        ],
        "skip fuera de la activación": ("logistic(Z + directas)", "logistic(Z) + directas"),
        "activa la salida lineal": ("return Z + directas", "return logistic(Z + directas)"),
        "salida logística sin activar": [("logistic(", "("), ('"entropia"', '"entropía"')],
        "producto elemento a elemento": ("H @ V", "H * V"),
        "matrices que no encajan": ("1 : J + 1", "1:"),
    },
    "delta_de_salida": {
        "criterio sin reconocer": [
            ("logistica", "logística"),
            ("entropia", "entropía"),
            ("logistica", "logística", "[criterio]", ".get(criterio, 1)"),
            ("logistica", "logística", "return", "if criterio in factor: return"),
        ],
        "t − y en vez de y − t": ("Y - T", "T - Y"),
        "la mitad del delta": [(": 2", ": 1"), ("2 * Y", "Y")],
        "y − t para todos los criterios": (" * factor[criterio]", ""),
        "salida logística sin su derivada": (" * Y * (1 - Y)", ""),
        "entropía con la derivada de la logística": (": 1}", ": Y * (1 - Y)}"),
        "un 2 en la entropía": (": 1}", ": 2}"),
        "logística aplicada dos veces": ("Y * (1 - Y)", "logistic(Y) * (1 - logistic(Y))"),
    },
    "delta_oculto": {
        "sin los pesos de salida": ("np.dot(delta_k, V[:, 1 : J + 1])", "delta_k.sum(axis=1, keepdims=True)"),
        "sin la derivada de la oculta": (" * H * (1 - H)", ""),
        "logística aplicada dos veces": ("H * (1 - H)", "logistic(H) * (1 - logistic(H))"),
        "derivada incompleta": [(" * (1 - H)", ""), (" * H *", " *")],
        "el sesgo se propaga hacia atrás": [
            ("1 : J + 1", ":J"),
            ("1 : J + 1", ": J + 1", "H * (1 - H)", "unos(H) * (1 - unos(H))"),
        ],
        "usa los pesos skip": ("1 : J + 1", "-J:"),
        "solo cuenta una salida": ("delta_k, V[:, ", "delta_k[:, :1], V[:1, "),
        "formas que no encajan al retropropagar": [("1 : J + 1", "1:"), ("J + 1]", "J + 1].T")],
    },
    "gradiente": {
        "gradiente cambiado de signo": ("np.append", "-np.append"),
        "media en vez de suma": ("(gW, gV)", "(gW, gV) / len(X)"),
        "solo cuenta un patrón": ("    H = ", "    X, T = X[-1:], T[-1:]\n    H = "),
        "delta de otro criterio": [
            ("delta_de_salida(", "(", ", T, criterio)", " - T)"),
            ("skip, criterio), T, criterio)", 'skip, "lineal"), T, "lineal")'),
        ],
        "sesgos sin gradiente": (".sum(axis=0)", "[0] * 0"),
        "gradiente de los sesgos sin sumar": [(".sum(", ".mean("), (".sum(axis=0)", "[-1]")],
        "faltan las derivadas de skip": [("if skip", "if False"), ("gV, dk.T @ X", "gV, 0 * dk.T @ X")],
        "derivadas en otro orden": [("(gW, gV)", "(gV, gW)"), ("(gW, gV)", "(gW.T, gV.T)")],
        "devuelve dos matrices": ("np.append", ""),
    },
    "error_y_gradiente": {
        "decaimiento solo en el error": (" + 2 * decay * u", ""),
        "decaimiento solo en el gradiente": (" + decay * (u**2).sum()", ""),
        "penalización sin el factor 2": ("2 * decay", "decay"),
        "penalización restada": ("+ 2 * decay", "- 2 * decay"),
        "sesgos sin penalizar": (
            "u = w",
            "u = w - np.append(W * np.eye(1, len(W.T)), V * np.eye(1, len(V.T)))",
        ),
        "cuadrado de la suma": ("(u**2).sum()", "u.sum() ** 2"),
        "un ½ en el error": ("E = ", "E = 0.5 * "),
        "error medio en vez de suma": ("(residuos**2).sum()", "(residuos**2).mean()"),
    },
    "gradiente_numerico": {
        "todas las derivadas salen 0": (
            "u[i] += h",
            "a = w; b = w; a[i] += h; b[i] -= h",
            "arriba = f(u)",
            "arriba = f(a)",
            "abajo = f(u)",
            "abajo = f(b)",
        ),
        "return dentro del bucle": ("\n    return g", "\n        return g"),
        "diferencia hacia un solo lado": [
            ("abajo = f(u)", "abajo = f(w)", "/ (2 * h)", "/ h"),
            ("arriba = f(u)", "arriba = f(w)", "/ (2 * h)", "/ h"),
        ],
        "divide por h": ("/ (2 * h)", "/ h"),
        "paréntesis del denominador": ("/ (2 * h)", "/ 2 * h"),
        "los desplazamientos se acumulan": [
            ("u[i] = w[i]", "pass"),
            """
            def gradiente_numerico(f, w, h):
                e, g = np.zeros(len(w)), np.zeros(len(w))
                for i in range(len(w)):
                    e[i] = h
                    g[i] = (f(w + e) - f(w - e)) / (2 * h)
                return g
            """,
        ],
        "mueve todos los pesos a la vez": [
            "def gradiente_numerico(f, w, h): return (f(w + h) - f(w - h)) / (2 * h)",
            ("u[i] = w[i]", "u = w.copy()", "u[i]", "u"),
        ],
        "no usa el paso que recibe": ("g, u = [], w.copy()", "g, u, h = [], w.copy(), 1e-6"),
    },
    "paso_corregido": {
        "siguen los tres errores": _CRITERIO + _PRONTO + _INDICE,
        "delta que no corresponde al criterio": [_CRITERIO, _CRITERIO + _PRONTO, _CRITERIO + _INDICE],
        "pesos de salida actualizados antes de tiempo": [_PRONTO, _PRONTO + _INDICE],
        "el sesgo se propaga hacia atrás": _INDICE,
        "quita también la derivada de las ocultas": [_SIN_DERIVADA, _SIN_DERIVADA + _PRONTO + _INDICE],
    },
}
