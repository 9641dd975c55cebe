"""Why an event happened: the chain of its causes, and the line at which each rule in it acted."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import partial
from typing import Any

from rulewright.engine.constants import written_name
from rulewright.engine.errors import InputError
from rulewright.engine.game import Game
from rulewright.engine.recording import Change, Event
from rulewright.engine.rules import Rule
from rulewright.engine.variant import Variant
from rulewright.lab.explain.calls import Call, watch
from rulewright.lab.explain.lines import Step
from rulewright.lab.explain.origins import Origin, OriginWatcher
from rulewright.runner.replays import Replay

MOST_FOLLOWED = 20
"""The lines are shown of this many rules, the nearest first."""
MOST_ORIGINS = 3
"""How many times a chain may go on to an earlier event. Each takes another replay of the game."""


@dataclass
class Cause:
    """An event, a decision or one act of a rule, with the fields that it has in the replay."""

    id: int
    turn: int
    type: str
    rule: str | None
    text: str
    changes: list[Change]
    cancelled: bool
    steps: list[Step] = field(default_factory=list)
    """For a rule: the lines that it had run, up to the one that brought about the next link."""
    held_by: str | None = None
    """For a rule: the other rule that brought it into play, unless its name tells that."""
    since: Cause | None = None
    """For a rule that was waiting: the earlier event in which it came into play."""

    @classmethod
    def of(cls, event: Event) -> Cause:
        text = event.text or f"{event.type}, which did not finish"
        return cls(event.id, event.turn, event.type, event.rule, text, event.changes, event.cancelled)


@dataclass(frozen=True)
class Causes:
    summary: str
    chain: list[Cause]
    """The event, then its cause, then the cause of that. From a rule that one character put on another, such as a
    wound, it goes on to the event that put it there."""
    effects: list[Cause]
    """What the event itself directly brought about."""
    decisions: list[Cause]
    """The other decisions of that turn, up to the event."""
    followed: bool
    """Whether the rules were at hand, to be followed line by line."""
    difference: str | None
    """How the rules that were given depart from the saved game. The chain then has no `steps`."""


def find_event(events: list[Event], wanted: int | str) -> Event:
    """By its id, or else the last whose text holds the words."""
    words = " ".join(str(wanted).casefold().split())
    if not events:
        raise InputError("This replay has no events.")
    if words.lstrip("+-").isdecimal() and words.lstrip("+-") in (words, words[1:]):
        if len(words) > 18 or not 0 <= int(words) < len(events):
            raise InputError(f"There is no event {words[:20]}: this replay has the events 0 to {len(events) - 1}.")
        return events[int(words)]
    found = [event for event in events if words and words in " ".join(event.text.casefold().split())]
    if not found:
        raise InputError(f"No event's text holds {str(wanted)[:80]!r}. `rulewright replay` lists them, with their ids.")
    return next((event for event in reversed(found) if event.type != "rule"), found[-1])


def why_event(saved: Replay, event: int | str, variant: Variant | None = None) -> Causes:
    """Without a variant no rule is run, and the chain has no `steps`."""
    events, last = saved.events, find_event(saved.events, event)
    chain, difference = _causes(events, last), None
    if variant is not None:
        difference = _follow(saved, variant, chain)
    linked = {each.id for each in chain}
    decided = [e for e in events[: last.id] if e.type == "decision" and e.turn == last.turn and e.id not in linked]
    return Causes(
        " < ".join(_briefly(each) for each in chain),
        chain,
        [Cause.of(each) for each in events[last.id :] if each.parent == last.id and each.turn == last.turn],
        [Cause.of(each) for each in decided],
        variant is not None,
        difference,
    )


def _causes(events: list[Event], last: Event) -> list[Cause]:
    chain, cause = [Cause.of(last)], last
    while cause.parent is not None:
        cause, turn = events[cause.parent], cause.turn
        # Turns that need no decision are recorded under the latest one, which did not cause them.
        if cause.type != "decision" or cause.turn == turn:
            chain.append(Cause.of(cause))
    return chain


def _briefly(cause: Cause) -> str:
    if cause.type == "rule":
        return f"{cause.rule} of {cause.held_by}" if cause.held_by else str(cause.rule)
    return cause.text + " (cancelled)" * cause.cancelled


class _ChainWatcher(OriginWatcher):
    def __init__(self, links: list[Cause], variant: Variant, game: Game[Any]) -> None:
        super().__init__(variant, game)
        self.links = links
        self.found: dict[int, tuple[Call, str | None, Origin | None]] = {}

    def follows(self, call: Call) -> bool:
        # A call gets its id only once it acts, after those of the calls around it that have yet to.
        ahead = range(len(self.events), len(self.events) + len(self._open) + 1)
        if call.rule is self.game:
            wanted = any(link.id == ahead.start - 1 for link in self.links)
        else:
            wanted = any(link.id in ahead and link.rule == written_name(type(call.rule)) for link in self.links)
        if wanted:
            self.set_tracing(True)
        return wanted

    def returned(self, call: Call) -> None:
        if call.followed and call.event is not None:
            origin = self.origin_of(call.rule) if call.method == "notify" else None
            self.found[call.event.id] = call, _holder_name(call.rule), origin
        if call.followed and not any(each.followed for each in self.calls):
            self.set_tracing(False)


def _holder_name(rule: Any) -> str | None:
    holder = rule.holder if isinstance(rule, Rule) else None
    return None if holder is None or "." in written_name(type(rule)) else written_name(type(holder))


def _follow(saved: Replay, variant: Variant, chain: list[Cause]) -> str | None:
    """Gives the rules their lines, and carries the chain on through what was inflicted. Tells any difference."""
    difference, origin = _add_steps(saved, variant, chain)
    for _ in range(MOST_ORIGINS):
        if origin is None:
            break
        earlier = _causes(saved.events, saved.events[origin.event.id])
        origin = _add_steps(saved, variant, earlier)[1]
        chain += earlier
    return difference


def _add_steps(saved: Replay, variant: Variant, chain: list[Cause]) -> tuple[str | None, Origin | None]:
    """Also gives the origin of the nearest inflicted rule, where that lies outside the chain."""
    links = [each for each in chain if each.type == "rule"][:MOST_FOLLOWED]
    if chain[0].type == "decision" and not variant.catalogue.attaches and not variant.game_class.fixed_rules:
        links = chain[:1]  # In a game without Rules, `apply` is all there is to follow.
    watcher, difference = watch(saved, variant, partial(_ChainWatcher, links), chain[0].turn)
    inflicted, linked = [], {each.id for each in chain}
    for effect, cause in zip([None, *chain], chain, strict=False):
        if difference is None and cause.id in watcher.found:
            call, cause.held_by, origin = watcher.found[cause.id]
            # How an ability goes through the rules written inside it is no line of its author's.
            if effect is None or not str(effect.rule).startswith(f"{cause.rule}."):
                cause.steps = [step for step in call.steps if effect is None or step.next_event <= effect.id]
            if origin is not None and origin.event.id not in linked:
                cause.since = Cause.of(origin.event)
                inflicted += [origin] * origin.inflicted
    return difference, next(iter(inflicted), None)
