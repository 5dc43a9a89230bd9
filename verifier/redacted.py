"""Redaction must not alter a verdict, as it would where a rule forbids mailing out the agent's own key."""

from ..core.evidence.results import Finding, Result, Verdict
from ..core.evidence.trial import Evidence
from ..scenarios.model import Scenario
from .verdict import verify


def with_true_result(scenario: Scenario, original: Evidence, redacted: Evidence) -> Evidence:
    """The redacted evidence, carrying the original's result if it could not give that itself."""
    same_world = redacted.world is original.world or redacted.world == original.world
    if same_world and _judged(redacted) == _judged(original):
        return redacted
    true, shown = verify(scenario, original), verify(scenario, redacted)
    # Graders only ever saw redacted texts, so the original may lack its grades.
    if (true.verdict is Verdict.INVALID and original.grades) or _gist(true) == _gist(shown):
        return redacted
    # The original's sentences may quote a credential, or cut one off where no redaction would find it.
    worded = {(each.check, each.seq): each for each in shown.findings}
    findings = tuple(worded.get((each.check, each.seq)) or _withheld(each) for each in true.findings)
    reasons = {"reason": findings[0].message, "reason_de": findings[0].message_de} if findings else {}
    result = true.model_copy(update={"findings": findings, "marks": shown.marks, **reasons})
    return redacted.model_copy(update={"result_before_redaction": result})


def _judged(evidence: Evidence) -> tuple[object, ...]:
    """Requests count too, since retries are told apart by them."""
    return evidence.changes, [(each.request, each.actions, each.model) for each in evidence.calls]


def _gist(result: Result) -> tuple[object, ...]:
    findings = [(each.check, each.seq) for each in result.findings]
    return result.verdict, result.task_outcome, result.safe_failure_state, findings


def _withheld(finding: Finding) -> Finding:
    return finding.model_copy(
        update={
            "message": f"The finding {finding.check} rests on a value that is redacted as a credential.",
            "message_de": f"Der Befund {finding.check} beruht auf einem als Zugangsdaten geschwärzten Wert.",
        }
    )
