"""The roles and equipment that come with the game. They use nothing that a designer's own file cannot."""

from rulewright.chronicle.content.artificer import ARTIFICER
from rulewright.chronicle.content.assassin import ASSASSIN
from rulewright.chronicle.content.berserker import BERSERKER
from rulewright.chronicle.content.chronicler import CHRONICLER
from rulewright.chronicle.content.demon import DEMON
from rulewright.chronicle.content.equipment import EQUIPMENT
from rulewright.chronicle.content.fate import FATE
from rulewright.chronicle.content.general import GENERAL
from rulewright.chronicle.content.mage import MAGE, Innovation, ManaTide
from rulewright.chronicle.content.necromancer import NECROMANCER
from rulewright.chronicle.content.psion import PSION, Daze, Focus, Inspiration
from rulewright.chronicle.content.purger import PURGER
from rulewright.chronicle.content.ranger import RANGER
from rulewright.chronicle.content.rogue import ROGUE
from rulewright.chronicle.content.sylvan import SYLVAN
from rulewright.chronicle.content.warlock import WARLOCK, LifeSiphon
from rulewright.chronicle.content.warp import WARP
from rulewright.chronicle.content.warrior import WARRIOR

ROLES = (MAGE, BERSERKER, PURGER, WARLOCK, PSION, WARP)
"""Those of the skirmish, which are in every encounter's rules."""

MORE_CONTENT = (
    *(ARTIFICER, ASSASSIN, CHRONICLER, DEMON, FATE, GENERAL, NECROMANCER, RANGER, ROGUE, SYLVAN, WARRIOR),
    *(Innovation, ManaTide, LifeSiphon, Daze, Focus, Inspiration),
    *EQUIPMENT,
)
"""Compiled only for an encounter that names some of it."""
