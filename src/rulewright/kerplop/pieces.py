"""The six pieces of the original game."""

from rulewright import Param
from rulewright.kerplop.events import InteractionResult
from rulewright.kerplop.row import Drawable, GamePiece, Moveable, Player


def _as_percentages(*weights: int) -> list[str]:
    return [f"{round(100 * weight / max(1, sum(weights)), 1):g}%" for weight in weights]


class Archer(GamePiece, Moveable):
    """Kills on its square and hits within {reach}. Paces away, to, away, to, to."""

    symbol = "A"
    reach = Param(3)
    beat: int

    def interact(self, player: Player) -> InteractionResult:
        if self.distance(player) == 0:
            return InteractionResult.KILL
        return InteractionResult.HIT if self.distance(player) <= self.reach else InteractionResult.NONE

    def move(self, player: Player) -> None:
        self.step(self.toward(player) * (-1, 1, -1, 1, 1)[self.beat])
        self.beat = (self.beat + 1) % 5


class Guard(GamePiece, Moveable):
    """Kills on its square and hits within {reach}. Steps left, steps right or stays, evenly."""

    symbol = "G"
    reach = Param(1)

    def interact(self, player: Player) -> InteractionResult:
        if self.distance(player) == 0:
            return InteractionResult.KILL
        return InteractionResult.HIT if self.distance(player) <= self.reach else InteractionResult.NONE

    def move(self, player: Player) -> None:
        self.step(self.dice.between(-1, 1))


class King(GamePiece):
    """Reach his square, and the level is cleared."""

    symbol = "K"

    def interact(self, player: Player) -> InteractionResult:
        return InteractionResult.ADVANCE if self.distance(player) == 0 else InteractionResult.NONE


class Door(GamePiece):
    """Within {reach}: a point {odds[0]}, next level {odds[1]}, a hit {odds[2]} (weights {point}:{advance}:{hit})."""

    symbol = "D"
    reach, point, advance, hit = Param(1), Param(45), Param(5), Param(55)

    @property
    def odds(self) -> list[str]:
        return _as_percentages(self.point, self.advance, self.hit)

    def interact(self, player: Player) -> InteractionResult:
        if self.distance(player) > self.reach:
            return InteractionResult.NONE
        return self.dice.by_percent(  # The original's odds total 105. They are taken as weights, and lint says so.
            (self.point, InteractionResult.GET_POINT),
            (self.advance, InteractionResult.ADVANCE),
            (self.hit, InteractionResult.HIT),
        )


class Room(GamePiece):
    """Within {reach}: a hit {odds[0]}, a point {odds[1]}, death {odds[2]}, nothing {odds[3]}."""

    symbol = "R"
    reach, hit, point, kill, none = Param(1), Param(20), Param(20), Param(5), Param(55)

    @property
    def odds(self) -> list[str]:
        return _as_percentages(self.hit, self.point, self.kill, self.none)

    def interact(self, player: Player) -> InteractionResult:
        if self.distance(player) > self.reach:
            return InteractionResult.NONE
        return self.dice.by_percent(
            (self.hit, InteractionResult.HIT),
            (self.point, InteractionResult.GET_POINT),
            (self.kill, InteractionResult.KILL),
            (self.none, InteractionResult.NONE),
        )


class Window(Drawable):
    """Scenery. It does nothing and blocks nothing."""

    symbol = "W"


PIECES = Archer, Guard, King, Door, Room, Window
