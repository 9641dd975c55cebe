"""What learning libraries need of an environment: copies, rewards as they come, bounds and scaled observations."""

import copy
import pickle
import random
import subprocess
import sys
import warnings
from dataclasses import dataclass
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test

from rulewright import Array, Bot, Game, InputError, Param, simulate, size
from rulewright.envs import AECEnv, GymEnv, ParallelEnv, VectorEnv, as_player, initial_state
from rulewright.pig import Choice

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo", "error:.*left the observation space")
LEDUC = Path(__file__).parents[1] / "solver" / "leduc.py"


def some_legal(masks, number):
    return (masks.cumsum(-1) > number % masks.sum(-1, keepdims=True)).argmax(-1)


def play(env, steps):
    """Goes on from wherever the environment is, and returns all that it gives."""
    given = []
    for number in range(steps):
        if isinstance(env, AECEnv):
            seen, _, terminated, truncated, _ = last = env.last()
            env.step(None if terminated or truncated else some_legal(seen["action_mask"], number))
        elif isinstance(env, ParallelEnv):
            last = env.step({agent: some_legal(env.observe(agent)["action_mask"], number) for agent in env.agents})
        else:
            last = env.step(some_legal(env.action_masks(), number))
        given.append(repr(last))
        if (isinstance(env, GymEnv) and "outcome" in last[-1]) or not getattr(env, "agents", True):
            given.append(repr(env.reset()))
    return given


class Moody(Bot):
    """It runs as Python, remembers, and draws from both its dice and `random`."""

    def prepare(self):
        self.pots = []

    def choose(self, view):
        self.pots.append(view.pot)
        holds = view.pot and (sum(self.pots) + random.randrange(2) + self.dice.roll(2)) % 3 == 0
        return Choice.HOLD if holds else Choice.ROLL


ENVIRONMENTS = {
    "gym": lambda: GymEnv("pig"),
    "gym, Python bot": lambda: GymEnv("pig", opponent=Moody),
    "gym, policy": lambda: GymEnv("pig", opponent=as_player(lambda seen, mask: [2, 1])),
    "gym, bot with a memory": lambda: GymEnv("codefest", opponent="predictor"),
    "gym, Python bot that has chosen": lambda: GymEnv("codefest", opponent=as_player(lambda seen, mask: mask)),
    "vector": lambda: VectorEnv("pig", 4),
    "vector, Python bot": lambda: VectorEnv("pig", 3, opponent=Moody),
    "vector, bot with a memory": lambda: VectorEnv("codefest", 3, opponent="predictor"),
    "aec": lambda: AECEnv(LEDUC),
    "aec, simultaneous": lambda: AECEnv("codefest"),
    "parallel": lambda: ParallelEnv("codefest", scaled=True),
}


@pytest.mark.parametrize("name", ENVIRONMENTS)
def test_a_copy_or_a_pickle_plays_on_alike_and_apart(name):
    env = ENVIRONMENTS[name]()
    unstarted = pickle.loads(pickle.dumps(env))
    env.reset(seed=1)
    unstarted.reset(seed=1)
    assert play(unstarted, 25) == play(env, 25)
    copies = copy.deepcopy(env), pickle.loads(pickle.dumps(env))
    expected = play(env, 90)
    assert [play(each, 90) for each in copies] == [expected, expected]


def test_a_pickle_opens_in_another_process_and_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(LEDUC.parent)
    env = GymEnv("leduc.py")
    env.reset(seed=3)
    program = "import pickle, sys; print(pickle.load(sys.stdin.buffer).step(2))"
    printed = subprocess.check_output([sys.executable, "-c", program], input=pickle.dumps(env), cwd=tmp_path)
    assert printed.decode().split() == str(env.step(2)).split()


@pytest.mark.parametrize("opponent", ["random", Moody])
def test_some_games_can_be_reset_and_each_can_have_a_seed_as_in_gymnasium_s_own_vectoriser(opponent):
    options = {"opponent": opponent, "set": {"goal": 15}}
    ours, theirs = (
        VectorEnv("pig", 3, **options),
        gymnasium.vector.SyncVectorEnv([lambda: GymEnv("pig", **options)] * 3),
    )
    for env in ours, theirs:
        env.reset(seed=[5, 9, 5])
    for number in range(60):
        actions = some_legal(ours.action_masks(), number)
        one, other = ours.step(actions), theirs.step(actions)
        assert all((mine == its).all() for mine, its in zip(one[:4], other[:4], strict=True))
        one[0][:] = -1
        if number % 7 == 0:
            seeds, mask = [number, None, None], np.array([True, number % 2 == 0, False])
            one, other = (env.reset(seed=seeds, options={"reset_mask": mask})[0] for env in (ours, theirs))
            assert (one == other).all()


def test_gymnasium_s_usual_options_work_on_the_vector_form():
    env = gymnasium.make_vec("rulewright/Game-v0", 2, game="pig", render_mode="ansi", max_episode_steps=3)
    env.reset(seed=1)
    truncated = [env.step(np.zeros(2, int))[3].tolist() for _ in range(8)]
    assert truncated == ([[False] * 2] * 2 + [[True] * 2, [False] * 2]) * 2
    assert ["pot" in text for text in env.render()] == [True, True]
    assert gymnasium.make_vec("rulewright/Game-v0", 2, game="pig", render_mode=None).render_mode is None


class Harvest(Game[int]):
    """Each action pays itself to its seat, and costs the other 1."""

    menu_size = 4
    ramp = Param(0)
    height: int
    flags: int
    board: Array[int] = size(3)

    def start(self):
        self.reward(0, 100)

    def apply(self, action):
        self.reward(self.seat, action)
        self.reward(1 - self.seat, -1)
        self.board[self.turns % 3] = action
        self.flags |= 1 << 12 * action
        self.height += self.ramp * (action == self.turns**2 % 7 % 4) * (self.height == self.ramp * self.turns)
        self.end_turn()
        if self.turns == (60 if self.ramp else 4):
            self.end_game("time")


def test_rewards_are_given_as_they_come():
    table, rewards = AECEnv(Harvest), []
    table.reset(seed=1)
    for action in 3, 2, 1, 0, None, None:
        rewards.append(table.last()[1])
        table.step(action)
    assert rewards == [0, -1, 100 + 3 - 1, 2 - 1, 1 - 1, 0]
    api_test(table, 20)
    single, vector = GymEnv(Harvest), VectorEnv(Harvest, 2)
    single.reset(seed=1)
    vector.reset(seed=1)
    assert [single.step(action)[1] for action in (3, 1)] == [102, 0]
    assert [vector.step([action] * 2)[1][0] for action in (3, 1, 0, 2)] == [102, 0, 0, 101]


def test_an_illegal_action_is_worse_than_any_legal_play():
    env = AECEnv(LEDUC)
    env.reset(seed=1)
    for action in 2, 2, 2:
        env.step(action)
    assert env.infos["player_0"]["outcome"] == "forfeit"
    assert env.rewards == {"player_0": -13 - 26, "player_1": 0}


@pytest.mark.parametrize(("game", "opponent"), [("pig", "hold20"), ("codefest", "predictor"), ("kerplop", "random")])
def test_the_bounds_are_small_enough_to_use_and_hold_in_play(game, opponent):
    env = gymnasium.wrappers.RescaleObservation(GymEnv(game, opponent=opponent), 0, 1)
    space = env.unwrapped.observation_space
    assert np.abs(space.sample()).max() < 10_000 and space == GymEnv(game).observation_space
    env.reset(seed=1)
    play(env.unwrapped, 500)


def test_a_number_beyond_what_random_play_finds_is_observed_truly_and_told():
    def climb(**options):
        table = AECEnv(Harvest, set={"ramp": 50}, **options)
        table.reset(seed=1)
        for turn in range(59):
            table.step(turn**2 % 7 % 4)
        return table.last()[0]["observation"][table.observation_names.index("height")]

    with pytest.warns(UserWarning, match=r"height has left .* bounds=\{'height': \(low, high\)\}"):
        assert climb() == 59 * 50
    assert climb(bounds={"height": (0, 3000)}) == 59 * 50
    assert 0.9 < climb(scaled=True) < 1
    with pytest.raises(InputError, match="height"):
        climb(bounds={"hieght": (0, 1)})


def test_a_scaled_observation_has_choices_and_small_numbers_one_hot_and_masks_as_bits():
    table = AECEnv(Harvest, scaled=True)
    table.reset(seed=1)
    table.step(3)
    seen = dict(zip(table.observation_names, table.last()[0]["observation"].tolist(), strict=True))
    assert {name: value for name, value in seen.items() if value} == {
        "board[0]": 0.5,
        **dict.fromkeys(["you=1", "seat=1", "board[0]=3", "board[1]=0", "board[2]=0", "flags.bit[36]"], 1),
    }


@pytest.mark.parametrize("game", ["kerplop", "codefest", LEDUC], ids=lambda game: Path(game).stem)
def test_a_policy_is_given_the_scaled_observations_of_its_environment(game):
    env, given = GymEnv(game, scaled=True), []
    check_env(env)
    assert env.observation_space.dtype == np.float32 and env.observation_space.high.max() == 1
    for scaled in True, pickle.loads(pickle.dumps(env.scaler)):
        policy = as_player(lambda seen, mask: given.append(seen) or mask, scaled=scaled)
        simulate(game, players=[policy, "random"][: 1 + (game != "kerplop")], games=1, seed=4)
        assert (given[0] == env.reset(seed=4)[0]).all()
        given.clear()


def test_a_star_imports_the_environments():
    exec("from rulewright.envs import *", names := {})
    assert {"GymEnv", "VectorEnv", "AECEnv", "ParallelEnv", "as_player"} <= names.keys()


@pytest.mark.parametrize("processes", [0, 2])
def test_supersuit_vectorises_a_parallel_environment(processes):
    supersuit = pytest.importorskip("supersuit")
    env = supersuit.pettingzoo_env_to_vec_env_v1(ParallelEnv("codefest", scaled=True))
    env = supersuit.concat_vec_envs_v1(env, 2, num_cpus=processes, base_class="gymnasium")
    env.reset(seed=1)
    rewards = np.array([env.step(np.array([0, 4, 8, 0]))[1].copy() for _ in range(60)])
    env.close()
    assert np.abs(rewards).sum() > 0 == rewards.sum()


def test_supersuit_vectorises_a_gymnasium_environment():
    supersuit = pytest.importorskip("supersuit")
    env = supersuit.gym_vec_env_v0(GymEnv("pig"), 3)
    observations, _ = env.reset(seed=1)
    assert env.step(np.zeros(3, int))[0].shape == observations.shape == (3, 5)


def test_stable_baselines3_learns_from_a_scaled_environment():
    baselines = pytest.importorskip(
        "stable_baselines3", reason="it needs PyTorch, which the default install leaves out"
    )
    from stable_baselines3.common import env_checker, env_util, evaluation

    class Plain(Harvest):
        def start(self):
            pass

    with warnings.catch_warnings(action="ignore"):
        envs = env_util.make_vec_env("rulewright/Game-v0", 4, seed=1, env_kwargs={"game": Plain, "scaled": True})
    env_checker.check_env(GymEnv("pig", scaled=True))
    model = baselines.PPO("MlpPolicy", envs, n_steps=64, learning_rate=0.003, seed=1, device="cpu").learn(2_000)
    assert evaluation.evaluate_policy(model, envs, 8)[0] == 2 * (3 - 1)


@dataclass(frozen=True)
class Card:
    suit: str
    rank: int


class Collect(Game[int]):
    """Ordinary Python in its fields."""

    seats, menu_size = 1, 2
    mood: str
    hand: list[Card] = size(3)
    ranks: set[int] = size(3)
    counts: dict[str, int] = size(2)

    def apply(self, action):
        card = Card(("hearts", "spades")[action], self.dice.roll(3))
        self.hand.append(card)
        self.ranks.add(card.rank)
        self.counts[card.suit] = self.counts.get(card.suit, 0) + 1
        self.mood = "glad" if action else "sad"
        if len(self.hand) == 3:
            self.reward(0, len(self.ranks))
            self.end_game("full")


def test_lists_sets_dicts_strings_and_dataclasses_are_observed():
    env, scaled = GymEnv(Collect), GymEnv(Collect, scaled=True)
    for each in env, scaled:
        check_env(each)
        each.reset(seed=1)
    seen = dict(zip(env.observation_names, env.step(1)[0].tolist(), strict=True))
    assert seen["hand.count"] == seen["ranks.count"] == seen["counts.value_list[0]"] == 1
    assert (
        seen["hand[0].rank"] == seen["ranks[0]"] and seen["hand[0].suit"] == seen["counts.key_list[0]"] != seen["mood"]
    )
    hot = [name for name, value in zip(scaled.observation_names, scaled.step(1)[0], strict=True) if value == 1]
    assert f"hand[0].suit={seen['hand[0].suit']}" in hot and not any("[1]" in name for name in hot)
    endings = [
        last for one in initial_state(Collect).outcomes(0) for two in one.outcomes(1) for last in two.outcomes(0)
    ]
    assert sum(last.payoffs()[0] for last in endings) / 27 == pytest.approx(19 / 9)
