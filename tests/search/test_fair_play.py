"""That `mcts` knows only what its seat does, and plays every kind of game. The games have a known best play."""

from pathlib import Path

import pytest

import rulewright
from rulewright import Bot, Game, Hidden, Param, PerSeat, Scratch
from rulewright.runner.match import Match
from rulewright.runner.players import Request, seated
from rulewright.runner.table import CompiledHost

BAZAAR = Path(__file__).parents[2] / "examples" / "bazaar" / "bazaar.py"


class Shells(Game[int]):
    """A pea is under one of four shells. Shell 3 is twice as likely as each other. It has no `imagine`."""

    seats, menu_size = 1, 4
    pea: Hidden[int]

    def start(self):
        self.pea = self.dice.weighted((1, 1, 1, 2))

    def apply(self, action):
        if action == self.pea:
            self.win(0)
        else:
            self.lose()


class Coin(Game[int]):
    """Call a coin that has yet to be tossed."""

    seats, menu_size = 1, 2

    def apply(self, action):
        if action == self.dice.below(2):
            self.win(0)
        else:
            self.lose()


class Hunt(Game[int]):
    """All hide at once in one of three places. Place 0 is a pit. The last seat wins by finding the first."""

    simultaneous, menu_size = True, 3
    seats = Param(2, least=2, most=8)
    places: Scratch[PerSeat[int]]

    def apply(self, action):
        self.places[self.seat] = action

    def resolve(self):
        last = self.seats - 1
        if self.places[last] == 0:
            self.win(0)
        else:
            self.win(last if self.places[0] in (0, self.places[last]) else 0)


class Nim(Game[int]):
    """Take one to three of {heap} counters. Whoever takes the last wins."""

    menu_size = 3
    seats, heap = Param(2, least=2, most=8), Param(14)
    taken: int

    def allows(self, action):
        return self.taken + action < self.heap

    def apply(self, action):
        self.taken += action + 1
        if self.taken == self.heap:
            self.win(self.seat)
        self.end_turn()


class Hider(Bot[Hunt, int]):
    def choose(self, view):
        return 1


def rates(game, players="mcts", *, games, simulations=200, values=None, **options):
    values = {"mcts.simulations": simulations} | (values or {})
    result = rulewright.simulate(game, players=players, games=games, seed=1, set=values, **options)
    assert result.redone == 0
    return {name: outcome.rate for name, outcome in result.outcomes.items()}


def test_it_plays_the_odds_of_a_hidden_field_and_not_its_value():
    assert rates(Shells, games=2_000)["won"] == pytest.approx(0.4, abs=0.035)


def test_it_cannot_foresee_the_dice():
    assert rates(Coin, games=2_000, simulations=8)["won"] == pytest.approx(0.5, abs=0.035)


@pytest.mark.parametrize("seats", [2, 8])
def test_it_mixes_its_sound_moves_and_cannot_see_one_made_at_the_same_time(seats):
    found = rates(Hunt, [Hider, *["random"] * (seats - 2), "mcts"], games=1_000, values={"seats": seats})

    assert 1 - found["first"] == pytest.approx(0.5, abs=0.07)


def test_its_choice_is_the_same_whatever_the_other_hands_hold():
    variant, players = Request(BAZAAR, "mcts", set={"mcts.simulations": 40}).resolve()
    host, choices, changed = CompiledHost(variant, seated(variant, players)[0], 0), set(), 0

    def choice(game):
        host.begin(0, 5)
        return tuple(host.choose([0], [game]))  # It is handed the real game.

    for index in range(30):
        game, other = variant.start(1, index), variant.start(2, index)
        before, hand = choice(game), list(game.merchants[1].hand)
        for place, card in enumerate(other.merchants[1].hand):
            game.merchants[1].hand[place] = card
        game.deck.fill(1)
        game.dice.seed(index)
        assert choice(game) == before
        choices, changed = choices | {before}, changed + (hand != list(game.merchants[1].hand))
    assert len(choices) > 2 and changed > 20


def test_it_wins_a_card_game_with_hidden_hands_and_four_seats():
    assert rates(BAZAAR, "random,random,mcts,random", games=60, simulations=300, values={"seats": 4})["third"] > 0.4


def test_it_wins_a_won_position_against_itself():
    assert rates(Nim, games=20, simulations=0)["first"] == 1
    assert rates(Nim, games=20, simulations=0, values={"heap": 12})["second"] == 1


def test_with_eight_seats_it_plays_for_its_own():
    assert rates(Nim, [*["random"] * 7, "mcts"], games=400, values={"seats": 8, "heap": 30})["eighth"] > 0.2


def test_a_game_is_the_same_on_any_worker_alone_and_interpreted():
    values = {"mcts.simulations": 30, "heap": 25}
    options = {"players": "mcts", "set": values, "seed": 1, "records": True}
    one, three = (rulewright.simulate(Nim, games=200, jobs=jobs, **options).records["turns"] for jobs in (1, 3))
    variant, players = Request(Nim, "mcts", set=values).resolve()
    alone = [Match(variant, seated(variant, players), 1, index).run().game.turns for index in range(195, 200)]

    assert one.tolist() == three.tolist() and len(set(one)) > 3
    assert alone == one[195:].tolist()
    assert rulewright.simulate(Nim, games=2, interpreted=True, **options).records["turns"].tolist() == one[:2].tolist()


@pytest.mark.parametrize("simulations", [1, 2, 300_000])
def test_any_number_of_simulations_gives_a_legal_move(simulations):
    assert rates(Nim, games=1, simulations=simulations, values={"heap": 6})["unfinished"] == 0
