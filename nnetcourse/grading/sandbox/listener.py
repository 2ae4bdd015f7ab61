"""The supervisor's end of the system calls that wait for leave: a birth, or a signal. Linux only."""

import errno
import os
import select
import signal
import struct
from contextlib import suppress

_RECEIVE, _SEND, _CONTINUE = 0xC0502100, 0xC0182101, 1


class Listener:
    def __init__(self, descriptor: int, worker: int) -> None:
        import pyseccomp

        self._descriptor, self._worker = descriptor, worker
        self._kill = pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, "kill")
        self._waiting = select.poll()
        self._waiting.register(descriptor, select.POLLIN)

    def is_asked(self, milliseconds: int) -> bool:
        return any(events & select.POLLIN for _, events in self._waiting.poll(milliseconds))

    def answer(self) -> None:
        """Grant a birth, and a signal if it is for one of the worker's own processes."""
        import fcntl

        with suppress(FileNotFoundError):  # the caller was interrupted meanwhile
            notice = fcntl.ioctl(self._descriptor, _RECEIVE, bytes(80))
            (call,), arguments = struct.unpack_from("i", notice, 16), struct.unpack_from("QQ", notice, 32)
            error, flags = 0, _CONTINUE
            if call == self._kill and arguments[0] != self._worker:
                error, flags = self._signal(*arguments), 0
            fcntl.ioctl(self._descriptor, _SEND, notice[:8] + struct.pack("qiI", 0, -error, flags))

    def _signal(self, target: int, number: int) -> int:
        """Send it from here, by a descriptor, so that the pid cannot become another's. Returns an errno."""
        if not 0 < target < 2**31 or number >= signal.NSIG:
            return errno.EPERM
        try:
            handle = os.pidfd_open(target)
            try:
                if os.getpgid(target) != self._worker:
                    return errno.EPERM
                signal.pidfd_send_signal(handle, number)
            finally:
                os.close(handle)
        except OSError as error:
            return error.errno or errno.EPERM
        return 0
