from rulewright.codefest import Character, Move


class Mine(Character):
    def make_move(self, opponent):
        assert self.turn < 3 or self.dice.chance(80)
        return Move.SKILL
