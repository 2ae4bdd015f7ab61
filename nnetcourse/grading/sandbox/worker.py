"""The process that runs a submission. It is told no secret, and nothing that it says is trusted.

The protocol is a line of JSON each way. The worker starts with ``{"ready": true}``. Then:

- A ``session.Step``, as an object, runs a cell. Before each statement the worker sends an empty line, so that
  its supervisor knows where it was cut short.
- ``{"fingerprints": names}`` gets, for each of these answers, a text that changes when it does.
- ``{"ask": request, "name": name}`` gets the ``reply`` of the checker's half, and that ``fingerprint``.

In the middle of any, a line that begins with ``peer.MARK`` is for the lender, and gets one line back.

``python -m nnetcourse.grading.sandbox.worker`` serves on its standard streams, where there is no ``fork``.
"""

import builtins
import getpass
import importlib
import json
import os
import random
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import count
from pathlib import Path
from typing import IO, Any, NoReturn

import numpy as np

from nnetcourse.exercises import Exercise, Verdict
from nnetcourse.exercises.keys.key import Key
from nnetcourse.exercises.running import barrier, delegation
from nnetcourse.exercises.selfcheck.kernel import OURS, our_names
from nnetcourse.exercises.selfcheck.memory import Memory
from nnetcourse.files import files_in
from nnetcourse.grading.sandbox import borrowing, ordinary
from nnetcourse.grading.sandbox.shell import Shell

_SEED = 0


def prepare(settings: dict[str, Any]) -> Shell:
    """Do once what every submission would: the imports, and the shell."""
    shell = Shell.create(settings["home"])
    tempfile.tempdir = settings["site"]  # for the declarations' data, which workers can read there
    memory = Memory.of(shell.user_ns)
    memory.sealed = True
    if key := Path(settings["key"]).read_text():
        memory.use(Key(key, borrowing.reference))
    declared(shell)
    for statement in settings["imports"]:
        with suppress(Exception):  # the notebook will raise it in its turn
            exec(statement, {})
    return shell


def declared(shell: Shell) -> list[Exercise]:
    """The key's exercises, whose declarations this loads."""
    key = Memory.of(shell.user_ns).key
    return [each for name in key.assignments for each in key.exercises(name).values()] if key else []


def take_census(shell: Shell) -> None:
    """Find the functions to bar, while the collector still lists them."""
    for exercise in declared(shell):
        with barrier.Barrier(delegation.rules(exercise), lambda name, caller: False):
            pass


def serve(shell: Shell, settings: dict[str, Any], requests: IO[bytes], replies: IO[bytes]) -> NoReturn:
    """Answer requests until the other end closes."""
    _settle_in(settings)
    borrowing.connect(requests, replies)
    # Bound now, so that a submission that patches these modules does not break its own grading.
    own_pid, get_pid, leave, encode, decode = os.getpid(), os.getpid, os._exit, json.dumps, json.loads

    test_files = Path(settings["test_files"])

    def send(line: str) -> None:
        if get_pid() != own_pid:
            leave(0)  # a process that the submission forked, and let run on
        replies.write(line.encode() + b"\n")
        replies.flush()

    def run(step: dict[str, Any], memory: Memory) -> dict[str, Any]:
        numbers = count(1)

        def before_statement() -> bool:
            send("")
            return next(numbers) not in step["skipped"]

        memory.graded = not step["checks"]
        memory.verdicts = {name: (mark, Verdict(*rest)) for name, (mark, *rest) in step["verdicts"].items()}
        barrier.census.expire()
        ours = dict(OURS) if step["verdicts"] else {}
        if not step["go_on"]:  # the instructor's cell, which may call ``sum`` after a student's ``sum = 0``
            ours |= {name: value for name, value in vars(builtins).items() if name in shell.user_ns}
        lent = files_in(test_files) if step["is_test"] and test_files.is_dir() else []
        with (
            our_names(shell.user_ns, step["source"], ours),
            _copied(lent, test_files, Path(settings["scratch"])),
        ):
            return shell.run(step["source"], before_statement, go_on=step["go_on"])

    send(encode({"ready": True}))
    for line in requests:
        request, memory = decode(line), Memory.of(shell.user_ns)
        if "source" in request:
            send(encode(run(request, memory)))
        elif "fingerprints" in request:
            send(encode({name: memory.fingerprint(name) for name in request["fingerprints"]}))
        else:
            _seed()
            reply = memory.ask(request["ask"], impatient=False)
            send(encode({"reply": reply, "fingerprint": memory.fingerprint(request["name"])}))
    leave(0)


@contextmanager
def _copied(files: list[Path], origin: Path, folder: Path) -> Iterator[None]:
    """Meanwhile, ``folder`` has these files of ``origin``. Any that cannot be copied is left out."""
    undo = ExitStack()
    for name in (file.relative_to(origin) for file in files):
        with suppress(OSError):
            for parent in (folder / each for each in reversed(name.parents)):
                if not parent.is_dir():
                    parent.mkdir()
                    undo.callback(parent.rmdir)
            shutil.copyfile(origin / name, folder / name)
            undo.callback((folder / name).unlink)
    if files:
        importlib.invalidate_caches()
    yield
    with suppress(OSError):
        undo.close()


def _settle_in(settings: dict[str, Any]) -> None:
    os.chdir(scratch := settings["scratch"])
    os.environ.update(HOME=scratch, TMPDIR=scratch, JOBLIB_TEMP_FOLDER=scratch)
    os.environ["PYTHONPATH"] = os.pathsep.join([settings["site"], os.environ["PYTHONPATH"]])
    tempfile.tempdir = scratch
    if settings["isolate"]:
        ordinary.adapt(scratch)
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=partial(barrier.follow, settings["rules"]))
    sys.settrace = lambda function: None  # the checker has its own name for it
    # Last, so that the student's own modules can be imported but shadow none.
    sys.path += [settings["site"], scratch]
    builtins.input = getpass.getpass = _no_keyboard
    _seed()


def _no_keyboard(*args: Any, **kwargs: Any) -> NoReturn:
    raise EOFError("input() no se puede usar al corregir: no hay nadie al teclado")


def _seed() -> None:
    """Seed the global generators, and the entropy from which ``default_rng()`` and ``Random()`` start."""
    entropy = random.Random(_SEED)
    os.urandom = random._urandom = entropy.randbytes  # type: ignore[attr-defined]

    def seed(self: random.Random, a: Any = None, version: int = 2) -> None:
        _plain_seed(self, entropy.getrandbits(64) if a is None else a, version)

    random.Random.seed = seed  # type: ignore[method-assign]
    random.seed(_SEED)
    np.random.seed(_SEED)  # noqa: NPY002


_plain_seed = random.Random.seed


def silence_standard_streams() -> None:
    null = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(null, descriptor)
    os.close(null)


def main() -> None:
    settings = json.loads(sys.argv[1])
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    silence_standard_streams()
    serve(prepare(settings), settings, requests, replies)


if __name__ == "__main__":
    main()
