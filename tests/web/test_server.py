import json
import signal
import subprocess
import sys
import time
import types

import psutil
import pytest

import rulewright
from rulewright import InputError
from rulewright.web import forms, processes

WAIT, CLAIM, BREAK, SPIN = range(4)


def saved_game(tmp_path, game="pig", players="hold20,random", **options):
    rulewright.play(game, players=players, seed=5, save=tmp_path / "game.json", **options)
    return json.loads((tmp_path / "game.json").read_text())


@pytest.fixture
def trap(tmp_path):
    """A Python file that leaves a mark if it is ever run."""
    (tmp_path / "trap.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    yield str(tmp_path / "trap.py")
    assert not (tmp_path / "ran").exists()


def test_it_listens_on_loopback_alone(api):
    listening = [each.laddr for each in psutil.Process().net_connections() if each.status == psutil.CONN_LISTEN]
    assert [address.ip for address in listening if address.port == api.server.port] == ["127.0.0.1"]


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "games.example"},
        {"host": "localhost.games.example"},
        {"origin": "http://games.example"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": "null"},
        {"sec_fetch_site": "cross-site"},
        {"sec_fetch_site": "same-site"},
        {"content_type": "text/plain"},
    ],
    ids=str,
)
def test_a_request_from_another_origin_or_host_name_is_refused(api, headers):
    assert api.refusal("plays", {"game": "pig"}, **headers)[0] == 403


def test_its_own_pages_are_answered_under_either_name(api):
    host = f"localhost:{api.server.port}"
    with api.send("/", host=host, origin=f"http://{host}") as response:
        assert response.status == 200
        assert "default-src 'self'" in response.headers["content-security-policy"]


@pytest.mark.parametrize(
    "path", ["/static/../app.py", "/static/%2e%2e/app.py", "/games/codefest/page.py", "/games/riddle/page.js"]
)
def test_only_the_pages_own_files_are_served(api, path):
    with api.send(path) as response:
        assert response.status == 404


def test_no_request_can_name_a_file(api, trap, tmp_path):
    (tmp_path / "setup.toml").write_text("[set]\ngoal = 5")
    for form in (
        {"game": trap},
        {"game": "pig", "players": [trap]},
        {"game": "pig", "setup": str(tmp_path / "setup.toml")},
        {"game": "pig", "upload": f"include = [{trap!r}]"},
        {"game": "pig", "upload": f'" Include " = [{trap!r}]'},
    ):
        assert api.refusal("plays", form)[0] == api.refusal("game", form)[0] == 400
    assert api.refusal("named-replay", {"name": str(tmp_path / "setup.toml")})[0] == 400


def test_no_replay_can_name_a_file(api, trap, tmp_path):
    saved = saved_game(tmp_path)
    assert "when you start `serve`" in api.refusal("replays", saved | {"game": trap})[1]
    assert "when you start `serve`" in api.refusal("replays", saved | {"includes": [trap]})[1]
    key = api("replays", saved | {"setup": {"include": [trap]}, "players": [trap, trap]})["key"]
    assert api.refusal(f"replays/{key}/branch", {"step": 0, "players": ["human", trap]})[0] == 400


def test_files_named_on_the_command_line_are_offered_with_the_games_that_they_suit(api):
    assert "copycat.py" in api("game", {"game": "codefest"})["bots"]
    assert "copycat.py" not in api("game", {"game": "pig"})["bots"]
    assert "Lancer" in api("game", {"game": "kerplop", "setup": "gauntlet.toml"})["rules"]


def test_uploads_have_limits_and_damaged_ones_are_explained(api):
    assert api.refusal("replays", b"", content_length=str(forms.LARGEST_REPLAY + 1))[0] == 413
    assert api.refusal("plays", b"", content_length=str(forms.LARGEST_FORM + 1))[0] == 413
    assert "a.json: this replay is damaged" in api.refusal("replays?name=a.json", b'{"format": ')[1]
    assert "not valid TOML" in api.refusal("game", {"game": "pig", "upload": "[["})[1]
    for part in ("a.", '"a" . ', "'.'."):
        assert "limit is 100 parts" in api.refusal("game", {"game": "pig", "upload": f"{part * 9_000}a = 1"})[1]
    assert "Did you mean" in api.refusal("game", {"game": "pig", "set": {"gaol": 3}})[1]


def test_an_uploaded_setup_may_have_a_byte_order_mark_and_crlf(api):
    about = api("game", {"game": "pig", "upload": "\ufeff[set]\r\ngoal = 12\r\n"})
    assert "The first to 12 wins" in about["summary"]


def test_a_seat_is_told_its_own_secrets_and_no_others(api):
    play = f"plays/{api.begin('riddle', 'human', 'human', seed=424242)}"
    api(f"{play}/act", {"seat": 0, "at": 0, "option": WAIT})
    second = api(f"{play}/act", {"seat": 1, "at": 1, "option": WAIT})
    first = api(f"{play}/look", {"seat": 0})
    causes = [api(f"{play}/causes", {"seat": 0, "event": event["id"]}) for event in first["events"]]
    told = json.dumps([api(play), first, causes])
    assert "7111112" in told and "7222223" in json.dumps(second)
    assert "72222" not in told and "424242" not in told


def test_a_bot_s_seat_and_the_replay_stay_closed_until_the_game_is_given_up(api):
    play = f"plays/{api.begin('codefest', 'human', 'copycat.py')}"
    frame = api(f"{play}/act", {"at": 0, "option": 0})
    assert [fighter["criticals"] for fighter in frame["view"]["fighters"]] == [2, None]
    assert "FIRE" not in json.dumps(frame) and frame["played"] == []
    assert api.refusal(f"{play}/look", {"seat": 1}) == (409, "No human sits in that seat.")
    assert api.refusal(f"{play}/hint", {"seat": 1, "at": 2})[0] == 409
    assert "kept until the game is over" in api.refusal(f"{play}/reveal", {})[1]
    replay = api(f"{play}/reveal", {"give_up": True})["key"]
    assert "FIRE" in json.dumps(api(f"replays/{replay}/frame?step=1"))
    assert api.refusal(f"{play}/act", {"at": 2, "option": 0}) == (409, "The game is over.")


def test_an_illegal_or_repeated_action_changes_nothing_and_says_why(api):
    play = f"plays/{api.begin('riddle', 'human', 'human')}"
    start = api(f"{play}/look", {})
    assert "not allowed now" in api.refusal(f"{play}/act", {"at": 0, "option": CLAIM})[1]
    assert "no such choice" in api.refusal(f"{play}/act", {"at": 0, "option": 99})[1]
    assert "no action" in api.refusal(f"{play}/act", {"at": 0, "cells": [2**70]})[1]
    assert "not this seat's turn" in api.refusal(f"{play}/act", {"seat": 1, "at": 0, "option": WAIT})[1]
    assert api(f"{play}/look", {}) == start
    after = api(f"{play}/act", {"at": 0, "option": WAIT})
    assert "moved on" in api.refusal(f"{play}/act", {"at": 0, "option": WAIT})[1]
    assert api(f"{play}/look", {}) == after != start


def test_a_game_in_the_browser_is_the_game_of_that_seed_in_the_terminal(api, tmp_path):
    play = f"plays/{api.begin('pig', 'hold20', 'random', seed=5)}"
    frame = api(f"{play}/look", {})
    while frame["going"]:
        frame = api(f"{play}/advance", {"at": frame["at"]})
    assert api(f"replays/{api(f'{play}/reveal', {})['key']}/file") == saved_game(tmp_path)


def test_an_idle_game_gives_up_its_process_and_loses_nothing(client_of, monkeypatch):
    monkeypatch.setattr(processes, "MOST_PROCESSES", 1)
    with rulewright.serve(port=0) as server:
        api, others = client_of(server), set(psutil.Process().children())
        play = f"plays/{api.begin('kerplop', 'human')}"
        before = api(f"{play}/act", {"at": 0, "option": 1})
        workers = set(psutil.Process().children()) - others
        api.begin("pig")
        assert api(f"{play}/look", {}) == before
        deadline = time.monotonic() + 30
        while any(worker.is_running() for worker in workers):
            assert time.monotonic() < deadline
            time.sleep(0.05)


def test_an_endless_rule_is_abandoned_and_the_game_goes_on_from_before_it(client_of, riddle):
    with rulewright.serve(riddle, port=0, patience=2) as server:
        api = client_of(server)
        play = f"plays/{api.begin('riddle', 'human', 'human')}"
        api(f"{play}/act", {"at": 0, "option": WAIT})
        status, reason = api.refusal(f"{play}/act", {"seat": 1, "at": 1, "option": SPIN})
        assert status == 504 and "abandoned" in reason
        assert api(f"{play}/act", {"seat": 1, "at": 1, "option": CLAIM})["end"]["outcome"] == "second"


def test_kerplop_s_dangers_come_in_parts_that_cover_a_long_row_once(api):
    level = f'[[levels]]\nlayout = "G{"_" * 58}K"\nstart = 50'
    play = f"plays/{api.begin('kerplop', 'human', upload=level)}"
    parts = [api(f"{play}/detail", {"at": 0, "part": part}) for part in range(3)]
    dangers = [danger for part in parts for danger in part["dangers"]]
    assert [part["more"] for part in parts] == [True, True, False]
    assert dangers[0]["square"] == 50 and sorted(each["square"] for each in dangers) == list(range(60))
    assert [each["square"] for each in dangers if each["lose"] or each["clear"]] == [59, 0]


def test_any_step_of_a_replay_is_the_same_however_it_is_reached(api, tmp_path):
    key = api("replays", saved_game(tmp_path, "chronicle", "greedy"))["key"]
    steps = range(0, len(api(f"replays/{key}")["turns"]), 7)
    forward = [api(f"replays/{key}/frame?step={step}") for step in steps]
    assert [api(f"replays/{key}/frame?step={step}") for step in reversed(steps)] == forward[::-1]
    assert forward[0]["view"] != forward[-1]["view"]


def test_a_replay_that_today_s_rules_play_differently_says_so(api, tmp_path):
    saved = saved_game(tmp_path)
    assert api(f"replays/{api('replays', saved)['key']}")["difference"] is None
    assert "differs" in api(f"replays/{api('replays', saved | {'seed': 6})['key']}")["difference"]


def figures(api, number, **form):
    with api.send("/api/balance", {"game": "pig", "panel": "p", "number": number, **form}) as response:
        yield from (line for line in map(json.loads, response) if "preparing" not in line)


def test_figures_sharpen_and_are_those_of_simulate(api):
    lines = list(figures(api, 1, players=["hold20", "random"], set={"goal": 6}))
    first, last = lines[0], lines[-1]
    simulated = rulewright.simulate("pig", players="hold20,random", set={"goal": 6}, games=first["games"], seed=1)
    assert first["outcomes"]["first"] == vars(simulated.outcomes["first"])
    assert last["done"] and last["engine"] == "compiled" and last["games"] > 10 * first["games"]


def test_a_newer_request_ends_the_older_and_play_goes_on_meanwhile(api):
    endless = {"players": ["hold20", "random"], "set": {"goal": 10**9}}
    older = figures(api, 10, **endless)
    assert next(older)["outcomes"]["unfinished"]["rate"] == 1
    assert api(f"plays/{api.begin('pig', 'human', 'random')}/act", {"at": 0, "option": 0})["at"] == 1
    assert next(figures(api, 11, players=endless["players"]))["outcomes"]["unfinished"]["rate"] == 0
    assert not any(line["done"] for line in older)
    assert list(figures(api, 9, **endless)) == []


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        (["missing.py"], {}, "no such file"),
        (["notes.txt"], {}, "`serve` takes games"),
        (["."], {}, "needs --db"),
        (["odd.toml"], {}, "suits none of the games"),
        ([], {"db": "notes.txt"}, "tournament's database"),
        ([], {"port": 70_000}, "--port must be"),
    ],
)
def test_bad_arguments_are_refused_before_it_starts(tmp_path, monkeypatch, files, options, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.txt").write_text("Nothing that a server could use. " * 9)
    (tmp_path / "odd.toml").write_text("colour = 3")
    with pytest.raises(InputError, match=message):
        rulewright.serve(files, **options)


def test_a_port_that_is_taken_is_bad_input(api, cli):
    done = cli("serve", "--port", api.server.port)
    assert done.status == 2 and "cannot be used" in done.err and "Traceback" not in done.err


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C cannot be sent to one process")
def test_the_command_prints_its_address_and_ctrl_c_leaves_no_process(client_of):
    command = [sys.executable, "-m", "rulewright", "serve", "--port", "0", "--json"]

    def hear_ctrl_c():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, preexec_fn=hear_ctrl_c) as server:
        try:
            client_of(types.SimpleNamespace(**json.loads(server.stdout.readline()))).begin("pig")
            workers = psutil.Process(server.pid).children()
        finally:
            server.send_signal(signal.SIGINT)
        assert (server.wait(), server.stderr.read()) == (0, b"")
    assert workers and not any(worker.is_running() for worker in workers)


def test_a_replay_saved_again_by_an_editor_opens_the_same(api, tmp_path):
    saved = saved_game(tmp_path)
    edited = json.dumps(saved, indent=2).replace("\n", "\r\n").encode("utf-8-sig")
    clean, other = (api(f"replays/{api('replays', body)['key']}/frame?step=9") for body in (saved, edited))
    assert clean == other


@pytest.mark.parametrize(("game", "secretive"), [("chronicle", True), ("codefest", True), ("pig", False)])
def test_humans_who_share_a_screen_are_curtained_if_the_game_can_hide_anything(api, game, secretive):
    assert api(f"plays/{api.begin(game, 'human')}")["secretive"] is secretive
