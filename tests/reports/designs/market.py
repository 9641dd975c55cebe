"""A small deck-builder that is written with questions. It tells the lab nothing."""

from rulewright import Game, List, Param, PerSeat, Rule, size


class Card(Rule):
    points = 0


class Junk(Card):
    points = -9


class Farm(Card):
    points = 2


class Orchard(Card):
    points = 2


class Mill(Card):
    points = Param(2)


class Market(Game):
    """Each turn, buy a card and be given some junk, trash a card, and score your deck."""

    decks: PerSeat[List[type[Card]]] = size(12)

    def play(self):
        for _ in range(3):
            for seat in range(2):
                deck = self.decks[seat]
                deck.append(self.ask(seat, [Farm, Orchard, Mill], "Buy a card"))
                deck.append(Junk)
                deck.remove(self.ask(seat, deck, "Trash a card"))
                self.reward(seat, sum(self.blank(card).points for card in deck) + self.dice.roll(6))
                self.end_turn()
