from rulewright.codefest import Character, Move


class Mine(Character):
    def make_move(self, opponent):
        return Move.BLOCK
