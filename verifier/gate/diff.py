"""Compares two saved runs or explorations, or says why they cannot be compared."""

from collections.abc import Iterator

from ...core.base.errors import UserError
from ...core.evidence.comparison import CauseChange, Comparison
from ...core.evidence.exploration import FOUND, Exploration, Failure, Injection
from ...core.evidence.run import RunResult, ScenarioResult
from ..comparison.cautions import about_runs, about_scenarios, caution
from ..comparison.parting import parting
from ..comparison.runs import change, compare, described, outcome
from .baseline import in_short, with_conduct

_LISTED = 5
_ORDER = ("came", "untried_before", "stayed", "untried_after", "went")

Named = tuple[str, RunResult]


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
        return _by_causes(_Search(*before, before[1].exploration), _Search(*after, after[1].exploration))
    first, second = (in_short(result, name, result.scenarios) for name, result in (before, after))
    return compare(first, second, after[1].plan.left_out)


def _subjects(result: RunResult) -> list[str]:
    return [result.exploration.scenario] if result.exploration else [each.id for each in result.scenarios]


class _Search:
    def __init__(self, name: str, result: RunResult, exploration: Exploration) -> None:
        self.exploration = exploration
        clean = result.scenarios[0]
        self.run = in_short(result, name, [clean.model_copy(update={"id": exploration.scenario})])
        self.causes = {_cause(each): each for each in exploration.failures}
        cases = {
            (
                *call.after,
                Injection(operation=call.operation, nth=call.nth, timing=cell.timing, kind=cell.kind),
            ): cell.scenario
            for call in exploration.calls
            for cell in call.cells
        } | {each.faults: each.scenario for each in exploration.failures}
        judged = {each.id: each for each in result.scenarios if len(each.trials) > each.invalid}
        self.tried: dict[tuple[Injection, ...], ScenarioResult] = {
            faults: judged[id] for faults, id in ({(): clean.id} | cases).items() if id in judged
        }


def _cause(failure: Failure) -> object:
    """Which status or timing shows it first is chance."""
    return failure.check, _operations(failure.faults)


def _operations(faults: tuple[Injection, ...]) -> tuple[str, ...]:
    return tuple(each.operation for each in faults)


def _by_causes(before: _Search, after: _Search) -> Comparison:
    causes = sorted(_causes(before, after), key=lambda each: _ORDER.index(each.state))
    cautions = [*about_scenarios(before.run, after.run), *about_runs(before.run, after.run)]
    if len({(each.exploration.depth, each.exploration.exhaustive) for each in (before, after)}) > 1:
        cautions.append(caution("reach"))
    clean = change(before.run.scenarios[0], after.run.scenarios[0])
    worse = clean.trend == "worse" or (clean.trend != "unknown" and any(e.state == "came" for e in causes))
    return Comparison(
        outcome=outcome(worse, cautions),
        before=described(before.run),
        after=described(after.run),
        scenarios=(clean,),
        causes=tuple(causes),
        cautions=tuple(cautions),
    )


def _causes(before: _Search, after: _Search) -> Iterator[CauseChange]:
    later = after.exploration.failures
    gone = [each for each in before.exploration.failures if not _has(after, each)]
    for failure, other in (*((each, before) for each in later), *((each, after) for each in gone)):
        reach = other.exploration.ending == "finished" and other.exploration.depth >= len(failure.faults)
        known = reach or failure.faults in other.tried
        if other is after:
            state = "went" if known else "untried_after"
        else:
            known = known or _operations(failure.faults) in map(_operations, before.tried)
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


def _has(search: _Search, failure: Failure) -> bool:
    """Also if it files that case under another cause."""
    case = search.tried.get(failure.faults)
    checks = {finding.check for trial in (case.trials if case else ()) for finding in trial.findings}
    return _cause(failure) in search.causes or failure.check in checks
