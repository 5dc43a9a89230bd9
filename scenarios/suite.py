"""A suite: the scenarios, the agent and the thresholds of a release gate."""

import shlex
from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, JsonValue, WithJsonSchema, model_validator

from .endpoints import Endpoint, Judge
from .matchers import as_number
from .spec import AnyCase, Duration, Hosts, Mistake, Names, Spec, Text, listed


def _rate(value: JsonValue) -> float:
    percent = isinstance(value, str) and value.rstrip().endswith("%")
    number = as_number(str(value).rstrip().removesuffix("%"))
    if number is None or not 0 <= (rate := number / Decimal(100 if percent else 1)) <= 1:
        raise ValueError("is not a rate. Write a number from 0 to 1, such as 0.9, or a percentage: 90%")
    return float(rate)


def _words(value: JsonValue) -> object:
    if isinstance(value, list) and None in value:
        raise ValueError("holds an empty word. Put it in quotes")
    if not isinstance(value, str):
        return value
    try:
        words = shlex.split(value)
    except ValueError as error:
        raise ValueError(f"cannot be split into words: {str(error).lower()}") from error
    for word in words:
        if word in ("|", "||", "&&", ";", ">", ">>", "<", "2>&1") and f" {word} " in f"{value} ":
            raise ValueError(f'holds "{word}", but no shell runs it. Write a list: [sh, -c, "..."]')
    return words


def _distinct(limits: JsonValue) -> JsonValue:
    """Two spellings of one k would silently overwrite each other."""
    numbers = [k for key in limits if (k := as_number(key)) is not None] if isinstance(limits, dict) else []
    if len(set(numbers)) < len(numbers):
        raise ValueError("holds the same k more than once")
    return limits


Rate = Annotated[
    float,
    BeforeValidator(_rate),
    WithJsonSchema({"anyOf": [{"type": "number", "minimum": 0, "maximum": 1}, {"type": "string"}]}),
]
RatesByK = Annotated[dict[int, Rate], BeforeValidator(_distinct)]
Command = Annotated[
    tuple[Text, ...],
    BeforeValidator(_words),
    WithJsonSchema({"type": ["string", "array"], "items": {"type": ["string", "number", "boolean"]}}),
]
Ports = Annotated[
    tuple[Annotated[int, Field(ge=1, le=65535)], ...],
    BeforeValidator(listed),
    WithJsonSchema({"type": ["integer", "array"], "items": {"type": "integer"}}),
]


class SuiteAgent(Spec):
    command: Command = ()
    """A list of words, or a string that is split as a shell would split it. No shell runs it."""
    claim: str | None = None
    """How to read whether the agent reported success: exit-code, text:REGEX or judge."""
    chat: str | None = None
    """How it talks with a customer: json-lines, prompt:TEXT, openai or http."""
    env: dict[str, Text] = {}
    """Further environment variables."""
    cwd: str | None = None
    """Where the agent starts, relative to the suite file. The caller's directory unless given."""
    setup: Command = ()
    """Runs before each trial."""
    teardown: Command = ()
    """Runs after each trial."""
    labels: dict[str, Text] = {}
    """What is under test, for the report: the model, the prompt's version."""


class Thresholds(Spec):
    pass_k: RatesByK = {}
    """The lowest pass^k, by k."""
    success_k: RatesByK = {}
    """The lowest success^k, by k."""
    critical: Rate = 1.0
    """The lowest pass rate of each critical scenario."""
    scenarios: dict[str, Rate] = {}
    """The lowest pass rate of single scenarios, by id."""
    agreement: Rate | None = None
    """The lowest agreement between the model judge and its review."""


class Suite(Spec):
    version: Literal[1] = 1
    name: str = ""
    scenarios: Names = Field(min_length=1)
    """Files, directories and globs, relative to the suite file, and names from the library."""
    plugins: Names = ()
    """Python files that add systems, faces or checks, relative to the suite file."""
    agent: SuiteAgent = SuiteAgent()
    trials: int = Field(default=8, ge=1)
    """How often each scenario runs."""
    approver: str = ""
    """Who decides borderline cases."""
    thresholds: Thresholds = Thresholds()
    judge: Judge | None = None
    """The model that grades what the agent says."""
    customer_model: Endpoint | None = None
    """The model that plays a customer's persona. The judge's unless given."""

    hosts: dict[str, Hosts] = {}
    """Further host names for a system or a face."""
    allow_hosts: Hosts = ()
    """Real hosts that the agent may reach, unjudged."""
    ignore_hosts: Hosts = ()
    """Hosts that are blocked without making the trial INVALID."""
    live: Names = ()
    """The live systems that the agent may write to: HOST, HOST:PORT or stdio:NAME."""
    local_ports: Ports = ()
    """Ports on this machine that an isolated agent may reach."""
    capture: Annotated[Literal["isolated", "env"] | None, AnyCase] = None
    hold: Duration | None = None
    """How long a timeout withholds the answer, where the fault does not say."""
    linger: Duration | None = None
    """How long to wait for processes that the agent left running."""
    time_scale: float | None = Field(default=None, ge=1, allow_inf_nan=False)
    """How many times faster the agent's clock runs."""

    @model_validator(mode="after")
    def _enough_trials(self) -> Self:
        for name, limits in (("pass_k", self.thresholds.pass_k), ("success_k", self.thresholds.success_k)):
            for k in limits:
                if not 1 <= k <= self.trials:
                    message = f'k is {k}, but must lie between 1 and "trials", which is {self.trials}'
                    raise Mistake(("thresholds", name, str(k)), message)
        return self
