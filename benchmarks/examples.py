"""The example games against OpenSpiel, and `ask` against `apply`. All play at random, on one core, by CPU time."""

import random
import time
from functools import partial

import pyspiel

from benchmarks._twins import ApplyingOthello, AskingPig
from benchmarks.harness import HERE
from rulewright import simulate, solve

EXAMPLES, TESTS = HERE.parent / "examples", HERE.parent / "tests" / "solver"
KUHN, LEDUC, OTHELLO = EXAMPLES / "poker/kuhn.py", EXAMPLES / "poker/leduc.py", EXAMPLES / "othello/othello.py"
SHARED = [
    ("Kuhn poker", KUHN, "kuhn_poker", 2),
    ("Leduc poker", LEDUC, "leduc_poker", 2),
    ("Hearts", EXAMPLES / "hearts/hearts.py", "hearts", 2),
    ("Othello", OTHELLO, "othello", 5),
    ("Backgammon", EXAMPLES / "backgammon/backgammon.py", "backgammon", 2),
    ("Connect Four", EXAMPLES / "connect_four/connect_four.py", "connect_four", 5),
]
TWINS = [
    ("Kuhn poker", KUHN, TESTS / "kuhn.py", {}),
    ("Leduc poker", LEDUC, TESTS / "leduc.py", {}),
    ("Pig", AskingPig, "pig", {"goal": 30}),
    ("Othello", OTHELLO, ApplyingOthello, None),
]
SECONDS, DEALS = 0.3, 8


def cpu_seconds(play, games):
    began = time.process_time()
    play(games)
    return time.process_time() - began


def games_a_second(play):
    """What a call costs before its first game is left out."""
    play(1)
    fixed, games = min(cpu_seconds(play, 1) for _ in range(2)), 100
    while (spent := cpu_seconds(play, games) - fixed) < SECONDS:
        games = int(games * min(30, 1.5 * SECONDS / max(spent, 0.001)))
    return games / min(spent, cpu_seconds(play, games) - fixed)


def ours(game):
    return games_a_second(lambda games: simulate(game, players="random", games=games, seed=1, jobs=1))


def dealt(game, generator):
    state = game.new_initial_state()
    while state.is_chance_node():
        state.apply_action(generator.choice(state.legal_actions()))
    return state


def theirs(name):
    """The faster of its two ways. Rollouts cannot begin before the deal, so its bots' cost of a deal is added."""
    game, generator = pyspiel.load_game(name), random.Random(1)
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(game.num_players())]
    root, deals = game.new_initial_state(), [dealt(game, generator) for _ in range(DEALS)]

    def by_bots(starts, games):
        for seed in range(games):
            pyspiel.evaluate_bots(starts[seed % len(starts)].clone(), bots, seed)

    def by_rollouts(games):
        """A search of one simulation values a state by playing all these games, wholly in C++."""
        evaluator = pyspiel.RandomRolloutEvaluator(max(1, games // DEALS), 1)
        for state in deals:
            pyspiel.MCTSBot(game, evaluator, 2, 1, 100, False, 1, False).mcts_search(state)

    whole = 1 / games_a_second(partial(by_bots, [root]))
    deal = max(0, whole - 1 / games_a_second(partial(by_bots, deals))) if root.is_chance_node() else 0
    return 1 / min(whole, deal + 1 / games_a_second(by_rollouts))


def measure(bench):
    rates = {}
    for title, game, name, least in SHARED:
        rates[game], other = ours(game), theirs(name)
        detail = f"{rates[game]:,.0f} games/s; OpenSpiel {other:,.0f}"
        bench.row(f"{title}, random, one core", rates[game] / other, "OpenSpiel's C++", detail, least=least)
    for title, asking, applying, values in TWINS:
        one, other = rates.get(asking) or ours(asking), ours(applying)
        bench.row(f"{title} with `ask`", one / other, "`apply`", f"{one:,.0f} games/s against {other:,.0f}", least=0.7)
        if values is not None:
            one, other = (solve(each, players="best", set=values).states for each in (asking, applying))
            bench.row(f"{title} with `ask`, states", one / other, "`apply`", f"{one:,} against {other:,}", most=1)
    for title, game in (("Bazaar", "bazaar"), ("Township", "township"), ("Five dice", "five_dice")):
        file = EXAMPLES / game / f"{game}.py"
        turns = ours(file) * simulate(file, games=1000, seed=1, jobs=1).mean_turns
        bench.row(f"{title}, random, one core", turns / bench.c_turns, "the C duel", f"{turns:,.0f} turns/s")
