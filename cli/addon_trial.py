"""The addon's options, and its one trial from mitmproxy's start to its shutdown."""

import asyncio
import sys
from collections.abc import AsyncGenerator, Collection
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, NoReturn, cast

from ..api._outputs import write_outputs
from ..core.base.errors import UserError
from ..proxy.http.public import Loader, ctx
from ..proxy.lag import watch_lag
from ..proxy.stock import StockProxy, why_not_in_stock
from ..report.text import visible
from ..runner.run_spec import RunSpec
from ..runner.saved.directory import RunDirectory
from ..runner.serving.spec import check_events, served_plan, served_spec
from ..runner.settings import Settings
from ..runner.trial.drivers.external import ExternalAgent, Report
from ..runner.trial.environment import Environment
from ..runner.trial.lifecycle import drive_trial
from ..scenarios.model import Scenario
from .common import EXIT_USAGE
from .saved import show

CAPTURE = "addon"
_CLAIM = "afterwrite_claim"
_CLAIMS = ("unknown", "success", "failure")


class AddonTrial:
    """Its public methods are mitmproxy's hooks."""

    def __init__(self) -> None:
        self._proxy = StockProxy()
        self.addons = [self._proxy]
        self._agent = ExternalAgent(CAPTURE, self._connect, timed=False, claim_source=_CLAIM)
        self._trial: asyncio.Task[None] | None = None

    def load(self, loader: Loader) -> None:
        add = cast(Any, loader).add_option
        add("afterwrite_scenario", str, "", "The scenario: a file, or a name such as library:NAME.")
        add("afterwrite_out", str, "", "The directory for the run. A new one is chosen unless given.")
        add(_CLAIM, str, "unknown", "What the agent reported.", _CLAIMS)

    def configure(self, updated: Collection[str]) -> None:
        # Otherwise mitmproxy connects to the real host as soon as a client names it.
        if ctx.options.connection_strategy != "lazy":
            ctx.options.connection_strategy = "lazy"

    def running(self) -> None:
        try:
            _check_options()
            spec = served_spec([ctx.options.afterwrite_scenario], {"trials": 1}, _check_scenario)
            if len(spec.scenarios) != 1:
                raise UserError(f"The addon runs one scenario, but {len(spec.scenarios)} are named.")
            out = ctx.options.afterwrite_out
            directory = RunDirectory.create(Path(out) if out else None, served_plan(spec, CAPTURE))
        except UserError as error:
            _stop(error)
        self._trial = asyncio.create_task(self._run(spec, directory))

    def done(self) -> asyncio.Task[None] | None:
        """mitmproxy waits for the task. If it only unloads the script, it must not go on as an open proxy."""
        ctx.master.shutdown()
        claim = ctx.options.afterwrite_claim
        self._agent.end(Report(claim=claim if claim in ("success", "failure") else None))
        return self._trial

    async def _run(self, spec: RunSpec, directory: RunDirectory) -> None:
        (prepared,) = spec.scenarios
        watch_lag()
        try:
            evidence = await drive_trial(self._agent.driver, prepared, spec.settings, 0)
            directory.revise(claim_source=evidence.agent.claim_source)
            trial = directory.add(prepared.scenario, evidence, spec.secrets)
            result = directory.result({prepared.scenario.id: [trial]})
            write_outputs(directory, result, "en", None)
            show(directory, result, json=False)
        except UserError as error:
            _stop(error)
        finally:
            self._proxy.decided.set()
            ctx.master.shutdown()

    @asynccontextmanager
    async def _connect(self, environment: Environment) -> AsyncGenerator[None]:
        self._proxy.interception = environment.interception
        self._proxy.decided.set()
        scenario = environment.trial.scenario
        print(visible(f"afterwrite: {scenario.id} has begun. Stop mitmproxy to judge it."), flush=True)
        try:
            yield
        finally:
            self._proxy.interception = None


def _check_options() -> None:
    if not ctx.options.afterwrite_scenario:
        raise UserError("No scenario is named. Add --set afterwrite_scenario=FILE.")
    if (claim := ctx.options.afterwrite_claim) not in _CLAIMS:  # mitmproxy only suggests the choices
        raise UserError(f"{_CLAIM} is {claim!r}. Give success, failure or unknown.")
    if others := [mode for mode in ctx.options.mode if mode.partition("@")[0] != "regular"]:
        raise UserError(
            f'The addon works in mitmproxy\'s regular mode, not in "{others[0].partition(":")[0]}".'
        )
    if ctx.options.stream_large_bodies:
        raise UserError("The addon has to see each request whole. Leave stream_large_bodies unset.")


def _check_scenario(scenario: Scenario, _settings: Settings) -> None:
    check_events(scenario, "the addon", "Use afterwrite run, or afterwrite serve with --agent-port.")
    for number, fault in enumerate(scenario.faults, 1):
        if why := why_not_in_stock(fault.plan()):
            raise UserError(
                f'{scenario.id}: fault {number} is "kind: {fault.kind}", which the addon cannot give: {why}. '
                'Use "kind: close" in its place, or afterwrite run.'
            )
    if (
        scenario.customer is not None
        or scenario.judged
        or any(each.command for each in scenario.live.values())
    ):
        raise UserError(
            f"{scenario.id}: has a customer, judged criteria or a live system on stdio, which the addon does "
            "not support. Use afterwrite run."
        )


def _stop(error: UserError) -> NoReturn:
    print(visible(str(error)), file=sys.stderr)
    sys.exit(EXIT_USAGE)
