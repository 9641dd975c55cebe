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
    expect(page.get_by_role("status")).to_have_text("All 12 games played")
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


def test_a_finalist_that_fails_forfeits_and_each_game_is_played_once(api):
    final = f"finals/{api('finals', {'one': 'crasher', 'other': 'attacker', 'best_of': 1})['key']}"
    game = api(f"{final}/game", {"number": 0})
    assert (game["champion"], game["over"]) == (1, True) and "ZeroDivisionError" in game["note"]
    assert api(f"{final}/game", {"number": 0}) == game
    assert "no game 2" in api.refusal(f"{final}/game", {"number": 1})[1]
    assert "different" in api.refusal("finals", {"one": "crasher", "other": "CRASHER", "best_of": 1})[1]


def test_an_entrant_s_file_is_never_run_by_the_server_and_one_not_named_is_not_run_at_all(folder, client_of, riddle):
    with rulewright.serve([folder / "class/<b>blocker.py"], db=folder / "t.db", port=0) as server:
        api = client_of(server)
        assert not any("<b>" in name for name in api("game", {"game": "codefest"})["bots"])
        refusal = api.refusal("finals", {"one": "<b>blocker", "other": "attacker", "best_of": 1})[1]
    assert "To let attacker play, name its file" in refusal and not (folder / "mark").exists()
    with pytest.raises(InputError, match="neither an entrant"):
        rulewright.serve([riddle], db=folder / "t.db")
