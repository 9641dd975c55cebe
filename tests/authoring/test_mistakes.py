"""Mistakes in how a game is declared, and ordinary Python that must mean the same compiled."""

from enum import IntEnum
from textwrap import indent
from typing import NamedTuple

import pytest

from rulewright import (
    Array,
    Entity,
    Game,
    Hidden,
    InputError,
    List,
    PerSeat,
    RulewrightError,
    Variant,
    play,
    simulate,
    size,
)
from rulewright.testing import act, check_game, start

GAME = """\
import random
from rulewright import *
from enum import IntEnum, StrEnum
class Size(IntEnum):
    SMALL, LARGE = 0, 1
class Suit(StrEnum):
    RED, BLACK = "red", "black"
class Token(Struct):
    place: int
class Mine(Game[int]):
    menu_size = 2
    def apply(self, action):
        self.act(action)
        self.win(0)
"""
FIRST_LINE = GAME.count("\n") + 1


def failure(tmp_path, declared, statement, interpreted):
    members = f"{declared}\ndef act(self, action):\n    {statement}\n"
    (tmp_path / "mine.py").write_text(GAME + indent(members, "    "))
    with pytest.raises(RulewrightError) as caught:
        simulate(tmp_path / "mine.py", games=20, seed=1, interpreted=interpreted)
    assert len(str(caught.value).splitlines()) < 10
    return str(caught.value)


@pytest.mark.parametrize(
    ("declared", "advice"),
    [
        ("dice: Array[int] = size(5)", "already has a `dice`"),
        ("turns: int", "already has a `turns`"),
        ("resolve = Param(3)", "already has a `resolve`"),
        ("def __init__(self): pass", "would never be called"),
        ("hand: list", "must say what it holds"),
        ("hand: tuple[int, ...]", "a list, set or dict of those"),
        ("hand: List[int]", "needs a size"),
        ("hand = size(3)", "needs a type"),
        ("hand: Array[int] = size(Param(3))", "fixed whole number"),
        ("odds = Param(0.5)", "count in percent"),
        ("odds = Param(5, least=10)", "is not from 10 to"),
        ("def allow(self, action): return action", "Did you mean `allows`?"),
        ("simultanous = True", "Did you mean `simultaneous`?"),
        ("def resolve(self): pass", "only if `simultaneous = True`"),
        ("def allows(self): return True", "def allows(self, action)"),
        ("seats = 1,", "must be a whole number"),
        ("max_turns = None", "must be a whole number"),
        ("fixed_rules = (Rule)", "a tuple of Rules"),
        ("scores: PerSeat[int] = [0, 0]", "every game would share"),
        ("owners = {}", "every game would share"),
    ],
)
def test_a_wrong_declaration_is_named_with_a_fix(tmp_path, declared, advice):
    message = failure(tmp_path, declared, "pass", interpreted=True)
    assert f"mine.py, line {FIRST_LINE}" in message
    assert advice in message


@pytest.mark.parametrize(
    ("member", "advice"),
    [
        ("def notfy(self, event): pass", "Did you mean `notify`?"),
        ("override = EventType('hit')", "Did you mean `overrides`?"),
        ("on = 'hit'", "takes an EventType"),
        ("def activate(self): pass", "def activate(self, character)"),
    ],
)
def test_a_rule_that_the_engine_would_pass_over_is_named(tmp_path, member, advice):
    message = failure(tmp_path, f"class Toll(Rule):\n    {member}", "pass", interpreted=True)
    assert f"mine.py, line {FIRST_LINE + 1}" in message
    assert advice in message


def test_names_like_the_engine_s_are_free_when_the_rules_use_them():
    class Neighbours(Game[int]):
        menu_size = 1
        symbols = ["x", "o"]

        def allow(self):
            self.win(1)

        def resolve(self):
            self.allow()

        def apply(self, action):
            self.resolve()

    assert play(Neighbours, players="random").outcome == "second"


def test_a_seat_below_0_is_no_seat():
    class Backwards(Game[int]):
        menu_size = 1

        def apply(self, action):
            self.seat -= 1
            if self.turns:
                self.tie()

    with pytest.raises(RulewrightError, match=r"test_mistakes\.py, line \d+: there is no seat -1"):
        play(Backwards, players="random")


@pytest.mark.parametrize(
    ("game", "options", "complaint"),
    [
        ("pig", {"games": 1e6}, "must be a whole number"),
        ("pig", {"seed": 1.5}, "must be a whole number"),
        ("pig", {"set": ["goal=3"]}, "given as a dict"),
        ("pig", {"players": [len, len]}, "a Bot class"),
        ("pig", {"include": "absent.py"}, "absent.py: there is no such file"),
        (Array, {}, "subclass of Game"),
    ],
)
def test_a_wrong_argument_in_python_is_named(game, options, complaint):
    with pytest.raises(InputError, match=complaint):
        simulate(game, **options)


def test_entities_without_names_are_told_apart():
    class Ship(Entity):
        hull: int

    class Fleets(Game[int]):
        menu_size = 1
        flagships: PerSeat[Ship]
        wrecks: Array[Ship] = size(2)

    game = start(Fleets)
    assert [str(ship) for ship in (*game.flagships, *game.wrecks)] == [
        "Ship (first)",
        "Ship (second)",
        "Ship 0",
        "Ship 1",
    ]


@pytest.mark.parametrize("interpreted", [False, True])
@pytest.mark.parametrize(
    ("declared", "statement", "advice"),
    [
        ("score: int = 0", "self.score += 1", "declare a field with no value"),
        ("", "self.coins = 1", "declare it in the class"),
        ("", "random.random()", "roll `self.dice`"),
        ("", "self.dice.chance(0.5)", "odds are whole numbers"),
        ("row: Array[int] = size(3)", "self.row.append(1)", "declare a List"),
        ("big: Size", "self.big = action", "Size(...) around it"),
        ("tokens: List[Token] = size(3)", "self.tokens.add(); self.tokens.pop()", "cannot leave its List"),
    ],
)
def test_a_wrong_statement_is_named_in_either_mode(tmp_path, declared, statement, advice, interpreted):
    message = failure(tmp_path, declared, statement, interpreted)
    assert f"mine.py, line {FIRST_LINE + 2}" in message
    assert advice.lower() in message.lower()


@pytest.mark.parametrize(
    ("declared", "statement", "advice"),
    [
        ("", "assert (action, 1) is (action, 1)", "use =="),
        ("hand: list[int]", "old = self.hand; self.hand = [1]; assert not old", "take a copy first"),
        ("hand: list[int]", "new = [1]; self.hand = new; new.append(2)", "change the field instead"),
        ("hand: list[int]; kept: list[int]", "self.kept = self.hand", "assign a copy"),
        ("", "odd = (n for n in range(action)); assert sum(odd) >= sum(odd)", "used already"),
    ],
)
def test_what_would_mean_something_else_compiled_is_refused(tmp_path, declared, statement, advice):
    message = failure(tmp_path, declared, statement, interpreted=False)
    assert f"mine.py, line {FIRST_LINE + 2}" in message
    assert advice in message


@pytest.mark.parametrize(
    ("declared", "statement", "advice"),
    [
        ("def allows(self, action): return self.dice.roll(6) > 0", "pass", "changes `dice`"),
        ("left: Scratch[int]; score: int", "self.score = self.left; self.left = 1", "earlier decision left in Scratch"),
    ],
)
def test_what_would_play_otherwise_compiled_is_found_before_any_game(tmp_path, declared, statement, advice):
    members = f"{declared}\ndef act(self, action):\n    {statement}\n"
    (tmp_path / "mine.py").write_text(GAME.replace("win(0)", "end_turn()") + indent(members, "    "))
    with pytest.raises(RulewrightError, match=rf"mine\.py, line {FIRST_LINE}: .*{advice}"):
        simulate(tmp_path / "mine.py")


@pytest.mark.parametrize("answer", ["1 // action", "False"])
@pytest.mark.parametrize("player", ["random", "mcts"])
def test_no_bot_is_blamed_when_the_rules_cannot_say_what_is_legal(tmp_path, answer, player):
    (tmp_path / "mine.py").write_text(f"{GAME}    def allows(self, action): return {answer}\n")
    with pytest.raises(RulewrightError, match=rf"(?s)^A rule failed.*mine\.py, line {FIRST_LINE}\b"):
        simulate(tmp_path / "mine.py", players=player, games=1, interpreted=True)


def test_a_game_with_no_menu_is_refused(tmp_path):
    (tmp_path / "mine.py").write_text(GAME.replace("menu_size = 2", ""))
    with pytest.raises(RulewrightError, match=r"mine\.py, line 10: .*menu_size"):
        play(tmp_path / "mine.py", players="random")


class Suit(IntEnum):
    CUPS, SWORDS = 0, 1


class Card(NamedTuple):
    rank: int
    suit: Suit


NEIGHBOURS = (1,), (0, 2), (0, 1, 3), (2,)


class Wander(Game[int]):
    menu_size = 4
    at: tuple[int, int]
    pile: List[Card] = size(8)
    top: Card | None
    hands: PerSeat[Hidden[List[Card]]] = size(8)
    counts: Array[Array[int]] = size(2, 2)

    def start(self):
        self.pile.extend(Card(rank, suit) for rank in range(-1, 3) for suit in Suit)

    def imagine(self, seat):
        pass

    def allows(self, action):
        return action in NEIGHBOURS[self.at[0]]

    def apply(self, action):
        self.at = action, self.at[0]
        if self.top is not None:
            self.hands[self.seat].insert(0, self.top)
            self.hands[self.seat].sort(reverse=action > 1)
            self.counts[self.seat][self.top.suit] += 1
        self.top = self.dice.take(self.pile) if action != 2 else None
        if not self.pile:
            self.win(self.counts[0] == self.counts[1])
        self.end_turn()


def test_tuples_optional_records_and_ragged_tables_mean_the_same_compiled():
    check_game(Wander, games=20)


def test_hidden_may_be_written_inside_per_seat():
    game = start(Wander)
    act(game, 1, 0, 1)
    view = Variant(Wander).copy_of(game, 0)
    assert ([len(hand) for hand in game.hands], [len(hand) for hand in view.hands]) == ([1, 1], [1, 0])
