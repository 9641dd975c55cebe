"""A small deck-builder whose cards are classes. It tells the lab nothing."""

from enum import Enum
from typing import NamedTuple

from rulewright import Game, List, Param, PerSeat, Rule, size


class Card(Rule):
    cost, coins, points = 0, 0, 0


class Penny(Card):
    coins = 1


class Farm(Card):
    cost, points = 2, 2


class Orchard(Card):
    cost, points = 2, 2


class Mill(Card):
    cost, points = 2, Param(2)


class Trophy(Card):
    """Only the rich can afford it, and it does nothing."""

    cost = 12


CARDS = (Farm, Orchard, Mill, Trophy)


class Verb(Enum):
    PASS = 0
    BUY = 1


class Order(NamedTuple):
    verb: Verb
    card: type[Card] | None


class Guild(Game[Order]):
    """Each turn, draw a card of yours and score it, then buy one. Half of the guilds are rich, and start ahead."""

    menu_size = 1 + len(CARDS)
    decks: PerSeat[List[type[Card]]] = size(8)
    rich: PerSeat[bool]
    scores: PerSeat[int]

    def start(self):
        for seat in range(2):
            self.decks[seat].append(Penny)
            self.rich[seat] = self.dice.chance(50)
            self.scores[seat] = 6 * self.rich[seat]

    def action_at(self, index):
        return Order(Verb.BUY, CARDS[index - 1]) if index else Order(Verb.PASS, None)

    def allows(self, action):
        return action.card is None or self.blank(action.card).cost <= (12 if self.rich[self.seat] else 2)

    def apply(self, action):
        deck = self.decks[self.seat]
        if action.card is not None:
            self.count_choice(action.card, self.seat)
            deck.append(action.card)
        self.scores[self.seat] += self.blank(self.dice.choice(deck)).points
        if self.turns == 9:
            if self.scores[0] == self.scores[1]:
                self.tie()
            else:
                self.win(0 if self.scores[0] > self.scores[1] else 1)
        self.end_turn()
