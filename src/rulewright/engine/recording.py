"""Writes down an interpreted game as a tree: each decision, event and act of a rule, under its cause."""

from __future__ import annotations

import sys
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import TYPE_CHECKING, Any

from rulewright.engine.constants import written_name
from rulewright.engine.containers import Set
from rulewright.engine.dice import Dice
from rulewright.engine.layout import layout
from rulewright.engine.questions import is_waiting
from rulewright.engine.rules import EventType, Rule, TurnEvent, owner_of, target_of
from rulewright.engine.sequences import Array, List, PerSeat
from rulewright.engine.shapes import Inline, KindOf, Member, Named, Real, Record, Shape, Text, Whole

if TYPE_CHECKING:
    from rulewright.engine.game import Game
    from rulewright.engine.variant import Variant

_LONGEST_TOLD_WHOLE = 256


@dataclass
class Change:
    what: str
    before: str
    after: str
    seen_by: list[int] | None = None
    """The seats that may know of it while the game goes on. None means all."""

    def __str__(self) -> str:
        return f"{self.what} {self.before} \N{RIGHTWARDS ARROW} {self.after}"


@dataclass
class Event:
    id: int
    parent: int | None
    turn: int
    type: str
    """An event type's name, or `decision`, or `rule` for one act of a rule."""
    rule: str | None
    """The rule that acted, or that raised the event."""
    text: str
    changes: list[Change] = field(default_factory=list)
    cancelled: bool = False
    seen_by: list[int] | None = None

    def visible_to(self, seat: int | None) -> bool:
        return self.seen_by is None or seat in self.seen_by


@dataclass
class _Open:
    """Something under way. A rule's call gets its Event only once it does something."""

    event: Event | None
    rule: Rule[Any] | None = None
    view: TurnEvent[Any] | None = None


class Recorder:
    """Attach one before `reset`. Subclasses may watch the same calls for other ends."""

    def __init__(self, variant: Variant, game: Game[Any]) -> None:
        self.variant, self.game = variant, game
        self.events: list[Event] = []
        self.odd_percentages: dict[tuple[str, int], list[int]] = {}
        """By file and line, the odds given to `by_percent` that do not total 100."""
        self._open: list[_Open] = []
        self._piles: dict[int, str] = {}
        game._world.recorder = self

    @property
    def turn(self) -> int:
        """The turn under way, from 1. Once the game is over, the turn in which it ended."""
        if not self.game.over:
            return self.game.turns + 1
        return max(self.game.turns, self.events[-1].turn if self.events else 1)

    def _add(self, kind: str, rule: Rule[Any] | None, text: str, parent: Event | None) -> Event:
        name = None if rule is None else written_name(type(rule))
        event = Event(len(self.events), None if parent is None else parent.id, self.turn, kind, name, text)
        self.events.append(event)
        return event

    def _current(self) -> Event | None:
        first = len(self._open)
        while first and self._open[first - 1].event is None:
            first -= 1
        parent = self._open[first - 1].event if first else None
        for pending in self._open[first:]:
            assert pending.rule is not None
            text = self.variant.sentence(type(pending.rule)) or written_name(type(pending.rule))
            pending.event = self._add("rule", pending.rule, text, parent)
            # That a rule answered a private event would give the event away.
            pending.event.seen_by = parent.seen_by if parent and parent.type != "decision" else None
            if pending.rule.private or _is_face_down(pending.rule):
                pending.event.seen_by = _seat_of(owner_of(pending.rule))
            parent = pending.event
        return parent

    def decided(self, seat: int, action: Any) -> None:
        """For an action, or the answer to a question. What was under way when that was asked stays open."""
        self.settled()
        self._find_sets()
        pending = self.game._pending if is_waiting(self.game) else None
        prompt = f"{pending.prompt} " if pending and pending.prompt else ""
        prompt = f"{prompt.rstrip()}: " if prompt and prompt[-2].isalnum() else prompt
        outermost = all(each.event is not None and each.event.type == "decision" for each in self._open)
        if outermost:
            self._open.clear()
        text = f"{self.game.seat_name(seat)}: {prompt}{self.game.describe_action(seat, action)}"
        event = self._add("decision", None, text, self._current())
        event.seen_by = [seat] if (pending.is_secret if pending else self.game.secret_actions) else None
        self._open += [_Open(event)] * outermost

    def revealed(self, seat: int, answer: Any) -> None:
        text = f"{self.game.seat_name(seat)} chose {self.game.describe_action(seat, answer)}"
        self._add("reveal", None, text, self._current())

    def _find_sets(self) -> None:
        """Rules move between decisions, and their sets with them."""
        rows = self.game._queue._rows
        moved = [at for at in self._piles if 0 < at - rows._at <= rows.capacity]
        for at in moved:
            del self._piles[at]
        for rule in self.game._queue if moved else ():
            self._piles |= {each._at: _show_pile(each) for each in _sets_of(rule)}

    def settled(self) -> None:
        if not is_waiting(self.game):
            self._open.clear()

    def enter(self, rule: Rule[Any], method: str) -> None:
        self._open.append(_Open(None, rule))

    def leave(self) -> None:
        self._open.pop()

    def rolled(self, face: int, sides: int) -> None:
        """The rules have rolled a die."""

    def placed(self, rule: Rule[Any], event_type: EventType, target: Any) -> None:
        """A rule has placed a TurnEvent."""

    def begin(self, view: TurnEvent[Any]) -> None:
        event = self._add(view.type.name, self.game._running, "", self._current())
        if view.type.private:
            event.seen_by = _seat_of(target_of(view))
        self._open.append(_Open(event, view=view))

    def close(self, view: TurnEvent[Any]) -> None:
        event = self._open.pop().event
        assert event is not None
        event.text, event.cancelled = self.game.describe_event(view), view.cancelled

    def rewarded(self, seat: int, before: float, after: float) -> None:
        if before != after and (event := self._current()) is not None:
            event.changes.append(Change(f"payoff[{self.game.seat_name(seat)}]", f"{before:g}", f"{after:g}"))

    def percentages(self, weights: list[int]) -> None:
        if sum(weights) != 100:
            frame = sys._getframe(1)
            while frame.f_code is Dice.by_percent.__code__ and frame.f_back is not None:
                frame = frame.f_back
            self.odd_percentages[frame.f_code.co_filename, frame.f_lineno] = weights

    def changed(self, shape: Shape, at: int, before: list[int]) -> None:
        world = self.game._world
        in_rule = self._open and self._open[-1].rule is not None
        if at in world.catalogue.watched.events and not in_rule:
            return  # The event is being filled in, not changed.
        what, rule = self._name(at), self._rule_at(at)
        if what is None:
            return
        pile = _short_list_at(self.game, at) if rule is None else _set_at(rule, at)
        if rule is not None and at == rule._at + layout(Rule).fields["ended"].offset:
            if not in_rule or (rule.holder is not None and rule.holder.ended):
                return  # The event, or the end of its holder, has told it already.
            change = Change(written_name(type(rule)), "in play", "ended")
        elif what == "outcome":
            change = Change(what, "playing", self.game.outcome_names().get(self.game.outcome, show(self.game.outcome)))
        elif pile is None:
            change = Change(what, self._earlier(shape, before), show(shape.read(world, at)))
        else:
            what = str(self._name(pile._at)).removesuffix(" count")
            change = Change(what, self._piles.get(pile._at, "{}" if isinstance(pile, Set) else "()"), _show_pile(pile))
            self._piles[pile._at] = change.after
        if (event := self._current()) is None:
            return
        knowers = [seat for start, length, seat in world.catalogue.hidden if start <= at < start + length]
        change.seen_by = [seat for seat in knowers if seat >= 0] if knowers else None
        if rule is not None and (_is_face_down(rule) or at - rule._at in rule._hidden_cells):
            change.seen_by = _seat_of(owner_of(rule))
        if pile is not None and event.changes and event.changes[-1].what == what:
            change.before = event.changes.pop().before
        event.changes.append(change)

    def _earlier(self, shape: Shape, cells: list[int]) -> str:
        if isinstance(shape, Real):
            return show(memoryview(cells[0].to_bytes(8, sys.byteorder, signed=True)).cast("d")[0])
        try:
            return show(shape.assemble(self.game._world, cells))
        except LookupError:
            return show(None)

    def _name(self, at: int) -> str | None:
        """What a person would call a cell; None for the engine's own."""
        world = self.game._world
        if at in world.catalogue.watched.events:
            view = next((e.view for e in reversed(self._open) if e.view is not None and e.view._at <= at), None)
            return None if view is None else _name_within(view, at, view.type.name)
        if (rule := self._rule_at(at)) is not None:
            return _name_within(rule, at, written_name(type(rule))) if at - rule._at >= Rule._cells - 1 else None
        return _name_within(self.game, at, "")

    def _rule_at(self, at: int) -> Rule[Any] | None:
        rows = self.game._queue._rows
        if not rows._at < at <= rows._at + len(rows):
            return None
        rule = self.game._world.view(Rule, rows._at + 1)
        while at >= rule._at + rule._width():
            rule = self.game._world.view(Rule, rule._at + rule._width())
        return rule


def _is_face_down(rule: Rule[Any]) -> bool:
    return rule._hidden or (rule.holder is not None and _is_face_down(rule.holder))


def _seat_of(entity: Any) -> list[int]:
    seat = None if entity is None else entity.owning_seat()
    return [] if seat is None else [seat]


def seen_from(seat: int | None, events: list[Event]) -> list[Event]:
    """What a seat, or with None an onlooker, may know. Events are numbered afresh, since gaps would tell tales."""
    seen: list[Event] = []
    nearest: dict[int | None, int | None] = {}
    for event in events:
        nearest[event.id] = parent = nearest.get(event.parent)
        if event.visible_to(seat):
            changes = [
                replace(each, seen_by=None) for each in event.changes if each.seen_by is None or seat in each.seen_by
            ]
            caused_openly = parent is not None and seen[parent].rule == event.rule
            rule = event.rule if event.type == "rule" or caused_openly else None
            nearest[event.id] = len(seen)
            seen.append(replace(event, id=len(seen), parent=parent, rule=rule, changes=changes, seen_by=None))
    return seen


def _short_list_at(view: Any, at: int) -> Any:
    """The List of plain values, such as a hand, that holds a cell. Its changes are told whole, not cell by cell."""
    if isinstance(view, Array):
        index = (at - view._at - view._head) // view._stride
        if isinstance(view.item, Inline):
            return _short_list_at(view[index], at) if 0 <= index < len(view) else None
        plain = isinstance(view.item, Whole | Member | Record | KindOf | Named | Text) or isinstance(view, Set)
        return view if isinstance(view, List) and plain and view.capacity <= _LONGEST_TOLD_WHOLE else None
    for each in layout(type(view)).fields.values():
        if isinstance(each.shape, Inline) and each.offset <= at - view._at < each.offset + each.shape.size:
            return _short_list_at(getattr(view, each.name), at)
    return None


def _sets_of(rule: Rule[Any]) -> list[Set[Any]]:
    fields = layout(type(rule)).fields.values()
    return [getattr(rule, f.name) for f in fields if isinstance(f.shape, Inline) and issubclass(f.shape.cls, Set)]


def _set_at(rule: Rule[Any], at: int) -> Set[Any] | None:
    return next((each for each in _sets_of(rule) if 0 <= at - each._at <= each.capacity * each._stride), None)


def _show_pile(pile: List[Any]) -> str:
    if not isinstance(pile, Set):
        return show(tuple(pile))
    items = []
    for place in range(len(pile)):
        with suppress(LookupError):  # Room has been made for an item, which the next change writes.
            items.append(show(pile[place]))
    return f"{{{', '.join(items)}}}"


def _name_within(view: Any, at: int, prefix: str) -> str | None:
    if isinstance(view, Array):
        if at < view._at + view._head:
            return f"{prefix} count"
        index = (at - view._at - view._head) // view._stride
        label = f"{prefix}[{view.game.seat_name(index) if isinstance(view, PerSeat) else index}]"
        if not isinstance(view.item, Inline):
            return label
        item: object = view.item.read(view._world, view._at + view._head + index * view._stride)
        return _name_within(item, at, label if type(item).__str__ is object.__str__ else str(item))
    for name, each in layout(type(view)).fields.items():
        if each.offset <= at - view._at < each.offset + each.shape.size and not name.startswith("_"):
            label = f"{prefix} {name.replace('_', ' ')}".strip()
            if not isinstance(each.shape, Inline):
                return None if name == "seat" and not prefix else label
            part = each.shape.read(view._world, view._at + each.offset)
            if isinstance(part, Array):
                index = (at - part._at - part._head) // part._stride
                if index >= 0 and (given := view.name_item(name, index)):
                    return f"{prefix} {given}".strip()
            return _name_within(part, at, label)
    return None


def show(value: Any) -> str:
    """A value as a person would say it."""
    if isinstance(value, Enum):
        return value.name.lower()
    if isinstance(value, type):
        return written_name(value)
    if isinstance(value, tuple) and type(value).__str__ is tuple.__str__:
        return f"({', '.join(map(show, value))})"
    return "none" if value is None else ("yes" if value else "no") if isinstance(value, bool) else str(value)
