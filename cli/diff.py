"""afterwrite diff"""

from pathlib import Path
from typing import Annotated

import typer

from . import common

_EXIT_BY_OUTCOME = {"no_worse": 0, "worse": 1}


def diff(
    run_a: Annotated[Path, typer.Argument(metavar="RUN_A", help="The earlier run or exploration.")],
    run_b: Annotated[Path, typer.Argument(metavar="RUN_B", help="The later one.")],
    json: common.Json = False,
    lang: common.Language = common.Lang.en,
) -> None:
    """Show what changed between two runs or explorations. Exits with 1 if something got worse."""
    from ..report.language import Language
    from ..report.terminal import new_console
    from ..report.terminal_comparison import show_comparison
    from ..runner.saved.directory import RunDirectory
    from ..verifier.gate import diff as saved

    before, after = ((str(path), RunDirectory.open(path).to_compare()) for path in (run_a, run_b))
    comparison = saved.diff(before, after)
    if json:
        print(comparison.model_dump_json(indent=1, ensure_ascii=True))
    else:
        show_comparison(new_console(), comparison, Language(lang.value))
    raise typer.Exit(_EXIT_BY_OUTCOME.get(comparison.outcome or "", common.EXIT_BY_GATE["inconclusive"]))
