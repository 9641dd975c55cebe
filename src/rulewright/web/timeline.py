"""The moments of a replay that are worth a mark: deaths, and the largest swings of any number."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from rulewright.engine.recording import Event

MOST_DEATHS, MOST_SWINGS = 60, 6
_DEATH = re.compile(r"\b(death|die|dies|died|kill|killed|defeat|defeated|eliminate|eliminated|destroy|destroyed)\b")
_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_LEAST_SHARE, _LEAST_SWING = 0.3, 4


@dataclass(frozen=True)
class Mark:
    event: int
    kind: Literal["death", "swing"]
    text: str


def is_death(event: Event) -> bool:
    """By the name of its type, which is all that a game says of it."""
    return not event.cancelled and bool(_DEATH.search(event.type))


def marks(events: list[Event]) -> list[Mark]:
    happened = [event for event in events if not event.cancelled]
    deaths = [Mark(event.id, "death", event.text) for event in happened if is_death(event)]
    swings = [mark for _, mark in sorted(_swings(happened), key=lambda each: -each[0])]
    return sorted(deaths[-MOST_DEATHS:] + swings[:MOST_SWINGS], key=lambda mark: mark.event)


def _swings(events: list[Event]) -> Iterator[tuple[float, Mark]]:
    """Changes that cover much of their number's range in this game, and are larger than is usual for it."""
    moves = defaultdict(list)
    for event in events:
        for change in event.changes:
            if event.type != "rule" and _NUMBER.fullmatch(change.before) and _NUMBER.fullmatch(change.after):
                moves[change.what].append((float(change.before), float(change.after), event.id, change))
    for history in moves.values():
        values = [value for before, after, *_ in history for value in (before, after)]
        reach, sizes = max(values) - min(values), sorted(abs(after - before) for before, after, *_ in history)
        usual = sizes[(len(sizes) - 1) // 2]
        for before, after, number, change in history:
            size = abs(after - before)
            if size >= max(_LEAST_SWING, _LEAST_SHARE * reach) and size > usual:
                yield size * size / reach, Mark(number, "swing", str(change))
