"""Whether a seat has an edge of its own, apart from who sits in it and what lineup it has."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil, sqrt
from statistics import fmean
from typing import TypeVar

from rulewright.engine.variant import Variant
from rulewright.lab.executor import Case
from rulewright.lab.report.study import Study
from rulewright.lab.report.usage import seat_names
from rulewright.lab.scores import POINT, Reading, point_of, reading_of
from rulewright.lab.skills import verdict_of
from rulewright.runner.tally import Tally
from rulewright.stats.intervals import Z95, Rate

T = TypeVar("T")

SURE = 3.0
"""Standard errors."""
Shares = Mapping[str, Rate | Reading]
"""Each seat's share of the games that some seat won; or, in a game with scores, its mean payoff."""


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


def shares_of(variant: Variant, tally: Tally) -> Shares:
    seats = seat_names(variant)
    if variant.scored:
        return {name: reading_of(variant, tally, seat) for seat, name in enumerate(seats)}
    wins = [tally.wins(seat) for seat in range(variant.seats)]
    return {name: Rate.of(count, sum(wins)) for name, count in zip(seats, wins, strict=True)}


def even_of(shares: Shares) -> float:
    return 1 / len(shares) if _wins(shares) is not None else fmean(each.rate for each in shares.values())


def ahead(shares: Shares) -> str:
    return max(shares, key=lambda name: shares[name].rate)


def margin_of(shares: Shares) -> float:
    """An edge must surely be larger than this to be worth a word."""
    spreads = [each.half / Z95 * sqrt(each.games) for each in shares.values() if isinstance(each, Reading)]
    return point_of(fmean(spreads)) if spreads else POINT


def edge_of(shares: Shares, seat: str) -> Reading:
    """How far a seat is above even. With payoffs, even is itself measured, so every seat's error counts."""
    edge = Reading.above(shares[seat], even_of(shares))
    if _wins(shares) is not None:
        return edge
    others = sum(each.high - each.rate for name, each in shares.items() if name != seat)
    half = ((len(shares) - 1) * edge.half + others) / len(shares)
    return Reading(edge.rate, edge.rate - half, edge.rate + half, edge.games)


def favoured(shares: Shares) -> str | None:
    """The seat that surely gets more than its share, if there is one."""
    seat, even, wins = ahead(shares), even_of(shares), _wins(shares)
    if wins == 0:
        return None
    error = sqrt(even * (1 - even) / wins) if wins else edge_of(shares, seat).half / Z95
    return seat if shares[seat].rate - SURE * error > even + margin_of(shares) else None


def disputed_seat(by_skill: Sequence[Shares]) -> str | None:
    """A seat that is favoured at one skill and clearly not at another. The skills come weakest first."""
    favourites = [favoured(shares) for shares in by_skill]
    for seat in filter(None, favourites[::-1]) if len(set(favourites)) > 1 else ():
        edges = [edge_of(shares, seat) for shares in by_skill]
        if verdict_of(edges, 0, margin_of(by_skill[-1])) == "depends on skill":
            return seat
    return None


def seating_of(study: Study, played: Tally, games: int) -> Seating | None:
    """`games` is for each rotation as a whole. None for a game of one seat."""
    variant = study.variant
    if variant.seats == 1:
        return None
    seatings, lineups = _rotations(study.named_players), _rotations(even_lineup(variant))

    def pooled(cases: Sequence[Case]) -> Shares:
        tally, each = Tally(), ceil(games / (len(seatings) * len(cases)))
        for players in seatings:
            for part in study.tallies(cases, each, tally.games, players):
                tally.add(part)
        return shares_of(variant, tally)

    return Seating(
        shares_of(variant, played),
        pooled([Case()]) if games and len(seatings) > 1 else None,
        pooled([Case(lineup=lineup) for lineup in lineups]) if games and len(lineups) > 1 else None,
    )


def even_lineup(variant: Variant) -> list[tuple[str, ...]]:
    """Empty unless the teams could exchange lineups."""
    lineup = [tuple(team) for team in variant.template.lineup()]
    return lineup if len({len(team) for team in lineup}) == 1 else []


def _rotations(items: Sequence[T]) -> list[tuple[T, ...]]:
    """By 0 places, by 1 and so on, until they repeat."""
    rotations = [(*items[by:], *items[:by]) for by in range(len(items))]
    return [each for by, each in enumerate(rotations) if each not in rotations[:by]]


def _wins(shares: Shares) -> int | None:
    """None for payoffs."""
    counts = [each.count for each in shares.values() if isinstance(each, Rate)]
    return sum(counts) if counts else None
