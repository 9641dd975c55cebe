"""A character's numbers: stats, health and resources, and the verbs that change them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from rulewright import Array, Entity, size
from rulewright.chronicle.rules.effects import Boost
from rulewright.chronicle.rules.events import DEATH, HEAL, MAX_HEALTH_FALLS, MAX_HEALTH_RISES, TAKE_DAMAGE
from rulewright.chronicle.rules.role import Role
from rulewright.chronicle.rules.squares import Square
from rulewright.chronicle.rules.vocabulary import HEALTH, MOST_RESOURCES, MOST_STATS, DamageType, Resource, Stat, Weapon

if TYPE_CHECKING:
    from rulewright.chronicle.encounter import Encounter
    from rulewright.chronicle.rules.character import Character


class Sheet(Entity):
    """Read the fields freely, and change them only through the verbs, which publish events."""

    _index: int
    _role: Role
    _home: int
    _always_ai: bool
    _own_weapon: Weapon
    _learned: int
    _known: int
    _unready: int
    _cooling: int
    square: Square
    health: int
    max_health: int
    team: int
    """The seat that it fights for now."""
    ai: bool
    """The AI controls it, and not its team's player."""
    weapon: Weapon
    stats: Array[int] = size(MOST_STATS)
    pools: Array[int] = size(MOST_RESOURCES)
    _limits: Array[int] = size(MOST_RESOURCES)

    if TYPE_CHECKING:

        @property
        def game(self) -> Encounter: ...

    @property
    def number(self) -> int:
        """Its place in the order of joining, from 0."""
        return self._index

    @property
    def bit(self) -> int:
        """Its bit in a mask of characters, which is how a rule remembers several in one int."""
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
        return max(1, self.stats[self.game.number(stat)])

    def boost(self, stat: Stat, amount: int) -> None:
        """Raises or lowers a stat for as long as the running rule lasts."""
        if self.alive:
            boost = self.game.queue.create(Boost, self, None, self.game._running)
            boost._stat, boost._amount = stat, amount
            self.game.queue.activate(boost)

    def set_stat(self, stat: Stat, value: int) -> None:
        self.change_stat(stat, value - self.stats[self.game.number(stat)])

    def change_stat(self: Any, stat: Stat, amount: int) -> None:
        """For good. Health moves with its maximum, and the fall can kill."""
        game = self.game
        self._add_to_stat(stat, amount)
        change = self._full_health() - self.max_health
        if change == 0 or not self.alive:
            self.max_health += change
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
        event.damage_type = damage_type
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
        return self.pools[self.game.number(resource)]

    def limit(self, resource: Resource) -> int:
        own = self._limits[self.game.number(resource)]
        return own if own else self.game.value(resource.limit)

    def is_full(self, resource: Resource) -> bool:
        return self.amount(resource) >= self.limit(resource)

    def uses(self, resource: Resource) -> bool:
        """Whether one of its roles names this resource."""
        return self._limits[self.game.number(resource)] > 0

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
        if game.queue.permits(event):
            held = self.amount(resource)
            moved = event.amount = max(0, min(event.amount, self.limit(resource) - held if sign > 0 else held))
            self.pools[game.number(resource)] = held + sign * moved
        game.queue.finish(event)
        return moved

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
        self.health = self.max_health = self._full_health()
        self._take_role(role)

    def _take_role(self, role: Role) -> None:
        game = self.game
        for ability in role.innate:
            self._learned |= game.bit_of(ability)
        self._known = self._learned = self._learned | game.actives_of(role)
        resource, own_limit = role.resource, role.limit
        if resource is not None:
            number = game.number(resource)
            self._limits[number] = max(
                self._limits[number], game.value(resource.limit if own_limit is None else own_limit)
            )
            self.pools[number] = self._limits[number] if resource.full else 0

    def name_item(self, field: str, index: int) -> str | None:
        return str(self.game._catalogue.family(Stat if field == "stats" else Resource)[index]) + (
            " stat" if field == "stats" and index == self.game.number(HEALTH) else ""
        )
