import pytest

from rulewright import InputError, explain
from rulewright.lab.explain.explain import why_event
from rulewright.runner.watchdog import for_at_most


def test_a_berserker_s_death_is_traced_to_the_end_of_its_turn(burnout):
    causes = explain(burnout, event="Ash died")
    assert [cause.rule if cause.type == "rule" else cause.type for cause in causes.chain][:8] == [
        "death",
        "max health falls",
        "Boost",
        "lose status",
        "Rage.Empties",
        "lose rage",
        "Rage.Drains",
        "end turn",
    ]
    fall, boost, drains = causes.chain[1], causes.chain[2], causes.chain[6]
    assert causes.summary.startswith("Ash died < Ash's maximum health fell by 12 < ")
    assert [(each.what, each.after) for each in fall.changes] == [("Ash max health", "31"), ("Ash health", "0")]
    assert boost.held_by == "Rage.Might"
    assert drains.steps[-1].values == {"self.owner.attacked": "false", "self.idle_drain": "4"}
    assert causes.difference is None


def test_bookkeeping_is_left_out_and_the_outcome_has_its_own_name(burnout, played):
    changes = [str(change) for saved in (burnout, played("chronicle")) for e in saved.events for change in e.changes]
    assert {each for each in changes if "ended" in each} - {"Cooling in play → ended"} == {
        "Aegis.Wards in play → ended"
    }
    assert "outcome playing → blue" in changes or "outcome playing → red" in changes
    chain = explain(burnout, event="damage").chain
    ability = next(cause for cause in chain if cause.type == "rule" and "." not in cause.rule)
    assert (ability.steps, bool(chain[chain.index(ability) - 1].steps)) == ([], True)


def test_a_decision_from_an_earlier_turn_is_no_cause(burnout):
    for event in burnout.events:
        chain = why_event(burnout, event.id).chain
        assert all(cause.turn == event.turn for cause in chain if cause.type == "decision")
    assert any(e.parent is not None and burnout.events[e.parent].turn < e.turn for e in burnout.events)


def test_what_happens_as_a_game_ends_belongs_to_its_last_turn(played):
    for game in ("codefest", "chronicle", "kerplop", "pig"):
        saved = played(game)
        assert saved.events[-1].turn == saved.turns
        assert [event.turn for event in saved.events] == sorted(event.turn for event in saved.events)


def test_both_simultaneous_decisions_are_shown(played):
    saved = played("codefest")
    causes = explain(saved, event=saved.events[-1].id)
    decided = [each for each in (*causes.decisions, *causes.chain) if each.type == "decision"]
    assert [each.text.partition(":")[0] for each in decided] == ["first", "second"]


def test_a_game_without_rules_shows_the_lines_of_apply_with_the_roll_that_was_made(played):
    saved = played("pig")
    rolls = [event for event in saved.events if "roll" in event.text and event.changes][:5]
    for event in rolls:
        face = next(step.result for step in explain(saved, event=event.id).chain[0].steps if "roll(6)" in step.source)
        before, after = int(event.changes[0].before), int(event.changes[0].after)
        assert after == (0 if face == "1" else before + int(face))
    assert len(rolls) == 5


def test_an_event_s_direct_effects_are_listed(burnout):
    lost = max(event.id for event in burnout.events if event.type == "lose rage")
    assert [each.rule for each in why_event(burnout, lost).effects] == ["Rage.Empties"]


@pytest.mark.parametrize(
    ("question", "told"),
    [
        ({}, "Ask one question"),
        ({"event": 1, "rule": "Rage"}, "Ask one question"),
        ({"event": 1, "turn": 1}, "--turn goes with --rule"),
        ({"event": -1}, "no event -1: this replay has the events 0 to"),
        ({"event": "9" * 5000}, "no event 999"),
        ({"event": "Ash flew"}, "No event's text holds 'Ash flew'"),
        ({"event": " "}, "No event's text"),
        ({"rule": "Rage.Drain"}, "Did you mean Rage.Drains"),
        ({"rule": "cost"}, "Several rules are called 'cost': .*Thunderbolt.Cost"),
        ({"rule": "Rage", "turn": 0}, "no turn 0: this replay has the turns 1 to"),
        ({"rule": "Rage", "turn": 999}, "no turn 999"),
    ],
)
def test_a_bad_question_is_refused_with_its_cause(burnout, question, told):
    with pytest.raises(InputError, match=told):
        explain(burnout, **question)


def test_a_death_by_bleeding_is_traced_to_the_gut_that_made_the_wound(played):
    games = (played("chronicle", seed, setup="duel") for seed in range(200))
    saved, death = next(
        (saved, event)
        for saved in games
        for event in saved.events
        if event.type == "death" and "Gut.Bleeds" in why_event(saved, event.id).summary
    )

    chain = explain(saved, event=death.id).chain

    bleeds, cut = (next(c for c in chain if (c.type, c.rule) == ("rule", name)) for name in ("Gut.Bleeds", "Gut.Cut"))
    assert bleeds.since.id == chain[chain.index(cut) - 1].id and "wounded" in bleeds.since.text.lower()
    assert cut.turn < death.turn and chain[-1].type == "decision" and "Gut" in chain[-1].text
    assert any("weapon_attack" in step.source for step in cut.steps)


def test_lines_can_still_be_traced_after_work_with_a_time_limit(played):
    for_at_most(10, lambda: None)

    assert explain(played("pig"), event=0).chain[0].steps
