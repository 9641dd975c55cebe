"""Looks a position up in a solved game, and draws the policy's action there. It runs compiled or as Python."""

from __future__ import annotations

from typing import Any, NamedTuple

from rulewright.engine.dice import Dice
from rulewright.engine.game import Game
from rulewright.solver.kernels import Floats, Ints
from rulewright.solver.keys import Index, Spans, encode, find, hash_of

_FINENESS = 1 << 53


class Chart(NamedTuple):
    first: Ints
    slots: Ints
    starts: Ints
    words: Ints
    rank: Ints
    first_choice: Ints
    columns: Ints
    picked: Ints
    mixes: Floats


def state_of(view: Game[Any], spans: Spans, chart: Chart, key: Any) -> int:
    """-1 for a position that is not there."""
    seat = view.seat
    view.seat = 0 if view.simultaneous else seat
    length = encode(view, spans, chart.first, key)
    view.seat = seat
    number = find(Index(chart.slots, chart.starts, chart.words), key, length, hash_of(key, length))
    return chart.rank[number] if number >= 0 else -1


def share_of(chart: Chart, state: int, picks_columns: bool, place: int) -> float:
    """How often the policy takes the seat's option at this place."""
    first, columns = chart.first_choice[state], chart.columns[state]
    rows = (chart.first_choice[state + 1] - first) // columns
    if rows > 1 and columns > 1:
        return chart.mixes[first + rows * picks_columns + place]  # type: ignore[no-any-return]
    return 1.0 if (columns if picks_columns else rows) == 1 or chart.picked[state] == first + place else 0.0


def drawn_action(view: Game[Any], chart: Chart, state: int, picks_columns: bool, dice: Dice) -> Any:
    view.list_options()
    left, chosen = dice.below(_FINENESS) / _FINENESS if view.simultaneous else 0.0, 0
    for place in range(len(view._options)):
        share = share_of(chart, state, picks_columns, place)
        if share > 0 and left >= 0:
            left, chosen = left - share, place
    return view.action_at(view._options[chosen])
