from rulewright import Variant
from rulewright.engine.queue import ALTERED, OWN_SIDE
from rulewright.engine.rules import EventType
from rulewright.engine.world import Mode
from rulewright.runner.match import Match
from rulewright.runner.players import Request


def test_an_audit_posts_each_event_to_the_rule_that_raised_it():
    variant, players = Request("chronicle").resolve()
    match = Match(variant, players, seed=3, mode=Mode(audited=True)).run()
    types, posted = variant.catalogue.family(EventType), {}

    for posting in match.game._audit.postings:
        if posting.what >= 0 and (what := posting.what % OWN_SIDE) < ALTERED:
            key = variant.catalogue.kinds[posting.kind].__qualname__, types[what].name
            posted[key] = posted.get(key, 0) + posting.count

    raised = [(e.rule, e.type) for e in match.events if e.rule and e.type != "rule" and not e.cancelled]
    assert len(posted) > 10
    assert posted == {key: raised.count(key) for key in raised}


def test_an_untraced_audit_counts_events_and_keeps_no_digest():
    traced, untraced = (Variant("kerplop").start(mode=Mode(audited=True, traced=each))._audit for each in (True, False))

    assert sum(untraced.events) == sum(traced.events) > 0
    assert (untraced.trace, traced.trace != 0) == (0, True)
