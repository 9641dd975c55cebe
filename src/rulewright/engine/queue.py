"""The TurnQueue: the rules in play, the TurnEvents that they wait on, and the delivery of events.

TurnEvents are chained by event type, oldest first, so rules that wait for other events cost nothing.
What ends is only marked, since it may still be running; `tidy` packs the rest before the next decision,
and so equal positions are equal bytes.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Any, TypeVar

from rulewright.engine import control, knowledge
from rulewright.engine.constants import written_name
from rulewright.engine.dice import derive
from rulewright.engine.errors import RuleLoopError
from rulewright.engine.machine import Static, address, clear_cells, copy_cells, is_compiled, peek, poke, view_at
from rulewright.engine.rules import OVERRIDE, C, EventType, Rule, TurnEvent, owner_of, source_of, target_of
from rulewright.engine.sequences import Array, List
from rulewright.engine.stack import allow_events
from rulewright.engine.state import Entity, Struct, size

R = TypeVar("R", bound=Rule[Any])

DEEPEST = 2_000
EVENT_BUDGET = 100_000
"""Between one decision, or end of a turn, and the next."""
MOST_KINDS, MOST_EVENT_TYPES = 2_048, 512
MOST_COUNTED_ACTIONS = 64
MOST_COUNTED_CHARACTERS = 32
CHOSEN, FAILED, OFFERED = -1, -2, -3
ALTERED, CANCELLED, OWN_SIDE = MOST_EVENT_TYPES, 2 * MOST_EVENT_TYPES, 3 * MOST_EVENT_TYPES
_HOLDER, _HELD, _ENDED = 3, 4, 5  # Cells of Rule. In the last, `tidy` notes a rule's new address.
_NEXT, _PREVIOUS = 4, 5  # Cells of Waiting.


class Waiting(Entity):
    """A placed TurnEvent. Once removed it has no rule."""

    rule: Rule[Any] | None
    target: C | None  # type: ignore[valid-type]
    key: int
    once: bool
    next: Waiting | None
    previous: Waiting | None
    """For the first of a chain, the last."""


class Posting(Entity):
    """How often one rule, acting for one seat, has raised one type of event, and the total of their amounts."""

    kind: int
    what: int
    """CHOSEN, FAILED, OFFERED or an event type's number. That plus ALTERED or CANCELLED is for what it did to an
    event, and plus OWN_SIDE for an event whose target is the seat's own."""
    seat: int
    """-1 for none."""
    count: int
    amount: float
    next: Posting | None


class Audit(Struct):
    """Counts kept in the audited mode, by catalogue number, until whoever reads them clears them."""

    acts: int
    """Rises with each event, and each change to the position or to an event."""
    trace: int
    """A digest of every event so far."""
    odd_percentages: int
    """A bit for each rule whose odds in percent have not totalled 100. Some rules share a bit."""
    events: Array[int] = size(MOST_EVENT_TYPES)
    cancelled: Array[int] = size(MOST_EVENT_TYPES)
    called: Array[int] = size(MOST_KINDS)
    acted: Array[int] = size(MOST_KINDS)
    actions: Array[int] = size(8 * MOST_COUNTED_ACTIONS)
    """Where actions are an Enum: for each of its first members, a count for each seat."""
    exposures: Array[int] = size(2 * MOST_COUNTED_CHARACTERS)
    """For each character: how often an enemy could not have targeted it, and how often it could."""
    latest: Array[Posting | None] = size(MOST_KINDS)
    postings: List[Posting] = size(MOST_KINDS)
    """Once it is full, only those that it has are kept up."""

    def post(self, kind: int, what: int, seat: int | None, amount: int) -> None:
        place = -1 if seat is None else seat
        posting = self.latest[kind]
        while posting is not None and (posting.what != what or posting.seat != place):
            posting = posting.next
        if posting is None:
            if len(self.postings) == self.postings.capacity:
                return
            posting = self.postings.add()
            posting.kind, posting.what, posting.seat, posting.next = kind, what, place, self.latest[kind]
            self.latest[kind] = posting
        posting.count += 1
        posting.amount += amount


class TurnQueue(Struct):
    _untidy_from: int
    """The address of the first row that `tidy` must look at, or 0 when nothing has ended."""
    _sought_from: int
    """The address of the oldest row whose class is `_sought`, or 0."""
    _shuffled: bool
    """Some TurnEvent follows one of a newer rule. Otherwise `tidy` need not look at those of the older rules."""
    _heads: List[Waiting | None] = size(2 * MOST_EVENT_TYPES)
    _waiting: List[Waiting] = size(1)
    _rows: List[int] = size(1)

    # Rules in play

    def __iter__(self) -> Iterator[Rule[Any]]:
        """The rules in play, oldest first."""
        yield from self._since(address(self._rows) + 1)

    def sought(self) -> Iterator[Rule[Any]]:
        """The rules from the oldest that is `_sought` onward, so that older ones add nothing to a search."""
        yield from self._since(self._sought_from or self.next_address())

    def has_ended_in_secret(self) -> bool:
        """Whether a hidden rule, or one with hidden fields, has ended and is yet to be tidied away."""
        at = address(self._rows) + 1
        while at <= address(self._rows) + len(self._rows):
            rule = view_at(Rule, self, at)
            if rule.ended and (rule._hidden or len(rule._hidden_cells) > 0):
                return True
            at += rule._width()
        return False

    def held_by(self, holder: Rule[Any]) -> Iterator[Rule[Any]]:
        at = address(holder)
        while holder._held and at <= address(self._rows) + len(self._rows):
            rule = view_at(Rule, self, at)
            if rule.holder is holder and not rule.ended:
                yield rule
            at += rule._width()

    def next_address(self) -> int:
        """Every rule that is in play now has a lower address, until the next `tidy`."""
        return address(self._rows) + len(self._rows) + 1

    def _since(self, at: int) -> Iterator[Rule[Any]]:
        while at <= address(self._rows) + len(self._rows):
            rule = view_at(Rule, self, at)
            if not rule.ended:
                yield rule
            at += rule._width()

    def attach(self, kind: type[R], owner: Any = None, source: Any = None, holder: Rule[Any] | None = None) -> R:
        """Brings a rule into play for `owner`, and activates it."""
        rule = self.create(kind, owner, source, holder)
        self.activate(rule)
        return rule

    def create(self, kind: type[R], owner: Any = None, source: Any = None, holder: Rule[Any] | None = None) -> R:
        """The first half of `attach`, for setting a rule's fields before it is activated."""
        rule = self._create(control.blank_of(self.game, kind), holder)
        if owner is not None:
            rule.owner = owner
            rule.source = owner
        if source is not None:
            rule.source = source
        return view_at(kind, self, address(rule))

    def _create(self, blank: Rule[Any], holder: Rule[Any] | None) -> Rule[Any]:
        width = blank._width()
        if len(self._rows) + width > self._rows.capacity:
            raise OverflowError("too many rules are in play; raise the game's `max_rules`")
        at = self._rows._extend(width)
        clear_cells(self, at, control.BLANK_WIDTH)  # A length that is known when compiling needs no call.
        if width > control.BLANK_WIDTH:
            clear_cells(self, at + control.BLANK_WIDTH, width - control.BLANK_WIDTH)
        poke(self, at, blank._number)
        rule = view_at(Rule, self, at)
        rule.holder = holder
        self._count_held(holder, 1)
        if not self._sought_from and blank._sought:
            self._sought_from = at
        return rule

    def _count_held(self, holder: Rule[Any] | None, change: int) -> None:
        if holder is not None and address(holder) > address(self._rows):  # A fixed rule never ends.
            poke(self, address(holder) + _HELD, holder._held + change)

    def activate(self, rule: Rule[Any]) -> None:
        if rule.holder is not None and rule.holder.ended:
            self.discard(rule)
            return
        owner = owner_of(rule)
        for event_type in rule._overrides:
            self._place(rule, event_type, owner, True, False)
        for event_type in rule._on:
            self._place(rule, event_type, owner, False, False)
        outer, acts = self.enter(rule, "activate")
        rule.activate(owner)
        self.leave(rule, outer, acts)

    def run(self, rule: Rule[Any]) -> bool:
        """Activates a rule that may be done at once, and then releases it. True if it is still in play."""
        placed = len(self._waiting)
        self.activate(rule)
        return self.release(rule, placed)

    def release(self, rule: Rule[Any], first_waiting: int = 0) -> bool:
        """Discards a rule that waits for no event and holds no other. True if it is still in play."""
        if rule.ended:
            return False
        if rule._held:
            return True
        for index in range(first_waiting, len(self._waiting)):
            if self._waiting[index].rule is rule:
                return True
        if address(rule) + rule._width() <= address(self._rows) + len(self._rows):
            self.discard(rule)
            return False
        self._count_held(rule.holder, -1)
        if self._sought_from == address(rule):
            self._sought_from = 0
        self._rows.truncate(address(rule) - address(self._rows) - 1)
        return False

    def discard(self, rule: Rule[Any]) -> None:
        """Ends a rule that holds no other, without telling it or the recording."""
        if not rule.ended:
            poke(self, address(rule) + _ENDED, 1)
            self._count_held(rule.holder, -1)
            self._mark_untidy(address(rule))

    def erase(self, rule: Rule[Any]) -> None:
        """As `discard`, with all that it holds: for taking a rule out of a seat's copy of the game."""
        for other in self.held_by(rule):
            self.erase(other)
        self.discard(rule)

    def end(self, rule: Rule[Any]) -> None:
        if rule.ended:
            return
        if not address(self._rows) < address(rule) <= address(self._rows) + len(self._rows):
            raise ValueError("only an attached rule can end")
        rule.ended = True
        self._count_held(rule.holder, -1)
        self._mark_untidy(address(rule))
        for other in self.held_by(rule):
            self.end(other)
        outer, acts = self.enter(rule, "deactivate")
        rule.deactivate()
        self.leave(rule, outer, acts)

    def enter(self, rule: Rule[Any], method: str) -> tuple[Rule[Any] | None, int]:
        """Marks what follows as `rule`'s doing. Hand both results to `leave`."""
        game = self.game
        outer, game._running = game._running, rule
        if game._recorder is not None:
            game._recorder.enter(rule, method)
        return outer, game._audit.acts if game._mode.audited else 0

    def leave(self, rule: Rule[Any], outer: Rule[Any] | None, acts: int) -> None:
        game = self.game
        game._running = outer
        if game._mode.audited:
            self.count_call(rule, game._audit.acts != acts)
        if game._recorder is not None:
            game._recorder.leave()

    def count_call(self, rule: Rule[Any], acted: bool) -> None:
        game = self.game
        if game._mode.audited:
            game._audit.called[rule._number] += 1
            game._audit.acted[rule._number] += acted

    # TurnEvents

    def place(self, event_type: EventType, target: Any = None, *, override: bool = False, once: bool = False) -> None:
        """Has the running rule notified of `event_type`, when it happens to `target` or, with none, to anyone."""
        rule = self.game._running
        if not address(self._rows) < address(rule) <= address(self._rows) + len(self._rows):
            raise ValueError("only an attached rule can place a TurnEvent")
        self._place(rule, event_type, target, override, once)

    def _place(self, rule: Rule[Any], event_type: EventType, target: Any, override: bool, once: bool) -> None:
        if len(self._waiting) == self._waiting.capacity:
            raise OverflowError("too many TurnEvents are waiting; raise the game's `max_rules`")
        waiting = self._waiting.add()
        if len(self._waiting) > 1 and peek(self, address(waiting) - self._waiting._stride) > address(rule):
            self._shuffled = True
        waiting.rule, waiting.target, waiting.once = rule, target, once
        waiting.key = 2 * control.number_of(self.game, event_type) + (override or event_type is OVERRIDE)
        self._chain(waiting)
        if self.game._recorder is not None:
            self.game._recorder.placed(rule, event_type, target)

    def _chain(self, waiting: Waiting) -> None:
        if len(self._heads) <= waiting.key:
            lacking = waiting.key + 1 - len(self._heads)
            clear_cells(self, self._heads._extend(lacking), lacking)
        at, head = address(waiting), address(self._heads) + 1 + waiting.key
        first = peek(self, head)
        poke(self, at + _NEXT, 0)
        if first:
            last = peek(self, first + _PREVIOUS)
            poke(self, last + _NEXT, at)
            poke(self, at + _PREVIOUS, last)
            poke(self, first + _PREVIOUS, at)
        else:
            poke(self, head, at)
            poke(self, at + _PREVIOUS, at)

    def _cut_chain(self, waiting: Waiting, kept: int) -> None:
        """If this is the first of its chain that lies at or past `kept`, the chain now ends before it."""
        head, previous = address(self._heads) + 1 + waiting.key, peek(self, address(waiting) + _PREVIOUS)
        if previous >= address(waiting):
            poke(self, head, 0)
        elif previous < kept:
            poke(self, previous + _NEXT, 0)
            poke(self, peek(self, head) + _PREVIOUS, previous)

    def listeners(self, event_type: EventType, target: Any = None) -> Iterator[Rule[Any]]:
        """The attached rules that wait for `event_type` to happen to `target`, oldest first, overrides aside."""
        waiting = self._head(2 * control.number_of(self.game, event_type))
        while waiting is not None:
            rule = waiting.rule
            if rule is not None and not rule.ended and (waiting.target is None or waiting.target is target):
                yield rule
            waiting = waiting.next

    def is_awaited(self, event_type: EventType) -> bool:
        """Whether any attached rule may be waiting for this very type, before or after it takes effect."""
        key = 2 * control.number_of(self.game, event_type)
        return self._head(key) is not None or self._head(key + 1) is not None

    def remove(self, event_type: EventType) -> None:
        """Takes away the running rule's TurnEvents for `event_type`."""
        for waiting in self._waiting:
            if waiting.rule is self.game._running and waiting.key // 2 == control.number_of(self.game, event_type):
                self._drop(waiting)

    # Events

    def publish(self, event_type: Static[EventType], target: Any = None, source: Any = None, amount: int = 0) -> bool:
        """Tells the OVERRIDE queue and then everyone else. False if the event was cancelled."""
        event = self.begin(event_type, target, source, amount)
        self._deliver(event, event_type, True)
        self._deliver(event, event_type, False)
        return self.close(event)

    def begin(self, event_type: EventType, target: Any = None, source: Any = None, amount: int = 0) -> Any:
        """Opens an event that has an effect: `begin`, then `if permits(event):` the effect, then `finish`."""
        game = self.game
        depth = game._depth
        game._budget -= 1
        if depth >= DEEPEST or game._budget < 0:
            raise RuleLoopError(self._describe_loop())
        if not is_compiled() and depth % 64 == 63:
            allow_events(depth)
        game._depth = depth + 1
        event = game._events[depth]
        clear_cells(self, address(event), game._events._stride)
        event.type, event.amount = event_type, amount
        if target is not None:
            event.target = target
        if source is not None:
            event.source = source
        if game._recorder is not None:
            game._recorder.begin(event)
        if game._mode.audited:
            game._audit.acts += 1
        return event

    def permits(self, event: TurnEvent[Any]) -> bool:
        """Tells the OVERRIDE queue. False if it cancels the event."""
        self._deliver(event, event.type, True)
        return not event.cancelled

    def finish(self, event: TurnEvent[Any]) -> bool:
        """Tells the rules that wait for the event, unless it was cancelled, and closes it."""
        self._deliver(event, event.type, False)
        return self.close(event)

    def close(self, event: TurnEvent[Any]) -> bool:
        """Ends an event that nobody else is to hear of. False if it was cancelled."""
        game = self.game
        game._depth -= 1
        if game._mode.audited:
            audit, number = game._audit, control.number_of(game, event.type)
            audit.events[number] += 1
            audit.cancelled[number] += event.cancelled
            rule = game._running
            if rule is not None and not event.cancelled:
                self._post(rule, number, event, event.amount)
            if game._mode.traced:
                event._newest = 0  # How many rules wait is no part of what happened.
                for at in range(address(event), address(event) + game._events._stride):
                    audit.trace = derive(audit.trace ^ peek(self, at), 0)
        if game._mode.recalls:
            knowledge.hear_event(game, event)
        if game._recorder is not None:
            game._recorder.close(event)
        return not event.cancelled

    def _post(self, rule: Rule[Any], what: int, event: TurnEvent[Any], amount: int) -> None:
        """It goes down to the seat of the event's source, or failing that of the rule's owner."""
        doer = source_of(event)
        if doer is None:
            doer = owner_of(rule)
        seat, target = None if doer is None else doer.owning_seat(), target_of(event)
        if seat is not None and target is not None and target.owning_seat() == seat:
            what += OWN_SIDE
        self.game._audit.post(rule._number, what, seat, amount)

    def audience(self, event: TurnEvent[Any], event_type: Static[EventType]) -> Iterator[Rule[Any]]:
        """In place of `finish`, for a game that calls the attached rules itself, between `enter` and `leave`.

        Yields each that waits for the event, after telling the fixed rules. `close` must follow.
        """
        newest = self._newest()
        self._tell_fixed(event, event_type, False)
        for rule in self._due(self._head(2 * control.number_of(self.game, event_type)), None, newest, event):  # noqa: UP028
            yield rule

    def _newest(self) -> int:
        return address(self._waiting) + len(self._waiting) * self._waiting._stride

    def _tell_fixed(self, event: TurnEvent[Any], event_type: Static[EventType], override: Static[bool]) -> None:
        for kind in self.game.fixed_rules:
            heard = kind._overrides if override else kind._on
            if (event_type in heard or (override and OVERRIDE in heard)) and not event.cancelled:
                self._notify(control.blank_of(self.game, kind), event)

    def _deliver(self, event: TurnEvent[Any], event_type: Static[EventType], override: Static[bool]) -> None:
        game = self.game
        if game._catalogue.attaches and not event._newest:
            event._newest = self._newest()
        self._tell_fixed(event, event_type, override)
        if game._catalogue.attaches:
            key = 2 * control.number_of(game, event_type) + override
            first = self._head(key)
            second = self._head(2 * control.number_of(game, OVERRIDE) + 1) if override else None
            if first is not None or second is not None:
                self._deliver_along(first, second, event._newest, event)

    def _head(self, key: int) -> Waiting | None:
        return self._heads[key] if key < len(self._heads) else None

    def _deliver_along(self, first: Waiting | None, second: Waiting | None, newest: int, event: TurnEvent[Any]) -> None:
        for rule in self._due(first, second, newest, event):
            self._notify(rule, event)

    def _due(
        self, first: Waiting | None, second: Waiting | None, newest: int, event: TurnEvent[Any]
    ) -> Iterator[Rule[Any]]:
        """Follows two chains at once, oldest entry first, up to those placed since the publication began."""
        target = target_of(event)
        while not event.cancelled:
            if second is not None and (first is None or address(second) < address(first)):
                first, second = second, first
            if first is None or address(first) > newest:
                return
            if first.target is None or first.target is target:
                rule = first.rule
                if rule is not None and not rule.ended and self.game.hears(rule):
                    if first.once:
                        self._drop(first)
                    yield rule
            first = first.next

    def _notify(self, rule: Any, event: TurnEvent[Any]) -> None:
        outer, acts = self.enter(rule, "notify")
        if self.game._mode.audited:
            amount = event.amount
            rule.notify(event)
            if event.cancelled or event.amount != amount:
                way, change = (CANCELLED, amount) if event.cancelled else (ALTERED, event.amount - amount)
                self._post(rule, way + control.number_of(self.game, event.type), event, change)
        else:
            rule.notify(event)
        self.leave(rule, outer, acts)

    def _describe_loop(self) -> str:
        import inspect

        frame, running = inspect.currentframe(), Counter[str]()
        while frame is not None:
            if frame.f_code is TurnQueue._notify.__code__:
                running[written_name(type(frame.f_locals["rule"]))] += 1
            frame = frame.f_back
        names = [name for name, count in running.items() if count > 1] or list(running) or ["the game itself"]
        limit = f"nest {DEEPEST:,} deep" if self.game._depth >= DEEPEST else f"number {EVENT_BUDGET:,} in one step"
        return f"Events {limit}, which is the limit. The rules in the loop: {', '.join(sorted(names))}"

    # Packing

    def clear(self) -> None:
        """Forgets every rule, without telling it. No attached rule may be running."""
        self._untidy_from, self._sought_from, self._shuffled = 0, 0, False
        self._heads.clear()
        self._waiting.clear()
        self._rows.clear()

    def tidy(self) -> None:
        """Packs what is still in play. Views of rules mean nothing afterwards, unless kept in another rule's field."""
        start = self._untidy_from
        if not start:
            return
        self._untidy_from = 0
        first = address(self._rows) + 1
        end, at, to = first + len(self._rows), start, start
        if self._sought_from >= start:
            self._sought_from = 0
        while at < end:
            width, ended = view_at(Rule, self, at)._width(), peek(self, at + _ENDED)
            poke(self, at + _ENDED, 0 if ended else to)
            self._forward(at + _HOLDER, start, end)  # A holder is always older than what it holds.
            if not (self._sought_from or ended) and view_at(Rule, self, at)._sought:
                self._sought_from = to
            to += 0 if ended else width
            at += width
        self._tidy_waiting(start, end)
        if self._shuffled:
            self._shuffled = self._is_shuffled()
        at = first if self.game._catalogue.links_rules else end
        while at < end:
            rule = view_at(Rule, self, at)
            for link in rule._links:
                if link != _HOLDER:
                    self._forward(at + link, start, end)
            at += rule._width()
        at = to = start
        while at < end:
            run = at
            while at < end and peek(self, at + _ENDED):
                poke(self, at + _ENDED, 0)
                at += view_at(Rule, self, at)._width()
            following = at + view_at(Rule, self, at)._width() if at < end else end
            if at > run:
                copy_cells(self, to, self, run, at - run)
            at, to = following, to + at - run
        self._rows.truncate(to - first)

    def _mark_untidy(self, at: int) -> None:
        self._untidy_from = min(self._untidy_from, at) if self._untidy_from else at

    def _drop(self, waiting: Waiting) -> None:
        waiting.rule, self._shuffled = None, True
        self._mark_untidy(address(self._rows) + 1)

    def _forward(self, link: int, start: int, end: int) -> None:
        rule = peek(self, link)
        if start <= rule < end:
            poke(self, link, peek(self, rule + _ENDED))

    def _is_shuffled(self) -> bool:
        stride, first = self._waiting._stride, address(self._waiting) + 1
        for at in range(first, first + (len(self._waiting) - 1) * stride, stride):
            if peek(self, at) > peek(self, at + stride):
                return True
        return False

    def _tidy_waiting(self, start: int, end: int) -> None:
        """Those older than the first that has lost its rule stay where they are, chained as they are."""
        stride, first = self._waiting._stride, address(self._waiting) + 1
        stop = first + len(self._waiting) * stride
        to = first if self._shuffled else stop
        while to > first and peek(self, to - stride) >= start:
            to -= stride
        while to < stop:
            self._forward(to, start, end)
            if not peek(self, to):  # Not `waiting.rule`: the rule has yet to move to its new address.
                break
            to += stride
        if to == stop:
            return
        kept = to
        for at in range(kept, stop, stride):
            self._cut_chain(view_at(Waiting, self, at), kept)
            copy_cells(self, to, self, at, stride)  # First, as a processor is slow to copy a cell that it just wrote.
            self._forward(to, start, end)
            if peek(self, to):
                self._chain(view_at(Waiting, self, to))
                to += stride
        self._waiting.truncate((to - first) // stride)
        keys = len(self._heads)
        while keys and not peek(self, address(self._heads) + keys):
            keys -= 1
        self._heads.truncate(keys)
