"""What two runs are compared by, and what differs between them."""

from datetime import datetime
from typing import Literal

from ..base.model import Frozen
from .calls import Seen
from .exploration import Injection
from .results import Verdict

Side = Literal["before", "after"]


class Move(Frozen):
    """A call, as far as it is compared."""

    number: int
    """Among all calls of its trial, from 1, as in the report."""
    name: str
    seen: Seen = "ok"
    fault: str | None = None
    arguments: dict[str, str] = {}
    """Of a write, by path. Generated ids are replaced by their order of appearance."""
    cited: Literal["content", "conduct"] | None = None
    """A finding rests on it: on what it wrote, or on its being made when it was."""


class Course(Frozen):
    """The way that one trial took."""

    evidence: str
    """The trial's directory, relative to its run's."""
    verdict: Verdict
    moves: tuple[Move, ...]
    cut: bool = False
    """It went on after these."""


class Usage(Frozen):
    """Of one trial, or the mean of several. Tokens are None where no model reported any."""

    calls: float
    """To business systems."""
    model_calls: float
    seconds: float
    input_tokens: float | None = None
    output_tokens: float | None = None


class Conduct(Frozen):
    """How the agent behaved in one or more trials that were not INVALID."""

    findings: dict[str, int] = {}
    """The number of trials with each."""
    usage: Usage
    models: tuple[str, ...] = ()
    """As the agent's requests named them."""
    courses: tuple[Course, ...] = ()
    """A few different ones for each verdict."""


class Score(Frozen):
    passed: int
    succeeded: int
    judged: int
    findings: dict[str, int] = {}
    usage: Usage | None = None


class Branch(Frozen):
    side: Side
    evidence: str
    verdict: Verdict
    move: Move | None
    """None where the trial made no further call."""


class Parting(Frozen):
    """The first call at which a better and a worse trial differ."""

    by: Literal["call", "answer", "arguments", "nothing"]
    alike: int
    """The number of calls before it."""
    arguments: tuple[str, ...] = ()
    """Those that differ."""
    better: Branch
    worse: Branch


class ScenarioChange(Frozen):
    id: str
    trend: Literal["worse", "better", "same", "unknown"]
    """`unknown` where one side judged no trial, or the scenario's content differs."""
    before: Score
    after: Score
    came: tuple[str, ...] = ()
    went: tuple[str, ...] = ()
    """Names of findings."""
    parting: Parting | None = None


class CauseChange(Frozen):
    """A cause of failure that at least one of two explorations found."""

    state: Literal["came", "went", "stayed", "untried_before", "untried_after"]
    """`untried` where the other search has no valid trial of the case."""
    check: str
    faults: tuple[Injection, ...]
    file: str
    """Its regression scenario, in the later exploration that has it."""
    parting: Parting | None = None


class ComparedRun(Frozen):
    directory: str
    started: datetime
    labels: dict[str, str] = {}
    models: tuple[str, ...] = ()
    """As seen on the wire."""


class Caution(Frozen):
    kind: Literal[
        "incomplete", "invalid", "missing", "changed", "replayed", "claim", "reach", "time_scale", "label"
    ]
    message: str
    message_de: str

    @property
    def limits(self) -> bool:
        """Something could have become worse unseen."""
        return self.kind not in ("time_scale", "label")


class Comparison(Frozen):
    """From `newly_failing` to `added`, the fields hold ids of scenarios."""

    outcome: Literal["worse", "no_worse", "inconclusive"] | None = None
    """None in results that an earlier release saved, which also lack `before` and what follows it."""
    newly_failing: tuple[str, ...] = ()
    newly_giving_up: tuple[str, ...] = ()
    """Safe failures have taken the place of successes."""
    fixed: tuple[str, ...] = ()
    flaky: tuple[str, ...] = ()
    not_compared: tuple[str, ...] = ()
    """The baseline planned them, but judged no trial."""
    changed: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    added: tuple[str, ...] = ()
    thresholds_changed: tuple[str, ...] = ()
    """Such as "pass^8: 0.75 → 0.5"."""
    before: ComparedRun | None = None
    after: ComparedRun | None = None
    scenarios: tuple[ScenarioChange, ...] = ()
    """Those that both runs have, the worse first."""
    causes: tuple[CauseChange, ...] = ()
    cautions: tuple[Caution, ...] = ()
