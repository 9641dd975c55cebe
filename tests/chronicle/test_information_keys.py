"""A team's information key tells apart only what that team has seen."""

import pytest

from rulewright.chronicle import (
    ACTIVATE_ABILITY,
    END,
    POWER,
    RANGER,
    SQUARE,
    WARP,
    ActiveAbility,
    PassiveAbility,
    Square,
    Thing,
    Vanish,
)
from rulewright.chronicle.rules.words import under_way
from rulewright.chronicle.testing import Scene, member
from rulewright.engine import control
from rulewright.engine.knowledge import information_key
from rulewright.engine.recording import Recorder, seen_from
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


class DigIn(Dig):
    def activate(self, character):
        character.put(Pit, self.square)
        character.boost(POWER, 1)


class Veto(PassiveAbility):
    def activate(self, character):
        self.queue.place(ACTIVATE_ABILITY, override=True)

    def notify(self, event):
        if self.game.ask(self.owner.team, [True, False], "Veto?"):
            event.cancel()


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


def dig_in(game, square):
    yield game.use(DigIn, at=square)


def plant(game, square):
    yield game.use(Plant, at=square)


@pytest.mark.parametrize(
    ("kit", "plan", "is_seen"),
    [
        ([WARP], vanish_and_walk, False),
        ([WARP], walk_and_vanish, True),
        ([RANGER, Dig], walk, False),
        ([Dig, Plant], dig, False),
        ([DigIn], dig_in, False),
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


def test_a_team_that_may_react_to_an_ability_is_not_told_where_it_lays_an_unseen_thing():
    variant = Scene(red=[member(Dig, at=(0, 0))], blue=[member(Veto, at=(8, 6))], include=[Pit]).variant
    known = set()
    for square in (Square(1, 0), Square(2, 2)):
        game, view = variant.empty(Mode(recalls=True)), variant.empty()
        events = Recorder(variant, game).events
        control.reset(game, 0)
        control.play_in_order(game, game.use(Dig, at=square))
        control.copy_view(view, game, 1)
        assert str(square) in under_way(game) and view.question.prompt == "Veto?"
        asked = information_key(game, 1), under_way(view), str(seen_from(1, events))
        control.play_in_order(game, False)
        assert [thing.square for thing in game.things()] == [square]
        known.add((asked, information_key(game, 1), str(seen_from(1, events))))
    assert len(known) == 1
