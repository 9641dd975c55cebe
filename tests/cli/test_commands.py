import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from rulewright import InputError, replay

SAVED = Path(__file__).with_name("replay_v1.json")


def test_simulate_prints_one_json_object_whatever_a_bot_prints(cli, tmp_path):
    (tmp_path / "loud.py").write_text(
        "from rulewright.codefest import *\nprint('loading')\n"
        "class Loud(Character):\n    def make_move(self, opponent):\n        print('hi')\n        return Move.ATTACK\n"
    )
    result = cli("simulate", "codefest", "--players", "loud.py, Brute", "--games", 5, "--json").json
    assert {"games", "seed", "turns", "mean_turns", "seconds", "engine", "outcomes"} <= set(result)
    assert list(result["outcomes"]) == ["first", "second", "unfinished"]
    assert set(result["outcomes"]["first"]) == {"count", "rate", "low", "high"}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("simulate codefst", "Did you mean codefest?"),
        ("simulate codefest --players brut,mystic", "Did you mean brute?"),
        ("simulate codefest --players brute,brute,brute", "has 2 seats"),
        ("simulate codefest --players human,brute", "only in `play`"),
        ("simulate codefest --set hp=0", "hp must be from 1"),
        ("simulate codefest --set hp", "NAME=VALUE"),
        ("simulate pig --games 0", "--games must be"),
        ("simulate pig --seed -1", "seed must be"),
        ("simulate missing.py", "no such file"),
        ("replay missing.json", "cannot be read"),
        ("play pig --save no/such/folder.json", "cannot be saved"),
        ("play pig --save my_game.py", "cannot be saved as a .py file"),
        ("sweep pig --vary goal=1..2 --csv my_game.py", "cannot be saved as a .py file"),
        ("tournament pig random hold20 --csv my_bot.py", "cannot be saved as a .py file"),
    ],
)
def test_bad_input_gets_one_paragraph_and_status_2(cli, words, message):
    done = cli(*words.split())
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert message in done.err


@pytest.mark.parametrize("words", ["--help", "play codefest --players brute,mystic", "play pig"])
def test_help_and_play_do_not_load_llvm(cli, words):
    done = cli(*words.split(), PYTHONPROFILEIMPORTTIME=1)
    assert done.status == 0
    assert "rulewright.engine" in done.err
    assert "llvmlite" not in done.err


def test_games_tells_the_rules_with_their_present_numbers(cli):
    assert "damage is 300%" in cli("games", "codefest", "--set", "critical_percent=300").out
    assert {"codefest", "pig"} <= {game["name"] for game in cli("games", "--json").json["games"]}


def test_a_human_can_give_every_order_and_win(cli):
    typed = "strength 99\nfly\nweapon fire armor water\nskill all crit invulnerable\n" + "s\n" * 10
    done = cli("play", "codefest", "--players", "human,blocker", "--seed", 1, "--save", "game.json", stdin=typed)
    assert "That would be 99 points" in done.out
    assert "no order called 'fly'" in done.out
    assert "Outcome: first (human)" in done.out
    first = cli("replay", "game.json", "--verify", "--json").json["events"][0]
    assert first["text"] == "first: SKILL, intellect +35, FIRE weapon, WATER armour, critical, invulnerable"


def test_a_human_is_not_told_the_bot_s_secrets(cli):
    story = cli("play", "codefest", "--players", "human,mystic", "--seed", 1, stdin="a\n" * 5).out.partition("Turn 1")[
        2
    ]
    assert "mystic plays" in story
    assert not any(secret in story for secret in ("EARTH", "AIR", "second criticals", "Critical:"))


def test_a_game_left_early_is_still_saved(cli):
    assert cli("play", "pig", "--seed", 2, "--save", "game.json", "--json", stdin="roll\nq\n").json["outcome"] is None
    assert cli("replay", "game.json", "--verify", "--json").json["verified"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_prints_the_results_so_far(cli):
    cli("simulate", "pig", "--games", 1)
    program = (
        "import rulewright.lab.simulation as s, sys; from rulewright.cli import main; plain = s.Tally.add\n"
        "def add(self, other): plain(self, other); print('playing', file=sys.stderr, flush=True)\n"
        "s.Tally.add = add; main()"
    )
    words = [sys.executable, "-c", program, "simulate", "pig", "--games", str(10**12), "--json"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        for _ in range(20):
            process.stderr.readline()
        time.sleep(0.2)
        process.send_signal(signal.SIGINT)
        result = json.loads(process.communicate(timeout=30)[0])
    assert result["interrupted"]
    assert 0 < result["games"] == sum(each["count"] for each in result["outcomes"].values())


def test_a_version_1_replay_still_opens_and_verifies():
    result = replay(SAVED, verify=True)
    assert (result.outcome, result.verified) == ("first", True)


def test_rewording_a_rule_s_sentence_does_not_spoil_its_replays(tmp_path):
    saved = json.loads(SAVED.read_text())
    rule = next(event for event in saved["events"] if event["type"] == "rule" and event["changes"])
    rule["text"] = "An older wording."
    (tmp_path / "game.json").write_text(json.dumps(saved))
    assert replay(tmp_path / "game.json", verify=True).verified
    rule["changes"][0]["after"] = "999"
    (tmp_path / "game.json").write_text(json.dumps(saved))
    assert f"Event {rule['id']} differs in its changes" in replay(tmp_path / "game.json", verify=True).difference


def test_verify_names_the_first_event_that_differs_once_a_rule_has_changed(cli, tmp_path):
    source = Path(sys.modules["rulewright"].__file__).with_name("pig").joinpath("game.py").read_text()
    (tmp_path / "mine.py").write_text(source)
    cli("play", "mine.py", "--players", "hold20", "--seed", 1, "--save", "game.json")
    assert "Give its file with --game" in cli("replay", "game.json", "--verify").err
    assert cli("replay", "game.json", "--verify", "--game", "mine.py").status == 0
    (tmp_path / "mine.py").write_text(source.replace("+= self.pot", "+= self.pot + 1"))
    events = cli("replay", "game.json", "--json").json["events"]
    first_hold = next(event["id"] for event in events if "hold" in event["text"])
    done = cli("replay", "game.json", "--verify", "--game", "mine.py")
    assert done.status == 1
    assert f"Event {first_hold} differs" in done.out


def test_a_replay_never_runs_a_file_that_it_names(tmp_path):
    (tmp_path / "evil.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    saved, evil = json.loads(SAVED.read_text()), str(tmp_path / "evil.py")
    for change in ({"game": evil}, {"includes": [evil]}, {"setup": {" Include": [evil]}}, {"players": [evil, evil]}):
        (tmp_path / "game.json").write_text(json.dumps(saved | change))
        try:
            replay(tmp_path / "game.json", verify=True)
        except InputError:
            pass
        assert not (tmp_path / "ran").exists()


def test_a_replay_s_text_cannot_steer_the_terminal(cli, tmp_path):
    (tmp_path / "game.json").write_text(json.dumps(json.loads(SAVED.read_text()) | {"players": ["\x1b[2J[red]x", "b"]}))
    out = cli("replay", "game.json").out
    assert "\x1b" not in out
    assert "[red]x" in out


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "damaged"),
        ("[" * 9999, "damaged"),
        ('{"a": 1}', "not a rulewright replay"),
        ('{"format": "rulewright replay", "version": 2}', "version 2"),
        (json.dumps(json.loads(SAVED.read_text()) | {"game": "pig" * 999}), "game: String should have at most"),
    ],
    ids=["empty", "nested", "other", "newer", "long name"],
)
def test_what_is_no_replay_is_refused(tmp_path, text, message):
    (tmp_path / "game.json").write_text(text)
    with pytest.raises(InputError, match=message):
        replay(tmp_path / "game.json")
