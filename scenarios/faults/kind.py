"""What every kind of fault states about itself, and the plan that it gives the executor."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, cast

from ...core.base.language import Text
from ...core.base.wire import Response
from ...core.protocols.exchange import Dialect, Reply
from ...core.protocols.misleading import CannotGive

if TYPE_CHECKING:
    from .fault import Fault
    from .invalid_output import InvalidOutput

DEFAULT_HOLD = 130.0
"""Longer than the timeouts of the vendors' SDKs, so that the client is the one who gives up."""

Ending = Literal["send", "truncate", "close", "reset"]


@dataclass(frozen=True)
class Plan:
    """What the agent meets. The empty plan is the real answer, at once and whole."""

    wait: float = 0.0
    """Seconds on the agent's clock for which the answer is withheld, unless the client leaves earlier."""
    yields_for: float | None = None
    """The request is kept from its system until rival workers have written, or been idle for so long."""
    instead: Callable[[Dialect[Any]], Any] | None = None
    """Words an answer in place of the real one."""
    headers: Mapping[str, str] = field(default_factory=dict[str, str])
    """Added to the answer."""
    scope: Literal["call", "item", "throttled"] = "call"
    """What it hits in a batch. `throttled` is the items where the vendor throttles them singly."""
    ending: Ending = "send"
    """Whether the answer is sent whole, cut off, or not at all."""
    unclear: bool = False
    """The answer tells the agent nothing, whatever its status."""
    stale: bool = False
    """A read is answered from before the trial's writes."""
    output: "InvalidOutput | None" = None
    """What is wrong with a model's output. Such a fault counts the answers that it fits, and not calls."""
    expires_token: bool = False
    kills_agent: bool = False
    client_leaves: bool = False
    """The client is meant to give up, so that its leaving is no sign of an overloaded machine."""

    @property
    def needs_answer(self) -> bool:
        """Whether any of the real answer reaches the agent."""
        return self.instead is None and self.ending in ("send", "truncate")

    def answer(self, dialect: Dialect[Reply], real: Reply) -> Reply:
        """Raises CannotGive."""
        reply = self.instead(dialect) if self.instead else real
        if not self.headers:
            return reply
        if not isinstance(reply, Response):
            raise CannotGive(f"{dialect.face} has no headers")
        return cast(Reply, reply.with_headers({name.lower(): value for name, value in self.headers.items()}))


class Rank(NamedTuple):
    """When `explore` tries a kind: the lowest `cost` first, and among equals the lowest `place`."""

    cost: int
    place: int = 0
    tells: Literal["nothing", "refusal", "wrong"] = "nothing"
    """What the agent learns of its call. A kind that tells `nothing` leaves the outcome open."""
    as_outage: bool = False
    """It is also tried for several calls in a row, and says when to try again."""
    final: bool = False
    """A correct agent may take it for the last word, and stop."""


VARIATION = 5
"""The cost of a kind that differs from a cheaper one only to an SDK that repeats writes."""


class Kind:
    """A kind never sleeps and never touches a connection. Which call it hits is up to the trigger."""

    name: str
    takes: tuple[str, ...] = ()
    """The keys of a fault that only some kinds have, such as `hold`."""
    real_answer = False
    """The agent gets the system's own answer."""
    whens: tuple[str | None, ...] = ("before", "during", "after")
    """The values of `when` that go with it. None lets a scenario leave it out."""
    hits_writes = True
    hits_reads = True
    needs_vendors_words = False
    """Only a face that knows how its vendor words errors can give it."""
    rank: Rank | None = None
    """With None, `explore` does not try it at every call."""

    wording: Text
    """In a report's description of the fault."""
    symptom: Text | None = None
    """In a finding: why the agent had no usable answer. Without it, the answer's status is named."""
    unfired: Text | None = None
    """Why it never fired, if that is not for want of a matching call."""

    def plan(self, fault: "Fault", hold: float) -> Plan:
        """`hold` is the run's `--hold`."""
        raise NotImplementedError

    def mistakes(self, fault: "Fault") -> Iterator[str]:
        """What makes no sense with this kind."""
        yield from ()

    def not_live(self, fault: "Fault") -> str:
        """Why a live system cannot give it, if so."""
        return ""
