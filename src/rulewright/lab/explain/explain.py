"""`explain`: why an event of a saved game happened, or why a rule did or did not act.

`why_event` and `why_rule` answer the same questions of a Replay that is already in memory.
"""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import Any, overload

from rulewright.engine.errors import InputError
from rulewright.engine.files import registered_games
from rulewright.engine.variant import GameName
from rulewright.lab.explain.events import Cause, Causes, why_event
from rulewright.lab.explain.findings import Finding, Reason
from rulewright.lab.explain.lines import Step
from rulewright.lab.explain.rules import Account, rule_names, why_rule
from rulewright.runner.replays import Replay

__all__ = ["Account", "Cause", "Causes", "Finding", "Reason", "Step", "explain", "rule_names", "why_event", "why_rule"]


@overload
def explain(
    file: str | Path | Replay, *, event: int | str, game: GameName | None = None, include: Iterable[Any] = ()
) -> Causes: ...
@overload
def explain(
    file: str | Path | Replay,
    *,
    rule: str,
    turn: int | None = None,
    game: GameName | None = None,
    include: Iterable[Any] = (),
) -> Account: ...
def explain(
    file: str | Path | Replay,
    *,
    event: int | str | None = None,
    rule: str | None = None,
    turn: int | None = None,
    game: GameName | None = None,
    include: Iterable[Any] = (),
) -> Causes | Account:
    """`event` is an id, or words from the event's text. No file is loaded but those in `game` and `include`."""
    if (event is None) == (rule is None):
        raise InputError("Ask one question: --event ID for an event's causes, or --rule NAME for what a rule did.")
    if turn is not None and rule is None:
        raise InputError("--turn goes with --rule. An event's id already tells its turn.")
    saved, include = file if isinstance(file, Replay) else Replay.load(file), tuple(include)
    if rule is not None:
        return why_rule(saved, rule, turn, saved.variant(game, include, as_it_stood=True))
    assert event is not None
    has_rules = game is not None or include or (saved.game in registered_games() and not saved.includes)
    return why_event(saved, event, saved.variant(game, include, as_it_stood=True) if has_rules else None)
