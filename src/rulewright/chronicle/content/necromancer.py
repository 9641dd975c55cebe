"""The necromancer, who has the warlock's zombies and pays for nothing in blood."""

from rulewright.chronicle.content.warlock import RaiseDead
from rulewright.chronicle.rules.items import KNIFE
from rulewright.chronicle.rules.role import Role
from rulewright.chronicle.rules.vocabulary import HEALTH, MANA, POWER

NECROMANCER = Role("necromancer", RaiseDead, weapon=KNIFE, resource=MANA, limit=8, modifiers={HEALTH: 0, POWER: 0})
