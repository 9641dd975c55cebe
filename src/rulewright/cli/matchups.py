from typing import Annotated, Any

import typer

from rulewright.cli import options as o
from rulewright.cli.output import working
from rulewright.cli.studies import ChartOption, MinutesOption, SkillsOption, check_chart, show


@o.picks_variant
def command(
    game: o.GameArgument,
    games: Annotated[int, typer.Option(metavar="N", help="About the most games at any one skill.")] = 50_000,
    lineups: Annotated[int | None, typer.Option(metavar="N", help="If there are more lineups, sample so many.")] = None,
    repeats: o.RepeatsOption = False,
    open_hands: o.OpenHandsOption = False,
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
    """Give each role, or other lineup choice, a win rate across team compositions."""
    from rulewright.lab.balance.matchups import matchups

    check_chart(chart)
    with working("Playing") as progress:
        result = matchups(
            game,
            games=games,
            lineups=lineups,
            repeats=repeats,
            open_hands=open_hands,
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
