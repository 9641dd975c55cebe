"""A recorder that also keeps each call of a rule, and can follow chosen calls through their source."""

from __future__ import annotations

import inspect
import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from traceback import walk_stack
from types import CodeType, FrameType, FunctionType
from typing import Any, TypeVar

from rulewright.engine.constants import written_name
from rulewright.engine.game import Game
from rulewright.engine.questions import is_waiting
from rulewright.engine.recording import Event, Recorder
from rulewright.engine.rules import Rule
from rulewright.engine.variant import Variant
from rulewright.lab.explain.lines import MOST_STEPS, Follower, Step
from rulewright.runner.replays import Replay, play_again

W = TypeVar("W", bound="CallWatcher")


@dataclass
class Call:
    """A call of one of a rule's methods; or, where `rule` is the game, the playing of one decision."""

    rule: Any
    method: str
    turn: int
    acts: int
    """The game's count of acts as the call began."""
    event: Event | None = None
    """What stands for the call in the recording, if it did anything that is recorded."""
    followed: bool = False
    label: str = ""
    steps: deque[Step] = field(default_factory=lambda: deque(maxlen=MOST_STEPS))
    inner: list[Call] = field(default_factory=list)
    _files: set[str] = field(default_factory=set)


def label(rule: Rule[Any]) -> str:
    return written_name(type(rule)) + rule._which()


@cache
def own_methods(kind: type) -> frozenset[CodeType]:
    """The code of a class and its bases, without the engine's."""
    return frozenset(
        function.__code__
        for base in kind.__mro__
        if not base.__module__.startswith("rulewright.engine")
        for function in vars(base).values()
        if isinstance(function, FunctionType)
    )


def _file_of(kind: type) -> str | None:
    return getattr(inspect.getmodule(kind), "__file__", None)


class CallWatcher(Recorder):
    """Subclasses say which calls to `follow`, and are told of each one that has `returned`."""

    def __init__(self, variant: Variant, game: Game[Any]) -> None:
        super().__init__(variant, game)
        self.calls: list[Call] = []
        """Those under way, outermost first."""
        self.follower = Follower(game)
        self._outer_trace = sys.gettrace()
        self.set_tracing(False)

    def follows(self, call: Call) -> bool:
        return False

    def returned(self, call: Call) -> None:
        pass

    def finish(self) -> None:
        """Once the game has been played."""

    def trace_other(self, frame: FrameType) -> Any:
        """The trace function for a frame that belongs to no followed call."""

    def set_tracing(self, on: bool) -> None:
        # A rule that waits for an answer goes on being traced only if it was traced when it asked.
        self._is_tracing = on
        sys.settrace(self._trace if on or self.game._catalogue.asks else self._outer_trace)

    def _push(self, rule: Any, method: str) -> None:
        call = Call(rule, method, self.turn, self.game._audit.acts)
        call.followed = self.follows(call)
        if call.followed:
            call.label = label(rule) if isinstance(rule, Rule) else written_name(type(rule))
            if self.calls:
                self.calls[-1].inner.append(call)
        self.calls.append(call)

    def _pop(self) -> None:
        call = self.calls.pop()
        call.event = self._open[-1].event if self._open else None
        self.returned(call)

    def decided(self, seat: int, action: Any) -> None:
        """The answer to a rule's question is part of that rule's call. One to the game's own begins a call."""
        is_answer = is_waiting(self.game)
        is_inside = is_answer and any(each.event is None or each.event.type != "decision" for each in self._open)
        if is_answer and not is_inside:
            self._pop_all()
        super().decided(seat, action)
        if not is_inside:
            self._push(self.game, "apply")
        if is_answer and not is_inside:
            self._follow_suspended()

    def _follow_suspended(self) -> None:
        coroutine = self.game._world.coroutine
        frames = [frame for frame, _ in walk_stack(coroutine.greenlet.gr_frame)] if coroutine else []
        for frame in frames[::-1]:
            frame.f_trace = self._trace(frame, "call", None)

    def settled(self) -> None:
        if not is_waiting(self.game):
            self._pop_all()
        super().settled()

    def _pop_all(self) -> None:
        while self.calls:
            self._pop()

    def enter(self, rule: Rule[Any], method: str) -> None:
        self._push(rule, method)
        super().enter(rule, method)

    def leave(self) -> None:
        self._pop()
        super().leave()

    def _trace(self, frame: FrameType, what: str, value: Any) -> Any:
        if not self._is_tracing:
            return None
        call, code = self.calls[-1] if self.calls else None, frame.f_code
        if call is not None and call.followed and not code.co_name.startswith(("<", "__", "describe_")):
            kind: Any = type(call.rule)
            from_outside = frame.f_back is None or frame.f_back.f_code.co_filename not in call._files
            if code in own_methods(kind) and (not call._files or not from_outside or code.co_name == "resolve"):
                if not call._files:
                    call._files = {code.co_filename, _file_of(kind) or ""}
            elif from_outside:
                return self.trace_other(frame)
            if code.co_filename in call._files:
                return self.follower.follow(call.steps, self.events)
        return self.trace_other(frame)


@contextmanager
def _tracing_restored() -> Iterator[None]:
    outer = sys.gettrace()
    try:
        yield
    finally:
        sys.settrace(outer)


def watch(saved: Replay, variant: Variant, watcher: Callable[[Variant, Any], W], turn: int) -> tuple[W, str | None]:
    """Plays a replay under a watcher. Also tells how the game departs from the record, if it does by `turn`."""
    with _tracing_restored():
        match = saved.begin(variant, watcher)
        difference = play_again(saved, match)
    recorder: Any = match.recorder
    recorder.finish()
    then, now = ([event for event in each.events if event.turn <= turn] for each in (saved, match))
    return recorder, None if then == now and turn < last_turn(saved) else difference


def last_turn(saved: Replay) -> int:
    return max(1, saved.turns, *(event.turn for event in saved.events[-1:]))
