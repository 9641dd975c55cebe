import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulewright import InputError, PlayError, check, new_bot, play, simulate, tournament, train
from rulewright.arena.history import game_replay
from rulewright.runner.bot_dice import BotDice, QuickBotDice


def test_a_new_bot_comes_with_a_test_that_passes_and_replaces_nothing(cli, tmp_path):
    assert "rulewright check codefest 'my bot.py'" in cli("new", "bot", "codefest", "my bot.py").out
    new_bot("pig", tmp_path / "porker.py")

    tested = subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=tmp_path, capture_output=True, text=True)

    assert "2 passed" in tested.stdout, tested.stdout
    with pytest.raises(InputError, match="is there already"):
        new_bot("codefest", tmp_path / "porker.py")
    assert "Pig" in (tmp_path / "porker.py").read_text()


@pytest.mark.parametrize(
    ("body", "accepted", "repeats", "advice"),
    [
        ("assert opponent.hp > 40", False, None, "ann.py, line 7"),
        ("return Move(os.urandom(1)[0] % 3)", True, False, "Given the same dice"),
        ("seen.append(1)\nreturn Move(len(seen) * 7 // 5 % 3)", True, False, "from one game to another"),
    ],
)
def test_check_tells_what_is_wrong(contest, body, accepted, repeats, advice):
    result = check("codefest", contest.bot("ann", body, top="seen = []"), games=2, seed=1)

    assert (result.accepted, result.repeats) == (accepted, repeats) and advice in result.problems[0]


def test_check_exits_with_1_for_a_bot_that_fails(contest, cli):
    contest.file("ann.py", "class")

    done = cli("check", "codefest", "class/ann.py")

    assert done.status == 1 and "Accepted: no" in done.out and "SyntaxError" in done.out


def test_a_confined_simulation_is_the_same_on_any_jobs_and_play_shows_the_game_that_failed(contest):
    players = [contest.bot("ann"), "mystic"]
    runs = [simulate("codefest", players=players, games=600, seed=3, jobs=jobs, confine=True) for jobs in (1, 3)]
    assert runs[0].outcomes == runs[1].outcomes and runs[0].turns == runs[1].turns and runs[0].engine == "mixed"

    contest.bot("ann", "assert self.dice.below(500), 'unlucky'")
    with pytest.raises(PlayError, match=r"unlucky\nTo see it again: .* --confine") as simulated:
        simulate("codefest", players=players, games=600, seed=3, confine=True)
    with pytest.raises(PlayError) as played:
        play("codefest", players=players, seed=3, index=simulated.value.index, confine=True)

    assert str(simulated.value).startswith(str(played.value))


@given(st.integers(-(2**63), 2**63 - 1), st.lists(st.integers(1, 2**62), max_size=5))
def test_a_bot_s_quick_dice_fall_as_any_others_do(key, sides):
    assert list(map(QuickBotDice(key).roll, sides)) == list(map(BotDice(key).roll, sides))


COUNTING = """
from rulewright import Game
class Counting(Game[int]):
    menu_size = 3
    total: int
    def apply(self, action: int) -> None:
        self.total += action + 1
        if self.total >= 9:
            self.win(self.seat)
        self.end_turn()
    def describe_action(self, seat: int, action: int) -> str:
        return f"add {action + 1}"
"""
LOOKS_AHEAD = """
import copy
from rulewright import Bot
from counting import Counting
class Mine(Bot[Counting, int]):
    def choose(self, view):
        for action in range(3):
            ahead = copy.{copy}(view)
            ahead.submit(view.seat, action)
            ahead.step()
            if ahead.total % 4 == 1:
                return action
        return {otherwise}
"""


def test_a_bot_looks_ahead_in_copies_of_its_view_and_is_told_which_action_was_refused(contest):
    (contest.root / "counting.py").write_text(COUNTING)
    contest.file("deep.py", LOOKS_AHEAD.format(copy="deepcopy", otherwise=0))
    contest.file("shallow.py", LOOKS_AHEAD.format(copy="copy", otherwise=3))

    result = contest.run(game=contest.root / "counting.py", games=2)

    assert (result.meetings["deep", "shallow"].wins, result.meetings["shallow", "deep"].wins) == (1, 1)
    assert [each.reason for each in result.troubles] == ["3 is not allowed now: the actions are 0 to 2."]


def test_check_tells_how_well_a_bot_can_be_beaten(contest):
    (game := contest.root / "counting.py").write_text(COUNTING)
    bot = contest.file(
        "ann.py", "from rulewright import Bot\nclass Mine(Bot):\n    def choose(self, view):\n        return 0"
    )

    assert check(game, bot, games=2, best_reply=True).best_reply.chance == pytest.approx(1)


@pytest.mark.slow
def test_a_trained_player_is_an_entrant(contest):
    (game := contest.root / "counting.py").write_text(COUNTING)
    train(game, games=50, seed=1, out=contest.folder / "learner.player")
    contest.file("torn.player", b"not a player")

    result = contest.run("random", games=2, game=game)

    assert result.meetings["learner", "random"].games == 2 and [each.name for each in result.unranked] == ["torn"]
    assert tournament(game, "random", games=4, db=contest.db).new_games == 2
    assert game_replay(contest.db, ["learner", "random"], 1, game=game).outcome


LISTS = """
import copy
from rulewright import Bot
class Mine(Bot):
    def choose(self, view):
        def legal(game):
            game.list_options()
            return [game.action_at(entry) for entry in game.options]

        actions = legal(view)
        assert actions == legal(copy.deepcopy(view))
        view.total += 2
        assert view.action_at(0) == view.total % 3 and legal(view) == legal(copy.deepcopy(view))
        return self.dice.choice(actions)
"""


def test_options_that_are_listed_for_a_bot_are_those_that_it_would_list_itself(contest):
    rules = "    def action_at(self, index):\n        return (index + self.total) % 3\n"
    rules += "    def allows(self, action):\n        return action != self.total % 2\n"
    (game := contest.root / "counting.py").write_text(COUNTING + rules)
    contest.file("ann.py", LISTS)

    result = contest.run("random", game=game, games=20)

    assert result.turns > 60 and not result.troubles
