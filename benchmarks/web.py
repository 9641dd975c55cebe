"""The browser interface, against empty requests to the same server.

Each is timed from the page in Chromium, and over a bare socket, whose empty request costs far less.
"""

import http.client
import json
import os
import random
import shutil
import subprocess
import sys
import time
from statistics import median

from playwright.sync_api import sync_playwright

from benchmarks.harness import HERE

MOVES, SLIDES, EDITS = 60, 15, 2
EDITED = "connect_four/connect_four.py", "chronicle/more_roles.py", "chronicle/newcomers.toml"
SLIDERS = {"pig": "goal", "codefest": "hp", "kerplop": "door.point", "chronicle": "thunderbolt.base"}

_FETCH = """async ([path, body]) => {
  const began = performance.now();
  const response = await fetch(path, body && { method: "POST", headers: { "content-type": "application/json" }, body });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let text = "";
  for (let read; !text.includes("\\n") && !(read = await reader.read()).done; ) text += read.value;
  (window.unread ??= []).push(reader);
  return [(performance.now() - began) / 1000, text.split("\\n")[0]];
}"""
_RENEWED = """() => {
  const figures = document.querySelector(".figures");
  return figures.firstChild !== figures.before && figures.querySelector(".comparison");
}"""
_SCRUB = """(step) => new Promise((done) => {
  const [table, scrubber] = [document.querySelector(".table"), document.querySelector(".transport input")];
  const began = performance.now();
  new MutationObserver((_, watcher) => {
    watcher.disconnect();
    done((performance.now() - began) / 1000);
  }).observe(table, { attributeFilter: ["data-step"] });
  scrubber.value = step;
  scrubber.dispatchEvent(new Event("input"));
})"""


class Page:
    """`timed` gives the seconds until the first line of an answer, and that line. The rest is left to come."""

    def __init__(self, page):
        self.page = page

    def timed(self, path, body=None):
        seconds, line = self.page.evaluate(_FETCH, [f"/api/{path}", None if body is None else json.dumps(body)])
        return seconds, json.loads(line)


class Socket:
    def __init__(self, port):
        self.port, self.connection, self.unread = port, http.client.HTTPConnection("127.0.0.1", port), []

    def timed(self, path, body=None):
        began = time.perf_counter()
        method, data = ("GET", None) if body is None else ("POST", json.dumps(body).encode())
        self.connection.request(method, f"/api/{path}", data, {"content-type": "application/json"})
        response = self.connection.getresponse()
        line = response.readline() if response.chunked else response.read()
        seconds = time.perf_counter() - began
        if response.chunked:
            self.unread = [*self.unread[-1:], (self.connection, response)]
            self.connection = http.client.HTTPConnection("127.0.0.1", self.port)
            self.connection.connect()
        return seconds, json.loads(line)


def any_action(game, view, dice):
    if game == "chronicle":
        actions = view["walks"][:3] + [action for card in view["cards"] for action in card["actions"]]
        return {"cells": dice.choice(actions)} if actions else {"cells": [-1] * 7 + [1]}
    if game == "kerplop":
        return {"option": (-1, 1, -2, 2).index(dice.choice(view["options"]))}
    return {"option": dice.choice(view["options"])[0]} if game == "pig" else {"cells": [dice.randrange(3)] + [0] * 8}


def time_moves(client, game):
    """Medians for a human's move and for an empty request, taken in turn. In Codefest the bot's reply is included."""
    moves, empties, dice, seed = [], [], random.Random(1), 0
    players = ["human"] if game == "kerplop" else ["human", "random"]
    while len(moves) < MOVES:
        seed += 1
        play = "plays/" + client.timed("plays", {"game": game, "players": players, "seed": str(seed)})[1]["key"]
        frame = client.timed(f"{play}/look", {})[1]
        time.sleep(0.4)  # The next game's process is starting.
        while frame["going"] and len(moves) < MOVES:
            place = {"at": frame["at"], "since": frame["told"]}
            if not frame["deciding"]:
                frame = client.timed(f"{play}/advance", place)[1]
                continue
            empties.append(client.timed("ping")[0])
            seconds, frame = client.timed(f"{play}/act", place | any_action(game, frame["view"], dice))
            moves.append(seconds)
    return median(moves), median(empties)


def time_slider(client, game):
    """Each request but the first comes while the one before is still being sharpened."""
    about = client.timed("game", {"game": game})[1]
    form = {"game": game, "players": about["players"], "panel": f"{type(client).__name__} {game}"}
    number, usual, firsts = 1, about["params"][SLIDERS[game]]["value"], []
    empty = median(client.timed("ping")[0] for _ in range(50))
    while len(firsts) < SLIDES:
        number += 1
        seconds, line = client.timed("balance", form | {"number": number, "set": {SLIDERS[game]: usual + number % 5}})
        firsts += [] if "preparing" in line else [seconds]
        assert "error" not in line, line
        time.sleep(0.5 if "preparing" in line else 0.03)
    client.timed("balance", form | {"number": number + 1, "set": {"max_turns": 0}})  # Refused, which ends the last.
    return median(firsts), empty


def time_scrubbing(bench, page):
    bench.command("play", "codefest", "--players", "blocker", "--save", "long.json")
    saved = json.loads((bench.folder / "long.json").read_text(encoding="utf-8"))
    assert saved["turns"] == 1_000
    page.goto(f"/replay/{Page(page).timed('replays', saved)[1]['key']}")
    page.wait_for_selector("[data-step]")
    pairs = [(page.evaluate(_SCRUB, 20 + step), page.evaluate(_SCRUB, 1_000 - step)) for step in range(50)]
    return [median(times) for times in zip(*pairs, strict=True)]


def time_edit(page, address, file, old, new):
    """From the save until Balance shows a figure of the new rules. Each edit is new to the cache of compiled code."""
    page.goto(address)
    page.wait_for_selector(".figure", timeout=0)
    text, times = file.read_text(encoding="utf-8"), []
    assert old in text
    for _ in range(EDITS):
        time.sleep(3)  # As a designer would. The spare processes are started meanwhile.
        page.evaluate("for (const each of document.querySelectorAll('.figures')) each.before = each.firstChild")
        file.write_text(text.replace(old, new.format(random.randrange(10**6, 10**9))), encoding="utf-8")
        began = time.perf_counter()
        page.wait_for_function(_RENEWED, polling=20, timeout=0)
        times.append(time.perf_counter() - began)
    return median(times)


def time_edits(bench, page):
    small = time_edit(
        page,
        "/balance/connect_four?players=random,random",
        bench.folder / "connect_four.py",
        "self.discs += 1",
        "self.discs += self.turns < {}",
    )
    rule = time_edit(
        page,
        "/balance/chronicle?setup=newcomers.toml",
        bench.folder / "more_roles.py",
        "is not UNARMED",
        "is not UNARMED and character.health < {}",
    )
    for job, seconds, most in (("a small game", small, 2), ("one Chronicle rule", rule, 4)):
        bench.row(f"browser: from saving {job} to its new figure", seconds, "a second", most=most)


def milliseconds(*times):
    return " against ".join(f"{1_000 * each:.2f} ms" for each in times)


def measure(bench):
    files = [shutil.copy(HERE.parent / "examples" / name, bench.folder) for name in EDITED]
    command = [sys.executable, "-m", "rulewright", "serve", *files, "--port", "0", "--json"]
    environment = os.environ | {"RULEWRIGHT_STATE": str(bench.folder)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as server, sync_playwright() as playwright:
        try:
            address = json.loads(server.stdout.readline())
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(
                base_url=address["url"]
            )
            time_edits(bench, page)
            page.goto("/static/mark.svg")  # A screen would go on asking for news.
            for job, timer, most in (("a move", time_moves, 5), ("a slider's first figure", time_slider, 20)):
                for game in SLIDERS:
                    for name, client in (("browser", Page(page)), ("bare socket", Socket(address["port"]))):
                        ours, empty = timer(client, game)
                        detail = milliseconds(ours, empty)
                        bench.row(f"{name}: {job}, {game}", ours / empty, "an empty request", detail, most=most)
            start, end = time_scrubbing(bench, page)
            detail = f"{milliseconds(end, start)}, drawing included; 10% is allowed for noise"
            bench.row("browser: scrubbing at turn 1,000", end / start, "near the start", detail, most=1.1)
        finally:
            server.terminate()
