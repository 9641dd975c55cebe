"""The player, and the classes that every piece derives from."""

from __future__ import annotations

import inspect
import re
from typing import TYPE_CHECKING, Any, ClassVar

from rulewright import Entity, List, Rule, Struct, size
from rulewright.engine.errors import DefinitionError
from rulewright.engine.layout import source_of, where
from rulewright.kerplop.events import (
    ADVANCE,
    APPEAR,
    BLOCKED,
    GET_POINT,
    HIT,
    INTERACT,
    KILL,
    MOVE,
    STEP,
    VANISH,
    InteractionResult,
    PieceEvent,
)

if TYPE_CHECKING:
    from rulewright import EventType
    from rulewright.kerplop.game import KerPlop

EMPTY = "_"
NARROWEST, WIDEST = 4, 200
NOWHERE = -1
"""The square of a piece that is off the board."""
FAR = 10**12
"""How far away such a piece is: beyond any parameter."""
_ANSWER = re.compile(r"\breturn +(InteractionResult\.(?!NONE)|(self|player)\.square\b)")


def _is_symbol(symbol: str) -> bool:
    return len(symbol) <= 1 and symbol.isprintable() and symbol not in (EMPTY, " ")


def _annotated(cls: type) -> dict[str, Any]:
    try:
        return inspect.get_annotations(cls)
    except NameError:  # From Python 3.14 an annotation may name a class that is not defined yet.
        return {}


def _mistake_in(piece: type[Drawable]) -> str:
    """Most of these would otherwise pass in silence."""
    if not isinstance(piece.symbol, str) or not _is_symbol(piece.symbol):
        return f".symbol must be one visible character other than {EMPTY}, not {piece.symbol!r}."
    if "square" in vars(piece) or "square" in _annotated(piece):
        return " declares `square`, which every piece has already. The layout sets it."
    for method, phase, base in (("interact", INTERACT, "GamePiece"), ("move", MOVE, "Moveable")):
        if piece.symbol and hasattr(piece, method) and phase not in piece._on:
            return f".{method} would never be called. Add {base} to the class's bases."
    if _ANSWER.search(source_of(vars(piece).get("move"))):
        return ".move returns a value that nobody reads. Call `self.step`, `self.move_to` or `self.give`."
    return ""


class Player(Entity):
    square: int
    points: int
    hits: int

    def owning_seat(self) -> int:
        return 0

    def __str__(self) -> str:
        return "player"


class Crowds(Struct):
    """How many things stand on each square, so that a move onto a bare one needs no search."""

    _counts: List[int] = size(WIDEST // 4)
    """Four to a cell, to keep positions small."""

    def empty(self, width: int) -> None:
        self._counts.clear()
        while 4 * len(self._counts) < width:
            self._counts.append(0)

    def change(self, square: int, by: int) -> None:
        if square != NOWHERE:
            self._counts[square >> 2] += by * (1 << 16 * (square & 3))

    def is_bare(self, square: int) -> bool:
        return self._counts[square >> 2] >> 16 * (square & 3) & 0xFFFF == 0


class Drawable(Rule[Player]):
    """Anything that stands on the row. By itself it is scenery."""

    symbol: ClassVar[str] = ""
    """The one character that stands for it in a layout. Without one, only `spawn` brings it into a level."""
    _phases: ClassVar[tuple[EventType, ...]] = ()

    _square: int

    if TYPE_CHECKING:

        @property
        def game(self) -> KerPlop: ...

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        phases = [phase for base in cls.__mro__ for phase in vars(base).get("_phases", ())]
        cls._on = tuple(dict.fromkeys([*phases, *cls._on]))
        if mistake := _mistake_in(cls):
            raise DefinitionError(f"{where(cls)}: {cls.__name__}{mistake}")

    # What an author writes

    def prepare(self) -> None:
        """Runs once, when all the level's pieces are on their squares and before their order is settled."""

    def blocks(self) -> bool:
        """Whether its square counts as occupied."""
        return False

    def look(self) -> str:
        """The character that is drawn for it now. Never compiled."""
        return self.symbol or "?"

    # Verbs

    @property
    def square(self) -> int:
        """Counted from 0. Assigning to it is `move_to`, with sharing allowed."""
        return self._square

    @square.setter
    def square(self, square: int) -> None:
        self.move_to(square, True)

    def distance(self, other: Player | Drawable) -> int:
        if self.square == NOWHERE or other.square == NOWHERE:
            return FAR
        return abs(other.square - self.square)

    def toward(self, other: Player | Drawable) -> int:
        """1 if the other is to the right, -1 if to the left, and 0 on the same square."""
        return (other.square > self.square) - (other.square < self.square)

    def step(self, squares: int, share: bool = False) -> bool:
        """Moves right, or left for a negative number, as `move_to` does."""
        return self.square != NOWHERE and self.move_to(self.square + squares, share)

    def move_to(self, square: int, share: bool = False) -> bool:
        """True if it moved. Off the board is no move, and unless it may `share`, nor is onto a GamePiece."""
        if square == self.square:
            return False
        free = self.game.on_board(square) if share else self.game.is_empty(square)
        event = self._begin(BLOCKED if not free else APPEAR if self.square == NOWHERE else STEP, square)
        moves = self.queue.permits(event) and free
        if moves:
            self._stand_on(square)
        self.queue.finish(event)
        return moves

    def vanish(self) -> None:
        """Leaves the board until a `move_to`. Meanwhile it still gets its `interact` and `move`, from afar."""
        if self.square != NOWHERE:
            event = self._begin(VANISH, NOWHERE)
            if self.queue.permits(event):
                self._stand_on(NOWHERE)
            self.queue.finish(event)

    def end(self) -> None:
        """Leaves the level for good."""
        self.vanish()
        self._stand_on(NOWHERE)
        self.queue.end(self)

    def give(self, result: InteractionResult) -> None:
        """Gives the player a result now, as returning it from `interact` does."""
        if result is InteractionResult.NONE or self.game.level_over:
            return
        if result is InteractionResult.HIT:
            event = self._begin(HIT, self.square)
        elif result is InteractionResult.GET_POINT:
            event = self._begin(GET_POINT, self.square)
        elif result is InteractionResult.KILL:
            event = self._begin(KILL, self.square)
        elif result is InteractionResult.ADVANCE:
            event = self._begin(ADVANCE, self.square)
        else:
            raise TypeError(f"{where(type(self))}: {self} must give an InteractionResult, not {result!r}")
        event.amount = 1
        self.queue.permits(event)
        self.queue.finish(event)

    def _stand_on(self, square: int) -> None:
        self.game._crowds.change(self._square, -1)
        self.game._crowds.change(square, 1)
        self._square = square

    def _begin(self, event_type: EventType, destination: int) -> PieceEvent:
        event: PieceEvent = self.queue.begin(event_type, self.game.player)
        event.piece, event.square, event.destination = self, self.square, destination
        return event

    def _which(self) -> str:
        return " off the board" if self.square == NOWHERE else f" on {self.square}"

    def __str__(self) -> str:
        return type(self).__name__


class GamePiece(Drawable):
    """A Drawable that interacts."""

    _phases = (INTERACT,)

    def interact(self, player: Player) -> InteractionResult:
        """Asked once a turn, wherever the player has just moved to."""
        return InteractionResult.NONE

    def blocks(self) -> bool:
        return True


class Moveable(Drawable):
    """A Drawable that moves."""

    _phases = (MOVE,)

    def move(self, player: Player) -> None:
        """Called once a turn, after every piece has interacted."""
