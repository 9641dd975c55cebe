"""The one way to move a game from one decision to the next. Every tool builds its compiled routine from these.

After `start` or `advance` the game is either over, or waits for the seats that `control.decides` names. A Table gives
the memory and the compiling, `engine.packing` the copies, and `rerun` the reason for a fault.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from rulewright.engine import control
from rulewright.engine.dice import stream
from rulewright.engine.errors import PlayError
from rulewright.engine.game import Game
from rulewright.engine.packing import unpack
from rulewright.engine.variant import PLAIN, Variant
from rulewright.engine.world import Mode
from rulewright.runner.match import Match
from rulewright.runner.players import Player
from rulewright.runner.seats import Seats, ask_bots, begin_bots, needs_outside
from rulewright.runner.table import CompiledLimitError

ONE_RERUN = threading.RLock()
"""Python 3.11 can fail if two threads parse source at once, as they would to name a line."""


def start(game: Game[Any], seats: Seats, seed: int, index: int) -> None:
    """Begins game `index` of a seed, with fresh bots. Nobody has acted yet."""
    control.reset(game, stream(seed, index, 0))
    begin_bots(game, seats, seed, index)


def open_game(game: Game[Any], opening: Game[Any], key: int, kept: bool) -> bool:
    """Attaching rules is slow beside a short game, so a first position that needs no dice is kept and copied."""
    if kept:
        control.copy_state(game, opening)
        game.dice.seed(key)
        return True
    control.reset(game, key)
    if not game._catalogue.attaches or game._mode.audited or game.dice._state != key:
        return False
    control.copy_state(opening, game)
    return True


def advance(game: Game[Any], seats: Seats, answered: bool) -> None:
    """Plays on until the game ends or a seat without a bot must decide. `answered`: such seats have just submitted."""
    while not game.over and (answered or not needs_outside(game, seats)):
        ask_bots(game, seats)
        control.step(game)
        answered = False


# In the enumerated mode


def each_fall(game: Game[Any]) -> Iterator[None]:
    """Runs a loop's body once for each way that the dice in it can fall. The body must begin from the same state."""
    game._odometer.reset()
    while True:
        yield None
        if not game._odometer.advance():
            break


def fall_chance(game: Game[Any]) -> float:
    """Of what has been rolled so far in this pass of `each_fall`."""
    return game._odometer.chance()


def openings(game: Game[Any]) -> Iterator[float]:
    """Puts the game in each of its first positions in turn, and yields its chance. Two may be alike."""
    for _ in each_fall(game):
        control.reset(game, 0)
        yield fall_chance(game)


def successors(game: Game[Any], packed: Any, at: int) -> Iterator[float]:
    """Likewise for what can follow the submitted actions, in the state that is packed at `at`."""
    for _ in each_fall(game):
        unpack(game, packed, at)
        control.step(game)
        yield fall_chance(game)


# After a fault


def rerun(
    variant: Variant,
    players: Sequence[Player],
    seed: int,
    index: int,
    *,
    mode: Mode = PLAIN,
    answer: Callable[[Match, int], bool] = lambda match, seat: False,
) -> Match:
    """Plays interpreted a game whose compiled code broke off. It raises PlayError, or shows the true result.

    `answer(match, seat)` submits what a seat without a bot did, or returns False where its record ends.
    It must go by `match.actions`, since the game may be begun twice.
    """

    def play(*, compile_bots: bool) -> Match:
        match = Match(variant, players, seed, index, recorder=None, mode=mode, compile_bots=compile_bots)
        while not match.run().game.over and all(answer(match, seat) for seat in match.waiting()):
            match.step()
        return match

    with ONE_RERUN:
        try:
            return play(compile_bots=True)
        except PlayError as error:
            if not isinstance(error.__cause__, CompiledLimitError):
                raise
        return play(compile_bots=False)
