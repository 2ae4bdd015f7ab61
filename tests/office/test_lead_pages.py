"""Leads in the class report, and their pages."""

import inspect
import random
import shutil
from pathlib import Path
from urllib.parse import unquote

import pytest

from nnetcourse.exercises import registry
from nnetcourse.grading import web
from nnetcourse.grading.commands.mark import mark
from nnetcourse.grading.course.events import Flag
from nnetcourse.grading.results import findings
from nnetcourse.grading.results.changes import opened
from nnetcourse.grading.results.publish import publish
from tests.browser import chromium
from tests.office.copiers import disguised, independent
from tests.office.helpers import ANA, CLASS, EVA, LUIS, XOR, grades_of, pretend_graded, published
from tests.office.reports import handed_in, section, soup, text
from tests.visuals.jupyterlab import PATIENCE, jupyterlab

PEOPLE = {email: name for _, name, email in CLASS}
SCRIPT = "<script>alert(1)</script><img src=x onerror=alert(1)></td></mark>"
OWN = independent("a")
COPIED = {ANA: OWN["a02"], LUIS: OWN["a02"], EVA: OWN["a30"]}


def pages(done):
    links = soup(done.report).select("#parecidos td.num a.outside-lab")
    return [done.report.parent / unquote(link["href"]) for link in links]


def test_a_lead_changes_no_mark_and_reaches_no_student(course, tmp_path):
    done = handed_in(course, tmp_path, PEOPLE, answers=COPIED)
    (row,) = soup(done.report).select("#parecidos tr:has(td)")
    assert f"{ANA} Luis Pérez Ejemplo {LUIS} todo el código" in text(row)
    assert "pregunta-1" in text(row)
    assert set(grades_of(course).values()) == {10}
    assert "Luis" not in course.feedback(ANA, XOR).read_text("utf-8")
    told = [path for path in course.root.rglob("*.html") if "parecid" in path.read_text("utf-8")]
    assert sorted(told) == sorted([done.report, *pages(done)])
    assert pages(done)[0].is_relative_to(course.root / "grades")


def test_the_page_marks_what_is_shared_and_keeps_text_as_text(course, tmp_path):
    source = OWN["a02"]
    copy = source | {
        "epoca": source["epoca"].replace("    g = 0\n", f"    g = 0\n    relleno = 7  # {SCRIPT}\n"),
        "pregunta-1": f"{source['pregunta-1']} {SCRIPT}",
    }
    (path,) = pages(handed_in(course, tmp_path, PEOPLE, answers={ANA: source, LUIS: copy}))
    page = soup(path)
    assert not page.select("script, img, link, iframe, [src], [onerror]")
    assert {cell.text for cell in page.select("td")} == {*source.values(), *copy.values()}
    marked = " ".join(map(text, page.select("td mark")))
    assert marked.count("media = g/P") == marked.count("Las cuatro salidas valen") == 2
    assert "relleno" not in marked and "script" not in marked


def test_a_ring_has_one_page_that_grows_as_it_does(course, tmp_path):
    rng, people = random.Random(0), {f"e{n}@example.org": f"Estudiante Ficticio {n}" for n in range(40)}
    answers = {id: {part: disguised(code, rng) for part, code in OWN["a02"].items()} for id in people}
    (path,) = pages(handed_in(course, tmp_path, people, answers=answers))
    assert len(soup(path).select(".pair")) == 39
    assert all(id in " ".join(map(text, soup(path).select("thead"))) for id in people)


def test_a_pasted_reference_is_shown_beside_ours(course, tmp_path):
    ours = inspect.getsource(registry.packaged().exercise(XOR, "epoca").expected).rstrip()
    done = handed_in(course, tmp_path, PEOPLE, answers={EVA: {"epoca": ours}})
    assert f"{EVA} epoca, con la biblioteca del curso" in section(done, "parecidos")
    assert [cell.text for cell in soup(pages(done)[0]).select("td")] == [ours, ours]


@pytest.mark.parametrize("copied", [False, True])
def test_a_team_counts_once(course, tmp_path, copied):
    answers = COPIED | ({EVA: COPIED[ANA]} if copied else {})
    done = handed_in(course, tmp_path, PEOPLE, answers=answers, teams={ANA: "Rojo", LUIS: "Rojo"})
    assert len(pages(done)) == copied
    assert section(done, "parecidos").count("y su equipo") == copied
    if copied:
        (heading,) = map(text, soup(pages(done)[0]).select("thead"))
        assert "Equipo de" in heading and all(email in heading for email in PEOPLE)


def test_flagging_a_suspect_keeps_the_lead(course, tmp_path):
    handed_in(course, tmp_path, PEOPLE, answers=COPIED)
    with opened(course, "test", XOR) as term:
        term.add([Flag(assignment=XOR, student=LUIS, notebook=XOR, raised=True)])
    done = published(course)
    assert list(done.review) == [LUIS]
    assert LUIS in section(done, "parecidos")


def test_a_page_goes_with_its_lead(course, tmp_path):
    (path,) = pages(handed_in(course, tmp_path, PEOPLE, answers=COPIED))
    (mine := path.with_name("mis notas.html")).write_text("mías")
    pretend_graded(course, XOR, {LUIS: 1}, lambda _: OWN["a06"])
    assert list(path.parent.iterdir()) == [mine]


def test_a_mark_reuses_the_leads(course, tmp_path, monkeypatch):
    before = section(done := handed_in(course, tmp_path, PEOPLE, answers=COPIED), "parecidos")
    monkeypatch.setattr(findings, "examine", None)
    mark(course, XOR, ANA, 1, "pregunta-1")
    assert grades_of(course)[ANA] == 9
    assert section(done, "parecidos") == before
    assert pages(done)[0].exists()


def test_the_report_says_when_its_leads_are_out_of_date(course, tmp_path):
    done = handed_in(course, tmp_path, PEOPLE, answers=COPIED)
    assert "Sin actualizar" not in section(done, "parecidos")
    next(course.submitted(LUIS, XOR).glob("*.ipynb")).write_text("otro trabajo")
    with opened(course, "test", XOR) as term:
        publish(term, XOR, only=[LUIS])
    assert "ha cambiado 1 entrega" in section(done, "parecidos")
    assert "Ninguna llama la atención. Son" in section(published(course), "parecidos")


def test_in_a_browser_a_lead_opens_from_a_folder_and_in_jupyterlab(course, tmp_path):
    done = handed_in(course, tmp_path, PEOPLE, answers=COPIED)
    with chromium() as browser:
        page, asked = browser.new_page(), []
        page.set_default_timeout(PATIENCE)
        page.on("request", lambda request: asked.append(request.url))
        page.goto(done.report.as_uri())
        page.get_by_text("Ver lado a lado").click()
        left, right = (cell.bounding_box() for cell in page.locator(".code").first.locator("td").all())
        assert left["y"] == right["y"] and left["x"] + left["width"] <= right["x"] + 1
        page.get_by_text("Volver al informe").click()
        page.locator("#parecidos").wait_for()
        assert all(url.startswith("file:") for url in asked)

        # What installing the wheel puts in the environment.
        (enabled := tmp_path / "home/config/jupyter_server_config.d").mkdir(parents=True)
        shutil.copy(Path(web.__file__).with_name("enable.json"), enabled)
        with jupyterlab(tmp_path / "home", course.root) as address:
            page.goto(address.replace("/lab?", f"/lab/tree/grades/{done.report.name}?"))
            viewer = page.frame_locator(".jp-HTMLViewer iframe")
            viewer.get_by_role("link", name="Ver lado a lado").click()
            viewer.locator(".pair").wait_for()
