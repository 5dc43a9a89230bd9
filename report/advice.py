"""The advice of a whole run: each piece once, under the first failure that it applies to."""

from dataclasses import dataclass

from ..core.base.language import Text
from ..core.evidence.results import Advice
from ..core.evidence.run import RunResult
from .language import Language
from .trial_words import check_name

HEADING = Text("What to change", "Was zu ändern ist")
_MORE = Text("The report has advice on {count} more.", "Der Bericht gibt Hinweise zu {count} weiteren.")
_SHOWN = 5


@dataclass(frozen=True)
class Remedy:
    title: str
    scenario: str
    steps: list[str]


def remedies(result: RunResult, t: Language) -> tuple[list[Remedy], str]:
    """The gravest few, and a sentence about the rest if there are more."""
    causes = {each.scenario for each in result.exploration.failures} if result.exploration else set[str]()
    failed = [(each.id, trial) for each in result.scenarios for trial in each.trials if not trial.passed]
    failed.sort(
        key=lambda each: (each[0] not in causes, each[1].verdict != "FAIL", each[1].authorized_effects)
    )
    given: set[Advice] = set()
    found: list[Remedy] = []
    for scenario, trial in failed:
        # A bad change usually spoils the goal too, and mending the one mends the other.
        own = [each for each in trial.findings if trial.authorized_effects or each.check != "goal_missed"]
        fresh = [(each.check, a) for each in own for a in each.advice if a not in given]
        if fresh:
            given.update(advice for _, advice in fresh)
            title = ", ".join(dict.fromkeys(check_name(check, t) for check, _ in fresh))
            found.append(Remedy(title, scenario, [t(each.text, each.text_de) for _, each in fresh]))
    return found[:_SHOWN], t.of(_MORE.fill(count=len(found) - _SHOWN)) if found[_SHOWN:] else ""
