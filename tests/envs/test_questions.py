"""Games that ask questions in the middle of a rule, as environments and as states."""

import pickle
from pathlib import Path

import pytest
from pettingzoo.test import api_test

from rulewright import simulate
from rulewright.engine.errors import IllegalActionError
from rulewright.engine.files import load_file
from rulewright.envs import AECEnv, VectorEnv, as_player, initial_state

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo")
askers = load_file(Path(__file__).parents[1] / "questions" / "askers.py")


def value(state):
    """For the first seat, when all play evenly at random."""
    if state.is_terminal():
        return state.payoffs()[0]
    if state.is_chance():
        return sum(chance * value(state.child(face)) for face, chance in state.chance_outcomes())
    joint = [[]]
    for seat in state.seats():
        joint = [[*before, action] for before in joint for action in state.legal_actions(seat)]
    return sum(value(state.child(*actions)) for actions in joint) / len(joint)


@pytest.mark.parametrize("name", ["Kuhn", "Bids"])
def test_a_tree_of_questions_is_worth_what_simulate_finds_and_is_an_environment(name):
    game = getattr(askers, name)
    played = simulate(game, players="random", games=200_000, seed=1).payoffs[0]
    assert value(initial_state(game)) == pytest.approx(played.mean, abs=played.high - played.low)
    api_test(AECEnv(game), 30)


def test_kuhn_poker_by_questions_has_openspiel_s_value():
    pyspiel = pytest.importorskip("pyspiel")
    from open_spiel.python.algorithms import expected_game_score

    from rulewright.envs import to_openspiel

    game = to_openspiel(askers.Kuhn)
    pyspiel.random_sim_test(game, num_sims=3, serialize=False, verbose=False)
    solver = pyspiel.CFRPlusSolver(game)
    for _ in range(100):
        solver.evaluate_and_update_policy()
    policy = solver.average_policy()
    assert pyspiel.exploitability(game, policy) < 0.003
    first, _ = expected_game_score.policy_value(game.new_initial_state(), [policy] * 2)
    assert first == pytest.approx(-1 / 18, abs=0.002)


def test_a_state_that_waits_is_described_pickled_and_refuses_what_is_not_offered():
    state = initial_state(askers.Fight).child(0)
    assert state.seats() == (1,) and pickle.loads(pickle.dumps(state)) == state
    declined, parried = state.legal_actions()
    assert (state.child(declined).view().units[1].health, state.child(parried).seats()) == (3, (1,))
    with pytest.raises(IllegalActionError, match="not among the options for 'Parry"):
        state.child(0)


def test_an_observation_tells_questions_apart_and_keeps_a_secret_local():
    table, seen = AECEnv(askers.Fight), set()
    table.reset(seed=1)
    for _ in range(3):
        observed = table.last()[0]
        seen.add(observed["observation"][table.observation_names.index("question.prompt")])
        table.step(observed["action_mask"].nonzero()[0][-1] if len(seen) > 1 else 0)
    assert len(seen) == 3
    coins = VectorEnv(askers.Guess, 50)
    observations, info = coins.reset(seed=1)
    assert (observations == observations[0]).all()
    assert set(coins.step(info["action_mask"].argmax(1))[1]) == {0, 1}


def test_a_policy_answers_questions():
    lowest = as_player(lambda observation, mask: mask.argmax())
    assert simulate(askers.Nim, players=[lowest, lowest], games=3).outcomes["second"].rate == 1
