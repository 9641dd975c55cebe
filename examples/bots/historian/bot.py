import random

from patterns import what_followed

from rulewright.codefest import Character, Move, Opponent


class Historian(Character):
    """Expects the opponent to carry on as it did the last time that it played this way."""

    def make_move(self, opponent: Opponent) -> Move:
        expected = what_followed(opponent.moves)
        move = random.choice(list(Move)) if expected is None else expected.counter()
        self.reset_attribute_points()
        add = {Move.ATTACK: self.add_strength, Move.SKILL: self.add_intellect, Move.BLOCK: self.add_vitality}[move]
        add(self.attribute_points)
        return move
