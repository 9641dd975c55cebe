"""The compiled call behind every environment: it takes the learners' actions, plays on, and writes what they see."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from rulewright.engine import control
from rulewright.engine.game import Game
from rulewright.engine.machine import copy_cells, elsewhere, peek
from rulewright.engine.outcomes import Outcome
from rulewright.envs.observations import encode, mark_options
from rulewright.runner.seats import Seats, ask_bots, begin_game, needs_outside

# What is kept for each game. Each learner's action follows.
STATUS, SEED, INDEX, OUTCOME, OFFENDERS, SEAT, HOME, LOGGED, ACTIONS = range(9)
ENDED, WAITING, UNTOLD, HOSTED, BUSY = range(5)
"""UNTOLD: over before any learner has acted. HOSTED: only Python bots must decide. BUSY: left so by a fault."""
LONGEST_LOG = 4096


@dataclass(frozen=True)
class Plan:
    learners: tuple[int, ...]
    stride: int
    """From one game's memory to the next. With 0, all are played in one, and kept packed in between."""
    bot_cells: tuple[tuple[int, int], ...]
    """The runs of cells that must be packed along with a game."""
    largest: int
    """The most cells that a packed game can need."""
    reals: bool


def _unpack(game: Game[Any], plan: Plan, place: int) -> None:
    for span in game._catalogue.state_spans:
        length = span.fixed + (span.stride and span.stride * peek(game, place + span.fixed - 1))
        copy_cells(game, span.start, game, place, length)
        place += length
    for start, length in plan.bot_cells:
        copy_cells(game, start, game, place, length)
        place += length


def _pack(game: Game[Any], plan: Plan, slot: int, slots: int, store: int, near: int) -> int:
    """Each game has `near` cells close to its neighbours', and further off the most that it can need."""
    needed = sum(length for _, length in control.state_runs(game)) + sum(length for _, length in plan.bot_cells)
    place = home = slot * near if needed <= near else slots * near + slot * plan.largest
    for start, length in control.state_runs(game):
        copy_cells(game, store + place, game, start, length)
        place += length
    for start, length in plan.bot_cells:
        copy_cells(game, store + place, game, start, length)
        place += length
    return home


def _take_actions(game: Game[Any], plan: Plan, slot: int, records: Any, masks: Any, log: Any) -> int:
    """Returns the seats, as bits, whose actions were masked out."""
    record, offenders = slot * (ACTIONS + len(plan.learners)), 0
    for learner, seat in enumerate(plan.learners):
        if control.decides(game, seat):
            entry, logged = records[record + ACTIONS + learner], records[record + LOGGED]
            if not (
                0 <= entry < game.menu_size and masks[(slot * len(plan.learners) + learner) * game.menu_size + entry]
            ):
                offenders |= 1 << seat
                continue
            if logged < LONGEST_LOG:
                log[logged * (len(log) // LONGEST_LOG) + slot] = entry
            records[record + LOGGED] = logged + 1
            if game.simultaneous:
                game.seat = seat
            control.submit(game, seat, game.action_at(entry))
    return offenders


def _asks_a_learner(game: Game[Any], plan: Plan) -> bool:
    return any(control.decides(game, seat) for seat in plan.learners)


def _show(
    game: Game[Any], seats: Seats, plan: Plan, slot: int, status: int, table: Any, sights: Any, masks: Any, width: int
) -> None:
    for learner, seat in enumerate(plan.learners):
        row, menu = slot * len(plan.learners) + learner, game.menu_size
        if game._catalogue.hides:
            view = elsewhere(game, seats[seat].world)
            control.copy_view(view, game, seat)
            encode(view, seat, table, sights, row * width, plan.reals)
        else:
            encode(game, seat, table, sights, row * width, plan.reals)
        for entry in range(row * menu, (row + 1) * menu):
            masks[entry] = status != WAITING
        if status == WAITING and control.decides(game, seat):
            mark_options(game, seat, masks, row * menu)


def advance(
    first: Game[Any],
    seats: Seats,
    plan: Plan,
    records: Any,
    table: Any,
    sights: Any,
    masks: Any,
    payoffs: Any,
    log: Any,
    store: int,
    near: int,
    start: int,
    end: int,
    hosted_only: int,
) -> None:
    """Steps each game from `start` up to `end`, or begins its slot's next game if it had ended."""
    learners = len(plan.learners)
    slots = len(payoffs) // learners
    width = len(sights) // len(payoffs)
    for slot in range(start, end):
        record = slot * (ACTIONS + learners)
        before = records[record + STATUS]
        if hosted_only and before != HOSTED:
            continue
        game, offenders = elsewhere(first, slot * plan.stride), 0
        records[record + STATUS] = BUSY
        if before == ENDED:
            records[record + INDEX] += slots
            records[record + LOGGED] = 0
            begin_game(game, seats, records[record + SEED], records[record + INDEX])
        elif not plan.stride:
            _unpack(game, plan, store + records[record + HOME])
        if before == WAITING:
            offenders = _take_actions(game, plan, slot, records, masks, log)
        answered = before != ENDED
        while not (game.over or offenders) and (answered or not needs_outside(game, seats)):
            ask_bots(game, seats)
            control.step(game)
            answered = False
        if offenders or (game.over and (before == UNTOLD or records[record + LOGGED])):
            status = ENDED
        else:
            status = UNTOLD if game.over else WAITING if _asks_a_learner(game, plan) else HOSTED
        if status != HOSTED:
            _show(game, seats, plan, slot, status, table, sights, masks, width)
        for learner, seat in enumerate(plan.learners):
            payoffs[slot * learners + learner] = game.payoff(seat) if status == ENDED and not offenders else 0.0
        if not plan.stride and status != ENDED:
            records[record + HOME] = _pack(game, plan, slot, slots, store, near)
        records[record + OUTCOME] = game.outcome if status == ENDED else Outcome.PLAYING
        records[record + OFFENDERS], records[record + SEAT] = offenders, game.seat
        records[record + STATUS] = status
