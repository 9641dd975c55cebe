"""What a seat knows: its view of the game now, and a key for all that it has seen and done.

The key is a 64-bit digest of the seat's view after every step, the actions that it was told of, and the events that
it heard. So recall is perfect, whatever the rules have cleared since. Keys are kept only in a mode that `recalls`.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from rulewright.engine import questions
from rulewright.engine.dice import mix
from rulewright.engine.machine import address, clear_cells, is_compiled, peek, poke, wrapping_add
from rulewright.engine.packing import pack_at, position_runs, state_runs, unpack_from
from rulewright.engine.rules import Rule, TurnEvent, owner_of, target_of

if TYPE_CHECKING:
    from rulewright.engine.game import Game

# Each kind of news is marked, so that no two series of them run together.
_VIEW, _ACTION, _EVENT, _ANSWER = 1, 2, 3, 4
_ODD = 0x2545F4914F6CDD1D


def information_key(game: Game[Any], seat: int) -> int:
    """Equal for two games exactly when the seat cannot tell them apart. A view has its own seat's key alone."""
    return peek(game, address(game._keys) + seat)


def view_key(game: Game[Any], seat: int) -> int:
    """A digest of what the seat can see of the position now, with no memory. It works in any mode."""
    return _digest_view(game, seat, False)


def hide(game: Game[Any], seat: int) -> None:
    """Takes out of a game all that the seat cannot see."""
    for start, length, knower in game._catalogue.hidden:
        if knower != seat:
            clear_cells(game, start, length)
    if questions.is_waiting(game):
        questions.hide(game, seat)
    if game._catalogue.hides_rules:
        _hide_rules(game, seat)
    game.seat = seat if game.simultaneous else game.seat
    game.conceal(seat)


def _hide_rules(game: Game[Any], seat: int) -> None:
    moved = not questions.is_waiting(game)
    for rule in game._queue:
        unseen = seat_of_owner(rule) != seat
        if (rule._hidden and unseen) or (rule.holder is not None and rule.holder.ended):
            game._queue.discard(rule)
            moved = True
        elif unseen:
            for offset in rule._hidden_cells:
                poke(game, address(rule) + offset, 0)
    if moved or game._queue.has_ended_in_secret():
        if questions.is_waiting(game):  # The suspended rule knows where the others lay.
            questions.drop_locals(game)
        game._queue.tidy()


def seat_of_owner(rule: Rule[Any]) -> int | None:
    owner = owner_of(rule)
    return None if owner is None else owner.owning_seat()


def keep_own_key(view: Game[Any], seat: int) -> None:
    for other in range(view._keys.capacity):
        if other != seat:
            poke(view, address(view._keys) + other, 0)


# Keeping the keys


def forget(game: Game[Any]) -> None:
    for seat in range(game._keys.capacity):
        poke(game, address(game._keys) + seat, seat)


def hear_action(game: Game[Any], actor: int, secret: bool) -> None:
    width = game._catalogue.action.size
    digest = _digest(game, _fold(_ACTION, actor), address(game._chosen) + actor * width, width)
    for seat in range(game.seats):
        if seat == actor or not (secret or game._chooses_unseen()):
            _learn(game, seat, digest)


def hear_answer(game: Game[Any], actor: int, code: int, secret: bool) -> None:
    for seat in range(game.seats):
        if seat == actor or not (secret or game._chooses_unseen()):
            _learn(game, seat, _fold(_fold(_ANSWER, actor), code))


def hear_event(game: Game[Any], event: TurnEvent[Any]) -> None:
    """A seat learns only what the event's sentence tells."""
    digest = _fold(_EVENT, event.cancelled)
    for offset in game._catalogue.told_cells[peek(game, address(event))]:
        digest = _fold(digest, peek(game, address(event) + offset))
    target = target_of(event)
    for seat in range(game.seats):
        told = not event.type.private or (target is not None and target.owning_seat() == seat)
        if told and not game._hides_event(event, seat):
            _learn(game, seat, digest)


def look(game: Game[Any]) -> None:
    digest = 0
    for seat in range(game.seats):
        if seat == 0 or game._catalogue.hides:
            digest = _digest_view(game, seat, True)
        _learn(game, seat, digest)


def _learn(game: Game[Any], seat: int, digest: int) -> None:
    poke(game, address(game._keys) + seat, _fold(information_key(game, seat), digest))


def _digest_view(game: Game[Any], seat: int, with_history: bool) -> int:
    if not game._catalogue.hides:
        return _digest_state(game, with_history)
    # The game is put aside, hidden in place, and put back: there may be no second memory to make a view in.
    pack_at(game, game._catalogue.spare_start)
    if is_compiled():
        hide(game, seat)
    else:
        with game._world.unrecorded():
            hide(game, seat)
    digest = _digest_state(game, with_history)
    unpack_from(game, game._catalogue.spare_start)
    return digest


def _digest_state(game: Game[Any], with_history: bool) -> int:
    digest = _VIEW
    if with_history:
        for start, length in state_runs(game):
            digest = _fold(digest, _sum_mixed(game, start, length, address(game.dice)))
    else:
        for start, length in position_runs(game):
            digest = _fold(digest, _sum_mixed(game, start, length, 0))
    return digest


def _sum_mixed(game: Game[Any], start: int, length: int, left_out: int) -> int:
    """No cell waits for the one before, as it does in `_digest`, so the processor works on several at once."""
    total, salt = 0, 0
    for at in range(start, start + length):
        salt = wrapping_add(salt, _ODD)
        total = wrapping_add(total, mix(wrapping_add(salt, 0 if at == left_out else peek(game, at))))
    return total


def _digest(game: Game[Any], digest: int, start: int, length: int) -> int:
    for at in range(start, start + length):
        digest = _fold(digest, peek(game, at))
    return digest


def _fold(digest: int, cell: int) -> int:
    return wrapping_add(mix(wrapping_add(digest, _ODD)), cell)
