"""Tournaments of confined Python bots, what broken ones cost, and our learners against the RoShamBo competition's."""

import json
import os
import resource
import subprocess
import sys
import time
from contextlib import suppress

import psutil

from benchmarks.harness import HERE
from rulewright import new_bot, tournament

ELEMENTS = "NEUTRAL", "FIRE", "WATER", "AIR", "EARTH"
MOVES = (
    "random.choice([Move.ATTACK, Move.SKILL, Move.BLOCK])",
    "opponent.moves[-1] if opponent.moves and random.random() < 0.7 else Move(self.dice.below(3))",
    "opponent.moves[-1].counter() if opponent.moves and self.dice.chance(60) else Move(self.dice.below(3))",
    "random.choices(list(Move), [{number} % 5 + 1, 2, 1])[0]",
)
STUDENT = """
import random

from rulewright.codefest import Character, Element, Move


class Bot(Character):
    def prepare(self):
        self.set_weapon_element(Element.{weapon})
        self.set_armour_element(Element.{armour})

    def make_move(self, opponent):
        self.reset_attribute_points()
        self.add_strength({strength})
        self.add_intellect({intellect})
        if self.hp < 50:
            self.set_next_move_invulnerable()
        if opponent.hp < 60:
            self.set_next_move_as_critical()
        return {move}
"""

# The RoShamBo bots are by the entrants of the International RoShamBo Programming Competition, as OpenSpiel ships them.
# They draw from a generator of their own, so these entrants do not repeat.
ROSHAMBO = """
import pyspiel

from rulewright.codefest import Character, Move
from rulewright.codefest.learners import back

THROWS = 1000
GAME = pyspiel.create_repeated_game("matrix_rps", {{"num_repetitions": THROWS}})
MOVES = Move.ATTACK, Move.BLOCK, Move.SKILL  # Rock, paper, scissors.


class Wrapped(Character):
    def prepare(self):
        self.bot, self.state = pyspiel.make_roshambo_bot(0, "{name}", THROWS), GAME.new_initial_state()

    def make_move(self, opponent):
        if opponent.moves:
            self.state.apply_actions([MOVES.index(self.moves[-1]), MOVES.index(opponent.moves[-1])])
        return back(self, MOVES[self.bot.step(self.state)])
"""
COMPETITORS = "rockbot", "rotatebot", "copybot", "freqbot2", "randbot", "markov5", "phasenbott", "iocainebot"


def write_class(folder, students):
    folder.mkdir()
    for number in range(students):
        text = STUDENT.format(
            weapon=ELEMENTS[number % 5],
            armour=ELEMENTS[number // 5 % 5],
            strength=10 + number % 13,
            intellect=13 - number % 7,
            move=MOVES[number % 4].format(number=number),
        )
        (folder / f"student{number:03}.py").write_text(text)
    return folder


def watched(bench, name, *words, game="codefest"):
    """A tournament on two cores: its result, the whole command's seconds, and its peaks of processes and memory."""
    cores = sorted(os.sched_getaffinity(0))[:2]
    command = [sys.executable, "-m", "rulewright", "tournament", game, *map(str, words), "--seed", "1", "--json"]
    output, began, processes, memory = bench.folder / f"{name}.json", time.perf_counter(), 0, 0
    with output.open("w") as file:
        runner = psutil.Popen(
            [*command, "--db", bench.folder / f"{name}.db"],
            stdout=file,
            preexec_fn=lambda: os.sched_setaffinity(0, cores),
        )
        while runner.poll() is None:
            with suppress(psutil.Error):
                family = [runner, *runner.children(recursive=True)]
                processes = max(processes, len(family))
                memory = max(memory, sum(each.memory_full_info().pss for each in family))
            with suppress(subprocess.TimeoutExpired):
                subprocess.Popen.wait(runner, 1)
    return json.loads(output.read_text()), time.perf_counter() - began, processes, memory


def measure(bench):
    bench.command("tournament", "codefest", "brute", "mystic", "--games", 2, "--db", "compiling.db")
    result, seconds, _, _ = watched(bench, "class", write_class(bench.folder / "class", 20), "--games", 200)
    speed = result["turns"] / seconds
    detail = f"1/{bench.c_turns / speed:.0f}: {speed:,.0f} turns/s over the whole command, {seconds:.1f} s"
    bench.row("tournament, 20 confined Python bots", 200 * speed / bench.c_turns, "C/200", detail, least=1)

    # The shortest games, since it is each pairing's own cost that could grow.
    small, large = (
        watched(bench, str(count), write_class(bench.folder / str(count), count), "--games", 2, "--set", "max_turns=1")
        for count in (16, 48)
    )
    each = [run[0]["seconds"] / run[0]["played"] for run in (small, large)]
    detail = f"peaks of {small[2]} and {large[2]} processes, {small[3] >> 20} and {large[3] >> 20} MB"
    bench.row("tournament of 48, time for a game", each[1] / each[0], "that of 16", detail, most=1.5)

    languages = [HERE.parent / "examples" / "bots" / name for name in ("java", "javascript")]
    result, seconds, _, _ = watched(bench, "languages", *languages, "--games", 5_000)
    speed = result["turns"] / seconds
    detail = f"{speed:,.0f} turns/s over the whole command"
    bench.row("tournament, Java against JavaScript", 200 * speed / bench.c_turns, "C/200", detail)

    measure_chronicle(bench)
    measure_broken_bots(bench)
    measure_roshambo(bench)


def cpu_seconds(work):
    """Of this process and of the bots'."""

    def used():
        return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))

    before = used()
    work()
    return used() - before


def measure_chronicle(bench):
    """Against the same games by bots that list their actions in a copy of the view, which they must do interpreted."""
    seconds, forfeits = [], 0
    for name, first_line in (("sent", ""), ("interpreted", "view = __import__('copy').deepcopy(view); ")):
        for bot in "ab":
            file = new_bot("chronicle", bench.folder / name / f"{bot}.py")[0]
            file.write_text(file.read_text().replace("view.list_options()", f"{first_line}view.list_options()"))
        result = watched(bench, name, file.parent, "--games", 10, game="chronicle")[0]
        forfeits += sum(each["games"] for each in result["troubles"])
        seconds.append(result["seconds"] / result["turns"])
    detail = f"{1 / seconds[0]:,.0f} turns/s, {forfeits} forfeits"
    bench.row(
        "tournament of Chronicle's starter bots", seconds[1] / seconds[0], "listing interpreted", detail, least=10
    )


BROKEN = {
    "raises": "{}[self.dice.below(10**6)]",
    "recurses for ever": "self.make_move(opponent)",
    "moves illegally": "self.strength = 9999",
    "exits": "__import__('os')._exit(1)",
    "raises a long message": "raise ValueError('x' * 100_000)",
    "prints without end": "print('chatter ' * 10_000)",
    "dies in 1 game of 200": "self.dice.below(200) or __import__('os').kill(__import__('os').getpid(), 9)",
    "dies in 1 game of 4": "self.dice.below(4) or __import__('os').kill(__import__('os').getpid(), 9)",
}


def measure_broken_bots(bench, kinds=BROKEN):
    """Each meets six sound bots, whose own games are in the database already. It fails on its third turn."""
    field, db = write_class(bench.folder / "sound", 6), bench.folder / "sound.db"
    tournament("codefest", field, db=db, seed=1)
    text = (field / "student000.py").read_text()

    def cost(failure):
        (bot := bench.folder / "late.py").write_text(
            text.replace("        if self.hp", f"        if self.turn == 3: {failure}\n        if self.hp")
        )
        return cpu_seconds(lambda: tournament("codefest", bot, db=db))

    sound = cost("pass")
    for kind, failure in kinds.items():
        bench.row(f"pairings of a bot that {kind}", cost(failure) / sound, "a sound bot's", "CPU time", most=5)


def measure_roshambo(bench):
    """The competitors only choose moves, so ours also meet them with elements, criticals and invulnerability off."""
    folder = bench.folder / "roshambo"
    folder.mkdir()
    for name in COMPETITORS:
        (folder / f"{name}.py").write_text(ROSHAMBO.format(name=name))
    level = {f"{weapon}_on_{armour}": 100 for weapon in ELEMENTS for armour in ELEMENTS}
    for rules, values, learners in (
        ("usual rules", {}, ("predictor", "alchemist")),
        ("moves alone", level | {"criticals": 0, "invulnerabilities": 0, "hp": 1500}, ("predictor",)),
    ):
        result = tournament("codefest", [folder, *learners], games=10, set=values, db=bench.folder / f"{rules}.db")
        assert not result.troubles, result.troubles
        for learner in learners:
            scores = {name: result.meetings[learner, name].score for name in COMPETITORS}
            rank = next(each.rank for each in result.standings if each.name == learner)
            detail = f"rank {rank} of {len(result.standings)}; " + ", ".join(f"{n} {s:.0%}" for n, s in scores.items())
            mean = sum(scores.values()) / len(scores)
            bench.row(f"{learner} against RoShamBo bots, {rules}", mean / 0.5, "an even score", detail)
