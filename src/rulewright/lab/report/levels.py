"""The levels of a game for one seat, each played by itself, and whether each can be won at all."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from rulewright.engine.files import read_text
from rulewright.engine.outcomes import Outcome
from rulewright.engine.variant import Variant
from rulewright.lab.report.census import Census
from rulewright.lab.report.findings import Finding, Place, finding, place_of
from rulewright.lab.report.study import Study
from rulewright.lab.simulation import simulate
from rulewright.stats.intervals import Mean, Rate

SOLVER_GIGABYTES = 0.25
SEARCHED_GAMES = 20


@dataclass(frozen=True)
class Level:
    name: str
    wins: Rate
    mean_turns: float
    payoff: Mean
    """The first seat's."""

    @classmethod
    def of(cls, name: str, census: Census) -> Level:
        tally = census.tally
        return cls(name, Rate.of(tally.wins(0), tally.games), tally.turns / tally.games, tally.payoff(0).mean)


def unwinnable(study: Study, played: Sequence[tuple[Census, Mapping[str, Census]]]) -> Iterator[Finding]:
    """From each skill's games of the whole and of each level, the study's own last.

    One win settles it. Without one, the solver is asked, and where a level is too large for that, `mcts`.
    """
    if study.variant.seats > 1 or study.variant.scored or any(whole.tally.wins(0) for whole, _ in played):
        return
    whole, levels = played[-1]
    for name, census in (levels or {"the game": whole}).items():
        was_won = any(parts[name].tally.wins(0) for _, parts in played if name in parts)
        if not was_won and (verdict := _verdict(study, census)):
            replay = None if len(levels) > 1 else study.replay(0)
            yield finding("unwinnable", f"{name.capitalize()} {verdict}", place_of_level(study.variant, name), replay)


def _verdict(study: Study, census: Census) -> str | None:
    from rulewright.solver.refusals import UnsolvableError
    from rulewright.solver.solving import solve

    variant = census.variant
    values = {name: value for name, value in variant.changed_values().items() if name in variant.catalogue.params}
    level: dict[str, Any] = {"setup": variant.table, "include": variant.includes, "set": values}
    with suppress(UnsolvableError):
        # What cannot be won with everything shown cannot be won at all.
        solution = solve(variant.game_class, open_hands=True, memory=SOLVER_GIGABYTES, **level)
        told = "cannot be won: solved exactly, the best play has a chance of 0."
        return None if solution.value > 0 else told
    searched = simulate(variant.game_class, games=SEARCHED_GAMES, players="mcts", seed=study.seed, **level)
    if searched.outcomes[variant.outcomes[Outcome.FIRST]].count:
        return None
    return (
        f"may be impossible to win. It could not be solved, but it was won in none of {census.games:,} games "
        f"of {study.players_in_words}, nor in {SEARCHED_GAMES} by mcts."
    )


def place_of_level(variant: Variant, name: str) -> Place | None:
    """The line of the setup file that has the level's longest text, or else the game's class."""
    if variant.setup_file is None:
        return place_of(variant.game_class)
    lines, line = read_text(variant.setup_file).splitlines(), 0
    for each, table in variant.template.list_stages().items():
        text = max(_texts(table), key=len, default="")
        quoted = re.compile(rf"""^[^#]*["']\s*{re.escape(text)}\s*["']""")
        line = next((number for number, written in enumerate(lines[line:], line + 1) if quoted.match(written)), line)
        if each == name:
            break
    return Place(str(variant.setup_file), max(1, line))


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value.strip()
    elif isinstance(value, dict | list | tuple):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _texts(part)
