"""The solver on a game of tens of millions of positions. It takes minutes, and most of 8 GB."""

from benchmarks.harness import HERE
from benchmarks.solver import run


def measure(bench):
    game = HERE.parent / "examples" / "connect_four" / "connect_four.py"
    solved = run("-m", "rulewright", "solve", game, "--set", "columns=6", "--set", "rows=4", "--memory", "8", "--json")
    assert solved.outcomes["second"] == 1
    job = f"solve Connect Four, 6 columns and 4 rows, {solved.states:,} states"
    bench.row(job, solved.whole / 60, "one minute", "the second seat wins", most=5)
    bench.row(job, solved.megabytes / 1e3, "one GB", "the process's peak", most=8)
