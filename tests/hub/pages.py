"""What people do in the browser: JupyterLab, its Assignment List, and Formgrader."""

from playwright.sync_api import expect as _expect

from nnetcourse.grading.handout.prose import HEAD
from tests.hub.server import PATIENCE


def expect(what):
    _expect.set_options(timeout=PATIENCE * 1000)
    return _expect(what)


def enter(context, server, login, path="", typed=""):
    """A tab in which ``login`` has asked for a path, and gone through the login page."""
    context.set_default_timeout(PATIENCE * 1000)
    page = context.new_page()
    page.goto(server.settings.public_url + path)
    page.get_by_label("Usuario:").fill(typed or login)
    page.get_by_label("Contraseña:").fill(server.password(login))
    page.get_by_role("button", name="Entrar").click()
    return page


def log_in(browser, server, login):
    """A new window in which ``login`` is in JupyterLab."""
    page = enter(browser.new_context(viewport={"width": 1400, "height": 900}), server, login)
    page.locator(".jp-Notebook .jp-RenderedMarkdown h1").first.wait_for()
    page.locator("#jupyterlab-splash").wait_for(state="detached")
    return page


def menus(page):
    return page.locator(".lm-MenuBar-itemLabel").all_inner_texts()


def open_menu(page, name):
    """The visible entries of a menu."""
    page.locator(".lm-MenuBar-itemLabel").get_by_text(name, exact=True).click()
    entries = page.locator(".lm-Menu-item[data-type=command]:visible .lm-Menu-itemLabel")
    entries.first.wait_for()
    return entries


def choose(page, menu, entry):
    open_menu(page, menu).get_by_text(entry, exact=True).click()


def open_tab(page, menu, entry):
    """The browser tab that a menu entry opens."""
    with page.context.expect_page() as opened:
        choose(page, menu, entry)
    return opened.value


class AssignmentList:
    """nbgrader's tab in a student's JupyterLab."""

    def __init__(self, page):
        self.page = page
        choose(page, "Nbgrader", "Assignment List")
        self.tab = page.locator("#nbgrader-assignment-list")

    def press(self, button):
        self.tab.get_by_role("button", name=button, exact=True).click()

    def open_notebook(self):
        self.tab.locator(".assignment-notebooks-link").click()
        self.tab.locator(".nested_list_item a").click()

    def validate(self):
        """The text of the dialog that Validate ends with."""
        self.press("Validate")
        text = self.page.locator("#validation-message").inner_text()
        self.page.locator(".jp-Dialog .jp-mod-accept").click()
        return text

    def open_feedback(self, name):
        """The frame in which JupyterLab shows the feedback page."""
        self.tab.get_by_text("(view feedback)").click()
        self.page.locator(".jp-DirListing-item", has_text=f"{name}.html").dblclick()
        return self.page.frame_locator(".jp-HTMLViewer iframe")


def type_into_cells(page, name, texts):
    """Replace the text of some cells of an open notebook, given by position, and save it."""
    expect(page.locator(".lm-TabBar-tab.jp-mod-current")).to_contain_text(name)
    notebook = page.locator(".jp-NotebookPanel").last
    notebook.locator(".jp-RenderedMarkdown h1").first.click()
    for position in range(len(HEAD), max(texts) + 1):  # from the title
        expect(notebook.locator(".jp-Cell.jp-mod-active")).to_have_attribute(
            "data-windowed-list-index", str(position)
        )
        if position in texts:
            page.keyboard.press("Enter")
            notebook.locator(".jp-Cell.jp-mod-active .cm-content").fill(texts[position])
            page.keyboard.press("Escape")
            notebook.locator(".jp-Notebook.jp-mod-commandMode").wait_for()
        page.keyboard.press("j")
    with page.expect_response(
        lambda answer: answer.request.method == "PUT" and f"{name}.ipynb" in answer.url
    ):
        page.keyboard.press("Control+s")


class Formgrader:
    def __init__(self, lab):
        self.page = open_tab(lab, "Profesorado", "Formgrader")

    def row(self, text):
        return self.page.locator("#main-table tr", has_text=text)

    def show_assignments(self):
        self.page.get_by_role("link", name="Manage Assignments").click()

    def show_submissions(self, assignment):
        self.show_assignments()
        self.row(assignment).locator("td.num-submissions a").click()

    def set_deadline(self, assignment, utc):
        self.show_assignments()
        self.row(assignment).locator("td.edit a").click()
        self.page.locator(".modal-duedate").fill(utc)
        self.page.locator(".modal-timezone").fill("+0000")
        with self.page.expect_response(lambda answer: answer.request.method == "PUT"):
            self.page.locator("button.save").click()
        self.page.reload()

    def press(self, row, column):
        """Press a row's button, and return the log of its success."""
        self.row(row).locator(f"td.{column} a").click()
        dialog = self.page.locator("#success-modal, #error-modal")
        expect(dialog).to_have_css("opacity", "1")
        log = dialog.inner_text()
        assert dialog.get_attribute("id") == "success-modal", log
        self.page.reload()
        return log

    def mark(self, assignment, student, cell, points, comment):
        self.show_submissions(assignment)
        self.row(student).locator("td.student-name a").click()
        self.row(assignment).locator("td.name a").click()
        self.page.wait_for_load_state("networkidle")
        for field, value in ((f'input[id="{cell}"]', str(points)), (f'[id="{cell}-comment"]', comment)):
            with self.page.expect_response("**/nnetcourse/casilla") as answer:
                self.page.locator(field).fill(value)
                self.page.locator(field).blur()
            assert answer.value.ok, answer.value.text()
        self.page.go_back()
