"""One game's memory, and what an interpreted view needs to read it."""

from __future__ import annotations

import mmap
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from rulewright.engine.constants import Param
from rulewright.engine.errors import DefinitionError
from rulewright.engine.layout import classes_within, layout
from rulewright.engine.sequences import Array
from rulewright.engine.shapes import Deleted, Inline, Shape
from rulewright.engine.state import Kind, Struct

if TYPE_CHECKING:
    from rulewright.engine.catalogue import Catalogue
    from rulewright.engine.recording import Recorder

S = TypeVar("S", bound=Struct)


class Mode(NamedTuple):
    """How a game is being run. Compiled code holds only what its mode needs."""

    enumerated: bool = False
    """Dice follow an odometer, and there is no turn limit unless `limited`."""
    audited: bool = False
    """Events and the work of each rule are counted, in `Game._audit`."""
    traced: bool = True
    """When audited, `audit.trace` is kept too. It costs more than all the counting."""
    limited: bool = False
    recalls: bool = False
    """Each seat's information key is kept."""

    @property
    def limits_turns(self) -> bool:
        return self.limited or not self.enumerated


def allocate(cells: int) -> memoryview:
    """Zeroed cells that cost no memory until they are touched."""
    return memoryview(mmap.mmap(-1, 8 * cells, access=mmap.ACCESS_COPY)).cast("q")


class World:
    def __init__(self, catalogue: Catalogue, cells: memoryview, mode: Mode, notes: dict[str, Any]) -> None:
        self.catalogue, self.cells, self.mode, self.notes = catalogue, cells, mode, notes
        self.reals = cells.cast("B").cast("d")
        self.recorder: Recorder | None = None
        self.script: deque[int] | Callable[[int], int] | None = None
        """The faces that the dice will show, or a function that gives one from a die's number of sides."""
        self.answers: deque[Any] = deque()
        """Scripted ones, which are given at once."""
        self.coroutine: Any = None
        self.wording: tuple[str, list[int], str] | None = None
        """The last question's prompt and options, and the prompt in full."""
        self.configuring = False
        self.refusal: tuple[str, tuple[object, ...]] = "", ()
        """What was last given to `Game.refuse`."""
        self._views: dict[tuple[Any, int], Any] = {}
        self.game: Any = self.view(catalogue.game, 0)

    def __deepcopy__(self, memo: dict[int, Any]) -> World:
        return World(self.catalogue, memoryview(bytearray(self.cells)).cast("q"), self.mode, self.notes)

    def view(self, cls: type[S], at: int) -> S:
        """Views are kept, so that `is` tells whether two are the same thing."""
        if issubclass(cls, Kind):
            cls = self.catalogue.kinds[self.cells[at]]
        view = self._views.get((cls, at))
        if view is None:
            if not issubclass(cls, Array):
                layout(cls)
            view = self._views[cls, at] = object.__new__(cls)
            view._world, view._at = self, at
        return view

    @contextmanager
    def unrecorded(self) -> Iterator[None]:
        recorder, self.recorder = self.recorder, None
        try:
            yield
        finally:
            self.recorder = recorder

    def forget_views(self, cls: type, at: int) -> list[Any]:
        """Those of a collection and the collections in it, which are about to be others."""
        parts, cells = set(classes_within(Inline(cls, 0))), range(at, at + cls._cells)  # type: ignore[attr-defined]
        inside = [key for key in self._views if key[0] in parts and key[1] in cells and key[0]._is_collection]
        return [self._views.pop(key) for key in inside]

    def close_gap(self, at: int, width: int, end: int) -> None:
        """The struct at `at` is deleted. Views follow those behind it, up to `end`, as Python's names would."""
        for (cls, start), view in [(key, self._views.pop(key)) for key in list(self._views) if at <= key[1] < end]:
            if start < at + width:
                view._world = Deleted()
            else:
                view._at -= width
                self._views[cls, view._at] = view

    def value(self, param: Param) -> int:
        return self.cells[self.catalogue.param_cell(param)]

    def store(self, shape: Shape, at: int, value: Any) -> None:
        if at < self.catalogue.setup_end and not self.configuring:
            raise DefinitionError("A Setup field can be written only by `configure`.")
        if not ((self.recorder or self.mode.audited) and at in self.catalogue.watched) or isinstance(shape, Inline):
            shape.write(self, at, value)
            return
        before = self.cells[at : at + shape.size].tolist()
        shape.write(self, at, value)
        if before != self.cells[at : at + shape.size].tolist():
            self.cells[self.catalogue.acts_cell] += 1
            if self.recorder:
                self.recorder.changed(shape, at, before)
