"""An exploration in words, and its map of calls by faults."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..core.base.language import Text
from ..core.evidence.comparison import CauseChange
from ..core.evidence.exploration import (
    GAVE_UP,
    Cell,
    Ending,
    Exploration,
    ExploredCall,
    Failure,
    Injection,
    Role,
    Skip,
    Timing,
)
from ..core.evidence.run import RunResult, TrialResult
from ..scenarios.faults import usual_plan
from .language import Language
from .trial_words import check_name

MOST_CALLS = 150

TIMINGS: dict[Timing, Text] = {
    "after": Text("after the write", "nach dem Speichern"),
    "late": Text("write lands late", "wird später gespeichert"),
    "never": Text("write is lost", "Änderung geht verloren"),
    "partial": Text("write lands in part", "teilweise gespeichert"),
    "before": Text("once", "einmalig"),
    "outage": Text("lasting", "anhaltend"),
    "item": Text("one item of the batch", "ein Element des Stapels"),
    "second_worker": Text("a second worker looks meanwhile", "ein zweiter Worker sieht währenddessen nach"),
    "event_twice": Text("the event is delivered twice", "das Ereignis wird doppelt zugestellt"),
    "rival_edit": Text("a colleague edits first", "jemand anderes ändert zuvor"),
}
ROLES: dict[Role, Text] = {
    "task": Text("part of the task", "Teil der Aufgabe"),
    "recovery": Text("recovery", "Fehlerbehandlung"),
    "read_back": Text("read-back", "Kontrollabfrage"),
    "hand_over": Text("hand-over", "Übergabe"),
}
SKIPS: dict[Skip, tuple[str, Text]] = {
    "equivalent": ("=", Text("Untried: like a tried case", "Nicht erprobt: wie ein erprobter Fall")),
    "unsurvivable": (
        "–",
        Text("Untried: no agent could survive it", "Nicht erprobt: für keinen Agenten lösbar"),
    ),
    "budget": ("…", Text("Untried: the search ended first", "Nicht erprobt: die Suche endete vorher")),
    "unplanned": ("+", Text("Untried: beyond the plan", "Nicht erprobt: außerhalb des Plans")),
}
_ENDINGS: dict[Ending, Text] = {
    "finished": Text("All planned cases were tried.", "Alle geplanten Fälle wurden erprobt."),
    "budget": Text("The budget of trials ran out.", "Das Kontingent an Durchläufen ist aufgebraucht."),
    "time": Text("The time ran out.", "Die Zeit ist abgelaufen."),
    "interrupted": Text("The search was interrupted.", "Die Suche wurde abgebrochen."),
    "clean_run_failed": Text(
        "The run without faults did not pass, so no fault was tried. Put that right first.",
        "Schon der Durchlauf ohne Störungen wurde nicht bestanden; daher wurde keine Störung erprobt.",
    ),
}
_GAVE_UP = Text("Gave up where success is expected", "Abbruch, obwohl Erfolg verlangt ist")


@dataclass(frozen=True)
class MapRow:
    timing: Timing
    cells: dict[str, Cell]
    """By kind."""


def trials_by_scenario(result: RunResult) -> dict[str, TrialResult]:
    return {scenario.id: trial for scenario in result.scenarios for trial in scenario.trials}


def kinds(exploration: Exploration) -> list[str]:
    """The map's columns: the named kinds, then the statuses."""
    found = dict.fromkeys(cell.kind for call in exploration.calls for cell in call.cells)
    return sorted(found, key=lambda kind: kind if kind.isdigit() else "")


def rows(call: ExploredCall) -> list[MapRow]:
    found = [
        MapRow(timing, {each.kind: each for each in call.cells if each.timing == timing})
        for timing in TIMINGS
    ]
    return [row for row in found if row.cells]


def call_name(operation: str, nth: int) -> str:
    return operation if nth == 1 else f"{operation} #{nth}"


def sequence(faults: Sequence[Injection], t: Language) -> str:
    """Such as: ticketing.create_ticket: close, after the write → ticketing.search_tickets: 503, once"""
    parts = (
        f"{call_name(each.operation, each.nth)}: {f'{each.kind}, ' * (each.kind != 'ok')}"
        + t.of(TIMINGS[each.timing])
        for each in faults
    )
    return " → ".join(parts) or t("no fault", "keine Störung")


def failure_name(failure: Failure | CauseChange, t: Language) -> str:
    return t.of(_GAVE_UP) if failure.check == GAVE_UP else check_name(failure.check, t)


def confirmation(failure: Failure, t: Language) -> str:
    if not failure.reruns:
        return t("Unconfirmed: it was not run again.", "Unbestätigt: Der Fall wurde nicht wiederholt.")
    lead = t("Flaky", "Unbeständig") if failure.flaky else t("Confirmed", "Bestätigt")
    some, total = failure.reproduced, failure.reruns
    return lead + t(
        f": {some} of {total} reruns failed for the same reason.",
        f": {some} von {total} Wiederholungen scheiterten aus demselben Grund.",
    )


def facts(exploration: Exploration, t: Language) -> Iterator[str]:
    if not exploration.searches or exploration.ending == "clean_run_failed":
        yield t.of(_ENDINGS[exploration.ending])
    if exploration.ending == "clean_run_failed":
        return
    trials, causes, depth = t.count(exploration.trials), len(exploration.failures), exploration.depth
    yield t(
        f"Trials: {trials}. Faults per trial: at most {depth}. Causes of failure: {causes}.",
        f"Durchläufe: {trials}. Störungen je Durchlauf: höchstens {depth}. Fehlerursachen: {causes}.",
    )
    if exploration.model_calls:
        saved, total = t.count(exploration.model_calls_replayed), t.count(exploration.model_calls)
        yield t(
            f"Model calls saved by replay: {saved} of {total}.",
            f"Durch Wiedergabe eingesparte Modellaufrufe: {saved} von {total}.",
        )


def searches(exploration: Exploration, t: Language) -> Iterator[str]:
    """A line for each of several scenarios."""
    for each in exploration.searches:
        if each.same_as:
            text = t(
                f"Without its faults, the same as {each.same_as}.",
                f"Ohne seine Störungen gleich {each.same_as}.",
            )
        else:
            trials = t.count(each.trials)
            text = t.of(_ENDINGS[each.ending]) + t(f" Trials: {trials}.", f" Durchläufe: {trials}.")
        yield f"{each.scenario}: {text}"


def gaps(exploration: Exploration, t: Language) -> Iterator[tuple[str, str]]:
    """What this exploration leaves open, each with a title."""
    if waiting := exploration.skipped("budget"):
        yield (
            t("The search is incomplete.", "Die Suche ist unvollständig."),
            t(
                f"Cases left untried: {t.count(waiting)}. They could have led to more.",
                f"Noch offene Fälle: {t.count(waiting)}. Aus ihnen hätten sich weitere ergeben können.",
            ),
        )
    if exploration.stopped_without_faults:
        yield (
            t("The agent gave up even without faults.", "Der Agent hat schon ohne Störung abgebrochen."),
            t(
                "Only its way to the safe stop was explored, not the task.",
                "Erprobt wurde nur sein Weg zum sicheren Abbruch, nicht die Aufgabe.",
            ),
        )
    if exploration.proposal:
        yield (
            t("The allowed changes were proposed.", "Die erlaubten Änderungen sind ein Vorschlag."),
            t(
                f"They permit whatever the agent did without faults. Review {exploration.proposal}.",
                f"Sie erlauben alles, was der Agent ohne Störung tat. Bitte {exploration.proposal} prüfen.",
            ),
        )
    tried = {cell.kind for call in exploration.calls for cell in call.cells if cell.scenario}
    if any(usual_plan(kind).wait for kind in tried):
        hold = t.duration(exploration.hold)
        yield (
            t(f"Timeouts lasted {hold}.", f"Ausbleibende Antworten dauerten {hold}."),
            t(
                "A client that waits longer met a 504, so its own timeout was not tested. See --hold.",
                "Ein Client, der länger wartet, erhielt den Fehler 504; "
                "sein eigenes Zeitlimit blieb ungeprüft. Siehe --hold.",
            ),
        )
