"""`play chronicle`, through a pipe and at a real terminal."""

import io
import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path

import pytest
from rich.console import Console

from rulewright import InputError
from rulewright.chronicle import MAGE, WARLOCK, Stealthed
from rulewright.chronicle.screens.cards import cards
from rulewright.chronicle.screens.terminal.choosing import Choice
from rulewright.chronicle.screens.terminal.commands import read_command
from rulewright.chronicle.screens.terminal.drawing import draw_map, tokens
from rulewright.chronicle.testing import Scene, member
from rulewright.lab.playing import play


def fight():
    return Scene(
        red=[member(MAGE, WARLOCK, at=(0, 0), name="Wren", mana=9), member(at=(0, 1), name="Old Tom")],
        blue=[
            member(at=(2, 0), name="Old Moth"),
            member(at=(4, 0), name="Iris", stats={"dodge": 20}),
            member(at=(5, 1), name="On"),
        ],
        map="......\n..#...",
    )


def read(scene, line):
    return read_command(line, scene.game, cards(scene.game))


@pytest.mark.parametrize(
    ("line", "meant"),
    [
        ("walk 1 1", "Wren, walk to (1, 1)"),
        ("Move to (1, 1)", "Wren, walk to (1, 1)"),
        ("firebolt iris", "Wren, Firebolt on Iris"),
        ("use THUNDER on old moth and ir", "Wren, Thunderbolt on Old Moth and Iris"),
        ("frostbolt", "Wren, Frostbolt on Old Moth"),
        ("2 iris", "Wren, Firebolt on Iris"),
        ("raise dead", "Wren, Raise Dead"),
        ("end", "end the turn"),
    ],
)
def test_typed_commands(line, meant):
    scene = fight()
    assert scene.game.describe_action(0, read(scene, line)) == meant


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("walk 2 1", "(2, 1) is a wall."),
        ("walk 9 9", "off the map"),
        ("walk 2 0", "Old Moth stands on (2, 0)."),
        ("walk 3 0", "Wren cannot reach (3, 0) in 4 steps."),
        ("walk north", "two numbers"),
        ("firebolt", "Name a target: Old Moth, Iris."),
        ("firebolt old tom", "Firebolt is for a visible enemy"),
        ("firebolt iris old moth", "too many targets"),
        ("frostbolt iris", "Iris is 4 away, and Frostbolt has range 2."),
        ("thunderbolt old moth wren", "Wren cannot be the second target."),
        ("armageddon old moth", "Armageddon cannot be used now: costs 10 mana, has 9."),
        ("firbolt iris", "Did you mean Firebolt"),
        ("firebolt on", "On is 6 away"),
    ],
)
def test_a_command_that_cannot_be_played_says_why(line, reason):
    with pytest.raises(InputError, match=re.escape(reason)):
        read(fight(), line)


@pytest.mark.parametrize(
    ("keys", "meant"),
    [
        ("right down enter", "Wren, walk to (1, 1)"),
        ("2 tab enter", "Wren, Firebolt on Iris"),
        ("3 enter enter", "Wren, Thunderbolt on Old Moth and Iris"),
        ("3 enter n", "Wren, Thunderbolt on Old Moth"),
        ("3 escape left up right enter", "Wren, walk to (1, 0)"),
        ("right right enter enter", "Wren, Firebolt on Old Moth"),
        ("1 [ enter", "Wren, Raise Dead"),
    ],
)
def test_keys(keys, meant):
    scene = fight()
    choice = Choice(scene.variant, scene.game)
    *unsettled, action = map(choice.press, keys.split())
    assert (set(unsettled), scene.game.describe_action(0, action)) == ({None}, meant)


def test_the_map_marks_reachable_squares_and_hides_the_stealthed():
    scene = fight()
    scene.characters[3].add(Stealthed)
    view = scene.variant.copy_of(scene.game, 0)
    assert draw_map(view, scene.walks()).plain.splitlines()[1:] == [" 0 Wr< + Od  ·  ·  · ", " 1 Ol  + ███ ·  · On "]
    assert len(set(tokens(view))) == 5


def encounter(tmp_path, red, blue, map="...."):
    path = tmp_path / "fight.toml"
    teams = [f'[[teams]]\nname = "{name}"\nmembers = [{{ {each} }}]\n' for name, each in (("red", red), ("blue", blue))]
    path.write_text(f'map = "{map}"\n' + "".join(teams))
    return path


def piped(monkeypatch, typed, **options):
    monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
    console = Console(file=io.StringIO(), width=120)
    return play("chronicle", console=console, seed=1, **options), console.file.getvalue()


def test_a_berserk_character_is_taken_from_the_player_and_handed_back(tmp_path, monkeypatch):
    ash = 'name = "[red]Ash", roles = ["berserker"], at = [0, 0], resources = { rage = 9 }'
    setup = encounter(
        tmp_path, ash, 'name = "Post", roles = ["zombie"], at = [1, 0], stats = { toughness = 900, power = 1 }'
    )
    played, out = piped(monkeypatch, "attack\n", setup=setup)
    assert re.search(r"The AI took over \[red\]Ash.*The AI handed \[red\]Ash back.*\[red\]Ash>", out, re.DOTALL)
    assert (played.outcome, played.turns, out.count("Ash>")) == (None, 10, 2)


def test_a_player_can_read_any_characters_rules_and_ask_for_a_hint(monkeypatch):
    _, out = piped(monkeypatch, "cards\ncards wren\ncards nobody\nhint\n")
    for told in ("Fury: After taking damage, gain 2 rage.", "Firebolt: Using it costs 3 mana.", "what greedy would do"):
        assert told in out


def test_a_person_can_win_through_a_pipe_and_save_it(tmp_path, cli):
    setup = encounter(
        tmp_path,
        'name = "Vale", roles = ["berserker"], at = [0, 0]',
        'name = "Iris", roles = ["psion"], at = [3, 0], health = 1, stats = { dodge = 1 }',
    )
    done = cli(
        "play",
        "chronicle",
        "--setup",
        setup,
        "--seed",
        1,
        "--save",
        "won.json",
        "--json",
        stdin="nonsense\nwalk 2 0\nattack iris\n",
    )
    assert (done.json["outcome"], done.json["turns"]) == ("red", 1)
    assert "Iris died" in [event["text"] for event in cli("replay", "won.json", "--verify", "--json").json["events"]]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_person_can_win_at_a_terminal_which_is_then_put_back_as_it_was(tmp_path):
    import pty
    import select
    import termios

    setup = encounter(
        tmp_path,
        'name = "Ash", roles = ["berserker"], at = [0, 0]',
        'name = "Iris", roles = ["psion"], at = [3, 0], health = 1, stats = { dodge = 1 }',
    )
    ours, theirs = pty.openpty()
    before, seen = termios.tcgetattr(theirs), b""
    command = [
        sys.executable,
        "-m",
        "rulewright",
        "play",
        "chronicle",
        "--setup",
        setup,
        "--save",
        tmp_path / "won.json",
    ]
    environment = os.environ | {"TERM": "xterm-256color", "COLUMNS": "80", "LINES": "24"}
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment) as process:
        try:
            for expected, keys in ((b"100% for 12", b"\x1b[C\x1b[C\r1\r"), (b"Press enter", b"\r"), (b"Saved as", b"")):
                deadline = time.monotonic() + 60
                while expected not in seen:
                    if select.select([ours], [], [], 1)[0]:
                        seen += os.read(ours, 1 << 16)
                    else:
                        assert process.poll() is None, seen.decode(errors="replace")
                    assert time.monotonic() < deadline, seen.decode(errors="replace")
                os.write(ours, keys)
            assert process.wait(60) == 0
            assert termios.tcgetattr(theirs) == before
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)
    assert seen.index(b"\x1b[?1049h") < seen.index(b"\x1b[?1049l"), "it fills the window, and gives it back"
    assert b"Layout" not in seen, "Rich fills an empty part of the screen with its name"
    assert json.loads((tmp_path / "won.json").read_text())["outcome"] == "red"


def test_a_person_is_shown_a_rules_question_on_the_other_teams_turn_and_can_answer_it(monkeypatch):
    setup = Path(__file__).parents[2] / "examples" / "chronicle" / "askers.toml"
    _, out = piped(monkeypatch, "end\nend\nend\nend\nperhaps\n" + "yes\nend\n" * 12, setup=setup)
    asked = re.search(r"on Foil\. Foil is taking (\d+) flame damage\. red: Parry\?\n\[1\] yes   \[2\] no\n", out)
    assert asked and "red: Parry? yes\n  Foil lost 1 poise" in out
    assert f"Foil took {int(asked[1]) // 2} flame damage" in out
