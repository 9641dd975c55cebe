"""Bots with a fixed plan."""

from rulewright import Param
from rulewright.codefest.character import Character, Opponent
from rulewright.codefest.orders import Element, Move

_MOSTLY_ATTACK = Move.ATTACK, Move.ATTACK, Move.SKILL, Move.BLOCK


class Blocker(Character):
    """Always blocks, spends no points, and asks for invulnerability below {afraid_below} hp."""

    afraid_below = Param(50)

    def make_move(self, opponent: Opponent) -> Move:
        if self.hp < self.afraid_below:
            self.set_next_move_invulnerable()
        return Move.BLOCK


class Gambler(Character):
    """15 intellect and 15 luck, FIRE and AIR. Attacks half the time, and asks for everything at once."""

    def prepare(self) -> None:
        self.add_intellect(min(15, self.attribute_points))
        self.add_luck(min(15, self.attribute_points))
        self.set_weapon_element(Element.FIRE)
        self.set_armour_element(Element.AIR)

    def make_move(self, opponent: Opponent) -> Move:
        self.set_next_move_as_critical()
        self.set_next_move_invulnerable()
        return self.dice.choice(_MOSTLY_ATTACK)


class Brute(Character):
    """35 strength, FIRE and WATER. Attacks half the time, and asks for invulnerability below {afraid_below} hp."""

    afraid_below = Param(50)

    def prepare(self) -> None:
        self.add_strength(min(35, self.attribute_points))
        self.set_weapon_element(Element.FIRE)
        self.set_armour_element(Element.WATER)

    def make_move(self, opponent: Opponent) -> Move:
        self.set_next_move_as_critical()
        if self.hp < self.afraid_below:
            self.set_next_move_invulnerable()
        return self.dice.choice(_MOSTLY_ATTACK)


class Mystic(Character):
    """15 intellect and 20 luck, EARTH and AIR. Picks its moves evenly, and always asks for a critical."""

    def prepare(self) -> None:
        self.add_intellect(min(15, self.attribute_points))
        self.add_luck(min(20, self.attribute_points))
        self.set_weapon_element(Element.EARTH)
        self.set_armour_element(Element.AIR)

    def make_move(self, opponent: Opponent) -> Move:
        self.set_next_move_as_critical()
        return Move(self.dice.below(3))
