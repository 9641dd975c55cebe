"""Watches a game for one rule, and notes turn by turn what it did and what it missed."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from types import FrameType
from typing import Any

from rulewright.engine import control
from rulewright.engine.constants import written_name
from rulewright.engine.game import Game
from rulewright.engine.layout import layout
from rulewright.engine.recording import Event
from rulewright.engine.rules import OVERRIDE, EventType, Rule, TurnEvent, target_of
from rulewright.engine.shapes import Shape
from rulewright.engine.variant import Variant
from rulewright.lab.explain.calls import Call, CallWatcher, label, own_methods
from rulewright.lab.explain.choices import ChoiceLog
from rulewright.lab.explain.findings import Finding, Note, Reason, Subject, TurnNotes, Words, listed
from rulewright.lab.explain.lines import MOST_STEPS, Step, deciding_step, rehearsal

_THE_GAME = None, "the game itself"
_CALLED = {"activate": "was activated", "deactivate": "ended", "apply": "played a decision"}


@dataclass
class _Delivery:
    view: TurnEvent[Any]
    event: Event
    untold: list[tuple[Rule[Any], Any]]
    """The rules that wait for its type and have yet to be told, each with the target that it waits for."""
    changed_by: str | None = None
    last_told: Rule[Any] | None = None


def _is_only_an_index(rule: Rule[Any], event_type: EventType) -> bool:
    """A base class may have its rules wait for a wordless event that is never published, just to find them by."""
    declared = rule.on if isinstance(rule.on, tuple) else (rule.on,)
    return not event_type.text and event_type in rule._on and event_type not in declared


class RuleWatcher(CallWatcher):
    """Only the `detailed` turns are followed line by line."""

    def __init__(self, subject: Subject, detailed: set[int], variant: Variant, game: Game[Any]) -> None:
        super().__init__(variant, game)
        self.subject, self.detailed = subject, detailed
        self.turns: dict[int, TurnNotes] = {}
        self._effects: dict[int | None, list[Event]] = defaultdict(list)
        self._deliveries: list[_Delivery] = []
        self._cancellers: dict[int, tuple[str | None, str]] = {}
        """For a cancelled event's id: the rule's name, and who it was in words."""
        self._cancelled_cell = layout(game.event_class).fields["cancelled"].offset
        game._world.mode = game._mode._replace(audited=True, traced=False)
        self._choices = ChoiceLog(game, subject.choices)

    def finish(self) -> None:
        self._choices.count_choices(max(self.turns, default=0))
        for turn, notes in self.turns.items():
            self._choices.add_notes(turn, notes)

    # Who is in play, and waits for what

    def _this_turn(self) -> TurnNotes:
        turn = self.turn
        if turn not in self.turns:
            self.turns[turn] = TurnNotes()
            self._choices.count_choices(turn - 1)
            self._look_at_choices(deciding=False)
            for rule in self.game._queue:
                if type(rule) in self.subject.kinds:
                    self._waits_of(rule)
            for rule, event_type, target in self._waiting():
                self.placed(rule, event_type, target)
        return self.turns[turn]

    def _look_at_choices(self, *, deciding: bool) -> None:
        self.set_tracing(False)
        self._choices.look(self.turn, deciding=deciding)
        self.set_tracing(self.turn in self.detailed)

    def _waits_of(self, rule: Rule[Any]) -> set[tuple[str, str]]:
        return self._this_turn().in_play.setdefault((type(rule), label(rule)), set())

    def _waiting(self, event_type: EventType | None = None) -> Iterator[tuple[Rule[Any], EventType, Any]]:
        game, types = self.game, self.game._catalogue.family(EventType)
        for kind in game.fixed_rules:
            for each in (*kind._overrides, *kind._on) if kind in self.subject.kinds else ():
                if event_type is None or each in (event_type, OVERRIDE):
                    yield control.blank_of(game, kind), each, None
        for number in (
            range(len(types))
            if event_type is None
            else {control.number_of(game, event_type), control.number_of(game, OVERRIDE)}
        ):
            for key in (2 * number + 1, 2 * number):
                waiting = game._queue._head(key)
                while waiting is not None:
                    rule = waiting.rule
                    if rule is not None and type(rule) in self.subject.kinds and not rule.ended:
                        yield rule, types[number], waiting.target
                    waiting = waiting.next

    def placed(self, rule: Rule[Any], event_type: EventType, target: Any) -> None:
        if type(rule) in self.subject.kinds and not _is_only_an_index(rule, event_type):
            self._waits_of(rule).add((event_type.name, "" if target is None else f" for {target}"))

    # Events

    def _add(self, kind: str, rule: Rule[Any] | None, text: str, parent: Event | None) -> Event:
        event = super()._add(kind, rule, text, parent)
        self._effects[event.parent].append(event)
        return event

    def begin(self, view: TurnEvent[Any]) -> None:
        notes = self._this_turn()
        super().begin(view)
        notes.events[view.type.name].append(event := self.events[-1])
        waiting = [(rule, target) for rule, _, target in self._waiting(view.type)]
        self._deliveries.append(_Delivery(view, event, waiting))

    def changed(self, shape: Shape, at: int, before: list[int]) -> None:
        super().changed(shape, at, before)
        if at not in self.game._catalogue.watched.events:
            return
        delivery = next((each for each in reversed(self._deliveries) if each.view._at <= at), None)
        if delivery is None or at >= delivery.view._at + self.game._events._stride:
            return
        rule = self._open[-1].rule
        if at != delivery.view._at + self._cancelled_cell:
            delivery.changed_by = delivery.changed_by if rule is None else label(rule)
        elif rule is not None:
            self._cancellers[delivery.event.id] = written_name(type(rule)), label(rule)
        elif delivery.changed_by:
            self._cancellers[delivery.event.id] = None, f"the game itself, after {delivery.changed_by} had changed it"

    def close(self, view: TurnEvent[Any]) -> None:
        super().close(view)
        delivery = self._deliveries.pop()
        event = delivery.event
        if event.cancelled:
            self._this_turn().cancellations.append(self._cancellation(event))
        for rule, target in delivery.untold:
            if target is None or target is target_of(view):
                self._note_missed(rule, delivery)

    def _cancellation(self, event: Event) -> Words:
        return [event, f" was cancelled by {self._cancellers.get(event.id, _THE_GAME)[1]}"]

    def _note_missed(self, rule: Rule[Any], delivery: _Delivery) -> None:
        who, event = label(rule), delivery.event
        if event.cancelled:
            self._note_cancelled(type(rule), who, event.turn, [f"{who} was not told: "], event)
            return
        if not self.game.hears(rule):
            why = "the game no longer tells it of events"
        elif rule.ended:
            why = "it had ended by then"
        elif delivery.view.type in rule._overrides or OVERRIDE in (*rule._on, *rule._overrides):
            why = "the game lets no rule override this event"
        else:
            last = delivery.last_told
            why = "the game told no rule" if last is None else f"the game went no further than {label(last)}"
        words: Words = [f"{who} was not told of ", event, f": {why}"]
        self._note(Reason.NOT_TOLD, type(rule), who, event.turn, words, event=event.id)

    # Checks

    def decided(self, seat: int, action: Any) -> None:
        self._this_turn()
        self._look_at_choices(deciding=True)
        if self.subject.checks and self.turn in self.detailed:
            self.settled()
            # A saved game holds no menus, so the checks that shaped this one are asked again.
            with rehearsal(self.game), suppress(NotImplementedError):
                control.list_options(self.game, seat)
        super().decided(seat, action)

    def trace_other(self, frame: FrameType) -> Any:
        rule: Any = frame.f_locals.get("self") if frame.f_code in self.subject.checks else None
        if type(rule) not in self.subject.family:
            return None
        steps, words = deque[Step](maxlen=MOST_STEPS), f"{label(rule)} said no, in `{frame.f_code.co_name}`"

        def answered(answer: Any) -> None:
            if answer is not None and not answer:
                self._note(Reason.REFUSED, type(rule), "", self.turn, [words], steps=list(steps))

        return self.follower.follow(steps, self.events, answered)

    # Calls

    def follows(self, call: Call) -> bool:
        kind = type(call.rule)
        self._this_turn()
        if call.method == "activate" and kind in self.subject.choices:
            self._this_turn().used.add(kind)
        if call.method == "notify":
            self._deliveries[-1].last_told = call.rule
        if kind in self.subject.kinds and call.rule is not self.game:
            self._waits_of(call.rule)
            untold = self._deliveries[-1].untold if call.method == "notify" else []
            if told := next((each for each in untold if each[0] is call.rule), None):
                untold.remove(told)
        return kind in self.subject.family or kind in self.subject.wholes

    def returned(self, call: Call) -> None:
        if type(call.rule) in self.subject.wholes and call.method == "activate":
            self._note_skipped(call)
        if type(call.rule) in self.subject.kinds:
            self._note_call(call)

    def _note_call(self, call: Call) -> None:
        kind: Any = type(call.rule)
        act, steps = call.event, list(call.steps)
        heard = self._deliveries[-1].event if call.method == "notify" else None
        called = _CALLED.get(call.method, f"ran `{call.method}`")
        words: Words = [f"{call.label} was told of ", heard] if heard else [f"{call.label} {called}"]
        if act is None and self.game._audit.acts == call.acts:
            if heard or getattr(getattr(kind, call.method, None), "__code__", None) in own_methods(kind):
                words.append(", and did nothing")
                self._note(Reason.STOPPED, kind, call.label, call.turn, words, event=heard and heard.id, steps=steps)
            return
        effects = [] if act is None else self._effects[act.id]
        if act is not None and effects and not act.changes and all(each.cancelled for each in effects):
            self._note_cancelled(kind, call.label, call.turn, [*words, ", but "], effects[0], steps)
            return
        done: list[Words] = [[str(each)] for each in (act.changes if act else ())]
        done += [[each] for each in effects]
        words += [", and acted" + ": " * bool(done), *listed(done, 6)]
        self._note(Reason.ACTED, kind, call.label, call.turn, words, event=act and act.id, steps=steps)

    def _note_skipped(self, whole: Call) -> None:
        """An ability that stops part way never activates its later rules."""
        parts = self.subject.wholes[type(whole.rule)]
        ran = [each for each in whole.inner if type(each.rule) in parts and each.method == "activate"]
        for kind in parts[parts.index(type(ran[-1].rule)) + 1 :] if ran else ():
            if kind in self.subject.kinds and self.subject.comes_with(kind) in self.subject.wholes:
                last = written_name(type(ran[-1].rule))
                words = f"{written_name(kind)} was never activated: {whole.label} went no further than {last}"
                self._note(Reason.NEVER_ACTIVATED, kind, "", whole.turn, [words], steps=list(ran[-1].steps))

    # Notes

    def _note_cancelled(
        self, kind: type, who: str, turn: int, words: Words, event: Event, steps: list[Step] | None = None
    ) -> None:
        by, words = self._cancellers.get(event.id, _THE_GAME)[0], [*words, *self._cancellation(event)]
        self._note(Reason.CANCELLED, kind, who, turn, words, event=event.id, cancelled_by=by, steps=steps or [])

    def _note(self, reason: Reason, kind: type, who: str, turn: int, words: Words, **fields: Any) -> None:
        stop = None if reason in (Reason.ACTED, Reason.CANCELLED) else deciding_step(fields.get("steps", []))
        finding = Finding(reason, written_name(kind), turn, stop=stop, **fields)
        (self.turns.get(turn) or self._this_turn()).notes.append(Note(kind, who, finding, words))
