"""Local names, branches and loops.

A name stands for the value last given to it. Where paths meet with different values it stands for a `Merged`,
which becomes a variable only if it is read. A loop is translated on a guess at which names change, and to what
types. Its last line checks the guess, and after a wrong one it is translated again.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, NoReturn

from rulewright.compiler.errors import (
    AlreadyRefusedError,
    MismatchError,
    UnreachableError,
    UnsupportedError,
)
from rulewright.compiler.ir import LLVM_TYPES, Block
from rulewright.compiler.joins import alternatives_of, join, join_all, running_type
from rulewright.compiler.translator.part import Part
from rulewright.compiler.types import NEVER, NONE, NOTHING, UNSET, Deferred, Generator, Type, Union, Value

Name = tuple[int, str]
"""A frame's number, and a name that is local to it."""

_NO_VALUE = Value(UNSET)
_MOST_GUESSES = 40


@dataclass(frozen=True)
class Unusable:
    """Reading the name is refused. With no reason, that has been said already."""

    reason: str = ""


@dataclass(frozen=True)
class Narrowed:
    """A value of which a test has told more."""

    original: Entry
    value: Value


@dataclass(eq=False)
class Merged:
    label: Label
    name: Name
    value: Value | None = None
    variables: list[str] = field(default_factory=list)


Entry = Value | Unusable | Narrowed | Merged


@dataclass(eq=False)
class Edge:
    block: Block
    names: dict[Name, Entry]
    value: Value = NOTHING
    backward: bool = False


@dataclass(eq=False)
class Label:
    """A place where paths meet."""

    frames: int
    """How many frames had been made when it was. The names of later ones end here."""
    edges: list[Edge] = field(default_factory=list)
    guesses: dict[Name, Type] | None = None
    """For the head of a loop whose last line is yet to come."""
    on_variable: Callable[[Value], None] = lambda value: None
    """Told of each name that gets a variable here."""
    block: Block = field(init=False)


def _original(entry: Entry | None) -> Entry | None:
    return entry.original if isinstance(entry, Narrowed) else entry


class Flow(Part):
    def __init__(self) -> None:
        self.learnt: dict[Any, dict[Name, Type]] = {}
        """For each loop, the names that it changes, and to what."""
        self.names: dict[Name, Entry] = {}
        self.head = Label(0)
        """Of the loop that was last begun."""
        self.frames_made = 0
        self.captured: set[int] = set()
        """The frames whose names a closure may still read."""
        self._occurrences: dict[Any, int] = {}
        self._left_for: list[Label] = []

    def place_in_code(self, what: Any) -> Any:
        """Names this point of the function, alike each time that it is translated."""
        place = self.frame.route, self.frame.line, what
        self._occurrences[place] = self._occurrences.get(place, 0) + 1
        return place, self._occurrences[place]

    # Names

    def read(self, name: Name, *, uses_up: bool = True) -> Value:
        if name not in self.names:
            raise UnsupportedError(f"{name[1]} is read before it is given a value")
        value = self.resolve(self.names[name], name)
        if UNSET in alternatives_of(value.type):
            value = self.conversions.without(value, UNSET)
        if uses_up and value.type.holds(Generator) and not self.frame.source.in_prelude:
            self.names[name] = Unusable("is an iterator that has been used already; make it a list to use it again")
        return value

    def is_settled(self, name: Name) -> bool:
        """Whether the name can be read with no new variable and no refusal."""
        entry = self.names.get(name)
        return isinstance(entry, Value) or getattr(entry, "value", None) is not None

    def narrow(self, name: Name, value: Value) -> None:
        self.names[name] = Narrowed(_original(self.names[name]) or value, value)

    def end_frame(self, number: int) -> None:
        self.captured.discard(number)
        for name in [name for name in self.names if name[0] == number]:
            del self.names[name]

    def resolve(self, entry: Entry, name: Name) -> Value:
        if isinstance(entry, Value):
            return entry
        if isinstance(entry, Unusable):
            what = "what this line works on" if self.frame.source.in_package else name[1]
            raise UnsupportedError(f"{what} {entry.reason}") if entry.reason else AlreadyRefusedError
        if entry.value is None:
            self._make_variable(entry)
        assert entry.value is not None
        return entry.value

    def possible_values(self, entry: Entry) -> list[Value]:
        """What a name may hold, found without writing any code."""
        found = self._origins(entry, set(), open_loops=True)
        return [each.value if isinstance(each, Narrowed | Merged) else each for each, _ in found]  # type: ignore[misc]

    def _origins(self, entry: Entry, seen: set[Merged], *, open_loops: bool = False) -> Iterator[tuple[Entry, bool]]:
        """Where a value may come from, and whether by way of an earlier turn of a loop."""
        settled = not isinstance(entry, Merged) or entry.value is not None
        if settled or (isinstance(entry, Merged) and entry.label.guesses is not None and seen and not open_loops):
            if not (open_loops and isinstance(entry, Unusable)):
                yield entry, False
        elif isinstance(entry, Merged) and entry not in seen:
            seen.add(entry)
            for edge in entry.label.edges:
                for origin, earlier in self._origins(
                    edge.names.get(entry.name, _NO_VALUE), seen, open_loops=open_loops
                ):
                    yield origin, earlier or edge.backward

    def _make_variable(self, merged: Merged) -> None:
        label, origins = merged.label, list(self._origins(merged, set()))
        values = [self._carried(origin, merged.name, earlier) for origin, earlier in origins]
        if merged.value is not None:
            return
        if label.guesses is None and len(set(values)) == 1:
            merged.value = values[0]
            return
        kind = join_all(value.type for value in values)
        if label.guesses is not None:
            kind = join(running_type(kind), label.guesses.get(merged.name, NEVER))
        merged.variables, merged.value = self._variables_at(label, kind)
        label.on_variable(merged.value)
        for edge in list(label.edges):
            self._hand_over(edge, self.resolve(edge.names.get(merged.name, _NO_VALUE), merged.name), merged)

    def _carried(self, entry: Entry, name: Name, from_earlier_turn: bool) -> Value:
        value = self.resolve(entry, name)
        if from_earlier_turn and value.type.holds(Deferred):
            raise UnsupportedError(f"{name[1]} keeps {value.type} from one turn of a loop to the next; keep a list")
        return value

    def _variables_at(self, label: Label, kind: Type) -> tuple[list[str], Value]:
        variables = [self.code.variable(slot) for slot in kind.slots]
        parts = tuple(self.code.name(slot) for slot in kind.slots)
        loads = zip(parts, kind.slots, variables, strict=True)
        label.block.lines[:0] = [f"{part} = load {LLVM_TYPES[slot]}, ptr {variable}" for part, slot, variable in loads]
        return variables, Value(kind, parts)

    def _hand_over(self, edge: Edge, value: Value, merged: Merged) -> None:
        """Goes back to the end of a path, and stores its value."""
        assert merged.value is not None
        code, kind = self.code, merged.value.type
        here, names, ending = code.block, self.names, edge.block.ending
        code.block, self.names = edge.block, {}
        try:
            parts = self.conversions.convert(value, kind).parts
            for slot, variable, part in zip(kind.slots, merged.variables, parts, strict=True):
                code.store(slot, variable, part)
            edge.block, code.block.ending = code.block, ending
        finally:
            code.block, self.names = here, names

    # Paths

    def label(self) -> Label:
        return Label(self.frames_made)

    def leave(self, label: Label, value: Value = NOTHING) -> NoReturn:
        label.edges.append(Edge(self.code.block, self.names, value))
        self._left_for.append(label)
        raise UnreachableError

    def path(self, label: Label, work: Callable[[], Value | None]) -> None:
        """Does some work, and goes on to the label if it gets that far."""
        try:
            value = work()
        except UnreachableError:
            return
        label.edges.append(Edge(self.code.block, self.names, value or NOTHING))
        self._left_for.append(label)

    def arrive(self, label: Label) -> Value:
        """Goes on from a label, with the join of the values that were brought to it."""
        edges = label.edges
        if not edges:
            raise UnreachableError
        if len(edges) == 1:
            self.code.block, self.names = edges[0].block, edges[0].names
            return edges[0].value
        self._start(label)
        self.names = {}
        for name in dict.fromkeys(name for edge in edges for name in edge.names):
            if name[0] <= label.frames or name[0] in self.captured:
                first = edges[0].names.get(name)
                entries = [edge.names.get(name) for edge in edges]
                if entries.count(first) < len(edges):
                    first = _original(first)
                    if any(_original(each) != first for each in entries):
                        first = None
                self.names[name] = first or Merged(label, name)
        if all(edge.value == edges[0].value for edge in edges):
            return edges[0].value
        result = Merged(label, (0, "the value"))
        result.variables, result.value = self._variables_at(label, join_all(edge.value.type for edge in edges))
        for edge in edges:
            self._hand_over(edge, edge.value, result)
        return result.value

    def _start(self, label: Label) -> None:
        self.code.block = label.block = self.code.new_block()
        for edge in label.edges:
            edge.block.ending = f"br label {label.block.label}"

    def fault(self) -> NoReturn:
        """Where Python would raise."""
        raise UnreachableError

    def require(self, condition: Value) -> None:
        if not condition.is_known:
            self.code.require(condition.code)
        elif not condition.known:
            self.fault()

    def fork(self, sides: Iterable[tuple[Block, Callable[[], Value | None]]]) -> Value:
        """Does each piece of work in its block, and joins what they give."""
        label, before = self.label(), self.names
        for block, work in sides:
            self.code.block, self.names = block, dict(before)
            self.path(label, work)
        return self.arrive(label)

    def choose(
        self, condition: Value, then: Callable[[], Value | None], otherwise: Callable[[], Value | None] = lambda: None
    ) -> Value:
        if condition.is_known:
            return (then if condition.known else otherwise)() or NOTHING
        return self.fork(zip(self.code.branch(condition.code), (then, otherwise), strict=True))

    def split(self, value: Value, use: Callable[[Value], Value | None]) -> Value:
        """Uses a value once for each type that it may have. A type for which Python would raise is a fault."""
        if not isinstance(value.type, Union):
            return use(value) or NOTHING
        alternatives, mismatches = value.type.alternatives, []

        def side(alternative: Type) -> Value | None:
            try:
                return use(self.conversions.as_alternative(value, alternative))
            except MismatchError as error:
                mismatches.extend([error] * (alternative != NONE))
                if len(mismatches) == len(alternatives) - (NONE in alternatives):
                    raise mismatches[0] from None
                self.fault()

        if len(alternatives) == 2:
            blocks = list(reversed(self.code.branch(value.parts[0])))
        else:
            blocks = self.code.switch(value.parts[0], range(len(alternatives)))[0]
        return self.fork(
            (block, lambda each=each: side(each)) for block, each in zip(blocks, alternatives, strict=True)
        )

    @contextmanager
    def unless_unread(self, field: tuple[type, str]) -> Iterator[None]:
        """The body is left out unless something in the program reads the field."""
        condition, label = self.code.name("read"), self.label()
        self.code.unless_unread[condition] = field
        self.code.block, otherwise = self.code.branch(condition)
        label.edges.append(Edge(otherwise, dict(self.names)))
        with suppress(UnreachableError):
            yield
            self.leave(label)
        self.arrive(label)

    def loop(self, changed: Iterable[Name], body: Callable[[], object]) -> None:
        """Repeats the body, until it leaves for some label. No path goes on from here."""
        guesses, entry = self.learnt.setdefault(self.place_in_code("loop"), {}), Edge(self.code.block, self.names)
        function, left, occurrences = self.function, len(self._left_for), self._occurrences
        frames, calls, refusals = self.frames_made, len(function.calls), len(function.refusals)
        for _ in range(_MOST_GUESSES):
            self._occurrences = dict(occurrences)
            if self._try_loop(Label(frames, [entry], guesses), {*changed, *guesses}, body):
                return
            while len(self._left_for) > left:
                self._left_for.pop().edges.pop()
            self.frames_made = frames
            del function.calls[calls:], function.refusals[refusals:]
        raise UnsupportedError("a value in this loop is nested deeper with every turn, which does not compile")

    def _try_loop(self, head: Label, changed: set[Name], body: Callable[[], object]) -> bool:
        """False if the guesses were wrong. They are then better."""
        guesses = head.guesses
        assert guesses is not None
        self._start(head)
        merged = {name: Merged(head, name) for name in sorted(changed)}
        assumed = head.edges[0].names | merged
        self.names, self.head = dict(assumed), head
        try:
            body()
        except UnreachableError:
            return True
        finally:
            head.guesses = None
        back = Edge(self.code.block, self.names, backward=True)
        back.block.ending = f"br label {head.block.label}"
        head.edges.append(back)
        wrong: dict[Name, Type] = {
            name: NEVER
            for name in (*assumed, *back.names)
            if name[0] <= head.frames and name not in merged
            if (now := back.names.get(name)) is not (was := assumed.get(name)) and _original(now) != _original(was)
        }
        for each in [each for each in merged.values() if each.value is not None]:
            assert each.value is not None
            value = self._carried(back.names.get(each.name, _NO_VALUE), each.name, True)
            if (wider := join(each.value.type, value.type)) != each.value.type:
                wrong[each.name] = wider
            else:
                self._hand_over(back, value, each)
        guesses.update(wrong)
        return not wrong
