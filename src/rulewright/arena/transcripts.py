"""Every action that an entrant gave, so that any game can be shown again without running the entrant."""

from __future__ import annotations

import zlib
from array import array
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from rulewright.engine.errors import IllegalActionError, PlayError
from rulewright.runner.match import Match


@dataclass
class Transcript:
    slots: array[int] = field(default_factory=lambda: array("q"))
    """For each action, its game's place in the leg. -1 where the bot gave none."""
    cells: bytearray = field(default_factory=bytearray)

    def actions(self, slot: int) -> deque[list[int]]:
        if not self.slots:
            return deque()
        rows = np.frombuffer(self.cells, np.int64).reshape(len(self.slots), -1)
        return deque(rows[np.frombuffer(self.slots, np.int64) == slot].tolist())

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

    def __init__(self, seat: int, cells: list[int]) -> None:
        super().__init__(seat, cells)
        self.seat, self.cells = seat, cells


def play_out(match: Match, actions: Mapping[int, deque[list[int]]]) -> Match:
    """Gives each seat its actions in order, until the game ends or one has no more. Raises RefusedError."""
    while not match.run().game.over and all(actions[seat] for seat in match.waiting()):
        for seat in match.waiting():
            cells = actions[seat].popleft()
            try:
                match.submit_cells(seat, cells)
            except (IllegalActionError, PlayError):
                raise RefusedError(seat, cells) from None
        match.step()
    return match
