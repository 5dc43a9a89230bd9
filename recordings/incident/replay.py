"""Goes through the recording call by call, and tells what was there from what the agent made."""

from collections import Counter
from collections.abc import AsyncIterator, Iterator, Sequence
from dataclasses import replace
from datetime import datetime

from ...core.base.errors import UserError
from ...core.base.model import Row
from ...core.base.wire import Response
from ...core.evidence.calls import Action
from ...core.evidence.changes import Change
from ...core.protocols.exchange import Exchange, Outcome
from ...sandbox.builtin import BUILTIN
from ...sandbox.engine.importer import Key, Sighting
from .identity import has_values, resembles, selector
from .importers import part_of
from .replay_sandbox import World
from .seed import Seed, is_bare
from .traffic import Step, Traffic
from .writes import Attempt, Effect, Intent

MAX_WRITES = 200
_ALREADY = (404, 409, 410)
_VOLATILE = ("message_id", "headers")


class Replay:
    def __init__(self, traffic: Traffic, seed: Seed, now: datetime) -> None:
        self.intents: list[Intent] = []
        self.effects: list[Effect] = []
        self.reads: list[tuple[Step, str]] = []
        """Each with its operation."""
        self.left_out: list[tuple[Step, str]] = []
        """Each with the reason."""
        self.dropped: dict[Step, list[str]] = {}
        """The fields of a request that the real system took and the mock does not."""
        self._steps = traffic.steps
        self._seed = seed
        self._world = World(seed, now, traffic.hosts)
        self._ever_shown: dict[Key, Row] = {}
        for sighting in (each for step in traffic.steps for each in step.shown):
            self._ever_shown[sighting.key] = sighting.row | self._ever_shown.get(sighting.key, {})

    async def run(self) -> None:
        for step in self._steps:
            for sighting in step.named:
                self._take(sighting, step, needed=True)
            self._read_answer(step, await self._carry_out(step))

    def _read_answer(self, step: Step, could_show: list[Attempt]) -> None:
        unknown = {each.key for each in step.shown if self._is_unknown(each.key)}
        counts = Counter(collection for collection, _ in unknown)
        for sighting in step.shown:
            few = counts[sighting.collection] <= len(could_show)
            self._take(sighting, step, likely=could_show if few else ())
        # An answer that merely lists unknown ids may hold the write among them.
        vague = any(is_bare(self._ever_shown[key]) and key in self._seed.rows for key in unknown)
        for attempt in could_show:
            if attempt.in_doubt and step.call.response_complete and not vague:
                attempt.misses.append(step)

    async def _carry_out(self, step: Step) -> list[Attempt]:
        """Returns the earlier writes that this call, as a read, would show."""
        repeated = [
            each for each in self.intents if each.failing and _same_request(each.attempts[-1].step, step)
        ]
        for intent in repeated:
            self._retry(intent, step)
        if repeated:
            return []
        if not step.call.request_complete:
            self.left_out.append((step, "The recording lacks the request's body."))
            return []
        if (exchange := await self._plan(step)) is None:
            return []
        planned = exchange.planned
        writes = [(index, action) for index, action in enumerate(planned.actions) if action.writes]
        if planned.unsupported:
            self.left_out.append((step, planned.unsupported))
        elif writes:
            for index, action in writes:
                self._write(step, action, [each for each in planned.changes if each.action == index], planned)
        elif not planned.actions and not step.refused and _is_refusal_telling(step, planned):
            self._note_refusal(step, planned)
        else:
            self.reads += [(step, action.operation) for action in planned.actions[:1]]
            return [attempt async for attempt in self._shown_by(exchange)] if step.failure is None else []
        return []

    async def _plan(self, step: Step) -> Exchange[Response] | None:
        """A value of the site's own, such as a priority, must not cost the whole write."""
        importer, request = BUILTIN.importers[step.face.name][0], step.request
        while (exchange := await self._world.plan(replace(step, request=request))) and not step.refused:
            request, names = importer.without_refused(request, exchange.planned)
            if not names:
                break
            self.dropped.setdefault(step, []).extend(names)
        return exchange

    async def _shown_by(self, read: Exchange[Response]) -> AsyncIterator[Attempt]:
        for intent in self.intents:
            if waiting := [each for each in intent.attempts if each.unidentified and each.may_have_landed]:
                missing = [change.model_copy(update={"landed": False}) for change in intent.changes]
                if (await read.shows(missing, intent.action.arguments))[0]:
                    for attempt in waiting:
                        yield attempt

    def _write(self, step: Step, action: Action, changes: list[Change], planned: Outcome[Response]) -> None:
        if earlier := next(
            (each for each in reversed(self.intents) if _repeats(each, step, action, changes)), None
        ):
            self._retry(earlier, step)
        elif step.refused:
            self.left_out.append((step, f"The real system refused it with {step.status}."))
        elif action.outcome != "done":
            self._note_refusal(step, planned)
        elif self._removes_duplicate(action, changes):
            self.left_out.append((step, "It removes a duplicate that a retry made."))
        elif not changes:
            self.left_out.append((step, "It changes nothing in the state that the recording shows."))
        else:
            self.intents.append(Intent(action, changes, [*self._apply(changes)]))
            self.intents[-1].attempt(step)
            if len(self.intents) > MAX_WRITES:
                raise UserError(f"holds more than the limit of {MAX_WRITES} writes. Export fewer calls.")

    def _note_refusal(self, step: Step, planned: Outcome[Response]) -> None:
        if step.face.seen(planned.reply) != "ok":
            answer = " ".join(planned.reply.body.decode(errors="replace").split())
            self.left_out.append((step, f"The mock refuses it: {answer}"))

    def _retry(self, intent: Intent, step: Step) -> None:
        creates = any(effect.judged for effect in intent.created)
        if step.status in (_ALREADY if not creates or intent.action.record else (409,)):
            for attempt in [each for each in intent.attempts if each.in_doubt][-1:]:
                attempt.proof = step
        intent.attempt(step)

    def _removes_duplicate(self, action: Action, changes: list[Change]) -> bool:
        removes = ".delete_" in action.operation or ".cancel_" in action.operation
        effects = (self._world.effects.get((each.collection, each.record)) for each in changes)
        duplicated = any(effect is not None and len(effect.real_ids) > 1 for effect in effects)
        return duplicated and (removes or action.arguments.get("resolution") == "Duplicate")

    def _apply(self, changes: list[Change]) -> Iterator[Effect]:
        """Yields the effects of the changes that create."""
        for change in changes:
            if change.before is None:
                self.effects.append(Effect(change.collection, change.row, True, not change.bookkeeping))
                self.effects[-1].finished_by = len(self.intents)
                yield self.effects[-1]
                continue
            key = (change.collection, change.record)
            if (effect := self._world.effects.get(key)) is None:
                effect = self._world.effects[key] = Effect(change.collection, change.before, new=False)
                self.effects.append(effect)
            effect.finished_by = len(self.intents)
            if change.after is None:
                effect.gone, effect.deleted = True, not change.bookkeeping
                continue
            effect.values |= (altered := _altered(change))
            about = BUILTIN.catalog.collections[change.collection].fields
            judged = (name for name in altered if not (change.bookkeeping or about[name].bookkeeping))
            effect.fields = [*dict.fromkeys((*effect.fields, *judged))]

    def _is_unknown(self, key: Key) -> bool:
        return key not in self._seed.rows and key not in self._world.effects

    def _take(
        self, sighting: Sighting, step: Step, needed: bool = False, likely: Sequence[Attempt] = ()
    ) -> None:
        if self._is_unknown(sighting.key):
            self._identify(sighting, step, needed, likely)
        whole = self._world.effects.get(part_of(sighting) or sighting.key)
        effect = self._world.effects.get(sighting.key)
        if effect is not None and not needed:
            self._compare(sighting, step)
        if not any(each is not None and each.new for each in (effect, whole)):
            self._seed.add(sighting, needed=needed, changed=effect.values if effect else ())

    def _identify(self, sighting: Sighting, step: Step, needed: bool, likely: Sequence[Attempt]) -> None:
        """Find the write that created a record which appears for the first time, if one did."""
        seen = self._ever_shown.get(sighting.key, sighting.row)
        attempts = [each for intent in self.intents for each in intent.attempts if each.may_have_landed]
        # A write that was answered has surely landed, so it explains a record before one in doubt does.
        for attempt in sorted(attempts, key=lambda each: (each.step is not step, not each.step.succeeded)):
            for effect in (each for each in attempt.unidentified if each.collection == sighting.collection):
                alike = resembles(effect.collection, seen, effect.first, attempt.step.call.started)
                unanswered = needed and attempt.step.succeeded and not attempt.step.call.response_complete
                if attempt.step is step or alike or (alike is None and (unanswered or attempt in likely)):
                    attempt.unidentified.remove(effect)
                    attempt.proof = attempt.proof or step
                    effect.real_ids.append(sighting.record)
                    self._world.effects[sighting.key] = effect
                    return

    def _compare(self, sighting: Sighting, step: Step) -> None:
        """Whether a read shows the values of an update in doubt. After a retry, that proves nothing."""
        for intent in self.intents:
            attempt = intent.attempts[-1]
            for change in intent.changes if attempt.in_doubt and attempt.step is not step else ():
                if (change.collection, change.record) != sighting.key or change.bookkeeping:
                    continue
                values = {name: sighting.row[name] for name in _altered(change) if name in sighting.row}
                if values and change.after and has_values(change.collection, change.after, values):
                    attempt.proof = step
                elif values or change.after is None:
                    attempt.misses.append(step)


def _is_refusal_telling(step: Step, planned: Outcome[Response]) -> bool:
    """A read meets the state of the last write, so it may miss a record. A 400 recurs in a trial."""
    return step.request.method != "GET" or planned.reply.status == 400


def _altered(change: Change) -> Row:
    before = change.before or {}
    return {name: value for name, value in (change.after or {}).items() if value != before.get(name)}


def _same_request(one: Step, other: Step) -> bool:
    first, second = ((each.request.method, each.request.target, each.request.body) for each in (one, other))
    return one is not other and first == second


def _repeats(intent: Intent, step: Step, action: Action, changes: list[Change]) -> bool:
    earlier = intent.action
    if (earlier.operation, earlier.record) != (action.operation, action.record) or intent.attempts[
        -1
    ].step is step:
        return False
    old, new = ({k: v for k, v in each.arguments.items() if k not in _VOLATILE} for each in (earlier, action))
    if old == new:
        return intent.failing or not action.idempotent
    return intent.failing and _selectors(intent.changes) == _selectors(changes) != []


def _selectors(changes: list[Change]) -> list[Row]:
    created = (each for each in changes if each.verb == "create" and not each.bookkeeping)
    return [selector(each.collection, each.row) for each in created]
