"""A Character, and the verbs that rules are written with. More are in sheet.py and kit.py."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, TypeVar

from rulewright.chronicle.rules import movement, using
from rulewright.chronicle.rules.base import Ability, ActiveAbility, PassiveAbility, Rule, Stance, Status
from rulewright.chronicle.rules.effects import Fatigue, Regeneration
from rulewright.chronicle.rules.events import (
    ATTACK,
    BREAK_WALL,
    BUILD_WALL,
    DODGE,
    GAIN_STATUS,
    HIT,
    PUT_THING,
    SUMMON,
    TurnEvent,
)
from rulewright.chronicle.rules.groups import Group
from rulewright.chronicle.rules.kit import Kit
from rulewright.chronicle.rules.role import Role
from rulewright.chronicle.rules.squares import DIRECTIONS, NOWHERE, Square, distance, shifted
from rulewright.chronicle.rules.things import Thing
from rulewright.chronicle.rules.vocabulary import ACCURACY, EVASION, MAGIC, POWER, DamageType, Resource, Stat

if TYPE_CHECKING:
    from rulewright import EventType

T = TypeVar("T", bound=Thing)
S = TypeVar("S", bound=Status)

ANY_DISTANCE = 1_000


class Character(Kit):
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
        use = self._present_use()
        if use is not None:
            use._hit = hit
        return hit

    def _present_use(self) -> ActiveAbility | None:
        running = self.game._running
        holder = running._part_of if isinstance(running, Rule) else None
        return holder if isinstance(holder, ActiveAbility) else None

    def _begin_attack(self, ability: type[Ability], target: Character, square: Square, chosen: bool) -> TurnEvent:
        """Opens ATTACK, and tells the overrides."""
        attack = self.game.begin(ATTACK, self, self)
        attack.ability, attack.other, attack.square, attack.chosen = ability, target, square, chosen
        if self.game.queue.permits(attack):
            self.game.turn._attackers |= self.bit
        return attack

    def raw_damage(self, target: Character, base: int, stat: Stat, damage_type: DamageType) -> int:
        return max(1, self.stat(stat) * base // target.stat(damage_type.resisted_by))

    def roll_damage(self, target: Character, base: int, stat: Stat, damage_type: DamageType) -> int:
        """`stat` against what resists the type, less the variance. Nothing is dealt."""
        raw = self.raw_damage(target, base, stat, damage_type)
        rolled = raw - self.game.dice.below_divided(raw, 10, 1)
        use = self._present_use()
        if use is not None:
            use._rolled = rolled
        return rolled

    def damage(self, target: Character, base: int, stat: Stat, damage_type: DamageType) -> int:
        """Rolls damage and deals it. Returns how much was dealt."""
        if not target.alive:
            return 0
        return target.take_damage(self.roll_damage(target, base, stat, damage_type), damage_type, self)

    def attack(self, target: Character, base: int, stat: Stat, damage_type: DamageType) -> bool:
        """A roll to hit and, on a hit, rolled damage. Returns whether it hit."""
        hit = self.roll_to_hit(target)
        if hit:
            self.damage(target, base, stat, damage_type)
        return hit

    def spell_attack(self, target: Character, base: int, damage_type: DamageType) -> bool:
        return self.attack(target, base, MAGIC, damage_type)

    def weapon_attack(self, target: Character, bonus: int = 0, damage_type: DamageType | None = None) -> bool:
        """Its type is the weapon's, unless another is given."""
        dealt_as = self.weapon.damage_type if damage_type is None else damage_type
        return self.attack(target, self.game.value(self.weapon.base) + bonus, POWER, dealt_as)

    def expected_damage(self, target: Character, base: int, stat: Stat, damage_type: DamageType) -> int:
        """About what an `attack` would deal, times 100."""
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

    @property
    def stance(self) -> Stance | None:
        return self.find(Stance)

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

    # Using abilities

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

    # Turns

    def take_extra_turn(self) -> bool:
        """It has a whole turn more, once the present one has ended. False if the round has had too many."""
        return self.game.round.owe_turn(self, False)

    def interrupt(self) -> bool:
        """It has a whole turn as soon as the present walk or ability is over, and then the present turn goes on."""
        return self.game.round.owe_turn(self, True)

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
        return self.alive and self.game.is_free(square) and movement.move(self, square, False, movement.JUMP)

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
        if square != start:
            movement.move(target, square, False, abs(steps))
        return distance(start, target.square)

    def swap(self, other: Character) -> bool:
        """Two characters trade squares, unless either's MOVE is cancelled."""
        return other is not self and self.alive and other.alive and movement.swap(self, other)

    def stop(self) -> None:
        """From a rule that has noticed a step: its present walk or slide goes no further."""
        self.game._halted |= self.bit

    # The board

    def put(self, kind: type[T], square: Square, **fields: Any) -> T:
        """Lays a thing on a square. On a wall or off the map it has already `ended`.

        `fields` are set before the thing is activated.
        """
        game = self.game
        thing = game.queue.create(kind, self)
        if not (self.alive and game.is_floor(square)):
            game.queue.discard(thing)
            return thing
        thing._lay(square)
        outer, acts = game.queue.enter(thing, "activate")
        for name, value in fields.items():
            setattr(thing, name, value)
        game.queue.leave(thing, outer, acts)
        game.queue.activate(thing)
        for part in thing._parts:
            game.queue.attach(part, self, self, thing)
        thing._tell(PUT_THING)
        return thing

    def build_wall(self, square: Square) -> bool:
        """Turns a free square into a wall, for good. Returns whether it did."""
        return self.game.is_free(square) and self._change_wall(BUILD_WALL, square, True)

    def break_wall(self, square: Square) -> bool:
        """Turns a wall into floor, for good. Returns whether it did."""
        return self.game.is_wall(square) and self._change_wall(BREAK_WALL, square, False)

    def _change_wall(self, event_type: EventType, square: Square, builds: bool) -> bool:
        game = self.game
        event = game.begin(event_type, self, self)
        event.square = square
        if game.queue.permits(event) and (game.is_free(square) if builds else game.is_wall(square)):
            game._flip_wall(square)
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
        summoned = game._add_character()
        summoned._create(len(game.characters) - 1, role, self.team, place)
        for resource in role.priced_in:
            summoned._afford(resource)
        for stat, value in stats:
            summoned._add_to_stat(stat, value - summoned.stats[game.number(stat)])
        summoned.health = summoned.max_health = summoned._full_health()
        event = game.begin(SUMMON, summoned, self)
        summoned._always_ai = summoned.ai = self.ai
        game._enter(summoned)
        summoned._get_ready()
        for pool in role.pools:
            regeneration = pool.regeneration
            if regeneration is not None:
                summoned._regenerate(pool.resource, game.value(regeneration))
        for passive in role.passives:
            summoned._open(passive, game._set_of_role(role))
        game.queue.finish(event)
        return summoned

    def _get_ready(self) -> None:
        """What a character who has just entered owes to its equipment, and to the rule against stand-offs."""
        if self.weapon.has_effects or not (self.shield is None and self.armor is None and self.accessory is None):
            self._refit()
        if len(self.stowed):
            self._derive()
        if self.game.stand_off:
            self.game.queue.attach(Fatigue, self)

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
