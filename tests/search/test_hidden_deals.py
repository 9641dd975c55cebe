"""That a search deals hidden things as they could really lie, or is refused."""

import pytest

import rulewright
from rulewright import Bot, Game, Hidden, List, PerSeat, size
from rulewright.engine.errors import DefinitionError

PASS, BET = range(2)


class Kuhn(Game[int]):
    """Kuhn poker, with no `imagine`."""

    menu_size = 2
    cards: Hidden[PerSeat[int]]
    deck: Hidden[List[int]] = size(3)
    bets: List[int] = size(3)

    def start(self):
        self.deck.extend(range(3))
        self.cards[0], self.cards[1] = self.dice.take(self.deck), self.dice.take(self.deck)

    def apply(self, action):
        self.bets.append(action)
        if len(self.bets) > 1 and self.bets[-2] == action:
            self.pay(int(self.cards[1] > self.cards[0]), 1 + action)
        elif len(self.bets) > 1 and action == PASS:
            self.pay(1 - self.seat, 1)
        self.end_turn()

    def pay(self, winner, stake):
        self.reward(winner, stake)
        self.reward(1 - winner, -stake)
        self.win(winner)


class Bully(Bot[Kuhn, int]):
    def choose(self, view):
        return BET


class Clues(Game[int]):
    """Halve the range of a secret number six times, and then name it. No field keeps the answers."""

    seats, menu_size = 1, 64
    secret: Hidden[int]
    asked: int
    answer: bool

    def start(self):
        self.secret = self.dice.below(64)

    def allows(self, action):
        return self.asked == 6 or action == 0

    def apply(self, action):
        if self.asked < 6:
            self.answer = self.secret >> self.asked & 1 == 1
            self.asked += 1
        elif action == self.secret:
            self.win(0)
        else:
            self.lose()
        self.end_turn()


class Weather(Clues):
    """The same, but each clue comes with a public roll, so that hardly any game from the start looks like this one."""

    sky: int

    def apply(self, action):
        self.sky = self.dice.below(20)
        super().apply(action)


class BigHands(Game[int]):
    menu_size = 2
    hands: Hidden[PerSeat[int]]

    def start(self):
        self.hands[0], self.hands[1] = self.dice.below(10**12), self.dice.below(10**12)

    def apply(self, action):
        self.win(int((self.hands[1] > self.hands[0]) == action))


def play(game, players, games, simulations=200):
    result = rulewright.simulate(game, players=players, games=games, seed=1, set={"mcts.simulations": simulations})
    assert (result.engine, result.redone) == ("compiled", 0)
    return result


def test_without_imagine_it_folds_the_lowest_card_and_calls_with_the_highest():
    # The middle card calls for 0, or folds for -1. Calling with the lowest as well would earn at most 0.
    assert play(Kuhn, [Bully, "mcts"], 600).payoffs[1].mean == pytest.approx(1 / 3, abs=0.2)


@pytest.mark.parametrize("game", [Clues, Weather])
def test_it_remembers_what_it_has_seen_though_no_field_does(game):
    assert play(game, "mcts", 10, 500).outcomes["won"].rate >= 0.9


def test_it_is_refused_where_no_fitting_deal_can_be_found():
    with pytest.raises(DefinitionError, match=r"BigHands hides too much.*deal_unseen"):
        play(BigHands, "mcts,random", 1)
