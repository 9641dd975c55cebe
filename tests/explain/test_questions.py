from pathlib import Path

import pytest

from rulewright import Variant
from rulewright.engine.files import load_file
from rulewright.lab.explain.explain import rule_names, why_event, why_rule

ASKERS = load_file(Path(__file__).parents[1] / "questions" / "askers.py")


@pytest.mark.parametrize("name", ["Kuhn", "Fight", "Bids"])
def test_every_event_and_rule_of_a_game_that_asks_is_explained(played, name):
    variant, saved = Variant(getattr(ASKERS, name)), played(getattr(ASKERS, name), 3)

    for event in saved.events:
        causes = why_event(saved, event.id, variant)
        assert causes.difference is None and causes.chain[0].id == event.id
    for rule in rule_names(variant):
        account = why_rule(saved, rule, None, variant)
        assert account.difference is None and account.acted


def test_a_rule_s_lines_are_followed_through_its_questions(played):
    games = (played(ASKERS.Fight, seed) for seed in range(50))
    saved, blow = next((each, e) for each in games for e in each.events if (e.type, e.rule) == ("hit", "Parry"))

    causes = why_event(saved, blow.id, Variant(ASKERS.Fight))

    parry = next(cause for cause in causes.chain if cause.type == "rule")
    assert "Parry?" in parry.steps[0].source and any("Strike back" in step.source for step in parry.steps)
    assert len(causes.decisions) + sum(each.type == "decision" for each in causes.chain) >= 3


def test_an_answer_in_a_game_without_rules_shows_the_lines_that_it_led_to(played):
    saved = played(ASKERS.Kuhn, 3)
    last = [event for event in saved.events if event.type == "decision"][-1]

    (decision,) = why_event(saved, last.id, Variant(ASKERS.Kuhn)).chain

    assert any("self.reward(" in step.source for step in decision.steps)
