from array import array
from collections import deque
from enum import Enum

import pytest

from rulewright import Bot, Entity, EventType, Game, Hidden, List, PerSeat, Rule, Setup, Variant, simulate, size
from rulewright.compiler import Buffer, Routine
from rulewright.engine import control, knowledge, packing
from rulewright.engine.errors import DefinitionError
from rulewright.engine.fields import describe_position
from rulewright.engine.recording import seen_from
from rulewright.engine.world import Mode
from rulewright.runner import stepper
from rulewright.runner.match import Match
from rulewright.runner.players import Player
from rulewright.testing import act, check_game

RECALLING = Mode(recalls=True)
ENUMERATING = Mode(enumerated=True, recalls=True)


class Bet(Enum):
    FOLD, CALL, RAISE = range(3)


class Leduc(Game[Bet]):
    """It keeps no record of the betting, so only the keys can tell a raise and a call from a check, raise and call."""

    ranks, suits, rounds, most_raises, stakes = 3, 2, 2, 2, (2, 4)
    deck: Hidden[List[int]] = size(6)
    cards: Hidden[PerSeat[int]]
    board: int | None
    pot: PerSeat[int]
    raises: int
    acted: bool

    def start(self) -> None:
        self.deck.extend(range(self.ranks * self.suits))
        for seat in range(2):
            self.cards[seat], self.pot[seat] = self.dice.take(self.deck), 1

    def allows(self, action: Bet) -> bool:
        return self.raises > 0 if action is Bet.FOLD else action is Bet.CALL or self.raises < self.most_raises

    def apply(self, action: Bet) -> None:
        seat = self.seat
        self.end_turn()
        if action is Bet.FOLD:
            self.win(1 - seat)
            return
        self.pot[seat] = self.pot[1 - seat] + (action is Bet.RAISE) * self.stakes[self.board is not None]
        self.raises += action is Bet.RAISE
        if action is Bet.RAISE or not self.acted:
            self.acted = True
        elif self.board is None and self.rounds == 2:
            self.board, self.raises, self.acted, self.seat = self.dice.take(self.deck), 0, False, 0
        else:
            self.tie()


class Kuhn(Leduc):
    suits, rounds, most_raises = 1, 1, 1


def walk(game: Game, stack: list[int], keys: list[int]) -> int:
    """Lists the key of the seat to decide, at each decision of the whole tree."""
    width, top, found = game._catalogue.largest_state, 1, 0
    for _ in stepper.openings(game):
        packing.pack(game, stack, top * width)
        top += 1
    while top > 1:
        top -= 1
        packing.unpack(game, stack, top * width)
        packing.pack(game, stack, 0)
        keys[found], seat = knowledge.information_key(game, game.seat), game.seat
        found += 1
        for action in Bet:
            packing.unpack(game, stack, 0)
            if control.accepts(game, seat, action):
                control.submit(game, seat, action)
                for _ in stepper.successors(game, stack, 0):
                    if not game.over:
                        packing.pack(game, stack, top * width)
                        top += 1
    return found


def keys_of(game, *, compiled):
    variant = Variant(game)
    buffers = array("q", [0] * 100 * variant.catalogue.largest_state), array("q", [0] * 4_000)
    if compiled:
        routine = Routine(variant.catalogue, walk, Buffer("q"), Buffer("q"), mode=ENUMERATING)
        return buffers[1][: routine(variant.empty()._world.cells, *buffers)]
    return buffers[1][: walk(variant.empty(ENUMERATING), *buffers)]


def test_leduc_poker_has_936_information_sets():
    keys = keys_of(Leduc, compiled=True)

    assert (len(keys), len(set(keys))) == (3_780, 936)


def test_kuhn_poker_has_12_and_the_keys_are_the_same_compiled_and_interpreted():
    keys = keys_of(Kuhn, compiled=False)

    assert len(set(keys)) == 12
    assert keys == keys_of(Kuhn, compiled=True)


SHOW, PEEK, DRAW = EventType("show", "{amount}"), EventType("peek", private=True), EventType("draw", "A card is drawn")
STEP = EventType("step")


class Side(Entity):
    score: int

    def owning_seat(self) -> int:
        return self.game.sides.place_of(self)


class Trap(Rule[Side], hidden=True):
    on = STEP
    sprung: int

    def notify(self, event) -> None:
        self.sprung += 1


class Wager(Rule[Side]):
    guess: Hidden[int]


class Move(Enum):
    SHOWING, PEEKING, DRAWING, TURNING, TRAPPING, WAGERING, STEPPING, STOPPING = range(8)


class Parlour(Game[Move]):
    character_class = Side
    sides: PerSeat[Side]
    face_down: int

    def apply(self, action: Move) -> None:
        own, roll = self.sides[self.seat], self.dice.roll(2)
        if action.value < 3:
            self.queue.publish((SHOW, PEEK, DRAW)[action.value], own, amount=roll)
        elif action is Move.TURNING:
            self.face_down = roll
        elif action is Move.TRAPPING and roll == 1:
            self.queue.attach(Trap, own)
        elif action is Move.WAGERING:
            self.queue.attach(Wager, own).guess = roll
        elif action is Move.STEPPING:
            self.queue.publish(STEP, self.sides[0])
        elif action is Move.STOPPING:
            self.tie()
        self.end_turn()

    def conceal(self, seat: int) -> None:
        self.face_down *= seat

    def imagine(self, seat: int) -> None:
        pass


@pytest.mark.parametrize(
    ("move", "who_can_tell"),
    [
        (Move.SHOWING, [0, 1]),
        (Move.PEEKING, [0]),
        (Move.DRAWING, []),
        (Move.TURNING, [1]),
        (Move.TRAPPING, [0]),
        (Move.WAGERING, [0]),
    ],
)
def test_a_seat_s_key_holds_what_it_was_shown_and_nothing_else(move, who_can_tell):
    one, other = (Variant(Parlour).start(mode=RECALLING, rolls=[]) for _ in range(2))

    act(one, move, Move.STEPPING, rolls=[1, 1])
    act(other, move, Move.STEPPING, rolls=[2, 1])

    key = knowledge.information_key
    assert [seat for seat in range(2) if key(one, seat) != key(other, seat)] == who_can_tell


def test_a_secret_action_is_in_its_own_seat_s_key_alone():
    class Secretive(Parlour):
        secret_actions = True

    one, other = (Variant(Secretive).start(mode=RECALLING, rolls=[]) for _ in range(2))
    act(one, Move.TRAPPING, rolls=[2])
    act(other, Move.PEEKING, rolls=[2])

    assert knowledge.information_key(one, 0) != knowledge.information_key(other, 0)
    assert knowledge.information_key(one, 1) == knowledge.information_key(other, 1)
    assert knowledge.view_key(one, 0) == knowledge.view_key(other, 0)


def test_a_hidden_rule_is_in_no_view_or_recording_but_its_owner_s():
    match = Match(Variant(Parlour), [Player("human", None)] * 2, 0)
    match.game._world.script = deque([1, 1])
    for seat, move in enumerate((Move.TRAPPING, Move.STEPPING)):
        match.submit(seat, move)
        match.step()

    def told(seat):
        return f"{describe_position(match.view(seat), seat)} {seen_from(seat, match.events)}"

    assert "Trap sprung" in told(0) and "Trap" not in told(1)
    assert knowledge.information_key(match.view(1), 0) == 0 != knowledge.information_key(match.view(1), 1)
    check_game(Parlour, games=20)


class Hasher(Bot[Game, Move]):
    recalls = True

    def choose(self, view: Game) -> Move:
        return Move(knowledge.information_key(view, view.seat) % 8)


class HasherInPython(Hasher):
    def choose(self, view: Game) -> Move:
        return eval("Hasher.choose(self, view)")


def test_a_bot_that_recalls_reads_the_same_keys_however_it_is_run():
    ways = [(Hasher, False), (HasherInPython, False), (Hasher, True)]

    runs = [simulate(Parlour, players=[bot, "random"], games=60, seed=1, interpreted=way) for bot, way in ways]

    assert [run.engine for run in runs] == ["compiled", "mixed", "interpreted"]
    assert runs[0].turns == runs[1].turns == runs[2].turns > 120


def test_a_setup_field_cannot_be_hidden():
    class Vault(Game[Move]):
        code: Hidden[Setup[int]]

    with pytest.raises(DefinitionError, match=r"line \d+: code cannot be Hidden: every seat is given the whole setup"):
        Variant(Vault)
