"""Gives each interpreted bot dice and a `random` module that depend on its own seat and game alone.

Swapping the module's state costs more than a whole turn, so its functions are wrapped once instead.
While no bot is running they behave as they always did.
"""

from __future__ import annotations

import copy
import random
import sys
import threading
from collections.abc import Callable
from functools import cache, wraps
from types import SimpleNamespace
from typing import Any

from rulewright.engine.dice import _FIRST, _SECOND, _STEP, Dice
from rulewright.engine.errors import DefinitionError
from rulewright.engine.mistakes import OWN_RANDOM
from rulewright.engine.world import Mode

_MASK = 2**64 - 1
_NO_GAME = SimpleNamespace(_mode=Mode(), _scripted=False, _recorder=None)


class BotDice(Dice):
    """Dice that belong to no game's memory, and the generator behind `random` once it is first used."""

    __slots__ = ("_generator", "_key", "_state")

    def __init__(self, key: int) -> None:
        self._state = self._key = key
        self._generator: random.Random | None = None

    @property
    def game(self) -> Any:
        return _NO_GAME

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._key,), (None, {"_state": self._state, "_generator": self._generator})

    def __deepcopy__(self, memo: dict[int, Any]) -> BotDice:
        other = type(self)(self._key)
        other._state, other._generator = self._state, copy.deepcopy(self._generator, memo)
        return other


class QuickBotDice(BotDice):
    """The same draws. With no calls or signs, they are several times quicker for CPython."""

    __slots__ = ()

    def below(self, total: int) -> int:
        if total < 1:
            return super().below(total)
        self._state = bits = self._state + _STEP & _MASK
        bits = (bits ^ bits >> 30) * _FIRST & _MASK
        bits = (bits ^ bits >> 27) * _SECOND & _MASK
        return (bits ^ bits >> 31) * total >> 64

    def _same_below(self, end: int) -> None:
        pass


class _ForbiddenDice(BotDice):
    """Stands in while rules run, since chance from anywhere but their dice could not be repeated or solved."""

    @property
    def _generator(self) -> Any:  # type: ignore[override]
        raise DefinitionError(f"{OWN_RANDOM}.")


FORBIDDEN = object.__new__(_ForbiddenDice)


class _Running(threading.local):
    dice: BotDice | None = None


running = _Running()


def _redirected(name: str, original: Callable[..., Any]) -> Callable[..., Any]:
    method = getattr(random.Random, name)

    @wraps(original)
    def draw(*arguments: Any, **options: Any) -> Any:
        dice = running.dice
        if dice is None:
            return original(*arguments, **options)
        generator = dice._generator
        if generator is None:
            generator = dice._generator = random.Random(dice._key % 2**64)
        if len(arguments) == 1 and not options:  # The commonest call, and much quicker spelt out.
            return method(generator, arguments[0])
        return method(generator, *arguments, **options)

    @wraps(original)
    def choice(seq: Any) -> Any:
        """What `Random.choice` does, in one call where that takes four. Most bots that use `random` use this."""
        dice = running.dice
        if dice is None or type(generator := dice._generator) is not random.Random or not (count := len(seq)):
            return draw(seq)
        bits = count.bit_length()
        while (place := generator.getrandbits(bits)) >= count:
            continue
        return seq[place]

    wrapper = choice if name == "choice" else draw
    wrapper.__module__, wrapper.__qualname__ = "random", name
    return wrapper


@cache
def redirect_random() -> dict[int, Callable[..., Any]]:
    """Returns the wrappers by the identity of what they wrap."""
    wrappers = {}
    for name in random.__all__:
        original = getattr(random, name)
        if isinstance(getattr(original, "__self__", None), random.Random):
            wrappers[id(original)] = _redirected(name, original)
            setattr(random, name, wrappers[id(original)])
    return wrappers


def redirect_imports(bot: type) -> None:
    """Catches `from random import choice` in a module that was loaded before the wrapping."""
    wrappers = redirect_random()
    for cls in bot.__mro__:
        names = vars(sys.modules[cls.__module__]) if cls.__module__ in sys.modules else {}
        names.update({name: wrappers[id(value)] for name, value in names.items() if id(value) in wrappers})
