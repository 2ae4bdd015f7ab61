"""The one loader of a course's exercises and questions, for its lessons and its assignments."""

import ast
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cache, cached_property, lru_cache
from pathlib import Path

from nnetcourse import subject
from nnetcourse.exercises import bundles, written
from nnetcourse.exercises.bundles import Bundle
from nnetcourse.exercises.declaration import DeclarationError, Exercise, Rules
from nnetcourse.exercises.written import WrittenExercise
from nnetcourse.files import files_in, hash_files
from nnetcourse.notebook import cells, mentions
from nnetcourse.paths import COURSE
from nnetcourse.questions import Question

#: Beside a notebook: the file whose exercises serve all that are there; and the folder in which
#: ``TAREA.py`` serves those that call ``comprobar("TAREA", …)``. At a course's top, it has shared modules.
OWN_FILE, DECLARATIONS = "ejercicios.py", "declaraciones"
LESSONS, QUESTIONS = "lecciones", "preguntas"


@dataclass(frozen=True)
class Catalogue:
    """What is declared for the notebooks of a ``folder``, in the course whose top is ``root``.

    Each declaration is read once. A later one takes the place of an earlier one with the same name.
    """

    folder: Path
    root: Path
    #: The notebooks whose own cells may declare exercises. Of two that declare one, the first counts.
    notebooks: tuple[Path, ...] = ()
    #: Where the files of each declaration that has been read are.
    paths: dict[Bundle, list[Path]] = field(default_factory=dict, compare=False, repr=False)
    _bundles: dict[str, tuple[Bundle, ...]] = field(default_factory=dict, compare=False, repr=False)

    @classmethod
    def of(cls, folder: Path) -> "Catalogue":
        """A folder that is in no course, such as a student's, goes with the package's."""
        root = folder.parent if folder.name == LESSONS else folder.parent.parent
        if not subject.is_course(root):
            return cls(folder, COURSE)
        notebooks = sorted(
            folder.glob("[!.]*.ipynb"), key=lambda path: (path.stem != folder.name, len(path.name))
        )
        return cls(folder, root, tuple(notebooks))

    @cached_property
    def rules(self) -> Rules:
        try:
            settings = subject.settings(self.root)
            forbidden = [(str(name), True) for name in settings.get("prohibidos", ())]
            return (*forbidden, *((str(name), False) for name in settings.get("permitidos", ())))
        except (ValueError, TypeError, RecursionError) as error:
            raise DeclarationError(f"{subject.POLICY_FILE} no se entiende ({error}).") from error

    def home_of(self, assignment: str) -> Path | None:
        """The folder whose ``declaraciones/`` has this name."""
        others = [self.root / "source" / assignment, self.root / "tareas" / assignment, self.root / LESSONS]
        homes = (path for path in (self.folder, *others) if (path / entry_of(assignment)).is_file())
        return next(homes, None)

    def bundles(self, assignment: str) -> tuple[Bundle, ...]:
        if assignment not in self._bundles:
            found = []
            if home := self.home_of(assignment):
                found.append(self._gather(entry_of(assignment), home))
            own = self.folder / OWN_FILE
            if own.is_file() and b"EXERCISES" in own.read_bytes().replace(b"\0", b""):
                found.append(self._gather(OWN_FILE, self.folder))
            self._bundles[assignment] = (*found, *self._written(assignment))
        return self._bundles[assignment]

    def _written(self, assignment: str) -> list[Bundle]:
        found: dict[str, Bundle] = {}
        for path in self.notebooks:
            for each in _written_in(path):
                if each.assignment == assignment and each.name not in found:
                    entry = f"{bundles.WRITTEN}/{each.name}.py"
                    found[each.name] = self._gather(entry, self.folder, each.module, self._listed(assignment))
        return list(found.values())

    def _table(self, assignment: str) -> tuple[str, str]:
        """The one in ``curso.toml`` for the notebook that checks this assignment."""
        if self.folder.name != LESSONS:
            return "tareas", self.folder.name
        for path in self.notebooks:
            if any(each.assignment == assignment for each in _written_in(path)):
                return LESSONS, path.stem
        return LESSONS, assignment

    def _listed(self, assignment: str) -> list[str]:
        return subject.files(self.root, *self._table(assignment))

    def assignments(self) -> list[str]:
        """Those of the course that have a declaration under their own name."""
        folders = (*self.root.glob("source/*"), *self.root.glob("tareas/*"))
        return sorted(folder.name for folder in folders if (folder / entry_of(folder.name)).is_file())

    def is_lesson(self, assignment: str) -> bool:
        return (self.home_of(assignment) or self.folder).name == LESSONS

    def exercises(self, assignment: str) -> dict[str, Exercise]:
        """By name, in the order of their declarations."""
        found = self.bundles(assignment)
        try:
            return load(assignment, found, self.rules)
        except DeclarationError as error:
            if unseen := self._unseen(assignment, str(error)):
                line = subject.line_for(*self._table(assignment), [*self._listed(assignment), *unseen])
                raise DeclarationError(
                    f"{error}\nEl archivo {unseen[0]} existe, pero solo se ven los que el código nombra "
                    "enteros, y no los de una ruta hecha por partes. Escribe su ruta entera; o, si el "
                    f"alumnado debe tenerlo, pon en {subject.POLICY_FILE}, {line}"
                ) from error
            raise

    def _unseen(self, assignment: str, failure: str) -> list[str]:
        """The folder's files that an exercise written in its notebook has failed to open."""
        if "FileNotFoundError" not in failure or not self._written(assignment):
            return []
        names = (path.relative_to(self.folder).as_posix() for path in files_in(self.folder))
        cause = re.sub(r"\\+", "/", failure.partition("FileNotFoundError")[2])
        return mentions.named(cause, names)

    def exercise(self, assignment: str, name: str) -> Exercise:
        known = self.exercises(assignment)
        if name not in known:
            raise DeclarationError(f"{lacks(assignment, name, known)} {HOW_TO_DECLARE}")
        return known[name]

    def solution(self, exercise: Exercise, code: Sequence[str]) -> Bundle:
        """The part of a master's cells that answers an exercise and those before it."""
        needed = written.needed_for({each.name for each in (*exercise.earlier, exercise)}, code)
        text = "\n".join(map(ast.unparse, needed)) or "pass"
        entry = f"{bundles.WRITTEN}/{exercise.name}.py"
        return self._gather(entry, self.folder, text, self._listed(exercise.assignment))

    @cached_property
    def question_bundles(self) -> tuple[Bundle, ...]:
        """Those of ``preguntas/``, the public ones first."""
        folder = self.root / QUESTIONS
        entries = [path.name for path in sorted(folder.glob("[!.]*.py")) if _has_questions(path)]
        return tuple(sorted((self._gather(name, folder) for name in entries), key=lambda b: not b.is_public))

    @cached_property
    def question_homes(self) -> dict[str, Bundle]:
        """By the name of each question, the declaration that counts."""
        homes: dict[str, Bundle] = {}
        for bundle in self.question_bundles:
            for name, question in questions_in(bundle).items():
                other = homes.get(name, bundle)
                if other.is_public == bundle.is_public and questions_in(other)[name] is not question:
                    raise DeclarationError(
                        f"La pregunta «{name}» está en dos archivos de {QUESTIONS}/: {other.entry} y "
                        f"{bundle.entry}. Quita una, o cámbiale el nombre."
                    )
                homes[name] = bundle
        return homes

    @property
    def questions(self) -> dict[str, Question]:
        """By name, in their lessons' order."""
        found = [questions_in(bundle)[name] for name, bundle in self.question_homes.items()]
        return {each.name: each for each in sorted(found, key=lambda each: str(each.lesson))}

    def question(self, name: str) -> Question:
        if name not in self.question_homes:
            similar = get_close_matches(str(name), self.question_homes, cutoff=0.4)
            advice = f"¿Es {' o '.join(similar)}?" if similar else f"Decláralas en la carpeta {QUESTIONS}/."
            raise DeclarationError(f"No existe la pregunta «{name}». {advice}")
        return questions_in(self.question_homes[name])[name]

    def _gather(self, entry: str, folder: Path, text: str = "", listed: Sequence[str] = ()) -> Bundle:
        shared = {f"{DECLARATIONS}/{path.name}": path for path in self.root.glob(f"{DECLARATIONS}/*.*")}
        own = {path.relative_to(folder).as_posix(): path for path in files_in(folder)}
        reach = ("", DECLARATIONS)  # modules in any other folder are a notebook's, or an upgrade's
        available = {
            name: path
            for name, path in (shared | own).items()
            if path.is_file() and (path.suffix != ".py" or name.rpartition("/")[0] in reach)
        }
        data = [name for name in available if _is_listed(name, listed) and _may_open(text, name)]
        bundle = bundles.gather(entry, available, text, data)
        self.paths[bundle] = [available[name] for name in bundle.files if name in available]
        if bundle.is_public and (private := list(filter(is_private, self.paths[bundle]))):
            raise DeclarationError(
                f"{entry} dice PUBLIC = True, y usa {private[0].name}, que es privado: llegaría al alumnado."
            )
        return bundle


def _is_listed(name: str, listed: Sequence[str]) -> bool:
    """Whether it is data that an entry of ``archivos`` covers."""
    return any(subject.covers(entry, name) for entry in listed) and not name.endswith((".py", ".ipynb"))


def _may_open(code: str, name: str) -> bool:
    """Whether it has some word of that path. Editing any other file leaves the exercise as it was."""
    words = re.findall(r"[^\W\d_]+", name.rpartition(".")[0] or name)
    return not words or any(word in code for word in words)


HOW_TO_DECLARE = (
    "Para declararlo, escribe bajo su «comprobar» unas llamadas de ejemplo, entre «### BEGIN CASES» y "
    f"«### END CASES», y guarda el cuaderno; o ponlo en la lista EXERCISES de {OWN_FILE}, junto a él. "
    "Si lo has copiado de otra carpeta, copia también su declaración."
)


def _written_in(path: Path) -> list[WrittenExercise]:
    status = path.stat()
    return _written_in_version(path, status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=64)
def _written_in_version(path: Path, modified: int, size: int) -> list[WrittenExercise]:
    """A notebook that cannot be read declares nothing."""
    with suppress(cells.Unreadable):
        if b"begin cas" in path.read_bytes().lower():
            return list(written.found_in(cells.read(path)))
    return []


@cache
def packaged() -> Catalogue:
    """The package's course, for a notebook that belongs to no other."""
    return Catalogue(COURSE, COURSE)


def entry_of(assignment: str) -> str:
    return f"{DECLARATIONS}/{assignment}.py"


def is_private(path: Path) -> bool:
    """Whether a file, or the one that it links to, is a declaration that does not say that it is public."""
    path = path.resolve()
    is_entry = (
        path.name.casefold() == OWN_FILE
        or (path.parent.name == DECLARATIONS and path.name == f"{path.parent.parent.name}.py")
        or (path.parent.name == QUESTIONS and path.suffix == ".py" and _has_questions(path))
    )
    try:
        return is_entry and not Bundle(path.name, {path.name: path.read_bytes()}).is_public
    except (DeclarationError, OSError):
        return True


def _has_questions(path: Path) -> bool:
    return path.is_file() and b"@question" in path.read_bytes().replace(b"\0", b"")


@cache
def load(assignment: str, found: tuple[Bundle, ...], rules: Rules) -> dict[str, Exercise]:
    """The exercises of these declarations, by name, each with what it takes from its course."""
    known = {}
    for bundle in found:
        for exercise in exercises_in(bundle):
            known[exercise.name] = replace(
                exercise,
                assignment=assignment,
                rules=rules,
                private=not bundle.is_public,
                home=bundles.home(bundle),
            )
    return among(known, known)


def exercises_in(bundle: Bundle) -> Sequence[Exercise]:
    declared = getattr(bundles.run(bundle), "EXERCISES", None)
    if not isinstance(declared, list | tuple) or not all(
        isinstance(each, Exercise) and each.name.isidentifier() for each in declared
    ):
        raise DeclarationError(
            f"{bundle.entry} debe definir EXERCISES, una lista de Exercise, cada uno con una función "
            "definida con def en «expected»."
        )
    return declared


@cache
def questions_in(bundle: Bundle) -> dict[str, Question]:
    """Those that its own file declares."""
    module = bundles.run(bundle)
    found = (each for each in vars(module).values() if isinstance(each, Question))
    own = [each for each in found if each.draw.__module__ == module.__name__]
    return {each.name: replace(each, private=not bundle.is_public) for each in own}


def among(known: Mapping[str, Exercise], names: Iterable[str]) -> dict[str, Exercise]:
    """Those that a notebook checks, in its order. Only they can stand in for one another."""
    found: dict[str, Exercise] = {}
    for name in dict.fromkeys(name for name in names if name in known):
        exercise, earlier = known[name], tuple(found.values())
        found[name] = exercise if exercise.earlier == earlier else replace(exercise, earlier=earlier)
    return found


def lacks(assignment: str, name: str, known: Iterable[str]) -> str:
    options = f" Sus ejercicios son: {', '.join(known)}." if known else ""
    return f"«{assignment}» no tiene ningún ejercicio «{name}».{options}"


@cache
def package_hash() -> str:
    """Of the whole package but its course, so that no list of the parts that decide a grade can go stale."""
    package = Path(__file__).parents[1]
    files = [path for path in files_in(package) if path.suffix in {".py", ".csv"}]
    return hash_files(package, (path for path in files if not path.is_relative_to(COURSE)))
