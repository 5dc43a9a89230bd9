"""The decision on an exploration: a run whose failures are told once per cause."""

from collections.abc import Iterator

from ...core.base.language import Text
from ...core.evidence.exploration import Exploration, Move, Skip
from ...core.evidence.run import Blocker, RunResult

_UNTRIED: dict[Skip, Text] = {
    "budget": Text("planned cases", "geplante Fälle"),
    "unplanned": Text("cases beyond the plan", "Fälle außerhalb des Plans"),
    "equivalent": Text("cases that resemble others", "Fälle, die anderen gleichen"),
    "unsurvivable": Text("cases that no agent could survive", "für keinen Agenten lösbare Fälle"),
}
_MOVES: dict[Move, Text] = {
    "second_worker": Text("a second worker", "ein zweiter Worker"),
    "event_twice": Text("an event delivered twice", "ein doppelt zugestelltes Ereignis"),
    "rival_edit": Text("a rival's edit", "eine gleichzeitige fremde Änderung"),
}


def with_exploration(result: RunResult, exploration: Exploration) -> RunResult:
    """`result` is the decision on its trials alone. A gate that failed there stays failed."""
    # The record of a killed search is older than its last trials.
    ran = sum(len(each.trials) for each in result.scenarios)
    line = _not_tried(exploration)
    exploration = exploration.model_copy(
        update={"trials": ran, "not_tried": line.en, "not_tried_de": line.de}
    )
    grouped = {name for each in exploration.failures for name in (each.scenario, *each.also)}
    others = [each for each in result.blockers if each.scenario not in grouped or each.check == "invalid"]
    unfinished = list(_unfinished(exploration))
    return result.model_copy(
        update={
            "gate": "inconclusive" if unfinished and result.gate == "passed" else result.gate,
            "blockers": (*_causes(result, exploration), *others, *unfinished),
            "complete": all(each.trials for each in result.scenarios)
            and all(each.ending == "finished" for each in exploration.each_search),
            "exploration": exploration,
        }
    )


def _causes(result: RunResult, exploration: Exploration) -> Iterator[Blocker]:
    trials = {each.id: trial for each in result.scenarios for trial in each.trials}
    for failure in exploration.failures:
        # Judged again, a trial may have come out differently.
        failed = [
            name for name in (failure.scenario, *failure.also) if name in trials and not trials[name].passed
        ]
        if failed:
            trial = trials[failed[0]]
            yield Blocker(
                check="failed_trial" if trial.authorized_effects else "effects",
                message=f"{failed[0]}: {trial.reason}",
                message_de=f"{failed[0]}: {trial.reason_de}",
                scenario=failed[0],
                trials=(trial.number,),
            )


def _unfinished(exploration: Exploration) -> Iterator[Blocker]:
    if exploration.ending == "interrupted":
        yield Blocker(
            check="incomplete",
            message="The exploration was interrupted.",
            message_de="Die Fehlersuche wurde abgebrochen.",
        )
    elif idle := [
        each.scenario
        for each in exploration.each_search
        if each.ending != "clean_run_failed" and each.trials < 2
    ]:
        lead = f"{', '.join(idle)}: " if exploration.searches else ""
        yield Blocker(
            check="incomplete",
            message=f"{lead}No fault was tried, so nothing is known of how the agent recovers.",
            message_de=f"{lead}Keine Störung wurde erprobt; wie der Agent darauf reagiert, ist unbekannt.",
        )
    elif exploration.require_complete and exploration.ending in ("budget", "time"):
        waiting, flag = exploration.skipped("budget"), f"--{exploration.ending}"
        yield Blocker(
            check="incomplete",
            message=f"A complete search is required. Planned cases left: at least {waiting}. Raise {flag}.",
            message_de=f"Eine vollständige Suche ist verlangt. Offene geplante Fälle: mindestens {waiting}. "
            f"Bitte {flag} erhöhen.",
        )


def _not_tried(exploration: Exploration) -> Text:
    """The counts are of the map, which lacks the calls that an untried case would have provoked."""
    if not exploration.calls:
        return Text("Not tried: any fault.", "Nicht erprobt: jede Störung.")
    counts = [(text, count) for skip, text in _UNTRIED.items() if (count := exploration.skipped(skip))]
    depth, sure = exploration.depth, exploration.exhaustive and exploration.ending == "finished"
    parts = [Text(f"{text.en} ({count})", f"{text.de} ({count})") for text, count in counts]
    if unsearched := sum(each.trials < 2 for each in exploration.each_search if exploration.searches):
        parts.insert(0, Text(f"whole scenarios ({unsearched})", f"ganze Szenarien ({unsearched})"))
    if depth > 1 and not sure:
        parts.append(Text("other combinations of faults", "weitere Kombinationen von Störungen"))
    parts.append(
        Text(f"{depth + 1} or more faults in one trial", f"{depth + 1} oder mehr Störungen je Durchlauf")
    )
    tried = {cell.timing for call in exploration.calls for cell in call.cells if cell.scenario}
    parts += (text for move, text in _MOVES.items() if move not in tried)
    return Text(
        f"Not tried: {'; '.join(each.en for each in parts)}.",
        f"Nicht erprobt: {'; '.join(each.de for each in parts)}.",
    )
