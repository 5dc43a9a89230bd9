"""What the fault executor needs from whatever stands behind it, on any transport."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, Protocol, TypeGuard, TypeVar, runtime_checkable

from ..base.model import Row
from ..base.wire import Request, Response
from ..evidence.calls import Action, Message, Seen
from ..evidence.changes import Change

_Methods = TypeVar("_Methods")
Reply = TypeVar("Reply")
Key = TypeVar("Key")


class UnsteadyAnswer(Exception):
    """A target answers the same read of the same state in two ways."""


class UnknownAnswer(Exception):
    """A target could not have answered a read, had the write in doubt landed."""


@dataclass(frozen=True)
class Outcome(Generic[Reply]):
    reply: Reply
    actions: tuple[Action, ...] = ()
    changes: tuple[Change, ...] = ()
    unsupported: str | None = None
    """Set when the target lacks what the request needs: our gap, so the trial is INVALID."""
    items: Mapping[int, Seen] = field(default_factory=dict[int, Seen])
    """The actions of a batch that a fault has hit singly, with what their answers show."""


class Dialect(Protocol[Reply]):
    """How one request's API words things that did not come from the system."""

    @property
    def face(self) -> str: ...

    @property
    def token(self) -> str | None:
        """The request's access token, if the client can get a fresh one. A 401 expires it."""
        ...

    def error(self, status: int, retry_after: float | None = None) -> Reply:
        """The vendor's own error for this HTTP status, or the transport's nearest equivalent."""
        ...

    def garbage(self) -> Reply:
        """A success at the level of the transport that is not in the API's format."""
        ...

    def describe(self, reply: Reply) -> tuple[Seen, Message]: ...


def offers(value: object, methods: type[_Methods]) -> TypeGuard[_Methods]:
    """For every call's path. `isinstance` reads a protocol's members anew each time."""
    return issubclass(type(value), methods)


@runtime_checkable
class Multiplexed(Protocol):
    """A dialect whose clients can give up on a call without closing its connection."""

    def abandons(self, earlier: object, waited: float) -> bool:
        """Whether this request shows that of a call in the dialect `earlier`, open `waited` seconds."""
        ...


class Exchange(Protocol[Reply]):
    """A request that its target has understood but not yet carried out."""

    @property
    def dialect(self) -> Dialect[Reply]: ...

    @property
    def planned(self) -> Outcome[Reply]:
        """What carrying it out now would do. Nothing has happened yet."""
        ...

    async def commit(self, keep: int | None = None) -> Outcome[Reply]:
        """Carry it out on the state as it is now. Changes past the first `keep` do not land."""
        ...

    async def commit_copy(self) -> Outcome[Reply]:
        """Carry it out once more, as a request of its own."""
        ...

    async def stale(self) -> Outcome[Reply]:
        """Answer a read from before the trial's writes."""
        ...

    async def shows(self, write: Sequence[Change], arguments: Row) -> tuple[bool, bool]:
        """Whether a fresh answer to this read would tell of the write had it landed, and whether it does.

        `arguments` are those of the write. Raises UnsteadyAnswer or UnknownAnswer.
        """
        ...


@runtime_checkable
class Shared(Protocol):
    """An exchange with a system in which other actors write too."""

    def catch_up(self) -> bool:
        """Plan anew if the records or the date have changed since. True if so."""
        ...

    def shown_updates(self, updates: Mapping[int, Sequence[Change]]) -> list[int]:
        """The keys of those on whose new values the answer to this read depends. Raises UnsteadyAnswer."""
        ...

    def may_show(self, writes: Mapping[Key, Sequence[Change]]) -> list[Key]:
        """The keys of those for which it is worth asking `shows`."""
        ...


class Destination(Protocol):
    async def prepare(self, request: Request) -> Exchange[Response] | None:
        """None passes the request on to the real host, unjudged."""
        ...


class HttpTarget(Destination, Protocol):
    def serves(self, host: str) -> bool: ...
