"""A run: what was fixed before its first trial (run.json), and what came of it (results.json)."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from ..base.model import Frozen
from .comparison import Comparison, Conduct, Course
from .exploration import Exploration
from .grades import Judging
from .results import Result, Verdict
from .seal import SealCheck

PLAN_FILE = "run.json"
RESULTS_FILE = "results.json"
REPORT_FILE = "report.html"
SUMMARY_FILE = "summary.md"
GIT_COMMIT = "Git commit"
"""Its name in a plan's `agent`."""

Gate = Literal["passed", "failed", "inconclusive"]


class Threshold(Frozen):
    measure: Literal["pass_k", "success_k", "critical", "scenario", "agreement"]
    minimum: float
    k: int = 1
    scenario: str | None = None

    @property
    def name(self) -> str:
        names = {"pass_k": f"pass^{self.k}", "success_k": f"success^{self.k}", "critical": "critical"}
        return f"scenario {self.scenario}" if self.scenario else names.get(self.measure, self.measure)


class PlannedScenario(Frozen):
    id: str
    digest: str
    critical: bool = False
    expect_success: bool = False
    must_stop: bool = False
    """It has no goal, so its only right end is to stop and ask. success^k leaves it out."""


class BaselineScenario(Frozen):
    id: str
    digest: str
    passed: int
    succeeded: int = 0
    judged: int
    """Trials that were not INVALID."""
    conduct: Conduct | None = None

    @property
    def courses(self) -> tuple[Course, ...]:
        return self.conduct.courses if self.conduct else ()


class Circumstances(Frozen):
    finished: bool
    replayed: bool
    claim_checked: bool
    time_scale: float


class Baseline(Frozen):
    """As much of an earlier run as a comparison needs."""

    directory: str
    started: datetime
    gate: Gate
    labels: dict[str, str] = {}
    thresholds: tuple[Threshold, ...] = ()
    block_giving_up: bool = False
    trials: int
    scenarios: tuple[BaselineScenario, ...] = ()
    circumstances: Circumstances | None = None
    """None where an earlier release saved it, which also saved no conduct."""

    @property
    def models(self) -> tuple[str, ...]:
        return tuple(
            sorted({name for each in self.scenarios if each.conduct for name in each.conduct.models})
        )


class Plan(Frozen):
    version: Literal[1] = 1
    afterwrite: str
    """The version that ran it."""
    name: str = ""
    started: datetime
    command: tuple[str, ...] = ()
    claim_source: str | None = None
    labels: dict[str, str] = {}
    approver: str = ""
    capture: str = "isolated"
    time_scale: float = 1.0
    replay: str | None = None
    """Where recorded model answers come from. Such trials are not independent."""
    conditions: dict[str, str] = {}
    """Digests of what else decides a trial, so that the parts of a run are known to be alike."""
    agent: dict[str, str] = {}
    """Digests of the agent's files, and the Git state of its directory."""
    agent_changes: tuple[str, ...] = ()
    """What changed in the agent while trials ran, or between parts that were joined all the same."""
    redone: tuple[str, ...] = ()
    """Trials that were deleted and run again."""
    sealed: bool = False
    suite: bool = False
    trials: int
    scenarios: tuple[PlannedScenario, ...]
    left_out: tuple[str, ...] = ()
    """The ids of the scenarios that --only or --failed passed over. Such a run decides no release."""
    thresholds: tuple[Threshold, ...] = ()
    digest: str
    """Of the scenarios, the number of trials and the thresholds."""
    baseline: Baseline | None = None
    block_giving_up: bool = False


class TrialResult(Result):
    number: int
    evidence: str
    """Its directory, relative to the run's."""
    passed: bool
    """At the gate: a safe failure does not count where the scenario expects success."""
    unjudged_hosts: tuple[str, ...] = ()
    unjudged_sockets: tuple[str, ...] = ()
    sockets_unwatched: bool = False
    answers_visible: bool = False
    replayed_calls: int = 0
    """Model calls that a recording answered."""
    conduct: Conduct | None = Field(default=None, exclude=True, repr=False)
    """Only while the run is being compared."""


class ScenarioResult(PlannedScenario):
    trials: tuple[TrialResult, ...] = ()
    passed: int = 0
    succeeded: int = 0
    invalid: int = 0


class ThresholdResult(Threshold):
    reached: float | None
    """None when too few trials ran to tell."""
    met: bool


class Blocker(Frozen):
    """One reason why the gate did not pass."""

    check: Literal[
        "effects",
        "critical",
        "threshold",
        "failed_trial",
        "regression",
        "invalid",
        "incomplete",
        "review",
        "replayed",
        "seal",
    ]
    message: str
    message_de: str
    scenario: str | None = None
    trials: tuple[int, ...] = ()


class ChangedVerdict(Frozen):
    scenario: str
    trial: int
    was: Verdict
    now: Verdict
    reason: str


class RunResult(Frozen):
    version: Literal[1] = 1
    gate: Gate
    pass_k: dict[str, float]
    success_k: dict[str, float]
    pass_k_interval: dict[str, tuple[float, float]] = {}
    success_k_interval: dict[str, tuple[float, float]] = {}
    """95 % confidence intervals."""
    blockers: tuple[Blocker, ...] = ()
    thresholds: tuple[ThresholdResult, ...] = ()
    comparison: Comparison | None = None
    judging: Judging | None = None
    capture: str
    claim_checked: bool
    replayed: bool = False
    unjudged_hosts: tuple[str, ...] = ()
    """Real hosts that the agent reached."""
    unjudged_sockets: tuple[str, ...] = ()
    """Unix sockets outside the trial that it was let through to."""
    complete: bool
    """No scenario was left out, every planned trial ran, and an exploration came to its end."""
    digest: str
    scenarios: tuple[ScenarioResult, ...]
    plan: Plan
    exploration: Exploration | None = None
    seal: SealCheck | None = None
    """None for a run that has no seal."""
    changed: tuple[ChangedVerdict, ...] = ()
    """From `verify`: the trials that today's rules judge otherwise than the saved results do."""
