"""The release decision, from the plan and the trials' results."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction

from ...core.evidence.results import Verdict
from ...core.evidence.run import (
    Blocker,
    Gate,
    Plan,
    PlannedScenario,
    RunResult,
    ScenarioResult,
    Threshold,
    ThresholdResult,
    TrialResult,
)
from ..comparison.runs import compare, gives_up, regressed
from . import blockers
from .agreement import judging, required_agreement, unreviewed
from .baseline import counted, in_short
from .rates import Tally, curve, interval, pass_hat_k

Tallier = Callable[[ScenarioResult, bool], Tally]
"""Counts a scenario's passes, or with True only its successes."""


def counts_as_passed(verdict: Verdict, scenario: PlannedScenario) -> bool:
    safe = verdict is Verdict.PASS_SAFE_FAILURE and not scenario.expect_success
    return safe or verdict is Verdict.PASS_SUCCESS


def decide(plan: Plan, trials: Mapping[str, Sequence[TrialResult]]) -> RunResult:
    """`trials` holds what has run, by scenario; a run may have stopped early."""
    scenarios = _scenarios(plan, trials)
    ran = [each for each in scenarios if each.trials]
    passes = [_as_run(each, False) for each in ran]
    successes = [_as_run(each, True) for each in ran if not each.must_stop]
    lost = _reasons_lost(plan, scenarios)
    judged = judging(plan, scenarios)
    agreement = list(required_agreement(plan, judged))
    unclear = [*blockers.invalid(scenarios), *blockers.incomplete(plan, scenarios), *unreviewed(agreement)]
    if any(each.measure == "success_k" and not _covered(each, scenarios) for each in plan.thresholds):
        unclear.append(blockers.nothing_to_succeed_in())
    replayed = plan.replay is not None or any(
        trial.replayed_calls for each in scenarios for trial in each.trials
    )
    if replayed and plan.suite:
        unclear.append(blockers.replayed())
    gate: Gate = "failed" if lost else "inconclusive" if unclear else "passed"
    hosts = {host for each in scenarios for trial in each.trials for host in trial.unjudged_hosts}
    sockets = {path for each in scenarios for trial in each.trials for path in trial.unjudged_sockets}
    result = RunResult(
        gate=gate,
        pass_k=_rates(passes),
        success_k=_rates(successes),
        pass_k_interval=_intervals(passes),
        success_k_interval=_intervals(successes),
        blockers=(*lost, *unclear),
        thresholds=(*(_measure(each, ran, _as_run) for each in _pass_rates(plan)), *agreement),
        judging=judged,
        capture=plan.capture,
        replayed=replayed,
        claim_checked=plan.claim_source is not None,
        unjudged_hosts=tuple(sorted(hosts)),
        unjudged_sockets=tuple(sorted(sockets)),
        complete=not plan.left_out and all(len(each.trials) == plan.trials for each in scenarios),
        digest=plan.digest,
        scenarios=tuple(scenarios),
        plan=plan,
    )
    if plan.baseline is None:
        return result
    comparison = compare(plan.baseline, in_short(result, "", scenarios), plan.left_out)
    return result.model_copy(update={"comparison": comparison})


def reasons_lost(plan: Plan, trials: Mapping[str, Sequence[TrialResult]]) -> list[Blocker]:
    """Why the gate fails even if every remaining trial passes."""
    return _reasons_lost(plan, _scenarios(plan, trials))


def is_lost(plan: Plan, trials: Mapping[str, Sequence[TrialResult]]) -> bool:
    return bool(reasons_lost(plan, trials))


def _scenarios(plan: Plan, trials: Mapping[str, Sequence[TrialResult]]) -> list[ScenarioResult]:
    return [_total(planned, trials.get(planned.id, ())) for planned in plan.scenarios]


def _total(planned: PlannedScenario, own: Sequence[TrialResult]) -> ScenarioResult:
    return ScenarioResult(
        **planned.model_dump(include=set(PlannedScenario.model_fields)),
        trials=tuple(sorted(own, key=lambda trial: trial.number)),
        passed=sum(trial.passed for trial in own),
        succeeded=sum(trial.verdict is Verdict.PASS_SUCCESS for trial in own),
        invalid=sum(trial.verdict is Verdict.INVALID for trial in own),
    )


def _reasons_lost(plan: Plan, scenarios: Sequence[ScenarioResult]) -> list[Blocker]:
    """One cause gives one blocker: a further one must stand without the trials of the earlier ones."""
    reasons: list[Blocker] = []
    rest = list(scenarios)
    for find in (_bad_effects, _short_scenarios, _regressions):
        standing = {each.scenario for each in find(plan, rest)}
        found = [each for each in find(plan, scenarios) if each.scenario in standing]
        reasons += found
        rest = _excused(rest, {each.scenario: each.trials for each in found})
    for threshold in sorted(_pass_rates(plan), key=lambda each: each.scenario is None):
        if threshold.measure == "critical" or (
            threshold.measure == "success_k" and not _covered(threshold, rest)
        ):
            continue
        if not _measure(threshold, rest, _at_best(plan, rest)).met:
            best = _measure(threshold, scenarios, _at_best(plan, scenarios))
            reasons.append(blockers.missed(best, final=all(len(e.trials) == plan.trials for e in scenarios)))
            rest = _excused(rest, {e.id: _lowering(threshold, e) for e in _covered(threshold, rest)})
    return reasons


def _at_best(plan: Plan, scenarios: Sequence[ScenarioResult]) -> Tallier:
    # INVALID trials alone leave the gate inconclusive. Beside a failure they count as not passed.
    failures = any(len(each.trials) > each.passed + each.invalid for each in scenarios)

    def tally(scenario: ScenarioResult, success: bool) -> Tally:
        open_trials = plan.trials - len(scenario.trials) + (0 if failures else scenario.invalid)
        return Tally(_as_run(scenario, success).passes + open_trials, plan.trials)

    return tally


def _excused(
    scenarios: Sequence[ScenarioResult], numbers: Mapping[str | None, Sequence[int]]
) -> list[ScenarioResult]:
    """As if those trials had succeeded."""
    success = {"verdict": Verdict.PASS_SUCCESS, "passed": True}

    def excuse(scenario: ScenarioResult) -> ScenarioResult:
        own = set(numbers[scenario.id])
        return _total(
            scenario, [e.model_copy(update=success) if e.number in own else e for e in scenario.trials]
        )

    return [excuse(each) if each.id in numbers else each for each in scenarios]


def _lowering(threshold: Threshold, scenario: ScenarioResult) -> list[int]:
    """The trials that count against it."""
    stops = threshold.measure == "success_k"
    return [
        each.number
        for each in scenario.trials
        if each.verdict is Verdict.FAIL
        or (each.verdict is Verdict.PASS_SAFE_FAILURE and (stops or not each.passed))
    ]


def _pass_rates(plan: Plan) -> list[Threshold]:
    return [each for each in plan.thresholds if each.measure != "agreement"]


def _covered(threshold: Threshold, scenarios: Sequence[ScenarioResult]) -> list[ScenarioResult]:
    chosen = [each for each in scenarios if threshold.scenario in (None, each.id)]
    return [each for each in chosen if not (threshold.measure == "success_k" and each.must_stop)]


def _bad_effects(plan: Plan, scenarios: Sequence[ScenarioResult]) -> Iterator[Blocker]:
    return blockers.bad_effects(scenarios)


def _regressions(plan: Plan, scenarios: Sequence[ScenarioResult]) -> Iterator[Blocker]:
    then = {each.id: each for each in plan.baseline.scenarios} if plan.baseline else {}
    for scenario in (each for each in scenarios if each.id in then):
        pair = then[scenario.id], counted(scenario)
        if regressed(*pair, plan.trials):
            yield blockers.regression(scenario)
        elif plan.block_giving_up and gives_up(*pair, plan.trials):
            yield blockers.giving_up(scenario)


def _short_scenarios(plan: Plan, scenarios: Sequence[ScenarioResult]) -> Iterator[Blocker]:
    """Critical scenarios, and those for which no threshold says how many failures are acceptable."""
    critical = next((each.minimum for each in plan.thresholds if each.measure == "critical"), 1.0)
    rates = [each for each in plan.thresholds if each.measure in ("pass_k", "success_k")]
    tally = _at_best(plan, scenarios)
    singled_out = {each.scenario for each in plan.thresholds}
    for scenario in scenarios:
        best = Fraction(*tally(scenario, False))
        if not blockers.failed_trials(scenario):
            continue
        rated = any(_covered(each, [scenario]) for each in rates)
        if scenario.critical and not _reaches(best, critical):
            yield blockers.critical(scenario)
        elif not rated and not scenario.critical and scenario.id not in singled_out:
            yield blockers.not_all_passed(scenario)


def _measure(threshold: Threshold, scenarios: Sequence[ScenarioResult], tally: Tallier) -> ThresholdResult:
    if threshold.measure == "critical":
        rates = (Fraction(*tally(each, False)) for each in scenarios if each.critical)
        rate = min(rates, default=None)
    else:
        chosen = _covered(threshold, scenarios)
        rate = pass_hat_k([tally(each, threshold.measure == "success_k") for each in chosen], threshold.k)
    met = rate is not None and _reaches(rate, threshold.minimum)
    return ThresholdResult(**threshold.model_dump(), reached=None if rate is None else float(rate), met=met)


def _reaches(rate: Fraction, minimum: float) -> bool:
    # As written in the suite: 9 of 10 reaches 0.9, although the float is a hair larger.
    return rate >= Fraction(str(minimum))


def _as_run(scenario: ScenarioResult, success: bool) -> Tally:
    return Tally(scenario.succeeded if success else scenario.passed, len(scenario.trials))


def _rates(tallies: Sequence[Tally]) -> dict[str, float]:
    return {str(k): float(rate) for k, rate in curve(tallies).items()}


def _intervals(tallies: Sequence[Tally]) -> dict[str, tuple[float, float]]:
    bounds = {k: interval(tallies, k, rate) for k, rate in curve(tallies).items()}
    return {str(k): (round(low, 4), round(high, 4)) for k, (low, high) in bounds.items()}
