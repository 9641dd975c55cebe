import random

from rulewright.codefest import Character, Move


class Mine(Character):
    def make_move(self, opponent):
        return random.choice(list(Move))
