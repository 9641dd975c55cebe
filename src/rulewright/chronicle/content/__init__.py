"""The roles that come with the game. They use nothing that a designer's own file cannot."""

from rulewright.chronicle.content.berserker import BERSERKER
from rulewright.chronicle.content.mage import MAGE
from rulewright.chronicle.content.psion import PSION
from rulewright.chronicle.content.purger import PURGER
from rulewright.chronicle.content.warlock import WARLOCK
from rulewright.chronicle.content.warp import WARP

ROLES = (MAGE, BERSERKER, PURGER, WARLOCK, PSION, WARP)
