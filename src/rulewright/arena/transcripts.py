"""Every action that an entrant gave, so that any game can be shown again without running the entrant."""

from __future__ import annotations

import zlib
from array import array
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from rulewright.engine.errors import IllegalActionError, PlayError
from rulewright.runner.match import Match


@dataclass
class Transcript:
    slots: array[int] = field(default_factory=lambda: array("q"))
    """For each action, its game's place in the leg. -1 where the bot gave none."""
    cells: bytearray = field(default_factory=bytearray)

    def actions(self, slot: int) -> list[list[int]]:
        if not self.slots:
            return []
        rows = np.frombuffer(self.cells, np.int64).reshape(len(self.slots), -1)
        return list(rows[np.frombuffer(self.slots, np.int64) == slot].tolist())

    def last(self, slot: int) -> list[int]:
        width, row = len(self.cells) // len(self.slots), len(self.slots) - 1
        while self.slots[row] != slot:
            row -= 1
        return array("q", self.cells[row * width : (row + 1) * width]).tolist()

    def pack(self) -> bytes:
        """The count of actions, the bytes in a cell, and then the slots and the cells, compressed."""
        cells = np.frombuffer(self.cells, np.int64)
        narrow = cells.astype(np.int8)
        kept = narrow if np.array_equal(narrow, cells) else cells.astype("<i8")
        steps = np.diff(np.frombuffer(self.slots, np.int64), prepend=0).astype("<i2")
        head = len(self.slots).to_bytes(8, "little") + bytes([kept.itemsize])
        return head + zlib.compress(steps.tobytes() + kept.tobytes(), 1)

    @classmethod
    def unpack(cls, packed: bytes) -> Transcript:
        count, body = int.from_bytes(packed[:8], "little"), zlib.decompress(packed[9:])
        slots = np.frombuffer(body[: 2 * count], "<i2").astype(np.int64).cumsum()
        cells = np.frombuffer(body[2 * count :], f"<i{packed[8]}").astype(np.int64)
        return cls(array("q", slots.tobytes()), bytearray(cells.tobytes()))


class RefusedError(Exception):
    """The rules refused an action, or failed while they checked it."""

    def __init__(self, game: Any, seat: int, cells: list[int]) -> None:
        super().__init__(seat, cells)
        self.game, self.seat, self.cells = game, seat, cells


def answers(actions: Mapping[int, list[list[int]]]) -> Callable[[Match, int], bool]:
    """Submits a seat's next action, from all that each seat gave. False if it has no more. Raises RefusedError."""
    given: WeakKeyDictionary[Match, Counter[int]] = WeakKeyDictionary()

    def answer(match: Match, seat: int) -> bool:
        counts = given.setdefault(match, Counter())
        if counts[seat] >= len(actions[seat]):
            return False
        counts[seat] += 1
        try:
            match.submit_cells(seat, cells := actions[seat][counts[seat] - 1])
        except (IllegalActionError, PlayError):
            raise RefusedError(match.game, seat, cells) from None
        return True

    return answer
