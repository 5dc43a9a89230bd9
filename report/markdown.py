"""A short summary for a pull request."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

import regex

from ..core.evidence.comparison import Comparison
from ..core.evidence.run import RunResult, ScenarioResult
from . import comparison as compared
from . import seal_words
from .advice import HEADING, remedies
from .exploration import facts, searches
from .language import Lang, Language
from .limits import caveats
from .summary import differences, headline, threshold_name, title, tone
from .text import clip, visible

_LISTED = 10
_CHARACTERS = 300
_ICONS = {"passed": "✅", "failed": "❌", "inconclusive": "⚠️"}

# An allow list, since forges turn more into links than Markdown does: @name, #12, GH-12, hosts, commit ids.
_PLAIN_WORD = regex.compile(
    r"""[("„]*(?![a-fA-F]{7})(\p{L}+(['-]\p{L}+)*(\^\d+)?|\d{1,6}([.,]\d{1,6})?|\dxx|[%×→…–])"""
    r"""[)"'“%.,:;!?]*"""
)


def render_markdown(result: RunResult, lang: Lang = "en") -> str:
    t = Language(lang)
    name = f": {escaped(result.plan.name)}" if result.plan.name else ""
    blocks = [
        [f"## {_ICONS[tone(result)]} {title(result, t)}{name}"],
        [headline(result, t)],
        capped([f"- {escaped(t(each.message, each.message_de))}" for each in result.blockers], t),
        _rates(result, t) if result.exploration is None else [" ".join(facts(result.exploration, t))],
        capped([f"- {escaped(each)}" for each in searches(result.exploration, t)], t)
        if result.exploration
        else [],
        _thresholds(result, t),
        _scenarios(result, t),
        *(_baseline(result.comparison, t) if result.comparison else ()),
        [f"- **{each.title}** {escaped(each.text)}" for each in caveats(result, t)],
        list(_advice(result, t)),
        [" · ".join(_facts(result, t))],
    ]
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"


def _rates(result: RunResult, t: Language) -> list[str]:
    def cell(rate: float, interval: tuple[float, float] | None) -> str:
        return t.percent(rate) + (f" ({' – '.join(map(t.percent, interval))})" if interval else "")

    ks = sorted(result.pass_k, key=int)
    rows = [
        (
            k,
            cell(result.pass_k[k], result.pass_k_interval.get(k)),
            cell(result.success_k[k], result.success_k_interval.get(k)) if k in result.success_k else "–",
        )
        for k in dict.fromkeys(ks[:1] + ks[-1:])
    ]
    interval = t("95% interval", "95-%-Intervall")
    return _table(("k", f"pass^k ({interval})", f"success^k ({interval})"), rows, t)


def _thresholds(result: RunResult, t: Language) -> list[str]:
    rows = [
        (
            escaped(threshold_name(each, t)),
            t.percent(each.minimum),
            "–" if each.reached is None else t.percent(each.reached, each.minimum),
            t("yes", "ja") if each.met else "–" if each.reached is None else t("**no**", "**nein**"),
        )
        for each in sorted(result.thresholds, key=lambda each: each.met)
    ]
    head = t("Threshold|Required|Reached|Met", "Schwellenwert|Verlangt|Erreicht|Erfüllt")
    return _table(head.split("|"), rows, t)


def _scenarios(result: RunResult, t: Language) -> list[str]:
    """Those with a trial that did not pass, each with the three judgements counted over its trials."""

    def row(scenario: ScenarioResult) -> Sequence[str]:
        trials = scenario.trials
        first = next(trial for trial in trials if not trial.passed)
        counts = (
            scenario.passed,
            sum(trial.task_outcome for trial in trials),
            sum(trial.authorized_effects for trial in trials),
            sum(trial.safe_failure_state for trial in trials),
        )
        checks = " ".join(dict.fromkeys(each.check for each in first.findings)) or first.verdict
        return (_code(scenario.id), *(f"{count}/{len(trials)}" for count in counts), _code(checks))

    failing = [each for each in result.scenarios if not all(trial.passed for trial in each.trials)]
    failing.sort(key=lambda each: (not each.critical, each.passed))
    head = t(
        "Scenario|Passed|Goal met|Only allowed changes|Safe failure state|First findings",
        "Szenario|Bestanden|Ziel erreicht|Nur erlaubte Änderungen|Sicherer Fehlerzustand|Erste Befunde",
    )
    return _table(head.split("|"), [row(each) for each in failing], t)


def _advice(result: RunResult, t: Language) -> Iterator[str]:
    shown, rest = remedies(result, t)
    if shown:
        yield f"### {t.of(HEADING)}\n"
    for remedy in shown:
        yield f"- **{escaped(remedy.title)}** ({_code(remedy.scenario)})"
        yield from (f"  - {_with_code(step)}" for step in remedy.steps)
    if rest:
        yield f"\n{rest}"


def _with_code(text: str) -> str:
    """What stands between backticks is one span. An agent's backticks can only move that border."""
    parts = (_code(each) if place % 2 else escaped(each) for place, each in enumerate(text.split("`")))
    return regex.sub(r"(?<=`) `([.,:;])`(?= |$)", r"\1", " ".join(filter(None, parts)))


def _baseline(comparison: Comparison, t: Language) -> Iterator[list[str]]:
    outcome = t.of(compared.OUTCOMES[comparison.outcome]) if comparison.outcome else ""
    yield [f"{t('Against the baseline:', 'Gegenüber dem Vergleichslauf:')} {outcome}"]
    lines = [f"- {side}: {escaped(facts)}" for side, facts in compared.runs(comparison, t)]
    for heading, names in differences(comparison, t):
        rest = f" +{len(names) - _LISTED}" if len(names) > _LISTED else ""
        lines.append(f"- {heading}: {', '.join(map(_code, names[:_LISTED]))}{rest}")
    warning = t("Warning", "Achtung")
    yield [*lines, *(f"- **{warning}:** {escaped(t(e.message, e.message_de))}" for e in comparison.cautions)]
    rows = [[_code(each.id), *compared.row(each, t)[1:]] for each in comparison.scenarios]
    yield _table(compared.head(t), rows, t)
    details = [
        "\n  - ".join([f"- {escaped(heading)}", *map(escaped, lines)])
        for heading, lines in compared.details(comparison, t)
    ]
    yield capped(details, t)


def _facts(result: RunResult, t: Language) -> Iterator[str]:
    for name, value in list(result.plan.labels.items())[:_LISTED]:
        yield _code(f"{name}: {value}")
    yield f"{t('Digest', 'Prüfsumme')} {_code(result.digest)}"
    if result.seal:
        yield f"{t('Seal', 'Siegel')} {_code(seal_words.state(result, t))}"
    yield t("Details are in `report.html`.", "Einzelheiten stehen in `report.html`.")


def _table(head: Sequence[str], rows: Sequence[Sequence[str]], t: Language) -> list[str]:
    def line(cells: Iterable[str]) -> str:
        # A bar ends a cell even inside a code span.
        return f"| {' | '.join(cell.replace('|', '¦') for cell in cells)} |"

    return [line(head), line("---" for _ in head), *capped([line(row) for row in rows], t)] if rows else []


def capped(lines: list[str], t: Language) -> list[str]:
    if (rest := len(lines) - _LISTED) <= 0:
        return lines
    return [*lines[:_LISTED], "", t(f"… and {rest} more.", f"… und {rest} weitere.")]


def escaped(text: str) -> str:
    """Plain words stay as they are. All else goes into code spans, where nothing is interpreted."""
    runs = groupby(_line(text).split(), key=lambda word: bool(_PLAIN_WORD.fullmatch(word)))
    return " ".join(" ".join(words) if plain else _span(" ".join(words)) for plain, words in runs)


def _code(text: str) -> str:
    return _span(_line(text))


def _line(text: str) -> str:
    return clip(" ".join(visible(text).split()), _CHARACTERS)


def _span(text: str) -> str:
    # With no backtick inside, no Markdown dialect can disagree on where the span ends.
    return f"`{text.replace('`', 'ˋ')}`" if text else ""
