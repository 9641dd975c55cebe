"""The steps of the damage formula, for the rules and for bots that reason backwards from a blow."""

from typing import Protocol

from rulewright.codefest.orders import Move

LUCK_DIVISOR = 2
"""A roll from 0 to luck - 1 is divided by this, and added to the attribute."""


class Attributes(Protocol):
    @property
    def strength(self) -> int: ...
    @property
    def vitality(self) -> int: ...
    @property
    def intellect(self) -> int: ...


def attribute_behind(move: Move, fighter: Attributes) -> int:
    return (fighter.strength, fighter.vitality, fighter.intellect)[move.attribute]


def with_elements(damage: int, percent: int, bonus: int) -> int:
    return damage * percent // 100 + bonus


def with_critical(damage: int, percent: int) -> int:
    return damage * percent // 100
