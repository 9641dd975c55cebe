"""A game to be edited under a running server. With `bold` players the first seat wins (7 - needed) games in 6."""

from enum import Enum

from rulewright import Bot, Game, Param, PerSeat


class Call(Enum):
    SAVE = 0
    TOSS = 1


class Toss(Game[Call]):
    """Save up {goal} coins, or stake the game on a roll of {needed} or more."""

    needed, goal = Param(4, least=1, most=6), Param(9, least=1)
    default_players = ("bold",)
    coins: PerSeat[int]

    def allows(self, action: Call) -> bool:
        return True

    def apply(self, action: Call) -> None:
        if action is Call.TOSS:
            self.win(self.seat if self.dice.roll(6) >= self.needed else 1 - self.seat)
        self.coins[self.seat] += 1
        if self.coins[self.seat] >= self.goal:
            self.win(self.seat)
        self.end_turn()


class Bold(Bot[Toss, Call]):
    def choose(self, view: Toss) -> Call:
        return Call.TOSS
