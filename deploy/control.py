"""What start-hub and stop-hub do. A class has one Hub, since a second would kill the first one's proxy."""

import sys
import time
from pathlib import Path

import psutil

from deploy import leftovers
from deploy.layout import Layout

_PATIENCE = 120


def running(config: str) -> list[psutil.Process]:
    """Root's Hubs on this configuration, however they were started."""
    command = ["-m", "jupyterhub", "-f", config]
    return [
        process
        for process in psutil.process_iter(["cmdline", "uids"])
        if (process.info["cmdline"] or [])[2:6] == command and process.info["uids"].real == 0
    ]


def main(action: str, config: str) -> None:
    """``start`` fails if the Hub is running. ``stop`` ends it, and all that it or an earlier one started."""
    hubs = running(config)
    if action == "start":
        if hubs:
            sys.exit(f"El Hub ya está en marcha (proceso {hubs[0].pid}). Páralo antes con stop-hub.")
        return
    for hub in hubs:
        hub.terminate()
    limit = time.monotonic() + _PATIENCE
    while running(config):
        if time.monotonic() > limit:
            sys.exit(f"El Hub sigue en marcha tras {_PATIENCE} segundos. Mira su registro.")
        time.sleep(0.1)
    layout = Layout(Path(config).parents[1])
    for uid in (0, *layout.user_ids()):
        leftovers.end(layout, uid)
    print("Hub parado." if hubs else "El Hub no estaba en marcha.")
