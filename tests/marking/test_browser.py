"""The page, the report and Formgrader, in Chromium."""

import base64
import io
import json
import shutil
from pathlib import Path
from urllib.parse import urlsplit

import requests
from PIL import Image

from nnetcourse.demo import sample_class
from nnetcourse.grading import web
from nnetcourse.grading.commands.collect import collect
from nnetcourse.grading.commands.grade import grade
from nnetcourse.grading.course import gradebook
from tests.marking.helpers import QUESTION, TOKEN, a_class, press, served
from tests.marking.pages import eventually, marker, student, tab, window
from tests.office.helpers import ANA, CLASS, XOR, grades_of, moodle, rows_of
from tests.visuals.jupyterlab import jupyterlab

#: Keys before Enter, and the points that they give; the last repeats the answer before.
WAYS = [(["t"], 2), (["t", "3"], 1.5), (["1", "2"], 1), (["0"], 0), (["4"], 0.5), (["r"], 0.5)]


def test_two_markers_120_students_and_a_server_that_is_killed(course, tmp_path, browser):
    ids, expected = a_class(course, tmp_path, 120), {}

    def mark(turns):
        for turn in turns:
            for page in pages:
                id = student(page)
                assert id not in expected
                keys, points = WAYS[turn % len(WAYS)]
                press(page, *keys, "Enter")
                expected[id] = 8 + points

    with served(course, tmp_path) as (server, address):
        pages = [marker(window(browser), address, name) for name in ("Marta", "Pau")]
        mark(range(30))
        server.kill()
        server.wait()
    for page in pages:
        expected[student(page)] = 9
        for key in ("1", "2", "c"):
            page.keyboard.press(key)
        page.keyboard.type("Mira $E_1$.")
        page.keyboard.press("Control+Enter")
        assert "No se ha guardado" in page.wait_for_selector("#alert").inner_text()
    with served(course, tmp_path, urlsplit(address).port):
        for page in pages:
            page.wait_for_selector("#alert", state="hidden")
        mark(range(29))
        assert len(expected) == 120 and "120 de 120" in pages[1].inner_text("#progress")
        # No command is run: the server alone brings the views in step.
        grades = course.root / "grades" / f"{XOR}.csv"
        eventually(lambda: {r["correo"]: float(r["nota"] or -1) for r in rows_of(grades)} == expected)
    with gradebook.stock(course) as book:
        assert {id: 8 + book.find_grade(QUESTION, XOR, XOR, id).score for id in ids} == expected
        told = [id for id in ids if book.find_comment(QUESTION, XOR, XOR, id).manual_comment]
    assert len(told) == 2
    assert all(
        "Citas los errores" in (t := course.feedback(id, XOR).read_text("utf-8")) and "Mira <math" in t
        for id in told
    )
    events = [event for line in course.journal_file.read_bytes().splitlines() for event in json.loads(line)]
    assert sorted(e["by"] for e in events if e["kind"] == "mark") == ["Marta"] * 60 + ["Pau"] * 60


def test_drafts_undo_comments_items_and_the_guards(course, tmp_path, browser):
    a_class(course, tmp_path, 3)
    with served(course, tmp_path) as (_, address):
        page = marker(window(browser), address, "Marta")
        first = student(page)
        page.keyboard.press("1")
        page.fill("#comment", "Es $x^2$ <b>")
        assert "<b>" in page.wait_for_selector("#preview:has(msup)").inner_text()
        page.reload()
        assert page.wait_for_selector("[value=A]:checked") and page.input_value("#comment") == "Es $x^2$ <b>"
        press(page, "Enter")
        second = student(page)
        for key in ("2", "c", "e", "Tab", "Enter"):
            page.keyboard.press(key)
        assert page.input_value("#comment") == "Es $x^2$ <b>"
        press(page, "Enter")
        press(page, "z")
        assert student(page) == second and grades_of(course)[second] is None

        page.click("[data-edit=A]")
        press(page, "1", ",", "5", "Enter")
        assert grades_of(course)[first] == 9.5
        press(page, "z")
        assert grades_of(course)[first] == 8.5
        for key in ("p", "1", "5", "Enter"):
            page.keyboard.press(key)
        assert "de 0 a 2" in page.wait_for_selector("#alert").inner_text()

        url, body = address.partition("?")[0], {"tab": "otra"}
        with requests.Session() as outsider:
            outsider.trust_env = False
            report = url.replace(f"puntuar/{XOR}", f"grades/{XOR}_informe.html")
            assert [outsider.get(one, allow_redirects=False).status_code for one in (url, report)] == [
                302,
                302,
            ]
            assert outsider.post(url, json=body).status_code == 403
            assert outsider.post(f"{url}?token={TOKEN}", json=body).status_code == 200
            outside = report.replace(f"{XOR}_informe", "..%2Fotra")
            (course.root / "otra.html").touch()
            assert outsider.get(f"{outside}?token={TOKEN}").status_code == 404
        without_xsrf = "body => fetch(location, {method: 'POST', body}).then(reply => reply.status)"
        page.context.clear_cookies(name="_xsrf")
        assert page.evaluate(without_xsrf, json.dumps(body)) == 403


def test_a_real_answer_in_the_page_the_feedback_the_report_and_formgrader(course, tmp_path, browser):
    Image.new("RGB", (7, 5)).save(png := io.BytesIO(), "png")
    picture = base64.b64encode(png.getvalue()).decode()
    words = "Si o<t sube y si o>t baja: 0.5*0.5*0.5"
    text = f"{words}\n\n![a](attachment:a.png) ![b](data:image/png;base64,{picture})\n\n"
    text += "<img src=x onerror='document.title=1'><script>document.title=1</script>"
    answers = sample_class.RIGHT | {QUESTION: text}
    answers["sigmoide"] += "\nimport pandas\npandas.DataFrame([[12, 34]])"
    notebook = sample_class.answered(json.loads(course.release(XOR).read_bytes()), answers)
    (cell,) = (cell for cell in notebook["cells"] if words in "".join(cell["source"]))
    cell["attachments"] = {"a.png": {"image/png": picture}}
    collect(course, XOR, *moodle(tmp_path, CLASS[:1], notebook=json.dumps(notebook)))
    grade(course, XOR, isolate=False, jobs=1, progress=False)

    def shows_the_answer(place):
        assert words in place.inner_text()
        assert place.locator("img").evaluate_all("all => all.map(one => one.naturalWidth)") == [7, 7]

    # What installing the wheel puts in the environment.
    (enabled := tmp_path / "config/jupyter_server_config.d").mkdir(parents=True)
    shutil.copy(Path(web.__file__).with_name("enable.json"), enabled)
    shutil.copy(course.root / "nbgrader_config.json", enabled.parent)
    (enabled.parent / "nbgrader_config.py").write_text(f"c.CourseDirectory.root = {str(course.root)!r}")
    with jupyterlab(tmp_path, course.root) as address:
        page = tab(window(browser), address.replace("/lab?", f"/lab/tree/grades/{XOR}_informe.html?"))
        viewer = page.frame_locator(".jp-HTMLViewer iframe")
        viewer.get_by_role("link", name="Ana Muñoz").first.click()
        viewer.locator(".answer").wait_for()
        shows_the_answer(viewer.locator(".answer"))

        page.goto(address.replace("/lab?", f"/{web.PAGE}?"))
        page.get_by_role("link", name=XOR).click()
        shows_the_answer(page.locator("#answer"))
        assert page.locator("#exhibits pre").count() and page.title() != "1"

        with gradebook.stock(course) as book:
            submission = book.find_submission_notebook(XOR, XOR, ANA).id
        page.goto(address.replace("/lab?", f"/formgrader/submissions/{submission}/?"))
        assert words in page.inner_text("body")
        assert (
            page.locator("td:text-is('34')").evaluate("cell => getComputedStyle(cell).paddingLeft") == "8px"
        )
