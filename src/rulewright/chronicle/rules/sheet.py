"""A character's numbers: stats, health and resources, and the verbs that change them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from rulewright import Array, Entity, List, size
from rulewright.chronicle.rules.ability_sets import AbilitySet
from rulewright.chronicle.rules.base import ActiveAbility
from rulewright.chronicle.rules.effects import Boost, RaisedLimit, Regeneration
from rulewright.chronicle.rules.events import DEATH, END_TURN, HEAL, MAX_HEALTH_FALLS, MAX_HEALTH_RISES, TAKE_DAMAGE
from rulewright.chronicle.rules.items import Equipment, Weapon
from rulewright.chronicle.rules.role import Role
from rulewright.chronicle.rules.squares import Square
from rulewright.chronicle.rules.vocabulary import HEALTH, MOST_STATS, DamageType, Resource, Stat
from rulewright.engine.machine import address, peek, store
from rulewright.engine.shapes import WHOLE

if TYPE_CHECKING:
    from rulewright.chronicle.encounter import Encounter
    from rulewright.chronicle.rules.character import Character

LEARNED, KNOWN, UNREADY, COOLING = SETS = range(4)
"""A character's sets of active abilities: its own, those that it has now, and those that must wait."""
POOLS_ON_SHEET, MOST_RESOURCES = 8, 200
MOST_WEAPONS = 4


class Sheet(Entity):
    """Read the fields freely, and change them only through the verbs, which publish events.

    A sheet has room for the first resources and abilities of a game. Any more lie in the game's overflow, which
    is empty in most games, and so costs nothing to copy.
    """

    _index: int
    _role: Role
    _home: int
    _always_ai: bool
    _own_weapon: Weapon
    _sets: Array[int] = size(len(SETS))
    square: Square
    health: int
    max_health: int
    team: int
    """The seat that it fights for now."""
    ai: bool
    """The AI controls it, and not its team's player."""
    weapon: Weapon
    shield: Weapon | None
    """One that is held beside the weapon."""
    armor: Equipment | None
    accessory: Equipment | None
    stowed: List[Weapon] = size(MOST_WEAPONS)
    """What has been stowed longest comes first."""
    stats: Array[int] = size(MOST_STATS)
    pools: Array[int] = size(POOLS_ON_SHEET)
    _limits: Array[int] = size(POOLS_ON_SHEET)

    if TYPE_CHECKING:

        @property
        def game(self) -> Encounter: ...

    @property
    def number(self) -> int:
        """Its place in the order of joining, from 0."""
        return self._index

    @property
    def bit(self) -> int:
        """Its bit in a mask of characters."""
        return 1 << self._index

    @property
    def role(self) -> Role:
        """Its first role."""
        return self._role

    @property
    def home(self) -> int:
        """The team that it came from, and counts for."""
        return self._home

    @property
    def alive(self) -> bool:
        return self.game._living & self.bit != 0

    # Stats

    def stat(self, stat: Stat) -> int:
        return max(stat.least, self.stats[self.game.number(stat)])

    def boost(self, stat: Stat, amount: int) -> None:
        """Raises or lowers a stat for as long as the running rule lasts."""
        if self.alive:
            boost = self.game.queue.create(Boost, self, None, self.game._running)
            boost._stat, boost._amount = stat, amount
            self.game.queue.activate(boost)

    def set_stat(self, stat: Stat, value: int) -> None:
        self.change_stat(stat, value - self.stats[self.game.number(stat)])

    def change_stat(self, stat: Stat, amount: int) -> None:
        """For good. Health moves with its maximum, and the fall can kill."""
        self._add_to_stat(stat, amount)
        self._follow_health_stat()

    def change_stats(self, stats: tuple[Stat, ...], amount: int) -> None:
        """Several at once, so that health moves only by their sum."""
        for stat in stats:
            self._add_to_stat(stat, amount)
        self._follow_health_stat()

    def _follow_health_stat(self: Any) -> None:
        game, change = self.game, self._full_health() - self.max_health
        if change == 0 or not self.alive:
            self.max_health += change
            return
        if game._postponing and self.health + change <= 0:
            game._postponed |= self.bit
            return
        event = game.begin(MAX_HEALTH_RISES if change > 0 else MAX_HEALTH_FALLS, self, self, abs(change))
        self.max_health += change
        self._change_health(change)
        game.queue.finish(event)

    def _add_to_stat(self, stat: Stat, amount: int) -> None:
        for number, each in enumerate(self.game._stats):
            if each is stat or stat in each.parts:
                self.stats[number] += amount

    def _full_health(self) -> int:
        return 1 + self.game.health_per_point * self.stat(HEALTH)

    # Health

    def take_damage(self: Any, amount: int, damage_type: DamageType, source: Character | None = None) -> int:
        """Flat damage, from the running rule's owner unless told otherwise. Returns how much was dealt."""
        if amount <= 0 or self.health == 0:  # Dead, or dying while DEATH is overridden.
            return 0
        game = self.game
        event = game.begin(TAKE_DAMAGE, self, self._cause(source), amount)
        event.damage_type, event.rolled = damage_type, amount
        dealt = 0
        if game.queue.permits(event) and event.amount > 0 and event.target.health > 0:
            dealt = event.amount
            event.target._change_health(-dealt)
        else:
            event.cancel()
        game.queue.finish(event)
        return dealt

    def heal(self: Any, amount: int, source: Character | None = None) -> None:
        if amount <= 0 or not self.alive:
            return
        event = self.game.begin(HEAL, self, self._cause(source), amount)
        if self.game.queue.permits(event) and event.target.alive:
            event.amount = max(0, min(event.amount, event.target.max_health - event.target.health))
            event.target.health += event.amount
        self.game.queue.finish(event)

    def kill(self) -> None:
        """Takes all its health. This is not damage."""
        self._change_health(-self.health)

    def _change_health(self: Any, change: int) -> None:
        before = self.health
        self.health = max(0, min(self.max_health, before + change))
        if self.health == 0 and before > 0:
            event = self.game.begin(DEATH, self, self._cause(None))
            if self.game.queue.permits(event):
                self.game._remove(self)
            elif self.alive:
                self.health = max(1, self.health)
            self.game.queue.finish(event)

    def _cause(self: Any, source: Character | None) -> Character:
        if source is not None:
            return source
        running = self.game._running
        cause: Character = self if running is None else running.owner
        return cause

    # Resources

    def amount(self, resource: Resource) -> int:
        return peek(self, self._pool_cell(resource, False))

    def limit(self, resource: Resource) -> int:
        own = peek(self, self._pool_cell(resource, True))
        return own if own else self.game.value(resource.limit)

    def is_full(self, resource: Resource) -> bool:
        return self.amount(resource) >= self.limit(resource)

    def uses(self, resource: Resource) -> bool:
        """Whether it has a pool of its own: a role names the resource, or it began with an ability priced in it."""
        return peek(self, self._pool_cell(resource, True)) > 0

    def regeneration(self, resource: Resource) -> int:
        """How much its roles give back at the end of each turn."""
        for rule in self.game.queue.listeners(END_TURN, self):
            if isinstance(rule, Regeneration) and rule._resource is resource:
                return rule._amount
        return 0

    def raise_limit(self, resource: Resource, amount: int) -> None:
        """For as long as the running rule lasts, if it `uses` the resource. A limit stays at 1 or more."""
        if self.alive and self.uses(resource):
            raised = self.game.queue.create(RaisedLimit, self, None, self.game._running)
            raised._resource, raised._amount = resource, max(amount, 1 - self.limit(resource))
            self.game.queue.activate(raised)

    def _change_limit(self, resource: Resource, amount: int) -> None:
        limit = max(1, self.limit(resource) + amount)
        store(WHOLE, self, self._pool_cell(resource, True), limit)
        self._fill(resource, min(limit, self.amount(resource)))

    def _fill(self, resource: Resource, amount: int) -> None:
        store(WHOLE, self, self._pool_cell(resource, False), amount)

    def gain(self, resource: Resource, amount: int) -> int:
        """Stops at the limit. Returns how much was gained."""
        return self._shift(resource, amount, 1)

    def lose(self, resource: Resource, amount: int) -> int:
        """Stops at 0. Returns how much was lost."""
        return self._shift(resource, amount, -1)

    def _shift(self: Any, resource: Resource, amount: int, sign: int) -> int:
        if amount <= 0 or not self.alive:
            return 0
        game, moved = self.game, 0
        event = game.begin(resource.gained if sign > 0 else resource.lost, self, self._cause(None), amount)
        if game._recorder is not None and self.stealthed:
            game._keep_secret(self.team, "rule")  # What it pays would tell how far it has walked.
        if game.queue.permits(event):
            held = self.amount(resource)
            moved = event.amount = max(0, min(event.amount, self.limit(resource) - held if sign > 0 else held))
            self._fill(resource, held + sign * moved)
        game.queue.finish(event)
        return moved

    # Where its pools and sets lie

    def _overflow(self) -> int:
        game = self.game
        in_setup = address(self) < address(game.characters)
        return (
            (address(game._roster_overflow) if in_setup else address(game._overflow))
            + 1
            + self._index * game._overflow_width
        )

    def _pool_cell(self, resource: Resource, limit: bool) -> int:
        number = self.game.number(resource)
        if number < POOLS_ON_SHEET:
            return (address(self._limits) if limit else address(self.pools)) + number
        return self._overflow() + len(SETS) * (self.game._set_words - 1) + 2 * (number - POOLS_ON_SHEET) + limit

    def _set(self, which: int) -> AbilitySet:
        more_words = self.game._set_words - 1
        return AbilitySet(self.game, address(self._sets) + which, more_words and self._overflow() + which * more_words)

    def _mark_cooling(self, ability: type[ActiveAbility], cooling: bool) -> None:
        self._set(COOLING).put(ability, cooling)

    # Making one

    def _create(self, index: int, role: Role, team: int, square: Square) -> None:
        """Fills in a blank sheet. Like `_take_role`, it touches nothing else, so it serves for the setup too."""
        self._index, self._role, self.square = index, role, square
        self._home = self.team = team
        self._own_weapon = self.weapon = role.weapon
        for stat in self.game._stats:
            base = stat.base
            if base is not None:
                self._add_to_stat(stat, self.game.value(base))
        for modifier in role.modifiers:
            modified = modifier.stat
            if modified is not None:
                self._add_to_stat(modified, self.game.value(modifier.amount))
        self.health = self.max_health = self._full_health()
        for resource in self.game._unclaimed:
            self._fill(resource, self.limit(resource))
        self._take_role(role)

    def _take_role(self, role: Role) -> None:
        for ability in role.innate:
            self._take_ability(ability)
        for ability in role.actives:
            self._take_ability(ability)
        for pool in role.pools:
            self._open_pool(pool.resource, self.game.value(pool.limit))

    def _take_ability(self, ability: type[ActiveAbility], present: bool = True) -> None:
        self._set(LEARNED).put(ability, present)
        self._set(KNOWN).put(ability, present)

    def _open_pool(self, resource: Resource, limit: int) -> None:
        """Two roles that share a resource have one pool, with the higher limit."""
        limit = max(limit, self.limit(resource)) if self.uses(resource) else limit
        store(WHOLE, self, self._pool_cell(resource, True), limit)
        self._fill(resource, limit if resource.full else 0)

    def _afford(self, resource: Resource) -> None:
        """An ability that is priced in a resource which starts full brings that pool with it."""
        if resource.full and not self.uses(resource):
            self._open_pool(resource, self.limit(resource))

    def name_item(self, field: str, index: int) -> str | None:
        if field == "stats":
            return str(self.game._stats[index]) + " stat" * (index == self.game.number(HEALTH))
        return str(self.game._resources[index]) if field == "pools" else None
