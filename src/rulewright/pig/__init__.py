"""Pig, the dice game."""

from rulewright.pig.game import Choice, Hold20, Pig

__all__ = ["Choice", "Hold20", "Pig"]
