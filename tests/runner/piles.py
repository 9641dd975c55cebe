"""A game whose pile holds classes. piles_v1.json tells that pile cell by cell."""

from rulewright import Game, List, Rule, size


class Card(Rule):
    pass


class Penny(Card):
    pass


class Pound(Card):
    pass


class Piles(Game[int]):
    menu_size = 1
    table: List[type[Card]] = size(4)

    def apply(self, action: int) -> None:
        self.table.append(Pound if self.turns else Penny)
        if self.turns == 2:
            self.table.pop(0)
            self.win(0)
        self.end_turn()
