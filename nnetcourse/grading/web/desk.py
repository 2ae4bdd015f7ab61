"""What the page asks for: a decision to store, and the paper to show next, which no other marker holds."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from nnetcourse.grading.course import rubric, stored
from nnetcourse.grading.course.directory import Course
from nnetcourse.grading.course.events import PAGE, Event
from nnetcourse.grading.course.journal import author
from nnetcourse.grading.course.renaming import group_key
from nnetcourse.grading.course.term import Term
from nnetcourse.grading.results.changes import settle
from nnetcourse.grading.results.markup import render
from nnetcourse.grading.web.board import REVIEW, Board
from nnetcourse.grading.web.papers import Paper
from nnetcourse.grading.web.versions import Clash
from nnetcourse.grading.web.writes import Draft, FlagEdit, ItemEdit, item_version

#: Seconds for which a paper is kept for a tab that has gone silent. An open one speaks every minute.
HOLD = 180
_COMMENTS = 40
#: By tab: the paper that it shows, its marker's name, and until when.
_HOLDS = dict[str, tuple[str, str, float]]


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
    flag: FlagEdit | None = None
    item: ItemEdit | None = None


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
        with self.settled():
            pass

    @contextmanager
    def settled(self) -> Iterator[Term]:
        """The locked term, with its views in step."""
        with self.term.locked() as term:
            term.released.cache_clear()
            term.read_policy()
            term.added.clear()
            settle(term, "")
            yield term

    def answer(self, assignment: str, request: PageRequest) -> dict[str, Any]:
        """Store the request's change, and draw the paper that it asks for. Raises `Clash`.

        If it returns, the change is on the disk, and ``saved`` is the version that it has left.
        """
        self.course.require(assignment)
        with self.term.locked() as term:
            board = self._boards.setdefault(assignment, Board(term, assignment)).follow()
            request = replace(request, marker=request.marker.strip()[:100] or author())
            term.add(replace(event, by=request.marker, via=PAGE) for event in _events(board, request))
            waiting = board.follow().waiting()
            pile = request.pile if request.pile in waiting else max(waiting, key=lambda p: waiting[p] > 0)
            papers = list(board.pile(pile).values())
            chosen = [paper for paper in papers if _passes(paper, request)]

            holds = self._other_holds(assignment, request.tab)
            held = {key: who for key, who, _ in holds.values()}
            paper = _destination(papers, {paper.key for paper in chosen}, request, held)
            if paper:
                holds[request.tab] = paper.key, request.marker, time.time() + HOLD
            self._holds_file(assignment).write_bytes(stored.dump(_HOLDS, holds))
            return {
                "html": _page(board, pile, chosen, paper, request, held),
                "pile": pile,
                "at": paper.key if paper else "",
                "seen": paper.version if paper else "",
                "saved": _saved(board, request),
            }

    def _holds_file(self, assignment: str) -> Path:
        (self.course.private / "cache").mkdir(exist_ok=True)
        return self.course.private / "cache" / f"{assignment}.holds.json"

    def _other_holds(self, assignment: str, tab: str) -> _HOLDS:
        holds = stored.cached(_HOLDS, self._holds_file(assignment)) or {}
        return {other: hold for other, hold in holds.items() if other != tab and hold[2] > time.time()}


def _events(board: Board, request: PageRequest) -> list[Event]:
    if request.save:
        return request.save.events(board)
    if request.flag:
        return request.flag.events(board)
    if request.item:
        if request.pile not in board.parts:
            raise Clash("Esa pregunta ya no se puntúa.")
        return request.item.events(board, board.parts[request.pile])
    return []


def _saved(board: Board, request: PageRequest) -> str:
    if request.save:
        return request.save.version(board)
    if request.item:
        part = board.parts[request.pile]
        return item_version(board.rubric(part)[request.item.id], part)
    return ""


def _groups(paper: Paper) -> dict[str, str]:
    """The names of its students' groups, by their keys."""
    return {group_key(name): name for student in paper.students for name in student.groups}


def _passes(paper: Paper, request: PageRequest) -> bool:
    if request.group and group_key(request.group) not in _groups(paper):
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
    groups = {key: name for one in papers for key, name in _groups(one).items()}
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
        groups=sorted(groups.values()),
        wholes=board.whole_grades(paper) if paper else [],
        item_version=item_version,
        new_id=rubric.new_id(board.rubric(part)),
        items=[item for item in board.rubric(part).values() if uses[item.id] or not item.retired],
        uses=uses,
        comments=[text for text, _ in comments.most_common(_COMMENTS)],
    )
