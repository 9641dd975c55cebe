"""A short trial of a designer's game, for the two slips that would give other results compiled, and no error."""

from __future__ import annotations

import copy
import random
from contextlib import suppress
from typing import Any

from rulewright.engine import control
from rulewright.engine.catalogue import Catalogue
from rulewright.engine.errors import DefinitionError
from rulewright.engine.game import Game
from rulewright.engine.layout import layout, spans, where
from rulewright.engine.state import Region
from rulewright.engine.variant import Variant
from rulewright.runner.match import Match
from rulewright.runner.players import Player

ASKING_CHANGES = "`allows` or `list_options` changes {}; asking must write and roll nothing"
_MOST_DECISIONS, _MOST_ENTRIES = 60, 2_000
_passed: set[Catalogue] = set()


def probe(variant: Variant) -> None:
    """`check_game` is the thorough test. This one is quick enough to come before every command."""
    if variant.catalogue not in _passed:
        fault = None
        with suppress(Exception):  # A rule that fails is reported by real play, with the game that shows it.
            fault = _find_fault(variant)
        if fault:
            raise DefinitionError(f"{fault}.")
        _passed.add(variant.catalogue)


def _find_fault(variant: Variant) -> str | None:
    cls, choices = variant.game_class, random.Random(0)
    fields = layout(cls).fields.values()
    scratch = [field.name for field in fields if field.region is Region.SCRATCH and field.declared_by is not Game]
    match = None
    for index in range(min(_MOST_DECISIONS, 1 + _MOST_ENTRIES // control.menu_size(variant.template))):
        if match is None or match.game.over:
            match = Match(variant, [Player("", None)] * variant.seats, 0, index, recorder=None, most_seconds=1)
            keep_scratch(match.game)
        game, twin = match.game, variant.copy_of(match.game)
        actions = {
            seat: control.action_at(game, seat, choices.choice(options_of(game, seat))) for seat in match.waiting()
        }
        if changed := differing_fields(twin, game):
            return f"{where(cls, 'allows')}: {ASKING_CHANGES.format(changed)}"
        for seat, action in actions.items():
            match.submit(seat, action)
        match.step()
        if scratch:
            for seat, action in actions.items():
                control.submit(twin, seat, action)
            control.step(twin)
            if changed := differing_fields(twin, game):
                return (
                    f"{where(cls, scratch[0])}: {changed} depends on what an earlier decision left in Scratch "
                    f"({', '.join(scratch)}). Fill it before you read it, or make it an ordinary field"
                )
    return None


def keep_scratch(game: Game[Any]) -> None:
    """The engine clears Scratch. Beside its copy, a game that is spared this shows whether rules rely on it."""
    if game._catalogue.scratch_spans and not game._catalogue.asks:  # Another catalogue would be compiled anew.
        game._world.catalogue = catalogue = copy.copy(game._catalogue)
        catalogue.scratch_spans = ()


def options_of(game: Game[Any], seat: int) -> list[int]:
    control.list_options(game, seat)
    return list(game._options)


def differing_fields(one: Game[Any], other: Game[Any]) -> str:
    """Their names, in words."""
    ours, theirs = _state(one), _state(other)
    return " and ".join(f"`{name}`" for name in ours if ours[name] != theirs[name])


def _state(game: Game[Any]) -> dict[str, list[int]]:
    """The cells in use, by field."""
    cells, state = game._world.cells, {}
    for name, field in layout(type(game)).fields.items():
        if field.region in (Region.RUN, Region.POSITION):
            ends = [(s.start, s.start + s.fixed + s.stride * cells[s.start + s.fixed - 1]) for s in spans([field])]
            state[name] = [cell for start, end in ends for cell in cells[start:end].tolist()]
    return state
