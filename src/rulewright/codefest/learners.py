"""Bots that learn from what they see."""

from rulewright import Array, size
from rulewright.codefest.character import Character, Opponent
from rulewright.codefest.duel import Codefest
from rulewright.codefest.orders import PERCENTS, Element, Move


def back(character: Character, move: Move) -> Move:
    """Puts every point behind a move."""
    character.reset_attribute_points()
    if move == Move.ATTACK:
        character.add_strength(character.attribute_points)
    elif move == Move.SKILL:
        character.add_intellect(character.attribute_points)
    else:
        character.add_vitality(character.attribute_points)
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
    their_armour: Array[float] = size(5)
    their_weapon: Array[float] = size(5)

    def prepare(self) -> None:
        for element in Element:
            self.their_armour[element] = self.their_weapon[element] = 0.2

    def make_move(self, opponent: Opponent) -> Move:
        if opponent.moves:
            self._learn(opponent)
        best_weapon, best_armour, most, least = Element.NEUTRAL, Element.NEUTRAL, 0.0, 1000.0
        for ours in Element:
            dealt = taken = 0.0
            for theirs in Element:
                dealt += self.their_armour[theirs] * PERCENTS[ours][theirs]
                taken += self.their_weapon[theirs] * PERCENTS[theirs][ours]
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
        ours = max(self.strength, self.vitality, self.intellect)
        theirs = (opponent.strength, opponent.intellect, opponent.vitality)[move]
        for element in Element:
            if dealt:
                self.their_armour[element] *= self._fit(dealt, ours, self.luck, PERCENTS[self.weapon_element][element])
            if taken:
                self.their_weapon[element] *= self._fit(
                    taken, theirs, opponent.luck, PERCENTS[element][self.armour_element]
                )
        _rescale(self.their_armour)
        _rescale(self.their_weapon)

    def _fit(self, damage: int, attribute: int, luck: int, percent: int) -> float:
        """How well a percentage explains some damage. Never zero, since elements can change."""
        low, high = (
            attribute * percent // 100 + self._bonus,
            (attribute + (luck - 1) // 2) * percent // 100 + self._bonus,
        )
        if low <= damage <= high:
            return 1.0
        return 0.3 if low * self._critical_percent // 100 <= damage <= high * self._critical_percent // 100 else 0.01


def _rescale(beliefs: Array[float]) -> None:
    total = 0.0
    for belief in beliefs:
        total += belief
    for index in range(len(beliefs)):
        beliefs[index] = max(beliefs[index] / total, 0.001)
