import pytest

from rulewright.runner.match import Match
from rulewright.runner.players import Request, seated
from rulewright.runner.replays import Replay


def play(game, seed=0, *, setup=None, include=(), set=None):
    variant, players = Request(game, "random", setup, None, set, tuple(include)).resolve()
    return Replay.of(Match(variant, seated(variant, players), seed).run())


@pytest.fixture(scope="session")
def played():
    return play


@pytest.fixture(scope="session")
def burnout():
    """A duel in which Ash dies of calming down, after a turn without an attack."""
    for seed in range(1000):
        saved = play("chronicle", seed, setup="duel")
        death = next((event for event in saved.events if event.type == "death"), None)
        attacked = death and any(event.type == "attack" and event.turn == death.turn for event in saved.events)
        if death and saved.events[death.parent].type == "max health falls" and not attacked:
            return saved
    raise AssertionError("In no duel did the berserker die that way.")
