"""The figures that a game declares with `@measure`, to be taken from each ended game."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from types import FunctionType, ModuleType
from typing import Any

from rulewright.engine.errors import DefinitionError
from rulewright.engine.game import Game
from rulewright.engine.layout import where
from rulewright.engine.variant import Variant

MOST_MEASURES = 256
LARGEST_MEASURE = 2.0**53
"""Past this a float skips whole numbers."""


@dataclass(frozen=True)
class Measure:
    column: str
    function: Callable[..., Any]
    seat: int | None

    @property
    def doc(self) -> str:
        return " ".join((self.function.__doc__ or "").split())

    @property
    def returns(self) -> str:
        """The name of the type that it is annotated with."""
        returns = self.function.__annotations__.get("return")
        return str(getattr(returns, "__name__", returns))


def measures_of(variant: Variant) -> tuple[Measure, ...]:
    """The game's own, and then those of its included files."""
    marked = {name: each for base in reversed(variant.game_class.__mro__) for name, each in vars(base).items()}
    for part in variant.catalogue.includes:
        marked |= vars(part) if isinstance(part, ModuleType) else {getattr(part, "__name__", ""): part}
    found: dict[str, Measure] = {}
    for name, function in marked.items():
        if not (isinstance(function, FunctionType) and hasattr(function, "is_measure")):
            continue
        takes = len(inspect.signature(function).parameters)
        if takes not in (1, 2):
            raise DefinitionError(f"{where(function)}: the measure {name} must take the game, and perhaps a seat.")
        for seat in range(variant.seats) if takes == 2 else (None,):
            column = name if seat is None else f"{name}_{variant.template.seat_name(seat)}"
            if column in ("game", "outcome", "turns", *found):
                raise DefinitionError(f"{where(function)}: there is already a column called {column}.")
            found[column] = Measure(column, function, seat)
    if len(found) > MOST_MEASURES:
        raise DefinitionError(f"{variant.name} has {len(found)} columns of measures, and the limit is {MOST_MEASURES}.")
    return tuple(found.values())


def take(game: Game[Any], measure: Measure) -> float:
    value = float(measure.function(game) if measure.seat is None else measure.function(game, measure.seat))
    if not -LARGEST_MEASURE <= value <= LARGEST_MEASURE:
        raise ValueError(f"{measure.column} is {value}, and a measure must be a number within 2**53 of 0")
    return value
