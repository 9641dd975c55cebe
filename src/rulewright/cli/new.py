from pathlib import Path
from typing import Annotated

import typer

from rulewright.cli import options as o
from rulewright.cli.output import print_json, say

command = typer.Typer(help="Make a working starting point, with a test beside it.", no_args_is_help=True)

FileArgument = Annotated[Path, typer.Argument(metavar="FILE.py", help="The file to make.")]


@command.command("game")
def game(file: FileArgument, as_json: o.JsonOption = False) -> None:
    """Make a small game to change into your own."""
    from rulewright.engine.shell import shell_words
    from rulewright.testing.starters import new_game

    files = new_game(file)
    if as_json:
        print_json({"files": files})
    else:
        say(f"Made {files[0]} and {files[1]}. Try it with:\n  rulewright play {shell_words(files[:1])}")


@command.command("bot")
def bot(game: o.GameArgument, file: FileArgument, as_json: o.JsonOption = False) -> None:
    """Make a bot that plays GAME."""
    from rulewright.arena.starters import new_bot
    from rulewright.engine.shell import shell_words

    files = new_bot(game, file)
    if as_json:
        print_json({"files": files})
        return
    say(f"Made {files[0]} and {files[1]}. Try it with:\n  rulewright {shell_words(['check', game, file])}")
