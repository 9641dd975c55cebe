"""Liar's Dice with one die each: `rulewright solve liars_dice.py`. It is worth -7/258 to the first seat."""

from rulewright import Game, Hidden, Param, PerSeat

MOST_FACES = 6
LIAR = 2 * MOST_FACES


class LiarsDice(Game[int]):
    """Each rolls a hidden die of {faces} faces, of which the highest is wild. Bid higher, or call a lie."""

    faces = Param(6, least=2, most=MOST_FACES)
    menu_size = LIAR + 1

    rolled: Hidden[PerSeat[int]]
    bid: int | None
    """The bids run from one 1 up to two of the highest face."""

    def start(self) -> None:
        for seat in range(2):
            self.rolled[seat] = self.dice.roll(self.faces)

    def allows(self, action: int) -> bool:
        if self.bid is None:
            return action < 2 * self.faces
        return action == LIAR or self.bid < action < 2 * self.faces

    def apply(self, action: int) -> None:
        if action == LIAR and self.bid is not None:
            count, face = divmod(self.bid, self.faces)
            is_true = sum(die in (face + 1, self.faces) for die in self.rolled) > count
            self.win(1 - self.seat if is_true else self.seat)
        self.bid = action
        self.end_turn()

    def describe_action(self, seat: int, action: int) -> str:
        count, face = divmod(action, self.faces)
        return "liar" if action == LIAR else f"{('one', 'two')[count]} {face + 1}{'s' * count}"
