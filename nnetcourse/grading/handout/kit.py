"""The part of this package that students need, wherever it is installed."""

import io
import zipfile
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import nnetcourse
from nnetcourse.files import files_in

#: Students get the instructor's notebooks in place of ours, and grade nothing.
_LEFT_OUT = ("course", "demo", "grading")


@cache
def files() -> dict[str, bytes]:
    """By their names in an archive, as ``nnetcourse/cli.py``."""
    package = Path(nnetcourse.__file__).parent
    return {
        path.relative_to(package.parent).as_posix(): path.read_bytes()
        for path in files_in(package)
        if path.relative_to(package).parts[0] not in _LEFT_OUT
    }


def zipped(contents: Mapping[str, bytes]) -> bytes:
    """The same contents always give the same bytes. A script stays executable."""
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, content in contents.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system, entry.compress_type = 3, zipfile.ZIP_DEFLATED
            entry.external_attr = (0o100755 if content.startswith(b"#!") else 0o100644) << 16
            archive.writestr(entry, content)
    return stream.getvalue()
