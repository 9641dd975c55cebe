from rulewright.codefest import Character, Element, Move


class Copycat(Character):
    def prepare(self):
        self.notes = {}  # A dict keeps this bot from being compiled.

    def make_move(self, opponent):
        self.reset_attribute_points()
        self.add_strength(20)
        self.set_weapon_element(Element.FIRE)
        if self.hp < 50:
            self.set_next_move_invulnerable()
        if opponent.hp < 60:
            self.set_next_move_as_critical()
        return opponent.moves[-1] if opponent.moves else Move.ATTACK
