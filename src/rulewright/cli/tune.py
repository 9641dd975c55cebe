from typing import Annotated, Any

import typer

from rulewright.cli import options as o
from rulewright.cli.output import working
from rulewright.cli.studies import ChartOption, MinutesOption, SkillsOption, check_chart, show


@o.picks_variant
def command(
    game: o.GameArgument,
    vary: o.VaryOption,
    target: Annotated[
        list[str],
        typer.Option(
            metavar="WHAT=VALUE", help="Such as red=0.5, role:mage=0.5, payoff:red=30 or lead:red=0. Repeatable."
        ),
    ],
    tolerance: Annotated[
        float | None,
        typer.Option(metavar="X", help="How far from a target is good enough. Default: 0.01, or to suit the payoffs."),
    ] = None,
    games: Annotated[
        int | None, typer.Option(metavar="N", help="The most games to confirm a point. Default: to suit the tolerance.")
    ] = None,
    tries: Annotated[int, typer.Option(metavar="N", help="The most points to try.")] = 300,
    exact: o.ExactOption = False,
    memory: o.MemoryOption = None,
    open_hands: o.OpenHandsOption = False,
    repeats: o.RepeatsOption = False,
    players: o.PlayersOption = None,
    skills: SkillsOption = None,
    minutes: MinutesOption = 1.0,
    chart: ChartOption = None,
    seed: o.SeedOption = None,
    jobs: o.JobsOption = None,
    scheduler: o.SchedulerOption = None,
    as_json: o.JsonOption = False,
    **options: Any,
) -> None:
    """Find the values nearest the present ones that meet some targets. The exit status is 1 if there are none."""
    from rulewright.lab.balance.tune import tune

    check_chart(chart)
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
            skills=skills,
            minutes=minutes,
            seed=seed,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
            **options,
        )
    show(result, as_json, chart)
    if not result.met:
        raise typer.Exit(1)
