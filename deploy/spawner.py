"""Starts a user's server as that user, with their limits."""

import asyncio
import os
import pwd
import subprocess
from collections.abc import Callable, Sequence
from typing import Any

from jupyterhub.spawner import LocalProcessSpawner
from jupyterhub.utils import can_connect, random_port
from traitlets import Bool, Instance
from traitlets.config import LoggingConfigurable

from deploy import leftovers, limits
from deploy.accounts import system_program
from deploy.layout import Layout
from deploy.settings import Settings

# A server takes seconds to bind its port, and meanwhile the system could offer the same one for another.
_ports: dict[str, int] = {}


class ClassSpawner(LoggingConfigurable):
    """What holds wherever the server runs. The home is the class's, also for an account that has another."""

    layout = Instance(Layout).tag(config=True)
    settings = Instance(Settings).tag(config=True)
    user: Any

    @property
    def account(self) -> pwd.struct_passwd:
        return pwd.getpwnam(self.user.name)

    @property
    def as_user(self) -> list[str]:
        """Put before a command of root's."""
        ids = [f"--reuid={self.account.pw_uid}", f"--regid={self.account.pw_gid}", "--init-groups"]
        return [system_program("setpriv") or "setpriv", *ids, "--"]

    def user_env(self, env: dict[str, str]) -> dict[str, str]:
        own = self.layout.environment(self.settings, self.user.name, self.account.pw_uid)
        return env | own | leftovers.mark(self.layout)

    def take_port(self, offer: Callable[[], int]) -> None:
        self.port = _ports[self.user.name] = next(p for p in iter(offer, 0) if p not in _ports.values())


class LocalSpawner(ClassSpawner, LocalProcessSpawner):
    """On the Hub's own machine."""

    scoped = Bool(help="Whether each user gets a systemd scope.").tag(config=True)
    cmd: list[str]
    _command: Sequence[str] = ()

    def make_preexec_fn(self, name: str) -> Callable[[], None]:
        def prepare() -> None:
            limits.limit_this_process(self.settings)
            os.umask(0o077)
            os.chdir(self.layout.home(name))

        return prepare

    async def start(self) -> tuple[str, int]:
        await self._end_leftovers()
        self.take_port(random_port)
        scope = limits.in_scope(self.settings, self.account.pw_uid) if self.scoped else []
        # Each program replaces itself with the next, so the process that the Hub watches is the server.
        self._command = self._command or self.cmd
        self.cmd = [*scope, *self.as_user, *self._command]
        # The Hub's own streams may be the admin's terminal, which a user must not inherit.
        with (self.layout.logs / f"{self.user.name}.log").open("wb") as log:
            self.popen_kwargs = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            address = await super().start()
        # The Hub would look less and less often, and leave a server that is ready waiting up to five seconds.
        while not can_connect(*address):
            if self.proc.poll() is not None:
                raise RuntimeError(f"El servidor se ha parado al arrancar. La causa está en {log.name}.")
            await asyncio.sleep(0.2)
        return address

    async def poll(self) -> int | None:
        if self.pid and not self.proc:
            # A Hub that crashed left it, and it knows only that Hub's ports.
            await self._end_leftovers()
        return await super().poll()

    async def stop(self, now: bool = False) -> None:
        await super().stop(now)
        await self._end_leftovers()

    async def _end_leftovers(self) -> None:
        if self.scoped:
            await asyncio.to_thread(limits.end_scope, self.settings, self.account.pw_uid)
        else:
            await asyncio.to_thread(leftovers.end, self.layout, self.account.pw_uid)
