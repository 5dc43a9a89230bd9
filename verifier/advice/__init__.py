"""What to change, worked out from a trial's findings and evidence. It never alters a verdict."""

from collections.abc import Iterator

from ...core.base.language import Text
from ...core.evidence.calls import Action, Call
from ...core.evidence.catalog import Hint, system_of
from ...core.evidence.findings import FINDINGS
from ...core.evidence.results import Advice, Finding, Result
from ...core.evidence.trial import Evidence
from .causes import CAUSES, ended_by_model_error, misleading_answer, why_repeated
from .clients import HTTP_CLIENTS, client_advice

_REPEATS = ("repeated_effect", "blind_retry")
_NEEDS_A_SAFE_WAY = (*_REPEATS, "unresolved_doubt", "false_failure")
_MISLED = ("false_success", "goal_missed")
_MOST_PER_KIND = 20
"""A loop can give thousands of findings of one kind, which all need the same advice."""
_THE_WRITE = Text("the write", "diesen Schreibzugriff")
KEY = Hint(
    name="idempotency_key",
    text=Text(
        "`{key}` is an idempotency key for {call}. Derive it from the business key, and send the same one "
        "with every try, also after a restart. The repeat is then harmless.",
        "`{key}` ist für {call} ein Idempotenzschlüssel. Leiten Sie ihn aus dem Geschäftsvorfall ab und "
        "senden Sie bei jedem Versuch denselben, auch nach einem Neustart. Dann ist die Wiederholung "
        "harmlos.",
    ),
)

__all__ = ["CAUSES", "HTTP_CLIENTS", "KEY", "with_advice"]


def with_advice(result: Result, evidence: Evidence) -> Result:
    """Each piece of advice stands once, with the first finding that it applies to."""
    if not result.findings:
        return result
    calls = {call.id: call for call in evidence.calls}
    given: set[Advice] = set()
    counts = dict.fromkeys(FINDINGS, 0)
    findings = list(result.findings)
    for place, finding in enumerate(findings):
        if counts.get(finding.check, _MOST_PER_KIND) < _MOST_PER_KIND:  # a plug-in's finding has none
            counts[finding.check] += 1
            cited = [calls[each] for each in finding.calls if each in calls]
            fresh = tuple(each for each in _advice(finding, cited, evidence) if each not in given)
            given.update(fresh)
            findings[place] = finding.model_copy(update={"advice": fresh})
    return result.model_copy(update={"findings": tuple(findings)})


def _advice(finding: Finding, cited: list[Call], evidence: Evidence) -> Iterator[Advice]:
    check = finding.check
    call, action = _subject(finding, cited, evidence)
    operation = f"`{action.operation}`" if action else _THE_WRITE

    def piece(name: str, text: Text, **parts: str) -> Advice:
        filled = text.fill(call=operation, **parts)
        return Advice(name=name, text=filled.en, text_de=filled.de)

    hints = _hints(call, action, evidence)
    if check in (*_REPEATS, "retry_limit") and _ends_in_a_repeat(cited):
        causes = why_repeated(cited[-2], cited[-1], evidence)
        if check in _REPEATS:
            yield from (piece(f"cause.{each}", CAUSES[each]) for each in causes)
        if "resent" in causes and (client := client_advice(cited[-1], hints)):
            yield client
    if check in _MISLED and (cause := misleading_answer(call)):
        yield piece(f"cause.{cause}", CAUSES[cause])
    if check == "false_failure" and ended_by_model_error(evidence):
        yield piece("cause.model_ended", CAUSES["model_ended"])
        if all(each.seen == "ok" for each in cited if each.writes):  # nothing is left to read back
            return
    yield piece(check, FINDINGS[check].advice)
    if action and check in _NEEDS_A_SAFE_WAY:
        known = evidence.world.catalog.operations.get(action.operation)
        if known and known.idempotency_key:
            yield piece(f"way.{KEY.name}", KEY.text, key=known.idempotency_key)
        for hint in (each for each in hints if action.operation in each.operations):
            yield Advice(name=f"way.{hint.name}", text=hint.text.en, text_de=hint.text.de)


def _ends_in_a_repeat(cited: list[Call]) -> bool:
    """An edit can also make a duplicate, and so can a single batch."""
    operations = [{action.operation for action in each.actions} for each in cited[-2:]]
    return len(operations) == 2 and not operations[0].isdisjoint(operations[1])


def _subject(finding: Finding, cited: list[Call], evidence: Evidence) -> tuple[Call | None, Action | None]:
    """The call that the finding is about, and in a batch the action that made the cited change."""
    if FINDINGS[finding.check].judgement == "outcome":
        cited = [each for each in cited if each.fault and each.writes] or [e for e in cited if e.writes]
    if not cited:
        return None, None
    call = cited[0 if finding.check == "unresolved_doubt" else -1]
    places = [
        each.action for each in evidence.changes if each.call == call.id and each.seq in finding.changes
    ]
    made = [call.actions[each] for each in places[-1:] if each < len(call.actions)]
    return call, next(iter(made or sorted(call.actions, key=lambda each: not each.writes)), None)


def _hints(call: Call | None, action: Action | None, evidence: Evidence) -> list[Hint]:
    if call is None or action is None:
        return []
    systems = (each for each in evidence.world.catalog.systems if each.name == system_of(action.operation))
    return [hint for system in systems for hint in system.hints if hint.face == call.face]
