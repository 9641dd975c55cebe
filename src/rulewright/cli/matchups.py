from typing import Annotated

import typer

from rulewright.cli import options as o
from rulewright.cli.output import working
from rulewright.cli.studies import show


def command(
    game: o.GameArgument,
    games: Annotated[int, typer.Option(metavar="N", help="About how many games to play in all.")] = 50_000,
    lineups: Annotated[int | None, typer.Option(metavar="N", help="If there are more lineups, sample so many.")] = None,
    repeats: o.RepeatsOption = False,
    open_hands: o.OpenHandsOption = False,
    players: o.PlayersOption = None,
    values: o.SetOption = None,
    preset: o.PresetOption = None,
    setup: o.SetupOption = None,
    include: o.IncludeOption = None,
    seed: o.SeedOption = None,
    jobs: o.JobsOption = None,
    scheduler: o.SchedulerOption = None,
    as_json: o.JsonOption = False,
) -> None:
    """Give each role, or other lineup choice, a win rate across team compositions."""
    from rulewright.lab.balance.matchups import matchups

    with working("Playing") as progress:
        result = matchups(
            game,
            games=games,
            lineups=lineups,
            repeats=repeats,
            open_hands=open_hands,
            players=players,
            set=o.assignments(values),
            preset=preset,
            setup=setup,
            include=include or (),
            seed=seed,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
        )
    show(result, as_json)
