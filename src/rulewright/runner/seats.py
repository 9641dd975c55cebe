"""The compiled code that seats bots at a game. A tool's own routines are built from these functions.

A bot that is not trusted lives in a memory of its own, beside the game's, and is shown its view there.
It has no way to reach the real game.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from rulewright.engine import control
from rulewright.engine.bots import relay
from rulewright.engine.dice import derive, stream
from rulewright.engine.game import Game
from rulewright.engine.machine import elsewhere, renew, view_at


@dataclass(frozen=True)
class Seat:
    number: int
    bot: Any
    """The bot's class, or None if the seat's actions come from outside the compiled code."""
    world: int
    """Where the seat's own memory starts, counted from the game's. 0 if it has none."""
    at: int
    """The bot's address in that memory."""
    observes: bool


Seats = tuple[Seat, ...]


def world_of(game: Game[Any], seat: Seat) -> Game[Any]:
    return elsewhere(game, seat.world) if seat.world else game


def bot_of(game: Game[Any], seat: Seat) -> Any:
    return view_at(seat.bot, world_of(game, seat), seat.at)


def begin_bot(game: Game[Any], seat: Seat, key: int) -> None:
    bot = bot_of(game, seat)
    bot.dice.seed(key)
    renew(bot)
    bot.prepare()


def begin_bots(game: Game[Any], seats: Seats, seed: int, index: int) -> None:
    for seat in seats:
        if seat.bot is not None:
            begin_bot(game, seat, stream(seed, index, seat.number + 1))


@relay
def decide(game: Any, seat: Seat) -> None:
    """Has the seat's bot choose. The action is left in `game._chosen`, not yet submitted."""
    bot = bot_of(game, seat)
    if seat.observes:
        game._chosen[seat.number] = bot._choose_for_engine(game.observe(seat.number))
    elif seat.world:
        view = world_of(game, seat)
        control.copy_view(view, game, seat.number)
        view.dice.seed(derive(bot.dice._state, view.turns))
        game._chosen[seat.number] = bot._choose_for_engine(view)
    else:
        if game.simultaneous:
            game.seat = seat.number
        game._chosen[seat.number] = bot._choose_for_engine(game)
        if game.simultaneous:
            game.seat = 0


def needs_outside(game: Game[Any], seats: Seats) -> bool:
    for seat in seats:
        if seat.bot is None and control.decides(game, seat.number):
            return True
    return False


def ask_bots(game: Game[Any], seats: Seats) -> None:
    """Every bot that must decide now submits its action."""
    for seat in seats:
        if seat.bot is not None and control.decides(game, seat.number):
            decide(game, seat)
            control.check(game, seat.number, game._chosen[seat.number])
