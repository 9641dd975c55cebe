"""How near `mcts` comes to the best play, with its usual settings.

Counting wins would take thousands of games. The solver knows what each choice gives away, and over a game these
losses add up, on average, to just the gap between the two chances of winning.
"""

from statistics import mean

import rulewright
from rulewright.runner.match import Match
from rulewright.runner.players import Player, Request, seated
from rulewright.runner.table import CompiledHost
from rulewright.solver.hints import Adviser


def shortfall(game, players, games, values=None):
    """In the first seat's chance of winning or, where it is sure to win, in turns."""
    variant, found = Request(game, players, set=values).resolve()
    seats, losses = [Player("outside", None), *found[1:]], []
    host, adviser = CompiledHost(variant, seated(variant, found[:1])[0], 0), Adviser(variant, seats)
    for index in range(games):
        match = Match(variant, seated(variant, seats), 1, index, recorder=None).run()
        host.begin(0, index)
        losses.append(0)
        while not match.game.over:
            worth = {a.action: a.chance if a.turns is None else -a.turns for a in adviser.advise(match.game, 0)}
            action = variant.catalogue.action.assemble(match.game._world, host.choose([0], [match.view(0)]).tolist())
            losses[-1] += max(worth.values()) - worth[action]
            match.submit(0, action)
            match.step()
            match.run()
    return mean(losses)


def test_it_comes_near_the_best_in_kerplop():
    assert shortfall("kerplop", "mcts", 16) < 0.12 * rulewright.solve("kerplop").value


def test_it_comes_near_the_best_in_pig_and_far_nearer_than_hold20():
    searching, plain = (shortfall("pig", [bot, "best"], 20, {"goal": 50}) for bot in ("mcts", "hold20"))

    assert searching < 0.02 and searching < plain / 3


def test_alone_in_pig_it_wastes_few_turns():
    values = {"goal": 50, "seats": 1}

    assert shortfall("pig", "mcts", 12, values) < 0.03 * rulewright.solve("pig", set=values).mean_turns


def test_it_beats_greedy_in_chronicle_from_the_weaker_side():
    options = {"setup": "skirmish", "seed": 1}
    plain = rulewright.simulate("chronicle", players="greedy", games=1_000, **options)
    searched = rulewright.simulate("chronicle", players="greedy,mcts", games=16, **options)

    assert plain.outcomes["blue"].high < 0.5 < searched.outcomes["blue"].rate
    assert searched.outcomes["blue"].low > plain.outcomes["blue"].high
