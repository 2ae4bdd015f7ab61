"""Series and DataFrames as arguments and results: what passes, what does not, and what is said."""

import datetime as dt
import json
import subprocess
import sys
import time
from dataclasses import replace
from fractions import Fraction
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nnetcourse.exercises import DeclarationError, Exercise, Score, judge
from nnetcourse.exercises.judging import compare, diagnosis, matching, trials
from nnetcourse.exercises.keys import recording
from nnetcourse.exercises.protocol import wire
from nnetcourse.exercises.protocol.frames import Column
from nnetcourse.exercises.protocol.reply import Outcome
from nnetcourse.exercises.selfcheck.memory import Memory
from tests.declared import key_cell
from tests.exercises import shop
from tests.exercises.helpers import ROOT, run
from tests.exercises.test_replies import JSON

SEEDED = settings(max_examples=60, deadline=None, derandomize=True, database=None)
#: The means of x are 2 for a, 5 for b and 4 for c.
TABLE = pd.DataFrame({"g": ["a", "b", "a", "c"], "x": [1.0, 5.0, 3.0, 4.0], "n": [2, 1, 4, 3]})
MEANS = "df.groupby('g').x.mean()"
FLAT = "df.groupby('g', as_index=False).x.mean()"
ZONES = "pd.DataFrame({'g': ['c', 'b', 'a'], 'z': [7, 8, 9]})"


def declared(reference, table=TABLE, **options):
    """An exercise whose reference returns this expression of ``df``, with one table for all its cases."""
    function = run("import numpy as np, pandas as pd", f"def f(df): return {reference}")["f"]
    return Exercise(expected=function, example=(table,), cases=lambda rng: [(table,)], **options)


def verdict(reference, body, table=TABLE, *, diagnose=False, **options):
    namespace = run("import numpy as np, pandas as pd", f"def f(df): return {body}")
    return shop.judged(declared(reference, table, **options), namespace, diagnose=diagnose)


def crossed(value):
    return json.loads(json.dumps(wire.encode(value, strict=True), allow_nan=False))


@pytest.mark.parametrize(
    ("reference", "body"),
    [
        (MEANS, "pd.Series({'c': 4, 'a': 2, 'b': 5})"),
        (MEANS, f"{MEANS}.sort_values()"),
        (MEANS, f"{MEANS} * (1 + 1e-9)"),
        (MEANS, "df.x.groupby(df.g.astype('category'), observed=True).mean().astype('Float64')"),
        ("df", "df[['n', 'x', 'g']][::-1]"),
        ("df", "df.astype(object)"),
        ("df.where(df.x > 1)", "df.convert_dtypes().where(df.x > 1)"),
        ("df.groupby(['g', 'n']).x.sum()", "df.groupby(['n', 'g']).x.sum()"),
        ("df.groupby('g').agg(['min', 'max'])", "df.groupby('g').agg(['max', 'min'])"),
        ("df.groupby('g').n.agg(list)", "pd.Series({'b': [1], 'c': [3], 'a': [2, 4]})"),
        ("pd.cut(df.x, [0, 3, 9]).value_counts()", "pd.Series(2, pd.interval_range(0, 9, 3)[:1].append("
         "pd.IntervalIndex.from_tuples([(3, 9)])))"),
        ("pd.Series([1, 2], [0.3, 0.7])", "pd.Series([2, 1], [0.7, 0.1 * 3])"),
        ("{'m': (1, [df])}", "{'m': [1.0, [df[::-1]]]}"),
        ("df[:0]", "pd.DataFrame(columns=['n', 'g', 'x'])"),
        # Rows that are only numbered.
        (FLAT, f"{FLAT}.sort_values('x').reset_index(drop=True)"),
        (FLAT, f"{FLAT}.sort_values('x')"),
        (f"{MEANS}.reset_index()", "pd.DataFrame({'x': [5, 4, 2], 'g': ['b', 'c', 'a']})"),
        (f"df.merge({ZONES})", f"{ZONES}.merge(df)"),
        (f"df.merge({ZONES}).query('x > 1')", f"{ZONES}.merge(df[df.x > 1])"),
        (f"{FLAT}.sort_values('x')", f"{FLAT}[::-1].reset_index(drop=True)"),
        ("df[df.x > 1].reset_index(drop=True)", "df[df.x > 1]"),
        ("df.groupby('n', as_index=False).x.sum()", "df[['n', 'x']]"),
        # Repeated labels.
        ("df.set_index('g')", "df[::-1].set_index('g')"),
        ("pd.concat([df, df.assign(x=0)])", "pd.concat([df.assign(x=0), df])"),
        # Where the reference gives no table, labels are not looked at.
        ("df.x.to_numpy()", "df.x.set_axis(list('dcba'))"),
        ("df[['x', 'n']].to_numpy().T", "[df.x, df.n]"),
        ("list(df.g)", "df.g"),
        ("(df, df.x.to_numpy())", "(df, df.x)"),
        ("df.columns", "['g', 'x', 'n']"),
        ("set(df.g), set(df.x / 10)", "frozenset('cab'), set(df.x * 0.1)"),
    ],
)  # fmt: skip
def test_a_right_answer_passes_however_it_is_arranged_or_stored(reference, body):
    assert verdict(reference, body).kind == "right"


@pytest.mark.parametrize(
    ("reference", "body", "said"),
    [
        (MEANS, "pd.Series([2, 5, 4], ['b', 'a', 'c'])", "etiqueta `'a'`: tiene `5`, y se esperaba `2.0`"),
        (MEANS, f"{MEANS}.reset_index(drop=True)", "no cada uno con su etiqueta"),
        (MEANS, f"{MEANS}.drop('b')", "le falta la etiqueta `'b'`."),
        (MEANS, "pd.Series({'a': 2, 'b': 5, 'c': 4, 'd': 0})", "le sobra la etiqueta `'d'`."),
        (MEANS, f"{MEANS}.to_numpy()", "un array de forma (3,), y se esperaba una Series de 3 filas"),
        (MEANS, f"{MEANS}.to_frame()", "un DataFrame de 3 filas y 1 columna, y se esperaba una Series"),
        (MEANS, f"{MEANS} * (1 + 1e-5)", "tiene `2.00002`"),
        (MEANS, f"{MEANS}.astype(str)", "tiene `'2.0'`"),
        (MEANS, "df.groupby(['g', 'n']).x.mean()", "tiene 2 niveles, y debe tener 1"),
        ("df", "df.drop(columns='x')", "A tu tabla le falta la columna `'x'`."),
        ("df", "df.assign(y=1, z=2)", "A tu tabla le sobran las columnas `'y'` y `'z'`."),
        ("df", "df[['g', 'x', 'n', 'x']]", "le sobra la columna `'x'`"),
        ("df", "df.rename(columns={'x': 'n', 'n': 'x'})", "en la columna `'x'` tiene `2`"),
        ("df", "df.where(df.x != 3)", "etiqueta `2`: en la columna `'g'` tiene `NaN`"),
        ("df.where(df.x > 1).x", "df.x.where(df.x > 1, 0)", "tiene `0.0`, y se esperaba `NaN`"),
        ("df.n + 10**8", "df.n + 10**8 + 1.0", "tiene `100000003.0`"),
        ("df.n + 2**60", "df.n + 2**60 + 1", "etiqueta `0`"),
        (FLAT, "df.groupby('g')[['x']].mean()", "`'g'` está en tu índice, y debe ser una columna"),
        (FLAT, "pd.DataFrame({'g': ['a', 'b', 'c'], 'x': [2, 4, 5]})", "Una de las filas esperadas no está"),
        (FLAT, f"{FLAT}[:2]", "La primera fila que le falta es esta:\n       g    x\n    2  c  4.0"),
        (FLAT, f"{FLAT}.iloc[[0, 1, 2, 2]]", "Tu tabla tiene 4 filas, y debe tener 3."),
        ("df[['g']].reset_index(drop=True)", "pd.DataFrame({'g': list('abbc')})", "no está en tu tabla"),
        # These numbers do count: they are the argument's, or all that tells the rows apart, or years.
        ("df.x.rank()", "df.x.rank(ascending=False)", "no cada uno con su etiqueta"),
        ("df[['g']].assign(r=df.groupby('g').x.rank())",
         "df[['g']].assign(r=df.groupby('g').x.rank(ascending=False))", "no cada uno con su etiqueta"),
        ("pd.DataFrame({'x': -df.x.to_numpy()})", "pd.DataFrame({'x': -np.sort(df.x)})", "etiqueta `1`"),
        ("pd.Series(np.bincount(df.n))", "pd.Series(np.bincount(df.n), range(1, 6))", "la etiqueta `0`"),
        ("df[:2].set_axis([2025, 2026])", "df[:2].set_axis([2026, 2025])", "etiqueta `2025`"),
        (f"{FLAT}.rename_axis('i')", f"{FLAT}[::-1].reset_index(drop=True)", "etiqueta `0`"),
        # Repeated labels.
        ("df.set_index('g')", "df.set_index('g').assign(x=[3, 5, 1, 4])", "etiqueta `'a'`"),
        ("df.set_index('g')", "df.set_index('g')[1:]", "1 fila con la etiqueta `'a'`, y debe tener 2"),
        ("df.set_index('g')", "df.set_index('g').iloc[[0, 1, 0, 3]]", "tiene `1.0`, y se esperaba `3.0`"),
        ("1, df", "1, df[['g', 'x']]", "Falla el elemento `[1]` de tu resultado. A tu tabla le falta"),
        ("df.x.to_numpy()", "df.x.sort_values()", "[1.0, 3.0, 4.0, 5.0]"),
        ("set(df.g)", "{'a', 'b'}", "a tu conjunto le falta `'c'`"),
        ("set(df.g)", "{'a', 'b', 'd'}", "a tu conjunto le falta `'c'`"),
        ("set(df.g)", "['a', 'b', 'c']", "se esperaba un conjunto de 3 elementos"),
        ("pd.Timestamp('2026-01-02')", "pd.Timestamp('2026-01-02 10:00')", "2026-01-02 10:00:00"),
        ("pd.to_datetime(df.n, unit='D')", "pd.to_datetime(df.n, unit='D', utc=True)", "+00:00"),
        ("pd.to_datetime(df.n, unit='D')", "pd.to_datetime(df.n + 1, unit='D')", "tiene `1970-01-04`"),
        ("df", "pd.DataFrame(np.zeros((10**5, 3)))", "demasiado grande"),
    ],
)  # fmt: skip
def test_a_wrong_answer_earns_nothing_and_is_told_why(reference, body, said):
    found = verdict(reference, body)
    assert found.score == 0
    assert said in found.explanation


@pytest.mark.parametrize(
    ("reference", "body", "said"),
    [
        (f"{MEANS}.sort_values()", "pd.Series({'a': 2, 'c': 4, 'b': 5})", ""),
        ("df.sort_values('x').reset_index(drop=True)", "df.sort_values('x')", ""),
        (f"{MEANS}.sort_values()", MEANS, "es la de la posición 1"),
        ("df.sort_values('x').reset_index(drop=True)", "df", "es la de la posición 1"),
        ("df", "df[['x', 'g', 'n']]", "el orden de las columnas, que debe ser: `'g'`, `'x'`, `'n'`"),
        ("df[['x', 'n']]", "df[['x', 'n']].set_axis(['n', 'x'], axis=1)", "en la columna `'x'`"),
        ("df.groupby(['g', 'n']).x.sum()", "df.groupby(['g', 'n']).x.sum().swaplevel()", "le faltan"),
    ],
)
def test_order_counts_if_the_exercise_says_so(reference, body, said):
    found = verdict(reference, body, ordered=True)
    assert found.passed == (not said)
    assert said in found.explanation


@SEEDED
@given(st.lists(st.tuples(st.sampled_from("abc"), st.integers(0, 4)), min_size=1, max_size=8), st.randoms())
def test_the_means_pass_in_any_order_and_only_on_their_own_labels(rows, random):
    groups = {name: [x for other, x in rows if other == name] for name, _ in rows}
    means = [(name, float(Fraction(sum(xs), len(xs)))) for name, xs in groups.items()]
    random.shuffle(means)
    moved = list(zip(random.sample(list(groups), len(groups)), (mean for _, mean in means), strict=True))
    table = pd.DataFrame(rows, columns=["g", "x"])
    for pairs in means, moved:
        is_right = dict(pairs) == dict(means)
        assert verdict(MEANS, f"pd.Series({dict(pairs)})", table).passed == is_right
        assert verdict(FLAT, f"pd.DataFrame({pairs}, columns=['g', 'x'])", table).passed == is_right


@settings(SEEDED, max_examples=300)
@given(st.data())
def test_rows_are_paired_whenever_some_order_is_within_the_tolerance(data):
    rows = data.draw(st.integers(1, 5))
    table = st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=rows, max_size=rows)
    ours, theirs = (np.array(data.draw(table), float) for _ in range(2))
    fields = [matching.field(Column("", ours[:, i]), Column("", theirs[:, i]), 0, 1.0) for i in (0, 1)]
    found = matching.partners(fields, rows, rows)
    can = any(np.abs(ours - theirs[list(order)]).max() <= 1 for order in permutations(range(rows)))
    assert (found >= 0).all() == can
    assert not can or (sorted(found) == list(range(rows)) and np.abs(ours - theirs[found]).max() <= 1)


def varied():
    dates = pd.to_datetime(["2026-01-31", None, "2026-03-01"])
    return pd.DataFrame(
        {
            "text": ["ñu", None, "b"],
            "string": pd.array(["a", None, "a"], "string"),
            "size": pd.Categorical(["M", None, "S"], ["S", "M", "L"], ordered=True),
            "band": pd.cut([1, 5, 9], [0, 4, 8]),
            "flag": [True, False, True],
            "maybe": pd.array([True, None, False], "boolean"),
            "count": pd.array([1, None, 3], "Int64"),
            "small": np.array([1, 200, 3], "uint8"),
            "x": [0.1, np.nan, -np.inf],
            "date": dates,
            "local": dates.tz_localize("Europe/Madrid"),
            "wait": dates - dates[0],
            "month": dates.to_period("M"),
            "mixed": [dt.date(2026, 1, 2), "a", 3.5],
            "lists": [[1, 2], [], ["a"]],
        }
    )


@pytest.mark.parametrize(
    "table",
    [
        varied(),
        varied()[:0],
        varied().set_index(["size", "date"]),
        varied().set_index("month")[::-1],
        TABLE.groupby("g").agg(["min", "max"]),
        TABLE.astype(object),
        pd.DataFrame(np.eye(2), [5, 5], ["a", "a"]),
    ],
)
def test_a_table_arrives_as_it_was_given(table):
    (back,) = wire.decode(crossed({"a": [table]}), None)["a"]
    pd.testing.assert_frame_equal(back, table)
    assert crossed(back) == crossed(table)
    frame = wire.decode_result(wire.encode_result(table))
    assert compare.agrees(wire.decode_result(wire.encode_result(table[::-1])), frame, 0, 0)


def test_a_series_and_single_dates_arrive_as_they_were_given():
    series = pd.Series([1, 2], pd.date_range("2026-01-01", periods=2, name="día"), name="n")
    pd.testing.assert_series_equal(wire.decode(crossed(series), None), series)
    values = [pd.Timestamp("2026-01-02 03:04"), dt.date(2026, 1, 2), pd.Timedelta("-90min"), {1, "a"}]
    back = wire.decode(crossed(values), None)
    assert back == values and list(map(type, back)) == list(map(type, values))


@pytest.mark.parametrize(
    "change",
    [
        "df.insert(0, 'y', 1)",
        "df.sort_values('x', inplace=True)",
        "df.rename(columns={'x': 'X'}, inplace=True)",
        "df.index.set_names('i', inplace=True)",
        "df.update(pd.DataFrame({'g': ['z']}))",
    ],
)
def test_changing_a_table_is_noticed(change):
    assert verdict("len(df)", f"{change} or len(df)").kind == "mutated"
    assert verdict("len(df)", f"{change.replace('df.', 'df.copy().')} or len(df)").passed


@pytest.mark.parametrize(
    ("reference", "table", "said"),
    [
        ("df.groupby('g')", TABLE, "devuelve un objeto de tipo `DataFrameGroupBy`"),
        ("{'a': [1, (df.rolling(2),)]}", TABLE, "`Rolling`"),
        ("df.assign(x=1j)", TABLE, "`complex`"),
        ("df[['x', 'x']]", TABLE, "la columna `'x'` repetida"),
        ("0", [Fraction(1, 2)], "lleva un objeto de tipo `Fraction`"),
        ("0", TABLE.columns, "`Index`"),
        ("0", TABLE.assign(x=Fraction(1, 2)), "`Fraction`"),
        ("pd.Series(np.zeros(10**6))", TABLE, "250000 celdas"),
        ("pd.Series([f'{i:0200}' for i in range(10**4)])", TABLE, "1000000 caracteres"),
        ("0", pd.Series(np.zeros(10**6)), "demasiado grande"),
        ("pd.DataFrame(np.zeros((1, 10**5)))", TABLE, "demasiado grande"),
    ],
)
def test_what_cannot_be_compared_is_refused_at_once(reference, table, said):
    start = time.process_time()
    with pytest.raises(DeclarationError, match=said):
        trials.probes(declared(reference, table), 0)
    assert time.process_time() - start < 0.5


def test_check_and_bands_get_tables_of_pandas():
    def check(result, df):
        return None if result.x.is_monotonic_increasing and len(result) < len(df) else "No sube."

    assert verdict("df[:2]", "df.iloc[[0, 2, 3]]", check=check).passed
    assert "No sube." in verdict("df[:2]", "df[1:3]", check=check).explanation
    assert "le falta la columna `'n'`" in verdict("df[:2]", "df[['g', 'x']][:1]", check=check).explanation

    def bands(results, cases):
        return Score(np.mean(results[0].to_numpy() == [2, 5, 4]), "")

    assert verdict(MEANS, "pd.Series({'c': 4, 'b': 0, 'a': 2})", bands=bands).score == pytest.approx(2 / 3)


@settings(SEEDED, max_examples=150)
@given(st.data(), JSON | st.sampled_from(["<M8[ns]", "<i8", "category", "Int64", "", 10**18]))
def test_junk_inside_a_table_gets_a_short_verdict(data, junk):
    exercise = declared("df.set_index('g')", check=data.draw(st.sampled_from([None, lambda r, df: "No."])))
    value = wire.encode_result(TABLE.set_index("g").assign(x=0.5))
    holder = value["table"]
    position = data.draw(st.integers(0, 5))
    while isinstance(holder[position], list) and holder[position] and data.draw(st.integers(0, 5)):
        holder = holder[position]
        position = data.draw(st.integers(0, len(holder) - 1))
    holder[position] = junk
    found = judge(exercise, lambda request: {"outcomes": [{"value": value}] * len(request["cases"])}, 0)
    assert found.score == 0 and len(found.explanation) < 3000


def test_a_reply_cannot_hold_more_cells_than_the_limit():
    half = wire.encode_result(pd.Series(np.zeros(wire.MAX_CELLS // 4 + 1)))
    wire.decode_result([half])
    with pytest.raises(wire.Malformed):
        wire.decode_result([half, half])


def test_a_long_table_is_shown_short_with_the_row_that_differs():
    table = pd.DataFrame({f"c{i}": np.arange(10_000) for i in range(8)})
    said = verdict("df", "df.assign(c7=df.c7.replace(7654, 0))", table).explanation
    assert "etiqueta `7654`: en la columna `'c7'` tiene `0`, y se esperaba `7654`" in said
    assert "(10000 filas y 8 columnas)" in said and "0  …   ← la tuya" in said
    assert len(said.splitlines()) < 35 and max(map(len, said.splitlines()[1:])) < 80


@pytest.mark.parametrize(
    ("reference", "body", "marked", "name"),
    [
        (MEANS, "df.groupby('g').x.median() * 0 + df.groupby('g')['n'].mean()", "'n'", "columna equivocada"),
        ("df.groupby('g').n.nunique()", "df.groupby('g').n.sum()", "sum", "función equivocada"),
        ("df.g.value_counts(normalize=True)", "df.g.value_counts()", "value_counts()", "opción equivocada"),
        ("df[df.x > 3]", "df[df.x >= 3]", ">=", "condición equivocada"),
    ],
)
def test_a_slip_in_pandas_is_located(reference, body, marked, name):
    found = verdict(reference, body, diagnose=True)
    line, carets = found.explanation.split("\n")[1:3]
    assert (line[carets.index("^") : len(carets)], found.mistake) == (marked, name)


@pytest.mark.parametrize("kind", ["private", "public"])
def test_a_notebook_reaches_the_same_verdicts_with_a_key_and_with_the_code(kind):
    for name in "medias", "caras", "con_zona", "por_fecha", "una_por_tienda":
        assert shop.verdict(name, kind).passed
    assert shop.verdict("caras", kind, **shop.SLIPS).stand_ins == ("medias",)
    assert shop.verdict("caras", kind, **shop.SLIPS).passed
    for ending, mistake in {".sum()": "suma", ".mean().mul(100)": "céntimos"}.items():
        assert (
            shop.verdict("medias", kind, medias=shop.edited("medias", ".mean()", ending)).mistake == mistake
        )
    repeats = shop.edited("una_por_tienda", "tail(1)", "tail(2)")
    assert "una fila de cada" in shop.verdict("una_por_tienda", kind, una_por_tienda=repeats).explanation


def test_long_tables_fit_in_a_key_by_leaving_cases_out(tmp_path):
    (tmp_path / "ejercicios.py").write_text(
        "import numpy as np, pandas as pd\n"
        "from nnetcourse.exercises import Exercise, edge\n"
        "def doble(df): return 2 * df\n"
        "def casos(rng):\n"
        "    yield from [(pd.DataFrame(rng.random((10_000, 4))),) for _ in range(4)]\n"
        "    yield edge('negativos', pd.DataFrame([[-1.0]]))\n"
        "EXERCISES = [Exercise(expected=doble, example=(pd.DataFrame([[1.0]]),), cases=casos)]\n"
    )
    key = key_cell("larga", tmp_path, {"doble": 1})
    assert len(key) < recording.MAX_KEY
    for body, passes in {"(df + df)[::-1]": True, "2 * df[:9999]": False, "2 * df.abs()": False}.items():
        memory = Memory.of(run(key, f"def doble(df): return {body}"))
        assert memory.check(memory.exercises("larga")["doble"]).passed == passes


def test_passing_the_example_alone_is_not_taken_for_copying_results():
    exercise = replace(declared("df"), cases=lambda rng: [(pd.concat([TABLE] * n),) for n in (2, 3, 4, 5)])
    fresh = [probe for probe in trials.probes(exercise, 0) if not probe.visible]
    probes = [trials.example(exercise), *fresh]
    outcomes = [Outcome(probes[0].expected)] * len(probes)
    assert not diagnosis.is_hard_coded(trials.tried(exercise, probes, outcomes), ())


def test_pandas_is_not_loaded_where_there_is_no_table():
    code = """
import sys
from nnetcourse.exercises import Exercise, answer, judge, steps
def f(x): return {x}, [x]
for case in (1,), steps("f(1)"):
    for own in f, lambda x: ({x}, [0]):
        exercise = Exercise(expected=f, example=case, cases=lambda rng: [case])
        judge(exercise, lambda request: answer({"f": own}, request, {}), 0)
sys.exit("pandas" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT).returncode == 0
