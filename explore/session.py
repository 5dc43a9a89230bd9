"""An exploration of a real agent, saved as one run in which each case is a scenario with one trial."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from ..core.base.files import write_text
from ..core.evidence.exploration import (
    EXPLORATION_FILE,
    FOUND,
    PROPOSAL_FILE,
    PROPOSALS,
    Exploration,
    Injection,
)
from ..core.evidence.recording import RECORDING_FILE, load_recording
from ..core.evidence.results import Result
from ..core.evidence.run import RunResult, TrialResult
from ..core.evidence.trial import Evidence
from ..models.traffic import Replay
from ..recordings.pin import carry_recording, pin_trial
from ..runner.hiding import with_hiding
from ..runner.run_spec import RunSpec, build_spec
from ..runner.saved.digests import planned_scenario
from ..runner.settings.combining import Choices
from ..runner.workers import RunTrial, open_workers
from ..runner.workers.loop import begin_run
from ..scenarios.model import Scenario
from ..scenarios.writing import dump_scenario
from .cases import Tried
from .causes import Cause
from .explorer import SHORT_HOLD, Explorer, Limits
from .several import distinct, joined

_USUAL_TRIALS = 100
_REVIEW = (
    "REVIEW: this list was proposed from what the agent changed in one run without faults, and from the safe "
    "failure state. It permits whatever the agent did there, right or wrong."
)

OnTrial = Callable[[str, Sequence[Injection], TrialResult], None]
"""Takes the trial's name, its faults and its result."""


def exploration_spec(paths: Sequence[str], choices: Choices, only: Sequence[str] = ()) -> RunSpec:
    """A suite describes the agent. Its trials and thresholds do not apply."""
    spec = build_spec(paths, choices, only=only)
    settings = replace(spec.settings, trials=1)
    if "hold" not in spec.chosen:
        settings = replace(settings, hold=min(SHORT_HOLD * settings.time_scale, settings.hold))
    return replace(spec, settings=settings)


class ExplorationRun:
    """Searches one scenario after another. `finish` is meaningful at any time, also after a cancellation.

    `shell_words` are the options and the agent's command with which a found scenario is run again.
    """

    def __init__(
        self,
        spec: RunSpec,
        limits: Limits,
        out: Path | None,
        on_trial: OnTrial,
        shell_words: str,
        cluster: str | None = None,
    ) -> None:
        self._spec, self._on_trial, self._secrets = spec, on_trial, spec.secrets
        self._limits = replace(limits, hold=spec.settings.hold)
        self._shell_words, self._cluster = shell_words, cluster
        self._same_as = distinct([each.scenario for each in spec.scenarios])
        self._waiting = [each for each in spec.scenarios if self._same_as[each.scenario.id] is None]
        self._done: list[Exploration] = []
        self._run_trial: RunTrial | None = None
        self._trials: dict[str, TrialResult] = {}
        self._began = time.monotonic()
        self._explorer = self._next_explorer(None)
        self.directory = begin_run(replace(spec, suite=None), out, here=cluster is None)
        self._spec = with_hiding(spec, self.directory.path)
        self._save_record()  # it says "interrupted", so that a killed search is never taken for a pass

    async def explore(self, jobs: int | None) -> None:
        async with open_workers(self._spec.scenarios, jobs, _USUAL_TRIALS, self._cluster) as workers:
            self._run_trial = workers.run_trial
            await self._explorer.run(workers.jobs)
            while self._waiting:
                self._done.append(self._current_record())
                self._explorer = self._next_explorer(self._explorer)
                await self._explorer.run(workers.jobs)

    def finish(self) -> RunResult:
        trials = {name: [trial] for name, trial in self._trials.items()}
        return self.directory.result(trials, self._save_record())

    async def run(self, scenario: Scenario, number: int, replay: Evidence | None) -> Evidence:
        prepared, settings = replace(self._prepared, scenario=scenario), self._spec.settings
        if replay is not None and replay.recording is not None:
            settings = replace(settings, recorded=Replay(replay.recording, then_live=True))
        assert self._run_trial is not None
        return await self._run_trial(prepared, settings, number)

    def judge(self, scenario: Scenario, evidence: Evidence) -> Result:
        planned = (*(self.directory.plan.scenarios if self._trials else ()), planned_scenario(scenario))
        self.directory.revise(scenarios=planned)
        trial = self._trials[scenario.id] = self.directory.add(scenario, evidence, self._secrets)
        return trial

    def proposed(self, scenario: Scenario) -> None:
        self._proposal = PROPOSAL_FILE if len(self._same_as) == 1 else f"{PROPOSALS}/{scenario.id}.yaml"
        write_text(self.directory.path / self._proposal, dump_scenario(scenario, notes={"allowed": _REVIEW}))

    def found(self, cause: Cause) -> None:
        trial = self._trials[cause.smallest.scenario.id]
        scenario, evidence = self.directory.load(trial)  # as saved, which is without secrets
        status = f"{cause.reproduced} of {cause.reruns} reruns failed for the same reason."
        if not cause.reruns:
            status = "UNCONFIRMED: it was not run again. Run it with -k 8."
        elif cause.flaky:
            status = f"FLAKY: {status} Run it with -k 8."
        preface = [f"Found by exploring {self._prepared.scenario.id}. {status}"]
        if self._proposal:
            preface.append(f'REVIEW: the "allowed" list is the one proposed in {self._proposal}.')
        if (recorded := self.directory.path / trial.evidence / RECORDING_FILE).is_file():
            evidence = evidence.model_copy(update={"recording": load_recording(recorded)})
        file = self.directory.path / FOUND / cause.file_name
        text = pin_trial(
            scenario,
            evidence,
            trial,
            file.name,
            preface=preface,
            first_fault_only=True,
            run_as=(file, self._shell_words),
        )
        write_text(file, text)
        carry_recording(evidence, file)
        self._save_record()

    def _next_explorer(self, previous: Explorer | None) -> Explorer:
        limits = self._limits
        if limits.seconds is not None:  # in equal shares, so that the first scenario cannot use it all
            left = limits.seconds - (time.monotonic() - self._began)
            limits = replace(limits, seconds=left / len(self._waiting))
        self._prepared = self._waiting.pop(0)
        self._proposal: str | None = None
        return Explorer(self._prepared.scenario, self, limits, on_tried=self._tell, previous=previous)

    def _tell(self, tried: Tried) -> None:
        name = tried.scenario.id
        self._on_trial(name, [step.injection for step in tried.case], self._trials[name])

    def _current_record(self) -> Exploration:
        return self._explorer.record().model_copy(update={"proposal": self._proposal})

    def _save_record(self) -> Exploration:
        record = joined([*self._done, self._current_record()], self._same_as)
        self.directory.custody.save(EXPLORATION_FILE, record)
        return record
