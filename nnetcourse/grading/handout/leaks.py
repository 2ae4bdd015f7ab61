"""Finds an assignment's private text in what students are to get."""

import ast
import html
import io
import re
import tarfile
import zipfile
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple, cast

from nnetcourse.exercises import Catalogue, registry
from nnetcourse.exercises.keys import variants
from nnetcourse.grading.course import packaged, rubric
from nnetcourse.grading.course.config import CODE_STUB, TEXT_STUB
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.handout import masters, prose
from nnetcourse.grading.handout.sections import PUBLIC_TAG
from nnetcourse.grading.intake.sources import DAMAGED
from nnetcourse.notebook import cells
from nnetcourse.notebook.cells import Cell, Json

#: Anything shorter, spaces aside, may be there by chance.
_TELLING = 25
_MODEL_ANSWER = re.compile(r"\s*\*\*(Respuesta modelo|Rúbrica)", re.IGNORECASE)
_LABEL = re.compile(r"\A\s*\*\*Respuesta modelo[^*]*\*\*[.:]?", re.IGNORECASE)
REGION = re.compile(r"BEGIN (SOLUTION|HIDDEN TESTS|MARK SCHEME).*\n((?s:.*?))^.*END \1", re.MULTILINE)
_MARKER = re.compile(
    r"^[#=\s]*(BEGIN|END) (SOLUTION|SOLUCI[OÓ]N|HIDDEN TEST|MARK SCHEME|CAS(ES?|OS?)\b)",
    re.IGNORECASE | re.MULTILINE,
)

#: A short comment with a word of each kind is a marker, however it is spelt.
_EDGE = re.compile(r"\b(?:(?i:begin|end|start)|INICIO|COMIENZO|EMPIEZA|FIN|FINAL|TERMINA)\b")
_HELD = re.compile(
    r"\b(?:sol|sol[uú]\w*|answers?|respuestas?|hid\w*|ocult\w*|tests?|pruebas?|cas[eo]s?)\b", re.IGNORECASE
)
_MAX_WORDS = 4
_COMMENT_SIGN = re.compile(r"^[ \t]*#+", re.MULTILINE)
#: What other tools take to mean that students do not get a cell.
_PRIVATE_TAG = re.compile(
    r"solu[ct]i[oó]n|respuesta|answer|remove[-_]cell|hidden|ocult|privad|profesor", re.IGNORECASE
)
HTML_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
#: The members of an archive that are searched, and their greatest size.
_READABLE, _MAX_MEMBER = re.compile(r"\.(ipynb|py|md|txt|html?)$|^word/document\.xml$"), 50 * 2**20


class Secret(NamedTuple):
    what: str
    text: str


def _squeezed(text: str) -> str:
    return "".join(re.sub(r"(?m)(^|\s)#.*", "", text).split())


def without_solution(cell: Cell) -> str:
    """What students get of a master's cell, but for the stub."""
    if cell.flags.get("solution") and cell.kind != "code":
        return ""
    return REGION.sub(lambda region: "" if region[1] == "SOLUTION" else region[0], cell.source)


def secrets(course: Course, assignment: str, paths: list[Path]) -> list[Secret]:
    """The solutions, hidden tests, model answers and private references of these masters."""
    stubs, found = (_squeezed(CODE_STUB), _squeezed(TEXT_STUB)), []
    for notebook in map(masters.read, paths):
        for what, text in (*_reserved(notebook), *_references(notebook, course.catalogue(assignment))):
            found.append(Secret(f"{what} de «{assignment}»", _squeezed(text)))
    return [secret for secret in found if len(secret.text) >= _TELLING and secret.text not in stubs]


def _reserved(notebook: Json) -> Iterator[tuple[str, str]]:
    for cell in cells.of(notebook):
        parts = [match[2] for match in REGION.finditer(cell.source)]
        if cell.flags.get("solution") and not parts:
            parts = [cell.source] if cell.kind == "code" else _LABEL.sub("", cell.source).split("\n\n")
        parts += [item[0].lstrip("#-*+ ") for part in parts for item in rubric.ITEM.finditer(part)]
        yield from ((f"lo reservado en la celda «{cell.grade_id}»", part) for part in parts)


def _references(notebook: Json, catalogue: Catalogue) -> Iterator[tuple[str, str]]:
    for assignment, name, _ in masters.checks(notebook):
        private = (bundle for bundle in catalogue.bundles(assignment) if not bundle.is_public)
        for text in (bundle.text(file) for bundle in private for file in bundle.code.values()):
            for node in ast.parse(text).body:
                if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name == name:
                    body = node.body[bool(ast.get_docstring(node)) :] or node.body
                    lines = text.split("\n")[body[0].lineno - 1 : node.end_lineno]
                    yield f"la referencia «{name}»", "\n".join(lines)


def report(contents: Mapping[str, Json | bytes], private: list[Secret]) -> list[str]:
    """A sentence for each secret in each of these notebooks and files."""
    return [f"{place} contiene {what}." for place in contents for what in found_in(contents[place], private)]


def found_in(content: Json | bytes, private: list[Secret]) -> list[str]:
    """What of it is in a notebook, or in any other file."""
    if isinstance(content, bytes):
        whole = "\n".join(_texts(content))
        return _secrets_in(whole, private) + _markers_in(whole, is_code=False)
    shown = [cell for cell in content["cells"] if PUBLIC_TAG not in prose.tags(cell)]
    everything = _secrets_in("\n".join(cell["source"] for cell in shown), private)
    suspects = [secret for secret in private if secret.what in everything]
    found = {what: what for what in everything}
    for cell in shown:
        text = cell["source"]
        own = _secrets_in(text, suspects) + _markers_in(text, is_code=cell["cell_type"] == "code")
        if _MODEL_ANSWER.match(text):
            own.append("una respuesta modelo o una rúbrica")
        own += [f"la etiqueta «{tag}», que aquí no oculta nada" for tag in _private_tags(cell)]
        for what in own:
            found[what] = (
                f"{what}, en la celda que empieza por «{prose.start(cell)}». Corrígela o quítala; o, si el "
                f"alumnado debe leerla, ponle la etiqueta «{PUBLIC_TAG}»"
            )
    return list(found.values())


def _texts(content: bytes) -> Iterator[str]:
    """A file's text, and those of the documents and the code in it, if it is an archive."""
    yield _plain(content)
    yield from (_plain(member) for member in _members(content, lambda name, _: bool(_READABLE.search(name))))


def _members(content: bytes, is_wanted: Callable[[str, int], bool]) -> Iterator[bytes]:
    """The files of a zip or a tar that are wanted, by their name and their size."""
    with suppress(*DAMAGED), zipfile.ZipFile(io.BytesIO(content)) as zipped:
        for entry in zipped.infolist():
            if entry.file_size <= _MAX_MEMBER and is_wanted(entry.filename, entry.file_size):
                yield zipped.read(entry)
    with suppress(tarfile.TarError, OSError, *DAMAGED), tarfile.open(fileobj=io.BytesIO(content)) as tar:
        for member in filter(tarfile.TarInfo.isfile, tar):
            if member.size <= _MAX_MEMBER and is_wanted(member.name, member.size):
                yield cast(IO[bytes], tar.extractfile(member)).read()


def copies(files: Mapping[str, bytes], hidden: Mapping[str, Path]) -> list[str]:
    """A sentence for each of the ``files`` that is, or packs, a copy of one of the ``hidden`` ones."""
    contents = {name: path.read_bytes() for name, path in hidden.items() if path.stat().st_size >= _TELLING}
    names = {_whatever_line_ends(content): name for name, content in contents.items()}
    sizes, found = set(map(len, contents.values())), []
    for file, content in files.items() if names else ():
        inside = map(_whatever_line_ends, [content, *_members(content, lambda _, size: size in sizes)])
        for name in sorted({names[each] for each in inside if each in names}):
            found.append(
                f"{file} lleva una copia de {name}, que es de tu solución o de una prueba oculta. Sácala de "
                "ahí; o, si el alumnado debe tenerla, pon su nombre exacto en «archivos»."
            )
    return found


def _whatever_line_ends(content: bytes) -> bytes:
    return content.replace(b"\r\n", b"\n").strip()


def _plain(content: bytes) -> str:
    text = content.decode(errors="ignore")
    if '"cells"' in text:
        with suppress(cells.Unreadable):
            return "\n".join(cell.source for cell in cells.of(cells.loads(text)))
    if "</" in text:
        text += "\n" + html.unescape(HTML_TAG.sub("", text))
    return text.replace("\\n", "\n")


def unasked_questions(course: Course, carried: Collection[str], code: list[str]) -> list[str]:
    """A sentence for each question that was added to one of the package's public files, and is not asked.

    The ``carried`` files go out whole, and it may be meant for an exam.
    """
    ours = {file: content for file, content in packaged.questions().items() if file in carried}
    edited = {file for file, content in ours.items() if (course.root / file).read_bytes() != content}
    if not edited:
        return []
    catalogue, found = course.catalogue(), []
    known = {*variants.asked(catalogue, code), *registry.packaged().question_homes}
    for name, bundle in catalogue.question_homes.items():
        if name not in known and (file := f"{registry.QUESTIONS}/{bundle.entry}") in edited:
            found.append(
                f"Ningún cuaderno usa aún la pregunta «{name}», pero se repartiría con su solución, porque "
                f"{file} dice PUBLIC = True. Pásala a un archivo nuevo de {registry.QUESTIONS}/."
            )
    return found


def _private_tags(cell: Json) -> list[str]:
    """An answer or a test has already lost what was private."""
    has_stub = any(stub.split("\n")[0] in cell["source"] for stub in (CODE_STUB, TEXT_STUB))
    if has_stub or Cell.parse(cell).points:
        return []
    return list(filter(_PRIVATE_TAG.match, prose.tags(cell)))


def _secrets_in(text: str, private: list[Secret]) -> list[str]:
    """Also those that have been commented out."""
    whole = _squeezed(text) + " " + _squeezed(_COMMENT_SIGN.sub("", text)) if private else ""
    return list(dict.fromkeys(secret.what for secret in private if secret.text in whole))


def _markers_in(text: str, *, is_code: bool) -> list[str]:
    """The first that is left, which nbgrader has therefore not understood."""
    found = [match[0] for match in _MARKER.finditer(text)]
    if is_code:
        found += filter(_is_marker, re.findall(r"(?m)^[ \t]*#.{0,80}$", text))
    return [f"la marca «{marker.strip()}»" for marker in found[:1]]


def _is_marker(comment: str) -> bool:
    words = re.findall(r"[^\W_]+", comment)
    plain = " ".join(words)
    return len(words) <= _MAX_WORDS and bool(_EDGE.search(plain) and _HELD.search(plain))
