"""How a simulation shows itself in a notebook."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rulewright.lab import charts

if TYPE_CHECKING:
    from rulewright.lab.simulation import Simulation


def simulation_html(result: Simulation) -> str:
    players = " against ".join(player.name for player in result.players)
    heading = f"{result.game}: {result.games:,} games, {players}, seed {result.seed}."
    rates = result.outcomes.items()
    rows = [(name, f"{r.count:,}", f"{r.rate:.2%}", f"{r.low:.2%} to {r.high:.2%}") for name, r in rates]
    parts = [
        f"{heading} {result.mean_turns:.2f} turns a game.{' Interrupted.' * result.interrupted}",
        charts.html_table(("outcome", "games", "rate", "95% interval"), rows),
        charts.intervals({name: charts.Mark(r.rate, r.low, r.high) for name, r in rates}, title="Outcomes"),
    ]
    if result.measures:
        means = [(name, f"{m.mean:,.6g}", f"{m.low:,.6g} to {m.high:,.6g}") for name, m in result.measures.items()]
        parts.append(charts.html_table(("measure", "mean", "95% interval"), means))
    return str(charts.paragraphs(*parts))
