"""The names and numbers that a recorded site has of its own, as the mock's settings."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import get_args

from pydantic import JsonValue

from ......core.base.foreign_json import list_at, text_at
from ......core.base.model import Row
from ...records import LinkType, Priority, Resolution

_KINDS = {
    "issuetype": "types",
    "status": "statuses",
    "priority": "priorities",
    "resolution": "resolutions",
    "issueLinkType": "link_types",
    "issueLinkTypes": "link_types",
    "component": "components",
    "components": "components",
    "version": "versions",
    "versions": "versions",
    "fixVersions": "versions",
}
"""By the word that stands for them in a path or as a key."""
_USUAL: dict[str, tuple[str, ...]] = {
    "priorities": get_args(Priority),
    "resolutions": get_args(Resolution),
    "link_types": get_args(LinkType),
}
_LIKE = {
    **dict(zip(("blocker", "critical", "major", "minor", "trivial"), _USUAL["priorities"], strict=True)),
    **{"fixed": "Done", "won't fix": "Won't Do", "normal": "Medium", "urgent": "Highest"},
}
_DEFAULTS = ("Medium", "Done", "Relates")
"""Given away last, since a record has them without being told to."""
_KIND_IN_PATH = re.compile(r"/(\w+)(?:/[0-9]+|/search)?/?$")


class SiteNames:
    def __init__(self) -> None:
        self.by_id: defaultdict[str, dict[str, str]] = defaultdict(dict)
        self._used: defaultdict[str, list[str]] = defaultdict(list)
        self._seen: defaultdict[str, list[str]] = defaultdict(list)

    def learn_list(self, path: str, answer: JsonValue) -> None:
        found = _KIND_IN_PATH.search(path)
        for each in list_at(answer, "values") or list_at(answer) or [answer]:
            self._learn(_KINDS.get(found[1]) if found else None, each)

    def learn(self, node: Row) -> None:
        self.learn_list(text_at(node, "self"), node)
        for name in node.keys() & _KINDS.keys():
            for each in list_at(node, name) or list_at(node, name, "allowedValues") or [node[name]]:
                self._learn(_KINDS[name], each)
        for kind in ("priority", "resolution") if "-" in text_at(node, "key") else ():  # of an issue
            self._seen[_KINDS[kind]].append(text_at(node, "fields", kind, "name"))
        if (id := text_at(node, "id")) and (value := text_at(node, "value")):
            self.by_id["options"].setdefault(id, value)

    def _learn(self, kind: str | None, node: JsonValue) -> None:
        # A field's own description stands under the same key, with a word for an id.
        if kind and (id := text_at(node, "id")).isdecimal() and (name := text_at(node, "name")):
            self.by_id[kind].setdefault(id, name)

    def use(self, kind: str, reference: JsonValue, unread: str = "") -> str:
        """The name of what a write refers to. If that was never read, it is `unread` or else the id."""
        if id := text_at(reference, "id"):
            name = self.by_id[kind].setdefault(id, unread or id)
        else:
            name = text_at(reference, "value" if kind == "options" else "name")
        self._used[kind].append(name)
        return name

    def usual(self, kind: str, name: str) -> str:
        return next((usual for usual, own in self.own(kind).items() if own == name), name)

    def own(self, kind: str) -> dict[str, str]:
        """Each takes the place of a usual name that the site lacks. Those that were written come first."""
        given = (*self._used[kind], *self._seen[kind], *self.by_id[kind].values())
        names = {name.casefold(): name for name in reversed(given) if name}
        wanted = [*dict.fromkeys(name.casefold() for name in given if name)][: len(_USUAL[kind])]
        free = [each for each in _USUAL[kind] if each.casefold() not in wanted]
        others = [each for each in wanted if each not in map(str.casefold, _USUAL[kind])]
        own = {_LIKE[each]: names[each] for each in others if _LIKE.get(each) in free}
        rest = [names[each] for each in others if names[each] not in own.values()]
        free = [each for each in free if each not in own]
        if len(rest) < len(free):
            free.sort(key=lambda each: each in _DEFAULTS)
        return own | dict(zip(free, rest, strict=False))

    def settings(self, numbers: Iterable[str], more: Mapping[str, Mapping[str, str]]) -> Row:
        """Of all ids, only the `numbers` that the agent sent are worth a line."""
        sent, ids = {*numbers}, dict[str, JsonValue]()
        for kind, names in sorted({**self.by_id, **more}.items()):
            if kind != "versions" and (used := {id: name for id, name in names.items() if id in sent}):
                ids[kind] = {**used}
        own: Row = {kind: {**self.own(kind)} for kind in _USUAL}
        return {**own, "ids": ids}

    def use_all(self, kind: str, references: Sequence[JsonValue]) -> list[JsonValue]:
        return [*dict.fromkeys(filter(None, (self.use(kind, each) for each in references)))]
