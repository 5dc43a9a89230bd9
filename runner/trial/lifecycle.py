"""The life cycle of a trial, whichever way its agent is driven."""

from collections.abc import Callable
from functools import partial

from ...core.evidence.trial import Evidence
from ...core.log import log
from ...proxy.net.gateway import Gateway
from ..loading.prepared import Prepared
from ..settings import Settings
from .checks import with_checks
from .drivers import Driver, driver_for
from .environment import Environment, open_environment
from .grading import graded
from .reservation import Reservation


async def run_trial(
    gateway: Gateway,
    prepared: Prepared,
    settings: Settings,
    number: int,
    reservation: Reservation | None = None,
) -> Evidence:
    """With an agent that we start, as the settings describe it."""
    async with gateway.pace.turn():
        return await drive_trial(partial(driver_for, gateway), prepared, settings, number, reservation)


async def drive_trial(
    make_driver: Callable[[Environment], Driver],
    prepared: Prepared,
    settings: Settings,
    number: int,
    reservation: Reservation | None = None,
) -> Evidence:
    """Whatever goes wrong becomes a problem in the evidence. Cancelling kills the agent's processes."""
    scenario = prepared.scenario
    async with open_environment(prepared, settings, number, reservation) as environment:
        driver = make_driver(environment)
        log.info("trial_began", driver=type(driver).__name__, faults=len(scenario.faults))
        with environment.recording_errors():
            async with driver.set_up() as ready:
                if ready:
                    await _run_agent(environment, driver)
        evidence = driver.complete(environment.evidence(driver.outcome))
        evidence = with_checks(evidence, scenario, prepared.registry.checks)
    with environment.logging():
        for problem in evidence.problems:
            log.info("trial_spoilt", kind=problem.kind, message=problem.message)
        log.info("trial_ended", calls=len(evidence.calls), changes=len(evidence.changes))
        return await graded(evidence, scenario, settings.judge)


async def _run_agent(environment: Environment, driver: Driver) -> None:
    try:
        await environment.begin()
        log.debug("targets_ready")
        await driver.run()
        log.info("agent_ended", **driver.outcome.model_dump(exclude={"command", "stdout", "stderr"}))
    finally:
        await environment.settle()
        log.debug("targets_settled")
