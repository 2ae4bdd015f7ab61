"""What the journal notes of a hand-in. It stores a code and its details, which are worded only when shown."""

from dataclasses import dataclass
from datetime import UTC, datetime

from nnetcourse.grading.course import dates

_WORDS = {
    # Causes, which are predicates.
    "many-files": "supera el límite de {limit} archivos",
    "large": "supera el límite de {limit} MB, sin comprimir",
    "deep": "supera el límite de {limit} niveles de carpetas",
    "nested": "supera el límite de {limit} zips, uno dentro de otro",
    "escapes": "tiene una ruta que sale de su carpeta, «{name}»",
    "compression": "no usa la compresión normal de un zip (deflate)",
    "foreign-link": "tiene un enlace a un archivo ajeno, «{name}»",
    "link-for-folder": "es un enlace simbólico, no una carpeta",
    "bad-download": "tiene un archivo que Moodle no envía entero, o que está en otro sitio",
    "unreadable": "tiene un archivo dañado o que no se puede leer",
    "bad-zip": "está dañado o tiene contraseña",
    # Sentences.
    "refused": "No se recogió la última entrega: {cause}.",
    "zip-closed": "No se abrió «{name}»: {cause}.",
    "link-skipped": "No se recogió «{name}»: es un enlace simbólico o un archivo especial.",
    "link-placed": "«{name}» es un enlace simbólico o un archivo especial.",
    "no-files": "Según Moodle entregó, pero faltan sus archivos.",
    "gone-from-moodle": "Su entrega ya no está en Moodle, o ha pasado a un grupo que no ha entregado.",
    "draft": "En Moodle figura como borrador, sin enviar.",
    "earlier-attempt": (
        "En Moodle tiene un borrador o un intento reabierto, y el zip no trae lo que haya enviado antes. "
        "Recoge con --moodle; o, si el borrador es lo único que hay, con --replace."
    ),
    "changed-later": (
        "La entrega dice ser del {times[0]}, pero sus archivos cambiaron el {times[1]}: esta hora es la que "
        "vale."
    ),
    "too-late": (
        "Su última entrega llegó tan tarde que valdría 0, así que cuenta la anterior. Si es una "
        "recuperación, recógela en una tarea con «recupera»; si debe contar aquí, da una prórroga."
    ),
    "text": "{name}",
}


@dataclass(frozen=True)
class Note:
    code: str
    #: A file's; or, for the code ``text``, the words that an earlier release stored.
    name: str = ""
    limit: int = 0
    #: Each in the zone that it is to be told in.
    times: tuple[datetime, ...] = ()
    cause: "Note | None" = None

    def __str__(self) -> str:
        times = [dates.spoken(time, time.tzinfo or UTC) for time in self.times]
        return _WORDS[self.code].format(name=self.name, limit=self.limit, times=times, cause=self.cause)
