"""Fury, Thunderbolt, Rage and Dominated as a designer would write them, with no shared rules and no hints for bots."""

from rulewright.chronicle import (
    ATTACK,
    END_TURN,
    GAIN_RAGE,
    GREATAXE,
    INTELLECT,
    KNIFE,
    LIGHTNING,
    LOSE_RAGE,
    MAGIC,
    MANA,
    RAGE,
    STRENGTH,
    TAKE_DAMAGE,
    WILL,
    ActiveAbility,
    Character,
    Gut,
    Param,
    PassiveAbility,
    Role,
    Rule,
    Status,
    TurnEvent,
    Wrath,
)


class Fury(PassiveAbility):
    class Gain(Rule):
        """After taking damage, gain {gain} rage."""

        on = TAKE_DAMAGE
        gain = Param(2)

        def notify(self, event: TurnEvent) -> None:
            self.owner.gain(RAGE, self.gain)


class Thunderbolt(ActiveAbility):
    reach = Param(3, least=1)

    class Cost(Rule):
        """Using it costs {cost} mana. Without that much, the ability fails."""

        cost = Param(4)

        def allows(self, character: Character) -> bool:
            return character.amount(MANA) >= self.cost

        def activate(self, character: Character) -> None:
            character.lose(MANA, self.cost)

    class Hit(Rule):
        """Roll to hit: your accuracy against the target's dodge. A miss ends the ability."""

        def activate(self, character: Character) -> None:
            if not character.roll_to_hit(self.target):
                self.fail()

    class Bolt(Rule):
        """Damage the target: your magic against its resilience, base {base}."""

        base = Param(9)

        def activate(self, character: Character) -> None:
            character.damage(self.target, self.base, MAGIC, LIGHTNING)

    class Arc(Bolt):
        """Damage likewise a second enemy of your choice, within {chain_range} of the first."""

        chain_range = Param(3)

        def allows_second(self, other: Character) -> bool:
            return other.distance(self.target) <= self.chain_range

        def activate(self, character: Character) -> None:
            if self.second_target is not None:
                character.damage(self.second_target, self.base, MAGIC, LIGHTNING)


class Berserk(Status):
    """Lost to rage."""


class Rage(PassiveAbility):
    class Builds(Rule):
        """Each time you use an ability on an enemy, gain {least} to {most} rage."""

        on = ATTACK
        least, most = Param(2), Param(4)

        def notify(self, event: TurnEvent) -> None:
            self.owner.gain(RAGE, self.dice.between(self.least, self.most))

    class Fills(Rule):
        """When rage is full, go berserk."""

        on = GAIN_RAGE

        def notify(self, event: TurnEvent) -> None:
            if self.owner.is_full(RAGE):
                self.owner.add(Berserk)

    class Empties(Rule):
        """When rage is empty, stop being berserk."""

        during, on = Berserk, LOSE_RAGE

        def notify(self, event: TurnEvent) -> None:
            if self.owner.amount(RAGE) == 0:
                self.owner.remove(Berserk)

    class Might(Rule):
        """While berserk, strength is higher by {strength}."""

        during = Berserk
        strength = Param(4)

        def activate(self, character: Character) -> None:
            character.boost(STRENGTH, self.strength)

    class Frenzy(Rule):
        """While berserk, the AI controls you."""

        during = Berserk

        def activate(self, character: Character) -> None:
            character.hand_to_ai()

    class NoGain(Rule):
        """While berserk, you gain no rage."""

        during, overrides = Berserk, GAIN_RAGE

        def notify(self, event: TurnEvent) -> None:
            event.cancel()

    class Drains(Rule):
        """At the end of a berserk turn lose {drain} rage if you attacked, otherwise {idle_drain}."""

        during, on = Berserk, END_TURN
        drain, idle_drain = Param(2), Param(4)

        def notify(self, event: TurnEvent) -> None:
            self.owner.lose(RAGE, self.drain if self.owner.attacked else self.idle_drain)


class Dominated(Status):
    """You fight for whoever dominated you, for longer if their intellect outweighs your will."""

    on = END_TURN
    turns_left: int

    def activate(self, character: Character) -> None:
        self.turns_left = 1 + max(1, (self.source.stat(INTELLECT) - 2 * character.stat(WILL)) // 4)
        character.serve(self.source)

    def notify(self, event: TurnEvent) -> None:
        self.turns_left -= 1
        if self.turns_left == 0:
            self.end()


BERSERKER = Role("berserker", Wrath, Rage, Fury, Gut, weapon=GREATAXE, resource=RAGE)


class Enthrall(ActiveAbility):
    reach = Param(2)

    class Seize(Rule):
        """The target is dominated."""

        def activate(self, character: Character) -> None:
            self.target.add(Dominated)


STORMCALLER = Role("stormcaller", Thunderbolt, Enthrall, weapon=KNIFE, resource=MANA)
