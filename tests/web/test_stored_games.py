"""Games outlive their server."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from rulewright import InputError
from rulewright.web import store


def played_on(api, play, actions=None):
    frame = api(f"{play}/look", {})
    while frame["going"] and frame["at"] != actions:
        frame = api(f"{play}/advance", {"at": frame["at"]})
    return frame


def saved(api, play):
    return api(f"replays/{api(f'{play}/reveal', {})['key']}/file")


def test_a_game_goes_on_after_a_restart_or_a_take_over_as_it_would_have(serve):
    api = serve()
    whole, broken = (f"plays/{api.begin('pig', 'random', 'random', set={'goal': 15})}" for _ in range(2))
    assert played_on(api, whole)["at"] > 12
    expected, replay = saved(api, whole), api(f"{whole}/reveal", {})["key"]
    played_on(api, broken, 9)
    api.server.close()
    api = serve()
    taken = "plays/" + api(f"replays/{replay}/branch", {"step": 11, "players": ["random", "random"]})["key"]
    for play in (broken, taken):
        played_on(api, play)
        assert saved(api, play) == expected


def test_a_choice_that_waits_for_another_seat_s_survives_a_restart(serve):
    api = serve()
    play = f"plays/{api.begin('codefest', 'human', 'human')}"
    api(f"{play}/act", {"seat": 0, "at": 0, "option": 0})
    api.server.close()
    assert serve()(f"{play}/look", {"seat": 0})["waiting"] == [1]


def test_an_open_page_goes_on_when_the_server_is_back(serve, toss, visit):
    api = serve(toss.path)
    page = visit(f"{api.server.url}/play/{api.begin('toss', 'human', 'human')}")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.locator(".event")).to_have_count(1)
    api.server.close()
    expect(page.locator("#mistake")).to_contain_text("does not answer")
    serve(toss.path, port=api.server.port)
    expect(page.locator("#mistake")).to_be_empty()
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.locator(".event")).to_have_count(2)
    page.goto("/")
    page.locator(".recent a").first.click()
    expect(page.locator(".event")).to_have_count(2)


def test_a_stored_game_of_version_1_opens_and_a_damaged_or_newer_one_says_so(serve, stored_games, toss):
    api = serve(toss.path)
    key = api.begin("toss", "human", "human")
    text = Path(__file__).with_name("game_v1.jsonl").read_text()
    cases = {
        "a": text,
        "b": text.replace("\n", "\r\n") + '{"at":4,"actions":[[0,',
        "c": text.replace('"version":1', '"version":2'),
        "d": text + "{]\n",
    }
    for letter, content in cases.items():
        (stored_games / "games" / f"{letter * 24}.jsonl").write_bytes(content.encode())
    frames = [api(f"plays/{letter * 24}/act", {"at": 4, "seat": 0, "option": 1}) for letter in "ab"]
    assert frames[0] == frames[1] and frames[0]["at"] == 5 and frames[0]["difference"] is None
    assert all(map(json.loads, (stored_games / "games" / f"{'b' * 24}.jsonl").read_text().splitlines()))
    assert "newer format" in api.refusal(f"plays/{'c' * 24}")[1]
    assert "is damaged" in api.refusal(f"plays/{'d' * 24}")[1]
    assert api.refusal(f"plays/{'e' * 24}")[0] == 404

    (elsewhere := toss.path.with_name("other")).mkdir()
    other = serve(shutil.copy(toss.path, elsewhere))
    assert f"a game of {toss.path}. Name that file" in other.refusal(f"plays/{key}")[1]


def test_the_longest_unused_games_go_first_and_two_servers_never_mix_their_moves(monkeypatch, tmp_path):
    monkeypatch.setenv("RULEWRIGHT_STATE", str(tmp_path))
    monkeypatch.setattr(store, "MOST_FILES", 2)
    shelf = store.Shelf("replays", store.StoredReplay)
    old, used = (shelf.add(store.StoredReplay(place=name, text="")) for name in "ab")
    os.utime(shelf.path(old), (0, 0))
    new = shelf.add(store.StoredReplay(place="c", text=""))
    assert {key for key, _ in shelf.latest()} == {used, new}
    one, other = (store.Journal(shelf.path(new)) for _ in range(2))
    one.add(store.Steps())
    with pytest.raises(InputError, match="Another `serve`"):
        other.add(store.Steps())


def test_a_question_has_its_prompt_and_a_game_that_waits_on_one_survives_a_restart(serve, visit):
    bout = Path(__file__).with_name("designs") / "bout.py"
    api = serve(bout)
    key = api.begin("bout", "human", "human")
    page = visit(f"{api.server.url}/play/{key}?seat=0&own")
    expect(page.locator(".plain-prompt h2")).to_have_text("Strike with a card")
    expect(page.locator(".choice span")).to_have_text(["None"])
    page.locator("button.playing-card", has_text="Hook").click()
    expect(page.locator(".event")).to_have_text([re.compile("hook"), "Blow…"])
    api.server.close()
    api = serve(bout, port=api.server.port)
    asked = api(f"plays/{key}/look", {"seat": 1})
    assert (asked["view"]["prompt"], asked["difference"]) == ("Duck?", None)
    (yes,) = (option for option, label in asked["view"]["options"] if label == "yes")
    api(f"plays/{key}/act", {"seat": 1, "at": 1, "option": yes})
    expect(page.locator(".event")).to_have_text([re.compile(each) for each in ("hook", "strikes .* for 2", "Duck")])
