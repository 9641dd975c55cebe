from collections import Counter

import pytest

from rulewright import InputError, PlayError, Variant, matchups
from rulewright.lab.balance.lineups import Lineups, widest


def rates(result):
    return {choice.name: choice.rate for choice in result.choices}


def test_each_choice_gets_the_rate_of_teams_that_alone_have_it(tug):
    result = matchups(tug, set={"ox": 150}, games=200_000, seed=1)
    # A team that alone has the hare has the ox in 1 lineup of 3, and faces it in 2.
    assert rates(result) == pytest.approx({"ox": 0.65, "mule": 0.45, "goat": 0.45, "hare": 0.45}, abs=0.006)
    assert (result.choices[0].name, result.sampled, result.noun) == ("ox", False, "animal")
    assert result.choices[0].against == pytest.approx(dict.fromkeys(["mule", "goat", "hare"], 0.65), abs=0.01)


@pytest.mark.parametrize("lineups", [None, 30])
@pytest.mark.parametrize("teams", [[["ox"] * 2] * 2, [["ox"], ["ox"] * 3], [["ox"] * 2] * 3, [["ox"] * 5] * 2])
def test_equal_choices_come_out_even_however_unfair_the_seats(tug, teams, lineups):
    result = matchups(tug, setup={"teams": teams}, set={"edge": 800, "draws": 200}, lineups=lineups, seed=1)
    assert result.even == 1 / len(teams)
    for choice in result.choices:
        assert choice.rate == pytest.approx(result.even, abs=0.02)


def test_no_choice_gains_from_its_place_in_the_team(tug):
    result = matchups(tug, set={"ox": 50, "hare": 50, "front": 5}, games=200_000, seed=1)
    assert rates(result)["ox"] == pytest.approx(rates(result)["hare"], abs=0.01)
    assert rates(result)["ox"] > 0.55


@pytest.mark.parametrize(("games", "lineups"), [(2000, None), (20_000, 30)])
def test_the_intervals_hold_the_true_rate_also_for_a_sample(tug, games, lineups):
    results = [matchups(tug, set={"ox": 150}, games=games, lineups=lineups, seed=s, jobs=1) for s in range(40)]
    truth = {"ox": 0.65, "mule": 0.45, "goat": 0.45, "hare": 0.45}
    choices = [choice for result in results for choice in result.choices]
    assert all(result.sampled == bool(lineups) for result in results)
    assert sum(choice.low <= truth[choice.name] <= choice.high for choice in choices) >= 0.88 * len(choices)
    assert sum(choice.high - choice.low for choice in choices) / len(choices) < 0.15


def test_every_composition_is_played_from_both_sides_a_designer_s_role_included(examples):
    possible = Lineups(Variant("chronicle", include=[examples / "more_roles.py"], setup="duel"))
    assert {"mage", "thief"} <= set(possible.choices)
    lineups = possible.schedule(10_000, 1).lineups
    assert len(set(lineups)) == 10 * 9
    for plan in (Lineups(Variant("chronicle")).schedule(50_000, 1, most) for most in (None, 100)):
        assert Counter(plan.lineups) == Counter(lineup[::-1] for lineup in plan.lineups)
        assert all(len(set(team)) == 3 for lineup in plan.lineups for team in lineup)
        assert len(plan.lineups) == (100 if plan.sampled else 20 * 19)


def test_repeats_let_a_team_have_a_choice_twice(tug):
    assert (("ox", "ox"), ("goat", "goat")) in Lineups(Variant(tug), repeats=True).schedule(10_000, 1).lineups


def test_the_command_gives_the_same_on_any_number_of_cores(tug, cli):
    answer = cli("matchups", tug, "--set", "hare=-100", "--seed", 3, "--jobs", 3, "--json").json
    result = matchups(tug, set={"hare": -100}, seed=3, jobs=1)
    assert [(c["name"], c["rate"], c["low"], c["high"]) for c in answer["choices"]] == [
        (c.name, c.rate, c.low, c.high) for c in result.choices
    ]
    assert "<td>weak</td>" in result._repr_html_()


def test_a_failure_names_its_lineup(tug):
    with pytest.raises(PlayError, match=r"put the lineup \w+ \+ \w+ against \w+ \+ \w+ in the setup"):
        matchups(tug, set={"snag": 3})


def test_a_game_without_lineups_is_refused(no_play):
    with pytest.raises(InputError, match="pig has no lineups"):
        matchups("pig")


def test_a_games_extras_are_among_the_choices_unless_a_setup_leaves_them_out():
    variants = Variant("chronicle"), Variant("chronicle", setup="duel"), Variant("chronicle", setup="siege")
    assert [len(Lineups(widest(each)).choices) for each in variants] == [17, 6, 17]
