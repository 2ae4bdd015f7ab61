"""Remembers what the commands of one process would each work out again, from the same input."""

import zipfile
import zlib
from functools import cache, lru_cache
from types import SimpleNamespace
from unittest import mock

import jsonschema

from nnetcourse import cli
from nnetcourse.exercises.judging import mutation
from nnetcourse.grading.handout import kit, making

_zipped = kit.zipped
_weaknesses = {}


def remember(monkeypatch):
    monkeypatch.setattr(cli, "_parser", cache(cli._parser))
    monkeypatch.setattr(making, "mutation", SimpleNamespace(weaknesses=_known_weaknesses))
    monkeypatch.setattr(kit, "zipped", _zipped_from_known_files)
    # For each cell that it validates, nbgrader has its own schema validated too.
    monkeypatch.setattr(jsonschema.Draft4Validator, "check_schema", lambda schema: None)


def _known_weaknesses(exercise, solution, seed):
    """A declaration runs once in a process, so its functions stand for its text."""
    parts = [(each.name, each.expected, each.cases) for each in (*exercise.earlier, exercise)]
    key = (*parts, exercise.assignment, exercise.rules, solution, seed)
    if key not in _weaknesses:
        _weaknesses[key] = mutation.weaknesses(exercise, solution, seed)
    return list(_weaknesses[key])


def _zipped_from_known_files(contents):
    """The same bytes, without compressing again a file that an earlier archive had."""
    with mock.patch.object(zipfile, "zlib", SimpleNamespace(**vars(zlib) | {"compressobj": _Compressor})):
        return _zipped(contents)


class _Compressor:
    def __init__(self, *options):
        self._options, self._content = options, b""

    def compress(self, content):
        self._content += content
        return b""

    def flush(self):
        return _compressed(self._content, self._options)


@lru_cache(maxsize=512)
def _compressed(content, options):
    compressor = zlib.compressobj(*options)
    return compressor.compress(content) + compressor.flush()
