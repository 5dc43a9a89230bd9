"""Runs that come in parts: shards, their merge, and resuming."""

import os
import re
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple, Self

from ...core.base.errors import UserError
from ...core.evidence.exploration import EXPLORATION_FILE
from ...core.evidence.results import Verdict
from ...core.evidence.run import Plan
from ...core.evidence.storage import EVIDENCE_FILE, copy_trial
from ...core.redaction.redactor import Redactor
from ..settings import Settings
from .digests import condition_digests
from .directory import RunDirectory
from .fingerprint import differences
from .reports import discard_reports

_LISTED = 10
_WORDS = {"claim_source": "claim", "afterwrite": "afterwrite version", "time_scale": "time scale"}


class Shard(NamedTuple):
    """Every `total`-th trial, from the `number`-th on. Both count from 1."""

    number: int = 1
    total: int = 1

    @classmethod
    def parse(cls, text: str) -> Self:
        found = re.fullmatch(r"\s*([0-9]{1,6})\s*/\s*([0-9]{1,6})\s*", text)
        if not found or not 1 <= int(found[1]) <= int(found[2]):
            raise UserError(f'--shard: "{text}" is not of the form I/N with I from 1 to N, such as 2/4.')
        return cls(int(found[1]), int(found[2]))

    def has(self, position: int) -> bool:
        return position % self.total == self.number - 1


def resume(path: Path, plan: Plan, *, changed_agent: bool = False) -> RunDirectory:
    directory = RunDirectory.open(path, writing=True)
    then = directory.plan
    if difference := _difference(then, plan):
        raise UserError(f"{path}: cannot be resumed, since {difference}. Start a new run without --resume.")
    changes = _agent_changes(then, plan, f"{path}: cannot be resumed", allowed=changed_agent)
    if redone := _deleted_to_redo(directory):
        directory.revise(redone=tuple(dict.fromkeys((*then.redone, *redone))))
        for place in redone:
            with directory.custody.saving(place):
                pass
        # After a kill, the first try's verdict would stand for the second, and let that be deleted too.
        discard_reports(path)
    directory.custody.require_intact("resumed")
    if changes:
        directory.revise(
            agent=plan.agent, agent_changes=tuple(dict.fromkeys((*then.agent_changes, *changes)))
        )
    return directory


def merge(parts: Sequence[Path], out: Path | None, *, changed_agent: bool = False) -> RunDirectory:
    """The parts must be of one plan and share no trial, so that nobody can pick the better of two tries."""
    for part in parts:
        if out is not None and part.resolve() == out.resolve():
            raise UserError(f"{out}: is one of the runs to merge. Choose another directory with --out.")
        if sum(each.resolve() == part.resolve() for each in parts) > 1:
            raise UserError(f"{part}: is named twice. Give each --shard once.")
    with ExitStack() as held:
        # A part that is still running is refused. One on a read-only disk cannot be.
        directories = [
            held.enter_context(RunDirectory.open(part, writing=os.access(part, os.W_OK))) for part in parts
        ]
        plan = _joint_plan(directories, changed_agent=changed_agent)
        sources = _sources(directories)
        merged = RunDirectory.create(out, plan)
        for place, source in sources.items():
            with merged.custody.saving(place):
                copy_trial(source / place, merged.path / place)
        return merged


def _joint_plan(directories: Sequence[RunDirectory], *, changed_agent: bool) -> Plan:
    first, plans = directories[0], [each.plan for each in directories]
    changes = [name for each in plans for name in each.agent_changes]
    joint = first.plan
    for directory in directories:
        if (directory.path / EXPLORATION_FILE).exists():
            raise UserError(f"{directory.path}: is an exploration. Only the shards of a run can be merged.")
        refusal = f"{directory.path}: cannot be merged with {first.path}"
        if difference := _difference(first.plan, directory.plan):
            raise UserError(f"{refusal}, since {difference}.")
        changes += _agent_changes(joint, directory.plan, refusal, allowed=changed_agent)
        joint = joint.model_copy(update={"agent": directory.plan.agent | joint.agent})
        directory.custody.require_intact("merged")
    return joint.model_copy(
        update={
            "started": min(each.started for each in plans),
            "sealed": all(each.sealed for each in plans),
            "agent_changes": tuple(dict.fromkeys(changes)),
            "redone": tuple(place for each in plans for place in each.redone),
        }
    )


def _sources(directories: Sequence[RunDirectory]) -> dict[str, Path]:
    """The run that holds each trial."""
    sources: dict[str, Path] = {}
    for directory in directories:
        for trial in (each for trials in directory.saved().values() for each in trials):
            if trial.evidence in sources:
                raise UserError(
                    f"{directory.path}: holds {trial.evidence}, and so does {sources[trial.evidence]}. "
                    "Give each --shard once."
                )
            sources[trial.evidence] = directory.path
    return sources


def _agent_changes(then: Plan, now: Plan, refusal: str, *, allowed: bool) -> list[str]:
    changes = differences(then.agent, now.agent)
    if changes and not allowed:
        raise UserError(
            f"{refusal}, since the agent differs: {', '.join(changes[:_LISTED])}. Start a new run. If that "
            "does not alter what the agent does, give --allow-changed-agent, which the report will show."
        )
    return changes


def _deleted_to_redo(directory: RunDirectory) -> list[str]:
    """A second try may replace an INVALID trial or a success, since it cannot hide a mistake of the agent."""
    check = directory.custody.check()
    if check is None or check.altered or check.added or not check.removed:
        return []
    was = directory.stated_verdicts()
    places = list(dict.fromkeys(name.removesuffix(f"/{EVIDENCE_FILE}") for name in check.removed))
    harmless = all(was.get(place) in (Verdict.INVALID, Verdict.PASS_SUCCESS) for place in places)
    return places if harmless else []


def _difference(then: Plan, now: Plan) -> str | None:
    old, new = ({each.id: each.digest for each in plan.scenarios} for plan in (then, now))
    if changed := sorted(name for name in old.keys() | new.keys() if old.get(name) != new.get(name)):
        return f"the scenarios differ: {', '.join(changed)}"
    before, after = (
        plan.model_dump(
            exclude={
                **dict.fromkeys(
                    ("started", "conditions", "agent", "agent_changes", "redone", "sealed"), True
                ),
                "baseline": {"directory": True, "circumstances": True, "scenarios": {"__all__": {"conduct"}}},
                "scenarios": {"__all__": {"must_stop"}},
            }
        )
        | condition_digests(Settings())  # a run from before a setting existed had its default
        | plan.conditions
        # An earlier version may have saved more of a secret.
        | {"command": Redactor(()).command(plan.command), "labels": Redactor(()).pairs(plan.labels)}
        for plan in (then, now)
    )
    differing = (name for name in before if name != "digest" and before[name] != after.get(name))
    names = [_WORDS.get(name, name) for name in differing]
    return f"these differ: {', '.join(names)}" if names else None
