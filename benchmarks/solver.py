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
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
print(json.dumps(printed | {"whole": time.perf_counter() - began, "megabytes": peak}))
"""


def run(*words, repeat=1):
    """What the quickest of several processes prints, with its whole time and its peak memory."""
    command = [sys.executable, "-c", WATCHER, *map(str, words)]
    runs = [SimpleNamespace(**json.loads(subprocess.check_output(command))) for _ in range(repeat)]
    return min(runs, key=lambda each: each.whole)


def solve_pig(goal, *more, repeat=1):
    words = "solve", "pig", "--set", f"goal={goal}", "--set", "seats=1", "--json", *more
    return run("-m", "rulewright", *words, repeat=repeat)


def measure(bench):
    solve_pig(500)
    ours, storm = solve_pig(MILLION, repeat=3), run(HERE / "_storm_pig.py", MILLION, repeat=2)
    assert abs(ours.mean_turns / storm.mean_turns - 1) < 1e-5
    job, detail = f"solve solitaire Pig, {ours.states:,} states", f"{ours.whole:.2f} s against {storm.whole:.2f} s"
    bench.row(f"{job}, the whole command", storm.whole / ours.whole, "Storm's speed", detail, least=4)
    detail = f"{ours.megabytes:.0f} MB against {storm.megabytes:.0f} MB"
    bench.row(job, ours.megabytes / storm.megabytes, "Storm's memory", detail, most=1)
    one, two = (solve_pig(MILLION, "--jobs", jobs, repeat=3).seconds for jobs in (1, 2))
    bench.row(f"{job}, two cores", one / two, "one core", f"{two:.2f} s against {one:.2f} s", least=1.5)

    large = solve_pig(TEN_MILLION, repeat=2)
    job, detail = f"solve solitaire Pig, {large.states:,} states", f"{large.seconds:.1f} s, {large.megabytes:,.0f} MB"
    bench.row(job, large.seconds / ours.seconds, "the time for a million", detail, most=15)
    bench.row(job, large.megabytes * 1e6 / large.states, "one byte for each state", "the process's peak", most=100)

    bracket = run("-m", "rulewright", "solve", "codefest", "--players", "best,mystic", "--json", repeat=2)
    detail = f"from {bracket.low:.6f} to {bracket.high:.6f}"
    bench.row("bracket the best reply to Codefest's mystic", bracket.whole, "one second", detail, most=60)
