"""The command line. A command's module imports its tool only when it runs, so that `--help` is quick."""

import atexit
import gc
import io
import sys
from importlib import import_module

import typer

from rulewright.cli.output import errors
from rulewright.engine.errors import InputError, RulewrightError

# Each is a module here whose `command` is a function, or a Typer with several.
COMMANDS = (
    "games",
    "play",
    "simulate",
    "solve",
    "train",
    "replay",
    "explain",
    "compare",
    "sweep",
    "tune",
    "matchups",
    "tournament",
    "standings",
    "check",
    "lint",
    "report",
    "serve",
    "new",
)

app = typer.Typer(
    help="Play, explain, simulate and solve turn-based games, and hold contests on them.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for _name in COMMANDS:
    _command = import_module(f"rulewright.cli.{_name}").command
    if isinstance(_command, typer.Typer):
        app.add_typer(_command, name=_name)
    else:
        app.command(_name)(_command)


def _leave_quickly() -> None:
    """Python's last collections are a tenth of a short run. They are kept for a file that a bot has left open."""
    files = (each for each in gc.get_objects() if type(each) is io.FileIO and not each.closed)
    if not any(each.writable() and each.fileno() > 2 for each in files):
        gc.freeze()


def main() -> None:
    atexit.register(_leave_quickly)
    if isinstance(sys.stdout, io.TextIOWrapper):  # A pipe on Windows would otherwise refuse maps and arrows.
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    try:
        app(prog_name="rulewright")
    except RulewrightError as error:
        from rulewright.screen import plain

        errors().print(plain(error, "red"), soft_wrap=True)
        sys.exit(2 if isinstance(error, InputError) else 1)
