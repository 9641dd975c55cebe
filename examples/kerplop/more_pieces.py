"""Ten more KerPlop pieces, written as anyone's would be. The level files beside this one include it."""

from rulewright.kerplop import GamePiece, InteractionResult, Moveable, Param, Player

NONE, HIT, KILL = InteractionResult.NONE, InteractionResult.HIT, InteractionResult.KILL


class Lancer(GamePiece):
    """Hits at a distance of exactly {reach}. Closer is safe."""

    symbol = "L"
    reach = Param(2)

    def interact(self, player: Player) -> InteractionResult:
        return HIT if self.distance(player) == self.reach else NONE


class Facing(GamePiece, Moveable):
    """A base for pieces that face one way, at first to the right."""

    faces_left: bool

    @property
    def forward(self) -> int:
        return -1 if self.faces_left else 1

    def turn_round(self) -> None:
        self.faces_left = not self.faces_left

    def patrol(self) -> None:
        """Moves to the first empty square ahead. The search turns round at the end of the board."""
        square = self.square
        for _ in range(2 * self.game.width):  # On a full board there is nowhere to go.
            if not self.game.on_board(square + self.forward):
                self.turn_round()
            square += self.forward
            if self.game.is_empty(square):
                self.move_to(square)
                return


class Drifter(Facing):
    """Hits the one square ahead of it. Drifts forward through other pieces, and turns round at the edge."""

    symbol = "F"

    def interact(self, player: Player) -> InteractionResult:
        return HIT if player.square == self.square + self.forward else NONE

    def move(self, player: Player) -> None:
        if not self.game.on_board(self.square + self.forward):
            self.turn_round()
        self.step(self.forward, share=True)


class Grudge(GamePiece):
    """Counts each turn that you end right beside it, and kills when the count reaches {patience}."""

    symbol = "U"
    patience = Param(3, least=1)
    count: int

    def interact(self, player: Player) -> InteractionResult:
        if self.distance(player) != 1:
            return NONE
        self.count += 1
        return KILL if self.count == self.patience else NONE


class Sentry(Facing):
    """Hits at a distance of exactly {reach}. Patrols to the next empty square ahead, from end to end."""

    symbol = "S"
    reach = Param(1)

    def interact(self, player: Player) -> InteractionResult:
        return HIT if self.distance(player) == self.reach else NONE

    def move(self, player: Player) -> None:
        self.patrol()


class Fuse(Facing):
    """Blasts every {period} turns, and hits within {reach}. Patrols as the Sentry does."""

    symbol = "*"
    period, reach = Param(3, least=1), Param(5)
    burnt: int

    def interact(self, player: Player) -> InteractionResult:
        self.burnt = (self.burnt + 1) % self.period
        return HIT if self.burnt == 0 and self.distance(player) <= self.reach else NONE

    def move(self, player: Player) -> None:
        self.patrol()


class Hound(GamePiece, Moveable):
    """Hits within {reach}. Steps toward you, but never onto your square."""

    symbol = "H"
    reach = Param(1)

    def interact(self, player: Player) -> InteractionResult:
        return HIT if self.distance(player) <= self.reach else NONE

    def move(self, player: Player) -> None:
        if self.distance(player) > 1:
            self.step(self.toward(player))


class ShyPrize(GamePiece, Moveable):
    """A point on its square. Steps away, through other pieces, when you are within {shyness}."""

    symbol = "$"
    shyness = Param(2)

    def interact(self, player: Player) -> InteractionResult:
        return InteractionResult.GET_POINT if self.distance(player) == 0 else NONE

    def move(self, player: Player) -> None:
        if self.distance(player) <= self.shyness:
            self.step(-self.toward(player), share=True)


class Blinker(GamePiece, Moveable):
    """Hits within {reach}. Hides for a turn, and comes back on any empty square."""

    symbol = "B"
    reach = Param(1)

    def interact(self, player: Player) -> InteractionResult:
        return HIT if self.distance(player) <= self.reach else NONE

    def move(self, player: Player) -> None:
        if self.game.on_board(self.square):
            self.vanish()
        else:
            self.move_to(self.game.random_empty_square())


class Stalker(GamePiece, Moveable):
    """Kills on its square. When you move away from it, it jumps {leap} after you, but never onto you."""

    symbol = "T"
    leap = Param(2)
    last_seen: int | None

    def interact(self, player: Player) -> InteractionResult:
        return KILL if self.distance(player) == 0 else NONE

    def move(self, player: Player) -> None:
        last_seen, way = self.last_seen, self.toward(player)
        self.last_seen = player.square
        if last_seen is not None and (player.square - last_seen) * way > 0 and self.distance(player) != self.leap:
            self.step(way * self.leap)


class Pillar(GamePiece):
    """Kills within {reach}, until its Wrecker reaches it."""

    reach = Param(1)
    wrecked: bool

    def interact(self, player: Player) -> InteractionResult:
        return KILL if self.distance(player) <= self.reach and not self.wrecked else NONE

    def blocks(self) -> bool:
        return not self.wrecked

    def look(self) -> str:
        return "," if self.wrecked else "P"


class Wrecker(GamePiece, Moveable):
    """Harmless. Walks through anything to its Pillar, which stands somewhere on {first} to {last}, and wrecks it."""

    symbol = "X"
    first, last = Param(1), Param(8)
    pillar: Pillar

    def prepare(self) -> None:
        last = min(self.last, self.game.width - 1)
        self.pillar = self.game.spawn(Pillar, self.dice.between(min(self.first, last), last))

    def move(self, player: Player) -> None:
        if self.distance(self.pillar) == 0:  # By now the pillar has interacted, on whichever side it started.
            self.pillar.wrecked = True
        self.step(1 if self.pillar.square > self.square else -1, share=True)
