"""A student's own copy of the lessons and assignments, and JupyterLab on it."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from nnetcourse.errors import CourseError
from nnetcourse.files import files_in
from nnetcourse.notebook.editions import Copy, Update
from nnetcourse.paths import COURSE, HANDOUT, HANDOUT_INDEX, LAB_SETTINGS

MANIFEST = ".nnetcourse-copia.json"
GUIDE = "lecciones/00_guia.ipynb"
FOLDER = "redes-neuronales"


def update(
    directory: Path, parts: Sequence[str] = ("lecciones", "tareas"), source: Path | None = None
) -> Update:
    """Bring ``directory`` up to date. No file that the student changed is ever written to.

    By default the ``source`` is the handout that it last followed, if it is still there; or, if it has never
    followed one, the package's own course.
    """
    copy = Copy(directory, directory / MANIFEST)
    source = source or Path(copy.notes.get("source", COURSE))
    if source != COURSE:
        copy.notes["source"] = str(source)
    for part in parts:
        for original in files_in(source / part) if (source / part).is_dir() else ():
            copy.offer(original.relative_to(source).as_posix(), original.read_bytes())
    with suppress(OSError, ValueError, KeyError):
        copy.notes["first"] = json.loads((source / HANDOUT_INDEX).read_bytes())["first"]
    return copy.save()


def locate(directory: Path | None) -> tuple[Path, Path | None]:
    """The student's folder, and the instructor's handout if one is at hand."""
    here = Path.cwd()
    given = (here / directory.expanduser()).resolve() if directory else None
    inside = _around(given, HANDOUT_INDEX) if given else None
    if inside:  # work kept in there would be lost with the next handout
        given = None
    inside = inside or _around(here, HANDOUT_INDEX)
    if not (own := given or _around(here, MANIFEST)):
        own = (inside.parent if inside else here) / FOLDER
        if inside and not (own / MANIFEST).is_file():  # the next one may be unpacked anywhere
            own = Path.home() / FOLDER
    nearby = (place / HANDOUT for place in (here, here / HANDOUT, own.parent))
    return own, inside or next((place for place in nearby if (place / HANDOUT_INDEX).is_file()), None)


def _around(place: Path, marker: str) -> Path | None:
    return next((folder for folder in (place, *place.parents) if (folder / marker).is_file()), None)


def open_lab(directory: Path | None, jupyter_args: Sequence[str] = ()) -> int:
    """Update the student's folder, and run JupyterLab there, in Spanish and on the guide, until closed."""
    directory, source = locate(directory)
    if not (source or COURSE.is_dir() or (directory / MANIFEST).is_file()):
        raise CourseError(f"Ejecuta esta orden en la carpeta «{HANDOUT}» que te ha dado tu profesor.")
    try:
        done = update(directory, source=source)
    except OSError as error:
        raise CourseError(f"No se puede copiar el curso en {directory}: {error}") from error
    print(f"Tu curso está en {directory}")
    print(f"Archivos nuevos: {len(done.added)}. Actualizados: {len(done.replaced)}.")
    for copy in done.beside:
        print(f"Tu archivo modificado sigue igual, y a su lado tienes una versión nueva: {copy}")
    print("Para cerrar JupyterLab, pulsa Ctrl+C dos veces en esta ventana.", flush=True)

    from jupyterlab.labapp import LabApp

    first = Copy(directory, directory / MANIFEST).notes.get("first", GUIDE)
    os.chdir(directory)
    # These also turn off nbgrader's pages: a student's own computer has no exchange or course directory.
    settings = str(LAB_SETTINGS)
    search_path = filter(None, [os.environ.get("JUPYTER_CONFIG_PATH"), settings])
    os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join(search_path)
    LabApp.launch_instance(
        [f"--LabApp.app_settings_dir={settings}", f"--LabApp.default_url=/lab/tree/{first}", *jupyter_args]
    )
    return 0
