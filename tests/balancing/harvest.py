"""A game for points, whose mean payoffs can be read off its parameters."""

from enum import Enum

from rulewright import Array, Game, Param, Setup, size

CROPS = ("wheat", "oats", "rye")


class Work(Enum):
    REAP = 0


class Harvest(Game[Work]):
    """Each seat reaps a d6 and its crop, in hundreds. The first has a {luck}% chance of {windfall} more."""

    wheat, oats, rye = Param(0), Param(0), Param(0)
    luck, windfall, storms = Param(0, most=100), Param(5_000), Param(25, most=100)
    lineup_noun = "crop"

    crops: Setup[Array[int]] = size(2)

    def configure(self, table):
        self.notes["crops"] = table.get("crops", [["wheat"], ["oats"]])
        for seat, (crop,) in enumerate(self.notes["crops"]):
            self.crops[seat] = CROPS.index(crop)

    def apply(self, action):
        for seat in range(2):
            self.reward(seat, 100 * (self.dice.roll(6) + (self.wheat, self.oats, self.rye)[self.crops[seat]]))
        if self.dice.chance(self.luck):
            self.reward(0, self.windfall)
        if self.dice.chance(self.storms):
            self.end_game("storm")
        else:
            self.end_game("autumn")

    def lineup_choices(self):
        return list(CROPS)

    def lineup(self):
        return self.notes["crops"]

    def with_lineup(self, lineup):
        return {"crops": lineup}
