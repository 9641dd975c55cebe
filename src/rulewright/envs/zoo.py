"""PettingZoo environments: every seat is a learner, named `player_0`, `player_1` and so on."""

from __future__ import annotations

from typing import Any, Unpack

import numpy as np
import pettingzoo
from gymnasium import spaces
from gymnasium.error import ResetNeeded

from rulewright.engine.errors import InputError
from rulewright.engine.variant import GameName
from rulewright.envs.games import RENDER_MODES, Games, Options, checked_render_mode, entry_of
from rulewright.envs.stepping import ACTIONS, ENDED, SEAT, STATUS

Observation = dict[str, Any]
Step = tuple[dict[str, Observation], dict[str, float], dict[str, bool], dict[str, bool], dict[str, dict[str, Any]]]


class _Seats:
    """What the two interfaces share."""

    def __init__(self, game: GameName, *, render_mode: str | None = None, **options: Unpack[Options]) -> None:
        self.render_mode = checked_render_mode(render_mode)
        self._games = games = Games(game, **options)
        self._simultaneous = games.variant.game_class.simultaneous
        self.metadata = {
            "name": games.variant.name,
            "render_modes": RENDER_MODES,
            "is_parallelizable": self._simultaneous,
        }
        self.possible_agents, self.agents = [f"player_{seat}" for seat in games.learners], list[str]()
        self.observation_names = games.observer.names
        menu = games.observer.menu_size
        self.action_spaces: dict[str, Any] = {agent: spaces.Discrete(menu) for agent in self.possible_agents}
        self.observation_spaces: dict[str, Any] = {
            agent: spaces.Dict(observation=games.observation_space(), action_mask=spaces.Box(0, 1, (menu,), np.int8))
            for agent in self.possible_agents
        }
        self._record = games.records[0].data
        self._outputs = dict(zip(self.possible_agents, zip(games.sights[0], games.masks[0], strict=True), strict=True))

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def observe(self, agent: str) -> Observation:
        sight, mask = self._outputs[agent]
        return {"observation": sight.copy(), "action_mask": mask.copy()}

    def _begin(self, seed: int | None) -> None:
        self._games.reset(seed)
        self.agents = self.possible_agents.copy()
        if self.render_mode == "human":
            self.render()

    def _endings(self) -> list[dict[str, Any]]:
        """The rewards, terminations, truncations and infos."""
        endings = map(self._games.ending, self._games.learners)
        return [dict(zip(self.possible_agents, column, strict=True)) for column in zip(*endings, strict=True)]

    def render(self) -> str | None:
        """What the seat that must decide can see. In a simultaneous game that is the first."""
        return self._games.render(self.render_mode, self._record[SEAT])

    def close(self) -> None:
        self._games.close()


class AECEnv(_Seats, pettingzoo.AECEnv[str, Observation, Any]):
    """One agent acts at a time. In a simultaneous game nothing happens, or is shown, until all have acted."""

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self._begin(seed)
        self.rewards, self._cumulative_rewards = dict.fromkeys(self.agents, 0.0), dict.fromkeys(self.agents, 0.0)
        self.terminations, self.truncations = dict.fromkeys(self.agents, False), dict.fromkeys(self.agents, False)
        self.infos = {agent: dict[str, Any]() for agent in self.agents}
        self._select(self._record[SEAT])

    def _select(self, seat: int) -> None:
        self._seat, self.agent_selection = seat, self.possible_agents[seat]

    def step(self, action: Any) -> None:
        if not (self.agents and self._games.started):
            raise ResetNeeded("No game is under way. Call reset() first.")
        record = self._record
        if record[STATUS] == ENDED:
            self._was_dead_step(action)
            return
        record[ACTIONS + self._seat] = entry_of(action)
        if self._simultaneous and self._seat + 1 < len(self.agents):
            self._select(self._seat + 1)
            return
        self._games.advance()
        self._select(record[SEAT])
        if record[STATUS] == ENDED:
            self.rewards, self.terminations, self.truncations, self.infos = self._endings()
            self._cumulative_rewards = dict(self.rewards)
        if self.render_mode == "human":
            self.render()


class ParallelEnv(_Seats, pettingzoo.ParallelEnv[str, Observation, Any]):
    """For a game whose seats all choose at once."""

    def __init__(self, game: GameName, *, render_mode: str | None = None, **options: Unpack[Options]) -> None:
        super().__init__(game, render_mode=render_mode, **options)
        if not (self._simultaneous or len(self.possible_agents) == 1):
            raise InputError(f"The seats of {self.metadata['name']} take turns, so it is an AECEnv and no ParallelEnv.")
        self._places = [(agent, ACTIONS + seat) for seat, agent in enumerate(self.possible_agents)]
        self._zeros, self._noes = dict.fromkeys(self.possible_agents, 0.0), dict.fromkeys(self.possible_agents, False)

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Observation], dict[str, dict[str, Any]]]:
        self._begin(seed)
        return {agent: self.observe(agent) for agent in self.agents}, {agent: {} for agent in self.agents}

    def step(self, actions: dict[str, Any]) -> Step:
        if not (self.agents and self._games.started):
            raise ResetNeeded("No game is under way. Call reset() first.")
        record, observations, infos = self._record, {}, dict[str, dict[str, Any]]()
        for agent, place in self._places:
            record[place] = entry_of(actions[agent])
        self._games.advance()
        for agent in self.agents:
            observations[agent], infos[agent] = self.observe(agent), {}
        if self.render_mode == "human":
            self.render()
        if record[STATUS] != ENDED:
            return observations, self._zeros.copy(), self._noes.copy(), self._noes.copy(), infos
        self.agents = []
        rewards, terminations, truncations, infos = self._endings()
        return observations, rewards, terminations, truncations, infos
