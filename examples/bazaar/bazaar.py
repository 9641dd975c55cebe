"""Bazaar, a card game for two to four: `rulewright play bazaar.py --players human,hoarder,mcts --set seats=3`."""

from enum import IntEnum
from typing import NamedTuple

from rulewright import Array, Bot, Entity, EventType, Game, Hidden, List, Param, PerSeat, Rule, TurnEvent, measure, size

MOST_SEATS, LARGEST_HAND = 4, 6

DRAW = EventType("draw", "{target} draws a card")
SELL = EventType("sell", "{target} sells goods for {amount}")
ROB = EventType("rob", "{source} robs {target} of {amount}")
PAY = EventType("pay", "{source} pays {target} {amount}")


class Card(IntEnum):
    SPICE = 0
    SILK = 1
    THIEF = 2
    GUARD = 3
    TOLL = 4
    CURSE = 5


class Play(NamedTuple):
    card: Card
    victim: int = 0
    """For a thief, how many seats further on."""


class Merchant(Entity):
    coins: int
    held: int
    """Everyone can count a hand, though only its owner can read it."""
    hand: Hidden[List[Card]] = size(LARGEST_HAND)

    def owning_seat(self) -> int:
        return int(self.game.merchants.place_of(self))

    def hand_over(self, kind: EventType, loser: "Merchant", amount: int, target: "Merchant") -> None:
        """Takes coins from another merchant, unless a rule steps in."""
        event = self.game.queue.begin(kind, target, loser if target is self else self, min(amount, loser.coins))
        if self.game.queue.permits(event):
            loser.coins -= event.amount
            self.coins += event.amount
        self.game.queue.finish(event)

    def __str__(self) -> str:
        return str(self.game.seat_name(self.owning_seat()))


class Guard(Rule[Merchant]):
    """The next time that you would be robbed, you are not, and the guard leaves."""

    overrides = ROB

    def notify(self, event: TurnEvent[Merchant]) -> None:
        event.cancel()
        self.end()


class Toll(Rule[Merchant]):
    """The next {sales} times that another merchant sells, they pay you {fee}."""

    sales, fee = Param(3, least=1), Param(1)
    collected: int

    def activate(self, character: Merchant) -> None:
        self.queue.place(SELL)  # With no target, it hears of anyone's sale.

    def notify(self, event: TurnEvent[Merchant]) -> None:
        if event.target is not self.owner:
            self.owner.hand_over(PAY, event.target, self.fee, target=self.owner)
            self.collected += 1
            if self.collected == self.sales:
                self.end()


class Curse(Rule[Merchant]):
    """The next time that you are robbed, you rob the robber of {revenge}."""

    on = ROB
    revenge = Param(5)

    def notify(self, event: TurnEvent[Merchant]) -> None:
        self.end()
        self.owner.hand_over(ROB, event.source, self.revenge, target=event.source)


class Bazaar(Game[Play]):
    """Play one of your {hand_size} cards, then draw. Spice sells for {spice}, silk for {silk}; a thief takes {theft}.

    Guards, tolls and curses stay on the table. When the cards run out, the richest merchant wins.
    """

    character_class = Merchant
    seats = Param(2, least=2, most=MOST_SEATS)
    hand_size = Param(3, least=1, most=LARGEST_HAND)
    spice, silk, theft = Param(2), Param(4), Param(3)
    packs = Param(
        3, least=1, most=30, doc="A pack is four spice, two silk, three thieves, a guard, a toll and a curse."
    )
    PACK = (4, 2, 3, 1, 1, 1)

    merchants: PerSeat[Merchant]
    deck: Hidden[Array[int]] = size(len(Card))
    """How many of each card are left. Drawing from it at random is the same as shuffling it."""
    played: Array[int] = size(len(Card))

    def start(self) -> None:
        self.gather_deck()
        for _ in range(self.hand_size):
            for merchant in self.merchants:
                self.draw(merchant)

    def gather_deck(self) -> None:
        for card in Card:
            self.deck[card] = self.packs * self.PACK[card] - self.played[card]

    def draw(self, merchant: Merchant) -> None:
        if any(self.deck):
            event = self.queue.begin(DRAW, merchant)
            merchant.hand.append(Card(self.dice.draw(self.deck)))
            merchant.hand.sort()
            merchant.held += 1
            self.queue.finish(event)

    # The menu: each card, and then the thief's further victims.

    menu_size = len(Card) + MOST_SEATS - 2

    def action_at(self, index: int) -> Play:
        if index >= len(Card):
            return Play(Card.THIEF, index - len(Card) + 2)
        return Play(Card(index), 1 if index == Card.THIEF else 0)

    def allows(self, action: Play) -> bool:
        aimed = 1 <= action.victim < self.seats if action.card is Card.THIEF else action.victim == 0
        return aimed and action.card in self.merchants[self.seat].hand

    def apply(self, action: Play) -> None:
        merchant = self.merchants[self.seat]
        merchant.hand.remove(action.card)
        merchant.held -= 1
        self.played[action.card] += 1
        match action.card:
            case Card.SPICE | Card.SILK:
                self.sell(merchant, self.spice if action.card is Card.SPICE else self.silk)
            case Card.THIEF:
                victim = self.merchants[(self.seat + action.victim) % self.seats]
                merchant.hand_over(ROB, victim, self.theft, target=victim)
            case Card.GUARD:
                self.queue.attach(Guard, merchant)
            case Card.TOLL:
                self.queue.attach(Toll, merchant)
            case Card.CURSE:
                self.queue.attach(Curse, merchant)
        self.draw(merchant)
        if self.merchants[(self.seat + 1) % self.seats].held == 0:
            self.count_coins()
        self.end_turn()

    def sell(self, merchant: Merchant, price: int) -> None:
        event = self.queue.begin(SELL, merchant, amount=price)
        if self.queue.permits(event):
            merchant.coins += event.amount
        self.queue.finish(event)

    def count_coins(self) -> None:
        richest = max(self.merchants, key=lambda merchant: merchant.coins)
        if sum(merchant.coins == richest.coins for merchant in self.merchants) > 1:
            self.tie()
        else:
            self.win(richest.owning_seat())

    def imagine(self, seat: int) -> None:
        """Deals the cards that this seat has not seen to the other hands, and leaves the rest in the deck."""
        self.gather_deck()
        for card in self.merchants[seat].hand:
            self.deck[card] -= 1
        for merchant in self.merchants:
            while len(merchant.hand) < merchant.held:
                merchant.hand.append(Card(self.dice.draw(self.deck)))
            merchant.hand.sort()

    @measure
    def coins(self, seat: int) -> int:
        return self.merchants[seat].coins

    def name_item(self, field: str, index: int) -> str | None:
        return None if field == "merchants" else f"{field} {Card(index).name.lower()}"

    def describe_action(self, seat: int, action: Play) -> str:
        victim = f" at {self.seat_name((seat + action.victim) % self.seats)}" if action.victim else ""
        return action.card.name.lower() + victim


class Hoarder(Bot[Bazaar, Play]):
    """Robs the richest rival who is worth robbing, and otherwise plays the first it can of toll, silk and spice."""

    def choose(self, view: Bazaar) -> Play:
        hand = view.merchants[view.seat].hand
        victim = max(range(1, view.seats), key=lambda on: view.merchants[(view.seat + on) % view.seats].coins)
        if Card.THIEF in hand and view.merchants[(view.seat + victim) % view.seats].coins >= view.theft:
            return Play(Card.THIEF, victim)
        for card in (Card.TOLL, Card.SILK, Card.SPICE, Card.CURSE, Card.GUARD):
            if card in hand:
                return Play(card)
        return Play(Card.THIEF, victim)
