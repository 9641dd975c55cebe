from pathlib import Path
from typing import Annotated

import typer

from rulewright.cli import options as o
from rulewright.cli.output import print_json, results, say

_DEEPEST_INDENT = 12


def command(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A replay, from `play --save`.")],
    verify: Annotated[bool, typer.Option("--verify", help="Play it again by today's rules, and compare.")] = False,
    game: o.GameFileOption = None,
    include: o.IncludeOption = None,
    as_json: o.JsonOption = False,
) -> None:
    """Show a saved game, each event under its cause."""
    from rich.text import Text

    from rulewright.runner.replays import replay
    from rulewright.screen import plain

    result = replay(file, verify=verify, game=game, include=include or ())
    if as_json:
        print_json(result)
    elif verify:
        say(result.difference or f"All {len(result.events):,} events are the same by today's rules.")
    else:
        say(f"{result.game}: {' against '.join(result.players)}, game {result.index} of seed {result.seed}", "bold")
        lines, depths, turn = [], dict[int | None, int]({None: -1}), None
        for event in result.events:
            if event.turn != turn:
                lines.append(plain(f"Turn {(turn := event.turn)}", "bold"))
            depths[event.id] = depth = min(depths[event.parent] + 1, _DEEPEST_INDENT)
            text = (
                f"{event.rule}: {event.text}" if event.type == "rule" else event.text + " (cancelled)" * event.cancelled
            )
            line = plain(f"{event.id:>6} {'  ' * depth}{text} ", "dim" if event.type == "rule" else "")
            lines.append(Text.assemble(line, plain("; ".join(map(str, event.changes)), "cyan")))
        results().print(Text("\n").join(lines), soft_wrap=True)
        say(f"Outcome: {result.outcome or 'left before the end'}, after {result.turns} turns.", "bold")
        if result.note:
            say(result.note)
    if result.verified is False:
        raise typer.Exit(1)
