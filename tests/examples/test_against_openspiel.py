"""The examples that OpenSpiel also has, move for move: who decides, among which options, and what it pays."""

import random
from pathlib import Path

import pytest

from rulewright.engine.options import any_option_of
from rulewright.envs import initial_state

pyspiel = pytest.importorskip("pyspiel", reason="OpenSpiel has no wheel for this Python")
EXAMPLES = Path(__file__).parents[2] / "examples"


class Table:
    """One of our games, compiled."""

    def __init__(self, root):
        self.state, self.generator, game = root, random.Random(1), root.view()
        self.menu = [any_option_of(game, code) for code in game._menu.codes]

    def option_at(self, entry):
        if entry < len(self.menu):
            return self.menu[entry]
        game = self.state.view()
        return any_option_of(game, game.action_at(entry).code)

    def deal(self):
        """Rolls the dice up to the next decision, and gives the game."""
        if self.state.is_chance():
            self.state = self.state.sample(self.generator)
        return self.state.view()

    def choose(self, seat, theirs, translate):
        """Requires the same seat and options, plays one at random, and returns it in OpenSpiel's terms."""
        entries = {translate(self.option_at(entry)): entry for entry in self.state.legal_actions()}
        assert (self.state.seats(), sorted(entries)) == ((seat,), sorted(theirs))
        chosen = self.generator.choice(sorted(entries))
        self.state = self.state.child(entries[chosen])
        return chosen


def games(file, name, count):
    root, theirs = initial_state(EXAMPLES / file), pyspiel.load_game(name)
    ours = Table(root)
    for _ in range(count):
        ours.state, state = root, theirs.new_initial_state()
        yield ours, state
        assert (ours.state.is_terminal(), state.is_terminal()) == (True, True)
        assert list(ours.state.payoffs()) == state.returns()


def follow(ours, state, translate):
    state.apply_action(ours.choose(state.current_player(), state.legal_actions(), translate))


def test_kuhn_poker():
    payoffs = set()
    for ours, state in games("poker/kuhn.py", "kuhn_poker", 300):
        for card in ours.deal().cards:
            state.apply_action(card)
        while not state.is_terminal():
            follow(ours, state, lambda act: int(act.name in ("BET", "CALL")))
        payoffs.add(state.returns()[0])
    assert payoffs == {-2, -1, 1, 2}


def test_leduc_poker():
    payoffs = set()
    for ours, state in games("poker/leduc.py", "leduc_poker", 500):
        for card in ours.deal().cards:
            state.apply_action(2 * card.rank + card.suit)
        while not state.is_terminal():
            if state.is_chance_node():
                board = ours.deal().board
                state.apply_action(2 * board.rank + board.suit)
            follow(ours, state, lambda bet: bet.value - 1)
        payoffs.add(state.returns()[0])
    assert {-13, 0, 13} < payoffs


def test_hearts():
    def number(card):
        return 4 * (card.rank - 2) + card.suit

    directions, moons = set(), 0
    for ours, state in games("hearts/hearts.py", "hearts", 200):
        game = ours.deal()
        directions.add(game.passing)
        state.apply_action(game.passing)
        for cards in zip(*game.hands, strict=True):
            for card in cards:
                state.apply_action(number(card))
        while not state.is_terminal():
            follow(ours, state, number)
        moons += sum(state.returns()) == 26
    assert directions == {0, 1, 2, 3}
    assert moons


def test_othello():
    forced_pass, passes, payoffs = 64, 0, set()
    for ours, state in games("othello/othello.py", "othello", 200):
        ours.deal()
        while not state.is_terminal():
            if state.legal_actions() == [forced_pass]:
                state.apply_action(forced_pass)
                passes += 1
            follow(ours, state, lambda square: 8 * square.row + square.column)
        payoffs.add(state.returns()[0])
    assert passes
    assert payoffs == {-1, 0, 1}


def roll_both(ours, state):
    outcome = ours.generator.choice(state.legal_actions())
    told = state.action_to_string(outcome)
    state.apply_action(outcome)
    first, second = map(int, told[-3:-1])
    if "starts" in told:  # Our first die is the first seat's, and the second is drawn from the other five faces.
        first, second = sorted((first, second), reverse="X starts" in told)
        second -= second > first
    ours.state = ours.state.child(first - 1).child(second - 1)


def backgammon_plays(state):
    """By the moves that each is made of, as (point, die)."""
    seat, bar = state.current_player(), 100

    def point(place):
        return 25 if place == bar else place + 1 if seat else 24 - place

    return {
        tuple(
            (point(move.pos), move.num) for move in state.spiel_move_to_checker_moves(seat, action) if move.pos >= 0
        ): action
        for action in state.legal_actions()
    }


def test_backgammon():
    """OpenSpiel moves two checkers in one action, and we move one at a time."""
    stakes = set()
    for ours, state in games("backgammon/backgammon.py", "backgammon(scoring_type=full_scoring)", 200):
        while not state.is_terminal():
            if state.is_chance_node():
                roll_both(ours, state)
            seat, plays = state.current_player(), backgammon_plays(state)
            played = ()
            while played not in plays:
                following = {play[len(played)] for play in plays if play[: len(played)] == played}
                played += (ours.choose(seat, following, tuple),)
            state.apply_action(plays[played])
        stakes.add(abs(state.returns()[0]))
    assert stakes == {1, 2, 3}
