"""Reads and writes a game's cells, as `engine.shapes` does for interpreted code, and buffers from outside."""

from __future__ import annotations

from functools import partial, reduce
from typing import Any

from rulewright.compiler.errors import MismatchError, UnsupportedError
from rulewright.compiler.joins import alternatives_of, join, running_type, union_of
from rulewright.compiler.translator.conversions import in_union
from rulewright.compiler.translator.part import Part
from rulewright.compiler.types import (
    BOOL,
    FLOAT,
    INT,
    NEVER,
    NONE,
    Buffer,
    ClassOf,
    ConstantOf,
    Known,
    MemberOf,
    OneOf,
    Table,
    Tuple,
    Type,
    Union,
    Value,
    View,
    boolean,
    fields_of,
    integer,
    joined_parts,
    known,
    pack,
    real,
    record_of,
    unpack,
)
from rulewright.engine import shapes
from rulewright.engine.catalogue import family_of
from rulewright.engine.layout import Field, layout
from rulewright.engine.questions import code_answered
from rulewright.engine.sequences import Array
from rulewright.engine.state import Kind

HERE = "0"
_STORED = {"q": "i64", "i": "i32", "B": "i8", "d": "double", "f": "float"}


def field_tag(field: Field) -> str:
    return f"{field.declared_by.__name__}.{field.name}"


def sequence_tag(cls: Any) -> str:
    return f"{cls.__name__} of {cls.capacity} x {cls._stride} {cls._field}"


def hidden_tags(cls: Any, hidden: bool = False) -> set[str]:
    """Of the Hidden cells within a struct."""
    if issubclass(cls, Array):
        inner = hidden_tags(cls.item.cls, hidden) if isinstance(cls.item, shapes.Inline) else set()
        return inner | ({sequence_tag(cls), f"{sequence_tag(cls)} length"} if hidden else set())
    tags = set()
    for field in layout(cls).fields.values():
        tags |= {field_tag(field)} if hidden or field.hidden else set()
        if isinstance(field.shape, shapes.Inline):
            tags |= hidden_tags(field.shape.cls, hidden or field.hidden)
    return tags


class Memory(Part):
    def locate(self, view: Value) -> tuple[str, str]:
        """Where a view's game is, counted from the function's own, and the view's address within that."""
        view = self.conversions.present(view)
        if not isinstance(view.type, View):
            raise MismatchError(f"a struct is needed here, but this is {view.type}")
        return view.parts[0] if view.type.foreign else HERE, "0" if view.type.is_game else view.code

    def classes_of(self, cls: type) -> frozenset[type]:
        if cls not in self.program.subclasses:
            self.program.subclasses[cls] = frozenset(self.catalogue.subclasses(cls) if issubclass(cls, Kind) else [cls])
        return self.program.subclasses[cls]

    def view(self, classes: frozenset[type], world: str, at: str) -> Value:
        kind = View(classes, world != HERE)
        return Value(kind, (world,) * kind.foreign + (at,) * (not kind.is_game))

    def game_of(self, world: str) -> Value:
        return self.view(frozenset([self.catalogue.game]), world, "0")

    def type_of(self, shape: shapes.Shape) -> Type:
        match shape:
            case shapes.Whole():
                return INT
            case shapes.Reference(cls) | shapes.Inline(cls):
                return View(self.classes_of(cls or self.catalogue.character))
            case shapes.Member(cls):
                return MemberOf(cls)
            case shapes.Named(cls):
                return ConstantOf(family_of(cls))
            case shapes.KindOf(cls):
                return ClassOf(self.classes_of(cls))
            case shapes.Maybe(inner):
                return union_of([NONE, self.type_of(inner)])
            case shapes.Record(cls, parts):
                return Tuple(tuple(map(self.type_of, parts)), cls)
            case shapes.Text():
                return self.program.any_text
        return BOOL if shape == shapes.FLAG else FLOAT

    def keeps_class(self, shape: shapes.Shape, given: Type) -> bool:
        """Whether a value comes back out of such a field as what it was."""
        kind = self.type_of(shape)
        return isinstance(shape, shapes.Inline) or given.holds(Table) or join(kind, given) == kind

    # Cells

    def cell(self, world: str, at: str) -> str:
        return self.code.offset("%memory", self.code.add(world, at))

    def peek(self, world: str, at: str, tag: str = "", slot: str = "i", bounds: tuple[int, int] | None = None) -> str:
        return self.code.load(slot, self.cell(world, at), tag, bounds)

    def poke(self, world: str, at: str, operand: str, tag: str = "", slot: str = "i") -> None:
        self.code.store(slot, self.cell(world, at), operand, tag)

    def class_number(self, view: Value) -> str:
        return self.peek(*self.locate(view), "Kind._number")

    def refuse_setup(self, view: Value) -> None:
        """Before a write: a fault if this struct turns out to lie in the setup."""
        assert isinstance(view.type, View)
        if not self.catalogue.setup_classes.isdisjoint(view.type.classes):
            self.code.require(self.code.compare("sge", self.locate(view)[1], self.catalogue.setup_end))

    def load(self, shape: shapes.Shape, world: str, at: str, tag: str = "") -> Value:
        if isinstance(shape, shapes.Inline):
            return self.view(frozenset([shape.cls]), world, at)
        if shape == shapes.REAL:
            return real(self.peek(world, at, tag, "f"))
        cells = [self.peek(world, self.code.add(at, offset), tag) for offset in range(shape.size)]
        return self.decode(shape, world, cells, checked=True)

    def decode(self, shape: shapes.Shape, world: str, cells: list[str], *, checked: bool) -> Value:
        if isinstance(shape, shapes.ActionOrAnswer):
            return self._decode_action(shape, world, cells)
        code, kind = self.code, self.type_of(shape)
        if isinstance(shape, shapes.Record):
            parts = zip(shape.parts, cells, strict=True)
            return pack([self.decode(part, world, [cell], checked=checked) for part, cell in parts], shape.cls)
        *leading, last = cells
        if isinstance(shape, shapes.Maybe):
            present = code.compare("ne", last, 0)
            if not isinstance(shape.inner, shapes.Reference):
                last = code.operate("sub", last, code.widen(code.compare("sgt", last, 0)))
            inner = self.decode(shape.inner, world, [*leading, last], checked=False)
            union = Union((NONE, inner.type))
            return Value(union, (present, *in_union(union, inner.type, inner.parts).parts[1:]))
        if isinstance(kind, View):
            code.require(code.compare("ne", last, 0) if checked else "true")
            return self.view(kind.classes, world, last)
        return boolean(code.compare("ne", last, 0)) if kind is BOOL else Value(kind, (last,))

    def encode(self, shape: shapes.Shape, world: str, value: Value) -> Value:
        """The cells that stand for a value, as a tuple of ints or one float."""
        if isinstance(shape, shapes.ActionOrAnswer):
            return self.flow.split(value, partial(self._encode_action, shape, world))
        code, kind = self.code, self.type_of(shape)
        if isinstance(value.type, Union):
            if (
                isinstance(getattr(shape, "inner", 0), shapes.Reference)
                and world == HERE
                and join(kind, value.type) == kind
            ):
                return _cells(value.code)
            return self.flow.split(value, partial(self.encode, shape, world))
        if isinstance(shape, shapes.Maybe):
            if value.type == NONE:
                return _cells(*["0"] * shape.size)
            *leading, last = self.encode(shape.inner, world, value).parts
            if not isinstance(shape.inner, shapes.Reference):
                code.require(code.compare("ne", last, 2**63 - 1))
                last = code.operate("add", last, code.widen(code.compare("sge", last, 0)))
            return _cells(*leading, last)
        if isinstance(shape, shapes.Record):
            items = (
                unpack(value)
                if issubclass(shape.cls, tuple)
                else record_of(value.type) is shape.cls and fields_of(value)
            )
            if isinstance(value.type, Table) and issubclass(shape.cls, tuple):
                items = self.statements.unpacked(value, shape.size)
            if not items or len(items) != shape.size:
                self.conversions.mismatch(value, f"{kind} is needed here, but this is {value.type}")
            return _cells(*joined_parts(map(self.encode, shape.parts, [world] * shape.size, items or ())))
        if kind is FLOAT:
            return real(self.numbers.floating(value))
        if kind is INT or kind is BOOL:
            number = self.numbers.whole(value)
            if kind is BOOL and running_type(value.type) is not BOOL:
                code.require(code.compare("ult", number, 2))
            return _cells(number)
        if isinstance(shape, shapes.Text) and self.operators.is_text(value):
            if value.type != kind:
                value = self.constants.look_up(value, lambda each: self.catalogue.texts.index(str.__str__(each)))
            return _cells(value.code if value.type == kind else self.numbers.whole(value))
        return _cells(self._encode_reference(shape, world, self.conversions.running(value)))

    def _decode_action(self, shape: shapes.ActionOrAnswer, world: str, cells: list[str]) -> Value:
        def answer() -> Value:
            return pack([integer(self.code.operate("sub", str(shapes.FIRST_ANSWER), cells[0]))], shapes.Answer)

        if shape.inner is None:
            return answer()
        is_answer = boolean(self.code.compare("sle", cells[0], shapes.FIRST_ANSWER) if self.catalogue.asks else "false")
        return self.flow.choose(is_answer, answer, partial(self.decode, shape.inner, world, cells, checked=True))

    def _encode_action(self, shape: shapes.ActionOrAnswer, world: str, value: Value) -> Value:
        if shape.inner and (not self.catalogue.asks or shape.is_action(self.operators.classes_of(value.type)[0])):
            return self.encode(shape.inner, world, value)
        code = self.numbers.whole(self.calls.invoke(code_answered, self.game_of(world), value))
        return _cells(self.code.operate("sub", str(shapes.FIRST_ANSWER), code), *["0"] * (shape.size - 1))

    def _encode_reference(self, shape: shapes.Shape, world: str, value: Value) -> str:
        kind, wanted = self.type_of(shape), getattr(shape, "cls", str) or self.catalogue.character
        if isinstance(value.type, View) and isinstance(kind, View) and self.locate(value)[0] != world:
            raise UnsupportedError("a struct of one game cannot be kept in another")
        if value.type == kind or (isinstance(kind, View | ClassOf) and type(value.type) is type(kind)):
            test = isinstance if isinstance(kind, ConstantOf | MemberOf) else issubclass
            fits = self.comparisons.test_candidates(value, f"is_{wanted.__name__}", (wanted,), test)
            if fits != known(False) or not self.constants.candidates(value):
                self.flow.require(fits)
                return value.code
        advice = shapes.advice_on_number(wanted) if value.type is INT else ""
        return self.conversions.mismatch(value, f"{kind} is needed here, but this is {value.type}{advice}").code

    def store(
        self, shape: shapes.Shape, world: str, at: str, value: Value, tag: str = "", *, watch: bool = True
    ) -> None:
        if isinstance(shape, shapes.Inline):
            self.aliases.assign(self.view(frozenset([shape.cls]), world, at), value)
            return
        code, slot, cells = self.code, "f" if shape == shapes.REAL else "i", self.encode(shape, world, value).parts
        places = [code.add(at, offset) for offset in range(len(cells))]
        if self.program.mode.audited and watch:
            self._count_act(world, places, [self.bits(cell) if slot == "f" else cell for cell in cells], tag)
        for place, cell in zip(places, cells, strict=True):
            self.poke(world, place, cell, tag, slot)
        self.aliases.wrote(tag)

    def bits(self, operand: str) -> str:
        return self.code.emit("i", f"bitcast double {operand} to i64")

    def _count_act(self, world: str, places: list[str], cells: list[str], tag: str) -> None:
        code, watched, acts = self.code, self.catalogue.watched, str(self.catalogue.acts_cell)
        either = partial(code.operate, "or", slot="b")
        changed = reduce(
            either, [code.compare("ne", self.peek(world, at, tag), new) for at, new in zip(places, cells, strict=True)]
        )
        runs = (watched.position, watched.events)
        inside = reduce(
            either, [code.compare("ult", code.operate("sub", places[0], run.start), len(run)) for run in runs]
        )
        counted = code.widen(code.operate("and", changed, inside, "b"))
        self.poke(world, acts, code.operate("add", self.peek(world, acts, "Audit.acts"), counted), "Audit.acts")

    # What bots keep without declaring it: a tag, which is 0 until it is set, and one number

    def load_undeclared(self, field: tuple[type, str], world: str, at: str) -> Value:
        site = self.program.site(field)
        if site.item is NEVER:
            raise UnsupportedError(f"{field[1]} is read before it is given a value")
        site.relied_on, tag, alternatives = True, f"Bot.{field[1]}", alternatives_of(site.item)
        cell = self.peek(world, self.code.add(at, 1), tag)

        def read(kind: Type) -> Value:
            decoded = {"f": f"bitcast i64 {cell} to double", "b": f"icmp ne i64 {cell}, 0"}.get(kind.slots)
            return Value(kind, (self.code.emit(kind.slots, decoded) if decoded else cell,) * len(kind.slots))

        blocks = self.code.switch(self.peek(world, at, tag), range(1, len(alternatives) + 1))[0]
        return self.flow.fork((block, partial(read, kind)) for block, kind in zip(blocks, alternatives, strict=True))

    def store_undeclared(self, field: tuple[type, str], world: str, at: str, value: Value) -> None:
        for kind in alternatives_of(running_type(value.type)):
            if kind.slots not in ("", "i", "f", "b") or (
                not isinstance(kind, Known | OneOf | View | MemberOf | ConstantOf | ClassOf)
                and kind not in (INT, FLOAT, BOOL)
            ):
                raise UnsupportedError(f"a compiled bot cannot keep a {str(kind).partition('[')[0]} in {field[1]}")
        whole, tag = self.heap.admit(self.program.site(field), value), f"Bot.{field[1]}"

        def write(each: Value) -> None:
            cell = {"f": self.bits, "b": self.code.widen}.get(each.type.slots, str)(each.code) if each.parts else "0"
            self.poke(world, at, str(alternatives_of(whole.type).index(each.type) + 1), tag)
            self.poke(world, self.code.add(at, 1), cell, tag)

        self.flow.split(whole, write)
        self.aliases.wrote(tag)

    # Buffers

    def buffer_item(self, buffer: Value, index: str) -> tuple[str, str, str]:
        """An unchecked pointer, the item's type in LLVM, and what says that it is no other kind of thing."""
        assert isinstance(buffer.type, Buffer)
        item = _STORED[buffer.type.code]
        start = self.code.emit("a", f"inttoptr i64 {buffer.parts[0]} to ptr")
        return self.code.offset(start, index, item), item, self.code.tagged(f"buffer {item}")

    def fetch(self, buffer: Value, index: str) -> Value:
        self.code.require(self.code.compare("ult", index, buffer.code))
        pointer, item, tag = self.buffer_item(buffer, index)
        slot = "f" if item in ("double", "float") else "i"
        loaded = self.code.emit(slot, f"load {item}, ptr {pointer}{tag}")
        if widening := {"i32": "sext", "i8": "zext", "float": "fpext"}.get(item):
            loaded = self.code.emit(slot, f"{widening} {item} {loaded} to {'double' if slot == 'f' else 'i64'}")
        return real(loaded) if slot == "f" else integer(loaded)

    def put(self, buffer: Value, index: str, value: Value) -> None:
        code = self.code
        code.require(code.compare("ult", index, buffer.code))
        pointer, item, tag = self.buffer_item(buffer, index)
        operand = self.numbers.floating(value) if item in ("double", "float") else self.numbers.whole(value)
        if item == "float":
            operand = code.emit("f", f"fptrunc double {operand} to float")
        elif item in ("i32", "i8"):
            least, count = (-(2**31), 2**32) if item == "i32" else (0, 256)
            code.require(code.compare("ult", code.operate("sub", operand, least), count))
            operand = code.emit("i", f"trunc i64 {operand} to {item}")
        code.do(f"store {item} {operand}, ptr {pointer}{tag}")
        self.aliases.wrote("buffer")


def _cells(*operands: str) -> Value:
    return Value(Tuple((INT,) * len(operands)), operands)
