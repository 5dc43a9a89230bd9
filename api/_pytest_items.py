"""A suite as pytest sees it: a test per scenario, then one for the gate."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NoReturn

import pytest

from ..core.base.errors import UserError
from ..core.evidence.run import Blocker, RunResult
from ..report.text import visible
from ..runner.run_spec import RunSpec, build_spec
from ..runner.saved.directory import new_run_path
from ..runner.workers.background import with_gateway
from ..runner.workers.loop import TrialLoop, begin_run
from ..verifier.gate.decision import reasons_lost
from ._outputs import write_outputs

# pyright: reportUnknownMemberType=false


class SuiteFile(pytest.File):
    @cached_property
    def spec(self) -> RunSpec:
        return build_spec([self.path], {})

    @cached_property
    def loop(self) -> TrialLoop:
        parent = Path(self.config.getoption("afterwrite_out") or "runs")
        return TrialLoop(self.spec, begin_run(self.spec, new_run_path(parent)))

    def collect(self) -> Iterator[pytest.Item]:
        try:
            scenarios = self.spec.scenarios
        except UserError as error:
            raise self.CollectError(visible(str(error))) from error
        for prepared in scenarios:
            yield SuiteTest.from_parent(self, name=prepared.scenario.id, scenario=prepared.scenario.id)
        yield SuiteTest.from_parent(self, name="release gate", scenario=None)

    def run(self, scenario: str | None) -> RunResult:
        """Run what has not run yet, of one scenario or of all."""
        loop, jobs = self.loop, max(self.config.getoption("afterwrite_jobs") or 1, 1)
        with_gateway(lambda gateway: loop.run(gateway, jobs, only=scenario))
        return loop.result()

    def teardown(self) -> None:
        if "loop" in vars(self):
            with self.loop.directory as directory:
                write_outputs(directory, self.loop.result())


class SuiteTest(pytest.Item):
    def __init__(self, *, parent: SuiteFile, scenario: str | None, **node: Any) -> None:
        super().__init__(parent=parent, **node)
        self._suite = parent
        self._scenario = scenario

    def runtest(self) -> None:
        try:
            result = self._suite.run(self._scenario)
        except UserError as error:
            raise pytest.fail.Exception(visible(str(error)), pytrace=False) from None
        if blockers := [each for each in result.blockers if self._scenario in (None, each.scenario)]:
            self._fail(blockers, result)
        for scenario in result.scenarios:
            if scenario.id != self._scenario:
                continue
            # A rate that this scenario misses by itself must fail here: -k may have deselected the gate.
            if blockers := reasons_lost(result.plan, {scenario.id: scenario.trials}):
                self._fail(blockers, result)
            if scenario.passed < len(scenario.trials):
                pytest.xfail(f"{scenario.passed} of {len(scenario.trials)} passed; the release gate decides")

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name

    def _fail(self, blockers: Sequence[Blocker], result: RunResult) -> NoReturn:
        trials = (t for each in result.scenarios if each.id == self._scenario for t in each.trials)
        findings = dict.fromkeys(f"{each.check}: {each.message}" for t in trials for each in t.findings)
        lines = [
            *(each.message for each in blockers),
            *findings,
            f"Evidence: {self._suite.loop.directory.path}",
        ]
        pytest.fail(visible("\n".join(lines)), pytrace=False)
