"""Remembers, as a game is played again, the event in which each rule came into play."""

from __future__ import annotations

from typing import Any, NamedTuple

from rulewright.engine.game import Game
from rulewright.engine.recording import Event
from rulewright.engine.rules import Rule, owner_of
from rulewright.engine.variant import Variant
from rulewright.lab.explain.calls import CallWatcher


class Origin(NamedTuple):
    event: Event
    inflicted: bool
    """One character put the rule on another, as with a wound."""


class OriginWatcher(CallWatcher):
    def __init__(self, variant: Variant, game: Game[Any]) -> None:
        super().__init__(variant, game)
        self._by_address: dict[int, Origin | None] = {}
        self._in_order: list[Origin | None] | None = None

    def origin_of(self, rule: Rule[Any]) -> Origin | None:
        """None for a rule that has been there from the start."""
        return self._by_address.get(rule._at)

    def enter(self, rule: Rule[Any], method: str) -> None:
        if method == "activate":
            event = next((each.event for each in reversed(self._open) if each.event), None)
            inflicted = owner_of(rule) is not None and rule.source is not rule.owner
            self._by_address[rule._at] = Origin(event, inflicted) if event else None
        super().enter(rule, method)

    def settled(self) -> None:
        """The queue is packed between decisions. That moves the rules, but keeps their order."""
        if self._in_order is None:
            self._in_order = [self.origin_of(rule) for rule in self.game._queue]
        super().settled()

    def decided(self, seat: int, action: Any) -> None:
        super().decided(seat, action)
        origins, self._in_order = self._in_order or [], None
        self._by_address = {rule._at: origin for rule, origin in zip(self.game._queue, origins, strict=True)}
