"""Every slide and every part of the XOR note is in a lesson, with its numbers computed there."""

import re
import tomllib
from pathlib import Path

import pytest

from nnetcourse.grading.handout.prose import ASIDE_TAG
from tests.lessons.notebooks import cell_at, everywhere, shown, squeezed
from tests.library.recorded import load

MAP = tomllib.loads(Path(__file__).with_name("coverage.toml").read_text(encoding="utf-8"))
COUNTS = {"slide": 84, "xor": 10, "erratum": 13}
PRINTED = load("slides")
IGNORED = "nbval-ignore-output"


def places(kind, number):
    return {place: needs for place, needs in MAP[kind][str(number)].items() if place != "title"}


def numbers(text):
    return [float(number) for number in re.findall(r"-?\d+\.\d+", text)]


@pytest.mark.parametrize(
    ("kind", "number"), [(kind, number) for kind, count in COUNTS.items() for number in range(1, count + 1)]
)
def test_is_covered(kind, number):
    title = MAP[kind][str(number)]["title"]
    assert places(kind, number), title
    for place, needs in places(kind, number).items():
        cell = cell_at(place)
        assert needs["says"], title
        for text in needs["says"]:
            assert text in squeezed(cell.source), f"{title}: {place}"
        for text in needs.get("shows", []):
            assert text in squeezed(shown(cell)), f"{title}: {place}"
            assert text not in cell.source, f"{title}: {place} does not compute it"


def test_the_lessons_follow_the_order_of_the_slides():
    order = {place: i for i, place in enumerate(everywhere())}
    # The guide has the title and the index; the introduction, between them, opens lesson 1.
    firsts = [min(order[place] for place in places("slide", n)) for n in [1, 3, 2, *range(4, 85)]]
    assert firsts == sorted(firsts)


def test_each_plot_of_a_fit_draws_the_latest_fit_of_that_name():
    code = everywhere("code")
    figures = [n for n in range(1, 85) if MAP["slide"][str(n)]["title"].startswith("Figura")]
    assert len(figures) == 14  # the fifteenth is the activations'
    for number in figures:
        (place,) = places("slide", number)
        name = re.search(r"plots\.fit\((\w+)", code[place].source)[1]
        before = list(code)[: list(code).index(place)]
        fitted = [each for each in before if re.search(rf"^{name} = ", code[each].source, re.MULTILINE)][-1]
        assert fitted in places("slide", number - 1) | places("slide", number - 2)


@pytest.mark.parametrize(
    "lines",
    [
        *(fit["trace"] for fit in PRINTED["regressions"] if fit["args"]["size"] == 2),
        *PRINTED["red"].values(),
        *PRINTED["red1"].values(),
        PRINTED["red0"]["printed"],
        PRINTED["saturated_summary"],
        PRINTED["lm_summary"],
    ],
    ids=lambda lines: squeezed(lines[1])[:30],
)
def test_a_stable_printout_is_stored_whole_where_nbval_checks_it(lines):
    checked = [cell for cell in everywhere("code").values() if IGNORED not in cell.metadata.get("tags", [])]
    assert any(squeezed(" ".join(lines)) in squeezed(shown(cell)) for cell in checked)


def test_the_forty_values_of_the_xor_note():
    assert numbers(shown(cell_at("08/salidas"))) == pytest.approx(PRINTED["xor"]["outputs"], abs=1e-10)
    errors = numbers(shown(cell_at("08/errores")))
    del errors[4::5]  # each epoch's mean
    assert errors == pytest.approx(PRINTED["xor"]["errors"], abs=1e-10)


def test_the_chaotic_results_agree_with_the_slides_as_far_as_they_can():
    red0 = numbers(" ".join(PRINTED["red0"]["summary"]))
    assert numbers(shown(cell_at("03/resumen-red0"))) == pytest.approx(red0, abs=0.05)

    large = [numbers(" ".join(fit["trace"]))[:4] for fit in PRINTED["regressions"] if fit["args"]["size"] > 2]
    for place, start in zip(["size-100", "size-100-rang", "size-100-decay"], large, strict=True):
        assert numbers(shown(cell_at(f"05/{place}")))[:4] == pytest.approx(start, rel=1e-5)
    assert numbers(shown(cell_at("05/treinta"))) == [round(value, 2) for start in large for value in start]

    errors = numbers(shown(cell_at("06/seis")))
    assert errors[:2] == pytest.approx([13.09448, 28.91391], rel=0.02)
    assert len(errors) == 6
    assert all(9.5 <= error <= 15 for error in errors[2:])


def test_only_widgets_and_the_chaotic_results_are_exempt_from_nbval():
    code = everywhere("code")
    chaotic = {"03/resumen-red0", "05/size-100", "05/size-100-rang", "05/size-100-decay", "06/seis"}
    chaotic.add("13/duelo")
    widgets = {place for place, cell in code.items() if "<Interactivo" in shown(cell)}
    tags = {place: set(cell.metadata.get("tags", ())) - {ASIDE_TAG} for place, cell in code.items()}
    assert {place: own for place, own in tags.items() if own} == {p: {IGNORED} for p in chaotic | widgets}
    assert not [place for place, cell in code.items() if "NBVAL" in cell.source]
