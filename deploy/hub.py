"""JupyterHub's configuration for a class."""

import math
import pwd
import signal
import sys
from pathlib import Path
from typing import Any

from jupyterhub.handlers import default_handlers
from jupyterhub.utils import random_port
from tornado.web import RedirectHandler
from traitlets.config import Config

from deploy import leftovers, limits
from deploy.layout import Layout
from deploy.login import ClassAuthenticator
from deploy.settings import Settings
from deploy.spawner import LocalSpawner


def configure(c: Config, root: Path) -> None:
    """Fill in ``c`` for the class that is set up in ``root``."""
    layout = Layout(root)
    settings = Settings.load(layout.settings)
    # The Hub stops servers with SIGINT, which they would ignore if it was started in a shell's background.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    _network(c, settings)
    _people(c, layout, settings)
    _logout(c, settings)
    _servers(c, layout, settings)
    c.JupyterHub.template_paths = [
        str(folder / "templates") for folder in (Path(__file__).parent, layout.jupyter / "common")
    ]
    c.JupyterHub.template_vars = {"public_url": settings.public_url}
    c.JupyterHub.services = [_grader(layout, settings), _relay(layout, settings), _culler(settings)]
    for service in c.JupyterHub.services:
        service["environment"] = service.get("environment", {}) | leftovers.mark(layout)
    c.JupyterHub.load_roles = [
        {
            "name": "instructor",
            "users": list(settings.instructors),
            "scopes": [f"access:services!service={settings.course}"],
        },
        {
            "name": "idle-culler",
            "services": ["idle-culler"],
            "scopes": ["list:users", "read:users:activity", "read:servers", "delete:servers"],
        },
    ]
    if settings.slurm:
        # Importing batchspawner adds a page to the Hub.
        from deploy import slurm

        slurm.configure(c, layout, settings)
    elif reason := limits.why_no_scopes(settings):
        print(limits.WARNING.format(reason=reason), file=sys.stderr)
    else:
        c.LocalSpawner.scoped = True


def _network(c: Config, settings: Settings) -> None:
    c.JupyterHub.bind_url = settings.bind_url
    c.JupyterHub.ssl_cert = settings.certificate
    c.JupyterHub.ssl_key = settings.key
    c.JupyterHub.public_url = settings.public_url + "/"
    if not settings.single_domain:
        # On one origin, a page served by a student could act as the instructor who opens it.
        c.JupyterHub.subdomain_host = settings.public_url
        c.JupyterHub.cookie_host_prefix_enabled = settings.public_url.startswith("https:")
    # Internal ports change at each start, so that no user's process can be waiting on one.
    c.JupyterHub.hub_bind_url = f"http://127.0.0.1:{random_port()}"
    c.ConfigurableHTTPProxy.api_url = f"http://127.0.0.1:{random_port()}"


def _people(c: Config, layout: Layout, settings: Settings) -> None:
    c.JupyterHub.authenticator_class = ClassAuthenticator
    c.Authenticator.allowed_users = set(settings.logins)
    c.Authenticator.allow_existing_users = False
    # Blocking those who have left the list also revokes their sessions and tokens.
    c.Authenticator.blocked_users = set(layout.former_logins(settings))
    c.Authenticator.delete_invalid_users = True


def _logout(c: Config, settings: Settings) -> None:
    c.JupyterHub.tornado_settings = {
        # Logging out revokes the tokens of the browser's session, so no cookie may outlive that session.
        "cookie_options": {"expires_days": None},
        "headers": {"Cache-Control": "no-store"},
    }
    # JupyterLab logs out at its own path on the Hub's host, which the Hub passes on only to a user's
    # running server. ``extra_handlers`` would come after the Hub's own route for that path.
    to_logout = {"url": f"{settings.public_url}/hub/logout", "permanent": False}
    default_handlers.insert(0, ("/(?:user|services)/[^/]+/logout", RedirectHandler, to_logout))


def _servers(c: Config, layout: Layout, settings: Settings) -> None:
    c.JupyterHub.spawner_class = LocalSpawner
    c.ClassSpawner.layout = layout
    c.ClassSpawner.settings = settings
    c.Spawner.cmd = [str(layout.bin / "start-lab")]
    c.Spawner.env_keep = []
    c.Spawner.default_url = "/inicio"
    c.Spawner.disable_user_config = True
    # A whole class logs in at once, and the starts share the cores.
    c.JupyterHub.concurrent_spawn_limit = 0
    c.Spawner.http_timeout = c.Spawner.start_timeout = 600
    c.JupyterHub.last_activity_interval = _cull_period(settings)


def _grader(layout: Layout, settings: Settings) -> dict[str, Any]:
    """One JupyterLab, with Formgrader, that all the instructors share."""
    uid = pwd.getpwnam(settings.grader).pw_uid
    return {
        "name": settings.course,
        "url": f"http://127.0.0.1:{random_port()}",
        "command": [str(layout.bin / "start-lab")],
        "user": settings.grader,
        "cwd": str(layout.course),
        "environment": layout.environment(settings, settings.grader, uid),
        "oauth_no_confirm": True,
        "timeout": 120,
    }


def _relay(layout: Layout, settings: Settings) -> dict[str, Any]:
    """Gives each student their deadlines, and the lessons that were last built."""
    as_grader = {key: _grader(layout, settings)[key] for key in ("user", "cwd", "environment")}
    command = [sys.executable, "-I", "-m", "nnetcourse.grading.web.relay"]
    return {"name": "course-relay", "command": command, **as_grader}


def _culler(settings: Settings) -> dict[str, Any]:
    timing = [f"--timeout={math.ceil(settings.idle_minutes * 60)}", f"--cull-every={_cull_period(settings)}"]
    return {"name": "idle-culler", "command": [sys.executable, "-I", "-m", "jupyterhub_idle_culler", *timing]}


def _cull_period(settings: Settings) -> int:
    """Seconds between two looks at who is idle."""
    return min(math.ceil(settings.idle_minutes * 60 / 4), 300)
