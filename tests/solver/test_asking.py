"""Games that ask, and decks that are shuffled, are solved like any others."""

import csv

import pytest

from rulewright import Game, Hidden, PerSeat, simulate, solve


class Kuhn(Game):
    deck: Hidden[list[int]]
    cards: Hidden[PerSeat[int]]

    def play(self):
        self.deck = [0, 1, 2]
        self.dice.shuffle(self.deck)
        self.cards = [self.deck.pop(), self.deck.pop()]
        stake = 1
        for seat in (0, 1):
            if self.ask(seat, [False, True], "Bet?"):
                if not self.ask(1 - seat, [False, True], "Call?"):
                    return self.pay(seat, 1)
                stake = 2
                break
        return self.pay(0 if self.cards[0] > self.cards[1] else 1, stake)

    def pay(self, winner, stake):
        self.reward(winner, stake)
        self.reward(1 - winner, -stake)


def test_kuhn_poker_as_its_rulebook_reads(tmp_path):
    solved = solve(Kuhn, strategy=tmp_path / "kuhn.csv")
    assert (solved.payoffs[0], solved.information_sets) == (pytest.approx(-1 / 18), 12)
    assert solved.outcomes["draw"] == 0
    rows = list(csv.DictReader((tmp_path / "kuhn.csv").read_text().splitlines()))
    assert len({(row["situation"], row["history"]) for row in rows}) == 12
    assert {row["history"] for row in rows if "Call?" in row["situation"]} == {"first: yes", "first: no; second: yes"}
    played = simulate(Kuhn, players="best,random", games=100_000, seed=1).payoffs[0]
    assert played.mean == pytest.approx(solve(Kuhn, players="best,random").payoffs[0], abs=played.high - played.low)


class Pennies(Game):
    def play(self):
        first, second = self.ask_all([[0, 1], [0, 1]])
        prize = 1 + first if first == second else -1
        self.reward(0, prize)
        self.reward(1, -prize)


def test_questions_to_all_at_once_are_answered_with_a_mix():
    solved = solve(Pennies)
    assert solved.payoffs[0] == pytest.approx(1 / 5)
    assert solved.opening[0].mix == pytest.approx({"0": 3 / 5, "1": 2 / 5})


class Collector(Game):
    """Is shown new faces of a d4, and may stop at any. It scores the last, less 1 for each that was passed over."""

    seats, public_locals = 1, True

    def play(self):
        unused, seen = [9], []
        face = len(unused)
        while len(seen) < 4:
            face = self.dice.roll(4)
            while face in seen:
                face = self.dice.roll(4)
            seen.append(face)
            if self.ask(0, [False, True], "Stop?"):
                break
        self.reward(0, face - len(seen) + 1)


def test_best_finds_its_place_in_a_waiting_rule_that_rolls_again():
    solved, played = solve(Collector), simulate(Collector, players="best", games=50_000, seed=1)
    assert solved.payoffs[0] == pytest.approx(17 / 6)
    assert (played.payoffs[0].mean, played.redone) == (pytest.approx(17 / 6, abs=0.02), 0)
