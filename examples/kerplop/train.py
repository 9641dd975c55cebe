"""Teaches an agent KerPlop by Q-learning, and compares its exact chance of winning with the best there is.

python train.py [STEPS]
"""

import sys

import numpy as np

from rulewright import solve
from rulewright.envs import VectorEnv, as_player

GAMES, TABLE_BITS = 2048, 20
DISCOUNT, SLOWEST_RATE = 0.99, 0.0005


class Agent:
    """A table of chances to win, with a row for each observation's hash."""

    def __init__(self, width, actions, random):
        self.multipliers = random.integers(2**63, size=width, dtype=np.uint64) * 2 + 1
        self.values = np.zeros((2**TABLE_BITS, actions))
        self.visits = np.zeros_like(self.values)

    def rows(self, observations):
        return observations.astype(np.uint64) @ self.multipliers >> (64 - TABLE_BITS)

    def legal_values(self, rows, masks):
        return np.where(masks, self.values[rows], -np.inf)

    def act(self, observation, mask):
        return self.legal_values(self.rows(observation), mask).argmax()

    def learn(self, rows, actions, targets):
        """Many games may be in one position, and count as that many visits."""
        cells, which = np.unique(rows.astype(int) * self.values.shape[1] + actions, return_inverse=True)
        values, visits, counts = self.values.ravel(), self.visits.ravel(), np.bincount(which)
        visits[cells] += counts
        rate = np.minimum(1, counts * np.maximum(visits[cells] ** -0.6, SLOWEST_RATE))
        values[cells] += rate * (np.bincount(which, targets) / counts - values[cells])


def train(steps, seed=0):
    env, random = VectorEnv("kerplop", GAMES, jobs=1), np.random.default_rng(seed)
    agent = Agent(len(env.observation_names), env.single_action_space.n, random)
    observations, info = env.reset(seed=seed)
    rows, playing = agent.rows(observations), np.ones(GAMES, bool)
    for step in range(steps):
        masks, exploring = info["action_mask"], random.random(GAMES) < 0.6 * (1 - step / steps)
        at_random = (random.random(masks.shape) + masks).argmax(axis=1)
        actions = np.where(exploring, at_random, agent.legal_values(rows, masks).argmax(axis=1))
        observations, rewards, terminated, truncated, info = env.step(actions)
        following = agent.rows(observations)
        ahead = DISCOUNT * agent.legal_values(following, info["action_mask"]).max(axis=1)
        agent.learn(rows[playing], actions[playing], np.where(terminated, rewards > 0, ahead)[playing])
        rows, playing = following, ~(terminated | truncated)  # The step after an ending only begins a new game.
    return agent


def chances(agent):
    """The exact chance that each player wins."""
    players = {"random": "random", "trained": as_player(agent.act), "best": "best"}
    return {name: solve("kerplop", players=[player]).value for name, player in players.items()}


if __name__ == "__main__":
    steps = int(sys.argv[1]) if sys.argv[1:] else 1000
    print(f"Training for {steps:,} steps of {GAMES:,} games.")
    for name, chance in chances(train(steps)).items():
        print(f"{name:8} wins {chance:8.3%}")
