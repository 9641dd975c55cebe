"""The levels, and the course of a turn. It names no piece."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum
from typing import Any, NamedTuple, TypeVar

from rulewright import EventType, Feature, Game, List, Param, PerSeat, Setup, Static, measure, size
from rulewright.kerplop.events import INTERACT, MOVE, START_LEVEL, PieceEvent
from rulewright.kerplop.levels import EXAMPLE, MOST_LEVELS, ORIGINAL, read_levels
from rulewright.kerplop.pieces import PIECES
from rulewright.kerplop.row import NOWHERE, WIDEST, Crowds, Drawable, GamePiece, Moveable, Player
from rulewright.kerplop.rules import RULES

D = TypeVar("D", bound=Drawable)

_ROOM_TO_SPAWN = 4


class Move(Enum):
    STEP_LEFT = -1
    STEP_RIGHT = 1
    JUMP_LEFT = -2
    JUMP_RIGHT = 2


class Level(NamedTuple):
    width: int
    start: int
    first: int
    """Its pieces are those of `_placings` from here up to `end`."""
    end: int
    prepares: bool
    """Some piece has a `prepare` of its own."""


class Placing(NamedTuple):
    kind: type[Drawable]
    square: int


class KerPlop(Game[Move]):
    """Move one or two squares a turn. {points_to_advance} points clear a level, and {hits_to_die} hits end the game."""

    seats = 1
    content = (INTERACT, MOVE, *PIECES)  # The queue keeps a cell for each event type up to the last that is waited for.
    fixed_rules = RULES
    character_class = Player
    event_class = PieceEvent
    max_rules = 512
    empty_setup = f"there are no levels. Write {EXAMPLE}."
    unobserved = ("_crowds", "_preparing")
    screen = "rulewright.kerplop.screen:RowScreen"
    web_page = "rulewright.kerplop.page"

    points_to_advance = Param(2, least=1, doc="This many points clear a level.")
    hits_to_die = Param(2, least=1, doc="This many hits in one level lose the game.")

    levels: Setup[List[Level]] = size(MOST_LEVELS)
    _placings: Setup[List[Placing]] = size(MOST_LEVELS * WIDEST)

    level: int
    """Counted from 1."""
    cleared: bool
    players: PerSeat[Player]
    _width: int
    _crowds: Crowds
    _preparing: bool

    # What pieces ask

    @property
    def player(self) -> Player:
        return self.players[0]

    @property
    def width(self) -> int:
        return self._width

    @property
    def level_over(self) -> bool:
        return self.cleared or self.over

    def on_board(self, square: int) -> bool:
        return 0 <= square < self.width

    def is_empty(self, square: int) -> bool:
        """Whether it is on the board with no GamePiece on it. Scenery and the player do not count."""
        return self.on_board(square) and self.piece_at(square) is None

    def piece_at(self, square: int) -> Drawable | None:
        """The first piece that occupies a square."""
        if not self.on_board(square) or self._crowds.is_bare(square):
            return None
        for piece in self.pieces():
            if piece.square == square and piece.blocks():
                return piece
        return None

    def pieces(self) -> Iterator[Drawable]:
        """Everything in the level, scenery and vanished pieces included."""
        for piece in self.queue:
            if isinstance(piece, Drawable):
                yield piece

    def random_empty_square(self) -> int:
        """Any empty square, evenly; it may be the player's. If there is none, a square off the board."""
        empty = 0
        for square in range(self.width):
            empty += self.is_empty(square)
        if empty == 0:
            return NOWHERE
        passed = self.dice.below(empty)
        for square in range(self.width):
            passed -= self.is_empty(square)
            if passed < 0:
                return square
        return NOWHERE

    def spawn(self, kind: type[D], square: int) -> D:
        """Adds a piece, even on an occupied square. Once the level has begun, it acts after all the others."""
        if not self.on_board(square):
            raise IndexError(f"square {square} is off the board, which has squares 0 to {self.width - 1}")
        piece = self._create(kind, square)
        if not self._preparing:
            self._prepare(piece)
            self.queue.activate(piece)
        return piece

    def _create(self, kind: type[D], square: int) -> D:
        piece = self.queue.create(kind, self.player)
        piece._square = square
        self._crowds.change(square, 1)
        return piece

    def clear_level(self) -> None:
        if not self.over:
            self.cleared = True
            if self.level == len(self.levels):
                self.win(0)

    # For the lab

    @measure
    def last_level(self) -> int:
        """The level in which the game ended."""
        return self.level

    def list_features(self) -> list[Feature]:
        return [Feature(kind) for kind in dict.fromkeys(placing.kind for placing in self._placings)]

    def rules_observed(self) -> int:
        return max(level.end - level.first for level in self.levels) + _ROOM_TO_SPAWN

    def list_stages(self) -> dict[str, dict[str, Any]]:
        return {f"level {number}": {"levels": [level]} for number, level in enumerate(self.notes["levels"], 1)}

    def describe_refusal(self, seat: int, action: Move) -> str:
        return "that is off the board"

    def describe_event(self, event: Any) -> str:
        return super().describe_event(event).replace(f" on {NOWHERE} ", " ")

    # The flow of play

    def configure(self, table: dict[str, Any]) -> None:
        for level in read_levels(table, self._catalogue.subclasses(Drawable)):
            first = len(self._placings)
            for square, kind in level.pieces:
                self._placings.append(Placing(kind, square))
            prepares = any(kind.prepare is not Drawable.prepare for _, kind in level.pieces)
            self.levels.append(Level(level.width, level.start, first, len(self._placings), prepares))
        self.notes["levels"] = table.get("levels", ORIGINAL)

    def start(self) -> None:
        self._next_level()

    def allows(self, action: Move) -> bool:
        return self.on_board(self.player.square + action.value)

    def apply(self, action: Move) -> None:
        self.player.square += action.value
        self.play_phase(INTERACT)
        if not self.level_over:
            self.play_phase(MOVE)
        if not self.on_board(self.player.square):
            raise IndexError(f"a piece has put the player on square {self.player.square}, which is off the board")
        if self.cleared:
            self._next_level()
        self.end_turn()

    def play_phase(self, phase: Static[EventType]) -> None:
        """Has each piece `interact`, or `move`, until the level is over. Any other rule that waits is notified."""
        queue, player = self.queue, self.player
        event = queue.begin(phase, player)
        if queue.permits(event):
            for rule in queue.audience(event, phase):
                outer, acts = queue.enter(rule, "notify")
                if phase is INTERACT and isinstance(rule, GamePiece):
                    rule.give(rule.interact(player))
                elif phase is MOVE and isinstance(rule, Moveable):
                    rule.move(player)
                else:
                    rule.notify(event)
                queue.leave(rule, outer, acts)
                if self.level_over:
                    break
        if not self.level_over:  # A piece may have changed the counts itself.
            if player.hits >= self.hits_to_die:
                self.lose()
            elif player.points >= self.points_to_advance:
                self.clear_level()
        queue.close(event)

    def _next_level(self) -> None:
        while not self.over and (self.cleared or self.level == 0):
            self.queue.clear()
            level, player = self.levels[self.level], self.player
            event = self.queue.begin(START_LEVEL, player, None, self.level + 1)
            self.level, self.cleared, self._width = self.level + 1, False, level.width
            player.square, player.points, player.hits = level.start, 0, 0
            self._lay_out(level)
            self.queue.finish(event)

    def _lay_out(self, level: Level) -> None:
        self._crowds.empty(level.width)
        for index in range(level.first, level.end):
            placing = self._placings[index]
            piece = self._create(placing.kind, placing.square)
            if not level.prepares:
                self.queue.activate(piece)
        if level.prepares:
            self._preparing = True
            for piece in self.pieces():
                self._prepare(piece)
            self._preparing = False
            self._queue_from_left()

    def _prepare(self, piece: Drawable) -> None:
        outer, acts = self.queue.enter(piece, "prepare")
        piece.prepare()
        self.queue.leave(piece, outer, acts)

    def _queue_from_left(self) -> None:
        """Places the pieces' TurnEvents in the order in which they now stand, which `prepare` may have changed."""
        count = 0
        for _ in self.pieces():
            count += 1
        for square in range(NOWHERE, self.width):
            if square == NOWHERE or not self._crowds.is_bare(square):
                for number, piece in enumerate(self.pieces()):
                    if number < count and piece.square == square:
                        self.queue.activate(piece)
