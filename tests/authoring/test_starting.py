"""`new game`, an author's type checker, and a game in a package of its own."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from rulewright import InputError, new_game, simulate

ROOT = Path(__file__).parents[2]


def python(folder, *words):
    return subprocess.run([sys.executable, *map(str, words)], cwd=folder, capture_output=True, text=True)


def test_a_new_game_works_and_its_test_passes(cli, tmp_path):
    assert cli("new", "game", "games/my_race.py", "--json").json["files"][1].endswith("test_my_race.py")
    assert cli("simulate", "games/my_race.py", "--players", "steady,random", "--json").json["engine"] == "compiled"
    done = python(tmp_path, "-m", "pytest", "-q", "games")
    assert "3 passed" in done.stdout, done.stdout


@pytest.mark.parametrize("name", ["game.py", "Pace.py", "_1.py"])
def test_a_file_s_name_cannot_break_the_new_game(tmp_path, name):
    new_game(tmp_path / name)
    assert simulate(tmp_path / name, games=2, interpreted=True).outcomes["unfinished"].count == 0


@pytest.mark.parametrize("name", ["my-game.py", "random.py", "class.py", "game.txt", "game"])
def test_a_name_that_could_not_be_imported_is_refused(tmp_path, name):
    with pytest.raises(InputError, match=name):
        new_game(tmp_path / name)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("there", ["mine.py", "test_mine.py"])
def test_no_file_is_replaced(cli, tmp_path, there):
    (tmp_path / there).write_text("precious")
    done = cli("new", "game", "mine.py")
    assert (done.status, [file.read_text() for file in tmp_path.iterdir()]) == (2, ["precious"])


def test_mypy_passes_sound_rules_and_catches_mistakes_in_others(tmp_path):
    new_game(tmp_path / "sound.py")
    sound = (tmp_path / "sound.py").read_text()
    mistakes = sound.replace("distance = self.stride", "self.squares[0] = self.stride / 2; distance = self.strode")
    (tmp_path / "unsound.py").write_text(mistakes.replace("return Pace.WALK if", "Pace.WALK if"))
    games = "backgammon", "bazaar", "connect_four", "hearts", "othello"
    examples = [*(ROOT / "examples" / name / f"{name}.py" for name in games), *ROOT.glob("examples/poker/*.py")]
    said = python(tmp_path, "-m", "mypy", "--strict", "--cache-dir", ROOT / ".mypy_cache", ".", *examples).stdout
    errors = [line for line in said.splitlines() if ": error:" in line]
    assert {line.partition(":")[0] for line in errors} == {"unsound.py"}, said
    assert {line.rpartition(" ")[2] for line in errors} == {"[return]", "[call-overload]", "[attr-defined]"}, said


def test_a_game_in_another_package_is_found_by_its_entry_point(cli, tmp_path):
    site = tmp_path / "site"
    new_game(site / "their_games" / "race.py")
    (site / "their_games" / "__init__.py").touch()
    (record := site / "their_games-1.0.dist-info").mkdir()
    (record / "METADATA").write_text("Metadata-Version: 2.1\nName: their-games\nVersion: 1.0\n")
    (record / "entry_points.txt").write_text("[rulewright.games]\nrace = their_games.race:Race\n")
    installed = {"PYTHONPATH": os.fspath(site)}

    assert "race" in cli("games", **installed).out
    assert cli("simulate", "RACE", "--players", "steady", "--json", **installed).json["engine"] == "compiled"
    assert cli("play", "race", "--players", "random", "--save", "race.json", **installed).status == 0
    assert cli("replay", "race.json", "--verify", **installed).status == 0
    assert cli("simulate", "race").status == 2
