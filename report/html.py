"""report.html: one file that works offline and prints well."""

import base64
import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from ..core.evidence.conversation import turns_in
from ..core.evidence.run import GIT_COMMIT, RunResult, TrialResult
from . import (
    chart,
    comparison,
    event_words,
    exploration,
    judging,
    limits,
    model_words,
    scenario_words,
    seal_words,
    selection,
    summary,
    trial_words,
)
from .first_page import words as first_words
from .first_page.survey import survey
from .language import Lang, Language
from .template_cache import TemplateCache
from .text import clip, visible
from .timeline import Effect, Step, abridge, timeline
from .trial_view import TrialDetail

MAX_DETAILED_TRIALS = 1000
MAX_DETAIL_CHARACTERS = 8_000_000
_MAX_STEPS = 60
_MAX_EFFECTS_PER_STEP = 12
_TEMPLATES = Path(__file__).parent / "templates"


@dataclass
class _Section:
    """One scenario's part of the page, already rendered, so that no evidence stays in memory."""

    description: Markup
    trials: dict[int, Markup] = field(default_factory=dict[int, Markup])


def render_html(result: RunResult, load: Callable[[TrialResult], TrialDetail], lang: Lang = "en") -> str:
    environment = _environment(Language(lang))
    sections = _sections(environment, result, load)
    shown = [
        trial.passed
        for scenario in result.scenarios
        for trial in scenario.trials
        if scenario.id in sections and trial.number in sections[scenario.id].trials
    ]
    style, script = ((_TEMPLATES / name).read_text("utf-8") for name in ("report.css", "report.js"))
    return environment.get_template("page.html").render(
        result=result,
        plan=result.plan,
        commit=result.plan.agent.get(GIT_COMMIT),
        tally=summary.tally(result),
        survey=survey(result, load),
        sections=sections,
        shown_passed=sum(shown),
        shown_other=len(shown) - sum(shown),
        style=Markup(style),
        script=Markup(script),
        policy=f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; "
        "base-uri 'none'; form-action 'none'",
    )


def _sections(
    environment: Environment, result: RunResult, load: Callable[[TrialResult], TrialDetail]
) -> dict[str, _Section]:
    picks = selection.by_importance(result)[:MAX_DETAILED_TRIALS]
    unfolded = selection.unfolded(picks)
    sections: dict[str, _Section] = {}
    size = 0
    for scenario, trial in picks:
        if size > MAX_DETAIL_CHARACTERS:
            break
        detail = load(trial)
        if scenario.id not in sections:
            description = environment.get_template("scenario.html").render(
                scenario=detail.scenario, world=detail.evidence.world
            )
            sections[scenario.id] = _Section(Markup(description))
            size += len(description)
        text = _trial(environment, trial, detail, scenario.id, (scenario.id, trial.number) in unfolded)
        sections[scenario.id].trials[trial.number] = Markup(text)
        size += len(text)
    return sections


def _trial(
    environment: Environment, trial: TrialResult, detail: TrialDetail, scenario: str, unfolded: bool
) -> str:
    evidence = detail.evidence
    cited_calls = {call for finding in trial.findings for call in finding.calls}
    cited_changes = {change for finding in trial.findings for change in finding.changes}
    rows = abridge(timeline(evidence), _MAX_STEPS, cited_calls, cited_changes)
    steps = [row for row in rows if isinstance(row, Step)]
    effects = [each for step in steps for each in _shown_effects(step, cited_changes)]
    return environment.get_template("trial.html").render(
        trial=trial,
        anchor=f"{scenario}/{trial.number}",
        unfolded=unfolded,
        agent=evidence.agent,
        conversation=evidence.conversation,
        turns=list(turns_in(evidence.changes).values()),
        catalog=evidence.world.catalog,
        diffs=detail.diffs,
        rows=rows,
        effects=effects,
        cited_calls=cited_calls,
        cited_changes=cited_changes,
        # People count calls and changes from 1; the evidence's shared counter would skip.
        call_numbers={call.id: number for number, call in enumerate(evidence.calls, 1)},
        change_numbers={seq: number for number, seq in enumerate(sorted(detail.diffs), 1)},
        shown_calls={step.call.id for step in steps if step.call and step.begins},
        shown_changes={each.change.seq for each in effects},
    )


def _shown_effects(step: Step, cited: set[int]) -> list[Effect]:
    kept = sorted(step.effects, key=lambda each: each.change.seq not in cited)[:_MAX_EFFECTS_PER_STEP]
    return sorted(kept, key=lambda each: each.change.seq)


def _environment(t: Language) -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        bytecode_cache=TemplateCache(),
        autoescape=True,
        auto_reload=False,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_finalize,
    )
    names: dict[str, object] = {
        "t": t,
        "clip": clip,
        "chart": chart,
        "compared": comparison,
        "event_words": event_words,
        "explored": exploration,
        "first_words": first_words,
        "judging": judging,
        "limits": limits,
        "model_words": model_words,
        "scenario_words": scenario_words,
        "seal_words": seal_words,
        "selection": selection,
        "summary": summary,
        "words": trial_words,
    }
    environment.globals.update(names)  # pyright: ignore[reportCallIssue, reportArgumentType]
    return environment


def _finalize(value: object) -> object:
    return visible(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
