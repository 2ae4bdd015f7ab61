"""What the page asks for: a decision to store, and the paper to show next, which no other marker holds."""

import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from nnetcourse.errors import CourseError
from nnetcourse.grading.course import rubric, stored
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.events import PAGE, Event, Flag, RubricItem
from nnetcourse.grading.course.journal import author
from nnetcourse.grading.course.term import Term
from nnetcourse.grading.results.changes import settle
from nnetcourse.grading.results.markup import render
from nnetcourse.grading.web.board import REVIEW, Board
from nnetcourse.grading.web.papers import Marking, Paper, decimal
from nnetcourse.spanish import number

#: Seconds for which a paper is kept for a tab that has gone silent. An open one speaks every minute.
HOLD = 180
_COMMENTS, _MAX_ITEMS, _MAX_WORDS = 40, 100, 1000
#: By tab: the paper that it shows, its marker's name, and until when.
_HOLDS = dict[str, tuple[str, str, float]]


@dataclass(frozen=True)
class Draft:
    """A paper's boxes. ``seen`` is the version of the marking that they started from."""

    key: str
    seen: str = ""
    items: tuple[str, ...] = ()
    points: str = ""
    comment: str = ""

    @property
    def marking(self) -> Marking:
        return Marking(tuple(dict.fromkeys(self.items)), decimal(self.points), self.comment.strip())


@dataclass(frozen=True)
class ItemEdit:
    """With no ``id``, a new item."""

    text: str
    points: str
    id: str = ""
    retired: bool = False


@dataclass(frozen=True)
class PageRequest:
    tab: str
    marker: str = ""
    pile: str = ""
    #: The key of the paper on show.
    at: str = ""
    go: Literal["stay", "next", "previous", "waiting", "leave"] = "stay"
    group: str = ""
    #: ``flagged``, or the id of a rubric's item.
    only: str = ""
    names: bool = False
    save: Draft | None = None
    flag: bool | None = None
    item: ItemEdit | None = None


@dataclass
class Clash(CourseError):
    """The paper is not as the marker saw it. ``seen`` is its version now; empty if the answer is another."""

    message: str
    seen: str = field(default="")

    def __str__(self) -> str:
        return self.message


class Desk:
    """One for the server, used by one thread at a time."""

    def __init__(self, course: Course) -> None:
        self.course, self._boards = course, dict[str, Board]()
        self._term: Term | None = None

    @property
    def term(self) -> Term:
        self._term = self._term or Term(self.course, PAGE)
        return self._term

    def publish(self) -> None:
        """Bring the grades, the students' pages and Formgrader in step with what has been stored."""
        with self.term.locked() as term:
            term.released.cache_clear()
            term.read_policy()
            term.added.clear()
            settle(term, "")

    def answer(self, assignment: str, request: PageRequest) -> dict[str, Any]:
        """If it returns, whatever was to be saved is on the disk."""
        self.course.require(assignment)
        with self.term.locked() as term:
            board = self._boards.setdefault(assignment, Board(term, assignment)).follow()
            waiting, marker = board.waiting(), request.marker.strip()[:100] or author()
            pile = request.pile if request.pile in waiting else max(waiting, key=lambda p: waiting[p] > 0)
            events = [replace(event, by=marker, via=PAGE) for event in _decisions(board, pile, request)]
            term.add(events)
            papers = list(board.follow().pile(pile).values())
            file = self.course.private / "cache" / f"{assignment}.holds.json"
            holds: Any = stored.cached(_HOLDS, file) or {}
            holds = {tab: h for tab, h in holds.items() if tab != request.tab and h[2] > time.time()}
            held = {key: who for key, who, _ in holds.values()}
            chosen = [paper for paper in papers if _passes(paper, request)]
            paper = _destination(papers, {paper.key for paper in chosen}, request, held)
            if paper:
                holds[request.tab] = paper.key, marker, time.time() + HOLD
            file.parent.mkdir(exist_ok=True)
            file.write_bytes(stored.dump(_HOLDS, holds))
            saved = request.save and board.find(request.save.key)
            return {
                "html": _page(board, pile, chosen, paper, request, held),
                "pile": pile,
                "at": paper.key if paper else "",
                "seen": paper.marking.version if paper else "",
                "saved": saved.marking.version if saved else "",
            }


def _decisions(board: Board, pile: str, request: PageRequest) -> Iterable[Event]:
    if draft := request.save:
        new, paper = draft.marking, board.find(draft.key)
        if not paper:
            raise Clash("La entrega ha cambiado, y esta respuesta ya no cuenta. Pulsa Esc para seguir.")
        # The same again is a request whose reply was lost.
        if (now := paper.marking.version) != new.version:
            if now != draft.seen:
                given = "sin puntos" if paper.points is None else f"con {number(paper.points)}"
                said = f"{paper.by or 'Otra persona'} la ha dejado {given} mientras la tenías abierta."
                raise Clash(f"{said} Pulsa Intro para poner lo tuyo, o Esc para ver lo suyo.", now)
            yield from paper.events(new, board.rubric(paper.part))
    if request.flag is not None and (paper := board.find(request.at)):
        names = [notebook.name for notebook in board.standings.released.notebooks]
        for student in paper.students:
            for name in names[:1] if request.flag else board.standings.flagged(student.id):
                yield Flag(
                    assignment=board.assignment, student=student.id, notebook=name, raised=request.flag
                )
    if request.item and pile in board.parts:
        yield from _edited(board, pile, request.item)


def _edited(board: Board, pile: str, edit: ItemEdit) -> list[RubricItem]:
    part, text, points = board.parts[pile], " ".join(edit.text.split()), decimal(edit.points)
    items = board.rubric(part)
    if not 0 < len(text) <= _MAX_WORDS:
        raise CourseError(f"Un criterio necesita un texto, de hasta {_MAX_WORDS} caracteres.")
    if points is None or abs(points) > part.points:
        raise CourseError(f"Un criterio vale entre −{number(part.points)} y {number(part.points)} puntos.")
    old = items.get(edit.id) or next((item for item in items.values() if item.text == text), None)
    if not old and len(items) >= _MAX_ITEMS:
        raise CourseError(f"Una rúbrica admite {_MAX_ITEMS} criterios.")
    new = RubricItem(
        assignment=board.assignment,
        part=pile,
        id=old.id if old else rubric.new_id(items),
        text=text,
        points=points,
        out_of=part.points,
        listed=old.listed if old else None,
        retired=edit.retired,
    )
    return [new] * (new != old)


def _passes(paper: Paper, request: PageRequest) -> bool:
    if request.group and all(student.group != request.group for student in paper.students):
        return False
    return paper.flagged if request.only == "flagged" else request.only in ("", *paper.marking.items)


def _destination(papers: list[Paper], chosen: set[str], request: PageRequest, held: dict) -> Paper | None:
    here = next((place for place, paper in enumerate(papers) if paper.key == request.at), None)
    if request.go == "leave":
        return None
    if here is not None and request.go == "stay":
        return papers[here]
    ahead = papers if here is None else papers[here + 1 :] + papers[: here + 1]
    ahead = [paper for paper in ahead if paper.key in chosen]
    if request.go == "previous":
        return next((p for p in reversed(ahead) if p.key != request.at), next(iter(ahead), None))
    # With a filter on what has been said already, there may be nothing unmarked to go to.
    if request.go == "next" or request.only:
        return next(iter(ahead), None)
    free = [paper for paper in ahead if paper.waiting and paper.key not in held]
    # A second marker starts far from the first, so that each has runs of like answers.
    company = here is None and any(paper.key in held for paper in papers)
    return free[len(free) // 2 if company else 0] if free else None


def _page(
    board: Board, pile: str, chosen: list[Paper], paper: Paper | None, request: PageRequest, held: dict
) -> str:
    papers, part = board.pile(pile).values(), paper.part if paper else board.parts.get(pile)
    uses = Counter(id for one in papers for id in one.marking.items)
    comments = Counter(one.marking.comment for one in papers if one.marking.comment)
    return render(
        "desk.html",
        __package__,
        board=board,
        pile=pile,
        review=REVIEW,
        part=part,
        paper=paper,
        result=paper and board.in_full(paper),
        request=request,
        chosen=chosen,
        place=next((place for place, one in enumerate(chosen, 1) if one is paper), 0),
        left=sum(one.waiting for one in chosen),
        holder=paper and held.get(paper.key),
        groups=sorted({student.group for one in papers for student in one.students} - {""}),
        items=[item for item in board.rubric(part).values() if uses[item.id] or not item.retired],
        uses=uses,
        comments=[text for text, _ in comments.most_common(_COMMENTS)],
    )
