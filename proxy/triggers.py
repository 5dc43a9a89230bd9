"""Decides which call a fault hits. The counts belong to one trial."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..evidence.calls import Action
from ..evidence.catalog import Catalog
from ..scenarios.faults import Fault
from ..scenarios.matchers import row_matches


@dataclass
class _Trigger:
    fault: Fault
    matched: int = 0
    fired: int = 0

    @property
    def due(self) -> bool:
        times = self.fault.times
        return self.matched >= self.fault.nth and (times == "always" or self.fired < times)


class Triggers:
    def __init__(self, faults: Sequence[Fault], catalog: Catalog) -> None:
        self._triggers = [_Trigger(fault) for fault in faults]
        self._catalog = catalog

    def fire(self, actions: Sequence[Action]) -> tuple[int, Fault] | None:
        """Count a call and return the fault that hits it, with its index.

        When several are due, the first in the scenario goes first and the others wait for the next matching
        call. One with `times: always` yields to the rest, or it would starve them.
        """
        fired = {trigger.fault.id for trigger in self._triggers if trigger.fired}
        due: list[tuple[bool, int]] = []
        for index, trigger in enumerate(self._triggers):
            armed = trigger.fault.after_fault is None or trigger.fault.after_fault in fired
            if armed and any(self._matches(trigger.fault, action) for action in actions):
                trigger.matched += 1
                if trigger.due:
                    due.append((trigger.fault.times == "always", index))
        if not due:
            return None
        _, index = min(due)
        self._triggers[index].fired += 1
        return index, self._triggers[index].fault

    def _matches(self, fault: Fault, action: Action) -> bool:
        if not fault.names(action.operation):
            return False
        if action.writes:
            # A write that the system refuses was neither accepted nor committed. Spending the fault on
            # it would let the agent pass without ever meeting the situation under test.
            if fault.kind == "stale" or (fault.when != "before" and action.outcome != "done"):
                return False
        elif fault.when == "during":
            return False
        operation = self._catalog.operations.get(action.operation)
        return row_matches(fault.where, action.arguments, operation.arguments if operation else {})
