"""The `random` AI, sentence by sentence."""

import pytest

from rulewright import simulate
from rulewright.chronicle import (
    ACTIVATE_ABILITY,
    ATTACK,
    BERSERKER,
    END,
    MAGE,
    MANA,
    MOVE,
    RAGE,
    WARP,
    Berserk,
    Stealthed,
)
from rulewright.chronicle.testing import HITS, MISSES, Scene, member
from rulewright.engine.world import Mode


@pytest.mark.parametrize(("face", "name"), [(1, "Attack"), (2, "Firebolt")])
def test_the_ai_picks_evenly_among_usable_abilities_attack_included(face, name):
    scene = Scene(red=[member(MAGE, at=(0, 0), mana=3)], blue=[member(at=(1, 0))])
    scene.let_ai_play(rolls=[face, MISSES])
    assert scene.told(ACTIVATE_ABILITY) == [f"red 1 used {name} on blue 1"]
    assert not scene.game.turn.is_open()


def test_the_ai_picks_the_target_with_the_shortest_walk_and_not_the_least_distance():
    scene = Scene(red=[member(at=(0, 0))], blue=[member(at=(2, 0)), member(at=(0, 3))], map=".#.\n.#.\n...\n...")
    scene.let_ai_play(rolls=[MISSES])
    assert (scene.actor.square, scene.told(ATTACK)) == ((0, 2), ["red 1 attacked blue 2"])


@pytest.mark.parametrize(("face", "square"), [(1, (2, 0)), (2, (0, 2))])
def test_the_ai_breaks_ties_at_random(face, square):
    scene = Scene(red=[member(at=(0, 0))], blue=[member(at=(3, 0)), member(at=(0, 3))])
    scene.let_ai_play(rolls=[face, MISSES])
    assert scene.actor.square == square


def test_with_no_unstealthed_target_the_ai_ends_its_turn():
    scene = Scene(red=[member(at=(0, 0))], blue=[member(at=(1, 0))])
    scene.characters[1].add(Stealthed)
    scene.let_ai_play(rolls=[])
    assert (scene.actor.square, scene.game.turn.is_open()) == ((0, 0), False)


def test_the_ai_walks_at_full_speed_even_when_already_in_range():
    scene = Scene(red=[member(MAGE, at=(0, 0))], blue=[member(at=(4, 0))])
    scene.let_ai_play(rolls=[2, MISSES])
    assert (scene.actor.square, len(scene.told(MOVE)), len(scene.told(ATTACK))) == ((3, 0), 1, 1)


def test_the_ai_uses_nothing_on_a_target_still_out_of_range():
    scene = Scene(red=[member(MAGE, at=(0, 0))], blue=[member(at=(8, 0))])
    scene.let_ai_play(rolls=[3])
    assert (scene.actor.square, scene.actor.amount(MANA), scene.game.turn.is_open()) == ((4, 0), 10, False)


def test_a_self_ability_involves_no_walk_and_even_a_free_one_ends_the_ais_turn():
    scene = Scene(red=[member(WARP, at=(0, 0))], blue=[member(at=(8, 0))])
    scene.let_ai_play(rolls=[3])
    assert (scene.actor.square, scene.actor.stealthed, scene.game.turn.is_open()) == ((0, 0), True, False)


def test_the_ai_arcs_to_the_nearest_second_target_with_ties_to_whoever_joined_first():
    foes = [member(at=at) for at in ((1, 0), (4, 0), (2, 1), (3, 0))]
    scene = Scene(red=[member(MAGE, at=(0, 0))], blue=foes)
    scene.let_ai_play(rolls=[3, HITS, 1, 1])
    assert [each.health for each in scene.characters[1:]] == [22, 31, 22, 31]


def test_the_ai_finds_its_way_through_the_longest_maze():
    rows = ["." * 30 if y % 2 == 0 else "#" * 29 + "." if y % 4 == 1 else "." + "#" * 29 for y in range(25)]
    scene = Scene(red=[member(at=(0, 0), stats={"speed": 400})], blue=[member(at=(29, 24))], map="\n".join(rows))
    scene.let_ai_play(rolls=[MISSES])
    assert scene.actor.square == (28, 24)


def test_a_berserk_character_is_taken_from_its_player_and_handed_back():
    scene = Scene(red=[member(BERSERKER, at=(0, 0), rage=9)], blue=[member(at=(2, 0))], map=".#.")
    game, seats = scene.game, []
    game.characters[0].gain(RAGE, 1)
    game.submit(0, END)
    for _ in range(5):
        game.step()
        seats.append(game.seat)
        game.submit(game.seat, END)
    assert seats == [1, 1, 1, 0, 1]


def test_enumerated_one_step_holds_at_most_one_turn_of_the_ai():
    scene = Scene(red=[member(at=(0, 0))], blue=[member(at=(2, 0))], map=".#.")
    game = scene.variant.start(mode=Mode(enumerated=True))
    for character in game.characters:
        character.add(Berserk)
    game.submit(0, END)
    game.step()
    game.list_options()
    assert (game.turns, list(game.options)) == (2, [0])


@pytest.mark.parametrize("players", ["random", "greedy,random"])
def test_the_bots_play_the_same_games_compiled_and_interpreted(players):
    fast, slow = (
        simulate("chronicle", players=players, games=12, seed=2, jobs=1, interpreted=way) for way in (False, True)
    )
    assert (fast.engine, fast.redone, fast.turns, fast.outcomes) == ("compiled", 0, slow.turns, slow.outcomes)


def test_a_walled_off_enemy_gives_unfinished():
    teams = [
        {"name": name, "members": [{"name": name, "roles": ["berserker"], "at": [x, 0]}]}
        for name, x in (("a", 0), ("b", 4))
    ]
    result = simulate("chronicle", setup={"map": "..#..", "teams": teams}, players="greedy,random", games=10, seed=1)
    assert (result.outcomes["unfinished"].count, result.mean_turns) == (10, 200)
