"""A made-up class for tarea0_xor, and the ways in which its copiers hide."""

import ast
import random
import re
from pathlib import Path

RINGS = (2, 2, 2, 3, 3, 4, 5, 8, 12, 40)
_JUNK = (
    "aux{n} = {n}",
    "print('paso {n}', {x})",
    "pass",
    "assert {x} is not None",
    "{x} = {x}",
    "{x} = {x} * 1",
    "_ = [k * {n} for k in range({n})]",
    "if False:\n    print({n})",
    "if {x} is None:\n    return None",
    "for k{n} in range(0):\n    pass",
    "copia{n} = np.array({x}).size + {n}",
    "if np.size({x}) == -{n}:\n    return {x}",
    "{x}, otro{n} = {x}, {n}",
    "for _ in range({n}):\n    continue",
    "def nada{n}(q):\n    return q * {n} + len(q)",
    "lista{n} = []\nlista{n}.append({n})",
)


def independent(*halves):
    """By student and by part, the model-written answers in ``data/``."""
    found = {}
    for half in halves:
        text = (Path(__file__).parent / "data" / f"xor_class_{half}.txt").read_text("utf-8")
        for student, own in _sections(text, "####").items():
            found[student] = _sections(own, "#%%")
    return found


def _sections(text, marker):
    pieces = re.split(rf"(?m)^{marker} (\S+)\n", text)
    return dict(zip(pieces[1::2], pieces[2::2], strict=True))


def _names(node, *contexts):
    return {n.id for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, contexts)}


def _blocks(function):
    return [node.body for node in ast.walk(function) if isinstance(node, ast.FunctionDef | ast.For)]


def rename(function, rng):
    own = _names(function, ast.Store) | {n.arg for n in ast.walk(function) if isinstance(n, ast.arg)}
    new = {
        name: f"{rng.choice(['v', 'mi_', 'val'])}{rng.randrange(99)}_{n}"
        for n, name in enumerate(sorted(own))
    }
    for node in ast.walk(function):
        if isinstance(node, ast.Name):
            node.id = new.get(node.id, node.id)
        elif isinstance(node, ast.arg):
            node.arg = new[node.arg]


def junk(function, rng):
    for _ in range(rng.randint(1, 4)):
        line = rng.choice(_JUNK).format(n=rng.randrange(100), x=rng.choice(function.args.args).arg)
        body = rng.choice(_blocks(function))
        place = rng.randrange(len(body))
        body[place:place] = ast.parse(line).body


def reorder(function, rng):
    for body in _blocks(function):
        for _ in range(3 * (len(body) - 1)):
            place = rng.randrange(len(body) - 1)
            one, other = pair = body[place : place + 2]
            written = _names(one, ast.Store) | _names(other, ast.Store)
            used = _names(one, ast.Load, ast.Store) & _names(other, ast.Load, ast.Store)
            if all(isinstance(each, ast.Assign) for each in pair) and not written & used:
                body[place : place + 2] = other, one


def commute(function, rng):
    for node in ast.walk(function):
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Mult) and rng.random() < 0.5:
            node.left, node.right = node.right, node.left


def name_the_result(function, rng):
    if isinstance(last := function.body[-1], ast.Return) and rng.random() < 0.7:
        function.body[-1:] = ast.parse(f"salida_final = {ast.unparse(last.value)}\nreturn salida_final").body


DISGUISES = (rename, junk, reorder, commute, name_the_result)


def disguised(source, rng, disguises=DISGUISES):
    """With any disguise, the comments and the layout go too."""
    if not disguises:
        return source
    try:
        tree = ast.parse(source)
    except SyntaxError:
        return source
    for function in (node for node in tree.body if isinstance(node, ast.FunctionDef)):
        for disguise in disguises:
            disguise(function, rng)
    return f"# Versión {rng.randrange(1000)}\n{ast.unparse(tree)}"


def reworded(text, rng):
    """Other figures, the sentences in another order, and a word slipped in here and there."""
    sentences = re.split(r"(?<=\.) ", re.sub(r"0\.\d{3,}", lambda _: f"{rng.random():.4f}", text))
    rng.shuffle(sentences)
    words = " ".join(sentences).split()
    return " ".join(word + " pues" * (rng.random() < 0.05) for word in words)


def planted(answers, seed, *, replacing, sizes=RINGS):
    """The class, shuffled, and its rings. The copiers take others' places, or come on top of them.

    Each hides in ways of their own. In half of the rings only the code is copied.
    """
    rng, answers, rings = random.Random(seed), dict(answers), []
    done = [id for id, own in answers.items() if not any("NotImplemented" in text for text in own.values())]
    sources = rng.sample(done, len(sizes))
    others = rng.sample(rest := [id for id in answers if id not in sources], len(rest))
    for source, size in zip(sources, sizes, strict=True):
        ring, with_prose = {source}, rng.random() < 0.5
        for number in range(1, size):
            ring.add(id := others.pop() if replacing else f"{source}-{number}")
            own, disguises = dict(answers.get(id, {})), [one for one in DISGUISES if rng.random() < 0.6]
            for part, text in answers[source].items():
                if not part.startswith("pregunta"):
                    own[part] = disguised(text, rng, disguises)
                elif with_prose:
                    own[part] = reworded(text, rng)
            answers[id] = own
        rings.append(ring)
    return dict(rng.sample(list(answers.items()), len(answers))), rings


def scored(leads, rings):
    """The rings that no lead has whole, and the leads that name anyone outside one ring."""
    named = [set(lead.students) for lead in leads if not lead.library]
    missed = [ring for ring in rings if not any(ring <= lead for lead in named)]
    false = [lead for lead in leads if lead.library or not any(set(lead.students) <= ring for ring in rings)]
    return missed, false
