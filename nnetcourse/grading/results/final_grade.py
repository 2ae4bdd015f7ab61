"""The final grade, as a function of one person's standings and the course's rules."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime

from nnetcourse.grading.results.standings import Standing
from nnetcourse.spanish import number, rounded

ABSENT = "No presentado"
_LABELS = ((9, "Sobresaliente"), (7, "Notable"), (5, "Aprobado"), (0, "Suspenso"))


@dataclass(frozen=True)
class Final:
    #: Unrounded. None while it may still change; and for someone ``absent``, what their nothing comes to.
    value: float | None
    remarks: tuple[str, ...] = ()
    absent: bool = False

    @property
    def grade(self) -> float | None:
        """As the official list has it."""
        return None if self.value is None or self.absent else rounded(self.value, 1)

    @property
    def label(self) -> str:
        if (grade := self.grade) is None:
            return ABSENT * self.absent
        return next(label for least, label in _LABELS if grade >= least)


@dataclass(frozen=True)
class Component:
    """An assignment that has a weight, with those that resit it."""

    name: str
    weight: float
    minimum: float = 0
    resits: tuple[str, ...] = ()
    #: It is needed, and nobody has a mark in it yet.
    awaited: bool = False

    @property
    def counts(self) -> bool:
        return bool(self.weight or self.minimum)

    @property
    def chances(self) -> tuple[str, ...]:
        return self.name, *self.resits


@dataclass(frozen=True)
class Scheme:
    components: tuple[Component, ...]
    cap: float
    #: Whoever has none of these is absent.
    sittings: frozenset[str]

    @property
    def total(self) -> float:
        return sum(one.weight for one in self.components)

    def final(self, own: Mapping[str, Standing], now: datetime) -> Final:
        """What was not handed in counts as 0. There is no grade while any that counts may still change."""
        counting = [one for one in self.components if one.counts]
        if obstacles := tuple(text for one in counting for text in _obstacles(one, own, now)):
            return Final(None, obstacles)
        total, missing, missed, remarks = 0.0, [], [], []
        for one in counting:
            grades = {name: grade for name in one.chances if (grade := own[name].exact) is not None}
            best = max(grades.values(), default=0)
            total += one.weight * best
            if not grades:
                missing.append(one.name)
            elif (source := max(grades, key=grades.__getitem__)) != one.name:
                remarks.append(f"{one.name}: cuenta el {number(best)} de {source}.")
            if rounded(best) < one.minimum:
                missed.append(f"{one.name}: no llega al mínimo de {number(one.minimum)}.")
        mean = total / self.total
        if missing:
            remarks.append(f"Cuenta como 0, sin entrega: {', '.join(missing)}.")
        if missed and mean > self.cap:
            missed.append(f"La media, {number(mean)}, queda en {number(self.cap)}.")
            mean = self.cap
        absent = all(own[name].grade is None for name in self.sittings)
        return Final(mean, (*missed, *remarks), absent)

    def rule(self) -> Iterator[str]:
        """In words, a sentence at a time."""
        shares = (f"{c.name}, {number(100 * c.weight / self.total)} %" for c in self.components if c.weight)
        yield f"Media ponderada: {'; '.join(shares)}. Lo no entregado cuenta como 0."
        for one in self.components:
            if one.resits:
                yield f"En {one.name} cuenta la mejor nota de: {', '.join(one.chances)}."
            if one.minimum:
                yield f"Sin un {number(one.minimum)} en {one.name}, la nota no pasa de {number(self.cap)}."
        yield f"{ABSENT}: quien no tiene nota en ninguna de {', '.join(sorted(self.sittings))}."
        yield (
            "La media se redondea una sola vez, a un decimal (4,95 es 5,0), y de ahí sale la calificación: "
            "Aprobado desde 5, Notable desde 7 y Sobresaliente desde 9."
        )


def _obstacles(one: Component, own: Mapping[str, Standing], now: datetime) -> Iterator[str]:
    """Nobody has to take a resit, so its deadline holds no grade back."""
    if one.awaited:
        yield f"{one.name}: Aún no tiene notas."
    for name in one.chances:
        standing = own[name]
        if standing.grade is None and standing.reasons:
            yield f"{name}: {standing.motive}"
        elif standing.grade is None and name == one.name and standing.due and standing.due > now:
            yield f"{name}: Su plazo sigue abierto."
