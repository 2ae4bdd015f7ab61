"""The students' kit as a wheel, which asks for none of the libraries that only grading uses."""

import base64
import hashlib
import re
from collections.abc import Iterable, Mapping
from importlib.metadata import distribution

from nnetcourse import __version__
from nnetcourse.grading.handout import kit

#: Students get every other dependency of the package. A test holds this list to what each side imports.
GRADING_ONLY = frozenset(
    {
        "alembic",
        "filelock",
        "jupyter-client",
        "jupyter-core",
        "jupyter-server",
        "landlock",
        "markupsafe",
        "nbclient",
        "nbgrader",
        "nh3",
        "platformdirs",
        "pydantic",
        "pyseccomp",
        "python-dateutil",
        "rapidfuzz",
        "requests",
        "sqlalchemy",
        "threadpoolctl",
        "tomlkit",
        "tornado",
        "tzdata",
    }
)


def name_of(requirement: str) -> str:
    return re.split(r"[^\w.-]", requirement)[0].lower()


def for_students(requirements: Iterable[str]) -> list[str]:
    return [line for line in requirements if "extra ==" not in line and name_of(line) not in GRADING_ONLY]


def wheel(libraries: Iterable[str], course: Mapping[str, bytes]) -> tuple[str, bytes]:
    """Its file name and contents. It also asks for ``libraries``, and has these files as its ``course``.

    Installers cache by version, so the version ends in a hash of the rest.
    """
    ours = distribution("nnetcourse")
    code = kit.files() | {f"nnetcourse/course/{name}": content for name, content in course.items()}
    fields = f"Requires-Python: {ours.metadata['Requires-Python']}\n" + "".join(
        f"Requires-Dist: {line}\n" for line in (*for_students(ours.requires or []), *libraries)
    )
    version = f"{__version__}+c{hashlib.sha256((fields + _record(code)).encode()).hexdigest()[:10]}"
    about = {
        "METADATA": f"Metadata-Version: 2.1\nName: nnetcourse\nVersion: {version}\n{fields}",
        "WHEEL": "Wheel-Version: 1.0\nGenerator: nnetcourse\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        **{name: ours.read_text(name) or "" for name in ("entry_points.txt", "licenses/LICENSE")},
    }
    folder = f"nnetcourse-{version}.dist-info"
    contents = code | {f"{folder}/{name}": text.encode() for name, text in about.items()}
    contents[f"{folder}/RECORD"] = f"{_record(contents)}{folder}/RECORD,,\n".encode()
    return f"nnetcourse-{version}-py3-none-any.whl", kit.zipped(contents)


def _record(contents: dict[str, bytes]) -> str:
    return "".join(f"{name},sha256={_digest(content)},{len(content)}\n" for name, content in contents.items())


def _digest(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
