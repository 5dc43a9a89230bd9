"""The vocabulary of the systems under test: what a scenario may name, and how values compare."""

from functools import cached_property
from typing import Literal

from ..base.language import Text
from ..base.model import Frozen

FieldKind = Literal["text", "address", "number", "boolean", "time", "object", "any"]

_USUAL_OWNERS = ("assignee", "owner", "responsible", "to", "cc", "recipient", "recipients", "attendees")


class FieldInfo(Frozen):
    kind: FieldKind = "any"
    many: bool = False
    description: str = ""
    choices: tuple[str, ...] = ()
    fields: dict[str, "FieldInfo"] = {}
    """The parts of an object; empty when any key may occur."""
    bookkeeping: bool = False
    """The system maintains it, so a difference here is no change."""
    compact: bool = False
    """It is held in capitals without spaces, as an IBAN is, and matchers are read that way too."""
    step: bool = False
    """Changing it is a business step of its own, even on a record that the trial created."""
    aliases: dict[str, str] = {}
    """Other spellings of its values, such as a vendor's, in lower case, each with ours."""
    form: tuple[str, str] | None = None
    """A pattern that every value fits, and what to tell an author whose value does not."""
    refers: str | None = None
    """It holds the id of a record in this collection. A scenario may name that record instead."""
    local: bool = False
    """A time that a scenario writes without an offset is in the zone of the seeded records."""
    continued_in: str | None = None
    """A field with more of this text, which matchers see too."""
    seeded_in: tuple[str, str] | None = None
    """A collection and a path in its records. The seed lists there which values this field can have."""


UNDESCRIBED = FieldInfo()
"""For a field that the catalog lacks. Making one for each look-up took a third of judging."""


class Parent(Frozen):
    """The record that another one annotates, as a comment does its ticket."""

    field: str
    collection: str
    other_end: str | None = None
    """The field that names a second record of that collection, where it annotates two, as a link does."""


class CollectionInfo(Frozen):
    name: str
    """Qualified: "ticketing.tickets"."""
    noun: str
    """One record, in a business owner's words: "ticket"."""
    noun_de: str = ""
    if_repeated: Text | None = None
    """What a duplicate means for the business: "The supplier gets the order twice."."""
    description: str = ""
    fields: dict[str, FieldInfo] = {}
    open: bool = False
    """Records may hold fields that are not listed."""
    title: tuple[str, ...] = ()
    """The fields by which a person recognises a record."""
    named_by: tuple[str, ...] = ()
    """The fields whose values a scenario may write in place of a record's id."""
    identified_by: tuple[str, ...] = ()
    """The fields that are equal in two records for the same purpose, however an agent words the rest."""
    heading: str = ""
    """The one text that says what a record is about, such as a subject."""
    owners: tuple[str, ...] = ()
    """The fields that name the people in whose work list a record is."""
    follows: str | None = None
    """When that collection changes, this one may change along with it, as bookkeeping."""
    parent: Parent | None = None
    read_at_once: bool = False
    """Colleagues read a record as soon as it is written, as they do a post. So each of its versions is
    binding, deleting it takes nothing back, and one that does not serve the goal is a note."""

    @property
    def owner_fields(self) -> tuple[str, ...]:
        """A user's own system declares none, so the usual names count."""
        return self.owners or _USUAL_OWNERS


class OperationInfo(Frozen):
    name: str
    """Qualified: "ticketing.create_ticket"."""
    writes: bool
    idempotent: bool = False
    description: str = ""
    arguments: dict[str, FieldInfo] = {}
    open: bool = False
    """Calls may carry arguments that are not listed."""
    idempotency_key: str = ""
    """The header or argument in which a user's own system takes one."""


class Hint(Frozen):
    """Advice that only a face knows. It is saved with a run, so that a report needs no face."""

    name: str
    text: Text
    face: str = ""
    operations: tuple[str, ...] = ()
    """It is the vendor's safe way for these."""
    user_agent: str = ""
    """It stops the retries of the client whose User-Agent holds this. The first that fits is given."""


class SystemInfo(Frozen):
    name: str
    collections: tuple[CollectionInfo, ...] = ()
    operations: tuple[OperationInfo, ...] = ()
    for_others: tuple[OperationInfo, ...] = ()
    """Writes that only other actors can make, such as a mail's arrival."""
    settings: dict[str, FieldInfo] = {}
    faces: tuple[str, ...] = ()
    hints: tuple[Hint, ...] = ()
    implicit: bool = False
    """On without being named in a scenario's `state`."""
    live: bool = False
    """One of the user's own, which probes read."""


class Catalog(Frozen):
    systems: tuple[SystemInfo, ...] = ()

    @cached_property
    def collections(self) -> dict[str, CollectionInfo]:
        return {each.name: each for system in self.systems for each in system.collections}

    @cached_property
    def operations(self) -> dict[str, OperationInfo]:
        return {each.name: each for system in self.systems for each in system.operations}

    @cached_property
    def deeds(self) -> dict[str, OperationInfo]:
        """What other actors can do."""
        every = (each for system in self.systems for each in (*system.operations, *system.for_others))
        return {each.name: each for each in every if each.writes}


def system_of(qualified: str) -> str:
    """The system in the name of an operation or a collection."""
    return qualified.partition(".")[0]
