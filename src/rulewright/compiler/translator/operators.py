"""Python's protocols for operators, truth, length and indexing.

A class's own special method is compiled like any other. Python's built-in types are modelled, here or in the
prelude. A special method of any other origin, such as a NumPy scalar's, is refused.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from enum import Enum, EnumType
from functools import partial
from types import FunctionType, GeneratorType, MethodType, NoneType
from typing import Any, NoReturn

from rulewright.compiler.errors import UnsupportedError
from rulewright.compiler.joins import item_type, join_all
from rulewright.compiler.prelude import MODELS
from rulewright.compiler.prelude.sequences import Range, Slice
from rulewright.compiler.translator.constants import is_plain
from rulewright.compiler.translator.numbers import number_type, plain_number
from rulewright.compiler.translator.part import Part
from rulewright.compiler.types import (
    BOOL,
    FLOAT,
    INT,
    PARAM,
    TRUE,
    Buffer,
    ClassOf,
    Closure,
    Collection,
    ConstantOf,
    Formatted,
    Generator,
    Known,
    MemberOf,
    Method,
    OneOf,
    Table,
    Tuple,
    Type,
    Union,
    Value,
    View,
    boolean,
    integer,
    known,
    pack,
    unpack,
)
from rulewright.engine.constants import Param
from rulewright.engine.layout import record_fields

NOT_IMPLEMENTED = known(NotImplemented)
_NEW_TEXT = "new text cannot be made in compiled rules; keep the parts in a tuple, and join them in `picture`"
_MODELLED = {int, bool, float, str, range, slice, type, NoneType, *MODELS}
_CLASSES: dict[Any, type] = {
    INT: int, BOOL: bool, FLOAT: float, PARAM: Param,
    ClassOf: type, Table: tuple, Buffer: memoryview,
    Generator: GeneratorType, Closure: FunctionType, Method: MethodType,
}  # fmt: skip
_SYMBOLS = {
    "add": "+", "sub": "-", "mul": "*", "truediv": "/", "floordiv": "//", "mod": "%", "pow": "**",
    "lshift": "<<", "rshift": ">>", "and": "&", "or": "|", "xor": "^", "matmul": "@",
}  # fmt: skip


def is_generated(method: Any) -> bool:
    """By the `dataclass` decorator."""
    return isinstance(method, FunctionType) and method.__code__.co_filename == "<string>"


def special_of(cls: type, name: str) -> Any:
    """A class's special method, or None if it has none or the translator models the one that it has."""
    owner = next((base for base in cls.__mro__ if name in vars(base)), object)
    if owner is object or cls in _MODELLED or cls is memoryview:
        return None
    record = record_fields(cls) is not None
    if owner in (int, float, str) if issubclass(cls, Enum) else owner is (tuple if record else type):
        return None
    found = vars(owner)[name]
    return None if record and is_generated(found) else found or name


class Operators(Part):
    def classes_of(self, kind: Type) -> Sequence[type]:
        """What `type()` could give for a value. It must not be a Union."""
        match kind:
            case Formatted():
                raise UnsupportedError(_NEW_TEXT)
            case View(classes):
                return list(classes)
            case Known(value):
                return [type(value)]
            case Tuple(_, record):
                return [record or tuple]
            case MemberOf(cls) | Collection(cls):
                return [cls]
            case OneOf() | ConstantOf():
                return list(dict.fromkeys(map(type, self.constants.candidates(Value(kind)) or ())))
        return [_CLASSES.get(type(kind)) or _CLASSES[kind]]

    def has_special(self, value: Value, name: str) -> bool:
        kind, known_so_far = value.type, self.program.specials
        if kind is INT or kind is BOOL or kind is FLOAT:
            return False
        if (kind, name) not in known_so_far:
            known_so_far[kind, name] = any(special_of(cls, name) for cls in self.classes_of(kind))
        return known_so_far[kind, name]

    def has_own_iterator(self, value: Value) -> bool:
        return isinstance(value.type, Union) or self.has_special(value, "__iter__")

    def refuse_special(self, value: Value, name: str) -> NoReturn:
        cls = self.classes_of(value.type)[0]
        advice = "; make it an int or a float" if hasattr(cls, "__float__") and not issubclass(cls, Enum) else ""
        advice = "; make it a list, with `.tolist()`" if hasattr(cls, "tolist") and hasattr(cls, "__len__") else advice
        advice = "; use its `.value`" if issubclass(cls, Enum) else advice
        owner = f"numpy.{cls.__name__}" if cls.__module__ == "numpy" else cls.__name__
        raise UnsupportedError(f"{owner} has its own {name}, which does not compile{advice}")

    def modelled(self, value: Value, name: str) -> FunctionType | None:
        """The prelude's version of a method of one of Python's collections."""
        if isinstance(value.type, View | MemberOf | ConstantOf):
            return None
        cls = self.classes_of(value.type)[0]
        model = MODELS.get(tuple if record_fields(cls) is not None and issubclass(cls, tuple) else cls)
        found = getattr(model, name, None)
        return found if isinstance(found, FunctionType) else None

    def special(self, value: Value, name: str, *arguments: Value) -> Value | None:
        """Calls a special method that is written in Python, by an author or in the prelude. None if there is none."""
        if self.has_special(value, name):
            for cls in self.classes_of(value.type):
                found = special_of(cls, name)
                if not (isinstance(found, FunctionType) and self.calls.may_translate(found)):
                    self.refuse_special(value, name)
            return self.attributes.call(value, name, *arguments)
        method = self.modelled(value, name)
        return method and self.calls.invoke(method, value, *arguments)

    def as_modelled(self, value: Value) -> Value:
        """A constant range or slice, as the record that the prelude has for it."""
        if value.is_known and type(value.known) in (range, slice):
            bounds = [known(each) for each in (value.known.start, value.known.stop, value.known.step)]
            return pack(bounds, Range if type(value.known) is range else Slice)
        return value

    def as_sequence(self, value: Value) -> Value:
        """What is walked, counted and indexed in place of a value: a string's letters, or an Enum's members."""
        if value.is_known and type(value.known) is EnumType:
            return known(tuple(value.known))
        return self.constants.look_up(value, tuple) if self.is_text(value) else self.as_modelled(value)

    def is_text(self, value: Value) -> bool:
        if not isinstance(value.type, Known | OneOf | MemberOf):
            return False
        cls = self.classes_of(value.type)[0]
        return cls is str or (issubclass(cls, Enum) and issubclass(cls, str))

    # Operators

    def first_implemented(self, attempts: Sequence[Callable[[], Value]]) -> Value:
        """The result of the first attempt that is not NotImplemented. The last one is never that."""
        result = attempts[0]()
        if NOT_IMPLEMENTED.type not in (result.type, *result.type.members) or isinstance(result.type, Tuple):
            return result
        return self.flow.split(
            result, lambda each: self.first_implemented(attempts[1:]) if each == NOT_IMPLEMENTED else each
        )

    def goes_first(self, left: Value, right: Value, reflected: str) -> bool:
        """Whether Python asks the right operand first, as it does one whose class extends the left's."""
        if not self.has_special(right, reflected):
            return False
        pairs = [(ours, theirs) for ours in self.classes_of(left.type) for theirs in self.classes_of(right.type)]
        differing = [
            (ours, theirs) for ours, theirs in pairs if special_of(ours, reflected) is not special_of(theirs, reflected)
        ]
        answers = {issubclass(theirs, ours) for ours, theirs in differing}
        if len(answers) > 1:
            raise UnsupportedError(f"which {reflected} is called here depends on two classes; call a method by name")
        return True in answers or (number_type(left.type), number_type(right.type)) == (INT, FLOAT)

    def binary(self, name: str, left: Value, right: Value, *, in_place: bool = False) -> Value:
        if isinstance(left.type, Union):
            return self.flow.split(left, lambda each: self.binary(name, each, right, in_place=in_place))
        if isinstance(right.type, Union):
            return self.flow.split(right, lambda each: self.binary(name, left, each, in_place=in_place))
        forward, backward = f"__{name}__", f"__r{name}__"
        built_in = partial(self._built_in, name, left, right)
        if left.type is INT and (right.type is INT or (right.is_known and type(right.known) is int)):
            return built_in()

        def attempt(receiver: Value, method: str, other: Value) -> Value:
            own = self.has_special(receiver, method)
            if not own and (result := built_in()) != NOT_IMPLEMENTED:
                return result
            return self.special(receiver, method, other) or NOT_IMPLEMENTED

        def fail() -> Value:
            advice = "; use its `.value`" if any(isinstance(each.type, MemberOf) for each in (left, right)) else ""
            told = f"{_SYMBOLS[name]} cannot be used on {left.type} and {right.type}{advice}"
            return self.conversions.mismatch(right if right.is_known and right.known is None else left, told)

        attempts: list[Callable[[], Value]] = [partial(attempt, left, forward, right)]
        if self.classes_of(left.type) != self.classes_of(right.type) or len(self.classes_of(left.type)) > 1:
            is_sequence = not self.has_special(left, forward) and number_type(left.type) is None
            first = self.goes_first(left, right, backward) or (is_sequence and self.has_special(right, backward))
            attempts.insert(0 if first else 1, partial(attempt, right, backward, left))
        if in_place:
            attempts.insert(0, lambda: self.special(left, f"__i{name}__", right) or NOT_IMPLEMENTED)
        return self.first_implemented([*attempts, fail])

    def _built_in(self, name: str, left: Value, right: Value) -> Value:
        function = getattr(operator, f"__{name}__")
        if left.is_known and right.is_known and is_plain(left.known) and is_plain(right.known):
            return self.constants.fold(function, left.known, right.known)
        if number_type(left.type) and number_type(right.type) and name != "matmul":
            if left.is_known and right.is_known:
                return self.constants.fold(function, plain_number(left.known), plain_number(right.known))
            return self.numbers.arithmetic(name, left, right)
        if self.is_text(left) or self.is_text(right):
            raise UnsupportedError(_NEW_TEXT)
        if name == "add" and (first := unpack(left)) is not None and (second := unpack(right)) is not None:
            return pack(first + second)
        if name == "mul" and right.is_known and type(right.known) is int and (first := unpack(left)) is not None:
            return pack(first * right.known) if len(first) * right.known <= 16 else NOT_IMPLEMENTED
        return NOT_IMPLEMENTED

    def unary(self, name: str, value: Value) -> Value:
        def one(each: Value) -> Value:
            if each.is_known and is_plain(each.known):
                return self.constants.fold(getattr(operator, name), each.known)
            return self.special(each, f"__{name}__") or self.numbers.unary(name, each)

        return self.flow.split(value, one)

    # Truth, length and items

    def truth(self, value: Value) -> Value:
        kind = value.type
        if kind is BOOL:
            return value
        if isinstance(kind, Union):
            return self.flow.split(value, self.truth)
        if kind is INT or kind is FLOAT:
            return boolean(
                self.code.compare("ne" if kind is INT else "une", value.code, 0 if kind is INT else "0.0", kind.slots)
            )
        classes = self.classes_of(kind)
        own = [special_of(cls, name) for cls in classes for name in ("__bool__", "__len__")]
        if isinstance(kind, Known | OneOf | MemberOf):
            if all(each is None or getattr(each, "__module__", "") == "enum" for each in own):
                return self.constants.look_up(value, bool)
        if (result := self.special(value, "__bool__")) is not None:
            return self.flow.split(result, self._strictly_bool)
        sized = any(own) or isinstance(kind, Table | Collection | Buffer) or unpack(value) is not None
        return self.truth(self.length(value)) if sized else TRUE

    def _strictly_bool(self, value: Value) -> Value:
        if self.classes_of(value.type) != [bool]:
            self.conversions.mismatch(value, f"__bool__ must return a bool, and not {value.type}")
        return value

    def length(self, value: Value) -> Value:
        if isinstance(value.type, Union):
            return self.flow.split(value, self.length)
        value = self.as_sequence(value) if value.is_known else value
        if self.has_special(value, "__len__"):
            result = self.special(value, "__len__")
            assert result is not None
            if result.is_known and type(result.known) is int and result.known >= 0:
                return result
            length = self.numbers.whole(result)
            self.code.require(self.code.compare("sge", length, 0))
            return integer(length)
        if self.is_text(value) or (isinstance(value.type, Known | OneOf) and self.modelled(value, "__iter__")):
            return self.constants.look_up(value, len)
        if (items := unpack(value)) is not None:
            return known(len(items))
        if isinstance(value.type, Table | Collection):
            return self.heap.length(value)
        if isinstance(value.type, Buffer):
            return integer(value.code)
        advice = "; make it a list first" if isinstance(value.type, Generator) else ""
        return self.conversions.mismatch(value, f"{value.type} has no length{advice}")

    def item(self, holder: Value, index: Value) -> Value:
        if isinstance(holder.type, Union):
            return self.flow.split(holder, lambda each: self.item(each, index))
        if isinstance(holder.type, Buffer):
            return self.memory.fetch(holder, self.numbers.whole(index))
        if holder.is_known and type(holder.known) is EnumType and self.is_text(index):
            return self.constants.look_up(index, holder.known.__getitem__)
        if not self.has_special(holder, "__getitem__"):
            slicing = self.classes_of(index.type)[0] in (slice, Slice) if not isinstance(index.type, Union) else False
            cls = self.classes_of(holder.type)[0]
            if isinstance(holder.type, Known | OneOf) and index.is_known and is_plain(index.known):
                if cls in (tuple, str, range, dict) or (cls is list and not slicing):
                    return self.constants.look_up(holder, lambda each: each[index.known])
            if self.is_text(holder) and slicing:
                raise UnsupportedError("a string can be sliced only by constants in compiled rules")
            holder = self.as_sequence(holder)
            items = unpack(holder)
            if items is not None and index.is_known and (is_plain(index.known) or number_type(index.type)):
                chosen = self.constants.fold(operator.getitem, range(len(items)), index.known).known
                return pack([items[each] for each in chosen]) if slicing else items[chosen]
            if not slicing and (items is not None or (holder.is_known and cls is list)):
                return self._numbered_item(holder, items, self.numbers.whole(index))
        found = self.special(holder, "__getitem__", self.as_modelled(index))
        return found or self.conversions.mismatch(holder, f"{holder.type} cannot be indexed")

    def _numbered_item(self, holder: Value, items: list[Value] | None, place: str) -> Value:
        code, length = self.code, len(holder.known if items is None else items)
        place = code.select(code.compare("slt", place, 0), code.operate("add", place, length), place)
        if holder.is_known or not items:
            return self.constants.pick(holder.known if items is None else [each.known for each in items], place)
        code.require(code.compare("ult", place, length))
        kind = item_type(holder.type) if len(items) > 1 else join_all(each.type for each in items)
        chosen, *others = (self.conversions.convert(each, kind) for each in items)
        for number, each in enumerate(others, 1):
            chosen = self.conversions.select(boolean(code.compare("eq", place, number)), each, chosen)
        return chosen

    def change_item(self, holder: Value, index: Value, *value: Value) -> None:
        """Assigns to an item or, with no value, deletes it."""
        if isinstance(holder.type, Union):
            self.flow.split(holder, lambda each: self.change_item(each, index, *value))
        elif isinstance(holder.type, Buffer) and value:
            self.memory.put(holder, self.numbers.whole(index), *value)
        elif not self.special(holder, "__setitem__" if value else "__delitem__", self.as_modelled(index), *value):
            self.conversions.mismatch(holder, f"the items of {holder.type} cannot be changed; use a list")
