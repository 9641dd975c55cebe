"""Why an ability that players choose went unused in a turn: it could not be used, or it could and was passed over."""

from __future__ import annotations

from collections import defaultdict
from contextlib import suppress
from typing import Any

from rulewright.engine import control
from rulewright.engine.constants import written_name
from rulewright.engine.game import Game
from rulewright.engine.queue import CHOSEN
from rulewright.engine.study import Availability, Readiness
from rulewright.lab.explain.findings import Finding, Note, Reason, TurnNotes, Words, listed
from rulewright.lab.explain.lines import rehearsal

_TOLD = {
    Availability.READY: (Reason.PASSED_OVER, "{holder} could have used {name}, and chose not to"),
    Availability.NO_TARGET: (Reason.NO_TARGET, "{holder} had no target for {name}"),
    Availability.UNAFFORDABLE: (Reason.UNAFFORDABLE, "{holder} could not afford {name}"),
    Availability.COOLING: (Reason.COOLING, "{holder} had to wait for {name}"),
    Availability.NOT_ALLOWED: (Reason.NOT_ALLOWED, "{holder} was not allowed to use {name}"),
    Availability.NOT_ITS_TURN: (Reason.NOT_ITS_TURN, "It was not the turn of {holder}, who has {name}"),
    Availability.OWNER_DEAD: (Reason.OWNER_DEAD, "{holder}, who had {name}, was dead"),
}
_ORDER = list(Availability)


class ChoiceLog:
    """The game must be audited, which is how it tells what was chosen."""

    def __init__(self, game: Game[Any], kinds: list[Any]) -> None:
        self._game, self._kinds = game, kinds
        self._best: dict[int, dict[tuple[type, str], Readiness]] = defaultdict(dict)
        self._decided, self._chosen = set[int](), defaultdict[int, set[type]](set)
        self._counts = dict.fromkeys(kinds, 0)

    def look(self, turn: int, *, deciding: bool) -> None:
        """Keeps the nearest that each holder came to using it. A turn without decisions is judged as it begins."""
        if deciding and turn not in self._decided:
            self._decided.add(turn)
            self._best.pop(turn, None)
        best = self._best[turn]
        for kind in self._kinds:
            # As the first turn begins, the game may not yet have anyone whose turn it is.
            with rehearsal(self._game), suppress(*[] if deciding else [LookupError]):
                for each in self._game.list_readiness(kind):
                    earlier = best.get((kind, each.holder), each)
                    best[kind, each.holder] = min(each, earlier, key=lambda one: _ORDER.index(one.state))

    def count_choices(self, turn: int) -> None:
        """Whatever has been chosen since the last call was chosen in this turn."""
        for kind in self._kinds:
            wanted, postings = (control.number_of(self._game, kind), CHOSEN), self._game._audit.postings
            count = sum(each.count for each in postings if (each.kind, each.what) == wanted)
            if count > self._counts[kind]:
                self._chosen[turn].add(kind)
            self._counts[kind] = count

    def add_notes(self, turn: int, notes: TurnNotes) -> None:
        """For each ability that was not used in the turn."""
        for (kind, holder), each in self._best[turn].items():
            name, was_chosen = written_name(kind), kind in self._chosen[turn]
            if kind in notes.used:
                continue
            reason, text = _TOLD[each.state]
            words: Words = [text.format(holder=holder, name=name), f": {each.detail.rstrip('.')}" * bool(each.detail)]
            if was_chosen and reason is Reason.PASSED_OVER:
                reason, words = Reason.FAILED, [f"{holder} chose {name}, but it came to nothing"]
                words += [": ", *listed(notes.cancellations)] if notes.cancellations else []
            elif was_chosen and _ORDER.index(each.state) < _ORDER.index(Availability.NOT_ITS_TURN):
                words.append(". It was tried all the same")
            notes.notes.append(Note(kind, holder, Finding(reason, name, turn), words))
