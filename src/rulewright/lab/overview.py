"""`games`: what is installed, and one game's rules in words."""

from __future__ import annotations

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Unpack

from rulewright.engine.constants import written_name
from rulewright.engine.files import registered_games
from rulewright.engine.state import Kind
from rulewright.engine.variant import GameName, Variant
from rulewright.runner.players import GameOptions, Request, named_bots


@dataclass(frozen=True)
class Parameter:
    value: int
    default: int
    least: int
    most: int
    doc: str


@dataclass(frozen=True)
class Overview:
    name: str
    summary: str
    seats: int
    outcomes: list[str]
    rules: dict[str, str]
    params: dict[str, Parameter]
    presets: dict[str, dict[str, int]]
    bots: dict[str, str]


def overview(variant: Variant) -> Overview:
    base = [kind for kind in variant.catalogue.subclasses(Kind) if not kind.__module__.startswith("rulewright.engine")]
    own = {_outermost(kind) for kind in base if not variant.catalogue.is_extra(kind)}
    rules = {
        "builtin." * (variant.catalogue.is_extra(kind) and _outermost(kind) in own)
        + written_name(kind): variant.sentence(kind)
        for kind in base
        if not _is_only_a_base(kind, base)
    }
    bots = {name: resolve_name(bot) if isinstance(bot, str) else bot for name, bot in named_bots(variant).items()}
    return Overview(
        variant.name,
        variant.sentence(variant.game_class),
        variant.seats,
        list(variant.outcomes.values()),
        {name: sentence for name, sentence in rules.items() if sentence},
        {
            name: Parameter(variant.values[name], p.default, p.least, p.most, p.doc)
            for name, p in variant.params.items()
        },
        {name: dict(values) for name, values in variant.game_class.presets.items()},
        {name: variant.sentence(bot) for name, bot in sorted(bots.items())},
    )


def _outermost(kind: type) -> str:
    return written_name(kind).partition(".")[0]


def _is_only_a_base(kind: type, kinds: list[type]) -> bool:
    return "." not in written_name(kind) and any(
        other is not kind and issubclass(other, kind) and other.__module__ != kind.__module__ for other in kinds
    )


def games(game: GameName | None = None, **options: Unpack[GameOptions]) -> list[Overview]:
    """One game, or with none every registered game."""
    if game is None:
        return [overview(Variant(name)) for name in registered_games()]
    return [overview(Request(game, **options).variant().with_extras())]
