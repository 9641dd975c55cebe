"""What can go wrong, sorted by whose fault it is."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import SupportsIndex


class RulewrightError(Exception):
    """An error whose message is meant for the user, and needs no traceback."""


class InputError(RulewrightError):
    """A name, number or file given by the user is wrong."""


class SetupError(InputError):
    """A setup file or a parameter describes no playable game."""


class IllegalActionError(RulewrightError):
    """The rules do not allow this action now."""


class DefinitionError(RulewrightError):
    """A game's classes are declared in a way that the engine cannot use."""


class CompileError(DefinitionError):
    """Code lies outside the Python that compiles."""


class RuleLoopError(RulewrightError):
    """Rules keep setting each other off."""


class PlayError(RulewrightError):
    """A rule or a bot failed during one game, which the message says how to repeat."""

    def __init__(self, message: str, seed: int, index: int) -> None:
        super().__init__(message, seed, index)
        self.seed, self.index = seed, index

    def __str__(self) -> str:
        return str(self.args[0])


def check_whole(value: object, what: str, least: int, most: int) -> None:
    if not isinstance(value, SupportsIndex):
        raise InputError(f"{what} must be a whole number, not {value!r}.")
    if not least <= value.__index__() <= most:
        raise InputError(f"{what} must be from {least:,} to {most:,}, not {value.__index__():,}.")


def match_name(name: str, known: Iterable[str], what: str) -> str:
    """The known name that `name` stands for, whatever its case and the spaces around it."""
    names = list(known)
    if name.strip() in names:
        return name.strip()
    folded = {each.casefold(): each for each in names}
    wanted = name.strip().casefold()
    if wanted in folded:
        return folded[wanted]
    close = get_close_matches(wanted, folded, n=3, cutoff=0.8) or get_close_matches(wanted, folded, n=3, cutoff=0.5)
    nearest = [folded[each] for each in close]
    if nearest:
        advice = f"Did you mean {' or '.join(nearest)}?"
    elif names:
        advice = f"Choose from: {', '.join(names[:20])}{', ...' if len(names) > 20 else ''}."
    else:
        advice = "There are none."
    raise InputError(f"There is no {what} called {name!r}. {advice}")
