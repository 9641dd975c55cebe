import random
from array import array
from fractions import Fraction
from math import inf

import numpy as np
import pytest

from rulewright.stats.formatting import mean_range, percent
from rulewright.stats.intervals import Mean, t95
from rulewright.stats.sums import WIDTH, Sums, accumulate


@pytest.mark.parametrize(
    ("freedom", "published"), [(1, 12.706), (2, 4.303), (5, 2.571), (30, 2.042), (120, 1.980), (1000, 1.962)]
)
def test_student_s_t_is_that_of_the_tables(freedom, published):
    assert t95(freedom) == pytest.approx(published, abs=5e-4)


def test_a_mean_of_two_values_has_student_s_interval_and_one_of_a_single_value_has_no_bounds():
    assert Mean.among(np.array([1, 3])).high == pytest.approx(2 + 12.7062, abs=1e-4) == Mean.of(4, 10, 2).high
    assert Mean.among(np.array([7])) == Mean(7, -inf, inf)
    assert mean_range(Mean.of(7, 49, 1)) == "too few games to say"


def test_a_small_spread_around_a_large_mean_is_not_lost():
    draw, floats = random.Random(1), array("d", [0] * WIDTH)
    values = [1e9 + draw.random() for _ in range(1000)]
    for value in values:
        accumulate(floats, 0, value)

    sums = Sums.read(len(values), floats, 0)

    assert sums.total == sum(map(Fraction, values))
    assert sums.variance == pytest.approx(np.var(values, ddof=1), rel=1e-6)


def test_what_may_happen_is_never_shown_as_impossible_or_certain():
    shown = [percent(rate) for rate in (0, 1e-6, 0.004, 0.5, 1 - 1e-6, 1)]

    assert shown == ["0.0%", "under 0.01%", "0.40%", "50.0%", "over 99.99%", "100.0%"]
