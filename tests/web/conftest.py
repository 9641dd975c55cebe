import http.client
import json
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

import rulewright

PATIENCE_MS = 200_000
"""A busy machine may have to compile a game first."""
EXAMPLES = Path(__file__).parents[2] / "examples"


class Client:
    """Speaks to a server as its pages do."""

    def __init__(self, server):
        self.server = server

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
    return Path(__file__).with_name("designs") / "riddle.py"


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
def tabs(browser, api):
    """Opens tabs on the server. A script's error, an alert or a request to any other place fails the test."""
    context = browser.new_context(base_url=api.server.url, reduced_motion="reduce")
    context.set_default_timeout(PATIENCE_MS)
    faults = []
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    context.on("request", lambda request: request.url.startswith(api.server.url) or faults.append(request.url))

    def open_tab(path):
        page = context.new_page()
        page.goto(path)
        return page

    yield open_tab
    context.close()
    assert not faults
