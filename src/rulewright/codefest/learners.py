"""Bots that learn from what they see."""

import math

from rulewright import Array, size
from rulewright.codefest.character import Character, Opponent
from rulewright.codefest.damage import LUCK_DIVISOR, attribute_behind, with_critical, with_elements
from rulewright.codefest.duel import Codefest
from rulewright.codefest.orders import Element, Move


def back(character: Character, move: Move) -> Move:
    """Puts every point behind a move."""
    character.reset_attribute_points()
    strength, vitality, intellect = move.all_behind(character.attribute_points)
    character.add_strength(strength)
    character.add_vitality(vitality)
    character.add_intellect(intellect)
    return move


class Predictor(Character):
    """Predicts the opponent's move from its history, and puts every point behind the counter."""

    overall: Array[int] = size(3)
    after_theirs: Array[Array[int]] = size(3, 3)
    after_ours: Array[Array[int]] = size(3, 3)

    def prepare(self) -> None:
        self.set_weapon_element(Element(self.dice.between(1, 4)))

    def make_move(self, opponent: Opponent) -> Move:
        if not opponent.moves:
            return back(self, Move(self.dice.below(3)))
        latest = opponent.moves[-1]
        self.overall[latest] += 1
        if len(opponent.moves) > 1:
            self.after_theirs[opponent.moves[-2]][latest] += 1
            self.after_ours[self.moves[-2]][latest] += 1
        best, best_gain, start = Move.ATTACK, -2.0, self.dice.below(3)
        for step in range(3):
            move = Move((start + step) % 3)
            gain = self._expected(move.counter().counter(), latest) - self._expected(move.counter(), latest)
            if gain > best_gain:
                best, best_gain = move, gain
        if best_gain > 0.4:
            self.set_next_move_as_critical()
        if self.hp < 40:
            self.set_next_move_invulnerable()
        return back(self, best)

    def _expected(self, move: Move, latest: Move) -> float:
        """Roughly the chance of the opponent's playing `move`. Squaring lets the surest view count the most."""
        overall = self.overall[move] / (sum(self.overall) + 1)
        theirs = self.after_theirs[latest][move] / (sum(self.after_theirs[latest]) + 1)
        ours = self.after_ours[self.moves[-1]][move] / (sum(self.after_ours[self.moves[-1]]) + 1)
        return (overall * overall + theirs * theirs + ours * ours) / 2


class Alchemist(Character):
    """Works out the opponent's elements from the damage, and takes up the best weapon and armour against them."""

    _critical_percent, _bonus = Codefest.critical_percent, Codefest.damage_bonus
    # A bot is told each parameter that is its attribute. These are named by the initials of weapon and armour.
    (
        _nn, _nf, _nw, _na, _ne, _fn, _ff, _fw, _fa, _fe, _wn, _wf, _ww, _wa, _we,
        _an, _af, _aw, _aa, _ae, _en, _ef, _ew, _ea, _ee,
    ) = Codefest.percents  # fmt: skip
    their_armour: Array[float] = size(5)
    their_weapon: Array[float] = size(5)

    def prepare(self) -> None:
        for element in Element:
            self.their_armour[element] = self.their_weapon[element] = 0.2

    def make_move(self, opponent: Opponent) -> Move:
        if opponent.moves:
            self._learn(opponent)
        best_weapon, best_armour, most, least = Element.NEUTRAL, Element.NEUTRAL, 0.0, math.inf
        for ours in Element:
            dealt = taken = 0.0
            for theirs in Element:
                dealt += self.their_armour[theirs] * self._percent(ours, theirs)
                taken += self.their_weapon[theirs] * self._percent(theirs, ours)
            if dealt > most:
                best_weapon, most = ours, dealt
            if taken < least:
                best_armour, least = ours, taken
        self.set_weapon_element(best_weapon)
        self.set_armour_element(best_armour)
        if most > 120:
            self.set_next_move_as_critical()
        if self.hp < 40:
            self.set_next_move_invulnerable()
        return back(self, Move(self.dice.below(3)))

    def _learn(self, opponent: Opponent) -> None:
        dealt, taken, move = self.damage_dealt[-1], self.damage_taken[-1], opponent.moves[-1]
        ours, theirs = attribute_behind(self.moves[-1], self), attribute_behind(move, opponent)
        for element in Element:
            if dealt:
                self.their_armour[element] *= self._fit(
                    dealt, ours, self.luck, self._percent(self.weapon_element, element)
                )
            if taken:
                self.their_weapon[element] *= self._fit(
                    taken, theirs, opponent.luck, self._percent(element, self.armour_element)
                )
        _rescale(self.their_armour)
        _rescale(self.their_weapon)

    def _percent(self, weapon: Element, armour: Element) -> int:
        return (
            self._nn, self._nf, self._nw, self._na, self._ne,
            self._fn, self._ff, self._fw, self._fa, self._fe,
            self._wn, self._wf, self._ww, self._wa, self._we,
            self._an, self._af, self._aw, self._aa, self._ae,
            self._en, self._ef, self._ew, self._ea, self._ee,
        )[weapon * len(Element) + armour]  # fmt: skip

    def _fit(self, damage: int, attribute: int, luck: int, percent: int) -> float:
        """How well a percentage explains some damage. Never zero, since elements can change."""
        low = with_elements(attribute, percent, self._bonus)
        high = with_elements(attribute + (luck - 1) // LUCK_DIVISOR, percent, self._bonus)
        if low <= damage <= high:
            return 1.0
        critical = self._critical_percent
        return 0.3 if with_critical(low, critical) <= damage <= with_critical(high, critical) else 0.01


def _rescale(beliefs: Array[float]) -> None:
    total = 0.0
    for belief in beliefs:
        total += belief
    for index in range(len(beliefs)):
        beliefs[index] = max(beliefs[index] / total, 0.001)
