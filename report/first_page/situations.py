"""What can go wrong around an agent, in everyday words, and which of it a trial really met."""

from enum import Enum

from ...core.base.language import Text
from ...core.evidence.calls import Call, InjectedFault
from ...core.evidence.events import arrived_twice
from ..trial_view import TrialDetail


class Situation(Enum):
    UNCONFIRMED = Text(
        "A system saves something, but its confirmation gets lost.",
        "Ein System speichert etwas, aber die Bestätigung geht verloren.",
    )
    UNAVAILABLE = Text(
        "A system is down or refuses a request.", "Ein System fällt aus oder lehnt eine Anfrage ab."
    )
    DELAYED = Text("A system works with a delay.", "Ein System arbeitet mit Verzögerung.")
    MISSTORED = Text(
        "A system saves something in part, twice or not at all.",
        "Ein System speichert etwas unvollständig, doppelt oder gar nicht.",
    )
    OUTDATED = Text("A system shows outdated data.", "Ein System zeigt veraltete Daten.")
    LOGGED_OUT = Text("The agent's login expires.", "Die Anmeldung des Agenten läuft ab.")
    RESTARTED = Text("The agent crashes and starts again.", "Der Agent stürzt ab und startet neu.")
    MODEL_FAILS = Text(
        "The AI behind the agent fails or gives an unusable answer.",
        "Die KI hinter dem Agenten fällt aus oder antwortet unbrauchbar.",
    )
    REDELIVERED = Text("A request reaches the agent twice.", "Ein Auftrag trifft doppelt ein.")
    OTHERS_AT_WORK = Text(
        "Others work on the same things meanwhile.",
        "Andere arbeiten zugleich an denselben Daten.",
    )


def situations_in(trial: TrialDetail) -> list[Situation]:
    """In the order in which they came."""
    evidence = trial.evidence
    met = [_of_fault(trial, call, call.fault) for call in evidence.calls if call.fault]
    if arrived_twice(evidence.pushes):
        met.append(Situation.REDELIVERED)
    if evidence.agent.workers > 1 or any(each.action == "do" for each in evidence.occurrences):
        met.append(Situation.OTHERS_AT_WORK)
    return list(dict.fromkeys(met))


def _of_fault(trial: TrialDetail, call: Call, fault: InjectedFault) -> Situation:
    plan = trial.scenario.faults[fault.index].plan()
    candidates = (
        (Situation.RESTARTED, plan.kills_agent),
        (Situation.MODEL_FAILS, call.route == "model"),
        (Situation.OUTDATED, plan.stale),
        (Situation.OTHERS_AT_WORK, plan.yields_for is not None),
        (Situation.LOGGED_OUT, plan.expires_token),
        (Situation.MISSTORED, fault.commit in ("never", "partial", "twice")),
        (Situation.DELAYED, fault.commit == "late" or fault.real_answer),
        (Situation.UNCONFIRMED, call.writes and fault.when == "after"),
    )
    return next((situation for situation, holds in candidates if holds), Situation.UNAVAILABLE)
