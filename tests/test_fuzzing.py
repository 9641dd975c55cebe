"""Damages real setups and replays at random. FUZZ_EXAMPLES=20000 makes it a long search."""

import copy
import datetime
import json
import os
import tomllib
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rulewright
from rulewright import InputError, Variant
from rulewright.runner.match import Match
from rulewright.runner.players import Request, seated
from rulewright.runner.replays import Replay

SEARCH = settings(max_examples=int(os.environ.get("FUZZ_EXAMPLES", 60)))
EDGES = -1, 0, 1, 2, 31, 32, 63, 64, 10_000, 10**9, 2**31, 2**63 - 1, 2**63, -(2**63), 10**30
LEAVES = st.sampled_from(EDGES) | st.integers(-3, 40) | st.booleans() | st.floats() | st.text(max_size=5)
SETUPS = {
    "chronicle": tomllib.loads((Path(rulewright.__file__).parent / "chronicle/encounters/duel.toml").read_text())
    | {"set": {"max_turns": 12, "thunderbolt.cost": 2}},
    "kerplop": {"levels": [{"layout": "_A__DRW_G_K", "start": 3}] * 2, "set": {"max_turns": 30, "door.hit": 5}},
}


def places(holder):
    for key in list(holder) if isinstance(holder, dict) else range(len(holder)):
        yield holder, key
        if isinstance(holder[key], dict | list):
            yield from places(holder[key])


def damage(data, table, leaves):
    """Replaces, drops, repeats or swaps a few values, anywhere in the table."""
    table = copy.deepcopy(table)
    values = st.recursive(
        leaves, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner)
    )
    for _ in range(data.draw(st.integers(1, 2))):
        everywhere = list(places(table))
        holder, key = everywhere[data.draw(st.integers(0, len(everywhere) - 1))]
        how = data.draw(st.sampled_from(["edge", "replace", "drop", "repeat", "borrow"]))
        if how == "drop":
            del holder[key]
        elif how == "repeat" and isinstance(holder[key], list | str):
            holder[key] *= data.draw(st.sampled_from([0, 2, 3, 40]))
        elif how == "borrow":
            other, other_key = everywhere[data.draw(st.integers(0, len(everywhere) - 1))]
            holder[key] = copy.deepcopy(other[other_key])
        else:
            holder[key] = data.draw(st.sampled_from(EDGES) if how == "edge" else values)
    return table


@pytest.mark.parametrize("game", SETUPS)
@SEARCH
@given(data=st.data())
def test_a_damaged_setup_is_refused_or_plays_alike_compiled_and_interpreted(game, data):
    setup = damage(data, SETUPS[game], LEAVES | st.just(datetime.date(2020, 1, 1)))
    try:
        turns = min(30, Variant(game, setup=setup).values["max_turns"])
    except InputError:
        return
    options = {"players": "random", "setup": setup, "set": {"max_turns": turns}, "games": 2, "seed": 1, "jobs": 1}
    compiled, interpreted = (rulewright.simulate(game, interpreted=way, **options) for way in (False, True))
    assert (compiled.outcomes, compiled.turns, compiled.redone) == (interpreted.outcomes, interpreted.turns, 0)


@pytest.mark.parametrize("game", ["chronicle", "codefest", "kerplop", "pig"])
def test_a_damaged_replay_is_refused_or_read_and_never_crashes(game, tmp_path):
    variant, players = Request(game, "random", SETUPS.get(game), None, {"max_turns": 3}, ()).resolve()
    saved = json.loads(Replay.of(Match(variant, seated(variant, players), 1).run()).model_dump_json())
    rule = next((event["rule"] for event in saved["events"] if event["rule"]), "none")
    file = tmp_path / "game.json"

    @SEARCH
    @given(st.data())
    def check(data):
        part = data.draw(st.sampled_from(sorted(saved)))
        damaged = {key: value for key, value in saved.items() if key != part}
        damaged |= damage(data, {part: saved[part], "spare": 0, "other": ""}, LEAVES | st.none())
        file.write_text(json.dumps(damaged))
        with suppress(InputError):
            result = rulewright.replay(file, verify=True)
            assert result.verified != bool(result.difference)
        for question in {"event": len(saved["events"]) - 1}, {"rule": rule, "turn": 1}:
            with suppress(InputError):
                rulewright.explain(file, **question)

    check()
