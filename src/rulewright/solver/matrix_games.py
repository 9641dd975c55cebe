"""Solves one table of simultaneous choices, in which the rows want much and the columns little."""

from __future__ import annotations

from rulewright.solver.kernels import Floats

_SMALLEST_PIVOT, _ZERO, _GOOD_ENOUGH = 1e-12, 1e-15, 1e-13


def room_for(rows: int, columns: int) -> int:
    """The table itself comes first, row by row. A tableau, its labels and two mixes follow."""
    return rows * columns + (rows + 1) * (columns + 1) + 2 * (rows + columns)


def solve_table(room: Floats, rows: int, columns: int, mixes: Floats, at: int) -> float:
    """Writes each row's share and then each column's into `mixes`, and returns the value.

    Both mixes are checked against the table. Where rounding has spoilt them it starts again with other pivots.
    """
    lowest = highest = room[0]
    for cell in range(rows * columns):
        lowest, highest = min(lowest, room[cell]), max(highest, room[cell])
    spread, trial = highest - lowest if highest - lowest > 1e-300 else 1.0, room_for(rows, columns) - rows - columns
    sure, conceded = -1e300, 1e300
    for attempt in range(rows + columns):
        _simplex(room, rows, columns, lowest, spread, attempt)
        least, most = _secured(room, rows, columns, trial), _conceded(room, rows, columns, trial + rows)
        for place in range(0 if least > sure else rows, rows + columns if most < conceded else rows):
            mixes[at + place] = room[trial + place]
        sure, conceded = max(sure, least), min(conceded, most)
        if conceded - sure <= _GOOD_ENOUGH * spread:
            break
    return (sure + conceded) / 2


def _secured(room: Floats, rows: int, columns: int, mix: int) -> float:
    least = 1e300
    for column in range(columns):
        total = 0.0
        for row in range(rows):
            total += room[mix + row] * room[row * columns + column]
        least = min(least, total)
    return least


def _conceded(room: Floats, rows: int, columns: int, mix: int) -> float:
    most = -1e300
    for row in range(rows):
        total = 0.0
        for column in range(columns):
            total += room[mix + column] * room[row * columns + column]
        most = max(most, total)
    return most


def _simplex(room: Floats, rows: int, columns: int, lowest: float, spread: float, attempt: int) -> None:
    """With the table scaled to lie from 1 to 2, finds the largest total of column weights that no row takes past 1."""
    width, tableau = columns + 1, rows * columns
    costs = tableau + rows * width
    labels = costs + width
    mix = labels + rows + columns
    for row in range(rows):
        for column in range(columns):
            room[tableau + row * width + column] = 1 + (room[row * columns + column] - lowest) / spread
        room[tableau + row * width + columns] = 1.0
    for column in range(width):
        room[costs + column] = -1.0 if column < columns else 0.0
    for place in range(rows + columns):
        room[labels + place], room[mix + place] = place, 0.0
    for _ in range(20 * (rows + columns)):
        entering, steepest = -1, -_ZERO
        for step in range(columns):
            column = step if attempt == 0 else (step * (1 if attempt % 2 else -1) + attempt // 2) % columns
            if room[costs + column] < steepest and (attempt == 0 or entering < 0):
                entering, steepest = column, room[costs + column]
        if entering < 0:
            break
        leaving = _leaving(room, rows, columns, entering)
        if leaving < 0:
            break
        _pivot(room, rows, columns, leaving, entering)
        room[labels + leaving], room[labels + rows + entering] = room[labels + rows + entering], room[labels + leaving]
    for row in range(rows):
        if room[labels + row] >= rows:
            room[mix + int(room[labels + row])] = room[tableau + row * width + columns]
    for column in range(columns):
        if room[labels + rows + column] < rows:
            room[mix + int(room[labels + rows + column])] = room[costs + column]
    _normalise(room, mix, rows)
    _normalise(room, mix + rows, columns)


def _leaving(room: Floats, rows: int, columns: int, entering: int) -> int:
    """Harris's rule: of the rows that all but bind first, the one with the largest pivot."""
    width, tableau, limit = columns + 1, rows * columns, 1e300
    for row in range(rows):
        pivot = room[tableau + row * width + entering]
        if pivot > _SMALLEST_PIVOT:
            limit = min(limit, (max(0.0, room[tableau + row * width + columns]) + _ZERO) / pivot)
    leaving, largest = -1, _SMALLEST_PIVOT
    for row in range(rows):
        pivot = room[tableau + row * width + entering]
        if pivot > largest and room[tableau + row * width + columns] <= limit * pivot:
            leaving, largest = row, pivot
    return leaving


def _pivot(room: Floats, rows: int, columns: int, leaving: int, entering: int) -> None:
    width, tableau = columns + 1, rows * columns
    source = tableau + leaving * width
    scale = 1 / room[source + entering]
    room[source + entering], room[source + columns] = 1.0, max(0.0, room[source + columns])
    for column in range(width):
        room[source + column] *= scale
    for row in range(rows + 1):
        start = tableau + row * width
        factor = room[start + entering]
        if row != leaving and factor != 0:
            room[start + entering] = 0.0
            for column in range(width):
                room[start + column] -= factor * room[source + column]


def _normalise(room: Floats, start: int, count: int) -> None:
    total = 0.0
    for place in range(start, start + count):
        room[place] = room[place] if room[place] > _ZERO else 0.0
        total += room[place]
    for place in range(start, start + count):
        room[place] = room[place] / total if total > 0 else 1 / count
