"""Local lists, sets, dicts and tuples of any length. They live in an arena, and their methods in the prelude.

No field can point into the arena, so what a call puts there is freed as it returns, unless its arguments or its
result could hold it. When the arena is full the code faults.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import Any

from rulewright.compiler.errors import UnsupportedError
from rulewright.compiler.ir import END, HEADER_CELLS, ITEMS, LAYOUT, LENGTH, ROOM, TOP, Block
from rulewright.compiler.joins import item_type, running_type, widen
from rulewright.compiler.translator.constants import layout_cell
from rulewright.compiler.translator.part import Part
from rulewright.compiler.types import (
    NEVER,
    Collection,
    Deferred,
    Known,
    OneOf,
    Site,
    Table,
    Type,
    Value,
    View,
    boolean,
    integer,
    unpack,
)
from rulewright.engine.sets import is_ordered

FIRST_ROOM = 12
_MOST_ITEMS = 2**32
Mark = tuple[Block, int, int]

GROW = f"""define internal fastcc i1 @grow(ptr %context, ptr %list, i64 %room) cold noinline {{
  %top = load ptr, ptr %context
  %end.at = getelementptr i64, ptr %context, i64 {END}
  %end = load ptr, ptr %end.at
  %next = getelementptr i64, ptr %top, i64 %room
  %fits = icmp ule ptr %next, %end
  br i1 %fits, label %move, label %full
move:
  %room.at = getelementptr i64, ptr %list, i64 {ROOM}
  %items.at = getelementptr i64, ptr %list, i64 {ITEMS}
  %old = load i64, ptr %room.at
  %items = load ptr, ptr %items.at
  %bytes = shl i64 %old, 3
  call void @llvm.memcpy.p0.p0.i64(ptr %top, ptr %items, i64 %bytes, i1 false)
  store ptr %top, ptr %items.at
  store i64 %room, ptr %room.at
  store ptr %next, ptr %context
  ret i1 true
full:
  ret i1 false
}}"""


def entries_of(constant: Any) -> tuple[Any, ...]:
    """A constant collection as it would lie in the arena."""
    return tuple(constant.items() if type(constant) in (dict, Counter, defaultdict) else constant)


class Heap(Part):
    def header(self, pointer: str, cell: int, bounds: tuple[int, int] | None = None) -> str:
        slot = "a" if cell == ITEMS else "i"
        return self.code.load(slot, self.code.offset(pointer, cell), f"header {cell}", bounds)

    def set_header(self, pointer: str, cell: int, operand: str) -> None:
        self.code.store("p" if cell == ITEMS else "i", self.code.offset(pointer, cell), operand, f"header {cell}")

    def allocate(self, room: str) -> str:
        """An empty collection, with room for so many cells."""
        code = self.code
        pointer = code.load("p", "%context", "context")
        items = code.offset(pointer, HEADER_CELLS)
        following = code.emit("a", f"getelementptr i64, ptr {items}, i64 {room}")
        code.require(code.compare("ule", following, code.load("a", code.offset("%context", END), "context"), "p"))
        code.store("p", "%context", following, "context")
        for cell, operand in ((LENGTH, "0"), (ROOM, room), (ITEMS, items)):
            self.set_header(pointer, cell, operand)
        code.allocations += 1
        self.function.allocates = True
        return pointer

    def new(self, cls: type, factory: Any = None) -> Value:
        site = self.program.site((self.function.identity, self.flow.place_in_code(cls)))
        source = self.author_frame.source
        ordered = cls not in (set, frozenset) or source.in_engine or is_ordered(source.function)
        return Value(Collection(cls, site, factory, ordered), (self.allocate(str(FIRST_ROOM)),))

    def mark(self) -> Mark:
        return self.code.block, len(self.code.block.lines), self.code.allocations

    def release(self, mark: Mark) -> None:
        """Frees all that has been allocated since the mark."""
        block, line, allocations = mark
        if self.code.allocations != allocations:
            top = self.code.name("mark")
            block.lines.insert(line, f"{top} = load ptr, ptr %context{self.code.tagged('context')}")
            self.code.store("p", self.code.offset("%context", TOP), top, "context")
            self.code.allocations = allocations

    # Items

    def item_of(self, kind: Type) -> Type:
        if isinstance(kind, Table):
            return kind.item
        assert isinstance(kind, Collection)
        kind.site.root.relied_on = True
        return kind.site.root.item

    def holds_structs(self, kind: Type, seen: tuple[Site, ...] = ()) -> bool:
        if isinstance(kind, Collection):
            return kind.site.root not in seen and self.holds_structs(self.item_of(kind), (*seen, kind.site.root))
        return isinstance(kind, View) or any(self.holds_structs(each, seen) for each in kind.members)

    def expect(self, site: Site, kind: Type) -> None:
        if kind.holds(Deferred):
            raise UnsupportedError(f"{kind} cannot be kept in a collection or by a bot; keep its results")
        widen(site, kind)

    def admit(self, site: Site, value: Value) -> Value:
        """A value as it is kept in collections from that site."""
        self.expect(site, value.type)
        site.root.relied_on = True
        return self.conversions.convert(value, site.root.item)

    def stored(self, value: Value) -> Value:
        """Any collection or tuple, as one that has a header."""
        if isinstance(value.type, Known | OneOf):
            value = self.constants.look_up(value, entries_of)
        if isinstance(value.type, Collection | Table):
            return value
        return self.conversions.convert(value, Table(item_type(value.type)))

    def length(self, value: Value) -> Value:
        return integer(self.header(value.code, LENGTH, (0, _MOST_ITEMS)))

    def load_item(self, kind: Type, items: str, index: str, tag: str = "item") -> Value:
        code = self.code
        start = code.offset(items, code.multiply(index, len(kind.slots)))
        parts = []
        for offset, slot in enumerate(kind.slots):
            cell = code.load("i" if slot == "b" else slot, code.offset(start, offset), tag)
            parts.append(code.compare("ne", cell, 0) if slot == "b" else cell)
        return Value(kind, tuple(parts))

    def item_at(self, holder: Value, index: str) -> Value:
        """The index must be in range."""
        if holder.is_known:
            return self.constants.pick(entries_of(holder.known), index)
        if unpack(holder) is not None and not self.operators.has_special(holder, "__getitem__"):
            return self.operators.item(holder, integer(index))
        holder = self.stored(holder)
        if (kind := self.item_of(holder.type)) is NEVER:
            self.flow.fault()
        return self.load_item(kind, self.header(holder.code, ITEMS), index)

    def _store_item(self, pointer: str, index: str, item: Value) -> None:
        code = self.code
        start = code.offset(self.header(pointer, ITEMS), code.multiply(index, len(item.parts)))
        for offset, (slot, part) in enumerate(zip(item.type.slots, item.parts, strict=True)):
            code.store(
                "i" if slot == "b" else slot,
                code.offset(start, offset),
                code.widen(part) if slot == "b" else part,
                "item",
            )

    def changeable(self, holder: Value) -> Collection:
        kind = holder.type
        if not isinstance(kind, Collection):
            options = self.constants.candidates(holder) or [None]
            name = self._name_of(options[0]) or f"this {kind}"
            raise UnsupportedError(f"{name} is a constant that every game shares; change a copy, or make it a field")
        if kind.given_to is not None:
            raise UnsupportedError(f"this {kind.cls.__name__} has been copied into a field; change the field instead")
        self.aliases.changed_collection()
        return kind

    def _name_of(self, constant: Any) -> str:
        for frame in reversed(self.program.trail):
            for name, value in frame.source.function.__globals__.items():
                for inner, each in vars(value).items() if isinstance(value, type) else ():
                    if each is constant:
                        return f"{name}.{inner}"
                parts = (
                    entries_of(value) if type(value) in (list, tuple) else value.values() if type(value) is dict else ()
                )
                if value is constant or (name != "__builtins__" and any(each is constant for each in parts)):
                    return name if value is constant else f"an item of {name}"
        return ""

    def put_at(self, holder: Value, index: str, value: Value) -> None:
        item = self.admit(self.changeable(holder).site, value)
        self._store_item(holder.code, index, item)

    def push(self, holder: Value, value: Value) -> None:
        item = self.admit(self.changeable(holder).site, value)
        self._push(holder.code, item)

    def _push(self, pointer: str, item: Value) -> None:
        code, length = self.code, self.length(Value(NEVER, (pointer,))).code
        needed = code.multiply(longer := code.add(length, 1), len(item.parts))

        def grow() -> None:
            code.globals["grow"] = GROW
            code.globals["llvm.memcpy"] = "declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)"
            room = code.multiply(needed, 2)
            code.require(code.emit("b", f"call fastcc i1 @grow(ptr %context, ptr {pointer}, i64 {room})"))

        self.flow.choose(boolean(code.compare("sgt", needed, self.header(pointer, ROOM))), grow)
        self._store_item(pointer, length, item)
        self.set_header(pointer, LENGTH, longer)
        self.set_header(pointer, LAYOUT, str(layout_cell(item.type)))
        self.function.allocates = True

    def cut(self, holder: Value, length: str) -> None:
        self.changeable(holder)
        self.set_header(holder.code, LENGTH, length)

    def drop_first(self, holder: Value) -> None:
        code, stride = self.code, len(self.item_of(self.changeable(holder)).slots)
        self.set_header(holder.code, LENGTH, code.add(self.length(holder).code, -1))
        self.set_header(holder.code, ROOM, code.add(self.header(holder.code, ROOM), -stride))
        self.set_header(holder.code, ITEMS, code.offset(self.header(holder.code, ITEMS), stride))

    # Tuples of any length

    def frozen(self, fresh: Value) -> Value:
        """A list that nothing else can reach, as a tuple."""
        return Value(Table(running_type(self.item_of(fresh.type))), fresh.parts)

    def as_table(self, value: Value, kind: Table) -> Value:
        """A tuple whose items must be laid out anew."""
        pointer, items = self.allocate(str(FIRST_ROOM)), unpack(value)
        if items is not None:
            for item in items:
                self._push(pointer, self.conversions.convert(item, kind.item))
        elif self.item_of(value.type) is not NEVER:
            self.loops.count(
                self.length(value).code,
                lambda index: self._push(pointer, self.conversions.convert(self.item_at(value, index), kind.item)),
            )
        return Value(kind, (pointer,))
