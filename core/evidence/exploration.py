"""What an exploration tried and found. Verdicts stay with the trials, which it names by scenario id."""

from typing import Literal

from ..base.model import Frozen

EXPLORATION_FILE = "exploration.json"
PROPOSAL_FILE = "proposed.yaml"
FOUND = "found"

GAVE_UP = "gave_up"
"""Stands in for a check where the agent stopped safely, but the scenario expects success."""

Timing = Literal["after", "late", "never", "partial", "before", "outage"]
"""A fault's `when` and `commit` in one word. An `outage` is `before`, for longer than anyone may retry."""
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

    def skipped(self, reason: Skip) -> int:
        return sum(cell.skipped == reason for call in self.calls for cell in call.cells)
