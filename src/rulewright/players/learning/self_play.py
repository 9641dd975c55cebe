"""Plays games against itself, compiled, and writes down what the network should have said.

At each decision a few actions are tried with the real rules, all with the same dice, and the positions that follow
are valued. Those trials are the targets for the advantages. The targets for the values are TD(lambda) returns.
Where seats must mix, actions are drawn by softmax of the advantages, and these learn by a policy gradient with an
entropy bonus, which nears an equilibrium as it falls. Only trials and values see hidden cards; no choice does.
"""

from __future__ import annotations

import math
from typing import Any, ClassVar

from rulewright.engine import control
from rulewright.engine.dice import stream
from rulewright.engine.game import Game
from rulewright.engine.sequences import Array
from rulewright.engine.state import Scratch, size
from rulewright.players.imagining import lacks_locals, list_legal
from rulewright.players.learning.inputs import MOST_GROUPS
from rulewright.players.learning.network import POOLS, TRUST, Network, first_place
from rulewright.players.payoffs import impatience, result_of
from rulewright.players.snapshots import restore, save
from rulewright.runner.seats import Seats, bot_of, world_of

ADVISED_TRIALS, MOST_TRIALS, LONGEST_GAME = 8, 48, 2_000
MOST_IMPATIENCE = 0.002
"""Learnt values are less noisy than a search's, so they can afford to wait for a better chance."""
TRACE = 0.8
"""Lambda: how much of a return comes from further on, and not from the next estimate."""
# A sample is a row of floats. Whole numbers in it are exact.
VIEWER, VALUED, TRIED, DISCOUNT, ON_COURSE, ENTRIES = range(6)
TRIALS = ENTRIES + ADVISED_TRIALS
TARGETS = TRIALS + ADVISED_TRIALS
BANKED = TARGETS + control.MOST_SEATS
SAMPLE = BANKED + control.MOST_SEATS
# What a part of a round has written, and what it is told.
SAMPLES, GROUPS, FOUND, GAMES, EVALUATIONS, NOISE, NOISE_COUNT, RANDOMNESS, SPREAD, UNTAUGHT, TALLIES = range(11)


class SelfPlayer(Network):
    _saved: Scratch[Array[int]] = size(1)
    _scores: Scratch[Array[float]] = size(1)
    """For each legal action."""
    _entries: Scratch[Array[int]] = size(MOST_TRIALS)
    _advantages: Scratch[Array[float]] = size(MOST_TRIALS)
    _trials: Scratch[Array[float]] = size(MOST_TRIALS)
    _seat_entries: Scratch[Array[int]] = size(control.MOST_SEATS)
    _rolled: Scratch[bool]
    _imagines: ClassVar[bool] = False

    def play_game(self, game: Game[Any], view: Game[Any], book: Any) -> None:
        samples, _, _, pools, tallies = book
        first = int(tallies[SAMPLES])
        for _ in range(LONGEST_GAME):
            room = len(samples) // SAMPLE - tallies[SAMPLES], (len(pools) - tallies[GROUPS]) // MOST_GROUPS
            if game.over or min(room[0], room[1], (len(book[1]) - tallies[FOUND]) // len(self._found)) < game.seats + 2:
                break
            at, turns = int(tallies[SAMPLES]) * SAMPLE, game.turns
            if self._mixes:
                self._mix(game, view, book)
            else:
                self._look_ahead(game, view, book)
            if not game._catalogue.scored:
                samples[at + DISCOUNT] = 1 - min(MOST_IMPATIENCE, impatience(game)) * (game.turns != turns)
        if tallies[UNTAUGHT] and game.over:
            _write_results(game, samples, first, int(tallies[SAMPLES]))
        else:
            self._write_returns(game, view, samples, first, int(tallies[SAMPLES]))

    # A decision

    def _look_ahead(self, game: Game[Any], view: Game[Any], book: Any) -> None:
        samples, tallies, seat = book[0], book[4], game.seat
        control.copy_view(view, game, seat)
        if lacks_locals(view):
            control.copy_state(view, game)
        elif self._imagines:
            view.dice.seed(self.dice.below(1 << 62))
            view.imagine(seat)
        self._think(view, False)
        at = self._write(view, book, True)
        count = self._shortlist(view, tallies[SPREAD])
        best = 0
        if count > 1:
            save(view, self._saved)
            self._try_all(view, seat, count, tallies)
            self._write_trials(samples, at, count)
            belief = 1 / (1 + self._settings[TRUST]) if self._advises and self._rolled else 1.0
            best_score = -math.inf
            for place in range(count):
                score = belief * self._trials[place] + (1 - belief) * self._advantages[place]
                score += tallies[RANDOMNESS] * tallies[SPREAD] * self._gumbel()
                if score > best_score:
                    best, best_score = place, score
            if self._uniform() < tallies[RANDOMNESS]:
                other = self.dice.below(count)
                best, samples[at + ON_COURSE] = other, other == best
        control.play_in_order(game, control.action_at(game, seat, self._entries[best]))

    def _mix(self, game: Game[Any], view: Game[Any], book: Any) -> None:
        samples, tallies = book[0], book[4]
        control.copy_state(view, game)
        self._think(view, False)
        valued = self._write(view, book, True)
        save(view, self._saved)
        first = int(tallies[SAMPLES])
        for seat in range(game.seats):
            if control.decides(game, seat):
                control.copy_view(view, game, seat)
                self._think(view, True)
                at = self._write(view, book, False)
                self._seat_entries[seat] = self._draw(view)
                if self._uniform() < tallies[RANDOMNESS]:  # Or it would never learn to meet what it never does.
                    self._seat_entries[seat], samples[valued + ON_COURSE] = self.dice.choice(view._options), 0.0
                self._write_trials(samples, at, self._shortlist(view, tallies[SPREAD]))
        for at in range(first * SAMPLE, int(tallies[SAMPLES]) * SAMPLE, SAMPLE):
            count = int(samples[at + TRIED])
            for place in range(count):
                self._entries[place] = int(samples[at + ENTRIES + place])
            self._try_all(view, int(samples[at + VIEWER]), count, tallies)
            self._write_trials(samples, at, count)
        self._step(game)

    def _step(self, game: Game[Any]) -> None:
        for _ in range(game.seats if game.simultaneous else 1):
            control.play_in_order(game, control.action_at(game, game.seat, self._seat_entries[game.seat]))

    def _shortlist(self, view: Game[Any], spread: float) -> int:
        """Picks the actions to try: the best by advantage, and others at random, the likelier the better they look."""
        list_legal(view)
        options, scores, most = view._options, self._scores, ADVISED_TRIALS if self._advises else MOST_TRIALS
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
        for place in range(min(most, len(options))):
            self._entries[place], self._advantages[place] = options[place], self._advantage(options[place])
        return min(most, len(options))

    def _try_all(self, view: Game[Any], seat: int, count: int, tallies: Any) -> None:
        """Without advantages to lean on, dice get a second trial. With them, a few do, to measure the noise."""
        luck, again, self._rolled = self.dice.below(1 << 62), not self._advises or self.dice.below(16) == 0, False
        differences = squares = 0.0
        for place in range(count):
            worth, rolled = self._try(view, seat, self._entries[place], luck)
            tallies[EVALUATIONS] += 1 + (again and rolled)
            if again and rolled:
                second = self._try(view, seat, self._entries[place], luck + 1)[0]
                differences, squares = differences + worth - second, squares + (worth - second) ** 2
                worth = worth if self._advises else (worth + second) / 2
            self._trials[place], self._rolled = worth, self._rolled or rolled
        if again and count > 1:
            tallies[NOISE] += (squares - differences**2 / count) / 2
            tallies[NOISE_COUNT] += count

    def _try(self, view: Game[Any], seat: int, entry: int, luck: int) -> tuple[float, bool]:
        restore(view, self._saved)
        view.dice.seed(luck)
        chosen, turns, self._seat_entries[seat] = self._seat_entries[seat], view.turns, entry
        self._step(view)
        self._seat_entries[seat], rolled = chosen, view.dice._state != luck
        worth = self._worth(view, seat)
        return worth if view._catalogue.scored or view.turns == turns else worth * (
            1 - min(MOST_IMPATIENCE, impatience(view))
        ), rolled

    def _uniform(self) -> float:
        return (self.dice.below(1 << 40) + 0.5) / (1 << 40)

    def _gumbel(self) -> float:
        return -math.log(-math.log(self._uniform()))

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
            samples[at + TARGETS + seat], samples[at + BANKED + seat] = (
                self._expected(view, seat),
                self._banked(view, seat),
            )
        return at

    def _write_trials(self, samples: Any, at: int, count: int) -> None:
        if self._advises and count > 1:
            samples[at + TRIED] = count
            for place in range(count):
                samples[at + ENTRIES + place], samples[at + TRIALS + place] = self._entries[place], self._trials[place]

    def _write_returns(self, game: Game[Any], view: Game[Any], samples: Any, first: int, end: int) -> None:
        """Turns each estimate into a target. What follows an action taken at random says nothing of the position."""
        control.copy_state(view, game)
        for seat in range(game.seats):
            later = result_of(game, seat) if game.over else self._worth(view, seat)
            for at in range((end - 1) * SAMPLE, (first - 1) * SAMPLE, -SAMPLE):
                if samples[at + VALUED]:
                    estimate = samples[at + TARGETS + seat]
                    target = samples[at + DISCOUNT] * later if samples[at + ON_COURSE] else estimate
                    samples[at + TARGETS + seat] = target - samples[at + BANKED + seat]
                    later = TRACE * target + (1 - TRACE) * estimate


def _write_results(game: Game[Any], samples: Any, first: int, end: int) -> None:
    """A new network's estimates need not even be on the payoffs' scale, so at first none is used."""
    for at in range(first * SAMPLE, end * SAMPLE, SAMPLE):
        samples[at + TRIED] = 0
        for seat in range(game.seats):
            samples[at + TARGETS + seat] = result_of(game, seat) - samples[at + BANKED + seat]


def play_one(game: Game[Any], view: Game[Any], player: SelfPlayer, book: Any, seed: int, index: int) -> None:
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
    player, view = bot_of(game, seats[0]), world_of(game, seats[0])
    for index in range(start, end):
        if (
            2 * tallies[SAMPLES] * SAMPLE > len(samples)
            or 2 * tallies[FOUND] > len(rows)
            or 2 * tallies[GROUPS] > len(pools)
        ):
            break
        play_one(game, view, player, (samples, rows, groups, pools, tallies), seed, index)
        tallies[GAMES] += 1
