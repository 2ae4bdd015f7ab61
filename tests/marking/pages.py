"""The marking page in a browser."""

import time

from tests.marking.helpers import press
from tests.visuals.jupyterlab import PATIENCE

LATENCY = 300
_BOXES = """property => ({
    items: [...document.querySelectorAll(".line input")].filter(b => b[property[0]]).map(b => b.value),
    points: document.querySelector("#points")[property[1]],
    comment: document.querySelector("#comment")[property[1]],
})"""


def window(browser):
    """Its tabs share their storage."""
    context = browser.new_context(viewport={"width": 1366, "height": 680})
    context.set_default_timeout(PATIENCE)
    return context


def tab(context, address):
    page = context.new_page()
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(address)
    return page


def marker(context, address, name):
    """A tab with this name at its top, that shows the students' names."""
    page = tab(context, address)
    page.wait_for_selector("nav")
    page.fill("#marker", name)
    press(page, "Escape", "n")
    return page


def slow_down(page):
    session = page.context.new_cdp_session(page)
    session.send("Network.enable")
    conditions = {"offline": False, "latency": LATENCY, "downloadThroughput": -1, "uploadThroughput": -1}
    session.send("Network.emulateNetworkConditions", conditions)
    return page


def type_ahead(page, *keys):
    """Press them all without waiting. A tuple holds text to be typed."""
    for key in keys:
        if isinstance(key, tuple):
            page.keyboard.type(*key)
        else:
            page.keyboard.press(key)


def settled(page):
    """Wait until no request is on its way, and none is to be tried again."""
    page.wait_for_function(
        """() => document.querySelector("nav") && !document.querySelector("#desk").inert
            && !document.querySelector("#alert").textContent.includes("se reintenta")"""
    )


def student(page):
    return page.inner_text("#who").split("(")[1].rstrip(")")


def visit(page, id):
    while student(page) != id:
        press(page, "ArrowRight")


def boxes(page):
    return page.evaluate(_BOXES, ["checked", "value"])


def drawn_boxes(page):
    """As the server drew them."""
    return page.evaluate(_BOXES, ["defaultChecked", "defaultValue"])


def eventually(check):
    deadline = time.monotonic() + PATIENCE / 1000
    while not check():
        assert time.monotonic() < deadline
        time.sleep(0.1)
