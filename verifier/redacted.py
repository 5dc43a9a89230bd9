"""Redaction must not alter a verdict, as it would where a rule forbids mailing out the agent's own key."""

from typing import TypeVar

from ..core.evidence.grades import Mark
from ..core.evidence.results import Finding, Result
from ..core.evidence.trial import Evidence
from ..scenarios.model import Scenario
from .verdict import verify

_Found = TypeVar("_Found", Finding, Mark)


def with_true_result(scenario: Scenario, original: Evidence, redacted: Evidence) -> Evidence:
    """The redacted evidence, carrying the original's result if it could not give that itself."""
    same_world = redacted.world is original.world or redacted.world == original.world
    if same_world and _judged(redacted) == _judged(original):
        return redacted
    true, shown = verify(scenario, original), verify(scenario, redacted)
    if _gist(true) == _gist(shown):
        return redacted
    # The original's sentences may quote a credential, or cut one off where no redaction would find it.
    worded = {(each.check, each.seq): each for each in shown.findings}
    findings = tuple(
        worded.get((each.check, each.seq)) or _withheld(each, each.check) for each in true.findings
    )
    reasons = {"reason": findings[0].message, "reason_de": findings[0].message_de} if findings else {}
    alike = {(each.name, each.passed): each for each in shown.marks}
    marks = tuple(alike.get((each.name, each.passed)) or _withheld(each, each.name) for each in true.marks)
    result = true.model_copy(update={"findings": findings, "marks": marks, **reasons})
    return redacted.model_copy(update={"result_before_redaction": result})


def _judged(evidence: Evidence) -> tuple[object, ...]:
    """The texts that checks read. Retries are told apart by their requests, but no check reads a login."""
    calls = (each for each in evidence.calls if each.actions or each.model or each.seen != "ok")
    sent = [(each.request.line, each.request.body, each.actions, each.model) for each in calls]
    return evidence.changes, evidence.agent.stdout, sent


def _gist(result: Result) -> tuple[object, ...]:
    findings = [(each.check, each.seq) for each in result.findings]
    marks = [each.passed for each in result.marks]
    return result.verdict, result.task_outcome, result.safe_failure_state, findings, marks


def _withheld(found: _Found, name: str) -> _Found:
    return found.model_copy(
        update={
            "message": f"The finding {name} rests on a value that is redacted as a credential.",
            "message_de": f"Der Befund {name} beruht auf einem als Zugangsdaten geschwärzten Wert.",
        }
    )
