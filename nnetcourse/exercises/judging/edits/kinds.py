"""An edit, and what the student is told of each kind: the sort of thing that is wrong, never its mending."""

from collections.abc import Iterable
from typing import NamedTuple

from nnetcourse.exercises.judging.code import Span


class Kind(NamedTuple):
    #: A few words, for the class report.
    name: str
    text: str


OPERATOR = Kind("operador equivocado", "Esa operación no es la que corresponde.")
PRODUCT = Kind(
    "producto de otro tipo",
    "Ese producto no es del tipo que hace falta: elemento a elemento, de matrices y exterior son distintos.",
)
SIGN = Kind("signo cambiado", "Hay un signo cambiado, o una resta al revés.")
COMPARISON = Kind(
    "condición equivocada", "Esa condición no es la que corresponde: mira su sentido y el caso de igualdad."
)
ORDER = Kind("orden cambiado", "Lo señalado no va en ese orden.")
VARIABLE = Kind("variable equivocada", "Ahí no va esa variable, o no con el valor que tiene en ese momento.")
GLOBAL = Kind(
    "variable de otra celda",
    "Esa variable es de otra celda, y no cambia con los argumentos que recibe tu función.",
)
NUMBER = Kind("constante equivocada", "Ese valor no es el que corresponde.")
FIXED = Kind("valor fijo", "Ese valor está fijo, y debería depender de los argumentos.")
TEXT = Kind("texto mal escrito", "Ese texto no es el que corresponde: cuentan las tildes y las mayúsculas.")
INDEX = Kind(
    "índice o límite equivocado",
    "Ese índice o límite no es el que corresponde. Python cuenta desde 0, y ni `range` ni `a:b` incluyen "
    "su final.",
)
R_INDEX = Kind(
    "costumbre de R: índice negativo",
    "A diferencia de R, en Python un índice negativo no quita elementos: cuenta desde el final.",
)
SELECTION = Kind(
    "otra parte del array",
    "Ahí no usas la parte del array que corresponde: mira qué filas o columnas entran.",
)
PARENTHESES = Kind(
    "paréntesis mal puestos",
    "Las operaciones no se hacen en el orden debido: mira qué abarca cada paréntesis.",
)
BRACKETS = Kind("argumentos sin agrupar", "Esos valores deben llegar juntos, en un solo argumento.")
AXIS = Kind(
    "eje equivocado", "Esa operación no recorre el eje que debe, o no conserva la forma que hace falta."
)
OPTION = Kind("opción equivocada", "A esa llamada le falta un argumento, o le sobra.")
SHAPE = Kind("orientación de un array", "Ese array no tiene ahí la orientación o la forma que hace falta.")
TYPE = Kind("tipo equivocado", "Ese valor no es del tipo que hace falta: entero o decimal, lista o array.")
INTEGERS = Kind("array de enteros", "Ese array es de enteros: lo que se guarda en él pierde los decimales.")
FUNCTION = Kind("función equivocada", "Esa función no es la que corresponde.")
SURPLUS = Kind("sobra una operación", "Ahí sobra una operación, un factor o un término.")
FACTOR = Kind("falta un factor o un término", "A esa expresión le falta un factor, un divisor o un término.")
STEP = Kind("falta una operación", "A ese valor le falta pasar por una función o una operación.")
COPY = Kind("falta una copia", "Ahí se comparte o se modifica un array que debía quedar intacto.")
ACCUMULATION = Kind("acumulación", "Esa asignación acumula cuando debía sustituir, o al revés.")
UNSAVED = Kind(
    "resultado sin guardar", "Ese resultado se calcula, pero no se guarda donde hace falta ni se devuelve."
)
NESTING = Kind(
    "línea en otro bloque",
    "Esa línea no está en el bloque que le toca: mira si va dentro o fuera del bucle o del `if`.",
)
SEQUENCE = Kind(
    "líneas en otro orden",
    "Esa línea no se ejecuta en el momento debido: mira qué valen sus variables entonces.",
)
LINE = Kind("sobra una línea", "Esa línea estropea el resultado.")
UPDATE = Kind(
    "falta actualizar una variable", "En ese bloque falta una línea: hay una variable que no se actualiza."
)
ELEMENT = Kind(
    "usa varios resultados como uno", "Esa llamada devuelve varias cosas, y ahí va solo una de ellas."
)
POSITION = Kind("posición en vez de valor", "Ahí se confunde una posición con el valor que hay en ella.")
OFF_BY_ONE = Kind("uno de más o de menos", "A esa cuenta le sobra o le falta algo.")
COUNT = Kind("cuenta otra cosa", "Ese tamaño no es el que hace falta: no es lo mismo filas que elementos.")
NEGATION = Kind("contrario de un vector lógico", "Esa resta da números, y no el vector lógico contrario.")
JOIN = Kind("suma en vez de unir", "Con un array, `+` suma elemento a elemento: no une.")
BRANCH = Kind(
    "`if` independiente",
    "Ese `if` empieza otra decisión, y su `else` vale también para los casos anteriores.",
)
DIMENSION = Kind("dimensión equivocada", "Esa dimensión no es la que hace falta en todos los casos.")
NO_SIGN = Kind(SIGN.name, "Ese valor llega con el signo contrario al que hace falta.")
JUMP = Kind("salida del bucle", "Esa no es la forma de seguir o de salir que corresponde.")
ATTRIBUTE = Kind(
    "variable en vez de atributo",
    "Ese nombre es de una variable del método, que se pierde al terminar, y no de un atributo del objeto.",
)
COLUMN = Kind("columna equivocada", "Ahí no va esa columna.")

#: From the slips that are most often made, and least often mend a function by chance.
LIKELY, POSSIBLE, REMOTE = 0, 1, 2
#: A span, and the text that takes its place.
Splice = tuple[int, int, str]


class Edit(NamedTuple):
    kind: Kind
    rank: int
    #: What the student is shown.
    marks: tuple[Span, ...]
    splices: tuple[Splice, ...]


def put(kind: Kind, rank: int, span: Span, text: str, mark: Span | None = None) -> Edit:
    return Edit(kind, rank, (mark or span,), ((*span, text),))


def wrap(kind: Kind, rank: int, span: Span, form: str) -> Edit:
    """``form`` has a ``$`` for the text that is there. That stays in place, so another edit can change it."""
    before, _, after = form.partition("$")
    return Edit(kind, rank, (span,), ((span[0], span[0], f"({before}("), (span[1], span[1], f"){after})")))


def applied(text: str, edits: Iterable[Edit]) -> str | None:
    """None if two of the edits overlap."""
    parts, done = [], 0
    for start, end, new in sorted((s for edit in edits for s in edit.splices), key=lambda s: s[:2]):
        if start < done:
            return None
        parts += [text[done:start], new]
        done = end
    return "".join([*parts, text[done:]])
