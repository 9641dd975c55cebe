from typing import Annotated

import typer

from rulewright.cli import options as o
from rulewright.cli.output import working
from rulewright.cli.studies import show


def command(
    game: o.GameArgument,
    vary: o.VaryOption,
    target: Annotated[
        list[str], typer.Option(metavar="OUTCOME=RATE", help="Such as red=0.5 or role:mage=0.5. Repeatable.")
    ],
    tolerance: Annotated[float, typer.Option(metavar="RATE", help="How far from a target is good enough.")] = 0.01,
    games: Annotated[
        int | None, typer.Option(metavar="N", help="The most games to confirm a point. Default: to suit the tolerance.")
    ] = None,
    tries: Annotated[int, typer.Option(metavar="N", help="The most points to try.")] = 300,
    exact: o.ExactOption = False,
    memory: o.MemoryOption = None,
    open_hands: o.OpenHandsOption = False,
    repeats: o.RepeatsOption = False,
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
    """Find the values nearest the present ones that meet some targets. The exit status is 1 if there are none."""
    from rulewright.lab.balance.tune import tune

    with working("Tuning") as progress:
        result = tune(
            game,
            vary=vary,
            target=target,
            tolerance=tolerance,
            games=games,
            tries=tries,
            exact=exact,
            memory=memory,
            open_hands=open_hands,
            repeats=repeats,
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
    if not result.met:
        raise typer.Exit(1)
