"""The solver against the Storm model checker, and how its time grows with the number of states."""

import json
import subprocess
import sys
from types import SimpleNamespace

from benchmarks.harness import HERE

MILLION, TEN_MILLION = 1_413, 4_476
"""The goals at which solitaire Pig has that many states."""

# A child inherits its parent's peak memory, so a small process stands between this one and the job.
WATCHER = """
import json, resource, subprocess, sys, time
began = time.perf_counter()
printed = json.loads(subprocess.check_output([sys.executable, *sys.argv[1:]]))
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
print(json.dumps(printed | {"whole": time.perf_counter() - began, "megabytes": peak}))
"""


def run(*words, repeat=1):
    """What the quickest of several processes prints, with its whole time and its peak memory."""
    command = [sys.executable, "-c", WATCHER, *map(str, words)]
    runs = [SimpleNamespace(**json.loads(subprocess.check_output(command))) for _ in range(repeat)]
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
