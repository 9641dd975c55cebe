"""What each result does to the player, whichever piece gave it."""

from __future__ import annotations

from rulewright import Rule
from rulewright.kerplop.events import ADVANCE, GET_POINT, HIT, KILL, PieceEvent
from rulewright.kerplop.row import Player


class Hits(Rule[Player]):
    """At {hits_to_die} hits in one level, the game is lost."""

    on = HIT

    def notify(self, event: PieceEvent) -> None:
        event.target.hits += event.amount
        if event.target.hits >= self.game.hits_to_die:
            self.game.lose()


class Points(Rule[Player]):
    """At {points_to_advance} points in one level, the level is cleared."""

    on = GET_POINT

    def notify(self, event: PieceEvent) -> None:
        event.target.points += event.amount
        if event.target.points >= self.game.points_to_advance:
            self.game.clear_level()


class Kills(Rule[Player]):
    """A kill loses the game."""

    on = KILL

    def notify(self, event: PieceEvent) -> None:
        self.game.lose()


class Advances(Rule[Player]):
    """An advance clears the level."""

    on = ADVANCE

    def notify(self, event: PieceEvent) -> None:
        self.game.clear_level()


RULES = Hits, Points, Kills, Advances
