"""What every tool takes for granted of a game, checked at each decision of some random games."""

from __future__ import annotations

import math
import random
from array import array
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import Any, Unpack

from rulewright.compiler import Buffer, FaultError, Routine
from rulewright.engine import control
from rulewright.engine.dice import stream
from rulewright.engine.errors import CompileError, DefinitionError, InputError
from rulewright.engine.fields import describe_position
from rulewright.engine.files import describe_failure
from rulewright.engine.game import Game
from rulewright.engine.outcomes import Outcome
from rulewright.engine.variant import GameName, Variant
from rulewright.players.imagining import require_sound_deals
from rulewright.runner.match import Match
from rulewright.runner.players import GameOptions, Player, own_bots, seated
from rulewright.runner.probing import (
    ASKING_CHANGES,
    differing_fields,
    keep_scratch,
    options_of,
)
from rulewright.runner.replays import Replay, first_difference

_SAMPLED_OPTIONS, _OTHER_WORLDS = 12, 12
_RESET, _STEP, _LIST, _IMAGINE, _PAYOFF = range(5)


class ContractError(AssertionError):
    """A game breaks a promise that the tools rely on."""


def check_game(
    game: GameName,
    *,
    games: int = 5,
    decisions: int = 200,
    seed: int = 0,
    **options: Unpack[GameOptions],
) -> None:
    """Plays `games` at random, each for at most so many `decisions`, interpreted and compiled side by side.

    Raises ContractError for a broken promise, CompileError for code that does not compile, and PlayError if a rule
    or one of the game's bots fails.
    """
    if games < 1 or decisions < 1:
        raise InputError("There must be at least one game and one decision to check.")
    variant = Variant(game, **options)
    try:
        require_sound_deals(variant)
    except CompileError:
        raise
    except DefinitionError as error:
        raise ContractError(str(error)) from None
    routine = Routine(variant.catalogue, _run, Buffer("q"), int, int)
    trials = [_Trial(variant, routine, seed, index) for index in range(games)]
    for trial in trials:
        trial.play(decisions)
    if not any(trial.game.over or trial.game.turns for trial in trials):
        raise ContractError(f"No turn of {variant.name} ended in {decisions} decisions. Does `apply` call `end_turn`?")
    for bot in own_bots(variant):
        if not bot.always_compiled:
            match = Match(variant, seated(variant, [Player(bot.__name__, bot)] * variant.seats), seed, recorder=None)
            while not match.game.over and len(match.actions) < decisions:
                match.step()


def _run(game: Game[Any], entries: Any, task: int, number: int) -> float:
    """One routine for every task, so that the rules are compiled once. `number` is a key or a seat."""
    if task == _RESET:
        control.reset(game, number)
    elif task == _STEP:
        for seat in range(game.seats):
            if control.decides(game, seat):
                control.submit_entry(game, seat, entries[seat])
        control.step(game)
    elif task == _LIST:
        control.list_options(game, number)
    elif task == _IMAGINE:
        control.copy_view(game, game, number)
        game.imagine(number)
    else:
        return control.payoff_of(game, number)
    return 0.0


def _asked(game: Game[Any]) -> tuple[Any, ...]:
    pending = game._pending
    return pending.asked, pending.prompt, list(pending.offered), list(pending.events)


def _locals(game: Game[Any]) -> tuple[Any, ...]:
    pending = game._pending
    return list(pending.frames), list(pending.collections), pending.has_secret_locals, pending.is_secret


class _Trial:
    def __init__(self, variant: Variant, routine: Routine, seed: int, index: int) -> None:
        self.variant, self.choices = variant, random.Random(stream(seed, index, 1))
        self.match = Match(variant, [Player("random", None)] * variant.seats, seed, index)
        self.game, self.compiled = self.match.game, variant.empty()
        keep_scratch(self.game)
        self._routine, self._entries = routine, array("q", [0] * variant.seats)

    def play(self, decisions: int) -> None:
        match, game = self.match, self.game
        self._run_compiled(_RESET, stream(match.seed, match.index, 0))
        self._same(game, self.compiled, "compiled, `start` gives another {}")
        self._check_secrets(None)
        for _ in range(decisions):
            if game.over:
                break
            self._require(0 <= game.seat < game.seats, f"`seat` is {game.seat}, and there are {game.seats} seats")
            with self._blaming():
                for seat in match.waiting():
                    self._entries[seat] = self.choices.choice(self._check_menu(seat))
                for seat in range(game.seats):
                    self._check_view(seat)
            self._check_step()
        with self._blaming():
            self._check_ending()
        saved = Replay.parse(Replay.of(match).model_dump_json(), "the replay")
        difference = first_difference(saved, self.variant)
        self._require(
            difference is None,
            f"played again it goes differently, so something is kept outside its fields. {difference}",
        )

    def _check_menu(self, seat: int) -> list[int]:
        game, before = self.game, self.variant.copy_of(self.game)
        options = options_of(game, seat)
        self._require(bool(options), "" if options else control.describe_dead_end(game))
        rising = all(
            low < high for low, high in pairwise([-1, *options, control.menu_size(game) + len(game._pending.offered)])
        )
        self._require(rising, f"`options` must rise, from 0 to below `menu_size`, and they are {options}")
        for entry in self.choices.sample(options, min(len(options), _SAMPLED_OPTIONS)):
            action = control.action_at(game, seat, entry)
            self._require(
                control.accepts(game, seat, action), f"`list_options` offers {action}, which `allows` refuses"
            )
            self._require(isinstance(game.describe_action(seat, action), str), "`describe_action` must return text")
        self._same(before, game, ASKING_CHANGES)
        self._run_compiled(_LIST, seat)
        self._require(list(self.compiled._options) == options, "compiled, the legal actions are others")
        seen = options_of(self.match.view(seat), seat)
        self._require(seen == options, f"what seat {seat} may do depends on what it cannot see: {options}, not {seen}")
        return options

    def _check_view(self, seat: int) -> None:
        view = self.match.view(seat)
        describe_position(view, seat)
        if not self.variant.catalogue.hides:
            return
        imagined, compiled = self.variant.copy_of(self.game, seat), self.variant.copy_of(self.game)
        imagined.imagine(seat)
        self._run_compiled(_IMAGINE, seat, compiled)
        self._same(imagined, compiled, "compiled, `conceal` or `imagine` gives another {}")
        self._same(view, self.variant.copy_of(imagined, seat), f"`imagine` changes {{}}, which seat {seat} can see")
        if type(view).imagine is Game.imagine or control.is_waiting(view):
            return  # A question's options were listed before the deal, and only the asked seat's view has them.
        for other in self.match.waiting():
            self._require(
                bool(options_of(imagined, other)), f"after `imagine({seat})`, seat {other} has no legal action"
            )

    def _check_secrets(self, before: Game[Any] | None) -> None:
        """Plays the opening or the last step again, with other dice and from other deals. A seat that then sees the
        same fields must be shown the same suspended rule.
        """
        if not control.is_waiting(self.game):
            return
        other = self.variant.empty(self.game._mode)
        for attempt in range(_OTHER_WORLDS):
            seat = attempt % self.game.seats
            control.copy_state(other, before or self.game)
            dealt = before is not None and attempt % 3 == 2 and type(other).imagine is not Game.imagine
            if dealt:
                control.copy_view(other, other, seat)
            other.dice.seed(attempt)
            try:
                if dealt:
                    other.imagine(seat)
                self._routine(other._world.cells, self._entries, _STEP if before else _RESET, attempt)
            except FaultError:
                continue  # The action may not be open in that world.
            if _locals(other) == _locals(self.game):
                continue
            ours, theirs = (self.variant.copy_of(each, seat) for each in (self.game, other))
            alike = differing_fields(ours, theirs) == "`_pending`" and _asked(ours) == _asked(theirs)
            self._require(not alike, f"a secret reaches seat {seat} through a waiting rule's locals")

    def _check_step(self) -> None:
        match, copy, before = self.match, self.variant.copy_of(self.game), self.variant.copy_of(self.game)
        for seat in match.waiting():
            match.submit(seat, control.action_at(self.game, seat, self._entries[seat]))
        match.step()
        self._require(
            not self.game._depth or control.is_waiting(self.game),
            "an event was begun and never finished; call `queue.finish(event)`",
        )
        kept = "so a rule relies on a Scratch field from an earlier decision, or on something that is no field"
        with self._blaming(f"a copy of the game fails, {kept}"):
            _run(copy, self._entries, _STEP, 0)
        self._same(self.game, copy, f"a copy of the game plays on to another {{}}, {kept}")
        self._run_compiled(_STEP, 0)
        self._same(self.game, self.compiled, "compiled, the same action gives another {}")
        self._check_secrets(before)

    def _check_ending(self) -> None:
        game = self.game
        named = game.outcome is Outcome.PLAYING or game.outcome in self.variant.outcomes
        self._require(named, f"it ends with {game.outcome.name}, which `outcome_names` does not have")
        for seat in range(game.seats):
            payoff = control.payoff_of(game, seat)
            self._require(math.isclose(self._run_compiled(_PAYOFF, seat), payoff), "compiled, the payoff is another")

    def _run_compiled(self, task: int, number: int, game: Game[Any] | None = None) -> float:
        try:
            return float(self._routine((game or self.compiled)._world.cells, self._entries, task, number))
        except FaultError:
            raise self._broken("it passes a limit of compiled code, such as 64 bits") from None

    def _same(self, one: Game[Any], other: Game[Any], complaint: str) -> None:
        differing = differing_fields(one, other)
        self._require(not differing, complaint.format(differing))

    def _require(self, holds: bool, complaint: str) -> None:
        if not holds:
            raise self._broken(complaint)

    def _broken(self, complaint: str) -> ContractError:
        match = self.match
        place = f"{self.variant.name}, game {match.index} of seed {match.seed}, after {len(match.actions)} actions"
        return ContractError(f"{place}: {complaint}")

    @contextmanager
    def _blaming(self, complaint: str = "a rule fails") -> Iterator[None]:
        try:
            yield
        except ContractError:
            raise
        except Exception as error:
            raise self._broken(f"{complaint}:\n{describe_failure(error)}") from error
