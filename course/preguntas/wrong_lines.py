"""The questions that ask which line of a program is wrong."""

from collections.abc import Sequence

from nnetcourse.questions import Dice, Slip, Variant
from nnetcourse.questions.writing import code


def wrong_line(dice: Dice, statement: str, lines: Sequence[tuple[str, Sequence[str], str, str]]) -> Variant:
    """Each of the ``lines`` comes with its faulty forms, a name for its job, and what it has to do."""
    wrong = dice.integer(1, len(lines))
    right, faulty, _, duty = lines[wrong - 1]
    shown = [dice.choice(faulty) if n == wrong else line[0] for n, line in enumerate(lines, 1)]
    return Variant(
        statement + code("\n".join(shown), numbered=True),
        f"La {wrong}",
        f"{duty[0].upper()}{duty[1:]}: `{right}`.",
        [
            Slip(f"dudar de {job}".replace("de el ", "del "), f"La {n}", f"Esa línea está bien: {why}.")
            for n, (_, _, job, why) in enumerate(lines, 1)
            if n != wrong
        ],
        shuffle=False,
    )
