"""afterwrite explore"""

from dataclasses import replace
from typing import Annotated

import typer

from . import common
from .saved import conclude
from .settings_flags import Choices, with_settings

DEFAULT_BUDGET = 200


@with_settings(hold="5s")
def explore(
    *,
    paths: Annotated[
        list[str],
        typer.Argument(metavar="SCENARIO", help="Files, folders, library names, or a suite."),
    ],
    only: common.Only = None,
    budget: Annotated[
        int | None,
        typer.Option(
            min=1,
            metavar="TRIALS",
            help=f"Trials per scenario. [default: {DEFAULT_BUDGET}; none with --time or --exhaustive]",
        ),
    ] = None,
    time: Annotated[
        str | None,
        typer.Option("--time", metavar="TIME", help="Start no trial after this long, such as 10m."),
    ] = None,
    depth: Annotated[int, typer.Option(min=1, metavar="FAULTS", help="The most faults in one trial.")] = 2,
    reruns: Annotated[int, typer.Option(min=0, metavar="N", help="Trials that confirm each failure.")] = 2,
    exhaustive: Annotated[bool, typer.Option("--exhaustive", help="Try equivalent cases too.")] = False,
    unsurvivable: Annotated[
        bool, typer.Option("--unsurvivable", help="Also try faults that no correct agent could survive.")
    ] = False,
    require_complete: Annotated[
        bool, typer.Option("--require-complete", help="Exit with 3 if planned cases are left untried.")
    ] = False,
    rival_edits: Annotated[
        bool, typer.Option("--rival-edits", help="Let a colleague add to the lists that the agent edits.")
    ] = False,
    jobs: common.Jobs = None,
    cluster: common.Cluster = None,
    out: common.Out = None,
    json: common.Json = False,
    choices: Choices,
    junit: common.Junit = None,
    lang: common.Language = common.Lang.en,
) -> None:
    """Search for the faults that an agent does not survive, and save each as a scenario.

    The agent's command follows two dashes: afterwrite explore scenario.yaml -- python agent.py
    """
    from ..explore.explorer import Limits
    from ..explore.frontier import Reach
    from ..explore.session import ExplorationRun, exploration_spec
    from ..report.terminal_exploration import show_case
    from ..runner.settings.shell_words import shell_words
    from ..scenarios.spec import Duration

    spec = exploration_spec(paths, choices, only or ())
    if suite := spec.suite:
        require_complete, rival_edits = (
            require_complete or suite.require_complete,
            rival_edits or suite.rival_edits,
        )
        choices = {"settings_from": paths[0], **choices}
    seconds = None if time is None else common.checked("--time", Duration, time)
    limits = Limits(
        Reach(depth, exhaustive, unsurvivable, require_complete, rival_edits), budget, seconds, reruns
    )
    if budget is None and time is None and not exhaustive:
        limits = replace(
            limits, trials=(suite and suite.plan_budget) or DEFAULT_BUDGET, rest_until=DEFAULT_BUDGET
        )
    search = ExplorationRun(spec, limits, out, show_case, shell_words(choices, spec.secrets), cluster)
    interrupted = common.until_interrupted(search.explore(jobs))
    status = conclude(search.directory, search.finish(), json=json, junit=junit, lang=lang)
    raise typer.Exit(common.EXIT_INTERRUPTED if interrupted else status)
