"""Quicker ways than plain ctypes to call a routine that runs for under a microsecond.

`add_methods` makes one into methods that CPython calls directly. An instance keeps its data as bytes. A method copies
them and its whole-number arguments into the routine's memory, and makes a new instance or a list of what the routine
leaves there. It holds the interpreter's lock throughout.
"""

from __future__ import annotations

import ctypes
import re
from array import array
from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import Any, NamedTuple

import llvmlite.binding as llvm

from rulewright.compiler.linker import target_machine
from rulewright.compiler.routine import Routine, address_of

MOST_ARGUMENTS = 8
_FASTCALL_WITH_KEYWORDS = 0x80 | 0x02


class Exchange(NamedTuple):
    """Where things lie in the routine's memory, in cells."""

    arguments: int
    given: int
    result: int
    """`given` must end before it."""


class Method(NamedTuple):
    task: int
    makes_instance: bool
    """Otherwise it returns a list of ints."""
    fallback: str
    """The name of the Python method that is called instead, with keywords, other arguments, or a negative result."""


_METHOD = """
define ptr @"{name}"(ptr %self, ptr %args, i64 %count, ptr %keywords) {{
entry:
  %numbers = alloca [{most} x i64]
  %size = alloca i64
  %few = icmp ule i64 %count, {most}
  %unnamed = icmp eq ptr %keywords, null
  %plain = and i1 %few, %unnamed
  br i1 %plain, label %next, label %fallback
next:
  %i = phi i64 [0, %entry], [%after, %convert]
  %more = icmp ult i64 %i, %count
  br i1 %more, label %convert, label %fetch
convert:
  %from = getelementptr ptr, ptr %args, i64 %i
  %argument = load ptr, ptr %from
  %number = call i64 $PyLong_AsLongLong(ptr %argument)
  %to = getelementptr i64, ptr %numbers, i64 %i
  store i64 %number, ptr %to
  %after = add i64 %i, 1
  %natural = icmp sge i64 %number, 0
  br i1 %natural, label %next, label %fallback
fetch:
  %data = call ptr $PyObject_GetAttr(ptr %self, ptr {attribute})
  %found = icmp ne ptr %data, null
  br i1 %found, label %measure, label %failed
measure:
  %length = call i64 $PyBytes_Size(ptr %data)
  %fits = icmp ule i64 %length, {room}
  br i1 %fits, label %run, label %unfit
unfit:
  call void $Py_DecRef(ptr %data)
  br label %fallback
run:
  %content = call ptr $PyBytes_AsString(ptr %data)
  call ptr $memmove(ptr {given}, ptr %content, i64 %length)
  call void $Py_DecRef(ptr %data)
  %copy = load [{most} x i64], ptr %numbers
  store [{most} x i64] %copy, ptr {arguments}
  %fault = call i32 {routine}(ptr %size, ptr {cells}, i64 {task}, i64 %count, i64 0)
  %ran = icmp eq i32 %fault, 0
  br i1 %ran, label %returned, label %again
again:
  %second = call i32 {routine}(ptr %size, ptr {cells}, i64 {task}, i64 %count, i64 1)
  %saved = icmp eq i32 %second, 0
  br i1 %saved, label %returned, label %fallback
returned:
  %cells = load i64, ptr %size
  %accepted = icmp sge i64 %cells, 0
  br i1 %accepted, label %take, label %fallback
take:
  %bytes = shl i64 %cells, 3
  %result = call ptr $PyBytes_FromStringAndSize(ptr {result}, i64 %bytes)
  %taken = icmp ne ptr %result, null
  br i1 %taken, label %make, label %failed
{make}
release:
  %made = phi ptr [null, %make], [null, %drop], [%object, %done]
  call void $Py_DecRef(ptr %result)
  ret ptr %made
done:
  br label %release
drop:
  call void $Py_DecRef(ptr %object)
  br label %release
fallback:
  call void $PyErr_Clear()
  %bound = call ptr $PyObject_GetAttr(ptr %self, ptr {fallback})
  %exists = icmp ne ptr %bound, null
  br i1 %exists, label %delegate, label %failed
delegate:
  %answer = call ptr $PyObject_Vectorcall(ptr %bound, ptr %args, i64 %count, ptr %keywords)
  call void $Py_DecRef(ptr %bound)
  ret ptr %answer
failed:
  ret ptr null
}}
"""
_MAKE_INSTANCE = """make:
  %object = call ptr $PyType_GenericAlloc(ptr {cls}, i64 0)
  %allocated = icmp ne ptr %object, null
  br i1 %allocated, label %fill, label %release
fill:
  %refused = call i32 $PyObject_SetAttr(ptr %object, ptr {attribute}, ptr %result)
  %filled = icmp eq i32 %refused, 0
  br i1 %filled, label %done, label %drop"""
_MAKE_LIST = """make:
  %items = call ptr $PyBytes_AsString(ptr %result)
  %object = call ptr $PyList_New(i64 %cells)
  %allocated = icmp ne ptr %object, null
  br i1 %allocated, label %each, label %release
each:
  %j = phi i64 [0, %make], [%later, %put]
  %left = icmp ult i64 %j, %cells
  br i1 %left, label %box, label %done
box:
  %place = getelementptr i64, ptr %items, i64 %j
  %cell = load i64, ptr %place
  %item = call ptr $PyLong_FromLongLong(i64 %cell)
  %boxed = icmp ne ptr %item, null
  br i1 %boxed, label %put, label %drop
put:
  call i32 $PyList_SetItem(ptr %object, i64 %j, ptr %item)
  %later = add i64 %j, 1
  br label %each"""


class _MethodDef(ctypes.Structure):
    _fields_ = ("name", ctypes.c_char_p), ("code", ctypes.c_void_p), ("flags", ctypes.c_int), ("doc", ctypes.c_char_p)


def _pointer(address: int | None) -> str:
    return f"inttoptr (i64 {address} to ptr)"


def _c_function(name: re.Match[str]) -> str:
    function: Any = ctypes.memmove if name[1] == "memmove" else getattr(ctypes.pythonapi, name[1])
    return _pointer(ctypes.cast(function, ctypes.c_void_p).value)


def _loaded(text: str) -> Any:
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(text), target_machine())
    engine.finalize_object()
    return engine


def add_methods(
    cls: type, attribute: str, routine: Routine, cells: memoryview, exchange: Exchange, methods: Mapping[str, Method]
) -> None:
    """The routine is `f(game, task, number of arguments, faulted)`, and returns how many cells its result has.

    After a fault it is called once more, with the memory as it was left. Each method keeps the docstring that it had.
    """
    base = address_of(cells)
    places = {name: _pointer(base + 8 * cell) for name, cell in exchange._asdict().items()}
    places |= {"cells": _pointer(base), "routine": _pointer(routine.address), "cls": _pointer(id(cls))}
    places |= {"attribute": _pointer(id(attribute)), "most": str(MOST_ARGUMENTS)}
    places |= {"room": str(8 * (exchange.result - exchange.given))}
    text = "".join(
        _METHOD.format(
            name=name,
            task=method.task,
            fallback=_pointer(id(method.fallback)),
            make=(_MAKE_INSTANCE if method.makes_instance else _MAKE_LIST).format(**places),
            **places,
        )
        for name, method in methods.items()
    )
    engine = _loaded(re.sub(r"\$(\w+)", _c_function, text))
    describe = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.py_object, ctypes.c_void_p)(
        ("PyDescr_NewMethod", ctypes.pythonapi)
    )
    definitions = []
    for name in methods:
        doc = (getattr(cls, name).__doc__ or "").encode()
        definitions.append(_MethodDef(name.encode(), engine.get_function_address(name), _FASTCALL_WITH_KEYWORDS, doc))
        setattr(cls, name, describe(cls, ctypes.addressof(definitions[-1])))
    cls._machine_code = engine, definitions, cells, attribute, dict(methods)  # type: ignore[attr-defined]


@cache
def _spreader(count: int) -> tuple[Any, Any]:
    """Calls the routine whose address leads an array, with the next `count` numbers as its arguments."""
    loads = "".join(
        f"  %p{place} = getelementptr i64, ptr %numbers, i64 {place + 1}\n  %n{place} = load i64, ptr %p{place}\n"
        for place in range(count)
    )
    arguments = ", ".join(f"i64 %n{place}" for place in range(count))
    engine = _loaded(
        f"define i32 @spread(ptr %numbers) {{\n{loads}  %routine = load ptr, ptr %numbers\n"
        f"  %fault = call i32 %routine({arguments})\n  ret i32 %fault\n}}"
    )
    return ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p)(engine.get_function_address("spread")), engine


class PackedCall:
    """A call whose many arguments stay in an array, which spares ctypes from converting each of them every time.

    They are buffers and ints. `run()` is true after a fault. `numbers` ends with the arguments, and may be changed.
    """

    def __init__(self, routine: Routine, cells: memoryview, *arguments: Any) -> None:
        self._kept = cells, arguments, (result := array("q", [0]))
        self.numbers = array(
            "q", [routine.address, address_of(result), address_of(cells), *routine.numbers_for(arguments)]
        )
        self.run: Callable[[], int] = partial(_spreader(len(self.numbers) - 1)[0], address_of(self.numbers))
