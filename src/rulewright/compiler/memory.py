"""Reads and writes a game's cells, as `engine.shapes` does for interpreted code."""

from __future__ import annotations

from rulewright.compiler.conversions import join, running_type
from rulewright.compiler.flow import Flow
from rulewright.compiler.types import (
    BOOL,
    FLOAT,
    INT,
    NONE,
    ClassOf,
    ConstantOf,
    MemberOf,
    Optional,
    Tuple,
    Type,
    UnsupportedError,
    Value,
    View,
    boolean,
    integer,
    pack,
    unpack,
)  # fmt: skip
from rulewright.engine import shapes
from rulewright.engine.catalogue import family_of
from rulewright.engine.state import Kind
from rulewright.engine.world import Mode

HERE = "0"


def plus(code: str, offset: int | str) -> str:
    offset = str(offset)
    if code.isdigit() and offset.isdigit():
        return str(int(code) + int(offset))
    return code if offset == "0" else offset if code == "0" else f"({code} + {offset})"


def locate(view: Value) -> tuple[str, str]:
    """Where a view's game is, counted from the function's own, and the view's address within that."""
    if not isinstance(view.type, View):
        raise UnsupportedError(f"a struct is needed here, but this is {view.type}")
    return view.parts[0] if view.type.foreign else HERE, "0" if view.type.is_game else view.code


class Memory(Flow):
    mode: Mode

    def classes_of(self, cls: type) -> frozenset[type]:
        return frozenset(self.catalogue.subclasses(cls) if issubclass(cls, Kind) else [cls])

    def view(self, classes: frozenset[type], world: str, at: str) -> Value:
        kind = View(classes, world != HERE)
        return Value(kind, (world,) * kind.foreign + (at,) * (not kind.is_game))

    def game_of(self, world: str) -> Value:
        return self.view(frozenset([self.catalogue.game]), world, "0")

    def type_of(self, shape: shapes.Shape) -> Type:
        match shape:
            case shapes.Member(cls):
                return MemberOf(cls)
            case shapes.Named(cls):
                return ConstantOf(family_of(cls))
            case shapes.KindOf(cls):
                return ClassOf(self.classes_of(cls))
            case shapes.Reference(cls) | shapes.Inline(cls):
                return View(self.classes_of(cls or self.catalogue.character))
            case shapes.Maybe(inner):
                return Optional(self.type_of(inner))
            case shapes.Record(cls, parts):
                return Tuple(tuple(map(self.type_of, parts)), cls)
        return BOOL if shape == shapes.FLAG else FLOAT if shape == shapes.REAL else INT

    def peek(self, world: str, at: str, tag: str = "", slot: str = "i") -> str:
        """Cells with different tags are promised to be different cells; no tag promises nothing."""
        return self.temporary(slot, f"{self.helper('peek', tag, slot)}(memory, {plus(world, at)})")

    def poke(self, world: str, at: str, code: str, tag: str = "", slot: str = "i") -> None:
        self.line(f"{self.helper('poke', tag, slot)}(memory, {plus(world, at)}, {code})")

    def load(self, shape: shapes.Shape, world: str, at: str, tag: str = "") -> Value:
        kind = self.type_of(shape)
        if isinstance(shape, shapes.Inline):
            return self.view(frozenset([shape.cls]), world, at)
        if isinstance(shape, shapes.MaybeRecord):
            leading = [self.peek(world, plus(at, n), tag) for n in range(shape.size - 1)]
            last = self.load(shapes.Maybe(shapes.WHOLE), world, plus(at, shape.size - 1), tag)
            return Value(kind, (*leading, last.code))
        if isinstance(shape, shapes.Record):
            return pack([self.load(part, world, plus(at, n), tag) for n, part in enumerate(shape.parts)], shape.cls)
        cell = self.peek(world, at, tag, "f" if kind is FLOAT else "i")
        if isinstance(kind, View):
            self.require(f"{cell} != 0")
            return self.view(kind.classes, world, cell)
        if isinstance(kind, Optional) and isinstance(kind.inner, View):
            view = self.view(kind.inner.classes, world, cell)
            return Value(Optional(view.type), view.parts)
        if isinstance(kind, Optional):
            return Value(kind, (self.primitive("select", f"{cell} == 0", kind.none, f"{cell} - ({cell} > 0)"),))
        return boolean(f"({cell} != 0)") if kind is BOOL else Value(kind, (cell,))

    def encode(self, shape: shapes.Shape, world: str, value: Value) -> list[str]:
        """The cells that stand for a value."""
        kind = self.type_of(shape)
        if isinstance(shape, shapes.Record):
            items = unpack(self.present(value))
            if items is None or len(items) != shape.size:
                raise UnsupportedError(f"{kind} is needed here, but this is {value.type}")
            return [self.encode(part, world, item)[0] for part, item in zip(shape.parts, items, strict=True)]
        if isinstance(shape, shapes.Maybe):
            return list(self._encode_optional(shape, world, value).parts)
        if isinstance(shape, shapes.Inline):
            raise UnsupportedError(f"this {kind} cannot be replaced; change its parts instead")
        if kind is FLOAT:
            return [self.convert(self.number(value), FLOAT).code]
        if kind in (INT, BOOL):
            code = self.whole(value)
            if kind is BOOL and running_type(value.type) is not BOOL:
                self.require(self.primitive("within", code, "2"))
            return [code]
        value = self.running(self.present(value))
        if isinstance(kind, View | ClassOf) and isinstance(value.type, type(kind)):
            bound = shape.cls or self.catalogue.character  # type: ignore[attr-defined]
            if isinstance(value.type, View) and locate(value)[0] != world:
                raise UnsupportedError("a struct of one game cannot be kept in another")
            if any(issubclass(cls, bound) for cls in value.type.classes):
                fits = self.is_instance(value, (bound,))
                if not fits.is_known:
                    self.require(fits.code)
                return [value.code]
        if value.type != kind:
            wanted = getattr(shape, "cls", None) or self.catalogue.character
            advice = shapes.advice_on_number(wanted) if value.type is INT else ""
            raise UnsupportedError(f"{kind} is needed here, but this is {value.type}{advice}")
        return [value.code]

    def _encode_optional(self, shape: shapes.Maybe, world: str, value: Value) -> Value:
        def present() -> Value:
            *leading, last = (self.hold(integer(cell)).code for cell in self.encode(shape.inner, world, value))
            moved = last if isinstance(shape.inner, shapes.Reference) else f"({last} + ({last} >= 0))"
            return Value(absent.type, (*leading, moved))

        absent = Value(Tuple((INT,) * shape.size), ("0",) * shape.size)
        if value.type == NONE:
            return absent
        if not isinstance(value.type, Optional):
            return present()
        if isinstance(value.type.inner, View) and join(value.type, self.type_of(shape)) == self.type_of(shape):
            return integer(value.code)
        return self.choose(boolean(f"{value.code} == {value.type.none}"), lambda: absent, present)

    def store(
        self, shape: shapes.Shape, world: str, at: str, value: Value, tag: str = "", *, watch: bool = True
    ) -> None:
        slot = "f" if shape == shapes.REAL else "i"
        cells = [
            self.hold(Value(FLOAT if slot == "f" else INT, (cell,))).code for cell in self.encode(shape, world, value)
        ]
        if self.mode.audited and watch:
            changed = " | ".join(f"({self.peek(world, plus(at, n), tag, slot)} != {c})" for n, c in enumerate(cells))
            watched = self.catalogue.watched
            inside = " | ".join(
                f"(({at} >= {r.start}) & ({at} < {r.stop}))" for r in (watched.position, watched.events)
            )
            acts = str(self.catalogue.acts_cell)
            self.poke(world, acts, f"{self.peek(world, acts, 'Audit.acts')} + (({changed}) & ({inside}))", "Audit.acts")
        for offset, cell in enumerate(cells):
            self.poke(world, plus(at, offset), cell, tag, slot)

    def refuse_setup(self, view: Value) -> None:
        """Before a write: a fault if this struct turns out to lie in the setup."""
        assert isinstance(view.type, View)
        if not self.catalogue.setup_classes.isdisjoint(view.type.classes):
            self.require(f"{locate(view)[1]} >= {self.catalogue.setup_end}")

    def is_instance(self, value: Value, classes: tuple[type, ...]) -> Value:
        raise NotImplementedError
