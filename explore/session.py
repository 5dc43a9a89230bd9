"""An exploration of a real agent, saved as a run in which each case is a scenario with one trial."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from ..core.base.errors import UserError
from ..core.base.files import write_text
from ..core.evidence.exploration import EXPLORATION_FILE, FOUND, PROPOSAL_FILE, Exploration
from ..core.evidence.recording import RECORDING_FILE, load_recording
from ..core.evidence.results import Result
from ..core.evidence.run import RunResult, TrialResult
from ..core.evidence.trial import Evidence
from ..models.traffic import Replay
from ..recordings.pin import carry_recording, pin_trial
from ..runner.run_spec import RunSpec, build_spec
from ..runner.saved.digests import planned_scenario
from ..runner.settings.combining import Choices
from ..runner.workers import RunTrial, open_workers
from ..runner.workers.loop import begin_run
from ..scenarios.model import Scenario
from ..scenarios.writing import dump_scenario
from .causes import Cause
from .explorer import SHORT_HOLD, Explorer, Limits

_USUAL_TRIALS = 100
_REVIEW = (
    "REVIEW: this list was proposed from what the agent changed in one run without faults, and from the safe "
    "failure state. It permits whatever the agent did there, right or wrong."
)


def exploration_spec(path: str, choices: Choices) -> RunSpec:
    """A suite of one scenario may describe the agent. Its thresholds do not apply."""
    spec = build_spec([path], choices)
    if len(spec.scenarios) != 1:
        raise UserError(f"{path}: holds {len(spec.scenarios)} scenarios. Explore one at a time.")
    settings = replace(spec.settings, trials=1)
    if "hold" not in spec.chosen:
        settings = replace(settings, hold=min(SHORT_HOLD * settings.time_scale, settings.hold))
    return replace(spec, settings=settings)


class ExplorationRun:
    """`finish` is meaningful at any time, also after `explore` was cancelled."""

    def __init__(
        self,
        spec: RunSpec,
        limits: Limits,
        out: Path | None,
        on_trial: Callable[[Scenario, TrialResult], None],
        cluster: str | None = None,
    ) -> None:
        self._spec, self._on_trial, self._secrets = spec, on_trial, spec.secrets
        [self._prepared] = spec.scenarios
        self._cluster = cluster
        self._run_trial: RunTrial | None = None
        self._trials: dict[str, TrialResult] = {}
        self._explorer = Explorer(self._prepared.scenario, self, replace(limits, hold=spec.settings.hold))
        self.directory = begin_run(replace(spec, suite=None), out, here=cluster is None)
        self._has_proposal = False
        self._save_record()  # it says "interrupted", so that a killed search is never taken for a pass

    async def explore(self, jobs: int | None) -> None:
        async with open_workers(self._spec.scenarios, jobs, _USUAL_TRIALS, self._cluster) as workers:
            self._run_trial = workers.run_trial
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
        self._on_trial(scenario, trial)
        return trial

    def proposed(self, scenario: Scenario) -> None:
        self._has_proposal = True
        write_text(self.directory.path / PROPOSAL_FILE, dump_scenario(scenario, notes={"allowed": _REVIEW}))

    def found(self, cause: Cause) -> None:
        trial = self._trials[cause.smallest.scenario.id]
        scenario, evidence = self.directory.load(trial)  # as saved, which is without secrets
        status = f"{cause.reproduced} of {cause.reruns} reruns failed for the same reason."
        if cause.flaky:
            status = f"FLAKY: {status if cause.reruns else 'no rerun has confirmed it.'} Run it with -k 8."
        preface = [f"Found by exploring {self._prepared.scenario.id}. {status}"]
        if self._has_proposal:
            preface.append(f'REVIEW: the "allowed" list is the one proposed in {PROPOSAL_FILE}.')
        if (recorded := self.directory.path / trial.evidence / RECORDING_FILE).is_file():
            evidence = evidence.model_copy(update={"recording": load_recording(recorded)})
        file = self.directory.path / FOUND / cause.file_name
        write_text(
            file, pin_trial(scenario, evidence, trial, file.name, preface=preface, first_fault_only=True)
        )
        carry_recording(evidence, file)
        self._save_record()

    def _save_record(self) -> Exploration:
        record = self._explorer.record()
        self.directory.custody.save(EXPLORATION_FILE, record)
        return record
