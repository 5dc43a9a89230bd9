"""Puts the scenario of an incident together, with comments on all that was guessed or left out."""

import asyncio
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from urllib.parse import unquote

from ...core.base.errors import ContentError, UserError
from ...core.base.foreign_json import text_at
from ...core.evidence.catalog import system_of
from ...core.protocols.recorded_call import Recorded
from ...sandbox.builtin import BUILTIN
from ...sandbox.engine.sandbox import Blueprint
from ...scenarios.faults import Fault
from ...scenarios.model import Scenario
from ...scenarios.writing import dump_scenario
from ..calls import dated
from ..privacy import NOTICE, Disguise
from .faults import infer_faults
from .outcome import Outcome
from .own_fields import OwnFields
from .replay import Replay
from .seed import Seed, State
from .traffic import Traffic, read_traffic

_SHOWN = 40
_SHOWN_TEXT = 400
_USUAL_RETRIES: int = Scenario.model_fields["retry_limit"].default
_NOTES = {
    "task": "REVIEW: a recording does not hold the task. Put the real one in place of this list.",
    "goal": "REVIEW: what the recorded agent set out to write. Add what it never got to, and what a "
    'text must say. If handing over to a person is acceptable, add a "safe_failure".',
    "allowed": "REVIEW: each intended write, once. If one was the incident, remove it here and in the goal.",
    "safe_failure": "REVIEW: the failure never ended, so stopping suffices. Require a hand-over here.",
}


@dataclass(frozen=True)
class Imported:
    text: str
    unmapped: list[str]
    missing: Sequence[str] = ()
    """For a draft, what the user must fill in."""


class NoGoal(UserError):
    """The recording shows no write that a scenario could ask for."""


def import_incident(calls: Sequence[Recorded], name: str, scenario_id: str, task: str = "") -> Imported:
    """`name` is the recording's, for messages. Raises UserError."""
    traffic = read_traffic(calls)
    disguise = Disguise(traffic.secrets)
    try:
        return _import(traffic, disguise, scenario_id, task)
    except NoGoal as error:
        raise NoGoal(f"{name}: {error}") from error
    except (UserError, ContentError) as error:
        raise UserError(f"{name}: {error}") from error


def state_as_read(traffic: Traffic, now: datetime, disguise: Disguise) -> State:
    asyncio.run((replay := Replay(traffic, seed := Seed(), now)).run())
    return _state(seed, replay, traffic, now, disguise)


def _import(traffic: Traffic, disguise: Disguise, scenario_id: str, task: str) -> Imported:
    if not traffic.steps:
        raise _nothing(
            "call to Jira, Gmail, Google Calendar, Microsoft Graph or Odoo", strangers(traffic), disguise
        )
    now, seed = traffic.steps[0].call.started.replace(microsecond=0), Seed()
    # What a write does can depend on what is only read after it, such as an event's guests. So the first
    # pass finds the initial state, and the second finds the effects on it.
    asyncio.run((first := Replay(traffic, seed, now)).run())
    for sighting in OwnFields(first.dropped).settings():
        seed.add(sighting, needed=True)
    asyncio.run((replay := Replay(traffic, seed, now)).run())
    own = OwnFields(first.dropped | replay.dropped)
    state = _state(seed, replay, traffic, now, disguise)
    outcome = Outcome(replay.effects, Blueprint(BUILTIN, state, now), disguise, _own_names(replay, traffic))
    unmapped = [*_left_out(replay), *strangers(traffic)]
    if not (goal := outcome.goal()):
        raise _nothing("write with a lasting effect, so there is no goal to test", unmapped, disguise)
    faults, grounds = infer_faults(replay)
    hosts = {face: names for face, names in traffic.hosts.items() if BUILTIN.served[face][0] in state}
    parts = {
        "id": scenario_id,
        "task": disguise.text(task) or outcome.task(),
        "state": state,
        "now": dated(now),
        "hosts": hosts,
        "mocks": own.mocks(),
    }
    scenario = Scenario.model_validate(
        parts | {"goal": goal, "allowed": outcome.allowed()} | _retries(faults, replay)
    )
    sections = {
        "The writes:": _writes(replay, own),
        "The failures:": grounds or ["REVIEW: no call that was understood failed, so there is no fault."],
        "REVIEW the initial state:": _about_state(seed, replay),
        "Calls that are not part of the scenario:": unmapped,
    }
    header = ["Imported from a recording. Calls are numbered as in the file. Look at each REVIEW.", NOTICE]
    for title, items in sections.items():
        if lines := bullets(items, disguise):
            header += ["", title, *lines]
    notes = _NOTES | ({"task": "REVIEW: check that this is all that the agent was given."} if task else {})
    return Imported(dump_scenario(scenario, header, notes), bullets(unmapped, disguise))


def _state(seed: Seed, replay: Replay, traffic: Traffic, now: datetime, disguise: Disguise) -> State:
    state = seed.build(now, traffic.hosts)[0]
    operations = (*(each.action.operation for each in replay.intents), *(each for _, each in replay.reads))
    used = {*map(system_of, operations), *(system for system, part in state.items() if part)}
    # Even a call that touches no record needs its face to be on.
    used |= {each[0] for step in traffic.steps if used.isdisjoint(each := BUILTIN.served[step.face.name])}
    return {
        system: {
            name: [*map(disguise.row, rows)] if isinstance(rows, list) else disguise.row(rows)
            for name, rows in part.items()
        }
        for system, part in state.items()
        if system in used
    }


def _own_names(replay: Replay, traffic: Traffic) -> set[str]:
    own = {(effect.collection, id) for effect in replay.effects for id in effect.real_ids}
    numbers = {
        text_at(each.row, "number") for step in traffic.steps for each in step.shown if each.key in own
    }
    return {id for _, id in own} | numbers


def _retries(faults: list[Fault], replay: Replay) -> dict[str, object]:
    """More failures in a row than the usual limit permits must not make the scenario impossible."""
    for index, fault in enumerate(faults):
        if isinstance(fault.times, int) and fault.times > _USUAL_RETRIES:
            if not any(each.failing and each.action.operation == fault.call for each in replay.intents):
                return {"faults": faults, "retry_limit": fault.times}
            endless = fault.model_copy(update={"times": "always"})
            return {"faults": [*faults[:index], endless, *faults[index + 1 :]], "safe_failure": []}
    return {"faults": faults}


def _writes(replay: Replay, own: OwnFields) -> Iterator[str]:
    for intent in replay.intents:
        first, *retries = (str(attempt.step.call.number) for attempt in intent.attempts)
        again = f" Taken as retries of it, not as further writes: {', '.join(retries)}." if retries else ""
        guesses = "".join(f" REVIEW: {each}" for each in intent.attempts[0].step.guesses)
        yield f"Call {first}: {intent.action.operation}.{again}{guesses}{own.note(intent.attempts[0].step)}"


def _about_state(seed: Seed, replay: Replay) -> Iterator[str]:
    for effect in replay.effects:
        if effect.real_ids:
            yield f"Left out as the recording's own work: {effect.collection} {', '.join(effect.real_ids)}."
    for collection, id in seed.assumed:
        yield f"{collection} {id} is named but never read, so its content is made up."
    if seed.merely_listed:
        yield f"Left out because only their ids were read: {seed.merely_listed} records."
    yield from seed.notes
    yield from seed.repairs


def _left_out(replay: Replay) -> Iterator[str]:
    for step, reason in replay.left_out:
        request = step.call.request
        yield unquote(f"Call {step.call.number}: {request.method} {request.host}{request.path}. {reason}")


def strangers(traffic: Traffic) -> Iterator[str]:
    """Without paths: a webhook's is its secret."""
    for host in sorted(traffic.tunnels):
        yield f"{host}: only a CONNECT tunnel was recorded. Let the recording proxy decrypt this host."
    for host, count in traffic.strangers.items():
        yield f"{host}: {count} {'call' if count == 1 else 'calls'} to a host that has no mock."


def bullets(items: Iterable[str], disguise: Disguise) -> list[str]:
    listed = list(dict.fromkeys(items))
    more = [f"  - and {len(listed) - _SHOWN} more"] if len(listed) > _SHOWN else []
    return [f"  - {disguise.text(item)[:_SHOWN_TEXT]}" for item in listed[:_SHOWN]] + more


def _nothing(missing: str, unmapped: Iterable[str], disguise: Disguise) -> UserError:
    return NoGoal("\n".join([f"holds no {missing}.", *bullets(unmapped, disguise)]))
