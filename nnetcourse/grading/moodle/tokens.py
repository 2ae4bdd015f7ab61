"""A teacher's tokens, kept in their own configuration folder and never in a course."""

import base64
import hashlib
import re
from contextlib import suppress
from pathlib import Path

from platformdirs import user_config_path

from nnetcourse.errors import CourseError
from nnetcourse.files import write_atomically
from nnetcourse.grading.moodle.site import Site

#: Where a site with single sign-on shows a link that holds the token.
LAUNCH = "/admin/tool/mobile/launch.php?service=moodle_mobile_app&passport=1&confirmed=1"


def path(url: str) -> Path:
    return user_config_path("nnetcourse", False) / "moodle" / hashlib.sha256(url.encode()).hexdigest()[:16]


def save(url: str, token: str) -> None:
    path(url).parent.mkdir(parents=True, exist_ok=True)
    path(url).parent.chmod(0o700)
    write_atomically(path(url), token)
    path(url).chmod(0o600)


def site(url: str) -> Site:
    if not path(url).exists():
        raise CourseError(f"Esta cuenta no tiene tu token de Moodle. Ejecuta «nnetcourse moodle {url}».")
    return Site(url, path(url).read_text("ascii").strip())


def pasted(text: str) -> str:
    """The token itself, or the link that the mobile app would get."""
    with suppress(ValueError, IndexError):
        text = base64.b64decode(text.strip().partition("://token=")[2]).decode().split(":::")[1]
    if not re.fullmatch(r"[A-Za-z0-9_-]{8,200}", text := text.strip()):
        raise CourseError("Eso no es un token de Moodle, ni un enlace que empiece por moodlemobile://token=.")
    return text
