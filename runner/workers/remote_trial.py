"""A trial that another process carries out. Its evidence comes back, and is saved and judged here."""

import os
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import NamedTuple

from ...core.evidence.catalog import Catalog
from ...core.evidence.trial import Evidence, World
from ...core.redaction.places import secrets_in
from ...proxy.net.gateway import Gateway
from ..loading.prepared import Prepared
from ..settings import Settings
from ..trial.lifecycle import run_trial

RunTrial = Callable[[Prepared, Settings, int], Awaitable[Evidence]]


class Workers(NamedTuple):
    run_trial: RunTrial
    jobs: int
    """How many trials to hand them at a time."""


@dataclass(frozen=True)
class PackedEvidence:
    """Evidence on its way, without the initial state if the receiver has the same one."""

    evidence: Evidence
    own_world: bool

    def unpack(self, prepared: Prepared) -> Evidence:
        return self.evidence if self.own_world else self.evidence.model_copy(update={"world": prepared.world})


async def run_and_pack(
    gateway: Gateway, prepared: Prepared, settings: Settings, number: int
) -> PackedEvidence:
    evidence = await run_trial(gateway, prepared, settings, number)
    own_world = evidence.world is not prepared.world
    lighter = {
        "world": evidence.world if own_world else World(catalog=Catalog()),
        "credentials": evidence.credentials | secrets_in((), os.environ),
    }
    return PackedEvidence(evidence.model_copy(update=lighter), own_world)
