"""The searches of several scenarios, told as one exploration."""

from collections.abc import Mapping, Sequence

from ..core.evidence.exploration import PROPOSALS, Ending, Exploration, Search
from ..scenarios.model import Scenario
from .proposal import lacks_allowed

_WORST_FIRST: tuple[Ending, ...] = ("interrupted", "budget", "time", "finished", "clean_run_failed")
"""The last says that nothing was searched, which holds only if it is true of every scenario."""


def distinct(scenarios: Sequence[Scenario]) -> dict[str, str | None]:
    """Each id, with that of an earlier scenario which is the same once the faults are set aside."""
    first: dict[tuple[str, bool], str] = {}
    same_as: dict[str, str | None] = {}
    for each in scenarios:
        content = each.with_faults(()).model_dump_json(exclude={"id", "description", "critical"})
        searched = content, lacks_allowed(each)
        same_as[each.id] = first.get(searched)
        first.setdefault(searched, each.id)
    return same_as


def joined(records: Sequence[Exploration], same_as: Mapping[str, str | None]) -> Exploration:
    """`records` are the searches that have begun."""
    if len(same_as) == 1:
        return records[0]
    begun = {each.scenario: each for each in records}
    searches: list[Search] = []
    for name, twin in same_as.items():
        record = begun.get(twin or name)
        ending, trials = (record.ending, record.trials) if record else ("interrupted", 0)
        searches.append(Search(scenario=name, same_as=twin, ending=ending, trials=0 if twin else trials))
    calls = (call.model_copy(update={"scenario": each.scenario}) for each in records for call in each.calls)
    return records[0].model_copy(
        update={
            "scenario": ", ".join(same_as),
            "searches": tuple(searches),
            "ending": min((each.ending for each in searches), key=_WORST_FIRST.index),
            "trials": sum(each.trials for each in records),
            "proposal": PROPOSALS if any(each.proposal for each in records) else None,
            "stopped_without_faults": any(each.stopped_without_faults for each in records),
            "model_calls": sum(each.model_calls for each in records),
            "model_calls_replayed": sum(each.model_calls_replayed for each in records),
            "failures": tuple(failure for each in records for failure in each.failures),
            "calls": tuple(calls),
        }
    )
