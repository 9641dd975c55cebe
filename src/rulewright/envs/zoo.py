"""PettingZoo environments: every seat is a learner, named `player_0`, `player_1` and so on."""

from __future__ import annotations

from typing import Any, Unpack

import numpy as np
import pettingzoo
from gymnasium import spaces
from gymnasium.error import ResetNeeded

from rulewright.engine.errors import InputError
from rulewright.engine.machine import lowest_bit
from rulewright.engine.variant import GameName
from rulewright.envs.games import RENDER_MODES, Copyable, Games, Options, checked_render_mode, entry_of
from rulewright.envs.stepping import DECIDERS, ENDED, RECORD, STATUS

Observation = dict[str, Any]
Step = tuple[dict[str, Observation], dict[str, float], dict[str, bool], dict[str, bool], dict[str, dict[str, Any]]]


class _Seats(Copyable):
    """What the two interfaces share."""

    def __init__(self, game: GameName, *, render_mode: str | None = None, **options: Unpack[Options]) -> None:
        self.render_mode = checked_render_mode(render_mode)
        self._games = games = Games(game, **options)
        self.metadata = {
            "name": games.variant.name,
            "render_modes": RENDER_MODES,
            "is_parallelizable": games.variant.game_class.simultaneous,
        }
        self.possible_agents, self.agents = [f"player_{seat}" for seat in games.learners], list[str]()
        self.observation_names, self.scaler, self.forfeit = games.names, games.scaler, games.forfeit
        self._seat_of = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        menu = games.observer.menu_size
        self.action_spaces: dict[str, Any] = {agent: spaces.Discrete(menu) for agent in self.possible_agents}
        self.observation_spaces: dict[str, Any] = {
            agent: spaces.Dict(observation=games.observation_space(), action_mask=spaces.Box(0, 1, (menu,), np.int8))
            for agent in self.possible_agents
        }

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def observe(self, agent: str) -> Observation:
        games, seat = self._games, self._seat_of[agent]
        return {"observation": games.observation(seat), "action_mask": games.slots.lone_masks[seat].copy()}

    def _begin(self, seed: int | None) -> None:
        self._games.reset(seed)
        self.agents = self.possible_agents.copy()
        if self.render_mode == "human":
            self.render()

    def _endings(self) -> list[dict[str, Any]]:
        """The rewards, terminations, truncations and infos."""
        endings = map(self._games.ending, self._games.learners)
        return [dict(zip(self.possible_agents, column, strict=True)) for column in zip(*endings, strict=True)]

    def _rewards(self) -> dict[str, float]:
        return dict(zip(self.possible_agents, self._games.slots.rewards[0].tolist(), strict=True))

    def _first_to_decide(self, start: int = 0) -> int:
        """From a seat on. If there is none, it is 0."""
        deciders = self._games.slots.lone_cells[DECIDERS] >> start << start
        return lowest_bit(deciders) if deciders else 0

    def render(self) -> str | None:
        """What the seat that must decide can see. In a simultaneous game that is the first."""
        return self._games.render(self.render_mode, self._first_to_decide())

    def close(self) -> None:
        self._games.slots.close()


class AECEnv(_Seats, pettingzoo.AECEnv[str, Observation, Any]):
    """One agent acts at a time. In a simultaneous game nothing happens, or is shown, until all have acted."""

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self._begin(seed)
        self.rewards, self._cumulative_rewards = dict.fromkeys(self.agents, 0.0), dict.fromkeys(self.agents, 0.0)
        self.terminations, self.truncations = dict.fromkeys(self.agents, False), dict.fromkeys(self.agents, False)
        self.infos = {agent: dict[str, Any]() for agent in self.agents}
        self._select(self._first_to_decide())

    def _select(self, seat: int) -> None:
        self._seat, self.agent_selection = seat, self.possible_agents[seat]

    def step(self, action: Any) -> None:
        if not (self.agents and self._games.started):
            raise ResetNeeded("No game is under way. Call reset() first.")
        record = self._games.slots.lone_cells
        if record[STATUS] == ENDED:
            self._was_dead_step(action)
            return
        record[RECORD + self._seat] = entry_of(action)
        self._cumulative_rewards[self.agent_selection] = 0.0
        if later := self._first_to_decide(self._seat + 1):
            self._clear_rewards()
            self._select(later)
            return
        self._games.advance()
        self._select(self._first_to_decide())
        if record[STATUS] == ENDED:
            self.rewards, self.terminations, self.truncations, self.infos = self._endings()
            self._accumulate_rewards()
        elif self._games.variant.catalogue.rewards:
            self.rewards = self._rewards()
            self._accumulate_rewards()
        if self.render_mode == "human":
            self.render()


class ParallelEnv(_Seats, pettingzoo.ParallelEnv[str, Observation, Any]):
    """For a game whose seats all choose at once."""

    def __init__(self, game: GameName, *, render_mode: str | None = None, **options: Unpack[Options]) -> None:
        super().__init__(game, render_mode=render_mode, **options)
        if not (self.metadata["is_parallelizable"] or len(self.possible_agents) == 1):
            raise InputError(f"The seats of {self.metadata['name']} take turns, so it is an AECEnv and no ParallelEnv.")
        self._zeros, self._noes = dict.fromkeys(self.possible_agents, 0.0), dict.fromkeys(self.possible_agents, False)

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Observation], dict[str, dict[str, Any]]]:
        self._begin(seed)
        return {agent: self.observe(agent) for agent in self.agents}, {agent: {} for agent in self.agents}

    def step(self, actions: dict[str, Any]) -> Step:
        if not (self.agents and self._games.started):
            raise ResetNeeded("No game is under way. Call reset() first.")
        record, observations, infos = self._games.slots.lone_cells, {}, dict[str, dict[str, Any]]()
        for agent, seat in self._seat_of.items():
            record[RECORD + seat] = entry_of(actions[agent])
        self._games.advance()
        for agent in self.agents:
            observations[agent], infos[agent] = self.observe(agent), {}
        if self.render_mode == "human":
            self.render()
        if record[STATUS] != ENDED:
            rewards = self._rewards() if self._games.variant.catalogue.rewards else self._zeros.copy()
            return observations, rewards, self._noes.copy(), self._noes.copy(), infos
        self.agents = []
        rewards, terminations, truncations, infos = self._endings()
        return observations, rewards, terminations, truncations, infos
