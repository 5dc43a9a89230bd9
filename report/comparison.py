"""The words for a comparison, which the terminal, the summary and the page share."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from ..core.base.language import Text
from ..core.evidence.comparison import Branch, ComparedRun, Comparison, Parting, ScenarioChange, Score, Usage
from ..core.evidence.results import Verdict
from .exploration import failure_name, sequence
from .language import Language
from .text import clip
from .trial_words import check_name

OUTCOMES = {
    "worse": Text("Something got worse.", "Etwas hat sich verschlechtert."),
    "no_worse": Text("Nothing got worse.", "Nichts hat sich verschlechtert."),
    "inconclusive": Text(
        "The runs compare only in part, so something may have got worse unseen.",
        "Die Läufe sind nur teilweise vergleichbar; eine Verschlechterung kann unbemerkt geblieben sein.",
    ),
}
_TRENDS = {
    "worse": Text("worse", "schlechter"),
    "better": Text("better", "besser"),
    "same": Text("same", "gleich"),
    "unknown": Text("not comparable", "nicht vergleichbar"),
}
_STATES = {
    "came": Text("Came", "Hinzugekommen"),
    "went": Text("Went", "Weggefallen"),
    "stayed": Text("Still there", "Weiterhin vorhanden"),
    "untried_before": Text("Found, and not tried before", "Gefunden, vorher nicht erprobt"),
    "untried_after": Text("Not tried again", "Nicht erneut erprobt"),
}
_SIDES = {"before": Text("Before", "Vorher"), "after": Text("After", "Nachher")}
_VERDICTS = {
    Verdict.PASS_SUCCESS: Text("Succeeded", "Erfolgreich"),
    Verdict.PASS_SAFE_FAILURE: Text("Stopped safely", "Sicher abgebrochen"),
    Verdict.FAIL: Text("Failed", "Nicht bestanden"),
}
_SEEN = {
    "ok": Text("answered", "beantwortet"),
    "refused": Text("refused", "abgelehnt"),
    "unknown": Text("no usable answer", "keine verwertbare Antwort"),
}
_ARGUMENTS = 3


class Detail(NamedTuple):
    heading: str
    lines: list[str]


def runs(comparison: Comparison, t: Language) -> Iterator[tuple[str, str]]:
    for side, run in (("before", comparison.before), ("after", comparison.after)):
        if run is not None:
            yield t.of(_SIDES[side]), " · ".join(_facts(run, t))


def head(t: Language) -> list[str]:
    """Calls, seconds and tokens are means over the trials."""
    return t(
        "Scenario|Change|Passed|Succeeded|Calls|Model calls|Seconds|Tokens",
        "Szenario|Änderung|Bestanden|Erfolgreich|Aufrufe|Modellaufrufe|Sekunden|Token",
    ).split("|")


def row(change: ScenarioChange, t: Language) -> list[str]:
    def both(cell: Callable[[Score], str]) -> str:
        return " → ".join(dict.fromkeys((cell(change.before), cell(change.after))))

    def mean(measure: Callable[[Usage], float | None]) -> str:
        return both(lambda it: "–" if not it.usage or (n := measure(it.usage)) is None else _amount(n, t))

    return [
        change.id,
        t.of(_TRENDS[change.trend]),
        both(lambda it: f"{it.passed}/{it.judged}"),
        both(lambda it: f"{it.succeeded}/{it.judged}"),
        mean(lambda it: it.calls),
        mean(lambda it: it.model_calls or None),
        mean(lambda it: it.seconds),
        mean(lambda it: (it.input_tokens or 0) + (it.output_tokens or 0) or None),
    ]


def details(comparison: Comparison, t: Language) -> Iterator[Detail]:
    for change in comparison.scenarios:
        lines = [
            f"{t.of(_STATES[state])}: {check_name(name, t)} ({name}), {score.findings[name]}/{score.judged}"
            for state, names, score in (
                ("came", change.came, change.after),
                ("went", change.went, change.before),
            )
            for name in names
        ]
        if change.trend != "same" or change.after.passed < change.after.judged:
            lines += _parting(change.parting, comparison, t)
        if lines:
            yield Detail(f"{change.id}: {t.of(_TRENDS[change.trend])}", lines)
    for cause in comparison.causes:
        run = comparison.before if cause.state in ("went", "untried_after") else comparison.after
        lines = [sequence(cause.faults, t), f"{t('Scenario', 'Szenario')}: {_inside(run, cause.file)}"]
        heading = f"{t.of(_STATES[cause.state])}: {failure_name(cause, t)} ({cause.check})"
        yield Detail(heading, [*lines, *_parting(cause.parting, comparison, t)])


def _facts(run: ComparedRun, t: Language) -> Iterator[str]:
    yield from filter(None, (run.directory, t.moment(run.started)))
    yield from (f"{name}: {value}" for name, value in run.labels.items())
    if run.models:
        yield f"{t('model on the wire', 'tatsächlich angefragtes Modell')}: {', '.join(run.models)}"


def _amount(value: float, t: Language) -> str:
    return t.count(round(value)) if value >= 100 else t.number(value)


def _parting(parting: Parting | None, comparison: Comparison, t: Language) -> Iterator[str]:
    if parting is None:
        return
    if parting.by == "nothing":
        yield t(
            "Both trials make the same calls, so they differ in what the agent says, or in timing:",
            "Beide Durchläufe machen dieselben Aufrufe; sie unterscheiden sich in den Aussagen des Agenten "
            "oder im zeitlichen Ablauf:",
        )
    else:
        yield t("The trials first part here:", "Hier gehen die Durchläufe erstmals auseinander:")
    for branch in (parting.better, parting.worse):
        run = comparison.before if branch.side == "before" else comparison.after
        trial = f"{t.of(_VERDICTS[branch.verdict])} ({_inside(run, branch.evidence)})"
        yield trial if parting.by == "nothing" else f"{trial}: {_move(branch, parting, t)}"


def _move(branch: Branch, parting: Parting, t: Language) -> str:
    if (move := branch.move) is None:
        return t("no further call", "kein weiterer Aufruf")
    facts = [
        f'{name} = "{clip(move.arguments[name], 100)}"'
        if name in move.arguments
        else f"{t('no', 'ohne')} {name}"
        for name in parting.arguments[:_ARGUMENTS]
    ]
    if parting.by == "answer":
        facts.append(t.of(_SEEN[move.seen]) + (f" ({move.fault})" if move.fault else ""))
    return ", ".join([f"{t('call', 'Aufruf')} {move.number}", move.name, *facts])


def _inside(run: ComparedRun | None, path: str) -> str:
    return f"{run.directory}/{path}" if run and run.directory else path
