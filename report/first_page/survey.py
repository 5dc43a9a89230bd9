"""What a run's trials showed, summed up for the business: its risks, and what it covered."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from ...core.base.language import Text
from ...core.evidence.findings import FINDINGS
from ...core.evidence.results import Verdict
from ...core.evidence.run import RunResult, TrialResult
from ...scenarios.prose import noun, record
from ..trial_view import TrialDetail
from .situations import Situation, situations_in

_OWN_RULE = Text("One of your own rules is broken.", "Eine Ihrer eigenen Regeln wird verletzt.")
_GIVES_UP = Text(
    "The agent gives up on work that it has to finish by itself.",
    "Der Agent bricht Arbeit ab, die er selbst erledigen muss.",
)
_CREATED_TWICE = Text("There is one {noun} too many.", "Ein Eintrag wird zu oft angelegt ({noun}).")


@dataclass
class Risk:
    text: Text
    grave: bool
    """It is a change that was not allowed, and so blocks the release whatever the rates."""
    example: Text | None
    situations: list[Situation]
    """Those of the example."""
    trials: int = 0


@dataclass
class Survey:
    risks: list[Risk] = field(default_factory=list[Risk])
    situations: set[Situation] = field(default_factory=set[Situation])
    tasks: list[str] = field(default_factory=list[str])
    written: list[Text] = field(default_factory=list[Text])
    """The kinds of record that the agent changed."""
    waived: bool = False

    @property
    def met(self) -> list[Situation]:
        return [each for each in Situation if each in self.situations]

    @property
    def not_met(self) -> list[Situation]:
        return [each for each in Situation if each not in self.situations]


def survey(result: RunResult, load: Callable[[TrialResult], TrialDetail]) -> Survey:
    """Reads one trial for each way in which a scenario ended. An INVALID one has tested nothing."""
    found = Survey()
    risks: dict[Text, Risk] = {}
    tasks: dict[str, None] = {}
    written: dict[Text, None] = {}
    for alike in _ways_to_end(result):
        detail = load(alike[0])
        catalog = detail.evidence.world.catalog
        found.situations.update(situations_in(detail))
        found.waived |= bool(detail.scenario.waive)
        tasks[detail.scenario.task] = None
        for change in detail.evidence.changes:
            if change.seq in detail.diffs and change.actor == "agent":
                written[noun(catalog.collections[change.collection])] = None
        for risk in {each.text: each for each in _risks(alike[0], detail)}.values():
            risks.setdefault(risk.text, risk).trials += len(alike)
    found.risks = sorted(risks.values(), key=lambda each: (not each.grave, -each.trials))
    found.tasks, found.written = list(tasks), list(written)
    return found


def _ways_to_end(result: RunResult) -> Iterator[list[TrialResult]]:
    for scenario in result.scenarios:
        ways: defaultdict[object, list[TrialResult]] = defaultdict(list)
        for trial in scenario.trials:
            if trial.verdict is not Verdict.INVALID:
                ways[trial.verdict, *((each.check, each.changes) for each in trial.findings)].append(trial)
        yield from ways.values()


def _risks(trial: TrialResult, detail: TrialDetail) -> Iterator[Risk]:
    """What was really done to the records; or else the first thing that went wrong, as the rest follows."""
    if trial.passed:
        return
    if trial.verdict is Verdict.PASS_SAFE_FAILURE:
        yield Risk(_GIVES_UP, False, None, situations_in(detail))
        return
    known = [(each, FINDINGS.get(each.check)) for each in trial.findings]
    faults = [(each, kind) for each, kind in known if kind is None or kind.risk]
    grave = [(each, kind) for each, kind in faults if kind and kind.judgement == "effects"]
    situations, changes = situations_in(detail), {each.seq: each for each in detail.evidence.changes}
    for finding, kind in grave or faults[:1]:
        change = changes.get(max((seq for seq in finding.changes if seq in changes), default=-1))
        text = (kind and kind.risk) or _OWN_RULE
        catalog = detail.evidence.world.catalog
        if finding.check == "repeated_effect" and change and change.verb == "create":
            collection = catalog.collections[change.collection]
            text = collection.if_repeated or _CREATED_TWICE.fill(noun=noun(collection))
        yield Risk(text, bool(grave), change and record(change, catalog), situations)
