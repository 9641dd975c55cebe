import signal
from pathlib import Path
from typing import Annotated, Any

import typer

from rulewright.cli import options as o
from rulewright.cli.output import working
from rulewright.cli.studies import show
from rulewright.engine.errors import RulewrightError


@o.picks_variant
def command(
    game: o.GameArgument,
    vary: o.VaryOption,
    games: Annotated[int, typer.Option(metavar="N", help="How many games to play at each point.")] = 10_000,
    csv: Annotated[Path | None, typer.Option(metavar="FILE.csv", help="Save each point as it finishes.")] = None,
    chart: Annotated[Path | None, typer.Option(metavar="FILE", help="Save a chart, as .svg or .html.")] = None,
    exact: o.ExactOption = False,
    memory: o.MemoryOption = None,
    open_hands: o.OpenHandsOption = False,
    players: o.PlayersOption = None,
    seed: o.SeedOption = None,
    jobs: o.JobsOption = None,
    scheduler: o.SchedulerOption = None,
    as_json: o.JsonOption = False,
    **options: Any,
) -> None:
    """Show how games end at each point of a grid of parameters."""
    from rulewright.lab.balance.sweep import sweep

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with working("Sweeping") as progress:
            result = sweep(
                game,
                vary=vary,
                games=games,
                csv=csv,
                chart=chart,
                exact=exact,
                memory=memory,
                open_hands=open_hands,
                players=players,
                seed=seed,
                jobs=jobs,
                scheduler=scheduler,
                progress=progress,
                **options,
            )
    except RulewrightError as error:
        if (finished := getattr(error, "finished", None)) and finished.points:
            show(finished, as_json)
        raise
    show(result, as_json)
