"""Hints, in a worker of their own, since solving a game can take a while."""

from __future__ import annotations

from typing import Any

from rulewright.engine.errors import IllegalActionError
from rulewright.engine.world import Mode
from rulewright.runner.match import Match
from rulewright.runner.players import Player, seated
from rulewright.solver import hints
from rulewright.solver.oracle import foreseen_bots
from rulewright.web.frames import has_secrets, resume
from rulewright.web.library import Library
from rulewright.web.store import Chosen, Played


class Adviser:
    def __init__(self, library: Library, chosen: Chosen) -> None:
        self.variant, self.players = chosen.request(library).resolve(humans=True)
        self._adviser: hints.Adviser | None = None
        self._match: Match | None = None

    def _match_after(self, seed: int, index: int, played: Played) -> Match:
        """The last one is played on, if it was the same game."""
        match = self._match
        if not match or (match.seed, match.index, match.actions) != (seed, index, played[: len(match.actions)]):
            seats, mode = [Player(each.name, None) for each in self.players], Mode(recalls=has_secrets(self.variant))
            match = Match(self.variant, seats, seed, index, recorder=None, mode=mode)
        resume(match, played[len(match.actions) :])
        self._match = match
        return match

    def _premise(self, seat: int) -> str:
        """A sure win against `random` may be a draw against a person, so the figures say whose play they assume."""
        bots = foreseen_bots([each.bot for each in self.players])
        rivals = (self.players[other].name if bot else "best play" for other, bot in enumerate(bots) if other != seat)
        against = " and ".join(dict.fromkeys(rivals))
        return f"If you play your best from here on{against and ', against '}{against}."

    def hint(self, seat: int | None, at: int, seed: int, index: int, played: Played) -> list[dict[str, Any]]:
        match = self._match_after(seed, index, played)
        if at != len(played) or seat is None or seat not in match.waiting() or self.players[seat].bot:
            raise IllegalActionError("It is not this seat's turn to decide.")
        self._adviser = self._adviser or hints.Adviser(self.variant, seated(self.variant, self.players))
        view, shape = match.view(seat), self.variant.catalogue.action
        return [
            {
                "cells": shape.flatten(view._world, advice.action),
                "text": view.describe_action(seat, advice.action),
                "worth": advice.words,
                "premise": None if advice.chance is None else self._premise(seat),
            }
            for advice in self._adviser.advise(match.game, seat)
        ]
