"""How students make each known mistake, as edits to ``first.py``."""

EDITS = {
    "recm": {
        "falta la raíz": ("np.sqrt", ""),
        "suma en vez de media": (" / len(t)", ""),
        "raíz antes de la media": [(" / len(t))", ") / len(t)"), ("np.sqrt(np.sum(", "np.sum(np.sqrt(")],
    },
    "base_lineal": {
        "sin ordenada en el origen": ("np.ones", "np.zeros"),
        "predice el entrenamiento": ("X_nuevos @", "X @"),
        "devuelve los coeficientes": ("beta[0] + X_nuevos @ beta[1:]", "beta"),
    },
    "error_relativo": {
        "entrena con los reservados": ("X[ajuste], t[ajuste]", "X, t"),
        "error de entrenamiento": ("[prueba]", "[ajuste]"),
        "partes intercambiadas": ("ajuste, prueba =", "prueba, ajuste ="),
        "cociente invertido": ("(metodo, base_lineal)", "(base_lineal, metodo)"),
    },
    "modelo": {
        "tipifica los patrones nuevos con sus propios datos": [
            ("(X_nuevos - m) / s", "(X_nuevos - X_nuevos.mean(axis=0)) / X_nuevos.std(axis=0)"),
            ("X_nuevos - m", "X_nuevos - X_nuevos.mean(axis=0)", ", rng=1", ""),
        ],
        "predice el entrenamiento": ("(X_nuevos - m)", "(X - m)"),
        "predicciones tipificadas": [(" * t.std() + t.mean()", ""), (" + t.mean()", "")],
        "predicciones fuera de escala": (" * t.std() + t.mean()", " * t.std() + t.mean() * t.std()"),
        "predicciones casi constantes": (" * t.std() + t.mean()", " + t.mean()"),
        "solo el modelo lineal": [("size=10", "size=0, skip=True"), "modelo = base_lineal"],
    },
}
