"""What the translator knows by name of questions: suspending, resuming, and the types of options."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from typing import Any

from rulewright.compiler import taint
from rulewright.compiler.errors import MismatchError, UnreachableError, UnsupportedError
from rulewright.compiler.ir import Call
from rulewright.compiler.joins import alternatives_of, join, running_type
from rulewright.compiler.prelude import frames, primitives
from rulewright.compiler.suspension import Frames
from rulewright.compiler.translator.calls import intrinsic
from rulewright.compiler.translator.machine import private
from rulewright.compiler.translator.part import Part
from rulewright.compiler.types import (
    INT,
    NEVER,
    ClassOf,
    Formatted,
    Table,
    Tuple,
    Type,
    Value,
    View,
    common_base,
    integer,
    known,
    unpack,
)
from rulewright.engine import machine, options, questions
from rulewright.engine.layout import layout
from rulewright.engine.questions import MOST_KEPT, Pending
from rulewright.engine.state import Kind
from rulewright.engine.verbs import GAP


@private(machine.suspend)
def _suspend(to: Part, game: Value) -> None:
    at, fields = layout(to.catalogue.game).fields["_pending"].offset, layout(Pending).fields
    results: dict[Any, Type] = {frames.keep: INT, frames.restore: Table(INT)}
    helpers = [to.functions.translated(function, returns, (game.type, INT)) for function, returns in results.items()]
    to.program.frames = Frames(
        at + fields["frames"].offset, MOST_KEPT, at + fields["has_secret_locals"].offset, *helpers
    )
    call = Call(None, "%memory", (), to.code.name("r"), to.code.new_block())
    to.code.block.ending, to.code.block = call, call.following
    to.aliases.wrote("cells")


@private(machine.run_resumably)
def _run_resumably(to: Part, rules: Value, game: Value, opening: Value, resuming: Value) -> None:
    def body(inner: Part, *given: Value) -> None:
        inner.calls.call(rules, list(given), {})

    flag = to.code.widen(to.conversions.running(resuming).code)
    to.functions.generated("rules", rules.type, [game, opening], body, resuming=flag)


@private(machine.as_secret)
def _as_secret(to: Part, code: Value) -> Value:
    return integer(to.code.emit("i", f"{taint.SECRET} {to.numbers.whole(code)}"))


@private(machine.as_public)
def _as_public(to: Part, value: Value) -> Value:
    if value.type is INT:
        marked = to.code.emit("a", f"{taint.PUBLIC} {to.code.emit('a', f'inttoptr i64 {value.code} to ptr')}")
        return integer(to.code.emit("i", f"ptrtoint ptr {marked} to i64"))
    return Value(value.type, (to.code.emit("p", f"{taint.PUBLIC} {value.code}"),))


@private(machine.cells_of)
def _cells_of(to: Part, shape: Value, anchor: Value, value: Value) -> Value:
    return to.memory.encode(shape.known, to.memory.locate(anchor)[0], value)


@private(machine.from_cells)
def _from_cells(to: Part, shape: Value, anchor: Value, cells: Value) -> Value:
    numbers = [to.numbers.whole(each) for each in unpack(cells) or ()]
    return to.memory.decode(shape.known, to.memory.locate(anchor)[0], numbers, checked=True)


def _family(to: Part, kind: Type) -> options.Family:
    kind = running_type(kind)
    classes = [common_base(kind.classes)] if isinstance(kind, View) else to.operators.classes_of(kind)
    length = len(kind.items) if isinstance(kind, Tuple) else None
    try:
        family = options.family_for(to.catalogue.option_families, classes[0], length)
    except TypeError as error:
        raise MismatchError(str(error)) from None
    if family.cls is tuple:
        return replace(family, items=tuple(_families(to, each) for each in kind.members))
    if family.cls is Kind or isinstance(kind, ClassOf):
        return replace(family, shape=type(family.shape)(common_base(kind.classes)))  # type: ignore[attr-defined]
    return family


def _families(to: Part, kind: Type) -> tuple[options.Family, ...]:
    found = (_family(to, each) for each in alternatives_of(kind))
    return tuple(to.program.families.setdefault(each, each) for each in found)  # Equal ones must be one constant.


@private(options.family_of)
def _family_of(to: Part, game: Value, option: Value) -> Value:
    return known(_families(to, option.type)[0])


@private(options.families_among)
def _families_among(to: Part, game: Value, items: Value) -> Value:
    kinds: list[Type] = [NEVER]
    block, names = to.code.block, dict(to.flow.names)
    to.code.block = to.code.new_block()  # No path leads here: the loop is translated only for its types.
    with suppress(UnreachableError):
        to.loops.iterate(items, lambda item: kinds.append(join(kinds[-1], running_type(item.type))))
    to.code.block, to.flow.names = block, names
    return known(_families(to, kinds[-1]))


@private(questions.prompt_for)
def _prompt_for(to: Part, game: Value, wording: Value) -> Value:
    def one(each: Value) -> Value:
        if not isinstance(each.type, Formatted):
            return each
        if not each.type.template.strip(GAP):
            raise UnsupportedError("a prompt needs some words of its own, outside the braces")
        return known(each.type.template if each.type.template in to.catalogue.text_numbers else "")

    return to.flow.split(wording, one)


@private(machine.for_each_type)
def _for_each_type(to: Part, function: Value, game: Value, value: Value) -> Value:
    return to.flow.split(value, lambda each: to.calls.call(function, [game, each], {}))


def _cell(to: Part, address: Value, index: Value) -> str:
    return to.code.offset(
        to.code.emit("a", f"inttoptr i64 {to.numbers.whole(address)} to ptr"), to.numbers.whole(index)
    )


private(primitives.read_cell)(lambda to, address, index: integer(to.code.load("i", _cell(to, address, index))))
private(primitives.write_cell)(
    lambda to, address, index, cell: to.code.store("i", _cell(to, address, index), to.numbers.whole(cell))
)


@private(primitives.allocate)
def _allocate(to: Part, room: Value) -> Value:
    return _address_of(to, Value(Table(INT), (to.heap.allocate(to.numbers.whole(room)),)))


@private(primitives.address_of)
def _address_of(to: Part, collection: Value) -> Value:
    return integer(to.code.emit("i", f"ptrtoint ptr {collection.code} to i64"))


@private(primitives.collection_at)
def _collection_at(to: Part, address: Value) -> Value:
    return Value(Table(INT), (to.code.emit("p", f"inttoptr i64 {to.numbers.whole(address)} to ptr"),))


@intrinsic(questions.question_of, options.any_option_of)
def _never_compiled(to: Part, *arguments: Value) -> Value:
    raise UnsupportedError("the options of a question can be read only in Python; test one with `accepts`")
