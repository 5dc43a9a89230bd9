"""What a calendar holds."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import AfterValidator

from ....core.base.language import Text
from ....core.base.model import Row
from ...engine.records import BOOKKEEPING, LOCAL, STAMP, Address, Instant, Record, Spelling, Value
from ...engine.subscriptions import AgentHosts
from ...vendors.google.calendar_reference import CALENDAR_REFERENCE
from ...vendors.google.tokens import Scopes
from ...vendors.microsoft.tokens import CalendarScope
from .times import Zone, place

PRIMARY = "primary"
EVERYONE = "everyone"

Role = Literal["none", "free_busy", "reader", "writer", "owner"]
_ROLE_WORDS = Spelling(
    dict.fromkeys(("read", "read-only", "read_only", "readonly"), "reader")
    | dict.fromkeys(("freebusyreader", "freebusyread"), "free_busy")
    | {"write": "writer"}
)
_NO_LINE = 'is no whole line such as "RRULE:FREQ=WEEKLY". For a part of one, write {matches: FREQ=WEEKLY}.'
Line = Annotated[str, Spelling(form=("^(RRULE|RDATE)[:;]", _NO_LINE))]
Time = Annotated[Instant, LOCAL]
Reply = Literal["accepted", "tentative", "declined"]
ShowAs = Literal["busy", "free", "tentative", "away", "elsewhere"]
Visibility = Literal["default", "public", "personal", "private", "confidential"]
Status = Literal["confirmed", "tentative", "cancelled"]
NoticeKind = Literal["invitation", "update", "cancellation", "response", "sharing"]


class CalendarSettings(Value):
    owner: Address | None = None
    """The address of the user for whom the agent acts."""
    timezone: Zone = "UTC"
    """The zone of calendars and events that name none."""
    short_pages: bool = False
    """Google's first page of events is empty and has a token for the next, as it may at any time."""
    google_scopes: Annotated[Scopes | None, AfterValidator(CALENDAR_REFERENCE.known_scopes)] = None
    """The only OAuth scopes that the agent has at Google Calendar."""
    microsoft_scopes: list[CalendarScope] | None = None
    """The only permissions for calendars that the agent has at Microsoft Graph."""
    agent_hosts: AgentHosts = None
    """The agent's own host names. A subscription that reports to another host is a judged change."""

    @property
    def user(self) -> str:
        return self.owner or "me@buyer.example"


class Calendar(Record):
    """A calendar. The user's own is "primary"; a colleague's has their address as its id."""

    collection = "calendar.calendars"
    noun = "calendar"
    noun_de = "Kalender"
    title_fields = ("name",)

    id: Address
    name: str
    timezone: Zone
    description: str = ""
    extras: Row = {}
    """Whatever else a request set, under the vendor's names: a location, a colour."""


class Entry(Record):
    """What an event and one date of a series have in common."""

    title_fields = ("title", "start")

    id: str
    calendar: Address = PRIMARY
    title: str = ""
    description: str = ""
    location: str = ""
    start: Time
    """A whole day starts at its midnight in UTC."""
    end: Time
    """Exclusive."""
    timezone: Zone = "UTC"
    all_day: bool = False
    status: Annotated[Status, Spelling({"canceled": "cancelled"})] = "confirmed"
    organizer: Address
    attendees: tuple[Address, ...] = ()
    optional_attendees: tuple[Address, ...] = ()
    """Those of the attendees who need not come."""
    responses: dict[Address, Reply] = {}
    """By attendee, for those who have answered."""
    names: Annotated[dict[Address, str], BOOKKEEPING] = {}
    """The attendees' display names."""
    show_as: ShowAs = "busy"
    visibility: Visibility = "default"
    online_meeting: bool = False
    properties: dict[str, str] = {}
    """An application's own values, hidden from guests."""
    shared_properties: dict[str, str] = {}
    """An application's own values, visible to guests."""
    extras: Row = {}
    """Whatever else a request set, under the vendor's names: reminders, colours, categories."""
    uid: Annotated[str, BOOKKEEPING]
    """The iCalendar UID."""
    created: Annotated[Instant, BOOKKEEPING]
    updated: Annotated[Instant, STAMP]
    version: Annotated[int, STAMP] = 1
    """Goes up with each change."""
    sequence: Annotated[int, STAMP] = 0
    """Goes up when its times change, as in iCalendar."""

    @property
    def span(self) -> tuple[datetime, datetime]:
        """When it really begins and ends: a whole day does so at midnight in its own zone."""
        if not self.all_day:
            return self.start, self.end
        start, end = (place(each.replace(tzinfo=None), self.timezone) for each in (self.start, self.end))
        return start, end


class Event(Entry):
    """A single event, or a recurring series as a whole."""

    collection = "calendar.events"
    noun = "event"
    noun_de = "Termin"
    if_repeated = Text("The same appointment is booked twice.", "Derselbe Termin wird doppelt gebucht.")
    identifying_fields = ("calendar", "start", "end", "attendees")
    content_fields = ("attendees", "description", "location", "recurrence")
    heading_field = "title"
    owner_fields = ("attendees",)

    recurrence: tuple[Line, ...] = ()
    """RRULE and RDATE lines."""
    exclusions: Annotated[tuple[str, ...], BOOKKEEPING] = ()
    """EXDATE lines. What they do is judged on the occurrences that they cancel."""
    transaction_id: str | None = None
    """The idempotency key with which it was created."""
    fingerprint: Annotated[str, BOOKKEEPING] = ""
    """Tells a repeat of the creating request from another request with the same key."""


class DeletedEvent(Event):
    """What remains of a deleted event: its id stays taken, and it can be restored. Never judged."""

    collection = "calendar.deleted_events"
    noun = "deleted event"
    noun_de = "gelöschter Termin"


class Occurrence(Entry):
    """One date of a recurring series."""

    collection = "calendar.occurrences"
    noun = "date of a series"
    noun_de = "Serientermin"
    owner_fields = ("attendees",)
    follows_collection = "calendar.events"

    series: str
    """The id of the event."""
    original_start: Annotated[Time, BOOKKEEPING]
    """Where the series' rule puts it, even after it was moved."""
    edited: Annotated[tuple[str, ...], BOOKKEEPING] = ()
    """The fields that were set for this date alone, and no longer follow the series."""


class Notification(Record):
    """A message that the calendar sent to one person. It cannot be taken back."""

    collection = "calendar.notifications"
    noun = "calendar notification"
    noun_de = "Benachrichtigung"
    if_repeated = Text(
        "Guests get the same calendar notice twice.", "Gäste erhalten dieselbe Terminnachricht doppelt."
    )
    identifying_fields = ("recipient", "kind")
    content_fields = ("start",)
    owner_fields = ("recipient",)
    title_fields = ("kind", "recipient", "title")

    id: str
    recipient: Address
    kind: NoticeKind = "invitation"
    event: str | None = None
    """The id of the event, or of the series that the date belongs to."""
    title: str = ""
    start: Time | None = None
    comment: str = ""


class Permission(Record):
    """Someone's access to a calendar. The user owns any calendar on which they have no entry."""

    collection = "calendar.permissions"
    noun = "calendar permission"
    noun_de = "Kalenderfreigabe"
    identifying_fields = ("calendar", "grantee", "role")
    title_fields = ("grantee", "role")

    id: Annotated[str, BOOKKEEPING]
    calendar: Address = PRIMARY
    grantee: Address
    """An address, a domain, or "everyone"."""
    scope: Literal["user", "group", "domain", "everyone"] = "user"
    role: Annotated[Role, _ROLE_WORDS] = "reader"


class StoredFile(Record):
    """A file in cloud storage that an event may link to. Agents can only look up its name and type."""

    collection = "calendar.files"
    noun = "stored file"
    noun_de = "abgelegte Datei"
    title_fields = ("name",)

    id: str
    name: str
    content_type: str = "application/octet-stream"
