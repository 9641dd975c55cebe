"""Whether an active ability can be used, on whom, and what using it publishes."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from rulewright import Dice, Struct
from rulewright.chronicle.rules.base import ALLY, ANYONE, ASKED, ENEMY, SELF, SQUARE, ActiveAbility, Gate
from rulewright.chronicle.rules.events import ACTIVATE_ABILITY, ATTACK, FAIL_ABILITY, TurnEvent
from rulewright.chronicle.rules.squares import Square, distance
from rulewright.engine.machine import lowest_bit

if TYPE_CHECKING:
    from rulewright.chronicle.rules.character import Character
else:
    # Character is built on this module. In a field, the engine's stand-in for it means the same.
    from rulewright.engine.rules import C as Character


class Question(Struct):
    """What a rule's `allows` is being asked about. No rule is in play then, so the rule cannot hold this itself."""

    ability: type[ActiveAbility]
    target: Character
    square: Square
    unseen: int
    """While a player's choices are worked out: the characters that it cannot see, which count as absent."""

    def ask(self, ability: type[ActiveAbility], target: Character, square: Square) -> None:
        self.ability, self.target, self.square = ability, target, square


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


def is_usable(user: Character, ability: type[ActiveAbility]) -> bool:
    game = user.game
    if (user._unready | user._cooling) & game.bit_of(ability) or not user.alive:
        return False
    game._asked.ask(ability, user, user.square)
    for kind in game.blank(ability)._gates:
        if not game.blank(kind).allows(user):
            return False
    return True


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
    game = user.game
    for kind in game.blank(ability)._target_gates:
        game._asked.ask(ability, target, square)
        if not game.blank(kind).allows(user):
            return False
    return True


def in_reach(user: Character, ability: type[ActiveAbility], start: Square, square: Square) -> bool:
    targets = user.game.blank(ability).targets
    if targets is SQUARE and not user.game.terrain.is_floor(square):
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
        game._asked.ask(ability, target, target.square)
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
        if aim is not None and user.is_enemy(aim):
            attack = game.begin(ATTACK, user, user)
            attack.ability, attack.other, attack.square, attack.chosen = ability, aim, activation.square, chosen
            used = queue.permits(attack)
            if used:
                game.turn._attackers |= user.bit
                _activate(user, ability, attack, second)
            queue.finish(attack)
        else:
            _activate(user, ability, activation, second)
    queue.finish(activation)
    if not used:
        game.count_failure(ability, user.team)
    return used


def _activate(user: Character, ability: type[ActiveAbility], event: TurnEvent, second: Character | None) -> None:
    """The target comes from the event, where an override may have changed it."""
    if not user.alive:
        return
    game, target = user.game, event.other
    used = game.queue.create(ability, user)
    used._target, used._second, used._square = user if target is None else target, second, event.square
    if game.queue.run(used):
        game._lingering = True
