"""A teacher's tokens, kept in their own configuration folder: never in a course, nor in a shared account."""

import base64
import hashlib
import os
import re
import sys
from contextlib import suppress
from pathlib import Path

from platformdirs import user_config_path

from nnetcourse import console
from nnetcourse.errors import CourseError
from nnetcourse.files import write_atomically
from nnetcourse.grading.moodle.site import Site

#: Where a site with single sign-on shows a link that holds the token.
LAUNCH = "/admin/tool/mobile/launch.php?service=moodle_mobile_app&passport=1&confirmed=1"
#: By default that page serves only someone who has just logged in, and was sent back to it.
_SINGLE_SIGN_ON = """\
1. En una ventana privada del navegador, sin haber entrado en Moodle, abre:
   {url}{launch}
2. Si dice «Complemento no habilitado», pulsa «Acceder» en esa misma página. Entra como siempre.
3. Si el navegador quiere abrir una aplicación, cancela. Copia la dirección del enlace
   «Haga clic aquí si la aplicación no se abre automáticamente».
Si no llegas a ese enlace, usa el zip y la hoja: «nnetcourse collect TAREA ZIP --worksheet HOJA»."""


def is_shared_account() -> bool:
    """Whether this is the account that a Hub's instructors share.

    The Hub's set-up demands this name and this home of it. They hold however the command was started.
    """
    if sys.platform == "win32":
        return False
    import pwd

    try:
        account = pwd.getpwuid(os.geteuid())
    except KeyError:
        return False
    return account.pw_name.endswith("-grader") and Path(account.pw_dir).name == "grader"


def path(url: str) -> Path:
    return user_config_path("nnetcourse", False) / "moodle" / hashlib.sha256(url.encode()).hexdigest()[:16]


def save(url: str, token: str) -> None:
    path(url).parent.mkdir(parents=True, exist_ok=True)
    path(url).parent.chmod(0o700)
    write_atomically(path(url), token)
    path(url).chmod(0o600)


def site(url: str) -> Site:
    """With the stored token; or, in a shared account, with one that is asked for."""
    if is_shared_account():
        return sign_in(url)
    if not path(url).exists():
        raise CourseError(f"Esta cuenta no tiene tu token de Moodle. Ejecuta «nnetcourse moodle {url}».")
    return Site(url, path(url).read_text("ascii").strip())


def sign_in(url: str, user: str | None = None, paste: bool = False) -> Site:
    """Ask for a password or, with ``paste`` or no user, for a token. One that works is kept, if it may be."""
    if is_shared_account():
        console.say("Esta cuenta es de todo el profesorado, así que tu acceso a Moodle se pide cada vez.")
        _remove_stored(url)
    if not (user or paste):
        user = console.ask("Tu usuario de Moodle (vacío si entras con el acceso único de tu universidad): ")
    if user and not paste:
        token = Site(url).login(user, console.ask("Contraseña (no se guarda): ", secret=True))
    else:
        console.say(_SINGLE_SIGN_ON.format(url=url, launch=LAUNCH))
        token = pasted(console.ask("Pega ese enlace, o tu token (no se verá): ", secret=True))
    signed_in = Site(url, token)
    signed_in.ask("core_webservice_get_site_info")
    if not is_shared_account():
        save(url, token)
    return signed_in


def _remove_stored(url: str) -> None:
    """Delete the tokens that an earlier release left in this account, for any site."""
    stored = list(path(url).parent.glob("*"))
    for file in stored:
        file.unlink()
    if stored:
        console.say(
            "Aviso: había aquí un token guardado, que todo el profesorado podía leer, y se ha borrado. "
            "Su dueño debe anularlo: en las «Claves de seguridad» de sus preferencias de Moodle, o "
            "pidiéndolo a quien lo administra."
        )


def pasted(text: str) -> str:
    """The token itself, or the link that the mobile app would get."""
    with suppress(ValueError, IndexError):
        text = base64.b64decode(text.strip().partition("://token=")[2]).decode().split(":::")[1]
    if not re.fullmatch(r"[A-Za-z0-9_-]{8,200}", text := text.strip()):
        raise CourseError("Eso no es un token de Moodle, ni un enlace que empiece por moodlemobile://token=.")
    return text
