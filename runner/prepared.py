"""A scenario made ready to run: seeded once, for any number of trials."""

from dataclasses import dataclass
from datetime import UTC, datetime

from ..evidence.catalog import Catalog
from ..evidence.trial import World
from ..sandbox.builtin import BUILTIN
from ..sandbox.sandbox import Blueprint, Registry
from ..scenarios.document import Document
from ..scenarios.model import Scenario


@dataclass(frozen=True, eq=False)
class Prepared:
    scenario: Scenario
    blueprint: Blueprint
    world: World
    source: Document | None = None
    """The file that it was read from."""


def prepare(scenario: Scenario, registry: Registry = BUILTIN) -> Prepared:
    """Raises ContentError for a mistake in the scenario's `state`."""
    now = scenario.now or datetime.now(UTC)
    blueprint = Blueprint(registry, scenario.state, now.replace(tzinfo=now.tzinfo or UTC), scenario.hosts)
    systems = tuple(each for each in registry.catalog.systems if each.implicit or each.name in scenario.state)
    return Prepared(scenario, blueprint, World(catalog=Catalog(systems=systems), records=blueprint.records()))
