"""The system calls that a submission may make. Landlock guards paths; this guards everything else."""

import ctypes
import errno
import fcntl
import os
import socket
import termios
from tempfile import TemporaryFile

import pyseccomp
from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, NOTIFY, Arg, SyscallFilter

_ALLOWED = """
    read write readv writev pread64 pwrite64 lseek close close_range dup dup2 dup3 pipe pipe2 sendfile
    stat fstat lstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
    getdents getdents64 getcwd chdir fchdir umask creat mkdir mkdirat rmdir unlink unlinkat
    rename renameat renameat2 ftruncate fsync fdatasync fadvise64
    brk mmap munmap mremap mprotect madvise msync futex set_robust_list set_tid_address rseq arch_prctl
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigpending rt_sigtimedwait sigaltstack
    restart_syscall pause alarm setitimer getitimer nanosleep clock_nanosleep sched_yield
    clock_gettime clock_getres gettimeofday time times getrusage getrlimit sysinfo uname getrandom getcpu
    getpid getppid gettid getpgrp getpgid getsid getuid geteuid getgid getegid getgroups getresuid getresgid
    sched_getaffinity sched_getparam sched_getscheduler getpriority
    poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2
    sendto recvfrom getsockname getsockopt shutdown
    execve fork vfork wait4 waitid exit exit_group
"""
#: Anything unlisted fails with ENOSYS, on which libraries try an older call. These get the truer EPERM.
_REFUSED = (
    "socket chmod fchmod fchmodat chown fchown lchown fchownat utimensat ptrace setsid setpgid truncate"
)
#: As on a file system that has no extended attributes, which copying a file puts up with.
_UNSUPPORTED = "listxattr llistxattr flistxattr getxattr lgetxattr fgetxattr setxattr lsetxattr fsetxattr"
_NAMESPACES = 0x7E020080
#: Not F_SETOWN (nor FIOSETOWN), which would have the kernel signal another process. SQLite needs the locks.
_FCNTL = "F_DUPFD F_DUPFD_CLOEXEC F_GETFD F_SETFD F_GETFL F_SETFL F_GETLK F_SETLK F_SETLKW"
#: Such a file would leave no sign in its folder. ``tempfile`` does without.
_TMPFILE = os.O_TMPFILE & ~os.O_DIRECTORY
_CLONE_PARENT = 0x8000
_CLONE_THREAD = 0x10000
_SET_MODE_FILTER = 1
_NEW_LISTENER = 8


def _main_filter() -> SyscallFilter:
    rules = SyscallFilter(ERRNO(errno.ENOSYS))
    for name in _ALLOWED.split():
        rules.add_rule(ALLOW, name)
    for name in _REFUSED.split():
        rules.add_rule(ERRNO(errno.EPERM), name)
    for name in _UNSUPPORTED.split():
        rules.add_rule(ERRNO(errno.ENOTSUP), name)
    # Before Linux 6.2, Landlock lets a read-only open truncate a file.
    for name, flags in (("open", 1), ("openat", 2)):
        rules.add_rule(ALLOW, name, Arg(flags, MASKED_EQ, os.O_TRUNC | _TMPFILE, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            rules.add_rule(ALLOW, name, Arg(flags, MASKED_EQ, os.O_ACCMODE | _TMPFILE, mode))
    for command in _FCNTL.split():
        rules.add_rule(ALLOW, "fcntl", Arg(1, EQ, getattr(fcntl, command)))
    for command in ("TCGETS", "TIOCGWINSZ", "FIONBIO", "FIONREAD", "FIOCLEX", "FIONCLEX"):
        rules.add_rule(ALLOW, "ioctl", Arg(1, EQ, getattr(termios, command)))
    # asyncio needs a pair of streams. A pair of datagram sockets could send to any socket on the machine.
    rules.add_rule(
        ALLOW, "socketpair", Arg(0, EQ, socket.AF_UNIX), Arg(1, MASKED_EQ, 0xF, socket.SOCK_STREAM)
    )
    rules.add_rule(ALLOW, "clone", Arg(0, MASKED_EQ, _NAMESPACES | _CLONE_PARENT, 0))
    rules.add_rule(ALLOW, "prlimit64", Arg(0, EQ, 0))
    # Narrowed by the listener, and by ``_signal_filter``, which needs the worker's pid.
    for name in ("kill", "tgkill"):
        rules.add_rule(ALLOW, name)
    return rules


def _signal_filter(name: str) -> SyscallFilter:
    rules = SyscallFilter(ALLOW)
    rules.add_rule(ERRNO(errno.EPERM), name, Arg(0, pyseccomp.NE, os.getpid()))
    return rules


def _birth_filter(action: int, *, threads: bool) -> SyscallFilter:
    rules = SyscallFilter(ALLOW)
    rules.add_rule(action, "fork")
    rules.add_rule(action, "vfork")
    rules.add_rule(action, "clone", *([] if threads else [Arg(0, MASKED_EQ, _CLONE_THREAD, 0)]))
    return rules


class _Program(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("code", ctypes.c_char_p))


def _compile(rules: SyscallFilter) -> _Program:
    with TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        code = file.read()
    return _Program(len(code) // 8, code)


class Filters:
    """Compiled once in the fork server, and loaded by each worker."""

    def __init__(self) -> None:
        self._main = _compile(_main_filter())
        asking = _birth_filter(NOTIFY, threads=True)
        asking.add_rule(NOTIFY, "kill")
        self._births = _compile(asking)
        self._seccomp = pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, "seccomp")
        self._libc = ctypes.CDLL(None, use_errno=True)

    def watch_births(self) -> list[int]:
        """Make each new process, thread or signal wait for leave, given through the returned descriptor.

        RLIMIT_NPROC will not do: it counts all the user's processes, and spares root. Where a container
        already holds the one listener that Linux allows, none is returned and new processes are refused.
        """
        try:
            return [self._load(self._births, _NEW_LISTENER)]
        except OSError:
            _birth_filter(ERRNO(errno.EAGAIN), threads=False).load()
            _signal_filter("kill").load()
            return []

    def restrict(self) -> None:
        _signal_filter("tgkill").load()
        self._load(self._main, 0)

    def _load(self, program: _Program, flags: int) -> int:
        result = self._libc.syscall(self._seccomp, _SET_MODE_FILTER, flags, ctypes.byref(program))
        if result < 0:
            raise OSError(ctypes.get_errno(), "seccomp")
        return result
