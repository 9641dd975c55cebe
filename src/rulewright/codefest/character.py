"""The class that contestants subclass."""

from __future__ import annotations

from numbers import Integral
from typing import TypeVar, final

from rulewright import Bot, Fact, History, List, Plain, Scratch, relay, size
from rulewright.codefest.duel import Codefest
from rulewright.codefest.orders import Element, Move, Orders, Sight

E = TypeVar("E", Move, Element)
COMPILED_HISTORY = 10_000
"""Turns that a compiled bot has room to remember. A longer game is played interpreted."""


def _member(kind: type[E], value: object, rule: str) -> E:
    """NumPy turns members into its own integers, as in `np.random.choice(list(Move))`."""
    if type(value).__module__ == "numpy" and isinstance(value, Integral) and value in list(kind):
        return kind(int(value))
    raise TypeError(f"{rule}, not {value!r}")


class Opponent(Plain):
    """The other character, as it stood at the end of the last turn."""

    hp: Scratch[int]
    strength: History[int]
    vitality: History[int]
    intellect: History[int]
    luck: History[int]
    moves: History[List[Move]] = size(COMPILED_HISTORY)


class Character(Bot[Sight, Orders]):
    """Write `make_move`, and if you like `prepare`. Points and elements stay as they are until you change them."""

    observes = True

    # The double underscores keep these out of the way of whatever a contestant names its own attributes.
    __hp, __points = Codefest.hp, Codefest.attribute_points
    __criticals, __invulnerabilities = Codefest.criticals, Codefest.invulnerabilities
    __strength, __vitality, __intellect, __luck = (
        Codefest.strength,
        Codefest.vitality,
        Codefest.intellect,
        Codefest.luck,
    )

    hp: Scratch[int]
    __criticals_left: Scratch[int]
    __invulnerabilities_left: Scratch[int]
    __turn: History[int]
    strength: int
    vitality: int
    intellect: int
    luck: int
    attribute_points: int
    """How many are left to add."""
    weapon_element: Element
    armour_element: Element
    __moves: History[List[Move]] = size(COMPILED_HISTORY)
    __damage_dealt: History[List[int]] = size(COMPILED_HISTORY)
    __damage_taken: History[List[int]] = size(COMPILED_HISTORY)
    __critical: bool
    __invulnerable: bool
    __opponent: Opponent

    def make_move(self, opponent: Opponent) -> Move:
        raise NotImplementedError(f"{type(self).__name__} needs a method make_move(self, opponent)")

    @Fact
    def turn(self) -> int:
        """Counted from 1."""
        return self.__turn

    @Fact
    def criticals(self) -> int:
        """Points left."""
        return self.__criticals_left

    @Fact
    def invulnerabilities(self) -> int:
        """Points left."""
        return self.__invulnerabilities_left

    @Fact
    def moves(self) -> List[Move]:
        """Your earlier moves, oldest first."""
        return self.__moves

    @Fact
    def damage_dealt(self) -> List[int]:
        """On each earlier turn."""
        return self.__damage_dealt

    @Fact
    def damage_taken(self) -> List[int]:
        """On each earlier turn."""
        return self.__damage_taken

    def reset_attribute_points(self) -> None:
        self.strength = self.__strength
        self.vitality = self.__vitality
        self.intellect = self.__intellect
        self.luck = self.__luck
        self.attribute_points = self.__points

    def __spend(self, points: int) -> int:
        if not (isinstance(points, int) and 0 <= points <= self.attribute_points):
            return self.__spend_oddly(points)
        self.attribute_points -= points
        return points

    def __spend_oddly(self, points: int) -> int:
        """NumPy's integers are whole numbers too."""
        if isinstance(points, float) or not 0 <= points <= self.attribute_points:
            raise ValueError(
                f"cannot add {points!r} points: it must be a whole number from 0 to {self.attribute_points}"
            )
        self.attribute_points -= int(points)
        return int(points)

    def add_strength(self, points: int) -> None:
        self.strength += self.__spend(points)

    def add_vitality(self, points: int) -> None:
        self.vitality += self.__spend(points)

    def add_intellect(self, points: int) -> None:
        self.intellect += self.__spend(points)

    def add_luck(self, points: int) -> None:
        self.luck += self.__spend(points)

    def set_weapon_element(self, element: Element) -> None:
        if type(element) is not Element:
            element = _member(Element, element, "a weapon's element must be an Element, such as Element.FIRE")
        self.weapon_element = element

    def set_armour_element(self, element: Element) -> None:
        if type(element) is not Element:
            element = _member(Element, element, "an armour's element must be an Element, such as Element.FIRE")
        self.armour_element = element

    def set_next_move_as_critical(self) -> None:
        self.__critical = True

    def set_next_move_invulnerable(self) -> None:
        self.__invulnerable = True

    @final
    def equip(self) -> None:
        self.hp, self.__criticals_left, self.__invulnerabilities_left = (
            self.__hp,
            self.__criticals,
            self.__invulnerabilities,
        )
        self.reset_attribute_points()

    @final
    @relay
    def choose(self, view: Sight) -> Orders:
        other = self.__opponent
        (
            self.__turn, self.hp, self.__criticals_left, self.__invulnerabilities_left,
            other.hp, other.strength, other.vitality, other.intellect, other.luck, their_move, dealt, taken,
        ) = view  # fmt: skip
        if self.__turn > 1:
            other.moves.append(their_move)
            self.__damage_dealt.append(dealt)
            self.__damage_taken.append(taken)
        move = self.make_move(other)
        if type(move) is not Move:
            move = _member(Move, move, "make_move must return a Move, such as Move.ATTACK")
        self.__moves.append(move)
        critical, invulnerable = self.__critical, self.__invulnerable
        self.__critical = self.__invulnerable = False
        # A bare tuple will do, and is much quicker for an interpreted bot to make.
        return (  # type: ignore[return-value]
            move,
            self.strength - self.__strength, self.vitality - self.__vitality,
            self.intellect - self.__intellect, self.luck - self.__luck,
            self.weapon_element, self.armour_element, critical, invulnerable,
        )  # fmt: skip
