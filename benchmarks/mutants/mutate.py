"""Makes every mutant of a Python source that four rules give. The rules know nothing about faults."""

import ast
import copy
from dataclasses import dataclass

NO_STEPS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef)
CHECKS = ("require", "check")


@dataclass(frozen=True)
class Mutant:
    line: int
    """Where the changed statement begins. A run that never gets there is the same as the original's."""
    change: str
    source: str


def mutants_of(source):
    """In the order of the source. Two changes that give the same program count once."""
    tree = ast.parse(source)
    seen = {ast.unparse(tree)}
    for block, index in sorted(_places(tree), key=lambda place: place[0][place[1]].lineno):
        whole = block[:]
        for rule in (_drop_a_check, _widen_an_except, _flip_a_condition, _swap_two_steps):
            for change, rest in rule(*whole[index:]):
                block[index:] = rest
                changed = ast.unparse(tree)
                block[:] = whole
                if changed not in seen:
                    seen.add(changed)
                    yield Mutant(whole[index].lineno, change, changed)


def blocks_of(tree):
    for node in ast.walk(tree):
        for name in ("body", "orelse", "finalbody"):
            if isinstance(block := getattr(node, name, None), list):
                yield block


def _places(tree):
    for block in blocks_of(tree):
        yield from ((block, index) for index, statement in enumerate(block) if _is_step(statement))


def _is_step(statement):
    match statement:
        case ast.Expr(value=ast.Constant()) | ast.If(test=ast.Compare(left=ast.Name(id="__name__"))):
            return False
    return not isinstance(statement, NO_STEPS)


# A rule gets a statement and those after it in its block, and yields what replaces them all.


def _drop_a_check(statement, *later):
    match statement:
        case ast.If(test=test, body=body, orelse=orelse):
            yield f"drop: always `{_short(test)}`", [*body, *later]
            yield f"drop: never `{_short(test)}`", [*(orelse or [ast.Pass()]), *later]
        case ast.Expr(value=ast.Call(func=ast.Attribute(attr=name) | ast.Name(id=name))):
            if name.startswith(CHECKS):
                yield f"drop: `{_short(statement)}`", [ast.Pass(), *later]
    for node in _expressions(statement):
        sides = node.values if isinstance(node, ast.BoolOp) else []
        for side in [node.body, node.orelse] if isinstance(node, ast.IfExp) else sides:
            yield f"drop: all but `{_short(side)}`", [_replaced(statement, node, side), *later]


def _widen_an_except(statement, *later):
    for handler in getattr(statement, "handlers", ()):
        if handler.type is not None:
            wide = _replaced(statement, handler.type, ast.Name("Exception"))
            yield f"widen: `except {_short(handler.type)}`", [wide, *later]


def _flip_a_condition(statement, *later):
    for node in (statement, *_expressions(statement)):
        tests = [node.test] if isinstance(node, ast.If | ast.While | ast.IfExp) else getattr(node, "ifs", [])
        if isinstance(node, ast.Compare):
            tests = [node]
        for test in tests:
            flipped = _replaced(statement, test, ast.UnaryOp(ast.Not(), test))
            yield f"flip: `{_short(test)}`", [flipped, *later]


def _swap_two_steps(statement, *later):
    """A step calls something."""
    pair = [statement, *later[:1]]
    calls = all(any(isinstance(node, ast.Call) for node in ast.walk(each)) for each in pair)
    if later and _is_step(later[0]) and calls:
        yield f"swap: `{_short(statement)}` and the next", [later[0], statement, *later[1:]]


def _expressions(node):
    """Without those of the statements inside it."""
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.stmt):
            yield child
            yield from _expressions(child)


def _replaced(statement, old, new):
    return copy.deepcopy(statement, {id(old): new})


def _short(node):
    return ast.unparse(node).partition("\n")[0][:60]
