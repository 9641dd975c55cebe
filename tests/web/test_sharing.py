"""`serve --share`, on loopback."""

import json
import types
from urllib.parse import urlsplit

import psutil
import pytest
from playwright.sync_api import expect

import rulewright
from rulewright import InputError
from rulewright.web.routes import guests

WAIT, CLAIM, BREAK = range(3)
SHARED = {"share": True, "share_address": "127.0.0.1", "share_port": 0}


@pytest.fixture(scope="module")
def host(client_of, riddle):
    with rulewright.serve(riddle, port=0, **SHARED) as server:
        yield client_of(server)


def guest_of(host):
    return type(host)(types.SimpleNamespace(port=urlsplit(host.server.guest_url).port))


def seats_of(host, key):
    return [f"seats/{each['link'].rpartition('/')[2]}" for each in host(f"plays/{key}/links")]


def test_without_the_flag_there_is_one_port_and_no_link(serve):
    before = {each.laddr for each in psutil.Process().net_connections() if each.status == psutil.CONN_LISTEN}
    api = serve()
    now = {each.laddr for each in psutil.Process().net_connections() if each.status == psutil.CONN_LISTEN}
    assert now - before == {("127.0.0.1", api.server.port)}
    assert "--share" in api.refusal(f"plays/{api.begin('pig', 'human')}/links")[1]
    with pytest.raises(InputError, match="go with --share"):
        rulewright.serve(share_port=0)


def test_a_link_shows_its_own_seat_and_nothing_of_the_other_or_of_the_host(host):
    key, guest = host.begin("riddle", "human", "human", seed=424242), guest_of(host)
    first, second = seats_of(host, key)
    guest(f"{first}/act", {"at": 0, "option": WAIT})
    told = [guest(second), guest(f"{second}/site"), guest(f"{second}/rules"), guest(f"{second}/look", {})]
    told += [guest(f"{second}/causes", {"event": 0}), guest(f"{second}/act", {"at": 1, "option": BREAK})]
    assert "7222222" in json.dumps(told) and told[-1]["failure"]
    for secret in ("71111", "424242", key, first.partition("/")[2], "riddle.py"):
        assert secret not in json.dumps(told)


def test_a_guest_cannot_reach_another_seat_or_anything_of_the_host_s(host):
    key, guest = host.begin("riddle", "human", "random"), guest_of(host)
    (seat,) = seats_of(host, key)
    assert guest.refusal(f"{seat}/look", {"seat": 1})[0] == 403
    assert guest.refusal(f"{seat[:-1]}/look", {})[0] == 404
    verbs = "reveal", "hint", "again", "links"
    paths = [f"/api/{start}/{verb}" for start in (seat, f"plays/{key}") for verb in verbs]
    paths += [f"/api/{name}" for name in ("site", "games", "recent", "game", "plays", "balance", "replays", "example")]
    paths += ["/", "/balance/pig", f"/play/{key}", "/games/pig/page.js", "/static/../app.py", f"/api/{seat}/page.py"]
    for path in paths:
        for body in (None, {}):
            with guest.send(path, body) as response:
                assert response.status in (404, 405), path
    assert guest.refusal(f"{seat}/act", {"at": 0, "option": WAIT}, origin="http://games.example")[0] == 403
    assert guest(f"{seat}/look", {})["at"] == 0


def test_a_guest_s_requests_are_limited_in_size_and_rate(host, monkeypatch):
    guest, (seat, other) = guest_of(host), seats_of(host, host.begin("pig", "human", "human"))
    assert guest.refusal(f"{seat}/look", b" " * (guests.LARGEST_REQUEST + 1))[0] == 413
    monkeypatch.setattr(guests, "time", types.SimpleNamespace(monotonic=lambda: 1))
    for _ in range(guests.MOST_IN_A_SECOND):
        guest(f"{seat}/site")
    assert guest.refusal(f"{seat}/site")[0] == 429
    assert guest(f"{other}/look", {})["seat"] == 1


def test_a_link_outlives_the_server(serve):
    host = serve(**SHARED)
    (seat,) = seats_of(host, host.begin("pig", "human", "random"))
    guest_of(host)(f"{seat}/act", {"at": 0, "option": 0})
    host.server.close()
    assert guest_of(serve(**SHARED))(f"{seat}/look", {})["at"] == 1


def test_the_host_invites_a_guest_and_they_play_a_game_and_a_rematch(host, visit):
    own = visit(f"{host.server.url}/play/{host.begin('riddle', 'human', 'human')}")
    own.get_by_role("button", name="Invite").click()
    guest = visit(own.get_by_label("Second's link", exact=True).inner_text(), touch=True)
    own.get_by_role("link", name="Play First here").click()
    expect(guest.get_by_role("status")).to_contain_text("Waiting for First")
    expect(guest.locator("#tools button")).to_have_text(["Rules"])
    own.get_by_role("button", name="<i>wait</i>").click()
    guest.get_by_role("button", name="<i>claim</i>").tap()
    expect(guest.locator(".result")).to_contain_text("You win")
    assert "71111" not in guest.content() and "72222" not in own.content()
    own.get_by_role("button", name="Play again").click()
    expect(guest.get_by_role("status")).to_contain_text("Waiting for First")
