"""Counts how games end, and sums their payoffs and measures, in compiled code or interpreted alike."""

from __future__ import annotations

from array import array
from collections import Counter
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any

from rulewright.engine import control
from rulewright.engine.game import Game
from rulewright.engine.outcomes import Outcome
from rulewright.engine.variant import Variant
from rulewright.runner.collector import Sheet
from rulewright.runner.measures import Measure, take
from rulewright.stats.intervals import Mean, Rate
from rulewright.stats.sums import WIDTH, Sums, accumulate

# A Counts' whole numbers. They begin with one for each Outcome, and end with one for each reason.
TURNS, PLAYED, SHARES = range(len(Outcome), len(Outcome) + 3)
"""From SHARES on, a count for each set of winners, by its bits."""
REASONS = SHARES + 2**control.MOST_SEATS


@dataclass
class Tally:
    counts: list[int] = field(default_factory=lambda: [0] * len(Outcome))
    """By Outcome."""
    turns: int = 0
    redone: int = 0
    """Games that passed a limit of compiled code, such as 64 bits, and were played interpreted instead."""
    sheets: list[Sheet] = field(default_factory=list)
    """Where there is a collector."""
    scores: list[Sums] = field(default_factory=list)
    """By seat, where the game has scores. `payoff` serves for every game."""
    measures: list[Sums] = field(default_factory=list)
    shared: Counter[tuple[int, ...]] = field(default_factory=Counter)
    """The shared wins, by their winners."""
    reasons: Counter[str] = field(default_factory=Counter)

    @property
    def games(self) -> int:
        return sum(self.counts)

    def count(self, outcome: Outcome, turns: int) -> None:
        """One game that has no scores."""
        self.counts[outcome] += 1
        self.turns += turns

    def add(self, other: Tally) -> None:
        self.counts = [ours + theirs for ours, theirs in zip(self.counts, other.counts, strict=True)]
        self.turns += other.turns
        self.redone += other.redone
        self.sheets += other.sheets
        self.scores, self.measures = _added(self.scores, other.scores), _added(self.measures, other.measures)
        self.shared.update(other.shared)
        self.reasons.update(other.reasons)

    def wins(self, seat: int) -> int:
        """Alone or with others."""
        return self.counts[seat + 1] + sum(count for winners, count in self.shared.items() if seat in winners)

    def payoff(self, seat: int) -> Sums:
        if self.scores:
            return self.scores[seat]
        decided = self.games - self.counts[Outcome.DRAW] - self.counts[Outcome.UNFINISHED]
        return Sums(self.games, 2 * self.wins(seat) - decided, decided)

    def mean_payoffs(self, variant: Variant) -> list[Mean]:
        return [self.payoff(seat).mean for seat in range(variant.seats)]

    def outcome_rates(self, variant: Variant) -> dict[str, Rate]:
        """By name, every outcome that the game declares or that came up."""
        shown = (each for each in Outcome if self.counts[each] or each in variant.outcomes)
        return {variant.outcome_name(each): Rate.of(self.counts[each], self.games) for each in shown}

    def reason_rates(self, variant: Variant) -> dict[str, Rate]:
        """Likewise for the reasons that are given to `end_game`."""
        shown = dict.fromkeys([*variant.catalogue.verbs.reasons, *sorted(self.reasons)])
        return {reason: Rate.of(self.reasons[reason], self.games) for reason in shown}


def _added(ours: list[Sums], theirs: list[Sums]) -> list[Sums]:
    return [one + other for one, other in zip_longest(ours, theirs, fillvalue=Sums())]


def count_game(game: Game[Any], measures: tuple[Measure, ...], whole: Any, floats: Any) -> None:
    """Adds an ended game to the buffers of a Counts. If a payoff or measure fails, nothing has been added."""
    seats = game.seats if game._catalogue.scored else 0
    values = seats + len(measures)
    for seat in range(seats):
        floats[WIDTH * values + seat] = control.payoff_of(game, seat)
    for column, measure in enumerate(measures):
        floats[WIDTH * values + seats + column] = take(game, measure)
    for place in range(values):
        accumulate(floats, WIDTH * place, floats[WIDTH * values + place])
    whole[game.outcome] += 1
    whole[TURNS] += game.turns
    whole[PLAYED] += 1
    if game._catalogue.shares and game.outcome is Outcome.SHARED:
        whole[SHARES + game._winners] += 1
    if game._catalogue.reasons and game._reason:
        whole[REASONS + game._reason - 1] += 1


class Counts:
    """The buffers that `count_game` fills."""

    def __init__(self, variant: Variant, measures: tuple[Measure, ...] = ()) -> None:
        self._reasons, self._seats = variant.catalogue.reasons, variant.seats * variant.scored
        self._values = self._seats + len(measures)
        self.whole = array("q", bytes(8 * (REASONS + len(self._reasons))))
        self.floats = array("d", bytes(8 * (WIDTH + 1) * self._values))

    def add_plain(self, outcome: Outcome, turns: int) -> None:
        """Spares a call of compiled code, for a game that has no scores, measures or reasons."""
        self.whole[outcome] += 1
        self.whole[TURNS] += turns
        self.whole[PLAYED] += 1

    def tally(self) -> Tally:
        whole = self.whole
        sums = [Sums.read(whole[PLAYED], self.floats, WIDTH * place) for place in range(self._values)]
        tally = Tally(whole[:TURNS].tolist(), whole[TURNS], scores=sums[: self._seats], measures=sums[self._seats :])
        for bits, count in enumerate(whole[SHARES:REASONS] if whole[Outcome.SHARED] else ()):
            if count:
                tally.shared[tuple(seat for seat in range(self._seats) if bits >> seat & 1)] = count
        tally.reasons.update({name: n for name, n in zip(self._reasons, whole[REASONS:], strict=True) if n})
        return tally
