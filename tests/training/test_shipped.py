"""The trained players that ship. One that fails here has been left behind by the rules: train it again."""

from pathlib import Path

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


def test_a_file_of_format_1_from_an_earlier_trainer_plays_as_it_did():
    earlier = Path(__file__).with_name("kerplop_version_1.player")

    assert rulewright.solve("kerplop", players=earlier).value == pytest.approx(0.11242966, abs=1e-6)


def test_in_chronicle_it_beats_greedy_with_the_further_roles_and_finishes_its_games():
    setup = rulewright.Variant("chronicle").with_extras().template.with_lineup([["ranger", "warrior", "fate"]] * 2)
    against, alike = (
        rulewright.simulate("chronicle", setup=setup, players=players, games=200, seed=1)
        for players in ("trained,greedy", "trained")
    )

    assert against.outcomes["red"].low > 0.55 and alike.outcomes["unfinished"].rate < 0.02


@pytest.mark.parametrize("learner", ["predictor", "alchemist"])
def test_in_codefest_it_mixes_so_well_that_no_learner_scores_over_55_percent(learner):
    assert payoff("codefest", [learner, "trained"], 0, 10_000).high < 0.1
