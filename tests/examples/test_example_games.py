"""The example games get everything that the shipped ones get, and the package knows nothing of them."""

import random
import re
import subprocess
import sys
from pathlib import Path

import pytest

import rulewright
from rulewright.engine import control
from rulewright.testing import act, load_file, start

EXAMPLES = Path(__file__).parents[2] / "examples"
CONNECT_FOUR, BAZAAR = EXAMPLES / "connect_four" / "connect_four.py", EXAMPLES / "bazaar" / "bazaar.py"
both = pytest.mark.parametrize("game", [CONNECT_FOUR, BAZAAR], ids=lambda path: path.stem)


def test_connect_four_is_open_spiel_s_move_for_move():
    pyspiel = pytest.importorskip("pyspiel", reason="OpenSpiel has no wheel for this Python")
    theirs, choices, fresh = pyspiel.load_game("connect_four"), random.Random(1), start(CONNECT_FOUR)
    endings = set()
    for number in range(150):
        state, game = theirs.new_initial_state(), fresh
        control.reset(game, number)
        while not state.is_terminal():
            game.list_options()
            assert (game.over, game.seat, list(game.options)) == (False, state.current_player(), state.legal_actions())
            # Some games put off winning, or hardly any would be drawn.
            quiet = [
                column for column in game.options if number % 5 == 0 and not game.completes_line(column, game.seat)
            ]
            column = choices.choice(quiet or state.legal_actions())
            state.apply_action(column)
            act(game, column)
            assert game.picture().replace(" ", "").splitlines()[:-1] == str(state).splitlines()
        assert game.over
        assert [game.payoff(0), game.payoff(1)] == state.returns()
        endings.add(game.outcome.name)
    assert endings == {"FIRST", "SECOND", "DRAW"}


@both
def test_a_person_can_play_it(game, cli):
    done = cli("play", game, "--players", "human,random", "--seed", 1, stdin="1\n2\n3\n4\n5\n6\n7\n" * 30)
    assert done.status == 0, done.err
    assert "Outcome:" in done.out


def test_a_person_is_shown_no_hand_but_their_own(cli):
    shown = cli("play", BAZAAR, "--players", "human,random,random", "--set", "seats=3", stdin="1\n1\n").out
    assert "first hand (" in shown
    assert not re.search(r"(second|third) hand|deck (spice|silk|thief|guard|toll|curse)", shown)
    assert re.search(r"third: coins \d+, held 3, hand \?", shown)


@pytest.mark.parametrize(("game", "bot"), [(CONNECT_FOUR, "blocker"), (BAZAAR, "hoarder")])
def test_it_simulates_compiled_as_it_does_interpreted(game, bot):
    compiled, interpreted = (
        rulewright.simulate(game, players=[bot, "random"], games=15, seed=1, interpreted=way) for way in (False, True)
    )
    assert (compiled.engine, compiled.redone) == ("compiled", 0)
    assert (compiled.outcomes, compiled.turns) == (interpreted.outcomes, interpreted.turns)


@pytest.mark.parametrize(
    ("game", "question", "answer"),
    [(CONNECT_FOUR, ("--event", 4), "connect_four.py, line"), (BAZAAR, ("--rule", "Toll"), "another merchant sells")],
)
def test_it_explains_itself(game, question, answer, cli):
    assert cli("play", game, "--players", "random", "--seed", 1, "--save", "game.json").status == 0
    done = cli("explain", "game.json", "--game", game, *question)
    assert done.status == 0, done.err
    assert answer in done.out


@pytest.mark.parametrize(("game", "words"), [(CONNECT_FOUR, "centre"), (BAZAAR, "Curse")])
def test_it_has_a_report(game, words, cli, tmp_path):
    done = cli(
        "report", game, "--out", "report.html", "--players", "random", "--games", 500, "--trials", 0, "--seed", 1
    )
    assert done.status == 0, done.err
    assert words in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_the_package_has_no_line_about_them():
    for file in Path(rulewright.__file__).parent.rglob("*"):
        if file.is_file() and file.suffix != ".pyc":
            assert not re.search(rb"(?i)connect.?four|bazaar", file.read_bytes()), file


def test_bazaar_s_own_tests_pass():
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", BAZAAR.with_name("test_bazaar.py")], capture_output=True
    )
    assert done.returncode == 0, done.stdout.decode()


def test_a_trained_agent_is_far_better_than_chance_and_no_better_than_the_best():
    example = load_file(EXAMPLES / "kerplop" / "train.py")
    chances = example.chances(example.train(400))
    assert 10 * chances["random"] < 0.5 * chances["best"] < chances["trained"] <= chances["best"] + 1e-9
