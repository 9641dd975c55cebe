"""Hearts: `rulewright play hearts.py --players human,mcts,mcts,mcts`."""

from enum import IntEnum
from typing import NamedTuple

from rulewright import Game, Hidden, PerSeat, size


class Suit(IntEnum):
    CLUBS, DIAMONDS, HEARTS, SPADES = range(4)


class Card(NamedTuple):
    suit: Suit
    rank: int

    @property
    def points(self) -> int:
        return 1 if self.suit is Suit.HEARTS else 13 if self == QUEEN_OF_SPADES else 0

    def __str__(self) -> str:
        return "23456789TJQKA"[self.rank - 2] + "♣♦♥♠"[self.suit]


DECK = [Card(suit, rank) for suit in Suit for rank in range(2, 15)]
TWO_OF_CLUBS, QUEEN_OF_SPADES = Card(Suit.CLUBS, 2), Card(Suit.SPADES, 12)


class Hearts(Game):
    """One deal. Pass three cards, then avoid taking hearts, at 1 point each, and the queen of spades, at 13.

    Whoever takes them all gives everyone else 26 instead. A player's payoff is 26 less their points.
    """

    seats = 4

    hands: Hidden[PerSeat[list[Card]]] = size(13)
    passed: Hidden[PerSeat[list[Card]]] = size(3)
    passing: int
    """How many seats to the left the cards go. On one deal in four it is 0, and nobody passes."""
    exchanged: bool
    trick: list[Card] = size(4)
    played: list[Card] = size(52)
    points: PerSeat[int]
    broken: bool
    voids: PerSeat[set[Suit]] = size(4)
    """The suits that each seat has failed to follow."""

    def play(self) -> None:
        self.passing = self.dice.below(4)
        deck = list(DECK)
        self.dice.shuffle(deck)
        self.hands = [sorted(deck[seat::4]) for seat in range(4)]
        if self.passing:
            self.pass_cards()
        self.seat = next(seat for seat in range(4) if TWO_OF_CLUBS in self.hands[seat])
        for _ in range(13):
            self.play_trick()
        if 26 in self.points:
            self.points = [26 - points for points in self.points]
        for seat in range(4):
            self.reward(seat, 26 - self.points[seat])

    def pass_cards(self) -> None:
        for seat in range(4):
            for _ in range(3):
                self.passed[seat].append(self.ask(seat, self.kept(seat), "Pass a card", secret=True))
        for seat in range(4):
            self.hands[seat] = sorted(self.kept(seat) + self.passed[seat - self.passing])
        self.exchanged = True

    def kept(self, seat: int) -> list[Card]:
        return [card for card in self.hands[seat] if card not in self.passed[seat]]

    def play_trick(self) -> None:
        for _ in range(4):
            card = self.ask(self.seat, self.playable(self.hands[self.seat]), "Play a card")
            self.hands[self.seat].remove(card)
            self.trick.append(card)
            self.played.append(card)
            self.broken |= card.points > 0
            if card.suit is not self.trick[0].suit:
                self.voids[self.seat].add(self.trick[0].suit)
            self.end_turn()
        highest = max(card for card in self.trick if card.suit is self.trick[0].suit)
        self.seat = (self.seat + self.trick.index(highest)) % 4
        self.points[self.seat] += sum(card.points for card in self.trick)
        self.trick.clear()

    def playable(self, hand: list[Card]) -> list[Card]:
        if not self.played:
            return [TWO_OF_CLUBS]
        if not self.trick:
            return [card for card in hand if self.broken or card.suit is not Suit.HEARTS] or hand
        following = [card for card in hand if card.suit is self.trick[0].suit]
        return following or [card for card in hand if len(self.played) > 4 or not card.points] or hand

    def imagine(self, seat: int) -> None:
        """For a search: a deal that fits what this seat has seen."""

        def may_hold(other: int, card: Card) -> bool:
            return (
                other == (seat + self.passing) % 4 if card in self.passed[seat] else card.suit not in self.voids[other]
            )

        self.deal_unseen(seat, DECK, self.hands, self.played, may_hold=may_hold)
        if self.passing and not self.exchanged:
            for other in range(seat):
                self.passed[other] = self.dice.sample(self.hands[other], 3)
