"""Refuses a designer's class that would otherwise do the wrong thing in silence."""

from __future__ import annotations

import inspect
import re
from collections.abc import Iterator
from typing import Any

from rulewright import Param
from rulewright.chronicle.rules import events
from rulewright.chronicle.rules.base import Ability, ActiveAbility, PassiveAbility, Rule, Status, Targets, is_unset
from rulewright.chronicle.rules.common import Charges, Cooldown, Price, SpellAttack, Summoning
from rulewright.chronicle.rules.items import Accessory, Armor, Equipment, Weapon
from rulewright.chronicle.rules.vocabulary import GAIN_RAGE, LOSE_RAGE
from rulewright.engine.errors import DefinitionError
from rulewright.engine.layout import layout, once_per_class, source_of, where

_ASKED_BEFOREHAND = ("allows", "allows_second", "reach_for")
_VERBS = {
    "health": "`take_damage` or `heal`",
    "max_health": "`boost` or `change_stat`, on HEALTH",
    "square": "`teleport`",
    "team": "`serve`",
    "weapon": "`wield` or `equip`",
}
_WRITE = re.compile(rf"\b(?:character|target|owner|source|enemy|ally|other)\.({'|'.join(_VERBS)}) *[-+*/]*=(?!=)")
_CHANGE_OF_EVENT = re.compile(r"\bevent\.(cancel\(|(amount|target|other|square) *[-+*/]*=(?!=))")
_WITH_AN_EFFECT = {
    *(events.ACTIVATE_ABILITY, events.ATTACK, events.MOVE, events.STEP, events.TAKE_DAMAGE, events.HEAL, events.DEATH),
    *(events.GAIN_STATUS, GAIN_RAGE, LOSE_RAGE),
}
_NEEDED = {Price: "cost", Cooldown: "cooldown", SpellAttack: "base", Charges: "charges"}


@once_per_class
def check_rule(rule: Any) -> None:
    if not rule.__module__.startswith("rulewright."):
        for member, fault in (*_in_any_rule(rule), *_in_an_ability(rule), *_in_questions(rule), *_left_out(rule)):
            raise DefinitionError(f"{where(rule, member)}: {rule.__qualname__}: {fault}")


def check_item(item: Equipment) -> None:
    if not isinstance(item, Weapon | Armor | Accessory):
        raise DefinitionError(f"The item {item} must be a Weapon, a Shield, an Armor or an Accessory.")
    for ability in item.grants:
        if not (isinstance(ability, type) and issubclass(ability, ActiveAbility | PassiveAbility)):
            raise DefinitionError(f"The item {item} grants {ability!r}, which is no ActiveAbility or PassiveAbility.")


def _in_any_rule(rule: Any) -> Iterator[tuple[str, str]]:
    ours = [base for base in rule.__mro__ if base.__module__.startswith("rulewright.")]
    for name in dir(rule):
        if not callable(getattr(rule, name, None)) and any(inspect.isfunction(vars(base).get(name)) for base in ours):
            yield name, f"`{name}` is the name of one of a rule's methods. Give this another name."
    for name, member in vars(rule).items():
        if written := _WRITE.search(source_of(member)):
            yield name, f"setting `{written[1]}` would publish no event. Use {_VERBS[written[1]]}."
    if not (rule.during is None or (isinstance(rule.during, type) and issubclass(rule.during, Status))):
        yield "during", f"`during` must be one subclass of Status, not {rule.during!r}."


def _left_out(rule: Any) -> Iterator[tuple[str, str]]:
    if rule.__subclasses__():  # They may supply it.
        return
    for ready, name in _NEEDED.items():
        if (
            issubclass(rule, ready)
            and is_unset(rule, name)
            and not isinstance(getattr(rule, name), Param)
            and rule.activate is ready.activate
        ):
            yield "", f"a {ready.__name__} needs its `{name}`, as in `{name} = Param(3)`."
    if issubclass(rule, Summoning) and not hasattr(rule, "role"):
        yield "", "a Summoning needs its `role`, as in `role = WOLF`."
    heard = {*rule._on, *rule._overrides} - {*events.NEVER_PUBLISHED}
    if heard and rule.notify is Rule.notify:
        yield "(on|overrides)", "it waits for an event, but has no `notify(self, event)`."
    if rule.activate.__module__.startswith("rulewright.chronicle.rules.base") or rule.activate is Rule.activate:
        if rule.notify is not Rule.notify and not heard:
            yield "notify", "its `notify` would never be called. Name an event type with `on` or `overrides`."
        if not rule._overrides and heard <= _WITH_AN_EFFECT and _CHANGE_OF_EVENT.search(source_of(rule.notify)):
            yield "notify", "with `on` it hears too late to change or cancel the event. Write `overrides`."


def _in_an_ability(rule: Any) -> Iterator[tuple[str, str]]:
    if "reach_for" in vars(rule) and not issubclass(rule, ActiveAbility):
        yield "reach_for", "`reach_for` belongs in the ability itself, and not in one of its rules."
    if not issubclass(rule, Ability):
        return
    if (
        rule.rules
        and "activate" in vars(rule)
        and not re.search(r"\.activate\b", source_of(rule.activate) or ".activate")
    ):
        yield "activate", "its own `activate` would keep its rules from running. Move that into a Rule of its own."
    for part in rule.rules:
        for name in sorted(vars(part).get("_lent", ())):
            param = getattr(part, name)
            if getattr(rule, name, param) is not param and _reads(part, name):
                yield name, f"its rule {part.__name__} would still read {param.name}. Derive from that rule too."
    if not issubclass(rule, ActiveAbility):
        return
    if not isinstance(rule.targets, Targets) or isinstance(vars(rule).get("target"), Targets):
        yield "targets?", "write `targets = ENEMY`, or ALLY, ANYONE, SELF or SQUARE."
    if callable(rule.reach) or isinstance(rule.reach, property):
        yield "reach", "to work its reach out, write `def reach_for(self, character)`."
    if not isinstance(rule.reach, int | Param) or ("range" in vars(rule) and "reach" not in vars(rule)):
        yield "(range|reach)", "give its range as `reach`, a number or a Param."


def _reads(rule: type, name: str) -> bool:
    methods = [getattr(member, "fget", member) for base in rule.__mro__ for member in vars(base).values()]
    own = (source_of(each) for each in methods if not getattr(each, "__module__", "").endswith(".rules.base"))
    return any(re.search(rf"\bself\.{name}\b", source) for source in own)


def _in_questions(rule: Any) -> Iterator[tuple[str, str]]:
    """These methods are asked of the class, when no rule of it is in play."""
    for method in _ASKED_BEFOREHAND:
        if getattr(rule, method, None) in (None, getattr(ActiveAbility, method)) or issubclass(rule, Status):
            continue
        code = source_of(getattr(rule, method))
        if code and not re.search(r"\b(return|raise|lambda)\b", code):
            yield method, f"`{method}` must return its answer."
        for name in re.findall(r"\bself\.([a-zA-Z]\w*)", code):
            if name == "dice":
                yield method, f"`{method}` is asked for every menu, so it must roll nothing. Roll in `activate`."
            elif name in ("owner", "source"):
                yield method, f"`{method}` is asked beforehand, so there is no `self.{name}` yet. Use `character`."
            elif name in layout(rule).fields:
                advice = "Keep it in a Status, or `exhaust` the ability."
                yield method, f"`{method}` cannot read `self.{name}`, since each use starts afresh. {advice}"
