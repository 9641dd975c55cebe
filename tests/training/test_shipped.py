"""The trained players that ship. One that fails here has been left behind by the rules: train it again."""

import pytest

import rulewright


def payoff(game, players, seat, games):
    result = rulewright.simulate(game, players=players, games=games, seed=1)
    assert (result.engine, result.redone) == ("compiled", 0)
    return result.payoffs[seat]


def test_in_pig_it_beats_hold20():
    assert payoff("pig", "trained,hold20", 0, 20_000).low > payoff("pig", "hold20", 0, 20_000).mean


def test_in_kerplop_it_wins_nearly_as_often_as_the_best():
    best = rulewright.solve("kerplop").value

    assert rulewright.solve("kerplop", players="trained").value == pytest.approx(0.975 * best, abs=0.025 * best)


@pytest.mark.parametrize("learner", ["predictor", "alchemist"])
def test_in_codefest_it_mixes_so_well_that_no_learner_scores_over_55_percent(learner):
    assert payoff("codefest", [learner, "trained"], 0, 10_000).high < 0.1
