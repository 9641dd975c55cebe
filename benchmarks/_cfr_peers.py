"""A peer's time until the two best replies gain under 1e-4 together: `python _cfr_peers.py METHOD GAME SECONDS`.

Building the game counts, and measuring the gain does not. It gives up after SECONDS.
"""

import json
import sys
import time
from contextlib import redirect_stdout

import LiteEFG
import pyspiel
from LiteEFG.baselines import DCFR, PCFR


def open_spiel(game):
    solver = pyspiel.CFRPlusSolver(game)
    return solver.evaluate_and_update_policy, lambda: pyspiel.nash_conv(game, solver.average_policy())


def lite_efg(game, predictive):
    graph, env = (PCFR if predictive else DCFR).graph(), LiteEFG.OpenSpielEnv(game, regenerate=True)
    env.set_graph(graph)
    if not predictive:
        average = graph.current_strategy("average-iterate")
        return lambda: graph.update_graph(env), lambda: sum(env.exploitability(average, "default"))

    def play_round():
        graph.update_graph(env)
        env.update_strategy(graph.current_strategy())

    return play_round, lambda: sum(env.exploitability(graph.current_strategy(), "linear-avg-iterate"))


def race(method, name, most_seconds):
    game, began = pyspiel.load_game(name), time.perf_counter()
    play_round, gain = open_spiel(game) if method == "openspiel" else lite_efg(game, method == "liteefg-pcfr")
    seconds, rounds, left = time.perf_counter() - began, 0, float("inf")
    while left >= 1e-4 and seconds < most_seconds:
        began, pause = time.perf_counter(), rounds + max(10, rounds // 10)
        while rounds < pause and seconds + time.perf_counter() - began < most_seconds:
            play_round()
            rounds += 1
        seconds += time.perf_counter() - began
        left = gain()
    return {"seconds": seconds, "rounds": rounds, "reached": left < 1e-4}


with redirect_stdout(sys.stderr):
    result = race(sys.argv[1], sys.argv[2], float(sys.argv[3]))
print(json.dumps(result))
