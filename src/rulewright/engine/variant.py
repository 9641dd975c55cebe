"""A variant is a game with everything settled but the players and the dice: includes, setup and parameters."""

from __future__ import annotations

import copy
import inspect
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from enum import Enum
from pathlib import Path
from typing import Any

from rulewright.engine import control, coroutines
from rulewright.engine.catalogue import catalogue_of
from rulewright.engine.constants import Param
from rulewright.engine.control import BLANK_WIDTH, MOST_SEATS
from rulewright.engine.dice import stream
from rulewright.engine.errors import InputError, SetupError, match_name
from rulewright.engine.files import load_file, load_game, read_toml
from rulewright.engine.game import Game
from rulewright.engine.options import any_option_of, likely_codes
from rulewright.engine.outcomes import Outcome
from rulewright.engine.questions import MOST_LISTED, MOST_OPTIONS
from rulewright.engine.stack import allow_usual_depth
from rulewright.engine.world import Mode, World, allocate

GameName = str | Path | type[Game[Any]]
PLAIN = Mode()
_FEW_SPARE, _MANY_SPARE = 4, 16


class Variant:
    """Parameters come from `set`, then the setup's `[set]`, then the preset.

    `setup` is a TOML file or its table. `include` adds Python files, modules, classes or constants to the game.
    A name in `set` that is not the game's must be a bot's, among those that `bot_params` returns.
    """

    def __init__(
        self,
        game: GameName,
        *,
        setup: str | Path | Mapping[str, Any] | None = None,
        preset: str | None = None,
        set: Mapping[str, object] | None = None,
        include: Iterable[Any] = (),
        bot_params: Callable[[Variant], Iterable[Param]] = lambda variant: (),
    ) -> None:
        allow_usual_depth()
        self.name, self.game_class = load_game(game)
        if isinstance(setup, str | Path) and self.game_class.setups and _is_bare_name(Path(setup)):
            setup = self.game_class.setups[match_name(str(setup), self.game_class.setups, "setup")]
        self.setup_file = Path(setup) if isinstance(setup, str | Path) else None
        table = read_toml(Path(setup)) if isinstance(setup, str | Path) else dict(setup or {})
        if self.setup_file and not table and self.game_class.empty_setup:
            raise SetupError(f"{self.setup_file}: {self.game_class.empty_setup}")
        self.table = {key.strip().lower(): value for key, value in table.items()}
        """The setup without its `include` and `set`."""
        self.includes = (*self._in_setup(self._listed_files), *include)
        parts = tuple(load_file(each) if isinstance(each, str | Path) else each for each in self.includes)
        self.catalogue = catalogue_of(self.game_class, parts)
        self.params = self.catalogue.params | {param.name: param for param in bot_params(self)}
        self.values = {name: param.default for name, param in self.params.items()}
        presets = self.game_class.presets
        self.preset = {} if preset is None else presets[match_name(preset, presets, "preset")]
        self._assign(self.catalogue.preset_values(self.preset) if self.preset else {})
        in_setup = self._in_setup(lambda: _dotted(self.table.pop("set", {})))

        def settle() -> None:
            self._in_setup(lambda: self._assign(in_setup))
            self._assign(set or {})
            self._configure()

        self._with_extras_if_needed(settle)
        if self.catalogue.asks:
            self._number_options()

    def _number_options(self) -> None:
        """Gives a menu entry to each option that random games meet, and to its likes. Changed copies keep them."""
        rules, world = coroutines.compiled(self.catalogue), self.template._world
        seen, widest = rules.rehearse(self.empty()) if rules else (set(), MOST_OPTIONS)
        closed = bool(seen) and all(isinstance(any_option_of(self.template, code), Enum | bool | None) for code in seen)
        world.configuring = True
        self.template._menu.codes = likely_codes(self.template, seen)[:MOST_LISTED]
        self.template._menu.spare = _FEW_SPARE if closed else max(_MANY_SPARE, widest // 2)
        world.configuring = False

    def _with_extras_if_needed(self, work: Callable[[], None]) -> None:
        try:
            work()
        except InputError:
            if self.catalogue.has_extras:
                raise
        else:
            return
        self._add_extras()
        work()

    def _add_extras(self) -> None:
        self.catalogue, settled = catalogue_of(self.game_class, self.catalogue.includes, True), self.values
        self.params = self.catalogue.params | self.params
        self.values = {name: param.default for name, param in self.params.items()}
        self._assign(self.catalogue.preset_values(self.preset))
        self.values |= settled

    def _in_setup(self, work: Any) -> Any:
        try:
            return work()
        except InputError as error:
            raise SetupError(f"{self.setup_file}: {error}" if self.setup_file else str(error)) from None

    def _listed_files(self) -> list[Path]:
        names = self.table.pop("include", [])
        if not (isinstance(names, list) and all(isinstance(name, str) for name in names)):
            raise SetupError('`include` must be a list of Python files, as in include = ["my_roles.py"].')
        return [(self.setup_file.parent if self.setup_file else Path()) / name.strip() for name in names]

    def _assign(self, values: Mapping[str, object]) -> None:
        if not isinstance(values, Mapping):
            raise InputError(f'Parameters are given as a dict, such as {{"goal": 30}}, not as {values!r}.')
        for given, value in values.items():
            name = match_name(given, self.params, "parameter")
            self.values[name] = self.params[name].checked(value)

    def _configure(self, earlier: Variant | None = None) -> None:
        """`earlier` has this setup, and differs in no parameter that `configure` read. Its work is copied."""
        catalogue = self.catalogue
        world = _Watching(
            catalogue, allocate(catalogue.size), PLAIN, dict(earlier.template._world.notes) if earlier else {}
        )
        if earlier:
            earlier.install(world.cells)
        else:
            for number in range(len(catalogue.kinds)):
                world.cells[catalogue.blanks_start + BLANK_WIDTH * number] = number
        for cell, name in enumerate(catalogue.params, catalogue.params_start):
            world.cells[cell] = self.values[name]
        if not earlier:
            world.configuring = True
            self._in_setup(lambda: world.game.configure(copy.deepcopy(self.table)))
            if catalogue.asks and hasattr(self, "template"):
                world.game._menu.codes, world.game._menu.spare = (
                    list(self.template._menu.codes),
                    self.template._menu.spare,
                )
            world.configuring = False
            self._built_in = frozenset(world.read)
        self.template: Game[Any] = world.game
        """The game before it has started: good for its setup, its parameters and its words."""
        self.seats: int = self.template.seats
        if not 1 <= self.seats <= MOST_SEATS:
            raise SetupError(f"A game has 1 to {MOST_SEATS} seats, not {self.seats}.")
        self.outcomes = self.template.outcome_names()

    @property
    def scored(self) -> bool:
        """False if the game only wins, loses and draws."""
        return self.catalogue.scored

    @property
    def only_scored(self) -> bool:
        """A solitaire for points, which counts as won however badly it goes."""
        return self.scored and self.seats == 1 and self.outcomes.keys() <= {Outcome.FIRST, Outcome.UNFINISHED}

    def outcome_name(self, outcome: int) -> str:
        return self.outcomes.get(Outcome(outcome)) or Outcome(outcome).name.lower()

    def with_values(self, values: Mapping[str, object]) -> Variant:
        """The same variant with some parameters changed."""
        other = copy.copy(self)
        other.values = dict(self.values)
        other._with_extras_if_needed(lambda: other._assign(values))
        same_setup = all(other.values[name] == self.values[name] for name in self._built_in)
        other._configure(self if same_setup and other.catalogue is self.catalogue else None)
        return other

    def with_setup(self, table: Mapping[str, Any]) -> Variant:
        """The same includes and parameters with another setup table."""
        other = copy.copy(self)
        other.table, other.setup_file = dict(table), None
        other._with_extras_if_needed(other._configure)
        return other

    def with_extras(self) -> Variant:
        """The same games, with all of the game's `extras` at hand, so that every setup shares one compiled form."""
        if self.catalogue.has_extras:
            return self
        other = copy.copy(self)
        other._add_extras()
        other._configure()
        return other

    def changed_values(self) -> dict[str, int]:
        return {name: value for name, value in self.values.items() if value != self.params[name].default}

    def install(self, cells: memoryview) -> None:
        """Copies the setup and the parameters into one game's memory."""
        catalogue, source = self.catalogue, self.template._world.cells
        runs = [
            (catalogue.blanks_start, BLANK_WIDTH * len(catalogue.kinds)),
            (catalogue.params_start, len(catalogue.params)),
            *((s.start, s.fixed + s.stride * source[s.start + s.fixed - 1]) for s in catalogue.setup_spans),
        ]
        for start, length in runs:
            cells[start : start + length] = source[start : start + length]

    def view(self, cells: memoryview, mode: Mode = PLAIN) -> Any:
        """An interpreted game over memory that is already set up, such as compiled code is playing in."""
        return World(self.catalogue, cells, mode, self.template._world.notes).game

    def empty(self, mode: Mode = PLAIN) -> Any:
        """An interpreted game that has not started."""
        cells = allocate(self.catalogue.size)
        self.install(cells)
        return self.view(cells, mode)

    def start(self, seed: int = 0, index: int = 0, *, mode: Mode = PLAIN, rolls: Iterable[int] | None = None) -> Any:
        """Game `index` of a seed, interpreted, at its first decision. `rolls` scripts the rules' dice by face."""
        game = self.empty(mode)
        game._world.script = None if rolls is None else deque(rolls)
        control.reset(game, stream(seed, index, 0))
        return game

    def copy_of(self, game: Game[Any], seat: int | None = None) -> Any:
        """A game that plays on without touching the original; with a seat, only what that seat can see."""
        other = self.empty(game._mode)
        if seat is None:
            control.copy_state(other, game)
        else:
            control.copy_view(other, game, seat)
        return other

    def sentence(self, cls: type) -> str:
        """A class's own docstring, with the present values of its parameters and properties filled in."""
        text = " ".join(inspect.cleandoc(vars(cls).get("__doc__") or "").split())
        try:
            return text.format_map(_Values(self, cls))
        except (ValueError, IndexError, AttributeError):
            return text


class _Watching(World):
    """Notes which parameters are read."""

    def __init__(self, *parts: Any) -> None:
        super().__init__(*parts)
        self.read: set[str] = set()

    def value(self, param: Param) -> int:
        self.read.add(self.catalogue.name_of(param))
        return super().value(param)


class _Values(dict[str, Any]):
    def __init__(self, variant: Variant, cls: type) -> None:
        self.variant, self.cls = variant, cls

    def __missing__(self, name: str) -> Any:
        from rulewright.engine.constants import snake_case, written_name

        own, values = getattr(self.cls, name, None), self.variant.values
        if isinstance(own, Param):
            return values.get(self.variant.catalogue.name_of(own), own.default)
        if isinstance(own, property) and self.cls in self.variant.catalogue.kinds:
            with suppress(LookupError):  # One that needs a rule in play has no value to give here.
                return getattr(control.blank_of(self.variant.template, self.cls), name)
        outermost = snake_case(written_name(self.cls).partition(".")[0])
        return values.get(f"{outermost}.{name}", values.get(name, "{" + name + "}" if own is None else own))


def _is_bare_name(path: Path) -> bool:
    return len(path.parts) == 1 and not path.suffix and not path.is_file()


def _dotted(table: object, prefix: str = "") -> dict[str, object]:
    """TOML reads `door.hit = 5` without quotes as a table within a table."""
    if not isinstance(table, dict):
        raise SetupError('`set` must be a table, with lines such as "name" = 5.')
    flat: dict[str, object] = {}
    for name, value in table.items():
        flat |= _dotted(value, f"{prefix}{name}.") if isinstance(value, dict) else {prefix + name: value}
    return flat
