from pathlib import Path

import pytest

from rulewright.runner.simulator import Simulator

_simulators = {}


@pytest.fixture(autouse=True)
def _translate_once(monkeypatch):
    """These tests run hundreds of small studies, each of which would translate the same game again."""

    def simulator(variant, players, **options):
        kind = variant.catalogue, *options.values(), *(player.bot for player in players)
        if kind not in _simulators:
            _simulators[kind] = Simulator(variant, players, **options)
        return _simulators[kind]

    monkeypatch.setattr("rulewright.lab.executor.Simulator", simulator)


@pytest.fixture(scope="session")
def tug():
    return str(Path(__file__).with_name("tug.py"))


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).parents[2] / "examples" / "chronicle"


@pytest.fixture
def no_play(monkeypatch):
    """Fails the test if anything is compiled or played."""
    monkeypatch.setattr("rulewright.lab.executor.Simulator", lambda *_, **__: pytest.fail("Work was started."))
