from pathlib import Path
from typing import Annotated, Any

from typer import Option

from rulewright.cli import options as o
from rulewright.cli.output import errors, print_json, print_table, say, working
from rulewright.engine.shell import shell_words
from rulewright.stats.formatting import figure

BAR = 30


@o.picks_variant
def command(
    game: o.GameArgument,
    out: Annotated[Path | None, Option(metavar="FILE.player", help="Where to save it. Default: GAME.player.")] = None,
    minutes: Annotated[float | None, Option(metavar="M", help="How long to train. Default: 2.")] = None,
    games: Annotated[int | None, Option(metavar="N", help="Train for so many games, which a seed repeats.")] = None,
    from_: Annotated[str | None, Option("--from", metavar="FILE", help="Go on from this player, or `trained`.")] = None,
    seed: o.SeedOption = None,
    jobs: o.JobsOption = None,
    as_json: o.JsonOption = False,
    **options: Any,
) -> None:
    """Train a player by self-play, and save it as a file that can take a seat."""
    from rulewright.lab.training import ALONE, CurvePoint, train

    def versus(rival: str) -> str:
        return rival if rival == ALONE else f"against {rival}"

    def within(mean: float, margin: float) -> str:
        return f"{figure(mean, 2 * margin)} ± {figure(margin, 2 * margin)}"

    def tell(rival: str, point: CurvePoint) -> None:
        line = f"After {point.games:,} games: a payoff of {figure(point.payoff, 2 * point.margin)} {versus(rival)}."
        errors().print(line, style="dim", markup=False, highlight=False)

    with working("Training") as progress:
        length: Any = {"minutes": minutes, "games": games}
        result = train(
            game, out=out, from_=from_, seed=seed, jobs=jobs, progress=progress, on_point=tell, **length, **options
        )
    if as_json:
        print_json(result)
        return
    say(f"{result.game}: {result.games:,} games of self-play in {result.seconds:.0f} s, seed {result.seed}\n", "bold")
    if result.adapted:
        say(f"{from_} was trained on other rules, and has been adapted to these.\n")
    if result.curve:
        least, most = (extreme(point.payoff for point in result.curve) for extreme in (min, max))
        rows = [
            (
                f"{point.games:,}",
                within(point.payoff, point.margin),
                ("█" * (1 + round((BAR - 1) * (point.payoff - least) / (most - least or 1)))).ljust(BAR),
            )
            for point in result.curve
        ]
        print_table(("games", f"payoff {versus(result.yardstick)}", ""), *rows)
        say()
    if len(result.against) > 1:
        means = [(name, within(mean, result.margins[name])) for name, mean in result.against.items()]
        print_table(("against", "mean payoff"), *means)
        say()
    file = shell_words([str(result.file)])
    saved = "Stopped early, and saved" if result.interrupted else "Saved"
    say(f"{saved} {file}. Seat it with --players, or go on with --from {file}.")
