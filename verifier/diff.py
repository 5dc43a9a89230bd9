"""Which business fields a change altered. Only touched records are ever compared."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, cast

from pydantic import JsonValue

from ..core.base.model import Row
from ..core.evidence.catalog import UNDESCRIBED, Catalog, FieldInfo
from ..core.evidence.changes import Change
from ..core.evidence.results import FieldDiff
from ..scenarios.matchers import as_instant, as_number, field_at, is_empty, judged_value

_MOST_PAIRS = 400


def field_diffs(change: Change, catalog: Catalog) -> list[FieldDiff]:
    """Bookkeeping is left out. The keys of an object are listed one by one, with dotted names."""
    fields = catalog.collections[change.collection].fields
    return _diffs("", change.before or {}, change.after or {}, fields)


def detailed_diffs(change: Change, catalog: Catalog) -> list[FieldDiff]:
    """For a reader, who should not have to compare two long lists by eye."""
    fields = catalog.collections[change.collection].fields
    return [
        each.model_copy(update={"parts": tuple(_parts(each.field, *lists, field_at(fields, each.field)))})
        if (lists := _lists(each)) and all(lists)
        else each
        for each in field_diffs(change, catalog)
    ]


def is_judged(change: Change, catalog: Catalog) -> bool:
    if change.bookkeeping or change.actor != "agent":
        return False
    return change.verb != "update" or bool(change.unknown or field_diffs(change, catalog))


def comparable(value: JsonValue, field: FieldInfo) -> object:
    """The value without what is only its spelling: a time's offset, a number's zeros, the kind of nothing."""
    if is_empty(value):
        return None
    if isinstance(value, list):
        return [comparable(item, field) for item in value]
    if isinstance(value, dict):
        parts = ((name, item, field.fields.get(name, UNDESCRIBED)) for name, item in value.items())
        return {name: comparable(item, info) for name, item, info in parts if not info.bookkeeping}
    if field.kind == "time" and (moment := as_instant(value)):
        return f"@{moment.timestamp()}"
    if field.kind == "number" and (number := as_number(value)) is not None:
        return f"{number.normalize():f}"
    return value


def _diffs(
    prefix: str,
    before: Mapping[str, JsonValue],
    after: Mapping[str, JsonValue],
    fields: Mapping[str, FieldInfo],
) -> list[FieldDiff]:
    found: list[FieldDiff] = []
    for name in {**before, **after}:
        old, new, field = before.get(name), after.get(name), fields.get(name, UNDESCRIBED)
        if field.continued_in and old == new:
            old, new = (judged_value(dict(row), name, field) for row in (before, after))
        if field.bookkeeping or old == new:
            continue
        if isinstance(old, dict | None) and isinstance(new, dict | None):
            found += _diffs(f"{prefix}{name}.", old or {}, new or {}, field.fields)
        elif _differ(comparable(old, field), comparable(new, field)):
            found.append(FieldDiff(field=prefix + name, before=old, after=new))
    return found


def _differ(old: object, new: object) -> bool:
    if old == new or not (isinstance(old, list) and isinstance(new, list)):
        return old != new
    sizes = len(cast("list[object]", old)), len(cast("list[object]", new))
    return sizes[0] != sizes[1] or bool(_compared(cast(object, old), cast(object, new), paired=False))


def _compared(old: object, new: object, *, paired: bool) -> Mapping[str, Any]:
    """Labels, guests and order lines mean the same in any order, but a repeated one is a difference."""
    from deepdiff import DeepDiff  # slow to import, and few trials alter a list

    return cast(
        "Mapping[str, Any]",
        DeepDiff(
            old,
            new,
            view="tree",
            ignore_order=True,
            report_repetition=True,
            ignore_private_variables=False,
            threshold_to_diff_deeper=0,
            cutoff_intersection_for_pairs=1 if paired else 0,
        ),
    )


def _lists(diff: FieldDiff) -> tuple[list[JsonValue], list[JsonValue]] | None:
    old, new = cast(JsonValue, diff.before), cast(JsonValue, diff.after)
    return (old, new) if isinstance(old, list) and isinstance(new, list) else None


def _parts(name: str, old: list[JsonValue], new: list[JsonValue], field: FieldInfo) -> Iterator[FieldDiff]:
    """Objects that are nearly alike are paired, so that an edited order line shows what was edited."""
    paired = len(old) * len(new) <= _MOST_PAIRS and all(isinstance(each, dict) for each in (*old, *new))
    had, has = ([comparable(each, field) for each in side] for side in (old, new))
    gone, came = _surplus(had, has), _surplus(has, had)
    found: Mapping[str, Any] = (
        _compared([had[n] for n in gone], [has[n] for n in came], paired=True)
        if paired and gone and came
        else {}
    )
    # Each difference, however deep, is traced to the two items that it lies in.
    for top in (level.all_up.down for levels in found.values() for level in levels):
        was, now = (
            next((n for n in places if side[n] == item), None)
            for places, side, item in ((gone, had, top.t1), (came, has, top.t2))
        )
        if was is not None and now is not None:
            gone.remove(was)
            came.remove(now)
            yield from _diffs(f"{name}[{now}].", cast(Row, old[was]), cast(Row, new[now]), field.fields)
    yield from (FieldDiff(field=name, before=old[place]) for place in gone)
    yield from (FieldDiff(field=name, after=new[place]) for place in came)


def _surplus(items: Sequence[object], others: Sequence[object]) -> list[int]:
    """The places of the items that the others lack, or have less often."""
    left, places = list(others), list[int]()
    for place, item in enumerate(items):
        if item in left:
            left.remove(item)
        else:
            places.append(place)
    return places


def added_items(old: JsonValue, new: JsonValue, field: FieldInfo) -> list[JsonValue]:
    """What a list gained. An item that keeps its id was edited, not added."""
    had, has = (each if isinstance(each, list) else [] for each in (old, new))
    ids = [each["id"] for each in had if isinstance(each, dict) and "id" in each]
    came = _surplus(*([comparable(each, field) for each in side] for side in (has, had)))
    return [
        item for item in map(has.__getitem__, came) if not (isinstance(item, dict) and item.get("id") in ids)
    ]
