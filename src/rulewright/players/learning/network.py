"""Runs a small network on a game, compiled.

The first layer sums a row for each input. Pooled entities are each summed apart, with the rules that they own, and
then added up by side. The last layer gives every seat's payoff to come, and how much better each action is than others.
"""

from __future__ import annotations

import math
from typing import Any, ClassVar

from rulewright.engine import control, shapes
from rulewright.engine.bots import Bot
from rulewright.engine.dice import mix
from rulewright.engine.game import Game
from rulewright.engine.machine import Static, address, load, lowest_bit, peek, view_at, wrapping_add
from rulewright.engine.sequences import Array, List
from rulewright.engine.state import Scratch, size
from rulewright.engine.vectors import add_rectified, dot
from rulewright.players.imagining import list_legal
from rulewright.players.learning import inputs as codes
from rulewright.players.learning.bases import BITS_AT, EXACT, number_row
from rulewright.players.learning.inputs import CELL, EXTRA, INSTRUCTION, MOST_GROUPS, ROW, USUAL, WHAT, Home
from rulewright.players.learning.models import SECOND_WIDTH, WIDTHS
from rulewright.players.payoffs import estimate_of, result_of

WIDEST, FINENESS = max(WIDTHS), 1 << 12
MOST_INPUTS, MOST_OF_ENTITY = 4_096, 192
"""In one position, of the game and of each pooled entity. Any more are left out."""
WHOLE_GAME, OWN_SIDE, OTHERS, POOLS = range(4)
# The settings. The first four are where each layer begins in the weights. The last two are sizes, as payoffs: of
# advantages, and of a search's exploration.
FIRST_AT, SECOND_AT, VALUES_AT, ADVANTAGES_AT, MENU, BANKS, TEMPERATURE, TRUST, SPREAD, REACH, SETTINGS = range(11)


class Network(Bot[Game[Any], Any]):
    _table: ClassVar[Any]
    _weights: ClassVar[Any]
    _settings: ClassVar[Any]
    """These three are Shared."""
    _width: ClassVar[int] = WIDEST
    _pooled: ClassVar[Any] = None
    _extras: ClassVar[bool] = False
    _pooled_extras: ClassVar[bool] = False
    _advises: ClassVar[bool] = True
    _mixes: ClassVar[bool] = False
    _estimated: ClassVar[bool] = False

    _recent: Array[int] = size(control.MOST_SEATS)
    """Each seat's own last entries, a byte for each. Only where seats mix."""

    _found: Scratch[Array[int]] = size(MOST_INPUTS + MOST_GROUPS * MOST_OF_ENTITY)
    """The inputs' rows, by group. Group 0 is the game, and then there is one for each pooled entity."""
    _ends: Scratch[Array[int]] = size(MOST_GROUPS)
    _groups: Scratch[int]
    _pools: Scratch[Array[int]] = size(MOST_GROUPS)
    """The pool that each group is added to, or -1."""
    _viewer: Scratch[int]
    _sums: Scratch[Array[float]] = size(POOLS * WIDEST + 1)
    _active: Scratch[Array[int]] = size(POOLS * WIDEST + 1)
    _hidden: Scratch[Array[float]] = size(SECOND_WIDTH)
    _odds: Scratch[List[int]] = size(1)

    def choose(self, view: Game[Any]) -> Any:
        """At random, for those that are seated only to be given memory."""
        list_legal(view)
        return control.action_at(view, view.seat, self.dice.choice(view._options))

    # What it gives

    def _think(self, view: Game[Any], seen: Static[bool]) -> None:
        """For `view.seat`. `seen`: this is a seat's view, of a game in which views are not whole."""
        self._read(view, seen)
        width, units = self._width, self._width * (POOLS if self._pooled is not None else 1)
        sums, hidden, weights, active = self._sums, self._hidden, self._weights, 0
        for unit in range(units):
            sums[unit] = 0.0
        for group in range(self._groups):
            if self._pools[group] >= 0:
                at, first = self._pools[group] * width, first_place(group)
                add_rectified(sums, at, self._width, weights, 0, self._found, first, self._ends[group] - first, None)
        sums[units] = 1.0  # The second layer's bias.
        for unit in range(units + 1):
            self._active[active] = unit
            active += sums[unit] > 0
        for unit in range(SECOND_WIDTH):
            hidden[unit] = 0.0
        add_rectified(hidden, 0, SECOND_WIDTH, weights, int(self._settings[SECOND_AT]), self._active, 0, active, sums)
        hidden[0] = 1.0  # The last layer's.

    def _advantage(self, entry: int) -> float:
        """After `_think`."""
        if not self._advises or entry >= self._settings[MENU]:
            return 0.0
        return dot(self._hidden, SECOND_WIDTH, self._weights, int(self._settings[ADVANTAGES_AT]) + entry * SECOND_WIDTH)

    def _draw(self, view: Game[Any]) -> int:
        """A legal entry, by softmax of the advantages. After `_think`."""
        list_legal(view)
        best = -math.inf
        for entry in view._options:
            best = max(best, self._advantage(entry))
        self._odds.clear()
        for entry in view._options:
            lead = (self._advantage(entry) - best) / self._settings[TEMPERATURE]
            self._odds.append(int(FINENESS * math.exp(max(-30.0, lead))))
        return view._options[self.dice.weighted(self._odds)]

    def _remember(self, seat: int, entry: int) -> None:
        self._recent[seat] = (self._recent[seat] << 8 | entry % 255 + 1) % (1 << 8 * codes.RECALLED)

    def _expected(self, view: Game[Any], seat: int) -> float:
        """A seat's payoff, after `_think` on a whole game."""
        row = self._viewer * view.seats + (seat - self._viewer) % view.seats
        to_come = dot(self._hidden, SECOND_WIDTH, self._weights, int(self._settings[VALUES_AT]) + row * SECOND_WIDTH)
        expected = self._banked(view, seat) + to_come
        if view._catalogue.scored:
            return expected
        return max(-0.999 if view.seats > 1 else 0.0, min(0.999, expected))  # No guess may pass a certain win.

    def _banked(self, view: Game[Any], seat: int) -> float:
        """What the seat has so far, or the game's own estimate. Only the rest need be learnt."""
        if self._estimated:
            return estimate_of(view, seat)
        if view._catalogue.own_payoff and self._settings[BANKS]:
            return control.payoff_of(view, seat)
        return control.reward_of(view, seat)

    def _worth(self, view: Game[Any], seat: int) -> float:
        if view.over:
            return result_of(view, seat)
        self._think(view, False)
        return self._expected(view, seat)

    def _uniform(self) -> float:
        return (self.dice.below(1 << 40) + 0.5) / (1 << 40)

    def _gumbel(self) -> float:
        return -math.log(-math.log(self._uniform()))

    # What it is shown

    def _read(self, view: Any, seen: Static[bool]) -> None:
        table = self._table
        sight = codes.SIGHTS + (codes.FOR_RULE + 2 * table[codes.KINDS] if seen else 0)
        self._viewer, self._ends[0], self._groups, self._pools[0] = view.seat, 0, 1, WHOLE_GAME
        if self._pooled is not None:
            self._read_pool(view, sight)
        self._run(view, table[sight + codes.FOR_SEAT + view.seat], 0, 0)
        if self._extras:
            self._note_extras(view.learning_inputs(), table[sight + codes.FOR_EXTRAS], 0)
        if view._catalogue.attaches:
            for rule in view._queue:
                place, home = divmod(self._entity(peek(view, address(rule) + 1)), 4)
                foreign = home == Home.SEAT and place != view.seat
                group = place + 1 if home == Home.POOL else 0
                if group < self._groups and self._pools[group] >= 0:
                    self._run(view, table[sight + codes.FOR_RULE + 2 * rule._number + foreign], address(rule), group)

    def _read_pool(self, view: Any, sight: int) -> None:
        table = self._table
        length = peek(view, table[codes.POOL_COUNTED]) if table[codes.POOL_COUNTED] else table[codes.POOL_LENGTH]
        self._groups = 1 + min(length, MOST_GROUPS - 1)
        for group in range(1, self._groups):
            self._ends[group] = first_place(group)
        for group in range(1, self._groups):
            at = table[codes.POOL_AT] + (group - 1) * table[codes.POOL_STRIDE]
            entity, self._pools[group] = view_at(self._pooled, view, at), -1
            if self._pooled_extras:
                extras = view.learning_inputs_of(entity)
                if extras is None:
                    continue
                self._note_extras(extras, table[sight + codes.FOR_POOLED_EXTRAS], group)
            self._pools[group] = OWN_SIDE if entity.owning_seat() == view.seat else OTHERS
            self._run(view, table[sight + codes.FOR_POOLED], at, group)

    def _entity(self, at: int) -> int:
        place = at - self._table[codes.ENTITIES_FROM]
        known = 0 <= place < self._table[codes.ENTITIES_COUNT]
        return int(self._table[self._table[codes.ENTITIES_AT] + place]) if known else 0

    def _run(self, view: Game[Any], at: int, origin: int, group: int) -> None:
        table, base = self._table, origin
        while True:
            what = table[at + WHAT]
            if what <= codes.MEMBER:
                cell = peek(view, base + table[at + CELL])
                if cell != table[at + USUAL]:
                    if what == codes.NUMBER:
                        self._note_number(table[at + ROW], cell, group)
                    elif 0 <= cell < table[at + EXTRA]:
                        self._note(table[at + ROW] + cell, group)
            elif what == codes.PATTERN:
                self._note_pattern(view, at, group)
            elif what == codes.STOP:
                return
            elif what == codes.ALWAYS:
                self._note(table[at + ROW], group)
            elif what == codes.IF_LONGER:
                if peek(view, base + table[at + CELL]) <= table[at + USUAL]:
                    at += INSTRUCTION * table[at + EXTRA]
            elif what == codes.FROM_END:
                base += (peek(view, base + table[at + CELL]) - table[at + USUAL]) * table[at + EXTRA]
            elif what == codes.FROM_START:
                base = origin
            else:
                self._note_other(view, at, base + table[at + CELL], group)
            at += INSTRUCTION

    def _note_pattern(self, view: Game[Any], at: int, group: int) -> None:
        table = self._table
        first, one, other, marks = table[at + CELL], table[at + USUAL], table[at + EXTRA] >> 4, table[at + EXTRA] & 15
        filling = 0
        for step in (0, one, other, one + other):
            mark = peek(view, first + step)
            filling = filling * marks + (mark if 0 <= mark < marks else marks - 1)
        if filling:
            self._note(table[at + ROW] + filling, group)

    def _note_hand(self, view: Game[Any], row: int, first: int, length: int, group: int) -> None:
        whole = 0
        for cell in range(first, first + length):
            value, earlier = peek(view, cell), 0
            whole = wrapping_add(whole, mix(wrapping_add(value, 1)))
            for other in range(first, cell):
                earlier += peek(view, other) == value
            if 0 < earlier <= codes.MOST_COUNTED:
                self._note(
                    row + codes.HAND_ROWS + value % codes.COUNTED_VALUES * codes.MOST_COUNTED + earlier - 1, group
                )
        self._note(row + whole % codes.HAND_ROWS, group)

    def _note_other(self, view: Game[Any], at: int, cell: int, group: int) -> None:
        what, row = self._table[at + WHAT], self._table[at + ROW]
        if what == codes.REAL:
            self._note_number(row, int(max(-1e9, min(1e9, 8 * load(shapes.REAL, view, cell)))), group)
        elif what == codes.RECENT:
            if entry := self._recent[view.seat] >> 8 * self._table[at + EXTRA] & 255:
                self._note(row + entry, group)
        elif what == codes.HAND:
            length = self._table[at + EXTRA] or peek(view, cell)
            self._note_hand(view, row, cell + self._table[at + USUAL], length, group)
        elif what == codes.JOINT:
            joint = 0
            for part in range(cell, cell + self._table[at + EXTRA]):
                joint = (joint * 37 + (peek(view, part) & 0xFFFF)) % codes.JOINT_ROWS
            self._note(row + joint, group)
        else:
            place, home = divmod(self._entity(peek(view, cell)), 4)
            if home == Home.POOL:
                self._note(row, place + 1 if place + 1 < self._groups else group)
            elif home != Home.NOWHERE:
                place = (place - view.seat) % view.seats if home == Home.SEAT else place
                self._note(row + place % codes.POINTER_ROWS, group)

    def _note_extras(self, values: Any, at: int, group: int) -> None:
        for value in values:
            if self._table[at + WHAT] == codes.NUMBER:
                self._note_number(self._table[at + ROW], int(value), group)
            at += INSTRUCTION

    def _note_number(self, row: int, value: int, group: int) -> None:
        self._note(row + number_row(value), group)
        bits = value if value >= EXACT else 0
        while bits:
            self._note(row + BITS_AT + lowest_bit(bits), group)
            bits &= bits - 1

    def _note(self, row: int, group: int) -> None:
        end = self._ends[group]
        if end < MOST_INPUTS + group * MOST_OF_ENTITY:
            self._found[end], self._ends[group] = row, end + 1


def first_place(group: int) -> int:
    """In `_found`."""
    return MOST_INPUTS + (group - 1) * MOST_OF_ENTITY if group else 0
