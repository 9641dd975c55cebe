"""Trains a player for four of the examples with `train`'s own settings, and measures each, in about 25 minutes."""

import rulewright
from benchmarks._rivals import BOARD_GAMES, EXAMPLES, duel

FEWEST_SIMULATIONS, HANDICAP = 1_000, 10
"""OpenSpiel's search gets at least so many, and so many times our CPU time."""


def trained(bench, game, minutes):
    file = bench.folder / f"{game.stem}.player"
    result = rulewright.train(game, out=file, minutes=minutes, seed=1)
    return str(file), f"{minutes} minutes, {result.games:,} games"


def measure_board_game(bench, name, minutes, games):
    game = BOARD_GAMES[name][0]
    player, length = trained(bench, game, minutes)
    trial = duel(game, name, player, FEWEST_SIMULATIONS, 4)
    theirs = int(FEWEST_SIMULATIONS * max(1, 1.1 * HANDICAP * trial.our_seconds / trial.their_seconds))
    result = duel(game, name, player, theirs, games)
    detail = f"{length}; {result}; its {theirs:,} simulations"
    bench.row(f"{name}, trained", result.score, "the games against OpenSpiel's MCTS", detail, least=0.75)


def measure(bench):
    dice = EXAMPLES / "five_dice" / "five_dice.py"
    player, length = trained(bench, dice, 4)
    mean = rulewright.simulate(dice, players=player, games=50_000, seed=1).payoffs[0]
    bench.row("five dice, trained", mean.mean, "a point", f"{length}; ±{mean.high - mean.mean:.1f}", least=235)

    leduc = EXAMPLES / "poker" / "leduc.py"
    player, length = trained(bench, leduc, 2)
    exploitability = rulewright.solve(leduc, players=player).exploitability
    bench.row("Leduc, trained: exploitability", exploitability, "an ante", length, most=0.25)

    measure_board_game(bench, "connect_four", 4, 200)
    measure_board_game(bench, "othello", 8, 40)
