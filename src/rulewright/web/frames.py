"""The parts of what a page is told that a game under way and a replay have in common."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from rulewright.engine import control
from rulewright.engine.game import Game
from rulewright.engine.recording import Event, Recorder
from rulewright.engine.rules import EventType, Rule
from rulewright.engine.variant import Variant
from rulewright.runner.match import Match
from rulewright.runner.replays import describe_event, first_differing_event
from rulewright.web.drawing import Drawing, title
from rulewright.web.store import Played

LONGEST_LOG = 1_500
"""Events in one answer."""
_MOST_DICE, _MOST_SIDES = 24, 20

Dice = list[tuple[int, int]]
"""Each die's face and its number of sides."""


class DiceRecorder(Recorder):
    """Also notes the dice that each decision rolled. A draw against odds in 100 is not a die."""

    def __init__(self, variant: Variant, game: Game[Any]) -> None:
        super().__init__(variant, game)
        self.rolls = defaultdict[int | None, Dice](list)
        self.last_decision: int | None = None

    def decided(self, seat: int, action: Any) -> None:
        super().decided(seat, action)
        self.last_decision = self.events[-1].id

    def rolled(self, face: int, sides: int) -> None:
        if sides <= _MOST_SIDES and len(dice := self.rolls[self.last_decision]) < _MOST_DICE:
            dice.append((face, sides))

    @property
    def settled_events(self) -> int:
        """How many can no longer change. Those that are under way while a question waits still can."""
        under_way = (each.event.id for each in self._open if each.event is not None)
        return next(under_way, len(self.events)) if control.is_waiting(self.game) else len(self.events)

    def dice_for(self, events: list[Event], decision: int | None) -> dict[str, Any]:
        rolls = {event.id: self.rolls[event.id] for event in events if event.id in self.rolls}
        return {"rolls": rolls, "dice": self.rolls.get(decision, [])}


@dataclass(frozen=True)
class Difference:
    """Where today's rules first depart from the record of a game."""

    event: int
    """Its id today. It lies past the last event where today's game has no such event."""
    before: str
    now: str

    @classmethod
    def between(cls, recorded: list[Event], today: list[Event]) -> Difference | None:
        place = first_differing_event(recorded, today)
        if place is None:
            return None
        return cls(place, *(describe_event(each[place] if place < len(each) else None) for each in (recorded, today)))


def has_secrets(variant: Variant) -> bool:
    game, catalogue = variant.game_class, variant.catalogue
    private = any(each.private for each in (*catalogue.family(EventType), *catalogue.subclasses(Rule)))
    return catalogue.hides or private or game.secret_actions or game.simultaneous


def introduction(game: str, variant: Variant, names: list[str], drawing: Drawing) -> dict[str, Any]:
    """What a page needs once, before it can draw any frame."""
    return {
        "game": game,
        "title": title(game, variant),
        "seats": [variant.template.seat_name(seat) for seat in range(variant.seats)],
        "players": names,
        "summary": variant.sentence(variant.game_class),
        "changed": variant.changed_values(),
        "setup": drawing.setup,
    }


def ending(game: Game[Any]) -> dict[str, Any] | None:
    """`winner` is None unless there is just one, and `payoffs` unless the game has scores."""
    if not game.over:
        return None
    end = control.ending_of(game)
    winner = end.winners[0] if len(end.winners) == 1 else None
    return vars(end) | {"winner": winner, "payoffs": end.payoffs if game._catalogue.scored else None}


def last_step(match: Match, end: int) -> Played:
    """The actions of the step that ends with action number `end`. They are for onlookers alone."""
    return match.actions[max(0, end - (match.variant.seats if match.game.simultaneous else 1)) : end]


def resume(match: Match, played: Played) -> None:
    for seat, cells in played:
        match.submit_cells(seat, cells)
        if not match.waiting():
            match.step()
