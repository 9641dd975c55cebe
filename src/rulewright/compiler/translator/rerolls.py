"""Has an author's `while` loop tell the odometer where it stands, so that the solver can merge passes that are alike.

Only the enumerated mode has this. What it hashes is whatever may differ from pass to pass outside the game's own cells:
the names that the loop changes and that are read later, and the contents of every collection within reach.
"""

from __future__ import annotations

import ast
from collections.abc import Callable

from rulewright.compiler.ir import ITEMS, LAYOUT, LENGTH, LLVM_TYPES, Block
from rulewright.compiler.sources import stored_names
from rulewright.compiler.translator.flow import Entry, Label, Merged, Name, Narrowed
from rulewright.compiler.translator.memory import HERE
from rulewright.compiler.translator.part import Part
from rulewright.compiler.types import Value, integer
from rulewright.engine import dice

_DEEPEST = 16
_HASHES = f"""define internal fastcc i64 @stir(i64 %hash, i64 %cell) {{
  %both = xor i64 %hash, %cell
  %moved = add i64 %both, -7046029254386353131
  %spread = mul i64 %moved, -4658895280553007687
  %high = lshr i64 %spread, 29
  %stirred = xor i64 %spread, %high
  ret i64 %stirred
}}
define internal fastcc i64 @stir.list(i64 %given, ptr %list, i64 %depth) cold noinline {{
  %absent = icmp eq ptr %list, null
  %deep = icmp ugt i64 %depth, {_DEEPEST}
  %skip = or i1 %absent, %deep
  br i1 %skip, label %nothing, label %header
nothing:
  ret i64 %given
header:
  %length.at = getelementptr i64, ptr %list, i64 {LENGTH}
  %length = load i64, ptr %length.at
  %first = call fastcc i64 @stir(i64 %given, i64 %length)
  %empty = icmp eq i64 %length, 0
  br i1 %empty, label %bare, label %items
bare:
  ret i64 %first
items:
  %layout.at = getelementptr i64, ptr %list, i64 {LAYOUT}
  %layout = load i64, ptr %layout.at
  %cells.at = getelementptr i64, ptr %list, i64 {ITEMS}
  %cells = load ptr, ptr %cells.at
  %width = and i64 %layout, 255
  %count = mul i64 %length, %width
  %deeper = add i64 %depth, 1
  br label %test
test:
  %index = phi i64 [0, %items], [%next, %pointer], [%next, %number]
  %hash = phi i64 [%first, %items], [%inner.hash, %pointer], [%cell.hash, %number]
  %more = icmp ult i64 %index, %count
  br i1 %more, label %cell, label %done
cell:
  %next = add i64 %index, 1
  %at = getelementptr i64, ptr %cells, i64 %index
  %place = urem i64 %index, %width
  %near = icmp ult i64 %place, 55
  %bounded = select i1 %near, i64 %place, i64 55
  %bit = add i64 %bounded, 8
  %shifted = lshr i64 %layout, %bit
  %points = trunc i64 %shifted to i1
  br i1 %points, label %pointer, label %number
pointer:
  %inner = load ptr, ptr %at
  %inner.hash = call fastcc i64 @stir.list(i64 %hash, ptr %inner, i64 %deeper)
  br label %test
number:
  %value = load i64, ptr %at
  %cell.hash = call fastcc i64 @stir(i64 %hash, i64 %value)
  br label %test
done:
  ret i64 %hash
}}"""
_AS_NUMBER = {"f": "bitcast", "b": "zext", "a": "ptrtoint"}


def loop_led_by(statements: list[ast.stmt], function: ast.AST) -> ast.While | None:
    """The loop that comes next, if all before it only gives first values to names that the loop changes.

    Its first roll is then merged like the later ones, as in `x = roll()` and then `while bad(x): x = roll()`.
    """
    first = next((each for each in statements if not isinstance(each, ast.Assign | ast.AnnAssign)), None)
    if not isinstance(first, ast.While) or any(isinstance(each, ast.Nonlocal) for each in ast.walk(function)):
        return None
    before = statements[: statements.index(first)]
    return first if all(stored_names(each) <= stored_names(first) for each in before) else None


class Rerolls:
    """For one loop. It is made before the loop, and told of its head and of its end."""

    def __init__(self, part: Part, loop: ast.While) -> None:
        self._part, self._loop, code = part, loop, part.code
        self._token, self._hash = code.variable("i", "reroll"), code.variable("i", "reroll")
        self._hashing: Block | None = None
        self._before, self._names = dict(part.flow.names), dict[Name, Entry]()
        code.store("i", self._token, "0")
        self._if_watching(lambda game: code.store("i", self._token, part.calls.invoke(dice.enter_loop, game).code))

    def _if_watching(self, work: Callable[[Value], None]) -> None:
        part = self._part
        game = part.memory.game_of(HERE)
        part.flow.choose(part.calls.invoke(dice.watches_loops, game), lambda: work(game))

    def at_head(self, head: Label) -> None:
        part, code = self._part, self._part.code
        self._names, self._head, head.on_variable = dict(part.flow.names), head, self._stir_in

        def report(game: Value) -> None:
            code.store("i", self._hash, str(self._loop.lineno))
            self._hashing, following = code.new_block(), code.new_block()
            code.jump(self._hashing)
            self._hashing.ending, code.block = f"br label {following.label}", following
            given = integer(code.load("i", self._token)), integer(code.load("i", self._hash))
            code.store("i", self._token, part.calls.invoke(dice.pass_loop, game, *given).code)

        self._if_watching(report)

    def at_end(self) -> None:
        """By now every collection that the loop uses has been given its variable."""
        for name, entry in self._names.items():
            value = entry.value if isinstance(entry, Merged | Narrowed) else entry
            if isinstance(value, Value) and self._may_reach(name):
                self._stir_in(value, slots="p")
            # A first value that has no variable at the head may still be read later, past the head.
            first = self._head.edges[0].names.get(name)
            if first is not self._before.get(name) and isinstance(first, Value) and not getattr(entry, "variables", ()):
                self._stir_in(first)

    def _may_reach(self, name: Name) -> bool:
        """A question saves all that is read after it, and must save the same in every mode. So no more is read here."""
        frame = self._part.frame
        nested = (each for each in ast.walk(frame.source.node) if isinstance(each, ast.FunctionDef | ast.Lambda))
        parts = self._loop, *(each for each in nested if each is not frame.source.node)
        used = {each.id for part in parts for each in ast.walk(part) if isinstance(each, ast.Name)}
        return (
            not self._part.catalogue.asks
            or bool(frame.on_yield)
            or (name[1] in used and bool(frame.holder_of(name[1])))
        )

    def _stir_in(self, value: Value, slots: str = "ifbpa") -> None:
        code, here = self._part.code, self._part.code.block
        if self._hashing is None:
            return
        code.block = self._hashing
        for slot, part in zip(value.type.slots, value.parts, strict=True):
            if slot in slots:
                code.globals["stir"], hashed = _HASHES, code.load("i", self._hash)
                if slot in _AS_NUMBER:
                    part = code.emit("i", f"{_AS_NUMBER[slot]} {LLVM_TYPES[slot]} {part} to i64")
                call = (
                    f"@stir.list(i64 {hashed}, ptr {part}, i64 0)"
                    if slot == "p"
                    else f"@stir(i64 {hashed}, i64 {part})"
                )
                code.store("i", self._hash, code.emit("i", f"call fastcc i64 {call}"))
        code.block = here
