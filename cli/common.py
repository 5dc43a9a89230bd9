"""Options and conventions that several commands share."""

import os
from collections.abc import Coroutine, Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from ..core.base.errors import UserError

EXIT_USAGE = 2
EXIT_INTERRUPTED = 130
EXIT_BY_GATE = {"passed": 0, "failed": 1, "inconclusive": 3}


class Lang(StrEnum):
    en = "en"
    de = "de"


def _option(*names: str, metavar: str | None = None, help: str, **more: Any) -> Any:
    return typer.Option(*names, metavar=metavar, help=help, show_default=False, **more)


RunDir = Annotated[Path, typer.Argument(metavar="RUN_DIR", help="The directory of an earlier run.")]
Out = Annotated[
    Path | None, _option("--out", metavar="DIR", help="Where to save the run. [default: runs/TIME]")
]
Json = Annotated[bool, _option("--json", help="Print only the results, as JSON.")]
Jobs = Annotated[
    int | None, _option("-j", "--jobs", min=1, metavar="JOBS", help="Trials at a time. [default: 1]")
]
Cluster = Annotated[
    str | None,
    _option("--cluster", metavar="ADDRESS", help="Run the trials on this Dask scheduler's workers."),
]
Only = Annotated[
    list[str] | None, _option("--only", metavar="ID", help="Only the scenario with this id. Can be repeated.")
]
ChangedAgent = Annotated[
    bool,
    _option(
        "--allow-changed-agent", help="Join trials although the agent's code differs. The report says so."
    ),
]
Junit = Annotated[Path | None, _option("--junit", metavar="FILE", help="Also write JUnit XML.")]
Language = Annotated[Lang, typer.Option("--lang", case_sensitive=False, help="The report's language.")]


def agent_command(context: typer.Context) -> tuple[str, ...]:
    return context.obj or ()


def pairs(option: str, given: Sequence[str] | None) -> dict[str, str]:
    for each in given or ():
        if "=" not in each[1:]:
            raise UserError(f'{option}: "{each}" is not of the form NAME=VALUE.')
    return {name: value for name, _, value in (each.partition("=") for each in given or ())}


def checked(option: str, kind: Any, value: object) -> Any:
    """Read an option's value as a suite file would."""
    from pydantic import TypeAdapter, ValidationError

    try:
        return TypeAdapter[Any](kind).validate_python(value)
    except ValidationError as error:
        first = error.errors()[0]
        raise UserError(
            f'{option}: "{first["input"]}" {first["msg"].removeprefix("Value error, ")}.'
        ) from error


def check_output_file(path: Path, *, force: bool, example: str) -> None:
    if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises for a name that is too long)
        raise UserError(f"{path}: is a directory. Name a file, such as {path / example}.")
    if os.path.lexists(path) and not force:
        raise UserError(f"{path}: exists already. Choose another name, or overwrite it with --force.")


def until_interrupted(work: Coroutine[Any, Any, object]) -> bool:
    """Run to the end, or clean up on Ctrl-C, SIGTERM or SIGHUP. True when interrupted."""
    import asyncio
    import gc
    import signal

    # What is loaded by now stays, so no collection need walk a large seed. Trials' garbage must not pile up.
    gc.freeze()
    gc.set_threshold(2_000, 5, 5)

    async def guarded() -> bool:
        task = asyncio.ensure_future(work)
        for each in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            # A second signal must not break into the clean-up.
            asyncio.get_running_loop().add_signal_handler(each, lambda: task.cancelling() or task.cancel())
        await asyncio.wait([task])
        if not task.cancelled():
            task.result()
        return task.cancelled()

    return asyncio.run(guarded())
