"""For testing a game: scripted play, and the contract that every tool relies on."""

from rulewright.engine.files import load_file
from rulewright.testing.contract import ContractError, check_game
from rulewright.testing.scripts import act, answering, start

__all__ = ["ContractError", "act", "answering", "check_game", "load_file", "start"]
