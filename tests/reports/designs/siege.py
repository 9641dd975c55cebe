"""A duel with one kind of degenerate play for each switch, and none while they are all off."""

from enum import Enum

from rulewright import Array, Feature, Game, Param, PerSeat, Rule, Setup, size

ARMS = ("sword", "spear", "wand")


class Move(Enum):
    STRIKE = 0
    WAIT = 1
    STORM = 2


class Strike(Rule):
    """Win, {chance}% of the time. Otherwise lose, {riposte}% of the time."""

    chance, riposte = Param(30, most=100), Param(0, most=100)


class Storm(Rule):
    """For {cost} gold, which nobody earns, strike."""

    cost = Param(0)


class Charm(Rule):
    """Adds {bonus} to the chance of the first seat's strikes."""

    bonus = Param(0, least=-100)


class Siege(Game[Move]):
    """A coin says who starts. A wand adds {wand} to the chance of a strike, and takes it from the other's."""

    content = (Charm,)
    wand, cloaked, max_turns = Param(0), Param(0), Param(60, least=1)
    lineup_noun = "arm"

    arms: Setup[Array[int]] = size(2)
    charmed: Setup[bool]
    gold: PerSeat[int]

    def configure(self, table):
        self.notes["table"] = table = {"arms": [["sword"], ["spear"]], "charmed": True} | table
        self.charmed = table["charmed"]
        for seat, (arm,) in enumerate(table["arms"]):
            self.arms[seat] = ARMS.index(arm)

    def start(self):
        self.seat = self.dice.below(2)

    def allows(self, action):
        return action is not Move.STORM or self.gold[self.seat] >= self.blank(Storm).cost

    def apply(self, action):
        seat, other = self.seat, 1 - self.seat
        self.count_exposure(other, other == 0 or not self.cloaked)
        self.count_offer(Strike, seat)
        if self.allows(Move.STORM):
            self.count_offer(Storm, seat)
        if action is not Move.WAIT:
            self.count_choice(Strike if action is Move.STRIKE else Storm, seat)
            edge = self.wand * ((self.arms[seat] == 2) - (self.arms[other] == 2))
            if self.dice.chance(
                self.blank(Strike).chance + edge + self.blank(Charm).bonus * (self.charmed and seat == 0)
            ):
                self.win(seat)
            elif self.dice.chance(self.blank(Strike).riposte):
                self.win(other)
        self.end_turn()

    def list_features(self):
        charm = Feature(Charm, 0, "Ada", without=self.notes["table"] | {"charmed": False})
        return [Feature(Strike, chosen=True), Feature(Storm, chosen=True), charm]

    def list_character_names(self):
        return ["Ada", "Bo"]

    def lineup_choices(self):
        return list(ARMS)

    def lineup(self):
        return self.notes["table"]["arms"]

    def with_lineup(self, lineup):
        return self.notes["table"] | {"arms": lineup}
