import json

import pytest

PIECE = '''
from pathlib import Path
from rulewright.kerplop import *

Path("loaded").touch()
print("hello from the file")

class Trap(GamePiece):
    """Kills within {reach}."""
    symbol = "Z"
    reach = Param(1)
    def interact(self, player):
        if self.distance(player) > self.reach:
            return InteractionResult.NONE
        return InteractionResult.KILL
'''


@pytest.fixture
def saved(cli, tmp_path):
    (tmp_path / "trap.py").write_text(PIECE)
    (tmp_path / "level.toml").write_text('include = ["trap.py"]\n[[levels]]\nlayout = "____Z"\nstart = 0')
    assert cli("play", "kerplop", "--setup", "level.toml", "--save", "game.json", stdin="4\n2\n").status == 0
    (tmp_path / "loaded").unlink()
    return tmp_path / "game.json"


def test_a_replay_never_runs_a_file_that_it_names(cli, saved, tmp_path):
    told = cli("explain", saved, "--event", "kills the player")
    assert told.status == 0 and "Trap on 4 kills the player < Trap < " in told.out and "--include" in told.out
    refused = cli("explain", saved, "--rule", "Trap")
    assert refused.status == 2 and "trap.py" in refused.err and "--include" in refused.err
    record = json.loads(saved.read_text())
    for forged in ({"game": "trap.py", "includes": []}, {"includes": [], "setup": {"Include ": ["trap.py"]}}):
        saved.write_text(json.dumps(record | forged))
        assert cli("explain", saved, "--rule", "Trap").status == 2
        assert "Traceback" not in cli("explain", saved, "--event", 3).err
    assert not (tmp_path / "loaded").exists()


def test_a_designer_s_file_comes_from_the_command_line_and_an_edit_is_noticed(cli, saved, tmp_path):
    account = cli("explain", saved, "--rule", "trap", "--turn", 1, "--include", "trap.py", "--json").json
    (finding,) = account["findings"]
    assert (account["acted"], finding["reason"], finding["stop"]["line"]) == (False, "stopped", 13)
    assert finding["stop"]["values"] == {"self.distance(player)": "2", "self.reach": "1"}

    (tmp_path / "trap.py").write_text(PIECE.replace("Param(1)", "Param(3)").replace("Kills", "Slays"))
    assert cli("explain", saved, "--rule", "trap", "--turn", 1, "--include", "trap.py").status == 0
    (tmp_path / "trap.py").write_text(PIECE.replace("> self.reach", "> 3"))
    changed = cli("explain", saved, "--rule", "trap", "--turn", 1, "--include", "trap.py")
    assert changed.status == 1 and "do not play the game that was saved" in changed.out


def test_a_person_can_ask_why_a_berserker_died(cli, burnout, tmp_path):
    burnout.save(tmp_path / "duel.json")
    death = next(each for each in cli("replay", "duel.json", "--json").json["events"] if each["type"] == "death")
    shown = " ".join(cli("explain", "duel.json", "--event", death["id"]).out.split())
    for words in ("Ash died", "max health 43 → 31", "When rage is empty", "self.owner.attacked = false"):
        assert words in shown


def test_a_replay_s_text_cannot_steer_the_terminal(cli, burnout, tmp_path):
    record = burnout.model_dump()
    record["events"][0] |= {"text": "[red]\x1b[2Jgone"}
    (tmp_path / "forged.json").write_text(json.dumps(record))
    done = cli("explain", "forged.json", "--event", 0)
    assert "[red]" in done.out and "\x1b" not in done.out


def test_an_answer_can_be_piped_where_the_default_encoding_has_no_arrow(cli, burnout, tmp_path):
    burnout.save(tmp_path / "duel.json")
    assert "43 → 31" in cli("explain", tmp_path / "duel.json", "--event", "Ash died", PYTHONIOENCODING="cp1252").out
