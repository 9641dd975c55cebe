"""What the lab's commands share: their options on skill, and the showing of a result."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from rulewright.cli.output import print_json, print_table, say

if TYPE_CHECKING:
    from rulewright.lab.balance.summary import Summarised, Table

SkillsOption = Annotated[
    str | None, Option("--skills", metavar="A,B", help="Players to check under in turn, the weakest first.")
]
MinutesOption = Annotated[
    float, Option("--minutes", metavar="M", help="Without --players: about how long to take on two cores.")
]
ChartOption = Annotated[Path | None, Option("--chart", metavar="FILE", help="Save the charts, as .svg or .html.")]
_MOST_RICH_ROWS = 200
"""Rich takes about a millisecond to lay out each cell."""


def check_chart(chart: Path | None) -> None:
    from rulewright.lab.balance.summary import check_chart

    check_chart(chart)


def show(result: Summarised, as_json: bool, chart: Path | None = None) -> None:
    if chart is not None:
        result.save_chart(chart)
    if as_json:
        print_json(result)
        return
    heading, parts = result.summary()
    say(heading, "bold")
    for number, part in enumerate(parts):
        if not (number and isinstance(part, str) and isinstance(parts[number - 1], str)):
            say()
        if isinstance(part, str):
            say(part)
        else:
            _show_table(part)


def _show_table(part: Table) -> None:
    from rulewright.screen import plain

    if len(part.rows) > _MOST_RICH_ROWS:
        rows = [[plain(header).plain for header in part.headers], *part.rows]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        print("\n".join("   ".join(map(str.rjust, row, widths)) for row in rows))
        return
    print_table(part.headers, *part.rows)
