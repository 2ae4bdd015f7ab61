"""What the admin chose for a class. It is stored, so that a later run needs only what changes."""

import ipaddress
import json
import re
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

from nnetcourse.errors import CourseError

FORMAT = 1
#: What a user's server takes, beside their kernels.
SERVER_BYTES = 256 * 2**20


@dataclass(frozen=True)
class Settings:
    """The options of ``python -m deploy``, and the logins of its list."""

    course: str = "redes"
    listen: str = "127.0.0.1:8000"
    url: str = ""
    certificate: str = ""
    key: str = ""
    single_domain: bool = False
    idle_minutes: float = 60
    memory_gb: float = 2
    file_mb: int = 500
    slurm: str = ""
    students: tuple[str, ...] = ()
    instructors: tuple[str, ...] = ()

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            stored = json.loads(path.read_bytes())
            if (found := stored.pop("format")) != FORMAT:
                raise CourseError(f"«{path}» tiene el formato {found} y esta versión usa el {FORMAT}.")
            return cls(**stored | {role: tuple(stored[role]) for role in ("students", "instructors")})
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise CourseError(f"«{path}» está dañado. Recupéralo de una copia de seguridad.") from error

    def to_json(self) -> str:
        return json.dumps({"format": FORMAT, **asdict(self)}, indent=1) + "\n"

    @property
    def logins(self) -> tuple[str, ...]:
        return self.students + self.instructors

    @property
    def grader(self) -> str:
        """The account that owns the course directory and runs Formgrader."""
        return f"{self.course}-grader"

    @property
    def process_bytes(self) -> int:
        return int(self.memory_gb * 1024) * 2**20

    @property
    def user_bytes(self) -> int:
        """All of a user's processes together."""
        return self.process_bytes + SERVER_BYTES

    @property
    def file_bytes(self) -> int:
        return self.file_mb * 2**20

    @property
    def bind_url(self) -> str:
        return f"{'https' if self.certificate else 'http'}://{self.listen}"

    @property
    def public_url(self) -> str:
        """What people type in the browser."""
        bind = urlsplit(self.bind_url)
        return self.url.rstrip("/").lower() or f"{bind.scheme}://localhost:{bind.port}"

    @property
    def service_url(self) -> str:
        """The grader's server, as the browser sees it. ``<name>--service`` is JupyterHub's convention."""
        public = urlsplit(self.public_url)
        subdomain = "" if self.single_domain else f"{self.course}--service."
        return f"{public.scheme}://{subdomain}{public.netloc}/services/{self.course}/"

    def check(self) -> None:
        """Refuse what cannot work, and what would send passwords over a network in the clear."""
        if not re.fullmatch(r"[a-z][a-z0-9]{0,19}", self.course):
            raise CourseError(
                f"--name «{self.course}» no vale: usa hasta 20 minúsculas y cifras, empezando por una letra."
            )
        if not 0 < self.idle_minutes < 1e6:
            raise CourseError("--idle-minutes debe ser un número positivo, menor que un millón.")
        if not 1 <= self.memory_gb < 1e6:
            raise CourseError("--memory-gb debe ser al menos 1, y menor que un millón.")
        if not 50 <= self.file_mb < 1e9:
            raise CourseError("--file-mb debe ser al menos 50, y menor que mil millones.")
        if bool(self.certificate) != bool(self.key):
            raise CourseError("--certificate y --key van juntos.")
        for path in filter(None, (self.certificate, self.key)):
            if not Path(path).is_file():
                raise CourseError(f"No existe el archivo «{path}».")
        self._check_listen()
        self._check_url()
        if self.slurm and _address("--slurm", self.slurm).is_unspecified:
            raise CourseError("--slurm necesita la dirección IP con la que los nodos llegan a este equipo.")

    def _check_listen(self) -> None:
        if not _address("--listen", self.listen).is_loopback and not (self.certificate and self.url):
            raise CourseError(
                f"Para escuchar en {self.listen} hacen falta --url, --certificate y --key: "
                "sin TLS, las contraseñas viajarían sin cifrar."
            )

    def _check_url(self) -> None:
        url = re.fullmatch(r"(https?)://([a-z0-9.-]+)(:\d{1,5})?", self.public_url)
        if not url:
            raise CourseError(f"--url «{self.url}» no vale: escríbela como https://redes.example.edu.")
        scheme, host, _ = url.groups()
        if scheme == "http" and (self.certificate or host not in ("localhost", "127.0.0.1")):
            raise CourseError(f"--url «{self.url}» debe empezar por https://.")
        if not self.single_domain and re.fullmatch(r"[\d.]+", host):
            raise CourseError(
                f"--url «{self.url}» necesita un nombre de dominio: cada usuario tiene un subdominio."
            )


def _address(option: str, text: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address:
    try:
        parts = urlsplit(f"//{text}")
        if not parts.port or parts.netloc != text:
            raise ValueError(text)
        return ipaddress.ip_address(parts.hostname or "")
    except ValueError:
        raise CourseError(
            f"{option} «{text}» no vale: escribe dirección IP y puerto, como 127.0.0.1:8000."
        ) from None
