import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from rulewright.stats.ratings import fit, ranks


def test_a_score_of_three_in_four_is_a_lead_of_191_points():
    ratings, _ = fit(np.array([[0, 75_000], [25_000, 0]], float))

    assert ratings[0] - ratings[1] == pytest.approx(400 * np.log10(3), abs=0.01)


@given(st.integers(2, 7).flatmap(lambda n: arrays(int, (n, n), elements=st.sampled_from([0, 1, 500_000, 10**6]))))
def test_ratings_are_finite_ignore_order_and_rank_as_total_points_do(wins):
    upper = np.triu(wins, 1)
    points = (upper + np.triu(10**6 - wins, 1).T).astype(float)

    ratings, margins = fit(points)

    assert np.isfinite([*ratings, *margins]).all() and (margins > 0).all()
    assert fit(points[::-1, ::-1])[0][::-1] == pytest.approx(ratings, abs=1e-3)
    totals = points.sum(axis=1)
    assert ranks(ratings) == [1 + (totals > total).sum() for total in totals]


def test_about_95_intervals_in_100_hold_the_true_rating():
    random, true, held = np.random.default_rng(1), np.linspace(-150, 150, 8), []
    chances = 1 / (1 + 10 ** ((true[None, :] - true[:, None]) / 400))
    for _ in range(300):
        wins = np.triu(random.binomial(60, chances), 1)
        ratings, margins = fit((wins + np.triu(60 - wins, 1).T).astype(float))
        held += list(abs(ratings - 1500 - true) < margins)

    assert 0.935 < np.mean(held) < 0.965


def test_a_bot_that_loses_every_game_does_not_widen_the_others_intervals():
    points = 100.0 * (1 - np.eye(4))
    with_loser = np.pad(points, (0, 1))
    with_loser[:4, 4] = 200

    assert fit(with_loser)[1][:4] == pytest.approx(fit(points)[1], rel=0.02)
