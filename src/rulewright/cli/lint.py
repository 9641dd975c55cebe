from typing import Annotated, Any

import typer

from rulewright.cli import options as o
from rulewright.cli.output import print_json, say, working
from rulewright.cli.studies import MinutesOption, SkillsOption


@o.picks_variant
def command(
    game: o.GameArgument,
    games: o.GamesOption = 20_000,
    players: o.PlayersOption = None,
    skills: SkillsOption = None,
    minutes: MinutesOption = 1.0,
    seed: o.SeedOption = None,
    jobs: o.JobsOption = None,
    strict: Annotated[bool, typer.Option("--strict", help="Exit with 1 on any finding.")] = False,
    as_json: o.JsonOption = False,
    **options: Any,
) -> None:
    """Look for design faults: bad odds, unused rules, unfair seats, degenerate play and levels that cannot be won."""
    from rulewright.lab.report.lint import lint

    with working("Playing", games) as progress:
        result = lint(
            game,
            games=games,
            players=players,
            skills=skills,
            minutes=minutes,
            seed=seed,
            jobs=jobs,
            progress=progress,
            **options,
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
        for number, line in enumerate([] if result.broken else result.skills.lines()):
            say("\n" * (not number) + line)
        if result.broken:
            say("\nThe other checks need games that can be played through. Mend this, and run lint again.", "red")
    if result.broken or (strict and result.findings):
        raise typer.Exit(1)
