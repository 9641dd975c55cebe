"""How long each command takes from start to finish, at a usual size and with a warm cache."""

import itertools

import rulewright

GAME, PLAYERS = "codefest", ("--players", "brute,mystic", "--seed", 1)


def commands(folder):
    bots = [folder / f"{name}.py" for name in "abc"]
    for bot in bots:
        rulewright.new_bot(GAME, bot)
    return [
        ("games", GAME),
        ("play", GAME, *PLAYERS, "--save", "game.json"),
        ("replay", "game.json", "--verify"),
        ("explain", "game.json", "--rule", "Refund"),
        ("simulate", GAME, *PLAYERS, "--games", 10_000),
        ("solve", GAME, "--players", "brute,mystic"),
        ("compare", GAME, *PLAYERS, "--a", "hp=40", "--b", "hp=150", "--games", 2_000, "--least", 2_000),
        ("sweep", GAME, *PLAYERS, "--vary", "hp=40,95,150", "--games", 2_000),
        ("tune", GAME, *PLAYERS, "--vary", "hp=40..150", "--target", "first=0.85", "--tolerance", 0.03),
        ("lint", GAME, *PLAYERS, "--games", 5_000),
        ("report", GAME, *PLAYERS, "--games", 2_000, "--trials", 100, "--out", "report.html"),
        ("check", GAME, bots[0], "--games", 40, "--seed", 1),
        ("tournament", GAME, *bots, "--games", 100, "--seed", 1),
    ]


def tabulate(bench):
    lines, databases = ["| command, on Codefest | seconds | x `import numba` |", "|---|--:|--:|"], itertools.count()

    def run(words):
        bench.command(*words, *(("--db", f"contest_{next(databases)}.db") if words[0] == "tournament" else ()))

    (folder := bench.folder / "entrants").mkdir()
    for words in commands(folder):
        seconds = bench.seconds(lambda words=words: run(words), repeat=2)  # The first may compile.
        lines.append(f"| `{words[0]}` | {seconds:.2f} | {seconds / bench.import_numba:.1f} |")
    return "\n".join(lines)
