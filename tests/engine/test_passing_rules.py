"""Rules that may be done as soon as they are activated, and finding the rules that wait for an event."""

import pytest

from rulewright import EventType, Game, InputError, Rule, Variant
from rulewright.chronicle import Encounter

BELL = EventType("bell")


class Brief(Rule):
    def activate(self, character):
        self.game.count += 1


class Wide(Rule):
    on = BELL
    first: int
    second: int


class Holds(Rule):
    def activate(self, character):
        self.queue.attach(Brief, holder=self)


class Bare(Game[int]):
    menu_size = 1
    content = (Brief, Wide, Holds)
    count: int


def kinds(game):
    return [type(rule) for rule in game.queue]


def test_a_rule_that_is_done_at_once_leaves_nothing_behind():
    game = Variant(Bare).start()
    assert not game.queue.run(game.queue.create(Brief))
    assert (game.count, len(game.queue._rows)) == (1, 0)


def test_a_rule_that_waits_or_holds_another_stays():
    game = Variant(Bare).start()
    assert game.queue.run(game.queue.create(Wide))
    assert game.queue.run(game.queue.create(Holds))
    assert kinds(game) == [Wide, Holds, Brief]


def test_listeners_are_the_rules_still_waiting():
    game = Variant(Bare).start()
    first, second = game.queue.attach(Wide), game.queue.attach(Wide)
    first.end()
    assert list(game.queue.listeners(BELL)) == [second]


def test_a_waiting_rule_can_move_into_the_middle_of_an_ended_one():
    game = Variant(Bare).start()
    ended = [game.queue.attach(Brief), game.queue.attach(Wide)]
    game.queue.attach(Wide).first = 10**6
    game.queue.attach(Wide).first = 10**6
    game.queue.attach(Wide)
    ended[0].end()
    game.queue.tidy()
    assert [rule.first for rule in game.queue.listeners(BELL)] == [0, 10**6, 10**6, 0]


def test_a_ready_setup_can_be_given_by_name():
    assert Variant(Encounter, setup="Crossroads").seats == 3
    with pytest.raises(InputError, match="Did you mean duel"):
        Variant(Encounter, setup="dual")
