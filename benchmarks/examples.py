"""The example games: Connect Four against OpenSpiel's C++, and both against the C duel."""

from benchmarks.core import openspiel_games_a_second, turns_a_second
from benchmarks.harness import HERE

EXAMPLES = HERE.parent / "examples"
CONNECT_FOUR, BAZAAR = EXAMPLES / "connect_four" / "connect_four.py", EXAMPLES / "bazaar" / "bazaar.py"


def measure(bench):
    theirs = openspiel_games_a_second(bench, "connect_four", 50_000)
    runs = [bench.command("simulate", CONNECT_FOUR, "--games", 10**6, "--jobs", 1) for _ in range(3)]
    ours = max(run["games"] / run["seconds"] for run in runs)
    detail = f"{ours:,.0f} games/s; OpenSpiel {theirs:,.0f}"
    bench.row("Connect Four, random, one core", ours / theirs, "OpenSpiel's C++ loop", detail, least=5)
    for seats, packs in ((2, 3), (4, 30)):
        turns = turns_a_second(
            bench,
            "simulate",
            BAZAAR,
            "--games",
            300_000 // packs,
            "--jobs",
            1,
            "--set",
            f"seats={seats}",
            "--set",
            f"packs={packs}",
        )
        job = f"Bazaar, {seats} seats and {12 * packs} cards, one core"
        bench.row(job, turns / bench.c_turns, "the C duel", f"{turns:,.0f} turns/s")
