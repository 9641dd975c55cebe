"""Four more roles, written as any designer would: stealing, throwing, counter-attacks, morphing, re-rolls and auras.

rulewright play chronicle --setup examples/chronicle/newcomers.toml
"""

from rulewright.chronicle import (
    ANYONE,
    DEFENSE,
    DODGE,
    END_TURN,
    GAIN_STATUS,
    HEAL,
    KNIFE,
    LONGSWORD,
    LOSE_STATUS,
    MOVE,
    POWER,
    SELF,
    SLASH,
    SMASH,
    SQUARE,
    STAB,
    SUMMON,
    TAKE_DAMAGE,
    TOUGHNESS,
    UNARMED,
    ActiveAbility,
    Attack,
    Character,
    Cooldown,
    Countdown,
    EventType,
    Gate,
    Mend,
    Param,
    PassiveAbility,
    Price,
    Resource,
    Role,
    Rule,
    SpellAttack,
    Status,
    TurnEvent,
    Weapon,
    WeaponAttack,
)

# The thief

STEAL = EventType("steal", "{source} stole {target}'s weapon")


class Laden(Status):
    """Carries a stolen weapon."""

    loot: Weapon


class Steal(ActiveAbility):
    reach = Param(1, least=1)

    class Snatch(Rule):
        """Roll to hit an armed enemy, and on a hit take its weapon."""

        def allows(self, character: Character) -> bool:
            return self.target.weapon is not UNARMED

        def activate(self, character: Character) -> None:
            if character.roll_to_hit(self.target) and self.game.tell(STEAL, self.target, character):
                character.add(Laden, loot=self.target.disarm())


class Throw(ActiveAbility):
    reach = Param(4, least=1)

    class Hurl(Rule):
        """Throw away a stolen weapon, as an attack with its base {bonus:+}."""

        bonus = Param(2)

        def allows(self, character: Character) -> bool:
            return character.has(Laden)

        def activate(self, character: Character) -> None:
            laden = character.find(Laden)
            if laden is not None:
                laden.end()
                character.attack(
                    self.target, self.game.value(laden.loot.base) + self.bonus, POWER, laden.loot.damage_type
                )


class Riposte(PassiveAbility):
    class Counter(Rule):
        """When you dodge an enemy who is within your reach, use Attack on it."""

        on = DODGE

        def notify(self, event: TurnEvent) -> None:
            self.owner.use(Attack, event.source)


THIEF = Role("thief", Steal, Throw, Riposte, weapon=KNIFE)

# The druid

CLAWS = Weapon("claws", 12, SLASH)


class Maul(ActiveAbility):
    class Swipe(WeaponAttack):
        """Make a weapon attack. A hit pushes the target {push} squares."""

        push = Param(2)

        def on_hit(self, character: Character) -> None:
            character.push(self.target, self.push)


class Thorns(PassiveAbility):
    class Pricks(Rule):
        """Whoever damages you from an adjacent square takes {damage} flat stab damage."""

        on = TAKE_DAMAGE
        damage = Param(1)

        def notify(self, event: TurnEvent) -> None:
            if self.owner.distance(event.source) == 1:
                event.source.take_damage(self.damage, STAB)


class Bear(Status):
    """Has the shape of a bear."""


class Morph(ActiveAbility):
    targets = SELF

    class Cools(Cooldown):
        """Cooldown {cooldown}."""

        cooldown = Param(5)

    class Changes(Rule):
        """You become a bear."""

        def activate(self, character: Character) -> None:
            character.add(Bear)

    class Shape(Rule):
        """A bear has {toughness} more toughness, claws, Maul and Thorns, and can neither Morph nor Mend."""

        during = Bear
        toughness = Param(3)

        def activate(self, character: Character) -> None:
            character.boost(TOUGHNESS, self.toughness)
            character.wield(CLAWS)
            character.grant(Maul)
            character.grant(Thorns)
            character.forbid(Morph)
            character.forbid(Mend)

    class Fades(Countdown):
        """It lasts {turns} turns."""

        during = Bear
        turns = Param(3, least=1)


DRUID = Role("druid", Morph, Mend)

# The gambler

LUCK = Resource("luck", 3, full=True)


class SecondChance(PassiveAbility):
    class Rerolls(Rule):
        """When you miss, spend {cost} luck to roll again."""

        cost = Param(1, least=1)

        def activate(self, character: Character) -> None:
            self.queue.place(DODGE, override=True)

        def notify(self, event: TurnEvent) -> None:
            if event.source is self.owner and self.owner.amount(LUCK) >= self.cost:
                self.owner.lose(LUCK, self.cost)
                if self.dice.at_least(self.owner.needed_to_hit(event.target), 100):
                    event.cancel()


class Switch(ActiveAbility):
    targets, reach = ANYONE, Param(4, least=1)

    class Cost(Price):
        """Using it costs {cost} luck."""

        resource, cost = LUCK, Param(1)

    class Trades(Rule):
        """Trade squares with the target."""

        def activate(self, character: Character) -> None:
            character.swap(self.target)


class Wager(ActiveAbility):
    reach = Param(3, least=1)

    class Bets(Rule):
        """The next time that the target is healed, you are healed by as much."""

        def activate(self, character: Character) -> None:
            self.queue.place(HEAL, self.target, once=True)

        def notify(self, event: TurnEvent) -> None:
            self.owner.heal(event.amount, self.target)

    class Card(SpellAttack):
        """Make a spell attack, base {base} slash."""

        base, damage_type = Param(8), SLASH


GAMBLER = Role("gambler", SecondChance, Switch, Wager, weapon=KNIFE, resource=LUCK)

# The captain


class Banner(PassiveAbility):
    class Rallies(Rule):
        """Allies within {radius} of you have {defense} more defense."""

        radius, defense = Param(2), Param(4)

        def activate(self, character: Character) -> None:
            for event_type in (MOVE, SUMMON, GAIN_STATUS, LOSE_STATUS):
                self.queue.place(event_type)
            self.rally()

        def notify(self, event: TurnEvent) -> None:
            self.release()
            self.rally()

        def rally(self) -> None:
            for ally in self.owner.allies(self.radius):
                ally.boost(DEFENSE, self.defense)


class Leap(ActiveAbility):
    targets, reach = SQUARE, Param(3, least=1)

    class Cools(Cooldown):
        """Cooldown {cooldown}."""

        cooldown = Param(2)

    class Lands(Rule):
        """Jump to a free square, and deal {damage} flat smash damage to each enemy beside it."""

        damage = Param(4)

        def allows(self, character: Character) -> bool:
            return self.game.is_free(self.square)

        def activate(self, character: Character) -> None:
            if character.teleport(self.square):
                for enemy in character.enemies(1):
                    enemy.take_damage(self.damage, SMASH)


class Silenced(Gate, Status):
    """Can use only Attack, until its turn ends."""

    on = END_TURN

    def allows_ability(self, ability: type[ActiveAbility]) -> bool:
        return ability is Attack

    def notify(self, event: TurnEvent) -> None:
        self.end()


class Bash(ActiveAbility):
    class Blow(WeaponAttack):
        """Make a weapon attack {bonus:+}. A hit silences the target."""

        bonus = Param(-3)

        def on_hit(self, character: Character) -> None:
            self.target.add(Silenced)


CAPTAIN = Role("captain", Banner, Leap, Bash, weapon=LONGSWORD)
