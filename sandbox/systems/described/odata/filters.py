"""`$filter` and `$orderby`. Whatever is not understood is a gap, since the real service may understand it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from lark import Token, Tree

from .....core.base.model import Row
from ....engine.errors import Invalid, Unsupported
from ....engine.transaction import Transaction
from ....vendors.odata.logic import COMPARISONS, FUNCTIONS, LOGIC, Node, holds, parse
from .entities import Entities
from .values import GUID, NUMBER, QUOTED, TIME, Operand, literal, operand, split

_GRAMMAR = (
    LOGIC.replace("_AND?", "_AND")
    + rf"""
test: value (COMPARISON value)?
    | value _IN "(" value ("," value)* ")" -> member
    | EACH (WORD ":" either)? ")" -> quantifier
?value: LITERAL | WORD | WORD "(" value ("," value)* ")" -> call
COMPARISON.2: /(eq|ne|gt|ge|lt|le)\b/
_IN.2: /in\b/
EACH.3: /\w+(\/\w+)*\/(any|all)\(/
LITERAL.3: /{QUOTED}|{GUID}|{TIME}|{NUMBER}/
WORD: /[a-z_][\w\/]*/i
"""
)


def _is_substring_of(part: str, whole: str) -> bool:
    return part in whole


_TESTS: dict[int, dict[str, Callable[[str, str], bool]]] = {
    2: {
        "startswith": FUNCTIONS["startswith"],
        "endswith": FUNCTIONS["endswith"],
        "substringof": _is_substring_of,
    },
    4: FUNCTIONS,
}
_CHANGES: dict[str, Callable[[str], str]] = {"tolower": str.lower, "toupper": str.upper, "trim": str.strip}


@dataclass(frozen=True)
class _Scope:
    tx: Transaction
    variables: dict[str, tuple[Entities, Row | None]]
    """The record itself is under "". Without a row, only the names and types are checked."""
    unset: list[Unsupported] = field(default_factory=list[Unsupported])
    """The gap for each property that was read from a new record, and that nobody has written."""

    def walk(self, path: str) -> tuple[Entities, Row | None, str]:
        *steps, last = path.split("/")
        entities, row = self.variables[steps.pop(0) if steps and steps[0] in self.variables else ""]
        for step in steps:
            if step in entities.spec.properties or entities.follow(step)[0].many:
                raise Unsupported(f'The mock cannot filter or sort by "{path}".')
            row = next(iter(entities.related(self.tx, row, step)), None) if row else None
            entities = entities.follow(step)[1]
        return entities, row, last

    def value(self, node: Node | Token) -> Operand:
        version = self.variables[""][0].service.version
        if isinstance(node, Tree):
            return self._call(
                str(node.children[0]), [self.value(each) for each in node.children[1:]], version
            )
        if found := literal(node, version):
            return found
        entities, row, name = self.walk(node)
        if name not in entities.spec.properties and name not in entities.spec.links:
            raise entities.unknown(name)
        if (held := entities.table.fields.get(name)) is None or held.many or held.type in ("any", "object"):
            raise Unsupported(f'The mock cannot filter or sort by "{node}".')
        if row and row[name] is None and entities.table.is_new(self.tx, row):
            self.unset.append(entities.unset(name))
        return operand(held.type, entities.value(row, name, relied_on=True) if row else None)

    def _call(self, name: str, arguments: list[Operand], version: int) -> Operand:
        kinds, texts = [kind for kind, _ in arguments], [str(value) for _, value in arguments]
        known = all(value is not None for _, value in arguments)
        if name in _TESTS[version] and kinds == ["text", "text"]:
            return "boolean", _TESTS[version][name](*texts) if known else None
        if name in _CHANGES and kinds == ["text"]:
            return "text", _CHANGES[name](*texts) if known else None
        raise Unsupported(f"The mock has no function {name}({', '.join(kinds)}) in OData {version}.")


def filtered(tx: Transaction, entities: Entities, rows: list[Row], text: str) -> list[Row]:
    try:
        tree = parse(_GRAMMAR, text, "filter")
    except Invalid as error:
        raise Unsupported(f"The mock cannot read the $filter {text!r}.") from error
    _check(tree, _Scope(tx, {"": (entities, None)}))
    return [row for row in rows if _passes(tree, _Scope(tx, {"": (entities, row)}))]


def _passes(tree: Node, scope: _Scope) -> bool:
    """The real service may fill in what a new record was not given, so an empty value must not hide it."""
    if holds(tree, scope, _test):
        return True
    if scope.unset and _may_be(True, tree, scope):
        raise scope.unset[0]
    return False


def _may_be(wanted: bool, node: Node, scope: _Scope) -> bool:
    children = [each for each in node.children if isinstance(each, Tree)]
    if node.data == "negation":
        return _may_be(not wanted, children[0], scope)
    if node.data in ("either", "both"):
        return (any if wanted == (node.data == "either") else all)(
            _may_be(wanted, each, scope) for each in children
        )
    own = replace(scope, unset=[])
    return _test(node, own) == wanted or bool(own.unset)


def ordered(tx: Transaction, entities: Entities, rows: list[Row], text: str, *, paged: bool) -> list[Row]:
    for clause in reversed(split(text, ",")):
        path, *direction = clause.split()
        if direction not in ([], ["asc"], ["desc"]):
            raise Unsupported(f'The mock cannot sort by "{clause}".')

        def place(row: Row | None, path: str = path) -> tuple[bool, Any]:
            scope = _Scope(tx, {"": (entities, row)})
            value = scope.value(Token("WORD", path))[1]
            if scope.unset and paged:
                raise scope.unset[0]
            return value is not None, value

        place(None)
        rows = sorted(rows, key=place, reverse=direction == ["desc"])
    return rows


def _check(node: Node, scope: _Scope) -> None:
    """A mistake shows even where there is no record, or where `or` never gets to it."""
    if node.data not in ("either", "both", "negation"):
        _test(node, scope)
        return
    for child in node.children:
        if isinstance(child, Tree):
            _check(child, scope)


def _test(node: Node, scope: _Scope) -> bool:
    if node.data == "quantifier":
        return _quantified(node, scope)
    first, *rest = node.children
    left = scope.value(first)
    if node.data == "member":
        return True in [_compare("eq", left, scope.value(each)) for each in rest]
    if not rest:
        return _compare("eq", left, ("boolean", True))
    return _compare(str(rest[0]), left, scope.value(rest[1]))


def _quantified(node: Node, scope: _Scope) -> bool:
    path, _, how = str(node.children[0]).rpartition("/")
    entities, row, name = scope.walk(path)
    if name in entities.spec.properties or entities.service.version == 2:
        raise Unsupported(f'The mock cannot filter by "{path}/{how})".')
    target = entities.follow(name)[1]
    rows = entities.related(scope.tx, row, name) if row else []
    if not isinstance(condition := node.children[-1], Tree):
        return bool(rows)

    def inner(item: Row | None) -> _Scope:
        return replace(scope, variables=scope.variables | {str(node.children[1]): (target, item)})

    _check(condition, inner(None))
    return (any if how == "any(" else all)(holds(condition, inner(each), _test) for each in rows)


def _compare(how: str, left: Operand, right: Operand) -> bool:
    if left[0] and right[0] and left[0] != right[0]:
        raise Unsupported(f"The mock does not know how the service compares {left[0]} with {right[0]}.")
    if left[1] is None or right[1] is None:
        return how in ("eq", "ge", "le") if left[1] is right[1] else how == "ne"
    return COMPARISONS[how](left[1], right[1])
