from rulewright.codefest import Character, Move


class Mine(Character):
    def make_move(self, opponent):
        return {Move.BLOCK: Move.SKILL, Move.SKILL: Move.ATTACK}[Move(self.dice.below(2) + 1 - (self.turn == 3))]
