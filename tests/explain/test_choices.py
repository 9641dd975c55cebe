from rulewright import explain
from rulewright.lab.explain.explain import Reason


def uses(saved, name):
    return [event.turn for event in saved.events if (event.type, event.rule) == ("rule", name)]


def test_an_ability_that_was_never_used_is_accounted_for_in_every_turn(played):
    saved = next(each for seed in range(50) if not uses(each := played("chronicle", seed), "Mend"))

    account = explain(saved, rule="Mend")

    assert not account.acted and Reason.NEVER_ACTIVATED not in account.turns
    assert Reason.NOT_ITS_TURN in account.turns
    assert {Reason.PASSED_OVER, Reason.NO_TARGET, Reason.UNAFFORDABLE, Reason.COOLING} & set(account.turns)


def test_an_ability_is_said_to_be_cooling_in_its_owner_s_next_turn(played):
    games = (played("chronicle", seed) for seed in range(50))
    saved = next(each for each in games if uses(each, "Shatter") and uses(each, "Shatter")[0] < each.turns - 15)

    turn = explain(saved, rule="Shatter").turns[Reason.COOLING][0]

    assert turn > uses(saved, "Shatter")[0]
    assert explain(saved, rule="Shatter", turn=turn).summary.startswith(
        f"Shatter did not act in turn {turn}: it was cooling down."
    )
