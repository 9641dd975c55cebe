"""A game that waits on a question is a position like any other."""

import copy
import subprocess
import sys
from pathlib import Path

import pytest

from rulewright import Bot, RulewrightError, Variant, simulate, solve
from rulewright.engine import control
from rulewright.engine.errors import IllegalActionError
from rulewright.engine.files import load_file
from rulewright.engine.questions import question_of
from rulewright.testing import act, check_game, start

askers = load_file(Path(__file__).with_name("askers.py"))
GAMES = ("Kuhn", "Nim", "Guess", "Tell", "Pennies", "Hoard", "Fight", "Bids")


class Caller(Bot):
    def choose(self, view):
        return view.question.options[-1]


class Bettor(Bot):
    def choose(self, view):
        return askers.Act.BET if view.accepts(view.seat, askers.Act.BET) else askers.Act.CALL


def position(game):
    return [game._world.cells[at : at + length].tolist() for at, length in control.position_runs(game)]


@pytest.mark.parametrize("name", GAMES)
def test_a_game_that_asks_is_the_same_game_compiled_and_interpreted(name):
    compiled, interpreted = (
        simulate(getattr(askers, name), games=60, seed=1, interpreted=each) for each in (False, True)
    )
    assert (compiled.outcomes, compiled.payoffs, compiled.redone) == (interpreted.outcomes, interpreted.payoffs, 0)
    check_game(getattr(askers, name))


def test_a_bot_sees_the_prompt_and_options_and_answers_with_one():
    game = start(askers.Kuhn)
    act(game, askers.Act.BET)
    assert game.question[:3] == (1, "Call the bet?", [askers.Act.FOLD, askers.Act.CALL])
    assert Variant(askers.Kuhn).copy_of(game, 0).question.options == []
    as_python, compiled = (simulate(askers.Kuhn, players=bot, games=200, seed=1) for bot in (Caller, Bettor))
    assert [each.compiled for each in (*as_python.players, *compiled.players)] == [False, False, True, True]
    assert as_python.payoffs == compiled.payoffs


def test_equal_options_count_once_and_keep_their_menu_number():
    game, entries = start(askers.Nim), {}
    while not game.over:
        game.list_options()
        for entry in game.options:
            assert entries.setdefault(game.describe_action(0, game.action_at(entry)), entry) == entry
        act(game, 1)
    assert entries == {"1": 0, "2": 1, "3": 2}
    assert start(askers.Hoard).question.options == [2, -2]


def test_two_routes_to_one_question_are_one_position():
    one, other = start(askers.Nim), start(askers.Nim)
    act(one, 1, 3)
    act(other, 2, 2)
    assert position(one) == position(other)
    assert solve(askers.Nim).states <= solve(askers.NimByActions).states
    assert solve(askers.Nim).value == 1 and solve(askers.Nim, set={"start_with": 8}).value == 0


def test_a_copy_in_mid_question_plays_on_by_itself():
    game = start(askers.Hoard)
    act(game, 2, -1)
    twin = copy.deepcopy(game)
    for each, last in ((twin, True), (game, False)):
        act(each, 0, askers.Move(7, -1), None, (4, "salt"), last)
    assert (game.payoff(0), twin.payoff(0)) == (45.5, 46.5)


def test_a_rule_asks_on_another_s_turn_and_its_event_goes_on():
    game = start(askers.Fight)
    act(game, askers.Blow.JAB)
    assert game.question[:3] == (1, "Parry?", [True, None])
    act(game, True, game.units[0], None)
    assert ([unit.health for unit in game.units], game.seat, game.question) == ([4, 4], 1, None)


def test_a_replay_keeps_the_answers(cli, tmp_path):
    text = Path(askers.__file__).read_text()
    (tmp_path / "fight.py").write_text(
        text[: text.index("class Act")] + text[text.index("class Unit") : text.index("class Bids")]
    )
    done = cli("play", "fight.py", "--players", "human", "--seed", 1, "--save", "a.json", stdin="1\n" * 40)
    assert "Parry?" in done.out and "Strike back at whom?" in done.out and "Outcome" in done.out, done.err
    assert cli("replay", "a.json", "--verify", "--game", "fight.py").status == 0


@pytest.mark.parametrize("name", ["Guess", "Tell"])
def test_a_secret_in_a_local_reaches_neither_a_view_nor_its_search(name):
    variant = Variant(getattr(askers, name))
    assert len({repr(position(variant.copy_of(variant.start(seed), 0))) for seed in range(12)}) == 1
    found = simulate(getattr(askers, name), players="mcts", set={"mcts.simulations": 16}, games=400, seed=1)
    assert found.payoffs[0].low < 0.5 < found.payoffs[0].high


@pytest.mark.parametrize("name", ["Nim", "Hoard", "Fight"])
def test_locals_that_follow_from_what_all_have_seen_are_no_secret(name):
    assert not Variant(getattr(askers, name)).catalogue.hides


def test_an_open_answer_is_no_secret_in_a_game_that_has_secrets():
    assert not Variant(askers.Haggle).catalogue.secret_locals


def test_a_secret_action_does_not_reach_the_seat_that_its_rule_asks():
    assert solve(askers.Whisper, players="random,best").payoffs[1] == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("kept", "prompt", "advice"),
    [
        ("self.dice.roll(4)", "''", "Keep the roll in a field"),
        ("0", "f'Swap {deck[0]}?'", "a prompt that is an f-string"),
    ],
)
def test_solve_refuses_where_a_seat_knows_more_than_its_view(kept, prompt, advice, tmp_path):
    (tmp_path / "swap.py").write_text(
        "from rulewright import Game\n"
        "class Swap(Game):\n"
        "    seats = 1\n"
        "    def play(self):\n"
        f"        deck, kept = self.dice.sample(range(4), 2), {kept}\n"
        f"        self.reward(0, deck[1] if self.ask(0, [False, True], {prompt}) else deck[0] + kept)\n"
    )
    with pytest.raises(RulewrightError, match=f"line 6: .*{advice}"):
        solve(tmp_path / "swap.py")


def test_a_roll_in_a_local_is_seen_in_a_game_that_hides_nothing():
    assert solve(askers.Reroll).payoffs[0] == pytest.approx(3)


def test_seats_that_answer_at_once_do_not_see_each_other_s_answers():
    variant, views = Variant(askers.Pennies), set()
    for heads in (False, True):
        game = variant.start()
        act(game, heads)
        views.add(repr(position(variant.copy_of(game, 1))))
    assert len(views) == 1


def test_check_game_finds_a_secret_that_a_wrong_promise_lets_through():
    class Promised(askers.Guess):
        public_locals = True

    with pytest.raises(AssertionError, match="a secret reaches seat 0"):
        check_game(Promised)


MISTAKE = """\
from rulewright import Game
class Mine(Game):
    hand: list[int]
    def play(self):
        self.ask(0, [1, 2])
        {}
"""


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("self.ask(0, self.hand)", "at least one option"),
        ("self.ask(5, [1])", "no seat 5"),
        ("self.ask(0, [0.5])", "an option is None, an int"),
        ("self.hand = list(range(65))", r"hand is full, at 64 items; .* size\(128\)"),
        ("while not self.hand: pass", "loop for ever"),
    ],
)
def test_a_mistake_in_asking_names_the_author_s_line(tmp_path, line, told):
    (tmp_path / "mine.py").write_text(MISTAKE.format(line))
    with pytest.raises(RulewrightError, match=told) as caught:
        simulate(tmp_path / "mine.py", games=2, seed=1)
    assert "mine.py, line 6" in str(caught.value)


def test_an_answer_that_is_not_among_the_options_is_refused():
    game = start(askers.Nim)
    with pytest.raises(IllegalActionError, match=r"Take how many.*1, 2, 3"):
        act(game, 4)
    assert game.left == 10


def test_a_person_reads_a_prompt_in_full_and_a_position_holds_its_template(tmp_path, cli):
    (tmp_path / "thanks.py").write_text(
        "from rulewright import Game\n"
        "class Thanks(Game):\n"
        "    card: int\n"
        "    def play(self):\n"
        "        self.card = 16 + self.dice.roll(1)\n"
        "        self.win(self.ask(0, (0, 1), f'Take card {self.card} with {self.seats + 1} chips?'))\n"
    )
    assert "Take card 17 with 3 chips?" in cli("play", "thanks.py", "--players", "human,random", stdin="1\n").out
    assert simulate(tmp_path / "thanks.py", games=20).engine == "compiled"
    question = question_of(Variant(tmp_path / "thanks.py").start())
    assert (question.prompt, question.wording) == ("Take card ... with ... chips?", "Take card 17 with 3 chips?")


def test_a_program_that_ends_while_a_game_waits_on_a_question_ends_quietly():
    program = f"""
from rulewright import Variant
from rulewright.engine.files import load_file
from rulewright.runner.match import Match
from rulewright.runner.players import Player
from pathlib import Path
match = Match(Variant(load_file(Path({askers.__file__!r})).Nim), [Player("human", None)] * 2, 1)
assert match.game.question
"""
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=False)
    assert (ended.returncode, ended.stderr) == (0, "")
