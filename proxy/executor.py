"""Carries out calls and their faults, on any transport.

An adapter hands over an exchange, and gets back a delivery: what to put on the wire. The executor performs
writes itself, so they land even when the client has left. It follows plans, and knows no kind of fault.

A call takes three steps: `fire`, `follow` and `end`. A model call takes them one by one, since its real
answer streams past between them.
"""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic

from ..core.evidence.calls import InjectedFault, Message, Seen
from ..core.evidence.catalog import Catalog
from ..core.log import log
from ..core.protocols.exchange import Dialect, Exchange, Multiplexed, Reply, Shared, offers
from ..core.protocols.misleading import CannotGive, FinalErrors
from ..scenarios.faults import DEFAULT_HOLD, Fault, InvalidOutput, Plan, kind_named
from ..scenarios.faults.kind import Ending
from .commits import Commits
from .fitting import by_item, check_givable, has_soft_errors, why_unfit
from .race import Race
from .recorder import Recorder
from .triggers import Hit, Triggers
from .workers import current_worker

_TURNS_TO_NOTICE = 8
"""Turns of the event loop in which an adapter reports a hang-up that has already arrived."""


@dataclass(frozen=True)
class Delivery(Generic[Reply]):
    how: Ending
    reply: Reply
    """What to send, whole or cut off. It is not sent on `close` and `reset`."""
    call: int
    needs_headers: bool = False
    """The fault is in the headers, so a transport that has none cannot give it."""


class Executor:
    """One trial's faults. `crash` kills the agent's processes and returns once they are dead."""

    def __init__(
        self,
        faults: Sequence[Fault],
        catalog: Catalog,
        recorder: Recorder,
        crash: Callable[[], Awaitable[None]],
        hold: float = DEFAULT_HOLD,
    ) -> None:
        self.recorder = recorder
        self.triggers = Triggers(faults, catalog, hold)
        self._faults, self._crash = faults, crash
        self._plans: dict[int, Plan] = {}
        self._held = 0
        self._expired_tokens: dict[str, Hit] = {}
        self._commits = Commits(recorder)
        self._multiplexed: dict[asyncio.Task[Any], tuple[Multiplexed, float, int | None]] = {}
        self._running: dict[asyncio.Task[Any], asyncio.Event] = {}

    async def handle(
        self, exchange: Exchange[Reply], request: Message, host: str, gone: asyncio.Event
    ) -> Delivery[Reply]:
        """`gone` is set by the adapter when the client stops waiting for this answer."""
        dialect = exchange.dialect
        if offers(dialect, Multiplexed):
            await self._end_abandoned(dialect)
        await self._end_given_up()
        actions = exchange.planned.actions
        call = self.recorder.begin(request, host=host, face=exchange.dialect.face, actions=actions)
        if self.recorder.occurrences:
            self._catch_up(call, exchange)
        task = asyncio.create_task(self._handle(call, exchange, gone))
        self._running[task] = gone
        task.add_done_callback(self._running.pop)
        if offers(dialect, Multiplexed):
            self._multiplexed[task] = (dialect, self.recorder.clock.elapsed(), current_worker.get())
            task.add_done_callback(self._multiplexed.pop)
        return await asyncio.shield(task)

    async def settle(self) -> None:
        """Call once the agent has ended: finishes open calls, then lands late writes."""
        while self._running:
            for gone in self._running.values():
                gone.set()
            await asyncio.wait(list(self._running))
        await self._commits.settle()

    def fire(
        self,
        call: int,
        can_spoil: Callable[[InvalidOutput], bool] | None = None,
        exchange: Exchange[Any] | None = None,
    ) -> Hit | None:
        """Count the call, and record the fault that hits it."""
        actions = self.recorder.calls[call].actions
        unfit = partial(why_unfit, self.triggers, exchange) if exchange else None
        if hit := self.triggers.fire(actions, can_spoil, call, unfit):
            self._plans[call] = hit.plan
            self.recorder.amend(call, fault=_injected(hit))
        return hit

    async def follow(
        self, plan: Plan, real: Delivery[Reply], dialect: Dialect[Reply], gone: asyncio.Event
    ) -> Delivery[Reply]:
        """What the agent meets in place of the real answer."""
        if plan.wait:
            await self._hold(asyncio.wait_for(gone.wait(), self.recorder.clock.real(plan.wait)))
        if plan.kills_agent:
            await self._crash()
        how, reply = plan.ending, plan.answer(dialect, real.reply)
        accepted = self.recorder.calls[real.call].reached_system
        if (
            plan.instead
            and accepted
            and isinstance(dialect, FinalErrors)
            and dialect.describe(reply)[0] == "refused"
        ):
            how = "close"  # the error would be a promise that no such server breaks
        return Delivery(how, reply, real.call, needs_headers=bool(plan.headers))

    def cannot_give(self, call: int, why: str) -> None:
        fault = self.recorder.calls[call].fault
        if fault is not None and not self._faults[fault.index].optional:
            message = (
                f"Fault {fault.index + 1} ({fault.kind}) cannot be given to this call: {why}. "
                'If the agent may take a route that lacks it, mark the fault "optional: true".'
            )
            self.recorder.problem("unsupported_fault", message, call)

    def end(
        self,
        delivery: Delivery[Reply],
        dialect: Dialect[Reply],
        *,
        heard: bool,
        usable: bool = True,
        **facts: Any,
    ) -> Seen:
        """Record what the agent saw. `heard` is false if it had left by then."""
        plan = self._plans.pop(delivery.call, Plan())
        seen, answer = (
            dialect.describe(delivery.reply) if heard and delivery.how == "send" else ("unknown", None)
        )
        if plan.unclear or (seen == "ok" and not usable):
            seen = "unknown"
        elif plan.instead and seen == "ok":
            seen = "refused"  # an error inside a success, on a face that goes by the status
        self.recorder.end(delivery.call, seen=seen, answer=answer, **facts)
        return seen

    def _catch_up(self, call: int, exchange: Exchange[Any]) -> None:
        """An event may have come between the request's arrival and now."""
        if isinstance(exchange, Shared) and exchange.catch_up():
            self.recorder.amend(call, actions=exchange.planned.actions)

    async def _end_given_up(self) -> None:
        """They must end before the next call begins, or it could neither offend nor resolve.

        A client's hang-up and its next request can arrive in the same instant, and be read in either order.
        """
        if self._held:
            await _notice_hang_ups()
        if given_up := [task for task, gone in self._running.items() if gone.is_set()]:
            await asyncio.wait(given_up)

    async def _end_abandoned(self, dialect: Multiplexed) -> None:
        """The same for clients that give up without hanging up."""
        for task, (earlier, began, worker) in list(self._multiplexed.items()):
            if task.done() or worker != current_worker.get():
                continue
            gone = self._running[task]
            if gone.is_set() or dialect.abandons(earlier, self.recorder.clock.elapsed() - began):
                gone.set()
                await asyncio.wait([task])

    async def _handle(self, call: int, exchange: Exchange[Reply], gone: asyncio.Event) -> Delivery[Reply]:
        waiting = self._commits.waiting(exchange)
        try:
            delivery = await self._carry_out(call, exchange, gone)
        except Exception as error:
            self.recorder.crashed(error, call)
            delivery = Delivery("send", exchange.dialect.error(500), call)
        if self.recorder.is_behind:
            await _notice_hang_ups()
        if gone.is_set() and not self._plans.get(call, Plan()).client_leaves:
            self.recorder.gave_up(call)
        seen = self.end(delivery, exchange.dialect, heard=not gone.is_set())
        fault = self.recorder.calls[call].fault
        misled = fault is not None and (fault.commit == "never" or "unknown" in fault.items.values())
        if seen != "unknown" and not misled:
            self._commits.read_backs.answered(call)
        await self._commits.land(waiting)
        return delivery

    async def _carry_out(self, call: int, exchange: Exchange[Reply], gone: asyncio.Event) -> Delivery[Reply]:
        planned, dialect = exchange.planned, exchange.dialect
        if planned.unsupported:
            self.recorder.problem("unsupported_route", planned.unsupported, call)
            return Delivery("send", planned.reply, call)
        if has_soft_errors(exchange):
            self.recorder.amend(call, has_soft_errors=True)
        if expired := self._expired_tokens.get(dialect.token or ""):
            injected = InjectedFault(index=expired.place, kind=str(expired.fault.kind), when="before")
            self.recorder.amend(call, fault=injected)
            self._commits.drop(call, planned)
            log.debug("token_expired", call=call, fault=expired.place + 1)
            with suppress(CannotGive):  # the token may be used with another face
                return Delivery("send", expired.plan.answer(dialect, planned.reply), call)
            return Delivery("send", dialect.error(int(expired.fault.kind)), call)
        if hit := self.fire(call, exchange=exchange):
            try:
                return await self._spoil_items(call, exchange, hit) or await self._spoil(
                    call, exchange, hit, gone
                )
            except CannotGive as lack:
                self.cannot_give(call, str(lack))
                self._forget_fault(call)
        reply = await self._commits.perform(call, exchange)
        self.triggers.take_back(planned.actions, self.recorder.calls[call].actions)
        return Delivery("send", reply, call)

    async def _spoil_items(self, call: int, exchange: Exchange[Reply], hit: Hit) -> Delivery[Reply] | None:
        """None if the fault hits the whole call. A request that is no batch is its own item."""
        if (batch := by_item(self.triggers, exchange, hit)) is None:
            return None
        plan = hit.plan
        seen = {place: "unknown" if plan.unclear else each for place, each in batch.planned.items.items()}
        del self._plans[call]
        self.recorder.amend(call, fault=_injected(hit).model_copy(update={"items": seen}))
        return Delivery("send", await self._commits.perform(call, batch), call)

    async def _spoil(
        self, call: int, exchange: Exchange[Reply], hit: Hit, gone: asyncio.Event
    ) -> Delivery[Reply]:
        planned, dialect = exchange.planned, exchange.dialect
        check_givable(exchange, hit)  # before anything has happened
        if hit.plan.yields_for is not None:
            await self._hold(Race(self.recorder, call).wait(gone, hit.plan.yields_for))
            # Not taken back if the system then refuses it, since that is how a unique key wins the race.
            return Delivery("send", await self._commits.perform(call, exchange), call)
        if hit.plan.expires_token and dialect.token:
            self._expired_tokens[dialect.token] = hit
        reply = await self._commits.decide(call, exchange, hit)
        if self.triggers.take_back(planned.actions, self.recorder.calls[call].actions, hit.place):
            self._forget_fault(call)
            log.info("fault_taken_back", call=call, fault=hit.place + 1, why="the system refused")
            return Delivery("send", reply, call)
        return await self.follow(hit.plan, Delivery("send", reply, call), dialect, gone)

    def _forget_fault(self, call: int) -> None:
        del self._plans[call]
        self.recorder.amend(call, fault=None)

    async def _hold(self, wait: Awaitable[object]) -> None:
        self._held += 1
        try:
            with suppress(TimeoutError):
                await wait
        finally:
            self._held -= 1


def _injected(hit: Hit) -> InjectedFault:
    place, fault, plan = hit
    when, commit = fault.when, fault.commit
    if fault.on_model:  # it changes nothing, so the model is asked only if its answer is needed
        when, commit = None if plan.needs_answer else "before", None
    real = kind_named(fault.kind).real_answer
    return InjectedFault(index=place, kind=str(fault.kind), when=when, commit=commit, real_answer=real)


async def _notice_hang_ups() -> None:
    for _ in range(_TURNS_TO_NOTICE):
        await asyncio.sleep(0)
