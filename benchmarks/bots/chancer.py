import random

from rulewright.codefest import Character, Move


class Chancer(Character):
    def make_move(self, opponent):
        return random.choice([Move.ATTACK, Move.SKILL, Move.BLOCK])
