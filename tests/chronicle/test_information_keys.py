"""A team's information key tells apart only what that team has seen."""

import pytest

from rulewright.chronicle import END, RANGER, SQUARE, WARP, ActiveAbility, Square, Thing, Vanish
from rulewright.chronicle.testing import Scene, member
from rulewright.engine import control
from rulewright.engine.knowledge import information_key
from rulewright.engine.world import Mode


class Pit(Thing):
    unseen = True


class Flag(Thing):
    pass


class Dig(ActiveAbility):
    targets, reach = SQUARE, 4

    def activate(self, character):
        character.put(Pit, self.square)


class Plant(Dig):
    def activate(self, character):
        character.put(Flag, self.square)


def walk(game, square):
    yield game.walk(*square)


def vanish_and_walk(game, square):
    yield game.use(Vanish)
    yield game.walk(*square)
    yield END


def walk_and_vanish(game, square):
    yield game.walk(*square)
    yield game.use(Vanish)


def dig(game, square):
    yield game.use(Dig, at=square)


def plant(game, square):
    yield game.use(Plant, at=square)


@pytest.mark.parametrize(
    ("kit", "plan", "is_seen"),
    [
        ([WARP], vanish_and_walk, False),
        ([WARP], walk_and_vanish, True),
        ([RANGER, Dig], walk, False),
        ([Dig, Plant], dig, False),
        ([Dig, Plant], plant, True),
    ],
)
def test_an_enemys_key_depends_on_a_square_only_if_it_was_seen(kit, plan, is_seen):
    variant = Scene(red=[member(*kit, at=(0, 0))], blue=[member(at=(8, 6))], include=[Pit, Flag]).variant
    ours, theirs = set(), set()
    for square in (Square(1, 0), Square(2, 2)):
        game = variant.start(mode=Mode(recalls=True))
        for action in plan(game, square):
            control.play_in_order(game, action)
        ours.add(information_key(game, 0))
        theirs.add(information_key(game, 1))
    assert (len(ours), len(theirs)) == (2, 2 if is_seen else 1)
