"""The settings of a run.

From this one class derive the commands' flags, the suite's keys, the keywords of `api.run`, and what
`--resume` and `merge` compare. To add an option, add a field here and read it where it takes effect.
"""

# ruff: noqa: RUF009 (`_option` returns a field)

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from ...core.protocols.hidden import Hidden
    from ...models.traffic import Replay
    from ...scenarios.endpoints import Endpoint, Judge

TOKEN_VARIABLE = "AFTERWRITE_CONTROL_TOKEN"
"""Holds the token of the control API of `serve`. No agent inherits it."""

Kind = Literal[
    "text",
    "switch",
    "count",
    "factor",
    "duration",
    "command",
    "directory",
    "capture",
    "judge",
    "endpoint",
    # The caller's values of these kinds add to the suite's. Those of the others replace them.
    "names",
    "hosts",
    "ports",
    "pairs",
]

LISTS = ("names", "hosts", "ports")

_TESTING = ("run", "explore")
_STARTING = (*_TESTING, "doctor")
_ALL = (*_STARTING, "serve")


@dataclass(frozen=True)
class Option:
    default: Any
    kind: Kind
    help: str
    flag: str | None = None
    """As --help shows it, such as "-k --trials TRIALS"."""
    commands: tuple[str, ...] = _TESTING
    """Those that have the flag."""
    shown: str | None = None
    """The default, in the words of --help."""
    suite: Literal["top", "agent"] | None = None
    """Where a suite has it, as a key of the same name."""
    suite_default: object = None
    compared: bool = False
    """The parts of a run must agree on it. Not for what the plan states, or differs between machines."""

    @property
    def flags(self) -> list[str]:
        return [word for word in (self.flag or "").split() if word.startswith("-")]

    @property
    def unset(self) -> object:
        """What a caller or a suite holds that leaves the choice open."""
        return self.default if self.default in ((), {}) else None


def _option(default: object, kind: Kind, help: str, **more: Any) -> Any:
    return field(
        default_factory=lambda: copy(default), metadata={Option: Option(default, kind, help, **more)}
    )


@dataclass(frozen=True, kw_only=True)
class Settings:
    # fmt: off
    command: tuple[str, ...] = _option(
        (), "command", "The agent: a list of words, or in a suite a string to split. No shell runs it.",
        suite="agent")
    trials: int = _option(
        1, "count", "Trials per scenario.",
        flag="-k --trials TRIALS", commands=("run", "serve"), shown="1; suite: 8",
        suite="top", suite_default=8)
    claim: str | None = _option(
        None, "text", "How the agent reports success: exit-code, text:REGEX or judge.",
        flag="--claim SOURCE", suite="agent")
    chat: str | None = _option(
        None, "text", "How the agent chats: json-lines, prompt:TEXT, openai or http.",
        flag="--chat WAY", suite="agent", compared=True)
    service: bool = _option(
        False, "switch", "The agent never exits. A trial ends once it has written nothing for --linger.",
        flag="--service", commands=_STARTING, suite="agent", compared=True)
    workers: int = _option(
        1, "count", "How many copies of the agent to start, on one working directory.",
        flag="--workers N", commands=_STARTING, shown="1", suite="agent", compared=True)
    judge: "Judge | None" = _option(
        None, "judge", "The model that grades what the agent says.", suite="top", compared=True)
    # These four spell `judge` on the command line.
    judge_url: str | None = _option(
        None, "text", "The judge's API. Its key is in AFTERWRITE_JUDGE_KEY.", flag="--judge-url URL")
    judge_model: str | None = _option(None, "text", "The judge's model.", flag="--judge-model NAME")
    judge_api: str | None = _option(
        None, "text", "The judge's kind of API: openai or anthropic.", flag="--judge-api API", shown="openai")
    embedding_model: str | None = _option(
        None, "text", "At the judge's API, for answer relevance.", flag="--embedding-model NAME")
    customer_model: "Endpoint | None" = _option(
        None, "endpoint", "The model that plays a customer's persona. The judge's unless given.",
        suite="top", compared=True)
    capture: Literal["isolated", "env"] = _option(
        "isolated", "capture", "How the agent's calls are caught. A client can bypass env.",
        flag="--capture", commands=(*_STARTING, "demo"), shown="isolated", suite="top")
    allow_hosts: tuple[str, ...] = _option(
        (), "hosts", "Real hosts that the agent may reach, unjudged.",
        flag="--allow-host HOST", commands=_ALL, suite="top")
    live: tuple[str, ...] = _option(
        (), "names", "Live systems that the agent may really write to: HOST, HOST:PORT or stdio:NAME.",
        flag="--live HOST", commands=_ALL, suite="top")
    ignore_hosts: tuple[str, ...] = _option(
        (), "hosts", "Hosts to block without making the trial INVALID.",
        flag="--ignore-host HOST", commands=_ALL, suite="top")
    local_ports: tuple[int, ...] = _option(
        (), "ports", "Ports on this machine's localhost that the agent may reach.",
        flag="--local-port PORT", commands=_STARTING, suite="top")
    refuse_sockets: bool = _option(
        False, "switch", "Refuse Unix sockets outside the trial, such as Docker's. Else they are listed.",
        flag="--refuse-sockets", commands=_STARTING, suite="top")
    allow_sockets: tuple[str, ...] = _option(
        (), "names", "Unix sockets that the agent may use all the same, unjudged: a path, folder or pattern.",
        flag="--allow-socket PATH", commands=_STARTING, suite="top")
    ignore_sockets: tuple[str, ...] = _option(
        (), "names", "Unix sockets to refuse without making the trial INVALID.",
        flag="--ignore-socket PATH", commands=_STARTING, suite="top")
    unwatched_sockets: bool = _option(
        False, "switch", "Neither list nor refuse Unix sockets, for an agent that the watch disturbs.",
        flag="--unwatched-sockets", commands=_STARTING, suite="top")
    reveal_files: bool = _option(
        False, "switch", "Do not hide the scenarios and saved runs from an isolated agent.",
        flag="--reveal-files", suite="top")
    plugins: tuple[str, ...] = _option(
        (), "names", "Python files that add systems, faces or checks. A suite's are relative to its file.",
        flag="--plugin FILE", commands=(*_ALL, "check"), suite="top")
    env: Mapping[str, str] = _option(
        {}, "pairs", "Further environment variables for the agent.",
        flag="--env NAME=VALUE", commands=_STARTING, suite="agent", compared=True)
    cwd: Path | None = _option(
        None, "directory", "Where the agent starts, relative to the suite file; else where the caller is.",
        suite="agent")
    setup: tuple[str, ...] = _option(
        (), "command", "Runs before each trial.", flag="--setup COMMAND", commands=_STARTING, suite="agent")
    teardown: tuple[str, ...] = _option(
        (), "command", "Runs after each trial.", flag="--teardown COMMAND", commands=_STARTING, suite="agent")
    # Longer than the timeouts of the vendors' SDKs, so that the client is the one who gives up.
    hold: float = _option(
        130.0, "duration", "How long a timeout stays silent, where the fault does not say.",
        flag="--hold TIME", commands=(*_TESTING, "serve"), shown="130s", suite="top", compared=True)
    linger: float = _option(
        10.0, "duration", "How long to wait for a service's next write, or for processes left running.",
        flag="--linger TIME", commands=_STARTING, shown="10s", suite="top")
    time_scale: float = _option(
        1.0, "factor", "How many times faster the agent's clock runs (libfaketime).",
        flag="--time-scale N", suite="top")
    labels: Mapping[str, str] = _option(
        {}, "pairs", "What is under test, for the report: the model, the prompt's version.",
        flag="--label NAME=VALUE", commands=(*_TESTING, "serve"), suite="agent")
    replay: str | None = _option(
        None, "text", 'Replay model answers: a trial, a pinned scenario, or "pinned".',
        flag="--replay SOURCE", commands=("run",))
    then_live: bool = _option(
        False, "switch", "Replay only until a fault fires or the agent diverges.",
        flag="--then-live", commands=("run",))
    settings_from: str | None = _option(
        None, "text", "A suite whose agent and settings apply, without its scenarios, trials and thresholds.",
        flag="--settings-from SUITE", commands=("run",))
    # fmt: on

    recorded: "Replay | None" = None
    """No option, but what `replay` names for one scenario. Without it, every model call is live."""
    hidden: "Hidden | None" = None
    """No option, but the run's files that an isolated agent must not see."""


OPTIONS: Mapping[str, Option] = {
    each.name: each.metadata[Option] for each in fields(Settings) if each.metadata
}
