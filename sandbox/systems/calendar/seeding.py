"""Fills the calendar from a scenario's state."""

from datetime import datetime, timedelta

from pydantic import JsonValue, TypeAdapter

from ....core.base.model import Row
from ...engine.errors import Invalid
from ...engine.seeding import SeedState
from ...engine.subscriptions import seed_subscription
from ...engine.transaction import Transaction
from .access import calendar_id, permission_id, user
from .arguments import EventEdit, NewEvent
from .editing import build_event, edited
from .feed_records import CalendarSubscription
from .notices import notify
from .records import (
    EVERYONE,
    PRIMARY,
    Calendar,
    CalendarSettings,
    DeletedEvent,
    Event,
    Notification,
    Occurrence,
    Permission,
    StoredFile,
)
from .series import E, find_entry, follow, implied, save_date
from .times import LocalTime, place

_LISTS = ("recurrence", "exclusions", "attendees", "optional_attendees")
_OF_NEW_EVENT = NewEvent.model_fields.keys() - {"status"}


def seed(tx: Transaction, state: SeedState) -> None:
    state.each(Calendar, lambda row: _add_calendar(tx, row))
    _calendar(tx, PRIMARY)
    state.each(Permission, lambda row: _add_permission(tx, row))
    state.each(Event, lambda row: _add_event(tx, _with_lists(row)))
    state.each(DeletedEvent, lambda row: _add_event(tx, _with_lists(row) | {"status": "cancelled"}))
    state.each(Occurrence, lambda row: _edit_date(tx, _with_lists(row)))
    state.each(Notification, lambda row: notify(tx, **row))
    state.each(StoredFile, lambda row: tx.insert(StoredFile.model_validate(row)))
    state.each(CalendarSubscription, lambda row: seed_subscription(tx, CalendarSubscription, row))


def _add_calendar(tx: Transaction, row: Row) -> Calendar:
    name = calendar_id(tx, str(row.get("id", PRIMARY)))
    defaults = {
        "name": user(tx) if name == PRIMARY else name,
        "timezone": tx.settings(CalendarSettings).timezone,
    }
    return tx.insert(Calendar.model_validate({**defaults, **row, "id": name}))


def _calendar(tx: Transaction, name: JsonValue) -> Calendar:
    """Naming a calendar is enough to have it."""
    return tx.get(Calendar, calendar_id(tx, str(name))) or _add_calendar(tx, {"id": name})


def _add_permission(tx: Transaction, row: Row) -> None:
    calendar = _calendar(tx, row.get("calendar", PRIMARY)).id
    grantee = str(row.get("grantee", "me")).strip().lower()
    grantee = user(tx) if grantee == "me" else grantee
    scope = EVERYONE if grantee == EVERYONE else "user" if "@" in grantee else "domain"
    own = {"id": permission_id(calendar, grantee), "calendar": calendar, "grantee": grantee}
    tx.insert(Permission.model_validate({"scope": scope, **row, **own}))


def _add_event(tx: Transaction, row: Row) -> None:
    calendar = _calendar(tx, row.get("calendar", PRIMARY))
    start = row["start"] if "start" in row else f"{tx.now + timedelta(days=1):%Y-%m-%d}T10:00"
    lines = [line for name in ("recurrence", "exclusions") for line in _as_list(row.get(name, []))]
    given = {name: value for name, value in row.items() if name in _OF_NEW_EVENT}
    defaults = {"start": start, "all_day": _is_day(start)}
    new = NewEvent.model_validate({**defaults, **given, "recurrence": lines})
    event = build_event(tx, new, calendar)
    if row.keys() - (used := {*given, "exclusions"}):
        event = _with_rest(event, row, used)
    if event.status == "cancelled":
        event = DeletedEvent.model_validate(event.row())
    has_dates = tx.has_seen(Event, event.id) or tx.has_seen(DeletedEvent, event.id)
    if tx.insert(event).recurrence or has_dates:
        follow(tx, event, new=not has_dates)


def _edit_date(tx: Transaction, row: Row) -> None:
    old = _find_date(tx, row)
    names = EventEdit.model_fields.keys() - {"status", "calendar"}
    if "original_start" not in row and "id" not in row:
        names -= {"start"}  # it only says which date is meant
    given = {name: value for name, value in row.items() if name in names}
    new = edited(old, EventEdit.model_validate({**given, "id": old.id}))
    save_date(tx, old, _with_rest(new, row, {*given, "series", "start", "original_start"}))


def _find_date(tx: Transaction, row: Row) -> Occurrence:
    date_id = row.get("id")
    if date_id is None:
        event = tx.get(Event, str(row.get("series")))
        if event is None or not event.recurrence:
            raise Invalid('"series" must be the id of a recurring event.', field="series")
        text = row.get("original_start", row.get("start"))
        moment = TypeAdapter(LocalTime).validate_python(text)
        if _is_day(text):
            moment = datetime.combine(moment, event.start.time())
        start = place(moment, event.timezone, all_day=event.all_day)
        date_id = implied(event, start).id
    date = find_entry(tx, str(date_id))
    if not isinstance(date, Occurrence) or tx.get(Event, date.series) is None:
        raise Invalid(
            'The series has no date at this time. To move one, add "original_start".', field="start"
        )
    return date


def _with_rest(entry: E, row: Row, used: set[str]) -> E:
    """Add the fields that no operation sets, such as the organizer."""
    return type(entry).model_validate(entry.row() | {name: row[name] for name in row.keys() - used})


def _is_day(time: JsonValue) -> bool:
    return len(str(time)) == len("2027-01-15")


def _with_lists(row: Row) -> Row:
    return {name: _as_list(value) if name in _LISTS else value for name, value in row.items()}


def _as_list(value: JsonValue) -> list[JsonValue]:
    return value if isinstance(value, list) else [value]
