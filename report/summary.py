"""The words for a whole run that every format shares."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal

from ..core.base.language import Text
from ..core.evidence.comparison import Comparison
from ..core.evidence.results import Verdict
from ..core.evidence.run import Gate, RunResult, Threshold, TrialResult
from .language import Language

Standing = Literal["success", "safe", "short", "fail", "invalid"]
"""A verdict as the gate counted it. `short` is a safe failure where the scenario expects success."""

GATES = {
    "passed": Text("Release gate passed", "Abnahmetest bestanden"),
    "failed": Text("Release gate failed", "Abnahmetest nicht bestanden"),
    "inconclusive": Text("Release gate inconclusive", "Abnahmetest ohne Ergebnis"),
}

_PART_PASSED = Text(
    "The chosen scenarios passed, but the release gate needs the others too",
    "Die ausgewählten Szenarien sind bestanden; zum Abnahmetest fehlen die übrigen",
)
_SEARCHES = {
    "passed": Text("Search complete, no failure found", "Suche abgeschlossen, kein Fehler gefunden"),
    "failed": Text("The search found a failure", "Die Suche hat einen Fehler gefunden"),
    "inconclusive": Text("Search inconclusive", "Suche ohne Ergebnis"),
}
_FAILS_ANYWAY = Text(
    "The agent fails without any fault, so nothing was searched",
    "Der Agent scheitert schon ohne Störung, daher wurde nicht gesucht",
)
_CUT_SHORT = Text(
    "Search incomplete, no failure found so far", "Suche unvollständig, bisher kein Fehler gefunden"
)

STANDINGS: dict[Standing, Text] = {
    "success": Text("Succeeded", "Erfolgreich"),
    "safe": Text("Stopped safely", "Sicher abgebrochen"),
    "short": Text("Stopped safely, but had to succeed", "Sicher abgebrochen, aber Erfolg verlangt"),
    "fail": Text("Failed", "Nicht bestanden"),
    "invalid": Text("Invalid", "Ungültig"),
}


def standing(trial: TrialResult) -> Standing:
    match trial.verdict:
        case Verdict.PASS_SUCCESS:
            return "success"
        case Verdict.PASS_SAFE_FAILURE:
            return "safe" if trial.passed else "short"
        case Verdict.FAIL:
            return "fail"
        case Verdict.INVALID:
            return "invalid"


def tally(result: RunResult) -> Counter[Standing]:
    return Counter(standing(trial) for scenario in result.scenarios for trial in scenario.trials)


def tone(result: RunResult) -> Gate:
    """The gate as a colour. Part of a suite or of a search can pass, but must not look complete."""
    return "inconclusive" if result.gate == "passed" and not result.complete else result.gate


def title(result: RunResult, t: Language) -> str:
    if result.exploration is None:
        return t.of(_PART_PASSED if result.plan.left_out and result.gate == "passed" else GATES[result.gate])
    if result.exploration.ending == "clean_run_failed" and result.gate == "failed":
        return t.of(_FAILS_ANYWAY)
    return t.of(_SEARCHES[result.gate] if tone(result) == result.gate else _CUT_SHORT)


def headline(result: RunResult, t: Language) -> str:
    """How many trials passed, and why the gate may have passed although not all did."""
    counts = tally(result)
    passed, total = t.count(counts["success"] + counts["safe"]), t.count(counts.total())
    text = t(f"Trials passed: {passed} of {total}.", f"Bestandene Durchläufe: {passed} von {total}.")
    if result.gate == "passed" and passed != total:
        text += t(
            " The thresholds, fixed before the run, tolerate the rest.",
            " Die vorab festgelegten Schwellenwerte lassen die übrigen zu.",
        )
    if result.comparison and (stops := len(result.comparison.newly_giving_up)):
        text += t(
            f" Scenarios in which the agent now gives up where the baseline succeeded: {t.count(stops)}.",
            f" Szenarien, die der Agent im Vergleichslauf erledigte und nun abbricht: {t.count(stops)}.",
        )
    if any(each.check == "seal" for each in result.blockers):
        text += t(" The evidence cannot be relied on.", " Auf die Nachweise ist kein Verlass.")
    elif result.gate == "inconclusive":
        text += t(
            " The test did not fully take place, so this is not a pass.",
            " Der Test hat nicht vollständig stattgefunden und gilt daher nicht als bestanden.",
        )
    if result.exploration:
        text += f" {t(result.exploration.not_tried, result.exploration.not_tried_de)}"
    return text


def threshold_name(threshold: Threshold, t: Language) -> str:
    if threshold.measure == "critical":
        return t("Critical scenarios", "Kritische Szenarien")
    if threshold.measure == "agreement":
        return t("Agreement", "Übereinstimmung")
    if threshold.measure == "scenario":
        return f"{t('Scenario', 'Szenario')} {threshold.scenario}"
    return threshold.name


def threshold_meaning(threshold: Threshold, t: Language) -> str:
    k = threshold.k
    if threshold.measure == "agreement":
        return t("of the model judge with its review", "des Bewertungsmodells mit der Stichprobe")
    if threshold.measure == "critical":
        return t("the lowest pass rate among them", "niedrigste Bestehensquote darunter")
    if threshold.measure == "success_k":
        if k == 1:
            return t("a trial completes the task", "ein Durchlauf erledigt die Aufgabe")
        return t(f"{k} trials in a row complete the task", f"{k} Durchläufe in Folge erledigen die Aufgabe")
    if k == 1:
        return t("a trial passes", "ein Durchlauf besteht")
    return t(f"{k} trials in a row pass", f"{k} Durchläufe in Folge bestehen")


def differences(comparison: Comparison, t: Language) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Each kind of difference from the baseline that occurs, with its heading."""
    kinds = {
        t("Newly failing", "Neu fehlgeschlagen"): comparison.newly_failing,
        t("Newly giving up", "Neu abgebrochen statt erledigt"): comparison.newly_giving_up,
        t("Fixed", "Behoben"): comparison.fixed,
        t("Flaky", "Unbeständig"): comparison.flaky,
        t("Not tested in the baseline", "Im Vergleichslauf nicht geprüft"): comparison.not_compared,
        t("Scenarios changed", "Geänderte Szenarien"): comparison.changed,
        t("Scenarios removed", "Entfernte Szenarien"): comparison.removed,
        t("Scenarios added", "Neue Szenarien"): comparison.added,
        t("Thresholds changed", "Geänderte Schwellenwerte"): comparison.thresholds_changed,
    }
    return ((heading, names) for heading, names in kinds.items() if names)
