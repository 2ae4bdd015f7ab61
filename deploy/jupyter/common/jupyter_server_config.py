"""Every JupyterLab of the class."""

from pathlib import Path

c = get_config()  # type: ignore[name-defined]  # noqa: F821

# Any local user can subscribe to a kernel's TCP ports and read its code and outputs.
c.KernelManager.transport = "ipc"
# The seconds for which an open websocket may outlive a logout; see classroom/access.py.
c.HubOAuth.cache_max_age = 3
# As the Hub's own cookies, this server's ends when the browser is closed.
c.HubOAuth.cookie_options = {"expires_days": None}
# Or the Back button would show names and marks after a logout. Static assets set their own header.
c.ServerApp.tornado_settings = {"headers": {"Cache-Control": "no-store"}}
# A login shell would reset PATH, and lose the course's commands.
c.ServerApp.terminado_settings = {"shell_command": ["/bin/bash"]}
c.ServerApp.extra_template_paths = [str(Path(__file__).parent / "templates")]
c.LabApp.extension_manager = "readonly"
c.LabApp.news_url = None
c.LabApp.check_for_updates_class = "jupyterlab.NeverCheckForUpdate"
