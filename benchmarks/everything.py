"""Every command and its Python function on every game, at a usual size and at ten times that. The cache is warm."""

import contextlib
import io
import itertools
from typing import NamedTuple

import rulewright
from benchmarks.examples import BAZAAR, CONNECT_FOUR


class Subject(NamedTuple):
    game: str
    param: str
    values: tuple[int, int]
    """A range of the parameter that changes who wins."""
    rule: str | None
    solvable: tuple[dict, dict]
    """Options for a solve, and for one of roughly ten times the states."""
    players: str = "random"


def given(players, *sets, **options):
    return tuple({"players": players, "set": values} | options for values in sets)


SUBJECTS = {
    "codefest": Subject(
        "codefest", "hp", (40, 150), "Refund", given("brute,mystic", {"hp": 150}, {"hp": 480}), "brute,mystic"
    ),
    "chronicle": Subject("chronicle", "thunderbolt.base", (1, 40), "Rage.Drains", given("random", {}, setup="duel")),
    "kerplop": Subject("kerplop", "door.advance", (5, 500), "Archer", given("best", {})),
    "pig": Subject("pig", "goal", (10, 100), None, given("best", {"goal": 46}, {"goal": 100})),
    "Connect Four": Subject(
        str(CONNECT_FOUR), "columns", (4, 7), None, given("best", {"columns": 4, "rows": 4}, {"columns": 4, "rows": 5})
    ),
    "Bazaar": Subject(str(BAZAAR), "packs", (1, 6), "Guard", given("random", {"packs": 1, "hand_size": 1})),
}


def jobs(subject, folder):
    """Each tool's name, its arguments, and its options at the usual size and perhaps at ten times that."""
    game, (low, high) = subject.game, subject.values
    common, vary = {"players": subject.players, "seed": 1}, {subject.param: f"{low}..{high}"}
    variant = rulewright.Variant(game)

    def sized(games, **options):
        return tuple(common | options | {"games": count} for count in (games, 10 * games))

    yield "games", [game], ({},)
    saved, own = folder / "game.json", {"game": game} if game.endswith(".py") else {}
    yield "play", [game], (common | {"save": saved},)
    yield "replay", [saved], (own | {"verify": True},)
    yield "explain", [saved], (own | ({"rule": subject.rule} if subject.rule else {"event": 1}),)
    yield "simulate", [game], sized(10_000)
    yield "solve", [game], subject.solvable
    sides = {"a": {subject.param: low}, "b": {subject.param: high}}
    yield "compare", [game], tuple(each | {"least": each["games"]} for each in sized(2_000, **sides))
    yield "sweep", [game], sized(2_000, vary={subject.param: f"{low},{(low + high) // 2},{high}"})
    outcomes = rulewright.simulate(game, set={subject.param: low}, games=20_000, **common).outcomes
    target = next({name: round(each.rate, 3)} for name, each in outcomes.items())
    yield "tune", [game], tuple(common | {"vary": vary, "target": target, "tolerance": t} for t in (0.03, 0.0095))
    if variant.template.lineup_choices():
        yield "matchups", [game], sized(5_000)
    yield "lint", [game], sized(5_000)
    reports = sized(2_000, out=folder / "report.html")
    yield "report", [game], tuple(each | {"trials": each["games"] // 20} for each in reports)
    if variant.seats == 2:
        entrants = folder / "entrants"
        entrants.mkdir()
        for name in "abc":
            rulewright.new_bot(game, entrants / f"{name}.py")
        files = [entrants / f"{name}.py" for name in "abc"]
        yield "check", [game, files[0]], tuple({"games": games, "seed": 1} for games in (4, 40))
        yield "tournament", [game, files], tuple({"games": games, "seed": 1} for games in (10, 100))


def as_words(arguments, options):
    words = [word for argument in arguments for word in (argument if isinstance(argument, list) else [argument])]
    for name, value in options.items():
        values = [f"{key}={each}" for key, each in value.items()] if isinstance(value, dict) else [value]
        for each in values:
            words += [f"--{name}"] if each is True else [f"--{name}", each]
    return words


def time_tool(bench, tool, arguments, sizes, databases):
    def fresh(options):
        return options | {"db": next(databases)} if tool == "tournament" else options

    def call(options):
        with contextlib.redirect_stdout(io.StringIO()):
            getattr(rulewright, tool)(*arguments, **fresh(options))

    call(sizes[0])  # Compiles.
    seconds = []
    for options in sizes:
        seconds.append(bench.seconds(lambda o=options: bench.command(tool, *as_words(arguments, fresh(o))), repeat=1))
        seconds.append(bench.seconds(lambda o=options: call(o), repeat=1))
    return seconds


def tabulate(bench):
    print("| command | game | command | function | command, 10x | function, 10x |\n|---|---|--:|--:|--:|--:|")
    databases = (bench.folder / f"contest_{number}.db" for number in itertools.count())
    for name, subject in SUBJECTS.items():
        folder = bench.folder / f"everything_{name}"
        folder.mkdir()
        for tool, arguments, sizes in jobs(subject, folder):
            seconds = time_tool(bench, tool, arguments, sizes, databases)
            cells = [f"{each / bench.import_numba:.2f}" for each in seconds] + [""] * (4 - len(seconds))
            print(f"| `{tool}` | {name} | {' | '.join(cells)} |", flush=True)
