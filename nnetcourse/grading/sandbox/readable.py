"""Which files a submission may read: the interpreter, its libraries and the system's programs."""

import sys
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path

_SYSTEM = (
    *("/bin", "/lib", "/lib64", "/usr/bin", "/usr/lib", "/usr/lib64", "/usr/libexec", "/usr/local/lib"),
    *("/usr/share/fonts", "/usr/share/locale", "/usr/share/zoneinfo"),
    *("/etc/ld.so.cache", "/etc/localtime", "/etc/mime.types", "/dev/urandom", "/dev/zero"),
    *("/etc/debian_version", "/etc/os-release"),  # or pip fails
    *("/proc/cpuinfo", "/proc/meminfo", "/sys/devices/system/cpu"),
    # How joblib counts the processors.
    *(f"/sys/fs/cgroup/{name}" for name in ("cpu.max", "cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us")),
)


def readable_paths(hidden: Iterable[Path]) -> list[Path]:
    """Files and whole folders, none of which holds anything in ``hidden``.

    The other entries of ``sys.path`` are left out, since one may be a checkout with its solutions: of those,
    only the packages already imported can be read.
    """
    wanted = [Path(path) for path in _SYSTEM]
    for prefix in (sys.prefix, sys.base_prefix):
        wanted += [Path(prefix, name) for name in ("bin", "lib", "lib64", "pyvenv.cfg")]
    wanted += [Path(sysconfig.get_path(name)) for name in ("stdlib", "platstdlib")]
    wanted += [Path(entry) for entry in sys.path if entry.endswith(("site-packages", "dist-packages"))]
    wanted += [file.parent for file in packages()]
    roots = {path.resolve() for path in wanted if _exists(path)}
    secret = {path.resolve() for path in hidden}
    holding = secret | {folder for path in secret for folder in path.parents}
    # A root inside a hidden folder stays: a virtual environment may be kept in the course directory.
    carved = {path for root in roots for path in _without(root, secret, holding)}
    return sorted(path for path in carved if carved.isdisjoint(path.parents))


def packages() -> list[Path]:
    """The first file of each package that has been imported."""
    # An import that has been blocked stands as None.
    loaded = (module for name, module in list(sys.modules.items()) if module and "." not in name)
    files = (vars(module).get("__file__") for module in loaded)
    return [path for file in files if (path := Path(file or "")).stem == "__init__"]


def _exists(path: Path) -> bool:
    try:
        return path.exists()
    except PermissionError:
        return False


def _without(path: Path, hidden: set[Path], holding: set[Path]) -> Iterator[Path]:
    """Landlock can only grant, so a folder ``holding`` something to hide is granted entry by entry."""
    if path not in holding:
        yield path
    elif path not in hidden and path.is_dir():
        for entry in path.iterdir():
            if not entry.is_symlink():
                yield from _without(entry, hidden, holding)
