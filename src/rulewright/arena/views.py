"""A seat's copy of a game, on its way to a Python entrant's process.

Listing the legal actions is most of the work of a simple bot, and is slow in a large game. So once a bot has asked
for them, the runner lists them in compiled code and sends them along.
"""

from __future__ import annotations

from array import array
from collections.abc import Iterator
from typing import Any

from rulewright.engine import control
from rulewright.engine.game import Game
from rulewright.engine.machine import address, elsewhere, peek
from rulewright.engine.packing import pack, packed_size
from rulewright.engine.variant import Variant

_UNLISTED = -1
_MOST_ACTIONS_KEPT = 100_000


def pack_view(view: Any, lists: int, into: Any, at: int) -> int:
    """The state, the number of options, their entries, and their actions' cells. Returns the end, or -1 if full."""
    if at + packed_size(view) >= len(into):
        return -1
    at = pack(view, into, at)
    into[at] = _UNLISTED
    if not lists:
        return at + 1
    view.list_options()
    count, width = len(view._options), int(view._catalogue.action.size)
    if at + count * (1 + width) >= len(into):
        return -1
    into[at] = count
    for place in range(count):
        into[at + 1 + place] = view._options[place]
        view._chosen[0] = view.action_at(view._options[place])
        for cell in range(width):
            into[at + 1 + count + place * width + cell] = peek(view, address(view._chosen) + cell)
    return at + 1 + count * (1 + width)


def pack_views(first: Any, places: Any, into: Any, lists: int) -> int:
    """Of the copies that begin so many cells after `first`."""
    at = 0
    for row in range(len(places)):
        at = pack_view(elsewhere(first, places[row]), lists, into, at)
        if at < 0:
            break
    return at


class Views:
    """The entrant's end. It takes over `list_options` and `action_at`, while the view is as it was sent."""

    def __init__(self, variant: Variant) -> None:
        self.wants_options = False
        self._view, self._catalogue = variant.empty(), variant.catalogue
        self._cells = self._view._world.cells
        self._sent: list[tuple[bytes, memoryview]] = []
        """Each run of the state as it came, and where it lies."""
        self._entries, self._action_cells = memoryview(array("q")), b""
        self._places: dict[int, int] = {}
        self._actions: dict[bytes, Any] = {}
        self._take_over(variant.game_class)

    def _is_as_sent(self, game: Any) -> bool:
        if game is not self._view or not self._sent:
            return False
        for sent, now in self._sent:
            if not sent.startswith(now):  # The quickest comparison of memory that Python has.
                return False
        return True

    def _take_over(self, cls: Any) -> None:
        list_options, action_at = cls.list_options, cls.action_at
        width = 8 * self._catalogue.action.size

        def listed(game: Any) -> None:
            self.wants_options |= game is self._view
            if not self._is_as_sent(game):
                list_options(game)
                return
            at, count = address(game._options), len(self._entries)
            self._cells[at], self._cells[at + 1 : at + 1 + count] = count, self._entries
            self._places = dict(zip(self._entries.tolist(), range(0, count * width, width), strict=True))

        def looked_up(game: Any, index: int) -> Any:
            if (place := self._places.get(index)) is None or not self._is_as_sent(game):
                return action_at(game, index)
            if (action := self._actions.get(cells := self._action_cells[place : place + width])) is None:
                action = self._actions[cells] = self._catalogue.action.assemble(game._world, array("q", cells).tolist())
            return action

        cls.list_options = listed
        if action_at is not Game.action_at:
            cls.action_at = looked_up

    def each_in(self, packed: memoryview) -> Iterator[Any]:
        """The one view, as each of these in turn."""
        cells, at, width = self._cells, 0, self._catalogue.action.size
        if len(self._actions) > _MOST_ACTIONS_KEPT:
            self._actions.clear()
        while at < len(packed):
            runs = []
            for start, fixed, stride, _ in self._catalogue.state_spans:
                length = fixed + stride * packed[at + fixed - 1]
                cells[start : start + length] = packed[at : (at := at + length)]
                runs.append((start, start + length))
            count, at = packed[at], at + 1
            self._sent, self._places = [], {}
            if count != _UNLISTED:
                self._entries = packed[at : (at := at + count)]
                self._action_cells = packed[at : (at := at + count * width)].tobytes()
                self._sent = [(part.tobytes(), part) for part in self._without_dice(runs)]
            control.begin_step(self._view)
            yield self._view

    def _without_dice(self, runs: list[tuple[int, int]]) -> Iterator[memoryview]:
        """The view's dice are seeded after it has come, and no listing may use them."""
        dice = address(self._view.dice)
        for start, end in runs:
            if start <= dice < end:
                yield from (self._cells[start:dice], self._cells[dice + 1 : end])
            else:
                yield self._cells[start:end]
