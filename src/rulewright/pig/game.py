"""Pig's rules, and two well-known ways to play it."""

from enum import Enum

from rulewright import Bot, Game, Param, PerSeat


class Choice(Enum):
    ROLL = 0
    HOLD = 1


class Pig(Game[Choice]):
    """Roll to fill the pot, or hold to bank it. A 1 loses the pot. The first to {goal} wins."""

    goal, seats = Param(100, least=1), Param(2, least=1, most=8)
    max_turns = Param(100_000, least=1)
    web_page = "rulewright.pig.page"
    scores: PerSeat[int]
    pot: int

    def allows(self, action: Choice) -> bool:
        return action == Choice.ROLL or self.pot > 0

    def apply(self, action: Choice) -> None:
        if action == Choice.HOLD:
            self.scores[self.seat] += self.pot
            self.pot = 0
        else:
            face = self.dice.roll(6)
            self.pot = 0 if face == 1 else self.pot + face
        if self.scores[self.seat] + self.pot >= self.goal:
            self.win(self.seat)
        elif self.pot == 0:
            self.end_turn()


class Hold20(Bot[Pig, Choice]):
    """Holds once the pot reaches {enough}."""

    enough = Param(20, least=1)

    def choose(self, view: Pig) -> Choice:
        return Choice.HOLD if view.pot >= self.enough else Choice.ROLL


class Racer(Bot[Pig, Choice]):
    """Holds at {enough}, plus 1 for each {pace} that it trails by. Once anyone needs only {sprint}, it never holds."""

    guides_search = True
    enough, pace, sprint = Param(21, least=1), Param(8, least=1), Param(29)

    def choose(self, view: Pig) -> Choice:
        own = view.scores[view.seat]
        rival = max((score for seat, score in enumerate(view.scores) if seat != view.seat), default=own)
        if view.goal - max(own, rival) <= self.sprint:
            return Choice.ROLL
        return Choice.HOLD if view.pot >= max(1, self.enough + (rival - own) // self.pace) else Choice.ROLL
