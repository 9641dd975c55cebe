"""Rules attached while a game runs, in both modes."""

import sys
import threading
from contextlib import suppress

import pytest

from rulewright import OVERRIDE, Entity, EventType, Game, List, Param, PerSeat, PlayError, Rule, Variant, simulate, size
from rulewright.compiler import Routine
from rulewright.engine import control
from rulewright.engine.errors import RuleLoopError
from rulewright.engine.recording import Recorder

HIT, PING, PONG = EventType("hit"), EventType("ping"), EventType("pong")


class Unit(Entity):
    health: int


class Note(Rule):
    on = PING
    mark: int

    def notify(self, event):
        self.game.log.append(self.mark)


class Early(Note):
    on, overrides = (), PING


class Watcher(Note):
    on = OVERRIDE


class Veto(Rule):
    overrides = PING

    def notify(self, event):
        event.cancel()


class Double(Rule):
    overrides = HIT

    def notify(self, event):
        event.amount *= 2


class Once(Note):
    on = ()

    def activate(self, character):
        self.queue.place(PING, once=True)


class Breeder(Note):
    def notify(self, event):
        self.queue.attach(Note, self.owner).mark = self.mark + 1


class Echo(Note):
    def notify(self, event):
        self.queue.publish(PONG, self.owner)
        self.game.log.append(self.mark)


class Answer(Note):
    on = PONG


class Follower(Note):
    leader: Note | None

    def notify(self, event):
        self.game.log.append(-1 if self.leader is None else self.leader.mark)


class Thorns(Rule):
    on = HIT

    def notify(self, event):
        self.owner.health -= event.amount
        if self.owner.health > 0:
            self.queue.publish(HIT, event.source, self.owner, self.game.prick)


class Arena(Game[int]):
    menu_size = 1
    character_class = Unit
    content = (Note, Early, Watcher, Veto, Double, Once, Breeder, Echo, Answer, Follower)
    health, prick = Param(200), Param(1)
    units: PerSeat[Unit]
    log: List[int] = size(20)

    def add(self, kind, mark, seat=0):
        rule = self.queue.attach(kind, self.units[seat])
        rule.mark = mark
        return rule

    def ping(self, seat=0):
        return self.queue.publish(PING, self.units[seat])

    def apply(self, action):
        for unit in self.units:
            unit.health = self.health
            self.queue.attach(Thorns, unit)
        self.queue.publish(HIT, self.units[0], self.units[1], 1)
        self.win(1 if self.units[0].health <= 0 else 0)


def overrides_go_first_and_then_the_oldest(game):
    game.add(Note, 4)
    game.add(Early, 1)
    game.add(Watcher, 2)
    game.add(Note, 5)
    game.add(Early, 3)
    game.add(Note, 9, seat=1)
    game.ping()


def a_cancelled_event_reaches_nobody_else(game):
    game.add(Note, 9)
    game.add(Early, 1)
    game.queue.attach(Veto, game.units[0])
    game.add(Early, 9)
    game.log.append(7 if game.ping() else 2)


def an_override_changes_what_happens(game):
    game.queue.attach(Double, game.units[0])
    event = game.queue.begin(HIT, game.units[0], amount=3)
    if game.queue.permits(event):
        game.log.append(event.amount)
    game.queue.finish(event)


def a_once_only_event_for_anyone_is_delivered_once(game):
    game.add(Once, 1)
    game.ping(1)
    game.ping(0)


def an_event_placed_during_a_publication_waits_for_the_next(game):
    game.add(Breeder, 1)
    game.ping()
    game.log.append(1)
    game.ping()


def an_event_placed_by_an_effect_waits_for_the_next(game):
    event = game.queue.begin(PING, game.units[0])
    if game.queue.permits(event):
        game.add(Once, 2)
    game.queue.finish(event)
    game.log.append(1)
    game.ping()


def a_nested_publication_finishes_first(game):
    game.add(Echo, 2)
    game.add(Note, 3)
    game.add(Answer, 1)
    game.ping()


def a_rule_ends_with_its_holder_and_references_survive_packing(game):
    first = game.add(Note, 9)
    game.queue.attach(Note, game.units[0], holder=first).mark = 9
    second = game.add(Answer, 5)
    game.add(Follower, 0).leader = second
    game.add(Follower, 0).leader = first
    first.end()
    game.queue.tidy()
    game.ping()


LOGS = {
    overrides_go_first_and_then_the_oldest: [1, 2, 3, 4, 5],
    a_cancelled_event_reaches_nobody_else: [1, 2],
    an_override_changes_what_happens: [6],
    a_once_only_event_for_anyone_is_delivered_once: [1],
    an_event_placed_during_a_publication_waits_for_the_next: [1, 2],
    an_event_placed_by_an_effect_waits_for_the_next: [1, 2],
    a_nested_publication_finishes_first: [1, 2, 3],
    a_rule_ends_with_its_holder_and_references_survive_packing: [5, -1],
}


def run_one(game, scenes, wanted):
    for number, scene in enumerate(scenes):
        if number == wanted:
            scene(game)


@pytest.fixture(scope="module")
def compiled():
    return Routine(Variant(Arena).catalogue, run_one, tuple(LOGS), int)


@pytest.mark.parametrize("scene", LOGS, ids=lambda scene: scene.__name__)
def test_the_queue_s_rulings_hold_in_both_modes(scene, compiled):
    first, second = Variant(Arena).start(), Variant(Arena).start()
    scene(first)
    compiled(second._world.cells, list(LOGS).index(scene))
    assert list(first.log) == list(second.log) == LOGS[scene]


def position(game):
    return [game._world.cells[start : start + length].tolist() for start, length in control.position_runs(game)]


def test_equal_positions_are_equal_bytes_whatever_came_and_went():
    plain, busy = Variant(Arena).start(), Variant(Arena).start()
    plain.add(Note, 1)
    passing = busy.add(Answer, 7), busy.add(Note, 1), busy.add(Watcher, 8)
    assert position(plain) != position(busy)
    passing[0].end()
    passing[2].end()
    busy.queue.tidy()
    assert position(plain) == position(busy)


@pytest.mark.parametrize("interpreted", [False, True])
def test_a_long_chain_that_ends_is_allowed_to(interpreted):
    result = simulate(Arena, games=1, set={"health": 1000}, interpreted=interpreted)
    assert (result.outcomes["second"].count, result.redone) == (1, 0)


@pytest.mark.parametrize("interpreted", [False, True])
def test_a_chain_without_end_names_its_rules_and_is_never_scored(interpreted):
    with pytest.raises(PlayError, match=r"nest 2,000 deep.*loop: Thorns"):
        simulate(Arena, games=1, set={"prick": 0}, interpreted=interpreted)


@pytest.mark.parametrize("values", [{"prick": 0}, {"health": 1000}])
def test_a_deep_chain_leaves_the_recursion_limit_as_it_was(values):
    """Under a raised limit, later recursion through C would crash the process."""
    variant = Variant(Arena, set=values)
    variant.start()
    usual = sys.getrecursionlimit()
    with suppress(PlayError):
        simulate(Arena, games=1, set=values, interpreted=True)
    assert sys.getrecursionlimit() == usual

    def step_by_hand():
        game = variant.start()
        game.submit(0, 0)
        with suppress(RuleLoopError):
            game.step()

    thread = threading.Thread(target=step_by_hand)
    thread.start()
    thread.join()
    variant.start()
    assert sys.getrecursionlimit() == usual


def test_every_event_is_recorded_under_its_cause():
    variant = Variant(Arena, set={"health": 2})
    game = variant.empty()
    recorder = Recorder(variant, game)
    control.reset(game, 0)
    game.submit(0, 0)
    game.step()
    chain, event = [], recorder.events[-1]
    while event.parent is not None:
        chain.append((event.type, event.rule))
        event = recorder.events[event.parent]
    assert chain == [("rule", "Thorns"), ("hit", "Thorns")] * 2 + [("rule", "Thorns"), ("hit", None)]
    assert event.type == "decision"
    assert str(recorder.events[-1].changes[0]) == "units[first] health 1 → 0"
