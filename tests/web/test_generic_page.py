"""What the generic page makes of a game that has no page of its own."""

from enum import Enum
from pathlib import Path
from typing import NamedTuple

import pytest

from rulewright import Array, Game, Hidden, List, PerSeat, Variant, size
from rulewright.web import plain
from rulewright.web.plain import choices
from rulewright.web.plain.boards import board_in

EXAMPLES = Path(__file__).parents[2] / "examples"


def described(game, seed=1, **options):
    variant = Variant(game, **options)
    started = variant.start(seed)
    return plain.describe(variant, variant.copy_of(started, started.seat), started.seat, True)


def named(parts):
    return {part.name: part for part in parts}


class Step(NamedTuple):
    column: int
    by: int


class Pawns(Game[Step]):
    """Its board is by column and then by row, which no guess from the numbers would get right."""

    menu_size = 6
    board: Array[Array[int]] = size(3, 4)
    faces: Array[int] = size(2)

    def start(self):
        self.board[0][0] = self.board[2][0] = 1
        self.faces[0], self.faces[1] = 2, 5

    def action_at(self, index):
        return Step(index // 2, 1 + index % 2)

    def allows(self, action):
        return self.board[action.column][0] == 1

    def apply(self, action):
        self.board[action.column][0], self.board[action.column][action.by] = 0, 1
        self.win(0)


class Suit(Enum):
    CLUBS = 0
    HEARTS = 1


class Card(NamedTuple):
    rank: int
    suit: Suit


DECK = tuple(Card(rank, suit) for suit in Suit for rank in (1, 2))


class Trick(Game[int]):
    """Its actions are bare numbers, and after one it looks for the next seat that has a card."""

    menu_size = 4
    hands: Hidden[PerSeat[List[Card]]] = size(2)

    def start(self):
        self.hands[0].append(DECK[3])
        self.hands[1].append(DECK[0])

    def allows(self, action):
        return DECK[action] in self.hands[self.seat]

    def apply(self, action):
        self.hands[self.seat].remove(DECK[action])
        if self.turns:
            self.win(0)
        seat = self.seat
        while not self.over and not self.hands[seat]:
            seat = 1 - seat
        self.end_turn()


def test_a_move_is_tied_to_the_squares_that_it_really_changes():
    view = described(Pawns)
    assert view["paths"] == {
        option: [f"square {column} 0", f"square {column} {by}"]
        for option, column, by in ((0, 0, 1), (1, 0, 2), (4, 2, 1), (5, 2, 2))
    }
    assert (named(view["common"])["faces"].kind, named(view["common"])["faces"].content) == ("dice", [2, 5])


def test_a_number_is_tied_to_its_card_though_the_rules_would_search_the_view_for_ever():
    view = described(Trick)
    assert view["options"] == [[3, "rank 2 hearts"]] and view["paths"] == {3: ["card rank 2 hearts"]}
    assert [parts[0].kind for parts in view["seats"]] == ["cards", "hidden"]


def test_a_hand_is_cards_and_counts_have_their_labels():
    view = described(EXAMPLES / "bazaar/bazaar.py", set={"seats": 3})
    hand = {card.text for card in named(view["seats"][0])["hand"].content}
    assert {spot for (spot,) in view["paths"].values()} == {f"card {text}" for text in hand}
    assert named(view["common"])["played"].content[:2] == [("spice", "0"), ("silk", "0")]


def test_any_square_of_a_column_stands_for_it():
    view = described(EXAMPLES / "connect_four/connect_four.py", preset="small")
    assert view["paths"][2] == ["square 3 2"] and view["aliases"]["square 0 2"] == "square 3 2"


@pytest.mark.parametrize(
    ("picture", "rows", "across", "down", "rest"),
    [
        (". x .\n. . .\no . .\n1 2 3", [["", "x", ""], ["", "", ""], ["o", "", ""]], "123", "", ""),
        (
            "  a b c\n3 . x .\n2 . . .\n1 o . .\nx to move",
            [["", "x", ""], [""] * 3, ["o", "", ""]],
            "abc",
            "321",
            "x to move",
        ),
        ("1 2 3\n4 x 6\n7 8 9", [list("123"), list("4x6"), list("789")], "", "", ""),
        ("#.#\n.@.\n#.#", [["#", "", "#"], ["", "@", ""], ["#", "", "#"]], "", "", ""),
    ],
)
def test_a_picture_s_board_is_told_from_its_labels_and_captions(picture, rows, across, down, rest):
    board, caption = board_in(picture)
    assert (board.rows, board.across, board.down, caption) == (rows, list(across), list(down), rest)


def test_a_track_has_labels_on_both_sides_and_a_piece_moves_from_stack_to_stack():
    before, after = (
        board_in(f"7 8 9 10 11 12\n{row}\n. 5o . . . .\n6 5 4 3 2 1")[0] for row in ("2x . 3x . . .", "3x . 2x . . .")
    )
    assert (before.above[0], before.across[0], before.tones) == ("7", "6", {"2x": 0, "3x": 0, "5o": 1})
    assert choices._path(before.rows, after.rows) == [(0, 2), (0, 0)]


@pytest.mark.parametrize("picture", ["first 12\nsecond 30\npot 4", "x", "hand: Q♠ 2♥\ntrick: none", "\n\n\n"])
def test_other_pictures_are_left_as_text(picture):
    assert board_in(picture) is None
