"""What really happened to the records."""

from collections.abc import Sequence
from typing import Literal

from ..base.model import Frozen, Row

Verb = Literal["create", "update", "delete"]
ANYTHING = "*"


class Change(Frozen):
    verb: Verb
    collection: str
    record: str
    before: Row | None = None
    after: Row | None = None
    lost: Row = {}
    """The fields that a fault kept from being stored, with the values that they were to have."""
    bookkeeping: bool = False
    """It alters the state but is not judged: a Sent copy, a read flag, a derived record."""
    landed: bool = True
    """False when a fault dropped it: it was worked out, then rolled back."""
    unknown: tuple[str, ...] = ()
    """A live system cannot say what a dropped write would have done. These fields' new values are unknown,
    and without `before` their old ones too. With ANYTHING, so are the verb and the collection."""
    actor: str = "agent"
    """agent, customer, system, or the actor of an event."""
    occurrence: int | None = None
    """Set where an event made it."""
    action: int = 0
    """Which of its call's actions made it."""

    # Stamped by the trial's recorder.
    seq: int = 0
    at: float = 0.0
    call: int | None = None
    """None when no call made it, as with a file."""

    @property
    def as_asked(self) -> "Change":
        """With its lost fields, since the agent answers for what it asked for."""
        return self.model_copy(update={"after": (self.after or {}) | self.lost}) if self.lost else self

    @property
    def lost_part(self) -> "Change":
        """The update that would add its lost fields."""
        return self.as_asked.model_copy(update={"verb": "update", "before": self.after, "landed": False})

    @property
    def row(self) -> Row:
        """The record as a rule's `where` sees it: the new one on create, else the old one."""
        return (self.after if self.verb == "create" else self.before) or {}


def left_out(changes: Sequence[Change]) -> list[Change]:
    """Of one call's changes, what a partial commit kept from the actions that it stored in part."""
    judged = [each for each in changes if not each.bookkeeping and each.actor == "agent"]
    stored = {each.action for each in judged if each.landed}
    halves = (each for each in judged if each.action in stored and (each.lost or not each.landed))
    return [each.lost_part if each.landed else each for each in halves]
