from pathlib import Path
from typing import Annotated

import typer

from rulewright.cli import options as o
from rulewright.cli.output import outcomes_table, print_json, results, say, working

_TRIALS = "Games for each value of a parameter, which also sizes the other experiments. 0 leaves them out."


def command(
    game: o.GameArgument,
    out: Annotated[Path, typer.Option(metavar="FILE.html", help="Where to save the page.")] = Path("report.html"),
    games: o.GamesOption = 20_000,
    trials: Annotated[int | None, typer.Option(metavar="N", help=_TRIALS)] = None,
    players: o.PlayersOption = None,
    values: o.SetOption = None,
    preset: o.PresetOption = None,
    setup: o.SetupOption = None,
    include: o.IncludeOption = None,
    seed: o.SeedOption = None,
    jobs: o.JobsOption = None,
    as_json: o.JsonOption = False,
) -> None:
    """Write a page on a game's balance: who wins, why, and which parameters matter."""
    from rulewright.lab.report.report import report

    with working("Playing", games) as progress:
        result = report(
            game,
            out=out,
            games=games,
            trials=trials,
            players=players,
            set=o.assignments(values),
            preset=preset,
            setup=setup,
            include=include or (),
            seed=seed,
            jobs=jobs,
            progress=progress,
        )
    if as_json:
        print_json(result)
        return
    say(f"{result.game}: {result.games:,} games, seed {result.seed}\n", "bold")
    results().print(outcomes_table(result.outcomes, result.players))
    say(f"\n{result.verdict}", "bold")
    for cause in result.causes:
        say(f"- {cause.text}")
        if cause.command:
            say(f"  {cause.command}", "dim")
    count = len(result.findings)
    say(f"\nSaved as {out}, with {count or 'no'} lint finding{'s' * (count != 1)}.")
