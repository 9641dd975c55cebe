import os
import re
import sys

import pytest
from playwright.sync_api import expect

import rulewright
from rulewright import InputError

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="bots are confined only on Linux")

BOT = """
from rulewright.codefest import Character, Move
{}
class Mine(Character):
    def make_move(self, opponent):
        return {}
"""
LEAVES_A_MARK = "try:\n    open({!r}, 'w').close()\nexcept OSError:\n    pass"


def hold_tournament(folder):
    return rulewright.tournament("codefest", folder / "class", games=2, db=folder / "t.db", set={"hp": 5}, seed=1)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("contest")
    (folder / "class").mkdir()
    for name, top, move in (
        ("<b>blocker", LEAVES_A_MARK.format(os.fspath(folder / "mark")), "Move.BLOCK"),
        ("attacker", "", "Move.ATTACK"),
        ("crasher", "", "1 / 0"),
        ("smasher", "", "1 / 0"),
    ):
        (folder / "class" / f"{name}.py").write_text(BOT.format(top, move))
    hold_tournament(folder)
    return folder


@pytest.fixture(scope="module")
def api(folder, client_of):
    with rulewright.serve([folder / "class"], db=folder / "t.db", port=0, patience=200) as server:
        yield client_of(server)


def test_standings_follow_the_tournament_and_lead_to_its_games(tabs, folder):
    page = tabs("/contest")
    expect(page.locator('[data-rank="1"] th')).to_have_text("<b>blocker")
    (folder / "class/latecomer.py").write_text(BOT.format("", "Move.ATTACK"))
    hold_tournament(folder)
    expect(page.get_by_role("status")).to_have_text("All 20 games played")
    page.get_by_role("button", name="crasher").click()
    expect(page.get_by_role("dialog")).to_contain_text("ZeroDivisionError")
    page.set_viewport_size({"width": 360, "height": 740})
    assert page.get_by_role("dialog").get_by_role("button", name="<b>blocker").bounding_box()["width"] > 70
    page.keyboard.press("Escape")
    page.get_by_role("button", name="attacker").click()
    page.get_by_role("dialog").get_by_role("button", name="<b>blocker").click()
    page.get_by_role("button", name="Game 1").click()
    page.get_by_role("button", name="To the end").click()
    expect(page.locator(".status")).to_contain_text("<b>blocker wins")


def test_a_final_is_played_confined_and_can_be_paused_sped_up_and_reloaded(tabs, folder):
    page = tabs("/contest")
    page.get_by_role("button", name="Hold a final").click()
    page.get_by_label("One finalist").select_option("attacker")
    page.get_by_label("The other").select_option("<b>blocker")
    page.get_by_label("Best of").select_option("3")
    page.get_by_role("button", name="Begin the final").click()
    page.get_by_role("button", name=re.compile("^½")).click()
    page.get_by_role("button", name="Begin", exact=True).click()
    expect(page.locator(".final")).to_have_attribute("data-state", "playing")
    page.get_by_role("button", name="Pause").click()
    page.get_by_role("button", name=re.compile("^16")).click()
    page.wait_for_timeout(3_000)  # A step that was already on its way may still be shown.
    place = page.url
    page.wait_for_timeout(500)
    assert page.url == place and not page.locator('.final[data-state="over"]').count()
    page.reload()
    expect(page.locator(".final")).to_have_attribute("data-state", "ready")
    assert page.url == place
    page.get_by_role("button", name=re.compile("^16")).click()
    page.keyboard.press("Space")
    expect(page.locator(".veil")).to_contain_text("<b>blocker wins the final2 to 0, after 2 games.")
    assert not (folder / "mark").exists()

    page.reload()
    expect(page.locator(".veil")).to_contain_text("<b>blocker wins the final2 to 0, after 2 games.")
    page.get_by_role("link", name="Standings").click()
    page.get_by_role("link", name="attacker v <b>blocker: <b>blocker won").click()
    expect(page.locator(".finalist b")).to_have_text(["0", "2"])


def test_finalists_keep_their_side_and_their_names_and_a_game_can_be_skipped(tabs, api):
    key = api("finals", {"names": ["attacker", "<b>blocker"], "length": 3})["key"]
    page = tabs(f"/final/{key}")
    page.get_by_role("button", name="Begin", exact=True).click()
    page.get_by_role("button", name="Skip").click()
    expect(page.locator(".veil")).to_contain_text("<b>blocker takes game 1")
    page.get_by_role("button", name="Skip").click()

    expect(page.locator(".finalist small")).to_have_text(["playing second", "playing first"])
    expect(page.locator(".story")).to_contain_text("attacker")
    assert not re.search("first|second", page.locator(".story").inner_text(), re.IGNORECASE)
    expect(page.locator(".finalist h1")).to_have_text(["attacker", "<b>blocker"])
    places = {name: page.locator(".duel-corner", has_text=name).bounding_box()["x"] for name in ("attacker", "blocker")}
    assert places["attacker"] < places["blocker"]


def begin(api, *names, length=1):
    return f"finals/{api('finals', {'names': names, 'length': length})['key']}"


def test_a_finalist_that_fails_forfeits_and_if_both_do_neither_scores(api):
    game = api(f"{(final := begin(api, 'crasher', 'attacker'))}/game", {"number": 0})
    assert (game["champion"], game["over"]) == (1, True) and "ZeroDivisionError" in game["note"]
    assert "ZeroDivisionError" in api(f"replays/{game['replay']}")["note"]
    assert "no game 2" in api.refusal(f"{final}/game", {"number": 1})[1]
    assert "different" in api.refusal("finals", {"names": ["crasher", "CRASHER"], "length": 1})[1]

    both = api(f"{begin(api, 'crasher', 'smasher')}/game", {"number": 0})
    assert (both["winner"], both["after"], both["over"]) == (None, ["0", "0"], False)


def test_a_final_survives_a_restart_and_is_in_the_standings(folder, client_of):
    def play(api, number):
        return api(f"{final}/game", {"number": number}) | {"replay": None}

    with rulewright.serve([folder / "class"], db=folder / "t.db", port=0) as server:
        final = begin(client_of(server), "attacker", "<b>blocker", length=3)
        first = play(client_of(server), 0)
    with rulewright.serve([folder / "class"], db=folder / "t.db", port=0) as server:
        assert play(client_of(server), 0) == first and play(client_of(server), 1)["over"]

    stored = rulewright.standings(folder / "t.db").finals[-1]
    assert (stored.champion, stored.score, len(stored.games)) == ("<b>blocker", [0, 2], 2)


def test_an_entrant_s_file_is_never_run_by_the_server_and_one_not_named_is_not_run_at_all(folder, client_of, riddle):
    with rulewright.serve([folder / "class/<b>blocker.py"], db=folder / "t.db", port=0) as server:
        api = client_of(server)
        assert not any("<b>" in name for name in api("game", {"game": "codefest"})["bots"])
        finals = len(api("contest")["finals"])
        refusal = api.refusal("finals", {"names": ["<b>blocker", "attacker"], "length": 1})[1]
        assert len(api("contest")["finals"]) == finals
    assert "To let attacker play, name its file" in refusal and not (folder / "mark").exists()
    with pytest.raises(InputError, match="neither an entrant"):
        rulewright.serve([riddle], db=folder / "t.db")


DICE = """
from rulewright import Game, Param

class Dice(Game[int]):
    seats = Param(1, least=1, most=3)
    menu_size = 2

    def apply(self, action: int) -> None:
        self.reward(self.seat, self.dice.roll(6) + 10 * action)
        if self.seat + 1 == self.seats:
            self.end_game("all have rolled")
        self.end_turn()
"""
CHOOSES = "from rulewright import Bot\nclass Mine(Bot):\n    def choose(self, view):\n        return {}\n"


def test_the_server_waits_for_a_tournament_and_follows_the_database_when_it_is_replaced(tmp_path, client_of):
    game, db, files = tmp_path / "dice.py", tmp_path / "t.db", [tmp_path / f"{name}.py" for name in "abc"]
    game.write_text(DICE)
    for file in files:
        file.write_text(
            LEAVES_A_MARK.format(os.fspath(tmp_path / "mark")) + "\n" + CHOOSES.format(int(file.stem == "b"))
        )

    with rulewright.serve([game, *files], db=db, port=0, patience=200) as server:
        api = client_of(server)
        assert api("contest")["waiting"] and not db.exists()

        rulewright.tournament("pig", ["hold20", "random"], games=2, db=db)
        assert api(begin(api, "hold20", "random"))["title"] == "Pig"

        for seats, names, games in ((1, "ab", 4), (3, "abc", 3)):
            rulewright.tournament(game, files, games=3, set={"seats": seats}, db=tmp_path / "next.db")
            (tmp_path / "next.db").replace(db)
            final = begin(api, *names, length=2)
            played = [api(f"{final}/game", {"number": number}) for number in range(games)]
            assert api(f"replays/{played[0]['replay']}")["game"] == "dice"
            assert [each["over"] for each in played] == [False] * (games - 1) + [True] and played[-1]["champion"] == 1
            assert seats > 1 or int(played[-1]["after"][1]) - int(played[-1]["after"][0]) == 20  # The same dice.
    assert not (tmp_path / "mark").exists()


@pytest.mark.parametrize("screen", [(1024, 768), (1280, 720), (1920, 1080)])
def test_a_class_of_thirty_fits_one_screen_and_a_crasher_does_not_squash_the_chart(tabs, api, thirty, screen):
    page = tabs("/")
    page.route("**/api/contest", lambda route: route.fulfill(json=thirty))
    page.set_viewport_size(dict(zip(("width", "height"), screen, strict=True)))
    page.goto("/contest")

    expect(page.locator("tbody tr")).to_have_count(30)
    assert page.evaluate(
        "[document.documentElement.scrollWidth - innerWidth, document.documentElement.scrollHeight - innerHeight]"
    ) == [0, 0]
    places = [each["places"][0] for each in thirty["standings"] if each["name"].startswith("Student")]
    assert max(places) - min(places) > 0.4


@pytest.fixture(scope="module")
def thirty(tmp_path_factory, client_of):
    folder = tmp_path_factory.mktemp("thirty")
    for number in range(28):
        move = f"Move.BLOCK if self.dice.chance({3 * number + 10}) else Move.ATTACK"
        (folder / f"Student with a long name {number}.py").write_text(BOT.format("", move))
    (folder / "crasher.py").write_text(BOT.format("", "Move.BLOCK if self.dice.chance(5) else 1 / 0"))
    (folder / "typo.py").write_text("class Mine(Character")
    rulewright.tournament("codefest", folder, games=4, db=folder / "t.db", set={"hp": 5}, seed=1)
    with rulewright.serve(db=folder / "t.db", port=0) as server:
        return client_of(server)("contest")
