from enum import Enum
from fractions import Fraction
from math import inf

import pytest

from rulewright import Entity, Game, Outcome, Param, PerSeat, PlayError, Variant, measure, simulate
from rulewright.engine import control
from rulewright.engine.errors import DefinitionError
from rulewright.runner.players import Request
from rulewright.runner.simulator import Simulator
from rulewright.testing import act, check_game, start


class Go(Enum):
    ON = 0


class Rolls(Game[Go]):
    """Each seat scores a tenth of one die."""

    seats = Param(3, least=1, most=3)

    def apply(self, action: Go) -> None:
        if self.turns + 1 == self.seats:
            self.end_game("all have rolled")
        self.reward(self.seat, self.dice.roll(6) / 10)
        self.end_turn()

    @measure
    def length(self) -> int:
        return self.turns


class Pact(Game[Go]):
    seats = 3

    def apply(self, action: Go) -> None:
        self.win(0, self.dice.below(3))


class Rounds(Game[Go]):
    max_turns = Param(2)
    total: PerSeat[int]

    def apply(self, action: Go) -> None:
        self.total[self.seat] += self.dice.roll(6)
        self.end_turn()
        if not self.over and self.turns == 2:
            self.win(0 if self.total[0] >= self.total[1] else 1)


class Prize(Game[Go]):
    seats = 1

    def apply(self, action: Go) -> None:
        self.reward(0, 5)
        self.win(0)


class PrizeAndBonus(Prize):
    def payoff(self, seat: int) -> float:
        return 2


class DoubledPrize(Prize):
    def payoff(self, seat: int) -> float:
        return 2 * super().payoff(seat)


@pytest.mark.parametrize(
    ("rolls", "outcome", "winners"),
    [([1, 2, 6], "third", (2,)), ([5, 2, 5], "shared", (0, 2)), ([3, 3, 3], "draw", ())],
)
def test_after_end_game_the_highest_payoff_wins_counting_the_rest_of_that_decision(rolls, outcome, winners):
    game = start(Rolls)

    act(game, Go.ON, Go.ON, Go.ON, rolls=rolls)

    ending = control.ending_of(game)
    assert (ending.outcome, ending.winners, ending.reason, ending.turns) == (outcome, winners, "all have rolled", 3)
    assert ending.payoffs == tuple(face / 10 for face in rolls)


@pytest.mark.parametrize(("game", "payoff", "final"), [(Prize, 5, 0), (PrizeAndBonus, 7, 2), (DoubledPrize, 10, 5)])
def test_rewards_count_once_and_a_win_adds_nothing_to_them(game, payoff, final):
    played = start(game)

    act(played, Go.ON)

    assert (control.payoff_of(played, 0), control.final_payoff(played, 0)) == (payoff, final)


def test_rewards_are_no_part_of_the_position():
    def position(face):
        game = start(Rolls)
        act(game, Go.ON, rolls=[face])
        return [game._world.cells[at : at + length].tolist() for at, length in control.position_runs(game)]

    assert position(1) == position(6)


def test_a_monster_s_reward_does_not_make_a_game_one_of_scores():
    class Monster(Entity):
        def reward(self) -> int:
            return 3

    class Hunt(Game[Go]):
        def apply(self, action: Go) -> None:
            self.win(Monster.reward(None) % 2)

    assert not Variant(Hunt).scored


class Deed(Enum):
    CASH_IN = 0

    def perform(self, table: Game) -> None:
        table.reward(0, 4)
        table.end_game("cashed in")


def test_rules_in_an_enum_s_methods_are_seen():
    class Delegating(Game[Deed]):
        def apply(self, action: Deed) -> None:
            action.perform(self)

    result = simulate(Delegating, games=10, seed=1, interpreted=True)

    assert (result.payoffs[0].mean, result.endings["cashed in"].count) == (4, 10)


def test_a_subclass_that_replaces_the_rule_with_the_rewards_is_paid_for_winning():
    class Plain(Prize):
        def apply(self, action: Go) -> None:
            self.win(0)

    assert not Variant(Plain).scored


def test_a_payoff_that_calls_itself_still_has_the_rewards_added():
    class Mirrored(Prize):
        seats = 2

        def payoff(self, seat: int) -> float:
            return -self.payoff(0) if seat else 1

    game = start(Mirrored)
    act(game, Go.ON)

    assert control.ending_of(game).payoffs == (6, -1)


def test_simulate_gives_payoffs_endings_and_measures():
    check_game(Rolls, games=20)

    result = simulate(Rolls, games=20_000, seed=1)

    assert all(each.mean == pytest.approx(0.35, abs=0.005) and each.low < each.mean for each in result.payoffs)
    assert result.outcomes["draw"].rate == pytest.approx(1 / 36, abs=0.005)
    assert result.endings["all have rolled"].count == 20_000
    assert result.measures["length"].mean == 3


def test_payoffs_sum_to_the_same_however_the_games_are_split_or_run():
    variant, players = Request(Rolls).resolve()
    compiled, interpreted = Simulator(variant, players), Simulator(variant, players, interpreted=True)
    whole, split = compiled.play(1, 0, 300), compiled.play(1, 170, 300)
    split.add(interpreted.play(1, 0, 170))
    column = simulate(Rolls, games=300, seed=1, records=True).records["payoff_first"].tolist()

    assert whole.payoff(0).total == split.payoff(0).total == sum(map(Fraction, column))
    assert whole.mean_payoffs(variant) == split.mean_payoffs(variant)
    assert whole.shared == split.shared


def test_each_seat_that_shares_a_win_gets_1():
    result = simulate(Pact, games=3_000, seed=1)

    assert result.outcomes["shared"].count == result.wins[1].count + result.wins[2].count > 0
    assert result.payoffs[0].mean == 1
    assert result.payoffs[1].mean == pytest.approx(2 * result.wins[1].rate - 1)


def test_an_ending_in_the_same_decision_beats_the_turn_limit():
    game, cut_short = start(Rounds), start(Rounds, set={"max_turns": 1})

    act(game, Go.ON, Go.ON, rolls=[2, 3])
    act(cut_short, Go.ON, rolls=[2])

    assert (game.outcome, game.turns) == (Outcome.SECOND, 2)
    assert (cut_short.outcome, cut_short.turns) == (Outcome.UNFINISHED, 1)


class Boundless(Pact):
    def payoff(self, seat: int) -> float:
        return inf


class Overpaid(Game[Go]):
    def apply(self, action: Go) -> None:
        self.reward(0, 1e300 * self.dice.roll(6))
        self.tie()


class Endless(Game[Go]):
    def apply(self, action: Go) -> None:
        self.end_turn()


class OneLongTurn(Game[Go]):
    def apply(self, action: Go) -> None:
        if self.turns:
            self.tie()


@pytest.mark.parametrize(
    ("game", "complaint"),
    [
        (Boundless, "the payoff of seat 0 is inf"),
        (Overpaid, "must be a finite number"),
        (Endless, "no rule ends the game"),
        (OneLongTurn, "the first turn has had 100,000 decisions"),
    ],
)
def test_a_payoff_that_is_no_number_or_a_game_that_cannot_end_is_an_error_with_its_line(game, complaint):
    with pytest.raises((PlayError, DefinitionError), match=complaint) as caught:
        simulate(game, games=10, seed=1)

    assert "test_payoffs.py, line" in str(caught.value)
