"""What an exploration tried and found. Verdicts stay with the trials, which it names by scenario id."""

from typing import Literal

from ..base.model import Frozen

EXPLORATION_FILE = "exploration.json"
PROPOSAL_FILE = "proposed.yaml"
PROPOSALS = "proposed"
"""In its place, the folder for those of several scenarios."""
FOUND = "found"

GAVE_UP = "gave_up"
"""Stands in for a check where the agent stopped safely, but the scenario expects success."""

Move = Literal["second_worker", "event_twice", "rival_edit"]
"""What others do around a write. Its kind is `race` if the write is held back for them, or else `ok`."""
Timing = Literal["after", "late", "never", "partial", "before", "outage", "item", Move]
"""A fault's `when` and `commit` in one word. An `outage` is `before`, for longer than anyone may retry, and
`item` is `before` for one item of a batch."""
Role = Literal["task", "recovery", "read_back", "hand_over"]
Skip = Literal["equivalent", "unsurvivable", "budget", "unplanned"]
"""Only `budget` is part of the plan. `unplanned` would have been next, and resembles no tried case."""
Ending = Literal["finished", "budget", "time", "interrupted", "clean_run_failed"]


class Injection(Frozen):
    operation: str
    nth: int
    """Counted from the fault before it, or else from the start."""
    timing: Timing
    kind: str


class Cell(Frozen):
    """One fault on one call. It has either a scenario or the reason why it was not tried."""

    timing: Timing
    kind: str
    scenario: str | None = None
    skipped: Skip | None = None


class ExploredCall(Frozen):
    operation: str
    nth: int
    role: Role
    after: tuple[Injection, ...] = ()
    """The faults that led the agent to this call."""
    cells: tuple[Cell, ...]
    scenario: str | None = None
    """Set where several were explored."""


class Failure(Frozen):
    """All failed cases with one cause, told by the smallest."""

    check: str
    faults: tuple[Injection, ...]
    scenario: str
    file: str
    """The regression scenario, relative to the run's directory."""
    flaky: bool
    """Not confirmed: a rerun did not fail for the same reason, or none was made."""
    reruns: int
    reproduced: int
    also: tuple[str, ...] = ()
    """Further scenarios that failed for this cause, reruns included."""


class Search(Frozen):
    """That of one scenario among several."""

    scenario: str
    ending: Ending
    trials: int
    same_as: str | None = None
    """Without its faults it equals this scenario, whose search stands for both."""


class Exploration(Frozen):
    scenario: str
    ending: Ending
    depth: int
    exhaustive: bool
    require_complete: bool = False
    hold: float
    trials: int
    """All that ran, with the clean run, shrinking and reruns."""
    proposal: str | None = None
    """The file with the `allowed` list that was proposed and used, if the scenario had none."""
    stopped_without_faults: bool = False
    """The clean run ended in the safe failure state although there is a goal."""
    model_calls: int = 0
    model_calls_replayed: int = 0
    """Those among them that were answered from the clean run, and so cost nothing."""
    failures: tuple[Failure, ...] = ()
    calls: tuple[ExploredCall, ...] = ()
    not_tried: str = ""
    not_tried_de: str = ""
    """One line for the decision, which derives it from the rest."""

    searches: tuple[Search, ...] = ()
    """Empty unless several scenarios were explored. The other fields then speak of them all."""

    @property
    def each_search(self) -> tuple[Search, ...]:
        alone = Search(scenario=self.scenario, ending=self.ending, trials=self.trials)
        return tuple(each for each in self.searches if not each.same_as) or (alone,)

    def skipped(self, reason: Skip) -> int:
        return sum(cell.skipped == reason for call in self.calls for cell in call.cells)
