"""Reads the levels of a setup file, and says exactly what is wrong with a bad one."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from rulewright import InputError, SetupError, match_name
from rulewright.engine.layout import where
from rulewright.kerplop.pieces import PIECES
from rulewright.kerplop.row import EMPTY, NARROWEST, WIDEST, Drawable

MOST_LEVELS = 100
ORIGINAL = (
    {"layout": "_A_____DRWD__G___K___", "start": 4},
    {"layout": "KG_RD__D__R__G_______", "start": 19},
)
EXAMPLE = 'a [[levels]] table with, say, layout = "__G___K" and start = 0'


class Layout(NamedTuple):
    width: int
    start: int
    pieces: list[tuple[int, type[Drawable]]]


def read_levels(table: dict[str, Any], kinds: Iterable[type[Drawable]]) -> list[Layout]:
    """With no `levels` key, the original two."""
    levels = _matched(table, ("levels", "include", "set")).get("levels", ORIGINAL)
    if not isinstance(levels, list | tuple):
        raise SetupError(f"levels: this must be a list, with two pairs of brackets. Write {EXAMPLE}.")
    if not levels:
        raise SetupError(f"levels: there are no levels. Write {EXAMPLE}.")
    if len(levels) > MOST_LEVELS:
        raise SetupError(f"levels: there are {len(levels):,}, and the limit is {MOST_LEVELS}.")
    known, read = by_symbol(kinds), []
    for number, level in enumerate(levels, 1):
        try:
            read.append(_read_level(level, known))
        except InputError as error:
            raise SetupError(f"level {number}: {error}") from None
    return read


def by_symbol(kinds: Iterable[type[Drawable]]) -> dict[str, type[Drawable]]:
    """A piece that states a symbol takes it over from its own base class, and from the six that come with the game."""
    known: dict[str, type[Drawable]] = {}
    for kind in (each for each in kinds if vars(each).get("symbol")):
        rival = known.get(kind.symbol)
        if rival is not None and rival not in PIECES and not issubclass(kind, rival):
            raise SetupError(
                f"{rival.__name__} ({where(rival)}) and {kind.__name__} ({where(kind)}) "
                f"both have the symbol {kind.symbol!r}. Give each a symbol of its own."
            )
        known[kind.symbol] = kind
    return known


def _matched(table: dict[str, Any], keys: Sequence[str]) -> dict[str, Any]:
    matched = {match_name(str(key), keys, "key"): value for key, value in table.items()}
    if len(matched) < len(table):
        raise SetupError("a key is given twice, in different letter case.")
    return matched


def _read_level(level: object, known: dict[str, type[Drawable]]) -> Layout:
    if not isinstance(level, dict):
        raise SetupError(f"it must be {EXAMPLE}, not {_quoted(level)}.")
    level = _matched(level, ("layout", "start"))
    for key in ("layout", "start"):
        if key not in level:
            raise SetupError(f"it has no {key}. Write {EXAMPLE}.")
    layout, start = level["layout"], level["start"]
    if not isinstance(layout, str):
        raise SetupError(f'layout must be text, such as "__G___K", not {_quoted(layout)}.')
    layout = layout.strip()
    if not NARROWEST <= len(layout) <= WIDEST:
        raise SetupError(f"the layout has {len(layout):,} squares, and must have from {NARROWEST} to {WIDEST}.")
    pieces = [(square, _kind(symbol, square, known)) for square, symbol in enumerate(layout) if symbol != EMPTY]
    if type(start) is not int:
        raise SetupError(f"start must be a whole number, not {_quoted(start)}.")
    if not 0 <= start < len(layout):
        raise SetupError(f"start is {start}, which is off the board: the squares run from 0 to {len(layout) - 1}.")
    return Layout(len(layout), start, pieces)


def _kind(symbol: str, square: int, known: dict[str, type[Drawable]]) -> type[Drawable]:
    if symbol in known:
        return known[symbol]
    other_case = known.get(symbol.swapcase())
    advice = (
        f"Did you mean {other_case.symbol}, the {other_case.__name__}?"
        if other_case
        else 'For a piece of your own, name its file at the top: include = ["my_pieces.py"].'
    )
    listed = ", ".join(f"{each} {kind.__name__}" for each, kind in known.items())
    raise SetupError(
        f"square {square} of the layout has the unknown symbol {symbol!r}. "
        f"The symbols are {EMPTY} empty, {listed}. {advice}"
    )


def _quoted(value: object) -> str:
    text = repr(value)
    return text if len(text) <= 60 else f"{text[:57]}..."
