"""Where a scenario's own systems join the registry, before any of the scenario's names is checked."""

from collections.abc import Callable

from ..sandbox.sandbox import Registry
from ..scenarios.model import OwnSystems
from .mocks import with_mocks

Extender = Callable[[Registry, OwnSystems], Registry]
"""Returns `registry.extended(...)`. Raises ContentError for a mistake in its part of the scenario."""

_EXTENDERS: tuple[Extender, ...] = (with_mocks,)


def with_own_systems(registry: Registry, own: OwnSystems) -> Registry:
    for extend in _EXTENDERS:
        registry = extend(registry, own)
    return registry
