"""The query options: which records an answer holds, and with which properties."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from pydantic import JsonValue

from .....core.base.model import Row
from ....engine.errors import Invalid, Unsupported
from ....engine.transaction import Transaction
from .entities import Entities
from .filters import filtered, ordered
from .values import shown, split

Options = Mapping[str, str]

OPTIONS = ("$select", "$expand", "$filter", "$orderby", "$top", "$skip")
_DEEPEST = 5


def number(options: Options, name: str) -> int | None:
    if (text := options.get(name)) is not None and not re.fullmatch("[0-9]{1,18}", text):
        raise Invalid(f"Invalid value {text!r} for {name}.")
    return None if text is None else int(text)


@dataclass(frozen=True)
class View:
    tx: Transaction
    entities: Entities
    options: Options
    selected: list[str]
    expanded: "dict[str, View]"

    def matching(self, rows: list[Row]) -> list[Row]:
        if text := self.options.get("$filter", "").strip():
            rows = filtered(self.tx, self.entities, rows, text)
        sizes = filter(None, (number(self.options, "$top"), self.entities.page_size))
        paged = "$skip" in self.options or any(each < len(rows) for each in sizes)
        return ordered(self.tx, self.entities, rows, self.options.get("$orderby", ""), paged=paged)

    def window(self, rows: list[Row]) -> list[Row]:
        return rows[number(self.options, "$skip") :][: number(self.options, "$top")]

    def address(self, row: Row, root: str, container: str) -> str:
        name = self.entities.spec.name
        return (f"{root}/{name}" if name else container) + self.entities.predicate(row)

    def show(self, row: Row, root: str, container: str) -> Row:
        """`container` is the URL of the list in which the record was found."""
        entities, spec, version = self.entities, self.entities.spec, self.entities.service.version
        address, tag = self.address(row, root, container), entities.etag(row)
        everything = not self.selected or "*" in self.selected
        telling = [name for name in self.selected if name not in spec.keys]
        blank = all(name in spec.properties and row[name] is None for name in telling)
        if telling and blank and not self.expanded and entities.table.is_new(self.tx, row):
            raise entities.unset(telling[0])
        body: Row = {"@odata.etag": tag} if tag else {}
        if version == 2:
            about: Row = {"id": address, "uri": address, "type": spec.type}
            body = {"__metadata": about | ({"etag": tag} if tag else {})}
        for name, edm in spec.properties.items():
            if everything or name in self.selected or (version == 4 and name in spec.keys):
                value = entities.value(row, name, relied_on=name in self.selected)
                body[name] = shown(edm, value, version, spec.scales.get(name))
        for name, link in spec.links.items():
            if version == 2 and not everything and name not in self.selected:
                continue
            if (inner := self.expanded.get(name)) is not None:
                rows = inner.window(inner.matching(entities.related(self.tx, row, name)))
                items: list[JsonValue] = [inner.show(each, root, f"{address}/{name}") for each in rows]
                listed: JsonValue = {"results": items} if version == 2 else items
                body[name] = listed if link.many else next(iter(items), None)
            elif version == 2:
                body[name] = {"__deferred": {"uri": f"{address}/{name}"}}
        return body


def view_of(tx: Transaction, entities: Entities, options: Options, depth: int = 0) -> View:
    """Its names are checked even if there is no record to show."""
    if depth > _DEEPEST:
        raise Unsupported(f"The mock expands at most {_DEEPEST} levels.")
    paths = [each.partition("/") for each in split(options.get("$select", ""), ",")]
    for name, slash, rest in paths:
        if name != "*" and name not in entities.spec.properties and name not in entities.spec.links:
            raise entities.unknown(name)
        if slash and (name not in entities.spec.links or entities.service.version == 4):
            raise Unsupported(f'The mock cannot select "{name}/{rest}".')
    nested: dict[str, dict[str, str]] = {}
    for item in split(options.get("$expand", ""), ","):
        if entities.service.version == 2:  # the options of a deeper level are paths
            name, _, rest = item.partition("/")
            inner = nested.setdefault(name, {"$expand": ""})
            inner["$expand"] += f",{rest}"
            inner["$select"] = ",".join(part or "*" for first, _, part in paths if first == name)
            continue
        name, _, rest = item.partition("(")
        pairs = (each.partition("=") for each in split(rest.removesuffix(")"), ";"))
        nested[name] = {key.strip(): value for key, _, value in pairs}
        if unknown := nested[name].keys() - OPTIONS:
            raise Unsupported(f'The mock does not support "{min(unknown)}" inside $expand.')
    views = {name: view_of(tx, entities.follow(name)[1], inner, depth + 1) for name, inner in nested.items()}
    return View(tx, entities, options, [name for name, _, _ in paths], views)
