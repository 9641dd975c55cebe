from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulewright import PlayError, Rule, Variant, simulate
from rulewright.engine.errors import DefinitionError
from rulewright.kerplop import HIT, Archer, Drawable, GamePiece, InteractionResult, King, Moveable, Param
from rulewright.kerplop.events import INTERACT
from rulewright.kerplop.testing import Trial
from rulewright.runner.players import Request, seated
from rulewright.runner.simulator import Simulator

MORE = Path(__file__).parents[2] / "examples" / "kerplop" / "more_pieces.py"


class Shield(Drawable):
    """Takes the first {charges} hits, and is then gone."""

    symbol = "O"
    overrides = HIT
    charges = Param(1)
    left: int

    def activate(self, player):
        self.left = self.charges

    def notify(self, event):
        event.cancel()
        self.left -= 1
        if self.left == 0:
            self.end()


class Cub(Archer):
    pass


class Den(GamePiece, Moveable):
    symbol = "N"
    born: int

    def interact(self, player):
        if self.distance(player) == 0 and self.game.on_board(player.square - 3):
            player.square -= 3
        return InteractionResult.NONE

    def move(self, player):
        if self.born < 2 and self.game.is_empty(self.square + 1):
            self.born += 1
            self.game.spawn(Cub, self.square + 1)


class Bat(Moveable):
    symbol = "v"

    def move(self, player):
        self.square += self.dice.choice((-2, 2))


OWN = Shield, Den, Bat


def test_a_piece_may_override_a_result_and_leave_the_level():
    trial = Trial("OA______", 7, include=OWN)
    assert (trial.land(4).player.hits, trial.row) == (0, "A_______")
    assert trial.land(3).player.hits == 1


def test_a_spawned_piece_first_acts_in_the_next_phase():
    trial = Trial("N_________", 9, include=OWN).land(9)
    assert (trial.piece(Cub).square, trial.piece(Cub).beat) == (1, 0)
    assert trial.land(4).results == ["hit"]


def test_a_subclass_with_no_symbol_of_its_own_replaces_nothing():
    assert type(Trial("A___", 3, include=OWN).piece(Archer)) is Archer


def test_a_piece_that_states_a_shipped_symbol_takes_it_over():
    class Usurper(King):
        symbol = "K"

        def interact(self, player):
            return InteractionResult.KILL

    assert Trial("K___", 3, include=[Usurper]).move(-1).outcome == "lost"


def test_a_rule_that_is_no_piece_hears_the_phases_too():
    class Curse(Rule):
        on = INTERACT

        def notify(self, event):
            event.target.hits += 1

    class Altar(Drawable):
        symbol = "+"

        def activate(self, player):
            self.queue.attach(Curse, player)

    assert Trial("+___", 3, include=[Altar]).move(-1).player.hits == 1


@pytest.fixture(scope="module")
def compiled():
    variant, players = Request("kerplop", "random", None, None, {"max_turns": 25}, (MORE, *OWN)).resolve()
    return Simulator(variant, seated(variant, players))


@given(
    layouts=st.lists(st.text("_____AGKDRWLFUS*H$BTXONv", min_size=4, max_size=30), min_size=1, max_size=3),
    seed=st.integers(0, 99),
)
def test_any_levels_play_the_same_compiled_and_interpreted(compiled, layouts, seed):
    variant = compiled.variant.with_setup({"levels": [{"layout": each, "start": seed % len(each)} for each in layouts]})
    tally = compiled.play(seed, 0, 4, variant)
    assert (compiled.engine, tally.redone) == ("compiled", 0)
    assert tally == Simulator(variant, compiled.players, interpreted=True).play(seed, 0, 4)


def answer_with_a_square(self, player):
    return self.square + 1


@pytest.mark.parametrize(
    ("bases", "body", "told"),
    [
        ((GamePiece,), {"symbol": "ZZ"}, "one visible character"),
        ((GamePiece,), {"symbol": "_"}, "one visible character"),
        ((GamePiece,), {"symbol": "Z", "move": lambda self, player: None}, "Add Moveable"),
        ((Moveable,), {"symbol": "Z", "interact": lambda self, player: None}, "Add GamePiece"),
        ((GamePiece,), {"symbol": "Z", "__annotations__": {"square": int}}, "declares `square`"),
        ((Moveable,), {"symbol": "Z", "move": answer_with_a_square}, "returns a value that nobody reads"),
    ],
)
def test_a_piece_that_could_not_work_is_refused_as_it_is_defined(bases, body, told):
    with pytest.raises(DefinitionError, match=told):
        type(GamePiece)("Wrong", bases, body | {"__module__": __name__})


class Hoard(GamePiece):
    symbol = "$"

    def interact(self, player):
        player.points += 2 * (self.distance(player) == 0)
        player.hits += 2 * (self.distance(player) == 1)
        return InteractionResult.NONE


@pytest.mark.parametrize(("square", "outcome"), [(0, "won"), (1, "lost"), (2, None)])
def test_counts_that_a_piece_changes_itself_end_the_level_too(square, outcome):
    trial = Trial("$___", start=3, include=[Hoard])
    trial.land(square)
    assert trial.outcome == outcome


class Penny(GamePiece):
    symbol = "o"

    def interact(self, player):
        self.end()
        return InteractionResult.GET_POINT


def test_a_piece_that_has_left_the_board_is_told_of_without_a_square():
    trial = Trial("o___", start=1, include=[Penny]).move(-1)
    assert [each.text for each in trial.events if each.type == "get point"] == ["Penny gives the player a point"]


class Silent(GamePiece):
    symbol = "Z"

    def interact(self, player):
        pass


class Catapult(Moveable):
    symbol = "Y"

    def move(self, player):
        player.square = 50


@pytest.mark.parametrize(
    ("layout", "told"), [("Z___", r"test_own_pieces.py.*Silent must give an InteractionResult"), ("Y___", "square 50")]
)
def test_a_piece_s_fault_is_named(layout, told):
    setup = {"levels": [{"layout": layout, "start": 2}]}
    with pytest.raises(PlayError, match=told):
        simulate("kerplop", setup=setup, include=[Silent, Catapult], games=1, interpreted=True, jobs=1)


def test_a_piece_s_numbers_are_parameters():
    variant = Variant("kerplop", include=OWN, set={"shield.charges": 3})
    assert variant.sentence(Shield) == "Takes the first 3 hits, and is then gone."
