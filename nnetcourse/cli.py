"""The ``nnetcourse`` command. Each command imports what it needs when it runs, so that help is instant."""

import argparse
import errno
import gc
import io
import math
import os
import re
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from typing import Any, NoReturn

from nnetcourse import __version__
from nnetcourse.console import assuming_yes, say
from nnetcourse.errors import CourseError

Arguments = argparse.Namespace

_ARGPARSE_IN_SPANISH = {
    r"^the following arguments are required: ": "falta indicar: ",
    r"^argument (\S+): invalid choice: (.*) \(choose from (.*)\)$": r"no existe la orden \2. Elige entre: \3",
    r"^argument (\S+): expected one argument$": r"a \1 le falta su valor",
    r"^argument (\S+): ignored explicit argument .*": r"\1 no admite ningún valor",
    r"^argument (\S+): not allowed with argument ": r"\1 no puede ir junto con ",
    r"^argument (\S+): ": r"en \1, ",
}
_TAKES_A_VALUE = re.compile(r"--(?!(no-browser|allow-root|debug)$)[^=]+")
_SYSTEM_IN_SPANISH = {
    errno.ENOENT: "no existe",
    errno.EACCES: "no tienes permiso, o está abierto en otro programa",
    errno.EISDIR: "es una carpeta, no un archivo",
    errno.ENOTDIR: "no es una carpeta",
    errno.ENOSPC: "el disco está lleno",
    errno.EDQUOT: "has agotado tu cuota de disco",
    errno.EFBIG: "no cabe en el disco",
    errno.EROFS: "el disco es de solo lectura",
}


class _Formatter(argparse.HelpFormatter):
    def add_usage(self, usage: Any, actions: Any, groups: Any, prefix: str | None = None) -> None:
        super().add_usage(usage, actions, groups, "uso: " if prefix is None else prefix)


class _Parser(argparse.ArgumentParser):
    """argparse, speaking Spanish."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options, formatter_class=_Formatter, add_help=False, allow_abbrev=False)
        self._positionals.title, self._optionals.title = "argumentos", "opciones"
        self.add_argument("-h", "--help", action="help", help="muestra esta ayuda")

    def error(self, message: str) -> NoReturn:
        for english, spanish in _ARGPARSE_IN_SPANISH.items():
            message = re.sub(english, spanish, message)
        self.exit(2, f"{self.format_usage()}{self.prog}: error: {message}\n")


def _number(text: str) -> float:
    from nnetcourse.spanish import NotANumber, parse_number

    complaint = f"«{text}» no es un número mayor o igual que 0"
    try:
        value = parse_number(text)
    except NotANumber as cause:
        raise argparse.ArgumentTypeError(f"{complaint}: {cause}") from None
    if not 0 <= value < math.inf:
        raise argparse.ArgumentTypeError(complaint)
    return value


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"«{text}» no es un entero mayor que 0")
    return int(text)


def _path(text: str) -> Path:
    return Path(text).expanduser()


def _lab(args: Arguments) -> int:
    from nnetcourse.workspace import open_lab

    return open_lab(args.directory, args.extra)


def _slides(args: Arguments) -> str:
    from nnetcourse.notebook.slides import make_slides

    return f"Diapositivas: {make_slides(args.lesson, args.output)}"


def _calls(name: str, module: str = "") -> Callable[[Arguments], object]:
    """The function that a command is, which takes its arguments by their names."""

    def run(args: Arguments) -> object:
        function = getattr(import_module(module or f"nnetcourse.grading.commands.{name}"), name)
        return function(
            **{
                key: value
                for key, value in vars(args).items()
                if key not in ("run", "parser", "extra", "yes")
            }
        )

    return run


def _parser() -> _Parser:
    parser = _Parser(
        prog="nnetcourse",
        description="Un curso de redes neuronales en Jupyter, con ejercicios que se corrigen solos.",
        epilog="Si estudias, empieza por «nnetcourse lab»; si das clase, por «nnetcourse demo». "
        "Cada orden tiene su ayuda: «nnetcourse grade --help».",
    )
    parser.add_argument(
        "--version", action="version", version=f"nnetcourse {__version__}", help="muestra la versión"
    )
    commands = parser.add_subparsers(title="órdenes", metavar="ORDEN")

    def command(name: str, run: Callable, text: str, *, course: bool = True, task: bool = True) -> Callable:
        sub = commands.add_parser(name, help=text, description=f"{text[0].upper()}{text[1:]}.")
        sub.set_defaults(run=run, parser=sub)
        if course:
            sub.add_argument("--course", metavar="DIR", default=".", help="el curso (por omisión, aquí)")
            sub.add_argument("--yes", action="store_true", help="no pide confirmación")
        if course and task:
            sub.add_argument("assignment", metavar="TAREA", help="por ejemplo, tarea1_perceptron")
        return sub.add_argument

    folder = {"metavar": "DIR", "type": _path}
    sheet = {"metavar": "HOJA", "type": _path, "help": "la de calificaciones de Moodle, en CSV o .xlsx"}
    exercise = {
        "metavar": "EJERCICIO",
        "help": "su nombre en el informe: el de la función, pregunta-1, calculo-1",
    }
    column = {
        "dest": "columns",
        "metavar": "QUÉ=TÍTULO",
        "action": "append",
        "default": [],
        "help": 'qué es una columna de la tabla, como en correo="E-mail UV"; puede repetirse',
    }
    trial = {"action": "store_true", "help": "muestra qué notas cambiarían, sin cambiarlas"}

    add = command("lab", _lab, "copia lecciones y tareas a tu carpeta, y abre JupyterLab", course=False)
    text = "tu carpeta (por omisión, la que diga el curso); las opciones que siguen pasan a JupyterLab"
    add("directory", nargs="?", help=text, **folder)

    add = command("slides", _slides, "convierte una lección en diapositivas", course=False)
    add("lesson", metavar="LECCION", type=_path, help="su número o su nombre, o la ruta de un cuaderno")
    add("-o", "--output", metavar="ARCHIVO", type=_path, help="el archivo que se escribe, o su carpeta")

    add = command(
        "demo",
        _calls("demo", "nnetcourse.demo.tour"),
        "corrige una clase de ejemplo, de principio a fin",
        course=False,
    )
    add("directory", nargs="?", help="una carpeta nueva o vacía (por omisión, demo_nnetcourse)", **folder)

    add = command(
        "init", _calls("init"), "crea un curso, o lo pone al día tras actualizar nnetcourse", course=False
    )
    add("directory", help="dónde crearlo", **folder)
    add("--solutions", metavar="RUTA", type=_path, help="la carpeta solutions/ del repositorio")
    add("--course-id", metavar="NOMBRE", help="su nombre en nbgrader (por omisión, el del directorio)")
    text = "empieza un año nuevo: el material y las normas de ese curso, sin su alumnado"
    add("--from", dest="previous", metavar="ANTERIOR", type=_path, help=text)
    text = "trae una lección o una tarea borrada, o que quedó sin actualizar y no has editado"
    add("--restore", metavar="NOMBRE", action="append", default=[], help=text)
    add("--empty", action="store_true", help="un curso sin lecciones ni tareas, para cualquier asignatura")

    add = command("new", _calls("new"), "crea una tarea tuya que ya funciona, para que la edites", task=False)
    add("assignment", metavar="TAREA", help="un nombre que el curso no tenga, como tarea5_relu")

    add = command("rename", _calls("rename"), "cambia el nombre de una tarea, con sus entregas y sus notas")
    add("name", metavar="NOMBRE", help="el nuevo; o el que ya le has dado, si sus notas no la han seguido")
    command("drop", _calls("drop"), "confirma que has quitado una tarea, y que sus notas no deben contar")

    text = "comprueba el curso, y escribe en reparto/ lo que recibe el alumnado"
    command("build", _calls("build"), text, task=False)

    text = "importa o muestra la lista de la clase: nombres, DNI, grupos y bajas"
    add = command("roster", _calls("roster"), text, task=False)
    text = "un CSV o un .xlsx, de Moodle o de tu universidad, con una columna «correo» o «usuario»"
    add("source", metavar="ARCHIVO", nargs="?", type=_path, help=text)
    add("--add", dest="partial", action="store_true", help="no da de baja a quienes faltan en el archivo")
    add("--column", **column)
    add("--moodle", action="store_true", help="la trae de Moodle, con sus roles y grupos, sin archivos")
    text = "es del profesorado, y no va al acta; puede repetirse, o ser «nadie»"
    add("--staff", metavar="PERSONA", action="append", default=[], help=text)
    text = "son una sola persona, que se llama como la segunda: sus correos o sus usuarios"
    add("--join", metavar=("ANTES", "AHORA"), nargs=2, help=text)
    add("--part", metavar=("UNA", "OTRA"), nargs=2, help="son dos personas distintas")
    text = "cambia el nombre de una persona, escrito como «Apellidos, Nombre»"
    add("--name", metavar=("PERSONA", "NOMBRE"), nargs=2, help=text)

    text = "guarda tu token de Moodle, y enlaza cada tarea con la suya"
    add = command("moodle", _calls("moodle"), text, task=False)
    add("url", metavar="DIRECCIÓN", help="la de tu curso en Moodle, o la del sitio")
    add("--user", metavar="USUARIO", help="entra con este usuario; la contraseña se pide, y no se guarda")
    add("--token", dest="paste", action="store_true", help="pide que pegues el token, para el acceso único")
    text = "enlaza una tarea con la que tiene ese «id» en su dirección; puede repetirse"
    add("--link", dest="links", metavar="TAREA=NÚMERO", action="append", default=[], help=text)

    add = command(
        "collect", _calls("collect"), "recoge las entregas de Moodle, de una carpeta o de JupyterHub"
    )
    text = "el zip de Moodle o una carpeta; si se omite, el buzón de nbgrader"
    add("source", metavar="ZIP|CARPETA", nargs="?", type=_path, help=text)
    add("--worksheet", **sheet)
    add("--moodle", action="store_true", help="las trae de Moodle, sin archivos; antes, «nnetcourse moodle»")
    text = "cuenta lo que traes ahora, aunque antes recogieras algo más reciente o con la misma hora"
    add("--replace", dest="overrule", action="store_true", help=text)

    add = command("grade", _calls("grade"), "corrige, y escribe las notas, los comentarios y el informe")
    add("--force", action="store_true", help="corrige también las entregas que no han cambiado")
    add("--jobs", metavar="N", type=_count, help="cuántas a la vez (por omisión, una por núcleo)")
    text = "ejecuta el código de los estudiantes con tus permisos, sin aislarlo"
    add("--sin-aislamiento", dest="isolate", action="store_false", help=text)

    add = command(
        "export", _calls("export"), "prepara las notas para Moodle, o la hoja del curso", task=False
    )
    add("assignment", metavar="TAREA", nargs="?", help="si se omite, la hoja con todas, y el acta")
    add("--worksheet", **sheet)
    add("--moodle", action="store_true", help="envía a Moodle las notas y los comentarios, sin archivos")
    add("--overwrite", action="store_true", help="sustituye también las notas cambiadas en Moodle")

    add = command("due", _calls("due"), "muestra o fija el plazo de una tarea, o da una prórroga")
    add("when", metavar="FECHA", nargs="?", help="como «2026-10-05 23:59», en la zona horaria del curso")
    text = "el plazo es solo suyo: su correo o su usuario; puede repetirse"
    add("--student", dest="students", metavar="ESTUDIANTE", action="append", default=[], help=text)
    text = "el plazo es el de ese grupo de la lista de la clase; puede repetirse"
    add("--group", dest="groups", metavar="GRUPO", action="append", default=[], help=text)
    add("--clear", action="store_true", help="quita el plazo o la prórroga")

    add = command("late", _calls("late"), "muestra o fija lo que cuesta entregar tarde", task=False)
    add(
        "assignment", metavar="TAREA", nargs="?", help="la norma es solo de esa tarea; si se omite, del curso"
    )
    add("--clear", action="store_true", help="la tarea vuelve a la norma del curso")
    add("--per-day", metavar="PORCENTAJE", type=_number, help="descuento por cada día empezado")
    add("--grace", metavar="MINUTOS", type=_number, help="margen tras el plazo, sin descuento")
    add("--max-days", metavar="DÍAS", type=_number, help="con más retraso, la nota es 0")
    add("--timezone", metavar="ZONA", help="la zona horaria del curso, como America/Bogota")

    add = command("void", _calls("reweight"), "anula un ejercicio, y muestra qué notas cambian")
    add("exercise", **exercise)
    add("--undo", dest="points", action="store_const", const=None, default=0, help="le devuelve sus puntos")
    add("--dry-run", **trial)

    add = command(
        "reweight", _calls("reweight"), "cambia lo que vale un ejercicio, y muestra qué notas cambian"
    )
    add("exercise", **exercise)
    add("points", metavar="PUNTOS", type=_number, help="lo que vale desde ahora")
    add("--dry-run", **trial)

    text = "tras un error en tu referencia, da los puntos de un ejercicio a más respuestas"
    add = command("accept", _calls("accept"), text)
    add("exercise", **exercise)
    add("--previous", action="store_true", help="vale también lo que aceptaba la referencia anterior")
    add("--all", dest="everyone", action="store_true", help="da sus puntos a todos los que han entregado")
    add("--undo", action="store_true", help="deshace cualquiera de las dos")
    add("--dry-run", **trial)

    add = command("mark", _calls("mark"), "abre la página de puntuar; o pone una nota, o las importa")
    add("student", metavar="ESTUDIANTE", nargs="?", help="su correo o su usuario; si se omite, la página")
    text = "importa la hoja de --to, o un CSV o .xlsx con «correo», «usuario» o «DNI», y «nota» o «puntos»"
    add("--from", dest="source", metavar="ARCHIVO", type=_path, help=text)
    add("--column", **column)
    text = "escribe las respuestas en un .xlsx, para puntuarlas fuera y traerlas con --from"
    add("--to", dest="target", metavar="ARCHIVO", type=_path, help=text)
    add("value", metavar="NOTA", nargs="?", type=_number, help="de 0 a 10; con --exercise, sus puntos")
    add("--exercise", **exercise)
    add("--comment", metavar="TEXTO", help="un comentario, que el estudiante leerá")
    add("--clear", action="store_true", help="quita la nota puesta a mano")

    text = "muestra cada entrega y cada decisión: cuándo, quién, y la nota antes y después"
    add = command("history", _calls("history"), text, task=False)
    add("assignment", metavar="TAREA", nargs="?", help="si se omite, todas")
    add("student", metavar="ESTUDIANTE", nargs="?", help="su correo o su usuario; si se omite, toda la clase")

    text = "hace un banco de preguntas para Moodle, o exámenes para imprimir; sin opciones, las enumera"
    add = command("quiz", _calls("quiz"), text, course=False)
    text = "el curso cuyas preguntas se usan (por omisión, el de aquí, o si no las de nnetcourse)"
    add("--course", dest="directory", help=text, **folder)
    add("--moodle", metavar="ARCHIVO.xml", type=_path, help="escribe ahí el banco")
    add(
        "--print",
        dest="folder",
        help="escribe ahí un examen y sus soluciones, o repite el que tiene",
        **folder,
    )
    add("--variants", metavar="N", type=_count, help="variantes por pregunta, o modelos de examen (30)")
    add("--lessons", metavar="1,3,7", default="", help="las preguntas de esas lecciones")
    add("--only", metavar="NOMBRES", default="", help="esas preguntas, separadas por comas")
    add("--questions", dest="count", metavar="N", type=_count, help="cuántas se sortean (en un examen, 8)")
    add("--own", metavar="ARCHIVO.py", type=_path, help="añade tus propias preguntas")
    add("--title", metavar="TEXTO", default="", help="el título del examen, o la categoría en Moodle")
    return parser


def _parse(argv: list[str]) -> Arguments:
    parser, extra = _parser(), []
    if argv[:1] == ["lab"] and not {"-h", "--help"} & set(argv):
        # DIR is the first word that cannot be an option's value, as 8890 is in "--port 8890".
        extra = argv[1:]
        free = (word for before, word in pairwise(argv) if not _TAKES_A_VALUE.fullmatch(before))
        argv = ["lab", *[word for word in free if not word.startswith("-")][:1]]
        if argv[1:]:
            extra.remove(argv[1])
    args, unknown = parser.parse_known_args(argv)
    if "run" in args:
        # Only an intermixed parse finds an optional positional argument that follows an option.
        args.parser.usage = args.parser.format_usage().removeprefix("uso: ").strip()
        args, unknown = args.parser.parse_known_intermixed_args(argv[1:])
    if unknown:
        getattr(args, "parser", parser).error(f"sobra o no existe: {' '.join(unknown)}")
    if "run" not in args:
        parser.print_help()
        parser.exit()
    args.extra = extra
    return args


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    args = _parse(list(sys.argv[1:] if argv is None else argv))
    if args.run is not _lab:
        # jsonschema, which nbgrader loads, would spend over a second on this optional grammar of IRIs.
        sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    if argv is None:  # the process is ours, and the collector would take an eighth of its imports' time
        gc.set_threshold(10_000)
    assuming_yes.set(getattr(args, "yes", False))
    try:
        if args.run not in (_lab, _slides) and not find_spec("nnetcourse.grading"):
            raise CourseError(
                f"«{args.parser.prog}» es una orden del profesorado, y tienes el paquete para estudiantes, "
                "que no corrige. Si das clase, instala el completo: «pip install .» en el repositorio."
            )
        if "course" in args:
            from nnetcourse.grading.course.directory import Course

            args.course = Course.open(args.course)
        result = args.run(args)
        if result is not None and not isinstance(result, int):
            say(result, sys.stdout)
    except BrokenPipeError:  # as after ``| head``; Python would try to flush again on leaving
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (CourseError, ValueError, OSError) as error:
        message = str(error)
        if isinstance(error, OSError) and error.errno in _SYSTEM_IN_SPANISH:
            name = error.filename2 or error.filename
            message = (f"«{name}»: " if name else "") + f"{_SYSTEM_IN_SPANISH[error.errno]}."
        say(f"Error: {message}", sys.stderr)
        return 1
    except KeyboardInterrupt:
        say("Interrumpido. Repite la orden para continuar.", sys.stderr)
        return 130
    finally:
        assuming_yes.set(False)
    return result if isinstance(result, int) else 0


if __name__ == "__main__":
    sys.exit(main())
