"""`afterwrite audit`: tests scenarios with careless variants of their passing trials."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..core.base.errors import UserError
from . import common

if TYPE_CHECKING:
    from ..core.evidence.audit import TrialAudit
    from ..runner.saved.audits import Passed


def audit(
    path: Annotated[
        Path, typer.Argument(metavar="RUN_OR_TRIAL_DIR", help="A run, or one trial that passed.")
    ],
    json: common.Json = False,
    output: Annotated[
        str | None,
        typer.Option(
            "-o",
            "--output",
            metavar="FILE",
            help="Write the tightened scenario; for several, name a directory.",
        ),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Overwrite FILE if it exists.")] = False,
) -> None:
    """Find the careless behaviour that a scenario lets pass. Exits with 1 if there is any."""
    from ..core.evidence.audit import Audit
    from ..report.terminal_audit import render_audit
    from ..runner.saved.audits import passed_trials
    from ..verifier.audit import audit_trial

    found = passed_trials(path)
    passed = [each for each in found if each.trials]
    files = _files(output, passed, force) if output is not None else []
    audits: dict[Path, TrialAudit] = {}
    for each in passed:
        for directory, evidence in each.trials.items():
            try:
                audits[directory] = audit_trial(each.scenario, evidence)
            except UserError as error:
                raise UserError(f"{directory}: {error}") from error
    result = Audit.of([*audits.values()], [each.scenario.id for each in found if not each.trials])
    _keep(path, audits)
    print(result.model_dump_json(indent=1, ensure_ascii=True) if json else render_audit(result))
    for each, file in zip(passed, files, strict=False):
        print(_write(each, file), file=sys.stderr if json else sys.stdout)
    raise typer.Exit(1 if result.survivors else 0)


def _files(name: str, passed: "list[Passed]", force: bool) -> list[Path]:
    output, several = Path(name), len(passed) > 1
    # Path's own tests raise for a name that is too long.
    is_folder = name.endswith(os.sep) or os.path.isdir(output)  # noqa: PTH112
    if several and not is_folder and output.suffix.lower() in (".yaml", ".yml", ".json"):
        raise UserError(
            f"{output}: is one file, but the run has {len(passed)} scenarios. "
            "Name a directory, or audit one of them: RUN_DIR/trials/SCENARIO."
        )
    files = [output / f"{each.scenario.id}.yaml" for each in passed] if several or is_folder else [output]
    for file in files:
        common.check_output_file(file, force=force, example="tightened.yaml")
    return files


def _write(passed: "Passed", file: Path) -> str:
    from ..core.base.files import write_text
    from ..report.text import visible
    from ..scenarios.writing import dump_scenario
    from ..verifier.audit import audit_trial, tighten

    trials = [*passed.trials.values()]
    scenario, lines = tighten(passed.scenario, trials)
    left = dict.fromkeys(each.variant for trial in trials for each in audit_trial(scenario, trial).survivors)
    header = ["Tightened by afterwrite audit:", *(f"  - {line}" for line in lines)] if lines else []
    write_text(file, dump_scenario(scenario, header))
    return visible(f"Wrote {file}." + (f" These still pass it: {', '.join(left)}." if left else ""))


def _keep(path: Path, audits: "dict[Path, TrialAudit]") -> None:
    """The findings are worth having even from a run that is read-only."""
    from ..report.audit_pages import add_to_reports
    from ..report.text import visible
    from ..runner.saved.audits import run_around, save_audit, saved_audit
    from ..runner.saved.directory import RunDirectory

    try:
        for directory, each in audits.items():
            save_audit(directory, each)
        if (run := run_around(path)) and (saved := saved_audit(run)):
            with RunDirectory.open(run, writing=True) as opened:
                doubtful = opened.custody.doubtful_reports()
                add_to_reports(run, saved)
                if not doubtful:
                    opened.custody.record_reports()
    except UserError as error:
        print(visible(f"warning: the audit is not in the report. {error}"), file=sys.stderr)
