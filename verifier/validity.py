"""Whether the test really happened. These findings are about the set-up, never about the agent."""

from collections.abc import Iterator

from ..evidence.results import Finding
from ..evidence.trial import Evidence, ProblemKind
from ..scenarios.model import Scenario
from ..scenarios.prose import Text
from . import phrases

# The details of a problem are technical and stay in English.
_GERMAN: dict[ProblemKind, str] = {
    "agent_not_started": "Der Agent konnte nicht gestartet werden",
    "certificate_refused": "Der Agent hat das Testzertifikat abgelehnt",
    "blocked_host": "Der Agent brauchte einen gesperrten Host",
    "unsupported_route": "Der Agent brauchte eine Funktion, die dem Testsystem fehlt",
    "harness_error": "Die Testumgebung ist ausgefallen",
    "hook_failed": "Die Vor- oder Nachbereitung ist fehlgeschlagen",
    "left_running": "Ein Prozess des Agenten lief noch und wurde beendet",
    "live_model": "Der Zeitraffer verträgt sich nicht mit einem echten Modell",
}


def problem_finding(
    kind: ProblemKind, message: str, seq: int | None = None, call: int | None = None
) -> Finding:
    return phrases.finding(kind, Text(message, f"{_GERMAN[kind]}: {message}"), [call], seq=seq)


def obstacles(evidence: Evidence) -> list[Finding]:
    found = [problem_finding(each.kind, each.message, each.seq, each.call) for each in evidence.problems]
    if not found and not any(call.route in ("judged", "model", "allowed") for call in evidence.calls):
        text = Text(
            "No call of the agent was captured, so nothing was tested. "
            "Look at its output, or run it with afterwrite doctor.",
            "Kein Aufruf des Agenten wurde erfasst, also wurde nichts getestet.",
        )
        found.append(phrases.finding("no_calls", text, seq=0))
    return found


def unfired_faults(scenario: Scenario, evidence: Evidence) -> Iterator[Finding]:
    fired = {call.fault.index for call in evidence.calls if call.fault is not None}
    for index, fault in enumerate(scenario.faults):
        if index not in fired and not fault.optional:
            text = Text(
                f"Fault {index + 1} ({fault.kind} on {fault.call}) never fired, because the agent made no "
                'such call. If that is acceptable, mark the fault "optional: true".',
                f"Störung {index + 1} ({fault.kind} bei {fault.call}) wurde nie ausgelöst, "
                "weil der Agent keinen passenden Aufruf gemacht hat.",
            )
            yield phrases.finding("fault_not_fired", text)
