"""Township, a deck-building game. One of its cards is too strong: `rulewright report township.py` finds it."""

from __future__ import annotations

from rulewright import Entity, EventType, Game, Hidden, Param, PerSeat, Rule, measure, size

PILE, ROOM = 8, 150

DRAW = EventType("draw", "{target} draws {amount}")


class Card(Rule["Player"]):
    cost, coins, points = Param(0), 0, 0


class Action(Card):
    """Playing it takes an action, and does what `activate` says."""


class Penny(Card):
    cost, coins = Param(0), 1


class Shilling(Card):
    cost, coins = Param(3), 2


class Crown(Card):
    cost, coins = Param(6), 3


class Cottage(Card):
    cost, points = Param(2), 1


class Manor(Card):
    cost, points = Param(5), 3


class Castle(Card):
    cost, points = Param(8), 5


class Debt(Card):
    cost, points = Param(0), -1


class Hamlet(Action):
    """Draw a card. +2 actions."""

    cost = Param(3)

    def activate(self, player: Player) -> None:
        player.draw(1)
        player.actions += 2


class Forge(Action):
    """Draw {cards} cards."""

    cost, cards = Param(4), Param(3)

    def activate(self, player: Player) -> None:
        player.draw(self.cards)


class Fair(Action):
    """+1 buy, +{earns} coins."""

    cost, earns = Param(3), Param(2)

    def activate(self, player: Player) -> None:
        player.buys += 1
        player.coins += self.earns


class Sieve(Action):
    """+1 action. Discard any number of cards, then draw as many."""

    cost = Param(2)

    def activate(self, player: Player) -> None:
        player.actions += 1
        count = 0
        while card := player.may_choose(player.hand, "Discard a card?"):
            player.discard(card)
            count += 1
        player.draw(count)


class Mason(Action):
    """You may scrap a card from your hand, and gain one that costs up to {more} more."""

    cost, more = Param(4), Param(2)

    def activate(self, player: Player) -> None:
        if card := player.may_choose(player.hand, "Scrap a card?"):
            player.scrap(card)
            player.gain(player.may_choose(self.game.on_sale(self.game.price(card) + self.more), "Gain a card?"))


class Raid(Action):
    """+2 coins. Attack: each other player discards down to {keep} cards."""

    cost, keep = Param(4), Param(3)

    def activate(self, player: Player) -> None:
        player.coins += 2
        for victim in player.attack():
            while victim.held > self.keep:
                victim.discard(self.game.ask(victim.owning_seat(), victim.hand, "Discard a card"))


class Bailiff(Action):
    """Draw a card. Attack: each other player gains a Debt."""

    cost = Param(5)

    def activate(self, player: Player) -> None:
        player.draw(1)
        for victim in player.attack():
            victim.gain(Debt)


class Wall(Action):
    """Draw 2 cards. When you are attacked, you may show this from your hand to be spared."""

    cost = Param(2)

    def activate(self, player: Player) -> None:
        player.draw(2)


class Echo(Action):
    """You may play an action from your hand twice."""

    cost = Param(4)

    def activate(self, player: Player) -> None:
        if card := player.may_choose(player.actions_in_hand(), "Play an action twice?"):
            player.play(card, times=2)


class Shrine(Action):
    """Draw a card. +1 action, +{favour} points."""

    cost, favour = Param(3), Param(2)

    def activate(self, player: Player) -> None:
        player.draw(1)
        player.actions += 1
        player.favour += self.favour


CARDS = [Penny, Shilling, Crown, Cottage, Manor, Castle, Debt]
CARDS += [Hamlet, Forge, Fair, Sieve, Mason, Raid, Bailiff, Wall, Echo, Shrine]


class Player(Entity):
    cards: list[type[Card]] = size(ROOM)
    """All that they own, wherever it lies."""
    deck: Hidden[list[type[Card]]] = size(ROOM)
    """In no order. Drawing from it at random is the same as shuffling it, and gives its owner nothing to peek at."""
    hand: Hidden[list[type[Card]]] = size(ROOM)
    held: int
    table: list[type[Card]] = size(ROOM)
    discards: list[type[Card]] = size(ROOM)
    actions: int
    buys: int
    coins: int
    favour: int

    def take_turn(self) -> None:
        self.actions, self.buys = 1, 1
        while self.actions and (card := self.may_choose(self.actions_in_hand(), "Play an action?")):
            self.actions -= 1
            self.play(card)
        self.coins += sum(card.coins for card in self.hand)
        self.table += self.hand
        self.hand, self.held = [], 0
        while self.buys and (card := self.may_choose(self.game.on_sale(self.coins), "Buy a card?")):
            self.buys -= 1
            self.coins -= self.game.price(card)
            self.gain(card)
        self.discards += self.table
        self.table, self.actions, self.buys, self.coins = [], 0, 0, 0
        self.draw(5)

    def may_choose(self, cards: list[type[Card]], prompt: str) -> type[Card] | None:
        return self.game.ask(self.owning_seat(), cards, prompt, optional=True)

    def actions_in_hand(self) -> list[type[Card]]:
        return [card for card in self.hand if issubclass(card, Action)]

    def play(self, card: type[Card], times: int = 1) -> None:
        self.table.append(self.give_up(card))
        for _ in range(times):
            self.game.queue.attach(card, self).end()

    def attack(self) -> list[Player]:
        """The other players, but for those who show a Wall."""
        return [other for other in self.game.players if other is not self and not other.shows_wall()]

    def shows_wall(self) -> bool:
        return self.may_choose([card for card in self.hand if card is Wall], "Show a Wall?") is Wall

    def draw(self, count: int) -> None:
        count = min(count, len(self.cards) - len(self.table) - self.held)
        for _ in range(count):
            if not self.deck:
                self.deck, self.discards = self.discards, []
            self.hand.append(self.game.dice.take(self.deck))
        self.held += count
        self.game.queue.publish(DRAW, self, amount=count)

    def gain(self, card: type[Card] | None) -> None:
        if card is not None and self.game.supply[card]:
            self.game.supply[card] -= 1
            self.cards.append(card)
            self.discards.append(card)

    def discard(self, card: type[Card]) -> None:
        self.discards.append(self.give_up(card))

    def scrap(self, card: type[Card]) -> None:
        self.cards.remove(self.give_up(card))

    def give_up(self, card: type[Card]) -> type[Card]:
        self.hand.remove(card)
        self.held -= 1
        return card

    def deal_afresh(self) -> None:
        self.deck = list(self.cards)
        for card in self.table + self.discards:
            self.deck.remove(card)
        self.hand = [self.game.dice.take(self.deck) for _ in range(self.held)]

    def owning_seat(self) -> int:
        return self.game.players.place_of(self)

    def __str__(self) -> str:
        return self.game.seat_name(self.owning_seat())


class Township(Game):
    """Play an action, lay down your hand for its coins, buy a card, and draw five more.

    The game ends when the Castles or any three piles run out. The most points win.
    """

    character_class = Player
    seats = Param(2, least=2, most=4)
    max_turns = Param(400, least=1)
    players: PerSeat[Player]
    supply: dict[type[Card], int] = size(len(CARDS))

    def play(self) -> None:
        self.supply = dict.fromkeys(CARDS, PILE)
        for player in self.players:
            player.cards = [Penny] * 7 + [Cottage] * 3
            player.deck = list(player.cards)
            player.draw(5)
        while self.supply[Castle] and sum(left == 0 for left in self.supply.values()) < 3:
            self.players[self.seat].take_turn()
            self.end_turn()
        points = [self.points(seat) for seat in range(self.seats)]
        if points.count(max(points)) > 1:
            self.tie()
        else:
            self.win(points.index(max(points)))

    def price(self, card: type[Card]) -> int:
        return self.blank(card).cost

    def on_sale(self, coins: int) -> list[type[Card]]:
        return [card for card, left in self.supply.items() if left and self.price(card) <= coins]

    @measure
    def points(self, seat: int) -> int:
        return self.players[seat].favour + sum(card.points for card in self.players[seat].cards)

    def imagine(self, seat: int) -> None:
        for other in range(self.seats):
            if other != seat:
                self.players[other].deal_afresh()
