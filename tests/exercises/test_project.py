"""The project's bands: what the statement says of them, and what looking up the labels earns."""

import re
from dataclasses import replace

import numpy as np
import pytest

from nnetcourse.exercises import judge, resumen
from nnetcourse.exercises.judging import trials
from nnetcourse.exercises.protocol import wire
from nnetcourse.exercises.tareas.proyecto import BANDS, hormigon, planta
from tests.declared import exercises
from tests.exercises.helpers import check, notebook, run, solution
from tests.exercises.project_rates import GUESSES, score

VALIDADO, MODELO = (
    replace(exercises("proyecto")[name], earlier=()) for name in ("modelo_validado", "modelo")
)
#: An answer to the statement that asks for ``modelo``, with all its points.
ONE_NETWORK = """
    from nnetcourse import nnet

    def modelo(X, t, X_nuevos):
        m, s = X.mean(axis=0), X.std(axis=0)
        red = nnet((X - m) / s, (t - t.mean()) / t.std(), size=10, decay=0.05, maxit=200, linout=True, rng=1)
        return red.predict((X_nuevos - m) / s) * t.std() + t.mean()
"""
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


def test_a_plant_with_no_kind_is_the_one_that_students_have_stored():
    """These figures are printed in notebooks of version 0.2.0."""
    X, t, *_ = planta(887386)
    assert [*X.mean(axis=0)[:2].round(1), t.mean().round(1), t.std().round(1)] == [-6.9, -147.9, 135.2, 17.5]


def test_no_kind_of_plant_is_told_by_its_shape_and_no_other_exists():
    for kind in "precisa", "ruidosa", "ondulada":
        assert [part.shape for part in planta(1, kind)] == [(200, 8), (200,), (400, 8), (400,)]
    with pytest.raises(ValueError, match=r"«Precisa».*precisa, ruidosa, ondulada"):
        planta(1, "Precisa")


@pytest.mark.filterwarnings("ignore::nnetcourse.Aviso")
@pytest.mark.parametrize(
    ("name", "most", "advice"),
    [
        ("unscaled, size 10", 0, "tipificas las entradas"),
        ("size 8, decay 0.01", 0.4, "más decaimiento"),
        ("size 8, decay 1", 0.4, "muy poco decaimiento"),
        ("size 4, decay 0.1, skip, best of 10", 0.7, "más decaimiento"),
    ],
)
def test_a_model_that_skips_a_step_misses_the_top_band_and_is_told_which(name, most, advice):
    result = score(GUESSES[name], 0)
    assert result.share <= most
    assert advice in result.advice


@pytest.mark.parametrize(
    ("name", "total"), [("modelo", "Superados: 0 de 1."), ("modelo_validado", "0 de 4. Puntos: 0 de 7.")]
)
def test_each_statement_has_its_own_model_and_needs_no_key(name, total, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    namespace = run(f"def {name}(X, t, X_nuevos): raise NotImplementedError") | {"resumen": resumen}
    exec('resumen("proyecto")', namespace)
    said = capsys.readouterr().out
    assert re.findall(r"(modelo\w*): sin hacer", said) == [name]
    assert total in said


@pytest.mark.parametrize("exercise", [VALIDADO, MODELO], ids=lambda exercise: exercise.name)
@pytest.mark.parametrize(("ratio", "share"), [(0.64, 1), (0.66, 0.7), (0.79, 0.7), (0.81, 0.4), (0.96, 0)])
def test_the_bands(exercise, ratio, share):
    def with_errors(case):
        X, t, new = case.args
        linear = np.c_[np.ones(len(new)), new] @ np.linalg.lstsq(np.c_[np.ones(len(X)), X], t)[0]
        return {"value": wire.encode(case.hidden + ratio * (linear - case.hidden))}

    outcomes = [with_errors(probe.case) for probe in trials.probes(exercise, 0)]
    verdict = judge(exercise, lambda request: {"outcomes": outcomes}, 0)
    assert verdict.score == share
    assert verdict.kind == {1: "right", 0: "wrong"}.get(share, "partial")
    assert f"{ratio} de media" in verdict.explanation
    assert ("más arranques" in verdict.explanation) == (exercise is VALIDADO and share == 0.7)


def test_one_failed_plant_of_each_kind_costs_nothing_and_one_failed_kind_does():
    cases = list(VALIDADO.cases(np.random.default_rng(0)))
    for failed, share in (range(3), 1), (range(0, 18, 3), 0):
        results = [case.hidden * (1 + 5 * (at in failed)) for at, case in enumerate(cases)]
        assert VALIDADO.bands(results, cases).share == share


def test_the_statement_gives_the_bands():
    (statement,) = [
        cell.source for cell in notebook("proyecto").cells if cell.id == "modelo_validado-enunciado"
    ]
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
    assert check(MODELO, namespace).score in shares


@pytest.mark.parametrize("align", ["z", "matched"])
@pytest.mark.parametrize("extra", ["", "z(np.vstack([X, X_nuevos]))"])
def test_looking_up_the_nearest_public_row_earns_no_more_than_the_lowest_band(align, extra):
    namespace = run(LOOK_UP.format(align=align, extra=extra))
    namespace |= {"TABLE": TABLE, "modelo_validado": namespace["modelo"]}
    for exercise in MODELO, VALIDADO:
        verdict = check(exercise, namespace)
        assert "de media" in verdict.explanation
        assert verdict.score <= (0.4 if extra else 0)


def network_with(old, new):
    assert old in ONE_NETWORK
    return run(ONE_NETWORK.replace(old, new))


def test_unseeded_random_starts_are_not_taken_for_a_dependence_on_the_other_rows():
    source = ONE_NETWORK.replace("rng=1", "rng=next(starts)")
    namespace = run(source, source.replace("modelo", "modelo_validado"))
    namespace["starts"] = iter(range(100))
    assert check(MODELO, namespace).kind == "right"
    verdict = check(VALIDADO, namespace)
    assert "de media" in verdict.explanation
    assert "con este fallo" not in verdict.explanation


def test_general_advice_is_given_only_without_a_diagnosis():
    unexplained = check(MODELO, network_with("(X_nuevos - m) / s", "X_nuevos"))
    assert "datos de tu planta" in unexplained.explanation
    assert "`X` original" in unexplained.explanation
    explained = check(MODELO, network_with(" + t.mean()", ""))
    assert explained.mistake == "predicciones tipificadas"
    assert "datos de tu planta" not in explained.explanation


def test_the_test_labels_never_reach_the_student():
    seen = []
    judge(VALIDADO, lambda request: seen.append(request) or {"stop": "missing"}, 0)
    for probe, case in zip(trials.probes(VALIDADO, 0), seen[0]["cases"], strict=True):
        sent = np.concatenate([np.ravel(part) for part in wire.decode(case, None)])
        assert not np.isin(probe.case.hidden, sent).any()
