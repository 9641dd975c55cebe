"""What is noted about a rule in each turn of a game, and how that is put into words."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from rulewright.engine.constants import written_name
from rulewright.engine.recording import Event
from rulewright.engine.rules import Rule
from rulewright.engine.variant import Variant
from rulewright.lab.explain.calls import own_methods
from rulewright.lab.explain.lines import Step

Words = list[str | Event]
"""A sentence is put together late, since an event has its text only once it is over."""


class Reason(StrEnum):
    """In the order of how much they tell."""

    ACTED = "acted"
    CANCELLED = "cancelled"
    STOPPED = "stopped"
    FAILED = "failed"
    PASSED_OVER = "passed over"
    NO_TARGET = "no target"
    UNAFFORDABLE = "unaffordable"
    COOLING = "cooling"
    NOT_ALLOWED = "not allowed"
    REFUSED = "refused"
    NOT_TOLD = "not told"
    NO_SUCH_EVENT = "no such event"
    IN_PLAY = "in play"
    NOT_ITS_TURN = "not its turn"
    OWNER_DEAD = "owner dead"
    NEVER_ACTIVATED = "never activated"


@dataclass(frozen=True)
class Finding:
    reason: Reason
    rule: str
    turn: int
    text: str = ""
    event: int | None = None
    """The rule's act, or else the event that it heard or missed."""
    cancelled_by: str | None = None
    stop: Step | None = None
    """The line that settled it."""
    steps: list[Step] = field(default_factory=list)
    """The last lines that were run."""

    def __str__(self) -> str:
        return f"{self.text} {self.stop.in_words()}" if self.stop else self.text


def _nested(kind: type) -> list[type]:
    found = {name: value for base in reversed(kind.__mro__) for name, value in vars(base).items()}
    return [
        value
        for name, value in found.items()
        if isinstance(value, type) and issubclass(value, Rule) and written_name(value).endswith(f".{name}")
    ]


class Subject:
    """What a name stands for. An ability stands for the rules written inside it."""

    def __init__(self, variant: Variant, named: list[Any]) -> None:
        self.named, self.all = named, variant.catalogue.subclasses(Rule)
        kinds: list[Any] = [each for kind in named for each in [kind, *_nested(kind)]]
        self.kinds = [kind for kind in kinds if not _nested(kind) or getattr(kind, "_on", False)]
        self.wholes = {whole: parts for whole in self.all if not set(parts := _nested(whole)).isdisjoint(self.kinds)}
        """The classes that they are written in, each with all its rules."""
        parts = [kind for kind in self.kinds if not getattr(kind, "during", None)]
        chosen = {*named, *(self.comes_with(kind) or kind for kind in parts)}
        self.choices = [kind for kind in self.all if kind in chosen]
        """What a player would have to choose, for them to come into play."""
        self.family: set[Any] = {*self.kinds, *(part for parts in self.wholes.values() for part in parts)}
        rules = [kind for kind in self.family if issubclass(kind, Rule)]
        self.checks = {code for kind in rules for code in own_methods(kind) if code.co_name.startswith("allows")}

    def comes_with(self, kind: type) -> type | None:
        during = getattr(kind, "during", None)
        return during or next((whole for whole, parts in self.wholes.items() if kind in parts), None)


@dataclass
class Note:
    kind: type
    who: str
    finding: Finding
    words: Words


@dataclass
class TurnNotes:
    in_play: dict[tuple[type, str], set[tuple[str, str]]] = field(default_factory=dict)
    """For each rule's class and label: the event types that it waited for, and for whom."""
    notes: list[Note] = field(default_factory=list)
    cancellations: list[Words] = field(default_factory=list)
    events: dict[str, list[Event]] = field(default_factory=lambda: defaultdict(list))
    used: set[type] = field(default_factory=set)
    """The abilities that were activated."""

    def reason(self) -> Reason:
        """The one that tells most. Checks are left aside: they are asked about choices that nobody made, too."""
        found = {note.finding.reason for note in self.notes} - {Reason.REFUSED}
        found |= {Reason.NO_SUCH_EVENT if waits else Reason.IN_PLAY for waits in self.in_play.values()}
        return min(found, key=list(Reason).index, default=Reason.NEVER_ACTIVATED)


def findings_of(subject: Subject, turns: dict[int, TurnNotes], number: int) -> list[Finding]:
    """What was noted in a turn, and for each rule of which nothing was, why not."""
    turn = turns[number]
    found = [replace(note.finding, text=_sentence(note.words)) for note in turn.notes]
    noted = {(note.kind, note.who) for note in turn.notes if note.finding.reason is not Reason.REFUSED}
    for (kind, who), waits in turn.in_play.items():
        if (kind, who) not in noted:
            reason = Reason.NO_SUCH_EVENT if waits else Reason.IN_PLAY
            found.append(Finding(reason, written_name(kind), number, _unheard(turn, who, waits)))
    present = {kind for kind, _ in (*turn.in_play, *noted)}
    absent = [each for each in subject.kinds if each not in present] if present else subject.named[:1]
    for kind in (each for each in absent if subject.comes_with(each) not in present):
        text = _absent(subject, kind, turns, number)
        found.append(Finding(Reason.NEVER_ACTIVATED, written_name(kind), number, text))
    unique: dict[str, Finding] = {}
    for each in found:
        unique.setdefault(str(each), each)
    return sorted(unique.values(), key=lambda each: list(Reason).index(each.reason))


def _unheard(turn: TurnNotes, who: str, waits: set[tuple[str, str]]) -> str:
    if not waits:
        return f"{who} was in play, and waits for no event."
    wanted = " or ".join(f"`{name}`{whom}" for name, whom in sorted(waits))
    near: list[Words] = [[event] for name in sorted({name for name, _ in waits}) for event in turn.events.get(name, ())]
    only = _sentence([" There was only ", *listed(near)]) if near else ""
    return f"{who} waited for {wanted}, and meanwhile there was no such event.{only}{_cancelled_in(turn)}"


def _absent(subject: Subject, kind: type, turns: dict[int, TurnNotes], number: int) -> str:
    kinds = subject.kinds if kind in subject.named else [kind]
    present = [each for each, turn in turns.items() if any(other in kinds for other, _ in turn.in_play)]
    before, after = [each for each in present if each < number], [each for each in present if each > number]
    text = f"{written_name(kind)} was never activated in this {'turn' if present else 'game'}."
    if whole := subject.comes_with(kind):
        text += f" It comes with {written_name(whole)}."
    if not present and (derived := [each for each in subject.all if kind in each.__bases__]):
        names = listed([[written_name(each)] for each in derived])
        text += _sentence([" Rules that derive from it go by their own names: ", *names])
    text += f" It was last in play in turn {before[-1]}." if before else ""
    text += f" It is {'next' if before else 'first'} in play in turn {after[0]}." if after else ""
    return text + _cancelled_in(turns[number])


def _cancelled_in(turn: TurnNotes) -> str:
    """What was cancelled may be what would have led to the rule."""
    return _sentence([" In this turn ", *listed(turn.cancellations)]) if turn.cancellations else ""


def listed(items: list[Words], most: int = 3) -> Words:
    words = [word for item in items[:most] for word in ("; ", *item)][1:]
    return [*words, f"; and {len(items) - most:,} more"] if len(items) > most else words


def _sentence(words: Words) -> str:
    return "".join(word if isinstance(word, str) else _quoted(word) for word in words) + "."


def _quoted(event: Event) -> str:
    text = event.rule if event.type == "rule" else f'"{event.text or event.type}"'
    return f"{text} (event {event.id})"
