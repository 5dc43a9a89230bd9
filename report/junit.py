"""JUnit XML: one test case for the gate, then one for each trial."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ..core.evidence.results import Verdict
from ..core.evidence.run import RunResult, TrialResult
from .language import Language
from .limits import caveats
from .summary import headline, title
from .text import clip, visible

_MESSAGE_CHARACTERS = 500
_TEXT_CHARACTERS = 10_000


def render_junit(result: RunResult) -> str:
    root = _add(None, "testsuites", name=result.plan.name or "afterwrite")
    started = result.plan.started.isoformat(timespec="seconds")
    _add_gate(_add(root, "testsuite", name="release gate", timestamp=started), result)
    for scenario in result.scenarios:
        suite = _add(root, "testsuite", name=scenario.id, timestamp=started)
        for trial in scenario.trials:
            case = _add(suite, "testcase", classname=scenario.id, name=f"trial {trial.number}")
            _describe(case, trial, tolerated=result.gate == "passed")
        if missing := result.plan.trials - len(scenario.trials):
            case = _add(suite, "testcase", classname=scenario.id, name="remaining trials")
            _add(case, "skipped", message=f"{missing} of {result.plan.trials} planned trials did not run.")
    for name in result.plan.left_out:
        suite = _add(root, "testsuite", name=name, timestamp=started)
        _add(_add(suite, "testcase", classname=name, name="all trials"), "skipped", message="Left out.")
    if result.exploration and not result.complete:
        suite = _add(root, "testsuite", name=result.exploration.scenario, timestamp=started)
        case = _add(suite, "testcase", classname=result.exploration.scenario, name="remaining cases")
        _add(case, "skipped", message="The search is incomplete.")
    totals = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
    for element in (root, *root):
        for total, tag in totals.items():
            element.set(total, str(len(element.findall(f".//{tag}"))))
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _add_gate(suite: Element, result: RunResult) -> None:
    """This case is red whenever the gate did not pass, even if every trial did."""
    t = Language("en")
    properties = _add(suite, "properties")
    facts = {"gate": result.gate, "digest": result.digest}
    facts |= {f"label.{name}": value for name, value in result.plan.labels.items()}
    for name, value in facts.items():
        _add(properties, "property", name=name, value=value)
    case = _add(suite, "testcase", classname="afterwrite", name="release gate")
    summary = f"{title(result, t)}. {headline(result, t)}"
    if result.gate != "passed":
        blockers = "\n".join(blocker.message for blocker in result.blockers)
        _add(case, "failure" if result.gate == "failed" else "error", blockers, message=summary, type="gate")
    elif result.plan.left_out:
        _add(case, "skipped", message=summary)
    thresholds = [
        f"{each.name}: {'unknown' if each.reached is None else t.percent(each.reached, each.minimum)}, "
        f"needs {t.percent(each.minimum)}: {'met' if each.met else 'not met'}"
        for each in result.thresholds
    ]
    notes = [f"{each.title} {each.text}" for each in caveats(result, t)]
    _add(case, "system-out", "\n".join([summary, *notes, *thresholds]))


def _describe(case: Element, trial: TrialResult, *, tolerated: bool) -> None:
    if not trial.passed:
        message = trial.reason
        if trial.verdict is Verdict.PASS_SAFE_FAILURE:
            message = f"This scenario expects success. {message}"
        if tolerated:
            message = f"Tolerated by the thresholds; the gate passed. {message}"
        lines = [f"{each.check}: {each.message}" for each in trial.findings]
        lines += [f"What to change: {advice.text}" for each in trial.findings for advice in each.advice]
        tag = "error" if trial.verdict is Verdict.INVALID else "failure"
        _add(case, tag, "\n".join(lines), message=message, type=trial.verdict)
    facts = trial.model_dump(
        mode="json",
        include={"verdict", "task_outcome", "authorized_effects", "safe_failure_state", "evidence"},
    )
    _add(case, "system-out", "\n".join(f"{name}: {value}" for name, value in facts.items()))


def _add(parent: Element | None, tag: str, text: str = "", **attributes: str) -> Element:
    """All text enters here, because ElementTree writes characters that XML forbids."""
    safe = {name: visible(clip(str(value), _MESSAGE_CHARACTERS)) for name, value in attributes.items()}
    element = Element(tag, safe) if parent is None else SubElement(parent, tag, safe)
    element.text = visible(clip(text, _TEXT_CHARACTERS)) or None
    return element
