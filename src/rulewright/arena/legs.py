"""What comes of a leg: a run of games at one table, which are played together and stored together."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from math import fsum
from typing import TYPE_CHECKING, Any, NamedTuple

from rulewright.arena.limits import Forfeit
from rulewright.engine.outcomes import Outcome

if TYPE_CHECKING:
    from rulewright.arena.transcripts import Transcript


class Result(NamedTuple):
    """Of one game. All but the outcome is by side, not by seat."""

    outcome: Outcome
    """PLAYING if it was forfeited."""
    turns: int
    winners: int = 0
    """A bit for each. Where some have forfeited, the others."""
    payoffs: tuple[float, ...] = ()
    """Empty if it was forfeited, or if the Outcome tells all."""
    forfeits: Mapping[int, Forfeit] = {}
    fault: str | None = None
    """How the rules themselves failed. The outcome is then UNFINISHED."""

    @classmethod
    def forfeited(cls, turns: int, forfeits: Mapping[int, Forfeit], sides: int) -> Result:
        return cls(
            Outcome.PLAYING, turns, sum(1 << side for side in range(sides) if side not in forfeits), (), forfeits
        )

    def payoff(self, side: int) -> float:
        """Of a game that nobody forfeited."""
        if self.payoffs:
            return self.payoffs[side]
        return 1.0 if self.winners >> side & 1 else -1.0 if self.winners or self.outcome is Outcome.LOST else 0.0


class Score(NamedTuple):
    """One side's games."""

    wins: int
    """Those by another's forfeit included."""
    losses: int
    draws: int
    forfeits: int
    walkovers: int
    """Wins by another's forfeit."""
    total: float
    """Of the payoffs of the games that were played out, as are the next three."""
    squares: float
    lowest: float | None
    highest: float | None

    @property
    def games(self) -> int:
        return self.wins + self.losses + self.draws + self.forfeits


@dataclass
class Leg:
    seed: int
    first: int
    """The number of its first game."""
    results: list[Result]
    transcripts: list[Transcript]
    cpu: list[float]
    stops: list[int]
    """For each side, the games in which its process was stopped."""
    given_up: dict[int, Forfeit]
    """The sides that forfeited the rest of it unplayed."""
    notes: list[Any]
    """What the referee was asked to note of each game that ended."""

    def score(self, side: int) -> Score:
        """A win that all share is a draw, and so is a loss that both of two share."""
        sides, own = len(self.transcripts), 1 << side
        played = [result for result in self.results if not result.forfeits]
        forfeits = sum(side in result.forfeits for result in self.results if result.forfeits)
        walkovers = len(self.results) - len(played) - forfeits
        level = (1 << sides) - 1 if sides > 1 else 0
        decided = [result.winners & own for result in played if result.winners and result.winners != level]
        wins = len(decided) - decided.count(0)
        losses = decided.count(0) + (sides != 2 and sum(result.outcome is Outcome.LOST for result in played))
        payoffs = [result.payoff(side) for result in played]
        return Score(
            *(wins + walkovers, losses, len(played) - wins - losses, forfeits, walkovers),
            *(fsum(payoffs), fsum([each * each for each in payoffs])),
            *(min(payoffs, default=None), max(payoffs, default=None)),
        )
