"""The files of a class that depend on its settings: launchers, the systemd unit and the menus."""

import json
import pwd
import shlex
import sys
from pathlib import Path

from deploy import leftovers
from deploy.accounts import system_program
from deploy.layout import Layout
from deploy.settings import Settings
from nnetcourse.files import write_atomically
from nnetcourse.paths import LAB_SETTINGS

_HUB_CONFIG = '''\
"""Rewritten by each set-up. Put your own configuration in local_config.py."""

import sys
from pathlib import Path

here = Path(__file__).parent
sys.path.insert(0, str(here))

from deploy.hub import configure

configure(get_config(), here.parent)
load_subconfig("local_config.py", str(here))
'''

_LOCAL_CONFIG = """\
# Your own JupyterHub configuration, such as another authenticator. The set-up never overwrites this file.
c = get_config()
"""

_UNIT = """\
[Unit]
Description=JupyterHub for the course {course}
After=network-online.target nss-user-lookup.target
Wants=network-online.target
RequiresMountsFor={root} {environment}

[Service]
ExecStart={start}
Restart=on-failure
# The Hub stops the users' servers itself; whatever is left is then killed.
KillMode=mixed
# A kernel that the system kills for lack of memory does not take the Hub with it.
OOMPolicy=continue
TasksMax=infinity
LimitNOFILE=65536

[Install]
WantedBy=multi-user.target
"""

_SERVE = 'import sys; sys.path.append("{folder}"); from classroom.launch import main; main()'
_CONTROL = 'import sys; sys.path.insert(0, "{folder}"); from deploy.control import main; main(*sys.argv[1:])'
# JupyterHub overrides this setting unless it is on the command line.
_IDENTITY = "--ServerApp.identity_provider_class=classroom.access.Identity"

_MENUS = "@jupyterlab/mainmenu-extension:plugin"
_TEACHING = {
    "Formgrader": "formgrader",
    "Puntuar respuestas": "nnetcourse/puntuar",
    "Descargar las notas": "descargar/notas.xlsx",
    "Descargar el acta": "descargar/acta.xlsx",
    "Carpeta del curso": "lab",
}


def write(path: Path, text: str, mode: int = 0o644) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, text)
    path.chmod(mode)


def write_all(layout: Layout, settings: Settings, grader: pwd.struct_passwd) -> None:
    write(layout.hub / "jupyterhub_config.py", _HUB_CONFIG, 0o600)
    if not layout.local_config.exists():
        write(layout.local_config, _LOCAL_CONFIG, 0o600)
    for name, script in _launchers(layout, settings, grader).items():
        write(layout.bin / name, f"#!/bin/sh\n{script}\n", 0o755)
    places = {"root": layout.root, "environment": sys.prefix, "start": layout.bin / "start-hub"}
    write(layout.unit(settings), _UNIT.format(course=settings.course, **places))
    # The names of the two menus that the language pack leaves in English.
    names = json.loads((LAB_SETTINGS / "overrides.json").read_bytes())[_MENUS]["menus"]
    own = _menu("Mis tareas", 800, {"Ver y entregar": f"{settings.public_url}/hub/user-redirect/mis-tareas"})
    staff = _menu("Profesorado", 900, {text: settings.service_url + page for text, page in _TEACHING.items()})
    for role, added in (("learner", [own]), ("instructor", [own, staff]), ("grader", [staff])):
        menus = [*names, *added]
        overrides = json.dumps({_MENUS: {"menus": menus}}, indent=1)
        write(layout.jupyter / role / "labconfig" / "default_setting_overrides.json", overrides)


def _launchers(layout: Layout, settings: Settings, grader: pwd.struct_passwd) -> dict[str, str]:
    # With -I, a file of the user's named like a module does not replace it.
    python = f"{shlex.quote(sys.executable)} -I"
    serve = shlex.quote(_SERVE.format(folder=layout.jupyter))
    needed = ("configurable-http-proxy", "node", "sbatch")
    programs = (Path(found).parent for name in needed if (found := system_program(name)))
    path = ":".join(dict.fromkeys([*map(str, programs), "/usr/bin", "/bin"]))
    variables = layout.environment(settings, settings.grader, grader.pw_uid)
    environment = shlex.join(f"{name}={value}" for name, value in variables.items())
    config, unit = layout.hub / "jupyterhub_config.py", layout.unit(settings)
    control = f"{python} -c {shlex.quote(_CONTROL.format(folder=layout.hub))}"
    return {
        "enable-hub": (
            "# A copy, because systemd reads its units before it mounts other partitions.\n"
            f"cp --remove-destination {unit} /etc/systemd/system/ &&\n"
            f"systemctl reenable {unit.name} &&\nsystemctl restart {unit.name}"
        ),
        "stop-hub": f"exec {control} stop {config}",
        "start-hub": (
            f"umask 022\ncd {layout.hub} || exit\nexport PATH={shlex.quote(path)}\n"
            f"{control} start {config} || exit\n"
            f'export {leftovers.MARK}={layout.root}\nexec {python} -m jupyterhub -f {config} "$@"'
        ),
        # JupyterHub gives the grader's service its account's shell, which is nologin.
        "start-lab": f'export SHELL={variables["SHELL"]}\nexec {python} -c {serve} {_IDENTITY} "$@"',
        "as-grader": (
            "# Runs a command in the course directory, as its owner.\n"
            f"cd {layout.course} || exit\n"
            f'exec {system_program("runuser")} -u {settings.grader} -- env -i {environment} "$@"'
        ),
    }


def _menu(label: str, rank: int, links: dict[str, str]) -> dict[str, object]:
    """Each entry gets a browser tab of its own, because the Hub lets no page be shown in a frame."""
    items = [
        {"command": "help:open", "args": {"text": text, "url": url, "newBrowserTab": True}}
        for text, url in links.items()
    ]
    return {
        "id": f"jp-mainmenu-{label.lower().replace(' ', '-')}",
        "label": label,
        "rank": rank,
        "items": items,
    }
