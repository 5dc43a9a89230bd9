"""An exploration in the terminal."""

from collections.abc import Callable, Sequence
from pathlib import Path

from rich.console import Console
from rich.text import Text

from ..core.evidence.exploration import Exploration, Injection
from ..core.evidence.results import Verdict
from ..core.evidence.run import RunResult, TrialResult
from . import exploration as words
from .language import Language
from .terminal import SHOWN_FAILURES, new_console, show_decision, show_trial, verdict_text
from .text import visible
from .trial_view import TrialDetail

_ENGLISH = Language("en")


def show_case(name: str, injections: Sequence[Injection], trial: TrialResult) -> None:
    """One line on standard error as each trial ends."""
    faults = " → ".join(map(_fault, injections)) or "no fault"
    line = Text.assemble(f"[{name.rpartition('-')[2]}] ", verdict_text(trial), " ", visible(faults))
    Console(stderr=True, highlight=False).print(line, soft_wrap=True)


def show_exploration(
    result: RunResult, exploration: Exploration, load: Callable[[TrialResult], TrialDetail], directory: Path
) -> None:
    console, trials = new_console(), words.trials_by_scenario(result)
    shown = [each.scenario for each in exploration.failures if each.scenario in trials][:SHOWN_FAILURES]
    if not shown:  # then an invalid trial, or the run without faults, has something to say
        shown = [name for name, trial in trials.items() if not trial.passed][:1]
    for name in shown:
        show_trial(console, name, trials[name], load(trials[name]))
        console.print()
    for failure in exploration.failures:
        heading = Text(words.failure_name(failure, _ENGLISH), "bold red")
        console.print(Text.assemble(heading, ". ", words.confirmation(failure, _ENGLISH)), soft_wrap=True)
        for line in (words.sequence(failure.faults, _ENGLISH), str(directory / failure.file)):
            console.print(visible(f"  {line}"), soft_wrap=True)
    lines = (*words.searches(exploration, _ENGLISH), " ".join(words.facts(exploration, _ENGLISH)))
    console.print("\n" * bool(exploration.failures) + "\n".join(map(visible, lines)))
    if invalid := sum(trial.verdict is Verdict.INVALID for trial in trials.values()):
        console.print(f"INVALID trials, which tested nothing: {invalid}.", style="yellow")
    told = {name for each in exploration.failures for name in (each.scenario, *each.also)}
    show_decision(console, result, directory, [each for each in result.blockers if each.scenario not in told])


def _fault(fault: Injection) -> str:
    return f"{words.call_name(fault.operation, fault.nth)} {fault.timing} {fault.kind}".removesuffix(" ok")
