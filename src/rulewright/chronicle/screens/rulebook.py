"""An encounter's rules as a player would want to read them: the basics, and then what these teams can do."""

from __future__ import annotations

from typing import Any

from rulewright import Variant
from rulewright.chronicle.rules.base import ActiveAbility, title
from rulewright.chronicle.rules.vocabulary import SPEED
from rulewright.chronicle.screens.cards import belongings, rules_text


def rulebook(variant: Variant) -> dict[str, str]:
    """Each heading, with its paragraph."""
    game: Any = variant.template
    book = _basics(game)
    holders: dict[type, list[str]] = {}
    for feature in game.list_features():
        holders.setdefault(feature.kind, []).append(feature.holder)
    for ability, names in holders.items():
        who = "everyone" if len(names) == len(game._roster) else ", ".join(names)
        passive = "" if issubclass(ability, ActiveAbility) else "passive; "
        book[f"{title(ability)} ({passive}{who})"] = rules_text(variant, ability)
    items = {name.removesuffix(", stowed"): text for member in game._roster for name, text in belongings(member)}
    book["Equipment"] = " ".join(f"{name.capitalize()}: {text}." for name, text in items.items() if text)
    return book


def _basics(game: Any) -> dict[str, str]:
    fatigue = f" After its first {game.stand_off} turns, a character takes damage as each ends: 1, then 2, and so on."
    return {
        "A turn": (
            f"Walk up to your speed, usually {game.value(SPEED.base)} steps, and then use one ability. Either may be "
            "left out. Steps go right, down, left or up, and not through walls or characters. Range is counted in "
            "such steps, and nothing blocks a shot."
        ),
        "A round": (
            "Each team moves once, the smallest first, and its members take one turn each. The last team standing "
            f"wins. After {game.max_rounds} rounds the encounter is unfinished.{fatigue * bool(game.stand_off)}"
        ),
        "Hitting": (
            "An attack sets your accuracy against the target's dodge. When they are equal it hits 85% of the time. "
            "Each card shows its chance."
        ),
        "Damage": (
            "A hit deals base \N{MULTIPLICATION SIGN} your stat \N{DIVISION SIGN} the target's resistance, less up to "
            "a tenth by chance. A spell attack uses your magic. A weapon attack +2 uses your power, and your weapon's "
            "base plus 2. Defense resists slash, stab and smash; resilience resists flame, frost and lightning; "
            "vitality resists toxin, bleed and neuro. Flat damage is dealt just as it is."
        ),
        "Health": (
            f"Maximum health is 1 + {game.health_per_point} \N{MULTIPLICATION SIGN} (strength + toughness), and health "
            "rises and falls with it. At 0 a character leaves the board."
        ),
    }
