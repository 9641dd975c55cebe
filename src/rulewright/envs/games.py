"""Games in which some seats are learners and the rest are bots. The environments put their interfaces on this."""

from __future__ import annotations

import copy
import operator
import warnings
from collections.abc import Sequence
from typing import Any, NoReturn, Unpack

import cloudpickle
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from rulewright.compiler import FaultError
from rulewright.engine import control
from rulewright.engine.errors import InputError, PlayError, check_whole
from rulewright.engine.fields import describe_position
from rulewright.engine.files import describe_failure
from rulewright.engine.outcomes import Outcome
from rulewright.engine.variant import GameName
from rulewright.envs import stepping as s
from rulewright.envs.observations import MOST_SEEN, STRAYED, Observer, mark_options
from rulewright.envs.paths import anywhere
from rulewright.envs.scaling import Bounds, Scaler, bounds_of, checked_bounds, field_of
from rulewright.envs.slots import Slots
from rulewright.envs.survey import survey
from rulewright.runner import stepper
from rulewright.runner.host import BotError
from rulewright.runner.match import Match
from rulewright.runner.players import GameOptions, Player, PlayerName, Request, chosen_seed, seated, split_players

MOST_SLOTS = 1 << 20
LARGEST_OUTPUT = 1 << 31
"""Bytes of observations and masks for one step."""
RENDER_MODES = ["ansi", "human"]
Numbers = NDArray[Any]


class Options(GameOptions, total=False):
    """What every environment takes besides the game."""

    history: bool
    """Whether History fields are observed. They are unless this is False."""
    rules: int | None
    """How many rules in play an observation has room for."""
    scaled: bool
    """Observations are float32 from -1 to 1, with choices one-hot."""
    bounds: Bounds | None
    """By field, the low and the high, where those that are found by playing will not do."""
    forfeit: float | None
    """The reward for a masked-out action."""


class Games:
    """With no `seat` every seat is a learner. Otherwise that one is, and `opponents` have the rest, in order."""

    def __init__(
        self,
        game: GameName,
        slots: int = 1,
        seat: int | None = None,
        opponents: PlayerName | Sequence[PlayerName] = "random",
        jobs: int = 1,
        most_actions: int | None = None,
        **options: Unpack[Options],
    ) -> None:
        for unknown in options.keys() - Options.__annotations__.keys():
            raise InputError(f"An environment has no option {unknown!r}. A parameter goes in set={{{unknown!r}: ...}}.")
        check_whole(slots, "num_envs", 1, MOST_SLOTS)
        check_whole(most_actions := 2**62 if most_actions is None else most_actions, "max_episode_steps", 1, 2**62)
        picked: Any = {name: value for name, value in options.items() if name in GameOptions.__annotations__}
        request = Request(game, opponents, **picked)
        self._seat(request, seat)
        self.observer = observer = Observer(
            self.variant, history=options.get("history", True), rules=options.get("rules")
        )
        self._check_size(slots, 8 * len(observer.names))
        found, given = survey(self.variant, observer), checked_bounds(observer, options.get("bounds"))
        self.scaler = Scaler(observer, found, given) if options.get("scaled") else None
        self.names = (self.scaler or observer).names
        self._check_size(slots, 4 * len(self.names))
        self._bounds = bounds_of(observer, found, given)
        forfeit = options.get("forfeit")
        self.forfeit = float(forfeit if forfeit is not None else found.forfeit if self.variant.scored else -1)
        # A scaled observation has room for any number.
        limits = np.iinfo(np.int64) if observer.dtype is np.int64 else np.finfo(np.float64)
        bounds = np.full_like(self._bounds, (limits.min, limits.max)) if self.scaler else self._bounds
        self.slots = Slots(self.variant, self.players, self.learners, observer, bounds, slots, jobs, most_actions)
        self.started, self._warned = False, set[str]()
        portable: Any = options | {name: anywhere(getattr(request, name)) for name in ("setup", "include")}
        self._arguments = (
            (anywhere(game), slots, seat, anywhere(split_players(opponents)), jobs, most_actions),
            portable,
        )

    def _seat(self, request: Request, seat: int | None) -> None:
        self.variant, found = request.with_players(split_players(request.players) if seat is not None else ())
        seats = self.variant.seats
        self.learners = tuple(range(seats)) if seat is None else (seat,)
        check_whole(seat or 0, "The seat", 0, seats - 1)
        if seat is not None and len(found) not in (1, seats - 1):
            raise InputError(f"Give one opponent, or one for each of the {seats - 1} other seats, not {len(found)}.")
        if any(player.bot is None for player in found):
            raise InputError("A human can take a seat only in `play`.")
        bots = iter(found * seats)
        players = [Player("learner", None) if each in self.learners else next(bots) for each in range(seats)]
        self.players = seated(self.variant, players)

    def _check_size(self, slots: int, observation_bytes: int) -> None:
        if slots * len(self.learners) * (observation_bytes + self.observer.menu_size) > LARGEST_OUTPUT:
            raise InputError(f"The observations of {slots:,} games would pass 2 GB. Ask for fewer.")

    # Copies

    def __deepcopy__(self, memo: dict[int, Any]) -> Games:
        other = object.__new__(Games)
        vars(other).update(vars(self), slots=self.slots.another(), _warned=set(self._warned))
        return other

    def __getstate__(self) -> dict[str, Any]:
        return {"arguments": self._arguments, "started": self.started, "slots": self.slots.dumps()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        arguments, options = state["arguments"]
        Games.__init__(self, *arguments, **options)
        if state["started"]:
            self.slots.loads(state["slots"])
            self.started = True

    # Playing

    def reset(self, seed: int | Sequence[int | None] | None, chosen: Numbers | None = None) -> None:
        """Begins the next game of each slot, or of those `chosen`.

        One seed starts again from its games 0, 1 and so on, across the slots. A list has a seed for each slot.
        """
        records, count = self.slots.records, self.slots.count
        if chosen is not None and not self.started:
            raise InputError("Reset every game once, before resetting some by `reset_mask`.")
        rows = slice(None) if chosen is None else chosen
        shared = None if isinstance(seed, Sequence | np.ndarray) else seed
        if not self.started or shared is not None:
            records[rows, s.SEED] = chosen_seed(shared)
            records[rows, s.INDEX], records[rows, s.SKIP] = np.arange(-count, 0)[rows], count
        if isinstance(seed, Sequence | np.ndarray):
            if len(seed) != count:
                raise InputError(f"Give one seed, or one for each of the {count:,} games, not {len(seed):,}.")
            for slot in np.arange(count)[rows].tolist():
                if seed[slot] is not None:
                    records[slot, [s.SEED, s.INDEX, s.SKIP]] = chosen_seed(seed[slot]), -1, 1
        records[rows, s.STATUS], self.started = s.RESET, True
        self.advance(s.RESET)

    def advance(self, only: int = s.EVERY) -> None:
        """Plays the actions that have been put in `slots.actions`."""
        slots = self.slots
        try:
            slots.play(only)
        except FaultError:
            self._fail(int(np.flatnonzero(slots.records[:, s.STATUS] == s.BUSY)[0]))
        except BotError as error:
            self._fail(error.slot, error)
        if slots.table[STRAYED] or slots.table[MOST_SEEN]:
            self._warn()

    def _fail(self, slot: int, cause: BotError | None = None) -> NoReturn:
        """Plays a game that broke off again, interpreted, to find the author's own line."""
        self.started = False
        seed, index, logged = self.slots.records[slot, [s.SEED, s.INDEX, s.LOGGED]].tolist()
        entries = self.slots.log[:logged, slot].tolist()

        def answer(match: Match, seat: int) -> bool:
            mark_options(match.game, seat, bytearray(self.observer.menu_size), 0)
            played = sum(each in self.learners for each, _ in match.actions)
            played += sum(each < seat and control.decides(match.game, each) for each in self.learners)
            if played < len(entries):
                match.submit(seat, control.action_at(match.game, seat, entries[played]))
            return played < len(entries)

        try:
            stepper.rerun(self.variant, self.players, seed, index, answer=answer).ending()
        except PlayError:
            raise
        except Exception as error:
            told = f"A rule failed in game {index} of seed {seed}:\n{describe_failure(error)}"
            raise PlayError(told, seed, index) from error
        limit = f"It passed a limit of compiled code, such as 64 bits, or failed after {s.LONGEST_LOG:,} actions."
        raise PlayError(f"Game {index} of seed {seed} broke off. {cause or limit}", seed, index) from None

    def _warn(self) -> None:
        table, told = self.slots.table, {}
        if table[MOST_SEEN] and self.observer.rules:
            told["rules"] = (
                f"{table[MOST_SEEN]} rules were in play, and observations have room for the oldest "
                f"{self.observer.rules}. Pass a larger `rules` to see them all."
            )
        if table[STRAYED]:
            name, (low, high) = self.observer.names[table[STRAYED] - 1], self._bounds[table[STRAYED] - 1].tolist()
            field = field_of(name)
            told[field] = (
                f"{name} has left the observation space, which gives it {low} to {high}. "
                f"Pass bounds={{{field!r}: (low, high)}} to widen that, or scaled=True."
            )
        table[STRAYED] = table[MOST_SEEN] = 0
        for subject in told.keys() - self._warned:
            self._warned.add(subject)
            warnings.warn(told[subject], stacklevel=4)

    # Results

    def observation(self, learner: int) -> Numbers:
        """Of a lone game."""
        sight: Numbers = self.slots.lone_sights[learner]
        return self.scaler(sight) if self.scaler else sight.copy()

    def ending(self, learner: int) -> tuple[float, bool, bool, dict[str, Any]]:
        """For a lone game that is over: the reward, whether terminated, whether truncated, and the info."""
        slots = self.slots
        if offenders := slots.records.item(s.OFFENDERS):
            forfeits = [seat for seat in range(self.variant.seats) if offenders >> seat & 1]
            left_alone = float(len(forfeits) == self.variant.seats - 1 and not self.variant.scored)
            reward = self.forfeit if self.learners[learner] in forfeits else left_alone
            return reward, True, False, {"outcome": "forfeit", "forfeits": forfeits}
        terminated, truncated, _, outcome = slots.results[:, 0].tolist()
        info = {"outcome": self.variant.outcome_name(Outcome(outcome))}
        return slots.rewards.item(learner), bool(terminated), bool(truncated), info

    def render(self, mode: str | None, seat: int, slot: int = 0) -> str | None:
        text = describe_position(self.slots.seen_by(seat, slot), seat) if mode else None
        if mode == "human":
            print(text)
        return text if mode == "ansi" else None

    def observation_space(self) -> spaces.Box:
        if self.scaler:
            return spaces.Box(self.scaler.lows, np.ones_like(self.scaler.lows), dtype=np.float32)
        return spaces.Box(*self._bounds.T.copy(), dtype=self.observer.dtype)


class Copyable:
    """An environment that `copy` and `pickle` take at any point of a game. The copy plays on as the original would."""

    def __deepcopy__(self, memo: dict[int, Any]) -> Any:
        other = memo[id(self)] = object.__new__(type(self))
        vars(other).update(copy.deepcopy(vars(self), memo))
        return other

    def __copy__(self) -> Any:
        return copy.deepcopy(self)

    def __getstate__(self) -> bytes:
        """A game or an opponent may be a class from a notebook, or a lambda."""
        return bytes(cloudpickle.dumps(vars(self)))

    def __setstate__(self, state: bytes) -> None:
        vars(self).update(cloudpickle.loads(state))


class RenderModeError(InputError, TypeError):
    """Stable-Baselines3 asks for `rgb_array`, and after a TypeError does without."""


def checked_render_mode(mode: str | None) -> str | None:
    if mode not in (None, *RENDER_MODES):
        raise RenderModeError(f"render_mode must be 'ansi', 'human' or None, not {mode!r}.")
    return mode


def entry_of(action: Any) -> int:
    """An action as a cell. A number that is too large for one is off the menu all the same."""
    try:
        entry = operator.index(action)
    except TypeError:
        raise TypeError(f"An action is the number of an entry of the menu, not {action!r}.") from None
    return entry if 0 <= entry < 1 << 62 else -1
