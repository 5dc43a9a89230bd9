"""afterwrite run"""

import shutil
import sys
from pathlib import Path
from typing import Annotated

import typer

from ..core.base.errors import UserError
from . import common
from .saved import conclude
from .settings_flags import Choices, with_settings


@with_settings()
def run(
    *,
    paths: Annotated[
        list[str],
        typer.Argument(metavar="PATH", help="Scenario files, folders, library names, or a suite."),
    ],
    only: common.Only = None,
    failed: Annotated[
        Path | None,
        typer.Option(metavar="RUN_DIR", help="Only the scenarios that did not pass there, or else all."),
    ] = None,
    jobs: common.Jobs = None,
    out: common.Out = None,
    json: common.Json = False,
    choices: Choices,
    baseline: Annotated[
        Path | None,
        typer.Option(metavar="RUN_DIR", help="The last approved run. A regression fails the gate."),
    ] = None,
    fail_fast: Annotated[bool, typer.Option("--fail-fast", help="Stop once the gate is lost.")] = False,
    resume: Annotated[bool, typer.Option("--resume", help="Finish the interrupted run in --out.")] = False,
    changed_agent: common.ChangedAgent = False,
    shard: Annotated[
        str | None, typer.Option(metavar="I/N", help="Run one of N parts; join them with afterwrite merge.")
    ] = None,
    cluster: common.Cluster = None,
    junit: common.Junit = None,
    lang: common.Language = common.Lang.en,
) -> None:
    """Run an agent on scenarios, and judge what it changed.

    The agent's command follows two dashes: afterwrite run scenario.yaml -- python agent.py
    """
    from ..report.terminal_progress import progress
    from ..report.text import visible
    from ..runner.run_spec import build_spec
    from ..runner.saved.failed import to_repeat
    from ..runner.saved.shards import Shard
    from ..runner.workers import open_workers
    from ..runner.workers.loop import TrialLoop, begin_run

    if resume and out is None:
        raise UserError("--resume needs --out, the directory of the run to finish.")
    part = Shard.parse(shard or "1/1")
    if only and failed:
        raise UserError("--only and --failed both choose the scenarios. Give one of them.")
    again = to_repeat(failed, resumed=out if resume else None) if failed else []
    if failed and not again:
        print(visible(f"Nothing failed in {failed}, so all scenarios run."), file=sys.stderr)
    try:
        spec = build_spec(paths, choices, only=only or (), failed=again)
    except UserError as error:
        if choices["command"] or not (program := next(filter(shutil.which, paths[1:]), None)):
            raise
        raise UserError(f"{error}\nPut the agent's command after two dashes: … -- {program} …") from error
    directory = begin_run(
        spec, out, baseline, resuming=resume, changed_agent=changed_agent, here=cluster is None
    )
    loop = TrialLoop(spec, directory, fail_fast=fail_fast, shard=part, builds_on=(baseline, failed))

    async def work() -> None:
        total = len(loop.pending())
        async with open_workers(spec.scenarios, jobs, total, cluster) as workers:
            with progress(total) as on_trial:
                await loop.run_with(workers, on_trial)

    interrupted = common.until_interrupted(work())
    status = conclude(directory, loop.result(), json=json, junit=junit, lang=lang)
    raise typer.Exit(common.EXIT_INTERRUPTED if interrupted else status)
