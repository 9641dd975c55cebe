"""The compiled part of exploring: takes a state, and runs the game's own step for each choice and fall of the dice.

First each seat's possible actions are listed as picks: the menu for `best`, and for a bot whatever its own dice can
make it do. Then every combination of picks is played, again and again, until the odometer has been all the way round.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

from rulewright.engine import control
from rulewright.engine.control import MOST_SEATS
from rulewright.engine.game import Game
from rulewright.engine.machine import address, clear_cells, elsewhere, peek, poke
from rulewright.runner.seats import Seat, begin_bot, decide, world_of
from rulewright.solver.graph import ENDINGS, START
from rulewright.solver.kernels import Floats, Ints
from rulewright.solver.keys import Index, Spans, decode, encode, number_lately, number_of

MOST_WAYS = 5_000_000
"""For one choice's dice to fall."""
MOST_PICKS, MOST_MEMORIES, RECENT, LATELY = 16_384, 20_000, 4_096, 1 << 16

# Why `expand` returns.
EXPLORED, PAUSED, FULL, ASKING, HIDDEN, TOO_MANY_WAYS, TOO_MANY_MEMORIES, NO_OPTION = range(8)
GOING = -1
# Its counters. The last is followed by one more for each further seat.
STATES, EXPANDED, CHOICES, EDGES, WAITING, CURRENT, ANSWERED, ACTING, WATCHING, ROUNDINGS, MEMORIES, PICKS = range(12)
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


class Plan(NamedTuple):
    roles: tuple[Role, ...]
    """The given bots first, and then the optimised seats, last to first."""
    spans: Spans
    """A state's cells: the position, and last of all the `marks`."""
    marks: int
    """For each seat, the number of what its bot remembers."""
    stride: int
    """The game is played in one memory. The next keeps the state that is being expanded, and a third a seat's view."""


class Store(NamedTuple):
    """The graph as it grows. States are numbered as they are found, and their choices stored as they are expanded."""

    counts: Ints
    keys: Index
    waiting: Ints
    rank: Ints
    """For each state, how many were expanded before it."""
    first_choice: Ints
    columns: Ints
    first_edge: Ints
    turns: Floats
    target: Ints
    chance: Floats


class Desk(NamedTuple):
    first: Ints
    key: Ints
    picks: Ints
    """Each is the number of what the bot remembers afterwards, and then the action's cells."""
    odds: Floats
    memories: Index
    recent: Ints
    """The latest edge to each of some states, so that falls of the dice that agree share one."""
    lately: Ints
    trail: Ints


def expand(game: Game[Any], plan: Plan, store: Store, desk: Desk, effort: int) -> int:
    """Goes on for about `effort` edges. After FULL or ASKING, it is to be called again once that is seen to."""
    counts, enough = store.counts, store.counts[EDGES] + effort
    while counts[CURRENT] >= 0 or counts[WAITING]:
        if counts[CURRENT] < 0:
            if counts[EDGES] >= enough:
                return PAUSED
            counts[WAITING] -= 1
            counts[CURRENT], counts[ANSWERED] = store.waiting[counts[WAITING]], 0
        state, choices, edges = counts[CURRENT], counts[CHOICES], counts[EDGES]
        if state != START:
            start, end = store.keys.starts[state], store.keys.starts[state + 1]
            decode(elsewhere(game, plan.stride), plan.spans, desk.first, store.keys.words, start, end)
        status = list_picks(game, plan, counts, desk, state == START)
        if status == GOING:
            status = _play_picks(game, plan, store, desk, state)
        if status != GOING:
            counts[CHOICES], counts[EDGES] = choices, edges
            return status
        store.rank[state], counts[CURRENT] = counts[EXPANDED], -1
        for _ in range(ENDINGS if state == START else 1):
            counts[EXPANDED] += 1
            store.first_choice[counts[EXPANDED]] = counts[CHOICES]
    return EXPLORED


# Listing the picks


def list_picks(game: Game[Any], plan: Plan, counts: Ints, desk: Desk, starting: bool) -> int:
    kept, asking = elsewhere(game, plan.stride), False
    control.copy_state(game, kept)
    control.begin_step(game)
    for role in plan.roles:
        number, status = role.seat.number, GOING
        mark, called = peek(kept, plan.marks + number), not role.best if starting else control.decides(game, number)
        counts[ACTING] = RULES
        if not called:
            counts[PICKS + number] = 0
            _add_pick(game, counts, desk, number, mark, 1.0, False)
        elif role.best:
            status = _list_options(game, plan, counts, desk, number)
        elif role.seat.bot is None:
            asking = asking or not counts[ANSWERED]
        else:
            counts[ACTING] = number
            status = _list_bot(game, role, counts, desk, -1 if starting else mark)
        if status != GOING:
            counts[ACTING] = number
            return status
    counts[ACTING] = RULES
    return ASKING if asking else GOING


def _add_pick(game: Game[Any], counts: Ints, desk: Desk, seat: int, mark: int, chance: float, merges: bool) -> None:
    """The action is the seat's in `_chosen`."""
    width, first = game._catalogue.action.size, seat * MOST_PICKS
    new = first + counts[PICKS + seat]
    desk.picks[new * (1 + width)], desk.odds[new] = mark, chance
    for cell in range(width):
        desk.picks[new * (1 + width) + 1 + cell] = peek(game, address(game._chosen) + seat * width + cell)
    for old in range(first, new if merges else first):
        cell = 0
        while cell <= width and desk.picks[old * (1 + width) + cell] == desk.picks[new * (1 + width) + cell]:
            cell += 1
        if cell > width:
            desk.odds[old] += chance
            return
    counts[PICKS + seat] += 1


def _list_options(game: Game[Any], plan: Plan, counts: Ints, desk: Desk, seat: int) -> int:
    if game._catalogue.hides and counts[WATCHING] and _is_hidden(game, elsewhere(game, 2 * plan.stride), seat):
        return HIDDEN
    game.seat, counts[PICKS + seat] = seat, 0
    game.list_options()
    if len(game._options) >= MOST_PICKS:
        return TOO_MANY_WAYS
    for entry in game._options:
        game._chosen[seat] = game.action_at(entry)
        _add_pick(game, counts, desk, seat, 0, 1.0, False)
    if game.simultaneous:
        game.seat = 0
    return GOING if counts[PICKS + seat] else NO_OPTION


def _is_hidden(game: Game[Any], view: Game[Any], seat: int) -> bool:
    control.copy_view(view, game, seat)
    view.seat = game.seat
    for start, length in control.position_runs(game):
        for at in range(start, start + length):
            if peek(view, at) != peek(game, at):
                return True
    return False


def _list_bot(game: Game[Any], role: Role, counts: Ints, desk: Desk, mark: int) -> int:
    """With no `mark`, the picks are the ways in which the bot can begin."""
    seat, odometer = role.seat, world_of(game, role.seat)._odometer
    counts[PICKS + seat.number] = 0
    odometer.reset()
    for ways in range(MOST_WAYS):
        _recall(game, role, desk, mark)
        if mark < 0:
            begin_bot(game, seat, 0)
        else:
            decide(game, seat)
            control.submit(game, seat.number, game._chosen[seat.number])
        after = _memorise(game, role, counts, desk)
        if after < 0:
            return TOO_MANY_MEMORIES
        if counts[PICKS + seat.number] >= MOST_PICKS - 1:
            break
        _add_pick(game, counts, desk, seat.number, after, odometer.chance(), True)
        counts[ROUNDINGS] = max(counts[ROUNDINGS], ways + 2 * len(odometer._draws))
        if not odometer.advance():
            return GOING
    return TOO_MANY_WAYS


def _recall(game: Game[Any], role: Role, desk: Desk, mark: int) -> None:
    for span in role.history:
        clear_cells(game, span.start, span.fixed)
    at = desk.memories.starts[mark] + 1 if mark >= 0 else 0
    for span in role.memory:
        for offset in range(span.most):
            poke(game, span.start + offset, desk.memories.words[at + offset] if mark >= 0 else 0)
        at += span.most


def _memorise(game: Game[Any], role: Role, counts: Ints, desk: Desk) -> int:
    """The number of what the bot now remembers, or -1 if there is no room."""
    if not role.memory:
        return 0
    desk.key[0], length, count = role.seat.number, 1, counts[MEMORIES]
    for span in role.memory:
        for offset in range(span.most):
            desk.key[length + offset] = peek(game, span.start + offset)
        length += span.most
    if count >= MOST_MEMORIES or desk.memories.starts[count] + length > len(desk.memories.words):
        return -1
    mark = number_of(desk.memories, desk.key, length, count)
    counts[MEMORIES] += mark == count
    return mark


# Playing them


def _play_picks(game: Game[Any], plan: Plan, store: Store, desk: Desk, state: int) -> int:
    counts, choices, falls, columns = store.counts, 1, 1, 1
    for role in plan.roles:
        picks = counts[PICKS + role.seat.number]
        if role.best:
            columns, choices = choices, choices * picks
        else:
            falls *= picks
    if counts[CHOICES] + choices >= len(store.turns) or counts[STATES] + ENDINGS >= len(store.rank):
        return FULL
    store.columns[counts[EXPANDED]] = columns
    for choice in range(choices):
        turns, ways = 0.0, 0
        for fall in range(falls):
            game._odometer.reset()
            while True:
                chance = step(game, plan, counts, desk, state == START, choice * falls + fall)
                turns += chance * (game.turns - elsewhere(game, plan.stride).turns)
                ways += 1
                if ways > MOST_WAYS:
                    return TOO_MANY_WAYS
                if not _add_edge(game, plan, store, desk, chance):
                    return FULL
                counts[ROUNDINGS] = max(counts[ROUNDINGS], ways + 2 * len(game._odometer._draws))
                if not game._odometer.advance():
                    break
        store.turns[counts[CHOICES]] = turns
        counts[CHOICES] += 1
        store.first_edge[counts[CHOICES]] = counts[EDGES]
    return GOING


def step(game: Game[Any], plan: Plan, counts: Ints, desk: Desk, starting: bool, combination: int) -> float:
    """Plays one combination of picks with the dice as the odometer stands, and returns the chance of that."""
    width, chance = game._catalogue.action.size, 1.0
    control.copy_state(game, elsewhere(game, plan.stride))
    for role in plan.roles:
        seat, pick = role.seat.number, role.seat.number * MOST_PICKS
        if counts[PICKS + seat] > 1:
            combination, place = divmod(combination, counts[PICKS + seat])
            pick += place
        chance *= desk.odds[pick]
        poke(game, plan.marks + seat, desk.picks[pick * (1 + width)])
        for cell in range(width):
            poke(game, address(game._chosen) + seat * width + cell, desk.picks[pick * (1 + width) + 1 + cell])
    play(game, len(plan.roles), starting)
    return chance * game._odometer.chance()


def play(game: Game[Any], seats: int, starting: bool) -> None:
    if starting:
        control.reset(game, 0)
        return
    for seat in range(seats):
        if control.decides(game, seat):
            control.submit(game, seat, game._chosen[seat])
    control.step(game)


def _add_edge(game: Game[Any], plan: Plan, store: Store, desk: Desk, chance: float) -> bool:
    """False if there is no room."""
    counts, target = store.counts, int(game.outcome)
    states, edges = counts[STATES], counts[EDGES]
    if not game.over:
        length = encode(game, plan.spans, desk.first, desk.key)
        if states + ENDINGS >= len(store.rank) or store.keys.starts[states] + length > len(store.keys.words):
            return False
        target = number_lately(store.keys, desk.key, length, states, desk.lately)
        if target == states:
            store.waiting[counts[WAITING]] = target
            counts[STATES], counts[WAITING] = states + 1, counts[WAITING] + 1
    edge = desk.recent[target & RECENT - 1]
    if store.first_edge[counts[CHOICES]] <= edge < edges and store.target[edge] == target:
        store.chance[edge] += chance
        return True
    if edges >= len(store.target):
        return False
    store.target[edges], store.chance[edges], desk.recent[target & RECENT - 1] = target, chance, edges
    counts[EDGES] = edges + 1
    return True
