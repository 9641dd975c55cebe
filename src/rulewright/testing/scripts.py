"""Plays a game by hand, interpreted, with dice that show what the test says."""

from __future__ import annotations

from array import array
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar, overload

from rulewright.engine import control
from rulewright.engine.dice import stream
from rulewright.engine.game import Game
from rulewright.engine.layout import layout
from rulewright.engine.machine import address
from rulewright.engine.questions import Pending, drop
from rulewright.engine.variant import GameName, Variant

A = TypeVar("A")
G = TypeVar("G", bound=Game[Any])
Rolls = Iterable[int] | None
"""The faces that the dice will show, in order. All must be used. With None, the dice fall by the seed."""


@contextmanager
def rolling(game: Game[Any], rolls: Rolls) -> Iterator[None]:
    world = game._world
    world.script = script = None if rolls is None else deque(rolls)
    try:
        yield
    finally:
        world.script = None
    if script:
        raise AssertionError(f"These scripted rolls were never made: {list(script)}.")


@contextmanager
def answering(game: Game[Any], answers: Iterable[Any]) -> Iterator[None]:
    """Questions get these answers at once, so that a test can call a rule that asks. All must be used."""
    world, start = game._world, address(game._pending)
    pending = slice(start, start + layout(Pending).size)
    # A game with a `play` always waits on a question of its own, which is put aside meanwhile.
    put_aside = array("q", world.cells[pending]) if game._catalogue.plays else None
    if put_aside:
        drop(game)
    world.answers = script = deque(answers)
    try:
        yield
    finally:
        world.answers = deque()
        if put_aside:
            world.cells[pending] = put_aside
    if script:
        raise AssertionError(f"These scripted answers were never asked for: {list(script)}.")


@overload
def start(game: type[G], *, rolls: Rolls = None, seed: int = 0, **options: Any) -> G: ...
@overload
def start(game: str | Path, *, rolls: Rolls = None, seed: int = 0, **options: Any) -> Any: ...
def start(game: GameName, *, rolls: Rolls = None, seed: int = 0, **options: Any) -> Any:
    """A game at its first decision, whose fields may be read and set. `options` are a Variant's, such as `set`."""
    started = Variant(game, **options).empty()
    with rolling(started, rolls):
        control.reset(started, stream(seed, 0, 0))
    return started


def act(game: Game[A], *actions: A, rolls: Rolls = None) -> None:
    """Plays each action for whoever must decide. In a simultaneous game, give one for each seat in turn."""
    together = game.seats if game.simultaneous else 1
    if len(actions) % together:
        raise ValueError(f"All {together} seats choose at once, but there are {len(actions)} actions.")
    with rolling(game, rolls):
        for first in range(0, len(actions), together):
            for offset, action in enumerate(actions[first : first + together]):
                control.submit(game, game.seat + offset, action)
            control.step(game)
