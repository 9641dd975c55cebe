import csv
import json
import signal
import subprocess
import sys
import time
from xml.etree import ElementTree

import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulewright import InputError, PlayError, Variant, simulate, sweep
from rulewright.compiler import linker
from rulewright.lab.balance.grid import Grid
from rulewright.runner.simulator import Simulator


def rows_of(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_each_point_is_what_simulate_gives_on_that_seed(tug):
    result = sweep(tug, vary=["edge=300..700:200", "HEAVE = -1..1"], games=3000, seed=5, jobs=3)
    assert [tuple(point.set.values()) for point in result.points] == [
        (e, h) for e in (300, 500, 700) for h in (-1, 0, 1)
    ]
    for point in result.points:
        assert point.outcomes == simulate(tug, set=point.set, games=3000, seed=5).outcomes
        assert point.outcomes["first"].rate == pytest.approx(
            (point.set["edge"] + 60 * point.set["heave"]) / 1000, abs=0.03
        )


def test_nothing_is_compiled_again_between_points(tug, monkeypatch):
    monkeypatch.setattr("rulewright.lab.executor.Simulator", Simulator)
    linked, link = [], linker.link
    monkeypatch.setattr(linker, "link", lambda *given: linked.append(given) or link(*given))
    assert len(sweep(tug, vary="edge=0..1000:10", games=10).points) == 101
    assert len(linked) == 1


def test_a_bot_s_parameter_and_the_number_of_seats_can_be_varied(tmp_path):
    vary = {"seats": [1, 2], "hold20.enough": "2,20"}
    result = sweep("pig", vary=vary, players="hold20", games=200, seed=1, csv=tmp_path / "t.csv")
    for point in result.points:
        assert point.outcomes == simulate("pig", set=point.set, players="hold20", games=200, seed=1).outcomes
    assert result.points[0].mean_turns > result.points[1].mean_turns
    assert [row["won_rate"] for row in rows_of(tmp_path / "t.csv")] == ["1.0", "1.0", "0.0", "0.0"]


def test_python_bots_give_the_same_points_in_worker_processes(tug, tmp_path, monkeypatch):
    (tmp_path / "slow.py").write_text(
        "import time\nfrom rulewright import Bot\nfrom tug import Move\n"
        "class Slow(Bot):\n    def choose(self, view):\n        time.sleep(0.001)\n        return Move.PULL\n"
    )
    monkeypatch.setattr("rulewright.lab.executor._WORTH_PROCESSES", 0)
    options = {"vary": "edge=100..900:200", "games": 200, "seed": 1, "jobs": 2}
    assert sweep(tug, players=[tmp_path / "slow.py"], **options).points == sweep(tug, **options).points


def test_the_command_writes_json_a_table_and_a_chart(tug, cli, tmp_path):
    words = "--vary", "edge=0..1000:500", "--games", 400, "--seed", 1, "--csv", "t.csv", "--chart", "c.svg"
    points = cli("sweep", tug, *words, "--json").json["points"]
    assert [point["set"] for point in points] == [{"edge": 0}, {"edge": 500}, {"edge": 1000}]
    rows = rows_of(tmp_path / "t.csv")
    assert [float(row["first_low"]) for row in rows] == [point["outcomes"]["first"]["low"] for point in points]
    assert "first at edge = 1000: 100%" in "".join(ElementTree.parse(tmp_path / "c.svg").getroot().itertext())


@pytest.mark.parametrize(
    "vary", [["edge=5"], ["edge=1..70"], ["edge=1..3", "heave=0..1"], ["ox=1,2", "mule=1,2", "goat=1,2"]]
)
def test_any_grid_has_a_chart_a_notebook_view_and_columns(tug, vary):
    result = sweep(tug, vary=vary, games=10)
    assert ElementTree.fromstring(result.chart()).findall(".//{*}polyline")
    assert result._repr_html_().count("<tr>") == 1 + min(60, result.size)
    assert len(pd.DataFrame(result.columns())) == len(pl.DataFrame(result.columns())) == result.size


def test_names_stay_text_in_a_spreadsheet_and_a_page(tmp_path):
    from rulewright.lab.balance.points import Columns, FinishedPoints, Point
    from rulewright.lab.balance.sweep import Sweep
    from rulewright.stats.intervals import Rate

    point = Point({"x": 1}, {"=<b>": Rate.of(1, 2)}, 2, 1.0, [], {})
    with FinishedPoints(tmp_path / "t.csv", Columns(["x"], [*point.outcomes], [], [])) as finished:
        finished.add(0, point)
    assert "'=<b>_rate" in rows_of(tmp_path / "t.csv")[0]
    assert "<b>" not in Sweep("<b>", ["<b>"], 1, False, 2, 2, 1.0, 1, False, [], [point])._repr_html_()


@pytest.mark.skipif(sys.platform == "win32", reason="It sends POSIX signals.")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_an_interrupted_sweep_keeps_its_finished_points(tug, tmp_path, stop):
    table, words = tmp_path / "t.csv", ["--vary", "edge=0..1000", "--games", "2000000", "--seed", "1", "--json"]
    with subprocess.Popen(
        [sys.executable, "-m", "rulewright", "sweep", tug, *words, "--csv", table],
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while process.poll() is None and not (table.exists() and len(rows_of(table)) >= 2):
            time.sleep(0.02)
        process.send_signal(getattr(signal, stop))
        printed = process.communicate()[0]
    rows = rows_of(table)
    assert 2 <= len(rows) < 1001
    assert all(float(row["first_rate"]) == pytest.approx(int(row["edge"]) / 1000, abs=0.002) for row in rows)
    if stop != "SIGKILL":
        answer = json.loads(printed)
        assert answer["interrupted"]
        assert [point["set"]["edge"] for point in answer["points"]] == [int(row["edge"]) for row in rows]


def test_a_failing_point_is_named_and_those_before_it_are_kept(tug, tmp_path):
    with pytest.raises(PlayError, match=r"(?s)the rope snapped.*--set snag=3 --seed 1 --index 0") as raised:
        sweep(tug, vary="snag=0..4", games=50, seed=1, jobs=1, csv=tmp_path / "t.csv")
    kept = [point.set["snag"] for point in raised.value.finished.points]
    assert kept == [int(row["snag"]) for row in rows_of(tmp_path / "t.csv")] == [0, 1, 2]


@given(st.integers(-200, 200), st.integers(0, 400), st.integers(1, 500))
def test_a_range_takes_in_both_its_ends_where_the_step_allows(tug, low, length, step):
    high = min(200, low + length)
    axis = Grid(Variant(tug), f" Ox = {low} .. {high} : {step} ").axes["ox"]
    assert list(axis) == [value for value in range(low, high + 1) if (value - low) % step == 0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"vary": "egde=1..2"}, "no parameter called 'egde'. Did you mean edge"),
        ({"vary": "edge"}, "--vary takes NAME=LO..HI"),
        ({"vary": []}, "at least one --vary"),
        ({"vary": "edge=9..1"}, r"empty. Did you mean 1\.\.9"),
        ({"vary": "edge=1..9:0"}, "step must be at least 1"),
        ({"vary": "edge=1-9"}, "write a range as LO..HI"),
        ({"vary": "edge=0.1..0.9"}, "in whole numbers"),
        ({"vary": "edge=1.."}, "write a range as LO..HI"),
        ({"vary": "edge=a..b"}, "must be a whole number"),
        ({"vary": "edge=0..1001"}, "from 0 to 1,000, not 1,001"),
        ({"vary": {"edge": []}}, "no values"),
        ({"vary": ["edge=1..2", "Edge=3..4"]}, "varied twice"),
        ({"vary": ["edge=0..999", "wasted=1..1000000000"]}, "1,000 x 1,000,000,000 = 1,000,000,000,000 points"),
        ({"vary": "snag=0..5"}, "With snag=5: The rope is too short"),
        ({"vary": "edge=1", "games": 0}, "--games must be"),
        ({"vary": "edge=1", "csv": "nowhere/t.csv"}, "cannot be saved there"),
        ({"vary": "edge=1", "chart": "c.png"}, "must end with .svg or .html"),
    ],
)
def test_bad_input_is_refused_before_any_work(tug, no_play, options, message):
    with pytest.raises(InputError, match=message):
        sweep(tug, **options)


def test_a_refused_sweep_leaves_an_older_table_alone(tug, cli, tmp_path):
    (tmp_path / "t.csv").write_text("older")
    done = cli("sweep", tug, "--vary", "edge=5..1", "--csv", "t.csv")
    assert (done.status, done.out, (tmp_path / "t.csv").read_text()) == (2, "", "older")
    assert "Traceback" not in done.err
