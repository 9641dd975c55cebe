"""The solver against the Storm model checker, and how its time grows with the number of states."""

import json
import os
import subprocess
import sys
import time
from types import SimpleNamespace

from benchmarks.harness import HERE

MILLION, TEN_MILLION = 1_413, 4_476
"""The goals at which solitaire Pig has that many states."""


def run(*words, repeat=1):
    """What the quickest of several processes prints, with its whole time and its peak memory."""
    runs = []
    for _ in range(repeat):
        began = time.perf_counter()
        with subprocess.Popen([sys.executable, *map(str, words)], stdout=subprocess.PIPE) as process:
            printed = json.loads(process.stdout.read())
            peak = os.wait4(process.pid, 0)[2].ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
        runs.append(SimpleNamespace(**printed, whole=time.perf_counter() - began, megabytes=peak))
    return min(runs, key=lambda each: each.whole)


def solve_pig(goal, repeat=1):
    words = "solve", "pig", "--set", f"goal={goal}", "--set", "seats=1", "--json"
    return run("-m", "rulewright", *words, repeat=repeat)


def measure(bench):
    solve_pig(10)
    ours, storm = solve_pig(MILLION, repeat=3), run(HERE / "_storm_pig.py", MILLION, repeat=2)
    assert abs(ours.mean_turns / storm.mean_turns - 1) < 1e-5
    job = f"solve solitaire Pig, {ours.states:,} states"
    for part, what, other in (("", ours.seconds, storm.seconds), (", the whole command", ours.whole, storm.whole)):
        bench.row(job + part, other / what, "Storm's speed", f"{what:.2f} s against {other:.2f} s", least=2)
    detail = f"{ours.megabytes:.0f} MB against {storm.megabytes:.0f} MB"
    bench.row(job, ours.megabytes / storm.megabytes, "Storm's memory", detail, most=1)

    large = solve_pig(TEN_MILLION, repeat=3)
    job, detail = f"solve solitaire Pig, {large.states:,} states", f"{large.seconds:.1f} s, {large.megabytes:,.0f} MB"
    bench.row(job, large.seconds / ours.seconds, "the time for a million", detail, most=15)
