"""Finds the scenarios that `--failed` repeats."""

from pathlib import Path

from ...core.base.errors import UserError
from ...core.evidence.exploration import FOUND
from ...core.evidence.run import RunResult
from .directory import RunDirectory


def to_repeat(run: Path, resumed: Path | None = None) -> list[str]:
    directory = RunDirectory.open(run)
    if resumed is not None and resumed.resolve() == run.resolve():  # it is the repeat itself by now
        return [each.id for each in directory.plan.scenarios]
    directory.custody.require_intact("repeated")
    result = directory.rejudge()
    if result.exploration is not None:
        raise UserError(f"--failed: {run} is an exploration. To repeat what it found, run {run / FOUND}.")
    return unsettled(result)


def unsettled(result: RunResult) -> list[str]:
    """The scenarios with a trial that failed, was INVALID or is missing, or whose safe failures block."""
    blocking = {each.scenario for each in result.blockers}
    too_few_successes = any(each.measure == "success_k" and not each.met for each in result.thresholds)
    return [
        each.id
        for each in result.scenarios
        if each.id in blocking
        or (each.succeeded if too_few_successes and not each.must_stop else each.passed) < result.plan.trials
    ]
