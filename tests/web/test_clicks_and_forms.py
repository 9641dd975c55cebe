"""One click is one action, a hand is shown only when asked for, and a form keeps what was typed."""

import re

from playwright.sync_api import expect


def actions_played(api, key):
    return api(f"plays/{key}/look", {})["at"]


def slow_double_click(page, target, meanwhile):
    """The second click lands on whatever the first has brought."""
    box = target.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        expect(meanwhile).to_be_visible()


def test_a_game_with_secrets_and_its_rematch_begin_behind_the_curtain(api, tabs):
    page = tabs(f"/play/{api.begin('riddle', 'human', 'human')}")
    for _ in range(2):
        for name, move in (("First", "wait"), ("Second", "claim")):
            expect(page.locator(".curtain")).to_contain_text(f"{name} is next")
            assert not re.search("7111|7222", page.content())
            page.get_by_role("button", name=f"Show {name}'s view").click()
            page.get_by_role("button", name=f"<i>{move}</i>").click()
        page.get_by_role("button", name="Play again").click()


def test_a_double_click_or_a_held_key_is_one_action(api, tabs):
    key = api.begin("pig", "human", "human", seed=2)
    page = tabs(f"/play/{key}")
    slow_double_click(page, page.get_by_role("button", name="Roll"), page.locator('[data-at="1"]'))
    page.keyboard.down("1")
    expect(page.locator('[data-at="2"]')).to_be_visible()
    page.keyboard.down("1")
    page.get_by_role("button", name="Rules").click()
    expect(page.get_by_role("dialog")).to_be_visible()
    assert actions_played(api, key) == 2


def test_a_double_click_neither_lifts_the_curtain_nor_plays_what_is_behind_it(api, tabs):
    key = api.begin("riddle", "human", "human")
    page = tabs(f"/play/{key}")
    page.locator(".curtain .primary").dblclick()
    page.get_by_role("button", name="<i>wait</i>").click()
    page.locator(".curtain .primary").dispatch_event("click", {"detail": 2})
    page.get_by_role("button", name="Rules").click()
    expect(page.get_by_role("dialog")).to_be_visible()
    expect(page.locator(".curtain")).to_be_visible()
    assert actions_played(api, key) == 1


def test_a_double_tap_is_one_action(api, tabs):
    key = api.begin("pig", "human", "human", seed=2)
    page = tabs(f"/play/{key}", touch=True)
    box = page.get_by_role("button", name="Roll").bounding_box()
    protocol, point = page.context.new_cdp_session(page), {"x": box["x"] + 20, "y": box["y"] + 20}
    start = page.evaluate("Date.now() / 1000")
    for tap in range(2):
        for kind, points, delay in (("touchStart", [point], 0), ("touchEnd", [], 0.03)):
            event = {"type": kind, "touchPoints": points, "timestamp": start + 0.15 * tap + delay}
            protocol.send("Input.dispatchTouchEvent", event)
        expect(page.locator('[data-at="1"]')).to_be_visible()
    page.get_by_role("button", name="Rules").tap()
    expect(page.get_by_role("dialog")).to_be_visible()
    assert actions_played(api, key) == 1


def test_the_lobby_keeps_what_is_typed_and_refuses_to_start_with_a_wrong_value(tabs):
    page = tabs("/games/codefest")
    boxes = page.locator(".parameter input")
    boxes.first.click(click_count=3)
    for typed in ("50", "-7", "6"):
        page.keyboard.type(typed, delay=30)
        page.keyboard.press("Tab")
    expect(page.locator(".parameter.changed")).to_have_count(3)
    page.get_by_label("Second", exact=True).select_option("blocker")
    page.get_by_label("Seed").fill("12")
    page.get_by_label("criticals", exact=True).fill("-1")
    page.get_by_role("button", name="Start").click()
    expect(page.locator("#toast")).to_contain_text("criticals must be from 0")
    expect(page.locator(".refusal:visible")).to_contain_text("criticals must be from 0")
    expect(page.get_by_label("criticals", exact=True)).to_have_value("-1")
    page.get_by_label("criticals", exact=True).fill("3")
    page.get_by_role("button", name="Start").click()
    expect(page.locator(".bar")).to_contain_text(re.compile("hp = 50.*criticals = 3"))
    page.go_back()
    for place, typed in enumerate(("50", "-7", "6")):
        expect(boxes.nth(place)).to_have_value(typed)
    expect(page.get_by_label("Second", exact=True)).to_have_value("blocker")
    expect(page.get_by_label("Seed")).to_have_value("12")


def test_an_error_lies_above_an_open_dialog(api, tabs):
    play = f"plays/{api.begin('pig', 'human', 'random')}"
    page = tabs(f"/replay/{api(f'{play}/reveal', {'give_up': True})['key']}")
    page.get_by_role("button", name="Take over").click()
    page.route("**/branch", lambda route: route.fulfill(status=400, json={"error": "No such luck."}))
    page.get_by_role("button", name="Play from here").click()
    expect(page.locator("#toast")).to_have_text("No such luck.")
    page.locator("#toast").evaluate("toast => (toast.style.background = toast.style.color = '#ffffff')")
    box = page.locator("#toast").bounding_box()
    middle = {"x": box["x"] + 30, "y": box["y"] + 15, "width": 4, "height": 4}
    with_dialog = page.screenshot(clip=middle)
    page.get_by_role("dialog").evaluate("dialog => dialog.close()")
    assert page.screenshot(clip=middle) == with_dialog


def test_a_codefest_hint_puts_on_the_gear_that_it_used(api, tabs):
    page = tabs(f"/play/{api.begin('codefest', 'human', 'blocker')}")
    advice = [{"cells": [1, 0, 0, 35, 0, 1, 2, 0, 0], "text": "skill with fire", "worth": "a pick"}]
    page.route("**/hint", lambda route: route.fulfill(json=advice))
    page.get_by_role("button", name="Earth weapon").click()
    page.keyboard.press("h")
    page.locator(".advice").click()
    expect(page.get_by_role("log")).to_contain_text("FIRE weapon")
    expect(page.locator(".side-0")).to_contain_text(re.compile("Fire weapon.*Water armour"))
    expect(page.get_by_role("button", name="Fire weapon", exact=True)).to_have_attribute("aria-pressed", "true")


def test_pig_shows_its_die_and_a_winning_score_that_reaches_the_goal(api, tabs):
    page = tabs(f"/play/{api.begin('pig', 'human', 'random', seed=2, set={'goal': 2})}")
    page.get_by_role("button", name="Roll").click()
    expect(page.locator(".result")).to_contain_text("You win")
    face = page.locator(".tray .die").get_attribute("aria-label")[-1]
    expect(page.locator(".pig-lane").first).to_contain_text(f"{face} of 2")
    expect(page.locator(".tray circle")).to_have_count(int(face))
