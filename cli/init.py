"""afterwrite init"""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from . import common


def init(
    context: typer.Context,
    directory: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write them.")] = Path(),
) -> None:
    """Write a starter scenario, a suite and dummy credentials.

    Existing files are kept. The agent's command may follow two dashes: afterwrite init -- python agent.py
    """
    from ..report.text import visible
    from .starter.project import SCENARIO, SUITE, write_project

    command, written = common.agent_command(context), set[Path]()
    for path, new in write_project(directory, command):
        print(visible(f"{'Wrote' if new else 'Kept '} {path}"))
        if new:
            written.add(path)
    if directory / SUITE not in written:
        if command:
            print("\nThe suite was kept, so set its agent.command yourself.")
        return
    suite = shlex.quote(str(directory / SUITE))
    steps = [
        f"In {suite}, set the agent's {'' if command else 'command, its '}claim and its variables' names.",
        f"Fit {directory / SCENARIO} to a task of your agent.",
        f"See where its calls go:  afterwrite doctor --scenario {suite}",
        f"Run the release gate:    afterwrite run {suite}",
        f"Search for other faults: afterwrite explore {suite}",
    ]
    print("\nNext:")
    for number, step in enumerate(steps, 1):
        print(visible(f"  {number}. {step}"))
