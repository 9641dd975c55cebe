"""Tests of the abilities in tactics.py."""

from pathlib import Path

from rulewright.chronicle import MANA, MOVE, SPEED, START_TURN, STEP, Attack, Crash, Square
from rulewright.chronicle.testing import HITS, MISSES, Scene, load_file, member

tactics = load_file(Path(__file__).with_name("tactics.py"))


def corridor(*kit, foe=(), at=4, **own):
    scene = Scene(
        red=[member(*kit, at=(0, 0), name="A", **own)], blue=[member(*foe, at=(at, 0), name="B")], map="........"
    )
    return scene, *scene.characters


def test_a_snare_stops_a_walk_that_would_have_passed_it():
    scene, trapper, foe = corridor(tactics.TRAPPER, at=5)
    scene.use(trapper, tactics.SetSnare, on=(3, 0))
    scene.walk(foe, (1, 0))
    assert (foe.square, foe.health, list(scene.game.things())) == ((3, 0), 23, [])
    assert scene.told(MOVE) == ["B moved to (3, 0)"]


def test_enemies_learn_nothing_of_a_snare():
    views = []
    for square in ((2, 0), (3, 0)):
        scene, trapper, _ = corridor(tactics.TRAPPER)
        scene.use(trapper, tactics.SetSnare, on=square)
        ours, theirs = (scene.variant.copy_of(scene.game, seat) for seat in (0, 1))
        assert ([thing.square for thing in ours.things()], list(theirs.things())) == ([square], [])
        views.append([(event.text, event.changes) for event in scene.events if event.visible_to(1)])
    assert views[0] == views[1]


def test_a_snare_spares_friends_and_outlives_its_owner():
    scene = Scene(red=[member(tactics.TRAPPER, at=(0, 0)), member(at=(0, 1))], blue=[member(at=(4, 0))])
    trapper, friend, foe = scene.characters
    scene.use(trapper, tactics.SetSnare, on=(2, 0))
    scene.walk(friend, (2, 0))
    scene.walk(friend, (2, 1))
    trapper.kill()
    scene.walk(foe, (2, 0))
    assert (friend.health, foe.health) == (31, 23)


def test_fire_burns_on_each_square_crossed_and_then_goes_out():
    scene, trapper, foe = corridor(tactics.TRAPPER, at=5)
    scene.use(trapper, tactics.Kindle, on=(3, 0))
    scene.walk(foe, (1, 0))
    assert (foe.square, foe.health) == ((1, 0), 31 - 3 * 3)
    for _ in range(3):
        assert len(list(scene.game.things())) == 3
        scene.next_turn_of(trapper)
    assert list(scene.game.things()) == []


def test_a_push_into_fire_burns_too():
    scene, warrior, foe = corridor(Crash, tactics.Kindle, at=1)
    scene.use(warrior, tactics.Kindle, on=(3, 0))
    scene.use(warrior, Crash, on=foe, rolls=[HITS, 1])
    assert (foe.square, foe.health) == ((2, 0), 31 - 3 - 3)


def test_one_stance_ends_the_other():
    scene, sentinel, _ = corridor(tactics.SENTINEL)
    seen = []
    for _ in range(3):
        scene.use(sentinel, tactics.ChangeStance)
        seen.append((type(sentinel.stance), sentinel.stat(SPEED), len(list(sentinel.statuses()))))
        scene.next_turn_of(sentinel)
    assert seen == [(tactics.Guarding, 2, 1), (tactics.Pressing, 4, 1), (tactics.Guarding, 2, 1)]


def test_a_guard_stops_an_enemy_who_tries_to_walk_past():
    scene = Scene(red=[member(tactics.SENTINEL, at=(2, 1))], blue=[member(at=(4, 0), name="B")], map=".....\n##.##")
    sentinel, foe = scene.characters
    scene.use(sentinel, tactics.ChangeStance)
    scene.walk(foe, (0, 0))
    assert (foe.square, scene.told(STEP)) == ((2, 0), ["B stepped to (3, 0)", "B stepped to (2, 0)"])
    assert scene.game.turn.may_act


def test_a_pressing_sentinel_strikes_whoever_walks_away_before_it_has_gone():
    scene, sentinel, foe = corridor(tactics.SENTINEL, at=1)
    sentinel.add(tactics.Pressing)
    scene.walk(foe, (4, 0), rolls=[HITS, 1])
    assert (foe.square, foe.health) == ((4, 0), 31 - 14)


def test_a_walker_who_is_cut_down_goes_no_further():
    scene, sentinel, foe = corridor(tactics.SENTINEL, at=1)
    sentinel.add(tactics.Pressing)
    foe.take_damage(30, tactics.STAB)
    scene.walk(foe, (4, 0), rolls=[HITS, 1])
    assert (foe.alive, foe.square, scene.game.is_free(foe.square)) == (False, (1, 0), True)


def test_a_role_may_have_several_resources():
    scene, mage, _ = corridor(tactics.CHRONOMANCER)
    scene.end_turn()
    assert [(mage.amount(each), mage.limit(each)) for each in (MANA, tactics.SAND)] == [(6, 6), (1, 4)]


def test_a_hastened_ally_has_an_extra_turn_and_keeps_its_own():
    scene = Scene(
        red=[member(tactics.CHRONOMANCER, at=(0, 0), name="A", sand=2), member(at=(0, 1), name="C")],
        blue=[member(at=(5, 0), name="B"), member(at=(5, 1), name="D")],
    )
    mage, friend, foe, _ = scene.characters
    scene.use(mage, tactics.Hasten, on=friend)
    scene.next_turn_of(foe)
    assert [told[0] for told in scene.told(START_TURN)] == ["A", "C", "C", "B"]


def test_an_interrupted_turn_goes_on_afterwards_with_what_it_had_left():
    scene, mage, foe = corridor(tactics.CHRONOMANCER, at=1)
    scene.end_turn()
    with scene.rolling([MISSES]):
        foe.use(Attack, mage)
    scene.walk(foe, (2, 0))
    assert (scene.actor, mage.amount(tactics.SAND)) == (mage, 0)
    scene.end_turn()
    turn = scene.game.turn
    assert (scene.actor, turn.may_walk, turn.may_act, foe.attacked) == (foe, False, True, True)


def test_a_rampart_blocks_until_it_crumbles():
    scene, mason, foe = corridor(tactics.MASON)
    scene.use(mason, tactics.RaiseRampart, on=(2, 0))
    for _ in range(3):
        scene.next_turn_of(foe)
        assert (scene.game.is_wall(Square(2, 0)), min(scene.walks())) == (True, (3, 0))
    scene.next_turn_of(foe)
    assert min(scene.walks()) == (1, 0)


def test_a_toppled_wall_is_floor_for_good():
    scene = Scene(red=[member(tactics.MASON, at=(0, 0))], blue=[member(at=(3, 0))], map="..#..")
    mason, foe = scene.characters
    scene.use(mason, tactics.Topple, on=(2, 0))
    scene.walk(foe, (1, 0))
    assert (foe.square, foe.health) == ((1, 0), 25)
