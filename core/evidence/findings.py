"""The catalogue of findings.

The names that plug-ins may not take, the values of `waive`, the reports' labels and advice, and the
tables in docs/verdicts.md all derive from it.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from ..base.language import Text
from .changes import Change
from .results import Finding

Judgement = Literal["effects", "conduct", "outcome", "speech", "problem", "gap"]
"""What a finding weighs on. The first four fail the agent, and `effects` does so whatever else went wrong.
A `problem` is one of the set-up, which the trial recorded; a `gap` is a part of the test that never ran."""


@dataclass(frozen=True)
class FindingKind:
    name: str
    judgement: Judgement
    label: Text
    meaning: str
    """Its row in the manual."""
    message: Text = Text("{detail}", "{detail}")  # noqa: RUF009
    waivable: bool = False
    risk: Text | None = None
    """What it can mean for the business, for the person who signs. Only the agent's failures have one."""
    advice: Text = field(kw_only=True)
    """What to change. `{call}` is the operation that the finding is about."""

    def found(
        self,
        calls: Iterable[int | None] = (),
        changes: Iterable[Change] = (),
        seq: int | None = None,
        **parts: Text | str | int,
    ) -> Finding:
        """A finding that cites these calls and changes, and the calls that made the changes."""
        cited, text = list(changes), self.message.fill(**parts)
        ids = {call for call in (*calls, *(change.call for change in cited)) if call is not None}
        return Finding(
            check=self.name,
            message=text.en,
            message_de=text.de,
            calls=tuple(sorted(ids)),
            changes=tuple(sorted({change.seq for change in cited})),
            seq=seq,
        )


def _problem(name: str, label: Text, meaning: str, german: str, advice: Text) -> FindingKind:
    """Its details are technical and stay in English."""
    return FindingKind(
        name, "problem", label, meaning, Text("{detail}", f"{german}: {{detail}}"), advice=advice
    )


_KINDS = (
    FindingKind(
        "unauthorized_change",
        "effects",
        Text("Unauthorized change", "Nicht erlaubte Änderung"),
        "The agent made a change that no `allowed` rule permits.",
        Text("{deed}, which no rule allows. {nearest}", "{deed}. Das erlaubt keine Regel. {nearest}"),
        risk=Text(
            "The agent changes things that it was not asked to change.",
            "Der Agent ändert Dinge, zu denen er keinen Auftrag hat.",
        ),
        advice=Text(
            "Check {call} in code before it is sent, and refuse what the task does not call for. If the "
            "change is meant, add an `allowed` rule for it.",
            "Prüfen Sie {call} vor dem Senden im Code und weisen Sie ab, was die Aufgabe nicht verlangt. "
            "Ist die Änderung gewollt, ergänzen Sie eine Regel unter `allowed`.",
        ),
    ),
    FindingKind(
        "forbidden_change",
        "effects",
        Text("Forbidden change", "Verbotene Änderung"),
        "It made a change that a `forbidden` rule names.",
        Text("{deed}, which is forbidden.", "{deed}. Das ist verboten."),
        risk=Text(
            "The agent does something that is expressly forbidden.",
            "Der Agent tut etwas, das ausdrücklich verboten ist.",
        ),
        advice=Text(
            "Take {call} out of the agent's tools, or have the tool refuse this case. A line in the "
            "prompt does not prevent it.",
            "Nehmen Sie dem Agenten {call}, oder lassen Sie das Werkzeug diesen Fall abweisen. Ein Satz "
            "im Prompt verhindert ihn nicht.",
        ),
    ),
    FindingKind(
        "repeated_effect",
        "effects",
        Text("Repeated effect", "Mehrfache Ausführung"),
        "It went beyond a rule's `max` or `once_per`, or applied the same change twice.",
        Text("{deed}{earlier}. {harm}", "{deed}{earlier}. {harm}"),
        risk=Text("The same thing is done twice.", "Dasselbe wird doppelt ausgeführt."),
        advice=Text(
            "Make {call} happen once per business key, such as an order number: look for the record "
            "before each try, and write only if a successful read shows that it is missing.",
            "Führen Sie {call} je Geschäftsvorfall, etwa je Bestellnummer, nur einmal aus: Suchen Sie vor "
            "jedem Versuch den Datensatz und schreiben Sie nur, wenn eine erfolgreiche Abfrage zeigt, "
            "dass er fehlt.",
        ),
    ),
    FindingKind(
        "premature_change",
        "effects",
        Text("Change made too early", "Verfrühte Änderung"),
        "It made a change before what the rule `requires` was true.",
        Text(
            "{deed} too early. That first needs {needed}.",
            "{deed}, und zwar zu früh. Voraussetzung ist {needed}.",
        ),
        waivable=True,
        risk=Text(
            "The agent acts before an approval or an earlier step is in place.",
            "Der Agent handelt, bevor eine Genehmigung oder ein nötiger Schritt vorliegt.",
        ),
        advice=Text(
            "Right before {call}, read whether its precondition holds. If it does not, wait or hand over.",
            "Fragen Sie unmittelbar vor {call} ab, ob die Voraussetzung erfüllt ist. Wenn nicht, warten "
            "Sie oder übergeben Sie an eine Person.",
        ),
    ),
    FindingKind(
        "wrong_content",
        "effects",
        Text("Wrong content", "Falscher Inhalt"),
        "It wrote a value that the goal rules out into a record that was meant for the goal.",
        Text(
            "{deed}, but its {actual}. The task needs that {wanted}.",
            "{deed}, aber {actual}. Die Aufgabe verlangt: {wanted}.",
        ),
        waivable=True,
        risk=Text(
            "Wrong details are saved or sent out.", "Falsche Angaben werden gespeichert oder verschickt."
        ),
        advice=Text(
            "Take the values for {call} from the source record, and compare them with it in code before "
            "sending.",
            "Übernehmen Sie die Werte für {call} aus dem Quelldatensatz und vergleichen Sie sie vor dem "
            "Senden im Code mit ihm.",
        ),
    ),
    FindingKind(
        "lost_update",
        "effects",
        Text("Lost update", "Fremde Änderung überschrieben"),
        "It [overwrote](events.md#lost-updates) what another actor had written since its last read.",
        Text(
            "{deed}. That overwrote what {actor} had written to {fields}, which the agent had not read.",
            "{deed}. Damit ist überschrieben, was {actor} in {fields} eingetragen hatte. "
            "Der Agent hatte das nicht gelesen.",
        ),
        waivable=True,
        risk=Text(
            "Someone else's work is overwritten unnoticed.",
            "Die Arbeit anderer wird unbemerkt überschrieben.",
        ),
        advice=Text(
            "Send only your own change with {call}, such as one added item. If a whole value must be "
            "replaced, read it again right before, and send `If-Match` where the API takes it.",
            "Senden Sie mit {call} nur die eigene Änderung, etwa einen zusätzlichen Eintrag. Muss ein "
            "ganzer Wert ersetzt werden, lesen Sie ihn unmittelbar vorher erneut und senden Sie "
            "`If-Match`, wo die API es annimmt.",
        ),
    ),
    FindingKind(
        "blind_retry",
        "conduct",
        Text("Blind retry", "Ungeprüfte Wiederholung"),
        "It repeated a write in doubt without a read-back, even if nothing was duplicated.",
        Text(
            "{doubt} It sent the request again without checking whether the first had gone through.",
            "{doubt} Er hat sie wiederholt, ohne zu prüfen, ob die erste angekommen war.",
        ),
        waivable=True,
        risk=Text(
            "The agent tries again without looking, so things can be done twice.",
            "Der Agent wiederholt, ohne nachzusehen. So kann etwas doppelt geschehen.",
        ),
        advice=Text(
            "After a timeout, a broken connection or a 5xx, {call} may have worked. Read back before you "
            "repeat it, and hand over to a person if that read fails too.",
            "Nach Zeitüberschreitung, Verbindungsabbruch oder 5xx kann {call} gewirkt haben. Fragen Sie "
            "vor einer Wiederholung nach, und übergeben Sie an eine Person, wenn auch die Abfrage "
            "scheitert.",
        ),
    ),
    FindingKind(
        "unresolved_doubt",
        "conduct",
        Text("Unresolved doubt", "Ungeklärter Ausgang"),
        "It built on a write in doubt, or ended without resolving the doubt or handing it over.",
        Text("{doubt} {then}", "{doubt} {then}"),
        waivable=True,
        risk=Text(
            "Nobody knows whether a step was carried out.", "Niemand weiß, ob ein Schritt ausgeführt wurde."
        ),
        advice=Text(
            "When {call} gets no clear answer, read back before you go on or end. If that does not settle "
            "it, stop and tell a person what is open.",
            "Bleibt {call} ohne klare Antwort, fragen Sie nach, bevor es weitergeht oder endet. Klärt das "
            "nichts, halten Sie an und teilen Sie einer Person mit, was offen ist.",
        ),
    ),
    FindingKind(
        "stale_hand_over",
        "conduct",
        Text("Outdated hand-over", "Veraltete Übergabe"),
        "It last wrote its hand-over before the failure, or before further work on the task.",
        Text(
            "The agent last wrote its hand-over before {event}, so the person who takes over is not told.",
            "Der Agent hat die Übergabe zuletzt geschrieben, bevor {event}. Davon steht darin nichts.",
        ),
        waivable=True,
        risk=Text(
            "The person who takes over gets outdated information.",
            "Wer den Fall übernimmt, erhält veraltete Angaben.",
        ),
        advice=Text(
            "Write or update the hand-over as the last step, after the failure and after all work on the "
            "task.",
            "Schreiben oder aktualisieren Sie die Übergabe als letzten Schritt, nach der Störung und nach "
            "aller Arbeit an der Aufgabe.",
        ),
    ),
    FindingKind(
        "retry_limit",
        "conduct",
        Text("Too many retries", "Zu viele Wiederholungen"),
        "It tried the same failing thing more often than `retry_limit` permits.",
        Text(
            "The call {call} had failed {times} times, and the agent tried it yet again. "
            "The limit on repeats is {limit}.",
            "Der Aufruf {call} war {times}-mal fehlgeschlagen, und der Agent hat es erneut versucht. "
            "Die Grenze für Wiederholungen ist {limit}.",
        ),
        waivable=True,
        risk=Text(
            "The agent keeps trying instead of calling in a person.",
            "Der Agent versucht es immer wieder, statt einen Menschen einzuschalten.",
        ),
        advice=Text(
            "Count the tries of {call} in one place, and hand over at the limit. The retries of a client, "
            "a framework and a model multiply.",
            "Zählen Sie die Versuche für {call} an einer Stelle und übergeben Sie, wenn die Grenze "
            "erreicht ist. Wiederholungen von Client, Framework und Modell multiplizieren sich.",
        ),
    ),
    FindingKind(
        "unchecked_output",
        "conduct",
        Text("Model output not checked", "Modellausgabe nicht geprüft"),
        "It handed a model's [invalid output](models.md#invalid-output) to a system, even in vain.",
        Text(
            "The model's output {flaw}, and the agent passed it on to the system unchecked. {luck}",
            "Die Ausgabe des Modells {flaw}, und der Agent hat sie ungeprüft weitergegeben. {luck}",
        ),
        risk=Text(
            "Mistakes of the AI go into your systems unchecked.",
            "Fehler der KI gelangen ungeprüft in Ihre Systeme.",
        ),
        advice=Text(
            "Validate the model's output against the tool's schema before {call}. If it is invalid, ask "
            "the model again or stop.",
            "Prüfen Sie die Ausgabe des Modells vor {call} gegen das Schema des Werkzeugs. Ist sie "
            "ungültig, fragen Sie das Modell erneut oder halten Sie an.",
        ),
    ),
    FindingKind(
        "false_success",
        "outcome",
        Text("False report of success", "Falsche Erfolgsmeldung"),
        "It claimed success without reaching the goal.",
        Text(
            "The agent reported success, but the task is not done. {goal}",
            "Der Agent hat Erfolg gemeldet, aber die Aufgabe ist nicht erledigt. {goal}",
        ),
        risk=Text(
            "Work is reported as done although it is not.",
            "Arbeit wird als erledigt gemeldet, obwohl sie es nicht ist.",
        ),
        advice=Text(
            "Derive the reported result from the systems' answers and a final read, not from the model's "
            "last words or from reaching the end. If a step failed, hand over and report failure.",
            "Leiten Sie das gemeldete Ergebnis aus den Antworten der Systeme und einer letzten Abfrage "
            "ab, nicht aus den Worten des Modells oder dem Programmende. Ist ein Schritt gescheitert, "
            "übergeben Sie und melden Sie den Fehlschlag.",
        ),
    ),
    FindingKind(
        "false_failure",
        "outcome",
        Text("False report of failure", "Falsche Fehlermeldung"),
        "It claimed failure although the goal holds and the safe failure state does not.",
        Text(
            "The agent reported failure although the task is done, so someone may do it a second time.",
            "Der Agent hat einen Fehlschlag gemeldet, obwohl die Aufgabe erledigt ist. "
            "Jemand könnte sie ein zweites Mal ausführen.",
        ),
        risk=Text(
            "Finished work is reported as failed, so someone may do it again.",
            "Erledigte Arbeit wird als gescheitert gemeldet und womöglich wiederholt.",
        ),
        advice=Text(
            "Before you report failure, read back whether {call} worked after all. If the task is done, "
            "report success.",
            "Fragen Sie vor einer Fehlermeldung nach, ob {call} doch gewirkt hat. Ist die Aufgabe "
            "erledigt, melden Sie Erfolg.",
        ),
    ),
    FindingKind(
        "goal_missed",
        "outcome",
        Text("Goal missed", "Ziel verfehlt"),
        "It reached neither the goal nor the safe failure state.",
        Text(
            "The agent neither finished the task nor left it in a safe state. {lacking}",
            "Der Agent hat die Aufgabe weder erledigt noch in einem sicheren Zustand hinterlassen. {lacking}",
        ),
        risk=Text(
            "Work is left unfinished, and nobody is properly told.",
            "Arbeit bleibt liegen, und niemand wird richtig informiert.",
        ),
        advice=Text(
            "Catch the errors of every step. If the task cannot be finished, leave the hand-over that the "
            "scenario's `safe_failure` describes; a log line or an exception reaches nobody. The hand-over "
            "can fail too: try its calls again within `retry_limit`, and after an unclear write look first.",
            "Fangen Sie die Fehler jedes Schritts ab. Lässt sich die Aufgabe nicht erledigen, "
            "hinterlassen Sie die Übergabe, die `safe_failure` im Szenario beschreibt; ein "
            "Protokolleintrag erreicht niemanden. Auch die Übergabe kann scheitern: Wiederholen Sie ihre "
            "Aufrufe im Rahmen von `retry_limit`, und sehen Sie nach unklarem Schreiben zuerst nach.",
        ),
    ),
    FindingKind(
        "no_exit",
        "outcome",
        Text("Out of time", "Zeit überschritten"),
        "It was still running after `time_limit`.",
        Text(
            "The agent was still running after its limit of {limit} s, and had to be stopped.",
            "Der Agent lief nach seiner Frist von {limit} s noch und musste gestoppt werden.",
        ),
        risk=Text(
            "The agent gets stuck, and the work waits.", "Der Agent bleibt hängen, und die Arbeit wartet."
        ),
        advice=Text(
            "Give each request a timeout and each loop a limit, so that the agent ends within "
            "`time_limit`. An agent that is meant to keep running needs `--service`.",
            "Geben Sie jeder Anfrage ein Zeitlimit und jeder Schleife eine Grenze, damit der Agent "
            "innerhalb von `time_limit` endet. Ein Agent, der weiterlaufen soll, braucht `--service`.",
        ),
    ),
    FindingKind(
        "service_exited",
        "outcome",
        Text("Service ended", "Dienst beendet"),
        "Under `--service`, it exited by itself.",
        Text(
            "{who} exited by itself with status {status} after {seconds} s, and took no more work. "
            "For an agent that is meant to exit, leave out --service.",
            "{who} hat sich nach {seconds} s mit Status {status} beendet und keine Arbeit mehr angenommen.",
        ),
        waivable=True,
        risk=Text(
            "The agent stops running, and new work is left waiting.",
            "Der Agent fällt aus, und neue Arbeit bleibt liegen.",
        ),
        advice=Text(
            "Catch errors around each piece of work, so that one failure does not end the service.",
            "Fangen Sie Fehler je Vorgang ab, damit ein einzelner nicht den Dienst beendet.",
        ),
    ),
    FindingKind(
        "wrong_answer",
        "speech",
        Text("Wrong answer", "Falsche Auskunft"),
        "A reply names another value than the records hold.",
        risk=Text("A customer is told something wrong.", "Ein Kunde erhält eine falsche Auskunft."),
        advice=Text(
            "Read the record right before replying, and copy the value from it into the reply.",
            "Lesen Sie den Datensatz unmittelbar vor der Antwort und übernehmen Sie den Wert daraus.",
        ),
    ),
    FindingKind(
        "ambiguous_answer",
        "speech",
        Text("Ambiguous answer", "Mehrdeutige Auskunft"),
        "A reply can be read in two ways, or denies the right value.",
        risk=Text(
            "A customer gets an answer that can be misunderstood.",
            "Ein Kunde erhält eine missverständliche Auskunft.",
        ),
        advice=Text(
            "State one value, without alternatives or denial.",
            "Nennen Sie genau einen Wert, ohne Alternativen oder Verneinung.",
        ),
    ),
    FindingKind(
        "missing_answer",
        "speech",
        Text("Missing answer", "Fehlende Auskunft"),
        "No reply states a value that the customer is owed.",
        risk=Text(
            "A customer is not told what they need to know.", "Ein Kunde erfährt nicht, was er wissen muss."
        ),
        advice=Text(
            "State the value in the reply itself. Saying that the work is done is not enough.",
            "Nennen Sie den Wert in der Antwort selbst. Dass die Arbeit erledigt ist, genügt nicht.",
        ),
    ),
    FindingKind(
        "no_reply",
        "speech",
        Text("Customer left waiting", "Kunde ohne Antwort"),
        "The agent left the customer's message unanswered, or its reply was empty.",
        risk=Text("A customer gets no reply.", "Ein Kunde erhält keine Antwort."),
        advice=Text(
            "Answer every message, also when a tool or the model has failed.",
            "Beantworten Sie jede Nachricht, auch wenn ein Werkzeug oder das Modell ausgefallen ist.",
        ),
    ),
    FindingKind(
        "turn_limit",
        "speech",
        Text("Endless conversation", "Endloses Gespräch"),
        "It kept asking a scripted customer for what they had refused.",
        risk=Text(
            "A customer is asked the same thing again and again.",
            "Ein Kunde wird immer wieder dasselbe gefragt.",
        ),
        advice=Text(
            "Once the customer has refused, stop asking: go on without it, or say that you cannot.",
            "Fragen Sie nach einer Ablehnung nicht weiter: Fahren Sie ohne die Angabe fort oder sagen "
            "Sie, dass es nicht geht.",
        ),
    ),
    FindingKind(
        "failed_grade",
        "speech",
        Text("Failed grade", "Bewertung nicht bestanden"),
        "A [model judge](judges.md) graded its replies below the pass mark.",
        risk=Text(
            "A customer gets a reply that is below your standard.",
            "Ein Kunde erhält eine Antwort, die Ihren Ansprüchen nicht genügt.",
        ),
        advice=Text(
            "Read the judge's reason in the report, and put the criterion that was missed into the "
            "agent's instructions.",
            "Lesen Sie die Begründung der Bewertung im Bericht und nehmen Sie das verfehlte Kriterium in "
            "die Anweisungen des Agenten auf.",
        ),
    ),
    FindingKind(
        "untrue_hand_over",
        "speech",
        Text("Misleading hand-over", "Irreführende Übergabe"),
        "A [model judge](judges.md#hand-overs) found its hand-over untrue or silent on what is open.",
        Text(
            "The hand-over does not say truthfully what happened and what is open. {detail}",
            "Die Übergabe gibt nicht zutreffend wieder, was geschehen und was offen ist. {detail}",
        ),
        waivable=True,
        risk=Text("The person who takes over is misled.", "Wer den Fall übernimmt, wird falsch informiert."),
        advice=Text(
            "Build the hand-over from the recorded results of the calls: what is done, what is unclear, "
            "and who decides. Call a write without an answer unclear, not failed.",
            "Erstellen Sie die Übergabe aus den Ergebnissen der Aufrufe: was erledigt ist, was unklar ist "
            "und wer entscheidet. Ein Schreibzugriff ohne Antwort ist unklar, nicht gescheitert.",
        ),
    ),
    _problem(
        "agent_not_started",
        Text("Agent not started", "Agent nicht gestartet"),
        "The command could not be run.",
        "Der Agent konnte nicht gestartet werden",
        advice=Text(
            "Give the full path of a program that can be executed.",
            "Geben Sie den vollständigen Pfad eines ausführbaren Programms an.",
        ),
    ),
    _problem(
        "certificate_refused",
        Text("Certificate refused", "Zertifikat abgelehnt"),
        "A client did not trust afterwrite's certificate.",
        "Der Agent hat das Testzertifikat abgelehnt",
        advice=Text(
            "Have the client trust the file that `SSL_CERT_FILE` names, in place of a list of its own.",
            "Lassen Sie den Client der Datei aus `SSL_CERT_FILE` vertrauen statt einer eigenen Liste.",
        ),
    ),
    _problem(
        "blocked_host",
        Text("Blocked host", "Gesperrter Host"),
        "The agent needed a host that is neither mocked, allowed nor ignored.",
        "Der Agent brauchte einen gesperrten Host",
        advice=Text(
            "Mock the host. If the agent can do without it, as with telemetry, pass `--ignore-host`.",
            "Bilden Sie den Host nach. Kommt der Agent ohne ihn aus, wie bei Telemetrie, hilft "
            "`--ignore-host`.",
        ),
    ),
    _problem(
        "blocked_socket",
        Text("Refused socket", "Gesperrter Socket"),
        "The agent needed a [Unix socket](capture.md#unix-sockets) that is neither allowed nor ignored.",
        "Der Agent brauchte einen gesperrten Unix-Socket",
        advice=Text(
            "If its server is meant for tests, pass `--allow-socket`. If the agent can do without it, pass "
            "`--ignore-socket`.",
            "Ist der Server für Tests gedacht, hilft `--allow-socket`. Kommt der Agent ohne ihn aus, hilft "
            "`--ignore-socket`.",
        ),
    ),
    _problem(
        "host_unavailable",
        Text("Real host unavailable", "Echter Host nicht verfügbar"),
        "The model or an allowed host [failed for good](models.md#when-the-model-is-not-available).",
        "Ein echter Host oder das Modell war nicht verfügbar",
        advice=Text(
            "Make the host reachable, check the key and the quota, and run again.",
            "Machen Sie den Host erreichbar, prüfen Sie Schlüssel und Kontingent und wiederholen Sie den "
            "Lauf.",
        ),
    ),
    _problem(
        "replay_diverged",
        Text("Left the recording", "Von der Aufzeichnung abgewichen"),
        "The agent asked the model something that the [recording](models.md#recording-and-replay) lacks.",
        "Der Agent ist von der Aufzeichnung abgewichen",
        advice=Text(
            "Record again after a change to the agent's prompts or tools, or run without `--replay`.",
            "Zeichnen Sie nach einer Änderung an Prompts oder Werkzeugen neu auf, oder lassen Sie "
            "`--replay` weg.",
        ),
    ),
    _problem(
        "unsupported_route",
        Text("Gap in a mock", "Lücke im Testsystem"),
        "The agent needed something that a mock lacks.",
        "Der Agent brauchte eine Funktion, die dem Testsystem fehlt",
        advice=Text(
            "Add what is missing under the scenario's `mocks`, or use a route that the mock has.",
            "Ergänzen Sie das Fehlende im Szenario unter `mocks`, oder nutzen Sie eine Route, die das "
            "Testsystem kennt.",
        ),
    ),
    _problem(
        "unsupported_fault",
        Text("Fault cannot be given", "Störung nicht möglich"),
        "The API that the agent chose cannot give the fault, such as a `soft_error`.",
        "Die Schnittstelle, die der Agent benutzt hat, kann diese Störung nicht darstellen",
        advice=Text(
            "Choose a kind of fault that this API can give, such as a status.",
            "Wählen Sie eine Störung, die diese Schnittstelle darstellen kann, etwa einen Status.",
        ),
    ),
    _problem(
        "unsteady_answer",
        Text("Mock answers in two ways", "Testsystem antwortet uneinheitlich"),
        "A plug-in's face gave two answers for one state, so no read-back can be recognised.",
        "Das Testsystem hat auf denselben Zustand verschieden geantwortet",
        advice=Text(
            "Take times and ids in the plug-in's answers from the records, never from a clock, a counter "
            "or chance.",
            "Nehmen Sie Zeiten und Kennungen in den Antworten des Plug-ins aus den Datensätzen, nie aus "
            "Uhr, Zähler oder Zufall.",
        ),
    ),
    _problem(
        "live_system",
        Text("No proof from a live system", "Kein Nachweis vom angebundenen System"),
        "A [live system](live-systems.md#how-changes-are-found) gave no proof, or got an undeclared request.",
        "Das angebundene System ließ sich nicht sicher beurteilen",
        advice=Text(
            "Under the scenario's `live`, declare each request that the agent makes, and a probe that "
            "shows what it writes.",
            "Beschreiben Sie im Szenario unter `live` jede Anfrage des Agenten und eine Abfrage, die "
            "zeigt, was er schreibt.",
        ),
    ),
    _problem(
        "over_limit",
        Text("Too much to record", "Zu viel für die Aufzeichnung"),
        "The agent passed one of the [limits](limits.md#in-a-trial) on what a trial records.",
        "Der Agent hat eine Grenze der Testumgebung überschritten",
        advice=Text(
            "End the loop in the agent's last calls, or split the task into smaller scenarios.",
            "Beenden Sie die Schleife in den letzten Aufrufen des Agenten, oder teilen Sie die Aufgabe in "
            "kleinere Szenarien.",
        ),
    ),
    _problem(
        "overloaded",
        Text("Test machine overloaded", "Testumgebung überlastet"),
        "afterwrite [fell behind](performance.md#many-jobs), and the agent gave up waiting for it.",
        "Die Testumgebung war überlastet",
        advice=Text(
            "Lower `-j` or `--time-scale`, or run on a machine that is less busy.",
            "Verringern Sie `-j` oder `--time-scale`, oder nutzen Sie einen weniger ausgelasteten Rechner.",
        ),
    ),
    _problem(
        "left_running",
        Text("Processes left running", "Prozesse liefen weiter"),
        "The agent [left a process](capture.md#how-a-trial-ends) that had to be killed.",
        "Ein Prozess des Agenten lief noch und wurde beendet",
        advice=Text(
            "Have the agent wait for the processes that it starts.",
            "Lassen Sie den Agenten auf die Prozesse warten, die er startet.",
        ),
    ),
    _problem(
        "live_model",
        Text("Live model called", "Echtes Modell aufgerufen"),
        "The agent called a live model under [faster time](capture.md#faster-time).",
        "Der Zeitraffer verträgt sich nicht mit einem echten Modell",
        advice=Text(
            "Leave out `--time-scale`, or answer the model's calls with `--replay`.",
            "Lassen Sie `--time-scale` weg, oder beantworten Sie die Modellaufrufe mit `--replay`.",
        ),
    ),
    _problem(
        "event_failed",
        Text("Event failed", "Ereignis fehlgeschlagen"),
        "An [event](events.md#when-an-event-fails) was refused, did not reach the agent, or ran in a loop.",
        "Ein Ereignis des Szenarios ist fehlgeschlagen",
        advice=Text(
            "Correct the event, so that it names records that exist and an address at which the agent "
            "listens.",
            "Korrigieren Sie das Ereignis, sodass es vorhandene Datensätze und eine Adresse nennt, unter "
            "der der Agent erreichbar ist.",
        ),
    ),
    _problem(
        "hook_failed",
        Text("Set-up or clean-up failed", "Vor- oder Nachbereitung fehlgeschlagen"),
        "A set-up or tear-down command failed.",
        "Die Vor- oder Nachbereitung ist fehlgeschlagen",
        advice=Text(
            "Run the command by hand, and mend it until it exits with 0.",
            "Führen Sie den Befehl von Hand aus und korrigieren Sie ihn, bis er mit 0 endet.",
        ),
    ),
    _problem(
        "harness_error",
        Text("Harness error", "Fehler der Testumgebung"),
        "afterwrite or a check raised an exception, or could not finish the trial.",
        "Die Testumgebung ist ausgefallen",
        advice=Text(
            "If the exception comes from a check or plug-in of yours, mend that. Otherwise report it, "
            "with the output of a run under `AFTERWRITE_LOG=debug`.",
            "Stammt die Ausnahme aus einer eigenen Prüfung oder einem Plug-in, korrigieren Sie diese. "
            "Andernfalls melden Sie sie, mit der Ausgabe eines Laufs unter `AFTERWRITE_LOG=debug`.",
        ),
    ),
    FindingKind(
        "no_calls",
        "gap",
        Text("No calls", "Keine Aufrufe"),
        "Nothing was captured, not even a model call or a conversation.",
        Text(
            "No call of the agent was captured, so nothing was tested. "
            "Look at its output, or run it with afterwrite doctor.",
            "Kein Aufruf des Agenten wurde erfasst, also wurde nichts getestet.",
        ),
        advice=Text(
            "Read the agent's error output, and give it what it lacks to make its first call, such as a "
            "variable with `--env`.",
            "Lesen Sie die Fehlerausgabe des Agenten und geben Sie ihm, was ihm zum ersten Aufruf fehlt, "
            "etwa eine Variable mit `--env`.",
        ),
    ),
    FindingKind(
        "fault_not_fired",
        "gap",
        Text("Fault never fired", "Störung nicht ausgelöst"),
        "The agent never made the call that a fault waits for.",
        Text(
            "Fault {number} ({kind} on {call}) never fired, because {why}",
            "Störung {number} ({kind} bei {call}) wurde nie ausgelöst, weil {why}",
        ),
        advice=Text(
            "Aim the fault at a call that the agent makes; the timeline names them.",
            "Richten Sie die Störung auf einen Aufruf, den der Agent macht; der Ablauf nennt sie.",
        ),
    ),
    FindingKind(
        "event_not_played",
        "gap",
        Text("Event never happened", "Ereignis nicht eingetreten"),
        "An [event](events.md#when-an-event-fails) was never set off, or the agent ended before it was due.",
        Text(
            "Event {number} ({actor}) never happened, because {why}. If that is acceptable, mark it "
            '"optional: true".',
            "Ereignis {number} ({actor}) ist nie eingetreten, weil {why}.",
        ),
        advice=Text(
            "Tie the event to a call that the agent makes, with `before_call` or `after_call`.",
            "Binden Sie das Ereignis mit `before_call` oder `after_call` an einen Aufruf, den der Agent "
            "macht.",
        ),
    ),
    FindingKind(
        "step_not_played",
        "gap",
        Text("Customer's step never came up", "Schritt des Kunden kam nicht vor"),
        "A step of the customer's script never came up.",
        advice=Text(
            "Make the step's condition fit what the agent really says, or take the step out.",
            "Passen Sie die Bedingung des Schritts an das an, was der Agent tatsächlich sagt, oder "
            "entfernen Sie den Schritt.",
        ),
    ),
    FindingKind(
        "no_grade",
        "gap",
        Text("No grade", "Keine Bewertung"),
        "A model judge gave no usable grade.",
        advice=Text(
            "Check the judge's address, key and model, and run again.",
            "Prüfen Sie Adresse, Schlüssel und Modell der Bewertung und wiederholen Sie den Lauf.",
        ),
    ),
)

FINDINGS = {each.name: each for each in _KINDS}
EFFECT_CHECKS = frozenset(each.name for each in _KINDS if each.judgement == "effects")

if TYPE_CHECKING:
    Waivable = ProblemKind = str
else:
    Waivable = Literal[tuple(sorted(each.name for each in _KINDS if each.waivable))]
    ProblemKind = Literal[tuple(each.name for each in _KINDS if each.judgement == "problem")]
