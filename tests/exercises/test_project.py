"""The project's bands: what the statement says of them, and what looking up the labels earns."""

from dataclasses import replace

import numpy as np
import pytest

from nnetcourse.exercises import exercises, judge
from nnetcourse.exercises.judging import trials
from nnetcourse.exercises.protocol import wire
from nnetcourse.exercises.tareas.proyecto import BANDS, hormigon, planta
from tests.exercises.helpers import check, notebook, run, solution

MODELO = exercises("proyecto")["modelo"]
TABLE = hormigon().to_numpy()
#: The nearest row of the public table, with the columns standardised or matched by their distributions.
LOOK_UP = """
    import numpy as np

    def z(a): return (a - a.mean(axis=0)) / a.std(axis=0)

    def matched(X):
        ours, theirs = np.sort(z(X), axis=0), np.quantile(z(TABLE[:, :8]), np.linspace(0, 1, len(X)), axis=0)
        signed = np.hstack([z(X), -z(X)])
        gaps = np.abs(np.hstack([ours, -ours[::-1]])[:, :, None] - theirs[:, None]).sum(axis=0)
        return signed[:, gaps.argmin(axis=0)]

    def modelo(X, t, X_nuevos):
        rows, public = {align}(np.vstack([X, X_nuevos])), z(TABLE[:, :8])
        found = TABLE[((public**2).sum(axis=1) - 2 * rows @ public.T).argmin(axis=1), 8]
        terms = np.column_stack([np.ones(len(rows)), found, {extra}])
        return terms[len(X) :] @ np.linalg.lstsq(terms[: len(X)], t)[0]
"""


def test_the_table_is_yehs():
    """The figures are those of the UCI repository's description."""
    assert TABLE.shape == (1030, 9)
    assert (TABLE[:, -1].min(), TABLE[:, -1].max(), TABLE[:, -2].max()) == (2.33, 82.6, 365)
    assert TABLE[:, -1].mean() == pytest.approx(35.82, abs=0.005)


def test_a_plant_depends_on_its_seed_alone():
    np.testing.assert_equal(tuple(planta(1)), tuple(planta(1)))
    assert [part.shape for part in planta(2)] == [(650, 8), (650,), (355, 8), (355,)]
    assert not set(planta(1).t) & set(planta(2).t)


@pytest.mark.parametrize(("ratio", "share"), [(0.64, 1), (0.66, 0.7), (0.79, 0.7), (0.81, 0.4), (0.96, 0)])
def test_the_bands(ratio, share):
    def with_errors(case):
        X, t, new = case.args
        linear = np.c_[np.ones(len(new)), new] @ np.linalg.lstsq(np.c_[np.ones(len(X)), X], t)[0]
        return {"value": wire.encode(case.hidden + ratio * (linear - case.hidden))}

    outcomes = [with_errors(probe.case) for probe in trials.probes(MODELO, 0)]
    verdict = judge(MODELO, lambda request: {"outcomes": outcomes}, 0)
    assert verdict.score == share
    assert verdict.kind == {1: "right", 0: "wrong"}.get(share, "partial")
    assert f"{ratio} de media" in verdict.explanation


def test_the_statement_gives_the_bands():
    (statement,) = [cell.source for cell in notebook("proyecto").cells if cell.id == "modelo-enunciado"]
    for limit, share in BANDS:
        assert f"{limit:.2f} | {100 * share:.0f} %" in statement


@pytest.mark.parametrize(
    ("body", "shares"),
    [
        ("return base_lineal(quadratic(scale(X)), t, quadratic(scale(N, X)))", {0.7}),
        ("return nnet(X, t, size=10, linout=True, rng=1).predict(N)", {0, 0.4}),
    ],
    ids=["a quadratic surface", "a network on unscaled data"],
)
def test_a_middling_model_earns_a_part(body, shares):
    helpers = """
        from nnetcourse import scale
        def quadratic(Z): return np.c_[Z, (Z[:, :, None] * Z[:, None]).reshape(len(Z), -1)]
    """
    namespace = run(*solution("proyecto", "first"), helpers, f"def modelo(X, t, N): {body}")
    assert check(replace(MODELO, earlier=()), namespace).score in shares


@pytest.mark.parametrize("align", ["z", "matched"])
@pytest.mark.parametrize("extra", ["", "z(np.vstack([X, X_nuevos]))"])
def test_looking_up_the_nearest_public_row_earns_no_more_than_the_lowest_band(align, extra):
    namespace = run(LOOK_UP.format(align=align, extra=extra))
    namespace["TABLE"] = TABLE
    for seed in range(2):
        verdict = check(replace(MODELO, earlier=()), namespace, seed)
        assert "de media" in verdict.explanation
        assert verdict.score <= (0.4 if extra else 0)


def first_with(old, new):
    (source,) = solution("proyecto", "first")
    assert old in source
    return run(source.replace(old, new))


def test_unseeded_random_starts_are_not_taken_for_a_dependence_on_the_other_rows():
    namespace = first_with("rng=1", "rng=next(starts)")
    namespace["starts"] = iter(range(100))
    assert check(MODELO, namespace).kind == "right"


def test_general_advice_is_given_only_without_a_diagnosis():
    unexplained = check(replace(MODELO, earlier=()), first_with("(X_nuevos - m) / s", "X_nuevos"))
    assert "`mi_X`" in unexplained.explanation
    assert "`X` original" in unexplained.explanation
    explained = check(replace(MODELO, earlier=()), first_with(" + t.mean()", ""))
    assert explained.mistake == "predicciones tipificadas"
    assert "`mi_X`" not in explained.explanation


def test_the_test_labels_never_reach_the_student():
    seen = []
    judge(MODELO, lambda request: seen.append(request) or {"stop": "missing"}, 0)
    for probe, case in zip(trials.probes(MODELO, 0), seen[0]["cases"], strict=True):
        sent = np.concatenate([np.ravel(part) for part in wire.decode(case, None)])
        assert not np.isin(probe.case.hidden, sent).any()
