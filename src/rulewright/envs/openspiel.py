"""Any game as a `pyspiel.Game`, so that OpenSpiel's algorithms run on it."""

from __future__ import annotations

import itertools
import math
import random
import re
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, Unpack

import pyspiel

from rulewright.compiler import cache
from rulewright.engine import control
from rulewright.engine.dice import MOST_DRAWS
from rulewright.engine.errors import InputError
from rulewright.engine.outcomes import Outcome
from rulewright.engine.variant import GameName
from rulewright.envs.nodes import DRAWS
from rulewright.envs.state import State, initial_state
from rulewright.runner.players import GameOptions

_MOST_NODES, _DEEPEST_WALKED, _MARGIN, _TOLERANCE = 50_000, 200, 4, 1e-12
_TYPE = pyspiel.GameType


class _Facts(NamedTuple):
    """What OpenSpiel must be told in advance."""

    lowest: float
    highest: float
    total: float | None
    """Of the payoffs, if it is the same in every game."""
    most_actions: int
    most_outcomes: int
    has_chance: bool = True


def _joint_actions(state: State, choices: random.Random) -> list[int]:
    return [choices.choice(state.legal_actions(seat)) for seat in state.seats()]


def _whole_tree(root: State) -> tuple[list[tuple[State, int]], int] | None:
    """Each ending with its number of actions, and the most outcomes of a draw. None if the tree is too large."""
    endings, outcomes, waiting = [], 0, [(root, 0)]
    for _ in range(_MOST_NODES):
        state, actions = waiting.pop()
        if state.is_terminal():
            endings.append((state, actions))
        elif state.is_chance():
            outcomes = max(outcomes, len(faces := state.chance_outcomes()))
            waiting += [(state.child(face), actions) for face, _ in faces]
        else:
            menus = [state.legal_actions(seat) for seat in state.seats()]
            if len(waiting) + math.prod(map(len, menus)) > _MOST_NODES:
                return None
            waiting += [(state.child(*joint), actions + len(joint)) for joint in itertools.product(*menus)]
        if not waiting:
            return endings, outcomes
        if max(actions, state._cell(DRAWS)) > _DEEPEST_WALKED or len(waiting) > _MOST_NODES:
            break
    return None


def _sampled_games(root: State) -> tuple[list[tuple[State, int]], int]:
    """As `_whole_tree`, from random games."""
    choices, endings, outcomes, work = random.Random(0), [], 0, 0
    while work < _MOST_NODES:
        state, actions = root, 0
        while not state.is_terminal():
            faces = state.chance_outcomes()
            joint = choices.choices(*zip(*faces, strict=True)) if faces else _joint_actions(state, choices)
            outcomes, actions, work = max(outcomes, len(faces)), actions + len(state.seats()), work + 1 + len(faces)
            state = state.child(*joint)
        endings.append((state, actions))
        work += 1
    return endings, outcomes


def _are_level(total: float, other: float, lowest: float, highest: float) -> bool:
    """Whether two sums of payoffs differ only by rounding, on the scale of this game."""
    return abs(total - other) <= _TOLERANCE * max(-lowest, highest)


def _find_facts(root: State) -> _Facts:
    variant, whole = root.variant, _whole_tree(root)
    endings, outcomes = whole or _sampled_games(root)
    payoffs = [state.payoffs() for state, _ in endings]
    lowest, highest, longest = min(map(min, payoffs)), max(map(max, payoffs)), max(length for _, length in endings)
    totals = [math.fsum(each) for each in payoffs]
    total = totals[0] if variant.seats > 1 and _are_level(max(totals), min(totals), lowest, highest) else None
    if whole:
        return _Facts(lowest, highest, total, max(1, longest), outcomes, outcomes > 0)
    if variant.scored:
        room = _MARGIN * max(1.0, highest - lowest)
        lowest, highest, total = lowest - room, highest + room, 0.0 if total == 0 else None
    else:
        lowest, highest, total = -1.0, 1.0, 0.0 if variant.seats == 2 and Outcome.LOST not in variant.outcomes else None
    longest = max(_MARGIN * longest, variant.seats * variant.template.max_turns)
    return _Facts(lowest, highest, total, min(longest, 10**8), max(256, _MARGIN * outcomes))


class _Game(pyspiel.Game):  # type: ignore[misc]
    root: State
    facts: _Facts
    kind: Any

    def __init__(self, params: dict[str, Any] | None = None) -> None:
        variant, facts = self.root.variant, self.facts
        info = pyspiel.GameInfo(
            num_distinct_actions=control.menu_size(variant.template),
            max_chance_outcomes=facts.most_outcomes,
            num_players=variant.seats,
            min_utility=facts.lowest,
            max_utility=facts.highest,
            utility_sum=facts.total,
            max_game_length=facts.most_actions,
        )
        super().__init__(self.kind, info, params or {})

    def new_initial_state(self) -> _State:
        return _State(self, self.root)

    def max_chance_nodes_in_history(self) -> int:
        return _MARGIN * self.facts.most_actions + MOST_DRAWS

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> _Observer:
        return _Observer(recalls=bool(iig_obs_type and iig_obs_type.perfect_recall))


class _Observer:
    tensor, dict = None, dict[str, Any]()

    def __init__(self, *, recalls: bool) -> None:
        self._recalls = recalls

    def set_from(self, state: _State, player: int) -> None:
        pass

    def string_from(self, state: _State, player: int) -> str:
        if not self._recalls:
            return state.state.describe(player)
        own = [str(entry) for seat, entry in zip(state.state.seats(), state.pending, strict=False) if seat == player]
        return " ".join([f"{player}:{state.state.information_key(player) % 2**64:016x}", *own])


_chance_outcomes = lru_cache(maxsize=4096)(State.chance_outcomes)


class _State(pyspiel.State):  # type: ignore[misc]
    """Seats that choose at once do so here in turn, unseen by each other. A chance action is its outcome's place."""

    def __init__(self, game: _Game, state: State) -> None:
        super().__init__(game)
        self.state, self.pending = state, tuple[int, ...]()

    def current_player(self) -> int:
        if seats := self.state.seats():
            return seats[len(self.pending)]
        return pyspiel.PlayerId.CHANCE if self.state.is_chance() else pyspiel.PlayerId.TERMINAL  # type: ignore[no-any-return]

    def is_terminal(self) -> bool:
        return self.state.is_terminal()

    def _legal_actions(self, player: int) -> list[int]:
        return self.state.legal_actions(player)

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return [(place, chance) for place, (_, chance) in enumerate(_chance_outcomes(self.state))]

    def _apply_action(self, action: int) -> None:
        if self.state.is_chance():
            self.state = self.state.child(_chance_outcomes(self.state)[action][0])
        elif len(entries := (*self.pending, action)) < len(self.state.seats()):
            self.pending = entries
        else:
            self.state, self.pending = self.state.child(*entries), ()

    def _action_to_string(self, player: int, action: int) -> str:
        return f"outcome {action}" if player < 0 else f"{action}: {self.state.describe_action(player, action)}"

    def returns(self) -> list[float]:
        if not self.state.is_terminal():
            return [0.0] * self.state.variant.seats
        payoffs, facts = self.state.payoffs(), self.get_game().facts
        if facts.total is not None and not _are_level(math.fsum(payoffs), facts.total, facts.lowest, facts.highest):
            raise InputError(f"The payoffs {payoffs} do not total {facts.total:g}. Pass constant_sum=False.")
        if not facts.lowest <= min(payoffs) <= max(payoffs) <= facts.highest:
            raise InputError(f"The payoffs {payoffs} pass {facts.lowest:g} to {facts.highest:g}. Give a payoff_range.")
        return list(payoffs)

    def __str__(self) -> str:
        return str(self.state) + "".join(f"\n(chosen: {entry})" for entry in self.pending)


def to_openspiel(
    game: GameName,
    *,
    payoff_range: tuple[float, float] | None = None,
    constant_sum: bool = True,
    **options: Unpack[GameOptions],
) -> Any:
    """A `pyspiel.Game` with explicit chance nodes, and information states with perfect recall.

    The range and the sum of the payoffs are exact in a small game, and otherwise come from a sample of games. An ending
    that proves the sample wrong raises an error, which `payoff_range` or `constant_sum=False` then answers.
    """
    root = initial_state(game, **options)
    variant, facts = root.variant, _find_facts(root)
    if payoff_range is not None:
        facts = facts._replace(lowest=float(payoff_range[0]), highest=float(payoff_range[1]))
    facts = facts if constant_sum else facts._replace(total=None)
    name = re.sub(r"\W", "_", Path(variant.name).stem, flags=re.ASCII).lower()
    hides = root._tree.hides or variant.game_class.simultaneous
    utility = _TYPE.Utility.ZERO_SUM if facts.total == 0 else _TYPE.Utility.CONSTANT_SUM
    kind = _TYPE(
        short_name=f"rulewright_{name}_{cache.digest(root._tree.identity, facts)[:8]}",
        long_name=variant.game_class.__name__,
        dynamics=_TYPE.Dynamics.SEQUENTIAL,
        chance_mode=_TYPE.ChanceMode.EXPLICIT_STOCHASTIC if facts.has_chance else _TYPE.ChanceMode.DETERMINISTIC,
        information=_TYPE.Information.IMPERFECT_INFORMATION if hides else _TYPE.Information.PERFECT_INFORMATION,
        utility=_TYPE.Utility.GENERAL_SUM if facts.total is None else utility,
        reward_model=_TYPE.RewardModel.TERMINAL,
        max_num_players=variant.seats,
        min_num_players=variant.seats,
        provides_information_state_string=True,
        provides_information_state_tensor=False,
        provides_observation_string=True,
        provides_observation_tensor=False,
    )
    cls = type(variant.game_class.__name__, (_Game,), {"root": root, "facts": facts, "kind": kind})
    pyspiel.register_game(kind, cls)  # OpenSpiel copies and deserialises a game by its name.
    return cls()
