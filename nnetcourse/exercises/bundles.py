"""A declaration as data: its file, with the modules that it imports and the files that it names.

It runs from those bytes alone, so it behaves alike in its course, in a student's kernel and in the sandbox.
"""

import ast
import atexit
import base64
import builtins
import hashlib
import json
import linecache
import os
import shutil
import sys
import tempfile
import traceback
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, chdir, nullcontext
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.util import decode_source
from pathlib import Path, PurePosixPath
from types import ModuleType
from typing import Any

from nnetcourse.exercises.declaration import DeclarationError
from nnetcourse.notebook import mentions

#: A bundle's modules are inside this package, where no answer may call them, under one of these names.
PRIVATE_PREFIX, PUBLIC_PREFIX = f"{__package__}.extra_", f"{__package__}.public_"
#: The text of each private module that this process has run.
PRIVATE_SOURCES: dict[str, str] = {}
#: The folder in which the declarations that are written in a notebook stand, though it is not on disk.
WRITTEN = "cuaderno"
MAX_MB = 50


@dataclass(frozen=True)
class Bundle:
    #: The declaration's own file, and all of them, by their path from the notebook's folder.
    entry: str
    files: Mapping[str, bytes] = field(repr=False)

    def __hash__(self) -> int:
        return hash(self.digest)

    @cached_property
    def digest(self) -> str:
        parts = {name: hashlib.sha256(content).hexdigest() for name, content in self.files.items()}
        return hashlib.sha256(json.dumps([self.entry, sorted(parts.items())]).encode()).hexdigest()

    @cached_property
    def is_public(self) -> bool:
        """Whether its own file says ``PUBLIC = True``. Then students get all of it, as code."""
        return _says_public(self.text(self.entry), self.entry)

    @property
    def package(self) -> str:
        return (PUBLIC_PREFIX if self.is_public else PRIVATE_PREFIX) + self.digest[:12]

    @property
    def code(self) -> dict[str, str]:
        """By the name of each module, its file."""
        return {PurePosixPath(name).stem: name for name in self.files if name.endswith(".py")}

    def text(self, file: str) -> str:
        return _decoded(self.files[file], file)

    def stored(self) -> dict[str, Any]:
        """As JSON, for ``restored``."""
        code = {name: self.text(name) for name in self.code.values()}
        data = {name: base64.b64encode(self.files[name]).decode() for name in self.files if name not in code}
        return {"entry": self.entry, "code": code, "data": data}

    @classmethod
    def restored(cls, stored: dict[str, Any]) -> "Bundle":
        code = {name: text.encode() for name, text in stored["code"].items()}
        return cls(stored["entry"], code | {name: base64.b64decode(b) for name, b in stored["data"].items()})


def gather(entry: str, available: Mapping[str, Path], text: str = "", data: Sequence[str] = ()) -> Bundle:
    """The bundle of the file ``entry``, or of a ``text`` and ``data``. Modules are sought beside it first."""
    folders = list(dict.fromkeys(PurePosixPath(name).parent for name in (entry, *available)))
    files = {entry: text.encode()} if text else {}
    pending = [*_used(text, folders, available), *data] if text else [entry]
    while pending:
        name = pending.pop()
        if name in files:
            continue
        if available[name].stat().st_size + sum(map(len, files.values())) > MAX_MB * 2**20:
            raise DeclarationError(f"Con «{name}», lo que usa {entry} pasa de {MAX_MB} MB.")
        files[name] = available[name].read_bytes()
        if name.endswith(".py"):
            code = _decoded(files[name], name)
            files[name] = code.encode()
            pending += _used(mentions.as_module(code), folders, available)
    return Bundle(entry, dict(sorted(files.items())))


def _used(code: str, folders: Sequence[PurePosixPath], available: Mapping[str, Path]) -> list[str]:
    """The modules that it imports, and the data that it names from its own folder or the notebook's."""
    used = []
    for module in mentions.modules(code):
        places = (str(folder / f"{module}.py") for folder in folders)
        used += [name for name in places if name in available][:1]
    data = [name for name in available if not name.endswith((".py", ".ipynb"))]
    spellings = {name.removeprefix(f"{folders[0]}/"): name for name in data} | {name: name for name in data}
    return used + [spellings[name] for name in mentions.named(code, spellings)]


def _decoded(content: bytes, file: str) -> str:
    try:
        return decode_source(content)
    except (SyntaxError, UnicodeDecodeError) as error:
        raise DeclarationError(f"No se puede leer {file}: guárdalo en UTF-8.") from error


@cache
def _says_public(text: str, file: str) -> bool:
    try:
        statements = ast.parse(text).body
    except (SyntaxError, ValueError) as error:
        raise _fault(file, getattr(error, "lineno", 1), error) from error
    is_public = False
    for statement in statements:
        match statement:
            case ast.Assign([ast.Name("PUBLIC")], value):
                is_public = isinstance(value, ast.Constant) and value.value is True
    return is_public


def _fault(file: str, line: int | None, error: BaseException) -> DeclarationError:
    cause = error.msg if isinstance(error, SyntaxError) else error
    return DeclarationError(f"{file} tiene un error en la línea {line or 1}: {type(error).__name__}: {cause}")


@cache
def run(bundle: Bundle) -> ModuleType:
    """The module of its own file, which runs once in each process. Raises ``DeclarationError``."""
    package = sys.modules[bundle.package] = ModuleType(bundle.package)
    package.__path__ = []
    try:
        with inside(home(bundle)):
            return _module(bundle, PurePosixPath(bundle.entry).stem)
    except (Exception, SystemExit) as error:
        for name in bundle.code:
            sys.modules.pop(f"{bundle.package}.{name}", None)
        fault = blame(error)
        if fault is None or fault is error:
            raise
        raise fault from error


def blame(error: BaseException) -> DeclarationError | None:
    """The error, told with the last line of a declaration that it came through, if there is one."""
    places = [(step.filename, step.lineno) for step in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno))
    for filename, line in reversed(places):
        if filename.startswith((f"<{PRIVATE_PREFIX}", f"<{PUBLIC_PREFIX}")):
            file = filename.partition(">/")[2]
            if not file.startswith(f"{WRITTEN}/"):
                return _fault(file, line, error)
            if isinstance(error, DeclarationError):
                return error
            code = linecache.getline(filename, line or 1).strip()[:80]
            cause = f"{type(error).__name__}: {error}"
            if isinstance(error, ModuleNotFoundError):
                cause += ". De su carpeta solo puede importar archivos .py sueltos, y no paquetes"
            return DeclarationError(
                f"«{PurePosixPath(file).stem}» depende de «{code}», que falla al ejecutarse sin el resto del "
                f"cuaderno: {cause}"
            )
    return None


def _module(bundle: Bundle, name: str) -> ModuleType:
    dotted, file = f"{bundle.package}.{name}", bundle.code[name]
    if dotted in sys.modules:
        return sys.modules[dotted]

    def import_own(wanted: str, *rest: Any, **options: Any) -> ModuleType:
        return _module(bundle, wanted) if wanted in bundle.code else __import__(wanted, *rest, **options)

    module = sys.modules[dotted] = ModuleType(dotted)
    vars(module)["__builtins__"] = vars(builtins) | {"__import__": import_own}
    module.__file__ = str((home(bundle) or Path(f"<{bundle.package}>")) / file)
    text, filename = bundle.text(file), f"<{bundle.package}>/{file}"
    linecache.cache[filename] = len(text), None, text.splitlines(keepends=True), filename
    if not bundle.is_public:
        PRIVATE_SOURCES[dotted] = text
    exec(compile(text, filename, "exec"), vars(module))
    return module


@cache
def home(bundle: Bundle) -> Path | None:
    """A temporary folder with its data, if it has any. Its code is never written."""
    data = [name for name in bundle.files if not name.endswith(".py")]
    if not data:
        return None
    folder = Path(tempfile.mkdtemp(prefix="nnetcourse-datos-"))
    atexit.register(_remove, folder, os.getpid())
    for name in bundle.files:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if name in data:
            (folder / name).write_bytes(bundle.files[name])
    return folder


def _remove(folder: Path, owner: int) -> None:
    if os.getpid() == owner:
        shutil.rmtree(folder, ignore_errors=True)


def inside(folder: Path | None) -> AbstractContextManager[None]:
    """In its ``home``, a declaration opens its data by the same paths as the notebook."""
    return chdir(folder) if folder else nullcontext()
