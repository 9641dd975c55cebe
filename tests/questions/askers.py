"""Small games that ask, each in another way."""

from enum import Enum, auto
from typing import NamedTuple

from rulewright import Entity, EventType, Game, Hidden, Param, PerSeat, Rule


class Act(Enum):
    CHECK = auto()
    BET = auto()
    FOLD = auto()
    CALL = auto()


class Kuhn(Game):
    cards: Hidden[PerSeat[int]]

    def play(self):
        self.cards = self.dice.sample([0, 1, 2], 2)
        stake = 1
        for seat in (0, 1):
            if self.ask(seat, [Act.CHECK, Act.BET]) is Act.BET:
                if self.ask(1 - seat, [Act.FOLD, Act.CALL], "Call the bet?") is Act.FOLD:
                    return self.pay(seat, 1)
                stake = 2
                break
        return self.pay(0 if self.cards[0] > self.cards[1] else 1, stake)

    def pay(self, winner, stake):
        self.reward(winner, stake)
        self.reward(1 - winner, -stake)


class Nim(Game):
    """Take one, two or three. Whoever takes the last wins."""

    start_with = Param(10)
    left: int

    def play(self):
        self.left = self.start_with
        while self.left:
            self.left -= self.ask(self.seat, range(1, min(3, self.left) + 1), "Take how many?")
            if not self.left:
                self.win(self.seat)
            self.end_turn()


class NimByActions(Game[int]):
    menu_size = 3
    start_with = Param(10)
    left: int

    def start(self):
        self.left = self.start_with

    def allows(self, action):
        return action < self.left

    def apply(self, action):
        self.left -= action + 1
        if not self.left:
            self.win(self.seat)
        self.end_turn()


class Guess(Game):
    """Nobody sees a shuffle."""

    seats = 1

    def play(self):
        cards = [0, 1]
        self.dice.shuffle(cards)
        self.reward(0, self.ask(0, [0, 1]) == cards[0])


class Haggle(Game):
    """An open answer stays open, though the options were secret."""

    seats = 1
    hand: Hidden[list[int]]

    def play(self):
        self.hand = self.dice.sample(range(4), 2)
        shown = self.ask(0, self.hand)
        self.reward(0, self.ask(0, [0, 1]) + shown)


class Whisper(Game[int]):
    """Seat 1 guesses what seat 0 has done in secret."""

    menu_size, secret_actions = 2, True

    def apply(self, action):
        self.reward(1, self.ask(1, [0, 1]) == action)
        self.end_game("guessed")


class Reroll(Game):
    seats = 1

    def play(self):
        face = self.dice.roll(4)
        self.reward(0, self.dice.roll(4) if self.ask(0, [False, True], "Again?") else face)


class Tell(Game):
    """Only the way that a branch went is kept."""

    seats = 1
    coin: Hidden[int]
    turned: bool

    def imagine(self, seat):
        self.coin = self.dice.below(2)

    def play(self):
        self.coin, prize = self.dice.below(2), 0
        if self.coin:
            prize = 1
        self.reward(0, self.ask(0, [0, 1]) == prize)


class Pennies(Game):
    def play(self):
        first, second = self.ask_all([[False, True], [False, True]], "Heads?")
        self.win(int(first != second))


class Move(NamedTuple):
    start: int
    step: int
    boldly: bool = False


class Hoard(Game):
    """Lists, one of them under two names, are alive across questions of every sort of option."""

    seats = 1

    def gather(self, bag, depth):
        bag.append(self.ask(0, [depth, -depth, depth], "More?"))
        if depth:
            self.gather(bag, depth - 1)

    def play(self):
        bag = [7]
        rows, prices = [bag, [1.5], bag], {"tin": 2}
        self.gather(bag, 2)
        for name in ("salt", "tin"):
            move = self.ask(0, (Move(start, -1) for start in bag), optional=True)
            prices[name] = 0 if move is None else move.start
        count, word = self.ask(0, [(len(row), name) for row in rows for name in prices])
        self.reward(0, sum(map(sum, rows)) + prices[word] * count + self.ask(0, {True, False}))


class Unit(Entity):
    health: int

    def owning_seat(self):
        return self.game.units.place_of(self)


HIT = EventType("hit", "{target} is hit for {amount}")


class Parry(Rule[Unit]):
    """Once a game, the one who is hit may halve the blow, or turn it on somebody."""

    overrides = HIT

    def notify(self, event):
        if self.game.ask(self.owner.owning_seat(), [True], "Parry?", optional=True):
            self.end()
            event.amount //= 2
            self.game.hit(self.game.ask(self.owner.owning_seat(), self.game.units, "Strike back at whom?"), 1)


class Blow(Enum):
    JAB = auto()
    SWING = auto()


class Fight(Game[Blow]):
    character_class = Unit
    units: PerSeat[Unit]

    def start(self):
        for unit in self.units:
            unit.health = 5
            self.queue.attach(Parry, unit)

    def describe_action(self, seat, action):
        return f"a {action.name.lower()}"

    def hit(self, unit, amount):
        event = self.queue.begin(HIT, unit, amount=amount)
        if self.queue.permits(event):
            unit.health -= event.amount
        self.queue.finish(event)
        if unit.health <= 0:
            self.win(1 - unit.owning_seat())

    def apply(self, action):
        if action is Blow.JAB:
            self.hit(self.units[1 - self.seat], 2)
        elif self.dice.chance(50):
            self.hit(self.units[1 - self.seat], 4)
        self.end_turn()


class Bids(Game[int]):
    """Seats bid at once, and the higher is asked what to take."""

    simultaneous, menu_size = True, 3
    bids: PerSeat[int]

    def apply(self, action):
        self.bids[self.seat] = action + self.ask(self.seat, [0, 1], "Raise it?")

    def resolve(self):
        leader = int(self.bids[1] > self.bids[0])
        self.reward(leader, self.ask(leader, [1, 5]) - self.bids[leader])
        self.end_game("sold")
