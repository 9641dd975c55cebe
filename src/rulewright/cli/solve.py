from typing import Annotated

import typer

from rulewright.cli import options as o
from rulewright.cli.output import print_json, results, say, table, working


def command(
    game: o.GameArgument,
    players: o.PlayersOption = None,
    values: o.SetOption = None,
    preset: o.PresetOption = None,
    setup: o.SetupOption = None,
    include: o.IncludeOption = None,
    open_hands: o.OpenHandsOption = False,
    error: Annotated[float, typer.Option(metavar="E", help="How far out a chance may be.")] = 1e-9,
    memory: o.MemoryOption = None,
    jobs: Annotated[int | None, typer.Option("--jobs", hidden=True)] = None,
    as_json: o.JsonOption = False,
) -> None:
    """Work out the exact chance of each outcome. A seat named `best` is optimised; by default every seat is."""
    from rulewright.runner.workers import chosen_jobs
    from rulewright.screen import plain
    from rulewright.solver.solving import solve

    chosen_jobs(jobs)  # Taken so that scripts can give every command the same options. Solving uses one core.
    with working("Solving"):
        result = solve(
            game,
            players=players,
            set=o.assignments(values),
            preset=preset,
            setup=setup,
            include=include or (),
            open_hands=open_hands,
            error=error,
            memory=memory,
        )
    if as_json:
        print_json(result)
        return
    say(f"{result.game}: {' against '.join(result.players)}{', with open hands' * open_hands}\n", "bold")
    chances, seated = table("outcome", "chance", "in full"), dict(zip(result.seats, result.players, strict=True))
    for name, chance in result.outcomes.items():
        label = f"{name} ({seated[name]})" if name in seated else name
        chances.add_row(plain(label), f"{chance:.3%}", f"{chance:.10f}" if not 0 < chance < 1e-6 else f"{chance:.4e}")
    results().print(chances)
    turns = "The game may never end" if result.mean_turns is None else f"{result.mean_turns:,.8f} turns on average"
    say(f"\n{turns}; {result.states:,} states in {result.seconds:.2f} s; error at most {result.error:.1e}.")
    if result.error > error:
        say(
            f"The error could not be brought down to {error:g}: play can go on so long that rounding adds up.", "yellow"
        )
