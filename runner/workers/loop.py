"""Runs a run's trials, several at a time, and saves each as it ends."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from pathlib import Path

from ...core.evidence.results import Verdict
from ...core.evidence.run import PLAN_FILE, RunResult, TrialResult
from ...proxy.net.gateway import Gateway
from ...verifier.gate.baseline import as_baseline
from ...verifier.gate.decision import is_lost
from ..hiding import with_hiding
from ..loading.prepared import Prepared
from ..preflight import check_settings
from ..run_spec import RunSpec
from ..saved.directory import RunDirectory
from ..saved.fingerprint import differences
from ..saved.shards import Shard, resume
from ..saved.signatures import require_unsigned
from .pipeline import in_this_process
from .remote_trial import RunTrial, Workers

OnTrial = Callable[[str, TrialResult], None]
_EVERYTHING = Shard()


def begin_run(
    spec: RunSpec,
    out: Path | None = None,
    baseline: Path | None = None,
    *,
    resuming: bool = False,
    changed_agent: bool = False,
    here: bool = True,
) -> RunDirectory:
    """Check that it can run `here`, and fix its plan on disk before the first trial."""
    if here:
        check_settings(spec.settings)
    earlier = None
    if baseline is not None:
        replaced = out is not None and out.resolve() == baseline.resolve()
        place = baseline / "earlier" / "…" if replaced else baseline
        earlier = as_baseline(RunDirectory.open(baseline).to_compare("a baseline"), str(place))
    if resuming and out is not None and (out / PLAN_FILE).exists():
        return resume(out, spec.plan(earlier), changed_agent=changed_agent)
    return RunDirectory.create(out, spec.plan(earlier))


class TrialLoop:
    """`result` is meaningful at any time, also after `run` was cancelled. Saved trials do not run again."""

    def __init__(
        self,
        spec: RunSpec,
        directory: RunDirectory,
        *,
        fail_fast: bool = False,
        shard: Shard = _EVERYTHING,
        builds_on: Sequence[Path | None] = (),
    ) -> None:
        """`builds_on` are other runs, such as the baseline, which the agent must not see either."""
        self.spec = with_hiding(spec, directory.path, *builds_on)
        self.directory = directory
        self._fail_fast = fail_fast
        self._shard = shard
        self._secrets = spec.secrets
        self._done = directory.saved()

    def result(self) -> RunResult:
        return self.directory.result(self._done)

    def pending(self, only: str | None = None) -> list[tuple[Prepared, int]]:
        """Round by round, so that a run which stops early has sampled every scenario."""
        if self._fail_fast and is_lost(self.directory.plan, self._done):
            return []
        done = {(name, trial.number) for name, trials in self._done.items() for trial in trials}
        return [
            (prepared, number)
            for position, (number, prepared) in enumerate(
                product(range(self.spec.settings.trials), self.spec.scenarios)
            )
            if self._shard.has(position)
            and only in (None, prepared.scenario.id)
            and (prepared.scenario.id, number) not in done
        ]

    async def run(self, gateway: Gateway, jobs: int = 1, only: str | None = None) -> None:
        """In this process. `only` narrows the trials to one scenario."""
        async with in_this_process(gateway, jobs) as workers:
            await self.run_with(workers, only=only)

    async def run_with(
        self, workers: Workers, on_trial: OnTrial | None = None, only: str | None = None
    ) -> None:
        pending = self.pending(only)
        if pending:
            require_unsigned(self.directory.path)  # before a trial is spent
        queue = iter(pending)
        lanes = range(min(workers.jobs, len(pending)))
        tasks = [asyncio.create_task(self._work(workers.run_trial, queue, on_trial)) for _ in lanes]
        try:
            for finished in asyncio.as_completed(tasks):
                if not await finished:
                    break
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
        if pending:
            self._note_edits()

    def _note_edits(self) -> None:
        """The agent may itself write to its files, so a difference is shown and does not block."""
        plan = self.directory.plan
        edits = differences(plan.agent, self.spec.fingerprint())
        if new := [name for name in edits if name not in plan.agent_changes]:
            self.directory.revise(agent_changes=(*plan.agent_changes, *new))

    async def _work(
        self, run: RunTrial, queue: Iterator[tuple[Prepared, int]], on_trial: OnTrial | None
    ) -> bool:
        """False when the run should stop."""
        for prepared, number in queue:
            scenario = prepared.scenario
            evidence = await run(prepared, self.spec.settings_for(scenario), number)
            trial = self.directory.add(scenario, evidence, self._secrets)
            self._done[scenario.id].append(trial)
            if on_trial is not None:
                on_trial(scenario.id, trial)
            setback = trial.verdict is not Verdict.PASS_SUCCESS
            if self._fail_fast and setback and is_lost(self.directory.plan, self._done):
                return False
        return True
