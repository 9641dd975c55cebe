import io
import tempfile
import zipfile
from pathlib import Path

import pytest

from rulewright import InputError, Variant, check, tournament
from rulewright.arena import archives
from rulewright.arena.entries import split_command
from rulewright.arena.intake import Intake

CODEFEST = Variant("codefest")


def bot(move, top=""):
    head = f"{top}\nfrom rulewright.codefest import *\nclass Mine(Character):"
    return f"{head}\n    def make_move(self, o):\n        return {move}\n"


ATTACK, SKILL, BLOCK = bot("Move.ATTACK"), bot("Move.SKILL"), bot("Move.BLOCK")
HELPED = bot("Move[helper.MOVE]", "import helper")


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as archive:
        for name, contents in files.items():
            archive.writestr(name, contents)
    return buffer.getvalue()


def written(folder, files):
    for name, contents in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(contents if isinstance(contents, bytes) else contents.encode())
    return folder


def found_in(*given):
    """By name, the text of each bot, or why there is none."""
    with Intake(CODEFEST) as intake:
        return {e.name: e.flaw.reason if e.flaw else e.command or Path(e.bot).read_text() for e in intake.all(given)}


CANVAS = {
    "lovelaceada_1815_501_bot.py": ATTACK,
    "turingalan_LATE_1912_502_my bot-2.py": SKILL,
    "hoppergrace_1906_503_bot-1.py": HELPED,
    "hoppergrace_1906_504_helper-1.py": "MOVE = 'BLOCK'",
    "smithjo_7_505_project.zip": zipped(
        {"project/src/fighter.py": BLOCK, "project/test_fighter.py": "", "__MACOSX/._x.py": ""}
    ),
    "smithjo_8_506_bot.py": SKILL,
    "anon_x7Kq2_507_bot.py": ATTACK,
}
MOODLE = {
    "Ada Lovelace_77_assignsubmission_file_/mybot.py": ATTACK,
    "Ada Lovelace_77_assignsubmission_onlinetext_/onlinetext.html": "Here it is",
    "Zoë Müller_78_assignsubmission_file/work.zip": zipped({"a/b/bot.py": SKILL}),
    "Grace Hopper_79_assignsubmission_file_bot.py": HELPED,
    "Grace Hopper_79_assignsubmission_file_helper.py": "MOVE = 'BLOCK'",
}
CLASSROOM = {
    "duel-1-submissions/duel-1-ada/bot.py": ATTACK,
    "duel-1-submissions/duel-1-ada/.git/HEAD": "",
    "duel-1-submissions/duel-1-alan-t/src/player.py": SKILL,
    "duel-1-submissions/duel-1-alan-t/env/pyvenv.cfg": "",
    "duel-1-submissions/duel-1-alan-t/env/lib/bot.py": BLOCK,
}
LAYOUTS = {
    "canvas": (
        CANVAS,
        {"lovelaceada": ATTACK, "turingalan": SKILL, "hoppergrace": HELPED, "smithjo (7)": BLOCK, "smithjo (8)": SKILL}
        | {"anon_x7Kq2": ATTACK},
    ),
    "moodle": (MOODLE, {"Ada Lovelace": ATTACK, "Zoë Müller": SKILL, "Grace Hopper": HELPED}),
    "classroom": (CLASSROOM, {"ada": ATTACK, "alan-t": SKILL}),
    "clones": (
        {f"hw-{n}/{f}": ATTACK for n in ("al", "amy") for f in ("bot.py", ".git/x")},
        {"al": ATTACK, "amy": ATTACK},
    ),
    "numbered": ({"hw_1_2_ann.py": ATTACK, "hw_1_2_bo.py": SKILL}, {"hw_1_2_ann": ATTACK, "hw_1_2_bo": SKILL}),
    "plain": (
        {
            "team-a/bot.py": ATTACK,
            "team-b.zip": zipped({"x/mine.py": SKILL}),
            "test_gone.py": "",
            "test_pilot.py": BLOCK,
        },
        {"team-a": ATTACK, "team-b": SKILL, "test_pilot": BLOCK},
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_download_gives_the_same_entrants_zipped_unpacked_or_wrapped_in_a_folder(tmp_path, layout):
    files, expected = LAYOUTS[layout]
    wrapped = {f"submissions/{name}".replace("/", "\\"): contents for name, contents in files.items()}
    written(tmp_path, {"plain.zip": zipped(files), "wrapped.ZIP": zipped(wrapped, zipfile.ZIP_STORED)})

    for given in (tmp_path / "plain.zip", tmp_path / "wrapped.ZIP", written(tmp_path / "unpacked", files)):
        assert found_in(given) == expected


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"project/bot.py": ATTACK}, ATTACK),
        ({"a/b/c/Fighter.PY": ATTACK, "a/run.py": "import fighter", "a/test_it.py": "class Test(Case): pass"}, ATTACK),
        ({"bot.py": ATTACK, "old/bot.py": SKILL, "sparring.py": BLOCK}, ATTACK),
        ({"bot.py": "# Write it here.", "mine.py": SKILL}, SKILL),
        ({"base.py": ATTACK, "top.py": "from base import Mine\nclass Top(Mine): pass"}, "class Top"),
        ({"mine.py": "from rulewright.codefest import Character as C\nclass M(C): pass", "util.py": ""}, "class M"),
        ({"mine.py": "class Mine(Character):\n  def (", "util.py": ""}, "class Mine"),
        ({"js/bot.toml": 'command = "node bot.js"', "js/bot.js": "", "js/tool.py": ""}, "node"),
        ({"one.py": ATTACK, "two.py": SKILL}, "several bots: one.py, two.py"),
        ({"v1/bot.py": ATTACK, "v2/bot.py": SKILL}, "several bots: v1/bot.py, v2/bot.py"),
        ({"Bot.java": "", "report.pdf": ""}, "No bot was found among Bot.java, report.pdf"),
        ({"work.zip": "not a zip"}, "no zip file"),
        ({"work.zip": zipped({"again.zip": zipped({"bot.py": ATTACK})})}, ATTACK),
    ],
)
def test_a_student_s_bot_is_found_if_there_is_just_one(tmp_path, files, expected):
    written(tmp_path / "ann", files)

    assert expected in found_in(tmp_path)["ann"]


def test_a_resubmission_replaces_the_earlier_one(tmp_path):
    merged = {
        "ada_1_90_bot.py": ATTACK,
        "ada_1_100_bot-1.py": SKILL,
        "bo_2_91_one.py": ATTACK,
        "bo_LATE_2_99_two.py": BLOCK,
    }
    written(tmp_path / "merged", merged | {"cy_3_92_bot.py": ATTACK, "cy_3_98_better.py": SKILL})
    written(tmp_path, {"later.zip": zipped({"ada_1_120_bot.py": BLOCK})})

    found = found_in(tmp_path / "merged")
    assert (found["ada"], found["bo"]) == (SKILL, BLOCK) and "several bots" in found["cy"]
    assert found_in(tmp_path / "merged", tmp_path / "later.zip")["ada"] == BLOCK


def test_canvas_numbers_decide_between_downloads_in_either_order(tmp_path, contest):
    old, new = tmp_path / "submissions.zip", tmp_path / "submissions (1).zip"
    old.write_bytes(zipped({"ada_1_90_bot.py": ATTACK, "bo_2_91_bot.py": BLOCK}))
    new.write_bytes(zipped({"ada_1_100_bot-1.py": SKILL, "bo_2_91_bot.py": BLOCK}))

    assert found_in(old, new) == found_in(new, old) == {"ada": SKILL, "bo": BLOCK}
    notes = contest.run(new, old, games=2).notes
    assert notes == ["In several downloads, with different files. Taken: ada from submissions (1).zip."]


def test_a_zip_is_played_and_those_without_one_bot_give_nobody_wins(tmp_path, monkeypatch, cli):
    (temporary := tmp_path / "tmp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    extra = {
        "twice_9_508_a.py": ATTACK,
        "twice_9_509_b.py": SKILL,
        "none_10_510_essay.pdf": "",
        "oops_11_511_b.py": bot("1 / 0"),
    }
    later = {"smithjo_LATE_8_600_bot.py": BLOCK, "lovelaceada_2000_601_bot.py": BLOCK}
    written(tmp_path, {"submissions.zip": zipped(CANVAS | extra), "later.zip": zipped(later)})

    first = tournament("codefest", tmp_path / "submissions.zip", games=2, db=tmp_path / "tournament.db")
    second = tournament("codefest", tmp_path / "later.zip", db=tmp_path / "tournament.db")

    assert [each.name for each in first.unranked] == ["none", "twice"] and first.played == first.total == 2 * 21
    assert [each.reason.splitlines()[0] for each in first.troubles] == [first.troubles[0].reason.splitlines()[0]]
    assert "\n  oops/b.py, line 5" in first.troubles[0].reason and not list(temporary.iterdir())
    assert second.played == second.total == 2 * 28 and "Replaced by a new version: smithjo (8)." in second.notes
    assert {"lovelaceada", "lovelaceada (2000)"} < {each.name for each in second.standings}
    assert "twice is not ranked (no bot): It has several bots" in " ".join(cli("standings").out.split())


def test_a_student_can_check_the_zip_that_they_hand_in(tmp_path):
    written(tmp_path, {"ann.zip": zipped({"work/mine.py": HELPED, "work/helper.py": "MOVE = 'SKILL'"})})

    assert check("codefest", tmp_path / "ann.zip", games=2).accepted


def link(target):
    member = zipfile.ZipInfo("ann/out")
    member.external_attr = 0o120777 << 16
    return {member: str(target)}


def test_unpacking_writes_nowhere_else(tmp_path, monkeypatch):
    (temporary := tmp_path / "tmp").mkdir()
    (outside := tmp_path / "outside").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    for name in ("../../../../outside/x.py", "a/..\\..\\..\\..\\..\\outside\\x.py", f"{outside}/x.py", "C:/x.py"):
        written(tmp_path, {"bad.zip": zipped({name: ATTACK}), "class/ann.zip": zipped({name: ATTACK})})
        with pytest.raises(InputError, match="leads outside it"):
            found_in(tmp_path / "bad.zip")
        assert "leads outside it" in found_in(tmp_path / "class")["ann"]
    written(tmp_path, {"linked.zip": zipped(link(outside) | {"ann/out/bot.py": ATTACK})})

    assert found_in(tmp_path / "linked.zip") == {"linked": ATTACK}
    assert not list(outside.iterdir()) and not list(temporary.iterdir())


def test_a_zip_past_the_limits_is_refused_before_it_is_unpacked(tmp_path, monkeypatch):
    honest = zipped({"bot.py": ATTACK})
    at = honest.rindex(b"PK\1\2") + 24  # Where the listing states its size.

    def stating(size):
        return honest[:at] + size.to_bytes(4, "little") + honest[at + 4 :]

    students = {
        "big.zip": stating(300 << 20),
        "liar.zip": stating(5),
        "odd.zip": zipped({"bot.py": ""}, zipfile.ZIP_BZIP2),
    }
    written(tmp_path / "class", students | {"deep.zip": zipped({"a/" * 40 + "bot.py": ATTACK}), "fine.zip": honest})
    written(tmp_path, {"huge.zip": stating(2 << 30), "many.zip": zipped({f"{n}/a/b.py": "" for n in range(40)})})

    found = found_in(tmp_path / "class")

    assert found["fine"] == ATTACK and "20,000 files or 256 MB" in found["big"] and "damaged" in found["liar"]
    assert "Deflate" in found["odd"] and "nested more than 32" in found["deep"]
    with pytest.raises(InputError, match="100,000 files or 1,024 MB"):
        found_in(tmp_path / "huge.zip")
    monkeypatch.setattr(archives, "LARGEST_CLASS", archives.Size(100, 1 << 20))
    with pytest.raises(InputError, match="all the entries together"):
        found_in(tmp_path / "many.zip")


def test_a_command_loses_its_quotes_and_on_windows_keeps_its_backslashes():
    command = r'"C:\Program Files\node.exe" src\bot.js "two words"'

    assert split_command(command, windows=True) == [r"C:\Program Files\node.exe", r"src\bot.js", "two words"]
    assert split_command(r"node a\ b.js 'c d' #1", windows=False) == ["node", "a b.js", "c d", "#1"]
