"""Gymnasium environments: one learner, against bots."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Unpack

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.envs.registration import EnvSpec
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from rulewright.engine.outcomes import Outcome
from rulewright.engine.variant import GameName
from rulewright.envs.games import RENDER_MODES, Games, Options, checked_render_mode, entry_of
from rulewright.envs.stepping import ACTIONS, ENDED, OFFENDERS, OUTCOME, STATUS
from rulewright.runner.players import PlayerName
from rulewright.runner.workers import chosen_jobs

Numbers = NDArray[Any]
Opponents = PlayerName | Sequence[PlayerName]
ID, _ENTRY_POINT = "rulewright/Game-v0", "rulewright.envs.gym:GymEnv"


class GymEnv(gymnasium.Env[Numbers, np.int64]):
    """One game at a time. The mask of legal actions is `info["action_mask"]`, and `action_masks()`."""

    metadata = {"render_modes": RENDER_MODES, "render_fps": 2}

    def __init__(
        self,
        game: GameName,
        *,
        opponent: Opponents = "random",
        seat: int = 0,
        render_mode: str | None = None,
        **options: Unpack[Options],
    ) -> None:
        self.render_mode = checked_render_mode(render_mode)
        self._games = games = Games(game, 1, seat, opponent, **options)
        self.observation_names = games.observer.names
        self.observation_space = games.observation_space()
        self.action_space = spaces.Discrete(games.observer.menu_size)
        given = {"game": game, "opponent": opponent, "seat": seat, "render_mode": render_mode, **options}
        self.spec = EnvSpec(ID, _ENTRY_POINT, kwargs=given)
        self._record, self._sight, self._mask = games.records[0].data, games.sights[0, 0], games.masks[0, 0]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Numbers, dict[str, Any]]:
        super().reset(seed=seed)
        self._games.reset(seed)
        if self.render_mode == "human":
            self.render()
        return self._sight.copy(), {"action_mask": self._mask.copy()}

    def step(self, action: Any) -> tuple[Numbers, float, bool, bool, dict[str, Any]]:
        games, record = self._games, self._record
        if record[STATUS] == ENDED or not games.started:
            raise ResetNeeded("No game is under way. Call reset() first.")
        record[ACTIONS] = entry_of(action)
        games.advance()
        if self.render_mode == "human":
            self.render()
        if record[STATUS] != ENDED:
            return self._sight.copy(), 0.0, False, False, {"action_mask": self._mask.copy()}
        reward, terminated, truncated, info = games.ending(0)
        return self._sight.copy(), reward, terminated, truncated, info | {"action_mask": self._mask.copy()}

    def action_masks(self) -> Numbers:
        return np.array(self._mask, bool)

    def render(self) -> Any:
        return self._games.render(self.render_mode, self._games.learners[0])


class VectorEnv(gymnasium.vector.VectorEnv[Numbers, Numbers, Numbers]):
    """Many games, stepped in one compiled call. The step after a game ends begins the next, whatever the action.

    With `copy=False` the observations and masks are overwritten by the next step.
    """

    metadata = {"render_modes": [], "autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        game: GameName,
        num_envs: int,
        *,
        opponent: Opponents = "random",
        seat: int = 0,
        jobs: int | None = None,
        copy: bool = True,
        **options: Unpack[Options],
    ) -> None:
        self._games = games = Games(game, num_envs, seat, opponent, chosen_jobs(jobs), **options)
        self.num_envs, self.copy, self.observation_names = num_envs, copy, games.observer.names
        self.single_observation_space = games.observation_space()
        self.single_action_space = spaces.Discrete(games.observer.menu_size)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._sights, self._masks = games.sights[:, 0], games.masks[:, 0]
        self._sights.flags.writeable = self._masks.flags.writeable = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Numbers, dict[str, Any]]:
        super().reset(seed=seed)
        self._games.reset(seed)
        return self._sights.copy() if self.copy else self._sights, self._info()

    def step(self, actions: Numbers) -> tuple[Numbers, Numbers, Numbers, Numbers, dict[str, Any]]:
        games, given = self._games, np.asarray(actions)
        if not games.started:
            raise ResetNeeded("No games are under way. Call reset() first.")
        if given.shape != (self.num_envs,) or given.dtype.kind not in "iu":
            raise TypeError(f"{self.num_envs:,} whole numbers are needed, not {given.dtype} of shape {given.shape}.")
        games.records[:, ACTIONS] = given
        if self.copy:
            sights = games.advance_and_copy()[:, 0]
        else:
            games.advance()
            sights = self._sights
        games.warn_of_overflow()
        info = self._info()
        outcomes, forfeited = games.records[:, OUTCOME].copy(), games.records[:, OFFENDERS] != 0
        truncated = outcomes == Outcome.UNFINISHED.value
        info |= {"outcome": outcomes, "forfeit": forfeited, "_outcome": outcomes != 0, "_forfeit": forfeited}
        return (
            sights,
            np.where(forfeited, games.forfeit, games.payoffs[:, 0]),
            (info["_outcome"] ^ truncated) | forfeited,
            truncated,
            info,
        )

    def _info(self) -> dict[str, Any]:
        masks = self._masks.copy() if self.copy else self._masks
        return {"action_mask": masks, "_action_mask": np.ones(self.num_envs, bool)}

    def action_masks(self) -> Numbers:
        return self._masks.astype(bool)

    def close_extras(self, **options: Any) -> None:
        self._games.close()


gymnasium.register(ID, _ENTRY_POINT, vector_entry_point="rulewright.envs.gym:VectorEnv")
