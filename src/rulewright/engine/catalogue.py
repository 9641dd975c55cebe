"""Finds and numbers all that one game is made of: its rules, constants and parameters.

The search starts from the game's class and follows what its code names. A designer's files come last,
so that their numbers disturb no others and nothing that is already compiled goes stale.
"""

from __future__ import annotations

import inspect
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property
from types import FunctionType, ModuleType
from typing import Any

from rulewright.engine import coroutines, shapes
from rulewright.engine.constants import Constant, Param, written_name
from rulewright.engine.control import BLANK_WIDTH
from rulewright.engine.errors import DefinitionError
from rulewright.engine.game import Game
from rulewright.engine.inspecting import may_hold_rules, named_by, names_used
from rulewright.engine.layout import (
    Field,
    classes_within,
    hidden_cells,
    layout,
    once_per_class,
    record_fields,
    resolve,
    shape_of,
    spans,
    where,
)
from rulewright.engine.mistakes import (
    check_hooks,
    check_menu,
    check_names,
    check_settings,
    check_setup,
    check_struct,
    ships,
)
from rulewright.engine.options import Family, list_families
from rulewright.engine.questions import wrap_hooks
from rulewright.engine.queue import MOST_EVENT_TYPES, MOST_KINDS
from rulewright.engine.rules import OVERRIDE, EventType, Rule
from rulewright.engine.sequences import Array
from rulewright.engine.sets import order_key, sort_sets_of
from rulewright.engine.state import Kind, Plain, Region, Struct
from rulewright.engine.verbs import Verbs

MOST_PARAMS = 2_048
LONGEST_TEXT = 200


def family_of(cls: type) -> type:
    """The class just below Constant. Each family is numbered from 0."""
    return next(base for base in reversed(cls.__mro__) if issubclass(base, Constant) and base is not Constant)


class _Search:
    """Follows what a game's code names, and numbers what it meets."""

    def __init__(self, game: type[Game[Any]], includes: tuple[Any, ...], with_extras: bool) -> None:
        self.game, self.includes = game, includes
        self.kinds: list[Any] = [Kind]
        self.has_extras = with_extras or not game.extras
        """Whether it has all of the game's `extras`."""
        self._found_params: list[Param] = []
        self._families: dict[type, list[Any]] = {}
        self._numbers: dict[Any, int] = {Kind: 0}
        self._seen: dict[int, Any] = {}
        self._used: set[str] = set()
        for root in (Kind, OVERRIDE, Rule, game, *includes):
            self._visit(root, whole_module=True)
        self._visit(game.extras if with_extras else ())

    def is_extra(self, thing: Any) -> bool:
        """Whether only the game's `extras`, or an included file that uses them, bring it in."""
        return bool(self.game.extras and (self.includes or self.has_extras)) and id(thing) in _extras_of(self.game)

    def _visit(self, thing: Any, *, whole_module: bool = False) -> None:
        if id(thing) in self._seen or isinstance(thing, int | float | str | None):
            return
        self._seen[id(thing)] = thing
        parts: Iterable[Any] = ()
        if isinstance(thing, Param):
            self._found_params.append(thing)
        elif isinstance(thing, Constant):
            members = self._families.setdefault(family_of(type(thing)), [])
            self._numbers[thing] = len(members)
            members.append(thing)
            parts = (type(thing), *vars(thing).values())
        elif isinstance(thing, tuple | list):
            for part in thing:
                self._visit(part, whole_module=whole_module)
        elif isinstance(thing, dict):
            parts = (*thing, *thing.values())
        elif isinstance(thing, set | frozenset):
            parts = sorted(thing, key=order_key)
        elif not ships(type(thing)) and (names := record_fields(type(thing))):
            parts = [getattr(thing, name) for name in names]
        elif isinstance(thing, ModuleType) and whole_module:
            parts = [each for each in vars(thing).values() if not (self.includes and self.is_extra(each))]
        elif isinstance(thing, property):
            parts = (thing.fget, thing.fset)
        elif isinstance(thing, staticmethod | classmethod):
            parts = (thing.__func__,)
        elif isinstance(thing, FunctionType) and may_hold_rules(thing.__module__, self.game):
            parts = named_by(thing)
            if not ships(thing):
                self._used.update(names_used(thing))
        elif isinstance(thing, type) and issubclass(thing, Struct | Constant):
            self._visit_class(thing)
        if isinstance(thing, ModuleType) and not whole_module:
            del self._seen[id(thing)]
        for part in parts:
            self._visit(part)

    def _visit_class(self, cls: Any) -> None:
        if issubclass(cls, Game) and not issubclass(self.game, cls):
            return
        for base in cls.__bases__:
            self._visit(base)
        if issubclass(cls, Kind) and cls not in self._numbers:
            self._numbers[cls] = len(self.kinds)
            self.kinds.append(cls)
        for name, value in list(vars(cls).items()):
            if name.startswith("__") and not isinstance(value, FunctionType):
                continue
            if (
                isinstance(value, Param)
                and inspect.getattr_static(self.game if issubclass(cls, Game) else cls, name) is not value
            ):
                continue
            if name != "_declared" and not (name == "extras" and issubclass(cls, Game)):
                self._visit(value, whole_module=name == "content")
        if issubclass(cls, Array):
            self._visit(getattr(getattr(cls, "item", None), "cls", None))
        elif issubclass(cls, Struct) and (cls is self.game or not issubclass(cls, Game)):
            check_struct(cls)
            for field in layout(cls).fields.values():
                self._visit(getattr(getattr(field.shape, "inner", field.shape), "cls", None))


class Catalogue(_Search):
    def __init__(self, game: type[Game[Any]], includes: tuple[Any, ...], with_extras: bool = False) -> None:
        check_names(game)
        check_settings(game)
        super().__init__(game, includes, with_extras)
        self.character = game.character_class
        self.params: dict[str, Param] = {}
        self._renamed: dict[Param, str] = {}
        self._name_params()
        self._param_numbers = {name: number for number, name in enumerate(self.params)}
        self.has_start = "start" not in layout(game).fields and callable(game.start)
        """False where the author has a field or a number of that name."""
        self._find_endings()
        sort_sets_of(game, *self._seen.values())
        self.plays = game._is_played()
        self.asks = "ask" in self.verbs or "ask_all" in self.verbs
        if self.asks:
            wrap_hooks(game, Game)
        self.filters_answers = hasattr(game.list_options, "sees_answers")
        self._check()
        self._measure()

    # Look-up

    def number(self, thing: Any) -> int:
        if isinstance(thing, str) and thing not in self._numbers:
            raise DefinitionError(f"The reason {thing!r} must be written out in the rules, and not put together.")
        if thing not in self._numbers:
            raise DefinitionError(f"{thing!r} is no part of {self.game.__name__}. Add it to `content`, or include it.")
        return self._numbers[thing]

    @cached_property
    def texts(self) -> tuple[str, ...]:
        """What a field of type `str` can hold: the short strings that the rules name, and their letters."""
        short = {str.__str__(each) for each in self.verbs.strings - self.verbs.not_values if len(each) <= LONGEST_TEXT}
        return tuple(sorted({"", *short, *(part for each in short for part in (*each, *each.split()))}))

    @cached_property
    def option_families(self) -> dict[Any, Family]:
        return list_families(cls for cls in self.verbs.classes if not cls.__module__.startswith("rulewright.engine."))

    @cached_property
    def secret_locals(self) -> bool:
        """Whether a rule that waits for an answer may hold a secret. Without the compiler there is no telling."""
        rules = coroutines.compiled(self) if self.asks else None
        return self.asks and (rules is None or bool(rules.secrets.places))

    @cached_property
    def hides(self) -> bool:
        """Whether any seat can fail to see part of the position. The dice are always hidden."""
        return self.marks_secrets or self.secret_locals

    @property
    def marks_secrets(self) -> bool:
        return len(self.hidden) > 1 or self.hides_rules or self.game.conceal is not Game.conceal

    @cached_property
    def text_numbers(self) -> dict[str, int]:
        return {text: number for number, text in enumerate(self.texts)}

    def family(self, cls: type) -> list[Any]:
        """Every constant that shares its numbering with those of `cls`."""
        return self._families.get(family_of(cls), [])

    def constants(self, cls: type) -> list[Any]:
        return [each for each in self.family(cls) if isinstance(each, cls)]

    def subclasses(self, cls: type) -> list[Any]:
        return [kind for kind in self.kinds if issubclass(kind, cls)]

    def param_cell(self, param: Param) -> int:
        if (name := self.name_of(param)) not in self._param_numbers:
            raise DefinitionError(f"{name or 'A Param outside a class'} is no part of {self.game.__name__}.")
        return self.params_start + self._param_numbers[name]

    def name_of(self, param: Param) -> str:
        return self._renamed.get(param, param.name)

    def preset_values(self, preset: Mapping[str, int]) -> dict[str, int]:
        """A preset speaks of the game's own parameters, so it passes over the extras that are not here."""
        shipped = catalogue_of(self.game, (), True).params if self.game.extras else {}
        absent = {name for name, param in shipped.items() if id(param) not in self._seen}
        return {self.name_of(shipped[n]) if n in shipped else n: v for n, v in preset.items() if n not in absent}

    # Parameters

    def _name_params(self) -> None:
        """An included file's parameter keeps its name, and an extra that has the same one gives way."""
        extra = dict.fromkeys(each for each in self._found_params if self.includes and self.is_extra(each))
        taken = {each.name for each in self._found_params if each not in extra}
        self._renamed = {each: f"builtin.{each.name}" for each in extra if each.name in taken}
        for param in self._found_params:
            self._add_param(param)

    def _add_param(self, param: Param) -> None:
        known = self.params.setdefault(self.name_of(param), param)
        if known.default != param.default:
            raise DefinitionError(
                f"Two parameters are called {param.name}, with the defaults {known.default} and {param.default}. "
                "One name is one number: rename one of them, or its class."
            )

    # What follows from it

    def _find_endings(self) -> None:
        self.verbs = verbs = Verbs(self.game, self._seen.values())
        self.reasons = tuple(sorted(verbs.strings)) if "end_game" in verbs else ()
        """Every string that the rules might give to `end_game`."""
        self._numbers |= {reason: number for number, reason in enumerate(self.reasons)}
        self.rewards, self.own_payoff = "reward" in verbs, self.game.payoff is not Game.payoff
        self.shares = verbs.shares_wins or "end_game" in verbs
        self.scored = self.rewards or self.own_payoff or verbs.shares_wins
        """Whether the Outcome alone fails to tell the payoffs."""
        self.adds_rewards = self.rewards and not verbs.reaches_ours("payoff")
        """Whether the author's `payoff` leaves the rewards out, so that they must be added to it."""

    def _check(self) -> None:
        for each in self._seen.values():
            if isinstance(each, type) and issubclass(each, Struct) and not ships(each):
                check_hooks(each, self._used)
        check_menu(self.game)
        check_setup(self.game)
        for what, count, most in (
            ("rule classes", len(self.kinds), MOST_KINDS),
            ("event types", len(self.family(EventType)), MOST_EVENT_TYPES),
            ("parameters", len(self.params), MOST_PARAMS),
        ):
            if count > most:
                raise DefinitionError(f"{self.game.__name__} has {count:,} {what}, and the limit is {most:,}.")
        for rule in self.game.fixed_rules:
            if layout(rule).size > BLANK_WIDTH:
                raise DefinitionError(f"{where(rule)}: {written_name(rule)} has fields, so it cannot be a fixed rule.")
        for kind in self.subclasses(Rule):
            parts = (part for f in layout(kind).fields.values() for part in hidden_cells(f.shape, f.offset, f.hidden))
            kind._hidden_cells = tuple(at for start, length, _ in parts for at in range(start, start + length))
            kind._links = tuple(
                link for field in layout(kind).fields.values() for link in _links(field.shape, field.offset)
            )
        for field in layout(self.game).fields.values():
            if field.declared_by is not Game and field.region is not Region.SCRATCH and any(_links(field.shape, 1)):
                raise DefinitionError(
                    f"{where(field.declared_by)}: {field.name} keeps a Rule between decisions, but rules move. "
                    "Keep it in another rule's field, or look for it in `self.queue`."
                )

    def _measure(self) -> None:
        fields, game_size = layout(self.game)
        needed = {base for rule in self.game.fixed_rules for base in rule.__mro__} | {Rule}
        self.links_rules = any(len(kind._links) > 1 for kind in self.subclasses(Rule))
        """Whether any rule has a field that points to another, besides its holder."""
        self.attaches = any(kind not in needed for kind in self.subclasses(Rule))
        """Whether there is any rule to attach. If not, the TurnQueue costs nothing."""

        needs = {"_queue": self.attaches, "_reason": self.reasons, "_winners": self.shares, "_rewards": self.rewards}
        needs |= {"_pending": self.asks, "_menu": self.asks}

        def within(*regions: Region) -> list[Field]:
            return [field for field in fields.values() if field.region in regions and needs.get(field.name, True)]

        # The way that a game ended is part of its position. So are the rewards, if rules read their payoff.
        also = ("_reason", "_winners", *["_rewards"] * self.verbs.reads_payoff)
        self.position_spans = spans([f for f in within(Region.RUN) if f.name in also] + within(Region.POSITION))
        self.state_spans = spans(within(Region.RUN, Region.POSITION))
        self.scratch_spans = spans([field for field in within(Region.SCRATCH) if not ships(field.declared_by)])
        self.setup_spans = spans([field for field in within(Region.SETUP) if field.name != "_blanks"])
        self.setup_classes = {cls for field in within(Region.SETUP) for cls in classes_within(field.shape)}
        self.setup_end = self.state_spans[0].start
        self.hidden = tuple(
            part for f in within(Region.RUN, Region.POSITION) for part in hidden_cells(f.shape, f.offset, f.hidden)
        )
        self.hides_rules = any(kind._hidden or kind._hidden_cells for kind in self.subclasses(Rule))
        self.has_events = len(self.family(EventType)) > 1 or len(self.subclasses(Rule)) > 1
        self.outcome_cell, events = fields["outcome"].offset, fields["_events"]
        self.watched = Watched(
            range(self.outcome_cell, min(field.offset for field in within(Region.SCRATCH))),
            range(events.offset, events.offset + events.shape.size),
        )
        chosen = fields["_chosen"].shape.cls.item  # type: ignore[attr-defined]
        self.action = chosen if self.asks else chosen.inner
        observe = getattr(self.game, "observe", None)
        self.sight: Any = observe and shape_of(resolve(observe.__annotations__["return"], observe))
        """The shape of what `observe` returns, if the game has that method."""
        self.acts_cell = fields["_audit"].offset
        self.blanks_start = fields["_blanks"].offset
        self.params_start = game_size
        self.told_cells = tuple(self._told_by(event_type) for event_type in self.family(EventType))
        self.largest_state = sum(span.most for span in self.state_spans) + fields["_keys"].shape.size
        """The most cells that a packed state can need."""
        self.spare_start = game_size + MOST_PARAMS
        """Room to put one state aside, in a game that hides things."""
        self.size = self.spare_start + self.largest_state * (self.asks or self.hides)
        """Cells in one game's memory."""

    def _told_by(self, event_type: EventType) -> tuple[int, ...]:
        """The cells of an event that its sentence gives away."""
        plain = ("target", "amount") if self.game.describe_event is Game.describe_event else ()
        named = {"type", *(re.findall(r"\{(\w+)", event_type.text) if event_type.text else plain)}
        told = [field for name, field in layout(self.game.event_class).fields.items() if name in named]
        return tuple(field.offset + cell for field in told for cell in range(field.shape.size))


class Watched:
    """The cells whose change counts as an act: the position, and the events under way."""

    def __init__(self, position: range, events: range) -> None:
        self.position, self.events = position, events

    def __contains__(self, at: int) -> bool:
        return at in self.position or at in self.events


_make_catalogue = cache(Catalogue)


def catalogue_of(game: type[Game[Any]], includes: tuple[Any, ...] = (), with_extras: bool = False) -> Catalogue:
    return _make_catalogue(game, includes, with_extras)


@once_per_class
def _extras_of(game: type[Game[Any]]) -> dict[int, Any]:
    search = _Search(game, (), False)
    usual = len(search._seen)
    search._visit(game.extras)
    return dict(list(search._seen.items())[usual:])


def _links(shape: shapes.Shape | None, at: int) -> Iterator[int]:
    """The cells that point to rules."""
    shape = getattr(shape, "inner", shape)
    if isinstance(shape, shapes.Reference) and shape.cls is not None and issubclass(shape.cls, Rule):
        yield at
    elif isinstance(shape, shapes.Record):
        for offset, part in enumerate(shape.parts):
            yield from _links(part, at + offset)
    elif isinstance(shape, shapes.Inline) and issubclass(shape.cls, Array):
        inner = list(_links(shape.cls.item, at + shape.cls._head))
        yield from (link + index * shape.cls._stride for link in inner for index in range(shape.cls.capacity))
    elif isinstance(shape, shapes.Inline) and not issubclass(shape.cls, Plain):
        for field in layout(shape.cls).fields.values():
            yield from _links(field.shape, at + field.offset)
