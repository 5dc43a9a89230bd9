"""The dates of recurring series: those stored as records, and those that the rule only implies."""

import heapq
import re
from collections import deque
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import islice, takewhile
from typing import TypeVar

from ...engine.transaction import Transaction
from .records import DeletedEvent, Entry, Event, Occurrence
from .recurrence import Schedule
from .times import FIRST_YEAR, LAST_YEAR, place

HORIZON = timedelta(days=731)
"""How far past the clock, or past its start if that is later, an endless series is stored."""
MAX_PAST, MAX_FUTURE = 400, 750
"""The most dates of one series that are stored on either side of the clock."""

_STAMPS = ("updated", "version", "sequence")

E = TypeVar("E", bound=Entry)


def schedule_of(event: Event) -> Schedule:
    return Schedule(event.start, event.timezone, event.all_day, (*event.recurrence, *event.exclusions))


def find_entry(tx: Transaction, entry_id: str) -> Event | Occurrence | None:
    """The event or the date with this id, even if it is deleted or lies beyond the horizon."""
    if found := find_event(tx, entry_id) or tx.get(Occurrence, entry_id):
        return found
    series, _, stamp = entry_id.rpartition("_")
    event = find_event(tx, series)
    if not (event and event.recurrence and re.fullmatch(r"\d{8}(T\d{6}Z)?", stamp)):
        return None
    try:
        moment = datetime.fromisoformat(stamp)
    except ValueError:
        return None
    if not FIRST_YEAR <= moment.year <= LAST_YEAR:
        return None
    date = implied(event, place(moment, event.timezone, all_day=event.all_day))
    return date if date.id == entry_id and schedule_of(event).includes(date.start) else None


def find_event(tx: Transaction, event_id: str) -> Event | None:
    return tx.get(Event, event_id) or tx.get(DeletedEvent, event_id)


def is_planned(tx: Transaction, date: Occurrence) -> bool:
    """Whether its series still exists and still has this date."""
    event = tx.get(Event, date.series)
    return bool(event and event.recurrence and schedule_of(event).includes(date.original_start))


def implied(event: Event, start: datetime) -> Occurrence:
    """The date as the series alone defines it."""
    stamp = start.astimezone(UTC).strftime("%Y%m%d" if event.all_day else "%Y%m%dT%H%M%SZ")
    shared = {name: getattr(event, name) for name in Entry.model_fields}
    own = {
        "id": f"{event.id}_{stamp}",
        "start": start,
        "end": place(start + (event.end - event.start), event.timezone, all_day=event.all_day),
    }
    return Occurrence.model_construct(None, series=event.id, original_start=start, edited=(), **shared | own)


def dates(
    tx: Transaction, event: Event, since: datetime | None, until: datetime | None
) -> Iterator[Occurrence]:
    """The series' dates by their present start, cancelled ones too: at least those that touch the window."""
    margin = timedelta(days=2)
    starts = schedule_of(event).starts(since and since - (event.end - event.start) - margin)
    planned = (
        implied(event, start) for start in takewhile(lambda at: not until or at < until + margin, starts)
    )
    regular = (tx.get(Occurrence, date.id) or date for date in planned)
    unmoved = (date for date in regular if not _is_moved(date))
    moved = [date for date in exceptions(tx, event) if _is_moved(date)]
    return heapq.merge(unmoved, sorted(moved, key=by_start), key=by_start)


def exceptions(tx: Transaction, event: Event) -> list[Occurrence]:
    """The dates that were changed or cancelled on their own."""
    schedule = schedule_of(event)
    edited = (date for date in tx.find(Occurrence, series=event.id) if date.edited)
    return [date for date in edited if schedule.includes(date.original_start)]


def by_start(entry: Entry) -> datetime:
    return entry.span[0]


def save_date(tx: Transaction, old: Occurrence, new: Occurrence) -> Occurrence:
    """Change one date on its own. This is judged as an update, whether or not the date was stored."""
    changed = {name for name in Entry.model_fields if getattr(old, name) != getattr(new, name)}
    if changed & {"start", "end", "all_day"}:
        changed |= {"start", "end", "all_day"}
    edited = changed.union(old.edited).difference(_STAMPS)
    if new.status == tx.require(Event, old.series).status:
        edited.discard("status")
    saved = stamped(tx, new.model_copy(update={"edited": tuple(sorted(edited))}))
    return tx.update_implied(old, saved)


def apply_exclusions(tx: Transaction, old: Event, new: Event) -> list[Occurrence]:
    """Cancel the dates that gained an EXDATE and restore those that lost one. Returns them."""
    before, after = schedule_of(old), schedule_of(new)
    excluded = after.listed("EXDATE")
    toggled = _among(before, _among(after, before.listed("EXDATE") ^ excluded))
    changed: list[Occurrence] = []
    for start in sorted(toggled):
        date = tx.get(Occurrence, implied(old, start).id) or implied(old, start)
        status = "cancelled" if start in excluded else old.status
        if (date.status == "cancelled") != (status == "cancelled"):
            changed.append(save_date(tx, date, date.model_copy(update={"status": status})))
    return changed


def follow(tx: Transaction, event: Event, *, moved: bool = False, new: bool = False) -> None:
    """Bring the stored dates in line with the series. This is bookkeeping: the series' change is judged.

    Dates that the series no longer has stay as cancelled, unless it `moved`: then others replace them.
    A `new` one has none yet, which spares a large seed the search for them.
    """
    stored = {} if new else {date.id: date for date in tx.find(Occurrence, series=event.id)}
    if event.recurrence:
        schedule = schedule_of(event)
        excluded = schedule.listed("EXDATE")
        known = _among(schedule, excluded | {date.original_start for date in stored.values()})
        for start in sorted(known | _to_store(schedule, tx.now)):
            date = implied(event, place(start, event.timezone, all_day=event.all_day))
            if (old := stored.pop(date.id, None)) is None:
                cancelled = {"status": "cancelled", "edited": ("status",)} if start in excluded else {}
                tx.insert(date.model_copy(update=cancelled), bookkeeping=True)
            else:
                kept = {name: getattr(old, name) for name in (*old.edited, "edited", *_STAMPS)}
                gone = {"status": "cancelled"} if event.status == "cancelled" else {}
                _refresh(tx, old, date.model_copy(update=kept | gone))
    for old in stored.values():
        if moved:
            tx.delete(old, bookkeeping=True)
        else:
            _refresh(tx, old, old.model_copy(update={"status": "cancelled"}))


def stamped(tx: Transaction, entry: E) -> E:
    return entry.model_copy(update={"updated": tx.now, "version": entry.version + 1})


def _refresh(tx: Transaction, old: Occurrence, new: Occurrence) -> None:
    if new.row() != old.row():
        tx.update(stamped(tx, new), bookkeeping=True)


def _is_moved(date: Occurrence) -> bool:
    return "start" in date.edited


def _among(schedule: Schedule, starts: set[datetime]) -> set[datetime]:
    """Those of the starts that the schedule has."""
    if not starts:
        return starts
    last = max(starts)
    planned = takewhile(lambda start: start <= last, schedule.starts(min(starts)))
    return starts.intersection(planned)


def _to_store(schedule: Schedule, now: datetime) -> set[datetime]:
    past = deque(takewhile(lambda start: start < now, schedule.starts()), maxlen=MAX_PAST)
    future = islice(schedule.starts(now), MAX_FUTURE)
    horizon, endless = max(now, schedule.start) + HORIZON, schedule.endless
    return {*past, *(start for start in future if not endless or start <= horizon)}
