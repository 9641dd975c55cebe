"""Finds a board in a game's picture, and gives each kind of piece its colour."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from zlib import crc32

_BLANKS = {"", "0", "none", "no", "empty", ".", "\N{MIDDLE DOT}", "-", "_"}
_USUAL_PIECES = {"x": 0, "o": 1, "b": 0, "w": 1, "yes": 0, "\N{BLACK CIRCLE}": 0, "\N{WHITE CIRCLE}": 1}
_SMALLEST, _LONGEST_PIECE = 3, 2
_WIDEST_NUMBERED = 5
"""A board this narrow may number its free squares, so there a row of numbers need not be labels."""

Rows = list[list[str]]


@dataclass
class Board:
    rows: Rows
    """A blank square is empty text."""
    across: list[str] = field(default_factory=list)
    down: list[str] = field(default_factory=list)
    above: list[str] = field(default_factory=list)
    """The names of the columns and of the rows, where the game gives them. A track has others `above` it."""
    tones: dict[str, int] = field(init=False)

    def __post_init__(self) -> None:
        self.rows = [["" if text.strip() in _BLANKS else text for text in row] for row in self.rows]
        self.tones = {text: tone_of(text) for row in self.rows for text in row if text}


def stack_of(text: str) -> tuple[int, str]:
    """How many of which piece a square holds: `3x` is three of `x`."""
    found = re.fullmatch(r"(\d+)(\D)", text)
    return (int(found[1]), found[2]) if found else (int(bool(text)), text)


def tone_of(text: str) -> int:
    """The number of a colour, which is the same in every position."""
    text = stack_of(text)[1]
    return int(text) - 1 if text.isdecimal() else _USUAL_PIECES.get(text.lower(), crc32(text.encode(errors="replace")))


def _counts(words: list[str]) -> bool:
    """Whether they run 1, 2, 3 or a, b, c, either way."""
    if not (all(map(str.isdecimal, words)) or all(len(word) == 1 and word.isalpha() for word in words)):
        return False
    numbers = [int(word) if word.isdecimal() else ord(word) for word in words]
    return {after - before for before, after in pairwise(numbers)} in ({1}, {-1})


def _squares(line: str) -> list[str]:
    words = line.split()
    return (
        list(words[0])
        if len(words) == 1
        else words
        if all(len(stack_of(word)[1]) <= _LONGEST_PIECE for word in words)
        else []
    )


def board_in(picture: str) -> tuple[Board, str] | None:
    """The largest block of lines with equally many squares, and the rest of the picture."""
    lines = picture.splitlines()
    table = list(map(_squares, lines))
    blocks = [list(block) for _, block in groupby(range(len(lines)), key=lambda number: len(table[number]))]
    used = max(blocks, key=lambda block: len(block) * len(table[block[0]]) * (len(block) > 1), default=[])
    rows, across, down = [table[number] for number in used], list[str](), list[str]()
    if len(rows) < _SMALLEST or len(rows[0]) < _SMALLEST or any("|" in row for row in rows):
        return None
    above = list[str]()
    for end in (0, -1):
        others = [word for row in (rows[:-1] if end else rows[1:]) for word in row]
        is_numbered = len(rows[0]) <= _WIDEST_NUMBERED and any(word.isdecimal() and word != "0" for word in others)
        if _counts(rows[end]) and not is_numbered:
            above, across = across, rows.pop(end)
    for end in (0, -1):
        if len(rows) >= _SMALLEST and _counts(names := [row[end] for row in rows]):
            down, rows = names, [row[:-1] if end else row[1:] for row in rows]
    for number in (used[0] - 1, used[-1] + 1):
        if 0 <= number < len(lines) and len(table[number]) == len(rows[0]) and _counts(table[number]):
            across, used = table[number], [*used, number]
    rest = "\n".join(line for number, line in enumerate(lines) if number not in used)
    return Board(rows, across, down, above * (above != across)), rest.strip("\n")
