"""The class that contestants subclass."""

from __future__ import annotations

from rulewright import Bot, History, List, Plain, Scratch, relay, size
from rulewright.codefest.duel import Codefest
from rulewright.codefest.orders import Element, Move, Orders, Sight

COMPILED_HISTORY = 10_000
"""Turns that a compiled bot has room to remember. A longer game is played interpreted."""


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

    _hp, _points = Codefest.hp, Codefest.attribute_points
    _criticals, _invulnerabilities = Codefest.criticals, Codefest.invulnerabilities
    _strength, _vitality, _intellect, _luck = Codefest.strength, Codefest.vitality, Codefest.intellect, Codefest.luck

    hp: Scratch[int]
    criticals: Scratch[int]
    invulnerabilities: Scratch[int]
    turn: History[int]
    strength: int
    vitality: int
    intellect: int
    luck: int
    attribute_points: int
    """How many are left to add."""
    weapon_element: Element
    armour_element: Element
    moves: History[List[Move]] = size(COMPILED_HISTORY)
    damage_dealt: History[List[int]] = size(COMPILED_HISTORY)
    damage_taken: History[List[int]] = size(COMPILED_HISTORY)
    _critical: bool
    _invulnerable: bool
    _opponent: Opponent

    def make_move(self, opponent: Opponent) -> Move:
        raise NotImplementedError(f"{type(self).__name__} needs a method make_move(self, opponent)")

    def reset_attribute_points(self) -> None:
        self.strength = self._strength
        self.vitality = self._vitality
        self.intellect = self._intellect
        self.luck = self._luck
        self.attribute_points = self._points

    def _spend(self, points: int) -> int:
        if not (isinstance(points, int) and 0 <= points <= self.attribute_points):
            return self._spend_oddly(points)
        self.attribute_points -= points
        return points

    def _spend_oddly(self, points: int) -> int:
        """NumPy's integers are whole numbers too."""
        if isinstance(points, float) or not 0 <= points <= self.attribute_points:
            raise ValueError(
                f"cannot add {points!r} points: it must be a whole number from 0 to {self.attribute_points}"
            )
        self.attribute_points -= int(points)
        return int(points)

    def add_strength(self, points: int) -> None:
        self.strength += self._spend(points)

    def add_vitality(self, points: int) -> None:
        self.vitality += self._spend(points)

    def add_intellect(self, points: int) -> None:
        self.intellect += self._spend(points)

    def add_luck(self, points: int) -> None:
        self.luck += self._spend(points)

    def set_weapon_element(self, element: Element) -> None:
        if type(element) is not Element:
            raise TypeError(f"a weapon's element must be an Element, such as Element.FIRE, not {element!r}")
        self.weapon_element = element

    def set_armour_element(self, element: Element) -> None:
        if type(element) is not Element:
            raise TypeError(f"an armour's element must be an Element, such as Element.FIRE, not {element!r}")
        self.armour_element = element

    def set_next_move_as_critical(self) -> None:
        self._critical = True

    def set_next_move_invulnerable(self) -> None:
        self._invulnerable = True

    def equip(self) -> None:
        self.hp, self.criticals, self.invulnerabilities = self._hp, self._criticals, self._invulnerabilities
        self.reset_attribute_points()

    @relay
    def choose(self, view: Sight) -> Orders:
        other = self._opponent
        (
            self.turn, self.hp, self.criticals, self.invulnerabilities,
            other.hp, other.strength, other.vitality, other.intellect, other.luck, their_move, dealt, taken,
        ) = view  # fmt: skip
        if self.turn > 1:
            other.moves.append(their_move)
            self.damage_dealt.append(dealt)
            self.damage_taken.append(taken)
        move = self.make_move(other)
        if type(move) is not Move:
            raise TypeError(f"make_move must return a Move, such as Move.ATTACK, not {move!r}")
        self.moves.append(move)
        critical, invulnerable = self._critical, self._invulnerable
        self._critical = self._invulnerable = False
        # A bare tuple will do, and is much quicker for an interpreted bot to make.
        return (  # type: ignore[return-value]
            move,
            self.strength - self._strength, self.vitality - self._vitality,
            self.intellect - self._intellect, self.luck - self._luck,
            self.weapon_element, self.armour_element, critical, invulnerable,
        )  # fmt: skip
