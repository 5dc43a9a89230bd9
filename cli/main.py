"""The `afterwrite` command. Commands import what they need when they run, so that --help is quick."""

import atexit
import gc
import sys
from typing import Annotated

import typer

from ..core.base.errors import UserError
from .addon import addon
from .audit import audit
from .check import check
from .common import EXIT_INTERRUPTED, EXIT_USAGE
from .demo import demo
from .diff import diff
from .doctor import doctor
from .explore import explore
from .importing import import_
from .init import init
from .journal import journal
from .mcp import mcp
from .merge import merge
from .pin import pin
from .review import review
from .run import run
from .saved import report, verify
from .schema import schema
from .serve import serve
from .sign import sign
from .streams import outlive_readers

_OBJECTS_PER_COLLECTION = 100_000
_OBJECTS_AT_START = 500_000

app = typer.Typer(
    help="The acceptance test for AI agents that write to business systems.",
    epilog="Exit status: 0 gate passed, 1 gate failed, 2 bad usage or file, 3 inconclusive.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
for _command in (
    demo,
    init,
    doctor,
    check,
    run,
    explore,
    serve,
    addon,
    verify,
    sign,
    diff,
    audit,
    report,
    journal,
    review,
    merge,
    pin,
    schema,
    mcp,
):
    app.command()(_command)
app.command("import")(import_)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"afterwrite {version('afterwrite')}")
        raise typer.Exit


@app.callback()
def start(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True)
    ] = False,
) -> None:
    pass


def _after_the_start(phase: str, facts: object) -> None:
    """Only once, since a command that runs trials sets a lower threshold of its own."""
    if gc.get_threshold()[0] == _OBJECTS_AT_START:
        gc.set_threshold(_OBJECTS_PER_COLLECTION, 2, 2)


def main() -> None:
    outlive_readers()
    # Searching the imported modules for garbage, as they load and again at exit, took a third of a short run.
    gc.set_threshold(_OBJECTS_AT_START, 2, 2)
    gc.callbacks.append(_after_the_start)
    atexit.register(gc.freeze)
    # Everything after the first "--" is the agent's command, which commands find in their context.
    words = sys.argv[1:]
    cut = words.index("--") if "--" in words else len(words)
    try:
        app(words[:cut], prog_name="afterwrite", obj=tuple(words[cut + 1 :]))
    except UserError as error:
        from ..report.text import visible

        print(visible(str(error)), file=sys.stderr)
        sys.exit(EXIT_USAGE)
    except KeyboardInterrupt:
        sys.exit(EXIT_INTERRUPTED)
