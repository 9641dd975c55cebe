"""Plays one position forward again and again, on a seat's own copy of the game and with dice of its own."""

from __future__ import annotations

from typing import Any, ClassVar

from rulewright.engine import control
from rulewright.engine.bots import Bot
from rulewright.engine.dice import mix
from rulewright.engine.game import Game
from rulewright.engine.machine import peek, poke, wrapping_add, wrapping_multiply
from rulewright.engine.sequences import Array
from rulewright.engine.state import Scratch, size

_ODD = 0x2545F4914F6CDD1D


class Rehearsing(Bot[Game[Any], Any]):
    _deals: ClassVar[bool] = False
    """The game has Hidden fields, and no `imagine` to fill them."""

    _saved: Scratch[Array[int]] = size(1)
    """Each run of the state: its start, its length and its cells. A 0 ends them."""
    _weights: Scratch[Array[int]] = size(1)
    """A random number for each cell of a position, by which it counts towards the key."""
    _own_seat: Scratch[int]
    _luck: Scratch[int]

    def _save(self, view: Game[Any]) -> int:
        """Returns how many cells that took."""
        saved, end, self._own_seat = self._saved, 0, view.seat
        for start, length in control.state_runs(view):
            saved[end], saved[end + 1] = start, length
            for offset in range(length):
                saved[end + 2 + offset] = peek(view, start + offset)
            end += 2 + length
        saved[end] = 0
        if not self._weights[0]:
            for place in range(len(self._weights)):
                self._weights[place] = mix(wrapping_multiply(place + 1, _ODD)) | 1
        return end

    def _restore(self, view: Game[Any]) -> None:
        saved, at = self._saved, 0
        while saved[at]:
            start, length = saved[at], saved[at + 1]
            for offset in range(length):
                poke(view, start + offset, saved[at + 2 + offset])
            at += 2 + length

    def _imagine(self, view: Game[Any], luck: int) -> None:
        """Goes back to the saved position, and draws afresh all that the seat cannot see."""
        self._luck = luck
        if self._deals:
            self._deal(view)
        else:
            self._restore(view)
            view.dice.seed(luck)
            view.imagine(self._own_seat)
        self._reseed(view)
        view.seat = 0 if view.simultaneous else self._own_seat

    def _deal(self, view: Game[Any]) -> None:
        """The unseen cells are left as a new game would have them."""
        control.reset(view, self._luck)
        saved, at = self._saved, 0
        while saved[at]:
            start, length = saved[at], saved[at + 1]
            for offset in range(length):
                if not _is_unseen(view, start + offset, self._own_seat):
                    poke(view, start + offset, saved[at + 2 + offset])
            at += 2 + length

    def _key(self, view: Game[Any]) -> int:
        """The same for positions that the seat to decide cannot tell apart by their fields."""
        key, place = 0, 0
        for start, length in control.position_runs(view):
            key = wrapping_add(key, self._weighed(view, start, start + length, place - start))
            if view._catalogue.hides:
                for at, cells, knower in view._catalogue.hidden:
                    if knower != view.seat:
                        unseen = self._weighed(view, max(at, start), min(at + cells, start + length), place - start)
                        key = wrapping_add(key, wrapping_multiply(unseen, -1))
            place += length
        return mix(key)

    def _weighed(self, view: Game[Any], start: int, end: int, shift: int) -> int:
        total = 0
        for at in range(start, end):
            cell = peek(view, at)
            # Folding lets the high bits of a mask or a float reach more of the sum than its top.
            total = wrapping_add(total, wrapping_multiply(cell ^ cell >> 32 & 0x7FFFFFFF, self._weights[at + shift]))
        return total

    def _play(self, view: Game[Any], action: Any) -> None:
        """Takes the action of `view.seat`. When seats choose at once they come here in order, and the last steps."""
        view._chosen[view.seat] = action
        if view.simultaneous and view.seat + 1 < view.seats:
            view.seat += 1
            return
        turns = view.turns
        control.step(view)
        if view.turns != turns:
            self._reseed(view)

    def _reseed(self, view: Game[Any]) -> None:
        """Each turn has a stream of its own, so simulations with the same luck stay alike after they part."""
        view.dice.seed(wrapping_add(self._luck, wrapping_multiply(view.turns + 1, _ODD)))


def _is_unseen(view: Game[Any], cell: int, seat: int) -> bool:
    for at, cells, knower in view._catalogue.hidden:
        if at <= cell < at + cells and knower != seat:
            return True
    return False
