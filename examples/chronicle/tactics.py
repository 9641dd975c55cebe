"""Four roles that play with the board and the clock: traps, watched steps, stances, extra turns and changing walls.

rulewright play chronicle --setup examples/chronicle/tacticians.toml
"""

from rulewright.chronicle import (
    ALLY,
    DEFENSE,
    DODGE,
    FLAME,
    KNIFE,
    LONGSWORD,
    MANA,
    POWER,
    SELF,
    SHORTBOW,
    SMASH,
    SPEED,
    SQUARE,
    STAB,
    START_TURN,
    STEP,
    ActiveAbility,
    Attack,
    Character,
    Charges,
    Cooldown,
    Countdown,
    Firebolt,
    Param,
    PassiveAbility,
    Pool,
    Price,
    Resource,
    Role,
    Rule,
    Stance,
    Thing,
    TurnEvent,
    Weapon,
    distance,
)

# The trapper: things that lie on squares, seen and unseen


class Snare(Thing):
    """An enemy who enters its square takes {damage} flat stab damage, and goes no further. Enemies cannot see it."""

    unseen = outlives_owner = True
    damage = Param(8)

    def on_enter(self, character: Character) -> None:
        if self.owner.is_enemy(character):
            self.reveal()
            character.stop()
            character.take_damage(self.damage, STAB)
            self.end()


class SetSnare(ActiveAbility):
    targets, reach = SQUARE, Param(3, least=1)

    class Snares(Charges):
        """You have {charges} snares."""

        charges = Param(2)

    class Sets(Rule):
        """Hide a snare on a free square."""

        def allows(self, character: Character) -> bool:
            return self.game.is_free(self.square)

        def activate(self, character: Character) -> None:
            character.put(Snare, self.square)


class Fire(Thing):
    """Whoever enters its square takes {damage} flat flame damage."""

    damage = Param(3)

    def on_enter(self, character: Character) -> None:
        character.take_damage(self.damage, FLAME)

    class BurnsOut(Countdown):
        """It burns for {turns} of your turns."""

        turns = Param(2, least=1)


class Kindle(ActiveAbility):
    targets, reach = SQUARE, Param(3, least=1)

    class Cools(Cooldown):
        """Cooldown {cooldown}."""

        cooldown = Param(3)

    class Lights(Rule):
        """Set fire to a square and those beside it, and reveal whatever lies there."""

        def activate(self, character: Character) -> None:
            for square in self.game.squares_around(self.square, 1):
                for thing in self.game.things_at(square):
                    thing.reveal()
                character.put(Fire, square)


TRAPPER = Role("trapper", SetSnare, Kindle, weapon=SHORTBOW)

# The sentinel: stances, and a walk that is noticed and stopped


class Guarding(Stance):
    """Defense is higher by {defense}, and speed is lower by {slowing}."""

    defense, slowing = Param(4), Param(2)

    def activate(self, character: Character) -> None:
        character.boost(DEFENSE, self.defense)
        character.boost(SPEED, -self.slowing)

    class HoldsTheLine(Rule):
        """An enemy who walks up beside you stops there."""

        def activate(self, character: Character) -> None:
            self.queue.place(STEP)

        def notify(self, event: TurnEvent) -> None:
            if event.chosen and self.owner.is_enemy(event.target) and self.owner.distance(event.target) == 1:
                event.target.stop()


class Pressing(Stance):
    """Power is higher by {power}."""

    power = Param(3)

    def activate(self, character: Character) -> None:
        character.boost(POWER, self.power)

    class Punishes(Rule):
        """Before an enemy walks out from beside you, use Attack on it."""

        def activate(self, character: Character) -> None:
            self.queue.place(STEP, override=True)

        def notify(self, event: TurnEvent) -> None:
            leaves = self.owner.distance(event.target) == 1 and distance(self.owner.square, event.square) > 1
            if event.chosen and leaves:
                self.owner.use(Attack, event.target)


class ChangeStance(ActiveAbility):
    targets, free = SELF, True

    class Cools(Cooldown):
        """Once a turn."""

        cooldown = 1

    class Changes(Rule):
        """Stand guard, or if you are guarding, press the attack. Your turn goes on."""

        def activate(self, character: Character) -> None:
            if character.has(Guarding):
                character.add(Pressing)
            else:
                character.add(Guarding)


SENTINEL = Role("sentinel", ChangeStance, weapon=LONGSWORD)

# The chronomancer: two resources, an extra turn and an interrupting one

SAND = Resource("sand", 4)


class Hasten(ActiveAbility):
    targets, reach = ALLY, Param(4, least=1)

    class Cost(Price):
        """Using it costs {cost} sand."""

        resource, cost = SAND, Param(2)

    class Gives(Rule):
        """An ally takes an extra turn after this one."""

        def activate(self, character: Character) -> None:
            self.target.take_extra_turn()


class Foresight(PassiveAbility):
    class Seizes(Rule):
        """When you dodge, spend {cost} sand to interrupt the present turn with one of your own."""

        on = DODGE
        cost = Param(1, least=1)

        def notify(self, event: TurnEvent) -> None:
            if self.owner.amount(SAND) >= self.cost and self.owner.interrupt():
                self.owner.lose(SAND, self.cost)


CHRONOMANCER = Role(
    "chronomancer",
    Firebolt,
    Hasten,
    Foresight,
    weapon=KNIFE,
    resources=[Pool(MANA, limit=6), Pool(SAND, regeneration=1)],
)

# The mason: walls that change


class Rampart(Thing):
    """A wall that crumbles."""

    def activate(self, character: Character) -> None:
        if not character.build_wall(self.square):
            self.end()

    def deactivate(self) -> None:
        self.owner.break_wall(self.square)

    class Crumbles(Countdown):
        """It falls as your turn starts, {turns} turns later."""

        on = START_TURN
        turns = Param(3, least=1)


class RaiseRampart(ActiveAbility):
    targets, reach = SQUARE, Param(2, least=1)

    class Raises(Rule):
        """Raise a rampart on a free square."""

        def allows(self, character: Character) -> bool:
            return self.game.is_free(self.square)

        def activate(self, character: Character) -> None:
            character.put(Rampart, self.square)


class Topple(ActiveAbility):
    targets, aims_at_walls, reach = SQUARE, True, Param(3, least=1)

    class Falls(Rule):
        """Bring a wall down for good. Each enemy beside it takes {damage} flat smash damage."""

        damage = Param(6)

        def allows(self, character: Character) -> bool:
            return self.game.is_wall(self.square)

        def activate(self, character: Character) -> None:
            if character.break_wall(self.square):
                for other in self.game.around(self.square, 1):
                    if character.is_enemy(other):
                        other.take_damage(self.damage, SMASH)


MASON = Role("mason", RaiseRampart, Topple, weapon=Weapon("mallet", 10, SMASH))
