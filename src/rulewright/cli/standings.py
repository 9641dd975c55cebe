from pathlib import Path
from typing import Annotated

import typer

from rulewright.cli import contests as c
from rulewright.cli import options as o
from rulewright.cli.output import print_json, results, say, table
from rulewright.engine.errors import InputError


def command(
    db: c.DbOption = Path("tournament.db"),
    pair: Annotated[
        tuple[str, str] | None, typer.Option(metavar="A B", help="List the games between two entrants.")
    ] = None,
    index: Annotated[int | None, typer.Option(metavar="K", help="Which game of the pair to save.")] = None,
    save: Annotated[Path | None, typer.Option(metavar="FILE", help="Save that game as a replay.")] = None,
    game: o.GameFileOption = None,
    include: o.IncludeOption = None,
    csv: c.CsvOption = None,
    html: c.HtmlOption = None,
    logs: c.LogsOption = None,
    as_json: o.JsonOption = False,
) -> None:
    """Show a tournament, finished or not, or take one game out of it as a replay. No bot is run."""
    from rulewright.arena.results import game_replay, pairing_games, standings
    from rulewright.screen import plain

    if pair and (csv or html or logs):
        raise InputError("--csv, --html and --logs are for the whole tournament, so leave out --pair.")
    if index is not None or save is not None:
        if not pair or index is None or save is None:
            raise InputError("To take out a game, give all of --pair A B, --index K and --save FILE.")
        from rulewright.engine.saving import check_destination
        from rulewright.runner.replays import REPLAY

        check_destination(save, REPLAY)
        replay = game_replay(db, *pair, index, game=game, include=include or ())
        replay.save(save)
        if as_json:
            print_json({"players": replay.players, "outcome": replay.outcome, "turns": replay.turns})
        else:
            say(f"Saved as {save}. `rulewright replay` shows it.")
    elif pair and as_json:
        print_json({"games": pairing_games(db, *pair)})
    elif pair:
        made = table("game", "first", "second", "winner", "forfeited", "turns", right=5)
        for row in pairing_games(db, *pair):
            words = row.index, row.first, row.second, row.winner or "-", " and ".join(row.forfeits), row.turns
            made.add_row(*map(plain, words))
        results().print(made)
    else:
        (print_json if as_json else c.show_results)(standings(db, csv=csv, html=html, logs=logs))
