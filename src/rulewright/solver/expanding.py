"""The compiled part of exploring: takes a block of states, and plays each choice under each fall of the dice.

First each seat's possible actions are listed as picks: the menu for `best`, and for a bot whatever its own dice can
make it do. Then every combination of picks is played. A block numbers what it finds by itself, so that any number of
blocks can be expanded at once.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

from rulewright.engine import control
from rulewright.engine.control import MOST_SEATS
from rulewright.engine.game import Game
from rulewright.engine.machine import (
    address,
    bits_of,
    clear_cells,
    elsewhere,
    peek,
    poke,
    wrapping_add,
    wrapping_multiply,
)
from rulewright.runner.seats import Seat, begin_bot, decide, world_of
from rulewright.solver import falls
from rulewright.solver.graph import DROPPED, FORGONE, REWARDS, STAKE, TURNS, Patterns
from rulewright.solver.kernels import Floats, Ints, add_exactly
from rulewright.solver.keys import COUNT, WIDTH, KeySet, empty, find, has_room, hash_of, number_of, stirred
from rulewright.solver.packing import Packing, Spans, Unpacking, pack, unpack

MOST_PICKS, MOST_MEMORIES = 16_384, 20_000
ENDING_CELLS = 3
"""An ending is its outcome, its winners and its reason, and then each seat's payoff."""

# Why `expand` returns. After FULL, NEW_BITS, NEW_MEMORY or ASKING it is called again, once that is seen to.
EXPANDED, FULL, NEW_BITS, NEW_MEMORY, ASKING, HIDDEN, TOO_MANY_WAYS, NO_OPTION, ARRIVED = range(9)
GOING = -1
# Its counters. The last is followed by one more for each further seat.
STATES, DONE, SOURCE_WIDTH, EDGES, ROWS, ANSWERED, ACTING, STARTING, WATCHING, ROOTED, SEEKING, ROUNDINGS, PICKS = (
    range(13)
)
COUNTERS = PICKS + MOST_SEATS
RULES = -1
"""Who is acting, when no bot is."""


@dataclass(frozen=True)
class Role:
    seat: Seat
    best: bool
    memory: Spans
    """What a compiled bot carries from one decision to the next, by its place in the game's memory."""
    history: Spans
    size: int
    """The bot's cells."""


class Scheme(NamedTuple):
    """What is compiled in."""

    roles: tuple[Role, ...]
    """The given bots first, and then the optimised seats, last to first."""
    spans: Spans
    """A state's cells: the position, and last of all the `marks`."""
    marks: int
    """For each seat, the number of what its bot remembers."""
    turns: int
    """The cell that counts them. It is read raw, so that `fields_read` tells only what the rules read."""
    clock: int
    """The cell that the game's limit applies to: its turns, or its rounds."""
    stride: int
    """The game is played in one memory. The next keeps the state that is being expanded, and a third a seat's view."""


class Block(NamedTuple):
    counts: Ints
    sources: Ints
    """The keys of the states to expand. A negative one is the start."""
    found: KeySet
    endings: KeySet
    shapes: KeySet
    """A hash of each of the patterns."""
    first_row: Ints
    """By shape."""
    patterns: Patterns
    shape: Ints
    """By state."""
    target: Ints
    """A number in `found`, or -1 less one in `endings`."""
    numbers: Ints
    """Two for each key and ending: while expanding the latest edge to it, and while merging its number in the graph."""


class Tools(NamedTuple):
    packing: Packing
    unpacking: Unpacking
    key: Ints
    picks: Ints
    """Each is the number of what the bot remembers afterwards, and then the action's cells."""
    odds: Floats
    memories: KeySet
    falls: falls.Falls
    lost: Floats
    """What rounding has taken from the amounts of the choice in hand, and then from each of its chances."""


def expand(game: Game[Any], scheme: Scheme, block: Block, tools: Tools) -> int:
    counts = block.counts
    if counts[DONE] < 0:
        empty(block.found)
        empty(block.endings)
        empty(block.shapes)
        counts[DONE], counts[EDGES], counts[ROWS], counts[ANSWERED] = 0, 0, 0, 0
        if counts[SEEKING]:
            number_of(block.found, block.sources, counts[SOURCE_WIDTH])
    while counts[DONE] < counts[STATES]:
        load(game, scheme, block, tools, counts[DONE])
        status = list_picks(game, scheme, counts, tools)
        if status == GOING:
            status = _play_picks(game, scheme, block, tools)
        if status != GOING:
            return status
        counts[DONE], counts[ANSWERED] = counts[DONE] + 1, 0
    return EXPANDED


def load(game: Game[Any], scheme: Scheme, block: Block, tools: Tools, state: int) -> None:
    width = block.counts[SOURCE_WIDTH]
    block.counts[STARTING] = block.sources[state * width] < 0
    unpack(elsewhere(game, scheme.stride), tools.packing, tools.unpacking, block.sources, state * width, width)


# Listing the picks


def list_picks(game: Game[Any], scheme: Scheme, counts: Ints, tools: Tools) -> int:
    kept, starting, asking = elsewhere(game, scheme.stride), counts[STARTING] != 0, False
    control.copy_state(game, kept)
    control.begin_step(game)
    counts[ACTING], tools.falls.dropped[1] = RULES, 0.0
    for role in scheme.roles:
        number, status = role.seat.number, GOING
        mark, called = peek(kept, scheme.marks + number), not role.best if starting else control.decides(game, number)
        if not called:
            counts[PICKS + number] = 0
            _add_pick(game, counts, tools, number, mark, 1.0, False)
        elif role.best:
            status = _list_options(game, scheme, counts, tools, number)
        elif role.seat.bot is None:
            asking = asking or not counts[ANSWERED]
        else:
            counts[ACTING] = number
            status = _list_bot(game, role, counts, tools, -1 if starting else mark)
            counts[ACTING] = RULES
        if status != GOING:
            counts[ACTING] = number
            return status
    return ASKING if asking else GOING


def _add_pick(game: Game[Any], counts: Ints, tools: Tools, seat: int, mark: int, chance: float, merges: bool) -> None:
    """The action is the seat's in `_chosen`."""
    width, first = game._catalogue.action.size, seat * MOST_PICKS
    new = first + counts[PICKS + seat]
    tools.picks[new * (1 + width)], tools.odds[new] = mark, chance
    for cell in range(width):
        tools.picks[new * (1 + width) + 1 + cell] = peek(game, address(game._chosen) + seat * width + cell)
    for old in range(first, new if merges else first):
        cell = 0
        while cell <= width and tools.picks[old * (1 + width) + cell] == tools.picks[new * (1 + width) + cell]:
            cell += 1
        if cell > width:
            tools.odds[old] += chance
            return
    counts[PICKS + seat] += 1


def _list_options(game: Game[Any], scheme: Scheme, counts: Ints, tools: Tools, seat: int) -> int:
    if game._catalogue.hides and counts[WATCHING] and _is_hidden(game, elsewhere(game, 2 * scheme.stride), seat):
        return HIDDEN
    counts[PICKS + seat] = 0
    control.list_options(game, seat)
    if len(game._options) >= MOST_PICKS:
        return TOO_MANY_WAYS
    for entry in game._options:
        control.submit_entry(game, seat, entry)
        _add_pick(game, counts, tools, seat, 0, 1.0, False)
    return GOING if counts[PICKS + seat] else NO_OPTION


def _is_hidden(game: Game[Any], view: Game[Any], seat: int) -> bool:
    control.copy_view(view, game, seat)
    view.seat = game.seat
    for start, length in control.position_runs(game):
        for at in range(start, start + length):
            if peek(view, at) != peek(game, at):
                return True
    return False


def _list_bot(game: Game[Any], role: Role, counts: Ints, tools: Tools, mark: int) -> int:
    """With no `mark`, the picks are the ways in which the bot can begin."""
    seat, odometer, going = role.seat, world_of(game, role.seat)._odometer, falls.AGAIN
    falls.begin(tools.falls, odometer, False)
    odometer.also_watch(seat.at, role.size)
    while going != falls.DONE:
        if going == falls.AGAIN:
            counts[PICKS + seat.number] = 0
        if going == falls.TOO_MANY or counts[PICKS + seat.number] >= MOST_PICKS - 1:
            return TOO_MANY_WAYS
        _recall(game, role, tools, mark)
        if mark < 0:
            begin_bot(game, seat, 0)
        else:
            decide(game, seat)
            control.submit(game, seat.number, game._chosen[seat.number])
        chance = falls.chance_of_run(tools.falls, odometer)
        if chance > 0:
            after = _memorise(game, role, tools)
            if after < 0:
                return NEW_MEMORY
            _add_pick(game, counts, tools, seat.number, after, chance, True)
        going = falls.advance(tools.falls, odometer)
    counts[ROUNDINGS] = max(counts[ROUNDINGS], tools.falls.counts[falls.WAYS])
    tools.falls.dropped[1] += tools.falls.dropped[0]
    return GOING


def _recall(game: Game[Any], role: Role, tools: Tools, mark: int) -> None:
    for span in role.history:
        clear_cells(game, span.start, span.fixed)
    at = mark * tools.memories.sizes[WIDTH]
    for span in role.memory:
        for offset in range(span.most):
            poke(game, span.start + offset, tools.memories.words[at + offset] if mark >= 0 else 0)
        at += span.most


def _memorise(game: Game[Any], role: Role, tools: Tools) -> int:
    """The number of what the bot now remembers; or if that is new, a negative one, with the memory in the key."""
    if not role.memory:
        return 0
    length, width = 0, tools.memories.sizes[WIDTH]
    for span in role.memory:
        for offset in range(span.most):
            tools.key[length + offset] = peek(game, span.start + offset)
        length += span.most
    for place in range(length, width):
        tools.key[place] = 0
    return find(tools.memories, tools.key, 0, hash_of(tools.key, 0, width))


# Playing them


def _play_picks(game: Game[Any], scheme: Scheme, block: Block, tools: Tools) -> int:
    """Writes the state's pattern after the block's others, where it stays only if it is new."""
    counts, patterns, choices, draws, columns = block.counts, block.patterns, 1, 1, 1
    for role in scheme.roles:
        picks = counts[PICKS + role.seat.number]
        if role.best:
            columns, choices = choices, choices * picks
        else:
            draws *= picks
    first = counts[ROWS]
    if first + choices >= len(patterns.columns) or not has_room(block.shapes, 2):
        return FULL
    patterns.columns[first] = columns
    for choice in range(choices):
        status = _play_choice(game, scheme, block, tools, choice, draws)
        if status != GOING:
            return status
    _hash_pattern(scheme, patterns, first, first + choices, tools.key)
    known = block.shapes.sizes[COUNT]
    block.shape[counts[DONE]] = number_of(block.shapes, tools.key, 0)
    counts[EDGES] += patterns.first_entry[first + choices] - patterns.first_entry[first]
    if block.shapes.sizes[COUNT] > known:
        counts[ROWS] = block.first_row[known + 1] = first + choices
    return GOING


def _play_choice(game: Game[Any], scheme: Scheme, block: Block, tools: Tools, choice: int, draws: int) -> int:
    patterns, row, odometer = block.patterns, block.counts[ROWS] + choice, game._odometer
    at, draw, going, in_loops = row * (REWARDS + len(scheme.roles)), 0, falls.AGAIN, False
    while draw < draws:
        if going == falls.AGAIN:
            patterns.first_entry[row + 1], draw = patterns.first_entry[row], 0
            for amount in range(REWARDS + len(scheme.roles)):
                patterns.amounts[at + amount], tools.lost[amount] = 0.0, 0.0
            patterns.amounts[at + DROPPED] = tools.falls.dropped[1]
        if going != falls.MORE:
            falls.begin(tools.falls, odometer, in_loops)
        share = step(game, scheme, block.counts, tools, choice * draws + draw)
        chance = share * falls.chance_of_run(tools.falls, odometer)
        if chance > 0:
            status = _add_edge(game, scheme, block, tools, row, chance)
            if status != GOING:
                return status
            _add_amounts(game, scheme, block, tools, at, chance)
        going = falls.advance(tools.falls, odometer)
        if going == falls.TOO_MANY:
            return TOO_MANY_WAYS
        in_loops = in_loops or going == falls.AGAIN
        if going == falls.DONE:
            patterns.amounts[at + DROPPED] += share * tools.falls.dropped[0]
            draw += 1
    for amount in range(REWARDS + len(scheme.roles)):
        patterns.amounts[at + amount] += tools.lost[amount]
    patterns.amounts[at + FORGONE] *= falls.MARGIN * patterns.amounts[at + DROPPED]
    for entry in range(patterns.first_entry[row], patterns.first_entry[row + 1]):
        patterns.chance[entry] += tools.lost[REWARDS + MOST_SEATS + entry - patterns.first_entry[row]]
    return GOING


def step(game: Game[Any], scheme: Scheme, counts: Ints, tools: Tools, combination: int) -> float:
    """Plays one combination of picks with the dice as the odometer stands, and returns the chance of those picks."""
    width, chance = game._catalogue.action.size, 1.0
    control.copy_state(game, elsewhere(game, scheme.stride))
    for role in scheme.roles:
        seat, pick = role.seat.number, role.seat.number * MOST_PICKS
        if len(scheme.roles) == 1:
            pick += combination
        elif counts[PICKS + seat] > 1:
            combination, place = divmod(combination, counts[PICKS + seat])
            pick += place
        chance *= tools.odds[pick]
        poke(game, scheme.marks + seat, tools.picks[pick * (1 + width)])
        for cell in range(width):
            poke(game, address(game._chosen) + seat * width + cell, tools.picks[pick * (1 + width) + 1 + cell])
    if not counts[STARTING]:
        control.step(game)
    elif not counts[ROOTED]:
        control.reset(game, 0)
    return chance


def _add_amounts(game: Game[Any], scheme: Scheme, block: Block, tools: Tools, at: int, chance: float) -> None:
    kept, amounts = elsewhere(game, scheme.stride), block.patterns.amounts
    afresh = block.counts[STARTING] != 0 and block.counts[ROOTED] == 0
    turns = peek(game, scheme.turns) - (0 if afresh else peek(kept, scheme.turns))
    if turns:
        add_exactly(amounts, at + TURNS, tools.lost, TURNS, chance * turns)
    for seat in range(len(scheme.roles) if game._catalogue.rewards else 0):
        reward = control.reward_of(game, seat) - (0.0 if afresh else control.reward_of(kept, seat))
        add_exactly(amounts, at + REWARDS + seat, tools.lost, REWARDS + seat, chance * reward)
        amounts[at + STAKE] += abs(chance * reward)
        amounts[at + FORGONE] = max(amounts[at + FORGONE], abs(reward))  # The largest, until the row is complete.


def _add_edge(game: Game[Any], scheme: Scheme, block: Block, tools: Tools, row: int, chance: float) -> int:
    """Falls of the dice that agree share one edge."""
    counts, patterns, key = block.counts, block.patterns, tools.key
    if game.over:
        if not has_room(block.endings, 1):
            return FULL
        key[0], key[1], key[2] = int(game.outcome), game._winners, game._reason
        for seat in range(len(scheme.roles)):
            key[ENDING_CELLS + seat] = bits_of(control.final_payoff(game, seat) + 0.0)
        target = -1 - number_of(block.endings, key, 0)
    else:
        for word in range(block.found.sizes[WIDTH]):
            key[word] = tools.unpacking.key[word]
        if not pack(game, scheme.spans, tools.packing, key, block.found.sizes[WIDTH]):
            return NEW_BITS
        if not has_room(block.found, 1):
            return FULL
        target = number_of(block.found, key, 0)
        if target == 0 and counts[SEEKING]:
            return ARRIVED
    ticks = peek(game, scheme.clock)
    if counts[STARTING] == 0 or counts[ROOTED]:
        ticks -= peek(elsewhere(game, scheme.stride), scheme.clock)
    start, end, place = patterns.first_entry[row], patterns.first_entry[row + 1], place_of(target)
    shift, entry = counts[EDGES] - patterns.first_entry[counts[ROWS]], block.numbers[place]
    lost = REWARDS + MOST_SEATS - start
    if start <= entry < end and block.target[entry + shift] == target and patterns.turns[entry] == ticks:
        add_exactly(patterns.chance, entry, tools.lost, lost + entry, chance)
        return GOING
    if end >= len(patterns.chance) or end + shift >= len(block.target) or lost + end >= len(tools.lost):
        return FULL
    block.target[end + shift], patterns.chance[end], patterns.turns[end] = target, chance, ticks
    block.numbers[place], patterns.first_entry[row + 1], tools.lost[lost + end] = end, end + 1, 0.0
    return GOING


def place_of(target: int) -> int:
    """In a block's `numbers`."""
    return 2 * target if target >= 0 else -1 - 2 * target


def _hash_pattern(scheme: Scheme, patterns: Patterns, first: int, end: int, key: Ints) -> None:
    """To 128 bits."""
    key[0], key[1], width = patterns.columns[first], end - first, REWARDS + len(scheme.roles)
    for row in range(first, end):
        for entry in range(patterns.first_entry[row], patterns.first_entry[row + 1]):
            _stir_in(key, bits_of(patterns.chance[entry]), patterns.turns[entry] + (row - first << 32))
        for amount in range(width):
            if patterns.amounts[row * width + amount] != 0:
                _stir_in(key, bits_of(patterns.amounts[row * width + amount]), -1 - amount)


def _stir_in(key: Ints, bits: int, label: int) -> None:
    key[0], key[1] = stirred(key[0], bits), stirred(key[1], wrapping_add(wrapping_multiply(label, 0x9E3779B1), key[0]))
