"""Simulating the duel and Pig, and starting up."""

import os
import subprocess

from benchmarks.harness import HERE

DUEL = "simulate", "codefest", "--players", "brute,mystic", "--seed", 1
AXELROD = """
import time, axelrod
def turns_a_second():
    began = time.perf_counter()
    for seed in range(500):
        axelrod.Match((axelrod.TitForTat(), axelrod.Random()), seed=seed).play()
    return 500 * axelrod.DEFAULT_TURNS / (time.perf_counter() - began)
print(max(turns_a_second() for _ in range(3)))
"""


def turns_a_second(bench, *words, repeat=3):
    runs = [bench.command(*words) for _ in range(repeat)]
    return max(run["turns"] / run["seconds"] for run in runs)


def openspiel_games_a_second(bench, name, games):
    """Its fastest way. A search of one simulation values the first state by playing all these games, wholly in C++."""
    import pyspiel

    game = pyspiel.load_game(name)
    search = pyspiel.MCTSBot(game, pyspiel.RandomRolloutEvaluator(games, 1), 2, 1, 100, False, 1, False)
    return games / bench.seconds(lambda: search.mcts_search(game.new_initial_state()))


def measure_duel(bench):
    one, two = (turns_a_second(bench, *DUEL, "--games", 2_000_000 * jobs, "--jobs", jobs) for jobs in (1, 2))
    bench.row("Codefest, compiled, one core", one / bench.c_turns, "C duel", f"{one:,.0f} turns/s", least=0.8)
    bench.row("Codefest, compiled, two cores", two / one, "one core", f"{two:,.0f} turns/s", least=1.7)


def measure_python_bots(bench):
    players = f"{HERE / 'bots' / 'copycat.py'},{HERE / 'bots' / 'chancer.py'}"
    words = "simulate", "codefest", "--players", players, "--seed", 1, "--games", 20_000, "--jobs", 1
    runs = [bench.command(*words) for _ in range(3)]
    assert not any(player["compiled"] for player in runs[0]["players"])
    ours = max(run["turns"] / run["seconds"] for run in runs)
    job = "Codefest, two bots as Python, one core"
    bench.row(job, ours / bench.c_turns, "C duel", f"{ours:,.0f} turns/s", least=1 / 250)
    # Axelrod brings PyTorch with it, and so is kept out of our lock file.
    if python := os.environ.get("AXELROD_PYTHON"):
        theirs = float(subprocess.check_output([python, "-c", AXELROD]))
        detail = f"{ours:,.0f} turns/s; its bare matches of 200 turns, {theirs:,.0f}"
        bench.row(job, ours / theirs, "Axelrod", detail, least=2)


def measure_pig(bench):
    theirs = openspiel_games_a_second(bench, "pig", 50_000)
    runs = [bench.command("simulate", "pig", "--players", "random", "--games", 10**6, "--jobs", 1) for _ in range(3)]
    ours = max(run["games"] / run["seconds"] for run in runs)
    detail = f"{ours:,.0f} games/s; OpenSpiel {theirs:,.0f}"
    bench.row("Pig, random, one core", ours / theirs, "OpenSpiel's C++ loop", detail, least=5)


def measure_starting(bench):
    warm = bench.seconds(lambda: bench.command(*DUEL, "--games", 1000))
    cold = bench.seconds(lambda: bench.command(*DUEL, "--games", 1000, cache=bench.empty_cache()), repeat=1)
    helping = bench.seconds(lambda: bench.python("-m", "rulewright", "--help"))
    for job, seconds, most in (
        ("`simulate`, warm", warm, 2.5),
        ("`simulate`, cold", cold, 25),
        ("`--help`", helping, None),
    ):
        bench.row(
            f"Start to finish: {job}", seconds / bench.import_numba, "import numba", f"{seconds:.2f} s", most=most
        )


def measure(bench):
    measure_duel(bench)
    measure_python_bots(bench)
    measure_pig(bench)
    measure_starting(bench)
