"""What bounds one user on the Hub's own machine: a systemd scope for their total, and a limit a process."""

import resource
import subprocess
from pathlib import Path

from deploy.accounts import system_program
from deploy.settings import Settings

MAX_TASKS = 512
MAX_CORES = 2
BOOTED = Path("/run/systemd/system")
WARNING = (
    "Aviso: nada limita la memoria total ni el procesador de cada persona, porque {reason}. "
    "Solo se limita la memoria de cada proceso."
)


def limit_this_process(settings: Settings) -> None:
    """These pass to whatever it starts."""
    # When memory runs out, the system kills a user's process before the Hub.
    Path("/proc/self/oom_score_adj").write_bytes(b"500")
    resource.setrlimit(resource.RLIMIT_DATA, (settings.process_bytes, settings.process_bytes))
    resource.setrlimit(resource.RLIMIT_FSIZE, (settings.file_bytes, settings.file_bytes))
    resource.setrlimit(resource.RLIMIT_NPROC, (MAX_TASKS, MAX_TASKS))


def in_scope(settings: Settings, uid: int) -> list[str]:
    """Put before a command, runs it in the scope of that user. Its environment is passed on unseen."""
    properties = {
        "MemoryMax": settings.user_bytes,
        "MemorySwapMax": 0,
        # Busy users get equal shares, however many processes each has.
        "CPUWeight": 100,
        "CPUQuota": f"{100 * MAX_CORES}%",
        "TasksMax": MAX_TASKS,
        # The server outlives a killed kernel. OOMPolicy=continue says so too, but older systemds refuse it.
        "Delegate": "yes",
        "TimeoutStopSec": 5,
    }
    return [
        system_program("systemd-run") or "systemd-run",
        *("--scope", "--quiet", "--collect", f"--unit={_scope(settings, uid)}"),
        # The whole class has one share, beside that of the system's services, among which is the Hub.
        "--slice=nnetcourse.slice",
        f"--description=JupyterLab of {settings.course}",
        *(f"--property={name}={value}" for name, value in properties.items()),
        "--",
    ]


def end_scope(settings: Settings, uid: int) -> None:
    """Ends all that the user left running. There is usually nothing, and then systemctl fails."""
    command = [system_program("systemctl") or "systemctl", "stop", _scope(settings, uid)]
    subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL)


def why_no_scopes(settings: Settings) -> str:
    """Empty if this machine can bound a user's total."""
    if not BOOTED.is_dir():
        return "el sistema no ha arrancado con systemd"
    # Systemd accepts a limit that the kernel cannot apply, so the trial reads it back.
    trial = [
        "sh",
        "-c",
        "sed -n 's|^0::\\(.*\\)|/sys/fs/cgroup\\1/memory.max|p' /proc/self/cgroup | xargs cat",
    ]
    done = subprocess.run([*in_scope(settings, 0), *trial], capture_output=True, text=True)
    if done.stdout.strip() != str(settings.user_bytes):
        return f"systemd no aplica el límite con cgroups v2: {(done.stderr or done.stdout).strip()}"
    return ""


def _scope(settings: Settings, uid: int) -> str:
    return f"nnetcourse-{settings.course}-{uid}.scope"
