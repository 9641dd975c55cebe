from pathlib import Path
from typing import Annotated, Any

import typer

from rulewright.cli import options as o
from rulewright.cli.output import print_json, print_table, say, working
from rulewright.engine.saving import check_destination
from rulewright.stats.formatting import mean_range, mean_value


@o.picks_variant
def command(
    game: o.GameArgument,
    games: o.GamesOption = 10_000,
    players: o.PlayersOption = None,
    seed: o.SeedOption = None,
    jobs: o.JobsOption = None,
    interpreted: Annotated[bool, typer.Option("--interpreted", help="Run the rules as plain Python.")] = False,
    records: Annotated[Path | None, typer.Option(metavar="FILE.csv", help="Save a row for each game.")] = None,
    confine: o.ConfineOption = False,
    open_hands: o.OpenHandsOption = False,
    scheduler: o.SchedulerOption = None,
    as_json: o.JsonOption = False,
    **options: Any,
) -> None:
    """Play many games, and show how often each outcome comes up."""
    from rulewright.lab.display import simulation_tables
    from rulewright.lab.simulation import simulate

    if records is not None:
        from rulewright.lab.records import RECORDS

        check_destination(records, RECORDS)
    with working("Playing", games) as progress:
        result = simulate(
            game,
            games=games,
            players=players,
            seed=seed,
            confine=confine,
            open_hands=open_hands,
            jobs=jobs,
            scheduler=scheduler,
            interpreted=interpreted,
            records=records is not None,
            progress=progress,
            **options,
        )
    if records is not None and result.records is not None:
        result.records.save(records)
    if as_json:
        print_json(result)
        return
    if result.interrupted:
        say(f"Interrupted after {result.games:,} of {games:,} games.", "yellow")
    say(f"{result.game}: {result.games:,} games, seed {result.seed}\n", "bold")
    for number, rows in enumerate(simulation_tables(result)):
        if number:
            say()
        print_table(*rows)
    for name, mean in result.measures.items():
        say(f"{name}: {mean_value(mean)} on average ({mean_range(mean)})")
    speed = f"{result.turns / result.seconds:,.0f} turns/s in {result.seconds:.2f} s"
    say(f"\n{result.mean_turns:.2f} turns a game; {speed}; {result.engine}.")
    for player in {player.name: player for player in result.players}.values():
        how = "confined." if player.confined else "compiled." if player.compiled else f"as Python. {player.reason}"
        say(f"{player.name} ran {how}", "dim")
    if result.redone:
        say(
            f"{result.redone:,} games passed a limit of compiled code, such as 64 bits, and were interpreted.", "yellow"
        )
