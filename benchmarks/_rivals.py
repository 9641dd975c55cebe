"""Plays one of our players against OpenSpiel's C++ MCTS."""

import time
from typing import NamedTuple

import pyspiel

from benchmarks.harness import HERE
from rulewright.engine import control
from rulewright.engine.options import any_option_of
from rulewright.engine.shapes import FIRST_ANSWER
from rulewright.runner.players import Request, seated
from rulewright.runner.table import CompiledHost

EXAMPLES = HERE.parent / "examples"
BOARD_GAMES = {
    "connect_four": (EXAMPLES / "connect_four" / "connect_four.py", 500, 1_000),
    "othello": (EXAMPLES / "othello" / "othello.py", 50, 200),
}
"""By OpenSpiel's name: our file, its simulations, and the games that a quick benchmark affords."""
PASS = 64
"""In OpenSpiel's Othello. Ours passes without asking."""
EXPLORATION = 1.4
"""OpenSpiel's constant. Its solver of won and lost positions is on."""


class Duel(NamedTuple):
    score: float
    games: int
    our_seconds: float
    their_seconds: float
    """CPU time spent in choosing."""

    def __str__(self):
        return f"{self.score:.1%} of {self.games} games, in {self.our_seconds / self.their_seconds:.2f} of its CPU time"


def number_of(game, cell):
    """Othello asks for a square, which OpenSpiel numbers by rows."""
    if not game.question:
        return cell
    row, column = any_option_of(game, FIRST_ANSWER - cell)
    return 8 * row + column


def square_at(game, number):
    return next(square for square in game.question.options if square == divmod(number, 8))


def duel(game, their_name, player, their_simulations, games, values=None):
    """Seats are swapped after each game, and the first two moves are random, so that no two games need be alike."""
    variant, players = Request(game, player, set=values).resolve()
    hosts = [CompiledHost(variant, each, seat) for seat, each in enumerate(seated(variant, players))]
    theirs, points, seconds = pyspiel.load_game(their_name), 0.0, [0.0, 0.0]
    for index in range(games):
        own, ours, state = index % 2, variant.start(1, index), theirs.new_initial_state()
        playouts = pyspiel.RandomRolloutEvaluator(1, index)
        rival = pyspiel.MCTSBot(theirs, playouts, EXPLORATION, their_simulations, 1_000, True, index, False)
        dice = variant.start(2, index // 2).dice
        hosts[own].begin(0, index)
        while not state.is_terminal():
            seat, began = state.current_player(), time.process_time()
            if state.legal_actions() == [PASS]:
                state.apply_action(PASS)
                continue
            if state.move_number() < 2:
                action = dice.choice(state.legal_actions())
            else:
                action = number_of(ours, hosts[own].choose([0], [ours])[0]) if seat == own else rival.step(state)
            seconds[seat != own] += time.process_time() - began
            state.apply_action(action)
            control.submit(ours, seat, square_at(ours, action) if ours.question else action)
            control.step(ours)
        points += (state.returns()[own] + 1) / 2
    return Duel(points / games, games, *seconds)
