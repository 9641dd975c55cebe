"""The two forms that messages take: packed columns for Python entrants, and lines of JSON for any language.

Whatever comes back is a stranger's, and is checked before it is used.
"""

from __future__ import annotations

import json
import re
from abc import ABC, abstractmethod
from array import array
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import fields, is_dataclass
from enum import Enum
from itertools import chain
from pathlib import Path
from types import NoneType
from typing import Any, NamedTuple, Protocol

from rulewright.arena.bot_process import FRAME, frame
from rulewright.arena.limits import CONFINED, LONGEST_MESSAGE, LONGEST_REASON, Cause, Forfeit, StoppedError
from rulewright.arena.sandbox.processes import Log
from rulewright.engine import control, questions, shapes
from rulewright.engine.constants import Constant
from rulewright.engine.fields import public_fields
from rulewright.engine.options import NONE_CODE
from rulewright.engine.recording import show
from rulewright.engine.shapes import Answer
from rulewright.engine.variant import Variant
from rulewright.runner.host import cell_parts

PROTOCOL = 1
_MOST_BRACKETS = 500
_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)


class Games(Protocol):
    """Games that wait for decisions."""

    def sights(self, seat: int) -> Sequence[Any]: ...
    def view(self, slot: int, seat: int) -> Any: ...
    def packed_views(self, slots: list[int], seat: int, lists: bool) -> Any: ...


class Asked(NamedTuple):
    games: Games
    seat: int
    slots: list[int]


class Begun(NamedTuple):
    """Games that start: the number of each, the entrant's seat there, and the key to its dice."""

    game: list[int]
    seat: list[int]
    seed: list[int]


class Greeting(NamedTuple):
    reusable: bool
    failed: Forfeit | None = None


Reply = tuple[dict[str, Any], bytes]
Moves = tuple[memoryview, dict[int, Forfeit]]
"""The cells of an action for every game asked, and the games that it has forfeited."""


class Encoding(ABC):
    def __init__(self, variant: Variant, log: Log) -> None:
        self._variant, self._log, self._received = variant, log, bytearray()

    @abstractmethod
    def hello(self, key: int, reused: bool) -> bytes: ...

    @abstractmethod
    def turn(self, begun: Begun | None, ended: list[int], games: list[int], asked: list[Asked]) -> bytes: ...

    @abstractmethod
    def take(self, output: bytes) -> Reply | None:
        """Given the process's output as it comes, returns the reply once it is whole."""

    @abstractmethod
    def answer(self, reply: Reply, slots: Sequence[int]) -> Moves: ...

    def greeting(self, reply: Reply) -> Greeting:
        failed = reply[0].get("failed")
        cause = Cause.NO_BOT if reply[0].get("no_bot") is True else Cause.LOAD
        return Greeting(reply[0].get("reusable") is True, None if failed is None else Forfeit(cause, _text(failed)))


def _text(told: object) -> str:
    text = str(told)[-LONGEST_REASON:].encode(errors="replace").decode()
    return text + f"\n{CONFINED}" * ("PermissionError" in text)


def _bad_reply(reason: str) -> StoppedError:
    return StoppedError(Cause.PROTOCOL, reason)


def _brackets(text: bytes | bytearray) -> int:
    return text.count(b"[") + text.count(b"{")


def _object(text: bytes | bytearray) -> dict[str, Any] | None:
    # The parser recurses in C, and rules need a recursion limit so high that the stack would give out first.
    if _brackets(text) > _MOST_BRACKETS and _brackets(_STRING.sub(b"", text)) > _MOST_BRACKETS:
        return None
    try:
        found = json.loads(text.decode(errors="replace"))
    except ValueError:
        return None
    return found if isinstance(found, dict) else None


def _errors(head: dict[str, Any]) -> dict[int, Forfeit]:
    try:
        return {int(slot): Forfeit(Cause.CRASH, _text(told)) for slot, told in (head.get("errors") or {}).items()}
    except (AttributeError, ValueError):
        raise _bad_reply('"errors" must be an object whose keys are the numbers of games.') from None


class Packed(Encoding):
    """The other end is `bot_process`."""

    _observes = _lists = False

    def hello(self, key: int, reused: bool) -> bytes:
        return frame({"key": key, "reused": reused})

    def greeting(self, reply: Reply) -> Greeting:
        self._observes = reply[0].get("observes") is True and bool(self._variant.catalogue.sight)
        return super().greeting(reply)

    def turn(self, begun: Begun | None, ended: list[int], games: list[int], asked: list[Asked]) -> bytes:
        starting = [*begun.game, *begun.seed] if begun else ()
        numbers = array("q", [len(starting) // 2, len(ended), len(games), *starting, *ended, *games])
        if self._observes:
            columns = zip(*[part.games.sights(part.seat) for part in asked], strict=True)
            return frame(None, numbers, *chain.from_iterable(columns))
        return frame(None, numbers, *(part.packed_views(slots, seat, self._lists) for part, seat, slots in asked))

    def take(self, output: bytes) -> Reply | None:
        received = self._received
        received += output
        if len(received) < FRAME.size:
            return None
        length, text = FRAME.unpack_from(received)
        if not text <= length <= LONGEST_MESSAGE or len(received) > FRAME.size + length:
            raise _bad_reply("It wrote to the channel that carries its moves.")
        if len(received) < FRAME.size + length:
            return None
        head = _object(received[FRAME.size : FRAME.size + text]) if text else None
        self._received = bytearray()
        return head or {}, bytes(received[FRAME.size + text :])

    def answer(self, reply: Reply, slots: Sequence[int]) -> Moves:
        head, cells = reply
        if len(cells) != 8 * len(slots) * self._variant.catalogue.action.size:
            raise _bad_reply("It wrote to the channel that carries its moves.")
        self._lists |= "lists" in head
        return memoryview(cells).cast("q"), _errors(head) if head else {}


def field_names(shape: shapes.Shape, alone: str) -> tuple[str, ...]:
    return shape.cls._fields if isinstance(shape, shapes.Record) else (alone,)


def as_json(value: Any) -> Any:
    """Enums and constants go by name, and records are objects."""
    if value is None or type(value) in (int, float, bool, str):
        return value
    if isinstance(value, Enum | Constant):
        return value.name
    if names := [each.name for each in fields(value)] if is_dataclass(value) else getattr(value, "_fields", ()):
        return {name: as_json(getattr(value, name)) for name in names}
    return list(map(as_json, value)) if isinstance(value, tuple) else show(value)


def _comparable(option: Any) -> str:
    return json.dumps(option, sort_keys=True).lower()


def _offered(game: Any, seat: int) -> tuple[str, list[Any], list[Answer]]:
    """A question's prompt, its options as JSON, and the action for each. Entities with one name are numbered."""
    question = questions.question_of(game)
    if question is None or question.seat != seat:  # Where seats choose at once, those that are not asked wait.
        return "", [None], [Answer(NONE_CODE)]
    options, seen = list(map(as_json, question.options)), Counter[str]()
    for place, option in enumerate(options):
        seen[key := _comparable(option)] += 1
        options[place] = option if seen[key] == 1 else f"{option} #{seen[key]}"
    return question.prompt, options, questions.answers(game)


class _Column:
    """Turns one field of the actions from JSON into cells."""

    def __init__(self, variant: Variant, name: str, shape: shapes.Shape) -> None:
        self.name, self._shape, self._world = name, shape, variant.template._world
        inner = getattr(shape, "inner", shape)
        members = variant.catalogue.constants(inner.cls) if isinstance(inner, shapes.Named) else ()
        self._named = {each.name: each for each in getattr(inner, "members", members)}
        self._cells: dict[Any, int] = {name: shape.encode(self._world, each) for name, each in self._named.items()}
        defaults = getattr(variant.game_class.action_class, "_field_defaults", {})
        self.default = shape.encode(self._world, defaults[name]) if name in defaults else None
        self._plain = {shapes.WHOLE: {int, NoneType}, shapes.FLAG: {bool, NoneType}}.get(shape)
        if self.default is not None and inner is shape:
            self._cells[None] = self.default

    def cells(self, values: list[Any], refuse: Callable[[int, str], None]) -> array[int]:
        try:
            if self._named:
                return array("q", map(self._cells.__getitem__, values))
            if self._plain and set(map(type, values)) <= self._plain:
                filled: list[Any] = [self.default if value is None else value for value in values]
                return array("q", filled)
        except (KeyError, TypeError, OverflowError):
            pass  # The slow way says which one is wrong.
        cells = array("q", bytes(8 * len(values)))
        for row, value in enumerate(values):
            try:
                cells[row] = self._cell(value)
            except (TypeError, ValueError, OverflowError) as error:
                wanted = f"it must be one of {', '.join(self._named)}" if self._named else error
                refuse(row, f'"{self.name}" is {json.dumps(value)[:100]}, but {wanted}.')
        return cells

    def _cell(self, value: Any) -> int:
        if value is None and self.default is not None and not isinstance(self._shape, shapes.Maybe):
            return self.default
        if isinstance(value, str):
            value = next((each for name, each in self._named.items() if name.lower() == value.strip().lower()), value)
        elif isinstance(value, float) and value.is_integer():
            value = int(value)
        return self._shape.encode(self._world, value)


def _each_view(asked: list[Asked]) -> Iterator[tuple[Any, int]]:
    return ((games.view(slot, seat), seat) for games, seat, slots in asked for slot in slots)


class Json(Encoding):
    """As docs/protocol.md describes it."""

    def __init__(self, variant: Variant, log: Log) -> None:
        super().__init__(variant, log)
        action: Any = variant.catalogue.action
        action, self._id = action.inner if isinstance(action, shapes.ActionOrAnswer) else action, 0
        parts = zip(field_names(action, "action"), cell_parts(action), strict=True) if action else ()
        self._questions: dict[int, dict[str, Answer]] = {}
        """For each row of the last turn that was a question, the action for each of its options."""
        self._columns = [_Column(variant, name, shape) for name, shape in parts]

    def _line(self, kind: str, **fields: Any) -> bytes:
        self._id += 1
        return json.dumps({"type": kind, "id": self._id, **fields}, separators=(",", ":")).encode() + b"\n"

    def hello(self, key: int, reused: bool) -> bytes:
        variant = self._variant
        params = {name: variant.values[name] for name in variant.catalogue.params}
        setup = json.loads(json.dumps(variant.table, default=str))
        game = {"game": Path(variant.name).stem, "seats": variant.seats, "params": params, "setup": setup}
        return self._line("hello", protocol=PROTOCOL, seed=key, **game)

    def turn(self, begun: Begun | None, ended: list[int], games: list[int], asked: list[Asked]) -> bytes:
        return self._line(
            "turn",
            begin=(begun or Begun([], [], []))._asdict(),
            end=ended,
            games=games,
            **(self._sights(asked) if self._variant.catalogue.sight else self._views(asked)),
            **self._options(asked),
        )

    def _sights(self, asked: list[Asked]) -> dict[str, Any]:
        sight, world, view = self._variant.catalogue.sight, self._variant.template._world, {}
        parts = [part.games.sights(part.seat) for part in asked]
        for at, (name, shape) in enumerate(zip(field_names(sight, "sight"), cell_parts(sight), strict=True)):
            view[name] = cells = [cell for columns in parts for cell in columns[at].tolist()]
            if shape != shapes.WHOLE:
                told = {cell: as_json(shape.decode(world, cell)) for cell in set(cells)}
                view[name] = list(map(told.__getitem__, cells))
        return {"view": view}

    def _views(self, asked: list[Asked]) -> dict[str, Any]:
        view: dict[str, list[Any]] = {}
        for game, seat in _each_view(asked):
            for name, value in public_fields(game, seat, as_json).items():
                view.setdefault(name, []).append(value)
        return {"view": view}

    def _options(self, asked: list[Asked]) -> dict[str, Any]:
        catalogue, prompts, options, self._questions = self._variant.catalogue, list[str | None](), list[Any](), {}
        if catalogue.sight and not catalogue.asks:
            return {}
        for row, (game, seat) in enumerate(_each_view(asked)):
            prompt, legal = None, None
            if questions.is_waiting(game):
                prompt, legal, answers = _offered(game, seat)
                self._questions[row] = dict(zip(map(_comparable, legal), answers, strict=True))
            elif not catalogue.sight:
                control.list_options(game, seat)
                legal = [as_json(control.action_at(game, seat, entry)) for entry in game._options]
            prompts.append(prompt)
            options.append(legal)
        return {"options": options, "prompts": prompts} if catalogue.asks else {"options": options}

    def take(self, output: bytes) -> Reply | None:
        self._received += output
        found = None
        if b"\n" in output:
            whole, _, self._received = self._received.rpartition(b"\n")
            if b'"reply"' not in whole:
                self._log.add(bytes(whole) + b"\n")
                return None
            for line in whole.split(b"\n"):
                head = _object(line) if found is None and b'"reply"' in line else None
                if head and head.get("reply") == self._id:
                    found = head, b""
                elif line.strip():
                    self._log.add(bytes(line) + b"\n")
        if len(self._received) > LONGEST_MESSAGE:
            self._log.add(bytes(self._received))
            self._received.clear()
        return found

    def answer(self, reply: Reply, slots: Sequence[int]) -> Moves:
        given, failures, shape = reply[0].get("actions", {}), _errors(reply[0]), self._variant.catalogue.action
        names = dict.fromkeys([*(column.name for column in self._columns), *["action"] * self._variant.catalogue.asks])
        if not isinstance(given, dict) or not given.keys() <= names.keys():
            raise _bad_reply(f'"actions" must be an object with columns from among: {", ".join(names)}.')
        for name, values in given.items() if slots else ():
            if not (isinstance(values, list) and len(values) == len(slots)):
                raise _bad_reply(f'"{name}" must be a list with one value for each of the games asked.')

        def refuse(row: int, reason: str) -> None:
            if row not in self._questions:
                failures.setdefault(slots[row], Forfeit(Cause.ILLEGAL, reason))

        width, nothing = shape.size, [None] * len(slots)
        cells = array("q", bytes(8 * width * len(slots)))
        for at, column in enumerate(self._columns if slots else ()):
            if column.name not in given and column.default is not None:
                cells[at::width] = array("q", [column.default]) * len(slots)
            else:
                cells[at::width] = column.cells(given.get(column.name, nothing), refuse)
        for row, offered in self._questions.items():
            if answer := offered.get(_comparable(chosen := given.get("action", nothing)[row])):
                cells[row * width : (row + 1) * width] = array(
                    "q", shape.flatten(self._variant.template._world, answer)
                )
            else:
                reason = f'"action" is {json.dumps(chosen)[:100]}, but it must be one of the question\'s options.'
                failures.setdefault(slots[row], Forfeit(Cause.ILLEGAL, reason))
        return memoryview(cells), failures
