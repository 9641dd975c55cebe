from pathlib import Path
from typing import Annotated, Any

import typer

from rulewright.cli import options as o
from rulewright.cli.output import working
from rulewright.cli.studies import ChartOption, MinutesOption, SkillsOption, check_chart, show


@o.picks_variant
def command(
    game: o.GameArgument,
    a: Annotated[list[str] | None, typer.Option("--a", metavar="NAME=VALUE", help="For variant a. Repeatable.")] = None,
    b: Annotated[list[str] | None, typer.Option("--b", metavar="NAME=VALUE", help="For variant b. Repeatable.")] = None,
    a_setup: Annotated[Path | None, typer.Option(metavar="FILE.toml", help="Variant a's own setup.")] = None,
    b_setup: Annotated[Path | None, typer.Option(metavar="FILE.toml", help="Variant b's own setup.")] = None,
    a_players: Annotated[str | None, typer.Option(metavar="A,B", help="Variant a's own players.")] = None,
    b_players: Annotated[str | None, typer.Option(metavar="A,B", help="Variant b's own players.")] = None,
    a_preset: Annotated[str | None, typer.Option(metavar="NAME", help="Variant a's own preset.")] = None,
    b_preset: Annotated[str | None, typer.Option(metavar="NAME", help="Variant b's own preset.")] = None,
    margin: Annotated[
        float | None,
        typer.Option(metavar="X", help="A difference too small to matter. Default: 0.01, or to suit the payoffs."),
    ] = None,
    confidence: Annotated[float, typer.Option(metavar="RATE", help="How sure the verdict must be.")] = 0.95,
    least: Annotated[
        int | None,
        typer.Option(metavar="N", help="The fewest games of each. Default: 100; 10,000 with scores."),
    ] = None,
    games: Annotated[int, typer.Option(metavar="N", help="The most games of each.")] = 10_000_000,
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
    """Play two variants on the same dice, until it is clear which is better for the first seat."""
    from rulewright.lab.balance.compare import compare

    check_chart(chart)
    with working("Comparing") as progress:
        result = compare(
            game,
            a=o.assignments(a, "--a"),
            b=o.assignments(b, "--b"),
            a_setup=a_setup,
            b_setup=b_setup,
            a_players=a_players,
            b_players=b_players,
            a_preset=a_preset,
            b_preset=b_preset,
            margin=margin,
            confidence=confidence,
            least=least,
            games=games,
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
