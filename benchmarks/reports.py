"""What a report's statistics, and records, cost beside plain `simulate`."""

from functools import partial

import rulewright
from rulewright.lab.report.census_notes import CensusCollector
from rulewright.runner.players import Request, seated
from rulewright.runner.simulator import Simulator

GAMES = {"pig": 1_000_000, "codefest": 1_500_000, "kerplop": 3_000_000, "chronicle": 30_000}


def simulator(game, collector):
    variant, players = Request(game).resolve()
    return Simulator(variant, seated(variant, players), collector=collector)


def measure(bench):
    for game, games in GAMES.items():
        players = Request(game).variant().game_class.default_players
        options = {"game": game, "games": games, "seed": 1, "jobs": 1, "players": players}
        plain = bench.seconds(partial(rulewright.simulate, **options))
        counted = bench.seconds(lambda options=options: rulewright.report(trials=0, **options).html())
        detail = f"{games:,} games in {counted:.2f} s against {plain:.2f} s"
        bench.row(f"a report's statistics, {game}", counted / plain, "simulate's time", detail, most=2)
        audited, bare = (
            bench.seconds(partial(simulator(game, s).play, 1, 0, games // 10)) for s in (CensusCollector, None)
        )
        bench.row(f"one game with every rule audited, {game}", audited / bare, "a plain game's time")
        if game == "codefest":
            kept = bench.seconds(partial(rulewright.simulate, records=True, **options))
            bench.row(f"records, {game}", kept / plain, "simulate's time", f"{kept:.2f} s")
    rulewright.report("chronicle", players="random", games=10, seed=1)
    whole = bench.seconds(lambda: rulewright.report("chronicle", players="random", seed=1), repeat=1)
    plain = bench.seconds(lambda: rulewright.simulate("chronicle", games=20_000, seed=1))
    bench.row("a whole report under random, chronicle", whole / plain, "simulate's time", f"{whole:.1f} s")
