"""Self-play where seats hide things or choose at once, and so must draw their actions, by softmax of the advantages.

These learn by a policy gradient with an entropy bonus, which circles an equilibrium. Only trials and values see hidden
cards; no choice does.
"""

from __future__ import annotations

from typing import Any

from rulewright.engine import control, knowledge
from rulewright.engine.game import Game
from rulewright.engine.sequences import Array
from rulewright.engine.state import Scratch, size
from rulewright.players.learning import self_play as sp
from rulewright.players.learning.network import TEMPERATURE
from rulewright.players.learning.trials import ADVISED_TRIALS, kept_since
from rulewright.players.snapshots import restore, save

SHORT_GAME = 10
"""In decisions. Its trials are played to the end: learnt values lag behind the policy, which widens the circles."""


class MixingSelfPlayer(sp.SelfPlayer):
    _seat_entries: Scratch[Array[int]] = size(control.MOST_SEATS)
    _really_recent: Scratch[Array[int]] = size(control.MOST_SEATS)
    _plays_on: bool

    def _open_game(self, game: Game[Any], length: int) -> None:
        """Random actions would teach false beliefs about what others hold."""
        self._plays_on = length <= SHORT_GAME and not game.simultaneous
        for seat in range(game.seats):
            self._recent[seat] = 0

    def _decide(self, game: Game[Any], view: Game[Any], book: Any) -> None:
        samples, tallies = book[0], book[4]
        control.copy_state(view, game)
        self._think(view, False)
        valued = self._write(view, book, True)
        save(view, self._saved)
        first = int(tallies[sp.SAMPLES])
        for seat in range(game.seats):
            if control.decides(game, seat):
                control.copy_view(view, game, seat)
                self._think(view, True)
                at = self._write(view, book, False)
                self._seat_entries[seat] = self._draw(view)
                if self._uniform() < tallies[sp.RANDOMNESS]:  # Or it would never learn to meet what it never does.
                    self._seat_entries[seat], samples[valued + sp.ON_COURSE] = self.dice.choice(view._options), 0.0
                count = self._shortlist(view, ADVISED_TRIALS, tallies[sp.SPREAD])
                self._write_trials(samples, at, count)
                for place in range(count):
                    samples[at + sp.LOGITS + place] = self._advantages[place] / self._settings[TEMPERATURE]
        for at in range(first * sp.SAMPLE, int(tallies[sp.SAMPLES]) * sp.SAMPLE, sp.SAMPLE):
            count = int(samples[at + sp.TRIED])
            for place in range(count):
                self._entries[place] = int(samples[at + sp.ENTRIES + place])
            self._try_all(view, int(samples[at + sp.VIEWER]), count, tallies)
            self._write_trials(samples, at, count)
        self._step(game)

    def _step(self, game: Game[Any]) -> None:
        for _ in range(game.seats if game.simultaneous else 1):
            self._remember(game.seat, self._seat_entries[game.seat])
            control.play_in_order(game, control.action_at(game, game.seat, self._seat_entries[game.seat]))

    def _trial(self, view: Game[Any], seat: int, entry: int, luck: int) -> tuple[float, bool]:
        restore(view, self._saved)
        for each in range(view.seats):
            self._really_recent[each] = self._recent[each]
        view.dice.seed(luck)
        chosen, turns, self._seat_entries[seat] = self._seat_entries[seat], view.turns, entry
        self._step(view)
        self._seat_entries[seat], rolled = chosen, view.dice._state != luck
        for _ in range(SHORT_GAME * self._plays_on):
            if not view.over:
                self._play_by_policy(view)
        for each in range(view.seats):
            self._recent[each] = self._really_recent[each]
        return self._worth(view, seat) * kept_since(view, turns), rolled

    def _play_by_policy(self, view: Game[Any]) -> None:
        seat = view.seat
        save(view, self._whole)
        knowledge.hide(view, seat)
        self._think(view, True)
        entry = self._draw(view)
        restore(view, self._whole)
        self._remember(seat, entry)
        control.play_in_order(view, control.action_at(view, seat, entry))
