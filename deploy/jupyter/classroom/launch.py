"""JupyterHub's single-user server, started with less work: a whole class logs in at once."""

import gc
import os
import sys


def main() -> None:
    # As if it were not installed: jsonschema would compile its grammar, for a format that nothing checks.
    sys.modules["rfc3987_syntax"] = None  # type: ignore[assignment]
    # Imports make many objects and no garbage.
    gc.disable()
    # If it finds Node as it is imported, JupyterLab runs it to learn where to download extensions from.
    path, os.environ["PATH"] = os.environ["PATH"], os.devnull
    import jupyterlab.labapp  # noqa: F401

    os.environ["PATH"] = path
    from jupyterhub.singleuser import main as serve

    gc.freeze()
    gc.enable()
    serve()
