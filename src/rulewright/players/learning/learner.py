"""Trains a model in rounds. Each round is played on other threads while the one before it is fitted.

A round is cut into parts by its size alone, and uses the weights of two rounds before, so `jobs` changes no result.
"""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Executor
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rulewright.compiler import Buffer, FaultError
from rulewright.engine import control
from rulewright.engine.errors import DefinitionError
from rulewright.engine.files import describe_failure
from rulewright.engine.variant import PLAIN, Variant
from rulewright.players.learning import self_play as sp
from rulewright.players.learning.fitting import Book, Fitter, beginning, joined
from rulewright.players.learning.inputs import pooled_field
from rulewright.players.learning.mixing import SHORT_GAME, MixingSelfPlayer
from rulewright.players.learning.models import LOUD_DICE, WIDTHS, Model
from rulewright.players.learning.wiring import Wiring
from rulewright.players.mcts import is_blind
from rulewright.players.payoffs import has_estimate, reads_turns
from rulewright.players.rule_digests import digest_of
from rulewright.runner.players import Player
from rulewright.runner.table import Table

ROUND, PARTS = 4_096, 4
"""Decisions in a round, about."""
LONGEST_ADVISED_MENU = 512
RATES, MIXING_RATES = (4e-3, 2e-5), (2e-3, 2e-4)
RANDOMNESS, MIXING_RANDOMNESS = (0.06, 0.01), (0.15, 0.02)
TEMPERATURES = 0.06, 0.015
"""At the start and at the end. A temperature is in standard deviations of the payoff."""
CHECKED_PARTS = 64
MOST_STINTS = 16
"""In a part of a round. Each is played on one setup."""
AVERAGED_FROM, KEPT_SAMPLES, IMITATION_RATES = 0.3, 512, (2e-3, 6e-4, 1e-4)
"""In a short game of bluff, the player is the average of its policies from this stage on, as in fictitious play."""
FEWEST_KEPT_ROUNDS, MOST_KEPT_ROUNDS = 100, 1_000

Setups = Callable[[int], Variant]
"""The variant for a game's number. All have the same classes and seats."""


class Stint(NamedTuple):
    variant: Variant
    start: int
    end: int


def new_model(variant: Variant) -> Model:
    catalogue = variant.catalogue
    mixes = is_blind(catalogue)
    return Model(
        variant.game_class.__name__,
        (digest_of(catalogue, True), digest_of(catalogue, False)),
        WIDTHS[pooled_field(catalogue) is None],
        mixes=mixes,
        advises=mixes or control.menu_size(variant.template) <= LONGEST_ADVISED_MENU,
        counts_turns=reads_turns(catalogue),
        banks=catalogue.own_payoff or (has_estimate(catalogue) and not catalogue.scored),
    )


class Learner:
    """`head_start`, from 0 to 1, skips the early part of the schedule, for a model that has already learnt."""

    def __init__(
        self,
        variant: Variant,
        model: Model,
        seed: int,
        threads: Executor,
        head_start: float = 0.0,
        setups: Setups | None = None,
    ) -> None:
        self.model, self._variant, self._setups = model, variant, setups
        self._seed, self._threads, self._head_start = seed, threads, head_start
        self.wiring = Wiring(variant, model, learn=True)
        self.wiring.fill()
        self._fitter = Fitter(self.wiring, variant.seats, seed)
        kind = MixingSelfPlayer if model.mixes else sp.SelfPlayer
        self._player = self.wiring.player(kind, _imagines=variant.catalogue.hides)
        self._table = Table(variant, [Player("train", self._player, ships=True)])
        routine = self._table.routine(sp.play_part, Buffer("d"), *[Buffer("i")] * 3, Buffer("d"), int, int, int)
        routine.load()
        self._books = [_empty_book() for _ in range(PARTS)]
        self._memories = [self._table.memory() for _ in range(PARTS)]
        self._parts = [routine.bind(self._memories[part], *self._books[part], seed) for part in range(PARTS)]
        self._unfitted: Book | None = None
        self._past, self._rounds, self._rounds_apart = list[Book](), 0, 1
        self._round_games, self.game_length = PARTS, 1.0
        """In decisions, of late."""

    def play_round(self, progress: float, most_games: int) -> None:
        """`progress` runs from 0 to 1 over the whole of training."""
        model, stage = self.model, self._head_start + (1 - self._head_start) * min(1.0, progress)
        model.temperature = model.value_scale * _falling(TEMPERATURES, min(1.0, stage / 0.7))
        if model.mixes:
            model.advantage_scale, spread = model.temperature, 2 * model.temperature  # The network gives logits.
            rate, randomness = _falling(MIXING_RATES, stage), _falling(MIXING_RANDOMNESS, stage)
        else:
            rate, randomness = RATES[1] + (RATES[0] - RATES[1]) * (1 - stage), _falling(RANDOMNESS, stage)
            spread = 0.7 * model.advantage_scale
        self._fitter.publish()
        games = min(self._round_games, most_games)
        bounds = [model.games + games * part // PARTS for part in range(PARTS + 1)]
        for book in self._books:
            book.tallies[:] = 0
            book.tallies[sp.GAME_LENGTH] = self.game_length
            book.tallies[sp.UNTAUGHT] = not self._fitter.is_taught
            book.tallies[[sp.RANDOMNESS, sp.SPREAD]] = randomness, spread
        fitting = self._threads.submit(self._fit, rate)
        playing = [
            self._threads.submit(self._play, part, self._stints(*ends)) for part, ends in enumerate(pairwise(bounds))
        ]
        fitting.result()
        faults = [fault for fault in [future.result() for future in playing] if fault]
        if faults:
            self._after_fault(*faults[0])
            return
        self._unfitted = book = joined(self._books)
        model.games += int(book.tallies[sp.GAMES])
        self.game_length = max(1.0, book.samples[:, sp.VALUED].sum() / book.tallies[sp.GAMES])
        self._round_games = max(PARTS, min(16 * self._round_games, int(ROUND / self.game_length)))
        if model.mixes and stage > AVERAGED_FROM and self.game_length <= SHORT_GAME:
            self._keep(book)

    def _stints(self, start: int, end: int) -> list[Stint]:
        if self._setups is None:
            return [Stint(self._variant, start, end)]
        step = max(1, -(-(end - start) // MOST_STINTS))
        return [Stint(self._setups(first), first, min(end, first + step)) for first in range(start, end, step)]

    def _play(self, part: int, stints: list[Stint]) -> tuple[Variant, int] | None:
        """Returns the game that broke off, if one did."""
        tallies = self._books[part].tallies
        for variant, start, end in stints:
            self._table.install(self._memories[part], variant)
            before = tallies[sp.GAMES]
            try:
                self._parts[part](start, end)
            except FaultError:
                return variant, start + int(tallies[sp.GAMES] - before)
        return None

    def _keep(self, book: Book) -> None:
        """A little of evenly spaced rounds."""
        self._rounds += 1
        if self._rounds % self._rounds_apart == 0:
            self._past.append(beginning(book, KEPT_SAMPLES))
        if len(self._past) > MOST_KEPT_ROUNDS:
            self._past, self._rounds_apart = self._past[::2], 2 * self._rounds_apart

    def _fit(self, rate: float) -> None:
        if (book := self._unfitted) is not None:
            self._unfitted = None
            self._fitter.fit(book, rate)

    def settled(self) -> Model:
        """With all that has been fitted."""
        self._fitter.publish()
        self._fitter.update_model()
        return self.model

    def finish(self) -> Model:
        self._fit(RATES[1])
        if len(self._past) >= FEWEST_KEPT_ROUNDS:
            past = joined(self._past)
            for rate in IMITATION_RATES:
                self._fitter.fit(past, rate, imitate=True)
        model = self.settled()
        follows_advice = model.advises and not model.mixes and model.trust >= LOUD_DICE
        if follows_advice and self._variant.seats > 1 and self._stalls_by_advice():
            model.trust = 0.99 * LOUD_DICE  # It will search.
        return model

    def _stalls_by_advice(self) -> bool:
        """In a won position, waiting may look as good as winning. Luck hid that in training, and advice has none."""
        tallies, games = self._books[0].tallies, max(1, self._round_games // PARTS)
        for start in range(0, CHECKED_PARTS * games, games):
            tallies[:] = 0
            tallies[[sp.BY_ADVICE, sp.GAME_LENGTH]] = 1, self.game_length
            if self._play(0, self._stints(start, start + games)) is None and tallies[sp.UNFINISHED]:
                return True
        return False

    def _after_fault(self, variant: Variant, index: int) -> None:
        """Plays the game again as Python, for the error's line."""
        if self.model.banks and variant.scored:
            self.model.banks = False  # It may be `payoff` that fails, when asked before the end.
            return
        player, book = self._player(), _empty_book()
        book.tallies[sp.RANDOMNESS :] = self._books[0].tallies[sp.RANDOMNESS :]
        arrays = tuple(each.data for each in book)
        player.dice = variant.empty().dice
        try:
            sp.play_one(player, variant.empty(PLAIN), variant.empty(PLAIN), arrays, self._seed, index)
        except Exception as error:
            raise DefinitionError(f"A rule failed in training. {describe_failure(error)}") from error
        raise DefinitionError("A game passed a limit of compiled code, such as 64 bits, so it cannot be trained on.")


def _falling(ends: tuple[float, float], stage: float) -> float:
    return float(ends[0] * (ends[1] / ends[0]) ** stage)


def _empty_book() -> Book:
    samples = 4 * ROUND
    found = (np.zeros(length, np.int32) for length in (256 * samples, 256 * samples, 16 * samples))
    return Book(np.zeros(samples * sp.SAMPLE), next(found), next(found), next(found), np.zeros(sp.TALLIES))
