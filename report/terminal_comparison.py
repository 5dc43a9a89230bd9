"""A comparison of two runs in the terminal."""

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..core.evidence.comparison import Comparison
from . import comparison as words
from .language import Language
from .summary import differences
from .text import visible

_COLOURS = {"worse": "red", "better": "green", "no_worse": "green", "same": ""}


def show_comparison(console: Console, comparison: Comparison, t: Language) -> None:
    for side, facts in words.runs(comparison, t):
        console.print(visible(f"{side}: {facts}"), soft_wrap=True)
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for heading in words.head(t):
        table.add_column(heading, overflow="fold")
    for change in comparison.scenarios:
        cells = (Text(visible(cell)) for cell in words.row(change, t))
        table.add_row(*cells, style=_COLOURS.get(change.trend, "yellow"))
    if comparison.scenarios:
        console.print(table)
    for heading, lines in words.details(comparison, t):
        console.print(visible(heading), style="bold", soft_wrap=True)
        console.print(visible("".join(f"  {' '.join(line.split())}\n" for line in lines)), soft_wrap=True)
    for heading, names in differences(comparison, t):
        console.print(visible(f"{heading}: {', '.join(names)}"))
    for each in comparison.cautions:
        line = f"{t('Warning', 'Achtung')}: {t(each.message, each.message_de)}"
        console.print(visible(line), style="yellow", soft_wrap=True)
    if outcome := comparison.outcome:
        console.print(t.of(words.OUTCOMES[outcome]), style=f"bold {_COLOURS.get(outcome, 'yellow')}")
