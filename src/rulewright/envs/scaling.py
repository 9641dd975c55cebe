"""The bounds of an observation's columns, and its scaled, one-hot form for a neural network."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rulewright.engine.errors import InputError, match_name
from rulewright.envs.observations import Observer
from rulewright.envs.survey import Survey

Numbers = NDArray[Any]
Bounds = Mapping[str, tuple[float, float]]
_MARGIN, _LEAST_ROOM, _MOST_ROOM = 4, 8, 1_000
_LARGEST = 2**63 - 1
_LARGEST_SAMPLED = 2**62
"""A range that is wider than int64 itself cannot be sampled or rescaled."""
_SMALLEST_MASK = 1 << 24
"""A whole number that gets so large is taken for a set of bits."""
_ONE_HOT_WIDTHS, _FEW_FEATURES = (64, 16, 4), 8_192


def field_of(column: str) -> str:
    """The name that the items of an array share: `players.hp` for `players[1].hp`."""
    return re.sub(r"(?<!\.cell)\[\d+\]", "", column)


def _seen_ranges(observer: Observer, found: Survey, given: Bounds) -> dict[str, tuple[Any, Any]]:
    ranges: dict[str, tuple[Any, Any]] = {}
    for field, low, high in zip(map(field_of, observer.names), found.lows.tolist(), found.highs.tolist(), strict=True):
        least, most = ranges.get(field, (0, 0))
        ranges[field] = min(least, low), max(most, high)
    return ranges | dict(given)


def checked_bounds(observer: Observer, given: Bounds | None) -> Bounds:
    fields, bounds = dict.fromkeys(map(field_of, observer.names)), {}
    for name, pair in (given or {}).items():
        try:
            low, high = (float(each) if observer.has_reals else int(each) for each in pair)
        except (TypeError, ValueError, OverflowError):
            low = high = 0
        if not -_LARGEST <= low <= 0 <= high <= _LARGEST or low == high:
            raise InputError(f"The bounds of {name} must be a low and a high number that take in 0, not {pair!r}.")
        bounds[match_name(field_of(name), fields, "field")] = low, high
    return bounds


def bounds_of(observer: Observer, found: Survey, given: Bounds) -> Numbers:
    """A row of low and high for each column: as declared, or else several times what the survey saw."""
    seen, rows = _seen_ranges(observer, found, given), []
    # A field that stayed small may yet get as large as the game's others, as by an action that is off the menu.
    room = max([_LEAST_ROOM, *(abs(end) for ends in seen.values() for end in ends if abs(end) <= _MOST_ROOM)])
    for name, declared in zip(observer.names, observer.declared, strict=True):
        low, high = seen[field := field_of(name)]
        if field not in given:
            low, high = (0, max(1, declared.most)) if declared else (_widened(low, room), _widened(high, room) or room)
        rows.append((low, high))
    return np.array(rows, observer.dtype)


def _widened(end: Any, room: Any) -> Any:
    size = end and max(abs(end) * _MARGIN, room)
    if isinstance(end, int) and abs(end) >= _SMALLEST_MASK:
        size = _LARGEST_SAMPLED if abs(end) < _LARGEST_SAMPLED // 2 else _LARGEST + (end < 0)
    return size if end > 0 else -size


class Scaler:
    """Turns observations into float32 from -1 to 1. It can be pickled, and kept with a trained network."""

    def __init__(self, observer: Observer, found: Survey, given: Bounds) -> None:
        self.columns = observer.names
        """What it takes."""
        ranges = _seen_ranges(observer, found, given)
        for widest in _ONE_HOT_WIDTHS:
            scaled, one_hot, bits = _features(observer, ranges, found.texts, widest)
            if len(one_hot) <= _FEW_FEATURES:
                break
        self.names = [self.columns[column] for column, _ in scaled]
        """What it gives."""
        self.names += [f"{self.columns[column]}={value}" for column, value in one_hot]
        self.names += [f"{self.columns[column]}.bit[{place}]" for column, place in bits]
        self.lows = np.array([-1] * len(scaled) + [0] * (len(one_hot) + len(bits)), np.float32)
        self._scaled, self._factors = np.array([c for c, _ in scaled], int), np.array([0.5 / top for _, top in scaled])
        self._one_hot, self._values = np.array(one_hot, int).reshape(-1, 2).T
        listed = [(place, *observer.listed[c]) for place, (c, _) in enumerate(one_hot) if c in observer.listed]
        self._listed, self._counts, self._items = np.array(listed, int).reshape(-1, 3).T
        self._bits, self._places = np.array(bits, int).reshape(-1, 2).T

    def __call__(self, observations: Numbers) -> Numbers:
        """The largest number of the survey becomes a half. Beyond that, numbers draw ever closer to 1."""
        numbers = observations[..., self._scaled] * self._factors
        if (large := np.abs(numbers) > 0.5).any():
            numbers[large] = np.sign(numbers[large]) - 0.25 / numbers[large]
        parts = [numbers, observations[..., self._one_hot] == self._values]
        if len(self._listed):  # Past its List's end, a place holds nothing, which is not the first value.
            parts[1][..., self._listed] &= observations[..., self._counts] > self._items
        if len(self._bits):
            parts.append(observations[..., self._bits].astype(np.int64) >> self._places & 1)
        return np.concatenate(parts, axis=-1, dtype=np.float32)


def _features(observer: Observer, ranges: Bounds, texts: list[int], widest: int) -> tuple[list[tuple[int, Any]], ...]:
    """The columns to scale, with their sizes; to compare, with a value; and to take a bit of, with its place."""
    scaled, one_hot, bits = list[tuple[int, Any]](), list[tuple[int, Any]](), list[tuple[int, Any]]()
    for column, (name, declared) in enumerate(zip(observer.names, observer.declared, strict=True)):
        low, high = ranges[field_of(name)]
        size, whole = max(-low, high), column not in observer.real_columns
        if declared and column in observer.text_columns:
            scaled.append((column, declared.most))
            one_hot += [(column, value) for value in texts]
        elif declared and declared.is_choice:
            one_hot += [(column, value) for value in range(declared.most == 1, declared.most + 1)]
        elif whole and size >= _SMALLEST_MASK:
            bits += [(column, place) for place in range(64 if low < 0 else min(64, int(high).bit_length() + 1))]
        else:
            scaled.append((column, size or 1))
            if whole and 1 < high - low < widest:
                one_hot += [(column, value) for value in range(int(low), int(high) + 1)]
    return scaled, one_hot, bits
