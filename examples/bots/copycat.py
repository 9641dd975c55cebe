from rulewright.codefest import Character, Element, Move, Opponent


class Copycat(Character):
    """Plays whatever its opponent played last."""

    def prepare(self) -> None:
        self.add_strength(20)
        self.set_weapon_element(Element.FIRE)

    def make_move(self, opponent: Opponent) -> Move:
        if self.hp < 50:
            self.set_next_move_invulnerable()
        if opponent.hp < 60:
            self.set_next_move_as_critical()
        return opponent.moves[-1] if opponent.moves else Move.ATTACK
