import csv
from pathlib import Path

import pytest

from rulewright import InputError, compare, lint, matchups, report, simulate, sweep, tune

HARVEST = str(Path(__file__).with_name("harvest.py"))


def test_the_better_variant_is_the_one_that_pays_more_although_it_wins_less():
    result = compare(HARVEST, a={"luck": 10}, b={"wheat": 2}, least=5_000, seed=1)

    assert result.a.outcomes["first"].rate < result.b.outcomes["first"].rate
    assert result.verdict == "a" and result.low < (350 + 500) - (350 + 200) < result.high
    assert result.a.payoffs == simulate(HARVEST, set={"luck": 10}, games=result.games, seed=1).payoffs
    assert "in payoff" in result._repr_html_()


def test_equal_payoffs_are_too_close_by_a_margin_that_suits_their_scale():
    result = compare(HARVEST, b={"storms": 60}, seed=1)

    assert (result.verdict, result.settled, result.margin) == ("too close", True, 3)


RARE_PRIZE = {"luck": 1, "windfall": 100_000}
"""Worth 1,000 a game."""


@pytest.mark.parametrize("seed", range(8))
def test_a_comparison_waits_for_a_rare_prize(seed):
    result = compare(HARVEST, a=RARE_PRIZE, b={"wheat": 4}, seed=seed, jobs=1)

    assert result.verdict == "a" and result.low < 1_000 - 400 < result.high


def test_a_steady_seat_is_not_favoured_for_a_gambler_s_bad_luck():
    even = RARE_PRIZE | {"oats": 10}

    verdicts = [report(HARVEST, set=even, games=2_000, trials=0, seed=seed, jobs=1).verdict for seed in range(10)]

    assert not any("favoured" in each for each in verdicts)
    assert report(HARVEST, set=even | {"oats": 20}, trials=0, seed=1).verdict.startswith("Second is favoured")


def test_a_lead_is_blamed_on_what_sets_the_seats_apart_and_can_be_tuned_away():
    design = {"setup": {"crops": [["wheat"], ["wheat"]]}, "set": {"wheat": 50, "luck": 10}, "seed": 1}

    causes = [each.subject for each in report(HARVEST, **design).causes if each.kind == "parameter"]

    assert causes == ["luck", "windfall"]
    assert tune(HARVEST, vary="luck=0..10", target="lead:first=0", **design).set == {"luck": 0}
    tuned = tune(HARVEST, set={"wheat": 7}, vary="oats=0..9", target="lead:second=-200", seed=1)
    assert (tuned.met, tuned.set) == (True, {"oats": 5})


@pytest.mark.parametrize("exact", [False, True])
def test_the_default_tolerance_suits_the_payoffs_at_the_answer(exact):
    options = {"set": {"luck": 50, "windfall": 100_000}, "players": "random", "exact": exact, "seed": 1}

    result = tune(HARVEST, vary="windfall=100,200,400,800,1600,100000", target="payoff:first=450", **options)

    assert (result.met, result.set) == (True, {"windfall": 200}) and result.tolerance < 50


def test_a_payoff_is_tuned_although_it_hardly_varies_at_present():
    result = tune(HARVEST, set={"windfall": 1_000_000}, vary="luck=0..9", target="payoff:first=10000", seed=1)

    assert (result.met, result.sure, result.set) == (True, True, {"luck": 1})


def test_a_sweep_gives_payoffs_and_named_endings(tmp_path):
    result = sweep(HARVEST, vary=["wheat=0,3", "storms=10,50"], games=20_000, seed=1, csv=tmp_path / "t.csv")

    for point in result.points:
        assert [each.mean for each in point.payoffs] == pytest.approx([350 + 100 * point.set["wheat"], 350], abs=5)
        assert point.endings["storm"].rate == pytest.approx(point.set["storms"] / 100, abs=0.015)
    rows = list(csv.DictReader((tmp_path / "t.csv").read_text().splitlines()))
    assert [float(row["payoff_first_mean"]) for row in rows] == result.columns()["payoff_first_mean"]
    assert "Mean payoffs by wheat" in result.chart() and "payoff of second" in result._repr_html_()


@pytest.mark.parametrize("seat", ["first", "0"])
def test_a_payoff_can_be_tuned(seat):
    result = tune(HARVEST, vary="wheat=0..40", target=f"payoff:{seat}=1050", seed=1)

    assert (result.met, result.sure, result.set, result.tolerance) == (True, True, {"wheat": 7}, 3)
    assert result.payoffs[0].mean == result.targets[0].rate


def test_a_payoff_and_an_ending_are_tuned_together_on_a_large_grid():
    targets = {"payoff:first": 400, "ending:storm": "70%"}

    result = tune(HARVEST, set={"luck": 100}, vary=["windfall=0..1000", "storms=0..100"], target=targets, seed=1)

    assert result.met and result.set == pytest.approx({"windfall": 50, "storms": 70}, abs=3)


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("payoff:first=nan", "must be a mean payoff"),
        ("payoff:first=50%", "must be a mean payoff"),
        ("payoff:third=1", "no seat called 'third'"),
        ("ending:strom=0.5", "Did you mean storm"),
    ],
)
def test_a_bad_target_is_refused_before_any_work(no_play, target, message):
    with pytest.raises(InputError, match=message):
        tune(HARVEST, vary="wheat=0..9", target=target)


def test_a_lineup_choice_is_judged_by_its_payoff_against_the_average():
    result = matchups(HARVEST, set={"wheat": 2, "oats": 1}, seed=1)

    assert (result.scored, result.even) == (True, pytest.approx(450, abs=3))
    assert [(each.name, each.verdict) for each in result.choices] == [
        ("wheat", "strong"),
        ("oats", "even"),
        ("rye", "weak"),
    ]
    assert [each.rate for each in result.choices] == pytest.approx([550, 450, 350], abs=3)
    assert "mean payoff" in result._repr_html_()


def test_a_report_favours_the_seat_that_earns_most_and_shows_the_spread():
    values = {"luck": 10, "oats": 2}
    made, played = (
        report(HARVEST, set=values, seed=1),
        simulate(HARVEST, set=values, games=20_000, seed=1, records=True),
    )
    first, payoffs = made.scores["first"], played.records["payoff_first"]

    assert made.outcomes["first"].rate < made.outcomes["second"].rate
    assert made.verdict.startswith("First is favoured, and averages 8")
    assert (first.mean, first.least, first.most) == (played.payoffs[0], 100, 5_600)
    assert first.deviation == pytest.approx(payoffs.std(), rel=1e-3)
    assert first.counts == {value: (payoffs == value).sum() for value in set(payoffs)}
    assert made.endings == played.endings
    assert made.causes[0].subject == "luck" and "--target lead:first=0" in made.causes[0].command
    assert "Payoffs of first" in made.html()


def test_shared_wins_count_for_each_winner(tmp_path):
    (tmp_path / "pairs.py").write_text(
        "from rulewright import Game\n"
        "class Pairs(Game[int]):\n"
        "    seats, menu_size = 4, 1\n"
        "    def apply(self, action):\n"
        "        if self.dice.chance(70):\n"
        "            self.win(1, 3)\n"
        "        else:\n"
        "            self.win(0, 2)\n"
    )

    (finding,) = lint(tmp_path / "pairs.py", seed=1).findings

    assert finding.code == "seat-advantage" and finding.summary.startswith("The second seat averages 0.")
    assert "A typical shared win" in report(tmp_path / "pairs.py", games=500, seed=1).html()


def test_payoffs_are_swept_and_tuned_exactly():
    points = sweep(HARVEST, vary="luck=0..30:10", exact=True, jobs=3).points

    assert [point.payoffs[0].mean for point in points] == pytest.approx([350, 850, 1_350, 1_850])
    tuned = tune(HARVEST, vary="luck=0..9", target="payoff:first=500", exact=True)
    assert (tuned.met, tuned.set, tuned.skills.players) == (True, {"luck": 3}, ["random", "best"])
