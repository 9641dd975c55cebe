import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated, Any

import typer

from rulewright.cli import options as o
from rulewright.cli.output import print_json, results, say


@o.picks_variant
def command(
    game: o.GameArgument,
    players: o.PlayersOption = None,
    seed: o.SeedOption = None,
    index: Annotated[int | None, typer.Option(metavar="K", help="Play game K of this seed's simulation.")] = None,
    save: Annotated[Path | None, typer.Option(metavar="FILE", help="Save the game as a replay.")] = None,
    confine: o.ConfineOption = False,
    open_hands: o.OpenHandsOption = False,
    as_json: o.JsonOption = False,
    **options: Any,
) -> None:
    """Play one game in the terminal. Name `human` for each seat that you want; with none, watch the bots."""
    from rulewright.lab.playing import play

    with redirect_stdout(sys.stderr if as_json else sys.stdout):
        result = play(
            game,
            players=players,
            seed=seed,
            confine=confine,
            open_hands=open_hands,
            index=index,
            save=save,
            console=results(),
            **options,
        )
        if save is not None:
            say(f"Saved as {save}.", "dim")
    if as_json:
        print_json(result)
