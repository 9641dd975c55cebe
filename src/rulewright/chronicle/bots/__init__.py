"""The built-in players. Neither knows any ability by name, so both play a designer's roles too."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rulewright import Bot
from rulewright.chronicle.bots.greedy import Greedy
from rulewright.chronicle.rules import ai
from rulewright.chronicle.rules.turns import END, Action
from rulewright.engine.questions import is_waiting

if TYPE_CHECKING:
    from rulewright.chronicle.encounter import Encounter

__all__ = ["Greedy", "Random"]


class Random(Bot["Encounter", Action]):
    """Picks any usable ability, walks toward the nearest target for it, and uses it if it is then in range."""

    trusted = True

    def choose(self, view: Encounter) -> Action:
        if is_waiting(view):
            view.list_options()
            return view.action_at(self.dice.choice(view.options))
        return END if view.turn.actor.ai else ai.improvise(view.turn, self.dice)
