import math
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulewright import InputError, matchups, simulate, tune
from rulewright.lab.balance.search import Goal, Search
from rulewright.lab.scores import Estimate


def test_it_finds_the_value_and_confirms_it_on_a_fresh_seed(tug):
    result = tune(tug, set={"edge": 680}, vary="heave=-8..8", target="first=0.5", seed=1)
    assert (result.met, result.set, result.present, result.exhaustive) == (True, {"heave": -3}, {"heave": 0}, True)
    (first,) = result.targets
    assert 0.49 <= first.low < first.rate < first.high <= 0.51
    assert first.before[0] == pytest.approx(0.68, abs=0.02)
    games = sum(rate.count for rate in result.outcomes.values())
    assert result.fresh_seed != result.seed
    assert (
        result.outcomes == simulate(tug, set={"edge": 680, "heave": -3}, games=games, seed=result.fresh_seed).outcomes
    )


@pytest.mark.parametrize(("now", "nearest"), [(0, 4), (9, 4), (11, 16), (20, 16)])
def test_of_two_answers_it_takes_the_nearer(tug, now, nearest):
    result = tune(
        tug, set={"edge": 436, "hump": now}, vary="hump=0..20", target={"first": 0.5}, tolerance=0.005, seed=2
    )
    assert result.set == {"hump": nearest}


@pytest.mark.parametrize("seed", range(5))
def test_a_fine_parameter_ends_truly_within_the_tolerance_on_the_near_side(tug, seed):
    result = tune(tug, set={"edge": 900}, vary="edge=0..1000", target="second=60%", seed=seed)
    assert result.met
    assert 397 <= result.set["edge"] <= 410
    assert result.tried < 60


def test_values_that_meet_the_target_are_left_alone(tug):
    result = tune(tug, vary=["edge=0..1000", "heave=-8..8"], target="first=0.5", seed=1)
    assert (result.set, result.tried) == (result.present, 1)
    assert "already" in result.message


def test_two_targets_are_met_at_once(tug):
    result = tune(tug, vary=["edge=0..1000:5", "draws=0..1000:5"], target=["first=0.6", "draw=0.2"], seed=1)
    draws, edge = result.set["draws"] / 1000, result.set["edge"] / 1000
    assert result.met
    assert (draws, (1 - draws) * edge) == pytest.approx((0.2, 0.6), abs=0.01)


@pytest.mark.parametrize(
    ("vary", "rate", "closest", "advice"),
    [
        ("heave=0..3", 0.9, 3, "No values in these ranges can meet the targets. The rate stays below 90.0%"),
        ("heave=-8..8", 0.542, 1, "No values in these ranges can meet the targets. One step jumps over"),
        ("edge=600..1000", 0.5, 600, "No values that meet the targets were found in"),
    ],
)
def test_it_says_so_when_no_value_can_and_gives_the_closest(tug, vary, rate, closest, advice):
    result = tune(tug, vary=vary, target={"first": rate}, seed=1)
    assert not result.met
    assert advice in result.message
    assert next(iter(result.set.values())) == pytest.approx(closest, rel=0.01)


def test_a_value_near_the_edge_gets_more_games_when_there_is_no_other(tug):
    assert tune(tug, vary="edge=508,600", target="first=0.5", seed=1).met


@pytest.mark.parametrize("options", [{"vary": "edge=510"}, {"vary": "heave=-8..8", "games": 3000}])
def test_it_admits_when_its_games_are_too_few_to_be_sure(tug, options):
    result = tune(tug, target="first=0.5", seed=1, **options)
    assert (result.sure, result.met) == (False, abs(result.targets[0].rate - 0.5) <= 0.01)
    assert "too narrowly to be sure" in result.message


def test_values_that_make_no_game_are_passed_over(tug):
    result = tune(tug, set={"snag": 4}, vary=["snag=4..6", "heave=0..2"], target="first=0.62", seed=1)
    assert (result.met, result.set) == (True, {"snag": 4, "heave": 2})
    with pytest.raises(InputError, match="The rope is too short"):
        tune(tug, vary="snag=5", target="first=0.5")


def test_a_lineup_choice_is_balanced_as_matchups_measures_it(tug):
    others = {"mule": 90, "goat": 60, "hare": 30, "edge": 560}
    result = tune(tug, set=others | {"ox": 180}, vary="ox=0..200:20", target="Animal:OX=0.5", seed=1)
    assert (result.met, result.set, result.targets[0].name) == (True, {"ox": 60}, "animal:ox")
    choices = matchups(tug, set=others | result.set, games=200_000, seed=2).choices
    assert {choice.name: choice.rate for choice in choices}["ox"] == pytest.approx(0.5, abs=0.01)


def test_the_result_does_not_depend_on_the_cores(tug):
    first, second = (tune(tug, vary="edge=0..1000", target="first=0.3", seed=7, jobs=jobs) for jobs in (1, 3))
    assert first == second
    assert f"--set edge={first.set['edge']}" in first._repr_html_()


def test_an_interrupted_search_gives_the_best_so_far(tug):
    def stop(done, total):
        if done == 1:
            raise KeyboardInterrupt

    result = tune(tug, vary="edge=300,700", target="first=0.3", seed=1, progress=stop)
    assert (result.met, result.interrupted, result.exhaustive, result.set) == (True, True, False, {"edge": 300})


@settings(max_examples=12)
@given(st.lists(st.integers(0, 14), min_size=6, max_size=6), st.lists(st.integers(1, 9), min_size=3, max_size=3))
def test_the_guided_search_comes_near_what_trying_every_point_would_find(places, weights):
    def rate(point):
        return 1 / (
            1 + math.exp(sum(w * (x**1.2 - y**1.2) for w, x, y in zip(weights, point, places[3:], strict=True)) / 60)
        )

    search = Search([range(15)] * 3, tuple(places[:3]), [Goal(0.5, 0.01)], 300, exact=True)
    for point in search:
        search.tell(point, [Estimate(rate(point), math.inf, 0)], abs(rate(point) - 0.5) <= 0.01)
    nearest = min(search.distance(point) for point in product(range(15), repeat=3) if abs(rate(point) - 0.5) <= 0.01)
    assert search.distance(search.best) <= nearest + 1.01 / 14
    assert len(search.readings) < 150


def test_the_command_fails_when_no_value_can(tug, cli):
    words = "tune", tug, "--vary", "heave=0..2", "--seed", 1, "--target"
    answer = cli(*words, "first=0.62", "--json").json
    assert answer["set"] == {"heave": 2}
    assert answer["outcomes"]["first"]["rate"] == pytest.approx(0.62, abs=0.01)
    done = cli(*words, "first=0.9")
    assert done.status == 1
    assert "No values in these ranges can" in done.out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "first=50"}, "a rate from 0 to 1, such as 0.5 or 50%"),
        ({"target": "first=nan"}, "a rate from 0 to 1"),
        ({"target": "first"}, "--target takes OUTCOME=RATE"),
        ({"target": "frist=0.5"}, "no outcome called 'frist'. Did you mean first"),
        ({"target": ["first=0.7", "second=0.7"]}, "impossible: they total 1.4"),
        ({"target": {"first": 0.2, "second": 0.2, "draw": 0, "unfinished": 0}}, "impossible: they total 0.4"),
        ({"target": ["first=0.1", "First=0.2"]}, "two targets for first"),
        ({"target": "animal:oxe=0.5"}, "no animal called 'oxe'. Did you mean ox"),
        ({"target": "role:ox=0.5"}, "Write animal:ox"),
        ({"target": "first=0.5", "tolerance": 1}, "--tolerance must be"),
        ({"target": "first=0.5", "tries": 0}, "--tries must be"),
    ],
)
def test_an_impossible_target_is_refused_before_any_work(tug, no_play, options, message):
    with pytest.raises(InputError, match=message):
        tune(tug, vary="edge=0..1000", **options)
