"""Every game as an environment: the libraries' own tests, and what the environments promise besides."""

import subprocess
import sys
from enum import Enum
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test, seed_test

from rulewright import Bot, Game, InputError, List, Param, PlayError, RulewrightError, simulate, size, solve
from rulewright.engine.files import registered_games
from rulewright.envs import AECEnv, GymEnv, ParallelEnv, VectorEnv, as_player
from rulewright.pig.game import Choice, Pig
from rulewright.testing import act, start

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo")

EXAMPLES = Path(__file__).parents[2] / "examples"
CONNECT_FOUR, BAZAAR = EXAMPLES / "connect_four" / "connect_four.py", EXAMPLES / "bazaar" / "bazaar.py"
every_game = pytest.mark.parametrize("game", [*registered_games(), CONNECT_FOUR, BAZAAR], ids=lambda g: Path(g).stem)
ROLL, HOLD = 0, 1


def named(env, observation):
    return dict(zip(env.observation_names, observation.tolist(), strict=True))


def some_legal(observations, masks):
    """An arbitrary choice that depends on nothing but what is seen."""
    place = np.abs(observations).sum(-1, keepdims=True) % 1009 % masks.sum(-1, keepdims=True)
    return (masks.cumsum(-1) > place).argmax(-1)


def play_out(env, seed=None):
    observation, info = env.reset(seed=seed)
    while "outcome" not in info:
        observation, reward, terminated, truncated, info = env.step(some_legal(observation, info["action_mask"]))
    return observation.tolist(), reward, terminated, truncated, info["outcome"]


@every_game
def test_gymnasium_s_checks_pass(game):
    check_env(GymEnv(game))


@every_game
def test_pettingzoo_s_checks_pass(game):
    api_test(AECEnv(game), 60)
    seed_test(lambda: AECEnv(game), 30)


@pytest.mark.parametrize("game", ["codefest", "kerplop"])
def test_pettingzoo_s_parallel_checks_pass(game):
    parallel_api_test(ParallelEnv(game))
    parallel_seed_test(lambda: ParallelEnv(game))


def test_a_seed_fixes_the_dice_as_it_does_everywhere_else():
    env, game = AECEnv("pig"), start(Pig, seed=7)
    env.reset(seed=7)
    while not game.over:
        seen = named(env, env.last()[0]["observation"])
        assert env.agent_selection == f"player_{game.seat}"
        assert seen == {"you": game.seat, "seat": game.seat, "pot": game.pot} | {
            f"scores[{seat}]": score for seat, score in enumerate(game.scores)
        }
        action = HOLD if game.pot >= 12 else ROLL
        env.step(action)
        act(game, Choice(action))
    assert env.rewards == {"player_0": game.payoff(0), "player_1": game.payoff(1)}
    assert sorted(env.rewards.values()) == [-1, 1]


def test_a_seat_observes_its_own_hand_and_no_other():
    env, game = AECEnv(BAZAAR, set={"seats": 3}), start(BAZAAR, seed=2, set={"seats": 3})
    env.reset(seed=2)
    assert not any("deck" in name for name in env.observation_names)
    while not game.over:
        for seat, agent in enumerate(env.agents):
            seen = named(env, env.observe(agent)["observation"])
            for other, merchant in enumerate(game.merchants):
                hand = list(merchant.hand) if other == seat else []
                assert [seen[f"merchants[{other}].hand[{n}]"] for n in range(6)] == hand + [0] * (6 - len(hand))
            owners = [rule.owner.owning_seat() + 1 for rule in game.queue]
            assert [seen[f"rules[{n}].owner"] for n in range(32)] == owners + [0] * (32 - len(owners))
            assert env.observe(agent)["action_mask"].any() == (seat == game.seat)
        entry = some_legal(*env.last()[0].values())
        env.step(entry)
        act(game, game.action_at(int(entry)))


def test_in_a_simultaneous_game_the_second_agent_does_not_see_the_first_s_action():
    env = AECEnv("codefest")
    env.reset(seed=1)
    before = env.observe("player_1")["observation"]
    env.step(7)
    assert env.agent_selection == "player_1"
    assert (env.observe("player_1")["observation"] == before).all()
    env.step(0)
    seen = named(env, env.observe("player_1")["observation"])
    assert (seen["last_turn[0].move"], seen["fighters[0].criticals"], seen["fighters[1].criticals"]) == (1, 0, 2)


@pytest.mark.parametrize("action", [HOLD, -1, 2, 10**30])
def test_a_masked_out_action_forfeits(action):
    env, zoo = GymEnv("pig"), AECEnv("pig")
    env.reset(seed=1)
    *_, reward, terminated, truncated, info = env.step(action)
    assert (reward, terminated, truncated, info["outcome"]) == (-1, True, False, "forfeit")
    with pytest.raises(ResetNeeded):
        env.step(ROLL)
    zoo.reset(seed=1)
    zoo.step(action)
    assert (zoo.rewards, set(zoo.terminations.values())) == ({"player_0": -1, "player_1": 1}, {True})


def test_an_action_that_the_rules_would_take_forfeits_if_it_is_masked_out():
    env = ParallelEnv("codefest", set={"criticals": 0}, forfeit=-5)
    env.reset(seed=1)
    assert env.step({"player_0": 0, "player_1": 2})[1] == {"player_0": 1, "player_1": -5}
    env.reset()
    assert env.step({"player_0": 2, "player_1": 2})[1] == {"player_0": -5, "player_1": -5}


def test_an_unfinished_game_is_truncated():
    assert play_out(GymEnv("pig", set={"max_turns": 2, "goal": 999}), 1)[1:] == (0, False, True, "unfinished")


def test_a_game_that_ends_before_the_learner_acts_is_told_at_the_first_step():
    env = GymEnv("pig", seat=1, set={"goal": 1})
    endings = [play_out(env, seed=1 if number == 0 else None)[1] for number in range(300)]
    assert endings.count(-1) == simulate("pig", set={"goal": 1}, games=300, seed=1).outcomes["first"].count


class Stubborn(Bot[Pig, Choice]):
    """A dict keeps it from compiling."""

    def prepare(self):
        self.memory = {"rolls": 0}

    def choose(self, view):
        self.memory["rolls"] += 1
        return Choice.HOLD if view.pot and self.memory["rolls"] % self.dice.between(2, 4) == 0 else Choice.ROLL


@pytest.mark.parametrize(
    ("game", "options"),
    [
        ("kerplop", {}),
        ("pig", {"opponent": Stubborn, "seat": 1, "set": {"goal": 20, "seats": 3}}),
        ("codefest", {"opponent": "mystic"}),
        (BAZAAR, {"opponent": ["hoarder", "random"], "seat": 1, "set": {"seats": 3, "packs": 9}}),
    ],
    ids=["packed", "python bot", "bot with a memory", "growing state"],
)
def test_vector_and_single_environments_and_simulate_play_the_same_games(game, options):
    single, vector = GymEnv(game, **options), VectorEnv(game, 5, **options)
    expected = [play_out(single, 3 if index == 0 else None) for index in range(15)]
    observations, info = vector.reset(seed=3)
    endings = [[] for _ in range(5)]
    while min(map(len, endings)) < 3:
        observations, rewards, terminated, truncated, info = vector.step(some_legal(observations, info["action_mask"]))
        assert observations in vector.observation_space
        for slot in np.flatnonzero(terminated | truncated):
            endings[slot].append((observations[slot].tolist(), rewards[slot], terminated[slot], truncated[slot]))
    assert [endings[index % 5][index // 5] for index in range(15)] == [ending[:4] for ending in expected]

    players = [player.bot or as_player(some_legal) for player in single._games.players]
    simulated = simulate(game, players=players, set=options.get("set"), games=15, seed=3, jobs=1)
    assert {name: rate.count for name, rate in simulated.outcomes.items() if rate.count} == {
        name: [ending[4] for ending in expected].count(name) for *_, name in expected
    }


def test_threads_change_nothing_and_gymnasium_s_wrappers_work():
    envs = [gymnasium.make_vec("rulewright/Game-v0", 2048, game="kerplop", jobs=jobs) for jobs in (1, 2)]
    envs = [gymnasium.wrappers.vector.RecordEpisodeStatistics(env) for env in envs]
    (observations, info), _ = (env.reset(seed=5) for env in envs)
    for _ in range(12):
        actions = some_legal(observations, info["action_mask"])
        actions[0] = 99
        one, two = (env.step(actions) for env in envs)
        assert all((ours == theirs).all() for ours, theirs in zip(one[:4], two[:4], strict=True))
        observations, rewards, terminated, _, info = one
        assert not info["forfeit"][1:].any()
        assert (rewards[0], terminated[0]) == ((-1, True) if info["forfeit"][0] else (0, False))
    assert envs[0].episode_count > 2048


def test_without_the_extra_a_policy_works_and_an_environment_says_what_to_install():
    program = "import sys; sys.modules['gymnasium'] = None; from rulewright.envs import Policy; print('policy')"
    done = subprocess.run([sys.executable, "-c", f"{program}; from rulewright.envs import GymEnv"], capture_output=True)
    assert (done.stdout.strip(), b"pip install gymnasium pettingzoo" in done.stderr) == (b"policy", True)


class Bet(Enum):
    SMALL, LARGE = 1, 2


class Wager(Game[Bet]):
    seats = 1
    fails_at = Param(99)
    purse: float
    bets: List[Bet] = size(3)

    def apply(self, action):
        self.bets.append(action)
        self.purse += action.value / 4 + 0 // (len(self.bets) - self.fails_at)
        if len(self.bets) == 3:
            self.win(0)

    def payoff(self, seat):
        return self.purse


def test_the_reward_is_the_game_s_own_payoff_and_floats_are_observed():
    env = GymEnv(Wager)
    for _ in range(2):
        assert env.reset()[0].tolist() == [0] * 5
        *_, (observation, reward, *_) = [env.step(action) for action in (1, 0, 1)]
        assert (reward, observation.tolist()) == (1.25, [1.25, 3, 1, 0, 1])
        assert observation in env.observation_space


def test_a_failing_rule_is_shown_at_its_line():
    env = GymEnv(Wager, set={"fails_at": 2})
    env.reset(seed=1)
    env.step(0)
    with pytest.raises(PlayError, match=r"(?s)test_envs\.py, line .*self\.fails_at.*ZeroDivisionError"):
        env.step(0)


def test_too_little_room_for_rules_is_told():
    with pytest.warns(UserWarning, match="larger `rules`"):
        GymEnv("kerplop", rules=1).reset()


@pytest.mark.parametrize(
    ("make", "complaint"),
    [
        (lambda: ParallelEnv("pig"), "take turns"),
        (lambda: GymEnv("pig", seat=2), "seat must be"),
        (lambda: GymEnv("pig", goal=5), "set="),
        (lambda: GymEnv("pig", opponent="hold2"), "hold20"),
        (lambda: GymEnv("pig", opponent="random,random"), "one opponent"),
        (lambda: GymEnv("pig", render_mode="rgb_array"), "render_mode"),
        (lambda: VectorEnv("pig", 0), "num_envs"),
        (lambda: VectorEnv("chronicle", 10**6), "2 GB"),
    ],
)
def test_a_wrong_option_is_refused(make, complaint):
    with pytest.raises(InputError, match=complaint):
        make()


def test_a_policy_has_the_exact_value_of_the_bot_that_it_imitates():
    pot = GymEnv("pig").observation_names.index("pot")
    options = {"set": {"goal": 12}}
    holds_at_20 = as_player(lambda observation, mask: HOLD if observation[pot] >= 20 else ROLL)
    evenly = as_player(lambda observation, mask: [0.3, 0.3])
    assert solve("pig", players=[holds_at_20, evenly], **options).value == pytest.approx(
        solve("pig", players="hold20,random", **options).value, abs=1e-9
    )


def test_a_policy_that_observes_history_is_not_solved_by_positions_alone():
    with pytest.raises(RulewrightError, match="last_turn"):
        solve("codefest", players=[as_player(some_legal), "brute"], set={"hp": 10}, open_hands=True)


def test_a_policy_s_masked_out_action_is_a_failure_in_simulate():
    with pytest.raises(PlayError, match=r"chose 1, and the legal entries are \[0\]"):
        simulate("pig", players=[as_player(lambda observation, mask: HOLD), "random"], games=1)
