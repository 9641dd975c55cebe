import inspect
import sys
from enum import Enum

import pytest

from rulewright import EventType, Game, Param, PlayError, Rule, Variant, explain
from rulewright.lab.explain.explain import Reason, rule_names, why_event, why_rule
from rulewright.runner.match import Match
from rulewright.runner.players import Player
from rulewright.runner.replays import Replay

KNOCK, RING, ECHO = EventType("knock", "a knock of {amount}"), EventType("ring"), EventType("echo")


class Act(Enum):
    WAIT = 0
    TAP = 1
    BANG = 2
    HIRE = 3
    RING = 4
    CRASH = 5


class Muffler(Rule):
    overrides = KNOCK

    def notify(self, event):
        if event.amount > 5:
            event.cancel()


class Butler(Rule):
    """Answers a knock of {loud} or more."""

    on = KNOCK
    loud = Param(2)

    def hears(self, event):
        return event.amount + self.dice.roll(1000) // 1001 >= self.loud

    def notify(self, event):
        if not self.hears(
            event,
        ):
            return
        self.game.answered += 1


class Bell(Rule):
    on = RING

    def notify(self, event):
        self.queue.publish(KNOCK, amount=9)


class Ghost(Rule):
    on = KNOCK


class Echo(Rule):
    on = ECHO

    def notify(self, event):
        if event.amount > 0:
            self.queue.publish(ECHO, amount=event.amount - 1)


class Thief(Rule):
    on = RING

    def notify(self, event):
        seen, faces = [], iter((1, 2, 3))
        for face in faces:
            seen.append(face)
        if self.dice.roll(1000) > 1000 or len(seen) != 3:
            self.game.answered = -1


class House(Game[Act]):
    seats = 1
    fixed_rules = Muffler, Bell, Echo, Thief
    content = (Ghost,)
    echoes = Param(0)
    answered: int

    def apply(self, action):
        if action is Act.HIRE:
            self.queue.attach(Butler)
        elif action is Act.RING:
            self.queue.publish(RING)
            self.queue.publish(ECHO, amount=self.echoes)
        elif action is Act.CRASH:
            self.queue.publish(KNOCK, amount=1 // self.echoes)
        elif action is not Act.WAIT:
            self.queue.publish(KNOCK, amount=1 if action is Act.TAP else 9)
        self.end_turn()


def house(*actions, **values):
    variant = Variant(House, set=values)
    match = Match(variant, [Player("human", None)], 1)
    for action in actions:
        match.submit(0, action)
        try:
            match.step()
        except PlayError:
            break
    return Replay.of(match), variant


def ask(rule, turn, *actions, **values):
    saved, variant = house(*actions, **values)
    account = why_rule(saved, rule, turn, variant)
    assert account.difference is None
    return account


def line_of(function, words):
    lines, first = inspect.getsourcelines(function)
    return first + next(number for number, line in enumerate(lines) if words in line)


def test_a_rule_that_acted_is_shown_with_what_it_changed():
    account = ask("butler", 2, Act.HIRE, Act.TAP, **{"butler.loud": 1})
    assert (account.acted, account.summary) == (True, "Butler acted in turn 2.")
    assert account.sentence == "Answers a knock of 1 or more."
    assert "answered 0 → 1" in account.reasons[0]


def test_a_rule_that_was_never_activated_says_when_it_is():
    (ghost,), (early,) = ask("Ghost", 1, Act.TAP).findings, ask("Butler", 1, Act.TAP, Act.WAIT, Act.HIRE).findings
    assert (ghost.reason, ghost.text) == (Reason.NEVER_ACTIVATED, "Ghost was never activated in this game.")
    assert early.reason is Reason.NEVER_ACTIVATED and "first in play in turn 3" in early.text


def test_a_base_class_points_to_the_rules_that_derive_from_it(played):
    assert "own names: Archer; Guard" in explain(played("kerplop"), rule="Moveable").reasons[0]


def test_a_rule_whose_event_did_not_happen_says_what_it_waited_for():
    account = ask("Butler", 2, Act.HIRE, Act.WAIT)
    assert [(each.reason, "`knock`" in each.text) for each in account.findings] == [(Reason.NO_SUCH_EVENT, True)]
    assert not account.acted


def test_a_rule_whose_event_was_cancelled_names_the_rule_that_cancelled_it():
    (finding,) = ask("Butler", 2, Act.HIRE, Act.BANG).findings
    assert (finding.reason, finding.cancelled_by) == (Reason.CANCELLED, "Muffler")
    assert '"a knock of 9"' in finding.text


def test_a_rule_whose_only_effect_was_cancelled_did_not_act():
    account = ask("Bell", 1, Act.RING)
    assert (account.acted, [each.cancelled_by for each in account.findings]) == (False, ["Muffler"])
    assert ask("Muffler", 1, Act.RING).acted


def test_a_rule_that_was_notified_shows_the_line_where_it_stopped_and_the_values_there():
    (finding,) = ask("Butler", 2, Act.HIRE, Act.TAP).findings
    assert (finding.reason, finding.stop.file) == (Reason.STOPPED, __file__)
    assert (finding.stop.line, finding.stop.result) == (line_of(Butler.notify, "if not"), "true")
    assert finding.stop.values == {"self.hears(event)": "false"}
    helper = next(step for step in finding.steps if step.line == line_of(Butler.hears, "return"))
    assert (helper.values["event.amount"], helper.values["self.loud"], helper.result) == ("1", "2", "false")


def test_looking_at_a_line_disturbs_neither_the_dice_nor_its_iterators():
    saved, variant = house(Act.RING)
    (finding,) = why_rule(saved, "Thief", 1, variant).findings
    assert finding.reason is Reason.STOPPED
    assert finding.stop.values["self.dice.roll(1000)"] == str(variant.start(1).dice.roll(1000))


def test_with_no_turn_each_turn_is_put_under_its_reason():
    account = ask("Butler", None, Act.WAIT, Act.HIRE, Act.TAP, Act.TAP, Act.TAP, Act.BANG)
    assert account.turns == {"cancelled": [6], "stopped": [3, 4, 5], "no such event": [2], "never activated": [1]}
    assert account.summary.startswith("Butler never acted: it was cancelled in turn 6; ")
    assert "in turns 3 to 5" in account.summary
    assert [(each.turn, each.stop is not None) for each in account.findings][:2] == [(6, False), (3, True)]


def test_the_deepest_chain_of_events_can_be_explained():
    saved, variant = house(Act.RING, echoes=1999)
    causes, account = why_event(saved, len(saved.events) - 1, variant), why_rule(saved, "Echo", 1, variant)
    assert (len(causes.chain), causes.chain[1].steps[0].values) == (4000, {"event.amount": "1"})
    assert (account.acted, len(account.findings), account.left_out) == (True, 40, 1960)
    assert account.findings[-1].reason is Reason.ACTED


def test_a_game_that_ended_in_a_fault_is_explained_up_to_there():
    saved, variant = house(Act.HIRE, Act.TAP, Act.CRASH)
    assert why_rule(saved, "Butler", 2, variant).difference is None
    assert "ZeroDivisionError" in why_rule(saved, "Butler", 3, variant).difference


def test_a_debugger_s_trace_function_is_put_back():
    def debugger(*_):
        return None

    outer = sys.gettrace()
    sys.settrace(debugger)
    try:
        ask("Butler", 2, Act.HIRE, Act.TAP)
        assert sys.gettrace() is debugger
    finally:
        sys.settrace(outer)


def first(played, game, wanted, **options):
    """The first game, and event of it, that is `wanted`."""
    games = (played(game, seed, **options) for seed in range(300))
    return next((saved, event) for saved in games for event in saved.events if wanted(saved.events, event))


def test_fury_gains_nothing_while_berserk_because_of_rage(played):
    saved, event = first(played, "chronicle", lambda all, e: e.rule == "Fury.Gain" and e.cancelled, setup="duel")
    finding = explain(saved, rule="Fury", turn=event.turn).findings[0]
    assert (finding.reason, finding.rule, finding.cancelled_by) == (Reason.CANCELLED, "Fury.Gain", "Rage.NoGain")


def test_an_ability_s_later_rule_is_never_activated_after_a_miss(played):
    saved, miss = first(played, "chronicle", lambda all, e: (e.rule, e.type) == ("Thunderbolt.Hit", "dodge"))
    (finding,) = [
        each
        for each in explain(saved, rule="thunderbolt.bolt", turn=miss.turn).findings
        if each.reason is not Reason.REFUSED
    ]
    assert finding.reason is Reason.NEVER_ACTIVATED and "no further than Thunderbolt.Hit" in finding.text
    assert finding.stop.values["character.roll_to_hit(self.target)"] == "false"


def test_an_ability_that_was_not_on_the_menu_shows_the_check_that_said_no(played):
    saved = played("chronicle", setup="duel", set={"thunderbolt.cost": 99})
    account = explain(saved, rule="Thunderbolt.Bolt", turn=1)
    assert account.summary.endswith("it was unaffordable. Thunderbolt.Cost said no to a choice.")
    refusal = next(each for each in account.findings if each.reason is Reason.REFUSED)
    assert refusal.stop.values["self.cost"] == "99"


def test_a_piece_that_was_not_asked_is_told_who_ended_the_level(played):
    setup = {"levels": [{"layout": "_KKG", "start": 0}]}
    (finding, *_) = explain(played("kerplop", setup=setup), rule="guard", turn=1).findings
    assert finding.reason is Reason.NOT_TOLD and "Guard on 3" in finding.text
    assert "no further than King on" in finding.text


@pytest.mark.parametrize("game", ["chronicle", "codefest", "kerplop", "pig"])
@pytest.mark.slow
def test_every_rule_of_every_game_is_explained_in_agreement_with_the_record(played, game):
    saved = played(game, 2, set={"max_turns": 12})
    variant = saved.variant()
    for name in rule_names(variant):
        account = why_rule(saved, name, None, variant)
        assert account.difference is None
        assert sorted(turn for turns in account.turns.values() for turn in turns) == list(range(1, saved.turns + 1))
        recorded = {event.turn for event in saved.events if event.type == "rule" and event.rule == name}
        if "." in name or game != "chronicle":
            assert recorded <= {*account.turns.get("acted", ()), *account.turns.get("cancelled", ())}
            assert not recorded & {*account.turns.get("stopped", ()), *account.turns.get("never activated", ())}
