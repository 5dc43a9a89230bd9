"""Writes a run's results and reports."""

from pathlib import Path
from typing import Literal

from ..core.base.files import write_json, write_text
from ..core.evidence.run import REPORT_FILE, RESULTS_FILE, SUMMARY_FILE, RunResult, TrialResult
from ..report.audit_pages import with_audit_html, with_audit_markdown
from ..report.html import render_html
from ..report.junit import render_junit
from ..report.markdown import render_markdown
from ..report.trial_view import TrialDetail
from ..runner.saved.audits import saved_audit
from ..runner.saved.directory import RunDirectory
from ..verifier.diff import detailed_diffs, is_judged

Language = Literal["en", "de"]


def detail(directory: RunDirectory, trial: TrialResult) -> TrialDetail:
    scenario, evidence = directory.load(trial)
    catalog = evidence.world.catalog
    diffs = {each.seq: detailed_diffs(each, catalog) for each in evidence.changes if is_judged(each, catalog)}
    return TrialDetail(scenario=scenario, evidence=evidence, diffs=diffs)


def write_outputs(
    directory: RunDirectory, result: RunResult, lang: Language = "en", junit: Path | None = None
) -> None:
    directory.custody.require_held()
    write_json(directory.path / RESULTS_FILE, result.model_dump(mode="json"))
    directory.custody.close()
    summary = render_markdown(result, lang)
    page = render_html(result, lambda each: detail(directory, each), lang)
    if (audit := saved_audit(directory.path)) is not None:
        summary, page = with_audit_markdown(summary, audit, lang), with_audit_html(page, audit, lang)
    write_text(directory.path / SUMMARY_FILE, summary)
    write_text(directory.path / REPORT_FILE, page)
    directory.custody.record_reports()
    if junit is not None:
        write_text(junit, render_junit(result))
