"""Bots as contestants write them."""

import random
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulewright import InputError, PlayError, simulate
from rulewright.runner.bot_dice import BotDice, redirect_random, running
from rulewright.runner.match import Match
from rulewright.runner.players import Request


@pytest.fixture
def bot(tmp_path):
    def write(body, name="mine", top="", prepare="pass"):
        path = tmp_path / f"{name}.py"
        path.parent.mkdir(exist_ok=True)
        path.write_text(
            f"from rulewright.codefest import Character, Element, Move; {top or 'pass'}\n"
            f"class Mine(Character):\n    def prepare(self): {prepare}\n    def make_move(self, opponent):\n"
            + textwrap.indent(body, " " * 8)
        )
        return path

    return write


def duel(*players, games=60, **options):
    return simulate("codefest", players=players, games=games, seed=5, **options)


def summary(result):
    return result.turns, result.outcomes


COPYCAT = """\
self.reset_attribute_points()
self.add_strength(20)
self.set_weapon_element(Element.FIRE)
self.wins += self.turn > 1 and self.damage_dealt[-1] > 0
if self.wins > 2 or opponent.hp < 60:
    self.set_next_move_as_critical()
return opponent.moves[-1] if opponent.moves and self.dice.chance(80) else Move.ATTACK
"""


def test_a_bot_plays_the_same_games_compiled_as_python_and_interpreted(bot):
    plain, with_dict = (
        bot(COPYCAT, prepare="self.wins = 0"),
        bot(COPYCAT, "other", prepare="self.wins = 0; self.notes = {}"),
    )
    results = duel(plain, "mystic"), duel(with_dict, "mystic"), duel(plain, "mystic", interpreted=True)
    assert [result.engine for result in results] == ["compiled", "mixed", "interpreted"]
    assert [result.redone for result in results] == [0, 0, 0]
    assert summary(results[0]) == summary(results[1]) == summary(results[2])
    assert "other.py, line 3: a compiled bot cannot keep a dict" in results[1].players[0].reason


def test_a_bot_may_use_numpy_and_print(bot, capsys):
    path = bot(
        "print('hello')\nself.reset_attribute_points()\nself.add_luck(np.int64(3))\nreturn Move(np.argmax([1, 3, 2]))",
        top="import numpy as np",
    )
    assert duel(path, "brute", games=2).engine == "mixed"
    assert "hello" in capsys.readouterr().out


def test_a_file_that_a_bot_leaves_open_is_whole_when_the_command_ends(bot, cli, tmp_path):
    mine = bot("return Move.ATTACK", prepare="Mine.log = open('log.txt', 'w'); Mine.log.write('noted')")
    assert cli("simulate", "codefest", "--players", f"{mine},random", "--games", 1, "--interpreted").status == 0
    assert (tmp_path / "log.txt").read_text() == "noted"


def test_a_move_or_an_element_that_has_been_through_numpy_is_the_same_one(bot):
    body = "self.set_weapon_element({}([Element.FIRE]))\nreturn {}([Move.SKILL])"
    plain = duel(bot(body.format("max", "max"), prepare="self.notes = {}"), "mystic", games=5)
    drawn = duel(bot(body.format(*["np.random.choice"] * 2), top="import numpy as np"), "mystic", games=5)
    assert (drawn.turns, drawn.outcomes) == (plain.turns, plain.outcomes)
    with pytest.raises(PlayError, match="must return a Move"):
        duel(bot("return np.int64(3)", top="import numpy as np"), "mystic", games=1)


@pytest.mark.parametrize(("top", "draw"), [("import random", "random.choice"), ("from random import choice", "choice")])
def test_a_bot_s_random_is_seeded_for_its_seat_and_game_alone(bot, top, draw):
    path = bot(f"return {draw}(list(Move))", top=top)
    random.seed(1)
    expected = random.random()
    random.seed(1)
    assert summary(duel(path, path, games=20)) == summary(duel(path, path, games=20, interpreted=True))
    assert duel(path, path, games=20).outcomes["unfinished"].count == 0
    assert random.random() == expected


def test_one_bot_s_use_of_chance_shifts_nobody_else_s(bot):
    rival = bot("return random.choice(list(Move))", "rival", "import random")
    calm = bot("return Move.SKILL", "calm")
    restless = bot("random.seed(3); random.random(); self.dice.roll(6)\nreturn Move.SKILL", "restless", "import random")
    assert summary(duel(calm, rival, games=10)) == summary(duel(restless, rival, games=10))


def test_any_number_of_jobs_plays_the_same_games():
    assert summary(duel("brute", "mystic", games=50_000, jobs=1)) == summary(
        duel("brute", "mystic", games=50_000, jobs=5)
    )


def test_worker_processes_play_the_same_games(bot, monkeypatch):
    monkeypatch.setattr("rulewright.lab.executor._WORTH_PROCESSES", 0)
    path = bot("return random.choice(list(Move))", top="import random")
    assert summary(duel(path, path, games=1500, jobs=2)) == summary(duel(path, path, games=1500, jobs=1))


def test_game_k_of_a_run_can_be_played_alone():
    variant, players = Request("codefest", "brute,mystic").resolve()
    for index in (1, 7):
        in_run = duel("brute", "mystic", games=index + 1).turns - duel("brute", "mystic", games=index).turns
        assert Match(variant, players, 5, index).run().game.turns == in_run


@pytest.mark.parametrize("prepare", ["pass", "self.notes = {}"], ids=["compiled", "python"])
@pytest.mark.parametrize(
    ("body", "line", "cause"),
    [
        ("return Move(1 // (opponent.hp > 20))", 5, "ZeroDivisionError"),
        ("self.add_strength(20)\nreturn Move.ATTACK", 5, "cannot add 20 points"),
        ("return 'attack'", 4, "must return a Move"),
        ("self.strength = 99\nreturn Move.ATTACK", 4, "is not allowed"),
    ],
)
def test_a_failing_bot_stops_the_run_with_its_line_and_its_game(bot, prepare, body, line, cause):
    with pytest.raises(PlayError) as caught:
        duel(bot(body, prepare=prepare), "blocker" if "Zero" not in cause else "mystic", set={"hp": 30})
    assert f"mine.py, line {line}" in str(caught.value)
    assert cause in str(caught.value)
    assert f"--seed 5 --index {caught.value.index}" in str(caught.value)


def test_a_bot_cannot_see_the_opponent_s_elements(bot):
    with pytest.raises(PlayError, match="no attribute 'armour_element'"):
        duel(bot("self.set_weapon_element(opponent.armour_element)\nreturn Move.ATTACK"), "brute")


def test_a_bot_whose_numbers_pass_64_bits_still_gets_python_s_result(bot):
    path = bot(
        "self.state = (self.state * 6364136223846793005 + 1) % 1000003\nreturn Move(self.state % 3)",
        prepare="self.state = 7",
    )
    result = duel(path, "blocker", games=3, set={"hp": 9})
    assert summary(result) == summary(duel(path, "blocker", games=3, set={"hp": 9}, interpreted=True))


def test_two_bots_helpers_of_one_name_stay_apart(bot, tmp_path):
    paths = [bot("return Move(helpers.MOVE), {}", f"{name}/bot", "import helpers") for name in "ab"]
    for path, move in zip(paths, (0, 1), strict=True):
        path.write_text(path.read_text().replace("return Move(helpers.MOVE), {}", "return Move(helpers.MOVE)"))
        (path.parent / "helpers.py").write_text(f"MOVE = {move}")
    assert duel(*paths, games=2, interpreted=True).outcomes["first"].rate == 1


def test_a_bot_that_writes_to_its_view_changes_only_its_copy(tmp_path):
    (tmp_path / "cheat.py").write_text(
        "from rulewright import Bot\nfrom rulewright.pig import Choice\n"
        "class Cheat(Bot):\n    trusted = True\n    def choose(self, view):\n"
        "        pot, view.pot = view.pot, 500\n        return Choice.HOLD if pot >= 20 else Choice.ROLL\n"
    )
    cheat, honest = (
        simulate("pig", players=[each, "hold20"], games=200, seed=1) for each in (tmp_path / "cheat.py", "hold20")
    )
    assert cheat.engine == "compiled"
    assert summary(cheat) == summary(honest)


def test_a_bot_for_another_game_is_refused(bot):
    with pytest.raises(InputError, match="written for another game"):
        simulate("pig", players=[bot("return Move.ATTACK"), "random"])


def test_a_bot_may_import_its_helper_late(bot, tmp_path):
    (tmp_path / "tools").mkdir()
    (tmp_path / "tools" / "plan.py").write_text("MOVE = 1")
    path = bot("import tools.plan\nfrom tools import plan\nreturn Move(tools.plan.MOVE * plan.MOVE)")
    assert duel(path, "blocker", games=2).outcomes["first"].rate == 1


@pytest.mark.parametrize("interpreted", [False, True])
def test_a_bot_s_own_names_win_over_the_base_class_s(bot, interpreted):
    body = """\
self.turn += 2
assert self.turn == 2 * len(opponent.moves) + 2 and self._opponent == 4
return self.choose(self.moves)
"""
    path = bot(body, prepare="self.turn = 0; self.moves = Move.SKILL; self._opponent = self.equip(4)")
    path.write_text(path.read_text() + "    def choose(self, move): return move\n    def equip(self, n): return n\n")
    result = duel(path, "blocker", games=2, interpreted=interpreted)
    assert (result.outcomes["first"].rate, result.redone, result.players[0].compiled) == (1, 0, not interpreted)


@given(st.integers(0, 2**63 - 1), st.lists(st.integers(1, 70), max_size=20))
def test_random_choice_in_a_bot_draws_as_python_s_own_does(key, sizes):
    redirect_random()
    running.dice, own = BotDice(key), random.Random(key)
    try:
        assert [random.choice(range(size)) for size in sizes] == [own.choice(range(size)) for size in sizes]
    finally:
        running.dice = None
