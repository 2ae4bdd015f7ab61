"""What a marker can change on the page. Each change gives the events that store it."""

from dataclasses import dataclass, field

from nnetcourse.errors import CourseError
from nnetcourse.grading.course import rubric
from nnetcourse.grading.course.events import Event, Flag, RubricItem
from nnetcourse.grading.course.released import Part
from nnetcourse.grading.web import versions
from nnetcourse.grading.web.board import Board
from nnetcourse.grading.web.papers import Marking, Paper, decimal, digest
from nnetcourse.spanish import number

_MAX_ITEMS, _MAX_WORDS = 100, 1000


def _paper(board: Board, key: str) -> Paper:
    if paper := board.find(key):
        return paper
    raise versions.Clash("Esa respuesta ya no cuenta: ha cambiado la entrega, o su pregunta.")


@dataclass(frozen=True)
class Draft:
    """A paper's boxes. ``seen`` is the version of the paper that they started from."""

    key: str
    seen: str = ""
    items: tuple[str, ...] = ()
    points: str = ""
    comment: str = ""
    #: By id, the version in which the page showed each of its items.
    items_seen: dict[str, str] = field(default_factory=dict)
    #: The versions of the whole grades that the page showed beside it. None for an undo, which needs none.
    wholes_seen: tuple[str, ...] | None = None

    @property
    def marking(self) -> Marking:
        return Marking(tuple(dict.fromkeys(self.items)), decimal(self.points), self.comment.strip())

    def events(self, board: Board) -> list[Event]:
        paper, new = _paper(board, self.key), self.marking
        explanation = f"Ha cambiado desde que la viste: {paper.in_words}."
        if not versions.is_needed(
            seen=self.seen, now=paper.version, wanted=new.version, explanation=explanation
        ):
            return []
        for whole in board.whole_grades(paper):
            is_unseen = self.wholes_seen is not None and whole.version not in self.wholes_seen
            if is_unseen and whole.points is not None:
                raise versions.Clash(
                    f"{whole.by} le ha puesto una nota entera de {number(whole.points)}. Mientras no se "
                    "quite, estos puntos no cuentan."
                )
        items = board.rubric(paper.part)
        for id, seen in self.items_seen.items():
            if paper.part and item_version(items.get(id), paper.part) != seen:
                raise versions.Clash(_news(items.get(id), paper.part, "cambiado un criterio que le pones"))
        return list(paper.events(new, items))

    def version(self, board: Board) -> str:
        return _paper(board, self.key).version


@dataclass(frozen=True)
class FlagEdit:
    """A flag has two states, so one that has changed is already as the write wants it."""

    key: str
    raised: bool

    def events(self, board: Board) -> list[Event]:
        first, events = board.standings.released.notebooks[0].name, list[Event]()
        for student in _paper(board, self.key).students:
            flagged = board.standings.flagged(student.id)
            for notebook in {first} - flagged if self.raised else flagged:
                events.append(
                    Flag(
                        assignment=board.assignment, student=student.id, notebook=notebook, raised=self.raised
                    )
                )
        return events


def _news(item: RubricItem | None, part: Part, what: str) -> str:
    """For a marker who has not seen it, ``what`` has been done to the item, and by whom."""
    if not item:
        return "La rúbrica ha cambiado desde que la viste."
    who = item.by or "El cuaderno de source/"
    if item.retired:
        return f"{who} ha retirado el criterio «{item.text}»."
    return f"{who} ha {what}: dice «{item.text}» y vale {number(item.on(part.points))}."


def item_version(item: RubricItem | None, part: Part) -> str:
    """Empty for an item that does not exist."""
    return digest(item.text, f"{item.on(part.points) + 0:.6g}", item.retired) if item else ""


@dataclass(frozen=True)
class ItemEdit:
    """One item of a rubric. A new one has the first id that is free, and no version ``seen``."""

    text: str
    points: str
    id: str
    seen: str = ""
    retired: bool = False

    def events(self, board: Board, part: Part) -> list[Event]:
        items = board.rubric(part)
        old, new = items.get(self.id), self._item(board, part)
        news = _news(old, part, "cambiado ese criterio" if self.seen else "añadido otro criterio")
        now, wanted = item_version(old, part), item_version(new, part)
        if not versions.is_needed(seen=self.seen, now=now, wanted=wanted, explanation=news):
            return []
        if not old and self.id != rubric.new_id(items):
            raise versions.Clash(news)
        if not old and len(items) >= _MAX_ITEMS:
            raise CourseError(f"Una rúbrica admite {_MAX_ITEMS} criterios.")
        offered = (item.text for item in items.values() if item is not old and not item.retired)
        if not new.retired and new.text.casefold() in map(str.casefold, offered):
            raise CourseError("Ya hay un criterio con ese texto. Para cambiar sus puntos, pulsa su ✎.")
        return [new]

    def _item(self, board: Board, part: Part) -> RubricItem:
        text, points = " ".join(self.text.split()), decimal(self.points)
        if not 0 < len(text) <= _MAX_WORDS:
            raise CourseError(f"Un criterio necesita un texto, de hasta {_MAX_WORDS} caracteres.")
        if points is None or abs(points) > part.points:
            most = number(part.points)
            raise CourseError(f"Un criterio vale entre −{most} y {most} puntos.")
        old = board.rubric(part).get(self.id)
        return RubricItem(
            assignment=board.assignment,
            part=part.cell,
            id=self.id,
            text=text,
            points=points,
            out_of=part.points,
            listed=old.listed if old else None,
            retired=self.retired,
        )
