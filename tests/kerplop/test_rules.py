import math
from collections import Counter

import pytest

from rulewright import Variant, simulate
from rulewright.engine.errors import IllegalActionError
from rulewright.kerplop import MOVE, STEP, Archer, Door, Drawable, GamePiece, Guard, Move, Moveable, Room, Window
from rulewright.kerplop.levels import ORIGINAL
from rulewright.kerplop.testing import Trial

LEFT, STAY, RIGHT = 1, 2, 3
POINT, THROUGH, STUNG = 1, 46, 51
"""Faces of the Door's die."""


def test_the_original_game_has_two_levels():
    game = Variant("kerplop").start()
    assert [(level["layout"], level["start"]) for level in game.notes["levels"]] == [
        ("_A_____DRWD__G___K___", 4),
        ("KG_RD__D__R__G_______", 19),
    ]
    assert (game.level, game.player.square, game.max_turns) == (1, 4, 1000)


@pytest.mark.parametrize(("start", "legal"), [(0, {1, 2}), (1, {-1, 1, 2}), (2, {-2, -1, 1}), (3, {-2, -1})])
def test_the_player_moves_one_or_two_squares_and_stays_on_the_board(start, legal):
    trial = Trial("____", start)
    assert {move.value for move in Move if trial.game.accepts(0, move)} == legal
    with pytest.raises(IllegalActionError):
        trial.move(min({-2, -1, 1, 2} - legal))


def test_a_piece_can_be_jumped_over():
    trial = Trial("_K__", 0).move(2)
    assert (trial.player.square, trial.outcome) == (2, None)


def test_nothing_interacts_before_the_first_move():
    assert Trial("A___", 0).outcome is None


def test_the_king_clears_the_level_on_his_square_only():
    trial = Trial("__K_", 0)
    assert trial.move(1).results == []
    assert (trial.move(1).results, trial.outcome, trial.game.turns) == (["advance"], "won", 2)


@pytest.mark.parametrize(("square", "results"), [(5, ["kill"]), (4, ["hit"]), (8, ["hit"]), (2, ["hit"]), (9, [])])
def test_the_archer_kills_on_its_square_and_hits_within_three(square, results):
    assert Trial("_____A______", 11).land(square).results == results


def test_the_archer_s_reach_is_a_parameter():
    assert Trial("_____A______", 11, set={"archer.reach": 2}).land(8).results == []


@pytest.mark.parametrize(("player", "path"), [(19, [9, 10, 9, 10, 11, 10]), (0, [11, 10, 11, 10, 9, 10])])
def test_the_archer_paces_away_to_away_to_to(player, path):
    trial = Trial("_" * 10 + "A" + "_" * 9, player)
    assert [trial.land(player).piece(Archer).square for _ in path] == path


def test_the_archer_s_pattern_goes_on_when_it_is_blocked():
    trial = Trial("A_________", 9)
    assert [trial.land(9).piece(Archer).square for _ in range(3)] == [0, 1, 0]


@pytest.mark.parametrize(("square", "results"), [(2, ["kill"]), (1, ["hit"]), (3, ["hit"]), (4, [])])
def test_the_guard_kills_on_its_square_and_hits_beside_it(square, results):
    assert Trial("__G___", 5).land(square).results == results


def test_the_guard_goes_left_stays_or_goes_right_by_one_die():
    assert [Trial("__G___", 5).land(5, [face]).piece(Guard).square for face in (LEFT, STAY, RIGHT)] == [1, 2, 3]


@pytest.mark.parametrize(("layout", "after"), [("G_____", "G_____"), ("KG____", "KG____"), ("WG____", "G_____")])
def test_the_edge_and_game_pieces_block_a_move_and_a_window_does_not(layout, after):
    assert Trial(layout, 5).land(5, [LEFT]).row == after


def test_a_piece_may_step_onto_the_player_and_nothing_follows_until_the_player_moves():
    trial = Trial("G_____", 3).move(-2, [RIGHT])
    assert (trial.piece(Guard).square, trial.results, trial.outcome) == (1, ["hit"], None)


def test_pieces_move_one_after_another_in_the_order_in_which_they_started():
    assert Trial("GG_____", 6).land(6, [RIGHT, RIGHT]).row == "G_G____"
    assert Trial("_GG____", 6).land(6, [LEFT, LEFT]).row == "GG_____"


@pytest.mark.parametrize(
    ("symbol", "counts"),
    [("D", {"get point": 45, "advance": 5, "hit": 55}), ("R", {"hit": 20, "get point": 20, "kill": 5, "": 55})],
)
def test_doors_and_rooms_give_each_result_by_its_weight(symbol, counts):
    faces = range(1, sum(counts.values()) + 1)
    assert Counter("".join(Trial(f"_{symbol}__", 3).move(-2, [face]).results) for face in faces) == counts


@pytest.mark.parametrize("symbol", "DR")
def test_doors_and_rooms_reach_one_square_each_way(symbol):
    met = [bool(Trial(f"__{symbol}__", 0).land(square, [1] * (0 < square < 4)).results) for square in range(5)]
    assert met == [False, True, True, True, False]


def test_a_window_is_only_drawn():
    assert issubclass(Window, Drawable) and not issubclass(Window, GamePiece | Moveable)
    assert Trial("_W__", 0).move(1).results == []


def test_two_points_clear_a_level_and_two_hits_lose_the_game():
    assert Trial("D_D_", 0).move(1, [POINT, POINT]).outcome == "won"
    assert Trial("D_D_", 0).move(1, [STUNG, STUNG]).outcome == "lost"
    assert Trial("D_D_", 0).move(1, [POINT, STUNG]).outcome is None
    limits = {"points_to_advance": 3, "hits_to_die": 1}
    assert Trial("D_D_", 0, set=limits).move(1, [POINT, POINT]).outcome is None
    assert Trial("D___", 0, set=limits).move(1, [STUNG]).outcome == "lost"


def test_the_level_ends_at_once_with_no_further_piece_asked_or_moved():
    cleared, lost = Trial("_KG_", 0).move(1, []), Trial("_GK_", 0, set={"hits_to_die": 1}).move(2, [])
    assert (cleared.results, cleared.outcome) == (["advance"], "won")
    assert (lost.results, lost.outcome) == (["hit"], "lost")


def test_points_and_hits_start_again_on_each_level():
    levels = [{"layout": "D_D_", "start": 0}, {"layout": "K_____", "start": 5}]
    game = Variant("kerplop", setup={"levels": levels}).start(rolls=[POINT, STUNG, THROUGH])
    for move in (Move.STEP_RIGHT, Move.STEP_LEFT):
        game.submit(0, move)
        game.step()
    player = game.player
    assert (game.level, game.width, player.square, player.points, player.hits, game.over) == (2, 6, 5, 0, 0, False)


def test_a_game_that_reaches_max_turns_is_unfinished():
    assert Trial("____", 0, set={"max_turns": 2}).move(1).move(1).outcome == "unfinished"


@pytest.mark.parametrize(
    ("levels", "chance"), [(ORIGINAL[:1], 0.1659679039), (ORIGINAL[1:], 0.0066581814), (ORIGINAL, 0.0011050444)]
)
def test_random_play_wins_as_often_as_an_independent_calculation_says(levels, chance):
    games = 2_000_000
    result = simulate("kerplop", players="random", setup={"levels": list(levels)}, games=games, seed=1, jobs=1)
    assert result.engine == "compiled"
    assert abs(result.outcomes["won"].rate - chance) < 4 * math.sqrt(chance * (1 - chance) / games)


def test_a_pieces_text_gives_the_true_odds_of_its_weights():
    usual, changed = (Variant("kerplop", set=values) for values in ({}, {"door.hit": 0, "room.none": 5}))
    assert usual.sentence(Door) == "Within 1: a point 42.9%, next level 4.8%, a hit 52.4% (weights 45:5:55)."
    assert changed.sentence(Door) == "Within 1: a point 90%, next level 10%, a hit 0% (weights 45:5:0)."
    assert changed.sentence(Room) == "Within 1: a hit 40%, a point 40%, death 10%, nothing 10%."


@pytest.mark.parametrize(("cancelled", "beat"), [(MOVE, 0), (STEP, 1)])
def test_cancelling_the_movement_step_skips_every_move_and_cancelling_a_step_only_holds_the_piece(cancelled, beat):
    class Ice(Drawable):
        symbol, overrides = "I", cancelled

        def notify(self, event):
            event.cancel()

    trial = Trial("_I_____A_", start=0, include=[Ice]).move(1)
    assert (trial.row, trial.piece(Archer).beat) == ("_I_____A_", beat)
