from typing import Annotated

import typer

from rulewright.cli import options as o
from rulewright.cli.output import print_json, say, working


def command(
    game: o.GameArgument,
    games: o.GamesOption = 20_000,
    players: o.PlayersOption = None,
    values: o.SetOption = None,
    preset: o.PresetOption = None,
    setup: o.SetupOption = None,
    include: o.IncludeOption = None,
    seed: o.SeedOption = None,
    jobs: o.JobsOption = None,
    strict: Annotated[bool, typer.Option("--strict", help="Exit with 1 on any finding.")] = False,
    as_json: o.JsonOption = False,
) -> None:
    """Look for design faults: bad odds, unused rules, unfair seats, endless games and levels that cannot be won."""
    from rulewright.lab.report.lint import lint

    with working("Playing", games) as progress:
        result = lint(
            game,
            games=games,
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
    else:
        count = len(result.findings)
        say(f"{result.game}: {count or 'no'} finding{'s' * (count != 1)}, seed {result.seed}", "bold")
        for finding in result.findings:
            say(f"\n{finding.code}" + f"  {finding.file}:{finding.line}" * bool(finding.file), "yellow")
            say(f"  {finding.summary}")
            if finding.command:
                say(f"  {finding.command}", "dim")
        if result.broken:
            say("\nThe other checks need games that can be played through. Mend this, and run lint again.", "red")
    if result.broken or (strict and result.findings):
        raise typer.Exit(1)
