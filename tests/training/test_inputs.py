"""What a network is shown of boards and hands."""

import pytest

from rulewright import Array, Game, Variant, size
from rulewright.players.learning.learner import new_model
from rulewright.players.learning.network import Network
from rulewright.players.learning.wiring import Wiring


class Still(Game[int]):
    menu_size = 1

    def apply(self, action):
        self.win(0)


class Arrays(Still):
    board: Array[Array[int]] = size(5, 5)

    def mark(self, row, column):
        self.board[row][column] = 1


class Lists(Still):
    board: list[list[int | None]] = size(9, 9)

    def start(self):
        self.board = [[None] * 5 for _ in range(5)]

    def mark(self, row, column):
        self.board[row][column] = 0


class Flat(Still):
    board: Array[bool] = size(25)

    def mark(self, row, column):
        self.board[5 * row + column] = True


class Dice(Still):
    faces: list[int] = size(5)


def shown(kind, change):
    """The rows that a position lights up, by their input's name."""
    variant = Variant(kind)
    wiring, game = Wiring(variant, new_model(variant), learn=True), variant.start()
    change(game)
    network = wiring.player(Network)()
    network._read(game, False)
    found = {}
    for row in network._found[: network._ends[0]]:
        start, name = max((start, name) for name, start in wiring.inputs.first_rows.items() if start <= row)
        found.setdefault(name, set()).add(row - start)
    return found


@pytest.mark.parametrize("kind", [Arrays, Lists, Flat])
def test_a_mark_on_a_board_shows_in_just_the_lines_and_blocks_that_hold_it(kind):
    patterns = {
        name.removeprefix("board for 0 ") for name in shown(kind, lambda game: game.mark(0, 4)) if " 0 " in name
    }

    assert patterns == {"across 0 1", "down 0 4", "rising 0 4", "block 0 3"}


def test_a_hand_is_also_shown_whole_in_any_order():
    def whole(*faces):
        return shown(Dice, lambda game: game.faces.extend(faces))["faces for 0[all]"]

    assert whole(2, 5, 2) == whole(5, 2, 2) != whole(5, 5, 2)
    assert len(whole(2, 2, 2, 5, 5)) == 1 + 3 and len(whole(1, 2, 3)) == 1
