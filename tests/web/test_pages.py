"""The pages, in real Chromium."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

import rulewright

PHONE = {"width": 360, "height": 740}


def settled(page, after=None):
    """Waits until the human must decide or the game is over, in another position than `after`."""
    table = page.locator(f'.table:is([data-state="deciding"], [data-state="over"]):not([data-at="{after}"])')
    return table.evaluate("table => [table.dataset.state, table.dataset.at]")


def play_to_the_end(page, move):
    state, at = settled(page)
    while state != "over":
        move()
        state, at = settled(page, at)
    return page.locator(".result h2").inner_text()


def explain(page, words):
    page.locator(".event:visible", has_text=re.compile(words)).last.click()
    expect(page.locator(".chain li").last).to_contain_text(re.compile(words))
    return page.locator(".chain")


def fits_a_phone(page):
    page.set_viewport_size(PHONE)
    return page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_a_newcomer_is_playing_after_one_click(tabs):
    page = tabs("/")
    expect(page.get_by_role("article")).to_have_count(5)
    assert fits_a_phone(page)
    page.get_by_role("article", name="Codefest").get_by_role("button", name="Play").click()
    expect(page.get_by_role("status")).to_contain_text("Your move")


def test_the_rules_are_told_with_the_parameters_chosen_and_the_game_uses_them(tabs):
    page = tabs("/games/kerplop")
    expect(page.locator(".rules")).to_contain_text("hits within 3")
    page.get_by_label("archer.reach").fill("-4")
    page.keyboard.press("Tab")
    expect(page.locator("#toast")).to_contain_text("archer.reach")
    page.get_by_label("archer.reach").fill("5")
    page.keyboard.press("Tab")
    expect(page.locator(".rules")).to_contain_text("hits within 5")
    assert fits_a_phone(page)
    page.get_by_role("button", name="Start").click()
    expect(page.locator(".ker-square").nth(5)).to_have_accessible_name("5: hit 100%")


def test_codefest_is_played_to_its_end_and_a_blow_is_explained(api, tabs):
    page = tabs(f"/play/{api.begin('codefest', 'human', 'mystic', set={'hp': 60})}")
    settled(page)
    page.get_by_role("button", name="Water weapon").click()
    page.keyboard.press("c")
    page.get_by_role("button", name="Skill", exact=True).click()
    expect(page.get_by_role("log")).to_contain_text(re.compile("SKILL, intellect .35, WATER weapon.*critical"))
    assert fits_a_phone(page)
    assert play_to_the_end(page, lambda: page.keyboard.press("a")) in ("You win", "mystic wins")
    expect(page.locator(".duel-body.fallen")).to_have_count(1)
    expect(explain(page, "hits .* for")).to_contain_text("rule Clash")


ARENA = """
map = "......"
[[teams]]
name = "red"
members = [{ name = "<b>Wren", roles = ["mage"], at = [0, 0] }]
[[teams]]
name = "blue"
members = [{ name = "Ash", roles = ["berserker"], at = [5, 0] }]
"""


def test_chronicle_is_played_to_its_end_and_rage_is_explained(api, tabs):
    page = tabs(f"/play/{api.begin('chronicle', 'human', 'greedy', upload=ARENA, seed=2)}")
    _, at = settled(page)
    page.locator(".chr-card", has_text="Thunderbolt").click()
    page.locator('[data-square="5,0"]').click()
    expect(page.locator("#toast")).to_have_text("That is 5 away, and Thunderbolt reaches 3.")
    for key in ("Escape", "ArrowLeft", "ArrowLeft", "ArrowLeft", "Enter"):
        page.keyboard.press(key)
    settled(page, at)
    expect(page.get_by_role("log")).to_contain_text("<b>Wren moved to (2, 0)")
    expect(page.locator(".chr-card.ready", has_text="Thunderbolt")).to_contain_text(
        re.compile(r"4 mana.*85% hit.*9 damage")
    )
    page.locator(".chr-roster button", has_text="Ash").click()
    expect(page.locator(".chr-sheet")).to_contain_text(
        re.compile(r"Berserker for blue, with .*speed\d+.*Fury\. ", re.I)
    )
    assert fits_a_phone(page)
    floats = page.evaluate_handle(
        """() => { const seen = [];
          const note = (all) => all.forEach((each) => each.addedNodes.forEach((node) => seen.push(node.textContent)));
          new MutationObserver(note).observe(document.querySelector(".chr-map"), { childList: true });
          return seen; }"""
    )

    def move():
        usable = page.locator(".chr-card.ready", has_text=re.compile("^(Thunderbolt|Attack)"))
        if not usable.count():
            return page.keyboard.press("e")
        usable.last.click()
        return page.locator(".chr-cell.aim").click()

    assert play_to_the_end(page, move) in ("You win", "Blue wins")
    blows = re.findall(r"took (\d+) ", page.get_by_role("log").inner_text())
    assert blows and [word[1:] for word in floats.json_value() if word[0] == "\N{MINUS SIGN}"] == blows
    expect(explain(page, "Ash gained . rage")).to_contain_text(re.compile("rule (Fury|Rage|Wrath)"))


def test_kerplop_is_played_to_its_end_and_a_hit_is_explained(api, tabs):
    page = tabs(f"/play/{api.begin('kerplop', 'human')}")
    expect(page.locator(".ker-square").nth(1)).to_have_accessible_name("1: Archer: lose 100%")
    expect(page.locator(".ker-move", has_text="Jump right")).to_contain_text("point 43%")
    page.locator(".ker-square").nth(17).click()
    expect(page.locator("#toast")).to_contain_text("too far")
    assert fits_a_phone(page)
    assert play_to_the_end(page, lambda: page.keyboard.press("ArrowLeft")) == "Lost"
    expect(explain(page, "hits the player")).to_contain_text("rule Archer")


def test_the_solver_s_hint_gives_each_move_s_chance_and_stays_on(api, tabs):
    page = tabs(f"/play/{api.begin('kerplop', 'human')}")
    _, at = settled(page)
    page.keyboard.press("h")
    expect(page.locator(".ker-move.best")).to_contain_text("11.5% to win")
    best = page.locator(".ker-move.best b").inner_text()
    page.locator(".advice").first.click()
    settled(page, at)
    expect(page.get_by_role("log")).to_contain_text(best.lower())
    expect(page.locator(".ker-move.best, .result")).to_have_count(1)


def test_a_designer_s_game_is_playable_its_words_stay_text_and_its_secrets_are_curtained(api, tabs):
    page = tabs(f"/play/{api.begin('riddle', 'human', 'human')}")
    page.get_by_role("button", name="Show First's view").click()
    expect(page.locator(".seat").first).to_contain_text("7111111")
    assert fits_a_phone(page)
    page.get_by_role("button", name="Rules").click()
    expect(page.get_by_role("dialog")).to_contain_text("<img src=x onerror=alert(1)>")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="<i>wait</i>").click()
    expect(page.locator(".stage")).to_be_hidden()
    page.get_by_role("button", name="Show Second's view").click()
    expect(page.locator(".seat").last).to_contain_text("7222222")
    assert "71111" not in page.content()
    page.get_by_role("button", name="<i>break</i>").click()
    expect(page.locator(".notice.bad")).to_contain_text(re.compile(r"riddle\.py, line \d+.*<b>broken</b>", re.DOTALL))


def test_the_plain_view_shows_a_game_s_picture_and_its_rules_in_play(browser, client_of):
    examples = Path(__file__).parents[2] / "examples"
    files = examples / "connect_four/connect_four.py", examples / "bazaar/bazaar.py"
    with rulewright.serve(files, port=0) as server, browser.new_page(base_url=server.url) as page:
        page.goto(f"/play/{client_of(server).begin('connect_four', 'human', 'human', preset='small')}")
        page.get_by_role("button", name="2", exact=True).click()
        expect(page.locator(".board-square")).to_have_text([""] * 13 + ["x", "", ""])
        page.goto(f"/play/{client_of(server).begin('bazaar', 'human', 'random', seed=3)}")
        page.get_by_role("button", name="Toll", exact=True).first.click()
        expect(page.locator(".fact", has_text="in play")).to_contain_text(re.compile(r"toll \(first\)", re.I))


def test_a_reload_loses_nothing_and_tabs_do_not_disturb_each_other(api, tabs):
    path = f"/play/{api.begin('riddle', 'human', 'human')}"
    one, twin, other = (
        tabs(f"{path}?seat=0"),
        tabs(f"{path}?seat=0"),
        tabs(f"/play/{api.begin('pig', 'human', 'random')}"),
    )
    assert settled(one) == settled(twin) == ["deciding", "0"]
    one.keyboard.press("1")
    expect(one.locator(".curtain")).to_be_visible()
    twin.keyboard.press("1")
    expect(twin.locator("#toast")).to_contain_text("moved on")
    one.goto(f"{path}?seat=1")
    one.reload()
    assert settled(one) == ["deciding", "1"]
    expect(one.locator(".event")).to_have_count(1)
    assert settled(other) == ["deciding", "0"]
    one.get_by_role("button", name="<i>claim</i>").click()
    expect(twin.locator(".result")).to_contain_text("Second wins")


@pytest.fixture
def replay(tabs, tmp_path):
    rulewright.play("chronicle", players="greedy", setup="duel", seed=1, save=tmp_path / "game.json")
    page = tabs("/")
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Open a replay").click()
    chooser.value.set_files(tmp_path / "game.json")
    expect(page.locator(".transport output")).to_have_text("The start")
    return page


def test_a_replay_is_scrubbed_and_asked_why(replay):
    replay.keyboard.press("End")
    expect(replay.locator(".status")).to_contain_text("wins")
    expect(explain(replay, " died").locator("details").last).to_contain_text(re.compile(r"\.py, line \d+"))
    replay.get_by_label("Step", exact=True).fill("1")
    expect(replay.locator(".transport output")).to_contain_text("Turn 1 of")
    replay.get_by_label("Rule", exact=True).select_option("Rage.Drains")
    replay.get_by_role("button", name="Ask").click()
    expect(replay.locator(".reply")).to_contain_text(re.compile("did not act in turn 1.*Berserk", re.DOTALL))
    assert fits_a_phone(replay)


def test_play_is_taken_over_from_a_step_of_a_replay(replay):
    replay.get_by_label("Step", exact=True).fill("4")
    expect(replay.locator(".table")).to_have_attribute("data-step", "4")
    roster = replay.locator(".chr-gauges").all_inner_texts()
    replay.get_by_role("button", name="Take over").click()
    replay.get_by_role("dialog").get_by_label("Blue").select_option("human")
    replay.get_by_role("button", name="Play from here").click()
    replay.locator(".curtain .primary").click()
    assert settled(replay) == ["deciding", "4"]
    assert replay.locator(".chr-gauges").all_inner_texts() == roster


def test_a_slider_moves_the_win_rate(tabs):
    page = tabs("/balance/pig")
    page.get_by_label("First").select_option("hold20")
    unfinished = page.locator('[data-outcome="unfinished"] strong')
    expect(unfinished).to_have_text(re.compile(r"^0(\.0+)?%"))
    page.get_by_label("max_turns", exact=True).fill("1")
    expect(unfinished).to_have_text(re.compile(r"^100(\.0+)?%"))
    expect(page.locator(".curve")).to_contain_text("by max_turns")
    expect(page.locator('[data-outcome="first"] .interval')).to_have_text(re.compile(r"% to .*%"))
    assert fits_a_phone(page)


def test_the_manual_s_page_for_a_designer_s_game_works(browser, tmp_path):
    manual = (Path(__file__).parents[2] / "docs/browser.md").read_text(encoding="utf-8")
    for name, text in re.findall(r"^(?:#|//) file: (\S+)\n(.*?)^```", manual, re.MULTILINE | re.DOTALL):
        (tmp_path / name).write_text(text, encoding="utf-8")
    with rulewright.serve(tmp_path.glob("*.py"), port=0) as server, browser.new_page() as page:
        page.goto(server.url)
        page.get_by_role("article", name="Race").get_by_role("button", name="Play").click(timeout=0)
        page.get_by_role("button", name="Roll").click(timeout=0)
        expect(page.get_by_role("log")).to_contain_text("First: roll")
        expect(page.get_by_role("meter", name="You")).to_be_visible()
