"""How near `mcts` comes to the best play, with its usual settings.

Counting wins would take thousands of games. The solver knows what each choice gives away, and over a game these
losses add up, on average, to just the gap between the two chances of winning.
"""

from pathlib import Path
from statistics import mean

import pytest

import rulewright
from rulewright import Game, Param
from rulewright.players.mcts import Mcts
from rulewright.runner.match import Match
from rulewright.runner.players import Player, Request, seated
from rulewright.runner.table import CompiledHost
from rulewright.solver.hints import Adviser

CONNECT_FOUR = Path(__file__).parents[2] / "examples" / "connect_four" / "connect_four.py"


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


@pytest.mark.slow
def test_it_comes_near_the_best_in_pig_and_far_nearer_than_hold20():
    searching, plain = (shortfall("pig", [bot, "best"], 20, {"goal": 50}) for bot in ("mcts", "hold20"))

    assert searching < 0.02 and searching < plain / 3


@pytest.mark.slow
def test_alone_in_pig_it_wastes_few_turns():
    values = {"goal": 50, "seats": 1}

    assert shortfall("pig", "mcts", 12, values) < 0.03 * rulewright.solve("pig", set=values).mean_turns


def test_it_beats_greedy_in_chronicle_even_with_the_side_that_must_take_blows_to_close_in():
    searched = rulewright.simulate("chronicle", players="mcts,greedy", games=50, set={"mcts.simulations": 32}, seed=1)

    assert searched.outcomes["red"].low > 0.5


class Roads(Game[int]):
    """Three forks. Each left turn adds 1 to the score, give or take 3. The payoff is {shift} + {scale} times that."""

    seats, menu_size = 1, 2
    scale, shift = Param(1, most=10**6), Param(0, least=-(10**6))
    forks: int
    score: int

    def apply(self, action):
        self.score += action + self.dice.between(-3, 3) * action
        self.forks += 1
        if self.forks == 3:
            self.win(0)
        self.end_turn()

    def payoff(self, seat):
        return self.shift + self.scale * self.score / 1_000


@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (10**6, 0), (1_000, -500), (1_000, 500)])
def test_it_maximises_payoff_on_any_scale(scale, shift):
    values = {"scale": scale, "shift": shift, "mcts.simulations": 400}
    payoff = rulewright.simulate(Roads, players="mcts", games=300, seed=1, set=values).payoffs[0].mean

    assert (payoff - shift) * 1_000 / scale == pytest.approx(3, abs=0.6)


class Lazy(Mcts):
    simulations = Param(1)


@pytest.mark.parametrize("simulations", [16, 64, 256])
def test_four_times_the_work_wins_clearly(simulations):
    values = {"lazy.simulations": simulations, "mcts.simulations": 4 * simulations, "mcts.guided": 0}
    result = rulewright.simulate(CONNECT_FOUR, players=[Lazy, "mcts"], games=80, seed=1, set=values)

    assert result.outcomes["second"].low > 0.5
