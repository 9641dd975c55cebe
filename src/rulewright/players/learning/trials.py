"""Tries a decision's actions with the real rules, all with the same dice, and values the positions that follow."""

from __future__ import annotations

import math
from typing import Any, ClassVar

from rulewright.engine import control
from rulewright.engine.game import Game
from rulewright.engine.sequences import Array
from rulewright.engine.state import Scratch, size
from rulewright.players.guides import ADVICE
from rulewright.players.imagining import list_legal
from rulewright.players.learning.network import Network
from rulewright.players.payoffs import impatience
from rulewright.players.snapshots import restore

ADVISED_TRIALS, MOST_TRIALS = 8, 1_024
MOST_IMPATIENCE = 0.002
"""Learnt values are less noisy than a search's, so they can afford to wait for a better chance."""


class Trying(Network):
    always_compiled = True
    _guide: ClassVar[Any] = None

    _saved: Scratch[Array[int]] = size(1)
    _whole: Scratch[Array[int]] = size(1)
    """States: the one that trials start from, and another."""
    _scores: Scratch[Array[float]] = size(1)
    """For each legal action."""
    _entries: Scratch[Array[int]] = size(MOST_TRIALS)
    _advantages: Scratch[Array[float]] = size(MOST_TRIALS)
    _worths: Scratch[Array[float]] = size(MOST_TRIALS)
    _took_dice: Scratch[Array[bool]] = size(ADVISED_TRIALS)
    _rolled: Scratch[int]
    """How many did."""

    def _shortlist(self, view: Game[Any], widest: int, spread: float) -> int:
        """Picks the actions to try: the best by advantage, and others at random, the likelier the better they look."""
        list_legal(view)
        options, scores, most = view._options, self._scores, ADVISED_TRIALS if self._advises else widest
        if len(options) > most:
            best = 0
            for place in range(len(options)):
                scores[place] = self._advantage(options[place])
                best = place if scores[place] > scores[best] else best
            for place in range(len(options)):
                scores[place] += math.inf if place == best and self._advises else spread * self._gumbel()
            for place in range(most):
                best = place
                for other in range(place + 1, len(options)):
                    best = other if scores[other] > scores[best] else best
                options[place], options[best], scores[best] = options[best], options[place], scores[place]
        count = min(most, len(options))
        for place in range(count):
            self._entries[place], self._advantages[place] = options[place], self._advantage(options[place])
        return count

    def _trial(self, view: Game[Any], seat: int, entry: int, luck: int) -> tuple[float, bool]:
        """The worth of what follows, and whether dice were rolled."""
        restore(view, self._saved)
        action, turns = self._action_of(view, entry), view.turns
        view.dice.seed(luck)
        control.play_in_order(view, action)
        rolled = view.dice._state != luck
        return self._worth(view, seat) * kept_since(view, turns), rolled

    def _action_of(self, view: Game[Any], entry: int) -> Any:
        if self._guide is not None:
            if entry == ADVICE:
                return self._guide.choose(self, view)
        return control.action_at(view, view.seat, entry)


def kept_since(game: Game[Any], turns: int) -> float:
    """The share of a result that is left, if a turn has ended since there were so many."""
    return 1.0 if game._catalogue.scored or game.turns == turns else 1 - min(MOST_IMPATIENCE, impatience(game))
