"""Chooses by the network's values alone, where the menu is too large to learn an advantage for each entry.

Each action is tried once. The best few are then tried with each action that could follow in the same turn, since a
network judges the end of a turn much better than its middle: a walk is worth the blow that it allows.
"""

from __future__ import annotations

import math
from typing import Any, ClassVar

from rulewright.engine import control
from rulewright.engine.game import Game
from rulewright.engine.sequences import Array, List
from rulewright.engine.state import Scratch, size
from rulewright.players.guides import ADVICE
from rulewright.players.imagining import lacks_locals, list_legal
from rulewright.players.learning.network import SPREAD
from rulewright.players.learning.trials import MOST_TRIALS, Trying, kept_since
from rulewright.players.payoffs import estimate_of
from rulewright.players.snapshots import restore, save

FINALISTS, RETRIED, MOST_FOLLOW_UPS = 3, 3, 64
EFFORT, FEWEST_FALLS, MOST_FALLS = 2_000, 3, 60
"""A finalist meets EFFORT over the state's cells in falls of the dice. A few would miss a rare, large gain."""
STAND_OFF, PROGRESS = 4, 0.15
"""A stand-off is so many turns for each character, in which the estimate moves by less than this over their number."""


def falls_for(cells: int, options: int, most: int) -> tuple[int, int]:
    """For each action, and for a finalist."""
    final = max(FEWEST_FALLS, min(most, EFFORT // cells))
    return max(2, 2 * final // max(2, options)), final


class Planning(Trying):
    _deference: ClassVar[float] = 0.4
    """How far another action must lead the guide's, in sizes of an advantage. The best of many guesses is too high."""

    _midway: Scratch[Array[int]] = size(1)
    """The state after a finalist."""
    _finalists: Scratch[List[int]] = size(FINALISTS)
    _follow_ups: Scratch[List[int]] = size(MOST_FOLLOW_UPS)
    _falls: Scratch[List[int]] = size(MOST_FALLS)
    """Seeds for the dice, which every action meets."""
    _tried: Scratch[int]
    """How many of the entries have a worth: the shortlist, and then follow-ups."""
    _estimate: float
    _quiet_since: int

    def _planned(self, view: Game[Any], widest: int, most_falls: int) -> Any:
        """The best of `widest` actions and the guide's. The view is left as it was."""
        seat, guided, self._tried = view.seat, self._guide is not None, 0
        list_legal(view)
        advice = self._action_of(view, ADVICE if guided and len(view._options) > 1 else view._options[0])
        count = self._shortlist(view, widest, 1.0)
        if self._is_stand_off(view) or count == 1 or lacks_locals(view):
            return advice
        save(view, self._whole)
        view.dice.seed(self.dice.below(1 << 62))
        view.imagine(seat)
        first_falls, final_falls = falls_for(save(view, self._saved), count, most_falls)
        self._spread_falls(view, first_falls)
        for place in range(count):
            restore(view, self._saved)
            self._worths[place] = self._mean_worth(view, seat, self._saved, self._action_of(view, self._entries[place]))
        self._tried = count
        self._pick_finalists(count)
        self._spread_falls(view, final_falls)
        best, best_worth = advice, -math.inf
        if guided:
            restore(view, self._saved)
            best_worth = self._turn_worth(view, seat, advice) + self._deference * self._settings[SPREAD]
        for place in self._finalists:
            restore(view, self._saved)
            action = self._action_of(view, self._entries[place])
            if (worth := self._turn_worth(view, seat, action)) > best_worth:
                best, best_worth = action, worth
        restore(view, self._whole)
        return best

    def _pick_finalists(self, count: int) -> None:
        """Actions of equal worth look alike to the network, so a second of them comes in only if there is room."""
        self._finalists.clear()
        ceiling = math.inf
        for _ in range(FINALISTS):
            best = -1
            for place in range(count):
                if self._worths[place] < ceiling and (best < 0 or self._worths[place] > self._worths[best]):
                    best = place
            if best >= 0:
                self._finalists.append(best)
                ceiling = self._worths[best]
        for place in range(count):
            if len(self._finalists) < FINALISTS and place not in self._finalists:
                self._finalists.append(place)

    def _turn_worth(self, view: Game[Any], seat: int, action: Any) -> float:
        """With the best action that could follow, if this one rolls no dice and leaves the seat to go on.

        The view must be in the saved state.
        """
        turns, dice = view.turns, view.dice._state
        control.play_in_order(view, action)
        if view.over or view.turns != turns or view.seat != seat or view.dice._state != dice:
            restore(view, self._saved)
            return self._mean_worth(view, seat, self._saved, action)
        list_legal(view)
        if len(view._options) > MOST_FOLLOW_UPS:
            return self._worth(view, seat)
        self._pick_follow_ups(view)
        save(view, self._midway)
        best = -math.inf
        for entry in self._follow_ups:
            restore(view, self._midway)
            worth = self._mean_worth(view, seat, self._midway, self._action_of(view, entry))
            best = max(best, worth)
            if self._place_of(entry) < 0 and self._tried < MOST_TRIALS:
                self._entries[self._tried], self._worths[self._tried] = entry, worth
                self._tried += 1
        return best

    def _pick_follow_ups(self, view: Game[Any]) -> None:
        """Of the listed options: all that have not been tried in this decision, and the best few that have."""
        self._follow_ups.clear()
        for option, entry in enumerate(view._options):
            place = self._place_of(entry)
            self._scores[option] = -math.inf if place < 0 else self._worths[place]
            if place < 0:
                self._follow_ups.append(entry)
        for _ in range(min(RETRIED, len(view._options) - len(self._follow_ups))):
            best = 0
            for option in range(len(view._options)):
                best = option if self._scores[option] > self._scores[best] else best
            self._follow_ups.append(view._options[best])
            self._scores[best] = -math.inf

    def _place_of(self, entry: int) -> int:
        """Among those that have been tried, or -1."""
        for place in range(self._tried):
            if self._entries[place] == entry:
                return place
        return -1

    def _mean_worth(self, view: Game[Any], seat: int, state: Any, action: Any) -> float:
        """Over the falls. The view must be in `state`."""
        total, turns = 0.0, view.turns
        for done, fall in enumerate(self._falls):
            if done:
                restore(view, state)
            view.dice.seed(fall)
            control.play_in_order(view, action)
            total += self._worth(view, seat) * kept_since(view, turns)
            if view.dice._state == fall:
                return total
        return total / len(self._falls)

    def _spread_falls(self, view: Game[Any], count: int) -> None:
        """Stratified sampling: the first die, which often decides whether an action works, falls once in each part."""
        self._falls.clear()
        while len(self._falls) < count:
            fall = self.dice.below(1 << 62)
            view.dice.seed(fall)
            if view.dice.below(count) == len(self._falls):
                self._falls.append(fall)

    def _is_stand_off(self, view: Game[Any]) -> bool:
        """Whoever closes in is often struck first, so two good players could wait for ever. The guide will not."""
        if self._guide is None or not self._estimated:
            return False
        self._read(view, False)
        estimate, characters = estimate_of(view, 0), max(2, self._groups - 1)
        if abs(estimate - self._estimate) * characters > PROGRESS:
            self._estimate, self._quiet_since = estimate, view.turns
        return view.turns - self._quiet_since > STAND_OFF * characters
