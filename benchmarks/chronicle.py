"""Chronicle: the cost of a character's turn, how it grows, and how long compiling takes."""

import shutil
import time

from benchmarks.harness import HERE

EXAMPLES = HERE.parent / "examples" / "chronicle"
ROLES = ("berserker", "mage", "purger", "warlock", "psion", "warp")
BYSTANDERS = """
from rulewright.chronicle import EventType, PassiveAbility, Rule

OMEN = EventType("omen")

class Waits(Rule):
    "Waits for an event that never comes."
    on = OMEN
    def notify(self, event):
        self.owner.heal(1)

class Watchful(PassiveAbility):
    def activate(self, character):
        for _ in range(16):
            self.queue.attach(Waits, character, holder=self)
"""


def battle(count, width, height, abilities=()):
    """Two teams of every role on opposite edges, with a pillar on every fourth square between them."""
    rows = ["".join(".#"[x % 4 == 2 and y % 4 == 2] for x in range(width)) for y in range(height)]
    text = 'map = """\n' + "\n".join(rows) + '\n"""\n'
    for team, x in (("red", 0), ("blue", width - 1)):
        text += f'[[teams]]\nname = "{team}"\nmembers = [\n'
        for number in range(count // 2):
            role, y = ROLES[(number + 3 * (x > 0)) % len(ROLES)], number * height // (count // 2)
            text += (
                f'{{ name = "{team} {number}", roles = ["{role}"], at = [{x}, {y}], abilities = {list(abilities)} }},\n'
            )
        text += "]\n"
    return text


def measure(bench):
    def turns_a_second(games, *words):
        words = "simulate", "chronicle", "--games", games, "--jobs", 1, "--seed", 1, *words
        runs = [bench.command(*words, cache=cache) for _ in range(2)]
        assert all(run["engine"] == "compiled" for run in runs)
        return max(run["turns"] / run["seconds"] for run in runs)

    def seconds_to_start(*words):
        began = time.perf_counter()
        bench.command("simulate", "chronicle", "--games", 1, *words, cache=cache)
        return time.perf_counter() - began

    cache = bench.empty_cache()
    cold = seconds_to_start()
    bench.row("Chronicle, first run", cold / bench.import_numba, "`import numba`", f"{cold:.1f} s", most=20)
    warm = min(seconds_to_start() for _ in range(3))
    bench.row("Chronicle, a warm run", warm / bench.import_numba, "`import numba`", f"{warm:.2f} s", most=2.5)

    speed = turns_a_second(40_000)
    bench.row("Chronicle, a character's turn", bench.c_turns / speed, "a C turn", f"{speed:,.0f} turns/s", most=30)
    (bench.folder / "large.toml").write_text(battle(30, 30, 25))
    large = turns_a_second(1_000, "--setup", "large.toml")
    bench.row("Chronicle, 30 characters on 30 x 25", speed / large, "a turn of 6", f"{large:,.0f} turns/s", most=10)
    siege = turns_a_second(20_000, "--setup", "siege")
    bench.row(
        "Chronicle, a turn among the further roles", speed / siege, "a skirmish turn", f"{siege:,.0f} turns/s", most=2
    )
    greedy = turns_a_second(10_000, "--players", "greedy")
    bench.row("Chronicle, a turn of `greedy`", speed / greedy, "a turn of `random`", f"{greedy:,.0f} turns/s")

    shutil.copytree(EXAMPLES, bench.folder / "designs")
    roles = bench.folder / "designs" / "more_roles.py"
    added = seconds_to_start("--setup", "designs/newcomers.toml")
    bench.row("Chronicle, first run with four more roles", added / cold, "the first run", f"{added:.1f} s")
    before = roles.read_text()
    roles.write_text(
        before.replace("character.push(self.target, self.push)", "character.push(self.target, -self.push)")
    )
    assert roles.read_text() != before
    edited = seconds_to_start("--setup", "designs/newcomers.toml")
    bench.row("Chronicle, after editing one rule", edited / warm, "a warm run", f"{edited:.1f} s", most=1.5)

    (bench.folder / "bystanders.py").write_text(BYSTANDERS)
    for name, abilities in (("plain", ()), ("watched", ("watchful",))):
        (bench.folder / f"{name}.toml").write_text('include = ["bystanders.py"]\n' + battle(6, 10, 5, abilities))
    plain, watched = (turns_a_second(20_000, "--setup", f"{name}.toml") for name in ("plain", "watched"))
    job = "Chronicle, a turn with 96 idle rules"
    bench.row(job, plain / watched, "a turn without", f"{watched:,.0f} turns/s", most=1.1)
