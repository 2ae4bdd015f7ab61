"""Speaking to one Moodle. The token goes nowhere else, and in no address or message."""

import json
import re
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from ipaddress import ip_address
from typing import IO, Any, TypeVar
from urllib.parse import urljoin, urlsplit

import requests
from tqdm import tqdm

from nnetcourse.errors import CourseError

Json = dict[str, Any]
T = TypeVar("T")
R = TypeVar("R")
#: Seconds to connect, and to wait for the next byte; and between tries of what can safely be repeated.
TIMEOUT, PAUSES = (10, 90), (0.5, 2)
AT_ONCE = 6
_MAX_REPLY = 200 * 2**20
_PAGE = re.compile(r"/(course|mod|my|login|user|grade|admin|webservice|calendar)(/.*)?$|/\w+\.php.*")
#: Texts come as they are stored, so that sending one back changes nothing.
_RAW = {"moodlewsrestformat": "json", "moodlewssettingraw": 1, "moodlewssettingfileurl": 0}
_RENEW = "Repite «nnetcourse moodle {url}» para obtener otro."
_NO_SERVICE = "{url} no tiene activados los servicios web de la aplicación móvil. Usa el zip y la hoja."
_FATAL = {
    "invalidtoken": f"Moodle ya no acepta tu token: ha caducado, o lo has revocado. {_RENEW}",
    "accessexception": f"Moodle no deja usar tu token para esto, o ha caducado. {_RENEW}",
    "invalidlogin": "Moodle no acepta ese usuario y esa contraseña. Si entras con el acceso único de tu "
    "universidad, repite la orden con --token.",
    "enablewsdescription": _NO_SERVICE,
    "servicenotavailable": _NO_SERVICE,
    "sitemaintenance": "Moodle está en mantenimiento. Repite la orden más tarde.",
}


class Unreachable(CourseError):
    """No whole answer came."""


class Rejected(CourseError):
    """Moodle refused one request, and may take others."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(f"Moodle responde: {message} ({code}).")
        self.code = code


@contextmanager
def understood() -> Iterator[None]:
    """Turns a reply that lacks what is read from it into a message."""
    try:
        yield
    except (KeyError, TypeError) as error:
        raise CourseError(f"Moodle responde algo inesperado ({error!r}). Usa el zip y la hoja.") from error


def _private(url: str) -> bool:
    """Whether nobody on the way could read what is sent there."""
    parts = urlsplit(url)
    with suppress(ValueError):
        local = parts.hostname == "localhost" or ip_address(parts.hostname or "").is_loopback
        return parts.scheme == "https" or (parts.scheme == "http" and local)
    return parts.scheme == "https" and bool(parts.hostname)


def root_of(address: str) -> str:
    """The site that has this page."""
    parts = urlsplit(address if "://" in address else f"https://{address}")
    if not _private(parts.geturl()) or re.search(r"[@\\\s]", parts.netloc):
        raise CourseError(
            "La dirección de Moodle debe ser como https://campus.example.org: con https, porque sin él "
            "tu contraseña viajaría a la vista, y sin usuario."
        )
    return f"{parts.scheme}://{parts.netloc.lower()}{_PAGE.sub('', parts.path).rstrip('/')}"


def _flat(value: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    """As PHP reads a form: ``ids[0]=5``."""
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _flat(item, f"{name}[{key}]" if name else str(key))
    else:
        yield name, int(value) if isinstance(value, bool) else value


def each(work: Callable[[T], R], items: Iterable[T], title: str) -> Generator[R]:
    """A few at a time, in order, with a progress bar. What has not begun when one fails never does."""
    items, pool = list(items), ThreadPoolExecutor(AT_ONCE)
    bar = "{desc}: {percentage:3.0f} % |{bar}| {n_fmt}/{total_fmt}"
    try:
        yield from tqdm(
            pool.map(work, items), title, len(items), False, disable=not items or None, bar_format=bar
        )
    finally:
        pool.shutdown(cancel_futures=True)


class Site:
    def __init__(self, url: str, token: str = "") -> None:
        if not _private(url):
            raise CourseError(f"«{url}» no usa https.")
        self.url, self._token, self._session = url, token, requests.Session()
        self._session.trust_env = url.startswith("https")  # a proxy would read plain http

    def login(self, user: str, password: str) -> str:
        """The user's own token for the mobile app."""
        form = {"username": user, "password": password, "service": "moodle_mobile_app"}
        return str(self._json("/login/token.php", form, secret=password)["token"])

    def ask(self, function: str, **arguments: Any) -> Any:
        """A function that changes nothing."""
        return self._retried(lambda: self.tell(function, **arguments))

    def tell(self, function: str, **arguments: Any) -> Any:
        form = {"wstoken": self._token, "wsfunction": function, **_RAW, **dict(_flat(arguments))}
        return self._json("/webservice/rest/server.php", form)

    def upload(self, files: Mapping[tuple[str, str], bytes]) -> int:
        """A new draft area with these files, each by its folder and name."""
        area = 0
        for (folder, name), content in files.items():
            form = {"token": self._token, "filearea": "draft", "itemid": area, "filepath": folder}
            (reply,) = self._json("/webservice/upload.php", form, {"file_1": (name, content)})
            if "itemid" not in reply:
                raise Rejected(str(reply.get("errortype")), self._clean(reply.get("error")))
            area = int(reply["itemid"])
        return area

    def download(self, file: dict[str, Any], target: IO[bytes]) -> None:
        """One of the files that a function lists, whole."""
        url, size = file["fileurl"], file["filesize"]
        if not url.startswith(f"{self.url}/") or ".." in requests.utils.unquote(url).split("/"):
            raise Rejected("fileurl", "un archivo está en otro sitio, al que no se envía tu token")

        def fetch() -> None:
            target.seek(0)
            target.truncate()
            for block in self._blocks(url, {"token": self._token}, most=size, follow=True):
                target.write(block)
            target.seek(0)
            if (
                re.match(rb'\{"error":.*"errorcode":', target.read(2000), re.DOTALL)
                or target.seek(0, 2) != size
            ):
                self.tell("core_webservice_get_site_info")  # says if it is the token
                raise Rejected("filesize", f"«{file['filename']}» no llega entero")

        self._retried(fetch)

    def _retried(self, action: Callable[[], R]) -> R:
        for pause in PAUSES:
            with suppress(Unreachable):
                return action()
            time.sleep(pause)
        return action()

    def _blocks(
        self, url: str, form: Any, files: Any = None, *, most: int = _MAX_REPLY, follow: bool = False
    ) -> Iterator[bytes]:
        """The reply, up to just past ``most`` bytes. A file kept elsewhere is fetched without the token."""
        options: dict[str, Any] = {"timeout": TIMEOUT, "allow_redirects": False, "stream": True}
        try:
            reply = self._session.post(url, form, files=files, **options)
            moved = urljoin(url, reply.headers.get("location", ""))
            if reply.is_redirect and follow and _private(moved) and self._token not in moved:
                reply.close()
                reply = requests.get(moved, **options)
            with reply:
                if reply.is_redirect:
                    raise CourseError(
                        f"{self.url} redirige a {self._clean(moved.partition('?')[0])}. Si esa "
                        "es ahora la dirección de tu Moodle, dásela a «nnetcourse moodle»."
                    )
                if reply.status_code >= 500 or reply.status_code == 429:
                    raise Unreachable(
                        f"{self.url} da el error {reply.status_code}. Repite la orden más tarde."
                    )
                for block in reply.iter_content(2**16):
                    yield block
                    if (most := most - len(block)) < 0:
                        return
        except requests.exceptions.SSLError:
            raise CourseError(f"El certificado de {self.url} no es de confianza.") from None
        except requests.RequestException:
            raise Unreachable(f"{self.url} no responde, o se cortó la conexión. Repite la orden.") from None

    def _json(self, path: str, form: Any, files: Any = None, secret: str = "") -> Any:
        try:
            reply = json.loads(b"".join(self._blocks(self.url + path, form, files)))
        except ValueError:
            raise CourseError(
                f"{self.url} no responde como un Moodle con los servicios web activados."
            ) from None
        if isinstance(reply, dict) and (code := reply.get("errorcode")):
            if code in _FATAL:
                raise CourseError(_FATAL[code].format(url=self.url))
            raise Rejected(self._clean(code), self._clean(reply.get("message") or reply.get("error"), secret))
        return reply

    def _clean(self, text: object, secret: str = "") -> str:
        return str(text).replace(secret or self._token or "\0", "…")[:300]
