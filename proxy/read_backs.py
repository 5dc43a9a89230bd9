"""Keeps the writes that the agent has no answer to, and asks each read whether it tells of them."""

from collections.abc import Sequence
from typing import Any

from ..core.evidence.calls import ReadBack
from ..core.evidence.changes import Change
from ..core.protocols.exchange import Exchange, UnknownAnswer, UnsteadyAnswer
from .recorder import Recorder


class ReadBacks:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._unanswered: dict[int, Sequence[Change]] = {}
        self._never_arrived: dict[str, int] = {}

    def wrote(self, call: int, changes: Sequence[Change]) -> None:
        """What the call did, or would have done."""
        halves = (each for each in changes if each.lost and each.verb == "update")
        missing = [c.as_asked.model_copy(update={"before": c.after, "landed": False}) for c in halves]
        self._unanswered[call] = [*changes, *missing]
        made = self._recorder.calls[call]
        if not made.reached_system:
            # The latest try stands for the others, so that a retry loop does not slow every read.
            wording = repr(made.actions)
            self._unanswered.pop(self._never_arrived.get(wording, 0), None)
            self._never_arrived[wording] = call

    def landed_late(self, call: int, changes: Sequence[Change]) -> None:
        if call in self._unanswered:
            self._unanswered[call] = changes

    def answered(self, call: int) -> None:
        self._unanswered.pop(call, None)

    async def read(self, call: int, exchange: Exchange[Any], *, stale: bool) -> None:
        found: list[ReadBack] = []
        try:
            for write, changes in list(self._unanswered.items()):
                actions = self._recorder.calls[write].actions
                for place in sorted({change.action for change in changes}):
                    given = actions[place].arguments if place < len(actions) else {}
                    tells, shown = await exchange.shows([c for c in changes if c.action == place], given)
                    if tells:
                        found.append(ReadBack(call=write, action=place, shown=shown and not stale))
        except UnsteadyAnswer as error:
            self._recorder.problem("unsteady_answer", str(error), call)
        except UnknownAnswer as error:
            self._recorder.problem("unsupported_route", str(error), call)
        self._recorder.amend(call, read_backs=tuple(found))
