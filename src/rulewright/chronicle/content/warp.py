"""The warp, who buys each step and blow with seconds."""

from rulewright import Param
from rulewright.chronicle.rules.base import SELF, ActiveAbility, Gate, PassiveAbility, Rule, Status
from rulewright.chronicle.rules.character import Character
from rulewright.chronicle.rules.common import Countdown, Price, WeaponAttack
from rulewright.chronicle.rules.events import ACTIVATE_ABILITY, ATTACK, MOVE, START_TURN, TAKE_DAMAGE, TurnEvent
from rulewright.chronicle.rules.items import KNIFE
from rulewright.chronicle.rules.role import Role
from rulewright.chronicle.rules.squares import Square, distance, shifted
from rulewright.chronicle.rules.vocabulary import HEALTH, SECONDS, SPEED


class Seconds(PassiveAbility):
    class Refill(Rule):
        """At the start of your turn your seconds become {limit}."""

        on = START_TURN

        def notify(self, event: TurnEvent) -> None:
            self.owner.gain(SECONDS, self.owner.limit(SECONDS) - self.owner.amount(SECONDS))

    class Prices(Gate):
        """An ability costs {ability_cost} seconds unless it lists its own price.

        A walk costs {short_walk} if it ends within half your speed of where it began, and otherwise {long_walk}.
        Each is paid first, and refused if you cannot afford it.
        """

        ability_cost, short_walk, long_walk = Param(4, least=1), Param(1, least=1), Param(2, least=1)

        def price_of(self, ability: type[ActiveAbility]) -> int:
            return 0 if self.game.blank(ability).has_price_in(SECONDS) else self.ability_cost

        def fare_to(self, square: Square) -> int:
            near = distance(self.owner.square, square) <= self.owner.stat(SPEED) // 2
            return self.short_walk if near else self.long_walk

        def allows_ability(self, ability: type[ActiveAbility]) -> bool:
            return self.owner.amount(SECONDS) >= self.price_of(ability)

        def allows_walk(self, square: Square) -> bool:
            return self.owner.amount(SECONDS) >= self.fare_to(square)

        def price_tag_for(self, ability: type[ActiveAbility]) -> str:
            return f"{self.price_of(ability)} seconds" if self.price_of(ability) else ""

        def why_refused(self, character: Character) -> str:
            return f"costs {SECONDS.counted(self.ability_cost)}, has {character.amount(SECONDS)}"

        def pay_for_ability(self, ability: type[ActiveAbility]) -> None:
            self.owner.lose(SECONDS, self.price_of(ability))

        def pay_for_walk(self, square: Square) -> None:
            self.owner.lose(SECONDS, self.fare_to(square))

    class GoesOn(Rule):
        """Abilities do not end your turn: walk and act in any order, until you have no seconds or choose to stop."""

        on = (MOVE, ACTIVATE_ABILITY)

        def notify(self, event: TurnEvent) -> None:
            if event.chosen:
                self.game.turn.may_walk = self.game.turn.may_act = self.owner.amount(SECONDS) > 0


class Backstab(ActiveAbility):
    reach = Param(1, least=1)

    class Cost(Price):
        """Using it costs {cost} seconds."""

        resource, cost = SECONDS, Param(5, least=1)

    class Behind(WeaponAttack):
        """If the square beyond the target is free, teleport there and make a weapon attack {bonus:+}."""

        bonus = Param(3, least=-1000)

        def activate(self, character: Character) -> None:
            beyond = shifted(self.target.square, character.direction_to(self.target))
            if self.game.is_free(beyond):
                character.teleport(beyond)
                character.weapon_attack(self.target, self.bonus)
                self.finish()

    class Flank(Rule):
        """Otherwise teleport to a free square on its flank, d2 choosing which to try first, and attack {flank:+}."""

        flank = Param(0, least=-1000)

        def activate(self, character: Character) -> None:
            ahead = character.direction_to(self.target)
            across = Square(abs(ahead.y), abs(ahead.x))
            first = 1 if self.dice.roll(2) == 1 else -1
            for side in (first, -first):
                square = shifted(self.target.square, across, side)
                if self.game.is_free(square):
                    character.teleport(square)
                    character.weapon_attack(self.target, self.flank)
                    self.finish()
                    return

    class Cornered(Rule):
        """If all three are blocked, stay and make a weapon attack -{penalty}."""

        penalty = Param(2)

        def activate(self, character: Character) -> None:
            character.weapon_attack(self.target, -self.penalty)


class Stealthed(Status):
    """Unseen by enemies."""

    unique = True


class Vanish(ActiveAbility):
    targets, free = SELF, True

    class Cost(Price):
        """Using it costs a warp {cost} second. An assassin pays in patience instead."""

        resource, cost = SECONDS, Param(1, least=1)

    class Fades(Rule):
        """Unless you have attacked in this turn, you become stealthed, and your turn goes on."""

        after_attack = Param(0, most=1, doc="1 allows Vanish after an attack, so that a warp need never be a target.")

        def allows(self, character: Character) -> bool:
            return self.after_attack == 1 or not character.attacked

        def why_refused(self, character: Character) -> str:
            return "you have attacked; back next turn"

        def activate(self, character: Character) -> None:
            character.remove(Stealthed)
            character.add(Stealthed)

    class Hides(Rule):
        """Enemies cannot see or target you, but you still block your square and splash still reaches you."""

        during = Stealthed

        def activate(self, character: Character) -> None:
            character.hide()

    class Breaks(Rule):
        """Stealth ends when you attack or take damage."""

        during, on = Stealthed, (ATTACK, TAKE_DAMAGE)

        def notify(self, event: TurnEvent) -> None:
            self.owner.remove(Stealthed)

    class Expires(Countdown):
        """Otherwise it ends as your turn starts, {turns} turns later."""

        during, on = Stealthed, START_TURN
        turns = Param(4, least=1)


WARP = Role("warp", Seconds, Backstab, Vanish, weapon=KNIFE, resource=SECONDS, modifiers={HEALTH: 0})
