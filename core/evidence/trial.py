"""Everything that one trial leaves behind. A verdict needs this and the scenario, nothing else."""

from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Literal

from pydantic import Field

from ..base.model import Frozen, Row
from .calls import Call
from .catalog import Catalog
from .changes import Change
from .conversation import Conversation
from .events import Occurrence, SentPush
from .findings import ProblemKind
from .grades import Grade
from .recording import Recording
from .results import Finding, Result

Claim = Literal["success", "failure", "unknown"]
SocketRoute = Literal["allowed", "ignored", "blocked"]


class Problem(Frozen):
    """Something that kept the test from happening. It is never held against the agent."""

    kind: ProblemKind
    message: str
    seq: int = 0
    call: int | None = None


class Death(Frozen):
    """A service ended by itself."""

    worker: int | None = None
    exit_code: int
    at: float


class SocketUse(Frozen):
    """The agent's first attempt on a Unix socket that neither it nor afterwrite serves."""

    path: str
    route: SocketRoute
    at: float


class AgentRun(Frozen):
    command: tuple[str, ...] = ()
    exit_code: int | None = None
    timed_out: bool = False
    restarts: int = 0
    seconds: float = 0.0
    claim_source: str | None = None
    """How the claim was read; None when it was not checked."""
    claim: Claim = "unknown"
    stdout: str = ""
    stderr: str = ""
    service: bool = False
    workers: int = 1
    deaths: tuple[Death, ...] = ()


class CheckRun(Frozen):
    """What one of the scenario's Python checks found, so that judging again needs no code."""

    name: str
    findings: tuple[Finding, ...] = ()
    error: str | None = None
    """What it raised."""


class World(Frozen):
    """What all trials of a scenario start from."""

    catalog: Catalog
    records: dict[str, dict[str, Row]] = {}
    """By collection, then by id."""


class Evidence(Frozen):
    version: Literal[1] = 1
    scenario: str
    trial: int = 0
    started: datetime
    capture: str = "isolated"
    time_scale: float = 1.0
    agent: AgentRun = AgentRun()
    calls: tuple[Call, ...] = ()
    changes: tuple[Change, ...] = ()
    occurrences: tuple[Occurrence, ...] = ()
    pushes: tuple[SentPush, ...] = ()
    problems: tuple[Problem, ...] = ()
    sockets: tuple[SocketUse, ...] = ()
    sockets_unwatched: bool = False
    """Although the agent was isolated, this machine could not show which sockets it used."""
    answers_visible: bool = False
    """Although the agent was isolated, it could read a scenario or the suite."""
    conversation: Conversation | None = None
    """Its turns are among the changes."""
    grades: tuple[Grade, ...] = ()
    checks: tuple[CheckRun, ...] = ()
    result_before_redaction: Result | None = None
    """Set only where the verdict hangs on a credential, which the saved evidence no longer holds."""
    world: World
    recording: Recording | None = Field(default=None, exclude=True, repr=False)
    """Its model traffic. It is saved in a file of its own, and not loaded with the evidence."""
    credentials: frozenset[str] = Field(default=frozenset(), exclude=True, repr=False)
    """What the agent logged in with, so that it can be redacted. Never saved."""


Check = Callable[[Evidence], Iterable[Finding | str]]
"""A plug-in's check. A plain sentence is a finding that cites nothing."""
