"""`deal_unseen`, in a game of tricks whose hands are too large to sample."""

from collections import Counter

import pytest

import rulewright
from rulewright import Game, Hidden, List, PerSeat, Variant, size
from rulewright.engine import control
from rulewright.engine.errors import DefinitionError
from rulewright.testing import check_game

DECK = list(range(36))


class Tricks(Game[int]):
    """The highest card takes the trick, and scores 1."""

    seats, menu_size = 3, 36
    hands: Hidden[PerSeat[List[int]]] = size(12)
    played: List[int] = size(36)

    def start(self):
        deck = list(DECK)
        self.dice.shuffle(deck)
        self.hands = [deck[seat::3] for seat in range(3)]

    def allows(self, action):
        return action in self.hands[self.seat]

    def apply(self, action):
        self.hands[self.seat].remove(action)
        self.played.append(action)
        self.end_turn()
        if len(self.played) % 3 == 0:
            trick = self.played[-3:]
            self.seat = (self.seat + trick.index(max(trick))) % 3
            self.reward(self.seat, 1)
        if len(self.played) == 36:
            self.end_game("no cards are left")


class Dealt(Tricks):
    def imagine(self, seat):
        self.deal_unseen(seat, DECK, self.hands, self.played)


class Stock(Tricks):
    """Hands of four, and the rest in a stock. The second seat holds no odd card."""

    stock: Hidden[List[int]] = size(36)

    def start(self):
        self.hands[0] = [0, 1, 2, 3]
        self.imagine(0)

    def imagine(self, seat):
        self.deal_unseen(
            seat,
            DECK,
            self.hands,
            sizes=[4, 4, 4],
            rest=self.stock,
            may_hold=lambda who, card: who != 1 or card % 2 == 0,
        )


def test_a_search_is_refused_without_the_one_line_and_wins_with_it():
    with pytest.raises(DefinitionError, match="deal_unseen"):
        rulewright.simulate(Tricks, players="mcts", games=1)

    result = rulewright.simulate(Dealt, players="random,mcts,random", games=60, seed=1, set={"mcts.simulations": 100})
    assert result.redone == 0 and result.payoffs[1].low > 4


def test_every_seat_gets_as_many_unseen_cards_as_it_really_holds():
    check_game(Dealt, games=1)
    variant = Variant(Dealt)
    game = variant.start(1)
    while not game.over:
        for seat in range(3):
            view = variant.copy_of(game, seat)
            view.imagine(seat)
            assert list(map(len, view.hands)) == list(map(len, game.hands))
            assert sorted([*view.played, *(card for hand in view.hands for card in hand)]) == DECK
        control.submit(game, game.seat, game.hands[game.seat][0])
        control.step(game)


def test_a_seat_is_dealt_evenly_from_what_it_may_hold_and_the_rest_goes_to_the_stock():
    games = [Variant(Stock).start(1, index) for index in range(120)]
    held = Counter(card for game in games for card in game.hands[1])

    assert set(held) == set(range(4, 36, 2)) and 12 < min(held.values()) <= max(held.values()) < 50
    assert {len(game.stock) for game in games} == {24}
    assert rulewright.simulate(Stock, games=1, seed=1, set={"max_turns": 6}).engine == "compiled"


@pytest.mark.parametrize(
    ("cards", "options", "message"),
    [
        (range(39), {}, "not shared evenly"),
        (range(39), {"sizes": [12] * 3}, "27 unseen cards for 24 places"),
        (range(40, 76), {}, "seen more often"),
        (DECK, {"may_hold": lambda seat, card: seat == 1}, "no deal"),
    ],
)
def test_cards_that_do_not_add_up_are_an_error_and_no_deal(cards, options, message):
    variant = Variant(Dealt)
    view = variant.copy_of(variant.start(1), 0)

    with pytest.raises(ValueError, match=message):
        view.deal_unseen(0, cards, view.hands, **options)
