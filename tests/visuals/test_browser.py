"""The widgets and a figure in real JupyterLab, as a student meets them."""

import json
import re

import nbformat
import pytest
from nbclient import NotebookClient
from nbconvert import HTMLExporter
from nbformat.sign import NotebookNotary

from nnetcourse.paths import LAB_SETTINGS
from tests.browser import chromium
from tests.hub.pages import open_menu
from tests.lessons.notebooks import cell_at
from tests.visuals.jupyterlab import PATIENCE, environment, jupyterlab, open_notebook

expect = pytest.importorskip("playwright.sync_api", reason="playwright is not installed").expect

#: Each widget, and the label of a slider to move.
WIDGETS = {
    "neuron()": "peso w₁",
    "regression()": "semilla",
    "backpropagation()": "paso",
    "descent()": "tasa η",
    "armijo()": "exigencia c",
    "cross_validation(sizes=[1], repeats=2)": "semilla",
    "laboratory()": "neuronas (size)",
}
ALT = "Tres funciones de activación"
PIXELS = """image => {
    const canvas = Object.assign(document.createElement("canvas"), {width: 400, height: 200});
    canvas.getContext("2d").drawImage(image, 0, 0, 400, 200);
    return image.complete && image.naturalWidth ? canvas.toDataURL() : "";
}"""


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """A home and a folder with an executed notebook: as shipped, and as saved and trusted by its user."""
    home, folder = tmp_path_factory.mktemp("home"), tmp_path_factory.mktemp("notebooks")
    sources = [
        "%matplotlib inline\nfrom nnetcourse import plots, widgets\nplots.activations()",
        *(f"widgets.{call}" for call in WIDGETS),
    ]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in sources])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
    with pytest.MonkeyPatch.context() as patch:
        for name, value in environment(home).items():
            patch.setenv(name, value)
        NotebookClient(notebook, store_widget_state=False).execute()
    nbformat.write(notebook, folder / "shipped.ipynb")
    notebook.metadata.title = "saved"
    with NotebookNotary(data_dir=str(home / "data")) as notary:
        notary.sign(notebook)
    nbformat.write(notebook, folder / "saved.ipynb")
    return home, folder, notebook


@pytest.fixture(scope="module")
def page(stored):
    for plugin, values in json.loads((LAB_SETTINGS / "overrides.json").read_bytes()).items():
        path = stored[0] / "settings" / f"{plugin.replace(':', '/')}.jupyterlab-settings"
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps(values))
    with chromium() as browser, jupyterlab(*stored[:2]) as address:
        page = browser.new_page(viewport={"width": 1100, "height": 1000})
        page.set_default_timeout(PATIENCE)
        page.goto(address)
        page.wait_for_function("Boolean(window.jupyterapp)")
        yield page


@pytest.fixture(scope="module")
def unrun(page):
    """For each notebook as it opens, the text in sight and the alternative text of each picture in sight."""
    seen = {}
    for name in ("saved.ipynb", "shipped.ipynb"):
        open_notebook(page, name)
        if name == "saved.ipynb":  # a trusted notebook looks for its widgets, and gives up after a while
            expect(page.get_by_text("Error displaying widget")).to_have_count(len(WIDGETS), timeout=PATIENCE)
        expect(page.locator(".jp-OutputArea img")).to_have_count(1 + len(WIDGETS), timeout=PATIENCE)
        pictures = page.locator(".jp-OutputArea img:visible")
        texts = pictures.evaluate_all("all => all.filter(each => each.naturalWidth).map(each => each.alt)")
        seen[name] = page.locator(".jp-Notebook").inner_text(), texts
    return seen


@pytest.fixture(scope="module")
def live(page, unrun):
    """The shipped notebook after running all its cells."""
    page.evaluate("() => { window.jupyterapp.commands.execute('notebook:run-all-cells') }")
    expect(page.locator(".nnetcourse-widget img")).to_have_count(len(WIDGETS), timeout=PATIENCE)
    return page


def changes(page, image, action):
    """Do ``action`` and wait until the image shows other pixels."""
    handle = image.element_handle()
    before = page.wait_for_function(PIXELS, arg=handle).json_value()
    action()
    page.wait_for_function(
        f"([image, before]) => !['', before].includes(({PIXELS})(image))", arg=[handle, before], polling=100
    )


def test_exported_html_has_every_picture_once_with_its_alternative_text(stored):
    page, _ = HTMLExporter().from_notebook_node(stored[2])
    assert page.count("<img ") == 1 + len(WIDGETS)
    assert f'alt="{ALT}' in page
    assert "No description has been provided" not in page
    assert "Interactivo" not in page


@pytest.mark.parametrize("name", ["shipped.ipynb", "saved.ipynb"])
def test_before_running_a_student_sees_still_pictures_and_no_error(unrun, name):
    seen, alternative_texts = unrun[name]
    assert [len(text) > 30 for text in alternative_texts] == [True] * (1 + len(WIDGETS))
    assert "Error displaying" not in seen
    assert "Loading widget" not in seen
    assert seen.count("Imagen fija") == len(WIDGETS)


def test_once_run_each_cell_shows_one_picture(live):
    expect(live.locator(".nnetcourse-still")).to_have_count(len(WIDGETS), timeout=PATIENCE)
    expect(live.locator(".jp-OutputArea img:visible")).to_have_count(1 + len(WIDGETS))
    expect(live.get_by_alt_text(ALT)).to_be_visible()


@pytest.mark.parametrize(("place", "label"), list(enumerate(WIDGETS.values())), ids=list(WIDGETS))
def test_moving_a_control_changes_the_picture(live, place, label):
    widget = live.locator(".nnetcourse-widget").nth(place)
    track = widget.locator(".widget-slider", has=live.get_by_text(label, exact=True)).locator(".noUi-base")
    where = {"x": 0.8 * track.bounding_box()["width"], "y": 1}
    changes(live, widget.locator("img"), lambda: track.click(position=where))
    assert len(widget.locator("span[role=img]").get_attribute("aria-label")) > 30
    expect(widget.locator(".nnetcourse-stale")).to_have_count(0)
    assert live.locator("[data-mime-type='application/vnd.jupyter.stderr']").count() == 0
    assert live.locator(".jp-LogConsoleStatusItem:visible").count() == 0  # where a callback's errors go


def test_the_controls_have_names_and_values_and_obey_the_keyboard(live):
    expect(
        live.locator(".nnetcourse-widget :is([role=slider]:not([aria-label]), img:not([alt]))")
    ).to_have_count(0)
    neuron = live.locator(".nnetcourse-widget").first
    bias = neuron.get_by_role("slider", name="sesgo α")
    changes(live, neuron.locator("img"), lambda: bias.press("ArrowLeft"))
    expect(bias).to_have_attribute("aria-valuetext", "−1.25")
    expect(bias).to_have_css("outline-style", "solid")
    expect(neuron.get_by_role("status")).to_contain_text("Acierta")
    switch = live.get_by_role("group", name="decay").get_by_role("button", name="0.001", exact=True)
    expect(switch).to_have_attribute("aria-pressed", "true")
    switch.press("Space")
    expect(switch).to_have_attribute("aria-pressed", "false")


def test_the_laboratory_plays_pauses_and_steps(live):
    lab = live.locator(".nnetcourse-widget").last
    lab.get_by_label("optimizador").select_option(label="gradiente")
    lab.get_by_role("button", name="Reiniciar").click()
    expect(lab).to_contain_text("Iteración 1.", timeout=PATIENCE)
    changes(live, lab.locator("img"), lab.get_by_role("button", name="Un paso").click)
    expect(lab).to_contain_text("Iteración 2.", timeout=PATIENCE)
    lab.get_by_role("button", name="Entrenar").click()
    live.wait_for_function("lab => /Iteración \\d\\d/.test(lab.innerText)", arg=lab.element_handle())
    lab.get_by_role("button", name="Pausa").click()
    expect(lab.get_by_role("button", name="Entrenar")).to_be_visible(timeout=PATIENCE)
    paused = lab.locator("pre").inner_text()
    live.wait_for_timeout(600)
    assert lab.locator("pre").inner_text() == paused


def test_the_laboratory_takes_an_uploaded_table(live, stored):
    lab = live.locator(".nnetcourse-widget").last
    rows = "".join(f"{k % 7},5;{k % 5},25;{'sí' if k % 7 > 3 else 'no'}\n" for k in range(40))
    content = f"horas;nota previa;aprueba\n{rows}".encode("cp1252")
    with live.expect_file_chooser() as chooser:
        lab.get_by_role("button", name="Subir una tabla").click()
    chooser.value.set_files({"name": "notas.csv", "mimeType": "text/csv", "buffer": content})
    expect(lab.locator("pre")).to_contain_text('"aprueba ~ horas + `nota previa`"', timeout=PATIENCE)
    assert (stored[1] / "notas.csv").read_bytes() == content


def test_the_guide_names_the_menus_as_jupyterlab_does(page):
    open_notebook(page, "shipped.ipynb")
    named = re.findall(r"\*(\w+) → ([^*]+)\*", cell_at("00/consejos").source)
    assert len(named) == 3
    for menu, entry in named:
        expect(open_menu(page, menu).get_by_text(entry, exact=True)).to_have_count(1)
        page.keyboard.press("Escape")
