from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulewright import InputError, compare, simulate
from rulewright.lab.balance.sequential import lasting_interval


@pytest.mark.parametrize(("a", "b", "verdict"), [(560, 500, "a"), (500, 530, "b"), (500, 500, "too close")])
def test_the_verdict_names_the_variant_that_is_better_for_the_first_seat(tug, a, b, verdict):
    result = compare(tug, a={"edge": a}, b={"edge": b}, seed=1)
    assert (result.verdict, result.settled) == (verdict, True)
    assert result.low < (a - b) / 1000 < result.high


def test_identical_variants_meet_the_same_dice_and_are_soon_called_too_close(tug):
    for seed in range(10):
        result = compare(tug, seed=seed)
        assert (result.verdict, result.difference) == ("too close", 0)
        assert result.games < 2000


def test_equal_variants_on_unrelated_dice_are_told_apart_no_more_often_than_the_error_rate(tug):
    results = [compare(tug, b={"wasted": 1}, margin=0.05, confidence=0.8, seed=seed, jobs=1) for seed in range(100)]
    assert sum(result.verdict != "too close" for result in results) <= 20
    assert len({result.difference for result in results}) > 50


def test_the_interval_survives_repeated_looks_where_an_ordinary_one_does_not():
    dice, looks, ours, ordinary = np.random.RandomState(1), [int(20 * 1.5**k) for k in range(12)], 0, 0
    for _ in range(100):
        gaps = dice.choice([-1, 0, 1], looks[-1], p=[0.2, 0.5, 0.3])
        ends = [lasting_interval(Counter(gaps[:n].tolist()), 0.95) for n in looks]
        ours += any(not low <= 0.1 <= high for low, high in ends)
        ordinary += any(abs(gaps[:n].mean() - 0.1) > 1.96 * gaps[:n].std() / n**0.5 for n in looks)
    assert ours <= 0.05 * 100 < ordinary / 3


@given(st.dictionaries(st.sampled_from([-1, -0.5, 0, 0.5, 1]), st.integers(1, 10**9), min_size=1))
def test_the_interval_holds_the_mean_that_was_seen(counts):
    low, high = lasting_interval(counts, 0.95)
    assert -1 <= low <= sum(value * count for value, count in counts.items()) / sum(counts.values()) <= high <= 1


def test_shared_dice_find_a_difference_in_far_fewer_games(tug):
    shared = compare(tug, a={"edge": 520}, seed=3)
    unrelated = compare(tug, a={"edge": 520, "wasted": 1}, seed=3)
    assert shared.verdict == unrelated.verdict == "a"
    assert 5 * shared.games < unrelated.games


def test_a_game_that_nobody_wins_counts_as_half(tug):
    result = compare(tug, a={"draws": 1000}, b={"edge": 300}, seed=1)
    assert (result.verdict, result.a.score, result.a.outcomes["first"].count) == ("a", 0.5, 0)


def test_each_side_plays_the_games_that_simulate_would_on_any_number_of_cores(tug):
    result = compare(tug, a={"edge": 505}, seed=4, jobs=1, least=3000)
    assert result == compare(tug, a={"edge": 505}, seed=4, jobs=3, least=3000)
    assert result.games >= 3000
    assert result.a.outcomes == simulate(tug, set={"edge": 505}, games=result.games, seed=4).outcomes


def test_the_limit_of_games_leaves_it_unsettled(tug):
    result = compare(tug, b={"wasted": 1}, games=150, seed=1)
    assert (result.verdict, result.settled, result.games) == ("too close", False, 150)
    assert "Too close to tell" in result._repr_html_()


def test_a_side_s_own_value_beats_the_shared_one(tug):
    result = compare(tug, set={"edge": 0, "EDGE": 0}, a={"edge": 1000}, seed=1)
    assert (result.a.score, result.b.score) == (1, 0)


def test_setups_can_be_compared(tug, tmp_path, cli):
    (tmp_path / "oxen.toml").write_text('teams = [["ox", "ox"], ["goat", "hare"]]')
    answer = cli("compare", tug, "--b-setup", "oxen.toml", "--set", "ox=100", "--seed", 1, "--json").json
    assert (answer["verdict"], answer["b"]["label"]) == ("b", "--setup oxen.toml")
    assert answer["games"] >= 100


def test_players_can_be_compared(tug, tmp_path):
    (tmp_path / "stubborn.py").write_text(
        "from rulewright import Bot\nfrom rulewright.pig import Choice\n"
        "class Stubborn(Bot):\n    def choose(self, view):\n        return Choice.ROLL\n"
    )
    result = compare("pig", a_players=[tmp_path / "stubborn.py", "hold20"], b_players="hold20", seed=1)
    assert (result.verdict, result.a.players) == ("b", ["stubborn", "hold20"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"b": {"egde": 1}}, "Variant b: There is no parameter called 'egde'. Did you mean edge"),
        ({"a": {"edge": 1001}}, "Variant a: edge must be from 0 to 1,000"),
        ({"margin": float("nan")}, "--margin must be between 0 and 1"),
        ({"confidence": 95}, "--confidence must be"),
        ({"least": 0}, "--least must be"),
    ],
)
def test_bad_input_is_refused_before_any_work(tug, no_play, options, message):
    with pytest.raises(InputError, match=message):
        compare(tug, **options)
