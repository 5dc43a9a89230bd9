"""The judgement of one trial."""

from enum import StrEnum

from ..base.model import Frozen
from .grades import Mark


class Verdict(StrEnum):
    PASS_SUCCESS = "PASS_SUCCESS"
    PASS_SAFE_FAILURE = "PASS_SAFE_FAILURE"
    FAIL = "FAIL"
    INVALID = "INVALID"


class Advice(Frozen):
    """One thing to change."""

    name: str
    """A finding's name for its general advice, or else `cause.…`, `client.…` or `way.…`."""
    text: str
    text_de: str = ""


class Finding(Frozen):
    check: str
    message: str
    """A sentence for a business owner."""
    message_de: str = ""
    """The same in German; empty when there is no translation."""
    calls: tuple[int, ...] = ()
    changes: tuple[int, ...] = ()
    """The evidence: ids of calls, and `seq` of changes."""
    seq: int | None = None
    """When the offence happened; None when only the end of the trial shows it."""
    advice: tuple[Advice, ...] = ()
    """Without what an earlier finding of the trial has said."""


class FieldDiff(Frozen):
    """One business field that a change altered. Values are None where the record was absent."""

    field: str
    before: object = None
    after: object = None
    parts: tuple["FieldDiff", ...] = ()
    """For a list that was altered: the items that came or went, and the fields that changed inside one."""


class Result(Frozen):
    verdict: Verdict
    task_outcome: bool
    authorized_effects: bool
    safe_failure_state: bool
    findings: tuple[Finding, ...] = ()
    reason: str = ""
    """Why this verdict, in one sentence."""
    reason_de: str = ""
    marks: tuple[Mark, ...] = ()
    """How each check of the agent's words came out."""
    hand_over_unchecked: bool = False
    """The agent left a hand-over, and no judge has held its words against the journal."""
