"""A student's own copy of the lessons and assignments, and JupyterLab on it."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from nnetcourse import subject
from nnetcourse.errors import CourseError
from nnetcourse.files import files_in
from nnetcourse.notebook.editions import Copy, Update
from nnetcourse.paths import COURSE, HANDOUT, HANDOUT_INDEX, LAB_SETTINGS

MANIFEST = ".nnetcourse-copia.json"


@dataclass(frozen=True)
class Index:
    """What a handout says of itself."""

    #: The notebook to open, as in an address; and the name of the student's folder.
    first: str = ""
    folder: str = ""
    #: It grows with each new edition.
    built: int = 0

    @classmethod
    def of(cls, handout: Path | None) -> "Index":
        with suppress(OSError, ValueError, KeyError, TypeError):
            if handout:
                stored = json.loads((handout / HANDOUT_INDEX).read_bytes())
                return cls(stored["first"], stored.get("folder", ""), int(stored.get("built", 0)))
        return cls()


def update(
    directory: Path, parts: Sequence[str] = ("lecciones", "tareas"), source: Path | None = None
) -> Update:
    """Bring ``directory`` up to date. No file that the student changed is written to, and none goes back.

    By default the ``source`` is the handout that it last followed, if it is still there; or, if it has never
    followed one, the package's own course.
    """
    copy = Copy(directory, directory / MANIFEST)
    return follow(copy, parts, source or Path(copy.notes.get("source", COURSE)))


def follow(copy: Copy, parts: Sequence[str], source: Path) -> Update:
    """Offer ``copy`` the files in these folders of ``source``, unless it has had later ones; and save."""
    index = Index.of(source)
    if index.built < copy.notes.get("built", 0):
        return Update()
    if source != COURSE:
        copy.notes |= {"source": str(source), "first": index.first, "built": index.built}
    for part in parts:
        for original in files_in(source / part) if (source / part).is_dir() else ():
            if source != COURSE or original.suffix == ".ipynb":  # the rest are declarations
                copy.offer(original.relative_to(source).as_posix(), original.read_bytes())
    return copy.save()


def locate(directory: Path | None) -> tuple[Path, Path | None]:
    """The student's folder, and the instructor's handout if one is at hand."""
    here = Path.cwd()
    given = (here / directory.expanduser()).resolve() if directory else None
    inside = _around(given, HANDOUT_INDEX) if given else None
    if inside:  # work kept in there would be lost with the next handout
        given = None
    inside = inside or _around(here, HANDOUT_INDEX)
    below = _handout_in(here) or _handout_in(here / HANDOUT)
    if not (own := given or _around(here, MANIFEST)):
        name = Index.of(inside or below).folder or subject.settings(COURSE).get("carpeta", "curso")
        own = (inside.parent if inside else here) / name
        if inside and not (own / MANIFEST).is_file():  # the next one may be unpacked anywhere
            own = Path.home() / name
    return own, inside or _if_news(below or _handout_in(own.parent), own)


def _handout_in(place: Path) -> Path | None:
    return place / HANDOUT if (place / HANDOUT / HANDOUT_INDEX).is_file() else None


def _if_news(handout: Path | None, own: Path) -> Path | None:
    """One that only lies nearby must be the one that the folder follows, or a later edition of its course."""
    notes, index = Copy(own, own / MANIFEST).notes, Index.of(handout)
    if notes.get("source") in (None, str(handout)):
        return handout
    followed = Index.of(Path(notes["source"])).folder or own.name
    return handout if index.built > notes.get("built", 0) and index.folder == followed else None


def _around(place: Path, marker: str) -> Path | None:
    return next((folder for folder in (place, *place.parents) if (folder / marker).is_file()), None)


def open_lab(directory: Path | None, jupyter_args: Sequence[str] = ()) -> int:
    """Update the student's folder, and run JupyterLab there, in Spanish and on its first lesson."""
    directory, source = locate(directory)
    if not (source or any(COURSE.glob("*/*.ipynb")) or (directory / MANIFEST).is_file()):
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

    first = Copy(directory, directory / MANIFEST).notes.get("first")
    first = first or min(
        (f"lecciones/{path.name}" for path in directory.glob("lecciones/*.ipynb")), default=""
    )
    os.chdir(directory)
    # These also turn off nbgrader's pages: a student's own computer has no exchange or course directory.
    settings = str(LAB_SETTINGS)
    search_path = filter(None, [os.environ.get("JUPYTER_CONFIG_PATH"), settings])
    os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join(search_path)
    LabApp.launch_instance(
        [f"--LabApp.app_settings_dir={settings}", f"--LabApp.default_url=/lab/tree/{first}", *jupyter_args]
    )
    return 0
