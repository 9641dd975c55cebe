"""Whether a seat has an edge of its own, apart from who sits in it and what lineup it has."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, sqrt
from typing import TypeVar

from rulewright.engine.variant import Variant
from rulewright.lab.executor import Case
from rulewright.lab.report.study import Study
from rulewright.lab.report.usage import seat_names
from rulewright.runner.tally import Tally
from rulewright.stats.intervals import Rate

T = TypeVar("T")

NEGLIGIBLE = 0.01
"""An edge must surely be larger than this to be worth a word."""
SURE = 3.0
"""Standard errors."""
Shares = dict[str, Rate]
"""Each seat's share of the games that some seat won."""


@dataclass(frozen=True)
class Seating:
    as_played: Shares
    players_rotated: Shares | None
    """With each player in each seat equally often. None where all are the same bot."""
    lineups_rotated: Shares | None
    """Likewise with the teams' lineups as well. None where there are none to exchange."""

    @property
    def with_fair_players(self) -> Shares:
        return self.players_rotated or self.as_played


def favoured(shares: Shares) -> str | None:
    """The seat that surely wins more than its share, if there is one."""
    seat, games, even = max(shares, key=lambda name: shares[name].count), _games(shares), 1 / len(shares)
    return seat if games and shares[seat].rate - SURE * sqrt(even * (1 - even) / games) > even + NEGLIGIBLE else None


def seating_of(study: Study, played: Tally, games: int) -> Seating | None:
    """`games` is for each rotation as a whole. None for a game of one seat."""
    variant = study.variant
    if variant.seats == 1:
        return None
    moves, lineups = _rotations(study.players), _rotations(_lineup(variant))

    def pooled(cases: Sequence[Case]) -> Shares:
        tally, each = Tally(), ceil(games / (len(moves) * len(cases)))
        study.expect(games)
        for by in range(len(moves)):
            starts = {case: tally.games + each * number for number, case in enumerate(cases)}
            tally.add(study.rotated(by, {case: range(start, start + each) for case, start in starts.items()}))
        return _shares(variant, tally)

    return Seating(
        _shares(variant, played),
        pooled([Case()]) if games and len(moves) > 1 else None,
        pooled([Case(lineup=lineup) for lineup in lineups]) if games and len(lineups) > 1 else None,
    )


def _rotations(items: Sequence[T]) -> list[tuple[T, ...]]:
    """By 0 places, by 1 and so on, until they repeat."""
    rotations = [(*items[by:], *items[:by]) for by in range(len(items))]
    return [each for by, each in enumerate(rotations) if each not in rotations[:by]]


def _lineup(variant: Variant) -> list[tuple[str, ...]]:
    """Empty unless the teams could exchange lineups."""
    lineup = [tuple(team) for team in getattr(variant.template, "lineup", list)()]
    return lineup if len({len(team) for team in lineup}) == 1 else []


def _shares(variant: Variant, tally: Tally) -> Shares:
    wins = tally.counts[1 : 1 + variant.seats]
    return {seat: Rate.of(count, sum(wins)) for seat, count in zip(seat_names(variant), wins, strict=True)}


def _games(shares: Shares) -> int:
    return sum(share.count for share in shares.values())
