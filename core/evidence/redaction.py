"""Keeps credentials out of a trial's evidence, from which all results, reports and scenarios derive.

Every field is redacted unless it is exempted here, so one that is added later is covered.
"""

from collections.abc import Callable, Container, Iterable
from functools import cache
from operator import is_
from typing import Any, cast

from pydantic import BaseModel

from ..redaction import redactor as of_texts
from ..redaction.places import (
    SHORTEST_SECRET,
    secrets_in,
    secrets_in_headers,
    secrets_in_links,
    secrets_in_request,
)
from ..redaction.redactor import REDACTED, PublicText, by_place
from .trial import Evidence

__all__ = [
    "REDACTED",
    "SHORTEST_SECRET",
    "PublicText",
    "Redactor",
    "redact",
    "secrets_in",
    "secrets_in_headers",
    "secrets_in_request",
]

_OUR_WORDS = frozenset(
    {"scenario", "capture", "host", "face", "operation", "collection", "unknown", "actor"}
    | {"kind", "check", "name", "sender", "world", "credentials"}
)
"""Fields that no secret gets into. A password such as "ticketing" must not spoil them."""
_ONLY_SHOWN = frozenset(
    {"stdout", "stderr", "line", "headers", "body", "message", "message_de", "error", "outage", "excerpt"}
    | {"detail", "reason"}
)
"""Fields that hold no records, so that whatever looks like a credential can go too."""

_Edit = Callable[[str, str], str]
"""Is given a text and the name of the model's field that holds it."""


class Redactor(of_texts.Redactor):
    """One that takes evidence too."""

    def __init__(self, secrets: Iterable[str], public: Container[str] = "") -> None:
        self._given = frozenset(secrets), public
        super().__init__(*self._given)

    def evidence(self, evidence: Evidence) -> Evidence:
        return redact(evidence, *self._given)


def redact(evidence: Evidence, secrets: Iterable[str] = (), public: Container[str] = "") -> Evidence:
    """Without these secrets and its own `credentials`. What is in `public`, the scenario's text, stays."""
    places: set[tuple[str, str]] = set()

    def note(text: str, field: str) -> str:
        places.add((text, field))
        return text

    _edited(evidence, note)
    in_links = {secret for text in {text for text, _ in places} for secret in secrets_in_links(text)}
    # A mock's records come from the scenario, which is saved anyway. A live system's do not.
    world = evidence.world
    names = (each.name for system in world.catalog.systems if system.live for each in system.collections)
    live = {name: _edited(world.records[name], note) for name in names if name in world.records}
    redactor = Redactor({*secrets, *evidence.credentials, *in_links}, public)
    hidden, shown = redactor.by_value({text for text, _ in places}), cache(by_place)

    def hide(text: str, field: str) -> str:
        text = hidden.get(text, text)
        if field == "body":
            text = redactor.without_short(text)
        return shown(text) if field in _ONLY_SHOWN else text

    if live:
        world = world.model_copy(update={"records": world.records | _edited(live, hide)})
    altered = any(hide(text, field) != text for text, field in places)
    redacted: Evidence = _edited(evidence, hide) if altered else evidence
    agent = redacted.agent.model_copy(update={"command": redactor.command(evidence.agent.command)})
    return redacted.model_copy(update={"agent": agent, "world": world, "credentials": frozenset[str]()})


def _edited(value: Any, edit: _Edit, field: str = "") -> Any:
    """Copies only what changes."""
    if type(value) is str:
        return edit(value, field)
    if not value or isinstance(value, int | float):
        return value
    if isinstance(value, dict):
        old = cast("dict[Any, Any]", value)
        keys = [key if _is_a_name(key) else edit(key, "") for key in old]
        items = [_edited(each, edit, field) for each in old.values()]
        same = all(map(is_, items, old.values())) and all(map(is_, keys, old))
        return old if same else dict(zip(keys, items, strict=True))
    if isinstance(value, list | tuple):
        before = cast("list[Any]", value)
        items = [_edited(each, edit, field) for each in before]
        return before if all(map(is_, items, before)) else type(before)(items)
    if isinstance(value, BaseModel):
        fields = vars(value)
        edited = ((name, _edited(fields[name], edit, name)) for name in _open_fields(type(value)))
        update = {name: each for name, each in edited if each is not fields[name]}
        return value.model_copy(update=update) if update else value
    return value


def _is_a_name(key: object) -> bool:
    return not isinstance(key, str) or key.replace("_", "").isalpha()


@cache
def _open_fields(model: type[BaseModel]) -> tuple[str, ...]:
    fields = model.model_fields.items()
    return tuple(n for n, each in fields if n not in _OUR_WORDS and "Literal[" not in str(each.annotation))
