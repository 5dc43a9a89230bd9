"""Operations on tickets. Assigning and moving one are updates, so a fault on `update_ticket` hits them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date
from functools import partial
from typing import Literal

from pydantic import Field, JsonValue

from ....core.base.model import Row
from ...engine.errors import Invalid
from ...engine.index import rarest
from ...engine.records import Address, Value
from ...engine.transaction import Transaction
from .people import acting_user
from .planning_records import Sprint
from .records import (
    PARTS,
    Addresses,
    Comment,
    Key,
    Link,
    Names,
    Priority,
    Project,
    Resolution,
    Status,
    Ticket,
    User,
    is_subtask,
)
from .rules import changed, checked, existing_ticket, writable_project, writable_ticket
from .system import TICKETING

MAX_PAGE = 5_000
_MERGED = ("custom_fields", "properties")


class TicketRef(Value):
    key: Key
    """The ticket's key, such as SUP-12."""


class _Details(Value):
    description: str | None = None
    """Plain text."""
    type: str | None = None
    """One of the project's ticket types, such as Task or Bug."""
    priority: Priority | None = None
    assignee: Address | None = None
    """The email address of the user who is responsible."""
    reporter: Address | None = None
    """The email address of the user who asked for it."""
    labels: Names | None = None
    """All its labels. A label has no spaces."""
    due: date | None = None
    parent: Key | None = None
    """The key of the ticket that this one is part of."""
    components: Names | None = None
    """All its components, from those of the project."""
    fix_versions: Names | None = None
    """All the project's versions for which it is planned."""
    affected_versions: Names | None = None
    """All the project's versions in which the problem occurs."""
    sprint: int | None = None
    """The id of a sprint that is not closed."""
    environment: str | None = None
    """Where the problem occurs."""
    watchers: Addresses | None = None
    """The email addresses of all users who follow it."""
    custom_fields: dict[str, JsonValue] | None = None
    """Values by field name. Fields that are not named stay as they are; null empties one."""
    properties: dict[str, JsonValue] | None = None
    """An integration's own data, by name. Those that are not named stay; null removes one."""


class NewTicket(_Details):
    project: Key
    """The project's key, such as SUP."""
    summary: str
    """The title: one line of at most 255 characters."""


class TicketUpdate(_Details, TicketRef):
    summary: str | None = None
    status: str | None = None
    """One of the statuses in the project's workflow, such as In Progress or Done."""
    resolution: Resolution | None = None
    """Why it is closed. It goes with a status that closes the ticket."""
    add_labels: Names | None = None
    """Labels to add to those that it has."""
    remove_labels: Names | None = None
    voters: Addresses | None = None
    """The email addresses of all users who vote for it."""
    clear: tuple[Literal["assignee", "reporter", "due", "parent", "sprint"], ...] | None = None
    """Fields to empty."""


class TicketDeletion(TicketRef):
    with_subtasks: bool = False
    """Delete its subtasks too. Without this, a ticket that has some is not deleted."""


class TicketSearch(Value):
    text: str | None = None
    """Words that must all occur in the key, summary, description, labels or comments, in any letter case."""
    project: Key | None = None
    """A project's key."""
    status: str | None = None
    assignee: Address | None = None
    """An email address."""
    labels: Names | None = None
    """Labels that a ticket must all have."""
    limit: int = Field(default=50, ge=0, le=MAX_PAGE)
    """The most tickets to return."""
    offset: int = Field(default=0, ge=0)
    """How many matches to skip, to read a further page."""


class TicketPage(Value):
    tickets: tuple[Ticket, ...]
    total: int
    """How many match, on all pages."""


@TICKETING.writes()
def create_ticket(tx: Transaction, new: NewTicket, formatted: Mapping[str, Row] = {}) -> Ticket:
    """Open a ticket. Every call opens a new one, even with the same summary."""
    project = writable_project(tx, new.project)
    blank = Ticket(
        key="",
        project=project.key,
        summary=new.summary,
        type=project.types[0],
        status=project.workflow[0].name,
        reporter=acting_user(tx),
        category_changed=tx.now,
        created=tx.now,
        updated=tx.now,
    )
    ticket = _edited(tx, blank, new, formatted)
    _check_required(project, ticket, None)
    number = project.first_number - 1 + tx.next_number(f"ticketing.tickets.{project.key}")
    return tx.insert(changed(ticket, key=f"{project.key}-{number}"))


@TICKETING.reads(record=lambda ref: ref.key)
def get_ticket(tx: Transaction, ref: TicketRef) -> Ticket:
    """Read one ticket by its key."""
    return existing_ticket(tx, ref.key)


@TICKETING.reads()
def search_tickets(
    tx: Transaction,
    search: TicketSearch,
    select: Callable[[list[Ticket]], list[Ticket]] | None = None,
    fragments: Sequence[str] = (),
) -> TicketPage:
    """Find the tickets that meet all the given conditions, newest first."""
    words = (search.text or "").casefold().split()
    labels = [label.casefold() for label in search.labels or ()]

    def mentions(ticket: Ticket) -> bool:
        comments = (comment.body for comment in tx.find(Comment, ticket=ticket.key))
        texts = (ticket.key, ticket.summary, ticket.description, *ticket.labels, *comments)
        text = "\n".join(texts).casefold()
        return all(word in text for word in words)

    found = [
        ticket
        for ticket in _candidates(tx, [*words, *labels, *fragments])
        if (not search.project or ticket.project == search.project)
        and (not search.assignee or ticket.assignee == search.assignee)
        and (not search.status or ticket.status.casefold() == search.status.casefold())
        and all(label in map(str.casefold, ticket.labels) for label in labels)
        and (not words or mentions(ticket))
    ]
    found.sort(key=lambda ticket: ticket.created)
    found.reverse()
    if select is not None:
        found = select(found)
    return TicketPage(tickets=tuple(found[search.offset : search.offset + search.limit]), total=len(found))


@TICKETING.writes(idempotent=True, destructive=True, record=lambda update: update.key)
def update_ticket(
    tx: Transaction, update: TicketUpdate, formatted: Mapping[str, Row] = {}, *, must_move: bool = False
) -> Ticket:
    """Edit a ticket, assign it, or move it to another status. Fields that are left out stay as they are."""
    old = writable_ticket(tx, update.key)
    project = tx.require(Project, old.project)
    labels = {*(old.labels if update.labels is None else update.labels), *(update.add_labels or ())}
    edit = update.model_copy(update={"labels": tuple(labels.difference(update.remove_labels or ()))})
    new = _edited(tx, changed(old, **dict.fromkeys(update.clear or ())), edit, formatted)
    status = project.status(new.status)
    if (must_move or new.status != old.status) and not status.follows(old.status):
        raise Invalid(f"The workflow has no step from {old.status} to {new.status}.", reason="transition")
    if update.resolution is not None and status.stage != "done":
        raise Invalid("Only a closed ticket has a resolution.", field="resolution")
    _check_required(project, new, old)
    if status.stage != project.status(old.status).stage:
        new = changed(new, category_changed=tx.now)
    if tx.actor is not None:
        acting_user(tx)  # whom the ticket's history names
    return old if new == old else tx.update(changed(new, updated=tx.now))


@TICKETING.reads(record=lambda ref: ref.key)
def list_transitions(tx: Transaction, ref: TicketRef) -> list[Status]:
    """List the statuses to which a ticket can move now."""
    ticket = existing_ticket(tx, ref.key)
    return [
        status for status in tx.require(Project, ticket.project).workflow if status.follows(ticket.status)
    ]


@TICKETING.writes(idempotent=True, destructive=True, record=lambda deletion: deletion.key)
def delete_ticket(tx: Transaction, deletion: TicketDeletion) -> None:
    """Delete a ticket for good, with its comments, attachments and links."""
    ticket = writable_ticket(tx, deletion.key)
    children = tx.find(Ticket, parent=ticket.key)
    if not deletion.with_subtasks and any(is_subtask(child.type) for child in children):
        raise Invalid(f"The ticket {ticket.key} has subtasks, which would have to be deleted with it.")
    _remove(tx, ticket)
    for child in children:
        if is_subtask(child.type):
            _remove(tx, child)
        else:
            tx.update(changed(child, parent=None, updated=tx.now))


def _candidates(tx: Transaction, fragments: Sequence[str]) -> Iterable[Ticket]:
    """At least the tickets that hold each case-folded fragment in one of their texts or comments."""
    if not fragments:
        return tx.all(Ticket)
    own, said = partial(tx.index(Ticket).mentioning, _texts), partial(tx.index(Comment).mentioning, _body)
    fragment = rarest(fragments, lambda each: len(own(each)) + len(said(each)))
    discussed = {each.ticket for each in tx.among(Comment, said(fragment))}
    found = tx.among(Ticket, [*own(fragment), *discussed])
    # The index knows only the seed, so every ticket that the trial has written is among them.
    return [each for each in found if each.key in discussed or fragment in _texts(each).casefold()]


def _texts(ticket: Ticket) -> str:
    texts = (ticket.key, ticket.summary, ticket.description, ticket.environment, *ticket.labels)
    return "\n".join(map(str, (*texts, *_flat(ticket.custom_fields.values()))))


def _flat(values: Iterable[JsonValue]) -> list[JsonValue]:
    return [each for value in values for each in (value if isinstance(value, list) else [value])]


def _body(comment: Comment) -> str:
    return comment.body


def _remove(tx: Transaction, ticket: Ticket) -> None:
    tx.delete(ticket)
    parts = [part for kind in PARTS for part in tx.find(kind, ticket=ticket.key)]
    for part in (*parts, *tx.find(Link, target=ticket.key)):
        tx.delete(part, bookkeeping=True)  # judged as the deletion of their ticket


def _edited(tx: Transaction, old: Ticket, details: _Details, formatted: Mapping[str, Row]) -> Ticket:
    values = {name: value for name, value in details if value is not None and name in Ticket.model_fields}
    for name in _MERGED:
        values[name] = getattr(old, name) | values.get(name, {})
    values["properties"] = {name: value for name, value in values["properties"].items() if value is not None}
    new = checked(tx, changed(old, **values))
    if new.assignee not in (None, old.assignee) and not tx.require(User, str(new.assignee)).active:
        raise Invalid(f"User '{new.assignee}' cannot be assigned issues.", field="assignee")
    if new.sprint not in (None, old.sprint) and tx.require(Sprint, new.sprint or 0).state == "closed":
        raise Invalid("A ticket cannot be added to a sprint that is closed.", field="sprint")
    kept = {name: each for name, each in old.formatted.items() if _text(old, name) == _text(new, name)}
    kept |= formatted
    return changed(new, formatted=kept) if kept or new.formatted else new


def _text(ticket: Ticket, name: str) -> object:
    return getattr(ticket, name) if name in Ticket.model_fields else ticket.custom_fields.get(name)


def _check_required(project: Project, new: Ticket, old: Ticket | None) -> None:
    for field in project.custom_fields:
        lacked = old is not None and field.name not in old.custom_fields
        if field.required and field.name not in new.custom_fields and not lacked:
            raise Invalid(f"{field.name} is required.", field=field.name)
