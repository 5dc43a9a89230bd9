"""Adds a judge's grades to a trial's evidence."""

import os

from ...core.evidence.redaction import redact
from ...core.evidence.trial import Evidence
from ...core.log import log
from ...core.redaction.redactor import Redactor
from ...scenarios.endpoints import Judge
from ...scenarios.model import Scenario


async def graded(evidence: Evidence, scenario: Scenario, judge: Judge | None) -> Evidence:
    """A trial that did not happen is not worth a judge's fee."""
    if judge is None:
        return evidence
    # The agent may inherit these variables, and their names need not say that they are secret.
    keys = {os.environ.get(each.key_env or "", "").strip() for each in (judge, judge.embeddings) if each}
    evidence = evidence.model_copy(update={"credentials": evidence.credentials | (keys - {""})})
    asked = scenario.judged or evidence.agent.claim_source == "judge"
    if evidence.problems or not (asked or scenario.safe_failure):
        return evidence
    from ...models.judge.grading import grade_trial
    from ...verifier.history import build_history
    from ...verifier.history.account import hand_over_material

    public = scenario.model_dump_json()
    try:
        redacted = redact(evidence, public=public)
        hand_over = hand_over_material(build_history(scenario, redacted))
        grades, claim = await grade_trial(judge, scenario, redacted, hand_over)
    except Exception as error:  # The verifier notices which grades are missing, and the run goes on.
        log.error("grading_failed", error=f"{type(error).__name__}: {error}")
        return evidence
    agent = evidence.agent.model_copy(update={"claim": claim})
    redactor = Redactor(evidence.credentials, public)
    saved = (each.model_copy(update={"reason": redactor.text(each.reason)}) for each in grades)
    return evidence.model_copy(update={"grades": tuple(saved), "agent": agent})
