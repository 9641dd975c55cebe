"""What an ability would do, found by using it on a copy of the game, so that a designer's cards show numbers too."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from rulewright import Variant
from rulewright.chronicle.encounter import Encounter
from rulewright.chronicle.rules import movement, using
from rulewright.chronicle.rules.base import ActiveAbility
from rulewright.chronicle.rules.character import Character
from rulewright.chronicle.rules.events import ACTIVATE_ABILITY, DODGE, HEAL, HIT, TAKE_DAMAGE
from rulewright.chronicle.rules.squares import NOWHERE
from rulewright.engine import control, packing
from rulewright.engine.recording import Recorder
from rulewright.engine.rules import target_of
from rulewright.engine.shapes import Shape

_STEERED_DICE: tuple[Callable[[int], int], ...] = (lambda sides: sides, lambda sides: sides if sides == 100 else 1)
"""Every d100 hits. The other dice all show their highest face in one trial, and their lowest in the other."""


@dataclass(frozen=True)
class Forecast:
    """For one target. The amounts are the least and the most, if it hits."""

    chance: int | None = None
    """In percent. None if nothing is rolled to hit."""
    damage: tuple[int, int] | None = None
    healing: tuple[int, int] | None = None
    cancelled: bool = False
    """Something on the user, such as a stun, would cancel the ability."""

    def __str__(self) -> str:
        if self.cancelled:
            return "would be cancelled"
        parts = [
            self.chance is not None and f"{self.chance}% to hit",
            self.damage and f"{_span(self.damage)} damage",
            self.healing and f"heals {_span(self.healing)}",
        ]
        return ", ".join(part for part in parts if part)

    def briefly(self) -> str:
        """For a narrow card."""
        if self.cancelled or self.chance is None or self.damage is None:
            return "is cancelled" if self.cancelled else str(self)
        return f"{self.chance}% for {_span(self.damage)}"


def _span(amounts: tuple[int, int]) -> str:
    return "\N{EN DASH}".join(map(str, dict.fromkeys(amounts)))


class _Watcher(Recorder):
    """Notes what happens to one character."""

    def watch(self, character: Character) -> None:
        self.settled()
        self.watched, self.rolled_to_hit, self.amounts = character, False, dict[Any, int]()

    def changed(self, shape: Shape, at: int, before: list[int]) -> None:
        pass

    def close(self, view: Any) -> None:
        self._open.pop()
        if target_of(view) is self.watched:
            self.rolled_to_hit |= view.type in (HIT, DODGE)
            self.amounts[view.type] = self.amounts.get(view.type, 0) + (0 if view.cancelled else view.amount)


class Forecaster:
    def __init__(self, variant: Variant, view: Encounter) -> None:
        self._view, self._copy = view, variant.empty()
        self._watcher = _Watcher(variant, self._copy)
        self._known: dict[tuple[type, int], Forecast] = {}

    def of(self, ability: type[ActiveAbility], target: Character) -> Forecast:
        """As if the actor could pay, and stood in range."""
        key = ability, target.number
        if key not in self._known:
            try:
                self._known[key] = self._work_out(ability, target)
            except Exception:  # Its rules were not written for a use that they would have refused.
                self._known[key] = Forecast()
        return self._known[key]

    def _work_out(self, ability: type[ActiveAbility], target: Character) -> Forecast:
        trials = []
        for dice in _STEERED_DICE:
            if not self._try(ability, target.number, dice):
                return Forecast(cancelled=True)
            trials.append(self._watcher.amounts)

        def span(event_type: Any) -> tuple[int, int] | None:
            amounts = [trial[event_type] for trial in trials if event_type in trial]
            return (min(amounts), max(amounts)) if amounts else None

        chance = self._view.turn.actor.chance_to_hit(target) if self._watcher.rolled_to_hit else None
        return Forecast(chance, span(TAKE_DAMAGE), span(HEAL))

    def _try(self, ability: type[ActiveAbility], number: int, dice: Callable[[int], int]) -> bool:
        game = self._copy
        packing.copy_state(game, self._view)
        control.begin_step(game)
        game._world.script, game._odometer.resting = dice, True  # The dice answer any question too.
        user, target = game.turn.actor, game.characters[number]
        self._watcher.watch(target)
        if user.distance(target) > user.reach(ability) and (beside := target.free_neighbour()) != NOWHERE:
            movement.stand_on(user, beside)
        if target is not user and not user.is_enemy(target):
            target.health = 1  # So that all of a cure shows.
        event = game.begin(ACTIVATE_ABILITY, user, user)
        event.ability, event.other, event.square, event.chosen = ability, target, target.square, True
        if not game.queue.permits(event):
            return False
        using.activate(user, ability, event, None)
        return True
