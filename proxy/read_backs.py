"""Keeps the writes that the agent has no answer to, and asks each read whether it tells of them."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Any

from ..core.evidence.calls import Call, ReadBack
from ..core.evidence.changes import Change, left_out
from ..core.protocols.exchange import Exchange, Shared, UnknownAnswer, UnsteadyAnswer
from .recorder import Recorder, Watcher

_KEPT_SETTLED = 3
"""A further look at a settled write alters no verdict. The last few are still noted, for the timeline."""

_Place = tuple[int, int]
"""A call, and one of its actions."""


class ReadBacks(Watcher):
    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._unanswered: dict[_Place, list[Change]] = {}
        self._places: dict[int, list[_Place]] = {}
        self._rests: dict[_Place, list[Change]] = {}
        """What half-stored writes lack, until a read has shown that it is missing."""
        self._never_arrived: dict[str, int] = {}
        self._settled: dict[int, set[_Place]] = {}
        """By call, the writes of which no read can tell their worker any more than one has."""
        recorder.watchers.append(self)

    def wrote(self, call: int, changes: Sequence[Change]) -> None:
        """What the call did, or would have done."""
        missing = [each.lost_part for each in changes if each.lost and each.verb == "update"]
        self._keep(call, [*changes, *missing])
        for part in left_out(changes):
            self._rests.setdefault((call, part.action), []).append(part)
        made = self._recorder.calls[call]
        if not made.reached_system:
            # The latest try stands for the others, so that a retry loop does not slow every read.
            wording = repr(made.actions)
            self.answered(self._never_arrived.get(wording, 0))
            self._never_arrived[wording] = call

    def landed_late(self, call: int, changes: Sequence[Change]) -> None:
        if call in self._places:
            self.answered(call)
            self._keep(call, changes)

    def answered(self, call: int) -> None:
        for place in self._places.pop(call, ()):
            self._rests.pop(place, None)
            self._unanswered.pop(place, None)

    async def read(self, call: int, exchange: Exchange[Any], *, stale: bool) -> None:
        found: list[ReadBack] = []
        writes = dict(self._unanswered)
        try:
            for write, place in sorted(exchange.may_show(writes) if isinstance(exchange, Shared) else writes):
                actions = self._recorder.calls[write].actions
                given = actions[place].arguments if place < len(actions) else {}
                tells, shown = await exchange.shows(writes[write, place], given)
                if tells:
                    found.append(ReadBack(call=write, action=place, shown=shown and not stale))
            for place in list(self._rests):
                found = await self._with_rest(found, place, exchange)
        except UnsteadyAnswer as error:
            self._recorder.problem("unsteady_answer", str(error), call)
        except UnknownAnswer as error:
            self._recorder.problem("unsupported_route", str(error), call)
        self._recorder.amend(call, read_backs=tuple(found))

    async def _with_rest(
        self, found: list[ReadBack], place: _Place, exchange: Exchange[Any]
    ) -> list[ReadBack]:
        """Seeing an order's head says nothing of its lines."""
        rest = self._rests.get(place, [])
        # The values of nested records are no arguments of their own, but the agent wrote them.
        tells, _ = await exchange.shows(rest, {name: value for e in rest for name, value in e.row.items()})
        if not tells:
            missed = {"misses_the_rest": True}
            return [e.model_copy(update=missed) if (e.call, e.action) == place else e for e in found]
        noted = any((each.call, each.action) == place for each in found)
        return found if noted else [*found, ReadBack(call=place[0], action=place[1], shown=False)]

    def call_ended(self, call: Call) -> None:
        if not (call.read_backs and call.got_real_answer):
            return
        under_way = self._last_write_under_way(call)
        for look in call.read_backs:
            if not look.misses_the_rest and 0 < self._recorder.calls[look.call].ended < call.id:
                self._rests.pop((look.call, look.action), None)
            if look.call > under_way and self._is_final(look, call):
                self._settled.setdefault(look.call, set()).add((look.call, look.action))
        for write in sorted(self._settled, reverse=True)[_KEPT_SETTLED:]:
            for place in self._settled.pop(write):
                self._unanswered.pop(place, None)

    def _keep(self, call: int, changes: Sequence[Change]) -> None:
        for change in changes:
            self._unanswered.setdefault((call, change.action), []).append(change)
        self._places[call] = list({(call, change.action) for change in changes})

    def _is_final(self, look: ReadBack, read: Call) -> bool:
        """The worker that wrote has seen the write, or has missed one that will never land."""
        write = self._recorder.calls[look.call]
        may_land = write.fault is not None and write.fault.commit == "late"
        landed = any(each.landed for each in self._unanswered.get((look.call, look.action), ()))
        return write.worker == read.worker and (look.shown or not (landed or may_land))

    def _last_write_under_way(self, read: Call) -> int:
        """It may repeat an earlier write, and is then settled by a later read that shows that one again."""
        first = min(look.call for look in read.read_backs)
        since = takewhile(lambda call: call.id >= first, reversed(self._recorder.calls.values()))
        unfinished = (each for each in since if not each.id < each.ended < read.id)
        return next((each.id for each in unfinished if each.writes and each.worker == read.worker), 0)
