"""Write a turn-based game's rules once; play, explain, simulate, solve and hold contests on them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from rulewright.engine.bots import FOR_EVERY_GAME, FOR_TRAINED, Bot, Fact, Shared, relay
from rulewright.engine.constants import Constant, Param
from rulewright.engine.coroutines import compilers
from rulewright.engine.dice import Dice
from rulewright.engine.errors import InputError, PlayError, RulewrightError, SetupError, match_name
from rulewright.engine.game import Game
from rulewright.engine.machine import Static
from rulewright.engine.outcomes import Outcome
from rulewright.engine.queue import TurnQueue
from rulewright.engine.rules import OVERRIDE, EventType, Rule, TurnEvent
from rulewright.engine.sequences import Array, List, PerSeat
from rulewright.engine.state import Entity, Hidden, History, Kind, Plain, Ref, Scratch, Setup, Struct, size
from rulewright.engine.study import Availability, Feature, Readiness, measure
from rulewright.engine.variant import Variant

if TYPE_CHECKING:
    from rulewright.arena.checking import check as check
    from rulewright.arena.standings import standings as standings
    from rulewright.arena.starters import new_bot as new_bot
    from rulewright.arena.tournament import tournament as tournament
    from rulewright.lab.balance.compare import compare as compare
    from rulewright.lab.balance.matchups import matchups as matchups
    from rulewright.lab.balance.sweep import sweep as sweep
    from rulewright.lab.balance.tune import tune as tune
    from rulewright.lab.explain.explain import explain as explain
    from rulewright.lab.overview import games as games
    from rulewright.lab.playing import play as play
    from rulewright.lab.report.lint import lint as lint
    from rulewright.lab.report.report import report as report
    from rulewright.lab.simulation import simulate as simulate
    from rulewright.lab.training import train as train
    from rulewright.runner.replays import replay as replay
    from rulewright.solver.hints import Adviser as Adviser
    from rulewright.solver.solving import solve as solve
    from rulewright.testing.starters import new_game as new_game
    from rulewright.web.serving import serve as serve

# The tools are imported on first use, so that a game's own file loads quickly.
_TOOLS = {
    "check": "arena.checking",
    "compare": "lab.balance.compare",
    "explain": "lab.explain.explain",
    "games": "lab.overview",
    "matchups": "lab.balance.matchups",
    "new_bot": "arena.starters",
    "new_game": "testing.starters",
    "lint": "lab.report.lint",
    "play": "lab.playing",
    "report": "lab.report.report",
    "replay": "runner.replays",
    "serve": "web.serving",
    "simulate": "lab.simulation",
    "solve": "solver.solving",
    "Adviser": "solver.hints",
    "standings": "arena.standings",
    "sweep": "lab.balance.sweep",
    "tournament": "arena.tournament",
    "train": "lab.training",
    "tune": "lab.balance.tune",
}

FOR_EVERY_GAME.update(
    random="rulewright.engine.bots:Random",
    mcts="rulewright.players.mcts:Mcts",
    best="rulewright.players.best:Best",
)
FOR_TRAINED.update(bot="rulewright.players.trained:Trained", finder="rulewright.players.trained:player_from")

__all__ = [
    "OVERRIDE",
    "Array",
    "Availability",
    "Bot",
    "Constant",
    "Dice",
    "Entity",
    "EventType",
    "Fact",
    "Feature",
    "Game",
    "Hidden",
    "History",
    "InputError",
    "Kind",
    "List",
    "Outcome",
    "Param",
    "PerSeat",
    "Plain",
    "PlayError",
    "Readiness",
    "Ref",
    "Rule",
    "RulewrightError",
    "Scratch",
    "Setup",
    "SetupError",
    "Shared",
    "Static",
    "Struct",
    "TurnEvent",
    "TurnQueue",
    "Variant",
    "match_name",
    "measure",
    "relay",
    "size",
]

compilers.append(lambda *given: import_module("rulewright.compiler.continuations").compiled_rules(*given))

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _TOOLS:
            raise AttributeError(f"module 'rulewright' has no attribute {name!r}")
        return getattr(import_module(f"rulewright.{_TOOLS[name]}"), name)
