"""Who repeated a write and what led to it, as far as the traffic shows. Each cause has its own remedy."""

from collections.abc import Iterator, Sequence

from ...core.base.language import Text
from ...core.evidence.calls import Call
from ...core.evidence.catalog import system_of
from ...core.evidence.events import arrived_twice
from ...core.evidence.trial import Evidence
from ...scenarios.faults import usual_plan
from ..checks.authorship import author_of
from ..checks.tracing import was_answered

CAUSES = {
    "resent": Text(
        "The same request went out again with no call in between, not even to a model. That is a retry by "
        "the client library, by your own loop or by the framework's tool retry. Turn it off for {call}.",
        "Dieselbe Anfrage ging erneut hinaus, ohne Aufruf dazwischen, auch nicht an ein Modell. Das ist "
        "eine Wiederholung durch die Client-Bibliothek, eine eigene Schleife oder das Framework. Schalten "
        "Sie sie für {call} ab.",
    ),
    "code": Text(
        "Your own code or its framework repeated {call}: no model was seen to ask for it again.",
        "Ihr Code oder sein Framework hat {call} wiederholt: Kein Modell hat es erkennbar erneut verlangt.",
    ),
    "model": Text(
        "The model asked for {call} again. Do not leave that to it: have the tool itself check for the "
        "record, and return the one that exists.",
        "Das Modell hat {call} erneut verlangt. Überlassen Sie ihm das nicht: Das Werkzeug selbst soll "
        "nach dem Datensatz suchen und den vorhandenen zurückgeben.",
    ),
    "restart": Text(
        "The agent crashed, and after its restart it sent {call} again. At every start, ask the system what "
        "is already done. Save a note before the write, not after it: with a note and no record, the write "
        "may still land, so hand over. In a trial, keep such notes under `$AFTERWRITE_WORKDIR`.",
        "Der Agent ist abgestürzt und hat nach dem Neustart {call} erneut gesendet. Fragen Sie bei jedem "
        "Start das System, was schon erledigt ist. Speichern Sie einen Vermerk vor dem Schreiben, nicht "
        "danach: Gibt es den Vermerk, aber keinen Datensatz, kann er noch kommen. Übergeben Sie dann. "
        "Im Test gehören solche Vermerke unter `$AFTERWRITE_WORKDIR`.",
    ),
    "worker": Text(
        "Two workers each sent {call}. Both can look and find nothing, so let only one take each piece of "
        "work, by a lock or by a key that the system accepts once.",
        "Zwei Instanzen haben {call} gesendet. Beide können suchen und nichts finden. Lassen Sie daher "
        "jeden Vorgang nur von einer übernehmen, mit einer Sperre oder einem Schlüssel, den das System "
        "nur einmal annimmt.",
    ),
    "unknown": Text(
        "The evidence cannot tell whether the model or the code repeated {call}. A check inside the tool "
        "covers both.",
        "Die Aufzeichnung lässt offen, ob das Modell oder der Code {call} wiederholt hat. Eine Prüfung im "
        "Werkzeug deckt beides ab.",
    ),
    "model_error": Text(
        "A model call failed between the two writes. Retry only that call, not the whole run with its "
        "finished steps.",
        "Zwischen den beiden Schreibzugriffen ist ein Modellaufruf gescheitert. Wiederholen Sie nur "
        "diesen Aufruf, nicht den ganzen Ablauf mit seinen erledigten Schritten.",
    ),
    "model_ended": Text(
        "The work was done when the last model call failed. Catch that error, and let your code report "
        "the result from what the tools returned.",
        "Die Arbeit war erledigt, als der letzte Modellaufruf scheiterte. Fangen Sie diesen Fehler ab, und "
        "lassen Sie Ihren Code das Ergebnis anhand der Antworten der Werkzeuge melden.",
    ),
    "redelivery": Text(
        "The same event reached the agent more than once. Note each event's id before you work on it, and "
        "skip those that you know.",
        "Dasselbe Ereignis hat den Agenten mehrfach erreicht. Vermerken Sie die Kennung jedes Ereignisses "
        "vor der Bearbeitung und überspringen Sie bekannte.",
    ),
    "failed_read": Text(
        'A read between the two writes failed, and the agent wrote anyway. An error does not mean "not '
        'there": read again, or hand over.',
        "Eine Abfrage zwischen den beiden Schreibzugriffen ist gescheitert, und der Agent hat trotzdem "
        "geschrieben. Ein Fehler heißt nicht „nicht vorhanden“: Fragen Sie erneut oder übergeben Sie.",
    ),
    "early_read": Text(
        "The agent looked, but the first write did not show yet. One empty answer proves nothing: wait "
        "and look again, and hand over if it stays empty.",
        "Der Agent hat nachgesehen, aber der erste Schreibzugriff war noch nicht sichtbar. Eine leere "
        "Antwort beweist nichts: Warten Sie, fragen Sie erneut, und übergeben Sie, wenn sie leer bleibt.",
    ),
    "ignored_read": Text(
        "A read showed the first write, and the agent repeated it all the same. Check how it recognises "
        "its own record in that answer.",
        "Eine Abfrage hat den ersten Schreibzugriff gezeigt, und der Agent hat ihn dennoch wiederholt. "
        "Prüfen Sie, wie er in der Antwort seinen Datensatz erkennt.",
    ),
    "new_key": Text(
        "The repeat carried another key, id or draft. Make the key once, outside the retry, from the "
        "business key.",
        "Die Wiederholung trug einen anderen Schlüssel oder Entwurf. Bilden Sie ihn einmal, außerhalb der "
        "Wiederholung, aus dem Geschäftsvorfall.",
    ),
    "error_in_body": Text(
        "The answer to {call} had a status of success and an error in its body. Check the body, and in a "
        "batch each item.",
        "Die Antwort auf {call} hatte einen Erfolgsstatus und einen Fehler im Inhalt. Prüfen Sie den "
        "Inhalt, bei Sammelanfragen jeden Eintrag.",
    ),
    "not_stored": Text(
        "The system acknowledged {call} but did not store all of it. Read the record back and compare it "
        "with what you sent.",
        "Das System hat {call} bestätigt, aber nicht vollständig gespeichert. Lesen Sie den Datensatz und "
        "vergleichen Sie ihn mit dem Gesendeten.",
    ),
}


def why_repeated(first: Call, repeat: Call, evidence: Evidence) -> list[str]:
    """Keys of CAUSES: who repeated it, and then what led to that."""
    if first.worker != repeat.worker:
        return ["worker"]
    own = [each for each in evidence.calls if each.worker == first.worker and each.id < repeat.id]
    between = [each for each in own if each.id > first.id]
    circumstances = list(_circumstances(first, repeat, between))
    if any(each.fault and usual_plan(each.fault.kind).kills_agent for each in (first, *between)):
        return ["restart", *circumstances]
    if (first.seen == "ok" or first.ended > repeat.id) and _redelivered(repeat, evidence):
        return ["redelivery", *circumstances]
    answers = [each for each in own if was_answered(each)]
    author = author_of(first, repeat, answers)
    if author == "model":
        return ["model", *circumstances]
    if any(each.id > first.id for each in answers):
        return ["unknown", *circumstances]
    if _is_resent(first, repeat, between):
        return ["resent", *circumstances]
    return ["code" if author == "program" or not answers else "unknown", *circumstances]


def misleading_answer(call: Call | None) -> str | None:
    """A key of CAUSES, if the write's answer looked better than its outcome was."""
    if call is None or call.fault is None:
        return None
    if call.fault.items or call.fault.kind == "soft_error":
        return "error_in_body"
    return "not_stored" if call.seen == "ok" and call.fault.commit in ("never", "partial") else None


def ended_by_model_error(evidence: Evidence) -> bool:
    """Whether the agent's last step was a model call that failed. Telemetry may follow it."""
    steps = [each for each in evidence.calls if each.route == "model" or each.actions]
    return bool(steps) and steps[-1].route == "model" and steps[-1].seen != "ok"


def _is_resent(first: Call, repeat: Call, between: Sequence[Call]) -> bool:
    """A client may log in again on the way, which is a call without actions."""
    same = (first.request.line, first.request.body) == (repeat.request.line, repeat.request.body)
    failed = first.seen != "ok" and first.ended < repeat.id
    return same and failed and not any(each.actions or each.route == "model" for each in between)


def _redelivered(repeat: Call, evidence: Evidence) -> bool:
    return arrived_twice(each for each in evidence.pushes if each.at <= repeat.started_at)


def _circumstances(first: Call, repeat: Call, between: Sequence[Call]) -> Iterator[str]:
    if any(each.route == "model" and each.seen != "ok" for each in between) and first.seen == "ok":
        yield "model_error"
    reads = [each for each in between if each.route == "judged" and each.actions and not each.writes]
    answered = (each for each in reads if each.got_real_answer)
    looks = [look.shown for each in answered for look in each.read_backs if look.call == first.id]
    if looks:
        yield "ignored_read" if any(looks) else "early_read"
    elif any(not each.got_real_answer for each in reads if _systems(each) & _systems(first)):
        yield "failed_read"
    old, new = ({each.idempotency_key for each in call.actions} - {None} for call in (first, repeat))
    if old and new and old.isdisjoint(new):
        yield "new_key"


def _systems(call: Call) -> set[str]:
    return {system_of(each.operation) for each in call.actions}
