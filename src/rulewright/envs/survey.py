"""Plays a fixed sample of games to learn what no declaration says: how large the numbers and the payoffs get."""

from __future__ import annotations

from array import array
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rulewright.compiler import Buffer, FaultError
from rulewright.engine import control
from rulewright.engine.dice import derive, stream
from rulewright.engine.game import Game
from rulewright.engine.machine import Static, multiply_high
from rulewright.engine.variant import Variant
from rulewright.envs.observations import Observer, observe
from rulewright.runner.players import Player
from rulewright.runner.seats import Seats
from rulewright.runner.table import Table

_MOST_GAMES, _MOST_FAULTS = 4_000, 200
_FEWEST_DECISIONS, _MOST_DECISIONS, _MOST_WORK = 3_000, 200_000, 20_000_000
_HABITS = 0, 32, 60, 64
"""In 64ths, how often a seat takes its favourite option. Stubborn play finds extremes that even play does not."""
_GAMES, _DECISIONS = range(2)
_LOWEST, _HIGHEST, _WORST_TO_COME, _MOST_PAID = range(4)
_LARGEST = 1e300


class Survey(NamedTuple):
    lows: NDArray[Any]
    highs: NDArray[Any]
    """Of each column. They always take in 0."""
    texts: list[int]
    """What the columns of strings held, of all the strings that they could."""
    forfeit: float
    """Less, by the whole spread of the payoffs, than any seat had still to gain from any point of any game."""


def _pick(game: Game[Any], habit: int, chance: int) -> int:
    keeps_to_it = multiply_high(chance, 64) < _HABITS[habit & 3]
    return game._options[multiply_high(habit if keeps_to_it else derive(chance, 0), len(game._options))]


def _look(game: Game[Any], seats: Seats, reals: Static[bool], table: Any, seen: Any, texts: Any, payoffs: Any) -> None:
    """`seen` has three rows: an observation, the lows and the highs. `texts` flags columns, and then their values."""
    width = len(seen) // 3
    for seat in seats:
        for column in range(observe(game, seat, table, seen, 0, reals)):
            value = seen[column]
            if texts[column]:
                texts[width + int(value)] = 1
            if not reals or abs(value) < _LARGEST:
                seen[width + column] = min(seen[width + column], value)
                seen[2 * width + column] = max(seen[2 * width + column], value)
        if not game.over:
            at = _MOST_PAID + seat.number
            payoffs[at] = max(payoffs[at], control.reward_of(game, seat.number))


def _play(
    game: Game[Any],
    seats: Seats,
    reals: Static[bool],
    table: Any,
    seen: Any,
    texts: Any,
    payoffs: Any,
    done: Any,
    decisions: int,
) -> None:
    """Goes on from where `done` says that it had got to."""
    while done[_GAMES] < _MOST_GAMES and done[_DECISIONS] < decisions:
        done[_GAMES] += 1
        index, end = done[_GAMES], done[_DECISIONS] + decisions // 10
        control.reset(game, stream(0, index, 0))
        for seat in range(game.seats):
            payoffs[_MOST_PAID + seat] = 0.0
        while True:
            _look(game, seats, reals, table, seen, texts, payoffs)
            if game.over or done[_DECISIONS] >= end:
                break
            done[_DECISIONS] += 1
            for seat in range(game.seats):
                if control.decides(game, seat):
                    control.list_options(game, seat)
                    habit = stream(0, index, seat + 1)
                    control.submit_entry(game, seat, _pick(game, habit, derive(habit, done[_DECISIONS])))
            control.step(game)
        for seat in range(game.seats):
            payoff = control.payoff_of(game, seat) if game.over else control.reward_of(game, seat)
            payoffs[_LOWEST], payoffs[_HIGHEST] = min(payoffs[_LOWEST], payoff), max(payoffs[_HIGHEST], payoff)
            payoffs[_WORST_TO_COME] = min(payoffs[_WORST_TO_COME], payoff - payoffs[_MOST_PAID + seat])


def survey(variant: Variant, observer: Observer) -> Survey:
    """It depends on the variant alone, so that every environment of one game has the same spaces."""
    table, width = Table(variant, [Player("", None)] * variant.seats), len(observer.names)
    routine = table.routine(
        _play, observer.has_reals, Buffer("q"), observer.buffer, Buffer("B"), Buffer("d"), Buffer("q"), int
    )
    seen, payoffs = np.zeros((3, width), observer.dtype), array("d", [0] * (_MOST_PAID + variant.seats))
    texts = np.zeros(width + len(variant.catalogue.texts) + 1, np.uint8)
    texts[observer.text_columns] = 1
    work = variant.seats * width + 10 * observer.menu_size
    decisions = max(_FEWEST_DECISIONS, min(_MOST_DECISIONS, _MOST_WORK // work))
    play = routine.bind(table.memory(), array("q", observer.table), seen, texts, payoffs, array("q", [0, 0]), decisions)
    for _ in range(_MOST_FAULTS):
        with suppress(FaultError):  # A rule that fails is reported when a real game meets it.
            play()
            break
    forfeit = payoffs[_WORST_TO_COME] - max(1.0, payoffs[_HIGHEST] - payoffs[_LOWEST])
    return Survey(seen[1], seen[2], np.flatnonzero(texts[width:]).tolist(), forfeit)
