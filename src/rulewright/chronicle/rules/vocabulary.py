"""Stats, damage types and resources. Each is an open family: a designer's file may add to it."""

from __future__ import annotations

from rulewright import Constant, EventType, Param

MOST_STATS = 24
LARGEST_NUMBER = 1_000_000


def named_param(owner: str, attribute: str, default: int, *, least: int = 0, doc: str = "") -> Param:
    """A parameter of a constant, which has no class to take its name from."""
    param = Param(default, least=least, most=LARGEST_NUMBER, doc=doc)
    param.name = f"{'_'.join(owner.lower().split())}.{attribute}"
    return param


class Stat(Constant):
    """A number on every character. With `parts` it is their sum plus any bonus; without, it starts at `base`.

    However far it is lowered, it reads as `least` or more.
    """

    parts: tuple[Stat, ...]

    def __init__(self, name: str, *parts: Stat, base: int = 5, least: int = 1) -> None:
        super().__init__(name)
        if any(part.parts for part in parts):
            raise ValueError(f"{name} can be the sum only of stats that are not sums themselves")
        self.parts, self.least = parts, least
        self.base = None if parts else named_param(name, "base", base, doc=f"Everyone's {name} at the start.")


STRENGTH, TOUGHNESS, AGILITY = Stat("strength"), Stat("toughness"), Stat("agility")
INTUITION, INTELLECT, WILL = Stat("intuition"), Stat("intellect"), Stat("will")
SPEED = Stat("speed", base=4, least=0)

HEALTH = Stat("health", STRENGTH, TOUGHNESS)
EVASION = Stat("dodge", AGILITY, INTUITION)
"""The dodge stat. The name DODGE belongs to the event."""
MAGIC = Stat("magic", INTELLECT, WILL)
POWER = Stat("power", STRENGTH, AGILITY)
ACCURACY = Stat("accuracy", INTELLECT, AGILITY)
DEFENSE = Stat("defense", WILL, TOUGHNESS)
RESILIENCE = Stat("resilience", TOUGHNESS, INTUITION)
VITALITY = Stat("vitality", INTELLECT, STRENGTH)
CRIT = Stat("crit", WILL, INTUITION)
STATS = (
    *(HEALTH, STRENGTH, TOUGHNESS, ACCURACY, INTELLECT, AGILITY, EVASION, INTUITION),
    *(MAGIC, WILL, POWER, DEFENSE, SPEED, RESILIENCE, VITALITY, CRIT),
)
"""In the order of a character's `stats`, which is also the order in which saved games list their changes."""


class DamageType(Constant):
    def __init__(self, name: str, resisted_by: Stat) -> None:
        super().__init__(name)
        self.resisted_by = resisted_by
        self.physical = resisted_by is DEFENSE


SLASH, STAB, SMASH = (DamageType(name, DEFENSE) for name in ("slash", "stab", "smash"))
FLAME, FROST, LIGHTNING = (DamageType(name, RESILIENCE) for name in ("flame", "frost", "lightning"))
TOXIN, BLEED, NEURO = (DamageType(name, VITALITY) for name in ("toxin", "bleed", "neuro"))
FATIGUE = DamageType("fatigue", VITALITY)


class Resource(Constant):
    """A pool that runs from 0 to the parameter `NAME.limit`. Whoever has it starts `full`, or else empty."""

    def __init__(self, name: str, limit: int, *, full: bool = False, singular: str = "") -> None:
        super().__init__(name)
        self.full, self.singular = full, singular or name
        self.limit = named_param(
            name, "limit", limit, least=1, doc=f"The most {name}, unless a role has its own limit."
        )
        self.gained = EventType(f"gain {name}", f"{{target}} gained {{amount:{self.singular}|{name}}}")
        self.lost = EventType(f"lose {name}", f"{{target}} lost {{amount:{self.singular}|{name}}}")

    def counted(self, amount: int) -> str:
        return f"{amount} {self.singular if amount == 1 else self.name}"


MANA = Resource("mana", 10, full=True)
RAGE = Resource("rage", 10)
SECONDS = Resource("seconds", 6, singular="second")
GAIN_RAGE, LOSE_RAGE = RAGE.gained, RAGE.lost
