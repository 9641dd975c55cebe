"""The compiled side of a census: after each game, its audit is added to one flat array of notes, and cleared."""

from __future__ import annotations

from math import prod
from typing import Any, NamedTuple

import numpy as np

from rulewright.engine import control
from rulewright.engine.control import MOST_SEATS
from rulewright.engine.game import Game
from rulewright.engine.machine import address, lowest_bit, poke
from rulewright.engine.outcomes import Outcome
from rulewright.engine.queue import (
    CHOSEN,
    FAILED,
    MOST_COUNTED_ACTIONS,
    MOST_COUNTED_CHARACTERS,
    MOST_EVENT_TYPES,
    OFFERED,
)
from rulewright.engine.rules import EventType
from rulewright.engine.variant import Variant
from rulewright.engine.world import Mode
from rulewright.runner.collector import Collector
from rulewright.runner.measures import Measure, measures_of, take

EXACT_LENGTHS, LENGTH_STEP, LENGTHS = 1_024, 128, 2_048
"""Longer games are counted in bins, and the last bin has no end."""
LATEST = 2.0**52
"""An example game is noted as this less its index, so that the earliest is the largest and none is 0."""
WAYS = "raised", "altered", "cancelled"
CALLED, ACTED, ACTED_IN, PER_KIND = range(4)
TIMES_CHOSEN, TIMES_FAILED, TIMES_OFFERED, CHOSEN_IN, WON_IN, PER_CHOICE = range(6)
TOTAL, SQUARES, LEAST, LEAST_IN, MOST, MOST_IN, PER_SERIES = range(7)


class Parts(NamedTuple):
    """For each part of the notes, its shape, its start or its array. Those up to `series` are sums."""

    lengths: Any
    rules: Any
    effects: Any
    """By rule, whether the target was on its own side, way, event type and seat: a count and an amount."""
    choices: Any
    actions: Any
    exposures: Any
    series: Any
    length_examples: Any
    failure_examples: Any
    odd_examples: Any
    scratch: Any
    payoffs: Any
    """A row for each game, where it has scores."""


class CensusPlan(NamedTuple):
    measures: tuple[Measure, ...]
    kinds: int
    types: int
    seats: int
    actions: int
    characters: int
    scored_seats: int
    at: Parts


def _note_series(notes: Any, at: int, value: float, example: float) -> None:
    notes[at + TOTAL] += value
    notes[at + SQUARES] += value * value
    if value <= notes[at + LEAST] or not notes[at + LEAST_IN]:
        if value != notes[at + LEAST] or example > notes[at + LEAST_IN]:
            notes[at + LEAST], notes[at + LEAST_IN] = value, example
    if value >= notes[at + MOST] or not notes[at + MOST_IN]:
        if value != notes[at + MOST] or example > notes[at + MOST_IN]:
            notes[at + MOST], notes[at + MOST_IN] = value, example


def _note_example(notes: Any, at: int, example: float) -> None:
    if example > notes[at]:
        notes[at] = example


def _note_rules(game: Game[Any], plan: CensusPlan, notes: Any) -> None:
    audit = game._audit
    for kind in range(plan.kinds):
        if audit.called[kind]:
            at = plan.at.rules + kind * PER_KIND
            notes[at + CALLED] += audit.called[kind]
            notes[at + ACTED] += audit.acted[kind]
            notes[at + ACTED_IN] += audit.acted[kind] > 0
            audit.called[kind] = audit.acted[kind] = 0


def _note_actions(game: Game[Any], plan: CensusPlan, notes: Any) -> None:
    for action in range(plan.actions):
        for seat in range(plan.seats):
            notes[plan.at.actions + action * plan.seats + seat] += game._audit.actions[action * MOST_SEATS + seat]
            game._audit.actions[action * MOST_SEATS + seat] = 0


def _note_exposures(game: Game[Any], plan: CensusPlan, notes: Any) -> None:
    for place in range(2 * plan.characters):
        notes[plan.at.exposures + place] += game._audit.exposures[place]
        game._audit.exposures[place] = 0


def _note_postings(game: Game[Any], plan: CensusPlan, notes: Any, example: float) -> None:
    audit = game._audit
    for posting in audit.postings:
        kind, what, seat = posting.kind, posting.what, posting.seat
        if what == CHOSEN:
            at = plan.at.choices + PER_CHOICE * (kind * plan.seats + seat)
            notes[at + TIMES_CHOSEN] += posting.count
            notes[at + CHOSEN_IN] += 1
            notes[at + WON_IN] += control.has_won(game, seat)
        elif what == OFFERED:
            notes[plan.at.choices + PER_CHOICE * (kind * plan.seats + seat) + TIMES_OFFERED] += posting.count
        elif what == FAILED:
            notes[plan.at.choices + PER_CHOICE * (kind * plan.seats + seat) + TIMES_FAILED] += posting.count
            _note_example(notes, plan.at.failure_examples + kind, example)
        else:
            row = (kind * 2 * len(WAYS) + what // MOST_EVENT_TYPES) * plan.types + what % MOST_EVENT_TYPES
            at = plan.at.effects + 2 * (row * (plan.seats + 1) + seat + 1)
            notes[at] += posting.count
            notes[at + 1] += posting.amount
        audit.latest[kind] = None
    poke(game, address(audit.postings), 0)  # Quicker than `clear`, and `add` zeroes what it hands out.


def _write(game: Game[Any], plan: CensusPlan, notes: Any, index: int, row: int) -> None:
    example, turns = LATEST - index, game.turns
    # A measure may break off, and the game is then played again, so nothing is added until all are taken.
    for seat in range(plan.scored_seats):
        payoff = control.payoff_of(game, seat)
        notes[plan.at.scratch + seat] = notes[plan.at.payoffs + row * plan.scored_seats + seat] = payoff
    for column, measure in enumerate(plan.measures):
        notes[plan.at.scratch + plan.scored_seats + column] = take(game, measure)
    for column in range(plan.scored_seats + len(plan.measures)):
        _note_series(notes, plan.at.series + (column + 1) * PER_SERIES, notes[plan.at.scratch + column], example)
    _note_series(notes, plan.at.series, float(turns), example)
    length = turns if turns < EXACT_LENGTHS else EXACT_LENGTHS + (turns - EXACT_LENGTHS) // LENGTH_STEP
    place = game.outcome * LENGTHS + min(LENGTHS - 1, length)
    notes[plan.at.lengths + place] += 1
    _note_example(notes, plan.at.length_examples + place, example)
    if game._mode.audited:
        _note_audit(game, plan, notes, example)


def _note_audit(game: Game[Any], plan: CensusPlan, notes: Any, example: float) -> None:
    _note_rules(game, plan, notes)
    _note_actions(game, plan, notes)
    _note_exposures(game, plan, notes)
    _note_postings(game, plan, notes, example)
    while game._audit.odd_percentages:
        _note_example(notes, plan.at.odd_examples + lowest_bit(game._audit.odd_percentages), example)
        game._audit.odd_percentages &= game._audit.odd_percentages - 1


class CensusCollector(Collector):
    mode = Mode(audited=True, traced=False)
    write = staticmethod(_write)

    def __init__(self, variant: Variant) -> None:
        measures, seats, actions = measures_of(variant), variant.seats, len(variant.game_class._actions)
        kinds, types = len(variant.catalogue.kinds), len(variant.catalogue.family(EventType))
        actions, scored_seats = actions if actions <= MOST_COUNTED_ACTIONS else 0, seats * variant.scored
        characters = MOST_COUNTED_CHARACTERS if variant.template.list_character_names() else 0
        self.shapes = Parts(
            lengths=(len(Outcome), LENGTHS),
            rules=(kinds, PER_KIND),
            effects=(kinds, 2, len(WAYS), types, seats + 1, 2),
            choices=(kinds, seats, PER_CHOICE),
            actions=(actions, seats),
            exposures=(characters, 2),
            series=(1 + scored_seats + len(measures), PER_SERIES),
            length_examples=(len(Outcome), LENGTHS),
            failure_examples=(kinds,),
            odd_examples=(64,),
            scratch=(scored_seats + len(measures),),
            payoffs=(-1, scored_seats or 1),
        )
        starts = np.cumsum([0, *map(prod, self.shapes[:-1])]).tolist()
        self.plan = CensusPlan(measures, kinds, types, seats, actions, characters, scored_seats, Parts(*starts))

    def blank(self, games: int) -> Any:
        return np.zeros(self.plan.at.payoffs + games * self.plan.scored_seats)

    def split(self, notes: Any) -> Parts:
        arrays = np.split(notes, self.plan.at[1:])
        return Parts(*(array.reshape(shape) for array, shape in zip(arrays, self.shapes, strict=True)))


class OutlineCollector(CensusCollector):
    """Notes lengths, payoffs and measures alone, and leaves the rules to run at full speed."""

    mode = Mode()
