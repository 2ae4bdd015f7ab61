"""Two markers on a slow line play a random game on three answers, and the course is what their pages said."""

import os
import random
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from nnetcourse.grading.commands.history import history
from nnetcourse.grading.course.events import PAGE, Mark, RubricItem
from nnetcourse.grading.results.changes import opened
from tests.marking import pages
from tests.marking.helpers import a_class, served
from tests.office.helpers import XOR, marks_of

#: A longer game, or another, can be asked for.
SEED, TURNS = int(os.environ.get("MARKERS_SEED", "1")), int(os.environ.get("MARKERS_TURNS", "24"))
BLANK = {"items": [], "points": "", "comment": ""}


@dataclass
class Write:
    """``target`` is a student or an item; ``before`` is what the page showed of it."""

    target: str
    before: object
    after: object
    by: str
    is_undo: bool = False


@dataclass
class Player:
    name: str
    page: object
    undoable: list = field(default_factory=list)

    def is_dirty(self):
        return pages.boxes(self.page) != pages.drawn_boxes(self.page)

    def mark(self, rng):
        page = self.page
        pages.type_ahead(page, *rng.choice([rng.sample("1234", 2), [rng.choice("1234")], ["0"]]))
        if rng.random() < 0.4:
            pages.type_ahead(page, "c", (f"{self.name}{rng.randrange(100)}.",), "Escape")
        write = Write(pages.student(page), pages.drawn_boxes(page), pages.boxes(page), self.name)
        page.keyboard.press(rng.choice(["ArrowLeft", "ArrowRight"]))
        return write if write.before != write.after else None

    def edit(self, rng):
        id, points = rng.choice("AB"), rng.choice(["-0,5", "0,1", "0,25", "0,75", "1,5"])
        before = self.page.get_attribute(f"[data-edit={id}]", "data-points")
        self.page.click(f"[data-edit={id}]")
        pages.type_ahead(self.page, (points,), "Enter")
        return Write(id, before, points, self.name)

    def undo(self, rng):
        was_dirty = self.is_dirty()
        self.page.keyboard.press("z")
        if was_dirty or not self.undoable:
            return None
        done = self.undoable.pop()
        return Write(done.target, done.after, done.before, self.name, is_undo=True)

    def reload(self, rng):
        self.page.keyboard.press(rng.choice("1234"))
        draft = pages.boxes(self.page)
        self.page.reload()
        pages.settled(self.page)
        assert pages.boxes(self.page) == draft
        self.undoable.clear()

    def is_confirmed(self, write):
        """Either the page says that it is saved, or it says why not."""
        pages.settled(self.page)
        if self.page.is_visible("#editor"):
            self.page.keyboard.press("Escape")
        if not write:
            return False
        if self.page.is_visible("#alert"):
            assert self.page.inner_text("#alert").startswith(("No se ha guardado.", "No se ha deshecho."))
            return False
        assert (
            self.page.inner_text("#status") == ("Deshecho ✓" if write.is_undo else "Guardado ✓")
            or self.is_dirty()
        )
        if not write.is_undo:
            self.undoable.append(write)
        return True


def number(text):
    return float(text.replace(",", "."))


def take(writes, state, authors):
    """Apply one turn's confirmed writes. Each started from the present value, or found its own."""
    for write in sorted(writes, key=lambda write: write.before != state[write.target]):
        old = state[write.target]
        assert old in (write.before, write.after), f"{write} overwrote {old} unseen"
        is_same_score = isinstance(old, dict) and old | {"comment": ""} == write.after | {"comment": ""}
        if old != write.after and not is_same_score:
            authors[write.target] = {other.by for other in writes if other.after == write.after}
        state[write.target] = write.after


def points_of(marking, state):
    if marking["items"]:
        return min(2, max(0, sum(number(state[id]) for id in marking["items"])))
    return number(marking["points"]) if marking["points"] else None


def test_the_grades_are_what_the_pages_confirmed(course, tmp_path, browser):
    rng, ids = random.Random(SEED), a_class(course, tmp_path, 3)
    state, authors, seen = dict.fromkeys(ids, BLANK) | dict.fromkeys("ABCD", "0,5"), {}, Counter()
    with ExitStack() as stack:
        server, address = stack.enter_context(served(course, tmp_path))
        window = pages.window(browser)
        players = [Player(n, pages.slow_down(pages.marker(window, address, n))) for n in ("Marta", "Pau")]
        for turn in range(1, TURNS + 1):
            moves = rng.choices([Player.mark, Player.edit, Player.undo, Player.reload], [10, 4, 5, 1], k=2)
            writes = [move(player, rng) for move, player in zip(moves, players, strict=True)]
            if turn % 10 == 0:  # with both requests on their way
                server.kill()
                server.wait()
                server, _ = stack.enter_context(served(course, tmp_path, urlsplit(address).port))
            confirmed = [w for w, player in zip(writes, players, strict=True) if player.is_confirmed(w)]
            take(confirmed, state, authors)
            seen.update(move.__name__ for move in moves)
            seen.update(confirmed=len(confirmed), refused=len(list(filter(None, writes))) - len(confirmed))
    print(seen)
    assert all(seen[what] for what in ("mark", "edit", "undo", "reload", "confirmed", "refused"))

    for id, standing in marks_of(course).items():
        answer = standing.items[-1]
        assert (answer.points, answer.comment) == (points_of(state[id], state), state[id]["comment"].strip())
    with opened(course, "test") as term:
        events = [e for e in term.journal.events if isinstance(e, Mark | RubricItem) and e.via == PAGE]
    last = {event.student or event.id: event.by for event in events}
    assert last.keys() == authors.keys() and all(last[target] in authors[target] for target in last)
    for id in last.keys() & ids:
        assert f"{last[id]} (página de puntuar)" in str(history(course, XOR, id))
