"""A game for points, with a shared win, a named ending and a reason for a refusal."""

from enum import Enum

from rulewright import Game, Param


class Move(Enum):
    TAKE = 0
    LEAVE = 1
    GRAB = 2


class Pot(Game[Move]):
    """Each takes {prize} or leaves it, and only the last may grab twice that."""

    seats = 3
    prize = Param(2)

    def allows(self, action: Move) -> bool:
        return action is not Move.GRAB or self.seat == 2 or self.refuse("only the last seat may grab")

    def apply(self, action: Move) -> None:
        self.reward(self.seat, 0 if action is Move.LEAVE else self.prize * (2 if action is Move.GRAB else 1))
        if self.seat == 2:
            self.end_game("the pot ran out")
        self.end_turn()
