"""Rules that may be done as soon as they are activated, and finding the rules that wait for an event."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulewright import EventType, Game, InputError, Rule, Variant
from rulewright.chronicle import Encounter
from rulewright.engine import control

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


class Sought(Rule):
    on, overrides, _sought = BELL, EventType("gong"), True


class Bare(Game[int]):
    menu_size = 1
    content = (Brief, Wide, Holds, Sought)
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


def test_each_chain_is_whole_when_rules_of_several_move_at_once():
    game = Variant(Bare).start()
    rules = [game.queue.attach(kind) for kind in (Wide, Sought, Wide, Sought, Sought, Wide, Sought)]
    for place in (1, 4):
        rules[place].end()
    game.queue.tidy()
    game.queue.attach(Wide)
    assert list(map(type, game.queue.listeners(BELL))) == [Wide, Wide, Sought, Wide, Sought, Wide]


def test_a_rule_that_began_to_wait_late_is_still_found_after_packing():
    game = Variant(Bare).start()
    old, ended, moved = (game.queue.attach(kind) for kind in (Sought, Brief, Wide))
    moved.first = 7
    game._running = old
    game.queue.place(BELL)
    ended.end()
    game.queue.tidy()
    assert [getattr(rule, "first", None) for rule in game.queue.listeners(BELL)] == [None, 7, None]
    assert game.queue._shuffled
    old.end()
    game.queue.tidy()
    assert ([rule.first for rule in game.queue.listeners(BELL)], game.queue._shuffled) == ([7], False)


@given(st.lists(st.lists(st.sampled_from([Brief, Wide, Holds, Sought]) | st.integers(0, 9), max_size=6), max_size=6))
def test_the_queue_is_the_same_cells_as_one_that_only_ever_had_what_is_left(steps):
    variant = Variant(Bare)
    game, fresh = variant.start(), variant.start()
    for step in steps:
        for change in step:
            outermost = [rule for rule in game.queue if rule.holder is None]
            if not isinstance(change, int):
                game.queue.attach(change)
            elif outermost:
                outermost[change % len(outermost)].end()
        game.queue.tidy()
    for rule in game.queue:
        if rule.holder is None:
            fresh.queue.attach(type(rule))
    fresh.count = game.count
    ours, theirs = (
        [each._world.cells[at : at + n].tolist() for at, n in control.position_runs(each)] for each in (game, fresh)
    )
    assert ours == theirs
    assert [type(rule) for rule in game.queue.sought()].count(Sought) == kinds(game).count(Sought)


def test_a_ready_setup_can_be_given_by_name():
    assert Variant(Encounter, setup="Crossroads").seats == 3
    with pytest.raises(InputError, match="Did you mean duel"):
        Variant(Encounter, setup="dual")
