"""Compares a run with the last approved one."""

from collections.abc import Iterator, Sequence

from ...core.base.errors import UserError
from ...core.evidence.run import Baseline, BaselineScenario, Comparison, Plan, RunResult, ScenarioResult


def as_baseline(result: RunResult, directory: str) -> Baseline:
    if result.exploration is not None:
        raise UserError(f"--baseline: {directory} is an exploration. Name a run of the same scenarios.")
    plan = result.plan
    scenarios = (
        BaselineScenario(
            id=each.id, digest=each.digest, passed=each.passed, succeeded=each.succeeded, judged=_judged(each)
        )
        for each in result.scenarios
    )
    return Baseline(
        directory=directory,
        started=plan.started,
        gate=result.gate,
        labels=plan.labels,
        thresholds=plan.thresholds,
        trials=plan.trials,
        scenarios=tuple(scenarios),
    )


def compare(plan: Plan, scenarios: Sequence[ScenarioResult], baseline: Baseline) -> Comparison:
    """INVALID trials say nothing about the agent, so they are left out on both sides."""
    then = {each.id: each for each in baseline.scenarios}
    both = [(then[now.id], now) for now in scenarios if now.id in then]
    return Comparison(
        newly_failing=tuple(now.id for old, now in both if _regressed(old, now, plan.trials)),
        newly_giving_up=tuple(now.id for old, now in both if _gives_up(old, now, plan.trials)),
        fixed=tuple(now.id for old, now in both if old.passed < old.judged and now.passed == plan.trials),
        flaky=tuple(now.id for now in scenarios if 0 < now.passed < _judged(now)),
        not_compared=tuple(now.id for old, now in both if old.judged == 0),
        changed=tuple(now.id for old, now in both if old.digest != now.digest),
        removed=tuple(name for name in then if name not in {*plan.left_out, *(now.id for now in scenarios)}),
        added=tuple(now.id for now in scenarios if now.id not in then),
        thresholds_changed=tuple(_changed_thresholds(plan, baseline)),
    )


def _regressed(old: BaselineScenario, now: ScenarioResult, trials: int) -> bool:
    """It never failed and now does, or it sometimes passed and now never does."""
    if old.passed == 0:
        return False
    never_passes = now.passed == 0 and _judged(now) == trials
    return never_passes or (old.passed == old.judged and now.passed < _judged(now))


def _gives_up(old: BaselineScenario, now: ScenarioResult, trials: int) -> bool:
    """It never stopped safely and now does, or it sometimes succeeded and now stops instead."""
    if old.succeeded == 0 or now.passed == now.succeeded:
        return False
    return old.succeeded == old.passed or (now.succeeded == 0 and _judged(now) == trials)


def _changed_thresholds(plan: Plan, baseline: Baseline) -> Iterator[str]:
    old, new = ({each.name: f"{each.minimum:g}" for each in side.thresholds} for side in (baseline, plan))
    old["trials"], new["trials"] = str(baseline.trials), str(plan.trials)
    for name in {**old, **new}:
        if old.get(name) != new.get(name):
            yield f"{name}: {old.get(name, '–')} → {new.get(name, '–')}"


def _judged(scenario: ScenarioResult) -> int:
    return len(scenario.trials) - scenario.invalid
