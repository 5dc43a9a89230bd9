"""afterwrite run"""

from pathlib import Path
from typing import Annotated

import typer

from . import common


def run(
    context: typer.Context,
    paths: Annotated[
        list[str],
        typer.Argument(
            metavar="PATH", help="Scenario files, folders, library names, or a suite."
        ),
    ],
    trials: Annotated[
        int | None,
        typer.Option(
            "-k", "--trials", min=1, metavar="TRIALS", help="Trials per scenario. [default: 1; suite: 8]"
        ),
    ] = None,
    jobs: common.Jobs = 1,
    out: common.Out = None,
    json: common.Json = False,
    claim: common.Claim = None,
    capture: common.Capture = None,
    allow_host: common.AllowHosts = None,
    ignore_host: common.IgnoreHosts = None,
    local_port: common.LocalPorts = None,
    env: common.Env = None,
    setup: common.Setup = None,
    teardown: common.Teardown = None,
    hold: common.Hold = None,
    linger: common.Linger = None,
    time_scale: common.TimeScale = None,
    label: common.Labels = None,
    baseline: Annotated[
        Path | None,
        typer.Option(metavar="RUN_DIR", help="The last approved run. A regression fails the gate."),
    ] = None,
    fail_fast: Annotated[bool, typer.Option("--fail-fast", help="Stop once the gate is lost.")] = False,
    junit: common.Junit = None,
    lang: common.Language = common.Lang.en,
) -> None:
    """Run an agent on scenarios, and judge what it changed.

    The agent's command follows two dashes: afterwrite run scenario.yaml -- python agent.py
    """
    from ..api._outputs import write_outputs
    from ..proxy.gateway import Gateway
    from ..report.terminal_progress import progress
    from ..runner.job import build_job
    from ..runner.loop import TrialLoop, begin_run
    from .choices import choices_from
    from .saved import show

    job = build_job(paths, choices_from(context))
    directory = begin_run(job, out, baseline)
    with progress(job.trials * len(job.scenarios)) as on_trial:
        loop = TrialLoop(job, directory, fail_fast=fail_fast, on_trial=on_trial)

        async def work() -> None:
            async with Gateway() as gateway:
                await loop.run(gateway, jobs)

        interrupted = common.until_interrupted(work())
    result = loop.result()
    write_outputs(directory, result, lang.value, junit)
    show(directory, result, json=json)
    raise typer.Exit(common.EXIT_INTERRUPTED if interrupted else common.EXIT_BY_GATE[result.gate])
