"""A scenario made ready to run: seeded once, for any number of trials."""

from dataclasses import dataclass
from datetime import UTC, datetime

from ...core.evidence.trial import World
from ...sandbox.builtin import BUILTIN
from ...sandbox.engine.registry import Registry
from ...sandbox.engine.sandbox import Blueprint
from ...scenarios.document import Document
from ...scenarios.model import Scenario
from ...scenarios.resolving import resolved
from .own_systems import with_own_systems


@dataclass(frozen=True, eq=False)
class Prepared:
    scenario: Scenario
    blueprint: Blueprint
    world: World
    seeded: datetime
    """The moment that its records are dated from. Preparing it again with this gives the same ones."""
    source: Document | None = None
    """The file that it was read from."""
    registry: Registry = BUILTIN
    """What it was prepared with, plug-ins included. Pass it to `prepare` with a variant of the scenario."""


def prepare(scenario: Scenario, registry: Registry = BUILTIN, seeded: datetime | None = None) -> Prepared:
    """Raises ContentError for a mistake in the scenario's `state`, a reference to it, or its own systems."""
    return seed(scenario, registry, with_own_systems(registry, scenario), seeded)


def seed(scenario: Scenario, registry: Registry, whole: Registry, seeded: datetime | None = None) -> Prepared:
    """`whole` is `registry` with the scenario's own systems, which can be slow to build a second time."""
    now = scenario.now or seeded or datetime.now(UTC)
    blueprint = Blueprint(whole, scenario.state, now.replace(tzinfo=now.tzinfo or UTC), scenario.hosts)
    # The rows are dumps of validated records, and validating would copy each of them.
    world = World.model_construct(catalog=whole.catalog_of(scenario.state), records=blueprint.records())
    return Prepared(resolved(scenario, world), blueprint, world, now, registry=registry)
