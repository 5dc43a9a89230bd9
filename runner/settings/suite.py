"""A suite: the scenarios, the settings and the thresholds of a release gate."""

from decimal import Decimal
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, JsonValue, WithJsonSchema, create_model, model_validator

from ...scenarios.endpoints import Endpoint, Judge
from ...scenarios.matchers import as_number
from ...scenarios.spec import AnyCase, Command, Duration, Hosts, Mistake, Names, Spec, Text, listed
from .model import OPTIONS, Kind


def _rate(value: JsonValue) -> float:
    percent = isinstance(value, str) and value.rstrip().endswith("%")
    number = as_number(str(value).rstrip().removesuffix("%"))
    if number is None or not 0 <= (rate := number / Decimal(100 if percent else 1)) <= 1:
        raise ValueError("is not a rate. Write a number from 0 to 1, such as 0.9, or a percentage: 90%")
    return float(rate)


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
Ports = Annotated[
    tuple[Annotated[int, Field(ge=1, le=65535)], ...],
    BeforeValidator(listed),
    WithJsonSchema({"type": ["integer", "array"], "items": {"type": "integer"}}),
]


WRITTEN_AS: dict[Kind, Any] = {
    "text": str,
    "switch": bool,
    "count": Annotated[int, Field(ge=1)],
    "factor": Annotated[float, Field(ge=1, allow_inf_nan=False)],
    "duration": Duration,
    "command": Command,
    "directory": str,
    "capture": Annotated[Literal["isolated", "env"], AnyCase],
    "judge": Judge,
    "endpoint": Endpoint,
    "names": Names,
    "hosts": Hosts,
    "ports": Ports,
    "pairs": dict[str, Text],
}


def _keys(section: str) -> dict[str, Any]:
    """The settings that a suite has in this section, as fields."""
    keys: dict[str, Any] = {}
    for name, option in OPTIONS.items():
        if option.suite == section:
            written, default = WRITTEN_AS[option.kind], option.suite_default or option.unset
            field = Field(default=default, description=option.help)
            keys[name] = (written | None if default is None else written, field)
    return keys


if TYPE_CHECKING:

    class _Settings(Spec):
        def __getattr__(self, name: str) -> Any: ...

    class SuiteAgent(_Settings): ...

else:
    _Settings = create_model("_Settings", __base__=Spec, **_keys("top"))
    SuiteAgent = create_model("SuiteAgent", __base__=Spec, **_keys("agent"))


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


class Suite(_Settings):
    version: Literal[1] = 1
    """The format of the file."""
    name: str = ""
    """A name for the report."""
    scenarios: Names = Field(min_length=1)
    """Files, directories and globs, relative to the suite file, and names from the library."""
    agent: SuiteAgent = SuiteAgent()
    """The settings that describe the agent."""
    approver: str = ""
    """Who decides borderline cases."""
    thresholds: Thresholds = Thresholds()
    """The lowest rates that pass the gate, from 0 to 1 or as percentages."""
    block_giving_up: bool = False
    """With `--baseline`, a scenario that is newly giving up fails the gate."""
    hosts: dict[str, Hosts] = {}
    """Further host names for a system or a face."""
    plan_budget: int | None = Field(default=None, ge=1)
    """For `explore`: the most trials for a scenario whose planned cases need more than the default budget."""
    require_complete: bool = False
    """For `explore`: a search that ends before its planned cases are done is inconclusive."""
    rival_edits: bool = False
    """For `explore`: a colleague also adds to the lists that the agent edits."""

    @model_validator(mode="after")
    def _enough_trials(self) -> Self:
        for name, limits in (("pass_k", self.thresholds.pass_k), ("success_k", self.thresholds.success_k)):
            for k in limits:
                if not 1 <= k <= self.trials:
                    message = f'k is {k}, but must lie between 1 and "trials", which is {self.trials}'
                    raise Mistake(("thresholds", name, str(k)), message)
        return self
