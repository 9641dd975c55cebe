"""Whether an active ability can be used, on whom, and what using it publishes."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from rulewright import Dice, Struct
from rulewright.chronicle.rules.base import ALLY, ANYONE, ENEMY, SELF, SQUARE, ActiveAbility, Gate, Rule
from rulewright.chronicle.rules.events import ACTIVATE_ABILITY, ASKED, FAIL_ABILITY, TurnEvent
from rulewright.chronicle.rules.sheet import COOLING, UNREADY
from rulewright.chronicle.rules.squares import Square, distance
from rulewright.engine.machine import lowest_bit

if TYPE_CHECKING:
    from rulewright.chronicle.rules.character import Character
else:
    # Character is built on this module. In a field, the engine's stand-in for it means the same.
    from rulewright.engine.rules import C as Character


class Question(Struct):
    """What a rule's `allows` is being asked about. No rule is in play then, so the rule cannot hold this itself."""

    ability: type[ActiveAbility] | None
    target: Character | None
    square: Square
    looked: bool
    """The rule has read the target or the square, so its answer holds for that aim alone."""
    user: Character
    """Whose card is being worded."""
    unseen: int
    """While a player's choices are worked out: the characters that it cannot see, which count as absent."""
    viewer: int
    """Meanwhile, 1 more than its team."""

    def look_at_target(self) -> Character:
        self.looked, target = True, self.target
        if target is None:
            raise LookupError("there is no target yet")
        return target

    def look_at_square(self) -> Square:
        self.looked = True
        return self.square


def random_bit(mask: int, dice: Dice) -> int:
    """The place of one of a mask's bits, evenly. With only one, nothing is rolled."""
    if mask & (mask - 1):
        for _ in range(dice.below(mask.bit_count())):
            mask &= mask - 1
    return lowest_bit(mask)


def gates(character: Character) -> Iterator[Gate]:
    for rule in character.game.queue.listeners(ASKED, character):
        if isinstance(rule, Gate):
            yield rule


def refuses(
    rule: type[Rule], user: Character, ability: type[ActiveAbility], target: Character, square: Square
) -> tuple[bool, bool]:
    """Whether a rule refuses this aim, and whether it looked at the aim to say so. It may ask questions of its own."""
    asked = user.game._asked
    outer_ability, outer_target, outer_square, outer_looked = asked.ability, asked.target, asked.square, asked.looked
    asked.ability, asked.target, asked.square, asked.looked = ability, target, square, False
    refused = not user.game.blank(rule).allows(user)
    looked = asked.looked
    asked.ability, asked.target, asked.square, asked.looked = outer_ability, outer_target, outer_square, outer_looked
    return refused, looked


def stand_in(user: Character, ability: type[ActiveAbility]) -> Character:
    """Someone to ask about, when the question is whether an ability can be used at all."""
    game = user.game
    found = candidates(user, ability) or game._living & ~game._stealthed & ~user.bit
    return game.characters[lowest_bit(found)] if found else user


def is_usable(user: Character, ability: type[ActiveAbility]) -> bool:
    """On some target or other. A rule that refuses without a look at the target would refuse every one."""
    game, blank = user.game, user.game.blank(ability)
    if ability in user._set(UNREADY) or ability in user._set(COOLING) or not user.alive:
        return False
    outer, game._asked.ability = game._asked.ability, ability
    paid_for = True
    for kind in blank._gates:
        paid_for = paid_for and game.blank(kind).allows(user)
    game._asked.ability = outer
    if paid_for:
        for kind in blank._target_gates:
            target = stand_in(user, ability)
            refused, looked = refuses(kind, user, ability, target, target.square)
            if refused and not looked:
                return False
    return paid_for


def may_choose(user: Character, ability: type[ActiveAbility]) -> bool:
    """On its own turn a character must also satisfy its Gates."""
    for gate in gates(user):
        if not gate.allows_ability(ability):
            return False
    return is_usable(user, ability)


def may_walk_to(walker: Character, square: Square) -> bool:
    for gate in gates(walker):
        if not gate.allows_walk(square):
            return False
    return True


def pay_for_walk(walker: Character, square: Square) -> None:
    queue = walker.game.queue
    for gate in gates(walker):
        outer, acts = queue.enter(gate, "pay_for_walk")
        gate.pay_for_walk(square)
        queue.leave(gate, outer, acts)


def _pay_for_ability(user: Character, ability: type[ActiveAbility]) -> None:
    queue = user.game.queue
    for gate in gates(user):
        outer, acts = queue.enter(gate, "pay_for_ability")
        gate.pay_for_ability(ability)
        queue.leave(gate, outer, acts)


def candidates(user: Character, ability: type[ActiveAbility]) -> int:
    """The mask of those who are of the right kind to be its target. For a square, the user stands as the target."""
    targets = user.game.blank(ability).targets
    if targets is ENEMY:
        return user._enemies()
    if targets is ALLY:
        return user._allies()
    return user._enemies() | user._allies() if targets is ANYONE else user.bit


def accepts_target(user: Character, ability: type[ActiveAbility], target: Character, square: Square) -> bool:
    """Whether the rules that look at the target allow it."""
    for kind in user.game.blank(ability)._target_gates:
        refused, looked = refuses(kind, user, ability, target, square)
        if refused and looked:
            return False
    return True


def can_bear_aim(user: Character, ability: type[ActiveAbility], square: Square) -> bool:
    game = user.game
    return game.terrain.contains(square) if game.blank(ability).aims_at_walls else game.is_floor(square)


def squares_in_reach(user: Character, ability: type[ActiveAbility], start: Square) -> Iterator[Square]:
    for square in user.game.terrain.around(start, user.reach(ability)):
        if can_bear_aim(user, ability, square):
            yield square


def in_reach(user: Character, ability: type[ActiveAbility], start: Square, square: Square) -> bool:
    targets = user.game.blank(ability).targets
    if targets is SQUARE and not can_bear_aim(user, ability, square):
        return False
    return targets is SELF or distance(start, square) <= user.reach(ability)


def can_aim(user: Character, ability: type[ActiveAbility], target: Character, square: Square) -> bool:
    if candidates(user, ability) & target.bit == 0 or not in_reach(user, ability, user.square, square):
        return False
    return accepts_target(user, ability, target, square)


def seconds(user: Character, ability: type[ActiveAbility], target: Character) -> int:
    """The mask of those who could be the second target."""
    game, found = user.game, 0
    rules = game.blank(ability)._second_gates
    if len(rules) == 0:
        return 0
    for other in game.among(candidates(user, ability) & ~target.bit):
        game._asked.ability, game._asked.target, game._asked.square = ability, target, target.square
        allowed = True
        for kind in rules:
            allowed = allowed and game.blank(kind).allows_second(other)
        found |= other.bit if allowed else 0
    return found


def use(
    user: Character,
    ability: type[ActiveAbility],
    target: Character,
    second: Character | None,
    square: Square,
    chosen: bool,
) -> bool:
    """The target has been found legal and in range. One who cannot pay fails, and publishes no ATTACK."""
    game, queue = user.game, user.game.queue
    if not chosen:
        game.count_choice(ability, user.team)
    if not (may_choose(user, ability) if chosen else is_usable(user, ability)):
        blank = game.blank(ability)
        outer, acts = queue.enter(blank, "allows")  # So that an audit counts it as tried.
        queue.leave(blank, outer, acts)
        game.count_failure(ability, user.team)
        game.announce(FAIL_ABILITY, user, ability)
        return False
    if second is not None and seconds(user, ability, target) & second.bit == 0:
        second = None
    activation = game.begin(ACTIVATE_ABILITY, user, user)
    activation.ability, activation.other, activation.square, activation.chosen = ability, target, square, chosen
    used = queue.permits(activation) and user.alive
    if used:
        if chosen:
            _pay_for_ability(user, ability)
        aim = activation.other
        if aim is not None and user.is_enemy(aim) and not len(game.blank(ability)._opening_rules):
            attack = user._begin_attack(ability, aim, activation.square, chosen)
            used = not attack.cancelled
            if used:
                activate(user, ability, attack, second)
            queue.finish(attack)
        else:
            activate(user, ability, activation, second)
    queue.finish(activation)
    if not used:
        game.count_failure(ability, user.team)
    return used


def activate(user: Character, ability: type[ActiveAbility], event: TurnEvent, second: Character | None) -> None:
    """The target comes from the event, where an override may have changed it."""
    if not user.alive:
        return
    game, target = user.game, event.other
    used = game.queue.create(ability, user)
    used._target, used._second, used._square = user if target is None else target, second, event.square
    used._chosen = event.chosen
    if game.queue.run(used):
        game._lingering = True
