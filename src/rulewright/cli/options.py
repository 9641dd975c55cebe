"""The options that commands share."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from rulewright.engine.errors import InputError

GameArgument = Annotated[str, Argument(metavar="GAME", help="A registered game, or the path of a Python file.")]
PlayersOption = Annotated[str | None, Option("--players", metavar="A,B", help="For each seat, a bot's name or file.")]
SetOption = Annotated[list[str] | None, Option("--set", metavar="NAME=VALUE", help="Change a parameter. Repeatable.")]
PresetOption = Annotated[str | None, Option("--preset", metavar="NAME", help="A named set of parameters.")]
SetupOption = Annotated[Path | None, Option("--setup", metavar="FILE.toml", help="Levels, a map, teams, parameters.")]
IncludeOption = Annotated[list[Path] | None, Option("--include", metavar="FILE.py", help="Your own rules. Repeatable.")]
GameFileOption = Annotated[
    str | None, Option("--game", metavar="FILE.py", help="The game's file, if it is not installed.")
]
SeedOption = Annotated[int | None, Option("--seed", metavar="N", help="If absent, one is drawn and printed.")]
GamesOption = Annotated[int, Option("--games", metavar="N", help="How many games to play.")]
JobsOption = Annotated[int | None, Option("--jobs", metavar="N", help="How many cores to use. Default: all.")]
ConfineOption = Annotated[bool, Option("--confine", help="Run each bot's file or folder locked in its own process.")]
SchedulerOption = Annotated[str | None, Option("--scheduler", metavar="ADDRESS", help="Play on this Dask cluster.")]
VaryOption = Annotated[
    list[str], Option("--vary", metavar="NAME=LO..HI[:STEP]", help="A range, or a list such as 2,4,8. Repeatable.")
]
ExactOption = Annotated[bool, Option("--exact", help="Solve each variant, in place of playing games.")]
MemoryOption = Annotated[
    float | None, Option("--memory", metavar="GB", help="The most memory for solving. Default: half of all, up to 8.")
]
RepeatsOption = Annotated[bool, Option("--repeats", help="Let a team have the same choice twice.")]
JsonOption = Annotated[bool, Option("--json", help="Print one JSON object, and nothing else, on standard output.")]
OpenHandsOption = Annotated[bool, Option("--open-hands", help="Let `best` see what its seat cannot.")]


def picks_variant(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command --set, --preset, --setup and --include. It takes them as `**options`, ready for its tool."""

    @wraps(command)
    def with_options(*, values: list[str] | None, include: list[Path] | None, **others: Any) -> None:
        command(set=assignments(values), include=include or (), **others)

    added = {"values": SetOption, "preset": PresetOption, "setup": SetupOption, "include": IncludeOption}
    game, *own, _ = inspect.signature(command, eval_str=True).parameters.values()
    parameters = [game, *(game.replace(name=name, annotation=kind, default=None) for name, kind in added.items()), *own]
    with_options.__signature__ = inspect.Signature([each.replace(kind=each.KEYWORD_ONLY) for each in parameters])  # type: ignore[attr-defined]
    with_options.__annotations__ = {each.name: each.annotation for each in parameters}
    return with_options


def assignments(given: list[str] | None, option: str = "--set") -> dict[str, str]:
    """`NAME=VALUE` words as a mapping. The last for a name wins."""
    values: dict[str, str] = {}
    for word in given or ():
        name, equals, value = word.partition("=")
        if not equals:
            raise InputError(f"{option} takes NAME=VALUE, not {word!r}.")
        values.pop(name.strip(), None)
        values[name.strip()] = value.strip()
    return values
