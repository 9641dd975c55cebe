"""What must hold in any encounter, tried on random maps with random mixes of roles, a designer's included."""

import os
import random
from functools import cache
from itertools import islice
from pathlib import Path

import pytest

from rulewright import Variant
from rulewright.chronicle import (
    END,
    GREATAXE,
    HEALTH,
    MANA,
    RAGE,
    SECONDS,
    UNARMED,
    Action,
    Encounter,
    Firebolt,
    Ire,
    Role,
    Rule,
    Stamina,
    Status,
    Weapon,
)
from rulewright.chronicle.rules.ai import improvise
from rulewright.compiler import FaultError, Routine
from rulewright.engine import control
from rulewright.engine.dice import stream
from rulewright.engine.files import load_file
from rulewright.engine.world import Mode
from rulewright.runner.match import Match
from rulewright.runner.players import find_player

HERE = Path(__file__).parent
COMPILED, INTERPRETED = 2_000, int(os.environ.get("CHRONICLE_INTERPRETED", 40))
AUDITED = Mode(audited=True)
more = load_file(HERE.parent.parent / "examples" / "chronicle" / "more_roles.py")
tactics = load_file(HERE.parent.parent / "examples" / "chronicle" / "tactics.py")
plain = load_file(HERE / "designs" / "plain_rules.py")
tricks = load_file(HERE / "designs" / "tricks.py")
RAGER = Role("rager", plain.Rage, plain.Fury, weapon=GREATAXE, resource=RAGE)
Banner = more.Banner


@cache
def base():
    include = more, tactics, tricks, plain.STORMCALLER, RAGER
    return Variant(Encounter, include=include, set={"max_rounds": 15, "stand_off": 13}).with_extras()


def random_kit(dice):
    """A weapon or shield, something to wear and an ability that no role has, each half of the time."""
    every = base().catalogue.family(Weapon)
    items = [[item.name for item in every if isinstance(item, Weapon) == held] for held in (True, False)]
    abilities = ["Innovation", "Mana Tide", "Life Siphon", "Daze", "Focus", "Inspiration"]
    return {
        "equipment": [dice.choice(names) for names in items if dice.random() < 0.5],
        "abilities": dice.sample(abilities, dice.randint(0, 1)),
    }


def random_encounter(seed):
    dice, roles = random.Random(seed), base().template.lineup_choices()
    width, height = (30, 25) if seed % 100 == 99 else (dice.randint(4, 12), dice.randint(4, 8))
    squares = dice.sample([(x, y) for x in range(width) for y in range(height)], width * height)
    count = dice.randint(2, 4)
    teams = [
        {
            "name": f"team {team}",
            "members": [
                {
                    "name": f"member {team}{number}",
                    "roles": dice.sample(roles, dice.choice((1, 1, 2, 2, 3, 4))),
                    "at": list(squares.pop()),
                    "stats": {dice.choice(("strength", "agility", "intellect", "will", "speed")): dice.randint(0, 12)},
                    **random_kit(dice),
                }
                for number in range(32 // count if width == 30 else dice.randint(1, 3))
            ],
        }
        for team in range(count)
    ]
    walls = set(squares[: dice.randint(0, len(squares) // 3)])
    rows = ["".join("#" if (x, y) in walls else "." for x in range(width)) for y in range(height)]
    return base().with_setup({"map": "\n".join(rows), "teams": teams})


def check_ranges(game):
    for character in game.characters:
        assert 0 <= character.health <= character.max_health == 1 + 3 * character.stat(HEALTH)
        assert character.alive == (character.health > 0)
        for resource in (MANA, RAGE, SECONDS):
            assert 0 <= character.amount(resource) <= character.limit(resource)
        if character.alive:
            assert game.occupant(character.square) is character
            assert game.is_floor(character.square)
            assert not game.is_free(character.square)


def check_that_statuses_leave_no_trace(game):
    for character in game.characters:
        character.forget(Banner)
        character.remove(Status)
        character.take_off(character.armor)
        character.take_off(character.accessory)
        character.stowed.clear()
        character.disarm()
        character.disarm()
        assert character.weapon is UNARMED
    for character in game.characters:
        character.remove(Status)  # Those that the deaths above have brought about.
    changes_for_good = any(opening.ability is Ire or opening.ability is Stamina for opening in game._openings)
    for first in game._roster:
        character = game.characters[first.number]
        for index in range(len(first.stats)):
            assert changes_for_good or character.stats[index] == first.stats[index]
        assert character.team == first.team
        for ability in game.abilities:
            assert character.knows(ability) == first.knows(ability)
        assert not character.ai
        assert not character.stealthed


def play_checked(game, seed):
    """Half of the decisions are the AI's, and half are any entry of the menu. Returns a digest of every event."""
    control.reset(game, stream(seed, 0, 0))
    game._audit.trace = 0
    while not game.over:
        game.list_options()
        action = game.action_at(game.dice.choice(game.options))
        game.submit(game.seat, improvise(game.turn, game.dice) if game.dice.chance(50) else action)
        game.step()
        check_ranges(game)
    check_that_statuses_leave_no_trace(game)
    return game._audit.trace


def position(game):
    return [game._world.cells[start : start + length].tolist() for start, length in control.position_runs(game)]


@pytest.mark.slow
def test_thousands_of_encounters_keep_their_numbers_in_range_and_play_alike_compiled_and_interpreted():
    compiled, game = Routine(base().catalogue, play_checked, int, mode=AUDITED), base().empty(AUDITED)
    for seed in range(COMPILED):
        variant = random_encounter(seed)
        variant.install(game._world.cells)
        try:
            trace = compiled(game._world.cells, seed)
        except FaultError:
            play_checked(variant.empty(), seed)  # For its traceback.
            raise
        if seed < INTERPRETED:
            interpreted = variant.empty(AUDITED)
            assert (play_checked(interpreted, seed), position(interpreted)) == (trace, position(game)), seed
    catalogue = base().catalogue
    written = [rule for rule in catalogue.subclasses(Rule) if rule._written_in not in (None, rule)]
    assert [rule for rule in written if not game._audit.called[catalogue.number(rule)]] == [], "every rule had its turn"


def some_decisions(seed, players):
    variant = random_encounter(seed)
    match = Match(variant, [find_player(variant, players)] * variant.seats, seed, recorder=None)
    while not match.game.over and len(match.actions) < 25:
        yield variant, match.game
        match.step()


@pytest.mark.parametrize("seed", range(4))
def test_the_menu_lists_exactly_what_is_allowed(seed):
    for _, game in islice(some_decisions(seed, "random"), 0, None, 8):
        game.list_options()
        assert list(game.options) == [index for index in range(game.menu_size) if game.allows(game.action_at(index))]


def test_a_seats_copy_has_the_real_games_menu_and_trusted_bots_choose_alike_in_both():
    hidden = 0
    for seed in range(14):
        for variant, game in some_decisions(seed, "random"):
            if game.turn.unseen():
                hidden += 1
                copy, choices = variant.copy_of(game, game.seat), []
                for view in (game, copy):
                    view.list_options()
                    choices.append([list(view.options)])
                    for kind in (each for each in Encounter.bots if each.trusted):
                        bot = kind()
                        bot.dice = variant.empty().dice
                        choices[-1].append(bot.choose(view))
                assert choices[0] == choices[1]
                copy.imagine(game.seat)
                check_ranges(copy)
    assert hidden > 30


@pytest.mark.parametrize("seed", range(3))
def test_a_copied_state_plays_on_without_touching_the_original(seed):
    variant, game = next(islice(some_decisions(seed, "random"), 3, None))
    before, copy = position(game), variant.copy_of(game)
    for each in (copy, game):
        assert position(game) == before
        while not each.over:
            each.submit(each.seat, improvise(each.turn, each.dice))
            each.step()
    assert position(copy) == position(game) != before


def test_the_same_position_reached_in_two_ways_is_the_same_cells():
    variant = Variant(Encounter, setup="duel")
    idle, busy = variant.start(), variant.start(rolls=[1])
    for game, actions in ((idle, [END] * 2), (busy, [Action(2, 2), END, Action(4, 2), END])):
        for action in actions:
            game.submit(game.seat, action)
            game.step()
    _mage, berserker = busy.characters
    there_and_back = [busy.use(Firebolt, berserker), END, Action(0, 0), END, Action(4, 4), END]
    for action in there_and_back:
        busy.submit(busy.seat, action)
        busy.step()
    assert position(busy) == position(idle)
