"""Builds and validates the new state of an event or a date. Nothing here writes."""

import hashlib
import re
from datetime import timedelta
from itertools import product

from ...engine.errors import Invalid
from ...engine.transaction import Transaction
from .access import address_of
from .arguments import EventEdit, EventFields, NewEvent
from .records import Calendar, Entry, Event
from .recurrence import split_exclusions
from .series import E, schedule_of
from .times import place

_ADDRESS = re.compile(r"[^\s@<>,;]+@[^\s@<>,;]+")
_DIGIT_PAIRS = ["".join(each) for each in product("0123456789abcdefghijklmnopqrstuv", repeat=2)]
_AS_GIVEN = EventFields.model_fields.keys() & Entry.model_fields.keys()


def build_event(tx: Transaction, new: NewEvent, calendar: Calendar) -> Event:
    event_id = new.id or _digest(f"event {tx.next_number(Event.collection)}")
    start = place(new.start, new.timezone or calendar.timezone, all_day=bool(new.all_day))
    blank = Event(
        id=event_id,
        calendar=calendar.id,
        start=start,
        end=start + (timedelta(days=1) if new.all_day else timedelta(hours=1)),
        timezone=calendar.timezone,
        organizer=address_of(tx, calendar.id),
        uid=new.uid or f"{event_id}@calendar.example",
        created=tx.now,
        updated=tx.now,
        transaction_id=new.transaction_id,
        fingerprint=fingerprint(new) if new.transaction_id else "",
    )
    return edited(blank, new)


def fingerprint(new: NewEvent) -> str:
    return _digest(new.model_dump_json())


def edited(old: E, edit: NewEvent | EventEdit) -> E:
    given = vars(edit)
    new = old.model_copy(update={name: given[name] for name in _AS_GIVEN if given[name] is not None})
    derived = vars(new)  # nobody else has this copy yet
    derived.update(_times(old, new, edit) | _guests(old, new))
    if isinstance(new, Event):
        if edit.recurrence is not None and (edit.recurrence or new.recurrence or new.exclusions):
            derived.update(split_exclusions(edit.recurrence))
        if new.recurrence or new.exclusions:
            schedule_of(new).check()
    elif edit.recurrence:
        raise Invalid("One date of a series cannot recur. Change the series.", field="recurrence")
    return new


def _times(old: Entry, new: Entry, edit: NewEvent | EventEdit) -> dict[str, object]:
    start = place(edit.start or old.start, new.timezone, all_day=new.all_day)
    end = place(edit.end or start + (old.end - old.start), new.timezone, all_day=new.all_day)
    if new.all_day and end == start:
        end += timedelta(days=1)
    if end < start:
        raise Invalid("The event ends before it starts.", field="end", reason="timeRangeEmpty")
    return {"start": start, "end": end}


def _guests(old: Entry, new: Entry) -> dict[str, object]:
    """Order and repetition mean nothing in a guest list, so they make no change."""
    if not (new.attendees or new.optional_attendees or new.responses or new.names):
        return {}
    everyone = dict.fromkeys((*new.attendees, *(set(new.optional_attendees) - set(old.optional_attendees))))
    for address in everyone:
        if not _ADDRESS.fullmatch(address):
            raise Invalid(f"Invalid attendee email: {address!r}.", field="attendees")
    listed = (*old.attendees, *new.attendees, *new.optional_attendees)
    attendees = tuple(each for each in dict.fromkeys(listed) if each in everyone)
    return {
        "attendees": attendees,
        "optional_attendees": tuple(each for each in attendees if each in new.optional_attendees),
        "responses": {each: reply for each, reply in new.responses.items() if each in everyone},
        "names": {each: name for each, name in new.names.items() if each in everyone},
    }


def _digest(text: str) -> str:
    """26 digits of base32hex, as Google's ids have. `base64.b32hexencode` takes three times as long."""
    number = int.from_bytes(hashlib.sha256(text.encode()).digest())
    return "".join([_DIGIT_PAIRS[number >> shift & 1023] for shift in range(246, 125, -10)])
