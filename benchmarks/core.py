"""Simulating the duel and Pig, and starting up."""

import os
import subprocess

from benchmarks.harness import HERE

DUEL = "simulate", "codefest", "--players", "brute,mystic", "--seed", 1
AXELROD = """
import sys, time, axelrod
turns, began = int(sys.argv[1]), time.perf_counter()
for seed in range(200_000 // turns):
    axelrod.Match((axelrod.TitForTat(), axelrod.Random()), turns=turns, seed=seed).play()
print(200_000 / (time.perf_counter() - began))
"""


def turns_a_second(bench, *words, repeat=5):
    runs = [bench.command(*words) for _ in range(repeat)]
    return max(run["turns"] / run["seconds"] for run in runs)


def measure_duel(bench):
    one, two = (turns_a_second(bench, *DUEL, "--games", 2_000_000 * jobs, "--jobs", jobs) for jobs in (1, 2))
    bench.row("Codefest, compiled, one core", one / bench.c_turns, "C duel", f"{one:,.0f} turns/s", least=0.5)
    bench.row("Codefest, compiled, two cores", two / one, "one core", f"{two:,.0f} turns/s", least=1.7)


def measure_python_bots(bench):
    players = f"{HERE / 'bots' / 'copycat.py'},{HERE / 'bots' / 'chancer.py'}"
    words = "simulate", "codefest", "--players", players, "--seed", 1, "--games", 20_000, "--jobs", 1
    ours = turns_a_second(bench, *words, repeat=3)
    job = "Codefest, two bots as Python, one core"
    bench.row(job, ours / bench.c_turns, "C duel", f"{ours:,.0f} turns/s", least=1 / 250)
    # Axelrod brings PyTorch with it, and so is kept out of our lock file.
    if python := os.environ.get("AXELROD_PYTHON"):
        for turns, which, least in (40, "as long as ours", 2), (200, "of its usual length", None):
            theirs = max(float(subprocess.check_output([python, "-c", AXELROD, str(turns)])) for _ in range(2))
            detail = f"its bare matches of {turns} turns, {which}: {theirs:,.0f} turns/s"
            bench.row(job, ours / theirs, "Axelrod", detail, least=least)


def measure_pig(bench):
    import pyspiel

    game = pyspiel.load_game("pig")
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in (0, 1)]

    def play_theirs():
        for seed in range(20_000):
            pyspiel.evaluate_bots(game.new_initial_state(), bots, seed)

    theirs = 20_000 / bench.seconds(play_theirs)
    runs = [bench.command("simulate", "pig", "--players", "random", "--games", 10**6, "--jobs", 1) for _ in range(3)]
    ours = max(run["games"] / run["seconds"] for run in runs)
    bench.row("Pig, random, one core", ours / theirs, "OpenSpiel", f"{ours:,.0f} to {theirs:,.0f} games/s", least=5)


def measure_starting(bench):
    warm = bench.seconds(lambda: bench.command(*DUEL, "--games", 1000))
    cold = bench.seconds(lambda: bench.command(*DUEL, "--games", 1000, cache=bench.empty_cache()), repeat=2)
    helping = bench.seconds(lambda: bench.python("-m", "rulewright", "--help"))
    for job, seconds, most in (
        ("`simulate`, warm", warm, 4),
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
