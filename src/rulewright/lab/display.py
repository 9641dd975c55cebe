"""A simulation's tables, for the terminal and for a notebook."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from rulewright.stats.formatting import mean_range, mean_value, rate_cells
from rulewright.stats.intervals import Rate

if TYPE_CHECKING:
    from rulewright.lab.simulation import Simulation

Rows = list[tuple[str, ...]]
"""The first is the header."""


def _rates(what: str, rates: Mapping[str, Rate]) -> Rows:
    return [(what, "games", "rate", "95% interval"), *((name, *rate_cells(rate)) for name, rate in rates.items())]


def _telling_outcomes(result: Simulation) -> dict[str, Rate]:
    if not result.only_scored:
        return result.outcomes
    return {name: rate for name, rate in [*result.outcomes.items()][1:] if rate.count}


def simulation_tables(result: Simulation) -> Iterator[Rows]:
    seats = {player.seat: f"{player.seat} ({player.name})" for player in result.players}
    if outcomes := _telling_outcomes(result):
        yield _rates("outcome", {seats.get(name, name): rate for name, rate in outcomes.items()})
    if "shared" in result.outcomes:
        yield _rates("wins, alone or shared", dict(zip(seats.values(), result.wins, strict=False)))
    if result.endings:
        yield _rates("ending", result.endings)
    if result.scored:
        means = zip(seats.values(), result.payoffs, strict=False)
        yield [("seat", "mean payoff", "95% interval"), *((seat, mean_value(m), mean_range(m)) for seat, m in means)]


def simulation_html(result: Simulation) -> str:
    from rulewright.lab import charts

    players = " against ".join(player.name for player in result.players)
    heading = f"{result.game}: {result.games:,} games, {players}, seed {result.seed}."
    marks = {name: charts.Mark(rate.rate, rate.low, rate.high) for name, rate in _telling_outcomes(result).items()}
    parts = [
        f"{heading} {result.mean_turns:.2f} turns a game.{' Interrupted.' * result.interrupted}",
        *(charts.html_table(header, rows) for header, *rows in simulation_tables(result)),
        *([charts.intervals(marks, title="Outcomes")] if marks else ()),
    ]
    if result.measures:
        means = [(name, mean_value(mean), mean_range(mean)) for name, mean in result.measures.items()]
        parts.append(charts.html_table(("measure", "mean", "95% interval"), means))
    return str(charts.paragraphs(*parts))
