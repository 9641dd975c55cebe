"""The values that `--vary` asks for."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from math import prod

from rulewright.engine.constants import Param
from rulewright.engine.errors import InputError, match_name
from rulewright.engine.variant import Variant
from rulewright.lab.executor import Case

Vary = str | Iterable[str] | Mapping[str, str | Iterable[int | str]]
"""Words such as `goal=50..100:10`, or by name a range, a list of values, or the words for either."""
MOST_VARIED = 12
_RANGE = re.compile(r"([^.:]+)\.\.([^.:]+)(?::\s*([+-]?[0-9]{1,30}))?")


def named_parts(given: str | Iterable[str] | Mapping[str, object], option: str, form: str) -> list[tuple[str, object]]:
    """From a mapping, or from words with `=` in them."""
    if isinstance(given, Mapping):
        parts = list(given.items())
    else:
        words = [given] if isinstance(given, str) else list(given)
        if wrong := [word for word in words if "=" not in word]:
            raise InputError(f"{option} takes {form}, not {wrong[0]!r}.")
        parts = [(name, value) for name, _, value in (word.rpartition("=") for word in words)]
    if not parts:
        raise InputError(f"Give at least one {option} {form}.")
    return parts


def _axis(param: Param, given: object) -> Sequence[int]:
    """The values, rising. A range stays a range, however long."""
    if isinstance(given, str) and (".." in given or ":" in given or re.search(r"\d\s*-\s*\d", given)):
        if not (found := _RANGE.fullmatch(given.strip())):
            raise InputError(f"{param.name}: write a range as LO..HI or LO..HI:STEP in whole numbers, not {given!r}.")
        low, high, step = param.checked(found[1]), param.checked(found[2]), int(found[3] or 1)
        if low > high:
            raise InputError(f"{param.name}: the range {low}..{high} is empty. Did you mean {high}..{low}?")
        if step < 1:
            raise InputError(f"{param.name}: the step must be at least 1, not {step}.")
        return range(low, high + 1, step)
    if isinstance(given, range) and given:
        low, high = sorted((param.checked(given[0]), param.checked(given[-1])))
        return range(low, high + 1, abs(given.step))
    listed = given.split(",") if isinstance(given, str) else given if isinstance(given, Iterable) else [given]
    if not (values := sorted({param.checked(value) for value in listed})):
        raise InputError(f"{param.name}: there are no values to try.")
    return values


class Grid:
    def __init__(self, variant: Variant, vary: Vary) -> None:
        self.axes: dict[str, Sequence[int]] = {}
        params = variant.with_extras().params
        for given, values in named_parts(vary, "--vary", "NAME=LO..HI[:STEP]"):
            name = match_name(given, params, "parameter")
            if name in self.axes:
                raise InputError(f"{name} is varied twice.")
            self.axes[name] = _axis(params[name], values)
        if len(self.axes) > MOST_VARIED:
            raise InputError(f"{len(self.axes)} parameters are varied, and the limit is {MOST_VARIED}.")
        self.size = prod(map(len, self.axes.values()))

    def case(self, values: Iterable[int]) -> Case:
        return Case(tuple(zip(self.axes, values, strict=True)))

    def points(self) -> Iterator[tuple[int, ...]]:
        """The last parameter changes fastest."""
        return product(*self.axes.values())

    def corners(self) -> Iterator[tuple[int, ...]]:
        return product(*(sorted({axis[0], axis[-1]}) for axis in self.axes.values()))
