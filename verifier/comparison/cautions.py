"""Why two runs compare only in part, in words."""

from collections.abc import Iterator, Sequence

from ...core.base.language import Text
from ...core.evidence.comparison import Caution
from ...core.evidence.run import Baseline
from ...scenarios.endpoints import same_model

_LISTED = 10
_WORDS = {
    "incomplete": Text(
        "{run} is incomplete, so a failure may have gone unseen.",
        "{run} ist unvollständig; ein Fehler kann daher unentdeckt geblieben sein.",
    ),
    "invalid": Text(
        "{run} has no valid trial of {names}, so there is nothing to compare.",
        "{run} enthält keinen gültigen Durchlauf von {names}; dort gibt es nichts zu vergleichen.",
    ),
    "missing": Text(
        "{run} lacks {names}, which {other} tested.", "{run} lässt aus, was {other} geprüft hat: {names}."
    ),
    "changed": Text(
        "The content of {names} differs between the runs, so a difference need not be the agent's.",
        "Der Inhalt von {names} ist nicht derselbe; ein Unterschied muss daher nicht am Agenten liegen.",
    ),
    "replayed": Text(
        "{run} replayed the model's answers and {other} did not, so rates and costs do not compare.",
        "{run} hat aufgezeichnete Antworten des Modells verwendet, {other} nicht. Quoten und Kosten sind "
        "daher nicht vergleichbar.",
    ),
    "claim": Text(
        "{run} checked the agent's claim of success and {other} did not.",
        "{run} hat die Erfolgsmeldung des Agenten geprüft, {other} nicht.",
    ),
    "reach": Text(
        "The searches differ in --depth or --exhaustive, so one tried cases that the other did not.",
        "Die Suchen unterscheiden sich in --depth oder --exhaustive und haben verschiedene Fälle erprobt.",
    ),
    "time_scale": Text(
        "The agent's clock ran at different speeds, so the times do not compare.",
        "Die Uhr des Agenten lief verschieden schnell; die Zeiten sind daher nicht vergleichbar.",
    ),
}
_PARTLY_INVALID = Text(
    "{run} has INVALID trials of {names}, in which a failure may have gone unseen.",
    "{run} enthält ungültige Durchläufe von {names}; dort kann ein Fehler unentdeckt geblieben sein.",
)
_MISLABELLED = Text(
    '{run} is labelled with the model "{label}", but its requests named {names}.',
    "{run} ist mit dem Modell „{label}“ beschriftet, die Anfragen nannten aber {names}.",
)
_SAME_LABEL = Text(
    'Both runs are labelled with the model "{label}", but their requests named different models.',
    "Beide Läufe sind mit dem Modell „{label}“ beschriftet, ihre Anfragen nannten aber verschiedene Modelle.",
)


def caution(kind: str, text: Text | None = None, names: Sequence[str] = (), **parts: Text) -> Caution:
    listed = ", ".join(names[:_LISTED]) + ", …" * (len(names) > _LISTED)
    english, german = (text or _WORDS[kind]).fill(names=listed, **parts)
    return Caution.model_validate({"kind": kind, "message": english, "message_de": german})


def about_scenarios(before: Baseline, after: Baseline) -> Iterator[Caution]:
    then, now = ({each.id: each for each in run.scenarios} for run in (before, after))
    if missing := [name for name in then if name not in now]:
        yield caution("missing", names=missing, run=_name(after), other=_name(before))
    common = [name for name in now if name in then]
    if changed := [name for name in common if then[name].digest != now[name].digest]:
        yield caution("changed", names=changed)
    for run, scenarios in ((before, then), (after, now)):
        if untested := [name for name in common if not scenarios[name].judged]:
            yield caution("invalid", names=untested, run=_name(run))
    if after.circumstances and after.circumstances.finished:  # or else the missing trials never ran
        yield from partly_invalid(after, [name for name in common if 0 < now[name].judged < after.trials])


def partly_invalid(later: Baseline, names: Sequence[str]) -> Iterator[Caution]:
    """Those of the earlier run cannot hide a change for the worse."""
    if names:
        yield caution("invalid", _PARTLY_INVALID, names, run=_name(later))


def about_runs(before: Baseline, after: Baseline) -> Iterator[Caution]:
    for run, other in ((before, after), (after, before)):
        names = {"run": _name(run), "other": _name(other)}
        if run.circumstances is None or other.circumstances is None:
            continue
        if not run.circumstances.finished:
            yield caution("incomplete", None, (), **names)
        if run.circumstances.replayed and not other.circumstances.replayed:
            yield caution("replayed", None, (), **names)
        if run.circumstances.claim_checked and not other.circumstances.claim_checked:
            yield caution("claim", None, (), **names)
    if len({run.circumstances.time_scale for run in (before, after) if run.circumstances}) > 1:
        yield caution("time_scale")
    yield from _about_labels(before, after)


def _about_labels(before: Baseline, after: Baseline) -> Iterator[Caution]:
    labels = [
        next((text for name, text in run.labels.items() if name.casefold() == "model"), "")
        for run in (before, after)
    ]
    wrong = [
        caution("label", _MISLABELLED, run.models, run=_name(run), label=Text(label, label))
        for run, label in zip((before, after), labels, strict=True)
        if label and run.models and not any(same_model(label, each) for each in run.models)
    ]
    yield from wrong
    alike = labels[0] and labels[0] == labels[1]
    if alike and not wrong and before.models and after.models and before.models != after.models:
        yield caution("label", _SAME_LABEL, label=Text(labels[0], labels[0]))


def _name(run: Baseline) -> Text:
    """A run does not know its own directory, which may be moved."""
    return Text(run.directory or "this run", run.directory or "dieser Lauf")
