"""Moves a character: at once, or square by square if any rule or thing could notice its steps."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rulewright.chronicle.rules import using
from rulewright.chronicle.rules.events import LYING, MOVE, STEP, TurnEvent
from rulewright.chronicle.rules.squares import NOWHERE, Square, distance
from rulewright.engine.machine import address

if TYPE_CHECKING:
    from rulewright.chronicle.rules.character import Character

JUMP = 0
"""As a number of steps: it touches no square but the one that it lands on."""


def move(mover: Character, square: Square, chosen: bool, most_steps: int) -> bool:
    """Publishes one MOVE. A move that an override has sent elsewhere is a jump."""
    game = mover.game
    event = game.begin(MOVE, mover, mover if chosen else mover._cause(None), distance(mover.square, square))
    event.square, event.chosen = square, chosen
    if game.queue.permits(event) and chosen and game.is_free(event.square):
        using.pay_for_walk(mover, event.square)
    start = mover.square
    if not event.cancelled and mover.alive and game.is_free(event.square):
        if _steps_are_noticed(mover):
            _go_step_by_step(mover, event, most_steps if event.square == square else JUMP)
        else:
            stand_on(mover, event.square)
    if mover.square == start:
        event.cancel()
    else:
        event.square, event.amount = mover.square, distance(start, mover.square)
    return game.queue.finish(event)


def swap(one: Character, other: Character) -> bool:
    game, here, there = one.game, one.square, other.square
    first = game.begin(MOVE, one, one._cause(None), distance(here, there))
    first.square = there
    if game.queue.permits(first):
        second = game.begin(MOVE, other, first.source, first.amount)
        second.square = here
        if game.queue.permits(second) and one.alive and other.alive:
            one.square, other.square = other.square, one.square
            if _steps_are_noticed(one):
                _arrive(one, _begin_step(one, first, one.square))
                _arrive(other, _begin_step(other, second, other.square))
        else:
            first.cancelled = second.cancelled = True
        game.queue.finish(second)
    return game.queue.finish(first)


def _steps_are_noticed(mover: Character) -> bool:
    return mover.game.queue.is_awaited(STEP) or mover.game.queue.is_awaited(LYING)


def stand_on(mover: Character, square: Square) -> None:
    mover.game._flip(mover.square)
    mover.square = square
    mover.game._flip(square)


def _go_step_by_step(mover: Character, move: TurnEvent, most_steps: int) -> None:
    """The way is found afresh for each step, since whatever noticed the last may have changed the board."""
    game, goal, steps_left = mover.game, move.square, most_steps
    game._halted &= ~mover.bit
    while mover.square != goal:
        start = mover.square
        square = goal if most_steps == JUMP else game.paths.first_step(start, goal, steps_left)
        if square == NOWHERE or not game.is_free(square):
            break
        step = _begin_step(mover, move, square)
        goes_on = game.queue.permits(step) and mover.alive and mover.square == start and not game._halted & mover.bit
        if goes_on and game.is_free(square):
            stand_on(mover, square)
        else:
            step.cancel()
        if not _arrive(mover, step) or not mover.alive or mover.square != square or game._halted & mover.bit:
            break
        steps_left -= 1
    game._halted &= ~mover.bit


def _begin_step(mover: Character, move: TurnEvent, square: Square) -> TurnEvent:
    step = mover.game.begin(STEP, mover, move.source, distance(mover.square, square))
    step.square, step.chosen = square, move.chosen
    return step


def _arrive(mover: Character, step: TurnEvent) -> bool:
    """Tells the things on its new square, and then the rules that are on STEP. False if the step was cancelled."""
    queue, square = mover.game.queue, mover.square
    laid_before = queue.next_address()
    for thing in mover.game._things():
        due = not step.cancelled and mover.alive and mover.square == square
        if due and thing._square == square and address(thing) < laid_before:
            outer, acts = queue.enter(thing, "on_enter")
            thing.on_enter(mover)
            queue.leave(thing, outer, acts)
    return queue.finish(step)
