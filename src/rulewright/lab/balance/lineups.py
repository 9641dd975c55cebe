"""Which team compositions to play, and what their results say about each choice.

A choice is judged by the games in which one team has more of it than any other, and every seat weighs the same.
So neither mirror matches nor a better side of the map pull its rate anywhere.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations, combinations_with_replacement, islice, product
from math import comb, prod, sqrt
from typing import TypeVar

from rulewright.engine.dice import stream
from rulewright.engine.errors import DefinitionError, InputError
from rulewright.engine.variant import Variant
from rulewright.lab.executor import Case, Lineup, Task
from rulewright.lab.scores import Estimate, score_of
from rulewright.runner.bot_dice import BotDice
from rulewright.runner.tally import Tally
from rulewright.stats.intervals import Z95, t95
from rulewright.stats.sums import Sums

T = TypeVar("T")

MOST_LINEUPS = 100_000
_USUAL_LINEUPS = 2_000
_FEW_LINEUPS = 400
"""Up to this many, each composition is played in several orders."""
_NO_WEIGHT = 1e-9
_SPACING = 10**10
"""Between the numbers of two lineups' first games, so that each has dice of its own and room for more games."""


@lru_cache(2 * _USUAL_LINEUPS)
def leaders(lineup: Lineup) -> dict[str, int]:
    """For each choice of which one seat has more than any other, that seat."""
    found = {}
    for choice in dict.fromkeys(choice for team in lineup for choice in team):
        counts = [team.count(choice) for team in lineup]
        if counts.count(max(counts)) == 1:
            found[choice] = counts.index(max(counts))
    return found


@dataclass(frozen=True)
class Schedule:
    variant: Variant
    lineups: list[Lineup]
    each: int
    """Games for each lineup."""
    sampled: bool
    """The lineups were drawn, in runs that pass the same teams round the seats."""

    @property
    def games(self) -> int:
        return self.each * len(self.lineups)

    def tasks(self, values: tuple[tuple[str, int], ...], seed: int) -> list[Task]:
        return [
            Task(Case(values, lineup), seed, number * _SPACING, number * _SPACING + self.each)
            for number, lineup in enumerate(self.lineups)
        ]

    def estimate(self, results: Iterable[tuple[int, int, Tally]]) -> Estimate:
        """The mean score of some seats in some lineups, from (the lineup's number, the seat, the tally)."""
        seats = len(self.lineups[0])
        by_seat: dict[int, list[tuple[int, float, float]]] = defaultdict(list)
        pooled = Sums()
        for number, seat, tally in results:
            score = score_of(self.variant, tally, seat)
            by_seat[seat].append((number, float(score.total / score.count), score.variance / score.count))
            pooled += score
        games, spread = pooled.count, sqrt(pooled.variance) if self.variant.scored else None
        rate, variance, draws = 0.0, 0.0, defaultdict[int, float](float)
        for rows in (sorted(by_seat[seat]) for seat in sorted(by_seat)):
            share, seat_mean = 1 / (len(rows) * len(by_seat)), sum(mean for _, mean, _ in rows) / len(rows)
            rate += seat_mean / len(by_seat)
            for number, mean, error in rows:
                variance += share**2 * error
                draws[number // seats] += share * (mean - seat_mean)
        if len(draws) < (3 if self.sampled else 1):
            return Estimate(rate if games or self.variant.scored else 1 / seats, _NO_WEIGHT, games, spread)
        if self.sampled:
            # What was drawn adds to the error, and few draws tell little about how much.
            widening = len(draws) / (len(draws) - 1) * (t95(len(draws) - 1) / Z95) ** 2
            variance = max(variance, widening * sum(gap**2 for gap in draws.values()))
        of_one_game = rate * (1 - rate) if spread is None else spread**2
        if variance <= 1e-24 * of_one_game or not of_one_game:
            return Estimate(rate, len(draws) if self.sampled else games, games, spread)
        return Estimate(rate, of_one_game / variance, games, spread)


def widest(variant: Variant) -> Variant:
    """A question about the game as a whole takes in its extras. One about a user's setup has only what that names."""
    return variant.with_extras() if variant.preset or not variant.table else variant


class Lineups:
    """The compositions that a variant allows. A team has no choice twice, unless `repeats` or too few choices."""

    def __init__(self, variant: Variant, repeats: bool = False) -> None:
        self.variant, game = variant, variant.template
        self.noun, self.choices = game.lineup_noun, list(dict.fromkeys(game.lineup_choices()))
        self.sizes = [len(team) for team in game.lineup()]
        if len(self.choices) < 2:
            raise InputError(
                f"{variant.name} has no lineups to choose between. "
                "A game declares them with `lineup_choices`, `lineup` and `with_lineup`."
            )
        if len(self.sizes) != variant.seats or not any(self.sizes):
            raise DefinitionError(f"{variant.name}: `lineup` must give a list of choices for each seat.")
        self.repeats = repeats or max(self.sizes) >= len(self.choices)
        self.count = prod(comb(len(self.choices) + (size - 1) * self.repeats, size) for size in self.sizes)
        self._all = lru_cache(4)(self._list_all)

    def schedule(self, games: int, seed: int, most: int | None = None, about: Sequence[str] = ()) -> Schedule:
        """Every composition if there are at most `most`, and otherwise a sample of so many.

        With `about`, only those that tell something about one of these choices.
        """
        seats = len(self.sizes)
        most = min(most or max(_USUAL_LINEUPS, games // 20), MOST_LINEUPS, max(games // 2, seats))

        def tells(lineup: Lineup) -> bool:
            return any(choice in about for choice in leaders(lineup)) if about else bool(leaders(lineup))

        if self.count <= most:
            orders = max(self.sizes) if self.count * max(self.sizes) <= _FEW_LINEUPS else 1
            lineups = [lineup for lineup in self._all(orders) if tells(lineup)]
        else:
            lineups = [lineup for run in islice(self._draws(seed, tells), max(1, most // seats)) for lineup in run]
        return Schedule(self.variant, lineups, max(2, -(-games // len(lineups))), self.count > most)

    def _list_all(self, orders: int) -> list[Lineup]:
        """A team's order depends on whom it meets, so that no choice always stands in the same place."""
        pick = combinations_with_replacement if self.repeats else combinations
        teams = [list(enumerate(pick(self.choices, size))) for size in self.sizes]
        return [
            tuple(_turned(team, order + sum(number for number, _ in lineup) - own) for own, team in lineup)
            for lineup in product(*teams)
            for order in range(orders)
        ]

    def _draws(self, seed: int, wanted: Callable[[Lineup], bool]) -> Iterator[list[Lineup]]:
        dice, seats = BotDice(stream(seed, 0, len(self.sizes) + 1)), len(self.sizes)
        while True:
            teams = [self._draw_team(dice) for _ in range(seats)]
            run = [
                tuple(tuple(team[:size]) for team, size in zip(_turned(teams, turn), self.sizes, strict=True))
                for turn in range(seats)
            ]
            if any(map(wanted, run)):
                yield run

    def _draw_team(self, dice: BotDice) -> list[str]:
        """Each composition is as likely as any other, as it is when all are played."""
        left, team = list(self.choices), []
        for _ in range(max(self.sizes)):
            team.append(left.pop(dice.below(len(left))))
            left += [team[-1]] * (2 * self.repeats)
        return team


def _turned(team: Sequence[T], steps: int) -> tuple[T, ...]:
    steps %= len(team) or 1
    return (*team[steps:], *team[:steps])
