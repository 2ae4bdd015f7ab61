"""When a kernel runs out of memory, or fills a file, its notebook says why. The server goes on."""

import errno
import os
import re
import resource
import signal
from pathlib import Path
from typing import Any

import psutil
from jupyter_server.services.kernels.connection.channels import ZMQChannelsWebsocketConnection
from jupyter_server.services.kernels.kernelmanager import ServerKernelManager

# A kernel inherits its server's limits.
_MEMORY, _ = resource.getrlimit(resource.RLIMIT_DATA)
_FILE, _ = resource.getrlimit(resource.RLIMIT_FSIZE)
#: A kernel needs this much to show an error and to go on answering.
_LEAST_FREE = 32 * 2**20
#: The system's words, and NumPy's.
_TOO_LARGE = re.compile(rf"\[Errno {errno.EFBIG}\]|\d+ requested and \d+ written")

_GB = f"{_MEMORY / 2**30:.3g}".replace(".", ",")
_ADVICE = (
    "Busca un bucle que no termina o una matriz demasiado grande.\n"
    "Un cuaderno cerrado sigue ocupando memoria: apaga su núcleo en el menú Kernel."
)
REFUSED = f"Esta celda ha pedido más memoria de la que tienes ({_GB} GB).\n{_ADVICE}"
KILLED = (
    f"El núcleo se ha parado porque se acabó la memoria: tienes {_GB} GB entre todos tus cuadernos.\n"
    f"Tu código sigue aquí, pero las variables se han perdido.\n{_ADVICE}"
)
CRASHED = (
    f"El núcleo se ha parado de golpe. Casi siempre es porque se acabó la memoria: tienes {_GB} GB.\n"
    f"Tu código sigue aquí, pero las variables se han perdido.\n{_ADVICE}"
)
_START_OVER = "Vuelve a ejecutar el cuaderno desde el principio."
RESTARTED = {
    KILLED: f"El núcleo se reinició por falta de memoria. {_START_OVER}",
    CRASHED: f"El núcleo se reinició, probablemente por falta de memoria. {_START_OVER}",
}
SERVER_KILLED = (
    f"Tu servidor se paró la última vez porque pasó de {_GB} GB de memoria entre todos tus cuadernos.\n"
    f"Lo que estaba guardado sigue aquí.\n{_ADVICE}"
)
FILE_FULL = (
    f"No se ha podido escribir más: en este servidor, un archivo no puede pasar de {_FILE // 2**20} MB.\n"
    "Busca un bucle que escribe sin parar, y borra el archivo que ha quedado a medias."
)

# The script of a Slurm job sets this variable.
_server_notices = [SERVER_KILLED] if os.environ.pop("NNETCOURSE_OUT_OF_MEMORY", "") else []


class Kernel(ServerKernelManager):
    #: To show under the next cell that runs.
    notice = ""

    @property
    def cause_of_death(self) -> str:
        """Empty if it is running, or has ended because it was told to."""
        process = getattr(self.provisioner, "process", None)
        if process is None or not process.returncode:
            return ""
        # A library that is refused memory may abort or crash, and leaves no sign of why.
        return KILLED if process.returncode == -signal.SIGKILL else CRASHED

    def kill_if_full(self) -> bool:
        """With its memory full, Python can neither report an error nor be stopped. Returns whether it was."""
        process = getattr(self.provisioner, "process", None)
        if process is None or _data_bytes(process.pid) < _MEMORY - _LEAST_FREE:
            return False
        process.kill()
        return True

    async def is_alive(self) -> bool:  # type: ignore[override]
        """Jupyter asks this at intervals, and restarts a kernel that is not."""
        self.kill_if_full()
        return await super().is_alive()

    async def _async_post_start_kernel(self, **options: Any) -> None:
        await super()._async_post_start_kernel(**options)
        # The highest score: before any server, and among kernels the largest.
        Path(f"/proc/{self.provisioner.pid}/oom_score_adj").write_bytes(b"1000")  # type: ignore[union-attr]

    async def restart_kernel(self, *arguments: Any, **options: Any) -> None:  # type: ignore[override]
        self.notice = RESTARTED.get(self.cause_of_death, "")
        await super().restart_kernel(*arguments, **options)


class Connection(ZMQChannelsWebsocketConnection):
    #: The header of the request that ran the latest cell.
    cell: dict[str, Any] | None = None

    def handle_outgoing_message(self, stream: str, outgoing_msg: list[Any]) -> None:
        _, (_, header, parent, _, content, *_) = self.session.feed_identities(outgoing_msg)
        kind = self.session.unpack(header)["msg_type"]
        if kind == "status" and self.kernel_manager.kill_if_full():
            # A cell that has ended takes no more output, and this one has yet to be told why.
            return
        super().handle_outgoing_message(stream, outgoing_msg)
        if kind == "execute_input":
            self.cell = self.session.unpack(parent)
            notice, self.kernel_manager.notice = self.kernel_manager.notice, ""
            if notice or _server_notices:
                self.write_stderr(notice or _server_notices.pop(), self.cell)
        elif kind == "error" and (explanation := _explanation(self.session.unpack(content))):
            self.write_stderr(explanation, self.session.unpack(parent))

    def on_kernel_restarted(self) -> None:
        if cause := self.kernel_manager.cause_of_death:
            self.write_stderr(cause, self.cell)
        super().on_kernel_restarted()


def _data_bytes(pid: int) -> int:
    """What the process has of the memory that its limit counts; 0 if it has ended."""
    try:
        return psutil.Process(pid).memory_info().data
    except psutil.NoSuchProcess:
        return 0


def _explanation(error: dict[str, Any]) -> str:
    """What to add under a cell's error; empty unless it comes from a limit."""
    if error["ename"] == "MemoryError":
        return REFUSED
    if error["ename"] == "OSError" and f"[Errno {errno.ENOMEM}]" in error["evalue"]:
        return REFUSED
    if error["ename"] == "OSError" and _TOO_LARGE.search(error["evalue"]):
        return FILE_FULL
    return ""
