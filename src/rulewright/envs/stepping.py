"""The compiled call behind every environment: it takes the learners' actions, plays on, and writes what they see."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from rulewright.engine import control
from rulewright.engine.dice import stream
from rulewright.engine.game import Game
from rulewright.engine.layout import Span
from rulewright.engine.machine import copy_cells, elsewhere, peek
from rulewright.engine.outcomes import Outcome
from rulewright.engine.packing import pack_at, packed_size, unpack_from
from rulewright.envs.observations import check_bounds, mark_options, observe
from rulewright.runner import stepper
from rulewright.runner.seats import Seats, begin_bots

# The record kept for each game. The game after number INDEX is INDEX + SKIP. OFFENDERS and DECIDERS are seats, as bits.
STATUS, SEED, INDEX, SKIP, HOME, LOGGED, OFFENDERS, DECIDERS, RECORD = range(9)
ENDED, WAITING, UNTOLD, HOSTED, RESET, BUSY = range(6)
"""UNTOLD: over before any learner has acted. HOSTED: only Python bots must decide. BUSY: left so by a fault."""
EVERY = -1
# The rows of results, with a byte for each game.
TERMINATED, TRUNCATED, FORFEITED, OUTCOME, RESULTS = range(5)
LONGEST_LOG = 4096
_CHECKED_EVERY = 16
"""Of many games, a few are enough to notice that the bounds are too narrow."""


@dataclass(frozen=True)
class Layout:
    """Who learns, and where the games lie. It is compiled in."""

    learners: tuple[int, ...]
    stride: int
    """From one game's memory to the next. With 0, all are played in one, and kept packed in between."""
    opening: int
    """Where they are packed, a memory for the first position lies this far on."""
    bot_spans: tuple[Span, ...]
    """What must be packed along with a game."""
    largest: int
    """The most cells that a packed game can need."""
    reals: bool


def span_length(game: Game[Any], span: Span, at: int) -> int:
    return span.fixed + (span.stride and span.stride * peek(game, at + span.fixed - 1))


def _unpack(game: Game[Any], layout: Layout, at: int) -> None:
    at = unpack_from(game, at)
    for span in layout.bot_spans:
        length = span_length(game, span, at)
        copy_cells(game, span.start, game, at, length)
        at += length


def _pack(game: Game[Any], layout: Layout, slot: int, slots: int, store: int, near: int) -> int:
    """Each game has `near` cells close to its neighbours', and further off the most that it can need."""
    needed = packed_size(game)
    for span in layout.bot_spans:
        needed += span_length(game, span, span.start)
    home = slot * near if needed <= near else slots * near + slot * layout.largest
    at = pack_at(game, store + home)
    for span in layout.bot_spans:
        length = span_length(game, span, span.start)
        copy_cells(game, at, game, span.start, length)
        at += length
    return home


def _begin(game: Game[Any], seats: Seats, layout: Layout, seed: int, index: int, kept: bool) -> bool:
    if layout.stride:
        stepper.start(game, seats, seed, index)
        return False
    kept = stepper.open_game(game, elsewhere(game, layout.opening), stream(seed, index, 0), kept)
    begin_bots(game, seats, seed, index)
    return kept


def _take_actions(game: Game[Any], layout: Layout, slot: int, slots: int, records: Any, masks: Any, log: Any) -> int:
    """Returns the seats, as bits, whose actions were masked out. The actions lie after the records."""
    offenders = 0
    for learner, seat in enumerate(layout.learners):
        if control.decides(game, seat):
            row = slot * len(layout.learners) + learner
            entry, logged = records[slots * RECORD + row], records[slot * RECORD + LOGGED]
            if not (0 <= entry < control.menu_size(game) and masks[row * control.menu_size(game) + entry]):
                offenders |= 1 << seat
                continue
            if logged < LONGEST_LOG:
                log[logged * slots + slot] = entry
            records[slot * RECORD + LOGGED] = logged + 1
            control.submit_entry(game, seat, entry)
    return offenders


def _deciding_learners(game: Game[Any], layout: Layout) -> int:
    deciders = 0
    for seat in layout.learners:
        if control.decides(game, seat):
            deciders |= 1 << seat
    return deciders


def _show(
    game: Game[Any],
    seats: Seats,
    layout: Layout,
    slot: int,
    status: int,
    table: Any,
    bounds: Any,
    sights: Any,
    masks: Any,
) -> None:
    width, menu = len(bounds) // 2, control.menu_size(game)
    for learner, seat in enumerate(layout.learners):
        row = slot * len(layout.learners) + learner
        used = observe(game, seats[seat], table, sights, row * width, layout.reals)
        if layout.stride or slot % _CHECKED_EVERY == 0:
            check_bounds(table, bounds, sights, row * width, used)
        for entry in range(row * menu, (row + 1) * menu):
            masks[entry] = status != WAITING
        if status == WAITING and control.decides(game, seat):
            mark_options(game, seat, masks, row * menu)


def _pay(game: Game[Any], layout: Layout, slot: int, begun: bool, over: bool, rewards: Any) -> None:
    """The second half of `rewards` has what has been paid so far. What comes before a first action is paid with it."""
    for learner, seat in enumerate(layout.learners):
        row, paid = slot * len(layout.learners) + learner, len(rewards) // 2
        total = 0.0 if begun else control.payoff_of(game, seat) if over else control.reward_of(game, seat)
        if game._catalogue.rewards:
            rewards[row] = 0.0 if begun else total - rewards[paid + row]
            rewards[paid + row] = total
        else:
            rewards[row] = total


def advance(
    first: Game[Any],
    seats: Seats,
    layout: Layout,
    records: Any,
    table: Any,
    bounds: Any,
    masks: Any,
    rewards: Any,
    results: Any,
    log: Any,
    store: int,
    near: int,
    most_actions: int,
    sights: Any,
    start: int,
    end: int,
    only: int,
) -> None:
    """Steps each game from `start` up to `end`, or begins its slot's next game if it had ended.

    Unless `only` is EVERY, it moves just the games of that status. With RESET the others are shown again.
    """
    slots, kept = len(results) // RESULTS, False
    for slot in range(start, end):
        record = slot * RECORD
        before = status = records[record + STATUS]
        moves = only == EVERY or only == before
        if only == HOSTED and not moves:
            continue
        game, offenders = elsewhere(first, slot * layout.stride), 0
        begins = moves and (before == ENDED or before == RESET)
        records[record + STATUS] = BUSY
        if begins:
            records[record + INDEX] += records[record + SKIP]
            records[record + LOGGED] = 0
            kept = _begin(game, seats, layout, records[record + SEED], records[record + INDEX], kept)
        elif not layout.stride:
            _unpack(game, layout, store + records[record + HOME])
        if moves:
            if before == WAITING:
                offenders = _take_actions(game, layout, slot, slots, records, masks, log)
            if not offenders:
                stepper.advance(game, seats, not begins)
            logged, deciders = records[record + LOGGED], _deciding_learners(game, layout)
            cut_short = logged >= most_actions and deciders != 0 and not (game.over or offenders)
            if offenders or cut_short or (game.over and (before == UNTOLD or logged)):
                status = ENDED
            else:
                status = UNTOLD if game.over else WAITING if deciders else HOSTED
            outcome = game.outcome if status == ENDED else Outcome.PLAYING
            outcome = Outcome.UNFINISHED if cut_short else outcome
            results[TERMINATED * slots + slot] = status == ENDED and outcome is not Outcome.UNFINISHED
            results[TRUNCATED * slots + slot] = outcome is Outcome.UNFINISHED
            results[FORFEITED * slots + slot], results[OUTCOME * slots + slot] = offenders != 0, int(outcome)
            records[record + OFFENDERS], records[record + DECIDERS] = offenders, deciders
            if status != HOSTED:
                _pay(game, layout, slot, status != ENDED and not logged, status == ENDED and game.over, rewards)
            if not layout.stride:
                records[record + HOME] = _pack(game, layout, slot, slots, store, near)
        if status != HOSTED:
            _show(game, seats, layout, slot, status, table, bounds, sights, masks)
        records[record + STATUS] = status
