"""Checks the machine, and runs an agent once without faults to see where its calls go."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from ..core.base.errors import UserError
from ..core.base.home import home_directory
from ..core.evidence.calls import Call
from ..core.evidence.redaction import redact
from ..core.evidence.trial import Evidence
from ..proxy.capture import faketime_library, isolation_problem
from ..proxy.net.authority import Authority
from ..proxy.net.gateway import Gateway
from ..report.diagnosis import Diagnosis, MachineCheck, Obstacle, Traffic
from ..runner.loading.prepared import prepare
from ..runner.run_spec import RunSpec, build_spec
from ..runner.settings.combining import Choices
from ..runner.trial.lifecycle import run_trial
from ..sandbox.builtin import BUILTIN
from .doctor_advice import remedy, why_no_calls

_SAMPLE = "library:supplier-request-lost-reply"


def check_machine(capture: str) -> Diagnosis:
    problem, faketime = isolation_problem(), faketime_library()
    checks = (
        MachineCheck(
            name="Isolation",
            works=problem is None,
            needed=capture == "isolated",
            detail=f"{problem}\nOr choose --capture env, which a client can go around."
            if problem
            else "An agent can be kept from reaching real services.",
        ),
        _check_authority(),
        MachineCheck(
            name="Faster time",
            works=faketime is not None,
            needed=False,
            detail=str(faketime or "Only --time-scale needs it: install libfaketime (Linux)."),
        ),
    )
    return Diagnosis(ready=all(each.works for each in checks if each.needed), machine=checks, capture=capture)


def examination(path: str | None, task: str | None, choices: Choices) -> RunSpec:
    """The first scenario at `path`, less its faults. Without one, every built-in system is on."""
    if task is not None and not task.strip():
        raise UserError("--task is empty. Say in plain text what the agent is to do.")
    spec = build_spec([_SAMPLE if path is None else path], choices)
    scenario = spec.scenarios[0].scenario
    changes: dict[str, object] = {"faults": (), "task": task or scenario.task}
    if path is None:
        everything: dict[str, object] = {system.name: {} for system in BUILTIN.systems}
        changes |= {"id": "doctor", "state": everything | scenario.state}
    return replace(spec, scenarios=[prepare(scenario.model_copy(update=changes), spec.scenarios[0].registry)])


async def examine(spec: RunSpec, machine: Diagnosis) -> Diagnosis:
    async with Gateway() as gateway:
        evidence = await run_trial(gateway, spec.scenarios[0], spec.settings, 0)
    evidence = redact(evidence, spec.secrets)
    obstacles = tuple(_obstacles(evidence))
    found = {"agent": evidence.agent, "traffic": tuple(_traffic(evidence)), "obstacles": obstacles}
    return machine.model_copy(update={"ready": not obstacles, **found})


def _check_authority() -> MachineCheck:
    try:
        works, detail = True, str(Authority(home_directory()).certificate)
    except UserError as error:
        works, detail = False, str(error)
    return MachineCheck(name="Certificate authority", works=works, needed=True, detail=detail)


def _traffic(evidence: Evidence) -> Iterator[Traffic]:
    unserved = {each.call for each in evidence.problems if each.kind == "unsupported_route"}
    groups: dict[tuple[str, str, str], list[Call]] = {}
    for call in evidence.calls:
        groups.setdefault((call.host, call.route, call.face), []).append(call)
    for (host, _, face), calls in groups.items():
        operations = Counter(action.operation for call in calls for action in call.actions)
        operations.update(f"not served: {_line(call)}" for call in calls if call.id in unserved)
        yield Traffic(host=host, route=calls[0].route, face=face, calls=len(calls), operations=operations)


def _line(call: Call) -> str:
    return call.request.line.partition("?")[0]


def _obstacles(evidence: Evidence) -> Iterator[Obstacle]:
    for problem in evidence.problems:
        yield Obstacle(kind=problem.kind, message=problem.message, fix=remedy(problem, evidence))
    if evidence.agent.timed_out:
        yield Obstacle(
            kind="no_exit",
            message="The agent was still running at the time limit.",
            fix="It has to exit once its task is done. For one that keeps running, use afterwrite serve.",
        )
    if not evidence.problems and not any(call.route == "judged" for call in evidence.calls):
        yield Obstacle(kind="no_calls", message="No call reached a mock.", fix=why_no_calls(evidence))
