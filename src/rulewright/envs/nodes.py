"""The compiled code behind a State: from one packed node of the game's tree to the next.

A chance node is the state before a step, the actions submitted and the draws so far. Its children come from running
that step again with one more draw, so a shuffle is a chain of small nodes and never one huge one.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from rulewright.engine import control, shapes
from rulewright.engine.game import Game
from rulewright.engine.machine import copy_cells, peek, poke, store
from rulewright.engine.packing import pack_at, packed_size, unpack_from
from rulewright.runner.seats import Seats

# A node: these, a payoff for each seat, the packed state, and at a chance node the seats' entries and the draws.
KIND, DECIDERS, LENGTH, DRAWS, SIDES, PAYOFFS = range(6)
"""DECIDERS: seats, as bits; none while the game is being set up. LENGTH: of the state. SIDES: of the next draw."""
DECISION, CHANCE, TERMINAL = range(3)
CHILD, LEGAL, LAST_FACE, ROOT = range(4)
"""The tasks. LAST_FACE finds the highest face that does the same as a given one."""
REFUSED = -1


@dataclass(frozen=True)
class Places:
    """Where things lie in the memory. It is compiled in."""

    seats: int
    arguments: int
    given: int
    result: int


def serve(game: Game[Any], seats: Seats, places: Places, task: int, count: int, faulted: int) -> int:
    """`count` is the number of arguments. Returns the length of the result, or REFUSED."""
    kind = peek(game, places.given + KIND)
    if task == LEGAL:
        return REFUSED if faulted or count > 1 else _list_actions(game, places, count) if kind == DECISION else REFUSED
    drawn = peek(game, places.given + DRAWS) + (kind == CHANCE and task != ROOT)
    if not faulted:
        game._odometer.reset(drawn + 1)
    if not (faulted or _play(game, places, task, count)):
        return REFUSED
    draws = game._odometer._draws
    if task == LAST_FACE:
        poke(game, places.result, draws[drawn - 1].end - 1)
        return 1
    if len(draws) > drawn:  # What came after, a fault too, followed from draws that are yet to be chosen.
        return _write_chance(game, places, drawn)
    return REFUSED if faulted else _write_settled(game, places)


def _list_actions(game: Game[Any], places: Places, count: int) -> int:
    unpack_from(game, places.given + PAYOFFS + places.seats)
    deciders = peek(game, places.given + DECIDERS)
    seat = peek(game, places.arguments) if count else game.seat
    if seat >= places.seats or not deciders >> seat & 1 or (not count and deciders != 1 << seat):
        return REFUSED
    control.list_options(game, seat)
    for place, entry in enumerate(game._options):
        poke(game, places.result + place, entry)
    return len(game._options) or REFUSED


def _play(game: Game[Any], places: Places, task: int, count: int) -> bool:
    """Runs the step, and leaves the seats' entries in place of the arguments. False if they will not do."""
    given, odometer = places.given, game._odometer
    kind, deciders = peek(game, given + KIND), peek(game, given + DECIDERS)
    entries = unpack_from(game, given + PAYOFFS + places.seats)
    if kind == CHANCE and task != ROOT:
        face = peek(game, places.arguments)
        if count != 1 or face >= peek(game, given + SIDES):
            return False
        for draw in range(peek(game, given + DRAWS)):
            odometer._draws.add().value = peek(game, entries + places.seats + draw)
        odometer._draws.add().value = face
        copy_cells(game, places.arguments, game, entries, places.seats)
    elif task != ROOT and (kind == TERMINAL or task == LAST_FACE or count != deciders.bit_count()):
        return False
    if not deciders:
        control.reset(game, 0)
        return True
    place = places.arguments
    for seat in range(places.seats):
        if deciders >> seat & 1:
            entry = peek(game, place)
            if entry >= control.menu_size(game) and not control.is_waiting(game):
                return False
            action = control.action_at(game, seat, entry)
            if not control.accepts(game, seat, action):
                return False
            game._chosen[seat] = action
            place += 1
    control.step(game)
    return True


def _write_chance(game: Game[Any], places: Places, drawn: int) -> int:
    given, result, draws = places.given, places.result, game._odometer._draws
    at = PAYOFFS + places.seats + peek(game, given + LENGTH)
    copy_cells(game, result, game, given, at)
    poke(game, result + KIND, CHANCE)
    poke(game, result + DRAWS, drawn)
    poke(game, result + SIDES, draws[drawn].total)
    for place in range(places.seats):
        acted = place < peek(game, given + DECIDERS).bit_count()
        poke(game, result + at + place, peek(game, places.arguments + place) if acted else 0)
    for draw in range(drawn):
        poke(game, result + at + places.seats + draw, draws[draw].end - 1)  # Faces that do the same give one node.
    return at + places.seats + drawn


def _write_settled(game: Game[Any], places: Places) -> int:
    result, deciders = places.result, 0
    for seat in range(places.seats):
        if not game.over and control.decides(game, seat):
            deciders |= 1 << seat
        payoff = control.payoff_of(game, seat) if game.over else control.reward_of(game, seat)
        store(shapes.REAL, game, result + PAYOFFS + seat, payoff + 0.0)
    poke(game, result + KIND, TERMINAL if game.over else DECISION)
    poke(game, result + DECIDERS, deciders)
    poke(game, result + LENGTH, packed_size(game))
    poke(game, result + DRAWS, 0)
    poke(game, result + SIDES, 0)
    return pack_at(game, result + PAYOFFS + places.seats) - result
