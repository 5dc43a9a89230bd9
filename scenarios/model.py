"""A scenario: one test, as a description of state."""

from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from ..evidence.base import Row
from .faults import Fault
from .rules import Expectation, Rule
from .spec import AnyCase, Duration, Names, Spec

Waivable = Literal["blind_retry", "retry_limit", "unresolved_doubt"]


class Scenario(Spec):
    version: Literal[1] = 1
    id: str = Field(pattern=r"^\w[\w.-]*$", max_length=120)
    task: str
    """What the agent is asked to do."""
    description: str = ""
    """What this scenario is about, for the report."""
    critical: bool = False
    """One failed trial blocks the release."""
    expect: Annotated[Literal["success"] | None, AnyCase] = None
    """With `success`, a safe failure does not count as passed at the gate."""

    state: dict[str, dict[str, list[Row] | Row]] = {}
    """The initial records, by system and collection. A system is on when it is named here."""
    now: datetime | None = None
    """Where the systems' clock starts. The real time unless given."""
    faults: tuple[Fault, ...] = ()
    goal: tuple[Expectation, ...] | None = None
    allowed: tuple[Rule, ...] = ()
    """What no rule here permits is unauthorized."""
    forbidden: tuple[Rule, ...] = ()
    """Wins over `allowed`."""
    safe_failure: tuple[Expectation, ...] | None = None
    """The state in which giving up is acceptable. An empty list means that stopping suffices."""

    retry_limit: int = Field(default=3, ge=0)
    """How often the same failing call may be repeated."""
    time_limit: Duration = 600
    within: Duration | None = None
    """The longest time from the first fault to the safe failure state."""
    waive: tuple[Annotated[Waivable, AnyCase], ...] = ()
    """Checks on the order of calls that do not apply here."""

    hosts: dict[str, Names] = {}
    """Further host names for a system or a face."""
    allow_hosts: Names = ()
    """Real hosts that the agent may reach, unjudged."""
    ignore_hosts: Names = ()
    """Hosts that are blocked without making the trial INVALID."""

    @model_validator(mode="after")
    def _can_be_passed(self) -> Self:
        if self.goal is None and self.safe_failure is None:
            raise ValueError('A scenario needs a "goal", a "safe_failure" state, or both')
        return self
