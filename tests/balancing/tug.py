"""A game of one roll, whose odds can be read off its parameters."""

from enum import Enum

from rulewright import Array, Game, Param, Setup, SetupError, size

ANIMALS = ("ox", "mule", "goat", "hare")


class Move(Enum):
    PULL = 0


class Tug(Game[Move]):
    """In thousandths, the first seat wins `edge`, plus 60 a `heave`, plus its team's lead, of the games not drawn."""

    edge, heave, draws = Param(500, most=1000), Param(0, least=-8, most=8), Param(0, most=1000)
    ox, mule, goat, hare = (Param(0, least=-200, most=200) for _ in range(4))
    front = Param(1, doc="How many times over the animal in front counts.")
    hump = Param(0, most=20, doc="Worth most at 10.")
    wasted = Param(0, doc="Rolls that change the dice and not the odds.")
    snag = Param(0, doc="At 3 a rule fails, and at 5 the game cannot be set up.")
    most_seats = 3
    lineup_noun = "animal"

    seats: Setup[int]
    teams: Setup[Array[int]] = size(3 * 2 * 4)
    """For each seat, how many of each animal stand in front, and how many behind."""

    def configure(self, table):
        if self.snag == 5:
            raise SetupError("The rope is too short.")
        self.notes["teams"] = teams = table.get("teams", [["ox", "mule"], ["goat", "hare"]])
        self.seats = len(teams)
        for seat, team in enumerate(teams):
            for place, animal in enumerate(team):
                self.teams[8 * seat + 4 * (place > 0) + ANIMALS.index(animal)] += 1

    def pull(self, at):
        teams = self.teams
        return self.ox * teams[at] + self.mule * teams[at + 1] + self.goat * teams[at + 2] + self.hare * teams[at + 3]

    def strength(self, seat):
        return self.front * self.pull(8 * seat) + self.pull(8 * seat + 4)

    def apply(self, action):
        assert self.snag != 3, "the rope snapped"
        for _ in range(self.wasted):
            self.dice.roll(6)
        odds = self.edge + 60 * self.heave + self.hump * (20 - self.hump) + self.strength(0) - self.strength(1)
        if self.dice.chance(self.draws, 1000):
            self.tie()
        elif self.seats == 3 and self.dice.chance(333 + self.strength(2), 1000):
            self.win(2)
        else:
            self.win(0 if self.dice.chance(odds, 1000) else 1)

    def lineup_choices(self):
        return list(ANIMALS)

    def lineup(self):
        return self.notes["teams"]

    def with_lineup(self, lineup):
        return {"teams": lineup}
