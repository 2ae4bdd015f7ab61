"""Starts a user's server as a Slurm job.

Slurm signs its messages but does not encrypt them, and shows a job's command to everyone. So a job carries
only the name of a folder, where the server's token and TLS key wait for their owner.
"""

import asyncio
import os
import pwd
import secrets
import shlex
import shutil
from collections.abc import AsyncIterator
from pathlib import Path
from tempfile import mkdtemp
from typing import Any
from urllib.parse import urlsplit

from batchspawner import SlurmSpawner
from batchspawner.api import BatchSpawnerAPIHandler
from jupyterhub.apihandlers import default_handlers
from jupyterhub.utils import subdomain_hook_idna
from traitlets.config import Config

from deploy import cluster
from deploy.layout import Layout
from deploy.limits import MAX_TASKS
from deploy.settings import Settings
from deploy.spawner import ClassSpawner

#: Below those that Linux gives to outgoing connections.
PORTS = range(20000, 32000)

_JOB = """\
#!/bin/bash
umask 077
. {folder}/environment || exit
# Slurm says so in the log when it ends a whole job, and not just its largest process. It has two wordings:
# the node's own, and one that goes by way of the controller, and is lost if the job ends first.
grep -qsiE 'exceeded (job )?memory limit' {log} && export NNETCOURSE_OUT_OF_MEMORY=1
: > {log}
ulimit -d {kilobytes} -f {file_kilobytes} -u {tasks}
export JUPYTERHUB_SERVICE_URL=https://${{addresses[$SLURMD_NODENAME]}}:{port}$JUPYTERHUB_SERVICE_PREFIX
# Kernels' sockets and keys stay on the node.
export JUPYTER_RUNTIME_DIR=$(mktemp -d /tmp/nnetcourse.XXXXXX)
trap 'rm -rf "$JUPYTER_RUNTIME_DIR"' EXIT
{command}
"""


def configure(c: Config, layout: Layout, settings: Settings) -> None:
    """Turns the configuration of a class on one machine into that of a class on a cluster."""
    # This page of batchspawner's lets a user set any attribute of their spawner, such as a command of root's.
    default_handlers[:] = [route for route in default_handlers if route[1] is not BatchSpawnerAPIHandler]
    c.JupyterHub.spawner_class = NodeSpawner
    c.JupyterHub.internal_ssl = True
    c.JupyterHub.recreate_internal_certs = True
    c.JupyterHub.hub_bind_url = f"https://{settings.slurm}"
    c.ConfigurableHTTPProxy.api_url = c.ConfigurableHTTPProxy.api_url.replace("http:", "https:")
    # The proxy expects the name that the browser asked for, and sends the Hub those with no server.
    hub = urlsplit(settings.public_url).hostname
    names = {hub, urlsplit(settings.service_url).hostname}
    names |= {_public_name(settings, login) for login in settings.logins}
    c.JupyterHub.trusted_alt_names = [
        f"IP:{urlsplit(c.JupyterHub.hub_bind_url).hostname}",
        *(f"DNS:{name}" for name in names),
    ]
    services = {service["name"]: service for service in c.JupyterHub.services}
    services["idle-culler"]["command"] += ["--ssl-enabled=true"]
    grader = services[settings.course]
    # The grader's server stays on loopback, and needs a certificate only to call the Hub.
    grader["command"] += [f"--ServerApp.{name}=" for name in ("keyfile", "certfile", "client_ca")]
    grader["environment"] |= {
        f"JUPYTERHUB_SSL_{variable}": _graders_copy(layout, settings, kind)
        for variable, kind in (("KEYFILE", "keyfile"), ("CERTFILE", "certfile"), ("CLIENT_CA", "cafile"))
    }


class NodeSpawner(ClassSpawner, SlurmSpawner):
    """Of batchspawner's settings, it follows ``req_partition`` and ``req_options``."""

    # A job on a node that has failed can stay in COMPLETING until the node returns.
    state_running_re = "^RUNNING"
    startup_poll_interval = 1
    ssl_alt_names_include_local = False

    _folder: Path | None = None

    @property
    def exec_prefix(self) -> str:
        return shlex.join(self.as_user)

    async def create_certs(self) -> dict[str, str]:
        self._nodes = await asyncio.to_thread(cluster.nodes, self.req_partition)
        addresses = sorted({f"IP:{node.ip}" for node in self._nodes})
        self.ssl_alt_names = [f"DNS:{_public_name(self.settings, self.user.name)}", *addresses]
        return await super().create_certs()

    async def move_certs(self, paths: dict[str, str]) -> dict[str, str]:
        self._folder = _fresh_folder(self.layout, f"{self.account.pw_uid}-job")
        return {
            kind: _lend(self._folder / kind, Path(path).read_text(), self.account)
            for kind, path in paths.items()
        }

    async def submit_batch_script(self) -> str:
        assert self._folder
        await self._end_jobs()
        self.take_port(lambda: secrets.choice(PORTS))
        variables = shlex.join(f"{name}={value}" for name, value in self.get_env().items())
        addresses = " ".join(f"[{node.name}]={node.ip}" for node in self._nodes)
        environment = f"export {variables}\ndeclare -A addresses=({addresses})\n"
        _lend(self._folder / "environment", environment, self.account)
        log = self.layout.run / str(self.account.pw_uid) / "slurm.log"
        options = [
            f"--job-name={self._job_name}",
            f"--chdir={self.layout.home(self.user.name)}",
            f"--output={log}",
            "--open-mode=append",
            "--no-requeue",
            "--propagate=NONE",
            "--ntasks=1",
            f"--mem={self.settings.user_bytes // 2**20}M",
            *([f"--partition={self.req_partition}"] if self.req_partition else []),
            *shlex.split(self.req_options),
        ]
        script = _JOB.format(
            folder=self._folder,
            log=log,
            kilobytes=self.settings.process_bytes // 1024,
            file_kilobytes=self.settings.file_bytes // 1024,
            tasks=MAX_TASKS,
            port=self.port,
            command=shlex.join([*self.cmd, *self.get_args()]),
        )
        command = shlex.join([*self.as_user, "sbatch", "--parsable", *options])
        self.job_id = self.parse_job_id(await self.run_command(command, input=script))
        return self.job_id

    async def run_command(self, cmd: str, input: str | None = None, env: object = None) -> str:
        """The user can read the environment of these commands, and sbatch sends it with the job."""
        kept = {name: os.environ[name] for name in ("PATH", "SLURM_CONF") if name in os.environ}
        return await super().run_command(f"cd / && {cmd}", input, kept)

    def state_gethost(self) -> str:
        name = super().state_gethost()
        return next(node.ip for node in self._nodes if node.name == name)

    async def poll(self) -> int | None:
        if self.job_id and not self._folder:
            # A Hub that crashed left it, and its certificate is no longer trusted.
            await self._end_jobs()
            self.clear_state()
        return await super().poll()

    async def progress(self) -> AsyncIterator[dict[str, Any]]:
        yield {"message": "Esperando a que haya una máquina libre…"}

    @property
    def _job_name(self) -> str:
        return f"nnetcourse-{self.settings.course}"

    async def _end_jobs(self) -> None:
        mine = [f"--user={self.account.pw_uid}", f"--name={self._job_name}"]
        await self.run_command(shlex.join([*self.as_user, "scancel", *mine]))


def _public_name(settings: Settings, login: str) -> str:
    hub = urlsplit(settings.public_url).hostname or ""
    return hub if settings.single_domain else subdomain_hook_idna(login, hub, "user")


def _fresh_folder(layout: Layout, name: str) -> Path:
    """Root's own. Its name is new each time, since a node may have cached what the last one held."""
    for old in layout.run.glob(f"{name}-*"):
        shutil.rmtree(old)
    folder = Path(mkdtemp(prefix=f"{name}-", dir=layout.run))
    folder.chmod(0o711)
    return folder


def _lend(path: Path, text: str, account: pwd.struct_passwd) -> str:
    path.touch(0o400, exist_ok=False)
    path.write_text(text, encoding="utf-8")
    os.chown(path, account.pw_uid, account.pw_gid)
    return str(path)


def _graders_copy(layout: Layout, settings: Settings, kind: str) -> object:
    """JupyterHub makes a service's certificate at each start, where only root can read it."""

    def copy(service: Any) -> str:
        account = pwd.getpwnam(settings.grader)
        folder = _fresh_folder(layout, f"{account.pw_uid}-{kind}")
        return _lend(folder / kind, Path(service.cert_paths[kind]).read_text(), account)

    return copy
