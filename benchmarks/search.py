"""`mcts`: its speed and its strength at equal CPU time beside OpenSpiel's, and its strength beside `best`."""

import pyspiel

from benchmarks._rivals import BOARD_GAMES, duel
from rulewright.runner.players import Request, seated
from rulewright.runner.table import CompiledHost

SIMULATIONS = 10_000
POSITIONS = ((0, 0, 8), (30, 45, 14), (60, 55, 20), (75, 88, 6))
"""Pig's two scores and its pot, with the first seat to decide."""


def their_state(game, position):
    """Reached by play, since a state cannot be written to."""
    state = game.new_initial_state()
    for seat, points in enumerate(position):
        while points:
            face = 2 if points % 2 == 0 else 3
            state.apply_action(0)
            state.apply_action(face - 1)
            points -= face
        if seat < 2:
            state.apply_action(1)
    return state


def their_search():
    game = pyspiel.load_game("pig")
    states = [their_state(game, position) for position in POSITIONS]
    bot = pyspiel.MCTSBot(game, pyspiel.RandomRolloutEvaluator(1, 1), 2.0, SIMULATIONS, 1_000, False, 1, False)
    return lambda: [bot.step(state) for state in states]


def our_search(guided):
    variant, players = Request("pig", "mcts", set={"mcts.simulations": SIMULATIONS, "mcts.guided": guided}).resolve()
    host, views = CompiledHost(variant, seated(variant, players)[0], 0), [variant.start() for _ in POSITIONS]
    for view, position in zip(views, POSITIONS, strict=True):
        view.scores[0], view.scores[1], view.pot = position
    return lambda: [(host.begin(0, 1), host.choose([0], [view])) for view in views]


def measure(bench):
    theirs, simulations = bench.seconds(their_search()), SIMULATIONS * len(POSITIONS)
    for guided, job in enumerate(("mcts on Pig, random play-outs", "mcts on Pig, guided play-outs (the default)")):
        ours = bench.seconds(our_search(guided))
        detail = f"{simulations / ours:,.0f} simulations/s against {simulations / theirs:,.0f}"
        bench.row(job, theirs / ours, "OpenSpiel's C++ MCTS", detail, least=5)

    for name, (game, their_simulations, games) in BOARD_GAMES.items():
        if game.exists():
            simulations = 1_000
            for trial_games in (2, games // 25):  # A simulation's cost depends on how many there are.
                values = {"mcts.simulations": simulations, "mcts.guided": 0}
                trial = duel(game, name, "mcts", their_simulations, trial_games, values)
                simulations = int(simulations * trial.their_seconds / trial.our_seconds)
            result = duel(
                game, name, "mcts", their_simulations, games, {"mcts.simulations": simulations, "mcts.guided": 0}
            )
            detail = f"{result}; {simulations:,} simulations against {their_simulations:,}"
            bench.row(
                f"mcts's score in {name}, at equal CPU time",
                result.score,
                "the games against OpenSpiel's MCTS",
                detail,
                least=0.75,
            )
