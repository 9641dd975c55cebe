"""The turn limit, and rules that roll again until a test passes."""

from fractions import Fraction

import pytest

from rulewright import Bot, Game, InputError, List, Param, simulate, size, solve, sweep

SHORT = {"goal": 30, "max_turns": 4}


@pytest.mark.parametrize("players", ["hold20", "best,hold20", "best"])
def test_a_turn_limit_that_can_be_reached_gives_what_play_gives(players):
    solved = solve("pig", players=players, set=SHORT)
    played = simulate("pig", players=players, set=SHORT, games=100_000, seed=1)
    assert solved.turn_limit and solved.outcomes["unfinished"] > 0.1
    for name, rate in played.outcomes.items():
        assert abs(rate.rate - solved.outcomes[name]) <= rate.high - rate.low, name
    assert played.mean_turns == pytest.approx(solved.mean_turns, rel=0.01)


def test_a_limit_that_cannot_move_a_figure_adds_no_states():
    near, far = (solve("pig", set={"goal": 20, "max_turns": limit}) for limit in (200, 10**9))
    assert (near.states, near.turn_limit) == (far.states, False)


def test_an_exact_sweep_honours_the_limit():
    points = sweep("pig", vary="max_turns=4,400", players="hold20", set={"goal": 30}, exact=True).points
    assert [point.outcomes["unfinished"].rate for point in points] == pytest.approx([0.5788587533, 0])


class Drift(Game[int]):
    """It could drift up for ever, so only the limit makes it finite."""

    seats = menu_size = 1
    max_turns = Param(30)
    height: int

    def apply(self, action):
        self.height += 1 if self.dice.chance(50) else -1
        self.end_turn()
        if self.height < 0:
            self.win(0)


def test_a_game_that_only_its_limit_makes_finite_is_solved():
    assert solve(Drift, set={"max_turns": 4}).outcomes["unfinished"] == pytest.approx(6 / 16)


class Loops(Game[int]):
    seats = menu_size = 1
    kind = Param(0)
    picked: List[int] = size(3)

    def apply(self, action):
        kinds = self.away, self.bust, self.distinct_in_a_field, self.distinct_in_a_list, self.nested, self.exploding
        won = False
        for kind, rule in enumerate(kinds):
            won = rule() if kind == self.kind else won
        self.win(0) if won else self.lose()

    def square(self):
        square = self.dice.between(0, 7)
        while abs(square - 3) <= 2:
            square = self.dice.between(0, 7)
        return square

    def away(self):
        first = self.square()
        return first + self.square() >= 13

    def bust(self):
        pot = 0
        while True:
            face = self.dice.roll(6)
            if face == 1:
                break
            pot += face
        return pot // 2 >= 5

    def distinct_in_a_field(self):
        while len(self.picked) < 3:
            if (face := self.dice.roll(5)) not in self.picked:
                self.picked.append(face)
        return 1 in self.picked

    def distinct_in_a_list(self):
        picked = []
        while len(picked) < 3:
            if (face := self.dice.roll(5)) not in picked:
                picked.append(face)
        return picked[2] < picked[1] < picked[0]

    def nested(self):
        total = 0
        while total < 8:
            total += self.square()
        return total == 12

    def exploding(self):
        return self.explode() >= 9

    def explode(self):
        face = self.dice.roll(6)
        return face + (self.explode() if face == 6 else 0)


def bust_chance():
    below = [Fraction(1), *[Fraction(0)] * 9]
    for pot in range(2, 10):
        below[pot] = sum(below[pot - face] for face in range(2, 7) if face <= pot) / 6
    return 1 - sum(below) / 6


@pytest.mark.parametrize(
    ("kind", "chance"),
    list(enumerate([Fraction(3, 9), bust_chance(), Fraction(3, 5), Fraction(1, 6), Fraction(1, 4), Fraction(1, 9)])),
)
def test_rolling_again_is_solved_within_the_error(kind, chance):
    solved = solve(Loops, set={"kind": kind})
    assert abs(Fraction(solved.value) - chance) <= solved.error < 1e-9


class Pick(Game[int]):
    seats, menu_size = 1, 10

    def allows(self, action):
        return action % 3 == 0

    def apply(self, action):
        self.win(0) if action == 9 else self.lose()


class Stubborn(Bot[Pick, int]):
    def choose(self, view):
        while not view.allows(action := self.dice.below(10)):
            pass
        return action


def test_a_bot_may_roll_again_too():
    assert solve(Pick, players=[Stubborn]).value == pytest.approx(1 / 4, abs=1e-12)


class Streak(Game[int]):
    """The prize grows for as long as the luck holds, so rare falls pay the most."""

    seats = menu_size = 1
    luck, tenths, extra = Param(50), Param(10), Param(0)

    def apply(self, action):
        prize = 1.0
        while self.dice.chance(self.luck):
            prize = prize * self.tenths / 10 + self.extra
        self.reward(0, prize)
        self.tie()


@pytest.mark.parametrize(("values", "mean"), [({"tenths": 19}, 10), ({"luck": 95, "extra": 1}, 20)])
def test_the_error_covers_what_the_falls_that_are_not_followed_pay(values, mean):
    solved = solve(Streak, set=values)
    assert 1e-6 < abs(solved.payoffs[0] - mean) <= solved.error


def test_a_loop_that_is_often_too_long_to_follow_is_refused():
    with pytest.raises(InputError, match=r"too many ways.*test_limits_and_loops.py, line \d+"):
        solve(Streak, set={"luck": 99, "extra": 1})


def test_dice_that_cannot_be_listed_are_refused_with_their_line():
    class Fistful(Game[int]):
        seats = menu_size = 1

        def apply(self, action):
            self.win(0) if sum(self.dice.roll(6) for _ in range(9)) > 30 else self.lose()

    with pytest.raises(InputError, match=r"too many ways.*test_limits_and_loops.py, line \d+"):
        solve(Fistful)


WISP = """
from rulewright.kerplop import GamePiece, InteractionResult, Moveable

class Wisp(GamePiece, Moveable):
    symbol = "i"

    def interact(self, player):
        return InteractionResult.HIT

    def move(self, player):
        square = self.dice.between(0, 7)
        while abs(square - player.square) <= 2:
            square = self.dice.between(0, 7)
        self.move_to(square)
"""


def test_a_kerplop_piece_that_rolls_again_gives_what_play_gives(tmp_path):
    (tmp_path / "wisp.py").write_text(WISP)
    options = {"include": [tmp_path / "wisp.py"], "setup": {"levels": [{"layout": "____i__K", "start": 0}]}}
    solved = solve("kerplop", players="random", **options)
    won = simulate("kerplop", players="random", games=100_000, seed=1, **options).outcomes["won"]
    assert abs(won.rate - solved.value) <= won.high - won.low
    assert solved.error < 1e-9
