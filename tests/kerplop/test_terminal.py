import io
import os
import re
import sys
import time

import pytest
from rich.console import Console

from rulewright import play
from rulewright.kerplop import GamePiece, InteractionResult
from rulewright.kerplop.drawing import visible_squares
from rulewright.kerplop.scene import describe
from rulewright.kerplop.testing import Trial

TWO_LEVELS = '[[levels]]\nlayout = "____K______A"\nstart = 0\n[[levels]]\nlayout = "KW_R"\nstart = 1\n'


def dangers(trial):
    return describe(trial.variant, trial.game).dangers


def test_danger_is_worked_out_from_the_pieces_own_rules():
    found = dangers(Trial("G___DR__K", 2))
    assert [(each.lose, each.hit) for each in found[:3]] == [(1, 0), (0, 1), (0, 0)]
    assert (found[3].hit, found[3].point, found[3].clear) == pytest.approx((55 / 105, 45 / 105, 5 / 105))
    assert found[4].lose == pytest.approx(55 / 105 * 0.25 + 45 / 105 * 0.05)
    assert found[8].clear == 1 and all(each.exact for each in found)


def test_a_second_hit_is_shown_as_a_loss():
    assert dangers(Trial("G____", 3).land(1, [2]))[1].lose == 1


def test_danger_is_estimated_where_the_dice_fall_in_too_many_ways():
    class Gambler(GamePiece):
        symbol = "Z"

        def interact(self, player):
            return InteractionResult.HIT if self.dice.roll(1000) > 500 else InteractionResult.NONE

    trial = Trial("Z___", 1, include=[Gambler])
    before = trial.game._world.cells.tobytes()
    assert all(not each.exact and 0.35 < each.hit < 0.65 for each in dangers(trial))
    assert trial.game._world.cells.tobytes() == before


@pytest.mark.parametrize("player", [0, 100, 199])
def test_a_long_row_is_shown_around_the_player(player):
    squares = visible_squares(200, player, 80)
    assert player in squares and len(squares) == 17 and 0 <= squares.start < squares.stop <= 200


def test_a_person_can_play_from_a_pipe_with_a_legend_dangers_and_what_each_piece_did(cli, tmp_path):
    (tmp_path / "two.toml").write_text(TWO_LEVELS)
    done = cli("play", "kerplop", "--setup", "two.toml", "--json", stdin="1\nfly\n4\r\n Jump Right\nleft\n")
    assert (done.json["outcome"], done.json["turns"]) == ("won", 3)
    shown = " ".join(done.err.split())
    for words in (
        "K King Reach his square",
        "You cannot step left: that is off the board",
        "'fly' is not a move",
        "[4] jump right to 4 clear 100%",
        "Archer on 11 cannot move to 12",
        "King on 4 lets the player through",
        "Level 2 of 2",
        "[2] step right to 2 lose 5%, hit 20%, point 20%",
    ):
        assert words in shown


def test_a_person_who_follows_the_hints_can_win_both_levels(monkeypatch):
    class Follower:
        """Asks for a hint, and then takes the move that it marks."""

        hints = []

        def isatty(self):
            return False

        def readline(self):
            table = screen.getvalue().rpartition("move> ?")[2]
            rated = re.findall(r"\[(\d)\].* ([\d.]+)% to win( \(best\))?", table)
            if not rated or table.count("move>") > 1:
                return "?\n"
            key, chance, _ = max(rated, key=lambda each: (float(each[1]), each[2]))
            self.hints.append(chance)
            return f"{key}\n"

    screen = io.StringIO()
    monkeypatch.setattr(sys, "stdin", Follower())
    assert play("kerplop", seed=39, console=Console(file=screen, width=120)).outcome == "won"
    assert Follower.hints[0] == "11.5" and "23.4" in Follower.hints


def test_zero_quits(cli):
    assert cli("play", "kerplop", "--json", stdin="2\n0\n2\n").json | {"seed": 0} == {
        "game": "kerplop",
        "seed": 0,
        "index": 0,
        "outcome": None,
        "ending": None,
        "turns": 1,
    }


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_arrows_work_at_a_terminal_whose_own_reports_are_not_taken_for_keys(tmp_path):
    import pty
    import select
    import subprocess

    (tmp_path / "two.toml").write_text(TWO_LEVELS)
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "rulewright", "play", "kerplop", "--setup", tmp_path / "two.toml"]
    environment = os.environ | {"TERM": "xterm-256color", "COLUMNS": "80", "LINES": "30"}
    seen, report = b"", b"\x1b[5;1R"
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment) as process:
        try:
            for expected, key in (
                (b"right to 2", b"\x1b[A"),
                (b"right to 4", b"4"),
                (b"Level 2", b"\x1b[D"),
                (b"won", b""),
            ):
                deadline = time.monotonic() + 60
                while expected not in seen:
                    assert time.monotonic() < deadline, seen.decode(errors="replace")
                    if select.select([ours], [], [], 1)[0]:
                        seen += os.read(ours, 1 << 16)
                os.write(ours, key and report + key)
            assert process.wait(60) == 0
            assert b"not a move" not in seen
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)
