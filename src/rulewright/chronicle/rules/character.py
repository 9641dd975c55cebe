"""A Character, and the verbs that rules are written with. Those for stats, health and resources are in sheet.py."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, TypeVar

from rulewright.chronicle.rules import using
from rulewright.chronicle.rules.base import Ability, ActiveAbility, PassiveAbility, Rule, Status
from rulewright.chronicle.rules.effects import Cooling, Influence, Regeneration
from rulewright.chronicle.rules.events import DODGE, GAIN_STATUS, HIT, MOVE, READY_ABILITY, SUMMON, TurnEvent
from rulewright.chronicle.rules.groups import Group
from rulewright.chronicle.rules.role import Role
from rulewright.chronicle.rules.sheet import Sheet
from rulewright.chronicle.rules.squares import DIRECTIONS, NOWHERE, Square, distance, shifted
from rulewright.chronicle.rules.vocabulary import (
    ACCURACY,
    EVASION,
    MAGIC,
    POWER,
    UNARMED,
    DamageType,
    Resource,
    Stat,
    Weapon,
)

S = TypeVar("S", bound=Status)

ANY_DISTANCE = 1_000


class Character(Sheet):
    # Attacking

    def needed_to_hit(self, target: Character) -> int:
        """The least d100 that hits."""
        accuracy, dodge = self.stat(ACCURACY), target.stat(EVASION)
        edge = 500 * dodge - 300 * accuracy
        needed = abs(edge) // (7 * accuracy + 5 * dodge)
        return needed if edge >= 0 else -needed

    def chance_to_hit(self, target: Character) -> int:
        """In percent."""
        return min(100, 101 - self.needed_to_hit(target))

    def roll_to_hit(self, target: Character) -> bool:
        """Publishes HIT or DODGE for the target. A rule that cancels either turns it into the other."""
        game, hit = self.game, False
        if target.alive:
            hit = game.dice.at_least(self.needed_to_hit(target), 100)
            if not game.tell(HIT if hit else DODGE, target, self):
                hit = not hit
                game.queue.finish(game.begin(HIT if hit else DODGE, target, self))
        running = game._running
        holder = running._part_of if isinstance(running, Rule) else None
        if isinstance(holder, ActiveAbility):
            holder._hit = hit
        return hit

    def raw_damage(self, target: Character, base: int, stat: Stat, damage_type: DamageType) -> int:
        return max(1, self.stat(stat) * base // target.stat(damage_type.resisted_by))

    def damage(self, target: Character, base: int, stat: Stat, damage_type: DamageType) -> int:
        """Rolled damage: `stat` against what resists the type, less the variance. Returns how much was dealt."""
        if not target.alive:
            return 0
        raw = self.raw_damage(target, base, stat, damage_type)
        return target.take_damage(raw - self.game.dice.below_divided(raw, 10, 1), damage_type, self)

    def attack(self, target: Character, base: int, stat: Stat, damage_type: DamageType) -> bool:
        """A roll to hit and, on a hit, rolled damage. Returns whether it hit."""
        hit = self.roll_to_hit(target)
        if hit:
            self.damage(target, base, stat, damage_type)
        return hit

    def spell_attack(self, target: Character, base: int, damage_type: DamageType) -> bool:
        return self.attack(target, base, MAGIC, damage_type)

    def weapon_attack(self, target: Character, bonus: int = 0) -> bool:
        return self.attack(target, self.game.value(self.weapon.base) + bonus, POWER, self.weapon.damage_type)

    def expected_damage(self, target: Character, base: int, stat: Stat, damage_type: DamageType) -> int:
        """About what an `attack` would deal, times 100. For a rule's `worth`."""
        return self.chance_to_hit(target) * self.raw_damage(target, base, stat, damage_type)

    def expected_weapon_damage(self, target: Character, bonus: int = 0) -> int:
        return self.expected_damage(target, self.game.value(self.weapon.base) + bonus, POWER, self.weapon.damage_type)

    @property
    def attacked(self) -> bool:
        """Whether ATTACK has been published for it in the present turn."""
        return self.game.turn._attackers & self.bit != 0

    # Statuses

    def add(self, kind: type[S], source: Character | None = None, **fields: Any) -> S:
        """Gives it a status, by default from the running rule's owner. One that is refused has already `ended`.

        `fields` are set before the status is activated.
        """
        if self.game.blank(kind).unique:
            present = self.find(kind)
            if present is not None:
                return present
        cause = self._cause(source)
        event = self._offer(kind, cause)
        status = self.game.queue.create(kind, self, cause)
        for name, value in fields.items():
            setattr(status, name, value)
        self._accept(status, event)
        return status

    def _offer(self, kind: type[Status], source: Character) -> TurnEvent | None:
        game = self.game
        if not self.alive or not (source.alive or game.blank(kind).outlives_source):
            return None
        event = game.begin(GAIN_STATUS, self, source)
        event.status = kind
        game.queue.permits(event)
        return event

    def _accept(self, status: Status, event: TurnEvent | None) -> None:
        if event is not None and not event.cancelled and self.alive:
            self.game._activate_status(status)
        else:
            self.game.queue.discard(status)
        if event is not None:
            self.game.queue.finish(event)

    def statuses(self) -> Iterator[Status]:
        """Oldest first."""
        for rule in self.game.queue.sought():
            if isinstance(rule, Status) and rule.owner is self:
                yield rule

    def find(self, kind: type[S], source: Character | None = None) -> S | None:
        """Its oldest status of a kind, from anyone or from `source`."""
        for status in self.statuses():
            if isinstance(status, kind) and (source is None or status.source is source):
                return status
        return None

    def has(self, kind: type[Status]) -> bool:
        return self.find(kind) is not None

    def remove(self, kind: type[Status]) -> None:
        """Ends each of its statuses of a kind."""
        for status in self.statuses():
            if isinstance(status, kind):
                status.end()

    # Changes that last as long as the running rule, as `boost` does

    def serve(self, master: Character) -> None:
        """It joins `master`'s team, and takes its controller."""
        influence = self._influence()
        influence._team, influence._controls, influence._ai = master.team, True, master.ai
        self._exert(influence)

    def hand_to_ai(self) -> None:
        influence = self._influence()
        influence._controls = influence._ai = True
        self._exert(influence)

    def hide(self) -> None:
        """Enemies can neither see nor target it."""
        influence = self._influence()
        influence._hides = True
        self._exert(influence)

    def wield(self, weapon: Weapon) -> None:
        influence = self._influence()
        influence._weapon = weapon
        self._exert(influence)

    def grant(self, ability: type[Ability]) -> None:
        """It has an ability, active or passive."""
        if issubclass(ability, ActiveAbility):
            influence = self._influence()
            influence._granted = self.game.bit_of(ability)
            self._exert(influence)
        elif self.alive and not self.knows(ability):
            self.game.queue.attach(ability, self, self, self.game._running)

    def forbid(self, ability: type[ActiveAbility]) -> None:
        """It is without an active ability."""
        influence = self._influence()
        influence._forbidden = self.game.bit_of(ability)
        self._exert(influence)

    def _influence(self) -> Influence:
        return self.game.queue.create(Influence, self, None, self.game._running)

    def _exert(self, influence: Influence) -> None:
        if self.alive:
            self.game.queue.activate(influence)
        else:
            self.game.queue.discard(influence)

    def _derive(self) -> None:
        team, ai, hidden, weapon, known = self._home, self._always_ai, False, self._own_weapon, self._learned
        for rule in self.game.queue.sought():
            if isinstance(rule, Influence) and rule.owner is self:
                other_team, other_weapon = rule._team, rule._weapon
                team = team if other_team is None else other_team
                weapon = weapon if other_weapon is None else other_weapon
                ai = rule._ai if rule._controls else ai
                hidden = hidden or rule._hides
                known = (known | rule._granted) & ~rule._forbidden
        self.game._regroup(self, team, hidden)
        self.team, self.ai, self.weapon, self._known = team, ai, weapon, known

    # Weapons and abilities

    def equip(self, weapon: Weapon) -> Weapon:
        """Swaps its own weapon for good, and returns the old one."""
        old, self._own_weapon = self._own_weapon, weapon
        self._derive()
        return old

    def disarm(self) -> Weapon:
        return self.equip(UNARMED)

    def abilities(self) -> Iterator[type[ActiveAbility]]:
        """Its active abilities, usable now or not."""
        yield from self.game.abilities_in(self._known)

    def knows(self, ability: type[Ability]) -> bool:
        if issubclass(ability, ActiveAbility):
            return self._known & self.game.bit_of(ability) != 0
        for rule in self.game.queue:
            if type(rule) is ability and rule.owner is self:
                return True
        return False

    def learn(self, ability: type[Ability]) -> None:
        """Gains an ability for good."""
        if issubclass(ability, ActiveAbility):
            self._learned |= self.game.bit_of(ability)
            self._derive()
        elif self.alive and not self.knows(ability):
            self.game.queue.attach(ability, self)

    def forget(self, ability: type[Ability]) -> None:
        if issubclass(ability, ActiveAbility):
            self._learned &= ~self.game.bit_of(ability)
            self._derive()
            return
        for rule in self.game.queue:
            if type(rule) is ability and rule.owner is self:
                rule.end()

    def reach(self, ability: type[ActiveAbility]) -> int:
        reach: int = self.game.blank(ability).reach
        return reach if reach >= 0 else self.game.value(self.weapon.reach)

    def can_use(self, ability: type[ActiveAbility], target: Character | None = None) -> bool:
        """Whether it is ready and its rules allow it; with a target, also whether that one is legal and in range."""
        if not using.is_usable(self, ability):
            return False
        return target is None or using.can_aim(self, ability, target, target.square)

    def use(
        self, ability: type[ActiveAbility], target: Character | None = None, second: Character | None = None
    ) -> bool:
        """Uses an ability here and now, on anyone's turn, at its usual cost. Returns whether it was used."""
        aim = self if target is None else target
        return using.can_aim(self, ability, aim, aim.square) and using.use(
            self, ability, aim, second, aim.square, False
        )

    def use_at(self, ability: type[ActiveAbility], square: Square) -> bool:
        """As `use`, for an ability that targets a square."""
        return using.can_aim(self, ability, self, square) and using.use(self, ability, self, None, square, False)

    def is_ready(self, ability: type[ActiveAbility]) -> bool:
        return self._unready & self.game.bit_of(ability) == 0

    def exhaust(self, ability: type[ActiveAbility]) -> None:
        """The ability cannot be used until `ready` is called."""
        self._unready |= self.game.bit_of(ability)

    def ready(self, ability: type[ActiveAbility]) -> None:
        if not self.is_ready(ability):
            self._unready &= ~self.game.bit_of(ability)
            self.game.announce(READY_ABILITY, self, ability)

    def cooldown(self, ability: type[ActiveAbility]) -> int:
        """How many of its turns must end before the ability can be used."""
        for rule in self.game.queue.sought():
            if isinstance(rule, Cooling) and rule.owner is self and rule._cooled is ability:
                return rule.turns_left
        return 0

    def cool(self, ability: type[ActiveAbility], turns: int) -> None:
        """Sets the ability's cooldown."""
        queue = self.game.queue
        if self._cooling & self.game.bit_of(ability):
            for rule in queue.sought():
                if isinstance(rule, Cooling) and rule.owner is self and rule._cooled is ability:
                    rule.end()
        if turns > 0 and self.alive:
            cooling = queue.create(Cooling, self)
            cooling._cooled, cooling.turns_left = ability, turns
            queue.activate(cooling)

    # Others

    @property
    def stealthed(self) -> bool:
        return self.game._stealthed & self.bit != 0

    def is_enemy(self, other: Character) -> bool:
        return other.team != self.team

    def distance(self, other: Character) -> int:
        return distance(self.square, other.square)

    def enemies(self, within: int = ANY_DISTANCE) -> Group:
        """Those that it can see."""
        enemies = Group(self.game, self._enemies())
        return enemies if within >= ANY_DISTANCE else enemies.within(within, self.square)

    def allies(self, within: int = ANY_DISTANCE) -> Group:
        """Never itself."""
        allies = Group(self.game, self._allies())
        return allies if within >= ANY_DISTANCE else allies.within(within, self.square)

    def nearest_enemy(self) -> Character | None:
        return self.enemies().nearest(self.square)

    def _enemies(self) -> int:
        return self.game._living & ~self.game._sides[self.team] & ~self.game._stealthed

    def _allies(self) -> int:
        return self.game._living & self.game._sides[self.team] & ~self.bit

    # Moving

    def direction_to(self, other: Character) -> Square:
        """One step toward `other`, on the axis where they are further apart. On a tie d2 chooses, 1 for horizontal."""
        across, down = other.square.x - self.square.x, other.square.y - self.square.y
        if abs(across) > abs(down) or (abs(across) == abs(down) and self.game.dice.roll(2) == 1):
            return Square(1 if across > 0 else -1, 0)
        return Square(0, 1 if down > 0 else -1)

    def square_away_from(self, other: Character, steps: int) -> Square:
        return shifted(self.square, self.direction_to(other), -steps)

    def free_neighbour(self) -> Square:
        """The first free square of right, down, left and up, or NOWHERE."""
        for direction in DIRECTIONS:
            if self.game.is_free(shifted(self.square, direction)):
                return shifted(self.square, direction)
        return NOWHERE

    def teleport(self, square: Square) -> bool:
        """Moves it, if the landing square is free. Returns whether it moved."""
        return self.alive and self.game.is_free(square) and self._move(square, False)

    def push(self, target: Character, steps: int) -> int:
        """Slides `target` away until something blocks it, or with negative steps pulls it. Returns how far it went."""
        if not target.alive:
            return 0
        start, square, direction = target.square, target.square, self.direction_to(target)
        for _ in range(abs(steps)):
            beyond = shifted(square, direction, 1 if steps > 0 else -1)
            if not self.game.is_free(beyond):
                break
            square = beyond
        return distance(start, target.square) if target.teleport(square) else 0

    def swap(self, other: Character) -> bool:
        """Two characters trade squares, unless either's MOVE is cancelled."""
        if other is self or not (self.alive and other.alive):
            return False
        game, here, there = self.game, self.square, other.square
        mine = game.begin(MOVE, self, self._cause(None), distance(here, there))
        mine.square = there
        if game.queue.permits(mine):
            theirs = game.begin(MOVE, other, mine.source, mine.amount)
            theirs.square = here
            if game.queue.permits(theirs) and self.alive and other.alive:
                self.square, other.square = other.square, self.square
            else:
                mine.cancelled = theirs.cancelled = True
            game.queue.finish(theirs)
        return game.queue.finish(mine)

    def _move(self, square: Square, chosen: bool) -> bool:
        game = self.game
        event = game.begin(MOVE, self, self if chosen else self._cause(None), distance(self.square, square))
        event.square, event.chosen = square, chosen
        if game.queue.permits(event) and chosen and game.is_free(event.square):
            using.pay_for_walk(self, event.square)
        if not event.cancelled and self.alive and game.is_free(event.square):
            event.amount = distance(self.square, event.square)
            game._flip(self.square)
            self.square = event.square
            game._flip(self.square)
        else:
            event.cancel()
        return game.queue.finish(event)

    # Summoning

    def can_summon(self) -> bool:
        """Whether the encounter has room for another character, and there is a free square beside this one."""
        return self.game.has_room() and self.free_neighbour() != NOWHERE

    def summon(self, role: Role, *stats: tuple[Stat, int], at: Square = NOWHERE) -> Character | None:
        """A new character with this one's team and controller, `at` a square or else beside it. None without room."""
        game = self.game
        place = self.free_neighbour() if at == NOWHERE else at
        if not (game.has_room() and game.is_free(place)):
            return None
        summoned = game.characters.add()
        summoned._create(len(game.characters) - 1, role, self.team, place)
        for stat, value in stats:
            summoned._add_to_stat(stat, value - summoned.stats[game.number(stat)])
        summoned.health = summoned.max_health = summoned._full_health()
        event = game.begin(SUMMON, summoned, self)
        summoned._always_ai = summoned.ai = self.ai
        game._enter(summoned)
        resource, regeneration = role.resource, role.regeneration
        if resource is not None and regeneration is not None:
            summoned._regenerate(resource, game.value(regeneration))
        for passive in role.passives:
            summoned._open(passive, game.actives_of(role))
        game.queue.finish(event)
        return summoned

    def _regenerate(self, resource: Resource, amount: int) -> None:
        rule = self.game.queue.create(Regeneration, self)
        rule._resource, rule._amount = resource, amount
        self.game.queue.activate(rule)

    def _open(self, passive: type[PassiveAbility], siblings: int) -> None:
        if self.alive:
            ability = self.game.queue.create(passive, self)
            ability._siblings = siblings
            self.game.queue.activate(ability)

    # Words

    def owning_seat(self) -> int:
        return self.team

    def __str__(self) -> str:
        names: list[str] = self.game.notes["names"]
        if self._index < len(names):
            return names[self._index]
        before = [each for each in self.game.characters if len(names) <= each._index <= self._index]
        return f"{self._role.name.title()} {sum(each._role is self._role for each in before)}"

    def __repr__(self) -> str:
        return f"<{self}>"
