from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rulewright.cli import options as o
from rulewright.cli.output import print_json, print_table, say, working
from rulewright.stats.formatting import percent

if TYPE_CHECKING:
    from rulewright.solver.solving import Solution


@o.picks_variant
def command(
    game: o.GameArgument,
    players: o.PlayersOption = None,
    open_hands: o.OpenHandsOption = False,
    error: Annotated[float, typer.Option(metavar="E", help="How far out a chance or a payoff may be.")] = 1e-9,
    strategy: Annotated[Path | None, typer.Option(metavar="FILE.csv", help="Save the play that was found.")] = None,
    memory: o.MemoryOption = None,
    jobs: o.JobsOption = None,
    as_json: o.JsonOption = False,
    **options: Any,
) -> None:
    """Work out exact chances and payoffs. A seat named `best` is optimised; by default every seat is."""
    from rulewright.solver.solving import solve

    with working("Solving"):
        result = solve(
            game,
            players=players,
            open_hands=open_hands,
            error=error,
            memory=memory,
            jobs=jobs,
            strategy=strategy,
            **options,
        )
    if as_json:
        print_json(result)
        return
    say(f"{result.game}: {' against '.join(result.players)}{', with open hands' * open_hands}\n", "bold")
    _print_figures(result)
    hidden = result.information_sets is not None or result.low is not None
    if result.opening and (hidden or result.scored or strategy or any(len(each.mix) > 1 for each in result.opening)):
        say()
        rows = [(each.seat, each.situation, _mix(each.mix)) for each in result.opening]
        print_table(("seat", "at its first decision", "plays"), *rows, right=3)
    _print_remarks(result, error)
    if strategy:
        say(f"The strategy is in {strategy}.")


def _in_full(number: float) -> str:
    return f"{number:.4e}" if 0 < abs(number) < 1e-6 else f"{number:,.10f}"


def _mix(mix: dict[str, float]) -> str:
    played = {action: share for action, share in mix.items() if share >= 0.00005}
    return "; ".join(f"{action} {percent(share)}" if len(played) > 1 else action for action, share in played.items())


def _print_figures(result: "Solution") -> None:
    seated = {seat: f"{seat} ({player})" for seat, player in zip(result.seats, result.players, strict=True)}
    for heading, chances, labels in (("outcome", result.outcomes, seated), ("ending", result.endings, {})):
        rows = [(labels.get(name, name), percent(chance, 3), _in_full(chance)) for name, chance in chances.items()]
        if rows:
            print_table((heading, "chance", "in full"), *rows)
            say() if result.endings and heading == "outcome" else None
    if result.scored:
        say()
        payoffs = (0.0 if abs(payoff) <= min(result.error, 1e-12) else payoff for payoff in result.payoffs)
        print_table(("seat", "mean payoff"), *zip(seated.values(), map(_in_full, payoffs), strict=True))


def _print_remarks(result: "Solution", aim: float) -> None:
    turns = "The game may never end" if result.mean_turns is None else f"{result.mean_turns:,.8f} turns on average"
    size = f"{result.states:,} states"
    if result.information_sets is not None:
        size += f" and {result.information_sets:,} information sets"
    bound = f"; error at most {result.error:.1e}" * (result.low is None)
    say(f"\n{turns}; {size} in {result.seconds:.2f} s{bound}.")
    if result.exploitability is not None:
        gain = f"{result.exploitability:.6f}" if result.exploitability > 1e-3 else f"{result.exploitability:.1e}"
        say(f"Exploitability {gain}: the mean of what each seat could gain by its best reply.")
    if result.turn_limit and result.outcomes.get("unfinished"):
        say("The game's limit on turns or rounds can be reached, and is counted in.")
    if result.low is not None and result.high is not None:
        say(
            "The game has too many histories for an exact best reply. The best mean payoff without cheating is from "
            f"{result.low:.6f} to {result.high:.6f}{'' if result.scored else ', where a win is 1 and a loss -1'}. The "
            "upper end takes open hands. The lower is that of the play above, which `best` follows when seated."
        )
    elif result.error > aim * max(1.0, *map(abs, result.payoffs)):
        say(f"The error could not be brought down to {aim:g}. The bound above still holds.", "yellow")
