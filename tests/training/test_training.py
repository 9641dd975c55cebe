"""`train`, on games small enough to learn in a moment, whose best play is known."""

import json
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

import rulewright
from rulewright import Game, InputError, Param, PerSeat, Variant
from rulewright.cli import app
from rulewright.players.learning.fitting import Fitter
from rulewright.players.trained import Searching, find_trained, load_trained, way_to_play
from rulewright.runner.players import Request, seated
from rulewright.runner.table import CompiledHost

NIM = '''
from rulewright import Bot, Game, Param


class Nim(Game[int]):
    """Take one to three counters. Whoever takes the last wins."""

    menu_size = 3
    heap = Param(14)
    left: int

    def start(self):
        self.left = self.heap

    def allows(self, action):
        return action < self.left

    def apply(self, action):
        self.left -= action + 1
        if self.left == 0:
            self.win(self.seat)
        self.end_turn()


class Perfect(Bot[Nim, int]):
    def choose(self, view):
        return max(1, view.left % 4) - 1
'''

KUHN = """
from rulewright import Game, Hidden, List, PerSeat, size


class Kuhn(Game[int]):
    menu_size = 2
    cards: Hidden[PerSeat[int]]
    bets: List[bool] = size(3)

    def start(self):
        self.cards[0] = self.dice.below(3)
        self.cards[1] = (self.cards[0] + self.dice.roll(2)) % 3

    def apply(self, action):
        self.bets.append(action == 1)
        if len(self.bets) > 1 and self.bets[-2] == self.bets[-1]:
            self.pay(int(self.cards[1] > self.cards[0]), 1 + action)
        elif len(self.bets) > 1 and action == 0:
            self.pay(1 - self.seat, 1)
        self.end_turn()

    def pay(self, winner, stake):
        self.reward(winner, 1_000 + stake)
        self.reward(1 - winner, 1_000 - stake)
        self.win(winner)
"""
ALONE = {"trained.simulations": 1}


@pytest.fixture(scope="module")
def nim(tmp_path_factory):
    game = tmp_path_factory.mktemp("nim") / "nim.py"
    game.write_text(NIM)
    return game, rulewright.train(game, out=game.with_name("first.player"), games=3_000, seed=1, jobs=2)


@pytest.fixture(scope="module")
def kuhn(tmp_path_factory):
    game = tmp_path_factory.mktemp("kuhn") / "kuhn.py"
    game.write_text(KUHN)
    return game, rulewright.train(game, out=game.with_suffix(".player"), games=100_000, seed=1)


def first_wins(game, players, **values):
    result = rulewright.simulate(game, players=players, games=10, seed=1, set=values)
    assert (result.engine, result.redone) == ("compiled", 0)
    return result.outcomes["first"].rate


@pytest.mark.slow
def test_it_learns_to_win_a_won_game_even_with_no_search(nim):
    game, result = nim

    assert first_wins(game, [result.file, "perfect"], **ALONE) == 1
    assert (result.games, result.against["perfect"], result.yardstick) == (3_000, 0, "perfect")
    assert result.against["random"] > 0.8 and result.curve[-1].games == 3_000


def test_a_seed_and_a_number_of_games_give_the_same_file_on_any_number_of_cores(nim, tmp_path):
    game, result = nim
    again = rulewright.train(game, out=tmp_path / "again.player", games=3_000, seed=1, jobs=1)

    assert again.file.read_bytes() == result.file.read_bytes()


def test_it_guides_a_search_and_plays_on_when_a_parameter_changes(nim, caplog):
    game, result = nim

    assert first_wins(game, [f"mcts:{result.file}", "perfect"], heap=19, **{"mcts.simulations": 500}) == 1
    assert first_wins(game, [result.file, "perfect"], heap=11) == 1
    assert not caplog.text


def test_it_values_a_position(nim):
    game, result = nim
    variants = [Variant(game, set={"heap": heap}) for heap in (8, 9)]
    lost, won = (load_trained(each, result.file).judge(each)(each.start(), 0) for each in variants)

    assert lost < -0.5 and won > 0.5


def test_after_a_rule_edit_it_says_so_and_adapts(nim, tmp_path, caplog):
    result, edited = nim[1], tmp_path / "nim.py"
    edited.write_text(NIM.replace("self.win(self.seat)", "self.win(1 - self.seat)").replace("left % 4", "left % 4 - 1"))

    first_wins(edited, [result.file, "random"], **ALONE)
    assert "was trained on other rules" in caplog.text and "--from" in caplog.text

    adapted = rulewright.train(edited, out=edited.with_suffix(".player"), from_=result.file, games=3_000, seed=1)
    assert (adapted.adapted, adapted.total_games, find_trained(Variant(edited)).stale) == (True, 6_000, False)
    assert first_wins(edited, "trained", **ALONE) == 1


def test_comments_docstrings_and_bots_are_no_rule_edits(nim, tmp_path):
    edited = tmp_path / "nim.py"
    edited.write_text("# Nim\n" + NIM.replace("Take one", "Remove one").replace("max(1, view.left % 4) - 1", "0"))

    assert not load_trained(Variant(edited), nim[1].file).stale


def test_where_cards_are_hidden_it_goes_by_its_own_card_alone(kuhn):
    variant, players = Request(kuhn[0], "trained").resolve()
    host = CompiledHost(variant, seated(variant, players)[1], 1)

    def bets(own, theirs, facing):
        game = variant.start()
        game.cards[0], game.cards[1], game.seat = theirs, own, 1
        game.bets.append(facing)
        return [(host.begin(0, key), host.choose([0], [game])[0])[1] for key in range(300)]

    assert np.mean(bets(0, 1, True)) < 0.02 and np.mean(bets(2, 1, True)) > 0.98
    assert bets(1, 0, True) == bets(1, 2, True)


def test_it_guides_a_search_that_must_find_its_own_deals(kuhn):
    values = {"mcts.simulations": 32}
    result = rulewright.simulate(kuhn[0], players="random,mcts:trained", games=200, seed=1, set=values)

    assert result.payoffs[1].mean > result.payoffs[0].mean


def test_in_a_short_game_of_bluff_it_nears_an_equilibrium(kuhn):
    assert rulewright.solve(kuhn[0], players="trained").exploitability < 0.1  # Uniform play has 0.458.


def test_without_dice_it_still_varies_among_actions_that_are_as_good(nim):
    variant, players = Request(nim[0], nim[1].file, set={"heap": 12, "trained.simulations": 4}).resolve()
    host = CompiledHost(variant, seated(variant, players)[0], 0)

    assert len({(host.begin(0, key), host.choose([0], [variant.start()])[0]) for key in range(60)}) > 1


def test_it_learns_every_lineup_and_not_only_the_setup_s_own(tmp_path):
    knack = Path(__file__).parents[1] / "balancing" / "knack.py"
    trained = rulewright.train(knack, out=tmp_path / "knack.player", games=60_000, seed=1).file

    for tools, payoff in (([["sword"], ["stick"]], 0.6), ([["stick"], ["sword"]], -0.6)):
        variant = Variant(knack, setup={"tools": tools})
        assert load_trained(variant, trained).judge(variant)(variant.start(), 0) == pytest.approx(payoff, abs=0.15)


class Needle(Game[int]):
    """One of 700 actions wins, whatever the die shows."""

    seats, menu_size = 1, 700

    def apply(self, action):
        self.win(0) if action + self.dice.roll(6) // 7 == 456 else self.lose()


def test_in_a_large_menu_it_tries_every_action(tmp_path):
    trained = rulewright.train(Needle, out=tmp_path / "needle.player", games=2_000, seed=1)

    assert trained.against == {"alone": 1}


class Doors(Game[int]):
    """Go to one of three doors, and then knock. Door {right} opens three times in four."""

    seats, menu_size, right = 1, 600, Param(1)
    door: int

    def allows(self, action):
        return action == 0 if self.door else 1 <= action <= 3

    def apply(self, action):
        self.door = action or self.door
        if action == 0:
            self.win(0) if self.door == self.right and self.dice.chance(75) else self.lose()


def test_in_a_large_menu_it_judges_an_action_by_what_can_follow_in_the_turn(tmp_path):
    file = rulewright.train(Doors, out=tmp_path / "doors.player", games=3_000, seed=1).file

    for right in (1, 2, 3):
        won = rulewright.simulate(Doors, players=file, set={"right": right}, games=1_000, seed=1).outcomes["won"]
        assert won.rate == pytest.approx(0.75, abs=0.05)


class Bet(Game[int]):
    """Take 2, or 30 on a six. Or go on, to where one of 600 actions pays {prize}."""

    seats, menu_size, prize = 1, 600, Param(0)
    went_on: bool

    def allows(self, action):
        return self.went_on or action < 3

    def apply(self, action):
        if self.went_on:
            self.reward(0, self.prize * (action == 456))
        elif action == 2:
            self.went_on = True
            return
        else:
            self.reward(0, 30 * (self.dice.roll(6) == 6) if action else 2)
        self.end_game("paid")


@pytest.mark.parametrize(("prize", "best"), [(0, 5), (10, 10)])
def test_in_a_large_menu_it_sees_a_rare_gain_and_learns_what_one_action_in_hundreds_is_worth(tmp_path, prize, best):
    file = rulewright.train(Bet, out=tmp_path / "bet.player", games=10_000, seed=1, set={"prize": prize}).file
    payoff = rulewright.simulate(Bet, players=file, set={"prize": prize}, games=5_000, seed=1).payoffs[0]

    assert payoff.mean == pytest.approx(best, abs=0.6)


class Race(Game[int]):
    """Roll toward 15, or rest. The first seat rolls a far larger die."""

    menu_size = 2
    scores: PerSeat[int]

    def apply(self, action):
        self.scores[self.seat] += action and self.dice.roll(3 if self.seat else 12)
        if self.scores[self.seat] >= 15:
            self.win(self.seat)
        self.end_turn()


def test_advice_that_would_rest_for_ever_is_not_followed(tmp_path, monkeypatch):
    finish = Fitter.update_model

    def prefer_rest(fitter):
        layer, fitter._model.trust = fitter._layers["advantages"], 30.0
        layer.shift(layer.places_if_used(np.array([0])), np.float32([[5] + [0] * 63]))
        layer._slow[:] = layer.weights
        fitter.publish()
        finish(fitter)

    monkeypatch.setattr(Fitter, "update_model", prefer_rest)
    monkeypatch.setattr("rulewright.lab.training.CHECKPOINTS", ())
    trained = rulewright.train(Race, out=tmp_path / "race.player", games=20_000, seed=1).file

    assert way_to_play(load_trained(Variant(Race), trained).model) is Searching


def test_the_command_prints_one_object_and_stopping_saves_the_player(nim, tmp_path):
    words = ["train", str(nim[0]), "--out", str(tmp_path / "a.player"), "--minutes", "0.002", "--json"]
    printed = json.loads(CliRunner().invoke(app, words).stdout)
    assert printed["games"] > 0 and set(printed["against"]) == {"random", "perfect"}

    def stop(done, total):
        raise KeyboardInterrupt

    stopped = rulewright.train(nim[0], out=tmp_path / "b.player", minutes=60, progress=stop)
    assert stopped.interrupted and load_trained(Variant(nim[0]), stopped.file).model.games == stopped.games > 0


def test_the_file_holds_numbers_only(nim):
    with np.load(nim[1].file, allow_pickle=False) as arrays:
        assert {arrays[name].dtype.kind for name in arrays} <= set("iuf") and arrays["rulewright_player"] == 1


def rewritten(source, target, **changes):
    with np.load(source) as arrays, target.open("wb") as file:
        np.savez(file, **dict(arrays) | changes)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda good, bad: None, "cannot be read"),
        (lambda good, bad: bad.write_bytes(b""), "not a player"),
        (lambda good, bad: bad.write_bytes(good.read_bytes()[:2_000]), "damaged"),
        (lambda good, bad: bad.write_bytes(pickle.dumps(print)), "not a player"),
        (lambda good, bad: zipfile.ZipFile(bad, "w").close(), "not a player"),
        (lambda good, bad: rewritten(good, bad, rulewright_player=2), "format 2"),
        (lambda good, bad: rewritten(good, bad, first=np.array([print])), "damaged"),
        (lambda good, bad: rewritten(good, bad, second=np.zeros((3, 3))), "damaged"),
        (lambda good, bad: rewritten(good, bad, temperature=np.nan), "damaged"),
        (lambda good, bad: rewritten(good, bad, game=np.frombuffer(b"Chess", np.uint8)), "trained for Chess"),
    ],
)
def test_a_bad_file_is_refused_by_name(nim, tmp_path, spoil, message):
    spoil(nim[1].file, tmp_path / "bad.player")

    with pytest.raises(InputError, match=rf"bad\.player.*{message}"):
        rulewright.simulate(nim[0], players=tmp_path / "bad.player", games=1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"minutes": 1, "games": 1}, "not both"),
        ({"minutes": 0}, "above 0"),
        ({"minutes": float("nan")}, "above 0"),
        ({"games": 0}, "games"),
        ({"out": "notes.md"}, "is there already"),
        ({"from_": "trained"}, "no trained player"),
    ],
)
def test_bad_options_are_refused_before_any_work(nim, tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.md").write_text("mine")

    with pytest.raises(InputError, match=message):
        rulewright.train(nim[0], **options)
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("notes.md", "mine")]


def test_a_rule_that_fails_in_training_is_named(tmp_path):
    game = tmp_path / "nim.py"
    game.write_text(
        NIM.replace("self.left -= action + 1", "self.left -= (action + 1) * (self.left - 1) // (self.left - 1)")
    )

    with pytest.raises(rulewright.RulewrightError, match=r"nim\.py, line 19"):
        rulewright.train(game, out=tmp_path / "nim.player", games=500, seed=1)
