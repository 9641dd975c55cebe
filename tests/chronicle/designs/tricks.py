"""Abilities that use the rule system in ways that the six roles do not."""

from rulewright.chronicle import *  # noqa: F403

# ruff: noqa: F405


class Item(Constant):
    def __init__(self, name, damage, damage_type):
        super().__init__(name)
        self.damage, self.damage_type = damage, damage_type


ITEMS = Item("rock", 3, SMASH), Item("bomb", 8, FLAME)


class Pack(Status):
    unique = True
    items: List[Item] = size(3)


class Packed(PassiveAbility):
    """Start with one of each item."""

    def activate(self, character):
        pack = character.add(Pack)
        for item in ITEMS:
            if len(pack.items) < 3:
                pack.items.append(item)


class Lob(ActiveAbility):
    """Throw your newest item."""

    reach = Param(3)

    def allows(self, character):
        pack = character.find(Pack)
        return pack is not None and len(pack.items) > 0

    def activate(self, character):
        item = character.find(Pack).items.pop()
        self.target.take_damage(item.damage, item.damage_type)


class Pickpocket(ActiveAbility):
    class Lifts(Rule):
        """Take a random item from the target, if you have room."""

        def activate(self, character):
            theirs, mine = self.target.find(Pack), character.add(Pack)
            if theirs and theirs.items and len(mine.items) < 3:
                mine.items.append(theirs.items.pop(self.dice.below(len(theirs.items))))


class Sapped(Status):
    stacks: int

    def activate(self, character):
        character.boost(STRENGTH, -self.stacks)

    class Fades(Countdown):
        turns = Param(2)


class Sap(ActiveAbility):
    charges = Param(1)

    class Saps(Rule):
        """The target loses {charges} strength for each of your team beside it."""

        def activate(self, character):
            self.target.add(Sapped, stacks=self.charges * len(self.target.enemies(1)))


class Trap(Status):
    square: Square

    def activate(self, character):
        self.queue.place(MOVE)

    def notify(self, event):
        if event.square == self.square and event.target in self.owner.enemies():
            self.end()
            event.target.take_damage(5, STAB)


class SetTrap(ActiveAbility):
    targets, reach = SQUARE, 2

    def activate(self, character):
        character.remove(Trap)
        character.add(Trap, square=self.square)


class Guardian(PassiveAbility):
    class Shields(Rule):
        """Take the damage meant for an adjacent ally who is weaker."""

        def activate(self, character):
            self.queue.place(TAKE_DAMAGE, override=True)

        def notify(self, event):
            if event.target in self.owner.allies(1) and event.target.health < self.owner.health:
                event.target = self.owner


class Taunted(Status):
    overrides = ATTACK

    def notify(self, event):
        event.other = self.source
        self.end()


class Taunt(ActiveAbility):
    targets = SELF

    class Jeers(Rule):
        """The next attack of a random enemy within 3 is turned on you."""

        def allows(self, character):
            return bool(character.enemies(3))

        def activate(self, character):
            self.dice.choice(character.enemies(3)).add(Taunted)


class Disguised(Status):
    model: Character
    ability: type[ActiveAbility] | None

    def activate(self, character):
        character.wield(self.model.weapon)
        for ability in character.abilities():
            character.forbid(ability)
        for ability in self.model.role.innate:
            character.grant(ability)
        for ability in self.model.role.abilities:
            character.grant(ability)

    class Slips(Countdown):
        turns = Param(2)


class Mimic(ActiveAbility):
    reach = 4

    def activate(self, character):
        character.add(Disguised, model=self.target)


class Harvest(PassiveAbility):
    class Reaps(Rule):
        """When you kill, act again, and heal your weakest ally."""

        def activate(self, character):
            self.queue.place(DEATH)

        def notify(self, event):
            if event.source is self.owner and self.game.turn.actor is self.owner:
                self.game.turn.may_act = True
                if self.owner.allies():
                    min(self.owner.allies(), key=lambda ally: ally.health).heal(4)

    class Bursts(Rule):
        """As you die, deal 2 damage to each enemy beside you."""

        overrides = DEATH

        def notify(self, event):
            for enemy in self.owner.enemies(1):
                enemy.take_damage(2, TOXIN)


ROGUE = Role("tinker", Packed, Lob, Pickpocket, Sap, SetTrap, weapon=KNIFE)
JESTER = Role("jester", Guardian, Taunt, Mimic, Harvest)
