"""Compares two saved runs or explorations, or says why they cannot be compared."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, dropwhile, islice

from ...core.base.errors import UserError
from ...core.evidence.comparison import CauseChange, Comparison
from ...core.evidence.exploration import FOUND, GAVE_UP, Exploration, Failure, Injection
from ...core.evidence.model_calls import MODEL_COMPLETE
from ...core.evidence.run import RunResult, ScenarioResult
from ..comparison.cautions import caution, partly_invalid
from ..comparison.parting import parting
from ..comparison.runs import compare, outcome
from .baseline import in_short, with_conduct

_LISTED = 5
_ORDER = ("came", "untried_before", "stayed", "untried_after", "went")

Named = tuple[str, RunResult]
Faults = tuple[Injection, ...]


def diff(before: Named, after: Named) -> Comparison:
    """Each result comes with the name of its directory. Raises UserError."""
    for (name, result), (other_name, other) in ((before, after), (after, before)):
        if not any(each.trials for each in result.scenarios):
            raise UserError(f"{name}: holds no trial, so there is nothing to compare.")
        if result.exploration and not other.exploration:
            raise UserError(
                f"{name} is an exploration and {other_name} is a run, so they tried different faults. "
                f"Compare two of a kind, such as two runs of {name}/{FOUND}."
            )
    old, new = (_subjects(result) for _, result in (before, after))
    if not {*old} & {*new}:
        listed = [", ".join(ids[:_LISTED]) + ", …" * (len(ids) > _LISTED) for ids in (old, new)]
        raise UserError(
            f"The runs have no scenario in common: {before[0]} has {listed[0]}, "
            f"and {after[0]} has {listed[1]}."
        )
    if before[1].exploration and after[1].exploration:
        return _by_causes(before, after, (before[1].exploration, after[1].exploration))
    first, second = (in_short(result, name, result.scenarios) for name, result in (before, after))
    return compare(first, second, after[1].plan.left_out)


def _subjects(result: RunResult) -> list[str]:
    if result.exploration is None:
        return [each.id for each in result.scenarios]
    return [each.scenario for each in result.exploration.each_search]


@dataclass(frozen=True)
class _Search:
    """That of one scenario."""

    depth: int
    """To which it came to its end; 0 if it stopped early."""
    failures: Sequence[Failure]
    tried: Mapping[Faults, ScenarioResult]
    clean: ScenarioResult
    invalid: bool
    """Some case with a fault could not be judged."""


def _searches(result: RunResult, exploration: Exploration) -> Iterator[tuple[str, _Search]]:
    """Cases are numbered through all searches, and each search begins with the run without faults."""
    cases = {each.scenario: each.faults for each in exploration.failures}
    for call in exploration.calls:
        for cell in call.cells:
            if cell.scenario is not None:
                fault = Injection(operation=call.operation, nth=call.nth, timing=cell.timing, kind=cell.kind)
                cases.setdefault(cell.scenario, (*call.after, fault))
    numbered = iter(sorted(result.scenarios, key=lambda each: int(each.id.rpartition("-")[2])))
    for search in exploration.each_search:
        if own := list(islice(numbered, search.trials)):
            cases[own[0].id], ids = (), {each.id for each in own}
            judged = (each for each in own if each.id in cases and len(each.trials) > each.invalid)
            yield (
                search.scenario,
                _Search(
                    depth=exploration.depth if search.ending == "finished" else 0,
                    failures=[each for each in exploration.failures if each.scenario in ids],
                    tried={cases[each.id]: each for each in judged},
                    clean=own[0].model_copy(update={"id": search.scenario}),
                    invalid=any(each.invalid for each in own[1:]),
                ),
            )


def _by_causes(before: Named, after: Named, explorations: Sequence[Exploration]) -> Comparison:
    old, new = (
        dict(_searches(run[1], each)) for run, each in zip((before, after), explorations, strict=True)
    )
    first, second = (
        in_short(result, name, [each.clean for each in searches.values()])
        for (name, result), searches in ((before, old), (after, new))
    )
    clean = compare(first, second, after[1].plan.left_out)
    causes = {each.id: list(_causes(old[each.id], new[each.id])) for each in clean.scenarios}
    cautions = [*clean.cautions, *partly_invalid(second, [id for id in causes if new[id].invalid])]
    if len({(each.depth, each.exhaustive) for each in explorations}) > 1:
        cautions.append(caution("reach"))
    came = any(each.state == "came" for id, own in causes.items() if id not in clean.changed for each in own)
    listed = sorted(chain(*causes.values()), key=lambda each: _ORDER.index(each.state))
    worse = came or clean.outcome == "worse"
    return clean.model_copy(
        update={"outcome": outcome(worse, cautions), "causes": tuple(listed), "cautions": tuple(cautions)}
    )


def _causes(before: _Search, after: _Search) -> Iterator[CauseChange]:
    gone = [each for each in before.failures if not _has(after, each)]
    for failure, other in (*((each, before) for each in after.failures), *((each, after) for each in gone)):
        if other is after:
            known = failure.faults in after.tried or _cannot_strike(after, failure.faults)
            state = "went" if known else "untried_after"
        else:
            met = _operations(failure.faults) in map(_operations, before.tried)
            known = met or before.depth >= len(failure.faults)
            state = "stayed" if _has(before, failure) else "came" if known else "untried_before"
        cases = (each.tried.get(failure.faults) for each in (before, after))
        old, new = (with_conduct(each).courses if each else () for each in cases)
        yield CauseChange(
            state=state,
            check=failure.check,
            faults=failure.faults,
            file=failure.file,
            parting=parting(old, new) if failure.faults else None,
        )


def _cannot_strike(search: _Search, faults: Faults) -> bool:
    """The agent got through the earlier faults without the call that one of these was to hit."""
    for at, fault in enumerate(faults):
        case = search.tried.get(faults[:at])
        if case is None or not case.passed:
            return False
        # A course has no undisturbed model calls.
        for course in with_conduct(case).courses if fault.operation != MODEL_COMPLETE else ():
            later = dropwhile(lambda move: move.fault is None, course.moves) if at else iter(course.moves)
            names = (name for move in islice(later, bool(at), None) for name in move.name.split(", "))
            if not course.cut and fault.operation not in names:
                return True
    return False


def _has(search: _Search, failure: Failure) -> bool:
    """The very case decides. If it was not tried, that finding after faults on the same operations does."""
    if case := search.tried.get(failure.faults):
        checks = {finding.check for trial in case.trials for finding in trial.findings}
        return not case.passed and (failure.check in checks or failure.check == GAVE_UP)
    cause = failure.check, _operations(failure.faults)
    return any((each.check, _operations(each.faults)) == cause for each in search.failures)


def _operations(faults: Faults) -> tuple[str, ...]:
    return tuple(each.operation for each in faults)
