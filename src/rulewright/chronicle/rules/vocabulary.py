"""Stats, damage types, weapons and resources. Each is an open family: a designer's file may add to it."""

from __future__ import annotations

from rulewright import Constant, EventType, Param

MOST_STATS, MOST_RESOURCES = 24, 12
LARGEST_NUMBER = 1_000_000


def named_param(owner: str, attribute: str, default: int, *, least: int = 0, doc: str = "") -> Param:
    """A parameter of a constant, which has no class to take its name from."""
    param = Param(default, least=least, most=LARGEST_NUMBER, doc=doc)
    param.name = f"{'_'.join(owner.lower().split())}.{attribute}"
    return param


class Stat(Constant):
    """A number on every character. With `parts` it is their sum plus any bonus; without, it starts at `base`."""

    parts: tuple[Stat, ...]

    def __init__(self, name: str, *parts: Stat, base: int = 5) -> None:
        super().__init__(name)
        if any(part.parts for part in parts):
            raise ValueError(f"{name} can be the sum only of stats that are not sums themselves")
        self.parts = parts
        self.base = None if parts else named_param(name, "base", base, doc=f"Everyone's {name} at the start.")


STRENGTH, TOUGHNESS, AGILITY = Stat("strength"), Stat("toughness"), Stat("agility")
INTUITION, INTELLECT, WILL = Stat("intuition"), Stat("intellect"), Stat("will")
SPEED = Stat("speed", base=4)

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


class DamageType(Constant):
    def __init__(self, name: str, resisted_by: Stat) -> None:
        super().__init__(name)
        self.resisted_by = resisted_by
        self.physical = resisted_by is DEFENSE


SLASH, STAB, SMASH = (DamageType(name, DEFENSE) for name in ("slash", "stab", "smash"))
FLAME, FROST, LIGHTNING = (DamageType(name, RESILIENCE) for name in ("flame", "frost", "lightning"))
TOXIN, BLEED, NEURO = (DamageType(name, VITALITY) for name in ("toxin", "bleed", "neuro"))


class Weapon(Constant):
    """Its numbers are the parameters `NAME.base` and `NAME.reach`."""

    def __init__(self, name: str, base: int, damage_type: DamageType, *, reach: int = 1) -> None:
        super().__init__(name)
        self.damage_type = damage_type
        self.base = named_param(name, "base", base, doc=f"Base {damage_type} damage.")
        self.reach = named_param(name, "reach", reach, least=1, doc="Range of a weapon attack.")


UNARMED = Weapon("unarmed", 4, SMASH)
KNIFE = Weapon("knife", 7, STAB)
LONGSWORD = Weapon("longsword", 11, SLASH)
GREATAXE = Weapon("greataxe", 13, SLASH)


class Resource(Constant):
    """A pool that runs from 0 to the parameter `NAME.limit`. A role that names it starts `full`, or else empty."""

    def __init__(self, name: str, limit: int, *, full: bool = False, singular: str = "") -> None:
        super().__init__(name)
        self.full, self.singular = full, singular or name
        self.limit = named_param(
            name, "limit", limit, least=1, doc=f"The most {name}, unless a role has its own limit."
        )
        self.gained = EventType(f"gain {name}", f"{{target}} gained {{amount:{self.singular}|{name}}}")
        self.lost = EventType(f"lose {name}", f"{{target}} lost {{amount:{self.singular}|{name}}}")


MANA = Resource("mana", 10, full=True)
RAGE = Resource("rage", 10)
SECONDS = Resource("seconds", 6, singular="second")
GAIN_RAGE, LOSE_RAGE = RAGE.gained, RAGE.lost
