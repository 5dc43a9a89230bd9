"""Commands on a saved run: afterwrite verify and afterwrite report."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from . import common

if TYPE_CHECKING:
    from ..core.evidence.run import RunResult
    from ..runner.saved.directory import RunDirectory


def verify(
    run_dir: common.RunDir,
    json: common.Json = False,
    signers: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Require a signature by someone in this allowed_signers file."),
    ] = None,
) -> None:
    """Check a saved run's seal, and judge it again from its evidence alone."""
    from ..report.terminal import show_changed_verdicts, show_seal
    from ..runner.saved.directory import RunDirectory

    directory = RunDirectory.open(run_dir)
    result = directory.rejudge(signers)
    result = result.model_copy(update={"changed": directory.changed_verdicts(result)})
    show(directory, result, json=json)
    if not json:
        show_changed_verdicts(result.changed)
        show_seal(result)
    if doubtful := directory.custody.doubtful_reports():
        print(
            f"warning: edited, out of date or missing: {', '.join(doubtful)}. "
            "Do not rely on the saved reports before afterwrite report has written them again.",
            file=sys.stderr,
        )
    raise typer.Exit(common.EXIT_BY_GATE[result.gate])


def report(
    run_dir: common.RunDir, lang: common.Language = common.Lang.en, junit: common.Junit = None
) -> None:
    """Write a saved run's results and reports again."""
    from ..api._outputs import write_outputs
    from ..core.evidence.run import REPORT_FILE
    from ..runner.saved.directory import RunDirectory

    with RunDirectory.open(run_dir, writing=True) as directory:
        write_outputs(directory, directory.rejudge(), lang.value, junit)
    print(run_dir / REPORT_FILE)


def conclude(
    directory: "RunDirectory", result: "RunResult", *, json: bool, junit: Path | None, lang: common.Lang
) -> int:
    """Write and show the results, and give the exit status."""
    from ..api._outputs import write_outputs

    write_outputs(directory, result, lang.value, junit)
    show(directory, result, json=json)
    return common.EXIT_BY_GATE[result.gate]


def show(directory: "RunDirectory", result: "RunResult", *, json: bool) -> None:
    if json:
        print(result.model_dump_json(indent=1, ensure_ascii=True))
        return
    from ..api._outputs import detail
    from ..report.terminal import show_run
    from ..report.terminal_exploration import show_exploration

    if result.exploration is None:
        show_run(result, lambda trial: detail(directory, trial), directory.path)
    else:
        show_exploration(result, result.exploration, lambda trial: detail(directory, trial), directory.path)
