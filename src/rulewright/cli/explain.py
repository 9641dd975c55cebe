from __future__ import annotations

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rulewright.cli import options as o
from rulewright.cli.output import print_json, results, say

if TYPE_CHECKING:
    from rich.table import Table

    from rulewright.lab.explain.explain import Account, Cause, Causes, Step

_LONGEST_CHAIN = 40


def command(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A replay, from `play --save`.")],
    event: Annotated[
        str | None, typer.Option(metavar="ID", help="Why did this happen? An id from `replay`, or words of its text.")
    ] = None,
    rule: Annotated[str | None, typer.Option(metavar="NAME", help="Did this rule act, and if not, why not?")] = None,
    turn: Annotated[int | None, typer.Option(metavar="T", help="With --rule. Default: the whole game.")] = None,
    game: o.GameFileOption = None,
    include: o.IncludeOption = None,
    as_json: o.JsonOption = False,
) -> None:
    """Ask a saved game why an event happened, or why a rule did not act."""
    from rulewright.lab.explain.explain import Causes, explain

    question: dict[str, Any] = {"event": event, "rule": rule, "turn": turn}
    with redirect_stdout(sys.stderr):
        result = explain(file, game=game, include=include or (), **question)
    if as_json:
        print_json(result)
    else:
        _show_causes(result) if isinstance(result, Causes) else _show_account(result)
        if result.difference:
            say(f"\nToday's rules do not play the game that was saved. {result.difference}", "red")
    if result.difference:
        raise typer.Exit(1)


def _grid() -> Table:
    from rich.table import Table

    grid = Table.grid(padding=(0, 2))
    grid.add_column(justify="right", no_wrap=True)
    grid.add_column(overflow="fold")
    return grid


def _add_steps(grid: Table, steps: list[Step], stop: Step | None = None) -> None:
    from rich.text import Text

    from rulewright.screen import plain

    for step in steps:
        result = "" if step.result is None else f"  \N{RIGHTWARDS ARROW} {step.result}"
        line = Text.assemble(plain(f"{step.place}:  ", "dim"), plain(step.source), plain(result, "green"))
        grid.add_row(plain("stopped at" * (step is stop), "dim"), line)
        if step.values:
            grid.add_row("", plain("    " + ", ".join(f"{k} = {v}" for k, v in step.values.items()), "green"))


def _add_cause(grid: Table, cause: Cause, mark: str = "") -> None:
    from rich.text import Text

    from rulewright.screen import plain

    if cause.type == "rule":
        name = f"{cause.rule}, held by {cause.held_by}" if cause.held_by else cause.rule
        told = Text.assemble(plain(name, "yellow"), plain(f": {cause.text}" * (cause.text != cause.rule)))
    else:
        told = plain(cause.text + " (cancelled)" * cause.cancelled, "bold")
    grid.add_row(plain(f"{mark}{cause.id}", "dim"), told)
    if cause.changes:
        grid.add_row("", plain("; ".join(map(str, cause.changes)), "cyan"))
    _add_steps(grid, cause.steps)
    if since := cause.since:
        grid.add_row("", plain(f"In play since turn {since.turn}, event {since.id}: {since.text}", "dim"))


def _show_causes(result: Causes) -> None:
    from rulewright.screen import plain

    chain, grid = result.chain, _grid()
    if len(chain) <= _LONGEST_CHAIN:
        say(f"Turn {chain[0].turn}: {result.summary}\n", "bold")
    for number, cause in enumerate(chain):
        if number < _LONGEST_CHAIN or number == len(chain) - 1:
            if any(each.since and each.since.id == cause.id for each in chain[:number]):
                grid.add_row("", plain(f"\nEarlier, in turn {cause.turn}:", "underline"))
            _add_cause(grid, cause, "because " if number else "")
        elif number == _LONGEST_CHAIN:
            grid.add_row("", plain(f"... {len(chain) - number - 1:,} more, which --json lists", "dim"))
    for heading, causes in (("Also decided in that turn:", result.decisions), ("It led to:", result.effects)):
        if causes:
            grid.add_row("", plain(f"\n{heading}", "underline"))
        for cause in causes[:_LONGEST_CHAIN]:
            _add_cause(grid, cause)
        if len(causes) > _LONGEST_CHAIN:
            grid.add_row("", plain(f"... {len(causes) - _LONGEST_CHAIN:,} more, which --json lists", "dim"))
    results().print(grid)
    if not result.followed:
        say("\nTo see each rule's lines and values too, give your files with --include or --game.", "dim")


def _show_account(result: Account) -> None:
    from rulewright.screen import plain

    if result.sentence:
        say(f"{result.rule}: {result.sentence}", "italic")
    say(f"{result.summary}\n", "bold")
    grid = _grid()
    for finding in result.findings:
        when = "" if result.turn else f"Turn {finding.turn}: "
        grid.add_row(plain(finding.reason, "yellow"), plain(when + finding.text))
        _add_steps(grid, finding.steps, finding.stop)
    if result.left_out:
        grid.add_row("", plain(f"... and {result.left_out:,} more", "dim"))
    results().print(grid)
