"""Bots that compile and bots that do not: which are enumerated, and why the others are not."""

import random
from fractions import Fraction

import numpy as np
import pytest

from rulewright import Bot, InputError, RulewrightError, solve
from rulewright.codefest import Character, Element, Move
from rulewright.pig.game import Choice, Pig
from rulewright.runner.players import Request, seated
from rulewright.solver.hints import Adviser

SHORT = {"goal": 12}


def against_random(bot, **options):
    return solve("pig", players=[bot, "random"], set=SHORT, **options)


def choice(holds):
    return Choice.HOLD if holds else Choice.ROLL


class TwoRolls(Bot[Pig, Choice]):
    """Compiles, and remembers."""

    rolls: int

    def choose(self, view):
        self.rolls = self.rolls + 1 if view.pot else 0
        return choice(self.rolls == 2)


class TwoRollsInPython(Bot[Pig, Choice]):
    def prepare(self):
        self.notes = {"rolls": []}

    def choose(self, view):
        self.notes["rolls"] = [*self.notes["rolls"], "roll"] if view.pot else []
        return choice(len(self.notes["rolls"]) == 2)


class ByDice(Bot[Pig, Choice]):
    def choose(self, view):
        return self.dice.choice(sorted(Choice, key=str)) if view.pot else Choice.ROLL


class ByModule(Bot[Pig, Choice]):
    def choose(self, view):
        return random.choice(list(Choice)) if view.pot else Choice.ROLL


class ByTable(Bot[Pig, Choice]):
    def prepare(self):
        self.holds = np.arange(1_000) >= 5

    def choose(self, view):
        return choice(self.holds[view.pot])


@pytest.mark.parametrize("bot", [ByDice, ByModule])
def test_a_python_bot_s_chance_is_enumerated(bot):
    assert against_random(bot).value == pytest.approx(against_random("random").value, abs=1e-12)


def test_a_python_bot_may_keep_a_large_table():
    compiled = solve("pig", players="hold20,random", set=SHORT | {"hold20.enough": 5})
    assert against_random(ByTable).value == pytest.approx(compiled.value, abs=1e-12)


def test_what_a_bot_remembers_is_part_of_the_state():
    compiled, interpreted = against_random(TwoRolls), against_random(TwoRollsInPython)
    assert compiled.value == pytest.approx(interpreted.value, abs=1e-12)
    assert compiled.states == interpreted.states > against_random("random").states
    alone = solve("pig", players=[TwoRolls], set={"goal": 3, "seats": 1})
    assert alone.mean_turns == pytest.approx(1 / (Fraction(4, 6) + Fraction(1, 6) * Fraction(5, 6)))


def test_best_reads_a_bot_s_mind_only_with_open_hands():
    options = {"players": ["best", TwoRolls], "set": SHORT, "memory": 0.5}
    fair, seeing = (solve("pig", open_hands=each, **options) for each in (False, True))
    assert fair.low <= fair.payoffs[0] <= seeing.payoffs[0] + 1e-9 <= fair.high + 1e-9
    assert seeing.low is None


class Slugger(Character):
    def prepare(self):
        self.add_strength(35)
        self.set_weapon_element(Element.FIRE)
        self.set_armour_element(Element.WATER)

    def make_move(self, opponent):
        self.set_next_move_as_critical()
        if self.hp < 50:
            self.set_next_move_invulnerable()
        return random.choice([Move.ATTACK, Move.ATTACK, Move.SKILL, Move.BLOCK])


def test_a_contestant_in_plain_python_gets_the_answer_of_its_compiled_twin():
    small = {"hp": 12, "luck": 1}
    compiled, interpreted = (solve("codefest", players=[bot, "mystic"], set=small) for bot in ("brute", Slugger))
    assert interpreted.value == pytest.approx(compiled.value, abs=1e-12)


class Counter(Bot[Pig, Choice]):
    decisions: int

    def choose(self, view):
        self.decisions += 1
        return choice(view.pot > self.decisions % 7)


class Diarist(Bot[Pig, Choice]):
    def prepare(self):
        self.diary = []

    def choose(self, view):
        self.diary.append(view.pot)
        return choice(view.pot > 5)


class Late(Bot[Pig, Choice]):
    def choose(self, view):
        return choice(view.pot and view.turns > 1_000)


class LateInPython(Bot[Pig, Choice]):
    def choose(self, view):
        return choice(view.pot and int(str(view.turns)) > 1_000)


class Fractions(Bot[Pig, Choice]):
    def choose(self, view):
        return choice(view.pot and random.random() < 0.999)


class OwnGenerator(Bot[Pig, Choice]):
    def prepare(self):
        self.generator = np.random.default_rng()

    def choose(self, view):
        return choice(view.pot and self.generator.integers(2))


class Outside(Bot[Pig, Choice]):
    calls = iter(range(10**9))

    def choose(self, view):
        return choice(view.pot and next(Outside.calls) % 2)


@pytest.mark.parametrize(
    ("bot", "reason"),
    [
        (Counter, "what it remembers takes over 20,000 values"),
        (Diarist, "what it remembers grows past"),
        (Late, "it reads `turns`"),
        (LateInPython, "it reads `turns`"),
        (Fractions, "it draws fractions"),
        (OwnGenerator, "a random generator of its own"),
        (Outside, "answered differently"),
        ("mcts", "it searches"),
    ],
)
def test_a_bot_that_cannot_be_enumerated_is_refused_with_the_reason_and_a_way_on(bot, reason):
    with pytest.raises(InputError, match=f"{reason}.*\n.*rulewright simulate pig --players .*,random --set goal=12"):
        against_random(bot)


class CopycatInPython(Character):
    def make_move(self, opponent):
        return [Move.ATTACK, *opponent.moves][-1]


@pytest.mark.parametrize("bot", ["predictor", CopycatInPython])
def test_a_contestant_that_studies_past_moves_is_refused(bot):
    with pytest.raises(InputError, match="it reads `moves`"):
        solve("codefest", players=[bot, "mystic"])


class Clumsy(Bot[Pig, Choice]):
    def choose(self, view):
        return choice(12 // (view.pot - 7) > 0)


def test_a_bot_that_fails_in_any_position_is_shown_its_line():
    with pytest.raises(RulewrightError, match=r"clumsy failed(.|\n)*view.pot - 7(.|\n)*ZeroDivisionError"):
        against_random(Clumsy)


def test_best_meets_a_bot_that_it_cannot_foresee_as_it_would_the_best():
    variant, players = Request("pig", ["best", Late], set=SHORT).resolve()
    chance = Adviser(variant, seated(variant, players)).advise(variant.start(), 0)[0].chance
    assert chance == pytest.approx(solve("pig", set=SHORT).value)


def test_no_reply_to_the_equilibrium_does_better_than_its_value():
    variant, players = Request("pig", "best", set=SHORT).resolve()
    adviser, advised = Adviser(variant, seated(variant, players)), {}

    class Advised(Bot[Pig, Choice]):
        def choose(self, view):
            position = (*view.scores, view.pot, view.seat)
            if position not in advised:
                advised[position] = adviser.advise(view, view.seat)[0].action
            return advised[position]

    value = solve("pig", set=SHORT).value
    for seats in (["best", Advised], [Advised, "best"], [Advised, Advised]):
        assert solve("pig", players=seats, set=SHORT).value == pytest.approx(value, abs=1e-12)
