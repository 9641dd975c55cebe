from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from rulewright import Variant
from rulewright.engine.dice import stream
from rulewright.engine.world import Mode


def odds(throw):
    """Each result's exact chance, and how many branches it took to find them."""
    game = Variant("pig").start(mode=Mode(enumerated=True))
    found, branches = Counter(), 0
    game._odometer.reset()
    while not branches or game._odometer.advance():
        result = throw(game.dice)
        found[result] += game._odometer.chance()
        branches += 1
    return dict(found), branches


def test_a_roll_to_hit_is_two_branches_and_not_a_hundred():
    assert odds(lambda dice: dice.at_least(16, 100)) == ({False: 0.15, True: 0.85}, 2)


@pytest.mark.parametrize(("ways", "expected"), [(-3, {False: 1}), (0, {False: 1}), (100, {True: 1}), (150, {True: 1})])
def test_a_sure_thing_is_one_branch(ways, expected):
    assert odds(lambda dice: dice.chance(ways)) == (expected, 1)


@given(st.lists(st.integers(0, 9), min_size=1, max_size=6).filter(any))
def test_weights_are_enumerated_in_proportion(weights):
    found, branches = odds(lambda dice: dice.weighted(weights))
    assert found == pytest.approx({index: weight / sum(weights) for index, weight in enumerate(weights) if weight})
    assert branches == len(found)


@given(st.integers(1, 40), st.integers(1, 12), st.integers(0, 3))
def test_a_divided_roll_has_one_branch_for_each_quotient(total, divisor, plus):
    found, branches = odds(lambda dice: dice.below_divided(total, divisor, plus))
    assert found == pytest.approx(odds(lambda dice: (dice.below(total) + plus) // divisor)[0])
    assert branches == len(found)


def test_later_rolls_may_depend_on_earlier_ones():
    found, _ = odds(lambda dice: dice.roll(dice.roll(2)))
    assert found == {1: 0.75, 2: 0.25}


def test_neighbouring_games_and_seats_have_unrelated_dice():
    dice, pairs = Variant("pig").start().dice, Counter()
    for index in range(3000):
        faces = []
        for key in (stream(1, index, 0), stream(1, index, 1), stream(1, index + 1, 0), stream(2, index, 0)):
            dice.seed(key)
            faces.append(dice.roll(3))
        pairs[tuple(faces)] += 1
    assert len(pairs) == 81
    assert chisquare(list(pairs.values())).pvalue > 0.001


def test_scripted_rolls_are_faces_and_must_fit_the_die():
    dice = Variant("pig").start(rolls=[16, 15, 7]).dice
    assert [dice.at_least(16, 100), dice.at_least(16, 100)] == [True, False]
    with pytest.raises(AssertionError, match="7, but the die is a d6"):
        dice.roll(6)
