import http.client
import itertools
import json
import shutil
from contextlib import ExitStack
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

import rulewright

PATIENCE_MS = 200_000
"""A busy machine may have to compile a game first."""
EXAMPLES = Path(__file__).parents[2] / "examples"
DESIGNS = Path(__file__).with_name("designs")


class Client:
    """Speaks to a server as its pages do."""

    def __init__(self, server):
        self.server, self._numbers = server, itertools.count(1)

    def send(self, path, body=None, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.server.port, timeout=PATIENCE_MS / 1000)
        data = body if body is None or isinstance(body, bytes) else json.dumps(body)
        headers = {"content-type": "application/json"} | {name.replace("_", "-"): v for name, v in headers.items()}
        connection.request("GET" if body is None else "POST", path, data, headers | {"connection": "close"})
        return connection.getresponse()

    def __call__(self, path, body=None):
        with self.send(f"/api/{path}", body) as response:
            answer = json.load(response)
        assert response.status == 200, answer
        return answer

    def refusal(self, path, body=None, **headers):
        with self.send(f"/api/{path}", body, **headers) as response:
            assert response.status >= 400
            return response.status, json.load(response)["error"]

    def lines(self, path, body):
        with self.send(f"/api/{path}", {"panel": "p", "number": next(self._numbers), **body}) as response:
            yield from (line for line in map(json.loads, response) if line.keys() - {"preparing", "progress"})

    def begin(self, game, *players, seed=1, **more):
        return self("plays", {"game": game, "players": players, "seed": str(seed), **more})["key"]


@pytest.fixture(scope="session", autouse=True)
def stored_games(tmp_path_factory):
    """Keeps the tests' games out of the user's own."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RULEWRIGHT_STATE", str(folder := tmp_path_factory.mktemp("state")))
        yield folder


@pytest.fixture(scope="session")
def client_of():
    return Client


@pytest.fixture(scope="session")
def riddle():
    return DESIGNS / "riddle.py"


class Design:
    """A copy of toss.py in the test's own folder."""

    def __init__(self, folder):
        self.path = Path(shutil.copy(DESIGNS / "toss.py", folder))

    def edit(self, old, new):
        text = self.path.read_text()
        assert old in text
        self.path.write_text(text.replace(old, new))


@pytest.fixture
def toss(tmp_path):
    return Design(tmp_path)


@pytest.fixture
def serve():
    """Starts servers that are closed after the test, and gives a client of each."""
    with ExitStack() as servers:
        usual = {"port": 0, "patience": PATIENCE_MS / 1000}
        yield lambda *files, **options: Client(servers.enter_context(rulewright.serve(files, **usual | options)))


@pytest.fixture(scope="module")
def api(riddle):
    files = riddle, EXAMPLES / "kerplop/gauntlet.toml", EXAMPLES / "bots/copycat.py"
    with rulewright.serve(files, port=0, patience=PATIENCE_MS / 1000) as server:
        yield Client(server)


@pytest.fixture(scope="module")
def browser(program):
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"))


@pytest.fixture
def visit(browser):
    """Opens tabs. A script's error, an alert or a request to any place but this machine fails the test."""
    contexts, faults = {}, []

    def open_tab(address, touch=False):
        if touch not in contexts:
            base = "/".join(address.split("/")[:3])
            context = contexts[touch] = browser.new_context(base_url=base, reduced_motion="reduce", has_touch=touch)
            context.set_default_timeout(PATIENCE_MS)
            context.on("weberror", lambda error: faults.append(error.error))
            context.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
            context.on("request", lambda sent: sent.url.startswith("http://127.0.0.1:") or faults.append(sent.url))
        page = contexts[touch].new_page()
        page.goto(address)
        return page

    yield open_tab
    for context in contexts.values():
        context.close()
    assert not faults


@pytest.fixture
def tabs(visit, api):
    return lambda path, **options: visit(api.server.url + path, **options)
