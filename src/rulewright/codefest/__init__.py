"""Codefest: a duel between two programmed bots."""

from rulewright.codefest import bots, learners
from rulewright.codefest.character import Character, Opponent
from rulewright.codefest.duel import Codefest, Fighter
from rulewright.codefest.orders import Element, Move, Orders, Sight

Codefest.bots = (bots, learners)

__all__ = ["Character", "Codefest", "Element", "Fighter", "Move", "Opponent", "Orders", "Sight"]
