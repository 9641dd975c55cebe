"""The environments: against PettingZoo's own simplest, against `simulate`, and against each other."""

import warnings

import numpy as np

from rulewright import simulate
from rulewright.envs import GymEnv, ParallelEnv, VectorEnv, as_player

SLOTS = 4096


def parallel_steps(bench, env, entries, steps=30_000):
    """Steps a second, resets included. Every one of `entries` is always legal."""
    rows = np.random.default_rng(0).choice(entries, (steps, 2)).tolist()
    actions = [dict(zip(env.possible_agents, row, strict=True)) for row in rows]

    def play():
        env.reset(seed=1)
        for action in actions:
            env.step(action)
            if not env.agents:
                env.reset()

    return steps / bench.seconds(play)


def single_steps(bench, env, steps=30_000):
    """Random legal actions are found first, and then played again against the clock."""
    random, actions, (_, info) = np.random.default_rng(0), [], env.reset(seed=1)
    for _ in range(steps):
        actions.append(int(random.choice(np.flatnonzero(info["action_mask"]))))
        *_, terminated, truncated, info = env.step(actions[-1])
        if terminated or truncated:
            _, info = env.reset()

    def play():
        env.reset(seed=1)
        for action in actions:
            *_, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()

    return steps / bench.seconds(play)


def vector_steps(bench, env, steps=150):
    """Likewise. A step that only begins a new game is not counted."""
    random, actions, (_, info) = np.random.default_rng(0), [], env.reset(seed=1)
    played, over = 0, np.zeros(env.num_envs, bool)
    for _ in range(steps):
        actions.append((random.random(info["action_mask"].shape) + info["action_mask"]).argmax(1))
        played += int((~over).sum())
        *_, terminated, truncated, info = env.step(actions[-1])
        over = terminated | truncated

    def play():
        env.reset(seed=1)
        for action in actions:
            env.step(action)

    return played / bench.seconds(play, repeat=5)


def simulated_turns(game, games, **options):
    runs = [simulate(game, games=games, seed=1, **options) for _ in range(3)]
    return max(run.turns / run.seconds for run in runs)


def measure(bench):
    with warnings.catch_warnings(action="ignore"):
        from pettingzoo.classic import rps_v2

    theirs = parallel_steps(bench, rps_v2.parallel_env(), [0, 1, 2], 5_000)
    ours = parallel_steps(bench, ParallelEnv("codefest"), [0, 4, 8])
    detail = f"{ours:,.0f} steps/s; rps_v2 {theirs:,.0f}"
    bench.row("Codefest's Parallel environment", ours / theirs, "PettingZoo's `rps_v2`", detail, least=5)

    single = single_steps(bench, GymEnv("kerplop"))
    for jobs, cores in ((1, "one core"), (None, "every core")):
        vector = vector_steps(bench, VectorEnv("kerplop", SLOTS, jobs=jobs))
        turns = simulated_turns("kerplop", 500_000, jobs=jobs)
        job = f"KerPlop's vector environment, {SLOTS:,} games, {cores}"
        bench.row(job, vector / turns, "`simulate`", f"{vector:,.0f} turns/s; simulate {turns:,.0f}", least=0.35)
    bench.row(
        job, vector / single, "our single environment", f"which is compiled too: {single:,.0f} steps/s", least=100
    )
    interpreted = simulated_turns("kerplop", 300, jobs=1, interpreted=True)
    bench.row(job, vector / interpreted, "one interpreted game at a time", f"{interpreted:,.0f} turns/s")
    larger = vector_steps(bench, VectorEnv("kerplop", 10 * SLOTS), steps=30)
    bench.row(f"The same with {10 * SLOTS:,} games", larger / turns, "`simulate`", f"{larger:,.0f} turns/s", least=0.35)

    policy = as_player(lambda observation, mask: mask.argmax())
    turns = simulated_turns("kerplop", 5_000, players=[policy], jobs=1)
    bench.row("A Python policy in `simulate`", turns / single, "our single environment", f"{turns:,.0f} turns/s")
