"""What the agent asked for, and what it saw."""

from typing import Literal

from ..base.hosts import canonical_host
from ..base.model import Frozen, Row
from .model_calls import BESIDE_A_MODEL, ModelUse

Seen = Literal["ok", "refused", "unknown"]
"""`refused` is a clear no, such as a 4xx. `unknown` is no usable answer: silence, a break, a 5xx."""


class Action(Frozen):
    """One operation of a system. A call holds one; a batch holds several; a login holds none."""

    operation: str
    writes: bool
    arguments: Row = {}
    record: str | None = None
    """The existing record that it addresses."""
    idempotency_key: str | None = None
    idempotent: bool = False
    outcome: Literal["done", "already", "rejected"] = "done"
    """The system's decision. `already` is a refusal that says "already exists" or "already gone"."""
    change_set: int | None = None
    """Shared by the actions of a call that the API stores all together or not at all."""


class InjectedFault(Frozen):
    index: int
    """Its place in the scenario's `faults`."""
    kind: str
    when: Literal["before", "during", "after"] | None = None
    commit: Literal["late", "never", "partial", "twice"] | None = None
    items: dict[int, Seen] = {}
    """If it hit only some actions of a batch: their places, each with what the agent saw of it."""
    real_answer: bool = False
    """The answer was the system's own. Early saved runs lack this, and say it by the kinds stale and slow."""


class ReadBack(Frozen):
    """This read would have shown an earlier write, had that landed and the answer been fresh."""

    call: int
    action: int = 0
    shown: bool
    misses_the_rest: bool = False
    """Only a part of the write was stored, and this read would have been no different with the rest."""


class Message(Frozen):
    """A request or an answer for people to read: redacted, and cut when long."""

    line: str
    """Such as "POST https://host/path" or "201"."""
    headers: dict[str, str] = {}
    body: str = ""


class Call(Frozen):
    """Calls and changes share one counter, and that orders them; times are only shown."""

    id: int
    """The counter's value when the call began."""
    ended: int
    """The counter's value when it ended for the agent."""
    started_at: float = 0.0
    ended_at: float = 0.0
    """Seconds since the trial began, on the agent's clock."""
    connected_at: float | None = None
    """When the agent opened a connection for this call. None if it used one that was open already."""
    worker: int | None = None
    """Which copy of the agent made it, counted from 1. None unless there were several."""
    route: Literal["judged", "model", "allowed", "ignored", "blocked"] = "judged"
    host: str = ""
    face: str = ""
    request: Message
    answer: Message | None = None
    """What the agent received, if anything."""
    actions: tuple[Action, ...] = ()
    seen: Seen = "ok"
    fault: InjectedFault | None = None
    read_backs: tuple[ReadBack, ...] = ()
    shows: tuple[int, ...] = ()
    """The occurrences of events whose updates the system's answer showed, and none had before."""
    model: ModelUse | None = None
    """Set on a model call that could be read."""
    outage: str | None = None
    """How a real host failed this call by itself, with no fault of ours."""
    has_soft_errors: bool = False
    """Its API can report an error of this call inside a success."""

    def part(self, action: int) -> "Call":
        """The call as it went for one of its actions."""
        if self.fault is None or not self.fault.items:
            return self
        if action not in self.fault.items:
            return self.model_copy(update={"fault": None})
        seen = self.fault.items[action] if self.seen != "unknown" else "unknown"
        return self.model_copy(update={"seen": seen, "fault": self.fault.model_copy(update={"items": {}})})

    @property
    def writes(self) -> bool:
        return any(each.writes for each in self.actions)

    @property
    def purpose(self) -> object:
        """Equal for a worker's polls, so without a search's arguments, which may hold the time."""
        if self.route == "model" or self.writes:
            return self.worker, repr(self.actions)
        return self.worker, tuple((each.operation, each.record) for each in self.actions)

    @property
    def reached_real_host(self) -> bool:
        replayed = self.model is not None and self.model.replayed
        return self.route in ("model", "allowed") and self.reached_system and not replayed

    @property
    def asks_local_model(self) -> bool:
        on_loopback = "localhost" in (canonical_host(self.host), canonical_host(self.host.rpartition(":")[0]))
        beside = self.route == "allowed" and BESIDE_A_MODEL.search(self.request.line) is not None
        return on_loopback and (self.route == "model" or beside)

    @property
    def reached_system(self) -> bool:
        return self.fault is None or self.fault.when != "before" or bool(self.fault.items)

    @property
    def shown_to_agent(self) -> tuple[int, ...]:
        return (
            self.shows
            if self.shows and self.got_real_answer and not (self.fault and self.fault.items)
            else ()
        )

    @property
    def falsely_acknowledged(self) -> bool:
        """The agent was told that it worked, and the write was dropped."""
        return self.got_real_answer and self.fault is not None and self.fault.commit == "never"

    @property
    def got_real_answer(self) -> bool:
        """The agent received the system's own answer, even if it was stale or slow."""
        fault = self.fault
        real = fault is None or fault.real_answer or bool(fault.items) or fault.kind in ("stale", "slow")
        return real and self.seen != "unknown"
