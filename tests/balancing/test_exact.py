import pytest

from rulewright import InputError, solve, sweep, tune


def test_an_exact_sweep_gives_the_true_chances(tug, tmp_path):
    result = sweep(tug, vary="edge=100..900:400", set={"draws": 200}, exact=True, csv=tmp_path / "t.csv")
    for point, chance in zip(result.points, (0.08, 0.4, 0.72), strict=True):
        first = point.outcomes["first"]
        assert (first.low, first.rate, first.high) == pytest.approx([chance] * 3, abs=1e-8)
        assert (point.outcomes["draw"].rate, point.mean_turns) == pytest.approx((0.2, 1))
    assert "8.0000%" in result._repr_html_()
    assert len((tmp_path / "t.csv").read_text().splitlines()) == 4


def test_best_is_optimised_afresh_at_each_point(cli):
    points = cli("sweep", "pig", "--vary", "goal=10,20", "--players", "best", "--exact", "--json").json["points"]
    assert points[1]["outcomes"]["first"]["rate"] == pytest.approx(0.61556, abs=1e-5)
    assert points[0]["outcomes"]["first"]["rate"] == pytest.approx(solve("pig", set={"goal": 10}).value)


def test_exact_tuning_stops_at_the_very_first_value_within_the_tolerance(tug):
    result = tune(tug, vary="edge=0..1000", target="first=0.7", tolerance=0.0025, exact=True)
    assert (result.met, result.set, result.games) == (True, {"edge": 698}, 0)
    assert result.outcomes["first"].rate == pytest.approx(0.698)


def test_exact_tuning_says_when_no_value_can(tug):
    result = tune(tug, vary="heave=-1..2", target="first=0.58", exact=True)
    assert (result.met, result.set, result.exhaustive) == (False, {"heave": 1}, True)


def test_a_lineup_choice_can_be_tuned_exactly(tug):
    setup = {"teams": [["ox"], ["ox"]], "set": {"mule": 90}}
    result = tune(tug, setup=setup, vary="ox=0,30", target="animal:ox=0.5", tolerance=1e-6, exact=True)
    assert (result.met, result.set) == (True, {"ox": 30})


def test_the_solver_s_refusal_is_passed_on():
    with pytest.raises(InputError, match=r"(?s)--memory.*rulewright simulate pig .*--set goal=5000"):
        sweep("pig", vary="goal=5000", players="best", exact=True, memory=0.05)
