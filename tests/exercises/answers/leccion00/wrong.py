EDITS = {
    "incrementos": {
        "un índice en vez de un tramo": [("1:]", "-1]", ":-1]", "-len(x)]"), ("1:]", "-1]")],
        "resta al revés": ("x[1:] - x[:-1]", "x[:-1] - x[1:]"),
    },
    "recortar": {
        "condición al revés": (">", "<"),
        "quita en vez de cambiar": ("np.where(x > tope, tope, x)", "x[x <= tope]"),
    },
    "proporciones": {
        "suma de las columnas": ("=1", "=0"),
        "una sola suma": ("axis=1, keepdims=True", ""),
        "las sumas no son una columna": (", keepdims=True", ""),
    },
}
