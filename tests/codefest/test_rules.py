import pytest

from rulewright import Variant, simulate
from rulewright.codefest import Element, Move, Orders
from rulewright.engine import control
from rulewright.engine.recording import seen_from
from rulewright.runner.match import Match
from rulewright.runner.players import Player

ATTACK, SKILL, BLOCK = Move


def duel(rolls=(), preset=None, **values):
    return Variant("codefest", set=values, preset=preset).start(rolls=rolls)


def turn(game, first, second):
    game.submit(0, first)
    game.submit(1, second)
    game.step()
    return [fighter.hp for fighter in game.fighters]


@pytest.mark.parametrize(("winner", "loser"), [(ATTACK, SKILL), (SKILL, BLOCK), (BLOCK, ATTACK)])
def test_each_move_beats_one_and_strikes_with_its_own_attribute(winner, loser):
    strong = Orders(winner, strength=5, intellect=10, vitality=20)
    damage = {ATTACK: 7, SKILL: 12, BLOCK: 22}[winner]
    assert turn(duel([1]), strong, Orders(loser)) == [150, 150 - damage]
    assert turn(duel([1]), Orders(loser), strong) == [150 - damage, 150]


def test_equal_moves_deal_no_damage():
    assert turn(duel(), Orders(ATTACK, strength=35), Orders(ATTACK)) == [150, 150]


def test_damage_rounds_down_at_each_step():
    attack = Orders(ATTACK, strength=20, luck=5, weapon=Element.FIRE, critical=True)
    # (21 + 7 // 2) x 65% is 15, plus 1 is 16, and x 175% is 28.
    assert turn(duel([8]), attack, Orders(SKILL, armour=Element.AIR)) == [150, 122]


def test_the_element_table_is_made_of_parameters():
    attack, victim = Orders(ATTACK, strength=9, weapon=Element.WATER), Orders(SKILL, armour=Element.FIRE)
    assert turn(duel([1]), attack, victim) == [150, 129]
    assert turn(duel([1], water_on_fire=300), attack, victim) == [150, 119]


def test_invulnerability_stops_one_blow_and_then_is_used_up():
    game, shielded = duel([1, 1]), Orders(SKILL, invulnerable=True)
    assert turn(game, Orders(ATTACK), shielded) == [150, 150]
    assert turn(game, Orders(ATTACK), shielded) == [150, 148]


def test_points_are_spent_whatever_the_turn_s_result():
    game = duel()
    turn(game, Orders(BLOCK, critical=True, invulnerable=True), Orders(BLOCK))
    assert (game.fighters[0].criticals, game.fighters[0].invulnerabilities) == (1, 0)


@pytest.mark.parametrize(
    ("luck", "rolls", "preset", "left"),
    [(15, [], None, 0), (16, [51, 51], None, 0), (16, [50], None, 1), (16, [50, 50], "original", 2)],
)
def test_luck_above_20_brings_back_one_critical_half_the_time(luck, rolls, preset, left):
    game = duel(rolls, preset)
    for _ in range(2):
        turn(game, Orders(BLOCK, luck=luck, critical=True), Orders(BLOCK))
    assert game.fighters[0].criticals == left
    assert not game._world.script


@pytest.mark.parametrize(("preset", "over"), [(None, False), ("original", True)])
def test_at_exactly_0_hp_a_character_fights_on_except_in_the_original(preset, over):
    game = duel([1], preset, hp=2)
    assert turn(game, Orders(ATTACK), Orders(SKILL)) == [2, 0]
    assert game.over is over


@pytest.mark.parametrize("points", [(36, 0, 0, 0), (20, 16, 0, 0), (-1, 0, 0, 0), (2**62, 2**62, 2**62, 2**62)])
def test_orders_cannot_overspend(points):
    assert duel().accepts(0, Orders(ATTACK, 5, 10, 15, 5))
    assert not duel().accepts(0, Orders(ATTACK, *points))


@pytest.mark.parametrize(
    ("preset", "first", "turns"), [(None, 0.8962468557, 34.17893), ("original", 0.8855550889, 33.80896)]
)
def test_brute_beats_mystic_at_the_reference_rate(preset, first, turns):
    result = simulate("codefest", players="brute,mystic", preset=preset, games=1_000_000, seed=1)
    assert (result.engine, result.redone) == ("compiled", 0)
    assert result.outcomes["first"].rate == pytest.approx(first, abs=0.001)
    assert result.mean_turns == pytest.approx(turns, abs=0.04)


def test_gambler_beats_blocker_in_the_reference_number_of_turns():
    result = simulate("codefest", players="blocker,gambler", preset="original", games=200_000, seed=1)
    assert result.outcomes["second"].rate == 1
    assert result.mean_turns == pytest.approx(24.22423, abs=0.06)


def test_two_bots_that_never_hurt_each_other_end_unfinished():
    result = simulate("codefest", players="blocker,blocker", games=2, interpreted=True)
    assert (result.outcomes["unfinished"].count, result.mean_turns) == (2, 1000)


@pytest.mark.parametrize("players", ["predictor,gambler", "alchemist,brute"])
def test_the_learning_bots_beat_fixed_plans(players):
    result = simulate("codefest", players=players, games=2000, seed=1)
    assert (result.engine, result.redone) == ("compiled", 0)
    assert result.outcomes["first"].low > 0.7


def test_a_seat_learns_nothing_of_the_other_s_elements_points_or_orders():
    def known_to_first(secret):
        match = Match(Variant("codefest"), [Player("human", None)] * 2, seed=3)
        match.submit(0, Orders(BLOCK))
        match.submit(1, secret)
        match.step()
        view = match.view(0)
        cells = [view._world.cells[start : start + length].tolist() for start, length in control.state_runs(view)]
        return cells, match.game.observe(0), seen_from(0, match.events)

    busy = Orders(BLOCK, weapon=Element.FIRE, armour=Element.AIR, critical=True, invulnerable=True)
    assert known_to_first(busy) == known_to_first(Orders(BLOCK))
    assert known_to_first(Orders(BLOCK, luck=1)) != known_to_first(Orders(BLOCK))


def test_the_alchemist_reasons_from_the_table_that_is_in_force():
    def turns(**values):
        result = simulate("codefest", players="alchemist,blocker", games=500, seed=1, set=values)
        assert (result.engine, result.redone) == ("compiled", 0)
        return result.mean_turns

    assert turns(earth_on_neutral=500) < 0.5 * turns()


def test_the_full_menu_has_each_entry_of_the_short_one_with_every_pair_of_elements():
    short, full = (Variant("codefest", set={"full_menu": wide}).start() for wide in (0, 1))
    plain = {short.action_at(index) for index in range(short.menu_size)}
    pairs = [(weapon, armour) for weapon in Element for armour in Element]

    assert {full.action_at(index) for index in range(full.menu_size)} == {
        orders._replace(weapon=weapon, armour=armour) for orders in plain for weapon, armour in pairs
    }
