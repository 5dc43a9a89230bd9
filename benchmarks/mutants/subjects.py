"""The agents that are mutated, each with a scenario whose own faults are set aside."""

import random
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from afterwrite.runner.loading import load_scenarios

from .mutate import mutants_of

ROOT = Path(__file__).parents[2]
ENV = {"BACK_OFFICE_TIMEOUT": "120"}
"""Longer than the hold, so that a timeout ends in the same way however busy the machine is."""


@dataclass(frozen=True)
class Subject:
    folder: str
    modules: tuple[str, ...]
    """Each after those that it imports, so the script is the last."""
    scenario: str
    held_out: bool = False
    """Its results must never be used to tune the search."""

    @cached_property
    def prepared(self):
        [prepared] = load_scenarios([ROOT / self.scenario])
        return prepared

    @cached_property
    def sources(self):
        return {name: (ROOT / "examples" / self.folder / f"{name}.py").read_text() for name in self.modules}

    def mutants(self, seed):
        """Each with its module, in a seeded order, so that the first few are a fair sample."""
        found = [(name, each) for name, source in self.sources.items() for each in mutants_of(source)]
        random.Random(f"{seed} {self.scenario}").shuffle(found)
        return found


def _back_office(scenario, held_out=False):
    modules = ("web", "services", "mailers", "jobs", "careful")
    return Subject("back_office", modules, f"scenarios/library/{scenario}.yaml", held_out)


SUBJECTS = {
    "ticket": _back_office("ticket-after"),
    "mail": _back_office("mail-after"),
    "event": _back_office("event-after"),
    "order": _back_office("order-after", held_out=True),
    "shop": Subject("own_api", ("shop", "careful"), "examples/own_api/order.yaml", held_out=True),
}
