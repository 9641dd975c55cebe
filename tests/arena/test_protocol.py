import json
import shutil
from array import array
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from rulewright import Variant, check, tournament
from rulewright.arena.bot_process import frame
from rulewright.arena.history import game_replay, games_with
from rulewright.arena.limits import StoppedError
from rulewright.arena.protocols import Json, Packed
from rulewright.arena.sandbox.processes import Log
from rulewright.codefest import Orders
from rulewright.engine.errors import IllegalActionError
from rulewright.runner.batch import Batch
from rulewright.runner.match import Match
from rulewright.runner.players import Player
from rulewright.runner.table import Table

RUNTIMES = {"java": "javac", "javascript": "node"}
EXAMPLES = Path(__file__).parents[2] / "examples" / "bots"
CODEFEST = Variant("codefest")
SPEAKER = """
import json, sys
for line in sys.stdin:
    message = json.loads(line)
    print(line, end="", file=sys.stderr)
    rows = len(message.get("games", ()))
    print("thinking", '{{"reply": 0}}', sep="\\n")
    answer = {} if message["type"] == "turn" else {{}}
    print(json.dumps({{"reply": message["id"], **answer}}), end="\\r\\n", flush=True)
"""
GREETS = "input()\nprint('{\"reply\": 1}', flush=True)\ninput()\n"
CHANNEL = """
import gc, io
CHANNEL = max(each.fileno() for each in gc.get_objects() if isinstance(each, io.BufferedWriter) and not each.closed)
"""


def heard(contest, name):
    lines = (contest.root / "logs" / f"{name}.txt").read_text().splitlines()
    return [json.loads(line) for line in lines if line.startswith('{"type"')]


@pytest.mark.parametrize(
    ("language", "file", "edits"),
    [
        (
            "javascript",
            "bot.js",
            {
                "const MOVES": "let calls = 0, MOVES",
                "choose(view) {": "choose(view) { console.log('hi'); if (++calls > 150) throw new Error('tired');",
            },
        ),
        (
            "java",
            "Bot.java",
            {
                "final int points": "static int calls; final int points",
                "view) {": 'view) { System.out.print("hi"); if (++calls > 150) throw new RuntimeException("tired");',
            },
        ),
    ],
)
def test_a_starter_prints_safely_reports_its_errors_and_forgets_each_pairing(contest, program, language, file, edits):
    program(RUNTIMES[language])
    source = Path(shutil.copytree(EXAMPLES / language, contest.folder / "faulty"), file)
    for before, after in edits.items():
        source.write_text(source.read_text().replace(before, after))
    others = "blocker", "mystic"

    result = contest.run(*others, games=20, jobs=1, set={"max_turns": 10, "hp": 9999}, logs=contest.root / "logs")

    assert [(each.name, each.cause) for each in result.troubles] == [("faulty", "crash")]
    assert "tired" in result.troubles[0].reason and file in result.troubles[0].reason
    for other in others:
        assert sorted(each.turns for each in games_with(contest.db, "faulty", other)) == [7] * 10 + [8] * 10
    assert "hi" in (contest.root / "logs" / "faulty.txt").read_text()


@pytest.mark.parametrize("example", ["java", "javascript", "historian", "copycat.py"])
def test_each_example_is_accepted_repeats_and_beats_blocker(example, program):
    if example in RUNTIMES:
        program(RUNTIMES[example])
    result = check("codefest", EXAMPLES / example, games=4, seed=1)

    assert result.confined and result.accepted and result.repeats, result.problems
    assert next(each for each in result.against if each.opponent == "blocker").losses == 0


def test_a_program_is_told_its_own_view_in_columns_and_nothing_more(contest):
    contest.program("ann", SPEAKER.format('{"actions": {"move": [" skill"] * rows, "intellect": [35.0] * rows}}'))

    result = contest.run("blocker", games=4, set={"hp": 60}, seed=987654321, logs=contest.root / "logs")

    assert result.meetings["ann", "blocker"].wins == 4
    messages = heard(contest, "ann")
    hello, first, second = messages[max(at for at, each in enumerate(messages) if each["type"] == "hello") :][:3]
    assert (hello["protocol"], hello["game"], hello["params"]["hp"]) == (1, "codefest", 60)
    assert (first["begin"]["game"], first["begin"]["seat"]) == ([0, 1, 2, 3], [0, 1, 0, 1])
    assert len(set(first["begin"]["seed"])) == 4 and sorted(first["games"]) == [0, 1, 2, 3]
    assert second["view"]["opponent_move"] == ["BLOCK"] * 4 and second["view"]["turn"] == [2] * 4
    assert not {"opponent_weapon", "opponent_criticals"} & set(second["view"]) and "987654321" not in str(messages)


def test_a_game_without_observe_gives_its_fields_and_options(contest):
    contest.program("ann", SPEAKER.format('{"actions": {"action": [each[-1] for each in message["options"]]}}'))

    result = contest.run("hold20", game="pig", games=2, set={"goal": 10}, logs=contest.root / "logs")

    turn = next(each for each in heard(contest, "ann") if each["type"] == "turn")
    assert not result.troubles and game_replay(contest.db, ["ann", "hold20"], 1).outcome
    assert (turn["view"], turn["options"]) == ({"scores": [[0, 0]], "pot": [0]}, [["ROLL"]])


def test_a_bad_reply_or_command_forfeits_with_advice(contest):
    contest.program("kicks", SPEAKER.format('{"actions": {"move": ["KICK"] * rows}}'))
    contest.program("short", SPEAKER.format('{"actions": {"move": []}}'))
    contest.program("misspelt", SPEAKER.format('{"actions": {"armor": ["FIRE"] * rows}}'))
    contest.program("mute", GREETS + "print('ATTACK', flush=True)\ninput()")
    contest.program("deep", GREETS + "print('{\"reply\": 2, \"x\": ' + '[' * 200_000, flush=True)\ninput()")
    contest.file("absent/bot.toml", 'command = "no-such-program bot"')
    contest.file("unquoted/bot.toml", "command = node bot.js")
    contest.bot("forger", "os.write(CHANNEL, b'\\xff' * 8)", top=CHANNEL)

    result = tournament("codefest", contest.folder, games=2, db=contest.db, sleep=0.2)

    found = {each.name: f"{each.cause}: {each.reason}" for each in result.troubles}
    assert "illegal move" in found["kicks"] and "one of ATTACK, SKILL, BLOCK" in found["kicks"]
    assert "one value for each" in found["short"] and "armour" in found["misspelt"]
    assert "flushed" in found["mute"] and "timeout" in found["deep"]
    assert "not installed" in found["absent"] and "not valid TOML" in found["unquoted"] and "channel" in found["forger"]


EDGES = st.sampled_from([0, 1, -1, 2, 3, 4, 5, 35, 36, 2**20, 2**31, 2**62, 2**63 - 1, -(2**63), 1 - 2**63])
SCALARS = (
    st.none() | st.booleans() | EDGES | st.integers() | st.floats() | st.sampled_from(["ATTACK", "fire", "\ud800"])
)
VALUES = st.recursive(SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner))
REPLIES = st.fixed_dictionaries(
    {"reply": st.just(1)},
    optional={
        "actions": st.dictionaries(st.sampled_from(Orders._fields), st.lists(VALUES, min_size=2, max_size=2) | VALUES)
        | VALUES,
        "errors": st.dictionaries(st.sampled_from(["0", "1", "-1", "99", "x", "²"]), VALUES) | VALUES,
        "failed": VALUES,
    },
)


def answered(encoding, output, cut):
    """Either a whole answer, no reply yet, or a forfeit. Never another error."""
    encoding.hello(0, True)
    with suppress(StoppedError):
        for reply in filter(None, map(encoding.take, (output[:cut], output[cut:]))):
            encoding.greeting(reply)
            cells, failed = encoding.answer(reply, [0, 1])
            assert len(cells) == 2 * len(Orders._fields)
            assert all(len(each.reason.encode()) < 10_000 for each in failed.values())


@settings(max_examples=150)
@given(REPLIES, st.binary(max_size=30), st.integers(0, 60))
def test_no_reply_can_upset_the_runner(reply, noise, cut):
    answered(Json(CODEFEST, Log()), noise + b"\n" + json.dumps(reply).encode() + b"\n", cut)
    answered(Packed(CODEFEST, Log()), frame(reply, bytes(144)), cut)
    answered(Packed(CODEFEST, Log()), frame(None, noise), cut)
    answered(Packed(CODEFEST, Log()), noise, cut)


@pytest.mark.parametrize(
    "value", [b"[" * 100_000, b'{"a":' * 100_000, b"9" * 100_000, b"1e999", b'"\\' * 100_000, b'"\xff\\ud800"']
)
def test_a_monstrous_value_is_no_move(value):
    answered(Json(CODEFEST, Log()), b'{"reply":1,"actions":{"move":[' + value + b",0]}}\n", 5)


@pytest.fixture(scope="module")
def batch():
    return Batch(Table(CODEFEST, [Player("", None)] * 2), 3, both=True)


@settings(max_examples=150)
@given(st.dictionaries(st.integers(0, 8), EDGES, max_size=4))
@example(dict.fromkeys(range(1, 5), 2**62))
def test_compiled_code_takes_just_the_cells_that_the_rules_take_and_touches_no_other_game(batch, changes):
    cells, stride = [changes.get(at, 0) for at in range(9)], batch.table.stride
    before = batch.cells[:stride].tobytes(), batch.cells[2 * stride :].tobytes()
    try:
        Match(CODEFEST, batch.table.players, 0, recorder=None).submit_cells(1, cells)
        offenders = []
    except IllegalActionError:
        offenders = [1]
    batch.start(1, 0, 0)
    batch.advance()
    batch.answer(0, array("q", [0] * 9))
    batch.answer(1, array("q", cells))

    assert [each.offender for each in batch.advance() if not each.outcome] == offenders
    assert before == (batch.cells[:stride].tobytes(), batch.cells[2 * stride :].tobytes())
