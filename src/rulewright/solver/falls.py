"""Goes through every way that the dice can fall in one piece of code, also where it rolls again until a test passes.

The odometer alone does for most code. If a run rolls many dice, it starts again, and now each `while` loop that has
rolled reports where it stands. Equal standings are one node of a Markov chain, whose runs are scouted once to learn how
often each node is visited, and once more for the caller. What is left with a chance under TINY is dropped, and counted,
as is what rounding may have misplaced.

    begin(falls, odometer, False)
    while True:
        run the code
        if chance := chance_of_run(falls, odometer): use its result
        advance(falls, odometer) says whether to go on, to stop, or to forget all results so far and go on
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rulewright.engine.dice import AT_LOOP, MOST_DRAWS, RUNNING, TINY, Odometer
from rulewright.solver.graph import ROUNDING
from rulewright.solver.kernels import Floats, Ints
from rulewright.solver.keys import COUNT, KeySet, empty, has_room, new_keys, number_of

MOST_WAYS = 5_000_000
MARGIN = 2
"""What is dropped is taken to pay on average at most this many times the most that any followed fall pays."""
_MOST_DROPPED = 1e-3
"""Past this the tail is too long for that to hold, as where a loop counts its passes and seldom ends."""
_PLAIN_DRAWS, _MOST_NODES, _MOST_LINKS, _MOST_PUSHES = 24, 1 << 15, 1 << 20, 20_000_000

MORE, DONE, AGAIN, TOO_MANY = range(4)
_PLAIN, _SCOUTING, _TELLING = range(3)
_PHASE, _NODE, _LINKS, _FACES, _PUSHES, WAYS, ROUNDINGS, _KEY, _COUNTERS = range(9)
_PARENT, _FIRST_FACE, _DRAWS, _PASSES, _FIRST_LINK, _END_LINK, _FIELDS = range(7)
_WAITING, _VISITS, _LEAVES, _DOUBT, _MASSES = range(5)
"""_DOUBT is the most roundings that each unit of chance suffers on its way through the node."""


class Falls(NamedTuple):
    counts: Ints
    dropped: Floats
    """By this piece of code; and a second number, for the caller to add those up in."""
    standings: KeySet
    nodes: Ints
    """For each, the run that first came to it: from which node, by which faces, and after how many loop passes."""
    masses: Floats
    faces: Ints
    links: Ints
    odds: Floats


def new_falls() -> Falls:
    return Falls(
        np.zeros(_COUNTERS, dtype=np.int64),
        np.zeros(2),
        new_keys(1, _MOST_NODES),
        np.zeros(_FIELDS * _MOST_NODES, dtype=np.int64),
        np.zeros(_MASSES * _MOST_NODES),
        np.zeros(_MOST_LINKS, dtype=np.int64),
        np.zeros(_MOST_LINKS, dtype=np.int32),
        np.zeros(_MOST_LINKS),
    )


def begin(falls: Falls, odometer: Odometer, in_loops: bool) -> None:
    """With `in_loops` it never starts again."""
    falls.counts[_PHASE], falls.counts[WAYS], falls.dropped[0] = _PLAIN, 0, 0.0
    odometer.reset(_PLAIN_DRAWS)
    if in_loops:
        _advance_in_loops(falls, odometer)


def chance_of_run(falls: Falls, odometer: Odometer) -> float:
    """0 for a run whose result is not to be used."""
    if odometer.stopped != RUNNING or falls.counts[_PHASE] == _SCOUTING:
        return 0.0
    if falls.counts[_PHASE] == _PLAIN:
        return odometer.chance()
    return odometer.chance() * falls.masses[_MASSES * falls.counts[_NODE] + _VISITS]  # type: ignore[no-any-return]


def advance(falls: Falls, odometer: Odometer) -> int:
    falls.counts[WAYS] += 1
    if falls.counts[WAYS] > MOST_WAYS:
        return TOO_MANY
    if falls.counts[_PHASE] == _PLAIN and odometer.stopped == RUNNING:
        falls.counts[ROUNDINGS] = max(falls.counts[ROUNDINGS], 2 * odometer.draws())
        return MORE if odometer.advance() else DONE
    return _advance_in_loops(falls, odometer)


def _advance_in_loops(falls: Falls, odometer: Odometer) -> int:
    counts, node = falls.counts, falls.counts[_NODE]
    if counts[_PHASE] == _PLAIN:
        empty(falls.standings)
        counts[_PHASE], counts[_NODE], counts[_LINKS], counts[_FACES], counts[_PUSHES] = _SCOUTING, 0, 0, 0, 0
        odometer.reset()
        _node_at(falls, odometer, 0)
        falls.masses[_WAITING] = 1.0
        _start_from(falls, odometer, 0)
        return AGAIN
    if counts[_PHASE] == _SCOUTING and not _note_run(falls, odometer, node):
        return TOO_MANY
    if counts[_PHASE] == _TELLING and odometer.stopped not in (RUNNING, AT_LOOP):
        falls.dropped[0] += odometer.chance() * falls.masses[_MASSES * node + _VISITS]
    if odometer.advance():
        return MORE
    if counts[_PHASE] == _SCOUTING:
        falls.nodes[_FIELDS * node + _END_LINK] = counts[_LINKS]
        node = _flow(falls, node)
        if node >= 0:
            _start_from(falls, odometer, node)
            return MORE
        counts[_PHASE] = _TELLING
    for later in range(node + 1, falls.standings.sizes[COUNT]):
        falls.dropped[0] += falls.masses[_MASSES * later + _WAITING]
        if falls.masses[_MASSES * later + _VISITS] > 0:
            _start_from(falls, odometer, later)
            return MORE
    return DONE if falls.dropped[0] <= _MOST_DROPPED else TOO_MANY


def _node_at(falls: Falls, odometer: Odometer, parent: int) -> int:
    """Where the run has stopped."""
    known, falls.counts[_KEY] = falls.standings.sizes[COUNT], odometer.standing
    node = number_of(falls.standings, falls.counts, _KEY)
    if node == known:
        at, shared = _FIELDS * node, falls.nodes[_FIELDS * parent + _DRAWS] if node else 0
        falls.nodes[at + _PARENT], falls.nodes[at + _FIRST_FACE] = parent, falls.counts[_FACES]
        falls.nodes[at + _DRAWS], falls.nodes[at + _PASSES] = odometer.draws(), odometer.passes
        falls.nodes[at + _FIRST_LINK] = -1
        for draw in range(shared, odometer.draws()):
            falls.faces[falls.counts[_FACES]] = odometer.face(draw)
            falls.counts[_FACES] += 1
        for mass in range(_MASSES):
            falls.masses[_MASSES * node + mass] = 0.0
    return node


def _start_from(falls: Falls, odometer: Odometer, node: int) -> None:
    falls.counts[_NODE] = node
    if falls.counts[_PHASE] == _SCOUTING:
        falls.nodes[_FIELDS * node + _FIRST_LINK] = falls.counts[_LINKS]
    odometer.start_after(falls.nodes[_FIELDS * node + _DRAWS], falls.nodes[_FIELDS * node + _PASSES])
    while node:
        at = _FIELDS * node
        node = falls.nodes[at + _PARENT]
        shared = falls.nodes[_FIELDS * node + _DRAWS]
        for draw in range(shared, falls.nodes[at + _DRAWS]):
            odometer.set_face(draw, falls.faces[falls.nodes[at + _FIRST_FACE] + draw - shared])


def _note_run(falls: Falls, odometer: Odometer, node: int) -> bool:
    """False if there is no room."""
    counts, target = falls.counts, -1
    if odometer.stopped == AT_LOOP:
        if not has_room(falls.standings, 1) or max(counts[_LINKS], counts[_FACES] + MOST_DRAWS) >= _MOST_LINKS:
            return False
        target = _node_at(falls, odometer, node)
    if target != node:
        falls.masses[_MASSES * node + _LEAVES] += odometer.chance()
    if target >= 0 and target != node:
        falls.links[counts[_LINKS]], falls.odds[counts[_LINKS]] = target, odometer.chance()
        counts[_LINKS] += 1
    own_draws = odometer.draws() - falls.nodes[_FIELDS * node + _DRAWS]
    falls.masses[_MASSES * node + _DOUBT] += 1 + (4 * own_draws + 8) * odometer.chance()
    return True


def _flow(falls: Falls, node: int) -> int:
    """Passes chance on from node to node. Returns one that must first be scouted, or -1 once next to none is left."""
    idle, count = 0, falls.standings.sizes[COUNT]
    while idle < count and falls.counts[_PUSHES] < _MOST_PUSHES:
        at, masses = _FIELDS * node, _MASSES * node
        idle += 1
        if falls.masses[masses + _WAITING] > TINY:
            if falls.nodes[at + _FIRST_LINK] < 0:
                return node
            visits = falls.masses[masses + _WAITING] / falls.masses[masses + _LEAVES]
            doubt = falls.masses[masses + _WAITING] * falls.masses[masses + _DOUBT]
            falls.masses[masses + _WAITING], idle = 0.0, 0
            falls.masses[masses + _VISITS] += visits
            doubt += min(falls.masses[masses + _VISITS], visits / ROUNDING) * falls.masses[masses + _LEAVES]
            for link in range(falls.nodes[at + _FIRST_LINK], falls.nodes[at + _END_LINK]):
                falls.masses[_MASSES * falls.links[link] + _WAITING] += visits * falls.odds[link]
                doubt += falls.masses[_MASSES * falls.links[link] + _WAITING]
                falls.counts[_PUSHES] += 1
            falls.dropped[0] += ROUNDING * doubt
        node = node + 1 if node + 1 < count else 0
    return -1
