"""afterwrite merge"""

from pathlib import Path
from typing import Annotated

import typer

from . import common
from .saved import conclude


def merge(
    run_dirs: Annotated[list[Path], typer.Argument(metavar="RUN_DIR", help="The shards of one run.")],
    out: common.Out = None,
    changed_agent: common.ChangedAgent = False,
    json: common.Json = False,
    junit: common.Junit = None,
    lang: common.Language = common.Lang.en,
) -> None:
    """Join the shards of a run, and decide the gate."""
    from ..runner.saved import shards

    directory = shards.merge(run_dirs, out, changed_agent=changed_agent)
    raise typer.Exit(conclude(directory, directory.rejudge(), json=json, junit=junit, lang=lang))
