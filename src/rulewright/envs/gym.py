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

from rulewright.engine.errors import InputError
from rulewright.engine.variant import GameName
from rulewright.envs.games import RENDER_MODES, Copyable, Games, Options, checked_render_mode, entry_of
from rulewright.envs.stepping import ENDED, OUTCOME, RECORD, STATUS
from rulewright.runner.players import PlayerName
from rulewright.runner.workers import chosen_jobs

Numbers = NDArray[Any]
Opponents = PlayerName | Sequence[PlayerName]
ID, _ENTRY_POINT = "rulewright/Game-v0", "rulewright.envs.gym:GymEnv"


class GymEnv(Copyable, gymnasium.Env[Numbers, np.int64]):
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
        self.observation_names, self.scaler, self.forfeit = games.names, games.scaler, games.forfeit
        self.observation_space = games.observation_space()
        self.action_space = spaces.Discrete(games.observer.menu_size)
        given = {"game": game, "opponent": opponent, "seat": seat, "render_mode": render_mode, **options}
        self.spec = EnvSpec(ID, _ENTRY_POINT, kwargs=given)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Numbers, dict[str, Any]]:
        super().reset(seed=seed)
        self._games.reset(seed)
        if self.render_mode == "human":
            self.render()
        return self._games.observation(0), {"action_mask": self._games.slots.lone_masks[0].copy()}

    def step(self, action: Any) -> tuple[Numbers, float, bool, bool, dict[str, Any]]:
        games = self._games
        slots = games.slots
        if (cells := slots.lone_cells)[STATUS] == ENDED or not games.started:
            raise ResetNeeded("No game is under way. Call reset() first.")
        cells[RECORD] = entry_of(action)
        games.advance()
        if self.render_mode == "human":
            self.render()
        observation, info = games.observation(0), {"action_mask": slots.lone_masks[0].copy()}
        if cells[STATUS] != ENDED:
            return observation, slots.rewards.item(0), False, False, info
        reward, terminated, truncated, ending = games.ending(0)
        return observation, reward, terminated, truncated, ending | info

    def action_masks(self) -> Numbers:
        return np.array(self._games.slots.lone_masks[0], bool)

    def render(self) -> Any:
        return self._games.render(self.render_mode, self._games.learners[0])


class VectorEnv(Copyable, gymnasium.vector.VectorEnv[Numbers, Numbers, Numbers]):
    """Many games, stepped in one compiled call. The step after a game ends begins the next, whatever the action.

    With `copy=False` the observations and masks are overwritten by the next step.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": 2, "autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        game: GameName,
        num_envs: int,
        *,
        opponent: Opponents = "random",
        seat: int = 0,
        jobs: int | None = None,
        copy: bool = True,
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
        **options: Unpack[Options],
    ) -> None:
        self.render_mode = checked_render_mode(render_mode)
        self._games = games = Games(game, num_envs, seat, opponent, chosen_jobs(jobs), max_episode_steps, **options)
        self.num_envs, self.copy = num_envs, copy
        self.observation_names, self.scaler, self.forfeit = games.names, games.scaler, games.forfeit
        self.single_observation_space = games.observation_space()
        self.single_action_space = spaces.Discrete(games.observer.menu_size)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Numbers, dict[str, Any]]:
        """`options={"reset_mask": mask}` resets only some of the games."""
        chosen = (options or {}).get("reset_mask")
        if chosen is not None and ((chosen := np.asarray(chosen)).shape != (self.num_envs,) or chosen.dtype != bool):
            raise InputError(f"reset_mask needs {self.num_envs:,} bools, not {chosen.dtype} of shape {chosen.shape}.")
        super().reset(seed=seed if isinstance(seed, int) else None)
        self._make_room()
        self._games.reset(seed, chosen)
        return self._show()

    def step(self, actions: Numbers) -> tuple[Numbers, Numbers, Numbers, Numbers, dict[str, Any]]:
        games, slots, given = self._games, self._games.slots, np.asarray(actions)
        if not games.started:
            raise ResetNeeded("No games are under way. Call reset() first.")
        if given.shape != (self.num_envs,) or given.dtype.kind not in "iu":
            raise TypeError(f"{self.num_envs:,} whole numbers are needed, not {given.dtype} of shape {given.shape}.")
        slots.actions[:, 0] = given
        self._make_room()
        games.advance()
        observations, info = self._show()
        (terminated, truncated, forfeited, ended), rewards = slots.results != 0, slots.rewards[:, 0].copy()
        rewards[forfeited] = games.forfeit
        outcomes = slots.results[OUTCOME].astype(np.int64)
        info |= {"outcome": outcomes, "forfeit": forfeited, "_outcome": ended, "_forfeit": forfeited}
        return observations, rewards, terminated, truncated, info

    def _make_room(self) -> None:
        if self.copy and not self.scaler:
            self._games.slots.renew_sights()

    def _show(self) -> tuple[Numbers, dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        sights, masks = self._games.slots.sights[:, 0], self._games.slots.masks[:, 0]
        if self.copy:
            sights, masks = sights.copy() if self.num_envs == 1 else sights, masks.copy()
        else:
            sights.flags.writeable = masks.flags.writeable = False
        info = {"action_mask": masks, "_action_mask": np.ones(self.num_envs, bool)}
        return self.scaler(sights) if self.scaler else sights, info

    def action_masks(self) -> Numbers:
        return self._games.slots.masks[:, 0].astype(bool)

    def render(self) -> Any:
        games = self._games
        texts = tuple(games.render(self.render_mode, games.learners[0], slot) for slot in range(self.num_envs))
        return texts if self.render_mode == "ansi" else None

    def close_extras(self, **options: Any) -> None:
        self._games.slots.close()


gymnasium.register(ID, _ENTRY_POINT, vector_entry_point="rulewright.envs.gym:VectorEnv")
