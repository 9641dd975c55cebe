"""The duel's state, its numbers, and the course of a turn."""

from __future__ import annotations

from rulewright import Entity, Game, Hidden, History, Param, PerSeat, Scratch, Struct, measure, relay
from rulewright.codefest.orders import ATTRIBUTES, PERCENTS, Element, Move, Orders, Sight
from rulewright.codefest.rules import CLASH, RULES, START_TURN

MOST_POINTS = 2**20
SHORT_MENU = 12


class ThisTurn(Struct):
    orders: Orders
    critical: bool
    invulnerable: bool


class LastTurn(Struct):
    """What everyone saw of a fighter."""

    move: Move
    strength: int
    vitality: int
    intellect: int
    luck: int
    damage_taken: int


class Fighter(Entity):
    hp: int
    criticals: Hidden[int]
    invulnerabilities: Hidden[int]
    refunds: Hidden[int]
    """How many more may come back, or -1 for any number."""

    @property
    def seat(self) -> int:
        return self.game.fighters.place_of(self)  # type: ignore[no-any-return]

    @property
    def now(self) -> ThisTurn:
        return self.game.this_turn[self.seat]  # type: ignore[no-any-return]

    @property
    def last(self) -> LastTurn:
        return self.game.last_turn[self.seat]  # type: ignore[no-any-return]

    @property
    def orders(self) -> Orders:
        return self.now.orders

    @property
    def strength(self) -> int:
        return self.game.strength + self.orders.strength  # type: ignore[no-any-return]

    @property
    def vitality(self) -> int:
        return self.game.vitality + self.orders.vitality  # type: ignore[no-any-return]

    @property
    def intellect(self) -> int:
        return self.game.intellect + self.orders.intellect  # type: ignore[no-any-return]

    @property
    def luck(self) -> int:
        return self.game.luck + self.orders.luck  # type: ignore[no-any-return]

    def owning_seat(self) -> int:
        return self.seat

    def __str__(self) -> str:
        return self.game.seat_name(self.seat)  # type: ignore[no-any-return]


class Codefest(Game[Orders]):
    """Two characters with {hp} hp choose ATTACK, SKILL or BLOCK at the same time, until one falls.

    Each turn they may share out {attribute_points} points afresh, change elements,
    and ask for a critical or for invulnerability.
    """

    simultaneous = secret_actions = True
    fixed_rules = RULES
    character_class = Fighter
    default_players = ("brute", "mystic")
    screen = "rulewright.codefest.screen:DuelScreen"
    web_page = "rulewright.codefest.page"
    starter_bot = "starter.txt"
    presets = {"original": {"dies_at": 0, "max_refunds": -1}}

    hp = Param(150, least=1)
    dies_at = Param(-1, doc="A character falls at this hp or lower.")
    strength, vitality, intellect = Param(1, most=MOST_POINTS), Param(1, most=MOST_POINTS), Param(1, most=MOST_POINTS)
    luck = Param(5, least=1, most=MOST_POINTS)
    attribute_points = Param(35, most=MOST_POINTS)
    criticals, invulnerabilities = Param(2), Param(1)
    critical_percent, damage_bonus = Param(175, most=MOST_POINTS), Param(1)
    refund_luck, refund_percent = Param(20), Param(50, most=100)
    max_refunds = Param(1, least=-1, doc="In one battle; -1 means no limit.")
    full_menu = Param(0, most=1, doc="1 puts the elements in the menu, as `mcts` and trained players do by themselves.")
    first_weapon = Param(Element.NEUTRAL, doc="The elements that go with the short menu, which solving uses.")
    first_armour, second_weapon, second_armour = Param(Element.NEUTRAL), Param(Element.NEUTRAL), Param(Element.NEUTRAL)
    percents = tuple(
        Param(PERCENTS[weapon][armour], most=MOST_POINTS, name=f"{weapon}_on_{armour}".lower())
        for weapon in Element
        for armour in Element
    )

    fighters: PerSeat[Fighter]
    last_turn: History[PerSeat[LastTurn]]
    this_turn: Scratch[PerSeat[ThisTurn]]

    def percent(self, weapon: Element, armour: Element) -> int:
        return self.value(self.percents[weapon * len(Element) + armour])

    def start(self) -> None:
        for fighter in self.fighters:
            fighter.hp, fighter.refunds = self.hp, self.max_refunds
            fighter.criticals, fighter.invulnerabilities = self.criticals, self.invulnerabilities
            self._take_orders(fighter, Orders(Move.ATTACK))

    def allows(self, action: Orders) -> bool:
        every_bit = action.strength | action.vitality | action.intellect | action.luck
        if not 0 <= every_bit < 2 * MOST_POINTS:  # One test for all four: none is negative, and none is huge.
            return False
        return action.strength + action.vitality + action.intellect + action.luck <= self.attribute_points

    def apply(self, action: Orders) -> None:
        self._take_orders(self.fighters[self.seat], action)

    @relay
    def _take_orders(self, fighter: Fighter, orders: Orders) -> None:
        now, last = fighter.now, fighter.last
        now.orders, now.critical, now.invulnerable = orders, False, False
        last.move, last.damage_taken = orders.move, 0
        last.strength, last.vitality = fighter.strength, fighter.vitality
        last.intellect, last.luck = fighter.intellect, fighter.luck

    def resolve(self) -> None:
        first, second = self.fighters[0], self.fighters[1]
        self.queue.publish(START_TURN, first)
        self.queue.publish(START_TURN, second)
        self.queue.publish(CLASH, second, first)
        self.end_turn()

    @relay
    def observe(self, seat: int) -> Sight:
        own, other = self.fighters[seat], self.fighters[1 - seat]
        seen = self.last_turn[1 - seat]
        return Sight(
            self.turns + 1, own.hp, own.criticals, own.invulnerabilities,
            other.hp, seen.strength, seen.vitality, seen.intellect, seen.luck, seen.move,
            seen.damage_taken, self.last_turn[seat].damage_taken,
        )  # fmt: skip

    @measure
    def hp_left(self, seat: int) -> int:
        """At the end."""
        return max(0, self.fighters[seat].hp)

    def imagine(self, seat: int) -> None:
        other = self.fighters[1 - seat]
        other.criticals = self.dice.between(max(0, self.criticals - self.turns), self.criticals)
        other.invulnerabilities = self.dice.between(max(0, self.invulnerabilities - self.turns), self.invulnerabilities)
        other.refunds = self.max_refunds

    # The menu is move x critical x invulnerability, with every point behind the move. The full one adds the elements.

    most_options = SHORT_MENU * len(Element) ** 2

    @property
    def menu_size(self) -> int:
        return self.most_options if self.full_menu else SHORT_MENU

    def action_at(self, index: int) -> Orders:
        elements, entry = divmod(index, SHORT_MENU)
        weapon, armour = divmod(elements, len(Element))
        if not self.full_menu:
            weapon = self.second_weapon if self.seat else self.first_weapon
            armour = self.second_armour if self.seat else self.first_armour
        move = Move(entry // 4)
        strength, vitality, intellect = move.all_behind(self.attribute_points)
        return Orders(
            move, strength, vitality, intellect, 0, Element(weapon), Element(armour), entry & 2 != 0, entry & 1 != 0
        )

    def list_options(self) -> None:
        """Asking with no point left is allowed, but is the same as not asking."""
        fighter = self.fighters[self.seat]
        spent = 2 * (fighter.criticals == 0) + (fighter.invulnerabilities == 0)
        self.options.clear()
        for index in range(self.menu_size):
            if not index & spent:
                self.options.append(index)

    def describe_action(self, seat: int, action: Orders) -> str:
        points = [f"{name} {action[place]:+}" for place, name in enumerate(ATTRIBUTES, 1) if action[place]]
        asks = ["critical"] * action.critical + ["invulnerable"] * action.invulnerable
        return ", ".join([action.move.name, *points, f"{action.weapon} weapon", f"{action.armour} armour", *asks])
