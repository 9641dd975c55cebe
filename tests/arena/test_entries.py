import csv
import json
import subprocess
import unicodedata
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest

from rulewright import InputError


def test_entries_work_as_students_hand_them_in(contest):
    text = contest.bot("plain").read_bytes()
    contest.file("windows.PY", b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"))
    contest.file(unicodedata.normalize("NFD", "Zoë's bot v1.2.py"), text)
    contest.file("random.py", text)
    contest.file("bot.py", text)
    for name, move in (("ann lee", "BLOCK"), ("bob", "SKILL")):
        contest.file(f"{name}/helper.py", f"MOVE = open('move.txt').read()\nassert MOVE == {move!r}")
        contest.file(f"{name}/move.txt", move)
        contest.bot(f"{name}/Bot", "return Move[helper.MOVE]", top="import helper")
    contest.bot("borrower", top="import plain")
    contest.file("lost/my_bot.py", text)
    for clutter in ("notes.txt", ".DS_Store", "__MACOSX/._plain.py", "test_plain.py"):
        contest.file(clutter, "junk")

    result = contest.run("random", games=2)

    names = {"plain", "windows", "Zoë's bot v1.2", "random", "random (built in)", "bot", "ann lee", "bob", "lost"}
    assert {each.name for each in result.standings if not each.forfeits} == names
    found = {each.name: each.reason for each in result.troubles}
    assert "a folder of its own" in found.pop("borrower") and not found
    assert result.meetings["bob", "ann lee"].wins == 2 and [Path(each).name for each in result.skipped] == ["notes.txt"]


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.texts, self.attributes = set(), set(), set()
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        self.texts.add(data)


def test_a_name_stays_text_in_every_output(contest, cli):
    names = ["<script>", "=1+1", "[bold]x", '" onload="y', "'; DROP TABLE games; --", "é,f"]
    for name in (*names, "\x1b[2J"):
        contest.bot(name, "assert self.turn < 9, '\\x1b[2J<img>'")

    done = cli("tournament", "codefest", "class", "--games", 2, "--csv", "out.csv", "--html", "out.html", "--logs", "l")

    assert done.status == 0 and all(name in done.out for name in names) and "\x1b" not in done.out, done.err
    assert "Head to head" in done.out and len(list((contest.root / "l").iterdir())) == 7
    with (contest.root / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        assert {row["name"] for row in csv.DictReader(file)} > {*names, "'=1+1"} - {"=1+1"}
    page = Page((contest.root / "out.html").read_text(encoding="utf-8"))
    assert set(names) < page.texts and not page.tags & {"script", "img", "link"}
    assert not page.attributes & {"onload", "src", "href"}
    told = cli("standings", "--json").json
    assert {"name", "rank", "rating", "low", "high", "wins", "losses", "draws", "forfeits", "mean_payoff"} < set(
        told["standings"][0]
    )
    assert str(told["seed"]) not in (contest.root / "out.html").read_text(encoding="utf-8")
    assert cli("standings", "--pair", "=1+1", "é,f", "--index", 1, "--save", "game.json").status == 0
    assert json.loads((contest.root / "game.json").read_text(encoding="utf-8"))["players"] == ["é,f", "=1+1"]


@pytest.mark.parametrize(
    ("others", "options", "message"),
    [
        ([], {}, "two entrants or more"),
        (["brut"], {}, "Did you mean brute"),
        (["missing.py"], {}, "no such file"),
        ([""], {}, "is empty"),
        (["brute"], {"games": 3}, "even number"),
        (["brute"], {"time": float("nan")}, "--time must be"),
        (["brute"], {"csv": "no/where.csv"}, "standings cannot be saved"),
        (["brute"], {"drop": ["nobody"]}, "no entrant called"),
        (["brute"], {"dice_from": "old.db"}, "only one of them"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(contest, others, options, message):
    contest.bot("ann")

    with pytest.raises(InputError, match=message):
        contest.run(*others, **options)
    assert [each.name for each in contest.root.iterdir()] == ["class"]


def test_two_entrants_cannot_have_one_name(contest):
    contest.bot("ann")
    contest.bot("Ann/bot")

    with pytest.raises(InputError, match="Two entrants are called"):
        contest.run()


def test_a_spreadsheet_program_keeps_every_name_as_text(contest, program):
    names = ["007", "1e5", "3-4", "TRUE", "50%", "Mar 5", "2027-01-02", "12345678901234567890", "team 1", "Zoë", "=1+1"]
    for name in names:
        contest.bot(name)
    contest.run(games=2, set={"max_turns": 1}, csv=contest.root / "out.csv")
    assert "\nteam 1," in (contest.root / "out.csv").read_text(encoding="utf-8")
    profile = f"-env:UserInstallation={(contest.root / 'profile').as_uri()}"

    # The filter's options: commas, quotes, UTF-8, and the eager guessing of dates and the like that Excel does.
    command = [program("soffice"), profile, "--headless", "--infilter=CSV:44,34,76,1,,1033,false,true", "--convert-to"]
    subprocess.run([*command, "fods", "out.csv"], cwd=contest.root, check=True, capture_output=True)

    rows = ElementTree.parse(contest.root / "out.fods").findall(".//{*}table-row")[1 : len(names) + 1]
    cells = [{key.rpartition("}")[2]: kind for key, kind in cell.items()} for row in rows for cell in row[:2]]
    assert [cell["value-type"] for cell in cells] == ["string", "float"] * len(names)
    assert {row[0].find("{*}p").text for row in rows} == {*names[:-1], "'=1+1"}
