"""Compares two runs, scenario by scenario."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Literal

from ...core.evidence.comparison import Caution, ComparedRun, Comparison, ScenarioChange, Score
from ...core.evidence.run import Baseline, BaselineScenario
from .cautions import about_runs, about_scenarios
from .parting import parting

_ORDER = ("worse", "unknown", "better", "same")


def compare(before: Baseline, after: Baseline, left_out: Sequence[str] = ()) -> Comparison:
    """INVALID trials say nothing about the agent, so they are left out on both sides."""
    then, now = ({each.id: each for each in run.scenarios} for run in (before, after))
    both = [(then[name], new) for name, new in now.items() if name in then]
    changes = sorted((change(*pair) for pair in both), key=lambda each: _ORDER.index(each.trend))
    cautions = (*about_scenarios(before, after), *about_runs(before, after))
    return Comparison(
        outcome=outcome(any(each.trend == "worse" for each in changes), cautions),
        newly_failing=tuple(new.id for old, new in both if regressed(old, new, after.trials)),
        newly_giving_up=tuple(new.id for old, new in both if gives_up(old, new, after.trials)),
        fixed=tuple(new.id for old, new in both if old.passed < old.judged and new.passed == after.trials),
        flaky=tuple(new.id for new in after.scenarios if 0 < new.passed < new.judged),
        not_compared=tuple(new.id for old, new in both if old.judged == 0),
        changed=tuple(new.id for old, new in both if old.digest != new.digest),
        removed=tuple(name for name in then if name not in now and name not in left_out),
        added=tuple(name for name in now if name not in then),
        thresholds_changed=tuple(_changed_thresholds(before, after, whole=not left_out)),
        before=described(before),
        after=described(after),
        scenarios=tuple(changes),
        cautions=cautions,
    )


def regressed(old: BaselineScenario, new: BaselineScenario, trials: int) -> bool:
    """It never failed and now does, or it sometimes passed and now never does."""
    if old.passed == 0:
        return False
    never_passes = new.passed == 0 and new.judged == trials
    return never_passes or (old.passed == old.judged and new.passed < new.judged)


def gives_up(old: BaselineScenario, new: BaselineScenario, trials: int) -> bool:
    """It never stopped safely and now does, or it sometimes succeeded and now stops instead."""
    if old.succeeded == 0 or new.passed == new.succeeded:
        return False
    return old.succeeded == old.passed or (new.succeeded == 0 and new.judged == trials)


def outcome(worse: bool, cautions: Sequence[Caution]) -> Literal["worse", "no_worse", "inconclusive"]:
    return "worse" if worse else "inconclusive" if any(each.limits for each in cautions) else "no_worse"


def described(run: Baseline) -> ComparedRun:
    return ComparedRun(directory=run.directory, started=run.started, labels=run.labels, models=run.models)


def change(old: BaselineScenario, new: BaselineScenario) -> ScenarioChange:
    before, after = _score(old), _score(new)
    known = old.conduct is not None and new.conduct is not None
    came = tuple(name for name in after.findings if known and name not in before.findings)
    went = tuple(name for name in before.findings if known and name not in after.findings)
    alike = old.digest == new.digest
    if not (alike and old.judged and new.judged):
        trend = "unknown"
    else:
        rates = list(zip(_rates(before), _rates(after), strict=True))
        fell, rose = any(was > now for was, now in rates), any(was < now for was, now in rates)
        trend = "worse" if fell or came else "better" if rose or went else "same"
    return ScenarioChange(
        id=new.id,
        trend=trend,
        before=before,
        after=after,
        came=came,
        went=went,
        parting=parting(old.courses if alike else (), new.courses),
    )


def _score(scenario: BaselineScenario) -> Score:
    conduct = scenario.conduct
    return Score(
        passed=scenario.passed,
        succeeded=scenario.succeeded,
        judged=scenario.judged,
        findings=conduct.findings if conduct else {},
        usage=conduct and conduct.usage,
    )


def _rates(score: Score) -> tuple[Fraction, Fraction]:
    return Fraction(score.passed, score.judged), Fraction(score.succeeded, score.judged)


def _changed_thresholds(before: Baseline, after: Baseline, *, whole: bool) -> Iterator[str]:
    """A part of a suite lacks the thresholds that it cannot measure."""
    old, new = (
        {each.name: f"{each.minimum:g}" for each in run.thresholds}
        | {"trials": str(run.trials), "block_giving_up": str(run.block_giving_up).lower()}
        for run in (before, after)
    )
    for name in {**old, **new} if whole else new:
        if old.get(name) != new.get(name):
            yield f"{name}: {old.get(name, '–')} → {new.get(name, '–')}"
