"""Saving a file under a running server."""

import re
import time

import pytest
from playwright.sync_api import expect

SAVE, TOSS = 0, 1


def rate(api, **form):
    sharp = next(line for line in api.lines("balance", {"game": "toss", **form}) if line["games"] > 20_000)
    return sharp["outcomes"]["first"]["rate"]


def saving_game(api, turns):
    play = f"plays/{api.begin('toss', 'human', 'human')}"
    for at in range(turns):
        api(f"{play}/act", {"seat": at % 2, "at": at, "option": SAVE})
    return play


def wait_until(holds):
    deadline = time.monotonic() + 120
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_the_request_after_a_save_gets_the_new_rules_figures_and_hints(serve, toss):
    api = serve(toss.path)
    play = f"plays/{api.begin('toss', 'human', 'bold')}"

    def toss_hint():
        return next(each["worth"] for each in api(f"{play}/hint", {"seat": 0, "at": 0}) if each["text"] == "toss")

    assert rate(api) == pytest.approx(1 / 2, abs=0.02) and "50.0%" in toss_hint()
    toss.edit("Param(4,", "Param(6,")
    assert rate(api) == pytest.approx(1 / 6, abs=0.02) and "16.7%" in toss_hint()


def test_a_setup_and_a_newly_imported_helper_are_followed_too(serve, toss, tmp_path):
    (setup := tmp_path / "long.toml").write_text("[set]\ngoal = 20")
    api = serve(toss.path, setup)
    before = api("site")["revisions"]
    setup.write_text("[set]\ngoal = 30")
    assert "Save up 30 coins" in api("game", {"game": "toss", "setup": "long.toml"})["summary"]
    assert api("site")["revisions"]["toss"] != before["toss"]
    (helper := tmp_path / "numbers_of_mine.py").write_text("GOAL = 1 +")
    toss.edit("from enum import Enum", "from enum import Enum\nfrom numbers_of_mine import GOAL")
    toss.edit("Param(9,", "Param(GOAL,")
    wait_until(lambda: "numbers_of_mine.py, line 1" in (api("site")["mistake"] or ""))
    helper.write_text("GOAL = 11")
    wait_until(lambda: not api("site")["mistake"])
    helper.write_text("GOAL = 12")
    assert "Save up 12 coins" in api("game", {"game": "toss"})["summary"]


def test_a_file_that_is_read_in_the_middle_of_a_save_leaves_no_mistake(serve, toss):
    api, whole = serve(toss.path), toss.path.read_text().replace("Param(9,", "Param(13,")
    toss.path.write_text(f"import pathlib\npathlib.Path(__file__).write_text({whole!r})")  # It is saved as it is read.
    api("site")
    wait_until(lambda: toss.path.read_text() == whole)
    time.sleep(1)  # With no request meanwhile, only the reload itself can notice the rest of the save.
    assert api("site")["mistake"] is None
    assert "Save up 13 coins" in api("game", {"game": "toss"})["summary"]


def test_actions_that_an_edit_forbids_are_kept_until_someone_plays_on(serve, toss):
    api = serve(toss.path)
    play = saving_game(api, 4)
    toss.edit("return True", "return action is Call.TOSS or self.coins[self.seat] < 1")
    frame = api(f"{play}/look", {})
    assert (frame["at"], frame["dropped"], frame["difference"]["event"]) == (2, 2, 2)
    toss.edit("< 1", "< 5")
    frame = api(f"{play}/look", {})
    assert (frame["at"], frame["dropped"], frame["difference"]) == (4, 0, None)


def test_a_difference_tells_a_seat_nothing_that_it_may_not_know(serve, riddle, tmp_path):
    (copy := tmp_path / "riddle.py").write_text(riddle.read_text())
    api = serve(copy)
    play = f"plays/{api.begin('riddle', 'human', 'human')}"
    api(f"{play}/act", {"seat": 0, "at": 0, "option": 0})
    copy.write_text(copy.read_text().replace("self.secrets[self.seat] += 1", "self.secrets[self.seat] += 5"))
    assert "7111116" in api(f"{play}/look", {"seat": 0})["difference"]["now"]
    assert api(f"{play}/look", {"seat": 1})["difference"] is None


def test_every_open_page_follows_a_save_and_shows_a_mistake_until_it_is_mended(serve, toss, visit):
    api = serve(toss.path)
    replay = api(f"{saving_game(api, 3)}/reveal", {"give_up": True})["key"]
    paths = "/balance/toss", "/games/toss", f"/{saving_game(api, 2).replace('plays', 'play')}", f"/replay/{replay}#3"
    balance, lobby, game, review = pages = [visit(api.server.url + path) for path in paths]
    first = balance.locator('[data-outcome="first"]')
    expect(first.locator("strong")).to_have_text(re.compile(r"^(49\.9|50\.0)"))
    expect(game.locator(".event")).to_have_count(2)
    expect(review.locator(".event")).to_have_count(3)
    lobby.get_by_label("goal").fill("17")
    for page in pages:
        page.evaluate("window.notReloaded = true")

    toss.edit("self.coins[self.seat] += 1", "self.coins[self.seat] += (1")
    for page in pages:
        expect(page.locator("#mistake")).to_contain_text(re.compile(r"toss\.py, line 26.*never closed", re.DOTALL))
    expect(first).to_have_count(0)

    toss.edit("+= (1", "+= 1 + self.seat")
    toss.edit("Param(4,", "Param(6,")
    expect(first.locator("strong")).to_have_text(re.compile(r"^16\.[67]"))
    expect(first.locator(".comparison")).to_contain_text(
        re.compile(r"was (49\.9|50\.0).*33\.\d+ points \(.*33.* to .*33")
    )
    expect(balance.locator(".figures-note")).to_contain_text("before you saved toss.py")
    expect(lobby.locator(".banner")).to_contain_text("Save up 17 coins, or stake the game on a roll of 6")
    expect(lobby.get_by_label("goal")).to_have_value("17")
    for page in (game, review):
        expect(page.locator(".event.marked")).to_contain_text(re.compile(r"Second: save.*0 → 2"))
        expect(page.locator(".notice.difference")).to_contain_text(re.compile(r"0 → 1.*0 → 2", re.DOTALL))
    for page in pages:
        expect(page.locator("#mistake")).to_be_empty()
        assert page.evaluate("window.notReloaded")

    review.keyboard.press("End")
    expect(review.locator(".table")).to_have_attribute("data-step", "3")
    review.get_by_role("button", name="Take over").click()
    review.get_by_role("button", name="Play from here").click()
    expect(review.locator(".table[data-at] .notice.difference")).to_contain_text("0 → 2")


def test_no_figure_of_the_old_rules_stays_while_the_new_ones_load(serve, toss, visit):
    page = visit(serve(toss.path).server.url + "/balance/toss")
    expect(page.locator(".standing")).to_contain_text(re.compile("games, compiled.*turns a game"))
    page.route("**/api/balance", lambda route: None)
    toss.edit("Param(4,", "Param(6,")
    expect(page.locator(".figure")).to_have_count(0)
    assert not re.search(r"\d", page.locator(".standing").inner_text())
