"""Draws a Scene as lines of text."""

from __future__ import annotations

from collections.abc import Mapping

from rich.console import Group
from rich.table import Table
from rich.text import Text

from rulewright.kerplop.game import Move
from rulewright.kerplop.row import EMPTY
from rulewright.kerplop.scene import Danger, Piece, Scene
from rulewright.screen import plain

KEYS = {Move.STEP_LEFT: "1", Move.STEP_RIGHT: "2", Move.JUMP_LEFT: "3", Move.JUMP_RIGHT: "4"}
COLOURS = {"lose": "red", "hit": "yellow", "point": "green", "clear": "cyan"}
PLAYER, CERTAIN = "@", "#"
_LABEL, _MOST_STACKED = 7, 3


def _cell_width(width: int) -> int:
    return 3 if width <= 100 else 4


def visible_squares(width: int, player: int, columns: int) -> range:
    """The stretch of a long row that fits, around the player."""
    fits = min(width, max(5, (columns - _LABEL - 2) // _cell_width(width)))
    first = max(0, min(player - fits // 2, width - fits))
    return range(first, first + fits)


def percent(chance: float) -> int:
    """Only what is certain or impossible rounds to 100 or 0."""
    return round(100 * chance) if chance in (0, 1) else max(1, min(99, round(100 * chance)))


def status(scene: Scene) -> Text:
    return Text("   ").join(
        [
            Text(f"Level {scene.level} of {scene.levels}", "bold"),
            Text(f"points {scene.points} of {scene.points_to_advance}", COLOURS["point"]),
            Text(f"hits {scene.hits} of {scene.hits_to_die}", COLOURS["hit"]),
        ]
    )


def board(scene: Scene, squares: range) -> Text:
    """The row, with pieces that share a square stacked, and under it the chances on each square."""

    def line(label: str, cells: Mapping[int, Text], ends: tuple[str, str] = (" ", "")) -> Text:
        made = Text.assemble((f"{label:<{_LABEL - 1}}{ends[0]}", COLOURS.get(label, "dim")), no_wrap=True)
        for square in squares:
            cell = cells.get(square, Text())
            made += Text(" " * (_cell_width(len(scene.row)) - cell.cell_len)) + cell
        made.append(ends[1], "dim").rstrip()
        return made

    dangers = {danger.square: danger for danger in scene.dangers}
    stacks: dict[int, list[Piece]] = {}
    for piece in sorted(scene.pieces, key=lambda piece: not piece.interacts):
        if piece.square is not None:
            stacks.setdefault(piece.square, []).append(piece)
    ends = "<" if squares.start else " ", " >" if squares.stop < len(scene.row) else ""
    lines = [line("square", {square: Text(str(square), "dim") for square in squares}, ends)]
    for height in reversed(range(min(_MOST_STACKED, max(map(len, stacks.values()), default=1)))):
        floor = {square: Text(EMPTY, _colour(dangers.get(square))) for square in squares if height == 0}
        lines.append(line("", floor | {at: _symbol(stack[height]) for at, stack in stacks.items() if stack[height:]}))
    keys = {option.to: Text(KEYS[option.move], "dim") for option in scene.options}
    lines.append(line("you", keys | {scene.player: Text(PLAYER, "bold reverse")}))
    for name in COLOURS if dangers else ():
        lines.append(line(name, {square: _figure(danger, name) for square, danger in dangers.items()}))
    return Text("\n", no_wrap=True).join(lines)


def _symbol(piece: Piece) -> Text:
    return plain(piece.symbol, "bold" if piece.interacts else "dim")


def _colour(danger: Danger | None) -> str:
    return next((colour for name, colour in COLOURS.items() if danger and getattr(danger, name)), "dim")


def _figure(danger: Danger, name: str) -> Text:
    chance = percent(getattr(danger, name))
    if chance == 0:
        return Text("." if danger.exact else "?", "dim")
    return Text(CERTAIN if chance == 100 and danger.exact else str(min(99, chance)), COLOURS[name])


def moves(scene: Scene, hints: Mapping[Move, str]) -> Table:
    """Each legal move with its dangers. `hints` has the best first."""
    dangers, table = {danger.square: danger for danger in scene.dangers}, Table.grid(padding=(0, 2))
    for option in scene.options:
        danger, about = dangers[option.to], "" if dangers[option.to].exact else "about "
        risks = [
            Text(f"{name} {about}{percent(getattr(danger, name))}%", colour)
            for name, colour in COLOURS.items()
            if getattr(danger, name)
        ]
        best = bool(hints) and hints.get(option.move) == next(iter(hints.values()))
        table.add_row(
            Text(f"[{KEYS[option.move]}] {option.move.name.lower().replace('_', ' ')} to {option.to}", "bold" * best),
            Text(", ").join(risks) or Text("safe" if danger.exact else "not known", "dim"),
            plain(hints.get(option.move, ""), "bold green" if best else ""),
        )
    return table


def legend(scene: Scene) -> Group:
    table = Table.grid(padding=(0, 1))
    for symbol, name, rule in dict.fromkeys((piece.symbol, piece.name, piece.rule) for piece in scene.pieces):
        table.add_row(plain(symbol, "bold"), plain(name), plain(rule, "dim"))
    note = f"{PLAYER} is you. Figures are the chance in 100 if you land there next; {CERTAIN} is certain."
    return Group(table, Text(note, "dim"))
