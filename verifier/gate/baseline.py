"""A run in the short form in which it is compared, and saved in a later run's plan."""

from collections.abc import Sequence

from ...core.base.errors import UserError
from ...core.evidence.results import Verdict
from ...core.evidence.run import Baseline, BaselineScenario, Circumstances, RunResult, ScenarioResult
from ..comparison.conduct import together


def as_baseline(result: RunResult, directory: str) -> Baseline:
    if result.exploration is not None:
        raise UserError(f"--baseline: {directory} is an exploration. Name a run of the same scenarios.")
    return in_short(result, directory, result.scenarios)


def in_short(result: RunResult, directory: str, scenarios: Sequence[ScenarioResult]) -> Baseline:
    plan = result.plan
    all_ran = all(len(each.trials) == plan.trials for each in result.scenarios)
    return Baseline(
        directory=directory,
        started=plan.started,
        gate=result.gate,
        labels=plan.labels,
        thresholds=plan.thresholds,
        block_giving_up=plan.block_giving_up,
        trials=plan.trials,
        scenarios=tuple(map(with_conduct, scenarios)),
        circumstances=Circumstances(
            finished=result.exploration.ending == "finished" if result.exploration else all_ran,
            # A search replays only its own clean run, and not always.
            replayed=plan.replay is not None if result.exploration else result.replayed,
            claim_checked=result.claim_checked,
            time_scale=plan.time_scale,
        ),
    )


def counted(scenario: ScenarioResult) -> BaselineScenario:
    return BaselineScenario(
        id=scenario.id,
        digest=scenario.digest,
        passed=scenario.passed,
        succeeded=scenario.succeeded,
        judged=len(scenario.trials) - scenario.invalid,
    )


def with_conduct(scenario: ScenarioResult) -> BaselineScenario:
    trials = [
        each.conduct for each in scenario.trials if each.conduct and each.verdict is not Verdict.INVALID
    ]
    return counted(scenario).model_copy(update={"conduct": together(trials)})
