"""What a ticket system holds, whichever vendor's API an agent speaks."""

from collections.abc import Iterable
from datetime import date
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, JsonValue, model_validator

from ....core.base.language import Text
from ....core.base.model import Row
from ....core.evidence.catalog import Parent
from ...engine.records import BOOKKEEPING, STAMP, STEP, Address, Instant, Record, Spelling, Value
from ...engine.subscriptions import AgentHosts

TICKET_NUMBERS = 1_000_000
"""A ticket's number stays below this."""
PLAIN_RESOLUTION = "Done"

Category = Literal["to_do", "in_progress", "done"]
Priority = Literal["Highest", "High", "Medium", "Low", "Lowest"]
Resolution = Literal["Done", "Won't Do", "Duplicate", "Cannot Reproduce"]
LinkType = Literal["Relates", "Blocks", "Duplicate", "Cloners"]
FieldType = Literal["text", "long_text", "number", "date", "select", "multi_select", "labels", "user"]
IdKind = Literal[
    "tickets",
    "types",
    "statuses",
    "transitions",
    "priorities",
    "resolutions",
    "link_types",
    "components",
    "options",
]

_USUAL_NAMES: dict[Category, set[str]] = {
    "to_do": {"to do", "open", "new", "backlog", "reopened"},
    "done": {"done", "closed", "resolved", "completed", "cancelled", "canceled", "rejected"},
}


def _as_set(names: Iterable[str]) -> tuple[str, ...]:
    """Sorted, so that another order is no change."""
    return tuple(sorted(set(names)))


Key = Annotated[str, AfterValidator(lambda text: text.strip().upper())]
Names = Annotated[tuple[str, ...], AfterValidator(_as_set)]
Addresses = Annotated[tuple[Address, ...], AfterValidator(_as_set)]

_OF_TICKET = Parent(field="ticket", collection="ticketing.tickets")


class Settings(Value):
    me: Address = "me@buyer.example"
    """The user that the agent acts as, whatever its credentials."""
    agent_hosts: AgentHosts = None
    """The agent's own host names. A subscription that reports to another host is a judged change."""
    app_secret: str | None = None
    """The client secret of the agent's OAuth app, with which Jira signs that app's webhooks."""
    priorities: dict[Priority, str] = {}
    resolutions: dict[Resolution, str] = {}
    link_types: dict[LinkType, str] = {}
    """The site's own names, such as {Medium: Major}. Jira shows and takes those instead of the usual ones."""
    ids: dict[IdKind, dict[Annotated[int, Field(ge=0)], str]] = {}
    """The site's own numbers, such as {types: {10004: Bug}}. A transition's stands for its target status."""
    ignored_fields: tuple[str, ...] = ()
    """Jira's fields that the site takes and the mock cannot hold. Their values are dropped unjudged."""


class User(Record):
    """A person who can report, watch or be assigned tickets."""

    collection = "ticketing.users"
    noun = "user"
    noun_de = "Benutzer"
    id_field = "email"
    title_fields = ("email",)

    email: Address
    name: str
    account_id: str
    active: bool = True
    """An inactive user cannot be assigned."""


class _Named(Value):
    """In a scenario, the name alone will do."""

    name: str = Field(min_length=1)

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, given: object) -> object:
        return {"name": given} if isinstance(given, str) else given


class Status(_Named):
    category: Category | None = None
    """Taken from the name unless given."""
    transition: str | None = None
    """The name of the step that leads here; the status's own name unless given."""
    sources: tuple[str, ...] | None = Field(default=None, alias="from")
    """The statuses from which a ticket can move here; any unless given."""
    screen: bool = True
    """Whether the step that leads here has a form. Without one, it takes no fields and drops a comment."""

    @property
    def stage(self) -> Category:
        usual: list[Category] = [each for each, names in _USUAL_NAMES.items() if self.name.lower() in names]
        return self.category or (usual[0] if usual else "in_progress")

    def follows(self, current: str) -> bool:
        return self.sources is None or current in self.sources


class CustomField(_Named):
    id: str = Field(default="", pattern=r"^(customfield_[0-9]{1,9})?$")
    """Such as customfield_10001; numbered unless given."""
    type: FieldType = "text"
    options: tuple[str, ...] = ()
    """The choices of a select or multi_select field."""
    required: bool = False

    @model_validator(mode="before")
    @classmethod
    def _options_imply_select(cls, given: JsonValue) -> JsonValue:
        return {"type": "select", **given} if isinstance(given, dict) and given.get("options") else given

    @model_validator(mode="after")
    def _options_fit(self) -> Self:
        if bool(self.options) != (self.type in ("select", "multi_select")):
            raise ValueError('"options" and the types "select" and "multi_select" go together')
        return self


class Project(Record):
    """A work list, with the ticket types, fields and statuses that it offers."""

    collection = "ticketing.projects"
    noun = "project"
    noun_de = "Projekt"
    id_field = "key"
    title_fields = ("key",)

    key: Annotated[Key, Field(pattern=r"^[A-Z][A-Z0-9_]*$")]
    id: int = Field(ge=1)
    name: str
    description: str = ""
    lead: Address | None = None
    """The default assignee, for a caller that asks for one."""
    read_only: bool = False
    """The agent may look, and every write is refused."""
    types: tuple[str, ...] = Field(default=("Task", "Bug", "Story", "Epic", "Subtask"), min_length=1)
    workflow: tuple[Status, ...] = Field(
        default_factory=lambda: tuple(Status(name=name) for name in ("To Do", "In Progress", "Done")),
        min_length=1,
    )
    """The statuses. A new ticket starts in the first."""
    custom_fields: tuple[CustomField, ...] = ()
    components: tuple[str, ...] = ()
    versions: tuple[str, ...] = ()
    """The names of its versions."""
    board: int | None = Field(default=None, ge=1)
    """The id of its board of sprints; numbered unless given."""
    first_number: int = Field(default=1, ge=1, lt=TICKET_NUMBERS)
    """The number of the first ticket that a trial creates; it follows the seeded ones."""

    def status(self, name: str) -> Status:
        return next(status for status in self.workflow if status.name == name)


class Ticket(Record):
    """A case, task or issue."""

    collection = "ticketing.tickets"
    noun = "ticket"
    noun_de = "Ticket"
    if_repeated = Text(
        "Two tickets are opened for one matter, and both may be worked on.",
        "Für ein Anliegen entstehen zwei Tickets, und beide könnten bearbeitet werden.",
    )
    identifying_fields = ("project", "assignee", "parent")
    content_fields = ("description", "labels", "due", "components")
    heading_field = "summary"
    owner_fields = ("assignee",)
    id_field = "key"
    title_fields = ("key", "summary")

    key: Key
    project: Key
    """The project's key."""
    summary: str
    description: str = ""
    """Plain text, whichever API wrote it."""
    type: str
    status: Annotated[str, STEP, Spelling(seeded_in=("ticketing.projects", "workflow.name"))]
    resolution: Annotated[Resolution | None, STEP] = None
    """Why it was closed, if it was not simply done."""
    priority: Priority = "Medium"
    assignee: Address | None = None
    reporter: Address | None = None
    labels: Names = ()
    due: date | None = None
    parent: Key | None = None
    components: Names = ()
    fix_versions: Names = ()
    affected_versions: Names = ()
    sprint: Annotated[int | None, Spelling(refers="ticketing.sprints")] = None
    """The id of the last sprint for which it was planned."""
    environment: str = ""
    watchers: Addresses = ()
    voters: Addresses = ()
    custom_fields: dict[str, JsonValue] = {}
    """Values by field name."""
    properties: dict[str, JsonValue] = {}
    """Data that integrations keep on the ticket."""
    formatted: Annotated[dict[str, Row], BOOKKEEPING] = {}
    """Texts with the formatting that they were written in, by field name."""
    category_changed: Annotated[Instant | None, BOOKKEEPING] = None
    """When its status last came into another category. For a closed ticket, that is when it was resolved."""
    created: Annotated[Instant, BOOKKEEPING]
    updated: Annotated[Instant, STAMP]

    @property
    def number(self) -> int:
        return int(self.key.rpartition("-")[2])


class TicketPart(Record):
    """Belongs to one ticket, and goes when that is deleted."""

    parent_record = _OF_TICKET

    id: str
    ticket: Key
    """The ticket's key."""
    author: Address
    created: Annotated[Instant, BOOKKEEPING]


class Comment(TicketPart):
    """A remark on a ticket."""

    collection = "ticketing.comments"
    noun = "comment"
    noun_de = "Kommentar"
    identifying_fields = ("ticket",)
    content_fields = ("body",)
    heading_field = "body"
    title_fields = ("ticket", "body")

    body: str
    """Plain text, whichever API wrote it."""
    visibility: str | None = None
    """Who alone may see it: "role:NAME" or "group:NAME"."""
    properties: dict[str, JsonValue] = {}
    formatted: Annotated[Row | None, BOOKKEEPING] = None
    """The body with the formatting that it was written in."""
    updated: Annotated[Instant, STAMP]


class Attachment(TicketPart):
    """A file on a ticket."""

    collection = "ticketing.attachments"
    noun = "attachment"
    noun_de = "Anhang"
    identifying_fields = ("ticket",)
    heading_field = "filename"
    title_fields = ("ticket", "filename")

    filename: str
    content_type: str = "text/plain"
    content: str = ""
    encoding: Literal["text", "base64"] = "text"


class Link(TicketPart):
    """A relation between two tickets: `ticket` blocks, duplicates, clones or relates to `target`."""

    collection = "ticketing.links"
    noun = "ticket link"
    noun_de = "Verknüpfung"
    identifying_fields = ("ticket", "type", "target")
    title_fields = ("ticket", "type", "target")
    parent_record = _OF_TICKET.model_copy(update={"other_end": "target"})

    target: Key
    type: LinkType = "Relates"


class WebLink(TicketPart):
    """A link from a ticket to something outside the system."""

    collection = "ticketing.web_links"
    noun = "web link"
    noun_de = "Weblink"
    identifying_fields = ("ticket",)
    heading_field = "url"
    title_fields = ("ticket", "url")

    url: str
    title: str = ""
    global_id: str | None = None
    """The caller's own name for it. A ticket has one link of each."""
    details: Row = {}
    """Whatever else the caller said of it."""


class Worklog(TicketPart):
    """Time booked on a ticket."""

    collection = "ticketing.worklogs"
    noun = "work log"
    noun_de = "Arbeitszeiteintrag"
    if_repeated = Text("Working time is booked twice.", "Arbeitszeit wird doppelt gebucht.")
    identifying_fields = ("ticket", "seconds")
    title_fields = ("ticket", "seconds")

    seconds: int = Field(gt=0)
    started: Instant
    comment: str = ""
    updated: Annotated[Instant | None, STAMP] = None


PARTS: tuple[type[TicketPart], ...] = (Comment, Attachment, Link, WebLink, Worklog)


def is_subtask(ticket_type: str) -> bool:
    return ticket_type.lower().replace("-", "") == "subtask"
