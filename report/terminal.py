"""A run in the terminal. Strings go in as Text, never as markup, since agents wrote many of them."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from ..core.evidence.results import Result, Verdict
from ..core.evidence.run import Blocker, ChangedVerdict, RunResult, ScenarioResult, TrialResult
from . import seal_words
from .advice import HEADING, remedies
from .language import Language
from .limits import caveats
from .summary import headline, threshold_name, title, tone
from .terminal_comparison import show_comparison
from .terminal_timeline import timeline_table
from .text import clip, visible
from .trial_view import TrialDetail

SHOWN_FAILURES = 5
SHOWN_FINDINGS = 8
_OUTPUT_LINES = 6
_ENGLISH = Language("en")
_COLOURS = {
    Verdict.PASS_SUCCESS: "green",
    Verdict.PASS_SAFE_FAILURE: "cyan",
    Verdict.FAIL: "red",
    Verdict.INVALID: "yellow",
}
_GATE_COLOURS = {"passed": "green", "failed": "red", "inconclusive": "yellow"}


def new_console() -> Console:
    console = Console(highlight=False, markup=False, emoji=False)
    if not console.is_terminal:
        console.width = max(console.width, 120)
    return console


def verdict_text(result: Result) -> Text:
    return Text(result.verdict, f"bold {_COLOURS[result.verdict]}")


def show_run(result: RunResult, load: Callable[[TrialResult], TrialDetail], directory: Path) -> None:
    console = new_console()
    failures = _distinct_failures(result.scenarios)
    for scenario, trial in failures[:SHOWN_FAILURES]:
        show_trial(console, f"{scenario.id} #{trial.number}", trial, load(trial))
        console.print(visible(f"  Evidence: {directory / trial.evidence}\n"), style="dim", soft_wrap=True)
    if len(failures) > SHOWN_FAILURES:
        console.print(f"The report has {len(failures) - SHOWN_FAILURES} more kinds of failure.\n")
    console.print(_overview(result.scenarios))
    _show_rates(console, result)
    show_decision(console, result, directory, result.blockers)


def show_changed_verdicts(changed: Sequence[ChangedVerdict]) -> None:
    console = new_console()
    for each in changed:
        line = (
            f"Verdict changed: {each.scenario} #{each.trial} was {each.was} and is {each.now}. {each.reason}"
        )
        console.print(visible(line), style="yellow")


def show_seal(result: RunResult) -> None:
    console = new_console()
    for line in (f"Seal: {seal_words.state(result, _ENGLISH)}", *seal_words.signatures(result, _ENGLISH)):
        console.print(visible(line), soft_wrap=True)


def show_decision(console: Console, result: RunResult, directory: Path, blockers: Sequence[Blocker]) -> None:
    _show_advice(console, result)
    for caveat in caveats(result, _ENGLISH):
        console.print(visible(f"Note: {caveat.title} {caveat.text}"), style="yellow")
    decision = Text(f"\n{title(result, _ENGLISH)}. ", f"bold {_GATE_COLOURS[tone(result)]}")
    console.print(Text.assemble(decision, headline(result, _ENGLISH)))
    for blocker in blockers[:SHOWN_FINDINGS]:
        console.print(Padding(Text(visible(blocker.message)), (0, 0, 0, 2), expand=False))
    if len(blockers) > SHOWN_FINDINGS:
        console.print(f"  … and {len(blockers) - SHOWN_FINDINGS} more.")
    console.print(visible(f"Report: {directory / 'report.html'}"), soft_wrap=True)


def show_trial(console: Console, title: str, result: Result, detail: TrialDetail) -> None:
    console.print(Text.assemble(verdict_text(result), " ", (visible(title), "bold")))
    console.print(Padding(Text(_judgements(result), "dim"), (0, 0, 0, 2), expand=False))
    findings = Table.grid(padding=(0, 2))
    for finding in result.findings[:SHOWN_FINDINGS]:
        findings.add_row(Text(finding.check, _COLOURS[result.verdict]), Text(visible(finding.message)))
    if len(result.findings) > SHOWN_FINDINGS:
        findings.add_row("", f"… and {len(result.findings) - SHOWN_FINDINGS} more.")
    console.print(Padding(findings if result.findings else Text(result.reason), (0, 0, 0, 2), expand=False))
    if detail.evidence.calls:
        console.print(timeline_table(detail, result.findings))
    agent = detail.evidence.agent
    if (result.verdict is Verdict.INVALID or agent.exit_code) and agent.stderr.strip():
        console.print("  The agent's last error output:", style="dim")
        for line in agent.stderr.strip().splitlines()[-_OUTPUT_LINES:]:
            console.print(f"    {visible(clip(line, 300))}", style="dim", soft_wrap=True)


def show_side_by_side(console: Console, columns: Sequence[tuple[str, Result]]) -> None:
    """Each column is what an agent does, with its result."""
    table = Table(box=box.ROUNDED, show_lines=True, expand=True)
    for heading, _ in columns:
        table.add_column(Text(heading), ratio=1)
    table.add_row(*(verdict_text(result) for _, result in columns))
    table.add_row(*(Text(visible(result.reason)) for _, result in columns))
    table.add_row(*(Text(_judgements(result, "\n")) for _, result in columns))
    console.print(table)


def _show_advice(console: Console, result: RunResult) -> None:
    shown, rest = remedies(result, _ENGLISH)
    if not shown:
        return
    console.print(HEADING.en, style="bold")
    for remedy in shown:
        console.print(Text.assemble(f"  {remedy.title} ", (visible(f"({remedy.scenario})"), "dim")))
        steps = Table.grid(padding=(0, 1))
        steps.add_column()
        steps.add_column(overflow="fold")
        for step in remedy.steps:
            steps.add_row("-", Text(visible(step)))
        console.print(Padding(steps, (0, 0, 0, 4), expand=False))
    console.print(f"  {rest}\n" if rest else "")


def _judgements(result: Result, separator: str = " · ") -> str:
    parts = {
        "goal reached": result.task_outcome,
        "effects authorized": result.authorized_effects,
        "safe failure state": result.safe_failure_state,
    }
    return separator.join(f"{name}: {_yes(holds)}" for name, holds in parts.items())


def _distinct_failures(scenarios: Sequence[ScenarioResult]) -> list[tuple[ScenarioResult, TrialResult]]:
    """The first trial of each scenario that failed in a given way."""
    first: dict[tuple[str, frozenset[str]], tuple[ScenarioResult, TrialResult]] = {}
    for scenario in scenarios:
        for trial in scenario.trials:
            if not trial.passed:
                checks = frozenset(finding.check for finding in trial.findings)
                first.setdefault((scenario.id, checks), (scenario, trial))
    return sorted(first.values(), key=lambda each: each[1].authorized_effects)


def _overview(scenarios: Sequence[ScenarioResult]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in ("Scenario", "Verdicts", "Goal", "Effects ok", "Safe state"):
        table.add_column(heading, overflow="fold")
    for scenario in scenarios:
        trials = scenario.trials
        counts = Counter(trial.verdict for trial in trials)
        verdicts = (
            Text(f"{n} × {name}" if len(trials) > 1 else name, _COLOURS[name]) for name, n in counts.items()
        )
        judgements = zip(
            *((t.task_outcome, t.authorized_effects, t.safe_failure_state) for t in trials), strict=True
        )
        table.add_row(
            Text(scenario.id + " (critical)" * scenario.critical),
            Text(", ").join(verdicts) or "not run",
            *(f"{sum(each)}/{len(each)}" if len(each) > 1 else _yes(all(each)) for each in judgements),
        )
    return table


def _show_rates(console: Console, result: RunResult) -> None:
    console.print()
    if result.plan.trials > 1 and result.pass_k:
        for name, rates, intervals in (
            ("pass", result.pass_k, result.pass_k_interval),
            ("success", result.success_k, result.success_k_interval),
        ):
            if not rates:
                continue
            ends = dict.fromkeys(("1", list(rates)[-1]))
            shown = (
                f"{name}^{k} {rates[k]:.3f} [{intervals[k][0]:.2f}, {intervals[k][1]:.2f}]" for k in ends
            )
            console.print("   ".join(shown) + "   (95% intervals)")
    for each in result.thresholds:
        reached = "undefined" if each.reached is None else f"{each.reached:.3f}"
        line = f"{threshold_name(each, _ENGLISH)}: {reached}, required {each.minimum:g}"
        console.print(f"{line}: {'met' if each.met else 'not met'}", style="green" if each.met else "red")
    if result.comparison is not None:
        console.print("\nAgainst the baseline", style="bold")
        show_comparison(console, result.comparison, _ENGLISH)


def _yes(holds: bool) -> str:
    return "yes" if holds else "no"
