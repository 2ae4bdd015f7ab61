"""What the code between a check's markers does with the answer, as far as its text tells."""

import ast
from collections.abc import Collection

_PRINTING = ("print", "display")


def mentions(node: ast.AST, names: Collection[str]) -> bool:
    return any(isinstance(each, ast.Name) and each.id in names for each in ast.walk(node))


def variables(node: ast.AST, context: type[ast.expr_context]) -> set[str]:
    """Those that it reads, if ``context`` is ``ast.Load``; or that it sets, if it is ``ast.Store``."""
    return {
        each.id for each in ast.walk(node) if isinstance(each, ast.Name) and isinstance(each.ctx, context)
    }


def set_by(node: ast.AST) -> set[str]:
    defined = {each.name for each in ast.walk(node) if isinstance(each, ast.FunctionDef | ast.ClassDef)}
    return variables(node, ast.Store) | defined


def flows(tree: ast.AST) -> list[tuple[ast.AST, set[str]]]:
    """Each piece of code whose value is kept, with the variables that keep it."""
    found: list[tuple[ast.AST, set[str]]] = []
    for node in ast.walk(tree):
        match node:
            case ast.Assign() | ast.AugAssign() | ast.AnnAssign() | ast.NamedExpr() if node.value:
                found.append((node.value, variables(node, ast.Store) | _holders(node)))
            case ast.For(target, source) | ast.withitem(source, ast.expr() as target):
                found.append((source, variables(target, ast.Store)))
            case ast.FunctionDef(function) | ast.ClassDef(function):
                found.append((node, {function}))
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(holder), "append" | "add" | "extend" | "update"))):
                found.append((node, {holder}))
    return found


def derived(tree: ast.AST, names: Collection[str], but: Collection[str] = ()) -> set[str]:
    """These names, and each variable whose value may come from them, other than through those in ``but``."""
    found, every = set(names), flows(tree)
    while True:
        reached = {each for source, targets in every if mentions(source, found) for each in targets}
        if not (more := reached.difference(found, but)):
            return found
        found |= more


def _holders(assignment: ast.AST) -> set[str]:
    """``a``, of ``a[0] = 1``."""
    return {
        node.value.id
        for node in ast.walk(assignment)
        if isinstance(node, ast.Subscript)
        and isinstance(node.ctx, ast.Store)
        and isinstance(node.value, ast.Name)
    }


def can_be_unrolled(loop: ast.For) -> bool:
    return not loop.orelse and not any(isinstance(each, ast.Break | ast.Continue) for each in ast.walk(loop))


def printed(node: ast.AST) -> list[ast.expr] | None:
    """If it is a call to ``print``, the values that it shows, without the words around them."""
    match node:
        case ast.Call(ast.Name(function), arguments) if function in _PRINTING:
            return [value for argument in arguments for value in _values_in(argument)]
    return None


def _values_in(node: ast.expr) -> list[ast.expr]:
    match node:
        case ast.Constant():
            return []
        case ast.JoinedStr(parts):
            return [value for part in parts for value in _values_in(part)]
        case ast.FormattedValue(value, format_spec=None):
            return [value]
        case ast.FormattedValue():  # it may round
            return [ast.JoinedStr([node])]
    return [node]


def with_results_shown(region: str, name: str) -> ast.Module:
    """A function's cases, with an expression in place of each assignment of a result that nothing reads."""
    tree = ast.parse(region)
    read, sources = variables(tree, ast.Load), derived(tree, [name])
    for node in ast.walk(tree):
        if isinstance(node, ast.AugAssign):
            read |= variables(node.target, ast.Store)

    class Showing(ast.NodeTransformer):
        def visit_Assign(self, node: ast.Assign) -> ast.stmt:
            is_unread = all(isinstance(each, ast.Name) and each.id not in read for each in node.targets)
            return ast.Expr(node.value) if is_unread and mentions(node.value, sources) else node

    return Showing().visit(tree)


def shows_only_results(tree: ast.AST, name: str) -> bool:
    """Whether all that these cases show of a function is what its calls return, just as they return it."""
    sources = derived(tree, [name])
    results = {
        target.id
        for node in ast.walk(tree)
        if isinstance(node, ast.Assign) and _is_call(node.value, name)
        for target in node.targets
        if isinstance(target, ast.Name)
    }
    for node in ast.walk(tree):  # but for those that are then made into something else
        if isinstance(node, ast.Assign | ast.AugAssign) and not _is_call(node.value, name):
            results -= variables(node, ast.Store)
    if _changes_after_keeping(tree, name):
        return False

    def is_plain(node: ast.expr) -> bool:
        if _is_call(node, name) or not mentions(node, sources):
            return True
        if (values := printed(node)) is not None:
            return all(map(is_plain, values))
        match node:
            case ast.Name(variable):
                return variable in results
            case ast.Tuple(items) | ast.List(items):
                return all(map(is_plain, items))
            case ast.ListComp(item, loops):
                return is_plain(item) and not any(mentions(loop, sources) for loop in loops)
            case ast.Compare(left, [ast.Eq()], [right]):  # the reference's result says more, with a tolerance
                return (
                    is_plain(left)
                    and is_plain(right)
                    and not (mentions(left, sources) and mentions(right, sources))
                )
        return False

    shown = [node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)]
    shown += [node.test for node in ast.walk(tree) if isinstance(node, ast.Assert)]
    return all(map(is_plain, shown))


def _changes_after_keeping(tree: ast.AST, name: str) -> bool:
    """Whether they change an object once a variable has a result, which may be part of it or hold it."""
    assignments = (node for node in ast.walk(tree) if isinstance(node, ast.Assign))
    kept = [node.lineno for node in assignments if mentions(node.value, [name])]
    if not kept:
        return False
    return any(_may_change(node, name) and getattr(node, "lineno", 0) >= min(kept) for node in ast.walk(tree))


def _may_change(node: ast.AST, name: str) -> bool:
    match node:
        case ast.Subscript(ctx=ast.Store() | ast.Del()) | ast.Attribute(ctx=ast.Store() | ast.Del()):
            return True
        case ast.Expr(ast.Call() as call):
            return not _is_call(call, name) and printed(call) is None
    return isinstance(node, ast.AugAssign)


def _is_call(node: ast.AST, name: str) -> bool:
    return isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == name
