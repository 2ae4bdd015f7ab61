"""A reply comes from the student's process: whatever it holds, the judge reaches a short verdict."""

import copy
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from nnetcourse.exercises import judge
from nnetcourse.exercises.protocol import wire
from tests.declared import answer, exercises
from tests.exercises.helpers import run, solution

ENTRENAR = exercises("tarea1_perceptron")["entrenar"]
WORDS = st.sampled_from(
    [
        "array",
        "tuple",
        "dict",
        "float",
        "other",
        "given",
        "<f8",
        "|b1",
        "nan",
        "value",
        "error",
        "timeout",
        "AAAA",
    ]
)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5) | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=2),
    max_leaves=8,
)
QUICK = settings(max_examples=80, deadline=None, derandomize=True, database=None)


def tampered(change):
    """The verdict on a right answer whose reply goes through ``change``."""
    namespace = run(*solution("tarea1_perceptron", "master"))

    def ask(request):
        reply = answer(namespace, request)
        return change(reply) or reply

    verdict = judge(ENTRENAR, ask, 0)
    assert len(verdict.explanation.encode()) < 5000
    return verdict


def every_value(value):
    return lambda reply: reply.update(outcomes=[{"value": value} for _ in reply["outcomes"]])


def nested(levels):
    value = []
    for _ in range(levels):
        value = [value]
    return value


@QUICK
@given(JSON, st.sampled_from(["reply", "outcomes", "value", "error"]))
def test_junk_in_place_of_the_results_scores_nothing(junk, where):
    def ask(request):
        outcomes = [{where: copy.deepcopy(junk)} for _ in request["cases"]]
        return {"reply": junk, "outcomes": {"outcomes": junk}}.get(where, {"outcomes": outcomes})

    assert judge(ENTRENAR, ask, 0).score == 0


@pytest.mark.parametrize(
    "change",
    [
        lambda reply: {"kind": "right", "score": 1},
        lambda reply: reply.update(outcomes=reply["outcomes"][:1]),
        lambda reply: reply.update(outcomes=reply["outcomes"] * 2),
        lambda reply: reply.update(outcomes=[], stop="timeout"),
        lambda reply: reply.update(literals=["1"]),
        every_value(nested(5000)),
        every_value([0.0] * 1_000_000),
        every_value("x" * 1_000_000),
        every_value(10**5000),
        every_value({"array": ["<f8", [10**9, 10**9], ""]}),
        every_value({"array": ["<f8", [10**9, 0], ""]}),
        every_value({"array": ["O", [1], "AAAAAAAAAAA="]}),
        every_value({"given": ["builtins:print", ["x"]]}),
        every_value({"dict": [[[1], 2]]}),
    ],
)
def test_a_malformed_reply_is_refused(change, capsys):
    assert tampered(change).kind == "interrupted"
    assert capsys.readouterr().out == ""


def test_the_students_texts_are_cut_and_cleaned():
    text = "\x1b[2J\ud800" + "x" * 1_000_000
    outcome = dict.fromkeys(["error", "message", "function", "line", "printed"], text)
    verdict = tampered(lambda reply: reply.update(outcomes=[outcome]))
    assert verdict.kind == "raised"
    assert "\x1b" not in verdict.explanation


@QUICK
@given(
    arrays(st.sampled_from([float, int, bool]), array_shapes(min_dims=0, max_dims=3, min_side=0)), st.floats()
)
def test_values_cross_unchanged(array, number):
    sent = json.dumps(wire.encode_result({"a": (array.T, [number])}), allow_nan=False)
    received, [same] = wire.decode_result(json.loads(sent))["a"]
    np.testing.assert_array_equal(received, array.T, strict=True)
    np.testing.assert_equal(same, number)
