"""A run's directory. Results and reports can always be rebuilt from its plan and its trials."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Self

from ...core.base.allocator import free_bulk
from ...core.base.bulk import as_texts
from ...core.base.errors import UserError
from ...core.base.files import parse, read_json
from ...core.base.model import Row
from ...core.evidence.exploration import EXPLORATION_FILE, FOUND, PROPOSAL_FILE, PROPOSALS, Exploration
from ...core.evidence.grades import REVIEW_FILE
from ...core.evidence.redaction import redact
from ...core.evidence.results import Verdict
from ...core.evidence.run import (
    PLAN_FILE,
    RESULTS_FILE,
    ChangedVerdict,
    Plan,
    PlannedScenario,
    RunResult,
    TrialResult,
)
from ...core.evidence.seal import SEAL_FILE, SIGNATURES
from ...core.evidence.storage import SCENARIO_FILE, is_trial, load_trial, save_trial
from ...core.evidence.trial import Evidence, World
from ...core.log import log
from ...core.redaction.redactor import PublicText
from ...scenarios.model import Scenario
from ...verifier.advice import with_advice
from ...verifier.comparison.conduct import conduct_in
from ...verifier.gate.decision import counts_as_passed, decide
from ...verifier.gate.exploration import with_exploration
from ...verifier.gate.seal import with_seal
from ...verifier.redacted import with_true_result
from ...verifier.verdict import verify
from .custody import Custody
from .digests import plan_digest, scenario_digest
from .labels import Labels
from .lock import Lock
from .old_catalogs import with_german_nouns
from .reports import REPORTS, REPORTS_LIST

RUNS, TRIALS, EARLIER = Path("runs"), "trials", "earlier"
RUN_FILES = (
    PLAN_FILE,
    *REPORTS,
    REPORTS_LIST,
    REVIEW_FILE,
    SEAL_FILE,
    SIGNATURES,
    TRIALS,
    FOUND,
    EXPLORATION_FILE,
    PROPOSAL_FILE,
    PROPOSALS,
)


class RunDirectory:
    """One that was created, or opened for writing, is locked until its `with` block or the process ends."""

    def __init__(self, path: Path, plan: Plan, lock: Lock | None = None) -> None:
        self.path = path
        self.plan = plan
        self.custody = Custody(path, sealed=plan.sealed, lock=lock)
        self.labels = Labels(path, self.custody.save)
        self._lock = lock
        self._compared = plan.baseline is not None
        self._nameless: dict[str, str] = {}
        self._planned = {each.id: each for each in plan.scenarios}
        self._first_trials: dict[str, tuple[World, Path]] = {}
        self._saved_scenarios: dict[str, tuple[Row, PublicText]] = {}
        self._loaded: tuple[Row, Scenario, World] | None = None

    @classmethod
    def create(cls, path: Path | None, plan: Plan) -> Self:
        """An earlier run in the same place moves to its `earlier` folder, so that nothing is lost."""
        path = path or new_run_path()
        try:
            path.mkdir(parents=True, exist_ok=True)
            lock = Lock(path)
            if (path / PLAN_FILE).exists() or (path / SEAL_FILE).exists():
                archive = new_run_path(path / EARLIER)
                for name in RUN_FILES:
                    if (path / name).exists():
                        (path / name).rename(archive / name)
            elif (path / TRIALS).exists():
                raise UserError(f'{path}: holds "trials", but no run. Choose another directory with --out.')
        except OSError as error:
            raise UserError(f"{error.filename}: cannot be written: {error.strerror}.") from error
        directory = cls(path, plan, lock)
        directory.custody.save(PLAN_FILE, plan)
        return directory

    @classmethod
    def open(cls, path: Path, *, writing: bool = False) -> Self:
        file = path / PLAN_FILE
        if not file.is_file():
            raise UserError(f"{path}: is not a run's directory, since it has no {PLAN_FILE}.")
        lock = Lock(path) if writing else None
        try:
            plan = parse(Plan, read_json(file), file)
            if plan.digest != plan_digest(plan.scenarios, plan.trials, plan.thresholds):
                raise UserError(f"{file}: was edited after the run began; it no longer matches its digest.")
            return cls(path, plan, lock)
        except UserError as error:
            raise Custody(path, sealed=False).explained(error) from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._lock is not None:
            self._lock.release()

    def revise(self, **changes: object) -> None:
        """For a served run or an exploration, which learn only as they go what trials they have."""
        plan = self.plan.model_copy(update=changes)
        plan = plan.model_copy(update={"digest": plan_digest(plan.scenarios, plan.trials, plan.thresholds)})
        self.custody.save(PLAN_FILE, plan)
        self.plan = plan
        self._planned = {each.id: each for each in plan.scenarios}

    def add(self, scenario: Scenario, evidence: Evidence, secrets: Iterable[str]) -> TrialResult:
        """Save first, judge second, and judge what was saved, so that `verify` always agrees."""
        free_bulk()
        if scenario.id not in self._saved_scenarios:
            data = scenario.model_dump(mode="json", exclude_defaults=True)
            self._saved_scenarios[scenario.id] = data, PublicText(*as_texts(data))
        data, text = self._saved_scenarios[scenario.id]
        evidence = with_true_result(scenario, evidence, redact(evidence, secrets, public=text))
        directory = self.path / _place(scenario.id, evidence.trial)
        # Watched files can give a trial an initial state of its own.
        world, first = self._first_trials.setdefault(scenario.id, (evidence.world, directory))
        sibling = first if first != directory and world is evidence.world else None
        cousins = (
            path for its, path in self._first_trials.values() if its is evidence.world and path != directory
        )
        with self.custody.saving(_place(scenario.id, evidence.trial)):
            save_trial(directory, data, evidence, sibling, next(cousins, None))
        trial = self._judge(scenario, evidence)
        checks = [finding.check for finding in trial.findings]
        log.info(
            "trial_judged", scenario=scenario.id, trial=trial.number, verdict=trial.verdict, findings=checks
        )
        return trial

    def load(self, trial: TrialResult) -> tuple[Scenario, Evidence]:
        return self._load(self.path / trial.evidence)

    def rejudge(self, signers: Path | None = None) -> RunResult:
        """With `signers`, a file of allowed signers, one of them must have signed the run."""
        file = self.path / EXPLORATION_FILE
        try:
            exploration = parse(Exploration, read_json(file), file) if file.is_file() else None
            trials = self.saved()
        except UserError as error:
            raise self.custody.explained(error) from error
        return self.result(trials, exploration, signers)

    def result(
        self,
        trials: Mapping[str, Sequence[TrialResult]],
        exploration: Exploration | None = None,
        signers: Path | None = None,
    ) -> RunResult:
        """The decision on these trials, and on whether the files are still as they were saved."""
        result = decide(self.plan, trials)
        if exploration is not None:
            result = with_exploration(result, exploration)
        return with_seal(result, self.custody.check(signers), needs_signer=signers is not None)

    def stated_verdicts(self) -> dict[str, Verdict]:
        """As the saved results have them, by the trial's directory."""
        if not (file := self.path / RESULTS_FILE).is_file():
            return {}
        saved = parse(RunResult, read_json(file), file)
        return {trial.evidence: trial.verdict for each in saved.scenarios for trial in each.trials}

    def to_compare(self, role: str = "compared") -> RunResult:
        """Judged again, with each trial's conduct."""
        self.custody.require_intact(role)
        self._compared = True
        result = self.rejudge()
        if result.exploration is None:
            return result
        # A case's id is its place in the search, and must not make it look like another scenario.
        cases = (
            each.model_copy(update={"digest": self._nameless.get(each.id, "")}) for each in result.scenarios
        )
        return result.model_copy(update={"scenarios": tuple(cases)})

    def changed_verdicts(self, result: RunResult) -> tuple[ChangedVerdict, ...]:
        """The trials that today's rules judge otherwise than the saved results do."""
        was = self.stated_verdicts()
        return tuple(
            ChangedVerdict(
                scenario=each.id, trial=trial.number, was=old, now=trial.verdict, reason=trial.reason
            )
            for each in result.scenarios
            for trial in each.trials
            if (old := was.get(trial.evidence, trial.verdict)) != trial.verdict
        )

    def saved(self) -> dict[str, list[TrialResult]]:
        """The trials that are on disk, judged anew, by scenario."""
        return {each.id: list(self._trials(each)) for each in self.plan.scenarios}

    def _trials(self, planned: PlannedScenario) -> Iterator[TrialResult]:
        for number in range(self.plan.trials):
            if is_trial(directory := self.path / _place(planned.id, number)):
                scenario, evidence = self._load(directory)
                if (scenario.id, evidence.scenario, evidence.trial) != (planned.id, planned.id, number):
                    raise UserError(f"{directory}: holds trial {evidence.trial} of {evidence.scenario}.")
                yield self._judge(scenario, evidence)

    def _load(self, directory: Path) -> tuple[Scenario, Evidence]:
        data, evidence = load_trial(directory)
        if self._loaded is None or self._loaded[0] is not data:
            scenario = parse(Scenario, data, directory / SCENARIO_FILE)
            planned = self._planned.get(scenario.id)
            if planned is None or planned.digest != scenario_digest(scenario):
                raise UserError(f"{directory / SCENARIO_FILE}: is not the scenario that the run began with.")
            if self._compared:
                self._nameless[scenario.id] = scenario_digest(scenario.model_copy(update={"id": ""}))
            self._loaded = data, scenario, with_german_nouns(evidence.world)
        return self._loaded[1], evidence.model_copy(update={"world": self._loaded[2]})

    def _judge(self, scenario: Scenario, evidence: Evidence) -> TrialResult:
        result = with_advice(verify(scenario, evidence), evidence)
        marks = self.labels.attach(_place(scenario.id, evidence.trial), result.marks)
        hosts = {c.host for c in evidence.calls if c.reached_real_host and not c.asks_local_model}
        return TrialResult(
            **dict(result.model_copy(update={"marks": marks})),
            number=evidence.trial,
            evidence=_place(scenario.id, evidence.trial),
            passed=counts_as_passed(result.verdict, self._planned[scenario.id]),
            conduct=conduct_in(evidence, result, _place(scenario.id, evidence.trial))
            if self._compared
            else None,
            unjudged_hosts=tuple(sorted(hosts)),
            unjudged_sockets=tuple(sorted(each.path for each in evidence.sockets if each.route == "allowed")),
            sockets_unwatched=evidence.sockets_unwatched,
            answers_visible=evidence.answers_visible,
            replayed_calls=sum(c.model is not None and c.model.replayed for c in evidence.calls),
        )


def _place(scenario: str, number: int) -> str:
    return f"{TRIALS}/{scenario}/{number}"


def new_run_path(parent: Path = RUNS) -> Path:
    """A new, empty directory, named after the time."""
    stamp, attempt = f"{datetime.now(UTC):%Y%m%d-%H%M%S}", 1
    while True:
        path = parent / (stamp if attempt == 1 else f"{stamp}-{attempt}")
        try:
            path.mkdir(parents=True)
        except FileExistsError:
            attempt += 1
        except OSError as error:
            raise UserError(
                f"{path}: cannot be made: {error.strerror}. Choose a place with --out."
            ) from error
        else:
            return path
