"""Simulating KerPlop."""

from benchmarks.core import turns_a_second
from benchmarks.harness import HERE

RANDOM = "simulate", "kerplop", "--players", "random", "--jobs", 1, "--seed", 1
GAUNTLET = HERE.parent / "examples" / "kerplop" / "gauntlet.toml"


def measure(bench):
    for job, words, least in (
        ("KerPlop, random, one core", ("--games", 2_000_000), 0.35),
        ("KerPlop with the example pieces, random, one core", ("--games", 1_000_000, "--setup", GAUNTLET), None),
    ):
        ours = turns_a_second(bench, *RANDOM, *words)
        bench.row(job, ours / bench.c_turns, "C duel", f"{ours:,.0f} turns/s", least=least)
