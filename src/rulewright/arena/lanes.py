"""The compiled games of one seating, with the quick way to send their views."""

from __future__ import annotations

import threading
from array import array
from functools import cached_property

from rulewright.arena.views import pack_views
from rulewright.compiler import Buffer, FaultError, Routine
from rulewright.engine.variant import Variant
from rulewright.engine.world import allocate
from rulewright.runner.batch import Batch
from rulewright.runner.table import Table


class ViewPacker:
    """It is compiled when first needed, which it never is if every bot observes."""

    def __init__(self, variant: Variant) -> None:
        self._variant, self._lock = variant, threading.Lock()

    @cached_property
    def _routine(self) -> Routine:
        return Routine(self._variant.catalogue, pack_views, Buffer("q"), Buffer("q"), int).load()

    def routine(self) -> Routine:
        with self._lock:
            return self._routine


class Lane(Batch):
    def __init__(self, table: Table, slots: int, packer: ViewPacker) -> None:
        self._packer = packer
        super().__init__(table, slots, both=True)

    def _allocate(self) -> None:
        super()._allocate()
        self._packed = allocate(1 << 12)

    def packed_views(self, slots: list[int], seat: int, lists: bool) -> memoryview:
        """They last until the next call. Where listing fails, the bot is left to find that out for itself."""
        start, stride = self.table.seats[seat].world, self.table.stride
        places = array("q", [start + slot * stride for slot in slots])
        try:
            while (end := self._packer.routine()(self.cells, places, self._packed, lists)) < 0:
                self._packed = allocate(4 * len(self._packed))
        except FaultError:
            return self.packed_views(slots, seat, False)
        return self._packed[:end]
