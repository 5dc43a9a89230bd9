"""Fingerprints that tie a saved run to the scenarios and thresholds that it began with."""

import hashlib
import json
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any, cast

from pydantic import JsonValue

from ...core.base.bulk import json_pieces
from ...core.evidence.run import PlannedScenario, Threshold
from ...core.redaction.redactor import Redactor
from ...scenarios.model import Scenario
from ..settings import OPTIONS, Kind, Settings


def scenario_digest(scenario: Scenario) -> str:
    """Comments, layout and spelled-out defaults do not alter it."""
    return _digest(scenario.model_dump(mode="json", exclude_defaults=True))


def plan_digest(scenarios: Sequence[PlannedScenario], trials: int, thresholds: Sequence[Threshold]) -> str:
    return _digest(
        {
            "scenarios": {each.id: each.digest for each in scenarios},
            "trials": trials,
            "thresholds": {each.name: each.minimum for each in thresholds},
        }
    )


def condition_digests(settings: Settings, secrets: Collection[str] = ()) -> dict[str, str]:
    """Of the settings that are compared. Credentials and a model's address differ between machines."""

    def essence(kind: Kind, value: Any) -> object:
        match kind:
            case "pairs":
                return Redactor(secrets).pairs(
                    {name: text for name, text in value.items() if text not in secrets}
                )
            case "judge" | "endpoint":
                return value and value.model
            case "duration" | "factor":
                return value if value is None else float(value)
            case _:
                return str(value) if isinstance(value, Path) else value

    compared: dict[str, Kind] = {name: option.kind for name, option in OPTIONS.items() if option.compared}
    return {name: _digest(essence(kind, getattr(settings, name))) for name, kind in compared.items()}


def planned_scenario(scenario: Scenario) -> PlannedScenario:
    return PlannedScenario(
        id=scenario.id,
        digest=scenario_digest(scenario),
        critical=scenario.critical,
        expect_success=scenario.expect == "success",
        must_stop=scenario.must_stop,
    )


def _digest(value: object) -> str:
    digest = hashlib.sha256()
    for piece in json_pieces(cast(JsonValue, value), lambda it: json.dumps(it, sort_keys=True).encode()):
        digest.update(piece)
    return f"sha256:{digest.hexdigest()}"
