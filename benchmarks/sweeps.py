"""A sweep of many small points, against one plain simulation of the same number of games."""

import time

import rulewright

POINTS = 1_000


def _speeds(game, players, parameter, first, games):
    """The parameter is one whose range hardly changes the games, so that turns are alike on both sides."""
    vary = {parameter: range(first, first + POINTS)}
    rulewright.simulate(game, players=players, games=1)
    best = {}
    for _ in range(3 if games >= 10_000 else 1):
        for name, run in (
            ("sweep", lambda: rulewright.sweep(game, players=players, vary=vary, games=games, seed=1)),
            ("simulate", lambda: rulewright.simulate(game, players=players, games=POINTS * games, seed=1)),
        ):
            began = time.perf_counter()
            turns = run().turns
            best[name] = max(best.get(name, 0), turns / (time.perf_counter() - began))
    return best["sweep"], best["simulate"]


def measure(bench):
    for game, players, parameter, first, games in (
        ("codefest", None, "max_turns", 1_000, 10_000),
        ("kerplop", "random", "max_turns", 1_000, 10_000),
        ("chronicle", "random", "max_rounds", 100, 500),
    ):
        swept, plain = _speeds(game, players, parameter, first, games)
        job = f"sweep {game}, {POINTS:,} points of {games:,} games"
        detail = f"{swept:,.0f} turns/s, with all preparation"
        bench.row(job, swept / plain, "simulate", detail, least=0.8 if games == 10_000 else None)
