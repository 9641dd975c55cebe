"""What compare, sweep, tune and matchups share: the showing of a result."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rulewright.cli.output import print_json, results, say, table

if TYPE_CHECKING:
    from rulewright.lab.balance.summary import Summarised, Table

_MOST_RICH_ROWS = 200
"""Rich takes about a millisecond to lay out each cell."""


def show(result: Summarised, as_json: bool) -> None:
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
    made = table(*part.headers)
    for row in part.rows:
        made.add_row(*map(plain, row))
    results().print(made)
