from typing import Annotated, Any

import typer

from rulewright.arena.limits import CONFINED, Limits
from rulewright.cli import contests as c
from rulewright.cli import options as o
from rulewright.cli.output import print_json, results, say, table, working

_LINES_SHOWN = 10


@o.picks_variant
def command(
    game: o.GameArgument,
    bot: Annotated[str, typer.Argument(metavar="BOT", help="Your bot's file, folder or zip.")],
    games: Annotated[int, typer.Option(metavar="N", help="Games against each bot that ships.")] = 200,
    seed: o.SeedOption = None,
    time: c.TimeOption = Limits.time,
    memory: c.MemoryOption = Limits.memory,
    sleep: c.SleepOption = Limits.sleep,
    best_reply: Annotated[
        bool, typer.Option("--best-reply", help="Solve for how well it can be beaten. This runs it unconfined.")
    ] = False,
    as_json: o.JsonOption = False,
    **options: Any,
) -> None:
    """Run your own bot under a contest's limits: will it be accepted, does it repeat, and how does it fare?"""
    from rulewright.arena.checking import check
    from rulewright.screen import plain

    with working("Checking") as progress:
        result = check(
            game,
            bot,
            games=games,
            seed=seed,
            time=time,
            memory=memory,
            sleep=sleep,
            best_reply=best_reply,
            progress=progress,
            **options,
        )
    if as_json:
        print_json(result)
        raise typer.Exit(1 if result.problems else 0)
    say(f"{result.name} at {result.game}, seed {result.seed}\n", "bold")
    if result.accepted:
        made = table("against", "wins", "losses", "draws", "mean payoff" if result.by_payoff else "score")
        for met in result.against:
            score = f"{met.mean_payoff:,.4g}" if result.by_payoff else f"{met.score:.0%}"
            made.add_row(plain(met.opponent or "nobody"), f"{met.wins:,}", f"{met.losses:,}", f"{met.draws:,}", score)
        results().print(made)
        say(f"\nIt uses {1_000 * result.cpu:,.2f} ms of CPU time a game, and may use {1_000 * time:,.0f}.")
    if result.printed:
        lines = result.printed.splitlines()
        say("It printed:" if len(lines) <= _LINES_SHOWN else "It began by printing:")
        say("".join(f"  {line[:200]}\n" for line in lines[:_LINES_SHOWN]), "dim")
    if not result.confined:
        say(f"It ran unconfined here. {CONFINED}", "dim")
    for verdict, question in ((result.accepted, "Accepted"), (result.repeats, "Repeats")):
        if verdict is not None:
            say(f"{question}: {'yes' if verdict else 'no'}", "bold green" if verdict else "bold red")
    for problem in result.problems:
        say(problem)
    if result.best_reply:
        say(f"\n{result.best_reply.words}")
    elif result.solve_command:
        say("\nTo see how well a player that knows it can do, add --best-reply.", "dim")
    raise typer.Exit(1 if result.problems else 0)
