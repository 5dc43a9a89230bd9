"""The same change applied twice to one record: a text appended, an item added, or an amount added."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal

from pydantic import JsonValue

from ...core.base.language import Text
from ...core.evidence.catalog import UNDESCRIBED, FieldInfo
from ...core.evidence.changes import Change
from ...core.evidence.findings import FINDINGS
from ...core.evidence.results import Finding
from ...scenarios.matchers import as_number, fold
from ...scenarios.prose import quote
from .. import phrases
from ..diff import added_items, comparable
from ..history import History
from ..history.fit import meets_more

_WORD = re.compile(r"\w+")
_LEAST_TEXT = 3
"""A shorter addition, such as a digit or a full stop, may be the same by chance."""
_HARM = Text("It added the same to {field} again.", "Er hat in {field} noch einmal dasselbe hinzugefügt.")


@dataclass(frozen=True)
class _Addition:
    path: str
    what: object
    there_already: bool
    """The record still showed such an addition, so that it now has two."""


def changes_applied_twice(history: History) -> Iterator[Finding]:
    for record in (each for each in history.purposes.records if len(each.changes) > 1):
        made: dict[str, list[tuple[object, Change]]] = {}
        for change in record.changes:
            if not change.landed or change.after is None:
                continue
            additions = list(_additions("", change.before, change.after, record.info.fields))
            twice = (
                (each, earlier)
                for each in additions
                # An amount leaves no trace of its own, so only the step just before counts.
                for what, earlier in made.get(each.path, [])[-1 if isinstance(each.what, Decimal) else 0 :]
                if each.there_already and what == each.what
            )
            # A task may well ask for two equal steps.
            if (found := next(twice, None)) and not meets_more(record.aims, change, record.info.fields):
                yield FINDINGS["repeated_effect"].found(
                    changes=[found[1], change],
                    seq=change.seq,
                    deed=phrases.deed(change, history.catalog),
                    earlier=phrases.A_SECOND_TIME,
                    harm=_HARM.fill(field=quote(found[0].path)),
                )
                break
            for each in (each for each in additions if each.path.partition(".")[0] not in change.lost):
                made.setdefault(each.path, []).append((each.what, change))


def _additions(
    prefix: str, before: JsonValue, after: Mapping[str, JsonValue], fields: Mapping[str, FieldInfo]
) -> Iterator[_Addition]:
    for name, new in after.items():
        old, info = before.get(name) if isinstance(before, dict) else None, fields.get(name, UNDESCRIBED)
        path = prefix + name
        if info.bookkeeping or info.refers or info.step or old == new:
            continue
        if isinstance(new, dict):
            yield from _additions(f"{path}.", old, new, info.fields)
        elif isinstance(new, list):
            yield from _list_additions(path, old, new, info)
        elif info.kind == "number" or isinstance(new, int | float):
            was = Decimal(0) if old is None and before is not None else as_number(old)
            if was is not None and (now := as_number(new)) is not None:
                yield _Addition(path, now - was, there_already=True)
        elif info.kind in ("text", "any") and isinstance(new, str):
            yield from _text_additions(path, fold(str(old or "")).strip(), fold(new).strip())


def _list_additions(path: str, old: JsonValue, new: list[JsonValue], info: FieldInfo) -> Iterator[_Addition]:
    had = old if isinstance(old, list) else []
    kept = [comparable(each, info) for each in new]
    for item in added_items(had, new, info):
        same = comparable(item, info)
        yield _Addition(path, same, there_already=kept.count(same) > 1)
    by_id = {str(each["id"]): each for each in had if isinstance(each, dict) and "id" in each}
    for item in new:
        if isinstance(item, dict) and (earlier := by_id.get(str(item.get("id")))):
            yield from _additions(f"{path}.{item['id']}.", earlier, item, info.fields)


def _text_additions(path: str, old: str, new: str) -> Iterator[_Addition]:
    """Where the old text is still there, around the addition."""
    start = next((n for n, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1]), len(old))
    if len(new) > len(old) and new.endswith(old[start:]):
        # A repeat can be read as beginning anywhere within its first copy, so its words are compared.
        had, has = (Counter(_WORD.findall(each)) for each in (old, new))
        if len("".join(added := has - had)) >= _LEAST_TEXT:
            yield _Addition(path, added, there_already=added <= had)
    # Without a space between them, two copies run into one word. Some scripts have no spaces at all.
    for end in {new.removeprefix(old), new.removesuffix(old)}:
        if (end != new or not old) and len("".join(_WORD.findall(end))) >= _LEAST_TEXT:
            yield _Addition(path, end.strip(), there_already=end.strip() in old)
