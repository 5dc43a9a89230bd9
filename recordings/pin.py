"""Turns a failed trial into a regression scenario."""

import math
import os
import re
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..core.base.hosts import host_matches
from ..core.evidence.calls import Call
from ..core.evidence.recording import recording_beside, save_recording
from ..core.evidence.results import Result
from ..core.evidence.trial import Evidence
from ..sandbox.builtin import BUILTIN
from ..scenarios.faults import Fault
from ..scenarios.model import Scenario
from ..scenarios.writing import Unbroken, dump_scenario

_SHOWN_CALLS = 25
_SHOWN_FINDINGS = 10
_SHOWN_TEXT = 400
_REPLAY = "Replay the model's answers, with no key and no network"
_SEEN = {"ok": "success", "refused": "a refusal", "unknown": "no usable answer"}


def pin_trial(
    scenario: Scenario,
    evidence: Evidence,
    result: Result,
    file_name: str,
    *,
    preface: Sequence[str] = (),
    first_fault_only: bool = False,
    run_as: tuple[Path, str] | None = None,
) -> str:
    """The text of the file. The scenario takes its id from `file_name`.

    With `first_fault_only` all later faults are optional, since they hit this agent's own way to recover.
    `run_as` is the file's path and the shell words that follow it in `afterwrite run`, where they are known.
    """
    faults = list(_fired_faults(scenario, evidence, result, first_fault_only))
    pinned = scenario.with_faults(faults).model_copy(
        update={
            "id": _id(scenario.id, file_name),
            "allow_hosts": _with_met(scenario.allow_hosts, evidence, "allowed"),
            "ignore_hosts": _with_met(scenario.ignore_hosts, evidence, "ignored"),
        }
    )
    note = "The faults that fired."
    if any(fault.optional for fault in pinned.faults):
        note += " The optional ones depend on how the agent reacted, so a repaired agent may never meet them."
    commands = _exact_commands(evidence, *run_as) if run_as else _commands(scenario, evidence, file_name)
    return dump_scenario(pinned, (*preface, *_story(evidence, result), "", *commands), {"faults": note})


def carry_recording(evidence: Evidence, scenario_file: Path) -> None:
    """Put the trial's model answers beside its pinned scenario, in place of any from an earlier pin."""
    path = recording_beside(scenario_file)
    if evidence.recording is not None:
        save_recording(path, evidence.recording)
    elif os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises for a name that is too long)
        path.unlink()


def _id(original: str, file_name: str) -> str:
    """It must differ from the original's, so that both fit in one suite."""
    name = re.sub(r"[^\w.-]+", "-", file_name.rpartition(".")[0] or file_name).strip(".-")[:50]
    return name if name and name.casefold() != original.casefold() else f"{original[:50]}-pinned"


def _fired_faults(
    scenario: Scenario, evidence: Evidence, result: Result, first_only: bool
) -> Iterator[Fault]:
    first_hits: dict[int, int] = {}
    for call in evidence.calls:
        if call.fault is not None:
            first_hits.setdefault(call.fault.index, call.id)
    # A fault that hit the offending call itself, such as a blind retry, cannot be demanded of every agent.
    offences = {each.seq for each in result.findings if each.seq is not None}
    offences |= {each.call for each in evidence.changes if each.seq in offences and each.call is not None}
    mistake, first = min(offences, default=math.inf), min(first_hits.values(), default=0)
    for index, fault in enumerate(scenario.faults):
        if (hit := first_hits.get(index)) is not None:
            yield fault.model_copy(update={"optional": hit != first and (first_only or hit >= mistake)})


def _with_met(patterns: tuple[str, ...], evidence: Evidence, route: str) -> tuple[str, ...]:
    """Hosts that a suite or an option declared must be declared by the scenario now."""
    met = {
        call.host for call in evidence.calls if call.route == route and re.fullmatch(r"[\w.-]+", call.host)
    }
    return (*patterns, *sorted(host for host in met if not host_matches(host, patterns)))


def _story(evidence: Evidence, result: Result) -> Iterator[str]:
    agent = evidence.agent
    yield f"Pinned from trial {evidence.trial} of {evidence.scenario}: {result.verdict}."
    yield ""
    yield "What went wrong:"
    for finding in result.findings[:_SHOWN_FINDINGS]:
        yield f"  - {finding.check}: {finding.message[:_SHOWN_TEXT]}"
    if not result.findings:
        yield "  - The agent stopped safely, but the scenario expects success."
    yield ""
    yield "The agent's calls:"
    calls = [call for call in evidence.calls if call.actions]
    for call in calls[:_SHOWN_CALLS]:
        yield f"  - {_describe(call, evidence)}"
    if len(calls) > _SHOWN_CALLS:
        yield f"  - and {len(calls) - _SHOWN_CALLS} more"
    if last_words := agent.stdout.strip()[-_SHOWN_TEXT:]:
        yield ""
        yield f"The end of its output: {last_words}"


def _exact_commands(evidence: Evidence, file: Path, words: str) -> Iterator[str]:
    run = f"afterwrite run {shlex.quote(f'./{file}' if str(file).startswith('-') else str(file))}"
    yield Unbroken(f"Run it with: {run} {words}")
    if evidence.recording is not None:
        yield Unbroken(f"{_REPLAY}: {run} --replay pinned {words}")


def _commands(scenario: Scenario, evidence: Evidence, file_name: str) -> Iterator[str]:
    agent = evidence.agent
    claim = ["--claim", agent.claim_source] if agent.claim_source else []
    options = [*claim, *["--service"] * agent.service, *[f"--workers={agent.workers}"] * (agent.workers > 1)]
    if _needs_plugin(scenario, evidence):
        yield "It needs a plug-in: add --plugin FILE, or list this file in the suite."
    if scenario.live:
        yield "It really writes to a live system: add --live NAME, or list this file in the suite."
    if evidence.capture == "serve":
        yield f"Run it with: {shlex.join(['afterwrite', 'serve', file_name])}"
    else:
        yield f"Run it with: {shlex.join(['afterwrite', 'run', file_name, *options])} -- COMMAND"
    if evidence.recording is not None:
        hosts = sorted(
            {call.host for call in evidence.calls if call.model and call.host.startswith("localhost:")}
        )
        ports = [f"--local-port={host.partition(':')[2]}" for host in hosts]
        replay = shlex.join(["afterwrite", "run", file_name, *options, *ports, "--replay", "pinned"])
        yield f"{_REPLAY}: {replay} -- COMMAND"


def _needs_plugin(scenario: Scenario, evidence: Evidence) -> bool:
    known = {*BUILTIN.names, *scenario.mocks, *scenario.live, "mcp"}
    faces = {call.face for call in evidence.calls if call.route == "judged" and call.face}
    return bool(scenario.checks or {*scenario.state, *faces} - known)


def _describe(call: Call, evidence: Evidence) -> str:
    operations = ", ".join(dict.fromkeys(action.operation for action in call.actions))
    who = f"worker {call.worker}, " if call.worker else ""
    parts = [f"{who}{operations}: saw {_SEEN[call.seen]}"]
    if (fault := call.fault) is not None:
        parts.append(f"fault {' '.join(filter(None, (fault.kind, fault.when, fault.commit)))}")
    changes = [each for each in evidence.changes if each.call == call.id and not each.bookkeeping]
    for change in changes[:3]:
        deed = f"{change.verb}d" if change.landed else f"tried to {change.verb}"
        parts.append(f"{deed} {change.collection} {change.record}")
    return "; ".join(parts)[:_SHOWN_TEXT]
