"""Equilibria, best replies and brackets where seats cannot see everything."""

import csv
import re
from fractions import Fraction
from pathlib import Path

import pytest

from rulewright import Adviser, Bot, Game, Hidden, InputError, Param, PerSeat, simulate, solve
from rulewright.runner.match import Match
from rulewright.runner.players import Request, seated
from rulewright.solver.replies import best_reply_to


@pytest.fixture(scope="module")
def poker(examples):
    return lambda name: (examples / "poker" if name == "liars_dice" else Path(__file__).parent) / f"{name}.py"


@pytest.mark.parametrize(
    ("game", "values", "payoff", "sets"),
    [
        ("kuhn", {}, Fraction(-1, 18), 12),
        ("liars_dice", {"faces": 4}, Fraction(1, 16), 1_024),
        ("liars_dice", {}, Fraction(-7, 258), 24_576),
    ],
)
def test_known_equilibria(poker, game, values, payoff, sets):
    solved = solve(poker(game), set=values)
    assert abs(Fraction(solved.payoffs[0]) - payoff) <= solved.error < 1e-9
    assert (solved.information_sets, solved.exploitability) == (sets, pytest.approx(0, abs=1e-10))


@pytest.mark.parametrize("error", [1e-9, 1e-4])
def test_leduc_by_linear_program_and_by_regret(poker, error):
    solved = solve(poker("leduc"), error=error)
    assert abs(solved.payoffs[0] + 0.085606424) <= solved.error + 1e-9
    assert 2 * solved.exploitability <= solved.error <= error
    assert solved.information_sets == 936


def test_uniform_play_in_leduc_has_its_known_exploitability(poker):
    replies = [solve(poker("leduc"), players=players) for players in ("best,random", "random,best")]
    assert (replies[0].payoffs[0] + replies[1].payoffs[1]) / 2 == pytest.approx(2.373611, abs=1e-6)
    assert solve(poker("leduc"), players="random").exploitability == pytest.approx(2.373611, abs=1e-6)


def test_openspiel_finds_a_saved_strategy_as_exploitable_as_we_say(poker, tmp_path):
    pyspiel = pytest.importorskip("pyspiel")
    solved = solve(poker("leduc"), error=0.01, strategy=tmp_path / "leduc.csv")
    ours = {}
    with (tmp_path / "leduc.csv").open(newline="") as file:
        for row in csv.DictReader(file):
            card, board = re.search(r"cards: .*?(\d).*board: (\w+)", row["situation"]).groups()
            bets = tuple(re.findall(r": (\w+)", row["history"]))
            ours.setdefault((card, board, bets), {})[row["action"]] = float(row["chance"])
    names, game, table = ("fold", "call", "raise"), pyspiel.load_game("leduc_poker"), {}

    def walk(state, cards, bets):
        if state.is_player_node():
            mix = ours[cards[state.current_player()], (*cards, "none")[2], bets]
            table[state.information_state_string()] = [(move, mix[names[move]]) for move in state.legal_actions()]
        for move in state.legal_actions():
            dealt = state.is_chance_node()
            walk(state.child(move), (*cards, str(move)) if dealt else cards, bets if dealt else (*bets, names[move]))

    walk(game.new_initial_state(), (), ())
    assert len(table) == len(ours) == 936
    assert 1e-4 < pyspiel.exploitability(game, table) == pytest.approx(solved.exploitability, abs=1e-9)


def test_best_mixes_with_its_own_dice_alike_compiled_and_interpreted(poker):
    played = simulate(poker("kuhn"), players="best", games=400_000, seed=1)
    assert played.payoffs[0].mean == pytest.approx(-1 / 18, abs=0.007)
    assert (played.engine, played.redone) == ("compiled", 0)
    few = [simulate(poker("kuhn"), players="best", games=60, seed=2, interpreted=each) for each in (False, True)]
    assert few[0].payoffs == few[1].payoffs


def test_a_hint_shows_the_mix_and_is_the_same_whatever_the_other_holds(poker):
    variant, players = Request(poker("kuhn"), "best,human").resolve(humans=True)
    players, told = seated(variant, players), {}
    adviser = Adviser(variant, players)
    for seed in range(60):
        match = Match(variant, players, seed)
        match.submit(0, next(each for each in variant.game_class.action_class if each.name == "BET"))
        match.step()
        words = tuple((each.action.name, each.words) for each in adviser.advise(match.game, 1))
        told.setdefault(match.game.cards[1].name, set()).add(words)
    assert told["KING"] == {(("BET", "+2.00 on average"), ("PASS", "-1.00 on average"))}
    ((fold, call),) = told["QUEEN"]
    assert re.search("play it 66.7% of the time", fold[1]) and re.search("play it 33.3% of the time", call[1])


class Pennies(Game[int]):
    """Each but the last seat hides a coin in turn. The last wins if it names their parity."""

    seats = Param(2, least=2, most=3)
    secret_actions, menu_size = True, 2
    peeks = Param(0)
    parity: Hidden[int]

    def allows(self, action):
        return not self.peeks or self.seat == 0 or action <= self.parity

    def apply(self, action):
        self.parity ^= action
        if self.seat == self.seats - 1:
            self.win(0 if self.parity else self.seat)
        self.end_turn()

    def describe_action(self, seat, action):
        return ("=heads", "-tails")[action]


class Leaning(Bot[Pennies, int]):
    def choose(self, view):
        return int(self.dice.chance(70))


class LeaningInPython(Bot[Pennies, int]):
    def choose(self, view):
        return int(str(int(self.dice.chance(70))))


def test_a_secret_action_must_be_guessed():
    assert solve(Pennies).value == pytest.approx(0.5)
    assert solve(Pennies, open_hands=True).value == 0


@pytest.mark.parametrize("bot", [Leaning, LeaningInPython])
def test_the_best_reply_among_three_seats_uses_only_what_it_may_see(bot):
    solved = solve(Pennies, players=[bot, bot, "best"], set={"seats": 3})
    assert (solved.wins[2], solved.information_sets) == (pytest.approx(0.58), 1)


def test_legal_actions_that_give_a_secret_away_are_refused():
    with pytest.raises(InputError, match="depends on something that is hidden"):
        solve(Pennies, set={"peeks": 1})


def test_a_saved_strategy_keeps_text_as_text_and_replaces_only_its_own_kind(tmp_path):
    file, notes = tmp_path / "pennies.csv", tmp_path / "notes.csv"
    notes.write_text("mine")
    for _ in range(2):
        solve(Pennies, strategy=file)
    rows = list(csv.DictReader(file.read_text().splitlines()))
    assert [(row["seat"], row["history"], row["action"], row["chance"]) for row in rows] == [
        (seat, "", action, "0.5") for seat in ("first", "second") for action in ("'=heads", "'-tails")
    ]
    with pytest.raises(InputError, match="is there already"):
        solve(Pennies, strategy=notes)
    with pytest.raises(InputError, match="no seat here"):
        solve(Pennies, players="random", strategy=file)


class Auction(Game[int]):
    """Each has a hidden purse of 1 or 2, and both bid at once. The higher bid gains 3 less the bid from the other."""

    simultaneous, menu_size = True, 3
    purses: Hidden[PerSeat[int]]
    bids: PerSeat[int]

    def start(self):
        self.purses[0], self.purses[1] = self.dice.roll(2), 1

    def allows(self, action):
        return action <= self.purses[self.seat]

    def apply(self, action):
        self.bids[self.seat] = action

    def resolve(self):
        if self.bids[0] != self.bids[1]:
            winner = int(self.bids[1] > self.bids[0])
            self.reward(winner, 3 - self.bids[winner])
            self.reward(1 - winner, self.bids[winner] - 3)
        self.end_game("sold")


def test_seats_may_choose_at_once_and_have_secrets():
    solved = solve(Auction)
    assert (solved.payoffs[0], solved.information_sets) == (pytest.approx(0.5), 3)


def test_too_many_histories_give_a_bracket_whose_lower_end_can_be_seated():
    options = {"players": "best,gambler", "set": {"hp": 60}}
    solved, seeing = solve("codefest", **options), solve("codefest", open_hands=True, **options)
    assert solved.low <= solved.payoffs[0] < seeing.payoffs[0] <= solved.high < solved.low + 0.05
    played = simulate("codefest", games=200_000, seed=1, **options).payoffs[0]
    assert abs(played.mean - solved.low) <= played.high - played.low
    few = [simulate("codefest", games=5, seed=1, interpreted=each, **options) for each in (False, True)]
    assert few[0].turns == few[1].turns


def test_a_student_is_told_how_badly_a_bot_can_be_beaten():
    reply = best_reply_to(Request(Pennies), Leaning, seat=1)
    assert (reply.exact, reply.low, reply.high) == (True, pytest.approx(0.4), pytest.approx(0.4))
    assert "wins 70.0% of the games" in reply.words
    assert reply.command == "rulewright solve Pennies --players leaning,best"
