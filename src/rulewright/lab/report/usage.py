"""How much each ability, rule and action is used, and what comes of it. All figures are for the average game."""

from __future__ import annotations

import dis
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rulewright.engine.constants import written_name
from rulewright.engine.rules import EventType, Rule
from rulewright.engine.study import Feature
from rulewright.engine.variant import Variant
from rulewright.lab.report.census import Census
from rulewright.lab.report.census_notes import TIMES_OFFERED, WAYS
from rulewright.stats.intervals import Rate

_HOSTILE = 0.1
"""Once this share of an event type is aimed at others, what a side does to itself is counted apart."""
_DOES_NOTHING = {step.opname for each in (Rule.activate, Rule.allows) for step in dis.get_instructions(each)} | {"NOP"}
"""Taken from methods that only return a constant, since each Python names its instructions differently."""


@dataclass(frozen=True)
class Effect:
    event: str
    way: str
    """`raised`, `altered` or `cancelled`."""
    count: float
    amount: float
    """The total of the events' amounts, or of the changes to them."""
    by_seat: dict[str, float]
    """That amount, by the seat that it was done for, where there is one."""
    own_side: bool = False
    """These went to the doer's own side, although such events are also aimed at others: damage that a caster takes."""


@dataclass(frozen=True)
class RuleUse:
    name: str
    sentence: str
    calls: float
    acts: float
    """Calls in which it raised an event or changed anything."""
    share: float
    """Of the games, those in which it acted."""
    effects: list[Effect]
    kind: type = field(repr=False, metadata={"json": False})


@dataclass(frozen=True)
class Choices:
    uses: float
    failures: float
    offers: float | None
    """Decisions at which it could be paid for. None unless the game tells `count_offer`."""
    wins: Rate
    """How often a seat won, in the games in which it made this choice."""


@dataclass(frozen=True)
class AbilityUse:
    """An ability, piece or card, with the rules written inside it."""

    name: str
    sentence: str
    holders: list[str]
    choices: Choices | None
    """None unless players choose when to use it."""
    effects: list[Effect]
    rules: list[RuleUse]
    kind: type = field(repr=False, metadata={"json": False})


@dataclass(frozen=True)
class Usage:
    abilities: list[AbilityUse]
    rules: list[RuleUse]
    """Those that belong to no ability."""
    actions: dict[str, dict[str, float]]
    """Where actions are an Enum: how often each is taken, by seat."""
    games: int
    """How many these figures come from."""


def usage_of(census: Census) -> Usage:
    variant, parts, catalogue = census.variant, census.parts, census.variant.catalogue
    declared = variant.template.list_features()
    features = [*(declared or ())]
    features += [Feature(kind, chosen=True) for kind in catalogue.kinds if parts.choices[catalogue.number(kind)].any()]
    rules = [
        kind for kind in catalogue.subclasses(Rule) if parts.effects[catalogue.number(kind)].any() or _can_act(kind)
    ]
    abilities, placed = [], set()
    for kind in dict.fromkeys(feature.kind for feature in features):
        inside = [rule for rule in rules if rule is kind or _is_written_in(rule, kind)]
        placed |= set(inside)
        abilities.append(_ability_use(census, kind, [each for each in features if each.kind is kind], inside))
    others = [
        _rule_use(census, kind)
        for kind in rules
        if kind not in placed
        and (
            parts.rules[catalogue.number(kind)].any()
            or kind in variant.game_class.fixed_rules
            or (declared is None and not any(kind in other.__bases__ for other in catalogue.kinds))
        )
    ]
    seats = seat_names(variant)
    actions = {
        variant.template.describe_action(0, action): dict(zip(seats, census.per_game(counts).tolist(), strict=True))
        for action, counts in zip(variant.game_class._actions, parts.actions, strict=False)
    }
    return Usage(abilities, others, actions, census.audited)


def kinds_in_use(usage: Usage) -> list[type]:
    users: list[AbilityUse | RuleUse] = [*usage.abilities, *usage.rules]
    return [each.kind for each in users] + [rule.kind for ability in usage.abilities for rule in ability.rules]


def seat_names(variant: Variant) -> list[str]:
    return [variant.template.seat_name(seat) for seat in range(variant.seats)]


def _can_act(kind: type[Rule[Any]]) -> bool:
    """A rule that only answers questions, or a piece of scenery, is not meant to."""
    listens = bool(kind._on or kind._overrides)
    if listens and not any(name.startswith("allows") for name in vars(kind)):
        return True
    # One that has a `notify` of its own and listens for nothing has most likely lost its `on`.
    hears = listens or kind.notify.__module__ == kind.__module__
    methods: list[Any] = [kind.activate, kind.deactivate, *[kind.notify] * hears]
    return any(step.opname not in _DOES_NOTHING for method in methods for step in dis.get_instructions(method))


def _is_written_in(rule: type, outer: type) -> bool:
    return any(getattr(outer, name, None) is rule for name in written_name(rule).split(".")[1:])


def _ability_use(census: Census, kind: type, features: Sequence[Feature], inside: Sequence[type]) -> AbilityUse:
    counts = census.parts.choices[census.variant.catalogue.number(kind)]
    uses, failures, offered, chosen_in, won_in = counts.sum(axis=0).tolist()
    offers = census.per_game(offered) if census.parts.choices[..., TIMES_OFFERED].any() else None
    choices = Choices(census.per_game(uses), census.per_game(failures), offers, Rate.of(int(won_in), int(chosen_in)))
    return AbilityUse(
        written_name(kind),
        census.variant.sentence(kind),
        list({feature.holder: None for feature in features if feature.holder}),
        choices if any(feature.chosen for feature in features) else None,
        _effects(census, inside),
        [_rule_use(census, rule) for rule in inside if rule is not kind or len(inside) == 1],
        kind,
    )


def _rule_use(census: Census, kind: type) -> RuleUse:
    calls, acts, share = census.per_game(census.parts.rules[census.variant.catalogue.number(kind)]).tolist()
    return RuleUse(
        written_name(kind), census.variant.sentence(kind), calls, acts, share, _effects(census, [kind]), kind
    )


def _effects(census: Census, kinds: Iterable[type]) -> list[Effect]:
    """The largest first."""
    catalogue, seats, effects = census.variant.catalogue, seat_names(census.variant), []
    totals = census.per_game(census.parts.effects[[catalogue.number(kind) for kind in kinds]].sum(axis=0))
    at_others, at_own = census.parts.effects[..., 0].sum(axis=(0, 2, 4))
    friendly = at_others < _HOSTILE * (at_others + at_own)
    totals[0][:, friendly] += totals[1][:, friendly]
    totals[1][:, friendly] = 0
    for own_side, way, number in zip(*np.nonzero(totals[..., 0].sum(axis=-1)), strict=True):
        counts, amounts = totals[own_side, way, number].T.tolist()
        by_seat = {seat: amount for seat, amount in zip(seats, amounts[1:], strict=True) if amount}
        event = catalogue.family(EventType)[number].name
        effects.append(Effect(event, WAYS[way], sum(counts), sum(amounts), by_seat, bool(own_side)))
    return sorted(effects, key=lambda effect: (-abs(effect.amount), -effect.count))


def sources_of(usage: Usage) -> dict[str, dict[str, dict[str, float]]]:
    """By event, seat and ability or rule: the amount that it raised or added. At each level the largest is first."""
    found: dict[str, dict[str, dict[str, float]]] = {}
    users: list[AbilityUse | RuleUse] = [*usage.abilities, *usage.rules]
    for user in users:
        for effect in user.effects:
            for seat, amount in effect.by_seat.items() if effect.way != "cancelled" and not effect.own_side else ():
                amounts = found.setdefault(effect.event, {}).setdefault(seat, {})
                amounts[user.name] = amounts.get(user.name, 0) + amount
    order = sorted(found, key=lambda event: -sum(sum(amounts.values()) for amounts in found[event].values()))
    return {
        event: {seat: dict(sorted(each.items(), key=lambda item: -item[1])) for seat, each in found[event].items()}
        for event in order
    }


def amounts_per_use(usage: Usage, event: str) -> dict[str, float]:
    """For each ability that players choose and that raises such events."""
    return {
        ability.name: effect.amount / ability.choices.uses
        for ability in usage.abilities
        for effect in ability.effects
        if ability.choices
        and ability.choices.uses
        and (effect.event, effect.way, effect.own_side) == (event, "raised", False)
    }
