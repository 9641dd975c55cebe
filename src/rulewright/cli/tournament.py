from pathlib import Path
from typing import Annotated, Any

import typer

from rulewright.arena.limits import Limits
from rulewright.cli import contests as c
from rulewright.cli import options as o
from rulewright.cli.output import errors, print_json, say, working


@o.picks_variant
def command(
    game: o.GameArgument,
    entries: Annotated[
        list[str], typer.Argument(metavar="ENTRY...", help="A folder or zip of entrants, a bot's file or a bot's name.")
    ],
    games: Annotated[
        int | None, typer.Option(metavar="N", help="Games for each pair or table. Default: as before, or 200.")
    ] = None,
    db: c.DbOption = Path("tournament.db"),
    drop: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Take an entrant out. Repeatable.")] = None,
    seed: o.SeedOption = None,
    dice_from: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Use the dice of the contest in this database.")
    ] = None,
    jobs: o.JobsOption = None,
    time: c.TimeOption = Limits.time,
    memory: c.MemoryOption = Limits.memory,
    sleep: c.SleepOption = Limits.sleep,
    trust: Annotated[bool, typer.Option("--trust", help="Run the bots unconfined, with all your rights.")] = False,
    csv: c.CsvOption = None,
    html: c.HtmlOption = None,
    logs: c.LogsOption = None,
    as_json: o.JsonOption = False,
    **options: Any,
) -> None:
    """Hold a contest between confined bots. Run it again to resume it, or to add entries or games."""
    from rulewright.arena.tournament import tournament
    from rulewright.screen import plain

    with working("Playing") as progress:
        result = tournament(
            game,
            entries,
            games=games,
            db=db,
            drop=drop or (),
            seed=seed,
            dice_from=dice_from,
            jobs=jobs,
            time=time,
            memory=memory,
            sleep=sleep,
            trust=trust,
            csv=csv,
            html=html,
            logs=logs,
            progress=progress,
            **options,
        )
    for note in result.notes:
        errors().print(plain(note, "yellow"), soft_wrap=True)
    if result.skipped:
        errors().print(plain(f"Not entrants, and left out: {', '.join(result.skipped)}", "yellow"), soft_wrap=True)
    if result.edited:
        told = f"Edited during the run, so run the same command again: {', '.join(result.edited)}"
        errors().print(plain(told, "yellow"), soft_wrap=True)
    if as_json:
        print_json(result)
    else:
        c.show_results(result)
        kept = f"{result.played - result.new_games:,} were already in {db}"
        played = f"Played {result.new_games:,} games in {result.seconds:.1f} s"
        say(f"\n{played}; {kept if result.played > result.new_games else f'they are kept in {db}'}.", "dim")
    if result.interrupted:
        raise typer.Exit(130)
    if any(trouble.name is None for trouble in result.troubles):
        raise typer.Exit(1)
