"""`best` maximises its mean payoff, on any scale."""

from fractions import Fraction

import pytest

from rulewright import Adviser, Array, Game, InputError, Param, PerSeat, simulate, size, solve, sweep
from rulewright.runner.players import Request


class Gamble(Game[int]):
    """0 wins 1 chip 60% of the time and else loses 10. 1 wins 10 chips 40% of the time and else loses 1."""

    menu_size = 2
    power = Param(0, least=-30)
    chips: int

    def apply(self, action):
        self.chips = (1 if self.dice.chance(60) else -10) if action == 0 else (10 if self.dice.chance(40) else -1)
        self.win(0 if self.chips > 0 else 1)

    def payoff(self, seat):
        return (self.chips if seat == 0 else -self.chips) * 10.0**self.power


@pytest.mark.parametrize("power", [0, -20, 20])
@pytest.mark.parametrize("players", ["best", "best,random"])
def test_best_takes_the_gamble_that_pays_and_not_the_one_that_wins(players, power):
    solved = solve(Gamble, players=players, set={"power": power})
    assert solved.value == 0.4
    assert solved.payoffs[0] == pytest.approx(3.4 * 10.0**power, rel=1e-12, abs=0)
    assert abs(solved.payoffs[0] - 3.4 * 10.0**power) <= solved.error < 1e-9 * max(1, 10.0**power)


def test_best_earns_it_in_play_and_hints_say_so():
    assert simulate(Gamble, players="best,random", games=20_000, seed=1).payoffs[0].low > 3.2
    variant, players = Request(Gamble, "human").resolve(humans=True)
    advice = Adviser(variant, players).advise(variant.start(), 0)
    assert [(each.action, each.words) for each in advice] == [(1, "+3.40 on average"), (0, "-3.40 on average")]
    assert advice[0].payoffs == pytest.approx((3.4, -3.4))
    assert advice[0].chances == pytest.approx((0.4, 0.6))


def test_an_exact_sweep_has_the_payoffs():
    points = sweep(Gamble, vary="power=0..2", players="best", exact=True).points
    assert [point.payoffs[0].mean for point in points] == pytest.approx([3.4, 34, 340])


class ChanceBox(Game[int]):
    """Five dice, of which any may be rolled again twice. They score their sum, in each of {boxes} boxes."""

    seats, menu_size = 1, 32
    boxes = Param(1)
    faces: Array[int] = size(5)
    rolls: int
    filled: int

    def allows(self, action):
        return action == 31 if self.rolls == 0 else action & (action + 1) == 0

    def apply(self, action):
        for die in range(5):
            self.faces[die] = self.dice.roll(6) if action >> die & 1 else self.faces[die]
        self.faces.sort()
        self.rolls += 1
        if self.rolls == 3:
            self.reward(0, sum(self.faces))
            self.faces.fill(0)
            self.rolls, self.filled = 0, self.filled + 1
            self.end_turn()
            if self.filled == self.boxes:
                self.end_game("the card is full")


def test_the_chance_box_is_worth_70_thirds_and_rewards_do_not_multiply_the_states():
    one, two = solve(ChanceBox), solve(ChanceBox, set={"boxes": 2})
    assert abs(Fraction(one.payoffs[0]) - Fraction(70, 3)) <= one.error < 1e-9
    assert (two.payoffs[0], two.states) == (pytest.approx(140 / 3), 2 * one.states)
    assert one.endings == {"the card is full": 1}


class Hands(Game[int]):
    """Rock, paper, scissors, in which a win with rock pays {rock}. Both get {bonus} for showing paper together."""

    simultaneous, menu_size = True, 3
    rock, bonus, fee = Param(2), Param(0), Param(0)
    shown: PerSeat[int]

    def apply(self, action):
        self.shown[self.seat] = action

    def resolve(self):
        for seat in range(2):
            stake = self.rock if 0 in self.shown and 2 in self.shown else 1
            self.reward(seat, (0, stake, -stake)[(self.shown[seat] - self.shown[1 - seat]) % 3] - self.fee)
            self.reward(seat, self.bonus * (self.shown[0] == self.shown[1] == 1))
        self.end_game("shown")


@pytest.mark.parametrize("fee", [0, 7])
def test_weighted_hands_are_mixed_by_their_stakes_whatever_the_payoffs_add_up_to(fee):
    solved = solve(Hands, set={"fee": fee})
    assert solved.payoffs == pytest.approx([-fee, -fee], abs=1e-9)
    assert [each.mix for each in solved.opening] == [pytest.approx({"0": 0.25, "1": 0.5, "2": 0.25})] * 2
    assert solved.outcomes["draw"] == pytest.approx(0.375)


def test_two_best_seats_whose_payoffs_are_not_opposed_are_told_what_can_be_had():
    with pytest.raises(InputError, match=r"(?s)not opposed.*from 0 to 10.*--players best,random"):
        solve(Hands, set={"bonus": 5})
    assert solve(Hands, set={"bonus": 5}, players="best,random").payoffs[0] == pytest.approx(5 / 3)


class Relay(Game[int]):
    """The first seat picks a partner. A coin says whether those two share the win, or the other takes it."""

    seats, menu_size = 3, 2

    def apply(self, action):
        if self.dice.chance(1 + action, 3):
            self.win(0, 1 + action)
        else:
            self.win(2 - action)


def test_a_shared_win_counts_for_each_winner():
    solved = solve(Relay, players="best,random,random")
    assert solved.wins == pytest.approx([2 / 3, 1 / 3, 2 / 3])
    assert (solved.value, solved.outcomes["shared"]) == pytest.approx((2 / 3, 2 / 3))
    assert solved.payoffs == pytest.approx([1 / 3, -1 / 3, 1 / 3])


def test_the_command_prints_the_payoffs_and_the_opening(cli, examples):
    printed = " ".join(cli("solve", examples / "poker" / "kuhn.py").out.split())
    assert "first (best) -0.0555555556" in printed
    assert "12 information sets" in printed
    assert "Exploitability" in printed
    assert "cards: first jack, second ?" in printed


class LastBoxes(Game[int]):
    """Yahtzee with two boxes left. 0 scores five of a kind, 1 the sum, and the rest roll some dice again."""

    seats, menu_size = 1, 33
    faces: Array[int] = size(5)
    used: int
    rerolls: int

    def start(self):
        self.throw(31, 2)

    def throw(self, dice, rerolls):
        for die in range(5):
            self.faces[die] = self.dice.roll(6) if dice >> die & 1 else self.faces[die]
        self.faces.sort()
        self.rerolls = rerolls

    def allows(self, action):
        if action < 2:
            return not self.used >> action & 1
        twice = any((action - 1) >> die & 3 == 2 and self.faces[die] == self.faces[die + 1] for die in range(4))
        return self.rerolls > 0 and not twice

    def apply(self, action):
        if action >= 2:
            self.throw(action - 1, self.rerolls - 1)
            return
        self.reward(0, sum(self.faces) if action else 50 * (self.faces[0] == self.faces[4]))
        self.used |= 1 << action
        self.win(0) if self.used == 3 else self.start()


def test_the_last_two_boxes_of_yahtzee():
    assert solve(LastBoxes).payoffs[0] == pytest.approx(27.259809619, abs=1e-9)


class Blackjack(Game[int]):
    """0 hits, 1 stands and 2 doubles. An endless deck; the dealer stands on soft 17, and naturals pay 3 to 2."""

    seats, menu_size = 1, 3
    hard: int
    ace: bool
    cards: int
    up: int
    bet: int

    def card(self):
        return 1 + self.dice.weighted((1, 1, 1, 1, 1, 1, 1, 1, 1, 4))

    def hit(self):
        card = self.card()
        self.hard, self.ace, self.cards = self.hard + card, self.ace or card == 1, min(3, self.cards + 1)

    def start(self):
        self.hit()
        self.hit()
        self.up = self.card()

    def allows(self, action):
        return action == 1 if self.bet else action < 2 or self.cards == 2

    def apply(self, action):
        if action != 1:
            self.hit()
            self.bet = action
        if self.hard > 21:
            self.settle(-max(1, self.bet))
        elif action == 1:
            hard, ace, cards = self.up, self.up == 1, 1
            while total(hard, ace, 3) < 17:
                card = self.card()
                hard, ace, cards = hard + card, ace or card == 1, cards + 1
            mine, theirs = total(self.hard, self.ace, self.cards), total(hard, ace, cards) if hard <= 21 else 0
            self.settle(1.5 if mine == 22 > theirs else max(1, self.bet) * ((mine > theirs) - (mine < theirs)))

    def settle(self, amount):
        self.reward(0, amount)
        self.win(0) if amount > 0 else self.lose() if amount < 0 else self.tie()


def total(hard, ace, cards):
    """22 for a natural."""
    return hard + 10 + (hard == 11 and cards == 2) if ace and hard <= 11 else hard


def test_blackjack():
    solved = solve(Blackjack)
    assert solved.payoffs[0] == pytest.approx(-0.011676894, abs=1e-9)
    assert solved.error < 1e-9
