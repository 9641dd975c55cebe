"""Plays games against itself, compiled, and writes down what the network should have said.

Each decision's trials are the targets for the advantages. The targets for the values are TD(lambda) returns.
"""

from __future__ import annotations

import math
from typing import Any, ClassVar

from rulewright.engine import control
from rulewright.engine.dice import stream
from rulewright.engine.game import Game
from rulewright.engine.machine import view_at
from rulewright.engine.outcomes import Outcome
from rulewright.engine.sequences import Array
from rulewright.engine.state import size
from rulewright.players.imagining import lacks_locals, list_legal
from rulewright.players.learning.inputs import MOST_GROUPS
from rulewright.players.learning.network import POOLS, TRUST, first_place
from rulewright.players.learning.planning import Planning
from rulewright.players.learning.trials import ADVISED_TRIALS, kept_since
from rulewright.players.payoffs import result_of
from rulewright.players.snapshots import restore, save
from rulewright.runner.seats import Seats, world_of

LONGEST_GAME, LONGEST_OPENING = 2_000, 24
WIDEST, MOST_FALLS = 24, 12
"""With no advantages: the most actions that are tried, and the most falls of the dice for one."""
COUNTED_ENTRIES, MOST_LEADS = 4_096, 1_000
LUCK_TRIALS = 3
"""Other falls of the dice, against which the luck of the real one is measured."""
TRACE = 0.85
"""Lambda: how much of a return comes from further on, and not from the next estimate."""
# A sample is a row of floats. Whole numbers in it are exact.
VIEWER, VALUED, TRIED, DISCOUNT, ON_COURSE, ENTRIES = range(6)
TRIALS = ENTRIES + ADVISED_TRIALS
LOGITS = TRIALS + ADVISED_TRIALS
TARGETS = LOGITS + ADVISED_TRIALS
BANKED = TARGETS + control.MOST_SEATS
LUCK = BANKED + control.MOST_SEATS
SAMPLE = LUCK + control.MOST_SEATS
# What a part of a round has written,
SAMPLES, GROUPS, FOUND, GAMES, UNFINISHED, NOISE, NOISE_COUNT = range(7)
# and what it is told.
RANDOMNESS, SPREAD, UNTAUGHT, GAME_LENGTH, BY_ADVICE, TALLIES = range(7, 13)


class SelfPlayer(Planning):
    """For games in which a seat may as well take its best action every time."""

    _imagines: ClassVar[bool] = False
    _deference: ClassVar[float] = 0.0
    """Otherwise it would keep to a habit of the guide's that costs little each time, and much in all."""
    _leads: Array[int] = size(COUNTED_ENTRIES)
    """How often each entry has looked better than all the others that were tried. It lasts from game to game."""

    def play_game(self, game: Game[Any], view: Game[Any], book: Any) -> None:
        samples, _, _, pools, tallies = book
        first = int(tallies[SAMPLES])
        self._open_game(game, int(tallies[GAME_LENGTH]))
        for _ in range(LONGEST_GAME):
            room = len(samples) // SAMPLE - tallies[SAMPLES], (len(pools) - tallies[GROUPS]) // MOST_GROUPS
            if game.over or min(room[0], room[1], (len(book[1]) - tallies[FOUND]) // len(self._found)) < game.seats + 2:
                break
            at, turns = int(tallies[SAMPLES]) * SAMPLE, game.turns
            self._decide(game, view, book)
            samples[at + DISCOUNT] = kept_since(game, turns)
        tallies[UNFINISHED] += not game.over or game.outcome is Outcome.UNFINISHED
        if tallies[UNTAUGHT] and game.over:
            _write_results(game, samples, first, int(tallies[SAMPLES]))
        else:
            self._write_returns(game, view, samples, first, int(tallies[SAMPLES]))

    def _open_game(self, game: Game[Any], length: int) -> None:
        """Mostly with some random actions. Self-play from the start soon keeps to a few lines, and learns no others."""
        most = 1 if self.dice.chance(25) else min(LONGEST_OPENING, length) + 1
        for _ in range(min(self.dice.below(most), self.dice.below(most))):
            if not game.over:
                list_legal(game)
                control.play_in_order(game, control.action_at(game, game.seat, self.dice.choice(game._options)))
        self._estimate, self._quiet_since = 0.0, game.turns

    def _decide(self, game: Game[Any], view: Game[Any], book: Any) -> None:
        samples, tallies, seat = book[0], book[4], game.seat
        control.copy_view(view, game, seat)
        if lacks_locals(view):
            control.copy_state(view, game)
        elif self._imagines:
            view.dice.seed(self.dice.below(1 << 62))
            view.imagine(seat)
        self._think(view, False)
        at = self._write(view, book, True)
        if self._advises:
            action = control.action_at(game, seat, self._advised_entry(view, samples, at, tallies))
        else:
            control.copy_view(view, game, seat)
            action = self._exploring_plan(view, samples, at, tallies)
        self._take(game, view, action, samples, at)
        if not self._advises:
            tallies[NOISE] += abs(samples[at + LUCK + seat])

    def _advised_entry(self, view: Game[Any], samples: Any, at: int, tallies: Any) -> int:
        count, best = self._shortlist(view, ADVISED_TRIALS, tallies[SPREAD]), 0
        if count > 1:
            save(view, self._saved)
            self._try_all(view, view.seat, count, tallies)
            self._write_trials(samples, at, count)
            best = self._noisy_best(count, tallies)
            if self._uniform() < tallies[RANDOMNESS]:
                other = self.dice.below(count)
                best, samples[at + ON_COURSE] = other, other == best
        return self._entries[best]

    def _exploring_plan(self, view: Game[Any], samples: Any, at: int, tallies: Any) -> Any:
        if self._uniform() >= 3 * tallies[RANDOMNESS]:  # A plan has no noise of its own.
            action = self._planned(view, WIDEST, MOST_FALLS)
            if self._tried:
                self._count_lead()
            return action
        list_legal(view)
        samples[at + ON_COURSE] = len(view._options) == 1
        return self._action_of(view, self.dice.choice(view._options))

    def _count_lead(self) -> None:
        first = self._finalists[0]
        if sum(self._worths[place] == self._worths[first] for place in range(self._tried)) == 1:
            slot = self._entries[first] % COUNTED_ENTRIES
            self._leads[slot] = min(MOST_LEADS, self._leads[slot] + 1)

    def _advantage(self, entry: int) -> float:
        """With none to learn, entries that have often led are tried the most, or one good one in 600 would be lost."""
        return Planning._advantage(self, entry) if self._advises else math.log(1 + self._leads[entry % COUNTED_ENTRIES])

    def _take(self, game: Game[Any], view: Game[Any], action: Any, samples: Any, at: int) -> None:
        """Plays it, and notes how much better the dice fell than usual. Returns are far less noisy without that."""
        control.copy_state(view, game)
        dice = game.dice._state
        control.play_in_order(game, action)
        if game.dice._state != dice:
            save(view, self._saved)
            for _ in range(LUCK_TRIALS):
                restore(view, self._saved)
                view.dice.seed(self.dice.below(1 << 62))
                control.play_in_order(view, action)
                self._add_luck(view, samples, at, -1 / (LUCK_TRIALS + 1))
            control.copy_state(view, game)
            self._add_luck(view, samples, at, LUCK_TRIALS / (LUCK_TRIALS + 1))

    def _add_luck(self, view: Game[Any], samples: Any, at: int, share: float) -> None:
        if not view.over:
            self._think(view, False)
        for seat in range(view.seats):
            samples[at + LUCK + seat] += share * (_lesson_of(view, seat) if view.over else self._expected(view, seat))

    def _noisy_best(self, count: int, tallies: Any) -> int:
        belief = 1 / (1 + self._settings[TRUST]) if self._rolled else 1.0
        belief, noise = belief * (1 - tallies[BY_ADVICE]), tallies[RANDOMNESS] * tallies[SPREAD]
        best, best_score = 0, -math.inf
        for place in range(count):
            score = belief * self._worths[place] + (1 - belief) * self._advantages[place] + noise * self._gumbel()
            if score > best_score:
                best, best_score = place, score
        return best

    def _try_all(self, view: Game[Any], seat: int, count: int, tallies: Any) -> None:
        """After `save`. Now and then a second trial of each measures the noise."""
        luck, self._rolled = self.dice.below(1 << 62), 0
        for place in range(count):
            self._worths[place], self._took_dice[place] = self._trial(view, seat, self._entries[place], luck)
            self._rolled += self._took_dice[place]
        if count > 1 and self.dice.below(16) == 0:
            differences = squares = 0.0
            for place in range(count):
                if self._took_dice[place]:
                    gap = self._worths[place] - self._trial(view, seat, self._entries[place], luck - 1)[0]
                    differences, squares = differences + gap, squares + gap * gap
            tallies[NOISE] += (squares - differences**2 / count) / 2
            tallies[NOISE_COUNT] += count

    # Writing it down

    def _write(self, view: Game[Any], book: Any, valued: bool) -> int:
        """Begins a sample of what the network has just been shown, and returns where it is."""
        samples, rows, groups, pools, tallies = book
        sample, group, found = int(tallies[SAMPLES]), int(tallies[GROUPS]), int(tallies[FOUND])
        for each in range(self._groups):
            pools[group + each] = sample * (POOLS + 1) + (self._pools[each] if self._pools[each] >= 0 else POOLS)
            for place in range(first_place(each), self._ends[each]):
                rows[found], groups[found] = self._found[place], group + each
                found += 1
        tallies[SAMPLES], tallies[GROUPS], tallies[FOUND] = sample + 1, group + self._groups, found
        at = sample * SAMPLE
        samples[at + VIEWER], samples[at + VALUED], samples[at + TRIED] = view.seat, valued, 0
        samples[at + DISCOUNT] = samples[at + ON_COURSE] = 1.0
        for seat in range(view.seats if valued else 0):
            samples[at + TARGETS + seat], samples[at + LUCK + seat] = self._expected(view, seat), 0.0
            samples[at + BANKED + seat] = self._banked(view, seat)
        return at

    def _write_trials(self, samples: Any, at: int, count: int) -> None:
        if count > 1:
            samples[at + TRIED] = count
            for place in range(count):
                samples[at + ENTRIES + place], samples[at + TRIALS + place] = self._entries[place], self._worths[place]

    def _write_returns(self, game: Game[Any], view: Game[Any], samples: Any, first: int, end: int) -> None:
        """Turns each estimate into a target. What follows an action taken at random says nothing of the position."""
        control.copy_state(view, game)
        for seat in range(game.seats):
            later = _lesson_of(game, seat) if game.over else self._worth(view, seat)
            for at in range((end - 1) * SAMPLE, (first - 1) * SAMPLE, -SAMPLE):
                if samples[at + VALUED]:
                    estimate = samples[at + TARGETS + seat]
                    followed = samples[at + DISCOUNT] * (later - samples[at + LUCK + seat])
                    target = followed if samples[at + ON_COURSE] else estimate
                    samples[at + TARGETS + seat] = target - samples[at + BANKED + seat]
                    later = TRACE * target + (1 - TRACE) * estimate


def _lesson_of(game: Game[Any], seat: int) -> float:
    """An unfinished game is taught as a loss for all, or the side that is behind would learn to stall."""
    stalled = game.outcome is Outcome.UNFINISHED and game.seats > 1 and not game._catalogue.scored
    return -1.0 if stalled else result_of(game, seat)


def _write_results(game: Game[Any], samples: Any, first: int, end: int) -> None:
    """A new network's estimates need not even be on the payoffs' scale, so at first none is used."""
    for at in range(first * SAMPLE, end * SAMPLE, SAMPLE):
        samples[at + TRIED] = 0
        for seat in range(game.seats):
            samples[at + TARGETS + seat] = _lesson_of(game, seat) - samples[at + BANKED + seat]


def play_one(player: SelfPlayer, game: Game[Any], view: Game[Any], book: Any, seed: int, index: int) -> None:
    control.reset(game, stream(seed, index, 0))
    player.dice.seed(stream(seed, index, 1))
    player.play_game(game, view, book)


def play_part(
    game: Game[Any],
    seats: Seats,
    samples: Any,
    rows: Any,
    groups: Any,
    pools: Any,
    tallies: Any,
    seed: int,
    start: int,
    end: int,
) -> None:
    """Plays the games numbered from `start`, until `end` or until half the room is used."""
    view = world_of(game, seats[0])
    player = view_at(seats[0].bot, view, seats[0].at)  # So that the compiler knows them to share a memory.
    for index in range(start, end):
        if (
            2 * tallies[SAMPLES] * SAMPLE > len(samples)
            or 2 * tallies[FOUND] > len(rows)
            or 2 * tallies[GROUPS] > len(pools)
        ):
            break
        play_one(player, game, view, (samples, rows, groups, pools, tallies), seed, index)
        tallies[GAMES] += 1
