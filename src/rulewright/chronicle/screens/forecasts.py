"""What an ability would do, found by using it on a copy of the game, so that a designer's cards show numbers too."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass
from typing import Any

from rulewright import Variant
from rulewright.chronicle.encounter import Encounter
from rulewright.chronicle.rules import movement, using
from rulewright.chronicle.rules.base import ActiveAbility
from rulewright.chronicle.rules.character import Character
from rulewright.chronicle.rules.events import ACTIVATE_ABILITY, DODGE, HEAL, HIT, TAKE_DAMAGE
from rulewright.chronicle.rules.squares import NOWHERE
from rulewright.engine import control, packing, questions
from rulewright.engine.recording import Recorder
from rulewright.engine.rules import target_of
from rulewright.engine.shapes import Shape

_MOST_TRIALS = 32
"""For one ability and target. The cards are worked out afresh at each decision."""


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
        self.watched, self.amounts = character, dict[Any, int]()
        self.chance: int | None = None

    def begin(self, view: Any) -> None:
        """The chance is that of the first roll, since the ability may have changed a stat by then."""
        super().begin(view)
        if self.chance is None and view.type in (HIT, DODGE) and target_of(view) is self.watched:
            self.chance = view.source.chance_to_hit(self.watched)

    def changed(self, shape: Shape, at: int, before: list[int]) -> None:
        pass

    def close(self, view: Any) -> None:
        self._open.pop()
        if target_of(view) is self.watched:
            self.amounts[view.type] = self.amounts.get(view.type, 0) + (0 if view.cancelled else view.amount)


class _Trial:
    """Dice that also answer the questions. Every d100 hits, and any other die shows its highest face or its lowest."""

    def __init__(self, game: Encounter, high: bool, first: tuple[int, ...] = ()) -> None:
        self._game, self._high, self._faces = game, high, first
        self._rolled = 0
        self.variations: list[_Trial] = []
        """Trials that part from this one at some roll after its `first` faces."""

    def __call__(self, sides: int) -> int:
        if self._rolled == len(self._faces):
            faces = range(1, sides + 1) if self._game._pending.offered else (sides if sides == 100 else 1, sides)
            face = faces[-1 if self._high else 0]
            self.variations += [_Trial(self._game, self._high, (*self._faces, each)) for each in faces if each != face]
            self._faces += (face,)
        self._rolled += 1
        return self._faces[self._rolled - 1]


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
        results, chance = list[dict[Any, int]](), None
        trials = deque([_Trial(self._copy, high=False)])
        while trials and len(results) < _MOST_TRIALS:
            trial = trials.popleft()
            if not self._try(ability, target.number, trial):
                return Forecast(cancelled=True)
            results.append(self._watcher.amounts)
            chance = self._watcher.chance if chance is None else chance
            trials += trial.variations
            if trials and len(results) == _MOST_TRIALS - 1:  # Too many to try them all: end with the other extreme.
                trials.appendleft(_Trial(self._copy, high=True))

        def span(event_type: Any) -> tuple[int, int] | None:
            amounts = [result.get(event_type, 0) for result in results]
            return (min(amounts), max(amounts)) if any(event_type in result for result in results) else None

        return Forecast(chance, span(TAKE_DAMAGE), span(HEAL))

    def _try(self, ability: type[ActiveAbility], number: int, dice: _Trial) -> bool:
        game = self._copy
        packing.copy_state(game, self._view)
        questions.drop(game)  # The cards are shown while a question waits, too.
        control.begin_step(game)
        game._world.script, game._odometer.resting = dice, True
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
