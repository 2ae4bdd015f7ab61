"""How students make each known mistake, as edits to ``first.py``."""

_EPOCAS = {
    "sube en vez de bajar": ("u -= ", "u += "),
    "una época de más": ("range(epocas)", "range(epocas + 1)"),
    "una época de menos": ("range(epocas)", "range(1, epocas)"),
    "se queda en la primera época": ("    return u", "        return u"),
    "gradiente en los pesos iniciales": ("gradiente(u,", "gradiente(w,"),
}
_BUCLE = {
    "no se mueve": ("d = -", "d = "),
    "un paso de más o de menos": [("range(pasos)", "range(pasos + 1)"), ("range(pasos)", "range(1, pasos)")],
    "no para con la tolerancia": ("<= tol", "<= 0"),
    "paso entero, sin búsqueda": ("alfa * d", "d"),
    "otros parámetros de búsqueda": [
        ("0.2", "0.5"),
        ("0.2, 0.0001", "0.0001, 0.2"),
        *(("0.0001", c) for c in ("0", "1e-5", "10e-4", "0.01")),
        (", 30)", ", 10)"),
        (", 30)", ", 29)"),
    ],
    "return dentro del bucle": ("\n    return u", "\n        return u"),
    "hereda el paso anterior": ("d, 1, ", "d, alfa, "),
}
_CUMPLE = "cumple_armijo(E(w), E(prueba), g, d, alfa, c)"
_SIN_CURVATURA = ("return np.identity(s.size)", "pass")

EDITS = {
    "descenso_por_lotes": {
        "media sin eje": ("total / P", "np.mean([gradiente(u, x, t) for x, t in zip(X, T)])"),
        **_EPOCAS,
        "suma en vez de media": (" / P", ""),
        "actualiza tras cada patrón": [
            ("total = total + ", "u -= eta * "),
            ("total = total + ", "u -= eta / P * "),
        ],
        "acumulador sin reiniciar": ("        total = 0\n", "", "len(X)\n", "len(X)\n    total = 0\n"),
        "solo cuenta el último patrón": ("total + ", ""),
    },
    "descenso_en_linea": {
        **_EPOCAS,
        "un solo paso por época": ("        for p", "        v = u.copy()\n        for p", "(u,", "(v,"),
        "divide por el número de patrones": ("eta * ", "eta / P * "),
        "un patrón por época": [
            ("in range(P)", "in [_ % P]"),
            ("            u -=", "            pass\n        u -="),
        ],
        "bucles intercambiados": (
            "_ in range(epocas):\n        for p in range(P)",
            "p in range(P):\n        for _ in range(epocas)",
        ),
    },
    "cumple_armijo": {
        "la cota no depende de α": (" * alfa", ""),
        "signo de la pendiente": ("+ c", "- c"),
        "falta la constante c": ("c * ", ""),
        "le basta con bajar": ("<= cota", "< E_actual"),
        "supone que la dirección es −∇E": [("(g, d)", "(g, -g)"), ("(g, d)", "(-d, d)")],
        "desigualdad al revés": [("<=", ">"), ("<=", ">=")],
        "desigualdad estricta": ("<=", "<"),
        "acepta nan": ("bool(E_prueba <= cota)", "not E_prueba > cota"),
        "la pendiente no es un número": ("np.dot(g, d)", "g * d", "bool", ""),
    },
    "retroceso": {
        "return dentro del bucle": ("\n    return 0", "\n        return 0"),
        "la cota no se reduce con α": [
            ("d, alfa, c", "d, alfa0, c"),
            (_CUMPLE, "E(prueba) <= E(w) + c * g @ d"),
        ],
        "signo de la pendiente": (_CUMPLE, "E(prueba) <= E(w) - c * alfa * g @ d"),
        "solo acepta la primera prueba": ("prueba = w + ", "prueba = (prueba if hechos else w) + "),
        "supone que la dirección es −∇E": [
            ("w + alfa * d", "w - alfa * g"),
            ("w + alfa * d", "w - alfa * g", "g, d, alfa, c", "g, -g, alfa, c"),
        ],
        "acepta nan": (_CUMPLE, "not E(prueba) > E(w) + c * alfa * g @ d"),
        "sin límite de intentos": ("hechos < intentos", "True"),
        "cuenta mal los intentos": [("< intentos", "<= intentos"), ("alfa0, 0", "alfa0, 1")],
        "devuelve un paso no aceptado": [("return 0", "return alfa"), ("return 0", "return alfa / rho")],
        "no prueba el paso inicial": ("= alfa0, 0", "= rho * alfa0, 0"),
        "acorta también el paso aceptado": ("return alfa", "return rho * alfa"),
        "parámetros fijos": [("= alfa0, 0", "= 1, 0"), ("rho * alfa", "alfa / 2")],
    },
    "descenso_con_armijo": {**_BUCLE, "gradiente sin recalcular": ("gradiente(u)", "gradiente(w)")},
    "actualizar_bfgs": {
        "producto escalar en vez de exterior": ("np.outer", "np.dot"),
        "producto elemento a elemento": ("np.outer", "np.multiply"),
        "s e y intercambiados": ("(H_inv, s, y)", "(H_inv, y, s)"),
        "fórmula del hessiano aplicada a su inversa": (
            "    cruzados = ",
            "    v = H_inv @ s\n    return H_inv + np.outer(y, y) / sy - np.outer(v, v) / (s @ v)\n    _ = ",
        ),
        "fórmula DFP": (
            "cruzados = ",
            "return H_inv + np.outer(s, s) / sy - np.outer(u, u) / (y @ u)\n    _ = ",
        ),
        "los dos términos cruzados iguales": [("outer(u, s)", "outer(s, u)"), ("outer(s, u)", "outer(u, s)")],
        "falta el 1 del coeficiente": ("(1 + ", "("),
        "no comprueba la curvatura": _SIN_CURVATURA,
        "curvatura nula sin tratar": ("sy <= 0", "sy < 0"),
        "conserva la matriz sin curvatura": ("np.identity(s.size)", "H_inv"),
    },
    "bfgs": {
        **_BUCLE,
        "la matriz no aprende": [("H = actualizar", "actualizar"), ("gradiente(nuevo)", "gradiente(u)")],
        "s sin la longitud del paso": ("nuevo - u", "d"),
        "s e y intercambiados": ("(H, s, y)", "(H, y, s)"),
        "diferencia al revés": [("nuevo - u", "u - nuevo"), ("gradiente(nuevo) - g", "g - gradiente(nuevo)")],
        "solo recuerda el último paso": ("(H, s, y)", "(np.eye(len(s)), s, y)"),
        "invierte la inversa": ("np.dot(H, g)", "np.linalg.inv(H) @ g"),
    },
    "mi_nnet": {
        "otra tolerancia": [("1e-6", tol) for tol in ("1e-3", "10e-6", "1e-8")],
        "un paso de más": ("maxit - 1", "maxit"),
        "pesos iniciales en otro intervalo": [
            ("-rang", "0"),
            (", -rang, rang", ""),
            ("-rang, rang", "-0.7, 0.7"),
        ],
        "otro generador aleatorio": [
            (
                "RRandom(semilla).runif(n, -rang, rang)",
                f"np.random.{generator}(semilla).uniform(-rang, rang, n)",
            )
            for generator in ("default_rng", "RandomState")
        ],
        "entrena sin decaimiento": ("False, decay", "False, 0"),
        "valor sin la penalización": ("[w, ambos(w)[0]]", "w, objetivo(w, X, T, ocultas, False, 0)[0]"),
        "devuelve el error inicial": ("[w, ambos(w)[0]]", "w, ambos(w0)[0]"),
        "descenso por gradiente en vez de BFGS": ("bfgs", "descenso_con_armijo"),
        "número de pesos equivocado": [(" + 1)", ")"), ("(ocultas + 1) * T", "ocultas * T")],
    },
}
