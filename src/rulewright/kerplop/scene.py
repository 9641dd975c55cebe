"""A view as plain data, for screens and pages. Never compiled.

No piece describes its own danger. For each square the player is put there in a copy of the game,
and the pieces interact under every fall of the dice.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from rulewright import Outcome, Rule, TurnEvent, Variant
from rulewright.engine import control
from rulewright.engine.machine import address
from rulewright.engine.recording import Event, Recorder
from rulewright.engine.world import Mode
from rulewright.kerplop.events import GET_POINT, HIT, INTERACT, MOVE, RESULTS, PieceEvent
from rulewright.kerplop.game import KerPlop, Move
from rulewright.kerplop.row import EMPTY, NOWHERE, GamePiece, Moveable

MOST_WAYS, SAMPLES = 256, 100
"""Where the dice can fall in more ways than the first, the chances are estimated from the second."""


@dataclass(frozen=True)
class Piece:
    name: str
    symbol: str
    square: int | None
    """None while it is off the board."""
    rule: str
    interacts: bool
    moves: bool
    affects: list[int]
    """The squares, of those looked at, on which it may give the player some result."""


@dataclass(frozen=True)
class Danger:
    """The chances of what would follow at once if the player's next move ended on this square."""

    square: int
    lose: float
    hit: float
    point: float
    clear: float
    exact: bool
    """False for an estimate, and where a piece's code fails."""


@dataclass(frozen=True)
class Option:
    move: Move
    to: int


@dataclass(frozen=True)
class Scene:
    level: int
    levels: int
    row: str
    """As a layout: one character a square, a GamePiece in front of scenery. The player is not in it."""
    player: int
    points: int
    points_to_advance: int
    hits: int
    hits_to_die: int
    pieces: list[Piece]
    dangers: list[Danger]
    options: list[Option]


class _Results(Recorder):
    """Notes only which piece gives which result."""

    def __init__(self, variant: Variant, game: KerPlop) -> None:
        super().__init__(variant, game)
        self.given: set[tuple[int, Any]] = set()

    def enter(self, rule: Rule[Any], method: str) -> None: ...
    def leave(self) -> None: ...
    def begin(self, view: TurnEvent[Any]) -> None: ...
    def changed(self, *change: Any) -> None: ...

    def close(self, view: TurnEvent[Any]) -> None:
        if view.type in RESULTS and not view.cancelled and isinstance(view, PieceEvent):
            self.given.add((address(view.piece) if view.piece else 0, view.type))


class _Trials:
    def __init__(self, variant: Variant, view: KerPlop) -> None:
        self.view = view
        self.counted: KerPlop = variant.empty(Mode(enumerated=True))
        self.sampled: KerPlop = variant.empty()
        self.results = {game: _Results(variant, game) for game in (self.counted, self.sampled)}
        self.affected: dict[int, set[int]] = {}
        """The squares on which each piece gave a result, by the piece's address."""

    def danger(self, square: int) -> Danger:
        ways: list[tuple[float, list[str]]] = []
        try:
            ways += self._every_way(square)
            exact = len(ways) <= MOST_WAYS
            if not exact:
                ways = list(self._some_ways(square))
        except Exception:  # The player may never go there. If they do, the game itself reports the fault.
            exact = False
        chances = Counter[str]()
        for chance, names in ways:
            chances.update(dict.fromkeys(names, chance))
        lose, hit, point, clear = (min(1.0, round(chances[name], 12)) for name in _CHANCES)
        return Danger(square, lose, hit, point, clear, exact)

    def _every_way(self, square: int) -> Iterator[tuple[float, list[str]]]:
        odometer = self.counted._odometer
        odometer.reset()
        for _ in range(MOST_WAYS + 1):
            control.copy_view(self.counted, self.view, 0)
            followed = self._meet(self.counted, square)
            yield odometer.chance(), followed
            if not odometer.advance():
                return

    def _some_ways(self, square: int) -> Iterator[tuple[float, list[str]]]:
        for seed in range(SAMPLES):
            control.copy_view(self.sampled, self.view, 0)
            self.sampled.dice.seed(seed)
            yield 1 / SAMPLES, self._meet(self.sampled, square)

    def _meet(self, game: KerPlop, square: int) -> list[str]:
        given = self.results[game].given
        given.clear()
        game.player.square = square
        game.play_phase(INTERACT)
        for piece, _ in given:
            self.affected.setdefault(piece, set()).add(square)
        types = {event_type for _, event_type in given}
        followed = game.outcome is Outcome.LOST, HIT in types, GET_POINT in types, game.cleared
        return [name for name, happened in zip(_CHANCES, followed, strict=True) if happened]


_CHANCES = "lose", "hit", "point", "clear"


def describe(variant: Variant, view: KerPlop, squares: Iterable[int] | None = None) -> Scene:
    """Leaves `view` as it is. Dangers are given for `squares`, or for all, and for none once the game is over."""
    trials = _Trials(variant, view)
    wanted = () if view.over else range(view.width) if squares is None else squares
    dangers = [trials.danger(square) for square in wanted if view.on_board(square)]
    pieces = [
        Piece(
            str(piece),
            piece.look(),
            None if piece.square == NOWHERE else piece.square,
            variant.sentence(type(piece)),
            isinstance(piece, GamePiece),
            isinstance(piece, Moveable),
            sorted(trials.affected.get(address(piece), ())),
        )
        for piece in view.pieces()
    ]
    shown = {piece.square: piece.symbol for piece in sorted(pieces, key=lambda piece: piece.interacts)}
    player = view.player
    return Scene(
        view.level,
        len(view.levels),
        "".join(shown.get(square, EMPTY) for square in range(view.width)),
        player.square,
        player.points,
        view.points_to_advance,
        player.hits,
        view.hits_to_die,
        pieces,
        dangers,
        [Option(move, player.square + move.value) for move in Move if view.accepts(0, move)],
    )


def story(events: Iterable[Event]) -> list[tuple[str, str]]:
    """What the player and each piece did: the type of each event worth telling, and its sentence."""
    quiet = ("rule", INTERACT.name, MOVE.name)
    return [(each.type, each.text + " (cancelled)" * each.cancelled) for each in events if each.type not in quiet]
