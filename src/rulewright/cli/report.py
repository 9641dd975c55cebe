from pathlib import Path
from typing import Annotated, Any

import typer

from rulewright.cli import options as o
from rulewright.cli.output import outcomes_table, print_json, print_table, results, say, working
from rulewright.cli.studies import MinutesOption, SkillsOption
from rulewright.stats.formatting import rate_cells

_OUT = "Where to save the page. Default: GAME-report.html, or GAME-SETUP-report.html."
_TRIALS = "Games for each value of a parameter, which also sizes the other experiments. 0 leaves them out."


@o.picks_variant
def command(
    game: o.GameArgument,
    out: Annotated[Path | None, typer.Option(metavar="FILE.html", help=_OUT)] = None,
    games: o.GamesOption = 20_000,
    trials: Annotated[int | None, typer.Option(metavar="N", help=_TRIALS)] = None,
    players: o.PlayersOption = None,
    skills: SkillsOption = None,
    minutes: MinutesOption = 1.0,
    seed: o.SeedOption = None,
    jobs: o.JobsOption = None,
    as_json: o.JsonOption = False,
    **options: Any,
) -> None:
    """Write a page on a game's balance: who wins, why, and which parameters matter."""
    from rulewright.lab.report.report import report
    from rulewright.lab.report.spread import spread_table

    names = [Path(each).stem.strip() for each in (game, options["setup"]) if each]
    out = out or Path("-".join([*names, "report.html"]))
    with working("Playing", games) as progress:
        result = report(
            game,
            out=out,
            games=games,
            trials=trials,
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
        return
    say(f"{result.game}: {result.games:,} games, seed {result.seed}\n", "bold")
    results().print(outcomes_table(result.outcomes, result.players))
    if result.scores:
        say()
        print_table(*spread_table(result.scores))
    if result.endings:
        say()
        print_table(
            ("ending", "games", "rate", "95% interval"),
            *((name, *rate_cells(each)) for name, each in result.endings.items()),
        )
    say(f"\n{result.verdict}", "bold")
    for cause in result.causes:
        say(f"- {cause.text}")
        if cause.command:
            say(f"  {cause.command}", "dim")
    notes = [*result.too_strong, *([result.skill_gap.text] if result.skill_gap else []), *result.skills.lines()]
    for number, note in enumerate(notes):
        say("\n" * (not number) + note)
    count = len(result.findings)
    say(f"\nSaved as {out}, with {count or 'no'} lint finding{'s' * (count != 1)}.")
