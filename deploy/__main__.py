"""The admin's command: ``python -m deploy clase.csv``."""

import argparse
import sys
from dataclasses import fields, replace
from pathlib import Path

from deploy import accounts, classlist, preflight
from deploy.install import Installed, install
from deploy.layout import Layout
from deploy.settings import Settings
from nnetcourse.errors import CourseError
from nnetcourse.grading.intake.class_lists import ClassList


def parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m deploy",
        description="Prepara o actualiza una clase en JupyterHub. Se puede repetir sin perder nada.",
    )
    add = parser.add_argument
    add("people", type=Path, metavar="LISTA", help="CSV de toda la clase, con las columnas usuario y rol")
    add("--column", action="append", default=[], metavar="QUÉ=TÍTULO", help="nombra una columna de la lista")
    add("--root", type=Path, default=Path("/srv/nnetcourse"), help="carpeta de la clase (%(default)s)")
    add("--solutions", type=Path, metavar="CARPETA", help="tareas resueltas (las del repositorio)")
    add("--use-existing", action="store_true", help="admite cuentas que ya existen, sin modificarlas")
    usual = Settings()
    add = parser.add_argument_group("opciones que se recuerdan de una vez para otra").add_argument
    add("--name", dest="course", metavar="NOMBRE", help=f"nombre corto del curso ({usual.course})")
    add("--listen", metavar="IP:PUERTO", help=f"dónde escucha el Hub ({usual.listen})")
    add("--url", help=f"dirección que se escribe en el navegador ({usual.public_url})")
    add("--certificate", type=_absolute, metavar="PEM", help="certificado TLS del dominio y sus subdominios")
    add("--key", type=_absolute, metavar="PEM", help="clave privada del certificado")
    add(
        "--single-domain",
        action=argparse.BooleanOptionalAction,
        help="sin un subdominio por usuario; menos seguro",
    )
    add("--idle-minutes", type=float, metavar="N", help=f"para un servidor inactivo ({usual.idle_minutes})")
    add("--memory-gb", type=float, metavar="N", help=f"memoria de cada persona ({usual.memory_gb})")
    add("--file-mb", type=int, metavar="N", help=f"tamaño máximo de un archivo ({usual.file_mb})")
    add("--slurm", metavar="IP:PUERTO", help="usa los nodos de Slurm, que llegan al Hub por esa dirección")
    return parser


def main() -> None:
    arguments = parser().parse_args()
    try:
        print(_set_up(arguments))
    except (CourseError, OSError) as error:
        sys.exit(f"Error: {error}")


def _absolute(path: str) -> str:
    """Links are kept, because certificate renewal moves them. An empty path clears the option."""
    return path and str(Path(path).absolute())


def _set_up(arguments: argparse.Namespace) -> str:
    people = classlist.read(arguments.people, arguments.column)
    preflight.check_server()
    layout = Layout(arguments.root.resolve())
    preflight.check_root(layout)
    settings = _settings(layout, arguments, people)
    preflight.check_cluster(settings)
    solutions = _solutions(arguments.solutions)
    preflight.check_solutions_hidden(solutions)
    accounts.check(layout, settings, arguments.use_existing)
    return _summary(layout, settings, install(layout, settings, people, solutions))


def _settings(layout: Layout, arguments: argparse.Namespace, people: ClassList) -> Settings:
    given = {field.name: getattr(arguments, field.name, None) for field in fields(Settings)}
    given["students"] = classlist.logins(people, "student")
    given["instructors"] = classlist.logins(people, "staff")
    before = Settings.load(layout.settings) if layout.settings.exists() else None
    settings = replace(before or Settings(), **{k: v for k, v in given.items() if v is not None})
    if before and before.course != settings.course:
        raise CourseError(f"El curso de «{layout.root}» ya se llama «{before.course}». Elige otro --root.")
    settings.check()
    return settings


def _solutions(chosen: Path | None) -> Path | None:
    """Without any, as in the source archive, the course is built from the student versions."""
    if chosen is None:
        shipped = preflight.CHECKOUT / "solutions"
        return shipped if shipped.is_dir() else None
    if not any(chosen.glob("*/*.ipynb")):
        raise CourseError(f"En «{chosen}» no hay tareas: cada una debe estar en <tarea>/<tarea>.ipynb.")
    return chosen.resolve()


def _summary(layout: Layout, settings: Settings, done: Installed) -> str:
    lines = [
        f"Clase «{settings.course}» lista en {layout.root}. "
        f"Estudiantes: {len(settings.students)}. Profesorado: {len(settings.instructors)}.",
        done.course,
        preflight.limits_in_force(settings),
    ]
    if done.new_accounts:
        lines.append(f"Cuentas nuevas: {len(done.new_accounts)}.")
    if layout.passwords.exists():
        lines.append(
            f"Las contraseñas están en {layout.passwords}: da a cada persona la suya y borra el archivo."
        )
    if former := layout.former_logins(settings):
        lines.append(f"Sin acceso, por no estar en la lista (su trabajo se conserva): {', '.join(former)}.")
    lines += [
        "",
        f"Arrancar o reiniciar, con systemd:  {layout.bin / 'enable-hub'}",
        f"Sin systemd:                        {layout.bin / 'start-hub'}, y stop-hub para pararlo",
        f"Dirección:                          {settings.public_url}",
    ]
    if not settings.url:
        lines.append(
            "Solo se llega desde este equipo. Para abrirlo con TLS, repite con --url, --listen, "
            "--certificate y --key (docs/admin.md)."
        )
    return "\n".join(lines)


if __name__ == "__main__":
    main()
