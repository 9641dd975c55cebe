import csv

import pandas as pd
import polars as pl
import pytest

import rulewright
from rulewright import InputError, PlayError, measure
from rulewright.engine.errors import DefinitionError
from rulewright.runner.match import Match
from rulewright.runner.players import Request
from rulewright.stats.intervals import t95


def columns(game, **options):
    records = rulewright.simulate(game, games=300, seed=1, records=True, **options).records
    return {name: column.tolist() for name, column in records.items()}


def test_a_row_is_the_game_of_that_number(faire):
    rows, (variant, players) = columns(faire), Request(faire).resolve()

    for index in (0, 7, 299):
        match = Match(variant, players, 1, index).run()
        first, second = (runner.place for runner in match.game.runners)
        row = [index, match.outcome, match.game.turns, first, second, (first + second) / match.game.turns]
        assert [column[index] for column in rows.values()] == row
    assert list(rows) == ["game", "outcome", "turns", "place_first", "place_second", "pace"]


def test_records_are_the_same_in_every_way_of_playing(faire):
    mixed = [faire.with_name("walker.py"), "random"]

    assert columns(faire, jobs=1) == columns(faire, jobs=3) == columns(faire, interpreted=True)
    assert columns(faire, players=mixed) == columns(faire, players=mixed, interpreted=True)


def test_pandas_and_polars_take_the_records_with_their_types(faire):
    result = rulewright.simulate(faire, games=500, seed=1, records=True)
    frame, table = pd.DataFrame(result.records), pl.DataFrame(result.records)

    assert table.dtypes == [pl.Int64, pl.String, pl.Int64, pl.Int64, pl.Int64, pl.Float64]
    assert (frame.outcome == "first").sum() == (table["outcome"] == "first").sum() == result.outcomes["first"].count
    assert frame.turns.sum() == result.turns
    assert result.measures["pace"].mean == pytest.approx(frame.pace.mean())
    assert result.measures["pace"].high - frame.pace.mean() == pytest.approx(
        t95(len(frame) - 1) * frame.pace.sem(), rel=1e-3
    )


def test_the_command_saves_the_records_as_csv(cli, faire, tmp_path):
    assert cli("simulate", faire, "--games", 300, "--seed", 1, "--records", "games.csv").status == 0

    with (tmp_path / "games.csv").open(newline="") as file:
        names, *rows = csv.reader(file)
    assert dict(zip(names, map(list, zip(*rows, strict=True)), strict=True)) == {
        name: list(map(str, column)) for name, column in columns(faire).items()
    }


def test_a_seat_s_name_is_no_formula_in_a_spreadsheet(faire, tmp_path):
    records = rulewright.simulate(faire, games=1, seed=1, records=True).records
    records["outcome"][0] = "=1+1"

    records.save(tmp_path / "games.csv")

    assert ",'=1+1," in (tmp_path / "games.csv").read_text()


@measure
def is_close(game) -> bool:
    return abs(game.scores[0] - game.scores[1]) < 30


@measure
def vast(game) -> int:
    return game.turns * 2**62 * 4 // 2**62


@measure
def endless(game) -> float:
    return game.turns * 1e300 * 1e300


@measure
def turns(game) -> int:
    return 0


def test_a_measure_can_be_included_without_touching_the_game():
    close = columns("pig", include=[is_close])["is_close"]

    assert {type(each) for each in close} == {bool} and 0 < sum(close) < 300


def test_a_game_whose_measure_passes_64_bits_is_counted_once():
    made = rulewright.report("pig", players="random", include=[is_close, vast], games=20, trials=0, seed=1)

    assert made.measures["vast"].mean.mean == 4 * made.turns.mean.mean
    assert made.measures["is_close"].mean.mean == sum(columns("pig", include=[is_close])["is_close"][:20]) / 20
    assert sum(made.usage.actions["hold"].values()) < made.turns.mean.mean


def test_a_measure_that_is_no_number_is_an_error_that_names_it():
    with pytest.raises(PlayError, match="endless is inf"):
        columns("pig", include=[endless])


def test_a_measure_cannot_take_the_name_of_another_column():
    with pytest.raises(DefinitionError, match="already a column called turns"):
        columns("pig", include=[turns])


def test_too_many_records_are_refused_at_once():
    with pytest.raises(InputError, match="at most 50,000,000"):
        rulewright.simulate("pig", games=10**9, records=True)


def test_results_show_as_tables_and_charts_in_a_notebook(faire):
    result = rulewright.simulate(faire, games=500, seed=1, records=True)
    shown = result._repr_html_()

    assert "<svg" in shown and f"{result.outcomes['first'].rate:.2%}" in shown and "place_second" in shown
    assert "10 of 500 games" in result.records._repr_html_()
    assert (
        "<td>never-chosen</td>"
        in rulewright.lint(faire, players="random", set={"may_leap": 0}, games=500, seed=1)._repr_html_()
    )
