"""What Python's and NumPy's errors mean, in Spanish. Each text must be true whenever its pattern is found."""

import re
import textwrap

from nnetcourse.exercises.judging.explanations import marked, paragraphs, place
from nnetcourse.exercises.judging.trials import Trial
from nnetcourse.exercises.protocol.reply import Outcome

#: How Python says what R calls by these names.
R_NAMES = {
    "TRUE": "`True`",
    "FALSE": "`False`",
    "NULL": "`None`",
    "Inf": "`np.inf`",
    "NaN": "`np.nan`",
    "NA": "`np.nan`",
    "t": "el atributo `.T` del array",
    "c": "`np.array` con una lista, o `np.append` para unir",
    "ifelse": "`np.where`",
    "length": "`len`",
    "nrow": "el atributo `.shape`",
    "ncol": "el atributo `.shape`",
    "dim": "el atributo `.shape`",
    "cbind": "`np.column_stack`",
    "rbind": "`np.vstack`",
    "rep": "`np.tile` o `np.repeat`",
    "seq": "`np.arange`",
    "seq_len": "`range`, que empieza en 0",
    "numeric": "`np.zeros`",
    "matrix": "`np.reshape`, que rellena por filas",
    "diag": "`np.eye` o `np.diag`",
    "sd": "`np.std`, que por omisión divide por n",
    "which": "`np.flatnonzero`",
    "pmax": "`np.maximum`",
    "pmin": "`np.minimum`",
    "solve": "`np.linalg.solve`",
    "crossprod": "el operador `@`",
    **dict.fromkeys(["rowSums", "colSums", "rowMeans", "colMeans", "apply"], "el argumento `axis` de NumPy"),
    **{name: f"`np.{name}`" for name in ("exp", "log", "sqrt", "mean", "var", "outer", "sign", "tanh")},
}
POWER = "En Python la potencia se escribe `**`; `^` es otra operación, el «o exclusivo» de dos enteros."
ARROW = "En Python se asigna con `=`. `a <- b` es una comparación, «`a` es menor que `-b`», y no guarda nada."

#: The first pattern found in "Type: message" is used.
_MEANINGS = {
    r"(name|'numpy' has no attribute) 'ln'": "El logaritmo neperiano, el ln de las fórmulas, es `np.log`.",
    r"name 'e' is not": "No hay ninguna variable `e`. Si buscas la exponencial, es `np.exp`.",
    r"^NameError": "Ese nombre no existe: ¿está bien escrito?, ¿has ejecutado la celda que lo define?",
    r"^UnboundLocalError": "Usas una variable antes de darle valor. Si se llama igual que una función, la "
    "tapa; si se lo das dentro de un `if` o de un bucle, puede que no se haya pasado por ahí.",
    r"Cannot interpret '.*' as a data type|data type not understood": "NumPy toma el segundo argumento por "
    "el tipo de los datos. Una forma, o una lista de valores, va entera en un solo argumento, con sus "
    "propios paréntesis o corchetes.",
    r"stack\(\) takes \d|array\(\) takes from|arrays to stack must": "Esa función recibe todos los arrays o "
    "valores juntos en un solo argumento: una lista, entre corchetes.",
    r"arrays used as indices": "Un array que sirve de índice debe ser de enteros, o de valores lógicos.",
    r"'function' object has no attribute": "Eso es una función: se usa llamándola, sin nada tras un punto.",
    r"only integer scalar arrays": "Hay un array donde va un solo entero, o donde va un índice de una lista. "
    "Con `np.concatenate`, pasa si los arrays no van juntos en una lista. Con `np.max` y `np.min`, si "
    "les das dos valores que comparar: para eso están `np.maximum` y `np.minimum`.",
    r"float\d*' object cannot be interpreted as an integer|slice indices must be|indices must be integers"
    r"|only integers, slices": "Un tamaño, un índice o el límite de un `range` "
    "tienen que ser enteros. `/` da siempre un decimal, aunque la división sea exacta; `//` da un entero. "
    "Una lista, a diferencia de un array, solo admite un índice.",
    r"cannot be interpreted as an integer": "Ahí hace falta un solo número entero, como una longitud.",
    r"too many indices|invalid index to scalar": "Pones más índices que dimensiones "
    "tiene el array: un vector "
    "lleva uno, y un número, ninguno.",
    r"boolean index did not match": "El vector lógico no tiene la longitud del eje en el que eliges.",
    r"tuple index out of range": "Pides un elemento que la tupla no tiene. Se cuenta desde 0, y el `.shape` "
    "de un vector tiene uno solo.",
    r"assignment index out of range": "Una lista no crece al asignar a una posición que no tiene, como haría "
    "en R: para eso está `append`. Y sus posiciones se cuentan desde 0.",
    r"^IndexError": "Un índice no encaja en el array. En Python se cuenta desde 0, y el último es n − 1.",
    r"Input must be 1- or 2-d": "`np.diag` quiere un array. La matriz identidad se crea con `np.eye`.",
    r"AxisError": "El array no tiene ese eje. Se cuentan desde 0: un vector solo "
    "tiene el 0, y una matriz, el "
    "0 y el 1.",
    r"cannot reshape": "La forma que pides no tiene tantas casillas como números tiene el array.",
    r"matmul|not aligned": "Las formas no encajan en un producto de matrices: las columnas del primer factor "
    "deben ser tantas como las filas del segundo.",
    r"broadcast": "Las formas no encajan en una operación elemento a elemento. NumPy las alinea por la "
    "derecha, y no recicla como R. `*` no es el producto de matrices.",
    r"same number of dimensions|concatenation axis|zero-dimensional arrays cannot": "Los arrays que unes no "
    "encajan: deben tener las mismas dimensiones, y medir lo mismo salvo en el eje por el que se unen. Un "
    "número no es un vector, ni un vector es una columna.",
    r"inhomogeneous|with a sequence": "Donde va un solo número llega un array, o juntas piezas de distinto "
    "tamaño. `np.array` no las encadena como la `c` de R.",
    r"truth value of an array": "Los `if`, `and`, `or`, `not`, `max` y `min` de Python no sirven para un "
    "array. Elemento a elemento se usan `np.where`, `&`, `|` y `~`, con cada comparación entre paréntesis. "
    "El máximo de un array es `np.max`, que admite `axis`, y el de dos, elemento a elemento, `np.maximum`.",
    r"bitwise_(and|or)'|for [&|]:": "`&` y `|` unen valores lógicos y, a diferencia de R, se calculan antes "
    "que `<` o `==`: cada comparación va entre paréntesis.",
    r"converted to Python scalars": "Esa operación admite un solo número, y recibe "
    "un array. Las funciones de "
    "`math` no trabajan con arrays; las de NumPy, sí.",
    r"boolean negative|boolean subtract": "El signo menos no sirve para un vector "
    "lógico, ni para quitar "
    "filas. El contrario de un vector lógico se obtiene con `~`.",
    r"values to unpack|cannot unpack": "A la izquierda del `=`, o tras el `for`, no hay tantos nombres como "
    "valores llegan.",
    r"NoneType": "Algo vale `None`. Es lo que devuelve una función sin `return`, y también `append`.",
    r"\^|bitwise_xor": POWER,
    r"'(builtin_function_or_method|function|method|numpy.ufunc|numpy._Array\w+)'": "Usas una función "
    "como si fuera un valor: para "
    "obtener su resultado hay que llamarla, con sus argumentos entre paréntesis.",
    r"is not callable": "Hay paréntesis tras un valor que no es una función. Para "
    "multiplicar hace falta `*`, "
    "los índices van entre corchetes, y una variable tapa a la función que se llame igual.",
    r"is not iterable|iteration over a 0-d": "Recorres algo que es un solo valor. Para repetir n veces, se "
    "recorre un `range`.",
    r"is not subscriptable|'(int|float|bool|numpy.\w+)' object does not support item"
    r"|has no len|unsized object": "Tratas como un array algo que es un solo valor.",
    r"multiply sequence|'(list|range)' and|and '(list|range)'|: 'list'|concatenate list"
    r"|'list' object has no": "Una lista o un `range` no son arrays: para hacer cuentas con ellos, "
    "pásalos antes por `np.array`.",
    r"'tuple'|concatenate tuple": "Usas una tupla entera, como un `.shape` o los varios resultados de una "
    "función, donde va uno solo de sus elementos.",
    r"Cannot cast ufunc": "El array es de enteros, y una operación como `+=` no "
    "puede guardar decimales en él.",
    r"required (positional )?argument|positional arguments? but|unexpected keyword|multiple values for": "La "
    "llamada no lleva los argumentos que esa función espera: compárala con su definición.",
    r"^AttributeError": "Ese objeto no tiene nada con el nombre que va tras el punto.",
    r"^KeyError": "El diccionario no tiene esa clave, escrita exactamente así.",
    r"^ZeroDivisionError": "Hay una división entre cero.",
    r"^RecursionError": "La función se llama a sí misma sin fin.",
    r"^MemoryError|Unable to allocate": "Se ha agotado la memoria.",
    r"^EOFError": "No uses `input()`: los datos llegan en los argumentos.",
    r"^SystemExit": "No uses `exit()`: una función termina con `return`.",
    r"^KeyboardInterrupt": "La ejecución se ha interrumpido ahí.",
}
#: These come first: where the case has tables; in a scenario; and in the text of one of its steps.
_WITH_TABLES = {
    r"^KeyError": "No hay ninguna columna, etiqueta ni clave escrita exactamente así. En un DataFrame, los "
    "corchetes solos eligen columnas; las filas se eligen con `.loc`, por etiqueta, o con `.iloc`, por "
    "posición.",
    r"truth value of a (Series|DataFrame)": "Los `if`, `and`, `or` y `not` de Python no sirven para una "
    "columna entera. Fila a fila se usan `&`, `|` y `~`, con cada comparación entre paréntesis.",
    r"agg function failed|does not support operation|Cannot perform reduction|[Cc]ould not convert": "Esa "
    "operación es para números, y le llega texto: elige antes las columnas con las que se hace.",
    r"Length of values|Length mismatch": "No das tantos valores como filas, o columnas, tiene la tabla.",
    r"duplicate labels|duplicate entries": "Hay etiquetas repetidas, y esa operación no las admite.",
    r"Can only use \.(str|dt|cat) accessor": "Esa columna no es del tipo que hace falta: `.str` es para "
    "textos, `.dt` para fechas y `.cat` para categorías.",
}
_IN_A_CLASS = {
    r"takes \d+ positional arguments? but": "La llamada lleva más argumentos que los del método. "
    "El primero, `self`, lo pone Python, y debe estar en su definición.",
    r"^NameError": "Ese nombre no existe. Dentro de un método, los atributos y los demás métodos del objeto "
    "se escriben con `self.` delante.",
    r"^UnboundLocalError": "Usas una variable antes de darle valor. Lo que el objeto recuerda de una llamada "
    "a otra son sus atributos, que se escriben con `self.` delante.",
}
_IN_A_STEP = {
    r"^NameError": "Ese nombre no existe: ¿has ejecutado la celda que lo define?",
    r"takes no arguments": "A la clase le falta el método `__init__`, con dos guiones bajos a cada lado.",
    r"^AttributeError: '(?!NoneType)": "Ese objeto no tiene ningún método ni atributo con ese nombre. Un "
    "atributo existe desde que se le da valor, con `self.` delante.",
    r"NoneType": "Algo vale `None`. Es lo que devuelve un método sin `return`.",
    r"unsupported operand|bad operand|not supported between|has no len|is not (subscriptable|iterable)"
    r"|does not support item": "Ese objeto no admite esa operación. Los de una clase admiten las que tienen "
    "su método especial, como `__add__` para `+` o `__len__` para `len`.",
}
_INSIDE = (
    "El error salta dentro de la función a la que llamas, que no puede trabajar con lo que recibe: revisa "
    "qué argumentos le pasas, en qué orden y de dónde salen."
)
_VALUE_FOR_FUNCTION = (
    "La función a la que llamas espera una función y se encuentra un valor ya calculado: o se lo pasas como "
    "argumento, o lo devuelve una función tuya que debía devolver otra función. Una función se entrega sin "
    "llamarla, y se crea con `def` o con `lambda`."
)
#: For a line that does not compile, by its code or else by Python's message.
_BY_CODE = {
    r"%\*%": "`%*%` es de R. En Python, el producto de matrices es `@`.",
    r"%(%|/%|in%|o%)": "Los operadores entre signos `%` son de R. En Python están `%`, `//` e `in`.",
    r"\bfunction\s*\(": "`function` es de R. En Python, una función se define con `def` o con `lambda`.",
    r"&&|\|\|": "`&&` y `||` son de R. En Python son `and` y `or`.",
    r"\belse\s+if\b": "`else if` se escribe `elif` en Python.",
    r"\bin\s+\w+\s*:\s*[\w(]|\bfor\s*\(\w+\s+in\b": "Ese bucle es de R. El de Python no lleva paréntesis, "
    "recorre un `range` y acaba en dos puntos.",
    r"(\)|else)\s*\{$|^\}": "Los bloques de Python no van entre llaves: empiezan tras "
    "dos puntos, y se sangran.",
    r"\[\s*,": "En Python un índice no puede quedar vacío: «todas las filas» se dice con `:`.",
    r"!(?!=)": "`!` es la negación de R. En Python es `not` para un valor, y `~` para un vector lógico.",
    r"\w\$\w": "`$` es de R. En Python se usa un punto, o corchetes.",
    r"\(\s*\w+\s*:\s*\w+\s*\)|=\s*\w+:\w+": "`a:b` solo vale entre corchetes. Una secuencia se crea con "
    "`np.arange`.",
    r"<-": ARROW,
    r"\blambda\s*([-=*+,)]|$)": "`lambda` es una palabra reservada de Python: no sirve como nombre.",
}
_BY_MESSAGE = {
    r"expected ':'": "Faltan los dos puntos al final de la línea.",
    r"never closed|unmatched|does not match": "Hay un paréntesis o un corchete sin su pareja.",
    r"indent": "La sangría no cuadra: las líneas de un bloque empiezan en la misma columna, más adentro que "
    "la línea que lo abre.",
    r"outside (function|loop)|not properly in loop": "Por su sangría, esa línea queda fuera de su bloque.",
    r"Maybe you meant '=='": "`=` asigna un valor a un nombre; para comparar se usa `==`.",
    r"invalid (non-printable )?character": "Hay un carácter que Python no admite, como un signo copiado de "
    "una fórmula.",
    r"invalid decimal literal|forgot a comma": "Entre dos valores falta un operador o una coma: el producto "
    "siempre lleva `*`.",
    r"unterminated": "Hay unas comillas sin cerrar.",
}


def exception(trial: Trial, *, explained: bool = False) -> str:
    """Where the student's code stopped, and why unless that is already ``explained``."""
    outcome, scenario = trial.outcome, trial.probe.scenario
    raised = _raised(outcome)
    where = f"{place(outcome)}{_carets(outcome)}"
    if scenario and trial.step is not None and not outcome.function:
        where = f"en este paso:\n{textwrap.indent(scenario.lines[trial.step], '    ')}"
    shapes = ""
    if outcome.shapes and re.search(r"^(Value|Index|Axis)Error", raised):
        shapes = f"Formas en ese momento: {'; '.join(outcome.shapes)}."
    return paragraphs(
        f"Python se detiene {where}\n{textwrap.indent(raised, '    ')}",
        "" if explained or trial.reference.error else meaning(trial),
        shapes,
    )


def uncompiled(name: str, outcome: Outcome) -> str:
    code = re.sub(r"#.*|\"[^\"]*\"|'[^']*'", "", outcome.line).strip()
    return paragraphs(
        f"La celda de `{name}` no ha llegado a ejecutarse, porque Python no entiende esta línea:\n"
        f"    {outcome.line}{_carets(outcome)}\n    {_raised(outcome)}",
        _first(_BY_CODE, code) or _first(_BY_MESSAGE, outcome.message),
    )


def _raised(outcome: Outcome) -> str:
    return f"{outcome.error}: {outcome.message}".removesuffix(": ")


def _carets(outcome: Outcome) -> str:
    if outcome.error == "NameError" or len(outcome.columns) != 2 or outcome.columns == (0, len(outcome.line)):
        return ""
    carets = marked(outcome.line, [(outcome.columns[0], outcome.columns[1])]).partition("\n")[2]
    return carets and f"\n{carets}"


def meaning(trial: Trial) -> str:
    outcome, probe = trial.outcome, trial.probe
    raised = _raised(outcome)
    if probe.scenario and not outcome.function and (text := _first(_IN_A_STEP, raised)):
        return text
    if probe.scenario and (text := _first(_IN_A_CLASS, raised)):
        return text
    if probe.tables and (text := _first(_WITH_TABLES, raised)):
        return text
    if not outcome.inside:
        return _first(_MEANINGS, raised)
    if "is not callable" in raised:
        return _VALUE_FOR_FUNCTION
    return (
        _first(_MEANINGS, raised)
        if re.search(r"argument|'function'|^(EOF|Memory|Keyboard|System)", raised)
        else _INSIDE
    )


def _first(table: dict[str, str], text: str) -> str:
    return next((meaning for pattern, meaning in table.items() if re.search(pattern, text)), "")
