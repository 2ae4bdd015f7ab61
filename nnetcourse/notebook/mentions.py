"""Which files a text asks for: those that it names in full, and the modules that it imports."""

import re
import sys
import unicodedata
from collections.abc import Collection, Iterable
from urllib.parse import unquote

_IMPORT = re.compile(
    r"(?:^|[;:])[ \t]*(?:from +(?P<home>[\w.]+) +import +(?P<members>\([^)]*|[^#;\n]*)"
    r"|import +(?P<modules>[^#;\n]*))",
    re.MULTILINE,
)
#: Without one, a file's name is just a word, which a text may have by chance.
_EXTENSION = re.compile(r"[^/]\.[^\W\d_]\w*$")
#: A block that runs only when its file is the program.
_AS_PROGRAM = re.compile(
    r"""^if[ (]+(?:__name__ *== *["']__main__["']|["']__main__["'] *== *__name__)[ )]*:.*"""
    r"""(?:\n(?:[ \t#].*|$))*""",
    re.MULTILINE,
)

_PATH = r"""r?["'](?P<path>[^"'\n]+)["']"""
_WRITING = (
    re.compile(rf"\b(?:to_\w+|save\w*|tofile|imsave|imwrite)\(\s*(?:\w+ *= *)?{_PATH}"),
    re.compile(rf"""\bopen\(\s*{_PATH},\s*(?:mode *= *)?["'][wx]"""),
    re.compile(rf"{_PATH}\)\.write_(?:text|bytes)\("),
    re.compile(rf"\bdump\(\w+, *{_PATH}"),
    re.compile(r"^%%writefile +(?P<path>\S+)", re.MULTILINE),
)


def named(text: str, files: Iterable[str]) -> list[str]:
    """Those whose whole path is in the text, and not as a piece of a longer one. It may start with ``./``."""
    spellings = {unicodedata.normalize("NFC", each) for each in (text, unquote(text))}
    found = []
    for file in files:
        name = unicodedata.normalize("NFC", file)
        if _EXTENSION.search(name) and any(_stands_alone(name, spelling) for spelling in spellings):
            found.append(file)
    return found


def _stands_alone(name: str, text: str) -> bool:
    whole = rf"(?<![\w./\\~}}-])(?:\./)?{re.escape(name)}(?![\w/~-]|\.\w)"
    return name in text and bool(re.search(whole, text))


def written(code: str) -> list[str]:
    """The paths that it plainly saves something to. The code need not compile."""
    return [match["path"].removeprefix("./") for pattern in _WRITING for match in pattern.finditer(code)]


def as_module(code: str) -> str:
    """Without what an import of it does not run: its ``if __name__ == "__main__"``."""
    return _AS_PROGRAM.sub("", code)


def modules(code: str) -> list[str]:
    """The dotted names that it imports, or may: ``from a import b`` gives ``a`` and ``a.b``.

    The code need not compile. The standard library and this package are left out, since no file hides them.
    """
    found = []
    for statement in _IMPORT.finditer(code):
        names = re.findall(r"(?:^\(?|,)\s*([\w.]+)", statement["members"] or statement["modules"] or "")
        if home := statement["home"]:
            names = [home, *(f"{home}.{name}" for name in names)]
        found += [name.strip(".") for name in names]
    ours = {*sys.stdlib_module_names, "nnetcourse", ""}
    return [name for name in dict.fromkeys(found) if name.partition(".")[0] not in ours]


def imported(code: str, files: Collection[str], package: str = "") -> list[str]:
    """The ``files`` that Python would run for its imports. Code inside a ``package`` also reaches its own."""
    found = []
    for name in modules(code):
        parts = name.split(".")
        for stem in ("/".join(parts[: count + 1]) for count in range(len(parts))):
            found += [f"{stem}.py", f"{stem}/__init__.py"]
            if package:
                found += [f"{package}/{stem}.py", f"{package}/{stem}/__init__.py"]
    return [file for file in dict.fromkeys(found) if file in files]
