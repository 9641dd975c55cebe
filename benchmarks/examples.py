"""The example games: Connect Four against OpenSpiel's C++, and both against the C duel."""

from benchmarks.envs import simulated_turns
from benchmarks.harness import HERE

EXAMPLES = HERE.parent / "examples"
CONNECT_FOUR, BAZAAR = EXAMPLES / "connect_four" / "connect_four.py", EXAMPLES / "bazaar" / "bazaar.py"


def measure(bench):
    import pyspiel

    # A search of one simulation values the empty board by playing all these random games, wholly in C++.
    games, game = 100_000, pyspiel.load_game("connect_four")
    search = pyspiel.MCTSBot(game, pyspiel.RandomRolloutEvaluator(games, 1), 2, 1, 100, False, 1, False)
    theirs = games / bench.seconds(lambda: search.mcts_search(game.new_initial_state()))
    for count in (100_000, 1_000_000):
        runs = [bench.command("simulate", CONNECT_FOUR, "--games", count, "--jobs", 1) for _ in range(3)]
        ours = max(count / run["seconds"] for run in runs)
        detail = f"{ours:,.0f} games/s; OpenSpiel {theirs:,.0f}"
        bench.row(
            f"{count:,} random Connect Four games, one core", ours / theirs, "OpenSpiel's C++ loop", detail, least=5
        )
    for seats, packs in ((2, 3), (4, 30)):
        turns = simulated_turns(BAZAAR, 300_000 // packs, jobs=1, set={"seats": seats, "packs": packs})
        job = f"Bazaar, {seats} seats and {12 * packs} cards, one core"
        bench.row(job, turns / bench.c_turns, "the C duel", f"{turns:,.0f} turns/s")
