"""Collects one trial's calls, changes and problems, and puts them in one order."""

import asyncio
import traceback
from collections.abc import Iterable, Sequence
from itertools import count
from typing import Any

from pydantic import JsonValue

from ..core.base.bulk import without_bulk
from ..core.evidence.calls import Action, Call, Message
from ..core.evidence.changes import Change
from ..core.evidence.events import Occurrence
from ..core.evidence.trial import Problem, ProblemKind, SocketUse
from ..core.log import log
from .clock import Clock
from .lag import lag
from .workers import Processes, current_worker

MAX_CALLS = 10_000
MAX_CHARACTERS = 64 * 2**20
"""Of one trial's requests, answers and changed records together."""
_NOTICEABLE = 1.0
"""A delay of ours, on the agent's clock, that can explain why a client gave up."""
_LEAST_DELAY = 0.1
"""In real seconds. Under a time scale, shorter ones are always there."""


class Watcher:
    """Is told what a trial records, at once. It overrides what it needs."""

    def call_begins(self, route: str, actions: Sequence[Action]) -> None:
        """Before the call is recorded, so whatever is recorded now comes before it."""

    def call_ended(self, call: Call) -> None:
        """Before the agent gets the answer."""

    def changed(self, changes: Sequence[Change]) -> None:
        """Those of one request, landed or not."""


class Recorder:
    def __init__(self, clock: Clock) -> None:
        self.clock = clock
        self.calls: dict[int, Call] = {}
        self.changes: list[Change] = []
        self.occurrences: list[Occurrence] = []
        self.problems: list[Problem] = []
        self.sockets: dict[str, SocketUse] = {}
        self.own_sockets: set[str] = set()
        """The real paths of the Unix sockets that we or any of the agent's workers have made."""
        self.sockets_unwatched = False
        self.workers: dict[int | None, Processes] = {}
        """By their numbers in the calls. Empty for an agent that we did not start."""
        self.stopped_at: float | None = None
        """When we began to stop a service. From then on, a client that leaves has not given up."""
        self.full = asyncio.Event()
        """A limit is passed, and the agent has to be stopped. Until then, everything is still recorded."""
        self.watchers: list[Watcher] = []
        self._counter = count(1)
        self._characters = 0
        self._bulk: dict[int, str] = {}

    def tick(self) -> int:
        """A place in the trial's order, for what is recorded elsewhere."""
        return next(self._counter)

    def begin(self, request: Message, **facts: Any) -> int:
        """Record a call at once, as unanswered, so that it is there however it ends."""
        for watcher in self.watchers:
            watcher.call_begins(facts.get("route", "judged"), facts.get("actions", ()))
        seq, at = next(self._counter), self.clock.elapsed()
        facts["worker"] = current_worker.get()
        self.calls[seq] = Call(
            id=seq, ended=seq, started_at=at, ended_at=at, request=request, seen="unknown", **facts
        )
        call = self.calls[seq]
        self._charge(request.line, request.body, *(action.arguments for action in call.actions))
        # Nothing of the request itself, since even its path may hold a secret.
        operations = [action.operation for action in call.actions]
        log.debug("call_began", call=seq, host=call.host, route=call.route, operations=operations)
        return seq

    def amend(self, call: int, **facts: Any) -> None:
        self.calls[call] = self.calls[call].model_copy(update=facts)

    def end(self, call: int, **facts: Any) -> None:
        self.amend(call, ended=next(self._counter), ended_at=self.clock.elapsed(), **facts)
        if (answer := self.calls[call].answer) is not None:
            self._charge(answer.body)
        log.debug("call_ended", call=call, seen=self.calls[call].seen, status=answer and answer.line[:3])
        for watcher in self.watchers:
            watcher.call_ended(self.calls[call])

    def changed(self, changes: Iterable[Change], call: int | None) -> None:
        known = len(self.changes)
        for change in changes:
            stamp = {"seq": next(self._counter), "at": self.clock.elapsed(), "call": call}
            self.changes.append(change.model_copy(update=stamp))
            self._charge(change.before, change.after)
            log.debug("change", call=call, verb=change.verb, records=change.collection, landed=change.landed)
        if added := self.changes[known:]:
            for watcher in self.watchers:
                watcher.changed(added)

    def problem(
        self, kind: ProblemKind, message: str, call: int | None = None, *, seq: int | None = None
    ) -> None:
        if not any((known.kind, known.message) == (kind, message) for known in self.problems):
            seq = next(self._counter) if seq is None else seq
            self.problems.append(Problem(kind=kind, message=message, seq=seq, call=call))
            log.info("problem", call=call, kind=kind)

    @property
    def is_behind(self) -> bool:
        return lag() >= max(_NOTICEABLE / self.clock.scale, _LEAST_DELAY)

    def gave_up(self, call: int | None = None) -> None:
        """A client left unanswered though no fault held it. If we kept it waiting, the trial is spoilt."""
        if self.stopped_at is not None:
            return
        if self.is_behind and all(known.kind != "overloaded" for known in self.problems):
            message = (
                f"afterwrite fell {lag() * self.clock.scale:.1f} s behind, and the agent gave up waiting for "
                "it. No fault planned that. Lower -j or --time-scale, or use a machine that is less busy."
            )
            self.problems.append(
                Problem(kind="overloaded", message=message, seq=call or next(self._counter), call=call)
            )

    def crashed(self, error: BaseException, call: int | None = None) -> None:
        """Our own exception. Swallowing it could let a trial pass that never happened."""
        self.problem("harness_error", f"afterwrite itself failed: {type(error).__name__}: {error}", call)
        # As text, because structlog's own rendering shows local variables, which may hold keys.
        log.error("harness_error", exception="".join(traceback.format_exception(error)))

    def _charge(self, *kept: JsonValue) -> None:
        self._characters += sum(len(str(without_bulk(each, self._charge_once))) for each in kept)
        if len(self.calls) > MAX_CALLS:
            self.overflow(f"{MAX_CALLS:,} calls")
        elif self._characters > MAX_CHARACTERS:
            self.overflow(f"{MAX_CHARACTERS:,} recorded characters")

    def _charge_once(self, text: str) -> str:
        """A mail's attachment is held once, although both its request and its sent copy have it."""
        if id(text) not in self._bulk:
            self._bulk[id(text)] = text
            self._characters += len(text)
        return ""

    def overflow(self, limit: str) -> None:
        if not self.full.is_set():
            self.full.set()
            self.problem(
                "over_limit",
                f"The agent passed the limit of {limit} in one trial, so the trial was ended. "
                "Look for a loop in its last calls, or give it a smaller task.",
            )
