"""Runs a job's trials, several at a time, and saves each as it ends."""

import asyncio
from collections.abc import Callable, Iterator
from pathlib import Path

from ..evidence.run import RunResult, TrialResult
from ..proxy.gateway import Gateway
from ..verifier.baseline import as_baseline
from ..verifier.gate import decide, is_lost
from .directory import RunDirectory
from .job import Job
from .options import check_options
from .prepared import Prepared
from .trial import run_trial

OnTrial = Callable[[str, TrialResult], None]


def begin_run(job: Job, out: Path | None = None, baseline: Path | None = None) -> RunDirectory:
    """Check that the job can run, and fix its scenarios and thresholds on disk before the first trial."""
    check_options(job.options)
    earlier = None if baseline is None else as_baseline(RunDirectory.open(baseline).rejudge(), str(baseline))
    return RunDirectory.create(out, job.plan(earlier))


class TrialLoop:
    """`result` is meaningful at any time, also after `run` was cancelled."""

    def __init__(
        self, job: Job, directory: RunDirectory, *, fail_fast: bool = False, on_trial: OnTrial | None = None
    ) -> None:
        self.job = job
        self.directory = directory
        self._fail_fast = fail_fast
        self._on_trial = on_trial
        self._secrets = job.secrets
        self._done: dict[str, list[TrialResult]] = {}

    def result(self) -> RunResult:
        return decide(self.directory.plan, self._done)

    async def run(self, gateway: Gateway, jobs: int = 1, only: str | None = None) -> None:
        """Run the trials that have not run yet; `only` narrows them to one scenario."""
        job = self.job
        done = {(name, trial.number) for name, trials in self._done.items() for trial in trials}
        chosen = [each for each in job.scenarios if only in (None, each.scenario.id)]
        # Round by round, so that a run which stops early has sampled every scenario.
        pending = (
            (each, n) for n in range(job.trials) for each in chosen if (each.scenario.id, n) not in done
        )
        count = min(jobs, job.trials * len(job.scenarios))
        workers = [asyncio.create_task(self._work(gateway, pending)) for _ in range(count)]
        try:
            for finished in asyncio.as_completed(workers):
                if not await finished:
                    break
        finally:
            for worker in workers:
                worker.cancel()
            await asyncio.gather(*workers, return_exceptions=True)

    async def _work(self, gateway: Gateway, pending: Iterator[tuple[Prepared, int]]) -> bool:
        """False when the run should stop."""
        for prepared, number in pending:
            scenario = prepared.scenario
            evidence = await run_trial(gateway, prepared, self.job.agent, self.job.options, number)
            trial = self.directory.add(scenario, evidence, self._secrets)
            self._done.setdefault(scenario.id, []).append(trial)
            if self._on_trial is not None:
                self._on_trial(scenario.id, trial)
            if (
                self._fail_fast
                and trial.verdict != "PASS_SUCCESS"
                and is_lost(self.directory.plan, self._done)
            ):
                return False
        return True
