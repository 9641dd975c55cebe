"""What a student does, on any system. `.ci/windows` runs this file with Windows' Python."""

import json
import os
import subprocess
import sys
import urllib.request

import pytest

PROGRAM = """
import json, sys
for line in sys.stdin:
    message = json.loads(line)
    actions = {"move": ["SKILL"] * len(message.get("games", ()))}
    print(json.dumps({"reply": message["id"], "reusable": True, "actions": actions}), flush=True)
"""


@pytest.fixture
def work(tmp_path):
    (folder := tmp_path / "Zoë's work").mkdir()
    return folder


def python(folder, *words, stdin=""):
    done = subprocess.run([sys.executable, *words], cwd=folder, input=stdin.encode(), capture_output=True)
    printed = done.stdout.decode(errors="replace")
    assert done.returncode == 0, printed + done.stderr.decode(errors="replace")
    return printed


def rulewright(folder, *words, stdin=""):
    return python(folder, "-m", "rulewright", *words, stdin=stdin)


def test_a_new_bot_is_tested_checked_simulated_and_played(work):
    suggested = rulewright(work, "new", "bot", "codefest", "my bot.py").splitlines()[-1].strip()
    checking = suggested.replace("rulewright", f'"{sys.executable}" -m rulewright', 1) + " --games 2"

    assert b"Repeats: yes" in subprocess.run(checking, shell=True, cwd=work, capture_output=True).stdout
    assert "1 passed" in python(work, "-m", "pytest", "-q")
    assert json.loads(rulewright(work, "simulate", "codefest", "--players", "my bot.py,brute", "--json"))["turns"]
    rulewright(work, "play", "codefest", "--players", "human,my bot.py", "--save", "game.json", stdin="attack\n" * 300)
    assert "events are the same" in rulewright(work, "replay", "game.json", "--verify")


def test_a_program_with_quotes_in_its_command_meets_a_search_in_a_trusted_contest(work):
    (work / "mine").mkdir()
    (work / "mine/my program.py").write_text(PROGRAM)
    (work / "mine/bot.toml").write_bytes(b"\xef\xbb\xbfcommand = 'python \"my program.py\"'\r\n")
    words = "mine", "mcts", "--set", "mcts.simulations=4", "--games", "2", "--trust", "--csv", "out.csv", "--json"

    result = json.loads(rulewright(work, "tournament", "codefest", *words))

    assert result["played"] == 2 and not result["troubles"]
    assert sorted(each.name for each in work.iterdir()) == ["mine", "out.csv", "tournament.db"]


def test_the_server_plays_a_game(work):
    command = [sys.executable, "-m", "rulewright", "serve", "--port", "0", "--json"]
    environment = os.environ | {"RULEWRIGHT_STATE": str(work)}
    with subprocess.Popen(command, cwd=work, env=environment, stdout=subprocess.PIPE) as server:
        try:
            url, direct = (
                json.loads(server.stdout.readline())["url"],
                urllib.request.build_opener(urllib.request.ProxyHandler({})),
            )
            form = json.dumps({"game": "codefest", "players": ["human", "brute"]}).encode()
            with direct.open(
                urllib.request.Request(f"{url}/api/plays", form, {"content-type": "application/json"})
            ) as reply:
                assert json.load(reply)["key"]
            with direct.open(f"{url}/static/main.js") as reply:
                assert reply.headers.get_content_type() == "text/javascript"
        finally:
            server.kill()
