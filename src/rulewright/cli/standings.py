from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rulewright.cli import contests as c
from rulewright.cli import options as o
from rulewright.cli.output import print_json, print_table, say
from rulewright.engine.errors import InputError

if TYPE_CHECKING:
    from rulewright.arena.history import GameRow


def command(
    db: c.DbOption = Path("tournament.db"),
    pair: Annotated[
        tuple[str, str] | None, typer.Option(metavar="A B", help="List the games between two entrants.")
    ] = None,
    entrant: Annotated[str | None, typer.Option(metavar="NAME", help="List one entrant's games.")] = None,
    at: Annotated[int | None, typer.Option("--table", metavar="N", help="Which table has the game to save.")] = None,
    index: Annotated[int | None, typer.Option(metavar="K", help="Which of those games to save.")] = None,
    save: Annotated[Path | None, typer.Option(metavar="FILE", help="Save that game as a replay.")] = None,
    game: o.GameFileOption = None,
    include: o.IncludeOption = None,
    csv: c.CsvOption = None,
    html: c.HtmlOption = None,
    logs: c.LogsOption = None,
    as_json: o.JsonOption = False,
) -> None:
    """Show a tournament, finished or not, or take one game out of it as a replay. No bot is run."""
    from rulewright.arena.history import game_replay, games_with
    from rulewright.arena.standings import standings

    names = [*(pair or ()), *([] if entrant is None else [entrant])]
    if (names or at is not None) and (csv or html or logs):
        raise InputError("--csv, --html and --logs are for the whole tournament, so leave out --pair and the like.")
    if index is not None or save is not None or at is not None:
        if not (names or at is not None) or index is None or save is None:
            raise InputError("To take out a game, give all of --pair A B (or --table N), --index K and --save FILE.")
        from rulewright.engine.saving import check_destination
        from rulewright.runner.replays import REPLAY

        check_destination(save, REPLAY)
        replay = game_replay(db, names if at is None else at, index, game=game, include=include or ())
        replay.save(save)
        if as_json:
            print_json({"players": replay.players, "outcome": replay.outcome, "turns": replay.turns})
        else:
            say(f"Saved as {save}. `rulewright replay` shows it.")
    elif names and as_json:
        print_json({"games": games_with(db, *names)})
    elif names:
        _list_games(games_with(db, *names), bool(pair) and not standings(db).by_payoff)
    else:
        (print_json if as_json else c.show_results)(standings(db, csv=csv, html=html, logs=logs))


def _list_games(games: "list[GameRow]", is_duel: bool) -> None:
    if is_duel:
        rows = ((e.index, e.first, e.second, e.winner or "-", " and ".join(e.forfeits), e.turns) for e in games)
        print_table(("game", "first", "second", "winner", "forfeited", "turns"), *rows, right=5)
        return
    told = (
        (
            e.table,
            e.index,
            ", ".join(e.players),
            ", ".join(f"{x:g}" for x in e.payoffs or ()),
            " and ".join(e.forfeits),
            e.turns,
        )
        for e in games
    )
    print_table(("table", "game", "seats", "payoffs", "forfeited", "turns"), *told, right=5)
